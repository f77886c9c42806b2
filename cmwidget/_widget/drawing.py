"""What the browser draws a view from, made again only when it has changed."""

from typing import Any

import numpy as np

from .._metrics.metric import Metric
from .._model.evaluation import Evaluation
from .._payload.packing import Json, number, text
from .._payload.scene import scene_metrics, scene_payload
from .._payload.spacing import Spacing, spacing_of
from .._payload.stops import evened_slider, stops_payload
from .settings import SETTINGS
from .view import View

# The settings that only Python can apply. The browser says so while it waits for them.
_BASIS = ("model_name", "compare_to", "expanded_groups", "pos_label", "selected_slice")
# Thinned stops are sent again whenever the threshold moves.
_MOST_IN_TRAITS = 50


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
        self._spacing: Spacing | None = None
        self._thinned: tuple[Json, set[float]] = {}, set()
        self._thinned_key: Any = None

    def of(self, view: View) -> Json:
        evaluation, metrics = view.evaluation, metrics_of(view)
        basis = {name: SETTINGS[name].wire(view) for name in _BASIS}
        choices = (evaluation.assumed, evaluation.costs, view.groups, view.images)
        key = (evaluation.source, *choices, metrics, basis)
        if key != self._scene_key:
            self._draw_scene(view, metrics, basis)
            self._scene_key, self.found = key, None
        found = self.found[0] if self.found else None
        scene, wanted = self._scene, {evaluation.threshold, view.pinned_threshold, found} - {None}
        if self._needs_thinning(evaluation):
            at = (scene["revision"], evaluation.threshold, view.pinned_threshold)
            if at != self._thinned_key:
                self._thinned, self._thinned_key = self.thinned(view, [], _MOST_IN_TRAITS), at
            # A view keeps the first scene of a revision, so it reads these from `_exact`.
            scene, wanted = self._thinned[0], wanted & self._thinned[1]
        else:
            wanted -= self._stops
        rival = view.rival
        exact_key = (self._scene["revision"], rival and (rival.source, rival.cut), self.found)
        has_stops = wanted == self._exact_stops if self._spacing else wanted <= self._exact_stops
        if exact_key != self._exact_key or not has_stops:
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
        return {"_scene": scene, "_exact": self._exact}

    def _needs_thinning(self, evaluation: Evaluation) -> bool:
        if evaluation.threshold is None:
            self._spacing = None
        elif self._spacing is None or self._spacing.sweep is not evaluation.sweep:
            self._spacing = spacing_of(evaluation)
        return bool(self._spacing)

    def thinned(self, view: View, marks: list[float], most: int) -> tuple[Json, set[float]]:
        """The scene as it may be saved, around the present threshold, and the stops that it has."""
        evaluation, spacing, every = view.evaluation, self._spacing, sorted(self._stops)
        assert spacing
        assert evaluation.threshold is not None
        pin = [] if view.pinned_threshold is None else [view.pinned_threshold]
        wanted = [*pin, *marks, every[-1], *every[:: -(-len(every) // most)]]
        kept = spacing.kept([evaluation.threshold], np.array(wanted))
        return self._scene | {
            "stops": stops_payload(evaluation, metrics_of(view), kept),
            "slider": evened_slider(self._scene["slider"], spacing, kept),
            "isThinned": True,
        }, set(kept.tolist())

    def every_stop(self, view: View) -> Json:
        """What thinning left out, for a live view. An answer is a message, and is never saved."""
        scene, pin = self._scene, view.pinned_threshold
        return {
            "revision": scene["revision"],
            "stops": scene["stops"],
            "axes": scene["slider"]["axes"],
            "pinned": None
            if pin is None
            else stops_payload(view.evaluation, metrics_of(view), np.array([pin])),
        }

    def _draw_scene(self, view: View, metrics: tuple[Metric, ...], basis: Json) -> None:
        evaluation = view.evaluation
        scene, self._stops = scene_payload(evaluation, metrics)
        groups = view.groups and list(view.groups.labels)
        lists_key = (evaluation.classes.values, list(view.models), scene["columns"], groups)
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
