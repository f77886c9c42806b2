"""Rows from an engine, by a filtered and limited query."""

from dataclasses import dataclass, replace
from functools import reduce
from operator import or_

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from ..._count.policies import Cut
from ..._count.tables import Tables
from ..._read.row_data import RowData
from ..._read.scores import Scoring
from ..source import CONFIDENTLY_WRONG, NEAREST, RowOrder, RowQuery, Rows
from .coding import Coding
from .deciding import Deciding
from .query import Query, Totals
from .running import LazyFrame

MOST_ROWS = 1_000_000
# A page is the end of a sorted and limited query, so a late one costs all those before it.
DEEPEST_ROW = 10_000
_MOST_TIE_BREAKERS = 8


@dataclass(frozen=True, eq=False)
class Selection:
    query: Query
    coding: Coding
    scoring: Scoring | None
    cut: Cut | None
    wanted: RowQuery

    @property
    def deciding(self) -> Deciding:
        assert self.cut is not None
        assert self.scoring is not None
        return Deciding(self.cut, self.scoring, self.coding)

    def is_predicted(self, codes: list[int]) -> nw.Expr:
        if self.cut is None or self.scoring is None:
            return self.coding.is_one_of("predicted", codes)
        rule, size = self.cut.rule, self.coding.size
        side = nw.col("passes").fill_null(-1)
        never, picked = side == 2, self.deciding.is_picked(codes)
        above, below = (
            picked if fixed is None else ~never if fixed in codes else never
            for fixed in (rule.positive, rule.negative)
        )
        return (
            ((side == 1) & above)
            | ((side == 0) & below)
            | ((side == -1) if size in codes else never)
        )

    def is_correct(self) -> nw.Expr:
        is_merged = len(set(self.coding.codes.values())) < len(self.coding.codes)
        if self.cut is None and not is_merged:
            # One comparison, however many classes there are. 1, 1.0 and True are one label.
            is_number = isinstance(self.coding.held["actual"][0], int | float)
            actual, predicted = (
                nw.col(name).cast(nw.Float64 if is_number else nw.String)
                for name in ("actual", "predicted")
            )
            return ~nw.col("predicted").is_null() & (actual == predicted)
        codes = self.wanted.actual or range(self.coding.size)
        hits = (
            self.coding.is_one_of("actual", [code]) & self.is_predicted([code]) for code in codes
        )
        return reduce(or_, hits)

    def frame(self) -> LazyFrame:
        frame = self.query.scored(self.cut and self.cut.rule.reading).filter(
            self.coding.is_one_of("actual", self.wanted.actual)
        )
        if self.cut and self.scoring:
            frame = frame.with_columns(passes=self.deciding.passes())
            if self.wanted.flipped_from is not None:
                before = replace(self.deciding, cut=Cut(self.cut.rule, self.wanted.flipped_from))
                frame = frame.filter(
                    before.passes().fill_null(-1) != nw.col("passes").fill_null(-1)
                )
        predicted = self.wanted.predicted
        return frame if predicted is None else frame.filter(self.is_predicted(predicted))


def row_count(selection: Selection, table: Tables | None) -> int:
    """From the table where its counts are rows, and else by a query."""
    wanted = selection.wanted
    if table is None:
        key = ("rows", selection.cut, str(wanted))
        count = selection.query.remembered(
            key, lambda: Totals(selection.query.collect(selection.frame().select(rows=nw.len())))
        )
        return int(count.numbers("rows")[0])
    chosen = np.ones(len(table.actual), bool)
    for codes, own in ((wanted.actual, table.actual), (wanted.predicted, table.predicted)):
        chosen &= True if codes is None else np.isin(own, codes)
    return int(table.counts[chosen].sum())


def every_row(selection: Selection, order: RowOrder | None) -> Rows:
    frame = _sorted(selection, order) if order else selection.frame()
    rows = _fetch(selection, frame.head(MOST_ROWS + 1), 0)
    if len(rows.actual) > MOST_ROWS:
        raise ValueError(
            f"That is more than {MOST_ROWS:,} rows, which is the limit for fetching from an "
            "engine. Choose a smaller cell or a slice, or filter the frame itself."
        )
    return rows


def page(selection: Selection, order: RowOrder, start: int, stop: int) -> Rows:
    if start >= DEEPEST_ROW:
        raise ValueError(
            f"On a query engine the first {DEEPEST_ROW:,} rows can be paged through. "
            "Change the order to see others."
        )
    return _fetch(selection, _sorted(selection, order).head(stop), start)


def _sorted(selection: Selection, order: RowOrder) -> LazyFrame:
    query = selection.query
    # Rows have no order of their own, so ties are broken by what they hold.
    plain = [f"c{place}" for place in range(len(query.names))]
    sortable = [
        name for name in plain if query.schema[name].is_numeric() or query.schema[name] == nw.String
    ]
    keys = ["key", *sortable[:_MOST_TIE_BREAKERS]]
    descending = [order.descending] + [False] * (len(keys) - 1)
    frame = selection.frame().with_columns(key=_sort_key(selection, order))
    return frame.sort(keys, descending=descending, nulls_last=True)


def _sort_key(selection: Selection, order: RowOrder) -> nw.Expr:
    cut, score = selection.cut, nw.col("score")
    if order.in_data:
        query, name = selection.query, "The column to sort by"
        is_nested = query.dtype(order.by, name).is_nested()
        return nw.col(query.place(order.by, name)) if is_nested else query.column(order.by, name)
    if order.by == CONFIDENTLY_WRONG:
        is_no_error = selection.is_correct() | selection.is_predicted([selection.coding.size])
        sign = is_no_error.cast(nw.Int32) * 2 - 1
        if cut is None or selection.scoring is None:
            return sign
        if not cut.rule.picks:
            return sign * (selection.deciding.distance() + 1e-300)
        best = nw.col("best") if selection.scoring.columns else score
        top = nw.when(nw.col("passes") == 1).then(score).otherwise(best)
        return sign * (top - max(selection.scoring.low, -1e300) + 1e-300)
    if cut and order.by == NEAREST:
        return selection.deciding.distance()
    by_name = {"score": "score", "weight": "weight", "predicted": "passes" if cut else "predicted"}
    if order.by == "weight" and not selection.query.is_weighted:
        return nw.col("actual")
    return nw.col(by_name.get(order.by, "actual"))


def _fetch(selection: Selection, frame: LazyFrame, start: int) -> Rows:
    query, coding, cut, scoring = (
        selection.query,
        selection.coding,
        selection.cut,
        selection.scoring,
    )
    found = Totals(query.collect(frame)[start:])
    own = found.frame.select(f"c{place}" for place in range(len(query.names)))
    data = RowData(own.to_native()).take(np.arange(len(found))).set_axis(query.names, axis=1)
    return Rows(
        coding.of(found, "actual"),
        coding.predicted(found, cut and cut.rule, scoring),
        scoring and found.numbers("score").astype(scoring.precision),
        coding.weights(found),
        pd.RangeIndex(start, start + len(found)),
        None,
        data,
    )
