"""Every run side by side, and the threshold that runs on different rows share."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..._core.messages import quoted
from ..._metrics.metric import Metric
from ..._model.leaderboard import Standing, bounds_of, standing, summaries, value_of
from ..._model.pairing import may_be_same_rows
from ..contract import CONFIDENCE, Feature, Setting, Wire, here, item
from ..packing import Json, numbers, rates, text
from ..sharing import can_share, usual_sharers
from ..stops import slider_stops, stops_payload
from ..view import View
from .compare import model_named
from .metrics import metrics_of
from .runs import chosen_metric, class_in_view, metric_in_view, saved_metrics, usual_metrics

# Only so many runs follow a drag before Python has answered.
_MOST_FOLLOWING = 4


def _set_sharers(view: View, names: Any) -> View:
    """They take the threshold of the model shown, if that is among them."""
    if not isinstance(names, list | tuple | None):
        raise TypeError(f"same_threshold must be a list of models' names, not {quoted(names)}.")
    names = tuple(dict.fromkeys(model_named(view, name, "same_threshold") for name in names or ()))
    if len(names) < 2:
        return replace(view, same_threshold=())
    lead = view.run if view.model_name in names else view.runs[names[0]]
    if odd := [name for name in names if not can_share(lead, view.runs[name])]:
        raise ValueError(
            f"{odd[0]!r} cannot share a threshold: it has no scores, or scores of another kind or "
            "class than the others."
        )
    shared = {name: view.runs[name].choosing(policy=lead.choices.policy) for name in names}
    return replace(view, runs=view.runs | shared, same_threshold=names)


def _set_paired(view: View, paired: Any) -> View:
    if paired not in (None, False):
        raise ValueError(f"paired is None, to tell by the truth, or False, not {quoted(paired)}.")
    view = view.with_look("paired", paired)
    return replace(view, same_threshold=usual_sharers(view.runs, view.paired))


def ranking(view: View, metric: Metric, code: int | None) -> tuple[Standing, str]:
    """Of the runs that have the slice. Where they cannot be tested, the text says why."""
    models = list(view.evaluations.values())
    try:
        return standing(models, metric, code, view.paired), ""
    except ValueError as refusal:
        return standing(models, metric, code, is_tested=False), str(refusal)


def leaderboard_of(view: View) -> pd.DataFrame:
    """In the models' own order, and with `runs_metric` and its tests once that is chosen."""
    frame, judged = summaries(view.evaluations), view.table.judged
    metric, code = chosen_metric(judged)
    if metric and len(judged.evaluations) == len(frame):
        frame = frame.assign(**ranking(judged, metric, code)[0].columns(metric))
    return frame.reindex(pd.Index(list(view.runs), name="model"))


def _leaderboard(view: View, metric: str | None) -> Json:
    view = view.judged
    code = class_in_view(view)
    there, ranked_by = view.evaluations, metric_in_view(view, metric, code)
    found, refusal = ranking(view, ranked_by, code)
    usual = usual_metrics(view)
    columns = usual if ranked_by in usual else [ranked_by, *usual]
    low, high = np.transpose(
        [bounds_of(each, ranked_by, code, CONFIDENCE) for each in there.values()]
    )

    def column(each: Metric) -> Json:
        values = [value_of(own, each, code) for own in there.values()]
        return {"metric": each.name, "values": numbers(values) if each.is_amount else rates(values)}

    return {
        "metric": ranked_by.name,
        "places": [list(view.runs).index(name) for name in there],
        "order": found.order.tolist(),
        "code": code,
        "sizes": numbers([each.counts.n[0] for each in there.values()]),
        "columns": list(map(column, columns)),
        "low": rates(low),
        "high": rates(high),
        "likeBest": found.like_best.tolist(),
        "refusal": text(refusal),
    }


def _following(view: View) -> list[Json]:
    """The other sharers' counts at the slider's stops. An answer is never saved in a notebook."""
    if view.model_name not in view.same_threshold:
        return []
    there, thresholds = view.evaluations, slider_stops(view, metrics_of(view))
    names = dict.fromkeys([view.compare_to, *view.same_threshold])
    others = [name for name in names if name != view.model_name and name in view.same_threshold]

    def following(name: Any) -> Json:
        own = there[name]
        at = np.intersect1d(thresholds, own.source.answerable(own.rule, thresholds))
        stops = stops_payload(own, metrics_of(view, own), at) if len(at) else None
        return {"run": list(view.runs).index(name), "stops": stops}

    return [following(name) for name in others[:_MOST_FOLLOWING] if name in there]


def _saved(view: View) -> list[Json]:
    if len(view.runs) < 2:
        return []
    boards = [
        {"ask": "leaderboard", "settings": here(view), "with": {"metric": name}}
        for name in saved_metrics(view.judged)
    ]
    # Counts at many thresholds would give away rows' weights and amounts.
    is_private = any(
        run.source.observed.weighted or run.source.amounts for run in view.runs.values()
    )
    return boards + [{"ask": "following"}] * (bool(view.same_threshold) and not is_private)


def _state(view: View) -> Json:
    """The models that a threshold could be shared with, if any is on other rows."""
    view = view.judged
    alike = [name for name, run in view.runs.items() if can_share(view.run, run)]
    is_useful = (
        view.same_threshold
        or view.paired is False
        or any(
            not may_be_same_rows(view.whole, view.runs[name].whole)
            for name in alike
            if name != view.model_name
        )
    )
    return {"canShare": [list(view.runs).index(name) for name in alike] if is_useful else []}


_PLACES = Wire(
    lambda view, names: [list(view.runs).index(name) for name in names],
    lambda view, shown, places: [item(shown.models, place) for place in places],
)

FEATURE = Feature(
    {
        "paired": Setting(lambda view: view.paired, _set_paired, None, of_model=True),
        "same_threshold": Setting(
            lambda view: list(view.same_threshold), _set_sharers, _PLACES, of_model=True
        ),
    },
    state=_state,
    answers={"leaderboard": _leaderboard, "following": _following},
    saved=_saved,
)
