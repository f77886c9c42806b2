"""Matching: how closely a box must overlap a truth, and the stops of one class's threshold."""

from itertools import takewhile

import numpy as np

from ..._model.evaluation import Evaluation
from ..._model.score_frames import mean_average_precision
from ..contract import Feature, Setting, own_on_wire
from ..packing import Json, rates
from ..stops import slider_stops, stops_payload
from ..view import View
from .metrics import metrics_of


def _has_ranking(evaluation: Evaluation) -> bool:
    return evaluation.unit.has_background and evaluation.source.scoring is not None


def _scene(view: View) -> Json:
    shown = takewhile(_has_ranking, filter(None, [view.evaluation, view.rival]))
    return {"meanAps": rates(list(map(mean_average_precision, shown)))}


def _along(view: View, code: int | None, fixed: Json) -> Json:
    """The stops of a class's threshold, or of the shared one, while the others stay `fixed`.

    A box that is dropped can free a truth for another class, so the browser cannot compose these.
    """
    evaluation, metrics = view.evaluation, metrics_of(view)
    each = np.full(
        len(evaluation.classes) + 1, np.nan if code is None else float(fixed["threshold"])
    )
    for own, threshold in fixed["thresholds"].items():
        each[int(own)] = float(threshold)
    each[-1 if code is None else code] = np.nan
    thresholds = slider_stops(view, metrics)
    tables = evaluation.source.tables_along(evaluation.rule, each, thresholds)
    return {"stops": stops_payload(evaluation, metrics, thresholds, tables)}


def _saved(view: View) -> list[Json]:
    """With weights, two tables that differ by one box would give its image's away."""
    whole = view.whole
    if not whole.unit.has_background or not whole.own_thresholds or whole.source.weighted:
        return []
    return [
        {
            "ask": "along",
            "with": {"code": None, "fixed": {"threshold": 0, "thresholds": own_on_wire(whole)}},
        }
    ]


FEATURE = Feature(
    {
        "iou": Setting(
            lambda view: view.whole.source.iou,
            lambda view, iou: view.with_each(lambda run: run.with_iou(iou)),
        )
    },
    scene=_scene,
    answers={"along": _along},
    saved=_saved,
)
