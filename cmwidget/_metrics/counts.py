"""The sums that metrics are made of. The last axis of each runs over tables."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from .._core.chunks import Array
from .._core.units import ROWS, Unit
from .._count.tables import Measure, Summable
from .._read.costs import Costs

# Whether rows are reweighted to another class mix: all of them, so that it is "set", or else a
# "part" of those, whose own mix is left to chance.
MixKind = Literal["set", "part"] | None


# In the place of a class's code, among things that are found: all classes added together.
POOLED = -1


class Outcomes(NamedTuple):
    """One class against the rest."""

    tp: Array
    fp: Array
    fn: Array
    tn: Array


def remainder(total: Array, taken: Array) -> Array:
    """Fractional weights leave rounding dust where nothing remains, and 0/0 must stay 0/0."""
    rest = total - taken
    rest[rest < np.minimum(total * 1e-14, 0.5)] = 0
    return rest


@dataclass(frozen=True, eq=False)
class Counts:
    tables: Summable
    zero_division: float = 0.0
    costs: Costs | None = None
    # Where each class lies for ordinal metrics, if that is known.
    scale: Array | None = None
    measure: Measure = "count"
    unit: Unit = ROWS
    mix: MixKind = None

    def total(self, factors: Array) -> Array:
        return self.tables.total(factors, self.measure)

    def by_class(self, classes: Array, cells: Array) -> Array:
        return self.tables.by_class(classes, cells, self.measure)

    @cached_property
    def is_correct(self) -> Array:
        return (self.tables.actual == self.tables.predicted) & self.has_truth

    @cached_property
    def has_truth(self) -> Array:
        """The cells outside the background's row."""
        return self.tables.actual < self.tables.size

    @cached_property
    def is_abstained(self) -> Array:
        return self.tables.predicted == self.tables.size

    @cached_property
    def correct(self) -> Array:
        return self.total(self.is_correct)

    @cached_property
    def confused(self) -> Array:
        """Rows predicted as another class."""
        return self.total(~self.is_correct & ~self.is_abstained)

    @cached_property
    def abstained(self) -> Array:
        return self.total(self.is_abstained)

    @cached_property
    def n(self) -> Array:
        if self.unit.has_background:
            return self.total(self.has_truth)
        return self.correct + self.confused + self.abstained

    @cached_property
    def classes(self) -> Outcomes:
        """The outcomes of every class, a row each."""
        tables = self.tables
        tp = self.by_class(tables.actual, self.is_correct)
        fp = self.by_class(tables.predicted, ~self.is_correct & ~self.is_abstained)
        fn = self.by_class(tables.actual, ~self.is_correct & self.has_truth)
        if self.unit.has_background:
            return Outcomes(tp, fp, fn, np.full_like(tp, np.nan))
        return Outcomes(tp, fp, fn, remainder((tp + fn).sum(axis=0), tp + fp + fn))

    def of_class(self, code: int) -> Outcomes:
        if code == POOLED:
            return self.pooled
        actual, predicted = self.tables.actual == code, self.tables.predicted == code
        cells = (actual & predicted, ~actual & predicted, actual & ~predicted, ~actual & ~predicted)
        tp, fp, fn, tn = map(self.total, cells)
        return Outcomes(tp, fp, fn, tn * np.nan if self.unit.has_background else tn)

    @cached_property
    def pooled(self) -> Outcomes:
        """The outcomes of the classes that occur, added together."""
        if not self.unit.has_background:
            return Outcomes(*((part * self.present).sum(axis=0) for part in self.classes))
        missed = self.total(~self.is_correct & self.has_truth)
        return Outcomes(self.correct, self.confused, missed, missed * np.nan)

    @cached_property
    def support(self) -> Array:
        return self.classes.tp + self.classes.fn

    @cached_property
    def covered_support(self) -> Array:
        """Each class's actual rows that got a prediction."""
        if not self.is_abstained.any():
            return self.support
        return self.by_class(self.tables.actual, ~self.is_abstained & self.has_truth)

    @cached_property
    def flagged(self) -> Array:
        return self.classes.tp + self.classes.fp

    @cached_property
    def present(self) -> Array:
        """The classes that have actual or predicted rows. Averages leave out the others."""
        return self.support + self.flagged > 0

    @cached_property
    def squares(self) -> "Counts":
        """The same sums of squared weights, where they are sampling weights."""
        return replace(self, measure="square") if self.tables.has("square") else self

    @cached_property
    def resized(self) -> "Counts | None":
        """Where only shares are known, the same shares of classes that have other sizes."""
        is_of_shares = self.measure == "count" and self.tables.has("resized")
        return replace(self, measure="resized") if is_of_shares else None

    @cached_property
    def cost(self) -> Array:
        if self.costs is None:
            raise ValueError('This model has no costs. Pass costs={"fp": 1, "fn": 5}.')
        tables = self.tables
        cost = self.total(self.costs.rate(tables.actual, tables.predicted))
        if tables.has("cost"):
            cost = cost + tables.total(self.costs.bears_amounts(tables.predicted), "cost")
        return cost
