"""A square of numbers with no labels of its own."""

from typing import Any

import numpy as np

from ..arrays import as_numbers, is_sparse
from .margins import is_margin
from .sheet import Axis, Sheet


def from_grid(counts: Any, labels: list[Any] | None) -> Sheet:
    """Numbers alone, whose rows and columns both follow `labels`."""
    cells = as_sparse(counts if is_sparse(counts) else as_numbers(counts, "counts"))
    size = cells.shape[0]
    if cells.shape[1] != size:
        raise ValueError(
            f"counts has shape {cells.shape}. Pass a square table without totals, or a DataFrame "
            "with labelled axes."
        )
    has_sums = size > 2 and is_margin(cells) and is_margin(cells.T)
    if has_sums and labels is None:
        raise ValueError(
            "The last row and column of counts are the sums of the others, so they may be totals "
            f"or a class. Pass labels with {size - 1} classes if they are totals, or with {size}."
        )
    axis = Axis(list(range(size)) if labels is None else labels)
    if has_sums and len(axis.labels) == size - 1:
        cells = cells[:-1, :-1]
    elif len(axis.labels) != size:
        raise ValueError(f"labels has {len(axis.labels)} classes but counts has {size} rows.")
    return Sheet(cells, axis, axis)


def as_sparse(table: Any) -> Any:
    from scipy.sparse import csr_array

    if table.ndim != 2 or 0 in table.shape:
        raise ValueError(f"counts must be a table, but its shape is {table.shape}.")
    return csr_array(table.astype(np.float64))
