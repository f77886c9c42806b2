"""What a search is for, and what to say when nothing meets it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from ..._core.chunks import Array
from ..._read.classes import Classes
from ..._read.scores import read_threshold
from ..dependence import AlongScores, Dependence, Products
from ..intervals import read_confidence
from ..metric import Metric
from ..registry import find_metric

Side = Literal["at_least", "at_most"]
# What a metric is called: by its name in Python, and by its title in the view.
Called = Callable[[Metric], str]


def by_name(metric: Metric) -> str:
    return metric.name


@dataclass(frozen=True)
class Limit:
    metric: Metric
    side: Side
    # A number, or one for each table, where NaN is no limit.
    value: Any
    # The class that it is for, if it names one.
    code: int | None = None
    class_name: str = ""

    @property
    def sign(self) -> int:
        return 1 if self.side == "at_least" else -1

    def subject(self, called: Called) -> str:
        return called(self.metric) + f" of {self.class_name}" * bool(self.class_name)

    def words(self, called: Called) -> str:
        return f"{self.subject(called)} {'≥' if self.sign > 0 else '≤'} {self.value:,.10g}"


@dataclass(frozen=True)
class Goal:
    metric: Metric
    limits: tuple[Limit, ...] = ()
    confidence: float | None = None
    # For the bounds that `confidence` asks for, where rows come in clusters.
    clusters: AlongScores | None = None
    # The class that code 1 stands for, where tables have one class against the rest.
    folded: int | None = None
    # In place of `metric`: get as far as possible towards this limit.
    aim: Limit | None = None
    # Whether one more right row above the threshold, or one more wrong one, always moves each of
    # its metrics the same way. Whole ranges of scores can then be ruled out.
    is_monotone: bool = False

    @property
    def metrics(self) -> tuple[Metric, ...]:
        return (self.metric, *(limit.metric for limit in self.limits))

    @property
    def sign(self) -> int:
        return self.aim.sign if self.aim else 1 if self.metric.better == "higher" else -1

    def dependence_at(self, thresholds: Array) -> Dependence | None:
        if self.clusters is None:
            return None
        dependence = self.clusters.at(thresholds)
        return dependence if self.folded is None else _OfOneClass(dependence, self.folded)

    def of_class(self, code: int) -> "Goal":
        """With the limits that apply to this class, for tables in which it is the positive one."""
        own = (limit for limit in self.limits if limit.code in (None, code))
        return replace(self, limits=tuple(replace(each, code=None, class_name="") for each in own))

    def towards(self, limit: Limit, others: tuple[Limit, ...]) -> "Goal":
        return replace(self, metric=limit.metric, aim=limit, limits=others)

    def conditions(self, called: Called) -> str:
        return " and ".join(limit.words(called) for limit in self.limits)


@dataclass(frozen=True)
class _OfOneClass:
    dependence: Dependence
    code: int

    def products(self, metric: Metric, code: int | None) -> Products:
        return self.dependence.products(metric, self.code)


def read_goal(
    metric: Any, at_least: Any, at_most: Any, confidence: Any, classes: Classes | None = None
) -> Goal:
    """With `classes`, a limit may be `{label: number}`."""
    limits = (*_limits("at_least", at_least, classes), *_limits("at_most", at_most, classes))
    objective = find_metric(metric)
    if objective.better is None:
        raise ValueError(f"More {objective.name} is neither better nor worse. Use it as a limit.")
    if confidence is None:
        return Goal(objective, limits)
    for metric in (limit.metric for limit in limits):
        if not metric.parts and not metric.is_amount:
            raise ValueError(
                f"confidence applies to limits on a share of rows, such as recall, precision "
                f"or covered_accuracy, and {metric.name} is not one."
            )
    if not any(limit.metric.parts for limit in limits):
        raise ValueError('confidence needs a limit to apply to, as in at_least={"recall": 0.9}.')
    return Goal(objective, limits, read_confidence(confidence))


def _limits(side: Side, given: Any, classes: Classes | None) -> Iterator[Limit]:
    if given is not None and not isinstance(given, Mapping):
        raise TypeError(f'{side} maps metrics to numbers, as in {side}={{"recall": 0.9}}.')
    for name, values in (given or {}).items():
        metric, argument = find_metric(name), f"{side}[{name!r}]"
        each: dict[int | None, Any] = {None: values}
        if classes and metric.per_class and hasattr(values, "items"):
            each = {classes.code(label, argument): value for label, value in values.items()}
        for code, value in each.items():
            limit = read_threshold(value, argument)
            if metric.parts and limit > 1:
                raise ValueError(f"{name} is a share, at most 1. Did you mean {limit / 100:g}?")
            named = "" if code is None or classes is None else classes.names[code][:40]
            yield Limit(metric, side, limit, code, named)


def what_is_attainable(goal: Goal, called: Called, merit: Callable[[Goal], float | None]) -> str:
    """For each limit, its best value while the others hold. `merit` searches for another goal."""

    def attainable(limit: Limit, others: tuple[Limit, ...]) -> str | None:
        relaxed = goal.towards(limit, others)
        if (best := merit(relaxed)) is None:
            return None
        bounded = goal.confidence and limit.metric.parts
        what = f"{'lower' if limit.sign > 0 else 'upper'} bound on " if bounded else ""
        condition = f"with {relaxed.conditions(called)}, " if others else ""
        # Rounded towards what can be had, so that asking for this figure succeeds.
        figure = limit.sign * np.floor(best * 1e4 + 1e-9) / 1e4 + 0.0
        extreme = "highest" if limit.sign > 0 else "lowest"
        return f"{condition}the {extreme} {what}{limit.subject(called)} is {figure:,.10g}"

    jointly = [
        attainable(limit, tuple(other for other in goal.limits if other is not limit))
        for limit in goal.limits
    ]
    # Where giving way on one limit is enough, the others need no word.
    options = [each for each in jointly if each] or [
        attainable(limit, ()) or f"{limit.subject(called)} is never defined"
        for limit in goal.limits
    ]
    return "; ".join(options) or f"{called(goal.metric)} is undefined at every threshold"


def no_policy_gives(
    kind: str, goal: Goal, called: Called, merit: Callable[[Goal], float | None]
) -> str:
    offer = what_is_attainable(goal, called, merit)
    if not goal.limits:
        return f"{offer}."
    sure = f" with {goal.confidence:.4g} confidence" if goal.confidence else ""
    defined = f" and a defined {called(goal.metric)}" * (kind == "threshold")
    return (
        f"No {kind} gives {goal.conditions(called)}{sure}{defined}. {offer[0].upper()}{offer[1:]}."
    )
