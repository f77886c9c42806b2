"""Confusion tables in sparse form. One `Tables` holds one table, or one for each of many stops."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np

from .._core.chunks import Array, code_dtype

# What is added up in a cell: weights, squared weights (for intervals) or per-row costs.
# A table of shares also has its cells "resized": as they would be with other class sizes.
Measure = Literal["count", "square", "cost", "resized"]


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

    There are `size` classes, and the code `size` is no class: abstained, or on either axis the
    background. Sums are float64, which is exact for whole numbers and cannot overflow in a product.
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
    actual, predicted, cell = distinct_cells(size, actual, predicted)
    added = {measure: add_rows(cell, values, len(actual)) for measure, values in sums.items()}
    return Tables(size, actual, predicted, added)


def distinct_cells(size: int, actual: Array, predicted: Array) -> tuple[Array, Array, Array]:
    """The actual and predicted codes of the cells that the entries name, and each entry's cell."""
    keys, cell = np.unique(actual.astype(np.int64) * (size + 1) + predicted, return_inverse=True)
    return *cells_of(size, keys), cell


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


def run_starts(values: Array) -> Array:
    """Where each run of equal values begins."""
    is_first = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=is_first[1:])
    return np.flatnonzero(is_first)
