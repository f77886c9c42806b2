"""Per-row arguments, read into one snapshot. Every in-memory constructor comes through here."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .._chunks import Array, in_parallel, over_chunks, recode
from .alignment import check_length, index_of, shared_index
from .arrays import as_foreign, as_number_column, as_numbers, column_names, is_collection
from .classes import Classes, check_one_type
from .factor import Factor, plain_label
from .factorize import factorize
from .indicators import from_one_hot
from .messages import quoted
from .problem import ClassOptions, read_problem
from .row_data import RowData, read_data
from .score_columns import ScoreColumns
from .scores import Scores, snapshot, two_values_notice


@dataclass(frozen=True, eq=False)
class Origin:
    """The caller's rows, including any that were left out."""

    length: int
    index: pd.Index | None = None
    data: RowData | None = None


@dataclass(frozen=True, eq=False)
class RowCosts:
    """What each row costs if it is, or is not, predicted to be the class `positive`."""

    positive: int
    flagged: Array
    unflagged: Array


@dataclass(frozen=True, eq=False)
class Predictions:
    """The rows that count. The code `len(classes)` stands for no prediction."""

    classes: Classes
    actual: Array
    origin: Origin
    predicted: Array | None = None
    scores: Scores | None = None
    weights: Array | None = None
    row_costs: RowCosts | None = None
    # Where these rows are among the caller's, unless they are all of them.
    positions: Array | None = None
    left_out: int = 0
    notices: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.actual)

    @cached_property
    def whole(self) -> bool:
        """Whether every count is a whole number."""
        weights = self.weights
        return weights is None or (
            all(np.array_equal(np.rint(part), part) for part in (weights[:100], weights))
            and weights.sum() < 2**53
        )

    def caller_positions(self, rows: Array) -> Array:
        return rows if self.positions is None else self.positions[rows]

    def own_rows(self, values: Array, name: str) -> Array:
        """These rows of an array that has a value for each of the caller's rows."""
        check_length(name, len(values), self.origin.length)
        return values if self.positions is None else values[self.positions]

    def check_index(self, values: Any, name: str) -> None:
        shared_index({"y_true": self.origin.index, name: index_of(values)})

    def take(self, rows: Array) -> "Predictions":
        costs = self.row_costs
        return replace(
            self,
            actual=self.actual.take(rows),
            predicted=None if self.predicted is None else self.predicted.take(rows),
            scores=self.scores and self.scores.take(rows),
            weights=None if self.weights is None else self.weights.take(rows),
            row_costs=costs
            and RowCosts(costs.positive, costs.flagged[rows], costs.unflagged[rows]),
            positions=self.caller_positions(rows),
            left_out=0,
        )

    def recoded(self, new_code: Array, classes: Classes) -> "Predictions":
        costs = self.row_costs
        return replace(
            self,
            classes=classes,
            actual=recode(self.actual, new_code),
            predicted=None if self.predicted is None else recode(self.predicted, new_code),
            scores=self.scores and self.scores.recoded(new_code),
            row_costs=costs and replace(costs, positive=int(new_code[costs.positive])),
        )


def check_one_kind(y_pred: Any, y_score: Any) -> None:
    if y_pred is not None and y_score is not None:
        raise ValueError(
            "Both y_pred and y_score were given. y_pred counts fixed predictions, and y_score "
            "makes them with a threshold that can move. Pass one of the two."
        )
    if y_pred is None and y_score is None:
        raise TypeError("Pass y_pred (predicted labels) or y_score (probabilities or margins).")


def read_aligned(
    lengths: list[int], y_true: Any, y_pred: Any, y_score: Any, sample_weight: Any, data: Any
) -> tuple[Array | None, Array | None, Origin]:
    """The scores, the weights and the rows' origin, once all are known to pair up by position.

    `lengths` are those of y_true and, if given, y_pred, which the caller has read.
    """
    length, *guess_lengths = lengths
    if not length:
        raise ValueError("y_true has no rows.")
    matrix = None if y_score is None else _score_matrix(y_score)
    weights = None if sample_weight is None else as_number_column(sample_weight, "sample_weight")
    row_data = None if data is None else read_data(data)
    for guess_length in guess_lengths:
        check_length("y_pred", guess_length, length)
    for name, values in {"y_score": matrix, "sample_weight": weights, "data": row_data}.items():
        if values is not None:
            check_length(name, len(values), length)
    given = {"y_true": y_true, "data": data, "y_pred": y_pred, "y_score": y_score}
    indexes = {name: index_of(values) for name, values in given.items()}
    index = shared_index({**indexes, "sample_weight": index_of(sample_weight)})
    return matrix, weights, Origin(length, index, row_data)


