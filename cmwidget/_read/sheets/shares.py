"""Tables of fractions or percentages, which no longer say how many rows there were."""

from typing import NamedTuple

import numpy as np

from ..._core.chunks import Array
from ..weights import are_whole
from .sheet import rounding_error

_MOST_LOST_TO_ROUNDING = 0.05


class Shares(NamedTuple):
    # The cells as they would be had the unknown totals been others.
    resized: Array
    notice: str


def as_shares(actual: Array, predicted: Array, amounts: Array) -> Shares | None:
    """Whole numbers are always counts, since a balanced test set may have 100 of each class."""
    if are_whole(amounts):
        return None
    readings = (
        (
            actual,
            "of each actual class",
            "the sizes of the classes, such as accuracy and precision",
        ),
        (predicted, "of each predicted class", "their totals, such as accuracy and recall"),
        (np.zeros_like(actual), "of all rows", "the number of rows, such as support"),
    )
    for groups, whole, unknown in readings:
        if total := _common_total(groups, amounts):
            sizes = np.random.default_rng(0).uniform(2, 5, groups.max() + 1)
            return Shares(
                amounts * sizes[groups],
                f"These are shares {whole}, adding up to {total}. What needs {unknown}, is "
                "undefined. Pass the counts to get it.",
            )
    return None


def _common_total(groups: Array, amounts: Array) -> int | None:
    sums = np.bincount(groups, amounts)
    # Every cell may have been rounded, also those that became zero.
    lost = rounding_error(amounts) * max(len(sums), np.bincount(groups).max())
    for total in (1, 100):
        most = min(lost, _MOST_LOST_TO_ROUNDING * total)
        if np.allclose(sums[sums > 0], total, rtol=1e-6, atol=most):
            return total
    return None
