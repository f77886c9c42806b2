"""What a model asks of its data. The defaults are those of a source that has only counts."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NoReturn, Self, final

import pandas as pd

from .._chunks import Array
from .._counts.opening import Opening
from .._counts.ranking import Ranking
from .._counts.sweep import Sweep
from .._counts.tables import Tables
from .._inputs.classes import Classes
from .._inputs.costs import NamedCosts
from .._inputs.problem import Given
from .._inputs.scores import Rule, Scoring
from .._inputs.weights import WeightKind

CONFIDENTLY_WRONG, NEAREST = "most confidently wrong", "nearest the threshold"


@final
@dataclass(frozen=True)
class Cut:
    """A rule and its threshold. A source without scores has no cut."""

    rule: Rule
    threshold: float


@dataclass(frozen=True, eq=False)
class RowQuery:
    """Which rows. Classes are lists of codes, and None means any."""

    actual: list[int] | None = None
    predicted: list[int] | None = None
    # Only rows whose prediction is another at this threshold.
    flipped_from: float | None = None
    # Only the marked rows. For sources in memory.
    among: Array | None = None


@dataclass(frozen=True)
class RowOrder:
    """By one of the two orders above, by an own column, or by a column of the user's data."""

    by: Any = CONFIDENTLY_WRONG
    in_data: bool = False
    descending: bool = False


@dataclass(frozen=True, eq=False)
class Rows:
    """Some rows of a source. `actual` and `predicted` are codes."""

    actual: Array
    predicted: Array
    scores: Array | None
    weights: Array | None
    index: pd.Index
    # Places among the caller's rows, where the source has such a thing.
    positions: Array | None
    data: pd.DataFrame | None
    # The predictions as they were given, where some are no class.
    answers: Array | None = None


class Source(ABC):
    classes: Classes
    scoring: Scoring | None = None
    left_out: float = 0
    given: Given = Given()
    weight_kind: WeightKind = "repeats"
    # Whether every count is a whole number.
    whole: bool
    has_rows = False
    weighted = False
    # How much work there is for our own threads. An engine has its own.
    rows_in_memory = 0
    # Whether what needs every distinct score (AUC, the best threshold) has them all.
    holds_every_score = True

    @property
    def columns(self) -> list[Any]:
        return []

    @abstractmethod
    def table(self, cut: Cut | None) -> Tables: ...

    @abstractmethod
    def recoded(self, new_code: Array, classes: Classes) -> Self: ...

    def tables(self, rule: Rule, thresholds: Array) -> Tables:
        return self.sweep(rule).tables(thresholds)

    def ties(self, rule: Rule, thresholds: Array) -> Array:
        return self.sweep(rule).ties(thresholds)

    def answerable(self, rule: Rule, thresholds: Array) -> Array:
        """Those of the thresholds whose tables cost no further work."""
        return thresholds

    def prepare(self, cut: Cut | None) -> None:  # noqa: B027
        """Do now whatever could fail when this cut is counted."""

    def sweep(self, rule: Rule) -> Sweep:
        self._refuse("scores")

    def sweep_sizes(self, rule: Rule) -> Array | int:
        """How many rows each score of the sweep stands for."""
        return 1

    def glimpse(self, rule: Rule) -> Sweep:
        """A sweep that is quick to make, if need be of a sample of the rows."""
        return self.sweep(rule)

    def ranking(self, code: int) -> Ranking:
        self._refuse("scores")

    def ranking_errors(self, code: int) -> tuple[float, float] | None:
        """How far the ROC AUC and average precision of `ranking` can be off, if at all."""
        return None

    def opening(self, rule: Rule) -> Opening:
        self._refuse("scores")

    def matching(self, rule: Rule, cut: Cut) -> float:
        """The threshold for the other of two classes that stands for the same predictions."""
        assert self.scoring is not None
        if cut.threshold == self.opening(cut.rule).threshold:
            return self.opening(rule).threshold
        mirrored = (
            round(1 - cut.threshold, 15)
            if self.scoring.are_mostly_probabilities
            else -cut.threshold
        )
        return mirrored + 0.0

    def rows(self, cut: Cut | None, query: RowQuery) -> Rows:
        self._refuse("rows")

    def page(
        self, cut: Cut | None, query: RowQuery, order: RowOrder, start: int, stop: int
    ) -> tuple[int, Rows]:
        """How many rows there are, and those from `start` to `stop`."""
        self._refuse("rows")

    def split(self, column: Any, bins: int | None) -> Mapping[Any, "Source"]:
        self._refuse("rows")

    def with_row_costs(self, costs: NamedCosts | None) -> tuple[Self, NamedCosts | None]:
        """This source with those per-row amounts, and the costs with a snapshot of them."""
        if costs:
            self._refuse("rows to give costs to")
        return self, costs

    def with_weight_kind(self, kind: Any) -> Self:
        self._refuse("weights")

    def _refuse(self, what: str) -> NoReturn:
        raise ValueError(f"This model was built from counts, so it has no {what}.")
