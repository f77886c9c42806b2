"""Per-row arguments, read into one snapshot. Every in-memory constructor comes through here."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .._core.chunks import Array, in_parallel, recode
from .alignment import check_length, index_of, shared_index
from .arrays import as_foreign, as_number_column, as_numbers, column_names
from .classes import Classes
from .codes import MAX_CLASSES, Factor
from .factorize import factorize
from .indicators import from_one_hot
from .model_output import check_not_several_arrays, unwrapped
from .problem import ClassOptions, Given, read_problem
from .reweighting import Reweighting
from .row_data import RowData, read_data
from .score_columns import ScoreColumns
from .score_forms import read_scores
from .scores import Scores
from .special_labels import without
from .weights import WeightKind, are_whole, read_weight_kind, read_weights

NO_TRUTH = "No row has a truth: all of y_true is missing, padding or ignore_label."


@dataclass(frozen=True, eq=False)
class Origin:
    """The caller's rows, including any that were left out."""

    length: int
    index: pd.Index | None = None
    data: RowData | None = None


@dataclass(frozen=True, eq=False)
class Predictions:
    """The rows that count. The code `len(classes)` stands for no prediction."""

    classes: Classes
    actual: Array
    origin: Origin
    predicted: Array | None = None
    scores: Scores | None = None
    weights: Array | None = None
    # Where these rows are among the caller's, unless they are all of them.
    positions: Array | None = None
    left_out: int = 0
    weight_kind: WeightKind = "repeats"
    # The predictions as they were given, where some are no class.
    answers: Factor | None = None
    given: Given = field(default_factory=Given)
    # Rows with the same value here are not independent.
    clusters: Factor | None = None
    # Set where `weights` include those for another class mix.
    reweighting: Reweighting | None = None

    def __len__(self) -> int:
        return len(self.actual)

    @cached_property
    def whole(self) -> bool:
        """Whether every count is a whole number."""
        return are_whole(self.weights)

    def with_weight_kind(self, given: Any) -> "Predictions":
        if self.reweighting:
            return self.observed().with_weight_kind(given).reweighted(self.reweighting.factors)
        weights, whole = self.weights, self.whole
        repeat_rows = whole and weights is not None and bool(weights.max() > 1)
        kind = read_weight_kind(given, whole, repeat_rows)
        return self if weights is None else replace(self, weight_kind=kind)

    def reweighted(self, factors: Array) -> "Predictions":
        """With each row's weight times its factor. To all else these are sampling weights."""
        weights, kind = self.weights, self.weight_kind
        return replace(
            self,
            weights=factors if weights is None else factors * weights,
            weight_kind="sampling" if kind else None,
            reweighting=Reweighting(factors, weights, kind),
        )

    @property
    def squares(self) -> Array | None:
        """What each row adds to a variance, where that is not its count."""
        if self.reweighting:
            return self.reweighting.squares
        return np.square(self.weights) if self.weight_kind == "sampling" else None  # type: ignore[arg-type]

    def observed(self) -> "Predictions":
        if (own := self.reweighting) is None:
            return self
        return replace(self, weights=own.weights, weight_kind=own.weight_kind, reweighting=None)

    def caller_positions(self, rows: Array) -> Array:
        return rows if self.positions is None else self.positions[rows]

    def own_rows(self, values: Array, name: str) -> Array:
        """These rows of an array that has a value for each of the caller's rows."""
        check_length(name, len(values), self.origin.length)
        return values if self.positions is None else values[self.positions]

    def check_index(self, values: Any, name: str) -> None:
        shared_index({"y_true": self.origin.index, name: index_of(values)})

    def take(self, rows: Array) -> "Predictions":
        return replace(
            self,
            actual=self.actual.take(rows),
            predicted=None if self.predicted is None else self.predicted.take(rows),
            scores=self.scores and self.scores.take(rows),
            weights=None if self.weights is None else self.weights.take(rows),
            answers=self.answers and replace(self.answers, codes=self.answers.codes[rows]),
            clusters=self.clusters and replace(self.clusters, codes=self.clusters.codes[rows]),
            reweighting=self.reweighting and self.reweighting.take(rows),
            positions=self.caller_positions(rows),
            left_out=0,
        )

    def recoded(self, new_code: Array, classes: Classes) -> "Predictions":
        return replace(
            self,
            classes=classes,
            actual=recode(self.actual, new_code),
            predicted=None if self.predicted is None else recode(self.predicted, new_code),
            scores=self.scores and self.scores.recoded(new_code),
        )


