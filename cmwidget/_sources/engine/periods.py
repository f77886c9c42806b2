"""Calendar periods on an engine, by arithmetic that every engine does alike."""

from dataclasses import dataclass
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from ..._core.messages import quoted
from ..._read.periods import Calendar, refuse_zone_for_naive_times
from .coding import Coding
from .query import Query
from .slices import EngineSlices

_DAY = 24 * 60
# Clocks are changed on a quarter of an hour, and nobody can say how in the far future.
_CLOCK_STEP = "15min"
_YEARS_WITH_ZONES = 1970, 2060


@dataclass(frozen=True, eq=False)
class EnginePeriods(EngineSlices):
    """A period is a range of the key, since a month is a range of days."""

    def condition(self, value: Any, key: nw.Expr) -> nw.Expr:
        if value is None:
            return key.is_null()
        low, high = self.keys[value]
        return key.is_between(low, high, closed="left")


def periods_of(query: Query, coding: Coding, name: Any, calendar: Calendar) -> EnginePeriods:
    column, dtype = query.column(name, "by"), query.dtype(name, "by")
    if dtype not in (nw.Date, nw.Datetime):
        raise TypeError(f"every needs dates or times, but {quoted(name)} is {dtype}. Cast it.")
    counted = query.frame.filter(coding.is_one_of("actual", None))
    own_zone = getattr(dtype, "time_zone", None)
    if own_zone is None and calendar.time_zone is not None:
        refuse_zone_for_naive_times()
    zone = own_zone and (calendar.time_zone or _saved_zone(query, name) or own_zone)
    engine = query.frame.implementation
    # The others know only their session's zone.
    if zone != own_zone and (engine.is_polars() or engine.is_dask()):
        column, own_zone = column.dt.convert_time_zone(str(zone)), zone
    minutes = _minutes(column.cast(nw.Datetime("us")) if dtype == nw.Date else column)

    def extent(minutes: nw.Expr) -> tuple[Any, bool]:
        at = nw.col("at")
        rows = counted.select(at=minutes).with_columns(gone=at.is_null().cast(nw.Int32))
        ends = query.collect(rows.select(low=at.min(), high=at.max(), gone=nw.col("gone").max()))
        low, high, gone = ends.row(0)
        return np.array([] if pd.isna(low) else [int(low), int(high)], "M8[m]"), bool(gone)

    times, has_missing = extent(minutes)
    if zone != own_zone and len(times):
        minutes = minutes + _clock_difference(column, own_zone, zone, times)
        times, _ = extent(minutes)
    periods = calendar.periods(*calendar.numbers(times).tolist()) if len(times) else {}
    first, length = calendar.start(0).astype("M8[m]").astype(np.int64), calendar.minutes or _DAY

    def key_at(number: int) -> int:
        return int((calendar.start(number).astype("M8[m]").astype(np.int64) - first) // length)

    keys: dict[Any, Any] = {each: (key_at(at), key_at(at + 1)) for each, at in periods.items()}
    key = _quotient(minutes - int(first), length)
    return EnginePeriods(query, key, keys | ({None: None} if has_missing else {}))


def _quotient(whole: nw.Expr, divisor: int) -> nw.Expr:
    """Rounded down. Engines divide integers differently, and Narwhals guards each division."""
    return ((whole + 0.5) * (1 / divisor)).floor()


def _minutes(time: nw.Expr) -> nw.Expr:
    """Since 1970 on the wall clock. In years that start in March, a leap day comes last."""
    parts = time.dt.year(), time.dt.month(), time.dt.day(), time.dt.hour(), time.dt.minute()
    year, month, day, hour, minute = (part.cast(nw.Float64) for part in parts)
    is_early = (parts[1] < 3).cast(nw.Float64)
    year, month = year - is_early, month + 12 * is_early - 3
    leap_days = _quotient(year, 4) - _quotient(year, 100) + _quotient(year, 400)
    days = 365 * year + leap_days + _quotient(153 * month + 2, 5) + day - 719_469
    return days * _DAY + hour * 60 + minute


def _saved_zone(query: Query, name: Any) -> str | None:
    """The zone that a Parquet file was written with. DuckDB shows times in the machine's."""
    if not query.files.stamps:
        return None
    from pyarrow.parquet import read_schema

    schema = read_schema(next(iter(query.files.stamps)))
    return getattr(schema.field(name).type, "tz", None) if name in schema.names else None


def _clock_difference(time: nw.Expr, own_zone: Any, zone: Any, ends: Any) -> Any:
    """How many minutes one zone's clocks are ahead of the engine's own, which changes in steps."""
    first, last = np.clip(ends.astype("M8[Y]").astype(np.int64) + 1970, *_YEARS_WITH_ZONES)
    instants = pd.date_range(f"{first - 1}-12-30", f"{last + 1}-01-02", freq=_CLOCK_STEP, tz="UTC")
    there, here = (instants.tz_convert(each).tz_localize(None) for each in (zone, own_zone))
    ahead = np.asarray((there - here) / pd.Timedelta(minutes=1))
    changes = np.flatnonzero(np.diff(ahead)) + 1
    steps = [
        (time >= nw.lit(instants[at].tz_convert(own_zone).to_pydatetime())).cast(nw.Float64)
        * float(ahead[at] - ahead[at - 1])
        for at in changes
    ]
    return sum(steps, float(ahead[0]))
