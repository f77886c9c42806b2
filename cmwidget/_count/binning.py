"""A column cut into bins, and the conditions on it that a search for slices tries."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._core.chunks import Array
from .._read.codes import plain_label
from .decimals import shortest_between

# A column's commonest values that are tried on their own, and beside another column.
MOST_VALUES, _MOST_PAIRED_VALUES = 1000, 100
# So few different numbers each have a bin, on their own and beside another column.
_MOST_STEPS, _MOST_PAIRED_STEPS = 100, 24
_SHARES = np.array([0.2, 0.5, *range(1, 100), 99.5, 99.8]) / 100
_PAIRED_SHARES = np.array([2, 5, 10, 15, 20, 25, 30, 40, 50, 60, 70, 75, 80, 85, 90, 95, 98]) / 100


class Spread(NamedTuple):
    """Numbers or times in order, as runs from `low` to `high` with so many rows each."""

    low: Array
    high: Array
    rows: Array

    def at(self, shares: Array) -> Array:
        """The quantiles, as if each run's rows lay evenly between its ends."""
        low, high, rows = self
        ends, marks = rows.cumsum(), shares * rows.sum()
        run = ends.searchsorted(marks)
        if np.array_equal(low[run], high[run]):
            return low[run]
        return high[run] - (high[run] - low[run]) * ((ends[run] - marks) / rows[run])


@dataclass(frozen=True, eq=False)
class Binning:
    """After the `size` bins come one for missing values, and one for values too rare to try."""

    column: Any
    # Of a column of categories, the commonest first.
    values: tuple[Any, ...] = ()
    # Of a column of numbers or times.
    spread: Spread | None = None
    has_missing: bool = False

    @cached_property
    def is_stepwise(self) -> bool:
        """Whether each number has a bin of its own."""
        assert self.spread is not None
        low, high, _ = self.spread
        return len(low) <= _MOST_STEPS and np.array_equal(low, high)

    @cached_property
    def edges(self) -> Array:
        """Where each bin but the first begins."""
        assert self.spread is not None
        return self.spread.low[1:] if self.is_stepwise else _round_edges(self.spread)

    @cached_property
    def size(self) -> int:
        return len(self.values) if self.spread is None else len(self.edges) + 1

    @cached_property
    def fine(self) -> "Grid":
        return Grid(self, np.arange(self.size))

    @cached_property
    def coarse(self) -> "Grid":
        if self.spread is None:
            return Grid(self, np.arange(min(self.size, _MOST_PAIRED_VALUES + 1)))
        if self.size <= _MOST_PAIRED_STEPS:
            return self.fine
        low, _, rows = self.spread
        below = np.append(0, rows.cumsum())[low.searchsorted(self.edges)] / rows.sum()
        nearest = np.abs(below - _PAIRED_SHARES[:, None]).argmin(axis=1)
        return Grid(self, np.union1d([0], nearest + 1))


class Condition(NamedTuple):
    """The rows in the bins from `start` up to `stop`."""

    binning: Binning
    start: int
    stop: int

    @property
    def value(self) -> Any:
        """As `where` takes it."""
        binning, start, stop = self
        if start == binning.size:
            return None
        if binning.spread is None:
            return binning.values[start]
        (low, high, _), edges, is_last = binning.spread, binning.edges, stop == binning.size
        first = high.searchsorted(edges[start - 1]) if start else 0
        last = len(low) - 1 if is_last else low.searchsorted(edges[stop - 1]) - 1
        if first == last and low[first] == high[last]:
            return _plain(low[first])
        if binning.is_stepwise:
            return pd.Interval(_plain(low[first]), _plain(high[last]), "both")
        # Times have no infinity.
        is_time = low.dtype.kind in "Mm"
        if low.dtype.kind == "M" and np.array_equal(edges, edges.astype("M8[D]")):
            days = np.array([low[0], high[-1]], "M8[D]") + np.arange(2)
            ends = np.concatenate([days[:1], edges, days[1:]])
            return pd.Interval(_plain(ends[start]), _plain(ends[stop]), "left")
        lowest, highest = (low[0], high[-1]) if is_time else (-np.inf, np.inf)
        left, right = edges[start - 1] if start else lowest, highest if is_last else edges[stop - 1]
        return pd.Interval(_plain(left), _plain(right), "both" if is_time and is_last else "left")


