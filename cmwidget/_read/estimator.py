"""What a fitted scikit-learn style classifier says about some rows."""

from collections.abc import Iterator
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from .._core.chunks import Array, recode
from .arrays import as_numbers, is_sparse
from .classes import Classes
from .codes import plain_label
from .factorize import factorize
from .predictions import Predictions, read_predictions
from .problem import ClassOptions

SCORE_METHODS = ("predict_proba", "decision_function")
_BOOSTER_SCORES = {"xgboost": "predict(xgboost.DMatrix(X))", "lightgbm": "predict(X)"}
_SCORES_DISAGREE = (
    "No threshold on this classifier’s scores makes its own predictions, so those are shown. "
    "To threshold its probabilities anyway, pass threshold=0.5."
)


def check_is_fitted(estimator: Any) -> None:
    if hasattr(estimator, "classes_"):
        return
    kind = type(estimator)
    call = _BOOSTER_SCORES.get(kind.__module__.partition(".")[0])
    if call and kind.__name__ == "Booster":
        raise TypeError(
            f"A Booster does not know its classes. Use ConfusionMatrix(y, y_score=booster.{call})."
        )
    raise TypeError(f"{kind.__name__} has no classes_. Pass a classifier that has been fitted.")


def own_pos_label(estimator: Any) -> Any:
    final = final_step(estimator)
    # A tuned classifier keeps its positive class only in its scorer.
    scorer_options = getattr(getattr(final, "scoring", None), "_kwargs", {})
    return getattr(final, "pos_label", scorer_options.get("pos_label"))


def read_estimator(
    estimator: Any,
    X: Any,
    y: Any,
    sample_weight: Any,
    data: Any,
    options: ClassOptions,
    has_threshold: bool,
) -> Predictions:
    """The rows with the first kind of scores that can make the decisions of `predict`, or none.

    A caller who `has_threshold` means the usual scores, whatever `predict` does.
    """
    classes = [plain_label(value) for value in estimator.classes_]
    y_pred, final = estimator.predict(X), final_step(estimator)
    own = factorize(y_pred, "predict(X)")
    threshold = getattr(final, "best_threshold_", getattr(final, "threshold", None))
    if data is None and not is_sparse(X) and getattr(X, "ndim", 1) <= 2:
        data = X
    places = Classes(tuple(classes)).recoding(own.values)
    for method, matrix in _scores(estimator, X, len(classes), options.from_logits):
        if (has_threshold and len(classes) == 2) or _can_decide(
            final, method, matrix, places[own.codes]
        ):
            named = replace(options, score_labels=classes)
            rows = read_predictions(y, None, matrix, sample_weight, data, named)
            assert rows.scores is not None
            scores = replace(
                rows.scores,
                scoring=replace(rows.scores.scoring, method=method),
                decisions=recode(rows.own_rows(own.codes, "X"), rows.classes.recoding(own.values)),
                own_threshold=float(threshold) if isinstance(threshold, Real) else None,
                known_top=None,
            )
            return replace(rows, scores=scores)
    rows = read_predictions(
        y, y_pred, None, sample_weight, data, replace(options, known=(*classes,))
    )
    if len(classes) != 2 or not hasattr(estimator, "predict_proba"):
        return rows
    return replace(rows, given=replace(rows.given, notices=(_SCORES_DISAGREE,)))


def both_margins(margin: Array, as_logits: bool) -> Array:
    """A column for each of two classes, from the second one's margin."""
    # As in scikit-learn, the first class's margin is minus the second's.
    return np.column_stack([0 * margin if as_logits else -margin, margin])


def _scores(
    estimator: Any, X: Any, class_count: int, as_logits: bool
) -> Iterator[tuple[str, Array]]:
    # A threshold classifier's threshold is in the units of the method that it names.
    named = getattr(final_step(estimator), "response_method", None)
    for method in dict.fromkeys([named, *SCORE_METHODS]):
        if method in SCORE_METHODS[as_logits:] and hasattr(estimator, method) and class_count > 1:
            matrix = as_numbers(getattr(estimator, method)(X), "y_score")
            if matrix.ndim == 1:
                matrix = both_margins(matrix, as_logits)
            if matrix.shape[1] == class_count:
                yield method, matrix


def _can_decide(estimator: Any, method: str, matrix: Array, predicted: Array) -> bool:
    """`predicted` has the column of each row's predicted class."""
    if matrix.shape[1] == 2:
        lead = matrix[:, 1] - matrix[:, 0]
        return bool(
            lead[predicted == 0].max(initial=-np.inf) < lead[predicted == 1].min(initial=np.inf)
        )
    # One-against-one margins are for pairs of classes, of which three classes have three.
    settings = estimator.get_params().items() if hasattr(estimator, "get_params") else ()
    by_pairs = any(
        name.endswith("decision_function_shape") and shape == "ovo" for name, shape in settings
    )
    return (
        method != "decision_function"
        or not by_pairs
        or bool((matrix.argmax(axis=1) == predicted).all())
    )


def final_step(estimator: Any) -> Any:
    if hasattr(estimator, "best_estimator_"):
        return final_step(estimator.best_estimator_)
    return final_step(estimator.steps[-1][1]) if hasattr(estimator, "steps") else estimator
