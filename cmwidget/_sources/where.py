"""The rows in memory that meet some conditions."""

from typing import Any

import numpy as np
import pandas as pd

from .._core.chunks import Array
from .._core.messages import quoted, suggestion
from .._read.conditions import Where, is_within, not_a_range, options_of
from .._read.factorize import factorize
from .._read.row_data import RowData
from .slicing import measurements


def meeting(data: RowData, where: Where) -> Array:
    """Marks the rows of the data that meet every condition."""
    meets = np.ones(len(data), bool)
    for column, value in where.items():
        values, options = data.column(column, "where"), options_of(value)
        numbers = measurements(values)
        if numbers is None:
            meets &= _among_categories(values, options, column)
        else:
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
