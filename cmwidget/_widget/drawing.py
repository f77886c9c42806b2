"""What the browser draws a view from, made again only when it has changed."""

from typing import Any

import numpy as np

from .._metrics.metric import Metric
from .._payload.packing import Json, number, text
from .._payload.scene import scene_metrics, scene_payload
from .._payload.stops import stops_payload
from .settings import SETTINGS
from .view import View

# The settings that only Python can apply. The browser says so while it waits for them.
_BASIS = ("model_name", "compare_to", "expanded_groups", "pos_label", "selected_slice")


def metrics_of(view: View) -> tuple[Metric, ...]:
    return scene_metrics(view.shown_metrics, with_cost=view.evaluation.costs is not None)


class Drawing:
    def __init__(self) -> None:
        self._scene: Json = {"revision": 0, "lists": 0}
        self._exact: Json = {}
        # The last search's threshold and its goal in words. It holds for one scene.
        self.found: tuple[float, str] | None = None
        self._scene_key: Any = None
        self._lists_key: Any = None
        self._exact_key: Any = None
        self._stops: set[float] = set()
        self._exact_stops: set[float] = set()

    def of(self, view: View) -> Json:
        evaluation, metrics = view.evaluation, metrics_of(view)
        basis = {name: SETTINGS[name].wire(view) for name in _BASIS}
        choices = (evaluation.assumed, evaluation.costs, view.groups, view.images)
        key = (evaluation.source, *choices, metrics, basis)
        if key != self._scene_key:
            self._draw_scene(view, metrics, basis)
            self._scene_key, self.found = key, None
        found = self.found[0] if self.found else None
        wanted = {evaluation.threshold, view.pinned_threshold, found} - {None} - self._stops
        rival = view.rival
        exact_key = (self._scene["revision"], rival and (rival.source, rival.cut), self.found)
        if exact_key != self._exact_key or not wanted <= self._exact_stops:
            thresholds = np.array(sorted(wanted))  # type: ignore[type-var]
            self._exact = {
                "revision": self._scene["revision"],
                "stops": stops_payload(evaluation, metrics, thresholds) if wanted else None,
                "rival": rival
                and stops_payload(
                    rival, scene_metrics(view.shown_metrics, bool(rival.costs)), None
                ),
                "found": self.found and {"threshold": number(found), "goal": self.found[1]},
                "rivalThreshold": rival and number(rival.threshold),
            }
            self._exact_key, self._exact_stops = exact_key, set(thresholds.tolist())
        return {"_scene": self._scene, "_exact": self._exact}

    def _draw_scene(self, view: View, metrics: tuple[Metric, ...], basis: Json) -> None:
        evaluation = view.evaluation
        scene, self._stops = scene_payload(evaluation, metrics)
        groups = view.groups and list(view.groups.labels)
        lists_key = (evaluation.classes.values, list(view.models), scene["columns"], groups)
        if view.selected_slice:
            scene["notices"] += [
                text(notice) for notice in view.whole.notices if notice not in evaluation.notices
            ]
        self._scene = {
            **scene,
            "revision": self._scene["revision"] + 1,
            "lists": self._scene["lists"] + (lists_key != self._lists_key),
            "basis": basis,
            "models": [text(name, 100) for name in view.models if name is not None],
            "slice": text(evaluation.subject.slice, 300) or None,
            "subject": text(evaluation.subject, 400),
            "groups": _groups(view),
        }
        self._lists_key = lists_key


def _groups(view: View) -> list[Json]:
    """Each group with the codes of what stands for it on screen: itself, or its members."""
    if view.groups is None:
        return []
    codes, merges = view.whole.classes.codes, view.groups.merges(view.expanded)
    members: dict[Any, dict[int, None]] = {path: {} for path in view.groups.labels}
    for label in view.groups.classes.values:
        path = view.groups.paths.get(label, ())
        for end in range(1, len(path) + 1):
            members[path[:end]][codes[merges.get(label, label)]] = None
    place = {path: place for place, path in enumerate(members)}
    return [
        {"name": text(path[-1], 200), "parent": place.get(path[:-1]), "codes": list(own)}
        for path, own in members.items()
    ]
