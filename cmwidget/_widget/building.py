"""A widget's arguments, read into runs and a first view."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from .._api.confusion_matrix import ConfusionMatrix
from .._core.messages import quoted
from .._model.combining import on_same_classes
from .._model.pairing import check_alike, may_be_same_rows
from .._model.run import Run
from .._read.images import Images
from .._read.model_output import check_not_a_result, holds_records
from .view import Runs


def ready_runs(first: Any) -> Runs | None:
    """The runs of a model, or of models by name. None for anything else."""
    models = first if isinstance(first, Mapping) else {None: first}
    if not models or not all(isinstance(model, ConfusionMatrix) for model in models.values()):
        return None
    return {name: model._run for name, model in models.items()}


def each_by_name(y_pred: Any, y_score: Any, make: Callable[[Any, Any], Any]) -> dict[Any, Any]:
    """`make` of the predictions and scores, or of each model's where they come by name."""
    for given in (y_pred, y_score):
        check_not_a_result(given, "y_score")
    if not isinstance(y_pred, Mapping) and not isinstance(y_score, Mapping):
        return {None: make(y_pred, y_score)}
    if not all(isinstance(given, Mapping | None) for given in (y_pred, y_score)):
        raise TypeError("With models by name, y_pred and y_score are each a dict or left out.")
    y_pred, y_score = y_pred or {}, y_score or {}
    return {name: make(y_pred.get(name), y_score.get(name)) for name in {**y_pred, **y_score}}


def for_scores(options: dict[str, Any], y_pred: Any, y_score: Any) -> dict[str, Any]:
    """Without the options on scores for a model that has none, beside others that do."""
    has_scores = y_score is not None or holds_records(y_pred)
    return options if has_scores else options | {"score_labels": None, "from_logits": False}


def aligned(runs: Runs) -> Runs:
    """Named, and on the same classes, with the first one's order and positive class."""
    if list(runs) == [None]:
        return runs
    if not runs or not all(isinstance(name, str) for name in runs):
        raise ValueError(f"Models are named by text, but the names are {quoted(list(runs))}.")
    first, *others = runs.values()
    for other in others:
        check_alike(first.source, other.source)
    first, *others = on_same_classes([first, *others])
    label = first.choices.positive

    def like_first(run: Run) -> Run:
        can_follow = run.source.classes.codes.get(label) in run.source.positive_choices
        run = run.with_positive(label) if can_follow else run
        return run.choosing(order=first.choices.order)

    return {
        name: replace(run, subject=replace(run.subject, model=name or ""))
        for name, run in zip(runs, [first, *map(like_first, others)], strict=True)
    }


def pictures_for(images: Any, runs: Runs) -> dict[str | None, Images]:
    """Images by the name of their run, or else those of the first. Runs on its rows share them."""
    if images is None:
        return {name: run.source.images for name, run in runs.items() if run.source.images}
    is_by_name = isinstance(images, Mapping)
    if is_by_name and next(iter(runs.values())).source.unit.holder:
        is_by_name = set(images) <= set(runs)
    named = images if is_by_name else {next(iter(runs)): images}
    if unknown := [name for name in named if name not in runs]:
        raise ValueError(f"images has {quoted(unknown[0])}, which names no model.")
    found = {name: runs[name].source.read_images(each) for name, each in named.items()}
    return {
        name: each
        for name, run in runs.items()
        for owner, each in found.items()
        if name == owner or (name not in found and may_be_same_rows(runs[owner].whole, run.whole))
    }
