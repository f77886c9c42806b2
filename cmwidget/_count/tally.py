"""From rows to their table, by the fastest route for the number of cells."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from .._core.chunks import CHUNK_ROWS, Array, chunks, code_dtype, fill, over_chunks
from .tables import Measure, Tables, cell_keys, cells_of, run_starts

_FEW_CELLS, _MOST_DENSE_CELLS = 1 << 16, 1 << 22
_LANES = 8
_LANE_OF_ROW = np.tile(np.arange(_LANES, dtype=np.uint8), CHUNK_ROWS // _LANES)


def tally(
    size: int,
    actual: Array,
    predicted: Array,
    amounts: Mapping[Measure, Array],
    squares: bool = False,
) -> Tables:
    """The table of some rows. Without a "count" among the amounts, each row counts as one."""
    cell_count, length = size * (size + 1), len(actual)

    def keys_of(rows: slice) -> Array:
        return cell_keys(size, actual[rows], predicted[rows])

    def added_by(rows: slice) -> dict[Measure, Any]:
        added: dict[Measure, Any] = {"count": None}
        added.update((name, values[rows]) for name, values in amounts.items())
        return {**added, "square": np.square(added["count"])} if squares else added

    if size == 2 and not amounts and predicted.max(initial=0) < 2:
        counts = np.sum(
            over_chunks(lambda rows: _two_by_two(actual[rows], predicted[rows]), length), axis=0
        )
        cells = np.flatnonzero(counts)
        sums = [counts[cells]]
    elif cell_count <= max(_FEW_CELLS, min(4 * length, _MOST_DENSE_CELLS)):
        dense = _dense_sums(keys_of, added_by, length, cell_count)
        cells = np.flatnonzero(dense[0] != 0)
        sums = [values.take(cells) for values in dense]
    elif amounts:
        cell, cells = pd.factorize(fill(keys_of, length, code_dtype(cell_count)), size_hint=1024)
        sums = [np.bincount(cell, values, len(cells)) for values in added_by(slice(None)).values()]
    else:
        keys = fill(keys_of, length, np.promote_types(code_dtype(cell_count), np.uint32))
        keys.sort()
        starts = run_starts(keys)
        cells, sums = keys[starts], [np.diff(starts, append=length)]
    columns = [values.astype(np.float64)[:, None] for values in sums]
    return Tables(size, *cells_of(size, cells), dict(zip(added_by(slice(0)), columns, strict=True)))


def _two_by_two(actual: Array, predicted: Array) -> list[Any]:
    """By cell key, with no row abstained. Three counts of ones give all four cells."""
    ones, flagged, both = map(np.count_nonzero, (actual, predicted, actual & predicted))
    return [len(actual) - ones - flagged + both, flagged - both, 0, ones - both, both]


def _dense_sums(
    keys_of: Callable[[slice], Array],
    added_by: Callable[[slice], Mapping[Measure, Array | None]],
    length: int,
    cell_count: int,
) -> list[Array]:
    def of_chunk(rows: slice) -> list[Array]:
        keys = keys_of(rows)
        return [
            count_keys(keys, cell_count) if values is None else _sum_keys(keys, values, cell_count)
            for values in added_by(rows).values()
        ]

    if cell_count <= _FEW_CELLS:
        return list(np.sum(over_chunks(of_chunk, length), axis=0))
    # A table for each chunk would be larger than the chunk, so all add to one.
    sums = [
        np.zeros(cell_count, code_dtype(length) if values is None else np.float64)
        for values in added_by(slice(0)).values()
    ]
    for rows in chunks(length):
        keys = keys_of(rows)
        for table, values in zip(sums, added_by(rows).values(), strict=True):
            np.add.at(table, keys, table.dtype.type(1) if values is None else values)
    return sums


def count_keys(keys: Array, cell_count: int) -> Array:
    if cell_count <= 12 and len(keys) > 5000:
        return np.array([np.count_nonzero(keys == key) for key in range(cell_count)])
    if keys.itemsize > 1 or len(keys) % 2 or len(keys) < _FEW_CELLS:
        return np.bincount(keys, minlength=cell_count)
    # Two one-byte keys read as one number halve the rows that bincount walks.
    pairs = np.bincount(keys.view(np.uint16), minlength=256 * cell_count)
    square = pairs.reshape(cell_count, 256)[:, :cell_count]
    return square.sum(axis=0) + square.sum(axis=1)


def _sum_keys(keys: Array, values: Array, cell_count: int) -> Array:
    if cell_count * _LANES > 256:
        return np.bincount(keys, values, cell_count)
    # Rows take turns among several tables, so that an addition need not wait for the one before.
    in_lanes = keys * np.uint8(_LANES) + _LANE_OF_ROW[: len(keys)]
    return np.bincount(in_lanes, values, cell_count * _LANES).reshape(-1, _LANES).sum(axis=1)
