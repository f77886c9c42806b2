"""The one mechanism behind every threshold: a score, a class at or above it, and a class below."""

from dataclasses import dataclass
from typing import Any, final

import numpy as np

from .._core.chunks import Array, code_dtype, fill
from .._read.scores import Scores, Scoring, as_compared


@dataclass(frozen=True)
class Reading:
    """Which score columns give a row's score, and among which its pick is the best."""

    own: tuple[int, ...]
    rivals: tuple[int, ...] = ()
    # Whether a missing score in any column leaves the row without one.
    needs_all: bool = False


@final
@dataclass(frozen=True)
class Rule:
    """Each row has a score and a pick, which is its class on the side that the rule leaves open.

    Classes are codes, and the code `size` abstains. So does the pick of a row without a score.
    """

    size: int
    # The class at or above the threshold, and the one below. None stands for the row's pick.
    positive: int | None
    negative: int | None
    reading: Reading
    name: str = "binary"
    sentence: str = "Predict {positive} when its {score} ≥ {threshold}."

    @property
    def picks(self) -> bool:
        return self.positive is None or self.negative is None

    def read(self, scores: Scores) -> "Decisions":
        pick: Array | None = None
        if self.positive is None:
            pick, score = scores.top
        elif self.negative is None:
            pick, runner_up = scores.best(excluding=self.positive)
            score = np.where(np.isnan(runner_up), runner_up, scores.of_class(self.positive))
        else:
            score = scores.of_class(self.positive)
            if scores.has_missing:
                pick = np.where(np.isnan(score), self.size, self.negative).astype(
                    code_dtype(self.size)
                )
        return Decisions(self, score, pick, scores.scoring.precision)

    def outcomes(self, pick: Any) -> tuple[Any, Any]:
        """The predictions at or above the threshold, and below it."""
        code = code_dtype(self.size).type
        if pick is None:
            return code(self.positive), code(self.negative)
        if self.positive is None:
            return pick, code(self.size)
        return np.where(pick == self.size, pick, code(self.positive)), pick

    def usual_threshold(self, scoring: Scoring) -> float | None:
        """Where such scores are usually cut. None where nothing says so."""
        if self.positive is None:
            return 0.0 if scoring.low >= 0 else float(np.floor(scoring.low))
        if scoring.are_mostly_probabilities:
            return 0.5
        if scoring.margins or scoring.low < 0 < scoring.high:
            return 0.0
        # Two columns that are no logits add up to a constant, as percentages do.
        middle = float(f"{scoring.low / 2 + scoring.high / 2:.6g}")
        return middle if len(scoring.columns) == 2 else None


def rule_for(scoring: Scoring, size: int, positive: int | None) -> Rule:
    every = tuple(range(len(scoring.columns)))
    own = tuple(place for place in every if scoring.columns[place] == positive)
    others = tuple(place for place in every if place not in own)
    if positive is None or not every:
        reading = Reading(every, every, True) if every else Reading((0,))
        sentence = f"Abstain when the {'top score' if every else 'confidence'} < {{threshold}}."
        return Rule(size, None, size, reading, "top", sentence)
    if not scoring.is_binary:
        return Rule(size, positive, None, Reading(own, others, True), "class")
    # The better of two columns is what the classifier itself would predict.
    negative = scoring.columns[others[0]] if others else scoring.lone_negative
    return Rule(size, positive, negative, Reading(own, every if others else ()))


# One label against its absence.
PRESENT = Rule(2, 1, 0, Reading((0,)))


@final
@dataclass(frozen=True, eq=False)
class Decisions:
    """Each row's score and pick under a rule."""

    rule: Rule
    scores: Array
    pick: Array | None
    precision: np.dtype[Any]

    def predict(self, threshold: Array | float) -> Array:
        """At one threshold, or at one for each pick."""
        cut = as_compared(threshold, self.precision)

        def decide(rows: slice) -> Array:
            pick = None if self.pick is None else self.pick[rows]
            above, below = self.rule.outcomes(pick)
            # Arithmetic in place of `where`, which stalls on every branch that it cannot guess.
            # Unsigned codes wrap around, and so come out right where `below` is the higher.
            passes = (self.scores[rows] >= (cut[pick] if cut.ndim else cut)).view(np.uint8)
            return passes * np.subtract(above, below) + below

        return fill(decide, len(self.scores), code_dtype(self.rule.size))
