"""Conditions on an engine's columns."""

from functools import reduce
from operator import and_, or_
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from ..._read.conditions import Where, is_within, not_a_range, on_the_clock, options_of
from .query import Query
from .slices import EPOCH, comparable, native


def meeting(query: Query, where: Where) -> nw.Expr:
    """Never null, so that it can be negated."""
    return reduce(and_, (_among(query, name, options_of(own)) for name, own in where.items()))


def kind_of(dtype: Any) -> str | None:
    """As NumPy has it, for numbers and times."""
    if dtype in (nw.Date, nw.Datetime, nw.Duration):
        return "m" if dtype == nw.Duration else "M"
    return ("i" if dtype.is_integer() else "f") if dtype.is_numeric() else None


def as_literal(value: Any, dtype: Any) -> nw.Expr:
    """A value to compare with a `comparable` column, as NumPy would."""
    if isinstance(value, pd.Timedelta):
        value = EPOCH + value
    elif dtype == nw.Float32:
        value = float(np.float32(value))
    return nw.lit(native(value))


def _among(query: Query, name: Any, options: list[Any]) -> nw.Expr:
    column, dtype = comparable(query, name, "where")
    kind, is_missing = kind_of(dtype), column.is_null()
    if kind == "i" and any(isinstance(each, pd.Interval | float) for each in options):
        # Not every engine compares an integer with infinity.
        column = column.cast(nw.Float64)

    def holds(wanted: Any) -> nw.Expr:
        if wanted is None:
            return is_missing
        if kind:
            wanted = on_the_clock(wanted, getattr(dtype, "time_zone", None))
            return ~is_missing & is_within(
                column, wanted, kind, name, lambda value: as_literal(value, dtype)
            )
        if isinstance(wanted, pd.Interval | pd.Period):
            raise not_a_range(name, wanted)
        return ~is_missing & (column == nw.lit(wanted))

    return reduce(or_, map(holds, options), is_missing & ~is_missing)
