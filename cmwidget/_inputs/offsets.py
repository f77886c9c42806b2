"""Whole numbers in a short range are their own codes, less the smallest."""

from typing import Any

import numpy as np

from .._chunks import Array, code_dtype, over_chunks
from .factor import Factor


def by_offset(array: Array) -> Factor | None:
    """None for fractions, missing values and long ranges."""
    if array.dtype == np.float16:
        return None
    numbers = array.view(np.uint8) if array.dtype == bool else array
    # A sample usually spans the range, and then the column is read only once.
    low, high = _extent(numbers[:: max(1, len(array) // 4096)])
    for _ in range(2):
        if not abs(low) < 2**31 or not high - low < min(2**16, 8 * len(array)):
            return None
        values: list[Any] = list(range(int(low), int(high) + 1))
        codes, low, high = _offsets(numbers, values)
        if values[0] <= low and high <= values[-1]:
            labels = list(map(bool, values)) if array.dtype == bool else values
            factor = Factor(codes, labels)
            return factor.keeping(factor.seen())
    return None


def _extent(numbers: Array) -> tuple[float, float]:
    """The lowest and the highest, or NaN unless all are whole."""
    if numbers.dtype.kind == "f" and not (np.rint(numbers) == numbers).all():
        return np.nan, np.nan
    return float(numbers.min()), float(numbers.max())


def _offsets(numbers: Array, values: list[int]) -> tuple[Array, float, float]:
    """Codes that are right if the numbers lie among `values`, and where they really lie."""
    codes = np.empty(len(numbers), code_dtype(len(values)))

    def narrow(rows: slice) -> tuple[float, float]:
        part = numbers[rows]
        with np.errstate(invalid="ignore"):
            codes[rows] = part.astype(np.int64, copy=False) - values[0] if values[0] else part
        return _extent(part)

    extents = over_chunks(narrow, len(numbers))
    return codes, float(np.min(extents)), float(np.max(extents))
