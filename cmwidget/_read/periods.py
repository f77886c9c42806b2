"""Calendar periods, on the wall clock of a time zone."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from .._core.chunks import Array
from .._core.messages import quoted
from .arrays import as_array, as_foreign

MOST_PERIODS = 10_000
_DAY = 24 * 60
# By pandas' name for it: its other names, and its length in minutes or else in months.
_UNITS = {
    "min": ("T minute", 1, 0),
    "h": ("H hour", 60, 0),
    "D": ("d day", _DAY, 0),
    "W": ("w week", 7 * _DAY, 0),
    "M": ("ME MS mo month", 0, 1),
    "Q": ("QE QS q quarter", 0, 3),
    "Y": ("YE YS A y year", 0, 12),
}
_NAMES = {name: unit for unit, (names, *_) in _UNITS.items() for name in (unit, *names.split())}


@dataclass(frozen=True)
class Calendar:
    """Periods of one length. They are numbered, and `first` is the start of number 0."""

    frequency: str
    first: pd.Timestamp
    minutes: int
    months: int
    # None for the column's own.
    time_zone: Any = None

    def numbers(self, times: Array) -> Array:
        """The number of the period that holds each of these wall-clock times."""
        unit = "M8[M]" if self.months else "M8[m]"
        since = times.astype(unit) - self.first.to_datetime64().astype(unit)
        return since.astype(np.int64) // (self.months or self.minutes)

    def start(self, number: int) -> np.datetime64:
        unit = "M8[M]" if self.months else "M8[m]"
        return self.first.to_datetime64().astype(unit) + number * (self.months or self.minutes)

    def periods(self, first: int, last: int) -> dict[pd.Period, int]:
        """Each period from the first to the last with its number, also those without rows."""
        if last - first >= MOST_PERIODS:
            raise ValueError(
                f"The times run from {self.start(first)} to {self.start(last)}, which is "
                f"{last - first + 1:,} periods. The limit is {MOST_PERIODS:,}. Pass a longer "
                "period as every, or make times that stand for no date missing."
            )
        return {
            pd.Period(str(self.start(number)), self.frequency): number
            for number in range(first, last + 1)
        }


def read_calendar(every: Any, time_zone: Any = None) -> Calendar:
    match = re.fullmatch(r"([1-9]\d*)? ?([a-zA-Z]+?)s?(-[A-Z]{3})?", str(every))
    # pandas names such a quarter by its start, and a period by its end.
    if not match or match[2] not in _NAMES or (match[3] and match[2] in ("QS", "YS")):
        raise ValueError(
            f'every is {quoted(every)}. Pass "min", "h", "D", "W", "M", "Q" or "Y", or several '
            'of them, as "15min". "W-SAT" gives weeks that end on Saturday.'
        )
    count, unit = int(match[1] or 1), _NAMES[match[2]]
    single = f"{unit}{match[3] or ''}"
    try:
        first = pd.Period("2001-01-01", single).start_time
    except ValueError:
        raise ValueError(f"every is {quoted(every)}, which ends on no day or month.") from None
    try:
        first.tz_localize("UTC").tz_convert(time_zone)
    except (KeyError, ValueError, TypeError):
        raise ValueError(
            f'time_zone is {quoted(time_zone)}. Pass a name such as "Europe/Paris" or "UTC".'
        ) from None
    _, minutes, months = _UNITS[unit]
    return Calendar(f"{count}{single}", first, count * minutes, count * months, time_zone)


def period_words(frequency: str) -> str:
    """Such as "week", or "period of 15 minutes"."""
    match = re.match(r"(\d*)([a-zA-Z]+)", frequency)
    assert match is not None
    unit = _UNITS[_NAMES[match[2]]][0].split()[-1]
    return f"period of {match[1]} {unit}s" if match[1] else unit


def refuse_zone_for_naive_times() -> None:
    raise ValueError(
        "time_zone was given, but the column’s times have no zone to convert from. "
        "Leave time_zone out, or give the column its zone first."
    )


def holds_times(column: pd.Series) -> bool:
    def is_time(value: Any) -> bool:
        is_text = isinstance(value, str) and re.fullmatch(
            r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d[\d:.Z +-]*)?", value
        )
        return bool(is_text) or isinstance(value, date | pd.Period)

    present = column.dropna()
    return column.dtype.kind == "M" or (len(present) > 0 and all(map(is_time, present)))


def wall_times(column: Any, time_zone: Any) -> Array:
    """Dates, times or ISO 8601 text, as the clock showed them."""
    series: Any = as_foreign(column)
    if series is not None and (zone := getattr(series.dtype, "time_zone", None)):
        utc = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None).to_numpy()
        times = pd.DatetimeIndex(utc, tz="UTC").tz_convert(zone)
    else:
        is_pandas = isinstance(column, pd.Series | pd.Index)
        times = _as_times(pd.Series(column if is_pandas else as_array(column, "by")), time_zone)
    if time_zone is not None:
        if times.tz is None:
            refuse_zone_for_naive_times()
        times = times.tz_convert(time_zone)
    return np.asarray(times.tz_localize(None))


def _as_times(column: pd.Series, time_zone: Any) -> pd.DatetimeIndex:
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype(object)
    if isinstance(column.dtype, pd.ArrowDtype) and column.dtype.kind == "M":
        zone = getattr(column.dtype.pyarrow_dtype, "tz", None)
        column = column.astype(pd.DatetimeTZDtype("us", zone) if zone else "M8[us]")
    held = pd.api.types.infer_dtype(column)
    if held == "period":
        return pd.PeriodIndex(column).to_timestamp()
    if held == "datetime64":
        return pd.DatetimeIndex(column)
    present = column.dropna()
    if held not in ("date", "datetime", "string"):
        raise TypeError(
            f"every needs dates or times, but the column holds {quoted(present[:3].tolist())}. "
            "Convert it with pandas.to_datetime, or pass bins for numbers."
        )
    offsets = present.astype(str).str.extract(r":[\d.]+ ?(Z|[+-]\d\d:?\d*)$")[0].fillna("").unique()
    if len(offsets) > 1 and "" in offsets:
        raise ValueError("Some of the times have a time zone and others none. Give all one.")
    zones = {getattr(each, "tzinfo", None) for each in present} if len(offsets) > 1 else {None}
    time_zone = time_zone or (zones.pop() if len(zones) == 1 else None)
    if len(offsets) > 1 and time_zone is None:
        raise ValueError(
            f"The times have several offsets, such as {offsets[0]} and {offsets[1]}. Say whose "
            'days are meant, as time_zone="Europe/Paris".'
        )
    try:
        times = pd.DatetimeIndex(pd.to_datetime(column, format="ISO8601", utc=len(offsets) > 1))
    except ValueError:
        raise ValueError(
            f"The column holds text such as {quoted(present.iloc[0])}, and not all of it reads "
            "as 2024-03-31 or 2024-03-31 14:30. Convert it with pandas.to_datetime."
        ) from None
    return times.tz_convert(time_zone) if len(offsets) > 1 else times
