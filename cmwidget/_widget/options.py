"""Which of a widget's keywords are for its models, its view and its host."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from .._core.messages import check_keywords
from .._model.opening import KEYWORDS
from .building import ready_runs
from .features import SETTINGS
from .intents import with_settings
from .view import Runs, View

HOST_OPTIONS = ("layout", "tabbable", "tooltip")
# The threshold applies to the view once that stands, since it may keep another positive class.
MODEL_OPTIONS = [name for name in KEYWORDS if name != "threshold"]
SHOWN_OPTIONS = dict.fromkeys([*SETTINGS, "images"])
VIEW_OPTIONS = [name for name in (*SHOWN_OPTIONS, *HOST_OPTIONS) if name not in MODEL_OPTIONS]
ALL_OPTIONS = dict.fromkeys([*SHOWN_OPTIONS, *HOST_OPTIONS])


def taken(options: dict[str, Any], names: Any) -> dict[str, Any]:
    """The options with these names, which are removed."""
    return {name: options.pop(name) for name in names if name in options}


def given_runs(first: Any, y_pred: Any, options: dict[str, Any]) -> Runs | None:
    runs = ready_runs(first)
    stray = [name for name in options if name in MODEL_OPTIONS and name not in SETTINGS]
    if runs and (y_pred is not None or stray):
        raise TypeError(
            f"A model already holds its data. Pass {(stray or ['y_pred'])[0]} when building it."
        )
    return runs


def with_options(view: View, options: dict[str, Any]) -> View:
    """A threshold given as an argument is for every model with scores, or is one by name."""
    options = dict(options)
    threshold = options.pop("threshold", None)
    view = with_settings(view.after(lambda own: own), options)
    if threshold is None:
        return view
    if view.detail or None in view.runs or not isinstance(threshold, Mapping):
        scored = [name for name, run in view.runs.items() if run.source.scoring]
        threshold = dict.fromkeys(scored or view.runs, threshold)
    check_keywords(threshold, list(view.runs))  # type: ignore[arg-type]
    moved = {name: view.runs[name].at(value) for name, value in threshold.items()}
    sharers = view.same_threshold
    if sharers and "same_threshold" not in options:
        # As for models that come with a threshold: the first leads, and another may differ.
        lead = moved.get(sharers[0], view.runs[sharers[0]]).whole.policy
        sharers = tuple(
            name for name in sharers if name not in moved or moved[name].whole.policy == lead
        )
    sharers = sharers if len(sharers) > 1 else ()
    return view.after(lambda own: replace(own, runs=own.runs | moved, same_threshold=sharers))
