"""The best pair of steps, low ≤ high, where everything is a sum of a part from each.

A sum is an array of two rows: what each step adds as the low end, and as the high end.
"""

from typing import Any

import numpy as np

from ..._core.chunks import Array

_MOST_PAIRS = 20_000_000


class TooManyPairsError(ValueError):
    pass


def best_pair(merit: Array, margins: Array) -> tuple[int, int] | None:
    """Among the pairs for which no sum in `margins` is negative. A merit of -inf is barred."""
    totals = np.maximum.accumulate(merit[0]) + merit[1]
    high = int(totals.argmax())
    if totals[high] == -np.inf:
        return None
    low = int(merit[0, : high + 1].argmax())
    if _are_met(margins, low, high):
        return low, high
    lows, highs = _narrowed(merit, margins, -np.inf, raises_floor=True)
    if not len(lows):
        return None
    best = (merit[0, lows] + merit[1, highs]).argmax()
    return int(lows[best]), int(highs[best])


def ends_reaching(merit: Array, margins: Array, floor: float) -> Array:
    """The steps that are an end of some such pair whose merit reaches `floor`."""
    if len(margins):
        reaching = np.zeros(merit.shape[1], bool)
        reaching[np.concatenate(_narrowed(merit, margins, floor, raises_floor=False))] = True
        return reaching
    as_low = merit[0] + np.maximum.accumulate(merit[1, ::-1])[::-1]
    best = np.maximum(as_low, merit[1] + np.maximum.accumulate(merit[0]))
    return (best >= floor) & (best > -np.inf)


def _are_met(margins: Array, low: Array | int, high: Array | int) -> Any:
    return (margins[:, 0, low] + margins[:, 1, high] >= 0).all(axis=0)


def _narrowed(
    merit: Array, margins: Array, floor: float, raises_floor: bool
) -> tuple[Array, Array]:
    """Branch and bound: pairs of ranges are halved, and dropped once their maxima fall short."""
    levels = [(np.where(merit > -np.inf, [merit, *margins], -np.inf), np.indices(merit.shape)[1])]
    while levels[-1][0].shape[-1] > 1:
        levels.append(_halved(*levels[-1]))
    lows = highs = np.zeros(1, np.intp)
    for sums, tops in reversed(levels[:-1]):
        lows, highs = (2 * ends[:, None] + own for ends, own in ((lows, _LOWS), (highs, _HIGHS)))
        exists = (lows <= highs) & (highs < sums.shape[-1])
        lows, highs = lows[exists], highs[exists]
        bounds = sums[0, 0, lows] + sums[0, 1, highs]
        if raises_floor:
            low, high = tops[0, lows], tops[1, highs]
            floor = bounds[(low <= high) & _are_met(margins, low, high)].max(initial=floor)
        kept = (bounds >= floor) & (bounds > -np.inf) & _are_met(sums[1:], lows, highs)
        lows, highs = lows[kept], highs[kept]
        if 4 * len(lows) > _MOST_PAIRS:
            raise TooManyPairsError("Too many bands are about as good. Add a limit, or use at().")
    is_met = _are_met(margins, lows, highs)
    return lows[is_met], highs[is_met]


_LOWS, _HIGHS = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])


def _halved(sums: Array, tops: Array) -> tuple[Array, Array]:
    """The maxima over ranges twice as long, and the step with each range's highest merit."""
    if sums.shape[-1] % 2:
        sums, tops = (np.concatenate([each, each[..., -1:]], axis=-1) for each in (sums, tops))
    first, second = sums[..., ::2], sums[..., 1::2]
    return np.maximum(first, second), np.where(first[0] >= second[0], tops[:, ::2], tops[:, 1::2])