def read_predictions(
    y_true: Any, y_pred: Any, y_score: Any, sample_weight: Any, data: Any, options: ClassOptions
) -> Predictions:
    check_one_kind(y_pred, y_score)
    columns = [("y_true", y_true), *([("y_pred", y_pred)] if y_score is None else [])]
    truth, *guesses = _factorize_all(columns, options)
    guess = guesses[0] if guesses else None
    lengths = [len(factor.codes) for factor in (truth, *guesses)]
    matrix, weights, origin = read_aligned(lengths, y_true, y_pred, y_score, sample_weight, data)

    truth = without_label(truth, options.ignore_label)
    guess = guess and without_label(guess, options.ignore_label)
    positions = None
    if truth.codes.max() == len(truth.values):
        positions = np.flatnonzero(truth.codes != len(truth.values))
        if not len(positions):
            raise ValueError("No row has a truth: all of y_true is missing or ignore_label.")
        truth, guess = truth.take(positions), guess and guess.take(positions)
        matrix = None if matrix is None else matrix[positions]
        weights = None if weights is None else weights[positions]

    score_columns = (
        None
        if matrix is None
        else ScoreColumns(matrix.shape[1], _score_names(y_score, matrix), matrix.view)
    )
    problem = read_problem(truth, guess, score_columns, options)
    classes, scores, notices = problem.classes, None, problem.notices
    if matrix is not None:
        with_top = len(problem.columns) > 2 and options.pos_label is None
        scores = snapshot(matrix, problem.columns, len(classes), problem.lone_negative, with_top)
        notices += two_values_notice(scores.values)
    return Predictions(
        classes,
        recode(truth.codes, classes.recoding(truth.values)),
        origin,
        predicted=guess and recode(guess.codes, classes.recoding(guess.values)),
        scores=scores,
        weights=None if weights is None else read_weights(weights),
        positions=positions,
        left_out=origin.length - len(truth.codes),
        notices=notices,
    )


def _factorize_all(columns: list[tuple[str, Any]], options: ClassOptions) -> list[Factor]:
    def read(column: tuple[str, Any]) -> Factor:
        name, values = column
        return from_one_hot(values, name, options.score_labels) or factorize(values, name)

    # Text is hashed without the GIL. Numbers already have every thread to themselves.
    first = columns[0][1]
    own = first if isinstance(first, pd.Series | np.ndarray) else as_foreign(first)
    is_text = str(getattr(own, "dtype", "")).lower().startswith(("str", "large_str", "object"))
    return in_parallel(read, columns, 4 * len(first) if is_text else 0)


def without_label(factor: Factor, ignored: Any) -> Factor:
    if ignored is None:
        return factor
    if is_collection(ignored):
        raise TypeError(
            f"ignore_label is one label, not {quoted(ignored)}. Replace others by None."
        )
    if twins := [value for value in factor.values if str(value) == str(ignored)]:
        check_one_type({"ignore_label": [plain_label(ignored)], "the data": twins})
    return factor.keeping(
        np.array([value != plain_label(ignored) for value in factor.values], bool)
    )


def _score_names(y_score: Any, matrix: Array) -> list[Any] | None:
    name = getattr(y_score, "name", None)
    names = column_names(y_score) or ([name] if isinstance(name, str) else [])
    # A column of vectors has one name, which is that of no class.
    return names if len(names) == matrix.shape[1] else None


def _score_matrix(y_score: Any) -> Array:
    scores = as_numbers(y_score, "y_score")
    if scores.ndim > 2 or 0 in scores.shape[1:]:
        raise ValueError(f"y_score has shape {scores.shape}. Pass (rows,) or (rows, classes).")
    return scores[:, None] if scores.ndim == 1 else scores


def read_weights(weights: Array) -> Array:
    copied = np.empty(len(weights))

    def copy(rows: slice) -> tuple[float, float]:
        copied[rows] = weights[rows]
        return copied[rows].min(), copied[rows].max()

    ranges = over_chunks(copy, len(copied))
    check_weight_range(np.min(ranges), np.max(ranges))
    return copied


def check_weight_range(low: float, high: float) -> None:
    if not 0 <= low <= high < np.inf:
        found = high if high == np.inf else low
        raise ValueError(f"sample_weight must be finite and not negative, but it holds {found}.")
    if high == 0:
        raise ValueError("sample_weight is zero in every row, which leaves nothing to count.")
