"""The best threshold for a goal, searched over every distinct score."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal

import numpy as np

from .._core.chunks import Array
from .._count.decimals import shortest_between
from .._count.sweep import Sweep
from .._count.tables import Summable
from .._count.walk import Walk, walk
from .._read.scores import read_threshold
from .counts import POOLED, Counts, Outcomes
from .dependence import AlongScores, Dependence
from .intervals import read_confidence
from .metric import Metric
from .observed import observed_bounds
from .registry import find_metric

# Sums of fractional weights can miss a limit that they meet by a last digit.
_SLACK = 1e-13


@dataclass(frozen=True)
class Limit:
    metric: Metric
    side: Literal["at_least", "at_most"]
    value: float

    @property
    def sign(self) -> int:
        return 1 if self.side == "at_least" else -1

    def words(self, called: Callable[[Metric], str]) -> str:
        return f"{called(self.metric)} {'≥' if self.sign > 0 else '≤'} {self.value:,.10g}"


@dataclass(frozen=True)
class Goal:
    metric: Metric
    limits: tuple[Limit, ...] = ()
    confidence: float | None = None
    # For the bounds that `confidence` asks for, where rows come in clusters.
    clusters: AlongScores | None = None

    def dependence_at(self, thresholds: Array, passing_ties: bool = True) -> Dependence | None:
        return self.clusters.at(thresholds, passing_ties) if self.clusters else None

    @property
    def metrics(self) -> tuple[Metric, ...]:
        return (self.metric, *(limit.metric for limit in self.limits))


def read_goal(metric: Any, at_least: Any, at_most: Any, confidence: Any) -> Goal:
    limits = []
    for side, given in (("at_least", at_least), ("at_most", at_most)):
        if given is not None and not isinstance(given, Mapping):
            raise TypeError(f'{side} maps metrics to numbers, as in {side}={{"recall": 0.9}}.')
        for name, value in (given or {}).items():
            limit = read_threshold(value, f"{side}[{name!r}]")
            if side == "at_most" and find_metric(name).parts and limit > 1:
                raise ValueError(f"{name} is a share, at most 1. Did you mean {limit / 100:g}?")
            limits.append(Limit(find_metric(name), side, limit))  # type: ignore[arg-type]
    objective = find_metric(metric)
    if objective.better is None:
        raise ValueError(f"More {objective.name} is neither better nor worse. Use it as a limit.")
    if confidence is None:
        return Goal(objective, tuple(limits))
    for metric in (limit.metric for limit in limits):
        if not metric.parts and not metric.is_amount:
            raise ValueError(
                f"confidence applies to limits on a share of rows, such as recall, precision "
                f"or covered_accuracy, and {metric.name} is not one."
            )
    if not any(limit.metric.parts for limit in limits):
        raise ValueError('confidence needs a limit to apply to, as in at_least={"recall": 0.9}.')
    return Goal(objective, tuple(limits), read_confidence(confidence))


class _Block:
    """A goal's metrics at each of a run of tables."""

    def __init__(
        self,
        steps: Summable,
        like: Counts,
        positive: int | None,
        dependence: Dependence | None = None,
    ) -> None:
        self.counts, self._dependence = replace(like, tables=steps), dependence
        positive = POOLED if positive is None and like.unit.has_background else positive
        self._positive, self._outcomes = positive, cache(lambda counts: counts.of_class(positive))

    def _sums(self, metric: Metric, counts: Counts) -> Counts | Outcomes:
        if metric.per_class and self._positive is None:
            raise ValueError(
                f"{metric.name} belongs to one class, and this threshold is on the top score. "
                f"Pass pos_label and a score for each class (a pipeline’s top_k=None), or use "
                f"macro_{metric.name}, coverage or covered_accuracy."
            )
        return self._outcomes(counts) if metric.per_class else counts

    def values(self, metric: Metric) -> Array:
        return metric.of(self._sums(metric, self.counts))

    def reached(self, limit: Limit, confidence: float | None) -> Array:
        """What is held against the limit: the metric, or its bound on the limit's side."""
        metric = limit.metric
        if confidence is None or not metric.parts:
            return self.values(metric)
        self._sums(metric, self.counts)
        bounds = observed_bounds(metric, self.counts, self._positive, confidence, self._dependence)
        return bounds[limit.sign < 0]

    def allowed(self, limits: tuple[Limit, ...], confidence: float | None) -> Array:
        allowed: Any = np.True_
        for limit in limits:
            margin = limit.sign * (self.reached(limit, confidence) - limit.value)
            allowed &= margin >= -_SLACK * min(abs(limit.value), 1e9)
        return allowed

    def merit(self, goal: Goal) -> Array:
        return self.values(goal.metric) * (1 if goal.metric.better == "higher" else -1)

    def best(self, goal: Goal, thresholds: Array) -> tuple[float, float, float] | None:
        """Equally good steps are told apart by their correct rows, and then by height."""
        values = self.merit(goal)
        if goal.limits:
            values = np.where(self.allowed(goal.limits, goal.confidence), values, np.nan)
        top = np.fmax.reduce(values)
        if np.isnan(top):
            return None
        tied = np.flatnonzero(values == top)[::-1]
        correct = self.counts.correct[tied]
        return float(top), float(correct.max()), float(thresholds[tied[correct.argmax()]])


