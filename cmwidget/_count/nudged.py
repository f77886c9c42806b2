"""Many tables that each differ from one table in a single cell."""

from dataclasses import dataclass

import numpy as np

from .._core.chunks import Array
from .tables import Measure, Tables


@dataclass(frozen=True, eq=False)
class Nudged:
    """Table `t` is `base` with `changes[t]` added to the cell `cells[t]`. None is written out."""

    base: Tables
    cells: Array
    changes: Array

    @property
    def size(self) -> int:
        return self.base.size

    @property
    def actual(self) -> Array:
        return self.base.actual

    @property
    def predicted(self) -> Array:
        return self.base.predicted

    def has(self, measure: Measure) -> bool:
        return measure == "count"

    def total(self, factors: Array, measure: Measure = "count") -> Array:
        return changed(self.base.total(factors), factors[self.cells] * self.changes)

    def by_class(self, classes: Array, cells: Array, measure: Measure = "count") -> Array:
        sums = np.repeat(self.base.by_class(classes, cells), len(self.cells), axis=1)
        (tables,) = np.nonzero(cells[self.cells])
        places = classes[self.cells[tables]], tables
        sums[places] = changed(sums[places], self.changes[tables])
        return sums


def changed(sums: Array, changes: Array) -> Array:
    """Taking away a sum's only weight must leave exactly nothing."""
    result = sums + changes
    return np.where(np.abs(result) < np.abs(changes) * 1e-9, 0, result)
