"""Choosing a model's threshold."""

from typing import Any

from .._metrics.search import Goal, best_scores, read_goal, threshold_passing, why_impossible
from .evaluation import Evaluation
from .uncertainty import check_counts_are_rows


def best_thresholds(evaluation: Evaluation, goals: list[Goal]) -> list[float | None]:
    """The threshold for each goal, in one pass, or None where none meets it."""
    sweep = evaluation.sweep
    scores = best_scores(sweep, evaluation.counts, goals)
    return [None if score is None else threshold_passing(sweep, score) for score in scores]


def best_threshold(
    evaluation: Evaluation, metric: Any, at_least: Any, at_most: Any, confidence: Any
) -> float:
    if metric is None:
        metric = "coverage" if evaluation.rule.positive is None else "f1"
    goal = read_goal(metric, at_least, at_most, confidence)
    if confidence is not None:
        check_counts_are_rows(evaluation)
    (threshold,) = best_thresholds(evaluation, [goal])
    if threshold is None:
        raise ValueError(why_impossible(evaluation.sweep, evaluation.counts, goal))
    return threshold
