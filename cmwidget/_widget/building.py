"""A widget's arguments, read into models."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from .._api.confusion_matrix import ConfusionMatrix
from .._inputs.arrays import column_names
from .._inputs.costs import NamedCosts
from .._inputs.images import Images, read_images
from .._inputs.indicators import has_columns
from .._inputs.messages import quoted
from .._inputs.model_output import check_not_a_result
from .._inputs.predictions import Predictions
from .._inputs.score_columns import are_default_names
from .._model.evaluation import Evaluation
from .._sources.in_memory import InMemory
from .._sources.same_rows import why_rows_differ, with_columns_of
from .rebuilding import Models, comparable

MODEL_OPTIONS = [*inspect.signature(ConfusionMatrix.__init__).parameters][3:]
# This applies to the view once it stands, since it may keep another positive class.
MODEL_OPTIONS.remove("threshold")


def is_ready(first: Any) -> bool:
    """Whether the first argument is a model, or models by name."""
    models = first.values() if isinstance(first, Mapping) else [first]
    return bool(models) and all(isinstance(model, ConfusionMatrix) for model in models)


def is_by_name(given: Any) -> bool:
    check_not_a_result(given, "y_score")
    return isinstance(given, Mapping)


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
    if not is_by_name(y_pred) and not is_by_name(y_score):
        return ConfusionMatrix(y_true, y_pred, **options)
    if not all(isinstance(given, Mapping | None) for given in (y_pred, y_score)):
        raise TypeError("With models by name, y_pred and y_score are each a dict or left out.")
    y_pred, y_score = y_pred or {}, y_score or {}
    names = list(dict.fromkeys([*y_pred, *y_score]))

    def build(name: str) -> ConfusionMatrix:
        own = {**options, "y_score": y_score.get(name)}
        if name not in y_score:
            own |= {"score_labels": None, "from_logits": False}
        return ConfusionMatrix(y_true, y_pred.get(name), **own)

    return {name: build(name) for name in names}


def as_evaluations(models: Any) -> Models:
    if not all(isinstance(model, ConfusionMatrix) for model in _each(models)):
        raise TypeError("Multilabel input needs a widget of its own, with one model.")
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


def lacks_names(y_score: Any) -> bool:
    return all(are_default_names(column_names(each) or []) for each in _each(y_score))


def build_like(old: Evaluation, y_true: Any, y_pred: Any, options: dict[str, Any]) -> Any:
    """Models of a new batch, read as the last one was."""
    y_score, scoring = options.get("y_score"), old.source.scoring
    kept = {"ignore_label": old.options.ignore_label, "zero_division": old.zero_division}
    kept["weight_kind"] = old.options.weight_kind
    if y_score is not None:
        kept["from_logits"] = old.options.from_logits
    is_unnamed = y_score is not None and lacks_names(y_score)
    if is_unnamed:
        kept["score_labels"] = old.options.score_labels
    # A lone column is the positive class's only where the last one was too.
    is_lone = y_score is not None and not any(map(has_columns, _each(y_score)))
    is_chosen = not old.assumed and (not is_lone or (scoring and len(scoring.columns) == 1))
    chosen = {"labels": old.options.labels, "pos_label": old.pos_label if is_chosen else None}
    # The batch may lack some of the classes, or have others altogether.
    lacking = {"labels": old.labels}
    if is_unnamed and scoring and not is_lone:
        lacking = {"score_labels": [old.classes.values[code] for code in scoring.columns]}
    errors = []
    for more in (chosen, chosen | lacking, {}):
        try:
            return build_models(y_true, y_pred, kept | more | options)
        except (ValueError, TypeError) as error:
            errors.append(error)
    raise errors[0]


def _each(given: Any) -> list[Any]:
    return list(given.values()) if isinstance(given, Mapping) else [given]


def on_rows_of(models: Models, old: Evaluation, given: set[str]) -> tuple[Models, bool]:
    """The models with the weights, data and amounts of `old`, if its truth is theirs."""
    sources = [old.source, *(each.source for each in models.values())]
    earlier, *rows = (each.predictions for each in sources if isinstance(each, InMemory))
    if len(rows) < len(models) or why_rows_differ(rows[0], earlier):
        if old.source.weighted and "sample_weight" not in given:
            raise ValueError(
                "These are other rows than before, and those had weights. Pass sample_weight for "
                "the new rows, or sample_weight=None to count each once."
            )
        return models, False

    def carried(new: Evaluation, own: Predictions) -> Evaluation:
        new = replace(new, source=InMemory(with_columns_of(own, earlier, given)))
        amounts = isinstance(old.costs, NamedCosts) and old.costs.per_row
        return new.with_costs(old.given_costs) if amounts and "costs" not in given else new

    return dict(zip(models, map(carried, models.values(), rows), strict=True)), True
