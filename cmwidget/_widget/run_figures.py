"""What the Runs and Compare tabs show, as figures."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from .._export import trends
from .._metrics.metric import Metric
from .._model.evaluation import Evaluation
from .._model.history import in_order, values_along
from .._model.leaderboard import bounds_of
from .._model.run import Run
from .._model.subject import slice_name
from .._read.periods import period_words
from .contract import CONFIDENCE
from .features.compare import differences_in
from .features.goal import goal_in_words
from .features.leaderboard import ranking
from .features.runs import (
    along,
    along_points,
    class_in_view,
    kind_of,
    metric_in_view,
    offered,
    points_of,
)
from .intents import with_settings
from .view import View

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_NOTHING_TO_DRAW = {
    "steps": "There are no steps. Keep some with update(step=).",
    "leaderboard": "A leaderboard needs several models. Pass a dict of them to the widget.",
    "folds": "There is no column of folds. Use from_cv_results, or name one as runs_by.",
    "time": "There is no column of dates or times in data.",
}


def _title(view: View, metric: Metric, code: int | None) -> str:
    title, names = view.whole.unit.worded(metric.title), view.whole.classes.names
    if not metric.per_class or code is None:
        return title
    return f"{title} of {'class ' * names[code][:1].isdigit()}{names[code]}"


def _metric(view: View, name: str | None, code: int | None) -> Metric:
    metric = metric_in_view(view, name, code)
    if name not in (None, metric.name):
        raise ValueError(f"runs_metric is {name!r}, which needs a selected class, or costs.")
    return metric


def _caption(evaluation: Evaluation, **left_out: Any) -> str:
    policy, subject = evaluation.policy, replace(evaluation.subject, **left_out)
    rule = (
        policy.describe(evaluation.rule, evaluation.scoring, evaluation.classes) if policy else ""
    )
    return " · ".join(filter(None, [str(subject), rule])).removesuffix(".")


def _column(view: View, kind: str) -> Any:
    fitting = (name for name in (along(view), *offered(view)) if name is not None)
    column = next((name for name in fitting if kind_of(view, name) == kind), None)
    if column is None:
        raise ValueError(_NOTHING_TO_DRAW["leaderboard" if kind == "models" else kind])
    return column


def _steps(view: View, ax: "Axes | None") -> Any:
    _column(view.table, "steps")
    code = None if view.detail else class_in_view(view)
    named = view.table.looks.get("runs_metric") or ("micro_f1" if view.detail else None)
    metric = _metric(view, named, code)
    lines = {}
    for name, history in view.histories.items():
        steps = in_order(history, view.runs[name])
        values = values_along(steps, view.runs[name], metric, code)
        lines[name] = np.array([step.number for step in steps]), values
    if all(np.isnan(values).all() for _, values in lines.values()):
        raise ValueError(f"No step has a value of {metric.name}.")
    caption = "Each step is at the threshold that it had." * bool(view.whole.policy)
    return trends.steps_figure(ax, lines, _title(view, metric, code), caption)


def _points(view: View, ax: "Axes | None", kind: str) -> Any:
    view = view.table.judged
    column, code = _column(view, kind), class_in_view(view)
    metric, slices = (
        _metric(view, view.looks.get("runs_metric"), code),
        points_of(view, column),
    )
    found, whole = along_points(slices, metric, code)
    words = _title(view, metric, code), _caption(view.whole)
    if kind == "folds":
        return trends.folds_figure(ax, [*map(slice_name, slices.parts)], found, str(column), *words)
    starts = np.array([period.start_time for period in slices.parts], "M8[s]")
    length = period_words(next(iter(slices.parts)).freqstr)
    return trends.periods_figure(
        ax, starts, found, None if metric.is_amount else whole, length, *words
    )


def _leaderboard(view: View, ax: "Axes | None") -> Any:
    view = view.table.judged
    _column(view, "models")
    code, there = class_in_view(view), view.evaluations
    metric = _metric(view, view.looks.get("runs_metric"), code)
    standing, _ = ranking(view, metric, code)
    bounds = [bounds_of(each, metric, code, CONFIDENCE) for each in there.values()]
    found = np.array([standing.values, *np.transpose(bounds)])
    # Runs that all share a threshold are one model on several sets of rows, and no rivals.
    are_rivals = set(there) != set(view.same_threshold)
    order = standing.order if are_rivals else np.arange(len(there))
    captions = {_caption(each, model="") for each in there.values()}
    names = [
        str(name) if len(captions) == 1 or not each.policy else f"{name} (at {each.threshold})"
        for name, each in there.items()
    ]
    caption = (
        captions.pop() if len(captions) == 1 else str(replace(view.evaluation.subject, model=""))
    )
    return trends.ranks_figure(
        ax,
        [names[place] for place in order],
        found[:, order],
        ("cannot be told from the best" * are_rivals, standing.like_best[order] | (not are_rivals)),
        _title(view, metric, code),
        ". ".join(filter(None, [caption, goal_in_words(view)])),
    )


def _differences(view: View, ax: "Axes | None") -> Any:
    view = view.table.judged
    found, code = differences_in(view), view.whole.positive
    change, low, high, chances = np.transpose(list(found.values()))
    both = [each for each in (view.rival, view.evaluation) if each]
    shared = {_caption(each, model="") for each in both}
    return trends.ranks_figure(
        ax,
        [_title(view, metric, code) for metric in found],
        np.array([change, low, high]),
        ("p < 0.05, each for itself", chances < 1 - CONFIDENCE),
        f"Change from {view.compare_to} to {view.model_name}",
        shared.pop() if len(shared) == 1 else ". ".join(map(_caption, both)),
        has_zero=True,
    )


def _as_in_tab(view: View, ax: "Axes | None") -> Any:
    if (name := along(view.table)) is None:
        raise ValueError("There are no steps, models, folds or times to draw a metric along.")
    kind = kind_of(view.table, name)
    return RUN_FIGURES["leaderboard" if kind == "models" else kind](view, ax)


def figure_along(run: Run, ax: "Axes | None", kind: str, label: Any) -> Any:
    """For a model, which has no view: the usual metric, or the F1 of `label`."""
    view = View({None: run}).after(lambda own: own)
    if label is not None:
        view = with_settings(view, {"selected_class": label, "runs_metric": "f1"})
    return RUN_FIGURES[kind](view, ax)


RUN_FIGURES = {
    "runs": _as_in_tab,
    "steps": _steps,
    "leaderboard": lambda view, ax: _leaderboard(view.table, ax),
    "folds": lambda view, ax: _points(view.table, ax, "folds"),
    "time": lambda view, ax: _points(view.table, ax, "time"),
    "differences": lambda view, ax: _differences(view.table, ax),
}
