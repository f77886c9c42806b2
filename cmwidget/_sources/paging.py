"""Finding, ordering and paging rows in memory, without sorting more than a page of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from .._core.chunks import Array, over_chunks
from .._count.policies import Cut
from .._count.rules import Decisions
from .._read.arrays import as_array, as_foreign, is_collection
from .._read.factorize import factorize
from .._read.predictions import Predictions
from .slicing import value_order
from .source import CONFIDENTLY_WRONG, NEAREST, RowOrder, RowQuery, Rows

# The number by which each of some rows is sorted, smallest first.
SortKey = Callable[[Array], Array]


@dataclass(frozen=True, eq=False)
class Predicted:
    """Rows together with their predictions at one threshold."""

    predictions: Predictions
    predicted: Array
    decisions: Decisions | None
    cut: Cut | None

    def _selector(self, query: RowQuery) -> Callable[[slice], Array]:
        among = query.among
        if query.flipped_from is not None and self.decisions:
            among = query.flipped_from.decide(self.decisions) != self.predicted
        tests = [(self.predictions.actual, query.actual), (self.predicted, query.predicted)]

        def select(rows: slice) -> Array:
            chosen = np.ones(rows.stop - rows.start, bool) if among is None else among[rows].copy()
            for codes, wanted in tests:
                if wanted is not None:
                    part = codes[rows]
                    chosen &= part == wanted[0] if len(wanted) == 1 else np.isin(part, wanted)
            return np.flatnonzero(chosen) + rows.start

        return select

    def select(self, query: RowQuery) -> Array:
        return np.concatenate(over_chunks(self._selector(query), len(self.predictions)))

    def page(self, query: RowQuery, key: SortKey, start: int, stop: int) -> tuple[int, Array]:
        select = self._selector(query)

        def leading(rows: slice) -> tuple[int, Array, Array]:
            found = select(rows)
            keys = key(found)
            kept = _between_ranks(keys, 0, stop)
            return len(found), found[kept], keys[kept]

        counts, found, keys = zip(*over_chunks(leading, len(self.predictions)), strict=True)
        rows, row_keys = np.concatenate(found), np.concatenate(keys)
        kept = _between_ranks(row_keys, start, stop)
        return sum(counts), rows[kept][np.argsort(row_keys[kept], kind="stable")]

    def sort_key(self, order: RowOrder) -> SortKey:
        key = self._column_key(order.by) if order.in_data else self._own_key(order.by)

        def directed(rows: Array) -> Array:
            with np.errstate(invalid="ignore"):
                keys = key(rows)
            if keys.dtype.kind != "f":
                return ~keys if order.descending else keys
            # Missing values go last in both directions.
            return np.fmin(-keys if order.descending else keys, np.inf)

        return directed

    def _own_key(self, by: str | SortKey) -> SortKey:
        rows, decisions, cut = self.predictions, self.decisions, self.cut
        if callable(by):
            return by
        if by in ("actual", "predicted"):
            return (rows.actual if by == "actual" else self.predicted).take
        if by == "weight" and rows.weights is not None:
            return rows.weights.take
        if decisions and cut and by == "score":
            return decisions.scores.__getitem__
        if decisions and cut and by == NEAREST:
            return self._distance
        if by == CONFIDENTLY_WRONG:
            return self._confidence_key
        if rows.origin.index is None:
            return lambda found: found
        return self._column_key(rows.origin.index)

    def _distance(self, found: Array) -> Array:
        """From each row's score to the threshold that would change its prediction."""
        assert self.decisions is not None
        assert self.cut is not None
        scores, pick = self.decisions.scores[found].astype(np.float64), self.decisions.pick
        pick = None if pick is None else pick[found]
        return np.abs(scores - self.cut.policy.nearest(scores, pick, self.cut.rule.size))

    def _confidence_key(self, found: Array) -> Array:
        """Wrong rows, the surest first; then the others, the least sure first."""
        predicted = self.predicted[found]
        is_wrong = (predicted != self.predictions.actual[found]) & (
            predicted != len(self.predictions.classes)
        )
        scores = self.predictions.scores
        if not (self.decisions and self.cut and scores):
            return ~is_wrong
        if not self.cut.rule.picks:
            sureness = self._distance(found)
        else:
            own = self.decisions.scores[found].astype(np.float64, copy=False)
            top = np.where(predicted == self.cut.rule.positive, own, scores.top[1][found])
            sureness = top - (
                scores.scoring.low if np.isfinite(scores.scoring.low) else top.min(initial=0)
            )
        return np.where(is_wrong, -sureness - 1e-300, sureness)

    def _column_key(self, column: object) -> SortKey:
        rows = self.predictions
        if not isinstance(column, pd.Index):
            assert rows.origin.data is not None
            column = rows.origin.data.column(column)
        dtype = getattr(column, "dtype", None)
        is_plain = isinstance(dtype, np.dtype) and dtype.kind in "biuf"
        values = as_array(column, "data") if is_plain else _ranks(column)
        return lambda found: values[rows.caller_positions(found)]

    def rows(self, found: Array) -> Rows:
        rows, origin = self.predictions, self.predictions.origin
        positions = rows.caller_positions(found)
        return Rows(
            rows.actual[found],
            self.predicted[found],
            self.decisions and self.decisions.scores[found].astype(self.decisions.precision),
            None if rows.weights is None else rows.weights[found],
            pd.Index(positions) if origin.index is None else origin.index.take(positions),
            positions,
            None if origin.data is None else origin.data.take(positions),
            rows.answers
            and np.array([*rows.answers.values, None], object)[rows.answers.codes[found]],
            found,
        )


def stable_order(keys: Array) -> Array:
    """A key in single precision fits in one integer with its place, and those sort far faster."""
    if keys.dtype != np.float32 or len(keys) >= 1 << 32:
        return np.argsort(keys, kind="stable")
    bits = (keys + np.float32(0)).view(np.int32)
    # The bits of negative floats run backwards.
    rising = (bits ^ ((bits >> 31) & 0x7FFFFFFF)).astype(np.int64)
    return np.sort(rising << 32 | np.arange(len(keys))) & 0xFFFFFFFF


def holds_collections(column: Any) -> bool:
    """Lists and records have no order of their own, and are sorted by their text."""
    if (series := as_foreign(column)) is not None:
        return series.dtype.is_nested()  # type: ignore[union-attr]
    is_held = (is_collection(each) or isinstance(each, dict) for each in column)
    return (
        column.dtype.kind == "O"
        and infer_dtype(column).startswith(("mixed", "unknown"))
        and any(is_held)
    )


def _ranks(column: object) -> Array:
    values = as_array(column, "data") if holds_collections(column) else None
    if values is not None:
        column = [None if each is None else str(each) for each in values.tolist()]
    factor = factorize(column, "The column to sort by", most=None)
    ranks = np.full(len(factor.values) + 1, np.nan)
    ranks[value_order(factor)] = np.arange(len(factor.values))
    return ranks[factor.codes]


def _between_ranks(keys: Array, start: int, stop: int) -> Array:
    """The places of the keys that a stable sort would put from `start` to `stop`, unsorted."""

    def leading(count: int) -> Array:
        if count <= 0 or count >= len(keys):
            return np.full(len(keys), count > 0)
        last = np.partition(keys, count - 1)[count - 1]
        chosen = keys < last
        chosen[np.flatnonzero(keys == last)[: count - np.count_nonzero(chosen)]] = True
        return chosen

    return np.flatnonzero(leading(stop) & ~leading(start))
