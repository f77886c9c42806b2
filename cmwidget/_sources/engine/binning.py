"""Bins that suit any scores, so that no scan is spent on learning their range."""

from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from .running import LazyFrame

# From each distance to 0 or 1 upwards, the bins per unit of score. Rare classes lie at the ends.
_PROBABILITIES = [(1e-3, 1e4), (1e-5, 1e6), (1e-7, 1e8), (0, 1e10)]
# The same up to each size, for all other scores, and beyond the last.
_OTHERS, _BEYOND = [(10, 1e3), (1e3, 10.0), (1e5, 0.1), (1e7, 1e-3), (1e9, 1e-5)], 1e-300


def with_bins(scored: LazyFrame, precision: np.dtype[Any], fineness: float) -> LazyFrame:
    """A bin between each two short decimals, and one for the scores that are such a decimal.

    0.29 * 100 is just under 29, hence the slack. Exactness does not rest on this arithmetic:
    each bin comes back with its real lowest and highest score. Each infinity, and NaN, is a bin.
    """
    slack = 5e-16 if precision == np.float64 else 6e-8
    score, scale = nw.col("score"), nw.col("scale")
    down, up = (score * scale).floor(), (score * scale * (1 - 2 * slack)).ceil()
    place = (down + up) / scale
    if scored.implementation.is_spark_like():
        # Spark rounds to integers, which hold neither infinity nor NaN.
        place = nw.when(score.abs() < np.inf).then(place).otherwise(score)
    return scored.with_columns(scale=_scale(fineness * (1 + slack))).with_columns(bin=place)


def _scale(factor: float) -> nw.Expr:
    """Every comparison that a row meets slows the scan, so most meet only two."""

    def first_of(cases: list[tuple[nw.Expr, float]], chain: Any = nw) -> nw.Expr:
        for condition, scale in cases:
            chain = chain.when(condition).then(scale * factor)
        return chain.otherwise(_BEYOND)

    score = nw.col("score")
    near_one = [(score <= 1 - gap, scale) for gap, scale in _PROBABILITIES[1:]]
    upwards = first_of(near_one + [(score <= size, scale) for size, scale in _OTHERS])
    return first_of(
        [(score >= gap, scale) for gap, scale in _PROBABILITIES]
        + [(score >= -size, scale) for size, scale in _OTHERS],
        nw.when(score > 1 - _PROBABILITIES[0][0]).then(upwards),
    )
