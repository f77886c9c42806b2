"""How many plain, independent rows would measure a share as well as weighted or clustered ones."""

from functools import cache
from statistics import NormalDist

import numpy as np

from .._core.chunks import Array
from .dependence import Products

_INVERSE_DEGREES = np.linspace(0, 1, 201)


def z_score(confidence: float) -> float:
    return NormalDist().inv_cdf(0.5 + confidence / 2)


@cache
def _normal_over_t(confidence: float) -> Array:
    from scipy.special import stdtrit

    t = stdtrit(1 / _INVERSE_DEGREES[1:], 0.5 + confidence / 2)
    return np.append(1, z_score(confidence) / t)


def trust(degrees: Array, confidence: float) -> Array:
    """What is left of a count of rows, since its variance has only so many degrees of freedom."""
    inverse = 1 / np.fmax(degrees, 1)
    return np.interp(inverse, _INVERSE_DEGREES, _normal_over_t(confidence)) ** 2


def weighted_rows(value: Array, total: Array, towards: Array, against: Array) -> Array:
    """`towards` and `against` are sums of squared weights."""
    variance = ((1 - value) ** 2 * towards + value**2 * against) / total**2
    # A share of 0 or 1 shows no variance, which leaves Kish's count from the weights alone.
    kish = total**2 / (towards + against)
    return np.where((value > 0) & (value < 1), value * (1 - value) / variance, kish)


def clustered_rows(
    value: Array, total: Array, products: Products, sides: tuple[Array, Array], confidence: float
) -> Array:
    """Korn and Graubard's count, from the variance between clusters.

    That variance is known only as well as the rarer side is spread over clusters, which sets the
    degrees of freedom. Doubt about it never leaves fewer rows than there are clusters.
    """
    towards, against = sides
    own, mixed, other = (
        products(*pair) for pair in ((towards, towards), sides, (against, against))
    )
    clusters = total**2 / (own + 2 * mixed + other)
    spread = (1 - value) ** 2 * own - 2 * value * (1 - value) * mixed + value**2 * other
    rows = value * (1 - value) * total**2 / np.maximum(spread, 0)
    rarer = total**2 * np.minimum(value**2 / own, (1 - value) ** 2 / other)
    degrees = np.minimum(clusters, rarer) - 1
    trusted = rows * np.maximum(1 - 1 / clusters, 0) * trust(degrees, confidence)
    is_seen = (value > 0) & (value < 1) & (clusters > 1 + 1e-9)
    return np.where(is_seen, np.fmax(trusted, np.minimum(clusters, rows)), clusters)
