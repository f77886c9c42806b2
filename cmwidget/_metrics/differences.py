"""A difference with its interval and its p-value."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .._core.chunks import Array
from .clustered import spread_between
from .effective_rows import z_score
from .intervals import Bounds, wilson

# An unpaired p-value is read from the intervals at this confidence.
TEST_CONFIDENCE = 0.95


class Difference(NamedTuple):
    difference: Array
    low: Array
    high: Array
    p_value: Array


def from_variance(
    change: Any, variance: Any, freedom: Any, ends: tuple[float, float], confidence: float
) -> Difference:
    """Student's interval and test, for a metric that lies between `ends`."""
    from scipy.special import stdtr, stdtrit

    change, error, span = np.atleast_1d(change), np.sqrt(variance), ends[1] - ends[0]
    # Older SciPy takes no infinity here.
    freedom = np.minimum(freedom, 1e9)
    with np.errstate(divide="ignore", invalid="ignore"):
        reach = stdtrit(freedom, 0.5 + confidence / 2) * error
        chance = np.where(change == 0, 1, 2 * stdtr(freedom, -np.abs(change) / error))
        low, high = np.clip([change - reach, change + reach], -span, span)
    return Difference(change, low, high, chance)


def skewed_too(value: float, bounds: tuple[float, float], confidence: float) -> Bounds:
    """An AUC that is high by luck also shows less variance, so even bounds are too sure of it."""
    low, high = np.array(bounds)
    error = np.minimum(value - low, np.where(high < 1, high - value, np.inf)) / z_score(confidence)
    with np.errstate(divide="ignore", invalid="ignore"):
        least, most = wilson(np.array(value), value * (1 - value) / error**2, confidence)
    return np.minimum(low, np.fmin(least, value)), np.maximum(high, np.fmax(most, value))


def from_bounds(values: Sequence[Any], bounds: Sequence[Any], at_test: Sequence[Any]) -> Difference:
    """For independent samples, from the interval of each, as Newcombe did for two shares."""
    from scipy.special import ndtr

    old, new = map(np.atleast_1d, values)

    def reaches(both: Sequence[Bounds]) -> Bounds:
        (old_low, old_high), (new_low, new_high) = both
        return np.hypot(new - new_low, old_high - old), np.hypot(new_high - new, old - old_low)

    with np.errstate(divide="ignore", invalid="ignore"):
        change, (down, up) = new - old, reaches(bounds)
        error = np.where(change > 0, *reaches(at_test)) / z_score(TEST_CONFIDENCE)
        chance = np.where(change == 0, 1, 2 * ndtr(-np.abs(change) / error))
        return Difference(change, change - down, change + up, chance)


def less_sure(
    change: Any,
    variance: Any,
    between: Array | None,
    ends: tuple[float, float],
    confidence: float,
    degrees: float = np.inf,
) -> Difference:
    """From the variance by row, or from the influences of whole clusters if that is wider."""
    by_row = from_variance(change, variance, degrees, ends, confidence)
    if between is None:
        return by_row
    spread, freedom = spread_between(between)
    # Clusters that all gain the same say nothing of how many degrees of freedom there are.
    freedom = np.where(spread == 0, between.shape[-1] - 1, freedom)
    own = from_variance(change, spread, freedom, ends, confidence)
    return Difference(
        by_row.difference,
        np.minimum(by_row.low, own.low),
        np.maximum(by_row.high, own.high),
        np.maximum(by_row.p_value, own.p_value),
    )
