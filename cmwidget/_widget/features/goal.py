"""The limits that a threshold was found for, and whether they hold on each run."""

from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..._core.messages import quoted
from ..._export.numbers import count_text, rate_text
from ..._metrics.metric import Metric
from ..._model.evaluation import Evaluation
from ..._model.leaderboard import bounds_of, value_of
from ..contract import CONFIDENCE, Feature, Setting, here
from ..packing import Json, text
from ..view import View
from .metrics import metric_named

_SIGNS = {"at_least": "≥", "at_most": "≤"}
_WORDS = {"holds": "holds", "near": "is narrowly missed", "fails": "is missed"}


class Limit(NamedTuple):
    metric: Metric
    code: int | None
    side: str
    value: float
    title: str

    @property
    def words(self) -> str:
        return f"{self.title} {_SIGNS[self.side]} {self.value:,.10g}"

    def is_met_by(self, value: float) -> bool:
        gap = value - self.value if self.side == "at_least" else self.value - value
        return gap >= -1e-12 * abs(self.value)

    def written(self, value: float) -> str:
        """With digits enough to tell it from the limit."""
        if self.metric.is_amount:
            return count_text(value)
        if not np.isfinite(value):
            return rate_text(value)
        differing = (at for at in range(3, 9) if round(value, at) != round(self.value, at))
        return f"{value:.{next(differing, 3) + (0.999 < value < 1)}f}"


def with_goal(view: View, at_least: Mapping[Metric, Any], at_most: Mapping[Metric, Any]) -> View:
    """A number is for the positive class, and a dict for the classes that it names."""
    goal = {"at_least": at_least, "at_most": at_most, "rows": view.evaluation.counts.n[0]}
    return view.with_look("goal", goal if at_least or at_most else None)


def _goal(view: View) -> Json | None:
    goal = view.looks.get("goal") or {}
    named = {side: {each.name: at for each, at in goal.get(side, {}).items()} for side in _SIGNS}
    return {side: limits for side, limits in named.items() if limits} or None


def _set_goal(view: View, goal: Any) -> View:
    goal = {} if goal is None else goal
    if not isinstance(goal, Mapping) or not all(
        side in _SIGNS and isinstance(limits, Mapping) for side, limits in goal.items()
    ):
        raise ValueError(
            f'goal is {quoted(goal)}. Pass limits such as {{"at_least": {{"recall": 0.9}}}}.'
        )
    at_least, at_most = (
        {metric_named(view, name): at for name, at in goal.get(side, {}).items()} for side in _SIGNS
    )
    view = with_goal(view, at_least, at_most)
    for limit in _limits(view):
        if not limit.metric.range[0] <= limit.value <= limit.metric.range[1]:
            raise ValueError(
                f"goal has {limit.value:g} for {limit.metric.name}, which is out of its range. "
                "Write 80% as 0.8."
            )
    return view


def _limits(view: View) -> Iterator[Limit]:
    whole, goal = view.whole, view.looks.get("goal") or {}
    for side in _SIGNS:
        for metric, given in goal.get(side, {}).items():
            by_label = given if isinstance(given, Mapping) else {None: given}
            for label, value in by_label.items():
                code = whole.positive if label is None else whole.classes.code(label, "goal")
                if not isinstance(value, Real) or (metric.per_class and code is None):
                    raise ValueError(
                        f"goal has {quoted(given)} for {metric.name}. Pass a number, or "
                        "{label: number} where no class is the positive one."
                    )
                owner = "" if label is None or code is None else f" of {whole.classes.names[code]}"
                yield Limit(metric, code, side, float(value), f"{metric.title}{owner}")


def _value(evaluation: Evaluation, limit: Limit, rows: float | None) -> float:
    """An amount is for as many rows as the goal was set on."""
    value, own = value_of(evaluation, limit.metric, limit.code), evaluation.counts.n[0]
    return value * rows / own if limit.metric.is_amount and rows and own else value


def _verdict(evaluation: Evaluation, limits: list[Limit], rows: float | None) -> Json:
    found, is_scaled = [], rows and rows != evaluation.counts.n[0]
    for limit in limits:
        metric, value = limit.metric, _value(evaluation, limit, rows)
        words = f"{limit.title} {limit.written(value)}"
        words += f" per {count_text(rows or 0)} rows" * bool(metric.is_amount and is_scaled)
        if limit.is_met_by(value):
            found.append((0, words))
            continue
        bounds = bounds_of(evaluation, metric, limit.code, CONFIDENCE)
        words += f" ({'–'.join(map(limit.written, bounds))})" * bool(np.isfinite(bounds).all())
        found.append((1 if any(map(limit.is_met_by, bounds)) else 2, words))
    worst = max(level for level, _ in found)
    figures = ", ".join(words for level, words in found if bool(level) == bool(worst))
    return {"state": ("holds", "near", "fails")[worst], "figures": text(figures)}


def _verdicts(view: View, goal: str | None = None) -> Json:
    """`goal` only tells the browser's questions apart."""
    limits, there = list(_limits(view)), view.evaluations
    rows = (view.looks.get("goal") or {}).get("rows")
    return {
        "limits": text(" and ".join(each.words for each in limits)),
        "runs": [
            _verdict(there[name], limits, rows) if limits and name in there else None
            for name in view.runs
        ],
    }


def verdicts_frame(view: View) -> pd.DataFrame:
    limits, rows = list(_limits(view)), (view.looks.get("goal") or {}).get("rows")
    if not limits:
        raise ValueError('There is no goal. Set one, as goal={"at_least": {"recall": 0.9}}.')
    found = {}
    for name, evaluation in view.evaluations.items():
        for limit in limits:
            value = _value(evaluation, limit, rows)
            bounds = bounds_of(evaluation, limit.metric, limit.code, CONFIDENCE)
            found[name or "", limit.words] = value, *bounds, limit.is_met_by(value)
    index = pd.MultiIndex.from_tuples(found, names=["run", "limit"])
    return pd.DataFrame(found.values(), index, ["value", "low", "high", "holds"])


def goal_in_words(view: View) -> str:
    """With its verdict on each run that shares the threshold."""
    found = _verdicts(view)
    verdicts = [
        f"{_WORDS[verdict['state']]} on {name} ({verdict['figures']})"
        for name, verdict in zip(view.runs, found["runs"], strict=True)
        if verdict and name in view.same_threshold
    ]
    return f"The goal {found['limits']} {', and '.join(verdicts)}" if verdicts else ""


FEATURE = Feature(
    {"goal": Setting(_goal, _set_goal, None)},
    state=lambda view: {"goal": _goal(view) and text(_goal(view))},
    answers={"goal": _verdicts},
    saved=lambda view: [{"ask": "goal", "settings": here(view)}] * bool(_goal(view)),
)
