"""The best review band, among every pair of distinct scores.

The negative class's metrics follow from the low end alone, and the positive class's from the high
end. Counts of the whole table add up a part from each. So one pass over the scores is enough.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..._core.chunks import Array
from ..._count.sweep import Sweep
from ..._count.tables import Measure, Summable, Tables
from ..._count.walk import Walk, walk
from ..counts import Counts
from ..metric import Metric
from .candidates import SLACK, Candidates, at_best, corners
from .goals import Goal, Limit
from .pairs import TooManyPairsError, best_pair, ends_reaching
from .threshold import CountsOf

# The metrics of the whole table that are such sums, or one over another.
OF_BOTH_ENDS = ("coverage", "abstained", "accuracy", "covered_accuracy", "cost")
# Correct rows break ties. Together they weigh this share of the merit's range.
_TIE_BREAK = 1e-10


@dataclass(frozen=True, eq=False)
class _Withheld:
    """Tables in which the rows that were predicted as some classes abstain."""

    tables: Summable
    codes: tuple[int | None, ...]

    @property
    def size(self) -> int:
        return self.tables.size

    @property
    def actual(self) -> Array:
        return self.tables.actual

    @cached_property
    def predicted(self) -> Array:
        given = self.tables.predicted
        return np.where(np.isin(given, np.array(self.codes)), self.size, given)

    def has(self, measure: Measure) -> bool:
        return self.tables.has(measure)

    def total(self, factors: Array, measure: Measure = "count") -> Array:
        return self.tables.total(factors, measure)

    def by_class(self, classes: Array, cells: Array, measure: Measure = "count") -> Array:
        return self.tables.by_class(classes, cells, measure)


@dataclass(frozen=True, eq=False)
class BandSearch:
    """Each per-class limit of the goal names its class."""

    sweep: Sweep
    counts_of: CountsOf
    goal: Goal
    # For covered accuracy as the goal: the value to beat. Each round's best is the next one's.
    to_beat: float = 0.0

    def best(self) -> tuple[float, float] | None:
        """The lowest scores that pass each end."""
        return self._settled(BandSearch._among_all)[1]

    def merit_at(self, ends: tuple[float, float]) -> float:
        """The goal's own value, with the sign that makes more better."""
        goal, at = self.goal, np.array(ends)
        tables = self.sweep.tables_between(*(self.sweep.cuts([end]) for end in ends))
        end = at[:1] if self._is_of_low_end(goal.aim) else at[1:]
        own = Candidates(self.counts_of(tables), self.sweep.rule.positive, goal.dependence_at(end))
        return float(own.merit(goal)[0])

    def could_matter(self, starts: Array) -> Array:
        """Whether an end from each start up to the next could do as well as the best starts."""
        if not self.goal.is_monotone:
            return np.ones(len(starts), bool)
        edges = np.append(starts, np.inf)
        search, ends = self._settled(lambda own: own._among(self.sweep.tables(edges), edges))
        floor = -np.inf if ends is None else search._floor_at(np.array(ends))
        bounding = corners(self.sweep, starts)
        if self.sweep.amounts.get("cost"):
            # Amounts are least where fewest rows bear them, whichever rows pay for a review.
            bounding = [
                replace(own, sums={**own.sums, "cost": other.sums["cost"]})
                for own in bounding
                for other in bounding[:2]
            ]
        hoped = replace(search, goal=at_best(self.goal, self.sweep))
        if (
            ends
            and ends[0] == ends[1]
            and self.goal.metric.name in ("coverage", "abstained")
            and not self.goal.aim
        ):
            return hoped._could_be_more_correct(bounding, ends[0])
        sums = np.max([hoped._sums(tables, starts) for tables in bounding], axis=0)
        try:
            return ends_reaching(sums[0], sums[1:], floor)
        except TooManyPairsError:
            return np.ones(len(starts), bool)

    def _could_be_more_correct(self, bounding: list[Tables], end: float) -> Array:
        """No band covers more than one whose ends coincide, so only other such can beat it."""
        allowed = np.any(
            [self._sums(tables, np.zeros(0))[0] > -np.inf for tables in bounding], axis=0
        )
        most = np.max([self.counts_of(tables).correct for tables in bounding], axis=0)
        return allowed.all(axis=0) & (most >= self.counts_of(self.sweep.tables([end])).correct)

    def _floor_at(self, ends: Array) -> float:
        merit = self._sums(self.sweep.tables(ends), ends)[0]
        return float(merit[0, 0] + merit[1, 1]) - SLACK * self._range

    def _settled(
        self, find: "Callable[[BandSearch], tuple[float, float] | None]"
    ) -> "tuple[BandSearch, tuple[float, float] | None]":
        """Dinkelbach's method, for a ratio. Any other goal takes one round."""
        search, ends = self, find(self)
        while ends and self.goal.metric.name == "covered_accuracy":
            value = self.goal.sign * self.merit_at(ends)
            if value == search.to_beat:
                break
            search = replace(self, to_beat=value)
            following = find(search)
            if not following or self.merit_at(following) <= self.merit_at(ends):
                return search, following or ends
            ends = following
        return search, ends

    def _among(self, tables: Summable, scores: Array) -> tuple[float, float] | None:
        return _ends(self._sums(tables, scores), scores)

    def _among_all(self) -> tuple[float, float] | None:
        def useful(steps: Walk) -> tuple[Array, Array]:
            sums = self._sums(steps, steps.thresholds)
            if len(sums) > 1:
                kept = np.flatnonzero((sums[0] > -np.inf).any(axis=0))
            else:
                # The best band has both ends in one block, or each end is the best of its own.
                kept = np.unique([*(best_pair(sums[0], sums[1:]) or ()), *sums[0].argmax(axis=1)])
            return sums[..., kept], steps.thresholds[kept]

        sums, scores = zip(*walk(self.sweep, useful, self.could_matter), strict=True)
        return _ends(np.concatenate(sums, axis=-1), np.concatenate(scores))

    def _is_of_low_end(self, limit: Limit | None) -> bool:
        return limit is not None and limit.code == self.sweep.rule.negative

    @cached_property
    def _all_abstained(self) -> Counts:
        rule = self.sweep.rule
        return self.counts_of(_Withheld(self.sweep.tables([0]), (rule.positive, rule.negative)))

    @cached_property
    def _range(self) -> float:
        """About how large the merit can be."""
        metric, counts = self.goal.metric, self._all_abstained
        if metric.name == "cost":
            ends = self.counts_of(self.sweep.tables([-np.inf, np.inf]))
            return float(np.abs(np.append(ends.cost, counts.cost)).max()) or 1.0
        return 1.0 if metric.per_class and not metric.is_amount else float(counts.n[0])

    def _sums(self, tables: Summable, scores: Array) -> Array:
        """The merit, and then each margin that must not be negative, by end and by step."""
        goal, rule, rows = self.goal, self.sweep.rule, float(self._all_abstained.n[0])
        sides = [
            self.counts_of(_Withheld(tables, (code,))) for code in (rule.positive, rule.negative)
        ]
        whole = Candidates(self.counts_of(tables), rule.positive, goal.dependence_at(scores))

        def summed(amount: Callable[[Counts], Array], less: float = 0.0) -> Array:
            # Each side counts the other's rows as abstained, and so both count them all once more.
            return np.array(
                [amount(sides[0]) - amount(self._all_abstained) - less, amount(sides[1])]
            )

        def above(metric: Metric, sign: int, value: float, slack: float = 0.0) -> Array:
            """By how much the metric is on the right side of the value, as an amount."""
            if (parts := metric.parts) is None:
                return sign * summed(metric.of, value - sign * slack)

            def excess(counts: Counts) -> Array:
                towards, against = parts(counts)
                return (1 - value) * towards - value * against

            return sign * summed(excess, -sign * slack)

        merit = summed(lambda counts: counts.correct) * (_TIE_BREAK * self._range / rows)
        if goal.metric.per_class:
            own = np.nan_to_num(whole.merit(goal), nan=-np.inf, posinf=1e300, neginf=-1e300)
            merit[int(not self._is_of_low_end(goal.aim))] += own
        else:
            merit += above(goal.metric, goal.sign, self.to_beat)
        for end, code in enumerate((rule.negative, rule.positive)):
            if limits := tuple(limit for limit in goal.limits if limit.code == code):
                merit[end, ~whole.allowed(limits, goal.confidence)] = -np.inf
        margins = [
            above(each.metric, each.sign, each.value, SLACK * max(rows, abs(each.value)))
            for each in goal.limits
            if each.code is None
        ]
        if any(metric.name == "covered_accuracy" for metric in goal.metrics):
            margins.append(
                summed(lambda counts: counts.correct + counts.confused, 10 * SLACK * rows)
            )
        return np.array([merit, *margins])


def _ends(sums: Array, scores: Array) -> tuple[float, float] | None:
    pair = best_pair(sums[0], sums[1:]) if len(scores) else None
    return pair and (float(scores[pair[0]]), float(scores[pair[1]]))
