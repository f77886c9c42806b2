"""What is left of a training step: its counts."""

from copy import copy
from typing import NoReturn, Self

from .._core.chunks import Array
from .._read.classes import Classes
from .counted import Counted
from .source import Source


class PastStep(Counted):
    def recoded(self, new_code: Array, classes: Classes) -> Self:
        other = copy(self)
        other.classes, other._table = classes, self._table.recoded(new_code)
        return other

    def reweighted(self, factors: Array) -> Source:
        other = super().reweighted(factors)
        other.is_clustered, other.amounts = self.is_clustered, self.amounts
        return other

    def _refuse(self, what: str) -> NoReturn:
        raise ValueError(
            f"A past step keeps only its counts, so it has no {what}. "
            "Set step to None for the latest."
        )