def _plain(value: Any) -> Any:
    # A narrow float keeps its own shortest digits, which NumPy compares as that float.
    return plain_label(float(str(value)) if isinstance(value, np.floating) else value)


class Ranges(NamedTuple):
    """Conditions as runs of a grid's cells. A `price` is the log of how many are of that kind."""

    start: Array
    stop: Array
    price: Array


@dataclass(frozen=True, eq=False)
class Grid:
    """The bins gathered into cells, each of which begins at one of `firsts`."""

    binning: Binning
    firsts: Array

    @cached_property
    def bounds(self) -> Array:
        return np.append(self.firsts, self.binning.size + np.arange(3))

    @property
    def width(self) -> int:
        return len(self.firsts) + 2

    @cached_property
    def cell_of_bin(self) -> Array:
        return np.repeat(np.arange(self.width), np.diff(self.bounds))

    @cached_property
    def every_range(self) -> Ranges:
        return self._ranges(len(self.firsts))

    @cached_property
    def simple_ranges(self) -> Ranges:
        """Without those that span several cells and reach neither end."""
        return self._ranges(1)

    def _ranges(self, longest: int) -> Ranges:
        count = len(self.firsts)
        if self.binning.spread is None:
            start = np.flatnonzero(np.diff(self.bounds[: count + 1]) == 1)
            stop, is_inner = start + 1, np.zeros(len(start), bool)
        else:
            start, stop = np.triu_indices(count + 1, 1)
            is_inner = (start > 0) & (stop < count)
            kept = np.flatnonzero(stop - start <= np.where(is_inner, longest, count - 1))
            # Of ranges that hold the same rows, the widest is met first.
            kept = kept[np.argsort((start - stop)[kept], kind="stable")]
            start, stop, is_inner = start[kept], stop[kept], is_inner[kept]
        if self.binning.has_missing:
            start, stop = np.append(start, count), np.append(stop, count + 1)
            is_inner = np.append(is_inner, False)
        alike = np.bincount(is_inner)
        return Ranges(start, stop, np.log(alike[is_inner.astype(int)] * np.count_nonzero(alike)))

    def condition(self, start: int, stop: int) -> Condition:
        return Condition(self.binning, int(self.bounds[start]), int(self.bounds[stop]))


def _round_edges(spread: Spread) -> Array:
    """The roundest value near each of `_SHARES`."""
    low, high, _ = spread
    lower, upper = (spread.at(_SHARES + side * 0.4 * np.gradient(_SHARES)) for side in (-1, 1))
    # A value that holds all the rows near a share gets an edge on either side.
    heavy = high.searchsorted(upper[lower == upper])
    gaps = np.r_[heavy[heavy > 0], heavy[heavy + 1 < len(low)] + 1]
    is_wide = lower < upper
    return np.unique(
        _roundest(np.r_[lower[is_wide], high[gaps - 1]], np.r_[upper[is_wide], low[gaps]])
    )


def _roundest(lower: Array, upper: Array) -> Array:
    """Values above `lower`, and not above `upper`."""
    kind = upper.dtype.kind
    if kind not in "Mm":
        precision = upper.dtype if kind == "f" else np.dtype(np.float64)
        return shortest_between(lower, upper, precision).astype(precision)
    found = upper
    for unit in ("s", "m", "h", "D", *("M", "Y") * (kind == "M")):
        rounded = upper.astype(f"{kind}8[{unit}]").astype(upper.dtype)
        found = np.where(rounded > lower, rounded, found)
    return found
