"""The argument of `where`: for each of some columns, the values that a row may have."""

from collections.abc import Callable, Mapping
from datetime import date, timedelta
from decimal import Decimal
from functools import reduce
from numbers import Real
from operator import and_, ge, gt, le, lt
from typing import Any

import numpy as np
import pandas as pd

from .._core.messages import quoted
from .arrays import is_collection
from .codes import plain_label
from .row_data import check_column

Where = dict[Any, Any]

_KINDS = {"M": "times", "m": "durations"}


def read_where(given: Any, columns: list[Any], argument: str = "where") -> Where:
    if not isinstance(given, Mapping):
        raise TypeError(
            f"{argument} takes a dict such as {{'country': 'BR'}}, not {quoted(given)}. For any "
            "other rows, pass by() an array with a value for each row."
        )
    if given and not columns:
        raise ValueError(f"{argument} names columns, but this model has no data.")
    for column in given:
        check_column(column, columns, argument)
    return {
        column: list(map(_plain, value)) if _is_several(value) else _plain(value)
        for column, value in given.items()
    }


def _is_several(value: Any) -> bool:
    return is_collection(value) or isinstance(value, range)


def _plain(value: Any) -> Any:
    return None if value is None or value is pd.NA or value != value else plain_label(value)


def options_of(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def on_the_clock(wanted: Any, zone: Any) -> Any:
    """A time or a range of times as the clock of a column's zone shows it."""
    if isinstance(wanted, pd.Interval) and getattr(wanted.left, "tzinfo", None):
        ends = (on_the_clock(end, zone) for end in (wanted.left, wanted.right))
        return pd.Interval(*ends, wanted.closed)
    if zone is None or not getattr(wanted, "tzinfo", None):
        return wanted
    return pd.Timestamp(wanted).tz_convert(zone).tz_localize(None)


def is_within(values: Any, wanted: Any, kind: str, column: Any, bound: Callable[[Any], Any]) -> Any:
    """For numbers or times of a NumPy `kind`, held in an array or by an engine.

    `wanted` is a value, an interval or a period. `bound` makes a value fit to compare with.
    """
    if isinstance(wanted, pd.Period):
        wanted = pd.Interval(wanted.start_time, (wanted + 1).start_time, "left")
    if not isinstance(wanted, pd.Interval):
        return values == bound(_of_kind(wanted, kind, column))
    # An infinite end is no end, so it takes in the infinite values too.
    has_low, has_high = wanted.closed_left or wanted.left == -np.inf, wanted.closed_right
    tests = {ge if has_low else gt: wanted.left}
    tests[le if has_high or wanted.right == np.inf else lt] = wanted.right
    return reduce(
        and_, (test(values, bound(_of_kind(end, kind, column))) for test, end in tests.items())
    )


def _of_kind(value: Any, kind: str, column: Any) -> Any:
    if kind == "M" and isinstance(value, str | date):
        time = pd.Timestamp(value)
        if time.tzinfo is None:
            return time
        raise ValueError(f"The times in {quoted(column)} have no time zone, but {time} has one.")
    if kind == "m" and isinstance(value, str | timedelta):
        return pd.Timedelta(value)
    if kind not in "Mm" and isinstance(value, Real | Decimal):
        return float(value) if isinstance(value, Decimal) else value
    raise TypeError(
        f"{quoted(column)} holds {_KINDS.get(kind, 'numbers')}, and cannot be {quoted(value)}."
    )


def not_a_range(column: Any, value: Any) -> TypeError:
    return TypeError(f"{quoted(column)} holds no numbers or times, so it has no range {value}.")
