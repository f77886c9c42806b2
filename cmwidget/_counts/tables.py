"""Confusion tables in sparse form. One `Tables` holds one table, or one for each of many stops."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Protocol

import numpy as np
import pandas as pd

from .._chunks import Array, chunks, code_dtype, fill, over_chunks

# What is added up in a cell: weights, squared weights (for intervals) or per-row costs.
Measure = Literal["count", "square", "cost"]

_FEW_CELLS, _MOST_DENSE_CELLS = 1 << 16, 1 << 22


class Summable(Protocol):
    """What metrics need of a run of tables: sums over cells, with a value for each table."""

    @property
    def size(self) -> int: ...
    @property
    def actual(self) -> Array: ...
    @property
    def predicted(self) -> Array: ...
    def has(self, measure: Measure) -> bool: ...
    def total(self, factors: Array, measure: Measure = "count") -> Array: ...
    def by_class(self, classes: Array, cells: Array, measure: Measure = "count") -> Array: ...


@dataclass(frozen=True, eq=False)
class Tables:
    """Cells by actual and predicted code, with `sums[measure][cell, table]`.

    There are `size` classes, and the predicted code `size` means abstained. Sums are float64,
    which is exact for whole numbers and cannot overflow in a product.
    """

    size: int
    actual: Array
    predicted: Array
    sums: Mapping[Measure, Array]

    @property
    def counts(self) -> Array:
        return self.sums["count"]

    def has(self, measure: Measure) -> bool:
        return measure in self.sums

    def total(self, factors: Array, measure: Measure = "count") -> Array:
        """The sum of every cell times its factor."""
        return np.einsum("c,ct->t", factors.astype(np.float64), self.sums[measure])

    def by_class(self, classes: Array, cells: Array, measure: Measure = "count") -> Array:
        """The sums of the marked cells, each added to the class that `classes` gives it."""
        return add_rows(classes[cells], self.sums[measure].compress(cells, axis=0), self.size)

    def recoded(self, new_code: Array) -> "Tables":
        return gather(int(new_code[-1]), new_code[self.actual], new_code[self.predicted], self.sums)


def add_rows(targets: Array, values: Array, length: int) -> Array:
    """A matrix of `length` rows, with each row of `values` added to its target."""
    width = values.shape[1]
    places = targets if width == 1 else (targets[:, None] * width + np.arange(width)).ravel()
    sums = np.bincount(places, values.ravel(), length * width)
    return sums.astype(np.float64, copy=False).reshape(length, width)


def gather(size: int, actual: Array, predicted: Array, sums: Mapping[Measure, Array]) -> Tables:
    """Tables from entries that may name a cell more than once."""
    keys, cell = np.unique(actual.astype(np.int64) * (size + 1) + predicted, return_inverse=True)
    added = {measure: add_rows(cell, values, len(keys)) for measure, values in sums.items()}
    return Tables(size, *cells_of(size, keys), added)


def cell_keys(size: int, actual: Array, predicted: Array) -> Array:
    """One number for each row's cell, in a type wide enough not to wrap around."""
    keys = actual.astype(code_dtype(size * (size + 1)))
    keys *= size + 1
    keys += predicted
    return keys


def cells_of(size: int, keys: Array) -> tuple[Array, Array]:
    """The actual and predicted codes that `cell_keys` joined."""
    keys = keys.astype(np.int64, copy=False)
    actual = keys // (size + 1)
    # NumPy's % is several times slower than its //.
    return actual, keys - actual * (size + 1)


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

    if cell_count <= max(_FEW_CELLS, min(4 * length, _MOST_DENSE_CELLS)):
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


def _dense_sums(
    keys_of: Callable[[slice], Array],
    added_by: Callable[[slice], Mapping[Measure, Array | None]],
    length: int,
    cell_count: int,
) -> list[Array]:
    def of_chunk(rows: slice) -> list[Array]:
        keys = keys_of(rows)
        return [
            count_keys(keys, cell_count)
            if values is None
            else np.bincount(keys, values, cell_count)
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


def run_starts(values: Array) -> Array:
    """Where each run of equal values begins."""
    is_first = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=is_first[1:])
    return np.flatnonzero(is_first)