def read_aligned(
    lengths: list[int], y_true: Any, y_pred: Any, y_score: Any, sample_weight: Any, data: Any
) -> tuple[Array | None, Array | None, Origin]:
    """The scores, the weights and the rows' origin, once all are known to pair up by position.

    `lengths` are those of y_true and, if given, y_pred, which the caller has read.
    """
    length, *other_lengths = lengths
    if not length:
        raise ValueError("y_true has no rows.")
    matrix = None if y_score is None else score_matrix(y_score)
    weights = None if sample_weight is None else as_number_column(sample_weight, "sample_weight")
    row_data = None if data is None else read_data(data)
    for other_length in other_lengths:
        check_length("y_pred", other_length, length)
    for name, values in {"y_score": matrix, "sample_weight": weights, "data": row_data}.items():
        if values is not None:
            check_length(name, len(values), length)
    given = {"y_true": y_true, "data": data, "y_pred": y_pred, "y_score": y_score}
    if isinstance(data, Mapping):
        given |= {f"data[{name!r}]": column for name, column in data.items()}
    indexes = {name: index_of(values) for name, values in given.items()}
    index = shared_index({**indexes, "sample_weight": index_of(sample_weight)})
    return matrix, weights, Origin(length, index, row_data)


def read_predictions(
    y_true: Any, y_pred: Any, y_score: Any, sample_weight: Any, data: Any, options: ClassOptions
) -> Predictions:
    y_pred, y_score, options = unwrapped(y_pred, y_score, options)
    columns = [("y_true", y_true), *([] if y_pred is None else [("y_pred", y_pred)])]
    actual, *others = _factorize_all(columns, options)
    predicted = others[0] if others else None
    lengths = [len(factor.codes) for factor in (actual, *others)]
    matrix, weights, origin = read_aligned(lengths, y_true, y_pred, y_score, sample_weight, data)

    ignored = options.ignored(actual)
    actual, predicted = without(actual, ignored), predicted and without(predicted, ignored)
    positions = None
    if actual.codes.max() == len(actual.values):
        positions = np.flatnonzero(actual.codes != len(actual.values))
        if not len(positions):
            raise ValueError(NO_TRUTH)
        actual, predicted = actual.take(positions), predicted and predicted.take(positions)
        matrix = None if matrix is None else matrix[positions]
        weights = None if weights is None else weights[positions]

    score_columns = None
    if matrix is not None:
        width, names = matrix.shape[1], names_in(y_score) or []
        # A column of vectors has one name, which is that of no class.
        score_columns = ScoreColumns(width, names if len(names) == width else None, matrix.view)
    problem = read_problem(actual, predicted, score_columns, options)
    classes, scores = problem.classes, None
    labelled = predicted and recode(predicted.codes, classes.recoding(predicted.values))
    if matrix is not None:
        with_top = len(problem.columns) > 2 and options.pos_label is None
        scores = read_scores(matrix, problem, options.from_logits, names_in(y_score), with_top)
        scores, labelled = replace(scores, decisions=labelled), None
    first, second = (
        names_in(each) or [None] for each in (y_true, y_score if predicted is None else y_pred)
    )
    return Predictions(
        classes,
        recode(actual.codes, classes.recoding(actual.values)),
        origin,
        labelled,
        scores,
        weights=None if weights is None else read_weights(weights),
        positions=positions,
        left_out=origin.length - len(actual.codes),
        answers=predicted if problem.given.stray_answers else None,
        given=replace(problem.given, names=(first[0], second[0]), rows=len(actual.codes)),
    ).with_weight_kind(options.weight_kind)


def _factorize_all(columns: list[tuple[str, Any]], options: ClassOptions) -> list[Factor]:
    def read(column: tuple[str, Any]) -> Factor:
        name, values = column
        # Free answers may all differ, and `labels` keeps them from becoming classes.
        most = None if name == "y_pred" and options.labels is not None else MAX_CLASSES
        return from_one_hot(values, name, options.score_labels) or factorize(values, name, most)

    # Text is hashed without the GIL. Numbers already have every thread to themselves.
    first = columns[0][1]
    own = first if isinstance(first, pd.Series | np.ndarray) else as_foreign(first)
    is_text = str(getattr(own, "dtype", "")).lower().startswith(("str", "large_str", "object"))
    return in_parallel(read, columns, 4 * len(first) if is_text else 0)


def names_in(values: Any) -> list[Any] | None:
    name = getattr(values, "name", None)
    return column_names(values) or ([name] if isinstance(name, str) else None)


def score_matrix(y_score: Any) -> Array:
    check_not_several_arrays(y_score, "y_score")
    scores = as_numbers(y_score, "y_score")
    if scores.ndim > 2 or 0 in scores.shape[1:]:
        raise ValueError(f"y_score has shape {scores.shape}. Pass (rows,) or (rows, classes).")
    return scores[:, None] if scores.ndim == 1 else scores
