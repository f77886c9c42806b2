"""A snapshot of the scores, and what their columns mean."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from typing import Any, Literal, final

import numpy as np

from .._core.chunks import Array, code_dtype, fill, over_chunks, recode
from .._core.messages import quoted

# Softmax in low precision gives "probabilities" such as 1.00001.
LOWEST_PROBABILITY, HIGHEST_PROBABILITY = -0.001, 1.001
# Scores are still probabilities while no more of the rows than this say otherwise.
STRAY_SHARE = 0.01
# How far past 0.5 a threshold opens when rows that tie there are predicted negative.
JUST_ABOVE = 1e-6
# NumPy is slow along short rows, so up to this width each column is kept in one piece.
_NARROW = 40


@final
@dataclass(frozen=True)
class Scoring:
    """What the score columns mean, wherever the scores themselves are."""

    # The class of each column. After a merge, several columns may share one. A confidence in
    # the predicted label is no class's column.
    columns: tuple[int, ...]
    # The type in which NumPy compares these scores with a Python float.
    precision: np.dtype[Any]
    low: float
    high: float
    # The class below the threshold, where there is only one column.
    lone_negative: int | None = None
    # What was done to the user's numbers, and the estimator's method that gave them.
    transform: Literal["difference", "from_logits"] | None = None
    method: str | None = None
    # Rows outside 0 to 1, where they are so few that the others are probabilities.
    strays: int = 0
    # For rows with several labels, each of which has a lone score: the label of each column.
    stacked: tuple[int, ...] = ()
    # For reading new scores: the user's names for the columns, and whether all zeros is no score.
    names: tuple[Any, ...] = field(default=(), compare=False)
    skips_empty_rows: bool = field(default=False, compare=False)

    @property
    def is_binary(self) -> bool:
        return len(self.columns) in (1, 2)

    @property
    def margins(self) -> bool:
        return self.transform == "difference" or (
            self.method == "decision_function" and not self.transform
        )

    @property
    def are_probabilities(self) -> bool:
        within = self.low >= LOWEST_PROBABILITY and self.high <= HIGHEST_PROBABILITY
        return within and not self.margins

    @property
    def are_mostly_probabilities(self) -> bool:
        return self.are_probabilities or (self.strays > 0 and not self.margins)

    def with_strays(self, outside: float, rows: float) -> "Scoring":
        return replace(self, strays=int(outside) if outside <= STRAY_SHARE * rows else 0)

    def recoded(self, new_code: Array) -> "Scoring":
        negative = None if self.lone_negative is None else int(new_code[self.lone_negative])
        columns = tuple(new_code[list(self.columns)].tolist())
        return replace(self, columns=columns, lone_negative=negative)


@final
@dataclass(frozen=True, eq=False)
class Scores:
    """A snapshot of the scores, a row per row and a column per scored class."""

    values: Array
    scoring: Scoring
    class_count: int
    has_missing: bool
    # What the classifier itself predicted, and the threshold that it says it uses.
    decisions: Array | None = None
    own_threshold: float | None = None
    # `top`, where it was found before these scores were made.
    known_top: tuple[Array, Array] | None = None

    def of_class(self, code: int | None) -> Array:
        """A class's score. A merged class scores as the best of its members."""
        own = [place for place, column in enumerate(self.scoring.columns) if column == code]
        return self.values[:, own[0]] if len(own) == 1 else self.values[:, own].max(axis=1)

    def best(self, excluding: int | None = None) -> tuple[Array, Array]:
        """Each row's top class and its score. A row with a missing score has neither."""
        length, width = self.values.shape
        columns = np.array(self.scoring.columns)
        others = np.flatnonzero(columns != excluding)
        classes = columns[others]
        best_class = np.empty(length, code_dtype(self.class_count))

        def best_score(rows: slice) -> Array:
            block = self.values[rows] if len(others) == width else self.values[rows][:, others]
            place, score = _first_highest(block)
            best_class[rows] = classes.take(place, mode="clip")
            return score

        score = fill(best_score, length, self.values.dtype, min(width, 16))
        if self.has_missing:
            missing = np.isnan(self.values).any(axis=1)
            best_class[missing], score[missing] = self.class_count, np.nan
        return best_class, score

    @cached_property
    def top(self) -> tuple[Array, Array]:
        """Each row's label, which is the classifier's own where known, and its score."""
        if self.known_top or self.decisions is None:
            return self.known_top or self.best()
        if not self.scoring.columns:
            score = np.where(self.decisions == self.class_count, np.nan, self.values[:, 0])
        else:
            best, score = self.best()
            rows = np.flatnonzero((best != self.decisions) & ~np.isnan(score))
            is_own = np.array(self.scoring.columns) == self.decisions[rows, None]
            score[rows] = np.fmax.reduce(np.where(is_own, self.values[rows], np.nan), axis=1)
        return np.where(np.isnan(score), self.class_count, self.decisions), score

    def take(self, rows: Array) -> "Scores":
        decisions = None if self.decisions is None else self.decisions[rows]
        # `take` would first copy all the values, unless they lie in the order that it reads.
        by_column = self.values.flags.f_contiguous
        values = self.values.T.take(rows, axis=1).T if by_column else self.values.take(rows, axis=0)
        return replace(self, values=values, decisions=decisions, known_top=None)

    def recoded(self, new_code: Array) -> "Scores":
        top = vars(self).get("top", self.known_top)
        return replace(
            self,
            scoring=self.scoring.recoded(new_code),
            class_count=int(new_code[-1]),
            decisions=None if self.decisions is None else recode(self.decisions, new_code),
            known_top=top and (recode(top[0], new_code), top[1]),
        )


