"""A table of counts, with no rows behind it."""

from dataclasses import replace
from typing import Any, Self

import numpy as np

from .._core.chunks import Array
from .._count.policies import Cut
from .._count.scaling import scaled_table, with_totals
from .._count.tables import Tables, add_rows, gather
from .._read.classes import Classes
from .._read.problem import Problem
from .._read.weights import WeightKind
from .source import Source


class Counted(Source):
    can_reweight = True
    _observed: "Counted | None" = None

    def __init__(
        self, classes: Classes, table: Tables, left_out: float, weight_kind: WeightKind = "repeats"
    ):
        self.classes, self.left_out, self.weight_kind = classes, left_out, weight_kind
        is_whole = np.array_equal(np.rint(table.counts), table.counts)
        self.whole = is_whole and not table.has("resized")
        self._table = table

    @classmethod
    def of(cls, problem: Problem, cells: list[Array], left_out: float) -> Self:
        actual, predicted, *amounts = cells
        sums: Any = dict(
            zip(("count", "resized"), (each[:, None] for each in amounts), strict=False)
        )
        source = cls(
            problem.classes, gather(len(problem.classes), actual, predicted, sums), left_out
        )
        source.given = problem.given
        return source

    def table(self, cut: Cut | None) -> Tables:
        return self._table

    def recoded(self, new_code: Array, classes: Classes) -> Self:
        source = type(self)(classes, self._table.recoded(new_code), self.left_out, self.weight_kind)
        return source._of(self._observed.recoded(new_code, classes)) if self._observed else source

    def _of(self, observed: "Counted") -> Self:
        self._observed, self.is_reweighted = observed, True
        return self

    def reweighted(self, factors: Array) -> Source:
        table = scaled_table(self._table, factors)
        if table.has("resized"):
            # A table of shares now has its classes' proportions, but still no total.
            other = replace(table, sums={"count": table.sums["resized"]})
            other = with_totals(other, 2 * add_rows(table.actual, table.counts, table.size))
            table = replace(
                table, sums={"count": table.counts, "resized": np.nan_to_num(other.counts)}
            )
        elif not self.whole and not self._table.has("square"):
            table = replace(table, sums={"count": table.counts})
        return Counted(self.classes, table, self.left_out, self.weight_kind)._of(self)

    @property
    def observed(self) -> Source:
        return self._observed or self
