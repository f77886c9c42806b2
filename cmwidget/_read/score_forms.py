"""What the numbers in y_score are: probabilities, logits, or rows with no score at all."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._core.chunks import Array, over_chunks
from .problem import Problem
from .scores import HIGHEST_PROBABILITY, LOWEST_PROBABILITY, STRAY_SHARE, Scores, snapshot

# What two shares of a whole add up to, and by how much rounding them can miss it.
WHOLES, ROUNDING = (1, 100), 0.021


@dataclass(frozen=True)
class PairSums:
    """The row sums of two columns. Rows of two zeros say nothing, and are left out."""

    rows: float
    # For each of `WHOLES`, the rows that do not add up to it.
    missing_whole: tuple[float, ...]
    low: float
    high: float

    def vary(self, precision: np.dtype[Any]) -> bool:
        noise = 4 * float(np.finfo(precision).eps) * max(abs(self.low), abs(self.high))
        is_constant = self.low == self.high or self.high - self.low <= noise < np.inf
        return not is_constant and min(self.missing_whole) > STRAY_SHARE * self.rows


def check_are_logits(sample: Array) -> None:
    sample = sample[~np.isnan(sample).any(axis=1)]
    are_shares = sample.shape[1] > 1 and len(sample) > 2 and (sample >= 0).all()
    if are_shares and np.allclose(sample.sum(axis=1), 1, atol=ROUNDING):
        raise ValueError("The rows of y_score add up to 1, as probabilities do. Drop from_logits.")


def read_scores(
    matrix: Array,
    problem: Problem,
    from_logits: bool,
    names: list[Any] | None,
    with_top: bool = False,
    apart: bool = False,
) -> Scores:
    """Columns stand `apart` where a row may have several labels."""
    named = tuple(names) if names and len(names) == matrix.shape[1] else ()

    def kept(values: Array) -> Scores:
        size, negative = len(problem.classes), problem.lone_negative
        return snapshot(values, problem.columns, size, negative, with_top)

    def noted(scores: Scores, **form: Any) -> Scores:
        return replace(scores, scoring=replace(scores.scoring, names=named, **form))

    width = 1 if apart else matrix.shape[1]
    if from_logits:
        check_are_logits(matrix[:1000, :width])
        return noted(kept(as_probabilities(matrix, width)), transform="from_logits")
    scores = kept(matrix)
    skips = width > 1 and scores.scoring.low >= 0
    if skips and scores.scoring.low == 0:
        scores = without_empty_rows(scores)
    if width == 2 and _pair_sums(scores.values).vary(scores.scoring.precision):
        return noted(kept(as_differences(scores)), transform="difference", skips_empty_rows=skips)
    return noted(_counting_strays(scores), skips_empty_rows=skips)


def as_probabilities(logits: Array, width: int) -> Array:
    from scipy.special import expit, softmax

    with np.errstate(invalid="ignore"):
        wide = logits.astype(np.float64)
        return expit(wide) if width == 1 or not len(wide) else softmax(wide, 1)


def as_differences(scores: Scores) -> Array:
    first, second = scores.values.astype(scores.scoring.precision, copy=False).T
    with np.errstate(invalid="ignore", over="ignore"):
        return np.stack([first - second, second - first]).T


def without_empty_rows(scores: Scores) -> Scores:
    """A row that gives every class nothing has no score."""
    highest = scores.known_top[1] if scores.known_top else scores.values.max(axis=1)
    if (highest != 0).all():
        return scores
    scores.values[(highest == 0) & ~scores.values.any(axis=1)] = np.nan
    return replace(scores, has_missing=True, known_top=None)


def _pair_sums(values: Array) -> PairSums:
    def of_chunk(rows: slice) -> list[Any]:
        first, second = values[rows].T
        with np.errstate(invalid="ignore", over="ignore"):
            sums = first + second
        low, high = sums.min(), sums.max()
        if not 1 - ROUNDING <= low <= high <= 1 + ROUNDING:
            sums = sums[((first != 0) | (second != 0)) & ~np.isnan(sums)]
            missing = [np.count_nonzero(abs(sums - whole) > ROUNDING * whole) for whole in WHOLES]
            return [sums.min(initial=np.inf), sums.max(initial=-np.inf), len(sums), *missing]
        return [low, high, len(sums), 0, len(sums)]

    lows, highs, rows, *missing = np.array(over_chunks(of_chunk, len(values))).T
    return PairSums(rows.sum(), tuple(np.sum(missing, axis=1)), lows.min(), highs.max())


def _counting_strays(scores: Scores) -> Scores:
    scoring, values = scores.scoring, scores.values
    if scoring.are_probabilities:
        return scores

    def outside(rows: slice) -> int:
        block = values[rows]
        is_outside = (block < LOWEST_PROBABILITY) | (block > HIGHEST_PROBABILITY)
        return int(np.count_nonzero(is_outside.any(axis=1)))

    # Scores of another kind show it in their first rows, which spares the full pass.
    count = outside(slice(int(2 * STRAY_SHARE * len(values)) + 1))
    if count <= STRAY_SHARE * len(values):
        count = sum(over_chunks(outside, *values.shape))
    return replace(scores, scoring=scoring.with_strays(count, len(values)))
