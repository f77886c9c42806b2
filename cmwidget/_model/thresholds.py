"""Choosing a model's threshold, or its review band."""

from dataclasses import replace
from typing import Any

from .._count.policies import check_can_be_band
from .._count.sweep import Sweep
from .._metrics.metric import Metric
from .._metrics.search.band import OF_BOTH_ENDS, BandSearch
from .._metrics.search.goals import Called, Goal, Limit, by_name, no_policy_gives, read_goal
from .._metrics.search.threshold import best_scores, could_match, threshold_passing
from .._read.costs import REVIEW, NamedCosts
from .evaluation import Evaluation
from .uncertainty import check_counts_are_rows, dependence_along

# Weights that add up to less than this may well be shares themselves.
_FEWEST_TO_TELL = 50
_AMONG_BINS = " (Those figures are among the bins.)"


def prepared(evaluation: Evaluation, goal: Goal) -> Goal:
    """With what these rows add to it: their clusters, and whether ranges can be skipped."""
    for metric in goal.metrics:
        metric.checked_for(evaluation.unit)
    for limit in goal.limits:
        _check_is_no_share(evaluation, limit)
    if goal.confidence is not None:
        check_counts_are_rows(evaluation)
        goal = replace(goal, clusters=dependence_along(evaluation))
    return replace(goal, is_monotone=all(_is_monotone(evaluation, each) for each in goal.metrics))


def _check_is_no_share(evaluation: Evaluation, limit: Limit) -> None:
    if not limit.metric.is_amount or limit.metric.name == "cost" or not 0 < limit.value < 1:
        return
    if (rows := evaluation.counts.n[0]) >= _FEWEST_TO_TELL:
        raise ValueError(
            f"{limit.metric.name} counts {evaluation.unit.many}, and {limit.value:g} is below 1. "
            f"For that share of them all, pass {limit.value * rows:.6g}."
        )


def _doubt_in(evaluation: Evaluation, goal: Goal) -> str:
    """Why bounds may be further off than so many rows suggest."""
    source = evaluation.source
    causes = [
        "where errors are rare, each cluster counts as about one row" * source.is_clustered,
        "a reweighted class is known only from the rows that it had" * source.is_reweighted,
    ]
    if goal.confidence is None or source.is_pooled or not any(causes):
        return ""
    return f" Bounds are wide since {', and '.join(filter(None, causes))}."


def basis_of(evaluation: Evaluation) -> str:
    """What to add to figures of what is attainable."""
    return "" if evaluation.source.holds_every_score else _AMONG_BINS


def best_among_stops(evaluation: Evaluation, goals: list[Goal]) -> list[float | None]:
    """For each goal, with no further query to an engine."""
    sweep, goals = evaluation.sweep, [prepared(evaluation, goal) for goal in goals]
    found = best_scores(sweep, evaluation.counts_of, goals) if goals else []
    return [best and threshold_passing(sweep, best.score) for best in found]


def sweep_for(evaluation: Evaluation, goal: Goal) -> Sweep:
    """A sweep with every distinct score that could be the best threshold."""
    return evaluation.source.sweep_wherever(
        evaluation.rule,
        lambda own: could_match(own.sweep, evaluation.counts_of, goal, own.bins[0]),
    )


def best_threshold(
    evaluation: Evaluation,
    metric: Any,
    at_least: Any,
    at_most: Any,
    confidence: Any,
    called: Called = by_name,
) -> float:
    abstains = evaluation.rule.positive is None and not evaluation.unit.has_background
    usual = "coverage" if abstains else "f1"
    goal = read_goal(usual if metric is None else metric, at_least, at_most, confidence)
    if evaluation.rule.positive is not None:
        evaluation.check_positive_is_known("The best threshold depends")
    goal = prepared(evaluation, goal)
    sweep = sweep_for(evaluation, goal)

    def merit(own: Goal) -> float | None:
        (best,) = best_scores(sweep, evaluation.counts_of, [own])
        return best and best.merit

    (best,) = best_scores(sweep, evaluation.counts_of, [goal])
    if best is None:
        refusal = no_policy_gives("threshold", goal, called, merit)
        raise ValueError(refusal + basis_of(evaluation) + _doubt_in(evaluation, goal))
    return threshold_passing(sweep, best.score)


