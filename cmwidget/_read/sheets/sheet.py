"""A table as it was written, before it is known which of its lines are classes."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..._core.chunks import Array


@dataclass(frozen=True)
class Axis:
    labels: list[Any]
    name: Any = None
    # Whether a categorical vouches for the order of the labels.
    ordered: bool = False
    # Whether the labels were borrowed from a header, which can hold nothing but text.
    is_header: bool = False

    def without(self, place: int) -> "Axis":
        return replace(self, labels=self.labels[:place] + self.labels[place + 1 :])


@dataclass(frozen=True, eq=False)
class Sheet:
    """Rules are written for columns, and applied to rows by way of `transposed`."""

    # A SciPy sparse array, with NaN for a cell that holds no number.
    cells: Any
    rows: Axis
    columns: Axis
    notices: tuple[str, ...] = ()

    def transposed(self) -> "Sheet":
        return replace(self, cells=self.cells.T, rows=self.columns, columns=self.rows)

    def column(self, place: int) -> Array:
        return self.cells[:, [place]].toarray().ravel()

    def without_column(self, place: int) -> "Sheet":
        others = np.delete(np.arange(self.cells.shape[1]), place)
        return replace(self, cells=self.cells[:, others], columns=self.columns.without(place))

    def without_row(self, place: int) -> "Sheet":
        return self.transposed().without_column(place).transposed()

    def noting(self, notice: str) -> "Sheet":
        return replace(self, notices=(*self.notices, notice))


def rounding_error(values: Array) -> float:
    """How far each may be from its true value, if they were rounded for print. Counts are exact."""
    known = values[np.isfinite(values)]
    decimals = next((n for n in range(7) if np.array_equal(known.round(n), known)), 0)
    return 0.5 * 10.0**-decimals if decimals else 0.0