def _first_highest(block: Array) -> tuple[Array, Array]:
    """`argmax` and `max` of each row. The place means nothing in a row with a NaN."""
    width = block.shape[1]
    if width > _NARROW:
        place = block.argmax(axis=1)
        return place, block[np.arange(len(block)), place]
    highest = block.max(axis=1)
    countdown = np.arange(width, 0, -1, dtype=np.uint8)[:, None]
    return width - (np.equal(block.T, highest) * countdown).max(axis=0), highest


def snapshot(
    matrix: Array,
    columns: list[int],
    class_count: int,
    lone_negative: int | None = None,
    with_top: bool = False,
) -> Scores:
    """`with_top` finds each row's top class now, while its scores are in the cache."""
    precision = matrix.dtype if matrix.dtype.kind == "f" else np.dtype(np.float64)
    # float16 sorts slowly, and float32 holds each of its values.
    dtype = np.promote_types(precision, np.float32)
    values = np.empty(matrix.shape, dtype, "F" if matrix.shape[1] <= _NARROW else "C")
    top_rows, classes = len(matrix) * with_top, np.array(columns)
    top_class, top_score = np.empty(top_rows, code_dtype(class_count)), np.empty(top_rows, dtype)

    def copy(rows: slice) -> tuple[float, float, bool]:
        block = values[rows]
        block[:] = matrix[rows]
        low = block.min()
        if low != low:
            return np.fmin.reduce(block, axis=None), np.fmax.reduce(block, axis=None), True
        if not with_top:
            return low, block.max(), False
        place, top_score[rows] = _first_highest(block)
        top_class[rows] = classes.take(place)
        return low, top_score[rows].max(), False

    lows, highs, missing = zip(*over_chunks(copy, *matrix.shape), strict=True)
    low, high = float(np.fmin.reduce(lows)), float(np.fmax.reduce(highs))
    if low != low:
        low, high = 0.0, 1.0
    scoring = Scoring(tuple(columns), precision, low, high, lone_negative)
    top = (top_class, top_score) if with_top and not any(missing) else None
    return Scores(values, scoring, class_count, any(missing), known_top=top)


def as_compared(thresholds: Any, precision: np.dtype[Any]) -> Array:
    """Thresholds as NumPy sees them beside scores of this type, so that float32 0.7 passes 0.7."""
    with np.errstate(over="ignore"):
        rounded = np.asarray(thresholds, np.float64).astype(precision)
    return rounded.astype(np.promote_types(precision, np.float32))


def read_threshold(value: Any, argument: str = "threshold") -> float:
    value = value.item() if getattr(value, "ndim", None) == 0 else value
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{argument} must be a number, but it is {quoted(value)}.")
    if value != value:
        raise ValueError(f"{argument} is NaN. Pass a number.")
    return float(value)