def best_band(
    evaluation: Evaluation,
    metric: Any,
    at_least: Any,
    at_most: Any,
    confidence: Any,
    called: Called = by_name,
) -> tuple[float, float]:
    if evaluation.source.is_multilabel:
        raise ValueError("Labels have no band. Use binary(label).best_band() for one label.")
    check_can_be_band(evaluation.rule)
    wanted = "coverage" if metric is None else metric
    goal = read_goal(wanted, at_least, at_most, confidence, evaluation.classes)
    goal = prepared(evaluation, _for_both_ends(evaluation, goal, called))

    def search(sweep: Sweep, own: Goal = goal) -> BandSearch:
        return BandSearch(sweep, evaluation.counts_of, own)

    sweep = evaluation.source.sweep_wherever(
        evaluation.rule, lambda own: search(own.sweep).could_matter(own.bins[0])
    )

    def merit(own: Goal) -> float | None:
        ends = search(sweep, own).best()
        return ends and search(sweep, own).merit_at(ends)

    if (ends := search(sweep).best()) is None:
        unscored = evaluation.counts_of(sweep.tables([0])).abstained[0]
        always = f" Rows with no score always abstain, and come to {unscored:,.6g}." * bool(
            unscored
        )
        refusal = no_policy_gives("band", goal, called, merit)
        raise ValueError(refusal + always + basis_of(evaluation) + _doubt_in(evaluation, goal))
    low, high = (evaluation.source.exactly(threshold_passing(sweep, end)) for end in ends)
    return low, high


def _for_both_ends(evaluation: Evaluation, goal: Goal, called: Called) -> Goal:
    """The goal with a class named in each per-class limit, if a band can be searched for it."""
    rule, costs, names = evaluation.rule, evaluation.costs, evaluation.classes.names
    for metric in goal.metrics:
        if not metric.per_class and metric.name not in OF_BOTH_ENDS:
            raise ValueError(
                f"A band cannot be searched for {called(metric)}. Use a metric of a class, or one "
                f"of {', '.join(OF_BOTH_ENDS)}."
            )
        if metric.name == "cost" and isinstance(costs, NamedCosts) and REVIEW not in costs.rates:
            raise ValueError(
                "The cost of a band needs the price of a review. Add it to the costs, as in "
                f'{{"fp": 5, "fn": 100, "{REVIEW}": 2}}.'
            )
    if goal.metric.per_class:
        evaluation.check_positive_is_known(f"The best {called(goal.metric)} depends")
    sides, limits = [rule.positive or 0, rule.negative or 0], []
    for limit in goal.limits:
        if limit.code not in (None, *sides):
            raise ValueError(f"{limit.class_name} has no score, so no band changes its metrics.")
        if goal.confidence and limit.metric.parts and not limit.metric.per_class:
            raise ValueError(
                f"For a band, confidence applies to limits on each class, and "
                f"{called(limit.metric)} is of both. Put a floor on precision, or cap abstained."
            )
        is_for_each = limit.metric.per_class and limit.code is None
        own = [replace(limit, code=code, class_name=names[code][:40]) for code in sides]
        limits += own if is_for_each else [limit]
    return replace(goal, limits=tuple(limits))


def _is_monotone(evaluation: Evaluation, metric: Metric) -> bool:
    """Whether passing one more right row, or one more wrong one, always moves it the same way."""
    rule, costs = evaluation.rule, evaluation.costs
    if metric.name == "cost" and isinstance(costs, NamedCosts) and costs.positive == rule.positive:
        no_charge_for_right = all(costs.rates.get(name, 0) <= 0 for name in ("tp", "tn"))
        only_errors = no_charge_for_right and evaluation.source.charges_only_errors(rule)
        return not costs.per_row or only_errors
    if metric.name == "cost":
        return len(evaluation.classes) == 2 and not evaluation.source.amounts
    if rule.positive is None and not metric.per_class:
        return metric.name in ("coverage", "covered_accuracy", "accuracy", "abstained")
    return metric.is_monotone and (metric.per_class or len(evaluation.classes) == 2)
