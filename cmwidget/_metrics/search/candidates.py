"""A goal's metrics at each of a run of tables, and the bounds that ranges of scores put on them."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from ..._core.chunks import Array
from ..._count.sweep import Sweep
from ..._count.tables import Tables
from ..counts import POOLED, Counts, Outcomes
from ..dependence import Dependence
from ..metric import Metric
from ..observed import observed_bounds
from .goals import Goal, Limit

# Sums of fractional weights can miss a limit that they meet by a last digit.
SLACK = 1e-13


class Candidates:
    """A per-class metric is that of `positive`, unless its limit names a class."""

    def __init__(
        self, counts: Counts, positive: int | None, dependence: Dependence | None = None
    ) -> None:
        self.counts, self._dependence = counts, dependence
        self._positive = POOLED if positive is None and counts.unit.has_background else positive
        self._outcomes = cache(counts.of_class)

    def _sums(self, metric: Metric, code: int | None) -> Counts | Outcomes:
        if metric.per_class and code is None:
            raise ValueError(
                f"{metric.name} belongs to one class, and this threshold is on the top score. "
                f"Use best_thresholds for a threshold per class, pos_label for one class’s score, "
                f"or macro_{metric.name}, coverage or covered_accuracy."
            )
        return self._outcomes(code) if metric.per_class else self.counts

    def reached(self, limit: Limit, confidence: float | None) -> Array:
        """What is held against the limit: the metric, or its bound on the limit's side."""
        metric, code = limit.metric, self._positive if limit.code is None else limit.code
        sums = self._sums(metric, code)
        if confidence is None or not metric.parts:
            return metric.of(sums)
        bounds = observed_bounds(metric, self.counts, code, confidence, self._dependence)
        return bounds[limit.sign < 0]

    def allowed(self, limits: tuple[Limit, ...], confidence: float | None) -> Array:
        allowed: Any = np.True_
        for limit in limits:
            margin = limit.sign * (self.reached(limit, confidence) - limit.value)
            is_met = margin >= -SLACK * np.minimum(abs(limit.value), 1e9)
            allowed = allowed & (is_met | np.isnan(limit.value) if np.ndim(limit.value) else is_met)
        return allowed

    def merit(self, goal: Goal) -> Array:
        if goal.aim:
            return goal.sign * self.reached(goal.aim, goal.confidence)
        return goal.sign * goal.metric.of(self._sums(goal.metric, self._positive))

    def allowed_merit(self, goal: Goal) -> Array:
        """NaN where a limit is missed."""
        merit = self.merit(goal)
        return (
            np.where(self.allowed(goal.limits, goal.confidence), merit, np.nan)
            if goal.limits
            else merit
        )


def corners(sweep: Sweep, starts: Array) -> list[Tables]:
    """For each range of scores from one start to the next, the tables that bound a monotone metric.

    In them all of the range's rows pass, none do, only those that should, and only the others.
    """
    cuts, good = sweep.cuts(np.append(starts, np.inf)), sweep.belongs_above[:, None]
    first, end = cuts[:, :-1], cuts[:, 1:]
    each = first, end, np.where(good, first, end), np.where(good, end, first)
    return [sweep.tables_at(own) for own in each]


def at_best(goal: Goal, sweep: Sweep) -> Goal:
    """For what is possible within a range. Weights and clusters only ever widen a bound."""
    confidence = None if "square" in sweep.measures else goal.confidence
    return replace(goal, confidence=confidence, clusters=None)
