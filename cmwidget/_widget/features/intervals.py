"""Confidence intervals, and the kind of weight that they depend on."""

from collections.abc import Iterable

import numpy as np

from ..._metrics.metric import Metric
from ..._model.evaluation import Evaluation
from ..._model.uncertainty import bounds_by_metric, check_counts_are_rows
from ..contract import CONFIDENCE, Feature, Setting, choice, here
from ..packing import Json, pack_metric
from ..view import View
from .metrics import metrics_of

# Those of more classes take seconds, so a page has them only if they are shown.
MOST_SAVED = 2000


def _intervals(view: View) -> Json:
    """Where labels are pooled, the figures on screen are the labels' own."""
    return {} if view.labels else packed_bounds(view.shown.evaluation, metrics_of(view))


def packed_bounds(evaluation: Evaluation, metrics: Iterable[Metric]) -> Json:
    check_counts_are_rows(evaluation)
    listed = {metric.name: metric for metric in metrics if metric.sentence}
    bounds = bounds_by_metric(evaluation, list(listed.values()), CONFIDENCE)
    return {name: pack_metric(listed[name], np.array(pair)) for name, pair in bounds.items()}


def _scene(view: View) -> Json:
    source = view.judged.evaluation.source
    own = source.observed
    return {
        "weights": None if not own.weighted else "whole" if own.whole else "fractional",
        "isClustered": source.is_clustered,
        "isWhole": bool(source.whole),
    }


def _saved(view: View) -> list[Json]:
    if len(view.whole.classes) <= MOST_SAVED or view.looks.get("show_intervals"):
        at = here(view) if view.step is None else {}
        return [{"ask": "intervals", "settings": at | {"step": view.step}}]
    return [{"ask": "intervals", "error": "This page was saved without intervals."}]


FEATURE = Feature(
    {
        "weight_kind": Setting(
            lambda view: view.whole.weight_kind,
            lambda view, kind: view.with_each(lambda run: run.with_weight_kind(kind)),
            of_model=True,
        ),
        "show_intervals": choice("show_intervals", (False, True)),
    },
    scene=_scene,
    answers={"intervals": _intervals},
    saved=_saved,
)
