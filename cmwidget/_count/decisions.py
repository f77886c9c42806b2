"""The one mechanism behind every threshold: a score, a cell at or above it, and a cell below."""

from dataclasses import dataclass
from typing import Any, final

import numpy as np

from .._core.chunks import Array, code_dtype, fill
from .._read.scores import as_compared
from .rules import Rule


@final
@dataclass(frozen=True, eq=False)
class Decisions:
    """Each row's score and pick under a rule."""

    rule: Rule
    scores: Array
    pick: Array | None
    precision: np.dtype[Any]

    def predict(self, threshold: float) -> Array:
        cut = as_compared(threshold, self.precision)

        def decide(rows: slice) -> Array:
            above, below = self.rule.outcomes(None if self.pick is None else self.pick[rows])
            # Arithmetic in place of `where`, which stalls on every branch that it cannot guess.
            # Unsigned codes wrap around, and so come out right where `below` is the higher.
            passes = (self.scores[rows] >= cut).view(np.uint8)
            return passes * np.subtract(above, below) + below

        return fill(decide, len(self.scores), code_dtype(self.rule.size))
