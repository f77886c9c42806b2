"""Each row's part in a ROC AUC, from which DeLong's test of two of them follows."""

from typing import NamedTuple

import numpy as np

from .._core.chunks import Array
from .._count.sorting import order_and_values
from .._count.tables import run_starts

_FEW_ROWS = 25


class Placements(NamedTuple):
    auc: float
    # Scaled so that the sum of their squares is DeLong's variance. Zero for a row with no score.
    effects: Array


def placements(
    scores: Array, is_positive: Array, weights: Array | None, weights_are_rows: bool
) -> Placements:
    order, ordered = order_and_values(scores)
    scored = int(ordered.searchsorted(ordered.dtype.type(np.inf), "right"))
    order, ordered = order[:scored], ordered[:scored]
    positive = is_positive.take(order)
    sides = np.flatnonzero(positive), np.flatnonzero(~positive)
    if min(map(len, sides)) == 0:
        return Placements(np.nan, np.full(len(scores), np.nan))
    rows = [order.take(places) for places in sides]
    own_weights = [None if weights is None else weights.take(each) for each in rows]
    starts = np.append(run_starts(ordered), scored)
    effects, means = np.zeros(len(scores)), []
    with np.errstate(divide="ignore", invalid="ignore"):
        for side, sign in enumerate((1, -1)):
            share = _share_below(sides[side], side, positive, starts, own_weights[1 - side])
            mean, scale = _mean_and_scale(share, own_weights[side], weights_are_rows)
            share -= mean
            share *= sign * scale
            effects[rows[side]] = share
            means.append(mean)
    return Placements(means[0], effects)


def degrees_of_freedom(is_positive: Array, repeats: Array | None) -> float:
    """The normal test is too eager where a rare class's few rows hold all the variance."""
    total = len(is_positive) if repeats is None else repeats.sum()
    positives = np.count_nonzero(is_positive) if repeats is None else repeats @ is_positive
    rarer = float(min(positives, total - positives))
    return max(rarer - 1, 1) if rarer < min(_FEW_ROWS, total / 5) else np.inf


def _share_below(
    places: Array, side: int, positive: Array, starts: Array, weights: Array | None
) -> Array:
    """For one side's rows in order of score, the share of the other side below. Ties count half."""
    total = len(positive) - len(places)
    ends = [places - np.arange(len(places))]
    if len(starts) <= len(positive):
        is_other = positive if side else ~positive
        before = np.append(0, is_other.cumsum()).take(starts)
        own = np.diff(starts - before)
        ends = [before[:-1].repeat(own), before[1:].repeat(own)]
    if weights is not None:
        running = np.append(0, weights.cumsum())
        ends, total = [running.take(each) for each in ends], running[-1]
    return ends[0] / total if len(ends) == 1 else np.add(*ends) / (2 * total)


def _mean_and_scale(shares: Array, weights: Array | None, are_rows: bool) -> tuple[float, Array]:
    if weights is None:
        return float(shares.mean()), 1 / np.sqrt(np.float64(len(shares)) * (len(shares) - 1))
    squares, total = weights if are_rows else weights**2, weights.sum()
    return float(weights @ shares / total), np.sqrt(squares / (total**2 - squares.sum()))
