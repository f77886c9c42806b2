"""The rows in memory that meet some conditions."""

import re
from typing import Any

import numpy as np
import pandas as pd

from .._core.chunks import Array
from .._core.messages import quoted, suggestion
from .._read.arrays import as_foreign
from .._read.conditions import Where, is_within, not_a_range, on_the_clock, options_of
from .._read.factorize import factorize
from .._read.row_data import RowData
from .slicing import measurements

_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:[\d.]+)?)?Z?")


def numbers_or_times(values: Any) -> Array | None:
    """Also of a column of ISO 8601 text, as a CSV file gives."""
    if (numbers := measurements(values)) is not None:
        return numbers
    head = factorize(_head(values), "data", most=None).values
    if not head or not all(isinstance(each, str) and _ISO_TIME.fullmatch(each) for each in head):
        return None
    factor = factorize(values, "data", most=None)
    times = pd.to_datetime(factor.values, format="ISO8601", errors="coerce", utc=True)
    if times.hasnans:
        return None
    return np.append(times.tz_localize(None), np.datetime64("NaT"))[factor.codes]


def _head(values: Any) -> Any:
    return values.iloc[:100] if isinstance(values, pd.Series) else values[:100]


def _zone_of(values: Any) -> Any:
    series = as_foreign(values)
    dtype = getattr(values if series is None else series, "dtype", None)
    return getattr(
        getattr(dtype, "pyarrow_dtype", dtype), "tz" if series is None else "time_zone", None
    )


def meeting(data: RowData, where: Where) -> Array:
    """Marks the rows of the data that meet every condition."""
    meets = np.ones(len(data), bool)
    for column, value in where.items():
        values, options = data.column(column, "where"), options_of(value)
        numbers = numbers_or_times(values)
        if numbers is None:
            meets &= _among_categories(values, options, column)
        else:
            options = [on_the_clock(each, _zone_of(values)) for each in options]
            meets &= np.any([_among_numbers(numbers, each, column) for each in options], axis=0)
    return meets


def _among_numbers(numbers: Array, wanted: Any, column: Any) -> Array:
    if wanted is None:
        return numbers != numbers
    return is_within(numbers, wanted, numbers.dtype.kind, column, _for_numpy)


def _for_numpy(bound: Any) -> Any:
    return bound.to_numpy() if isinstance(bound, pd.Timestamp | pd.Timedelta) else bound


def _among_categories(values: Any, options: list[Any], column: Any) -> Array:
    factor = factorize(values, f"data[{column!r}]", most=None)
    codes = {value: code for code, value in enumerate([*factor.values, None])}
    is_wanted = np.zeros(len(factor.values) + 1, bool)
    for value in options:
        if value in codes:
            is_wanted[codes[value]] = True
        elif isinstance(value, pd.Interval | pd.Period):
            raise not_a_range(column, value)
        elif len(options) == 1:
            advice = suggestion(value, factor.values)
            raise ValueError(f"No row has {quoted(value)} in {quoted(column)}. {advice}")
    return is_wanted[factor.codes]
