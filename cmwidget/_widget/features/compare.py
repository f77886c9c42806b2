"""Several models: which is shown, and what changes from another to it."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..._core.chunks import Array
from ..._core.messages import quoted, suggestion
from ..._core.sentinels import OVERALL
from ..._core.units import ROWS
from ..._metrics.metric import Metric
from ..._model.comparison import Comparison
from ..._model.leaderboard import value_of
from ..._model.pairing import rows_of, why_unpaired
from ..._model.score_measures import AUC, MEAN_AP, any_metric, has_mean_ap
from ..._model.uncertainty import codes_with_auc
from ..._sources.source import RowQuery
from ..contract import CONFIDENCE, Feature, Setting, here, place_in
from ..packing import Json, number, rates, text
from ..view import View


def model_named(view: View, name: Any, argument: str) -> str:
    if not isinstance(name, str) or name not in view.runs:
        names = [name for name in view.runs if name is not None]
        advice = suggestion(name, names) if names else "This widget has only one model."
        raise ValueError(f"{argument} is {quoted(name)}, which names no model. {advice}")
    return name


def _set_model(view: View, name: Any) -> View:
    name = model_named(view, name, "model_name")
    rival = view.model_name if view.compare_to == name else view.compare_to
    view = replace(view, model_name=name, compare_to=rival)
    return (
        view if name in view.evaluations else view.with_each(lambda run: run.choosing(slice=None))
    )


def _set_rival(view: View, name: Any) -> View:
    if name is None:
        return replace(view, compare_to=None)
    if model_named(view, name, "compare_to") == view.model_name:
        raise ValueError(f"compare_to is {name!r}, which is the model shown. Name another.")
    return replace(view, compare_to=name, pinned_threshold=None)


def comparison_of(view: View) -> Comparison:
    if view.comparison is None:
        raise ValueError("No other model is chosen to compare with.")
    return view.comparison


def differences_in(view: View) -> dict[Metric, Array]:
    """The change in each of the usual metrics, with its interval and its p-value."""
    comparison, whole = comparison_of(view), view.judged.whole
    names = ["accuracy", "balanced_accuracy", "macro_f1", "mcc"]
    if whole.unit != ROWS:
        names = [name for name in whole.unit.leading if name != "n"]
    names = ["precision", "recall", "f1"] * (whole.positive is not None) + names
    both = (each for each in (view.rival, whole) if each)
    names += [AUC.name] * all(whole.positive in codes_with_auc(each) for each in both)
    frame = comparison.intervals(CONFIDENCE, metrics=names)
    own = {name: row for (of, name), row in frame.iterrows() if of in (OVERALL, whole.pos_label)}
    return {any_metric(name): own[name].to_numpy() for name in names}


def _differences(view: View) -> Json:
    view = view.judged
    both = [each for each in (view.rival, view.evaluation) if each]
    differences = differences_in(view)
    if all(map(has_mean_ap, both)):
        change = value_of(both[-1], MEAN_AP, None) - value_of(both[0], MEAN_AP, None)
        differences[MEAN_AP] = np.array([change, np.nan, np.nan, np.nan])
    return {
        metric.name: {
            "values": rates([value_of(each, metric, view.whole.positive) for each in both]),
            "change": rates(found[:3]),
            "p": number(found[3]),
        }
        for metric, found in differences.items()
    }


def _why_apart(view: View) -> str | None:
    if view.rival is None or not view.is_apart:
        return None
    return "paired is False" if view.paired is False else why_unpaired(view.rival, view.evaluation)


def _state(view: View) -> Json:
    view = view.judged
    has_changes = rows_of(view.evaluation.source) is not None and not view.is_apart
    return {"apart": _why_apart(view), "hasChanges": has_changes}


def _changes(view: View) -> Json:
    """The test is of all rows. The lists are of the classes in focus, and count no weights."""
    comparison, focus = comparison_of(view), view.judged.whole.focus
    within = RowQuery(None if focus is None else list(focus))
    listed = {
        f"{change}Rows": int(comparison._query(change, within).among.sum())  # type: ignore[union-attr]
        for change in ("fixed", "broke")
    }
    return {"fixed": comparison.fixed, "broke": comparison.broke, "p": comparison.p_value, **listed}


FEATURE = Feature(
    {
        "model_name": Setting(lambda view: view.model_name, _set_model, place_in("models")),
        "compare_to": Setting(lambda view: view.compare_to, _set_rival, place_in("models")),
    },
    scene=lambda view: {"models": [text(name, 100) for name in view.runs if name is not None]},
    state=_state,
    answers={"changes": _changes, "differences": _differences},
    saved=lambda view: [
        {"ask": name, "settings": here(view)} for name in ("changes", "differences") if view.rival
    ],
)
