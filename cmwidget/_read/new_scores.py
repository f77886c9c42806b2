"""Scores that come after a model was built, read as its own were."""

from dataclasses import replace
from typing import Any

import narwhals.stable.v2 as nw

from .._core.chunks import Array
from .._core.messages import listed
from .arrays import as_foreign, column_names
from .classes import Classes
from .estimator import both_margins
from .model_output import unwrapped
from .multilabel import of_presence
from .predictions import names_in, score_matrix
from .problem import ClassOptions
from .score_columns import (
    KnownClasses,
    ScoreColumns,
    are_default_names,
    check_lone_name,
    match_columns,
)
from .score_forms import as_differences, as_probabilities, without_empty_rows
from .scores import Scores, Scoring, snapshot


def read_new_scores(
    y_score: Any, y_pred: Any, like: Scoring, classes: Classes, options: ClassOptions
) -> tuple[Any, Scores]:
    """With the labels that were given, or that the records hold."""
    y_pred, y_score, _ = unwrapped(
        y_pred, of_presence(y_score) if like.stacked else y_score, options
    )
    matrix = _in_order(_own_columns(y_score, like.names), like, classes)
    width = 1 if like.stacked else matrix.shape[1]
    if like.transform == "from_logits":
        matrix = as_probabilities(matrix, width)
    if not len(matrix):
        return y_pred, Scores(matrix.astype(float), like, len(classes), False)
    scores = snapshot(matrix, list(like.columns), len(classes))
    if like.skips_empty_rows:
        scores = without_empty_rows(scores)
    if like.transform == "difference":
        scores = snapshot(as_differences(scores), list(like.columns), len(classes))
    return y_pred, replace(scores, scoring=replace(like, precision=scores.scoring.precision))


def _own_columns(y_score: Any, names: tuple[Any, ...]) -> Any:
    """Of a frame that has the model's score columns, only those, in the model's order."""
    if not names or not set(names) <= set(column_names(y_score) or ()):
        return y_score
    frame = as_foreign(y_score)
    return frame.select(names).to_native() if isinstance(frame, nw.DataFrame) else y_score[[*names]]


def _in_order(y_score: Any, like: Scoring, classes: Classes) -> Array:
    matrix, names = score_matrix(y_score), names_in(y_score) or []
    scored = [classes.values[code] for code in like.stacked or like.columns]
    if matrix.shape[1] == 1 and like.method == "decision_function" and len(scored) == 2:
        return both_margins(matrix, bool(like.transform))
    if matrix.shape[1] != (width := max(1, len(scored))):
        needed = f"a column for each of {listed(scored)}" if width > 1 else "one column"
        raise ValueError(f"y_score has shape {matrix.shape}, and this model takes {needed}.")
    if len(names) != width or tuple(names) == like.names or are_default_names(names, scored):
        return matrix
    if width == 1:
        if like.lone_negative is not None and not like.stacked:
            check_lone_name(names, scored[0], classes.values[like.lone_negative])
        return matrix
    known = KnownClasses(scored, scored, [])
    given = match_columns(ScoreColumns(width, names, matrix.view), known, None)
    return matrix[:, [given.index(label) for label in scored]]
