"""Which score is thresholded, and which class lies on each side. A `Policy` says where."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from .._core.chunks import Array, code_dtype
from .._core.literals import literal
from .._read.scores import Scores, Scoring


@dataclass(frozen=True)
class Reading:
    """Which score columns give a row's score, and among which its pick is the best."""

    own: tuple[int, ...]
    rivals: tuple[int, ...] = ()
    # Whether a missing score in any column leaves the row without one.
    needs_all: bool = False


@dataclass(frozen=True)
class Rule(ABC):
    """Each row has a score and a pick, which is its class on the side that the rule leaves open.

    Classes are codes, and the code `size` abstains. So does the pick of a row without a score.
    """

    size: int
    # The class at or above the threshold, and the one below. None stands for the row's pick.
    positive: int | None
    negative: int | None

    name: ClassVar[str]
    sentence: ClassVar[str] = "Predict {positive} when its {score} ≥ {threshold}."
    usual_goal: ClassVar[str] = "f1"

    @property
    def picks(self) -> bool:
        return self.positive is None or self.negative is None

    @abstractmethod
    def read(self, scores: Scores) -> tuple[Array, Array | None]:
        """Each row's score and pick. There is no pick where it would be `negative` throughout."""

    @abstractmethod
    def reading(self, scoring: Scoring) -> Reading:
        """The same, for an engine to do."""

    @abstractmethod
    def code(self, scoring: Scoring, labels: tuple[Any, ...]) -> list[str]:
        """The same, as NumPy code from `scores` to `score`, `above` and `below`."""

    def outcomes(self, pick: Any) -> tuple[Any, Any]:
        """The predictions at or above the threshold, and below it."""
        code = code_dtype(self.size).type
        if pick is None:
            return code(self.positive), code(self.negative)
        return np.where(pick == self.size, pick, code(self.positive)), pick

    def usual_threshold(self, scoring: Scoring) -> float | None:
        """Where such scores are usually cut. None where nothing says so."""
        if scoring.are_mostly_probabilities:
            return 0.5
        if scoring.margins or scoring.low < 0 < scoring.high:
            return 0.0
        # Two columns that are no logits add up to a constant, as percentages do.
        middle = float(f"{scoring.low / 2 + scoring.high / 2:.6g}")
        return middle if len(scoring.columns) == 2 else None

    def _places(self, scoring: Scoring, is_own: bool) -> tuple[int, ...]:
        columns = enumerate(scoring.columns)
        return tuple(place for place, code in columns if (code == self.positive) == is_own)


class TwoClasses(Rule):
    name = "binary"

    def read(self, scores: Scores) -> tuple[Array, Array | None]:
        score = scores.of_class(self.positive)
        if not scores.has_missing:
            return score, None
        pick = np.where(np.isnan(score), self.size, self.negative or 0)
        return score, pick.astype(code_dtype(self.size))

    def reading(self, scoring: Scoring) -> Reading:
        # The better of two columns is what the classifier itself would predict.
        return Reading(self._places(scoring, True), (0, 1) if len(scoring.columns) == 2 else ())

    def code(self, scoring: Scoring, labels: tuple[Any, ...]) -> list[str]:
        above, below = (literal(labels[code or 0]) for code in (self.positive, self.negative))
        return [
            f"score = scores[:, {self._places(scoring, True)[0]}]",
            f"above, below = {above}, {below}",
        ]


class OneClass(Rule):
    """One of several classes, or else the best of the others."""

    name = "class"

    def read(self, scores: Scores) -> tuple[Array, Array | None]:
        pick, runner_up = scores.best(excluding=self.positive)
        return np.where(np.isnan(runner_up), runner_up, scores.of_class(self.positive)), pick

    def reading(self, scoring: Scoring) -> Reading:
        return Reading(self._places(scoring, True), self._places(scoring, False), needs_all=True)

    def code(self, scoring: Scoring, labels: tuple[Any, ...]) -> list[str]:
        return [
            _classes_code(scoring, labels),
            f"above = {literal(labels[self.positive or 0])}",
            "score = scores[:, classes == above].max(axis=1)",
            "below = classes[classes != above][scores[:, classes != above].argmax(axis=1)]",
        ]


class TopClass(Rule):
    """The class with the top score, or else none."""

    name = "top"
    sentence = "Abstain when the top score < {threshold}."
    usual_goal = "coverage"

    def read(self, scores: Scores) -> tuple[Array, Array | None]:
        pick, score = scores.top
        return score, pick

    def reading(self, scoring: Scoring) -> Reading:
        every = self._places(scoring, False)
        return Reading(every, every, needs_all=True)

    def code(self, scoring: Scoring, labels: tuple[Any, ...]) -> list[str]:
        top = "clf.predict(X)" if scoring.method else "classes[scores.argmax(axis=1)]"
        return [
            _classes_code(scoring, labels),
            f"above, below = {top}, None  # None abstains",
            "score = np.where(above[:, None] == classes, scores, -np.inf).max(axis=1)",
        ]

    def outcomes(self, pick: Any) -> tuple[Any, Any]:
        return pick, code_dtype(self.size).type(self.size)

    def usual_threshold(self, scoring: Scoring) -> float | None:
        return 0.0 if scoring.low >= 0 else float(np.floor(scoring.low))


class GivenLabel(TopClass):
    """The label that came with a confidence, or else none."""

    sentence = "Abstain when the confidence < {threshold}."

    def reading(self, scoring: Scoring) -> Reading:
        return Reading((0,))

    def code(self, scoring: Scoring, labels: tuple[Any, ...]) -> list[str]:
        return ["score = scores[:, 0]", "above, below = y_pred, None  # None abstains"]


def _classes_code(scoring: Scoring, labels: tuple[Any, ...]) -> str:
    return f"classes = np.array({literal([labels[code] for code in scoring.columns])}, object)"


def rule_for(scoring: Scoring, size: int, positive: int | None) -> Rule:
    if not scoring.columns:
        return GivenLabel(size, None, size)
    if not scoring.is_binary:
        return TopClass(size, None, size) if positive is None else OneClass(size, positive, None)
    others = [code for code in scoring.columns if code != positive]
    return TwoClasses(size, positive, others[0] if others else scoring.lone_negative)


# One label against its absence.
PRESENT = TwoClasses(2, 1, 0)
