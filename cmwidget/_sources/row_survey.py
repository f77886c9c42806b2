"""A search for slices, on rows in memory."""

from collections.abc import Sequence
from functools import cache, cached_property
from math import prod
from typing import Any

import numpy as np

from .._core.chunks import Array, code_dtype, fill, over_chunks, recode
from .._count.binning import MOST_VALUES, Binning, Grid, Spread
from .._count.tables import run_starts
from .._metrics.evidence import BAD, NEITHER, Share
from .._read.factorize import factorize
from .paging import Predicted, holds_collections
from .slicing import value_order
from .survey import PREDICTIONS, SCORES, TRUTH, Counter, Profile, Slice, Survey, restates
from .where import numbers_or_times

# A column that is no copy shows it in so few rows.
_GLANCE = 1000


class RowSurvey(Survey):
    def __init__(self, outcomes: Predicted) -> None:
        self._outcomes, self._rows = outcomes, outcomes.predictions
        self._squares = self._rows.squares
        self._bins: dict[Binning, Array] = {}
        self._sides: dict[Share, Array] = {}

        self._clusters = self._rows.clusters and self._rows.clusters.codes
        self.is_clustered = self._clusters is not None

    def profile(self, column: Any, as_categories: bool) -> Profile | None:
        assert self._rows.origin.data is not None
        values = self._rows.origin.data.column(column, "columns")
        if holds_collections(values):
            return None
        numbers = numbers_or_times(values)
        if numbers is None or as_categories:
            return self._of_categories(column, values)
        return self._of_numbers(column, self._rows.own_rows(numbers, "data"))

    def _of_categories(self, column: Any, values: Any) -> Profile:
        factor = factorize(values, f"data[{column!r}]", most=None)
        codes, count = self._rows.own_rows(factor.codes, "data"), len(factor.values)
        rows = np.bincount(codes, minlength=count + 1)
        held = np.flatnonzero(rows[:count])
        if count <= MOST_VALUES:
            # So that ties do not fall by the order of the rows.
            held = np.array([code for code in value_order(factor) if rows[code]], int)
        tried = held[np.argsort(-rows[held], kind="stable")[:MOST_VALUES]]
        binning = Binning(column, tuple(factor.values[code] for code in tried), None, rows[-1] > 0)
        bins = np.append(np.full(count, len(tried) + 1), len(tried))
        bins[tried] = np.arange(len(tried))
        self._bins[binning] = recode(codes, bins)
        return Profile(binning, rows[:count].sum(), len(held))

    def _of_numbers(self, column: Any, numbers: Array) -> Profile:
        numbers = np.ascontiguousarray(numbers)
        known = np.sort(numbers[np.isfinite(numbers)])
        starts, is_missing = run_starts(known), numbers != numbers
        spread = Spread(known[starts], known[starts], np.diff(starts, append=len(known)))
        binning = Binning(column, spread=spread, has_missing=bool(is_missing.any()))

        # NumPy compares quickly only like with like, and times only as integers.
        edges = binning.edges.astype(numbers.dtype)
        if numbers.dtype.kind in "Mm":
            numbers, edges = numbers.view(np.int64), edges.view(np.int64)

        def bins(rows: slice) -> Array:
            part = numbers[rows]
            found = is_missing[rows] * np.uint8(binning.size)
            for edge in edges:
                found += (part >= edge).view(np.uint8)
            return found

        self._bins[binning] = fill(bins, len(numbers), np.uint8)
        kind = known.dtype.kind
        is_whole = kind in "iu" or (kind == "f" and np.array_equal(np.rint(known), known))
        return Profile(binning, len(known), len(starts), is_whole)

    @cached_property
    def _originals(self) -> list[tuple[str, Array]]:
        """What a column could be a copy of, as matrices with a column for each."""
        actual, scores = self._rows.actual, self._rows.scores
        labels, graded = [self._outcomes.predicted], []
        if scores:
            labels += [scores.top[0]] * (len(scores.scoring.columns) != 1)
            graded = [(SCORES, scores.values), (SCORES, scores.top[1][:, None])]
        predicted = np.column_stack([*labels, *(each == actual for each in labels)])
        return [(TRUTH, actual[:, None]), (PREDICTIONS, predicted), *graded]

    def copied(self, binning: Binning) -> str | None:
        bins = self._bins[binning]
        step = max(1, len(bins) // _GLANCE)
        for original, values in self._originals:
            likely = _restated(binning, bins[::step], original, values[::step])
            if likely and _restated(binning, bins, original, values[:, likely]):
                return original
        return None

    def _sides_of(self, share: Share) -> Array:
        if share not in self._sides:
            actual, predicted = self._rows.actual, self._outcomes.predicted
            if share.code is None:
                kinds = (actual != predicted).view(np.uint8) + (
                    predicted == len(self._rows.classes)
                )
            else:
                kinds = np.uint8(2) * (actual != share.code) + (predicted != share.code)
            self._sides[share] = share.sides.take(kinds)
        return self._sides[share]

    def _marked(self, share: Share, within: Slice, without: Sequence[Slice]) -> Array:
        marked = (self._sides_of(share) != NEITHER) & self._meets(within)
        for other in without:
            marked &= ~self._meets(other)
        return marked

    def _meets(self, conditions: Slice) -> Array:
        meets = np.ones(len(self._rows), bool)
        for binning, start, stop in conditions:
            meets &= (self._bins[binning] >= start) & (self._bins[binning] < stop)
        return meets

    def counter(self, share: Share, within: Slice, without: Sequence[Slice]) -> Counter:
        marked = self._marked(share, within, without)
        rows = slice(None) if marked.all() else np.flatnonzero(marked)
        sides, weights = self._sides_of(share)[rows], self._rows.weights
        amounts = [None if weights is None else weights[rows]]
        if self._squares is not None:
            amounts.append(self._squares[rows])

        @cache
        def cells(grid: Grid) -> Array:
            return recode(self._bins[grid.binning][rows], grid.cell_of_bin)

        def count(grids: Sequence[Grid]) -> Array:
            shape = (2, *(grid.width for grid in grids))
            columns, size = list(map(cells, grids)), prod(shape)

            def of_chunk(chunk: slice) -> list[Array]:
                keys = sides[chunk].astype(code_dtype(size))
                for grid, column in zip(grids, columns, strict=True):
                    keys *= grid.width
                    keys += column[chunk]
                return [
                    np.bincount(keys, None if own is None else own[chunk], size) for own in amounts
                ]

            return np.sum(over_chunks(of_chunk, len(sides)), 0, float).reshape(-1, *shape[1:])

        return count

    def design_effect(
        self, share: Share, own: Slice, among: Slice, without: Sequence[Slice]
    ) -> float:
        """The gap is a sum over rows. Its variance by cluster is set against that by row."""
        if self._clusters is None:
            return 1
        rows = np.flatnonzero(self._marked(share, among, without if among else ()))
        is_own, is_bad = self._marked(share, own, without)[rows], self._sides_of(share)[rows] == BAD
        weights = np.ones(len(rows)) if self._rows.weights is None else self._rows.weights[rows]
        own_share, rate = (weights @ each / weights.sum() for each in (is_own, is_bad))
        terms = (is_own - own_share) * (is_bad - rate)
        by_row = terms**2 @ (weights if self._squares is None else self._squares[rows])
        by_cluster = np.bincount(self._clusters[rows], terms * weights)
        return max(1, by_cluster @ by_cluster / by_row) if by_row else 1


def _restated(binning: Binning, bins: Array, original: str, values: Array) -> list[int]:
    """The columns of `values` that the bins restate."""
    order = np.flatnonzero(bins < binning.size)
    order = order[np.argsort(bins[order], kind="stable")]
    if not len(order):
        return []
    starts = run_starts(bins[order])
    lows, highs = (end.reduceat(values[order], starts).T for end in (np.fmin, np.fmax))
    # Only the last bin of a copy reaches as high as it begins, which rules out most at once.
    likely = np.flatnonzero((highs >= lows.max(axis=1, keepdims=True)).sum(axis=1) == 1).tolist()
    return [place for place in likely if restates(lows[place], highs[place], original, binning)]
