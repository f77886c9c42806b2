"""A widget's arguments, read into models."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from .._api.confusion_matrix import ConfusionMatrix
from .._inputs.images import Images, read_images
from .._inputs.messages import check_keywords, quoted
from .._model.evaluation import Evaluation
from .._sources.in_memory import InMemory
from .rebuilding import Models, comparable

MODEL_OPTIONS = [*inspect.signature(ConfusionMatrix.__init__).parameters][3:]


def is_ready(first: Any) -> bool:
    """Whether the first argument is a model, or models by name."""
    models = first.values() if isinstance(first, Mapping) else [first]
    return bool(models) and all(isinstance(model, ConfusionMatrix) for model in models)


def each_by_name(given: Any, make: Callable[[Any], Any]) -> Any:
    """`make` of the value, or of each in a dict by model name."""
    return (
        {name: make(each) for name, each in given.items()}
        if isinstance(given, Mapping)
        else make(given)
    )


def build_models(y_true: Any, y_pred: Any, options: dict[str, Any]) -> Any:
    """A model, or a dict of them where predictions or scores come by model name."""
    y_score = options.get("y_score")
    if not isinstance(y_pred, Mapping) and not isinstance(y_score, Mapping):
        return ConfusionMatrix(y_true, y_pred, **options)
    if not all(isinstance(given, Mapping | None) for given in (y_pred, y_score)):
        raise TypeError("With models by name, y_pred and y_score are each a dict or left out.")
    y_pred, y_score, threshold = y_pred or {}, y_score or {}, options.get("threshold")
    names = list(dict.fromkeys([*y_pred, *y_score]))
    if isinstance(threshold, Mapping):
        check_keywords(threshold, list(y_score))

    def build(name: str) -> ConfusionMatrix:
        own = {**options, "y_score": y_score.get(name)}
        own["threshold"] = threshold.get(name) if isinstance(threshold, Mapping) else threshold
        if name not in y_score:
            own |= {"threshold": None, "score_labels": None}
        return ConfusionMatrix(y_true, y_pred.get(name), **own)

    return {name: build(name) for name in names}


def as_evaluations(models: Any) -> Models:
    if not isinstance(models, Mapping):
        return {None: models._evaluation}
    if not models or not all(isinstance(name, str) for name in models):
        raise ValueError(f"Models are named by text, but the names are {quoted(list(models))}.")
    return comparable({name: model._evaluation for name, model in models.items()})


def images_for(images: Any, evaluation: Evaluation) -> Images | None:
    if images is None:
        return None
    if not isinstance(evaluation.source, InMemory):
        raise ValueError("images needs a model whose rows are in memory.")
    rows = evaluation.source.predictions
    rows.check_index(images, "images")
    return read_images(images, rows.origin.length)


def build_like(old: Evaluation, y_true: Any, y_pred: Any, options: dict[str, Any]) -> Any:
    """Models of a new batch, read as the last one was."""
    earlier = old.options
    kept = {"ignore_label": earlier.ignore_label, "zero_division": old.zero_division}
    if options.get("y_score") is not None:
        kept["score_labels"] = earlier.score_labels
    classes = {"labels": earlier.labels, "pos_label": earlier.pos_label}
    if any(value is not None for value in classes.values()):
        try:
            return build_models(y_true, y_pred, kept | classes | options)
        except (ValueError, TypeError):
            pass  # The batch has other classes. If it is at fault itself, it fails again below.
    return build_models(y_true, y_pred, kept | options)
