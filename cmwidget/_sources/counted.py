"""A table of counts, with no rows behind it."""

from typing import Any, Self

import numpy as np

from .._core.chunks import Array
from .._count.policies import Cut
from .._count.tables import Tables, gather
from .._read.classes import Classes
from .._read.problem import Problem
from .._read.weights import WeightKind
from .source import Source


class Counted(Source):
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
        return type(self)(classes, self._table.recoded(new_code), self.left_out, self.weight_kind)
