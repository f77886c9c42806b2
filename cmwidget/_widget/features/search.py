"""Find: the best threshold, band or thresholds for a goal."""

from dataclasses import replace
from typing import Any

from ..._metrics.metric import Metric
from ..._metrics.overall import COST
from ..._metrics.search.goals import read_goal
from ..._model.class_thresholds import best_thresholds
from ..._model.thresholds import best_band, best_threshold
from ..contract import CONFIDENCE, Feature, Shown, here
from ..packing import Json, text
from ..view import View
from .goal import with_goal
from .metrics import metric_named

_MOST_NAMED = 5


def _title(metric: Metric) -> str:
    return metric.title


def _arguments(
    view: View, shown: Shown, metric: str, limits: Json, confident: bool
) -> tuple[Any, ...]:
    """Those of a search. On the wire, a limit for some classes names them by code."""

    def read(value: Any) -> Any:
        is_named = isinstance(value, dict)
        return {shown.label(int(code)): at for code, at in value.items()} if is_named else value

    at_least, at_most = (
        {metric_named(view, name): read(value) for name, value in limits.get(side, {}).items()}
        for side in ("at_least", "at_most")
    )
    return metric_named(view, metric), at_least, at_most, CONFIDENCE if confident else None


def _with_finding(moved: View, arguments: tuple[Any, ...], scope: str = "") -> View:
    """The view with the goal in words, for as long as its policy stands."""
    metric, at_least, at_most, confidence = arguments
    goal = read_goal(metric, at_least, at_most, confidence, moved.whole.classes)
    sentence = f"{'Best' if goal.sign > 0 else 'Lowest'} {metric.title}"
    sentence += f" with {goal.conditions(_title)}" * bool(goal.limits)
    sentence += " (95% confidence)" * bool(confidence) + scope
    # Costs come last there, and leave a goal that does not name them standing.
    basis = moved.drawn_from[: None if COST in goal.metrics else -1]
    return replace(moved, found=(here(moved), text(sentence), basis))


def _search(view: View, shown: Shown, metric: str, limits: Json, confident: bool) -> View:
    arguments = _arguments(view, shown, metric, limits, confident)
    threshold = best_threshold(view.evaluation, *arguments, called=_title)  # type: ignore[misc]
    moved = _with_finding(view.with_run(view.run.at_only(threshold)), arguments)
    return with_goal(moved, *arguments[1:3])


def _search_band(view: View, shown: Shown, metric: str, limits: Json, confident: bool) -> View:
    arguments = _arguments(view, shown, metric, limits, confident)
    band = best_band(view.evaluation, *arguments, called=_title)  # type: ignore[misc]
    moved = _with_finding(view.with_run(view.run.at(band)), arguments)
    return with_goal(moved, *arguments[1:3])


def search_each(view: View, shown: Shown, metric: str, limits: Json, confident: bool) -> View:
    """Classes that cannot meet the goal keep their threshold, and are named."""
    if shown.model_name != view.model_name:
        raise ValueError("That was for another model, which is no longer shown.")
    arguments = _arguments(view.table, shown, metric, limits, confident)
    found = best_thresholds(view.settled, *arguments, called=_title)  # type: ignore[misc]
    if not found.met:
        raise ValueError(found.why())
    scope = f", for each {'label' if view.detail else 'class'}"
    classes = view.settled.whole.classes
    names = [classes.names[classes.codes[label]] for label in found.unmet]
    unmet = ", ".join(names[:_MOST_NAMED])
    unmet += f" and {len(names) - _MOST_NAMED:,} more" * (len(names) > _MOST_NAMED)
    scope += f" but {unmet}, which cannot meet that" * bool(names)
    moved = view.after(lambda own: own.with_run(own.run.at(found.met)))
    # The sentence on a selection would stand in the place of those names.
    cleared: Any = {"selected_class": None, "selected_cell": None} if names else {}
    moved = moved.with_table(
        lambda table: replace(_with_finding(table, arguments, scope), **cleared)
    )
    if view.detail:
        return moved
    by_class = (
        {each: dict.fromkeys(found.met, at) for each, at in side.items()} for side in arguments[1:3]
    )
    return with_goal(moved, *by_class)


FEATURE = Feature(commands={"search": _search, "search_band": _search_band})
