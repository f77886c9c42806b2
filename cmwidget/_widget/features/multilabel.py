"""The list of labels beside the table of one of them, or of all pooled."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..._core.chunks import Array
from ..._export.numbers import rounded_rates
from ..._metrics.metric import Metric
from ..._metrics.registry import USUAL_AVERAGES, find_metric, per_class_metrics
from ..._model.label_frames import label_errors
from ..contract import Feature, Shown, here, item, own_on_wire
from ..packing import Json, number, pack, rates
from ..stops import packed_metrics
from ..view import View
from .classes import names_of
from .intervals import MOST_SAVED, packed_bounds
from .metrics import averages_for
from .per_class import own_thresholds, set_own_thresholds

_MOST_MIX_UPS = 20
_PER_ROW = ("precision", "recall", "f1")


def label_metrics(view: View) -> tuple[Metric, ...]:
    overall = [find_metric("n"), *USUAL_AVERAGES, *averages_for(view.whole.unit)]
    return tuple(dict.fromkeys([*per_class_metrics(), *view.table.shown_metrics, *overall]))


def label_stops(view: View, thresholds: Array | None) -> Json:
    """Each label's metrics at these shared thresholds, or else as the model is."""
    own = view.evaluation
    source: Any = own.source
    counts = own.counts if thresholds is None else source.counts_at(thresholds, own.cut, own.counts)
    at = np.array([view.table.whole.threshold], float) if thresholds is None else thresholds
    return {"thresholds": pack(at), "metrics": packed_metrics(label_metrics(view), counts)}


def rival_labels(view: View) -> Json | None:
    if view.detail is None or view.rival is None:
        return None
    metrics = packed_metrics(label_metrics(view), view.rival.counts)
    return {"thresholds": pack([np.nan]), "metrics": metrics}


def _intervals(view: View) -> Json:
    per_row = [find_metric(f"samples_{name}") for name in _PER_ROW]
    return packed_bounds(view.evaluation, [*label_metrics(view), *per_row])


def _saved(view: View) -> list[Json]:
    if view.detail is None:
        return []
    saved = [
        {"ask": name, "settings": here(view.detail)} for name in ("mix_ups", "label_intervals")
    ]
    if len(view.whole.classes) > MOST_SAVED and not view.detail.looks.get("show_intervals"):
        saved[1] = {"ask": "label_intervals", "error": "This page was saved without intervals."}
    return saved


def label_state(view: View) -> Json:
    """What changes too often to be part of the scene."""
    whole = view.whole
    return {
        "order": whole.order.tolist(),
        "sharedThreshold": number(whole.threshold),
        "ownThresholds": own_on_wire(whole),
    }


def _open_label(view: View, shown: Shown, code: int | None) -> View:
    return replace(view, selected_class=None if code is None else item(shown.labels, code))


def _reset_label(view: View, shown: Shown, code: int) -> View:
    label = item(shown.labels, code)
    return set_own_thresholds(
        view, {each: at for each, at in own_thresholds(view).items() if each != label}
    )


def _order_labels(view: View, shown: Shown, codes: list[int]) -> View:
    labels = (item(shown.labels, code) for code in codes)
    return view.with_run(
        view.run.with_order([each for each in labels if each in view.whole.classes])
    )


def _mix_ups(view: View) -> Json:
    whole, errors = view.evaluation, label_errors(view.evaluation)
    pairs = np.column_stack(errors.mix_ups())
    if view.selected_class is not None:
        pairs = pairs[(pairs[:, :2] == whole.classes.codes[view.selected_class]).any(axis=1)]
    means = {}
    for name in _PER_ROW:
        metric = find_metric(f"samples_{name}")
        means[name] = rates(now := metric.of(whole.counts))[0]
        if view.rival:
            change = rounded_rates(now) - rounded_rates(metric.of(view.rival.counts))
            means[f"change of {name}"] = rates(change)[0]
    return {"rows": means, "pairs": pairs[:_MOST_MIX_UPS].tolist()}


def _scene(view: View) -> Json:
    if view.detail is None:
        return {"multilabel": None}
    classes = view.whole.classes
    return {"multilabel": {**names_of(classes), "opened": classes.codes.get(view.selected_class)}}


FEATURE = Feature(
    scene=_scene,
    answers={"mix_ups": _mix_ups, "label_intervals": _intervals},
    commands={
        "open_label": _open_label,
        "reset_label": _reset_label,
        "order_labels": _order_labels,
    },
    saved=_saved,
    of_model=True,
)
