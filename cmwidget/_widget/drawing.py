"""What the browser draws a view from. Each part is made again only when it has changed."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import numpy as np

from .._core.units import Unit
from .._export.numbers import count_text
from .._export.spacing import spacing_of
from .._model.evaluation import Evaluation
from .._model.notices import without_answers
from .contract import Shown, policy_on_wire
from .features import FEATURES, SETTINGS
from .features.metrics import metrics_of
from .features.multilabel import label_state, label_stops, rival_labels
from .packing import Json, text
from .steps import step_traits
from .stops import evened_slider, policy_payload, slider_payload, slider_stops, stops_payload
from .view import View

Made = TypeVar("Made")

# The settings that only Python can apply. The browser says so while it waits for them.
_BASIS = (
    "model_name",
    "compare_to",
    "expanded_groups",
    "pos_label",
    "weight_kind",
    "iou",
    "selected_slice",
)
# Thinned stops are sent again whenever the threshold moves.
_MOST_IN_TRAITS = 50
_MOST_REMEMBERED = 64
# Between more thresholds than this, no other stop is looked for.
_MOST_SPACED = 30


class Drawing:
    def __init__(self) -> None:
        self.revision = 0
        # What recent scenes have shown, by the number that their intents name.
        self.shown: dict[int, Shown] = {}
        self._parts: dict[str, tuple[Any, Any]] = {}

    def _part(self, name: str, key: Any, make: Callable[[], Made]) -> Made:
        if name not in self._parts or self._parts[name][0] != key:
            self._parts[name] = key, make()
        return self._parts[name][1]

    def of(self, view: View) -> Json:
        """The transport traits' values."""
        table = view.table
        settings = {name: each.on_wire(table) for name, each in SETTINGS.items() if each.wire}
        basis = {name: settings[name] for name in _BASIS}
        key = table.drawn_from, table.whole.groups, metrics_of(table), table.images, basis
        scene = self._part("scene", key, lambda: self._scene(view, basis))
        stops: set[float] = set()
        if table.whole.policy:
            is_thinned = bool(spacing_of(table.evaluation))
            at = is_thinned and (table.whole.policy, table.pinned_threshold)
            thinned = partial(self.thinned, view, [], _MOST_IN_TRAITS)
            make = thinned if is_thinned else partial(self._every, view)
            scene, stops = self._part("slider", (self.revision, at), make)
        order = settings.pop("labels")
        return {
            "_scene": scene,
            "_exact": self._exact(view, stops, scene["isThinned"]),
            "_order": {"codes": order},
            **step_traits(view, self._part, metrics_of(table)),
            "_state": {
                **{
                    key: own
                    for each in FEATURES
                    for key, own in each.state(each.within(view)).items()
                },
                "settings": settings,
                "labels": view.detail and label_state(view),
                "openingNote": view.whole.opening_note,
            },
        }

    def _scene(self, view: View, basis: Json) -> Json:
        table, shown = view.table.evaluation, Shown.by(view)
        scene = {
            name: part for each in FEATURES for name, part in each.scene(each.within(view)).items()
        }
        left_out = (view.evaluation if table.source.is_pooled else table).source.left_out
        notices = [_left_out(left_out, table.unit)] * bool(left_out)
        scene |= {
            "notices": [
                text(notice) for notice in (*notices, *without_answers(view.whole.notices))
            ],
            "undecided": table.undecided,
            "subject": text(table.subject, 400),
            "basis": basis,
            "batch": view.batch,
            "isThinned": False,
            "slider": None,
            "stops": None if table.policy else stops_payload(table, metrics_of(view.table), None),
        }
        self.revision += 1
        about = next((key for key, each in self.shown.items() if each == shown), self.revision)
        self.shown.pop(about, None)
        self.shown = dict([*self.shown.items(), (about, shown)][-_MOST_REMEMBERED:])
        return scene | {"revision": self.revision, "about": about}

    def _thresholds(self, view: View) -> Any:
        metrics = metrics_of(view.table)
        return self._part("thresholds", self.revision, lambda: slider_stops(view, metrics))

    def _at(self, view: View, thresholds: Any) -> tuple[Json, set[float]]:
        evaluation, scene = view.table.evaluation, self._parts["scene"][1]
        whole = view.table.run.as_given.whole
        slider = self._part("bars", self.revision, lambda: slider_payload(evaluation, whole))
        stops = stops_payload(evaluation, metrics_of(view.table), thresholds)
        if evaluation.source.is_pooled and view.detail:
            stops["labels"] = label_stops(view, thresholds)
        return scene | {"slider": slider, "stops": stops}, set(thresholds.tolist())

    def _every(self, view: View) -> tuple[Json, set[float]]:
        return self._at(view, self._thresholds(view))

    def thinned(self, view: View, marks: list[float], most: int) -> tuple[Json, set[float]]:
        """The scene as it may be saved, around the present threshold, and the stops that it has."""
        table, every = view.table, self._thresholds(view)
        spacing, shown = spacing_of(table.evaluation), _levels(table.evaluation)
        wanted = [*_levels(table.pinned), *marks, every[-1], *every[:: -(-len(every) // most)]]
        # Pooled labels share their rows, so no second threshold is safe beside the present one.
        # Nor is one where a cell across classes can change by one box.
        wanted = [] if table.whole.source.is_pooled or table.whole.unit.has_background else wanted
        kept = every[-1:]
        if len(shown) <= _MOST_SPACED:
            kept = spacing.kept(shown, np.array(wanted))
        scene, stops = self._at(view, kept)
        return scene | {
            "slider": evened_slider(scene["slider"], spacing, kept),
            "isThinned": True,
        }, stops

    def every_stop(self, view: View) -> Json:
        """What thinning left out, for a live view. An answer is a message, and is never saved."""
        (scene, _), table = self._every(view), view.table
        pins = np.array(_levels(table.pinned))
        pinned = stops_payload(table.evaluation, metrics_of(table), pins) if len(pins) else None
        if table.pinned and not _is_plain(table.pinned):
            pinned = policy_payload(table.pinned, metrics_of(table))
        return {"stops": scene["stops"], "axes": scene["slider"]["axes"], "pinned": pinned}

    def _exact(self, view: View, stops: set[float], is_thinned: bool) -> Json:
        table, rival = view.table, view.table.rival
        found = table.found
        found = found if found and found[2] in (table.drawn_from, table.drawn_from[:-1]) else None
        shown = [each for each in (table.evaluation, table.pinned) if each and each.cut]
        wanted = {
            at for each in shown if each.cut for at in (each.cut.policy.low, each.cut.threshold)
        }
        if found and not isinstance(found[0]["threshold"], list):
            wanted.add(float(found[0]["threshold"]))
        # A second table beside a thinned one could give away a row's weight.
        several = [each for each in shown[: 1 if is_thinned else 2] if not _is_plain(each)]
        # A view keeps the first scene of a revision, so it reads thinned stops from here.
        wanted = wanted & stops if is_thinned else wanted - stops
        # The labels' metrics are among the stops only while the shared threshold is dragged.
        has_labels = view.detail and (wanted or not stops or view.selected_class is not None)

        def make() -> Json:
            metrics, thresholds = metrics_of(table), np.array(sorted(wanted))
            return {
                "revision": self.revision,
                "stops": stops_payload(table.evaluation, metrics, thresholds) if wanted else None,
                "policies": [policy_payload(each, metrics) for each in several],
                "rival": rival and stops_payload(rival, metrics_of(table, rival), None),
                "rivalPolicy": rival and rival.policy and policy_on_wire(rival),
                "found": found and {"policy": found[0], "goal": found[1]},
                "labels": label_stops(view, None) if has_labels else None,
                "rivalLabels": rival_labels(view),
            }

        others = rival and (rival.source, rival.cut), bool(has_labels) and view.whole.cut
        cuts = [each.cut for each in (*several, view.rival) if each]
        return self._part("exact", (self.revision, wanted, found, others, cuts), make)


def _left_out(count: float, unit: Unit) -> str:
    things, have, are = (unit.one, "has", "is") if count == 1 else (unit.many, "have", "are")
    if unit.has_background:
        return f"{count_text(count)} {things} {are} left out for {unit.excuse}."
    return f"{count_text(count)} {things} {have} no truth and {are} left out."


def _levels(evaluation: Evaluation | None) -> list[float]:
    return evaluation.cut.policy.levels if evaluation and evaluation.cut else []


def _is_plain(evaluation: Evaluation) -> bool:
    return evaluation.cut is None or evaluation.cut.policy.is_plain