def best_scores(sweep: Sweep, like: Counts, goals: list[Goal]) -> list[float | None]:
    """For each goal, the lowest score to pass, or None where no threshold meets it.

    `like` supplies the costs and `zero_division`, and the first goal any clusters.
    """

    def search(steps: Walk) -> list[tuple[float, float, float] | None]:
        dependence = goals[0].dependence_at(steps.thresholds) if goals else None
        block = _Block(steps, like, sweep.rule.positive, dependence)
        return [block.best(goal, steps.thresholds) for goal in goals]

    found = [[best for best in each if best] for each in zip(*walk(sweep, search), strict=True)]
    return [max(bests)[2] if bests else None for bests in found]


def could_match(sweep: Sweep, like: Counts, goal: Goal, low: Array, high: Array) -> Array:
    """Whether a threshold inside each range of scores could do as well as the best outside them.

    Inside a range, a monotone metric lies between its values at four corners: with none of the
    range's rows passing, with all, with only those that should, and with only the others.
    """
    first, end = sweep.cuts(low), sweep.cuts(high, passing_ties=False)
    good = sweep.belongs_above[:, None]
    cuts = (first, end, np.where(good, first, end), np.where(good, end, first))
    corners = [_Block(sweep.tables_at(each), like, sweep.rule.positive) for each in cuts]
    merits = np.array([corner.merit(goal) for corner in corners])
    # Clusters only widen bounds, so they count for what is reached and not for what is possible.
    ends = (
        _Block(corner.counts.tables, like, sweep.rule.positive, goal.dependence_at(*at))
        for corner, at in zip(corners, ((low, True), (high, False)), strict=False)
    )
    allowed = [end.allowed(goal.limits, goal.confidence) for end in ends]
    reached = [
        np.where(is_allowed, merit, np.nan)
        for is_allowed, merit in zip(allowed, merits, strict=False)
    ]
    possible = ~(np.fmax.reduce(merits) < np.fmax.reduce(reached, axis=None, initial=np.nan))
    for limit in goal.limits:
        possible &= np.any(
            [corner.allowed((limit,), goal.confidence) for corner in corners], axis=0
        )
    return possible


def threshold_passing(sweep: Sweep, score: float) -> float:
    """The shortest decimal that passes this score and none below it."""
    return float(shortest_between(*sweep.neighbours(score), sweep.precision)[0])


def why_impossible(sweep: Sweep, like: Counts, goal: Goal, called: Callable[[Metric], str]) -> str:
    """What can be had instead: for each limit, its best value while the others hold."""

    def attainable(limit: Limit, others: tuple[Limit, ...]) -> str | None:
        def most(steps: Walk) -> float:
            block = _Block(steps, like, sweep.rule.positive, goal.dependence_at(steps.thresholds))
            reached = limit.sign * block.reached(limit, goal.confidence)
            return np.fmax.reduce(np.where(block.allowed(others, goal.confidence), reached, np.nan))

        best = np.fmax.reduce(walk(sweep, most))
        if np.isnan(best):
            return None
        bounded = goal.confidence and limit.metric.parts
        what = f"{'lower' if limit.sign > 0 else 'upper'} bound on " if bounded else ""
        condition = (
            f"with {' and '.join(each.words(called) for each in others)}, " if others else ""
        )
        # Rounded towards what can be had, so that asking for this figure succeeds.
        figure = limit.sign * np.floor(best * 1e4 + 1e-9) / 1e4 + 0.0
        extreme = "highest" if limit.sign > 0 else "lowest"
        return f"{condition}the {extreme} {what}{called(limit.metric)} is {figure:,.10g}"

    options = [
        attainable(limit, tuple(other for other in goal.limits if other is not limit))
        or attainable(limit, ())
        or f"{called(limit.metric)} is never defined"
        for limit in goal.limits
    ]
    if not options:
        return f"{called(goal.metric)} is undefined at every threshold."
    sure = f" with {goal.confidence:.4g} confidence" if goal.confidence else ""
    wanted = " and ".join(limit.words(called) for limit in goal.limits)
    offer = "; ".join(options)
    return (
        f"No threshold gives {wanted}{sure} and a defined {called(goal.metric)}. "
        f"{offer[0].upper()}{offer[1:]}."
    )
