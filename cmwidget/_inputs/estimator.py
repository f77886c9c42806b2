"""What a fitted scikit-learn style classifier says about some rows."""

from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from .._chunks import recode
from .arrays import as_numbers, is_sparse
from .factor import plain_label
from .factorize import factorize
from .predictions import Predictions, read_predictions
from .problem import ClassOptions

SCORE_METHODS = ("predict_proba", "decision_function")


@dataclass(frozen=True)
class Response:
    """`y_score` has a column for each class in `classes`, or is None if there are no scores."""

    classes: list[Any]
    y_pred: Any
    y_score: Any
    margins: bool
    own_threshold: float | None
    own_pos_label: Any


def ask_estimator(estimator: Any, X: Any) -> Response:
    if not hasattr(estimator, "classes_"):
        raise TypeError(
            f"{type(estimator).__name__} has no classes_. Pass a classifier that has been fitted."
        )
    classes = [plain_label(value) for value in estimator.classes_]
    final = _final_step(estimator)
    # A threshold classifier's threshold is in the units of the method that it names.
    named = getattr(final, "response_method", None)
    methods = [name for name in (named, *SCORE_METHODS) if name in SCORE_METHODS]
    method = next((name for name in methods if hasattr(estimator, name)), None)
    if method == "decision_function" and _is_one_against_one(final, len(classes)):
        method = None
    scores = None if method is None else as_numbers(getattr(estimator, method)(X), "y_score")
    if scores is not None and scores.ndim == 1:
        # As in scikit-learn, the first class's margin is the second's with its sign changed.
        scores = np.column_stack([-scores, scores])
    threshold = getattr(final, "best_threshold_", getattr(final, "threshold", None))
    return Response(
        classes,
        estimator.predict(X),
        scores if len(classes) > 1 else None,
        method == "decision_function",
        float(threshold) if isinstance(threshold, Real) else None,
        _own_pos_label(final),
    )


def _final_step(estimator: Any) -> Any:
    if hasattr(estimator, "best_estimator_"):
        return _final_step(estimator.best_estimator_)
    return _final_step(estimator.steps[-1][1]) if hasattr(estimator, "steps") else estimator


def _is_one_against_one(estimator: Any, class_count: int) -> bool:
    """Such margins have a column for each pair of classes, not for each class."""
    return class_count > 2 and getattr(estimator, "decision_function_shape", None) == "ovo"


def _own_pos_label(estimator: Any) -> Any:
    # A tuned classifier keeps its positive class only in its scorer.
    scorer_options = getattr(getattr(estimator, "scoring", None), "_kwargs", {})
    return getattr(estimator, "pos_label", scorer_options.get("pos_label"))


def features_as_data(X: Any) -> Any:
    """The features, where they are something that a person can read beside a row."""
    return None if is_sparse(X) or getattr(X, "ndim", 1) > 2 else X


def read_response(
    response: Response, y: Any, sample_weight: Any, data: Any, options: ClassOptions
) -> Predictions:
    if response.y_score is None:
        labels = response.classes if options.labels is None else options.labels
        ordered = replace(options, labels=labels)
        return read_predictions(y, response.y_pred, None, sample_weight, data, ordered)
    named = replace(options, score_labels=response.classes)
    rows = read_predictions(y, None, response.y_score, sample_weight, data, named)
    assert rows.scores is not None
    own = factorize(response.y_pred, "predict(X)")
    scores = replace(
        rows.scores,
        scoring=replace(rows.scores.scoring, margins=response.margins),
        decisions=recode(rows.own_rows(own.codes, "X"), rows.classes.recoding(own.values)),
        own_threshold=response.own_threshold,
    )
    # A tree's scores may well be 0 and 1, and the caller passed no y_score to be warned about.
    notices = [notice for notice in rows.notices if not notice.startswith("y_score holds")]
    return replace(rows, scores=scores, notices=notices)
