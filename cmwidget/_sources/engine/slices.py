"""Slices on an engine. One query counts them all."""

from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from ..._count.policies import Cut
from ..._read.codes import plain_label
from ..._read.scores import Scoring
from ..slicing import (
    MAX_SLICES,
    SAMPLE_ROWS,
    bin_edges,
    check_slice_count,
    intervals,
    mixed_key,
    needs_bins,
)
from .coding import Coding
from .deciding import Deciding
from .query import Query, Totals

EPOCH = pd.Timestamp(0)


@dataclass(frozen=True, eq=False)
class EngineSlices:
    query: Query
    key: nw.Expr
    # What the key is for each slice, by what the user knows that slice as.
    keys: dict[Any, Any]

    def condition(self, value: Any, key: nw.Expr) -> nw.Expr:
        return key.is_null() if value is None else key == nw.lit(self.keys[value])

    def groups(
        self, value: Any, cut: Cut | None, scoring: Scoring | None, coding: Coding
    ) -> Totals:
        def run() -> Totals:
            reading = cut and cut.rule.reading
            frame, keys = self.query.scored(reading), self.query.cell_keys(reading)
            if cut and scoring:
                passes = Deciding(cut, scoring, coding).passes()
                frame, keys = frame.with_columns(passes=passes), [*keys, "passes"]
            return self.query.grouped(frame.with_columns(slice=self.key), [*keys, "slice"])

        counted = self.query.remembered((self, cut), run)
        return Totals(counted.frame.filter(self.condition(value, nw.col("slice"))))


def comparable(query: Query, name: Any, argument: str) -> tuple[nw.Expr, Any]:
    """A column in a type that every engine can compare and group by, and the type it stands for."""
    column, dtype = query.column(name, argument), query.dtype(name, argument)
    if dtype == nw.Date:
        column = column.cast(nw.Datetime("us"))
    elif getattr(dtype, "time_zone", None):
        column = column.dt.replace_time_zone(None)
    elif dtype == nw.Duration:
        # As times, since DuckDB's own durations come back as calendar offsets.
        column = column + nw.lit(native(EPOCH))
    elif dtype == nw.Decimal:
        column, dtype = column.cast(nw.Float64), nw.Float64()
    return column, dtype


def slices_of(query: Query, coding: Coding, name: Any, bins: int | None) -> EngineSlices:
    column, dtype = comparable(query, name, "by")
    is_measured = dtype.is_numeric() or dtype in (nw.Date, nw.Datetime, nw.Duration)
    ranges = _ranges(query, column, bins) if is_measured and (bins or dtype.is_float()) else None
    if ranges:
        steps = [(column >= nw.lit(native(each.left))).cast(nw.Int32) for each in ranges[1:]]
        column = nw.when(~column.is_null()).then(reduce(add, steps))
    counted = query.frame.filter(coding.is_one_of("actual", None)).select(slice=column)
    found = query.collect(counted.group_by("slice").agg(nw.len()).head(MAX_SLICES + 2))["slice"]
    keys = found.drop_nulls().to_list()
    check_slice_count(len(keys))
    keys.sort(key=list(dtype.categories).index if dtype == nw.Enum else mixed_key)
    values = [ranges[int(key)] if ranges else plain_label(key) for key in keys]
    values = list(map(_since_epoch, values)) if dtype == nw.Duration else values
    missing = [None] * bool(found.null_count())
    return EngineSlices(query, column, dict(zip(values + missing, keys + missing, strict=True)))


def _since_epoch(time: Any) -> Any:
    if isinstance(time, pd.Interval):
        return pd.Interval(time.left - EPOCH, time.right - EPOCH, time.closed)
    return time - EPOCH


def native(bound: Any) -> Any:
    return bound.to_pydatetime() if isinstance(bound, pd.Timestamp) else bound


def _ranges(query: Query, column: nw.Expr, bins: int | None) -> list[pd.Interval] | None:
    values = query.frame.select(value=column)
    sample = query.collect(values.head(SAMPLE_ROWS))["value"].drop_nulls().to_numpy()
    sample = np.sort(sample[np.isfinite(sample)])
    ends = query.collect(values.select(low=nw.col("value").min(), high=nw.col("value").max()))
    low, high = (ends[name].to_numpy()[0] for name in ("low", "high"))
    # The first rows of sorted data say nothing of the rest, so those bins are equally wide.
    if (
        len(sample)
        and np.isfinite([low, high]).all()
        and sample[-1] - sample[0] < (high - low) / 100
    ):
        spaced = low + (high - low) * np.linspace(0, 1, 1000)
        sample = spaced.astype(sample.dtype)
    return intervals(low, bin_edges(sample, bins), high) if needs_bins(sample, bins) else None
