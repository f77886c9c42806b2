"""One image's pixels, counted by their true and predicted values."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from .._core.chunks import Array
from .._read.scores import as_compared
from .tally import count_keys

_SAMPLE_ROWS, _SAMPLE_WIDTH = 16, 256
# Runs are counted whole while they are at least this long on average.
_SHORTEST_RUN = 5
_MOST_DENSE_VALUES, _MOST_DENSE_CELLS = 1 << 10, 1 << 17


class PixelCounts(NamedTuple):
    """The values are the masks' own, as floats. NaN stands for a missing one."""

    actual: Array
    predicted: Array
    pixels: Array


def count_labels(truth: Array, predicted: Array) -> PixelCounts:
    order = "F" if truth.flags.f_contiguous and predicted.flags.f_contiguous else "C"
    truth, predicted = (each.ravel(order) for each in (truth, predicted))  # type: ignore[arg-type]
    if not _has_long_runs(truth, predicted):
        return _tally(truth, predicted, None)
    # Masks are mostly regions, and finding their edges is far quicker than counting each pixel.
    length = len(truth)
    is_edge = np.empty(length // 8 * 8 + 8, bool)
    np.not_equal(truth[1:], truth[:-1], out=is_edge[1:length])
    is_edge[1:length] |= predicted[1:] != predicted[:-1]
    is_edge[length:] = False
    is_edge[0] = is_edge[length] = True
    bounds = _rare_places(is_edge)
    return _tally(truth.take(bounds[:-1]), predicted.take(bounds[:-1]), bounds[1:] - bounds[:-1])


def _rare_places(marks: Array) -> Array:
    """`flatnonzero`, but eight at a time. NumPy's own stalls at each mark where they are few."""
    words = marks.view(np.uint64)
    marked = (words != 0).nonzero()[0]
    within = words.take(marked).view(bool).nonzero()[0]
    return (marked << 3).take(within >> 3) + (within & 7)


def _has_long_runs(truth: Array, predicted: Array) -> bool:
    stride = len(truth) // _SAMPLE_ROWS
    if stride < _SAMPLE_WIDTH:
        return False
    one, other = (
        each[: stride * _SAMPLE_ROWS].reshape(_SAMPLE_ROWS, stride)[:, :_SAMPLE_WIDTH]
        for each in (truth, predicted)
    )
    edges = np.count_nonzero((one[:, 1:] != one[:, :-1]) | (other[:, 1:] != other[:, :-1]))
    return bool(edges * _SHORTEST_RUN < one.size)


def _tally(truth: Array, predicted: Array, lengths: Array | None) -> PixelCounts:
    (actual, rows), (guessed, columns) = _coded(truth), _coded(predicted)
    cell_count = len(rows) * len(columns)
    keys = actual.astype(np.min_scalar_type(cell_count))
    keys *= len(columns)
    keys += guessed.astype(keys.dtype, copy=False)
    if cell_count > _MOST_DENSE_CELLS:
        keys, cells = pd.factorize(keys)
        pixels = np.bincount(keys, lengths)
    else:
        sums = count_keys(keys, cell_count) if lengths is None else np.bincount(keys, lengths)
        cells = (sums > 0).nonzero()[0]
        pixels = sums[cells]
    row, column = np.divmod(cells, len(columns))
    return PixelCounts(rows[row], columns[column], pixels)


def _coded(values: Array) -> tuple[Array, Array]:
    """A small code for each value, and the value of each code."""
    if values.dtype == bool:
        return values, np.arange(2.0)
    if values.dtype.kind != "f":
        # Seen without a sign, a negative value is a large one, so one pass rules out both.
        highest = int(values.view(values.dtype.str.replace("i", "u")).max(initial=0))
        if highest < (128 if values.dtype == np.int8 else _MOST_DENSE_VALUES):
            return values, np.arange(highest + 1.0)
    low, high = values.min(initial=0).item(), values.max(initial=0).item()
    if high - low < _MOST_DENSE_VALUES:
        whole = values.astype(np.int16)
        if values.dtype.kind != "f" or np.array_equal(whole, values):
            return whole - np.int16(low), np.arange(low, high + 1.0)
    codes, distinct = pd.factorize(values.astype(np.float64), use_na_sentinel=False)
    return codes, distinct


def count_scores(truth: Array, values: Array, scores: Array, stops: Array) -> PixelCounts:
    """Each score counts as the highest of the `stops` that it passes. The first is -inf.

    `values` are those that the truth holds.
    """
    marks = as_compared(stops, scores.dtype)
    found = []
    for value in values.tolist():
        own = scores[np.isnan(truth) if value != value else truth == value].astype(
            marks.dtype, copy=False
        )
        own.sort()
        # NaN sorts last, and has a bin of its own there.
        pixels = np.diff(
            own.searchsorted(np.append(marks, marks.dtype.type(np.nan))), append=len(own)
        )
        bins = pixels.nonzero()[0]
        found.append((np.full(len(bins), value), np.append(stops, np.nan)[bins], pixels[bins]))
    return PixelCounts(*map(np.concatenate, zip(*found or [(np.zeros(0),) * 3], strict=True)))
