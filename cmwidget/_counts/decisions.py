"""The one mechanism behind every threshold: a score, a cell at or above it, and a cell below."""

from dataclasses import dataclass
from typing import Any, final

import numpy as np

from .._chunks import Array, code_dtype, fill
from .._inputs.scores import Rule, Scores, as_compared


@final
@dataclass(frozen=True, eq=False)
class Decisions:
    """Each row's score under a rule, and the prediction that the rule does not fix.

    `varying` is the top class under the top-score rule, and otherwise the class below the
    threshold. It is `size`, for abstained, where the score is missing. It is None where
    that is `rule.negative` for every row.
    """

    rule: Rule
    size: int
    scores: Array
    varying: Array | None
    precision: np.dtype[Any]

    def outcomes(self, varying: Any) -> tuple[Any, Any]:
        """The predictions at or above the threshold, and below it."""
        code = code_dtype(self.size).type
        if varying is None:
            return code(self.rule.positive), code(self.rule.negative)
        if self.rule.positive is None:
            return varying, code(self.size)
        return np.where(varying == self.size, varying, code(self.rule.positive)), varying

    def predict(self, threshold: float) -> Array:
        cut = as_compared(threshold, self.precision)

        def decide(rows: slice) -> Array:
            above, below = self.outcomes(None if self.varying is None else self.varying[rows])
            # Arithmetic in place of `where`, which stalls on every branch that it cannot guess.
            # Unsigned codes wrap around, and so come out right where `below` is the higher.
            passes = (self.scores[rows] >= cut).view(np.uint8)
            return passes * np.subtract(above, below) + below

        return fill(decide, len(self.scores), code_dtype(self.size))


def decide(scores: Scores, rule: Rule) -> Decisions:
    size = scores.class_count
    varying: Array | None = None
    if rule.positive is None:
        varying, values = scores.top
    else:
        values = scores.of_class(rule.positive)
        if rule.negative is None:
            varying, runner_up = scores.best(excluding=rule.positive)
            values = np.where(np.isnan(runner_up), runner_up, values)
        elif scores.has_missing:
            varying = np.where(np.isnan(values), size, rule.negative).astype(code_dtype(size))
    return Decisions(rule, size, values, varying, scores.scoring.precision)
