"""The widget for rows that have several labels."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .._api.confusion_matrix import ConfusionMatrix
from .._api.multilabel_matrix import OPTIONS, MultilabelMatrix
from .._inputs.classes import label_list
from .._inputs.messages import check_keywords
from .._metrics.metric import Metric
from .._model.multilabel import MultilabelEvaluation
from .._payload.multilabel import (
    label_metrics,
    label_scene,
    label_stops,
    mix_ups_payload,
    shared_stops,
)
from .._payload.packing import Json, number
from .._payload.spacing import Spacing
from .._payload.stops import evened_slider
from .building import lacks_names
from .face import HOST_OPTIONS, ModelWidget, taken
from .saving import answered
from .setting import Setting, optional
from .settings import AS_NUMBER, SETTINGS, item
from .view import USUAL_METRICS
from .widget import ConfusionMatrixWidget


@dataclass(frozen=True, eq=False)
class LabelView:
    evaluation: MultilabelEvaluation
    opened: int | None = None
    shown_metrics: tuple[Metric, ...] = USUAL_METRICS
    looks: dict[str, Any] = field(default_factory=dict)

    def label(self, code: int) -> Any:
        return item(self.evaluation.classes.values, code)

    def code(self, label: Any) -> int:
        return self.evaluation.classes.code(label, "selected_class")

    def at(self, threshold: Any) -> "LabelView":
        return replace(self, evaluation=self.evaluation.at(threshold))

    def ordered(self, labels: Any) -> "LabelView":
        old = self.evaluation
        order = old.classes.order(label_list(labels, "labels"), old.order.tolist())
        return replace(self, evaluation=replace(old, order=order))


_SETTINGS: dict[str, Setting[Any]] = {
    "thresholds": Setting(
        lambda view: {
            view.label(code): own for code, own in view.evaluation.own_thresholds.items()
        },
        lambda view, own: replace(view, evaluation=replace(view.evaluation, own_thresholds={})).at(
            dict(own)
        ),
        synced=False,
    ),
    "threshold": Setting(lambda view: view.evaluation.threshold, LabelView.at, **AS_NUMBER),
    "labels": Setting(
        lambda view: view.evaluation.labels,
        LabelView.ordered,
        lambda view, labels: view.evaluation.order.tolist(),
        lambda view, codes: list(map(view.label, codes)),
        by_place=True,
    ),
    "selected_class": Setting(
        lambda view: optional(LabelView.label)(view, view.opened),
        lambda view, label: replace(view, opened=optional(LabelView.code)(view, label)),
        optional(LabelView.code),
        optional(LabelView.label),
        by_place=True,
    ),
    **{name: SETTINGS[name] for name in ("shown_metrics", "theme", "score_axis")},
}


def _model_of(y_true: Any, y_pred: Any, options: dict[str, Any]) -> MultilabelEvaluation:
    check_keywords(options, [*OPTIONS, *_SETTINGS, *HOST_OPTIONS])
    if not isinstance(y_true, MultilabelMatrix):
        return MultilabelMatrix(y_true, y_pred, **taken(options, OPTIONS))._evaluation
    check_keywords(options, [*_SETTINGS, *HOST_OPTIONS])
    return y_true._evaluation


def _kind_of_scores(evaluation: MultilabelEvaluation) -> bool | None:
    scores = evaluation.labelled.rows.scores
    return scores and scores.scoring.are_probabilities


class MultilabelWidget(ModelWidget[LabelView]):
    """A list of labels, each of which opens as an ordinary binary widget, `detail`.

    `ConfusionMatrixWidget` returns one for multilabel input. `threshold` is shared by all
    labels but those in `thresholds`, which a drag in the opened label adds to.
    """

    _settings = _SETTINGS
    _answers = {  # noqa: RUF012
        "mix_ups": lambda widget, view: mix_ups_payload(view.evaluation, view.opened),
        "stops": lambda widget, view: widget._every_stop(),
    }

    def __init__(self, y_true: Any, y_pred: Any = None, **options: Any) -> None:
        view = LabelView(_model_of(y_true, y_pred, options))
        host_options = taken(options, HOST_OPTIONS)
        view = self._with_settings(view, options)
        self._forget()
        # Made now and reused, since marimo lets only a running cell make a widget.
        self._detail = ConfusionMatrixWidget(ConfusionMatrix._of(view.evaluation.binary(0)))
        super().__init__(view, **host_options)
        self._detail.observe(self._adopt_threshold, "threshold")

    def _forget(self) -> None:
        self._detail_key: Any = None
        self._stops: Any = None
        self._spacing: Spacing | None = None
        self._thinned: tuple[Any, Json] = None, {}
        self._scene_key: Any = (None,)
        self._exact_key: Any = None
        self._parts: Json = {"_scene": {"revision": 0, "lists": 0}}

    @property
    def model(self) -> MultilabelMatrix:
        return MultilabelMatrix._of(self._view.evaluation)

    @property
    def detail(self) -> ConfusionMatrixWidget | None:
        """The binary widget of `selected_class`."""
        self._wire(self._view)
        return None if self._view.opened is None else self._detail

    def update(self, y_true: Any, y_pred: Any = None, **options: Any) -> None:
        """Show new data, given as to the constructor. The view stays, where it still applies."""
        given, old = set(options), self._view.evaluation
        if not isinstance(y_true, MultilabelMatrix):
            earlier = {"labels": old.options.labels, "zero_division": old.zero_division}
            earlier["display_labels"] = old.classes.display or None
            if options.get("y_score") is not None and lacks_names(options["y_score"]):
                earlier["score_labels"] = old.options.score_labels
            options = earlier | options
        new = _model_of(y_true, y_pred, options)

        def change(view: LabelView) -> LabelView:
            kept = {
                name: setting.read(view) for name, setting in _SETTINGS.items() if name not in given
            }
            if "threshold" in given or _kind_of_scores(new) != _kind_of_scores(view.evaluation):
                kept = {name: value for name, value in kept.items() if "threshold" not in name}
            for name in kept.keys() & {"labels", "thresholds"}:
                still = [label for label in kept[name] if label in new.classes]
                kept[name] = (
                    still if name == "labels" else {label: kept[name][label] for label in still}
                )
            if kept.get("selected_class") not in new.classes:
                kept["selected_class"] = None
            own = {name: options[name] for name in given & _SETTINGS.keys()}
            return self._with_settings(LabelView(new), kept | own)

        self._change(change)

    def _saved(self, examples_per_cell: int) -> Json:
        question = {
            "ask": "mix_ups",
            "settings": {"threshold": number(self.threshold), "selected_class": self._view.opened},
        }
        saved = {"state": self._wire(self._view), "answers": [answered(self, self._view, question)]}
        if detail := self.detail:
            saved["detail"] = detail._saved(examples_per_cell)
        return saved

    def _drawn(self, view: LabelView) -> Json:
        evaluation, metrics, scene = (
            view.evaluation,
            label_metrics(view.shown_metrics),
            self._parts["_scene"],
        )
        scene_key = (evaluation.labelled, evaluation.own_thresholds, metrics)
        if scene_key != self._scene_key:
            is_new = scene_key[0] is not self._scene_key[0]
            if is_new:
                self._stops = None if evaluation.threshold is None else shared_stops(evaluation)
                weighted = evaluation.labelled.rows.weights is not None
                self._spacing = self._stops and Spacing(evaluation.labelled.pooled, weighted)
            counters = {"revision": scene["revision"] + 1, "lists": scene["lists"] + is_new}
            scene, self._scene_key = (
                label_scene(evaluation, metrics, self._stops) | counters,
                scene_key,
            )
        is_off_stop = self._stops is not None and (
            bool(self._spacing) or evaluation.threshold not in self._stops[0]
        )
        detail = self._opened(view)
        exact_key = (scene["revision"], is_off_stop and [evaluation.threshold], detail)
        exact: Json = self._parts.get("_exact", {})
        if exact_key != self._exact_key:
            stops = label_stops(evaluation, metrics, None) if is_off_stop else None
            exact, self._exact_key = (
                {"revision": scene["revision"], "stops": stops, "detail": detail},
                exact_key,
            )
        self._parts = {"_scene": scene, "_exact": exact}
        if not self._spacing:
            return self._parts
        # Labels share their rows, so no second threshold is safe to save beside the present one.
        if self._thinned[0] is not exact:
            slider = evened_slider(scene["slider"], self._spacing, np.array([evaluation.threshold]))
            own = {"stops": exact["stops"], "slider": slider, "isThinned": True}
            self._thinned = exact, scene | own
        return {"_scene": self._thinned[1], "_exact": exact}

    def _every_stop(self) -> Json:
        scene = self._parts["_scene"]
        return {
            "revision": scene["revision"],
            "stops": scene["stops"],
            "axes": scene["slider"]["axes"],
        }

    def _opened(self, view: LabelView) -> Json | None:
        """Bring the one binary widget to the opened label and its threshold."""
        if view.opened is None:
            return None
        key = (view.evaluation.labelled, view.opened)
        if key != self._detail_key:
            binary, self._detail_key = ConfusionMatrix._of(view.evaluation.binary(view.opened)), key
            self._detail.update(binary, threshold=binary.threshold, pinned_threshold=None)
        self._detail.threshold = view.evaluation.threshold_of(view.opened)
        self._detail.theme = SETTINGS["theme"].read(view)  # type: ignore[arg-type]
        return {"code": view.opened, "id": self._detail.model_id}

    def _adopt_threshold(self, change: Any) -> None:
        view = self._view
        if view.opened is not None and change.new != view.evaluation.threshold_of(view.opened):
            self.thresholds = {**self.thresholds, self.selected_class: change.new}  # type: ignore[has-type]

    def close(self) -> None:
        """Remove the widget from the page and free its data."""
        super().close()
        if hasattr(self, "_detail"):
            self._detail.close()
        self._forget()
