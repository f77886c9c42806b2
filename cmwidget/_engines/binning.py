"""Bins that suit any scores, so that no scan is spent on learning their range."""

from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from .running import LazyFrame

# From each distance to 0 or 1 upwards, the bins per unit of score. Rare classes lie at the ends.
_NEAR_AN_END = [(1e-5, 1e6), (1e-7, 1e8), (0, 1e10)]
# One level for most probabilities, since each branch that the engine takes costs time.
_END, _MIDDLE = 1e-3, 1e4
# The same by size, for scores that are not probabilities.
_OUTSIDE = [(1e7, 1e-5), (1e5, 1e-3), (1e3, 0.1), (10, 10.0), (0, 1e3)]
_LARGEST = 1e9


def with_bins(scored: LazyFrame, precision: np.dtype[Any], fineness: float) -> LazyFrame:
    """A bin between each two short decimals, and one for the scores that are such a decimal.

    0.29 * 100 is just under 29, hence the slack. Exactness does not rest on this arithmetic:
    each bin comes back with its real lowest and highest score.
    """
    slack = 4e-16 if precision == np.float64 else 6e-8
    scaled = nw.col("score") * nw.col("scale")
    down, up = (scaled * (1 + slack)).floor(), (scaled * (1 - slack)).ceil()
    # Spark rounds to integers, whose sum could overflow.
    steps = down.cast(nw.Float64) + up.cast(nw.Float64)
    return scored.with_columns(scale=_scale(fineness)).with_columns(bin=steps / nw.col("scale"))


def _scale(fineness: float) -> nw.Expr:
    def by_size(size: nw.Expr, levels: list[tuple[float, float]]) -> Any:
        scale: Any = levels[-1][1] * fineness
        for bound, own in reversed(levels[:-1]):
            scale = nw.when(size >= bound).then(own * fineness).otherwise(scale)
        return scale

    score = nw.col("score")
    outside = nw.when(score.abs() > _LARGEST).then(1e-300).otherwise(by_size(score.abs(), _OUTSIDE))
    low = nw.when(score >= 0).then(by_size(score, _NEAR_AN_END)).otherwise(outside)
    high = nw.when(score <= 1).then(by_size(1 - score, _NEAR_AN_END)).otherwise(outside)
    upper = nw.when(score <= 1 - _END).then(_MIDDLE * fineness).otherwise(high)
    return nw.when(score < _END).then(low).otherwise(upper)
