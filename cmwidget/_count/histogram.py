"""Counts by cell and range of scores: what an engine returns in place of rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from .._core.chunks import Array, code_dtype
from .._read.scores import as_compared
from .decimals import shortest_between
from .ranking import Ranking, ranking_of
from .rules import PRESENT, Decisions, Rule
from .sweep import Amounts, Sweep, build_sweep
from .tables import Measure


@dataclass(frozen=True, eq=False)
class Histogram:
    """Groups of rows, each with its real lowest and highest score, or NaN for none.

    Groups whose ranges overlap form a bin. A threshold that falls between bins, or on a bin with
    a single score, has exact counts. Any other needs its bin split by another query.
    """

    rule: Rule
    precision: np.dtype[Any]
    actual: Array
    # As in `Decisions`.
    varying: Array
    # The class that the classifier itself would predict, where there are two score columns.
    wanted: Array
    low: Array
    high: Array
    rows: Array
    amounts: Mapping[Measure, Amounts]

    @cached_property
    def bins(self) -> tuple[Array, Array, Array]:
        """Each bin's lowest and highest score, in order, and how many rows it has."""
        order = np.argsort(self.low)[: np.count_nonzero(~np.isnan(self.low))]
        low, reach = self.low[order], np.maximum.accumulate(self.high[order])
        if not len(low):
            return low, low, low
        starts = np.flatnonzero(np.append(True, low[1:] > reach[:-1]))
        return (
            low[starts],
            np.maximum.reduceat(reach, starts),
            np.add.reduceat(self.rows[order], starts),
        )

    @property
    def is_mixed(self) -> Array:
        """The bins that hold more than one score."""
        low, high, _ = self.bins
        return low < high

    def bin_holding(self, thresholds: Any) -> Array:
        """The bin whose range holds each threshold, or -1."""
        low, high, _ = self.bins
        values = as_compared(thresholds, self.precision)
        place = low.searchsorted(values, "right") - 1
        return np.where(values <= np.append(high, -np.inf)[place], place, -1)

    def is_exact_at(self, thresholds: Any) -> Array:
        return ~np.append(self.is_mixed, False)[self.bin_holding(thresholds)]

    def ties(self, thresholds: Any) -> Array:
        return np.append(self.bins[2], 0)[self.bin_holding(thresholds)]

    def exact_near(self, thresholds: Array) -> Array:
        """The thresholds, with each one inside a bin moved to just below it."""
        low, high, _ = self.bins
        is_exact = self.is_exact_at(thresholds)
        inside = self.bin_holding(thresholds[~is_exact])
        under = np.nextafter(as_compared(low[inside], self.precision), -np.inf)
        moved = shortest_between(np.append(high, -np.inf)[inside - 1], under, self.precision)
        return np.union1d(thresholds[is_exact], moved[self.is_exact_at(moved)])

    def against_rest(self, code: int) -> "Histogram":
        """On the top score: this class against the rest. Other classes' picks never pass."""
        is_own = self.varying == code
        return replace(
            self,
            rule=replace(PRESENT, size=self.rule.size),
            actual=(self.actual == code).astype(np.intp),
            varying=np.where(is_own, 0, self.rule.size),
            low=np.where(is_own, self.low, np.nan),
            high=np.where(is_own, self.high, np.nan),
        )

    def replacing(self, low: float, high: float, finer: "Histogram") -> "Histogram":
        """This histogram with the groups from `low` to `high` replaced by those of a finer one."""
        given, taken = ((each.low >= low) & (each.high <= high) for each in (self, finer))
        if finer.rows[taken].sum() != self.rows[given].sum():
            raise ValueError("The data has changed since it was first read. Build the model again.")

        def joined(own: Array, other: Array) -> Array:
            return np.append(own[~given], other[taken])

        names = ("actual", "varying", "wanted", "low", "high", "rows")
        arrays: dict[str, Any] = {
            name: joined(getattr(self, name), getattr(finer, name)) for name in names
        }
        amounts = {
            measure: Amounts(joined(own.above, other.above), joined(own.below, other.below))
            for (measure, own), other in zip(
                self.amounts.items(), finer.amounts.values(), strict=True
            )
        }
        return replace(self, **arrays, amounts=amounts)

    @cached_property
    def _stand_ins(self) -> tuple[Array, Array]:
        """Rows that stand for the groups, and their scores.

        Each group is at its bin's lowest score. A row of no weight marks each mixed bin's
        highest, so that the gaps between scores are the real ones.
        """
        low, high, _ = self.bins
        scores = np.append(low, np.nan)[self.bin_holding(self.low)]
        tops = high[self.is_mixed]
        groups = np.append(np.arange(len(scores)), np.full(len(tops), np.argmin(np.isnan(scores))))
        return groups, as_compared(np.append(scores, tops), self.precision)

    def standing_in(self, values: Array, is_amount: bool = False) -> Array:
        groups, _ = self._stand_ins
        return (
            values[groups] * (np.arange(len(groups)) < len(values)) if is_amount else values[groups]
        )

    @cached_property
    def decisions(self) -> Decisions:
        varying = self.standing_in(self.varying).astype(code_dtype(self.rule.size))
        return Decisions(self.rule, self._stand_ins[1], varying, self.precision)

    def _sweep(self, actual: Array, decisions: Decisions) -> Sweep:
        amounts = {
            measure: Amounts(self.standing_in(own.above, True), self.standing_in(own.below, True))
            for measure, own in self.amounts.items()
        }
        return build_sweep(
            self.standing_in(actual).astype(code_dtype(self.rule.size)), decisions, amounts
        )

    @cached_property
    def sweep(self) -> Sweep:
        return self._sweep(self.actual, self.decisions)

    @cached_property
    def sweep_sizes(self) -> Array:
        unweighted = replace(self, amounts={"count": Amounts(self.rows, self.rows)})
        return unweighted.sweep.amounts["count"].above

    @property
    def ranking(self) -> Ranking:
        """The positive class against the rest, with the scores in a bin counted as tied."""
        scores = self.decisions.scores
        varying = np.where(np.isnan(scores), 2, 0).astype(np.uint8)
        decisions = Decisions(PRESENT, scores, varying, self.precision)
        return ranking_of(self._sweep(self.actual == self.rule.positive, decisions))

    @property
    def ranking_errors(self) -> tuple[float, float]:
        """How far the true ROC AUC and average precision can be from those of `ranking`."""
        place, count = self.bin_holding(self.low), len(self.is_mixed)
        weights = self.amounts["count"].above * (place >= 0)
        is_own = self.actual == self.rule.positive
        own, rest = (
            np.bincount(place + 1, weights * side, count + 1)[:0:-1] for side in (is_own, ~is_own)
        )
        mixed, tp, fp = self.is_mixed[::-1], own.cumsum(), rest.cumsum()
        with np.errstate(invalid="ignore", divide="ignore"):
            # A positive row's precision lies between being first in its bin and being last.
            spread = np.nan_to_num(
                tp / (tp + fp - rest) - np.nan_to_num((tp - own) / (tp - own + fp))
            )
            auc = (own * rest)[mixed].sum() / (2 * own.sum() * rest.sum())
            return float(auc), float((own * spread)[mixed].sum() / own.sum())
