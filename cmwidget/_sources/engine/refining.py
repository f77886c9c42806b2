"""Splitting an engine's bins until those that matter to a search hold one score each."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import or_

import narwhals.stable.v2 as nw
import numpy as np

from ..._core.chunks import Array
from ..._count.histogram import Histogram

# Stretches with no more rows than this are fetched score by score.
_MOST_EXACT_ROWS = 500_000
# Longer ones are split into this many bins in all, a query at a time.
_FINER_BINS = (20_000, 100_000, 500_000, 500_000)

# By the class that is on top, or None for all rows.
Histograms = dict[int | None, Histogram]


@dataclass(frozen=True)
class _Stretch:
    code: int | None
    low: float
    high: float
    rows: float

    def bin_of(self, count: int) -> nw.Expr:
        start, end = np.clip([self.low, self.high], -1e300, 1e300).tolist()
        return ((nw.col("score").clip(start, end) - start) / (end - start) * count).floor()


def refined(
    histograms: Histograms,
    matters: Callable[[int | None, Histogram], Array],
    is_picked: Callable[[list[int]], nw.Expr],
    count: Callable[[nw.Expr, nw.Expr], Histogram],
) -> Histograms:
    """`count` runs one query, on the rows that its first expression marks, by the second's bins."""
    histograms, waiting, score = dict(histograms), list(histograms), nw.col("score")
    for bins in (*_FINER_BINS, 0):
        stretches = [each for code in waiting for each in _open(code, histograms[code], matters)]
        if not stretches:
            break
        if not bins:
            raise ValueError(
                "An exact answer would need too many scores from the engine, since too many "
                "thresholds could be the best. Use a built-in metric, add a limit, or use at()."
            )
        is_long = sum(each.rows for each in stretches) > max(bins, _MOST_EXACT_ROWS)
        bin_of, conditions, share = score, [], max(2, bins // len(stretches))
        for place, each in enumerate(stretches):
            inside = (score >= each.low) & (score <= each.high)
            conditions.append(inside if each.code is None else inside & is_picked([each.code]))
            if is_long:
                own = each.bin_of(share).cast(nw.Float64) + place * (share + 1)
                bin_of = nw.when(conditions[-1]).then(own).otherwise(bin_of)
        finer = count(reduce(or_, conditions), bin_of)
        for each in stretches:
            own_rows = finer if each.code is None else finer.against_rest(each.code)
            histograms[each.code] = histograms[each.code].replacing(each.low, each.high, own_rows)
        waiting = list(dict.fromkeys(each.code for each in stretches))
    return histograms


def _open(
    code: int | None, histogram: Histogram, matters: Callable[[int | None, Histogram], Array]
) -> list[_Stretch]:
    """Two stretches where the bins lie apart, as around the two ends of a band."""
    if not histogram.is_mixed.any():
        return []
    bins = np.flatnonzero(matters(code, histogram) & histogram.is_mixed)
    low, high, rows = histogram.bins
    gaps = np.diff(rows.cumsum()[bins]) - rows[bins[1:]]
    parts = np.split(bins, [gaps.argmax() + 1]) if gaps.any() and code is None else [bins]
    return [
        _Stretch(code, float(low[own[0]]), float(high[own[-1]]), rows[own[0] : own[-1] + 1].sum())
        for own in parts
        if len(own)
    ]
