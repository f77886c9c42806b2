"""The threshold, the pin, and the slider's marks."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..._core.units import PIXELS
from ..._metrics.registry import find_metric
from ..._metrics.search.goals import Goal
from ..._model.thresholds import best_among_stops
from ..contract import LEVEL, Feature, Setting, Shown, choice
from ..packing import Json, number
from ..stops import stops_payload
from ..view import View
from .metrics import metrics_of


def _set_threshold(view: View, threshold: Any) -> View:
    is_idle = threshold is None and view.whole.policy is None
    return view if is_idle else view.with_run(view.run.at(threshold))


def _read_threshold(view: View, shown: Shown, value: Any) -> Any:
    """Pixels are counted at fixed stops, so one that is typed between two goes up to the next."""
    threshold, whole = LEVEL.read(view, shown, value), view.whole
    if whole.unit != PIXELS or not isinstance(threshold, float | tuple):
        return threshold
    stops = [whole.source.answerable(whole.rule, np.array([at]))[0] for at in np.ravel(threshold)]
    return tuple(map(float, stops)) if isinstance(threshold, tuple) else float(stops[0])


def _set_pin(view: View, threshold: Any) -> View:
    if threshold is None:
        return replace(view, pinned_threshold=None)
    if hasattr(threshold, "items"):
        raise TypeError("pinned_threshold is one threshold, or a band as (low, high).")
    pin = view.run.at_only(threshold).whole.threshold
    return replace(view, pinned_threshold=pin, compare_to=None)


def _optima(view: View) -> Json:
    """The usual best thresholds, each with a stop of its own."""
    evaluation, metrics = view.evaluation, metrics_of(view)
    is_open = evaluation.rule.positive is None or "pos_label" in evaluation.undecided
    names = [] if is_open else ["f1", "youden_j"]
    names += ["f1"] * evaluation.unit.has_background
    names += ["cost"] if evaluation.costs else []
    goals = [Goal(find_metric(name)) for name in names]
    found = best_among_stops(evaluation, goals)
    best = {name: value for name, value in zip(names, found, strict=True) if value is not None}
    source = evaluation.source
    if not source.holds_every_score:
        # The opening view makes no query of its own, so these stay among the bins.
        near = {
            name: source.answerable(evaluation.rule, np.array([at])) for name, at in best.items()
        }
        best = {name: float(at[0]) for name, at in near.items() if len(at)}
    thresholds = np.unique(list(best.values()))
    return {
        "marks": [{"metric": name, "threshold": number(value)} for name, value in best.items()],
        "stops": stops_payload(evaluation, metrics, thresholds) if best else None,
        "isExact": source.holds_every_score,
    }


FEATURE = Feature(
    {
        # Naming the threshold that it opened at keeps it there when the scores change.
        "threshold": Setting(
            lambda view: view.whole.threshold,
            _set_threshold,
            replace(LEVEL, read=_read_threshold),
            of_model=True,
            always_writes=True,
        ),
        "pinned_threshold": Setting(lambda view: view.pinned_threshold, _set_pin, LEVEL),
        "score_axis": choice("score_axis", ("auto", "linear", "logit")),
    },
    answers={"optima": _optima},
    saved=lambda view: [{"ask": "optima"}] * bool(view.whole.policy),
)
