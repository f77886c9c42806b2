"""Scores sorted once, so that the table at any threshold is a binary search."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, final

import numpy as np

from .._core.chunks import Array
from .._read.scores import as_compared
from .rules import Decisions, Rule
from .sorting import partition, sort_within
from .tables import Measure, Tables, add_rows, cell_keys, cells_of, distinct_cells, gather


@final
@dataclass(frozen=True, eq=False)
class Amounts:
    """What each row adds to its cell when it is at or above the threshold, and when it is below."""

    above: Array
    below: Array

    @cached_property
    def running(self) -> tuple[Array, Array]:
        above = running_sum(self.above)
        return above, above if self.below is self.above else running_sum(self.below)


def running_sum(values: Array) -> Array:
    """The sum before each value along the last axis, and then the total."""
    sums = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    np.cumsum(values, axis=-1, out=sums[..., 1:])
    return sums


@dataclass(frozen=True, eq=False)
class Sweep:
    """Rows in groups that share both of their cells, each group sorted by score.

    Rows without a score form groups of their own, with the same cell on both sides.
    """

    rule: Rule
    precision: np.dtype[Any]
    actual: Array
    above: Array
    below: Array
    starts: Array
    scores: Array
    # Without "count", each row counts as one.
    amounts: Mapping[Measure, Amounts]

    @property
    def measures(self) -> list[Measure]:
        return ["count", *(measure for measure in self.amounts if measure != "count")]

    @cached_property
    def scored(self) -> Array:
        return self.above != self.below

    @cached_property
    def belongs_above(self) -> Array:
        """The groups that a good threshold keeps at or above it."""
        return self.actual == self.above

    @cached_property
    def cells(self) -> tuple[Array, Array, Array]:
        """The distinct cells' actual and predicted codes, and each group's two cells."""
        return distinct_cells(
            self.rule.size, np.tile(self.actual, 2), np.append(self.above, self.below)
        )

    def cuts(self, thresholds: Any, passing_ties: bool = True) -> Array:
        """For each group and threshold, the place of the first row that passes."""
        values = as_compared(thresholds, self.precision)
        side: Any = "left" if passing_ties else "right"
        starts = self.starts.tolist()
        groups = len(starts) - 1
        if groups > 64 and len(values) < 16:
            return np.column_stack([self._bisect(value, passing_ties) for value in values])
        cuts = np.empty((groups, len(values)), np.intp)
        for group in range(groups):
            cuts[group] = self.scores[starts[group] : starts[group + 1]].searchsorted(values, side)
        return cuts + self.starts[:-1, None]

    def cuts_by_group(self, thresholds: Array) -> Array:
        """`cuts` of one table, in which each group has a threshold of its own."""
        return self._bisect(as_compared(thresholds, self.precision), True)[:, None]

    def _bisect(self, value: Any, passing_ties: bool) -> Array:
        """One binary search in all groups at once."""
        low, high = self.starts[:-1].copy(), self.starts[1:].copy()
        active = np.flatnonzero(low < high)
        while len(active):
            middle = (low[active] + high[active]) >> 1
            own = value[active] if value.ndim else value
            fails = self.scores[middle] < own if passing_ties else self.scores[middle] <= own
            low[active[fails]] = middle[fails] + 1
            high[active[~fails]] = middle[~fails]
            active = active[low[active] < high[active]]
        return low

    @staticmethod
    def rows_between(first: Array, end: Array) -> tuple[Array, Array]:
        """The places from each `first` up to its `end`, and which of those ranges each is in."""
        sizes = end - first
        places = np.repeat(first - (sizes.cumsum() - sizes), sizes) + np.arange(sizes.sum())
        return places, np.repeat(np.arange(len(sizes)), sizes)

    def split(self, cuts: Array, measure: Measure = "count") -> tuple[Array, Array]:
        """Each group's sum from the cuts on, and before them. An empty side is exactly zero."""
        starts, ends = self.starts[:-1, None], self.starts[1:, None]
        if measure not in self.amounts:
            return (ends - cuts).astype(np.float64), (cuts - starts).astype(np.float64)
        above, below = self.amounts[measure].running
        return above[ends] - above[cuts], below[cuts] - below[starts]

    def tables(self, thresholds: Any) -> Tables:
        return self.tables_at(self.cuts(thresholds))

    def tables_at(self, cuts: Array) -> Tables:
        actual, predicted, of_group = self.cells
        sums = {
            measure: add_rows(of_group, np.concatenate(self.split(cuts, measure)), len(actual))
            for measure in self.measures
        }
        return Tables(self.rule.size, actual, predicted, sums)

    def tables_between(self, low: Array, high: Array) -> Tables:
        """With the rows between two cuts abstained. Those keep the amounts of the side below."""

        def three_ways(measure: Measure) -> Array:
            (above, under_high), below = self.split(high, measure), self.split(low, measure)[1]
            return np.concatenate([above, below, under_high - below])

        size = self.rule.size
        predicted = np.concatenate([self.above, self.below, np.full_like(self.above, size)])
        sums = {measure: three_ways(measure) for measure in self.measures}
        return gather(size, np.tile(self.actual, 3), predicted, sums)

    def ties(self, thresholds: Any) -> Array:
        """How many rows have exactly each threshold as their score."""
        return (self.cuts(thresholds, passing_ties=False) - self.cuts(thresholds)).sum(axis=0)

    def neighbours(self, threshold: float) -> tuple[float, float]:
        """The highest score below the threshold and the lowest that passes, or infinities."""
        cuts = self.cuts([threshold])[:, 0]
        lower = self.scores[cuts[self.scored & (cuts > self.starts[:-1])] - 1]
        upper = self.scores[cuts[self.scored & (cuts < self.starts[1:])]]
        return float(lower.max(initial=-np.inf)), float(upper.min(initial=np.inf))

    @cached_property
    def extremes(self) -> tuple[float, float]:
        """The lowest and the highest score."""
        lowest, highest = self.starts[:-1][self.scored], self.starts[1:][self.scored] - 1
        if not len(lowest):
            return 0.0, 1.0
        return float(self.scores[lowest].min()), float(self.scores[highest].max())

    def sample(self, groups: Array, count: int, by_weight: bool = False) -> Array:
        """About `count` scores of the marked groups, sorted, and spread as their rows are."""
        chosen = groups & self.scored
        starts, ends = self.starts[:-1][chosen], self.starts[1:][chosen]
        weights = self.amounts.get("count") if by_weight else None
        first, last = (weights.running[0][each] if weights else each for each in (starts, ends))
        reach = (last - first).cumsum()
        if not len(reach) or not reach[-1]:
            return self.scores[:0]
        count = count if weights else min(count, int(reach[-1]))
        ranks = (np.arange(count) + 0.5) * (reach[-1] / count)
        group = reach.searchsorted(ranks)
        places = last[group] - (reach[group] - ranks)
        places = weights.running[0].searchsorted(places) - 1 if weights else places.astype(np.intp)
        return np.sort(self.scores[np.clip(places, starts[group], ends[group] - 1)])


def build_sweep(actual: Array, decisions: Decisions, amounts: Mapping[Measure, Amounts]) -> Sweep:
    size, varying = decisions.rule.size, decisions.pick
    keys = actual if varying is None else cell_keys(size, actual, varying)
    riders = {id(side): side for pair in amounts.values() for side in (pair.above, pair.below)}
    groups, starts, (scores, *moved) = partition(keys, [decisions.scores, *riders.values()])
    sort_within(starts, scores, moved)
    in_order = dict(zip(riders, moved, strict=True))
    group_actual, group_varying = (
        (groups.astype(np.int64), None) if varying is None else cells_of(size, groups)
    )
    above, below = (
        np.broadcast_to(side, groups.shape).astype(np.int64)
        for side in decisions.rule.outcomes(group_varying)
    )
    sorted_amounts = {
        measure: Amounts(in_order[id(pair.above)], in_order[id(pair.below)])
        for measure, pair in amounts.items()
    }
    return Sweep(
        decisions.rule,
        decisions.precision,
        group_actual,
        above,
        below,
        starts,
        scores,
        sorted_amounts,
    )
