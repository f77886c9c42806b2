"""The threshold at which a model opens."""

from dataclasses import dataclass

import numpy as np

from .._core.chunks import Array, code_dtype
from .._read.scores import JUST_ABOVE, Scoring, as_compared
from .decimals import shortest_between
from .histogram import Histogram
from .rules import Decisions
from .sweep import Amounts, Sweep, build_sweep
from .walk import Walk, walk


@dataclass(frozen=True)
class Opening:
    threshold: float
    # Rows whose prediction here is not the one that the classifier itself makes.
    differing: int = 0


def flagging_as_many(sweep: Sweep) -> Opening:
    """The threshold that comes closest to flagging as many rows as there are positives."""
    first, end = sweep.starts[:-1], np.where(sweep.scored, sweep.starts[1:], sweep.starts[:-1])
    positives = sweep.split(first[:, None])[0][sweep.scored & sweep.belongs_above].sum()
    closest = positives, np.inf
    # A binary search in all groups, by the middle score of the one with most rows left.
    while (left := end - first).max() > 0:
        score = sweep.scores[first[left.argmax()] + left.max() // 2]
        cuts = sweep.cuts([score])
        excess = sweep.split(cuts)[0][sweep.scored].sum() - positives
        closest = min(closest, (abs(excess), float(score)))
        if excess > 0:
            first = np.maximum(first, sweep.cuts([score], passing_ties=False)[:, 0])
        else:
            end = np.minimum(end, cuts[:, 0])
    threshold = shortest_between(*sweep.neighbours(closest[1]), sweep.precision)[0]
    return Opening(float(threshold))


def between(lower: float, upper: float, preferred: list[float], scoring: Scoring) -> float:
    """A threshold that `upper` passes and `lower` does not: a preferred one, or just above it."""
    for threshold in preferred:
        seen = float(as_compared(threshold, scoring.precision))
        if lower < seen <= upper:
            return threshold
        if seen == lower:
            step = max(JUST_ABOVE * 1.5, float(np.spacing(scoring.precision.type(abs(seen)))))
            upper = min(upper, lower + step)
    return float(shortest_between(lower, upper, scoring.precision)[0])


def reproducing(
    decisions: Decisions,
    wanted: Array,
    preferred: list[float],
    scoring: Scoring,
    rows: Array | None = None,
) -> Opening:
    """The binary threshold whose predictions are `wanted`, or come closest.

    No class is wanted where the code is `size`. `rows` says how many rows each entry
    stands for, if not one.
    """
    scored = ~np.isnan(decisions.scores) & (wanted < decisions.rule.size)

    def differing(threshold: float) -> int:
        differs = (decisions.predict(threshold) != wanted) & scored
        return int(np.count_nonzero(differs) if rows is None else rows[differs].sum())

    misses = [differing(threshold) for threshold in preferred]
    if 0 in misses:
        return Opening(preferred[misses.index(0)])
    actual = np.minimum(wanted, decisions.rule.size - 1).astype(code_dtype(decisions.rule.size))
    weights = scored * (1.0 if rows is None else rows)
    sweep = build_sweep(actual, decisions, {"count": Amounts(weights, weights)})

    def fewest(block: Walk) -> tuple[float, float]:
        wrong = block.total((block.actual != block.predicted) & (block.predicted < block.size))
        return wrong.min(), -block.thresholds[wrong == wrong.min()][-1]

    least, negated_score = min(walk(sweep, fewest))
    if least >= min(misses):
        return Opening(preferred[misses.index(min(misses))], min(misses))
    threshold = between(*sweep.neighbours(-negated_score), preferred, scoring)
    return Opening(threshold, differing(threshold))


def beside_as_many(histogram: Histogram) -> Array:
    """The bins that must be exact for `flagging_as_many`."""
    low, _, _ = histogram.bins
    place = low.searchsorted(flagging_as_many(histogram.sweep).threshold)
    return np.abs(np.arange(len(low)) - place + 0.5) < 1
