"""A search for slices on an engine: grouped queries, which fetch no rows."""

from collections.abc import Sequence
from functools import reduce
from operator import add
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from ..._core.chunks import Array
from ..._count.binning import MOST_VALUES, Binning, Grid, Spread
from ..._metrics.evidence import NEITHER, Share
from ..._read.codes import plain_label
from ..survey import PREDICTIONS, SCORES, TRUTH, Counter, Profile, Slice, Survey, restates
from .query import Totals
from .rows import Selection
from .slices import EPOCH, comparable
from .where import as_literal, kind_of, meeting

# A column's spread is found by cutting it into this many runs, again while one is too full.
_RUNS, _ROUNDS, _FULLEST = 64, 5, 0.04


class EngineSurvey(Survey):
    def __init__(self, selection: Selection, squares: bool) -> None:
        self._selection, self._query, self._squares = selection, selection.query, squares
        self._frame = selection.frame()
        # For a column of many categories, the commonest of those that are not tried.
        self._rarer: dict[Any, Any] = {}

    def _grouped(self, frame: Any, keys: dict[str, nw.Expr], *sums: nw.Expr) -> Totals:
        return Totals(self._query.collect(frame.with_columns(**keys).group_by(*keys).agg(*sums)))

    def profile(self, column: Any, as_categories: bool) -> Profile | None:
        if self._query.dtype(column, "columns").is_nested():
            return None
        values, dtype = comparable(self._query, column, "columns")
        kind, value = kind_of(dtype), nw.col("value")
        frame = self._frame.with_columns(value=values)
        sizes = self._query.collect(frame.select(all=nw.len(), known=value.count()))
        rows, has_missing = sizes["known"][0], sizes["known"][0] < sizes["all"][0]
        if not rows:
            return Profile(Binning(column), 0, 0)
        frame = frame.filter(value.is_finite() if kind == "f" else ~value.is_null())
        groups = frame.group_by("value").agg(nw.len().alias("rows"))
        distinct = self._query.collect(groups.select(count=nw.len()))["count"][0]
        commonest = groups.sort("rows", "value", descending=[True, False]).head(MOST_VALUES + 1)
        if kind is None or (as_categories and kind in "if"):
            held = list(map(plain_label, self._query.collect(commonest)["value"].to_list()))
            self._rarer[column] = held[-1]
            binning = Binning(column, tuple(held[:MOST_VALUES]), None, has_missing)
            return Profile(binning, rows, distinct)
        if distinct <= MOST_VALUES:
            spread = self._runs(frame, value, kind)
        else:
            spread = self._spread(frame, kind, dtype)
        ends = np.append(spread.low, spread.high)
        is_whole = kind == "i" or (kind == "f" and np.array_equal(np.rint(ends), ends))
        return Profile(Binning(column, (), spread, has_missing), rows, distinct, is_whole)

    def _runs(self, frame: Any, key: nw.Expr, kind: str) -> Spread:
        ends = nw.col("value").min().alias("low"), nw.col("value").max().alias("high")
        runs = self._grouped(frame, {"run": key}, nw.len().alias("rows"), *ends).frame.sort("low")
        low, high = (runs[name].to_numpy() for name in ("low", "high"))
        if kind == "m":
            low, high = low - EPOCH.to_numpy(), high - EPOCH.to_numpy()
        return Spread(low, high, runs["rows"].to_numpy().astype(np.int64))

    def _spread(self, frame: Any, kind: str, dtype: Any) -> Spread:
        value = nw.col("value")
        spread = self._runs(frame, value.is_null(), kind)
        for _ in range(_ROUNDS):
            low, high, rows = spread
            if rows[low < high].max(initial=0) <= _FULLEST * rows.sum():
                break
            edges = np.unique(spread.at(np.arange(1, _RUNS) / _RUNS))
            spread = self._runs(frame, _bin(value, edges, np.arange(len(edges) + 1), dtype), kind)
        return spread

    def _key(self, grid: Grid) -> nw.Expr:
        """A number's bin, or a category itself with all the rarer ones as one."""
        binning = grid.binning
        column, dtype = comparable(self._query, binning.column, "columns")
        if binning.spread is None:
            tried, rarer = binning.values[: len(grid.firsts)], self._rarer[binning.column]
            if rarer in tried:
                return column
            is_kept = column.is_null() | column.is_in(tried)
            return nw.when(is_kept).then(column).otherwise(nw.lit(rarer))
        if binning.size == 1:
            return column.is_null().cast(nw.Int32)
        bins = _bin(column, binning.edges[grid.firsts[1:] - 1], grid.firsts, dtype)
        return nw.when(column.is_null()).then(binning.size).otherwise(bins)

    def _bins(self, groups: Totals, key: str, binning: Binning) -> Array:
        if binning.spread is not None:
            return groups.numbers(key).astype(int)
        factor = groups.factor(key, "columns")
        bins = {value: place for place, value in enumerate(binning.values)}
        own = [bins.get(value, binning.size + 1) for value in factor.values]
        return np.array([*own, binning.size])[factor.codes]

    def _originals(self) -> list[tuple[str, nw.Expr]]:
        selection, held = self._selection, self._selection.coding.held
        labels = {"actual": TRUTH, "predicted": PREDICTIONS}
        originals = [
            (reason, nw.col(name).cast(nw.Float64 if _are_numbers(held[name]) else nw.String))
            for name, reason in labels.items()
            if name in self._query.schema
        ]
        originals.append((PREDICTIONS, selection.is_correct().cast(nw.Int32)))
        if selection.cut:
            own = [
                "passes",
                *["pick"] * ("pick" in self._query.cell_keys(selection.cut.rule.reading)),
            ]
            originals += [(PREDICTIONS, nw.col(name)) for name in own]
            scores = ["score", *(f"s{place}" for place in range(self._query.score_count))]
            originals += [(SCORES, nw.col(name)) for name in scores]
        return originals

    def copied(self, binning: Binning) -> str | None:
        originals = self._originals()
        names = [f"original{place}" for place in range(len(originals))]
        frame = self._frame.with_columns(
            **{name: own for name, (_, own) in zip(names, originals, strict=True)}
        )
        ends = [getattr(nw.col(name), end)().alias(end + name) for name in names for end in _ENDS]
        groups = self._grouped(frame, {"key": self._key(binning.fine)}, *ends)
        held = groups.frame[np.flatnonzero(self._bins(groups, "key", binning) < binning.size)]
        for name, (reason, _) in zip(names, originals, strict=True):
            known = held.select(end + name for end in _ENDS).drop_nulls()
            low, high = (known[end + name].to_numpy() for end in _ENDS)
            if restates(low, high, reason, binning):
                return reason
        return None

    def _outcome(self, code: int | None) -> nw.Expr:
        """In the order of `Share.sides`."""
        selection = self._selection
        if code is None:
            is_wrong = ~selection.is_correct()
            abstains = selection.is_predicted([selection.coding.size])
            return is_wrong.cast(nw.Int32) + abstains.cast(nw.Int32)
        is_other = ~selection.coding.is_one_of("actual", [code])
        return is_other.cast(nw.Int32) * 2 + (~selection.is_predicted([code])).cast(nw.Int32)

    def counter(self, share: Share, within: Slice, without: Sequence[Slice]) -> Counter:
        def meets(conditions: Slice) -> nw.Expr:
            return meeting(self._query, {each.binning.column: each.value for each in conditions})

        frame, outcome = self._frame, self._outcome(share.code)
        for condition in [*map(meets, [within] * bool(within)), *(~meets(own) for own in without)]:
            frame = frame.filter(condition)
        sums = [nw.col("weight").sum() if self._query.is_weighted else nw.len().alias("rows")]
        coding = self._selection.coding
        # Another class mix weighs each group by its class.
        by_class = {"actual": nw.col("actual")} if coding.factors else {}
        if self._squares:
            frame = frame.with_columns(square=nw.col("weight") * nw.col("weight"))
            sums.append(nw.col("square").sum())

        def count(grids: Sequence[Grid]) -> Array:
            keys = {f"key{place}": self._key(grid) for place, grid in enumerate(grids)}
            groups = self._grouped(frame, {"outcome": outcome, **by_class, **keys}, *sums)
            cells = [share.sides[groups.numbers("outcome").astype(int)]] + [
                grid.cell_of_bin[self._bins(groups, key, grid.binning)]
                for key, grid in zip(keys, grids, strict=True)
            ]
            # The classes matter only to costs, of which these groups have none.
            amounts = coding.sums(groups, cells[0], cells[0], self._squares).values()
            tables = np.zeros((len(amounts), NEITHER + 1, *(grid.width for grid in grids)))
            for table, own in zip(tables, amounts, strict=True):
                np.add.at(table, tuple(cells), own)
            return np.concatenate(tables[:, :NEITHER])

        return count


_ENDS = ("min", "max")


def _are_numbers(labels: list[Any]) -> bool:
    return all(isinstance(label, int | float) for label in labels)


def _bin(column: nw.Expr, edges: Array, bins: Array, dtype: Any) -> nw.Expr:
    """Which of the bins between the edges a value is in. Engines plan a sum faster than cases."""
    literals = (as_literal(_whole_microseconds(plain_label(edge)), dtype) for edge in edges)
    steps = [(column >= edge).cast(nw.Int32) for edge in literals]
    heights = np.diff(bins).tolist()
    return reduce(
        add, (own if by == 1 else own * by for own, by in zip(steps, heights, strict=True))
    )


def _whole_microseconds(edge: Any) -> Any:
    return edge.floor("us") if isinstance(edge, pd.Timestamp | pd.Timedelta) else edge
