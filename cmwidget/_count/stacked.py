"""Many tables that share few cells, such as those of slices."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .._core.chunks import Array
from .tables import Measure, Tables, add_rows


@dataclass(frozen=True, eq=False)
class Stacked:
    """Each table's own cells, one table after another. `owner` says whose a cell is."""

    size: int
    width: int
    owner: Array
    actual: Array
    predicted: Array
    sums: dict[Measure, Array]

    @classmethod
    def of(cls, tables: list[Tables]) -> Self:
        measures = dict.fromkeys(measure for table in tables for measure in table.sums)
        return cls(
            tables[0].size,
            len(tables),
            np.repeat(np.arange(len(tables)), [len(table.actual) for table in tables]),
            np.concatenate([table.actual for table in tables]),
            np.concatenate([table.predicted for table in tables]),
            {
                measure: np.concatenate([each.sums.get(measure, each.counts) for each in tables])
                for measure in measures
            },
        )

    def has(self, measure: Measure) -> bool:
        return measure in self.sums

    def total(self, factors: Array, measure: Measure = "count") -> Array:
        return add_rows(self.owner, factors[:, None] * self.sums[measure], self.width)[:, 0]

    def by_class(self, classes: Array, cells: Array, measure: Measure = "count") -> Array:
        places = (classes * self.width + self.owner)[cells]
        sums = add_rows(places, self.sums[measure][cells], self.size * self.width)
        return sums.reshape(self.size, self.width)
