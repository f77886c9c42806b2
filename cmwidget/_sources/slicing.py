"""A column as slices of the rows. Missing values are the slice None."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import date
from functools import cache
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from .._core.chunks import Array, code_dtype, fill
from .._core.messages import quoted, suggestion
from .._count.sorting import partition
from .._read.arrays import as_array, as_foreign
from .._read.classes import natural_key
from .._read.codes import Factor, plain_label
from .._read.costs import NamedCosts
from .._read.factorize import factorize
from .._read.periods import Calendar, read_calendar, wall_times
from .._read.predictions import Origin, Predictions
from .._read.row_data import RowData

Part = TypeVar("Part")
# How a column is cut: into so many bins, into periods, or as suits its values.
Bins = int | Calendar | None

MAX_SLICES = 10_000
# The hours of a day are still slices of their own.
MOST_UNBINNED = 24
DEFAULT_BINS = 5
SAMPLE_ROWS = 100_000


class Parts(Mapping[Any, Part]):
    """Slices by value, each made when it is first asked for."""

    def __init__(self, values: Iterable[Any], make: Callable[[Any], Part]) -> None:
        # 1.0 finds the slice 1, and is then called 1.
        self._values = {value: value for value in values}
        self._make = cache(make)

    def __getitem__(self, value: Any) -> Part:
        value = None if value is pd.NA or value != value else plain_label(value)
        if value not in self._values:
            value = self._period_holding(value)
        if value not in self._values:
            raise KeyError(f"There is no slice {quoted(value)}. {suggestion(value, self._values)}")
        return self._make(self._values[value])

    def _period_holding(self, value: Any) -> Any:
        """Where the slices are periods, a date finds its own."""
        if not isinstance(next(iter(self._values), None), pd.Period):
            return value
        try:
            time = pd.Timestamp(value if isinstance(value, str | date) else None).tz_localize(None)
        except ValueError:
            return value
        periods = filter(None, self._values)
        return next((each for each in periods if each.start_time <= time <= each.end_time), value)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)


def value_order(factor: Factor) -> list[int]:
    places = range(len(factor.values))
    if factor.ordered:
        return list(places)
    return sorted(places, key=lambda place: mixed_key(factor.values[place]))


def mixed_key(value: Any) -> tuple[str, Any]:
    """An order for a column that may hold several types."""
    return "" if isinstance(value, int | float) else type(value).__name__, natural_key(value)


def bins_behind(value: Any) -> Bins:
    """How a column was cut to give this slice."""
    if isinstance(value, pd.Period):
        return read_calendar(value.freqstr)
    return DEFAULT_BINS if value is None or isinstance(value, pd.Interval) else None


def slice_rows(rows: Predictions, column: Any, bins: Bins) -> dict[Any, Array]:
    """The values of a column, or of the column with that name, and the rows that hold each."""
    if isinstance(column, str | int):
        if rows.origin.data is None:
            raise ValueError(f"{quoted(column)} names a column, but this model has no data.")
        column = rows.origin.data.column(column, "by")
    rows.check_index(column, "The column to slice by")
    if isinstance(bins, Calendar):
        return _period_rows(rows.own_rows(wall_times(column, bins.time_zone), "by"), bins)
    factor = _binned(column, bins) or factorize(column, "The column to slice by", most=None)
    check_slice_count(len(factor.values))
    codes = rows.own_rows(factor.codes, "the column to slice by")
    found, values = _rows_by_code(codes), [*factor.values, None]
    order = [code for code in [*value_order(factor), len(factor.values)] if code in found]
    return {values[code]: found[code] for code in order}


def _rows_by_code(codes: Array) -> dict[int, Array]:
    if not len(codes):
        return {}
    every_row = np.arange(len(codes), dtype=code_dtype(len(codes)))
    present, starts, (places,) = partition(codes, [every_row])
    return dict(zip(present.tolist(), np.split(places, starts[1:-1]), strict=True))


def _period_rows(times: Array, calendar: Calendar) -> dict[Any, Array]:
    """In time order, with the periods that have no rows."""
    is_missing, numbers = np.isnat(times), calendar.numbers(times)
    known = numbers[~is_missing]
    first, last = (int(known.min()), int(known.max())) if len(known) else (0, -1)
    values: list[Any] = [*calendar.periods(first, last), *[None] * bool(is_missing.any())]
    codes = np.where(is_missing, last + 1, numbers) - first
    found = _rows_by_code(codes.astype(code_dtype(len(values))))
    return {value: found.get(code, np.empty(0, np.intp)) for code, value in enumerate(values)}


def alone(rows: Predictions, costs: NamedCosts | None) -> tuple[Predictions, NamedCosts | None]:
    origin, places = rows.origin, rows.caller_positions(np.arange(len(rows)))
    index = pd.Index(places) if origin.index is None else _trimmed(origin.index.take(places))
    data = None
    if origin.data is not None:
        frame = origin.data.take(places)
        for place, (_, column) in enumerate(frame.items()):
            if isinstance(column.dtype, pd.CategoricalDtype):
                frame.isetitem(place, column.cat.remove_unused_categories())
        data = RowData(frame)
    if costs:
        costs = replace(costs, per_row={name: own[places] for name, own in costs.per_row.items()})
    answers = rows.answers and rows.answers.keeping(rows.answers.seen())
    rows = replace(rows, answers=answers, given=replace(rows.given, stray_answers=()))
    rows = replace(rows, clusters=rows.clusters and rows.clusters.keeping(rows.clusters.seen()))
    return replace(rows, origin=Origin(len(rows), index, data), positions=None), costs


def _trimmed(index: pd.Index) -> pd.Index:
    if isinstance(index, pd.MultiIndex):
        return pd.MultiIndex.from_tuples(index.tolist(), names=index.names)
    return index.remove_unused_categories() if isinstance(index, pd.CategoricalIndex) else index


def check_slice_count(count: int) -> None:
    if count > MAX_SLICES:
        raise ValueError(
            f"That column has more than {MAX_SLICES:,} different values, which is the limit for "
            "slices. Group its values first, or pass bins for numbers."
        )


def measurements(column: Any) -> Array | None:
    """The column as numbers, times or durations, if that is what it holds."""
    series = as_foreign(column)
    dtype = getattr(column if series is None else series, "dtype", None)
    if dtype is None:
        column = pd.Series(as_array(column, "The column to slice by").ravel()).infer_objects()
    elif series is not None:
        if not (dtype.is_numeric() or dtype.is_temporal()):
            return None
        has_zone = getattr(dtype, "time_zone", None)
        column = pd.Series(wall_times(column, None) if has_zone else series.to_numpy())
    kind = column.dtype.kind
    if kind == "O":
        held = pd.api.types.infer_dtype(column)
        if held == "decimal":
            return (
                pd.Series(column).astype(object).astype("Float64").to_numpy(float, na_value=np.nan)
            )
        kind = {"date": "M", "timedelta": "m"}.get(held, kind)
    if kind == "M":
        return np.asarray(pd.DatetimeIndex(column).tz_localize(None))
    if kind == "m":
        return np.asarray(pd.TimedeltaIndex(column))
    if kind not in "iuf":
        return None
    values = as_array(column, "The column to slice by").ravel()
    if values.dtype == object:
        return np.where(pd.isna(values), np.nan, values).astype(np.float64)
    return values


def _binned(column: Any, bins: int | None) -> Factor | None:
    """Bins of about equal size. Without `bins`, only for measurements that are not whole."""
    if isinstance(getattr(column, "dtype", None), pd.CategoricalDtype):
        return None
    values = measurements(column)
    if values is None or (bins is None and values.dtype.kind != "f"):
        return None
    sample = values[:: max(1, -(-len(values) // SAMPLE_ROWS))]
    sample = np.sort(sample[np.isfinite(sample)])
    if not needs_bins(sample, bins):
        return None
    edges = bin_edges(sample, bins)
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)

    def code(rows: slice) -> Array:
        part = values[rows]
        codes = sum((part >= edge).view(np.uint8) for edge in edges)
        return np.where(part != part, len(edges) + 1, codes)

    codes = fill(code, len(values), np.uint8)
    return Factor(codes, intervals(low, edges, high), ordered=True)


def needs_bins(sample: Array, bins: int | None) -> bool:
    is_whole = sample.dtype.kind != "f" or np.array_equal(np.rint(sample), sample)
    return len(np.unique(sample)) > MOST_UNBINNED and (bins is not None or not is_whole)


def bin_edges(sample: Array, bins: int | None) -> list[Any]:
    """Inner edges near the quantiles of a sorted sample, rounded to be easy to read."""
    count = bins or DEFAULT_BINS
    if not isinstance(count, int) or not 2 <= count <= 100:
        raise ValueError(f"bins must be a whole number from 2 to 100, but it is {quoted(bins)}.")
    marks = sample[np.linspace(0, len(sample) - 1, count + 1).astype(int)]
    if sample.dtype.kind in "Mm":
        narrowest = np.diff(marks).min()
        unit = next((unit for unit in ("D", "s") if narrowest > np.timedelta64(3, unit)), "us")
        edges = list(marks[1:-1].astype(f"{sample.dtype.kind}8[{unit}]").astype(sample.dtype))
    else:
        distinct = np.unique(marks.astype(np.float64))
        room = np.minimum(np.diff(distinct, prepend=-np.inf), np.diff(distinct, append=np.inf))
        digits = np.ceil(0.7 - np.log10(np.where(np.isfinite(room), room, 1))).astype(int)
        edges = [
            round(float(mark), int(places))
            for mark, places in zip(distinct, digits, strict=True)
            if mark in marks[1:-1]
        ]
    return sorted({edge for edge in edges if sample[0] < edge <= sample[-1]}) or [
        sample[sample > sample[0]][0]
    ]


def intervals(low: Any, edges: list[Any], high: Any) -> list[pd.Interval]:
    bounds = [plain_label(bound) for bound in (low, *edges, high)]
    return [
        pd.Interval(left, right, "both" if place == len(edges) else "left")
        for place, (left, right) in enumerate(pairwise(bounds))
    ]
