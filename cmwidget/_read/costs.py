"""What each outcome costs. A gain is a negative cost."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, final

import numpy as np
import pandas as pd

from .._core.chunks import Array
from .._core.messages import quoted, suggestion
from .._core.sentinels import ABSTAINED, BACKGROUND
from .arrays import as_number_column, as_numbers
from .classes import Classes
from .predictions import Predictions

_MOST_TABLED = 2000
OUTCOMES = ("tp", "fp", "fn", "tn")
REVIEW = "abstained"
_SEEN_FROM_OTHER_CLASS = {"tp": "tn", "fp": "fn", "fn": "fp", "tn": "tp", REVIEW: REVIEW}


@final
@dataclass(frozen=True, eq=False)
class NamedCosts:
    """Costs of the four outcomes of the class `label`. They stay with those cells for good.

    Against BACKGROUND they are those of every class, so a mix-up is both an FP and an FN.
    Without a price for a review, a row that abstains costs as one that is not predicted `label`.
    """

    classes: Classes
    label: Any
    rates: dict[str, float]
    # Amounts for each of the caller's rows, or the name of the column that holds them.
    per_row: dict[str, Any] = field(default_factory=dict)
    # The columns that amounts were copied from, to copy them afresh from new data.
    columns: dict[str, str] = field(default_factory=dict)

    @property
    def positive(self) -> int | None:
        return None if self.label is BACKGROUND else self.classes.codes[self.label]

    def has_amounts(self, per_row: dict[str, Any]) -> bool:
        own = self.per_row
        return own.keys() == per_row.keys() and all(own[name] is per_row[name] for name in own)

    def among(self, classes: Classes) -> "NamedCosts | None":
        fits = self.label is BACKGROUND or self.label in classes
        return replace(self, classes=classes) if fits else None

    def rate(self, actual: Array, predicted: Array) -> Array:
        if self.positive is None:
            is_true, is_found = (side < len(self.classes) for side in (actual, predicted))
            tp, fp, fn = (self.rates.get(name, 0.0) for name in OUTCOMES[:3])
            return np.where(actual == predicted, tp * is_true, fp * is_found + fn * is_true)
        outcome = _outcome(actual, predicted, self.positive)
        rates = np.array([self.rates.get(name, 0.0) for name in OUTCOMES])[outcome]
        return np.where(self.bears_amounts(predicted), rates, self.rates.get(REVIEW, 0.0))

    def bears_amounts(self, predicted: Array) -> Array:
        """The cells that cost their rows' own amounts. A review's price takes their place."""
        return (predicted < len(self.classes)) | (REVIEW not in self.rates)

    def as_given(self, positive: int | None) -> dict[str, Any]:
        """The `costs` argument that means these costs, with `positive` as the positive class."""
        given = {**self.rates, **self.per_row}
        if len(self.classes) == 2 and positive != self.positive:
            return {_SEEN_FROM_OTHER_CLASS[name]: cost for name, cost in given.items()}
        return given

    def by_cell(self) -> pd.DataFrame | None:
        """The same costs as a table, where one can hold them."""
        size = len(self.classes)
        if self.per_row or size > _MOST_TABLED:
            return None
        return cost_frame(self.rate(np.arange(size)[:, None], np.arange(size + 1)), self.classes)


@dataclass(frozen=True, eq=False)
class TableCosts:
    """A cost for each cell. The last column is for abstaining."""

    classes: Classes
    table: Array
    # As it was passed, which may cover classes that only another fold has.
    given: pd.DataFrame

    def rate(self, actual: Array, predicted: Array) -> Array:
        return self.table[actual, predicted]

    def bears_amounts(self, predicted: Array) -> Array:
        return np.ones(len(predicted), bool)

    def among(self, classes: Classes) -> "TableCosts | None":
        try:
            return _read_table(self.given, classes)
        except ValueError:
            return None

    def as_given(self, positive: int | None) -> pd.DataFrame:
        return cost_frame(self.table.copy(), self.classes)


def cost_frame(table: Array, classes: Classes) -> pd.DataFrame:
    columns = pd.Index(
        [*classes.values, ABSTAINED], dtype=object, name="predicted", tupleize_cols=False
    )
    frame = pd.DataFrame(table, classes.index.rename("actual"), columns)
    return frame if table[:, -1].any() else frame.iloc[:, :-1]


Costs = NamedCosts | TableCosts


def read_costs(costs: Any, classes: Classes, positive: int | None) -> Costs:
    if isinstance(costs, pd.DataFrame):
        return _read_table(costs, classes)
    if not isinstance(costs, Mapping):
        raise TypeError(
            'costs must be a dict such as {"fp": 1, "fn": 5}, or a DataFrame with actual classes '
            f"as rows and predicted ones as columns, but it is {type(costs).__name__}."
        )
    if positive is None:
        raise ValueError("Costs by name need a positive class. Pass pos_label, or a DataFrame.")
    rates, per_row = {}, {}
    for name, cost in costs.items():
        name = REVIEW if name is ABSTAINED else name
        if name not in (names := (*OUTCOMES, REVIEW)):
            raise ValueError(f"costs has the key {quoted(name)}. {suggestion(name, names)}")
        if name == REVIEW and not isinstance(cost, Real):
            raise TypeError(f"costs[{name!r}] is one price for every review, not {quoted(cost)}.")
        if not isinstance(cost, Real):
            per_row[name] = cost
        elif np.isfinite(float(cost)):
            rates[name] = float(cost)
        else:
            raise ValueError(f"costs[{name!r}] must be finite, but it is {cost}.")
    return NamedCosts(classes, classes.values[positive], rates, per_row)


def read_found_costs(costs: Any, classes: Classes, things: str) -> NamedCosts:
    """For entities and boxes."""
    is_plain = isinstance(costs, Mapping) and all(
        name in OUTCOMES[:3] and isinstance(cost, Real) for name, cost in costs.items()
    )
    if not is_plain:
        raise ValueError(
            f'Costs of {things} are one price each for "tp", "fp" and "fn" of any class, as in '
            f'{{"fp": 1, "fn": 5}}, but costs is {quoted(costs)}.'
        )
    named = read_costs(costs, classes, 0)
    assert isinstance(named, NamedCosts)
    return replace(named, label=BACKGROUND)


def _read_table(frame: pd.DataFrame, classes: Classes) -> TableCosts:
    size = len(classes)
    own = frame.loc[
        [label in classes for label in frame.index],
        [label in classes or label is ABSTAINED for label in frame.columns],
    ]
    rows = classes.codes_of(own.index, "The index of costs")
    columns = [size if label is ABSTAINED else classes.code(label, "costs") for label in own]
    for axis, codes in (("row", rows), ("column", columns)):
        if absent := set(range(size)) - set(codes):
            raise ValueError(f"costs has no {axis} for {quoted(classes.values[min(absent)])}.")
    if str(frame.index.name).casefold() == "predicted":
        raise ValueError("The rows of costs must be the actual classes. Pass costs.T.")
    table = np.zeros((size, size + 1))
    table[np.ix_(rows, columns)] = as_numbers(own, "costs")
    if not np.isfinite(table).all():
        raise ValueError("costs holds a missing or infinite value. An outcome that is free is 0.")
    return TableCosts(classes, table, frame.copy())


def snapshot_amounts(costs: NamedCosts, rows: Predictions) -> NamedCosts:
    """The costs with copies of their per-row amounts, checked against the caller's rows."""
    amounts, is_positive = {}, rows.actual == rows.classes.codes[costs.label]
    data, columns = rows.origin.data, {}
    for name, given in (costs.per_row | ({} if data is None else costs.columns)).items():
        argument = f"costs[{name!r}]"
        if isinstance(given, str) and data is not None:
            columns[name], given = given, data.column(given, argument)
        rows.check_index(given, argument)
        own = amounts[name] = as_number_column(given, argument).astype(np.float64)
        own.flags.writeable = False
        if not np.isfinite(
            rows.own_rows(own, argument)[is_positive == (name in ("tp", "fn"))]
        ).all():
            raise ValueError(f"{argument} is missing or infinite in a row that it applies to.")
    return replace(costs, per_row=amounts, columns=columns)


def row_costs(costs: NamedCosts, rows: Predictions, predicted: Array) -> Array:
    """What each row's own amount adds, given its prediction."""
    positive, total = rows.classes.codes[costs.label], np.zeros(len(rows))
    outcome = _outcome(rows.actual, predicted, positive)
    for name, amounts in costs.per_row.items():
        np.copyto(total, rows.own_rows(amounts, name), where=outcome == OUTCOMES.index(name))
    return total


def _outcome(actual: Array, predicted: Array, positive: int) -> Array:
    """The place in `OUTCOMES`."""
    return (actual != positive) + np.uint8(2) * (predicted != positive)
