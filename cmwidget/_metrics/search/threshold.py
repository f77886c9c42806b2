"""The best single threshold, among every distinct score."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..._core.chunks import Array
from ..._count.decimals import shortest_between
from ..._count.sweep import Sweep
from ..._count.tables import Summable
from ..._count.walk import walk
from ..counts import Counts
from .candidates import Candidates, at_best, corners
from .goals import Goal

CountsOf = Callable[[Summable], Counts]

# Up to this many rows, and with no more than this share of hits, only the hits' scores are tried.
_FEW_ROWS, _FEW_HITS = 300_000, 0.2


class Best(NamedTuple):
    """Equally good thresholds are told apart by their correct rows, and then by height."""

    merit: float
    correct: float
    # The lowest score that passes.
    score: float


def best_of(candidates: Candidates, goal: Goal, scores: Array) -> Best | None:
    merits = candidates.allowed_merit(goal)
    top = np.fmax.reduce(merits)
    if np.isnan(top):
        return None
    tied = np.flatnonzero(merits == top)[::-1]
    correct = candidates.counts.correct[tied]
    return Best(float(top), float(correct.max()), float(scores[tied[correct.argmax()]]))


def best_scores(sweep: Sweep, counts_of: CountsOf, goals: list[Goal]) -> list[Best | None]:
    """For each goal, or None where no threshold meets it. The first goal has any clusters."""

    def search(tables: Summable, scores: Array) -> list[Best | None]:
        dependence = goals[0].dependence_at(scores)
        candidates = Candidates(counts_of(tables), sweep.rule.positive, dependence)
        return [best_of(candidates, goal, scores) for goal in goals]

    def matters(starts: Array) -> Array:
        return np.any([could_match(sweep, counts_of, goal, starts) for goal in goals], axis=0)

    if all(_ends_on_a_hit(goal, sweep) for goal in goals) and (hits := _hits(sweep)) is not None:
        return search(sweep.tables(hits), hits)
    found = walk(sweep, lambda steps: search(steps, steps.thresholds), matters)
    return [max(filter(None, each), default=None) for each in zip(*found, strict=True)]


def _ends_on_a_hit(goal: Goal, sweep: Sweep) -> bool:
    """Whether one more false alarm never helps, so that the lowest score to pass is a hit's."""
    limits = [*goal.limits, *filter(None, [goal.aim])]
    return (
        goal.is_monotone
        and not sweep.rule.picks
        and (goal.confidence is None or not (goal.clusters or sweep.amounts))
        and all(metric.per_class and metric.better for metric in goal.metrics)
        and all((limit.metric.better == "higher") == (limit.sign > 0) for limit in limits)
    )


def _hits(sweep: Sweep) -> Array | None:
    """With each group's highest score, where a metric may be defined though no hit passes."""
    groups = np.flatnonzero(sweep.scored & sweep.belongs_above).tolist()
    hits = [sweep.scores[sweep.starts[group] : sweep.starts[group + 1]] for group in groups]
    if len(sweep.scores) > _FEW_ROWS or sum(map(len, hits)) > _FEW_HITS * len(sweep.scores):
        return None
    tops = sweep.scores[sweep.starts[1:][sweep.scored] - 1]
    return np.unique(np.concatenate([*hits, tops, [np.inf]]))


def could_match(sweep: Sweep, counts_of: CountsOf, goal: Goal, starts: Array) -> Array:
    """Whether a threshold from each start up to the next could do as well as the best start."""
    if not goal.is_monotone:
        return np.ones(len(starts), bool)
    positive, edges, hoped = sweep.rule.positive, np.append(starts, np.inf), at_best(goal, sweep)
    exact = Candidates(counts_of(sweep.tables(edges)), positive, goal.dependence_at(edges))
    bounding = [Candidates(counts_of(tables), positive) for tables in corners(sweep, starts)]
    most = np.fmax.reduce([corner.merit(hoped) for corner in bounding])
    possible = ~(most < np.fmax.reduce(exact.allowed_merit(goal)))
    for limit in goal.limits:
        possible &= np.any([each.allowed((limit,), hoped.confidence) for each in bounding], axis=0)
    return possible


def threshold_passing(sweep: Sweep, score: float) -> float:
    """The shortest decimal that passes this score and none below it."""
    return float(shortest_between(*sweep.neighbours(score), sweep.precision)[0])
