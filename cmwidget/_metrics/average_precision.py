"""Average precision as COCO defines it."""

from itertools import pairwise

import numpy as np

from .._core.chunks import Array
from .._count.sorting import ordering, partition

_RECALLS = np.linspace(0, 1, 101)


def coco_average_precision(
    labels: Array, scores: Array, is_hit: Array, weights: Array, support: Array
) -> Array:
    """For each class: the mean, over 101 recalls, of the best precision at that recall or a higher.

    Equal scores keep the order that they come in. A class with no truth has NaN.
    """
    means = np.where(support > 0, 0.0, np.nan)
    codes, starts, (scores, is_hit, weights) = partition(labels, [scores, is_hit, weights])
    for code, bounds in zip(codes.tolist(), pairwise(starts.tolist()), strict=True):
        own = slice(*bounds)
        order = ordering(-scores[own])
        amounts = weights[own].take(order)
        hits = np.flatnonzero(is_hit[own].take(order) & (amounts > 0))
        if len(hits):
            tp = amounts[hits].cumsum()
            best = np.maximum.accumulate((tp / amounts.cumsum()[hits])[::-1])[::-1]
            # Fractional weights add up to the support only but for a last digit.
            recall = np.where(
                np.isclose(tp, support[code], rtol=1e-12, atol=0), 1, tp / support[code]
            )
            means[code] = np.append(best, 0)[recall.searchsorted(_RECALLS)].mean()
    return means
