"""The shortest decimal that falls between two scores."""

from typing import Any

import numpy as np

from .._core.chunks import Array
from .._read.scores import as_compared


def shortest_between(lower: Any, upper: Any, precision: np.dtype[Any]) -> Array:
    """For each pair, the shortest threshold that `upper` passes and `lower` does not.

    Of equally short ones it takes the nearest to the middle, which leaves the most room on new
    data. An infinite bound stands for "no score on that side".
    """
    lower, upper = (np.array(bound, np.float64, ndmin=1) for bound in (lower, upper))
    with np.errstate(all="ignore"):
        low = np.where(np.isinf(lower), upper - np.maximum(1, np.abs(upper) / 10), lower)
        high = np.where(np.isinf(upper), lower + np.maximum(1, np.abs(lower) / 10), upper)
        unbounded = ~np.isfinite(low + high)
        middle = np.where(unbounded, 0, low / 2 + high / 2)
        reach = np.where(unbounded, 1, np.maximum(np.abs(low), np.abs(high)))
        exponent = np.floor(np.log10(np.maximum(reach, 1e-320))).astype(int) + 1
        found = upper.copy()
        left = np.arange(len(found))
        for _ in range(18):
            nearest = np.rint(middle[left] / 10.0 ** exponent[left])
            settled = np.zeros(len(left), bool)
            for digits in (nearest - 1, nearest + 1, nearest):
                decimal = _decimal(digits, exponent[left])
                seen = as_compared(decimal, precision)
                fits = (seen > lower[left]) & (seen <= upper[left])
                fits &= (
                    (decimal == 0)
                    | unbounded[left]
                    | ~np.isinf(lower[left] + upper[left])
                    | ((decimal > low[left]) & (decimal <= high[left]))
                )
                found[left[fits]] = decimal[fits]
                settled |= fits
            left = left[~settled]
            if not len(left):
                break
            exponent[left] -= 1
    return found + 0.0


def _decimal(digits: Array, exponent: Array) -> Array:
    """`digits` × 10 ** `exponent`, as the float that typing it would give."""
    scale = 10.0 ** np.abs(exponent)
    values = np.where(exponent < 0, digits / scale, digits * scale)
    # Powers of ten are exact only up to 1e22.
    for place in np.flatnonzero((np.abs(exponent) > 22) & np.isfinite(digits)):
        values[place] = float(f"{digits[place]:.0f}e{exponent[place]}")
    return values
