"""Bounds of a class's shares, where rows are reweighted to another class mix.

What was measured is the class's recall and its false positive rate, each on its own rows. Every
other share follows from those two and the mix, and so do its bounds, by squaring and adding how
far each can move it (Newcombe's method). That holds when one unseen false alarm would outweigh
all hits.
"""

import numpy as np

from .._core.chunks import Array
from .counts import Outcomes
from .dependence import Products
from .intervals import Bounds, share_bounds
from .metric import Metric
from .registry import find_metric

_TP, _FP, _FN, _TN = np.eye(4)


def reweighted_bounds(
    share: Metric,
    counts: Outcomes,
    squares: Outcomes,
    confidence: float,
    products: Products | None,
    rest_is_mixed: bool,
) -> Bounds:
    """`rest_is_mixed` says that the other rows are of several classes, with their own weights."""
    recall, fpr = (np.nan_to_num(find_metric(name).of(counts)) for name in ("recall", "fpr"))
    own, rest = counts.tp + counts.fn, counts.fp + counts.tn

    def at(hit: Array, alarm: Array) -> Array:
        return share.of(Outcomes(hit * own, alarm * rest, (1 - hit) * own, (1 - alarm) * rest))

    value = at(recall, fpr)
    recalls = share_bounds(find_metric("recall"), counts, squares, confidence, products)
    fprs = share_bounds(find_metric("fpr"), counts, squares, confidence, products, rest_is_mixed)
    by_recall = np.nan_to_num([at(bound, fpr) - value for bound in recalls])
    by_fpr = np.nan_to_num([at(recall, bound) - value for bound in fprs])
    together: Array | float = 0.0
    if products:
        # Only a correlation that widens counts, so that clusters never narrow a bound.
        direction = np.sign((by_recall[1] - by_recall[0]) * (by_fpr[1] - by_fpr[0]))
        together = np.clip(direction * _correlation(products, recall, fpr), 0, 1)

    def reach(sign: int) -> Array:
        one, other = ((sign * moves).max(axis=0, initial=0) for moves in (by_recall, by_fpr))
        return np.sqrt(one**2 + other**2 + 2 * together * one * other)

    return np.maximum(value - reach(-1), 0), np.minimum(value + reach(1), 1)


def _correlation(products: Products, recall: Array, fpr: Array) -> Array:
    """Between the two estimates, which share their clusters."""
    hits, alarms = ((1 - recall, _TP), (-recall, _FN)), ((1 - fpr, _FP), (-fpr, _TN))

    def covariance(
        one: tuple[tuple[Array, Array], ...], other: tuple[tuple[Array, Array], ...]
    ) -> Array:
        return np.sum([a * b * products(x, y) for a, x in one for b, y in other], axis=0)

    with np.errstate(divide="ignore", invalid="ignore"):
        spread = np.sqrt(covariance(hits, hits) * covariance(alarms, alarms))
        return np.nan_to_num(covariance(hits, alarms) / spread, posinf=0, neginf=0)
