"""Choosing a model's threshold."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from .._core.chunks import Array
from .._count.histogram import Histogram
from .._count.sweep import Sweep
from .._metrics.metric import Metric
from .._metrics.search import (
    Goal,
    best_scores,
    could_match,
    read_goal,
    threshold_passing,
    why_impossible,
)
from .._read.costs import NamedCosts
from .evaluation import Evaluation
from .uncertainty import check_counts_are_rows, dependence_along


def best_thresholds(evaluation: Evaluation, sweep: Sweep, goals: list[Goal]) -> list[float | None]:
    """The threshold for each goal, in one pass, or None where none meets it."""
    scores = best_scores(sweep, evaluation.counts, goals)
    return [None if score is None else threshold_passing(sweep, score) for score in scores]


def best_threshold(
    evaluation: Evaluation,
    metric: Any,
    at_least: Any,
    at_most: Any,
    confidence: Any,
    called: Callable[[Metric], str] = lambda metric: metric.name,
) -> float:
    usual = (
        "f1"
        if evaluation.rule.positive is not None or evaluation.unit.has_background
        else "coverage"
    )
    goal = read_goal(usual if metric is None else metric, at_least, at_most, confidence)
    for each in goal.metrics:
        each.checked_for(evaluation.unit)
    if evaluation.rule.positive is not None:
        evaluation.check_positive_is_known("The best threshold depends")
    if confidence is not None:
        check_counts_are_rows(evaluation)
        goal = replace(goal, clusters=dependence_along(evaluation))
    sweep = _sweep_for(evaluation, goal)
    (threshold,) = best_thresholds(evaluation, sweep, [goal])
    if threshold is None:
        basis = (
            "" if evaluation.source.holds_every_score else " (Those figures are among the bins.)"
        )
        raise ValueError(why_impossible(sweep, evaluation.counts, goal, called) + basis)
    return threshold


def _sweep_for(evaluation: Evaluation, goal: Goal) -> Sweep:
    """A sweep with every distinct score that could be the answer."""

    def matters(histogram: Histogram) -> Array:
        low, high, _ = histogram.bins
        is_bounded = all(_has_corner_bounds(evaluation, metric) for metric in goal.metrics)
        if not is_bounded or not histogram.is_mixed.any():
            return np.ones(len(low), bool)
        return could_match(histogram.sweep, evaluation.counts, goal, low, high)

    return evaluation.source.sweep_wherever(evaluation.rule, matters)


def _has_corner_bounds(evaluation: Evaluation, metric: Metric) -> bool:
    """Whether passing one more right row, or one more wrong one, always moves it the same way."""
    rule, costs = evaluation.rule, evaluation.costs
    if metric.name == "cost" and isinstance(costs, NamedCosts) and costs.positive == rule.positive:
        no_charge_for_right = all(costs.rates.get(name, 0) <= 0 for name in ("tp", "tn"))
        only_errors = no_charge_for_right and evaluation.source.charges_only_errors(rule)
        return not costs.per_row or only_errors
    if rule.positive is None:
        return metric.name in ("coverage", "covered_accuracy", "accuracy", "abstained")
    return metric.is_monotone and (metric.per_class or len(evaluation.classes) == 2)
