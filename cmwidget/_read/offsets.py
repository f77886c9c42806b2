"""Whole numbers in a short range are their own codes, less the smallest."""

from typing import Any

import numpy as np

from .._core.chunks import Array, code_dtype, over_chunks
from .codes import Factor


def by_offset(array: Array) -> Factor | None:
    """None for fractions, missing values and long ranges."""
    numbers = array.view(np.uint8) if array.dtype == bool else array
    # A sample usually spans the range, and then the column is read only once.
    low, high = _extent(numbers[:: max(1, len(array) // 4096)])
    for _ in range(2):
        if not abs(low) < 2**31 or not high - low < min(2**16, 8 * len(array)):
            return None
        values: list[Any] = list(range(int(low), int(high) + 1))
        if (codes := _offsets(numbers, values[0], len(values))) is not None:
            factor = Factor(codes, list(map(bool, values)) if array.dtype == bool else values)
            return factor.keeping(factor.seen())
        extents = over_chunks(lambda rows: _extent(numbers[rows]), len(numbers))
        low, high = float(np.min(extents)), float(np.max(extents))
    return None


def _extent(numbers: Array) -> tuple[float, float]:
    """The lowest and the highest, or NaN unless all are whole."""
    if numbers.dtype.kind == "f" and not (np.rint(numbers) == numbers).all():
        return np.nan, np.nan
    return float(numbers.min()), float(numbers.max())


def _offsets(numbers: Array, low: int, count: int) -> Array | None:
    """Each number less `low`, if all are among the `count` whole numbers from there."""
    codes = np.empty(len(numbers), code_dtype(count))
    # Read as unsigned, a negative integer is a huge one, so that one pass checks both ends.
    is_one_pass = low == 0 and numbers.dtype in (np.int32, np.int64)

    def fits(rows: slice) -> bool:
        part = numbers[rows]
        with np.errstate(invalid="ignore"):
            codes[rows] = part.astype(np.int64, copy=False) - low if low else part
        if is_one_pass:
            return bool(part.view(f"u{part.itemsize}").max() < count)
        least, most = _extent(part)
        return low <= least and most < low + count

    return codes if all(over_chunks(fits, len(numbers))) else None
