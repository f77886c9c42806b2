"""Every metric by name, the built-in ones and those that users add."""

import inspect
import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from .._core.chunks import Array
from .._core.messages import quoted, suggestion
from .._core.units import ROWS, Unit
from .metric import Metric
from .overall import AVERAGES, COST, OVERALL_METRICS, averaged
from .per_class import PER_CLASS, at_prevalence, f_beta
from .per_row import PER_ROW

USUAL_AVERAGES = [
    averaged(metric, how)
    for how in AVERAGES
    for metric in PER_CLASS
    if metric.name in ("precision", "recall", "f1")
]
_added: dict[str, Metric] = {}


def _key(name: str) -> str:
    return re.sub(r"['’]s\b|[\s_]|-(?=.)", "", name.casefold()).replace("−", "-")


_BUILT_IN = {
    _key(name): metric
    for metric in (*PER_CLASS, *OVERALL_METRICS, *USUAL_AVERAGES, *PER_ROW, COST)
    for name in (metric.name, metric.title, *metric.aliases)
}

_OF_SCORES = {
    _key(spelling): name
    for name, others in {
        "roc_auc": ("AUC", "AUROC"),
        "average_precision": ("AP",),
        "mAP": ("mean average precision",),
        "brier": ("Brier score",),
        "log_loss": (),
    }.items()
    for spelling in (name, *others)
}


def of_scores(name: Any) -> str | None:
    """The usual name of a metric of the scores, from any of its names. None for other metrics."""
    if not isinstance(name, str) or (key := _key(name)) in _added:
        return None
    top = re.fullmatch(r"top(\d+)accuracy", key)
    return f"top_{top[1]}_accuracy" if top else _OF_SCORES.get(key)


def per_class_metrics(unit: Unit = ROWS) -> list[Metric]:
    every = [*PER_CLASS, *(metric for metric in _added.values() if metric.per_class)]
    return [metric for metric in every if metric.exists_for(unit)]


def overall_metrics(with_cost: bool, unit: Unit = ROWS) -> list[Metric]:
    added = [metric for metric in _added.values() if not metric.per_class]
    every = [*OVERALL_METRICS, *USUAL_AVERAGES, *PER_ROW, *map(find_metric, unit.leading), *added]
    every += [COST] * with_cost
    return [metric for metric in dict.fromkeys(every) if metric.exists_for(unit)]


def find_metric(name: Any) -> Metric:
    """A metric by any of its names, or by a pattern: f2, precision@0.01, macro_jaccard."""
    if isinstance(name, Metric):
        return name
    if callable(name):
        return _from_function(name, getattr(name, "__name__", "metric"), True)
    if not isinstance(name, str):
        raise TypeError(f"A metric is given by its name, but this is {quoted(name)}.")
    if metric := _look_up(_key(name)):
        return metric
    if usual := of_scores(name):
        raise ValueError(
            f"This takes a metric of the counts, and {quoted(name)} is one of the scores, which no "
            f'threshold changes. Read it with metric("{usual}").'
        )
    names = [metric.name for metric in (*per_class_metrics(), *overall_metrics(True))]
    hint = 'For F-beta, put beta in the name, as in "f2".' if _key(name) == "fbeta" else ""
    raise ValueError(f"There is no metric {quoted(name)}. {hint or suggestion(name, names)}")


def _look_up(key: str) -> Metric | None:
    if metric := _added.get(key) or _BUILT_IN.get(key):
        return metric
    if match := re.fullmatch(r"(macro|micro|weighted|mean|m(?=iou))(.+)", key):
        inner, how = _look_up(match[2]), match[1] if match[1] in AVERAGES else "macro"
        return _derived(averaged, inner, how) if inner and inner.per_class else None
    if match := re.fullmatch(r"(.+)@(\d*\.?\d+(?:e\d+)?)", key):
        inner = _look_up(match[1])
        return (
            _derived(at_prevalence, inner, float(match[2])) if inner and inner.per_class else None
        )
    match = re.fullmatch(r"f(\d*\.?\d+)", key)
    return _derived(f_beta, float(match[1])) if match else None


@cache
def _derived(make: Callable[..., Metric], *arguments: Any) -> Metric:
    """The same object for the same name, so that metrics can be compared by identity."""
    return make(*arguments)


def register_metric(
    metric: Callable[..., Any] | str | None = None,
    *,
    name: str | None = None,
    higher_is_better: bool = True,
) -> Any:
    """Add a metric to every table, to the slider and to `best_threshold`.

    Pass a function of `tp, fp, fn, tn`, whose docstring becomes its explanation, or a name
    that follows a pattern, such as "f2" or "precision@0.01". It works as a decorator.

    >>> @register_metric
    ... def lift(tp, fp, fn, tn):
    ...     "Precision as a multiple of prevalence."
    ...     return (tp / (tp + fp)) / ((tp + fn) / (tp + fp + fn + tn))
    >>> unregister_metric("lift")
    """
    if metric is None:
        return partial(register_metric, name=name, higher_is_better=higher_is_better)
    if isinstance(metric, str):
        entry = find_metric(metric)
    else:
        entry = _from_function(metric, name or metric.__name__, higher_is_better)
        if not entry.name.isidentifier():
            raise ValueError(f"{entry.name!r} cannot name a metric. Pass name='my_metric'.")
    if _key(entry.name) in _BUILT_IN:
        raise ValueError(f"{entry.name!r} is already a built-in metric.")
    _added[_key(entry.name)] = entry
    return None if isinstance(metric, str) else metric


def unregister_metric(name: str) -> None:
    """Remove a metric that `register_metric` added.

    >>> register_metric("f2")
    >>> unregister_metric("f2")
    """
    if _added.pop(_key(find_metric(name).name), None) is None:
        raise ValueError(f"{name!r} was not added by register_metric.")


def _from_function(function: Callable[..., Any], name: str, higher_is_better: bool) -> Metric:
    names = ("tp", "fp", "fn", "tn")
    by_name = set(names) <= set(inspect.signature(function).parameters)

    def call(*counts: Any) -> Any:
        return function(**dict(zip(names, counts, strict=True))) if by_name else function(*counts)

    def compute(*counts: Array) -> Array:
        values = np.asarray(vectorised(*(part.copy() for part in counts)), np.float64)
        return np.broadcast_to(values, counts[0].shape)

    def one_by_one(*counts: Array) -> Array:
        values = [call(*table) for table in zip(*(part.flat for part in counts), strict=True)]
        return np.array(values, np.float64).reshape(counts[0].shape)

    vectorised: Callable[..., Any] = call
    trial = np.array([[50.0, 7], [5, 2], [10, 1], [100, 30]])
    try:
        works_on_arrays = np.allclose(call(*trial), one_by_one(*trial), equal_nan=True)
    except (TypeError, ValueError):
        works_on_arrays = False
    if not works_on_arrays:
        # Such as a function with an `if` in it. One that cannot work at all fails here, early.
        vectorised = one_by_one
        one_by_one(*trial)
    return Metric(
        name,
        name.replace("_", " ").capitalize(),
        compute,
        (inspect.getdoc(function) or "Your own metric.").split("\n\n")[0],
        better="higher" if higher_is_better else "lower",
        range=(-np.inf, np.inf),
        is_monotone=False,
    )
