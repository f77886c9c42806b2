"""From the values that an engine returns to class codes, counts and costs."""

from dataclasses import dataclass, replace
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from ..._core.chunks import Array
from ..._count.histogram import Histogram
from ..._count.rules import Rule
from ..._count.scaling import scaled_sums
from ..._count.sweep import Amounts
from ..._count.tables import Measure, Tables, gather
from ..._read.scores import Scoring
from .query import Totals


@dataclass(frozen=True, eq=False)
class Coding:
    """The code of each label, and the values that stand for it in the engine's columns."""

    codes: dict[Any, int]
    size: int
    # By column ("actual" or "predicted"), each value as the engine holds it: 1.0 for the label 1.
    held: dict[str, list[Any]]
    cost_class: int | None = None
    # For another class mix: what a row counts for, by its actual label.
    factors: dict[Any, float] | None = None

    def recoded(self, new_code: Array) -> "Coding":
        codes = {label: int(new_code[code]) for label, code in self.codes.items()}
        cost_class = None if self.cost_class is None else int(new_code[self.cost_class])
        return replace(self, codes=codes, size=int(new_code[-1]), cost_class=cost_class)

    def is_one_of(self, column: str, codes: list[int] | None) -> nw.Expr:
        """Whether a column holds one of these classes, or any class at all. Never null."""
        chosen = set(range(self.size) if codes is None else codes)
        values = [
            value for value in self.held[column] if self.codes.get(value, self.size) in chosen
        ]
        is_absent = nw.col(column).is_null()
        found = (~is_absent & nw.col(column).is_in(values)) if values else (is_absent & ~is_absent)
        return found | is_absent if self.size in chosen else found

    def of(self, groups: Totals, column: str) -> Array:
        factor = groups.factor(column, "y_true" if column == "actual" else "y_pred")
        codes = [self.codes.get(value, self.size) for value in factor.values]
        return np.array([*codes, self.size])[factor.codes]

    def factors_of(self, groups: Totals) -> Array:
        assert self.factors is not None
        labels = groups.factor("actual", "y_true")
        return np.array([*(self.factors.get(label, 0) for label in labels.values), 0])[labels.codes]

    def weights(self, rows: Totals) -> Array | None:
        own = rows.numbers("weight") if rows.has("weight") else None
        return self.factors_of(rows) * (1 if own is None else own) if self.factors else own

    def picked(self, groups: Totals, scoring: Scoring) -> Array:
        if groups.has("predicted"):
            return self.of(groups, "predicted")
        if not groups.has("pick"):
            return np.full(len(groups), self.size)
        places = np.nan_to_num(groups.numbers("pick"), nan=len(scoring.columns)).astype(int)
        return np.array([*scoring.columns, self.size])[places]

    def outcomes(
        self, groups: Totals, rule: Rule, scoring: Scoring, is_scored: Array
    ) -> tuple[Array, Array, Array]:
        """Each group's `varying` prediction, and its predictions above and below the threshold."""
        other = self.picked(groups, scoring) if rule.picks else rule.negative or 0
        varying = np.where(is_scored, other, self.size)
        above, below = (np.broadcast_to(side, varying.shape) for side in rule.outcomes(varying))
        return varying, above, below

    def predicted(self, groups: Totals, rule: Rule | None, scoring: Scoring | None) -> Array:
        """From `predicted`, or from `passes`, which is missing where a row abstains."""
        if rule is None or scoring is None:
            return self.of(groups, "predicted")
        passes = groups.numbers("passes")
        _, above, below = self.outcomes(groups, rule, scoring, ~np.isnan(passes))
        return np.where(passes == 1, above, below)

    def sums(
        self, groups: Totals, actual: Array, predicted: Array, squares: bool
    ) -> dict[Measure, Array]:
        sums: dict[Measure, Array] = {
            "count": groups.sums("weight" if groups.has("weight") else "rows")
        }
        if squares:
            sums["square"] = groups.sums("square")
        is_own, is_flagged = actual == self.cost_class, predicted == self.cost_class
        for name, of_own, flagged in (("tp", 1, 1), ("fp", 0, 1), ("fn", 1, 0), ("tn", 0, 0)):
            if self.cost_class is not None and groups.has(f"{name}_sum"):
                applies, amounts = (
                    (is_own == of_own) & (actual < self.size),
                    groups.sums(f"{name}_sum"),
                )
                is_complete = (
                    groups.numbers(f"{name}_rows") == groups.numbers("rows")
                ) & np.isfinite(amounts)
                if not is_complete[applies].all():
                    raise ValueError(
                        f"costs[{name!r}] is missing or infinite in a row that it applies to."
                    )
                sums["cost"] = sums.get("cost", 0) + np.where(
                    applies & (is_flagged == flagged), amounts, 0
                )
        return scaled_sums(sums, self.factors_of(groups)) if self.factors else sums

    def table(
        self, groups: Totals, rule: Rule | None, scoring: Scoring | None, squares: bool
    ) -> Tables:
        actual, predicted = self.of(groups, "actual"), self.predicted(groups, rule, scoring)
        kept = actual < self.size
        sums = {
            name: values[kept, None]
            for name, values in self.sums(groups, actual, predicted, squares).items()
        }
        return gather(self.size, actual[kept], predicted[kept], sums)

    def histogram(self, groups: Totals, rule: Rule, scoring: Scoring, squares: bool) -> Histogram:
        actual, low = self.of(groups, "actual"), groups.numbers("low")
        varying, *sides = self.outcomes(groups, rule, scoring, ~np.isnan(low))
        above, below = (self.sums(groups, actual, side, squares) for side in sides)
        kept = actual < self.size
        return Histogram(
            rule,
            scoring.precision,
            actual=actual[kept],
            varying=varying[kept],
            wanted=self.picked(groups, scoring)[kept],
            low=low[kept],
            high=groups.numbers("high")[kept],
            rows=groups.numbers("rows")[kept],
            amounts={name: Amounts(above[name][kept], below[name][kept]) for name in above},
        )
