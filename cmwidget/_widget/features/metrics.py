"""Which metrics the browser gets, and which it shows beside the classes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..._core.messages import quoted
from ..._core.units import Unit
from ..._metrics.metric import Metric
from ..._metrics.overall import AVERAGES, TERMS
from ..._metrics.registry import find_metric, overall_metrics, per_class_metrics
from ..._model.evaluation import Evaluation
from ..contract import Feature, Setting
from ..packing import Json, number, text
from ..view import View


def averages_for(unit: Unit) -> list[Metric]:
    return [
        find_metric(f"{how}_{name}")
        for name in unit.beside
        if name != "support"
        for how in AVERAGES
    ]


def metrics_of(view: View, evaluation: Evaluation | None = None) -> tuple[Metric, ...]:
    unit = view.whole.unit
    overall = overall_metrics((evaluation or view.whole).costs is not None, unit)
    metrics = [*per_class_metrics(), *view.shown_metrics, *overall, *averages_for(unit), *TERMS]
    return tuple(metric for metric in dict.fromkeys(metrics) if metric.exists_for(unit))


def metric_named(view: View, name: str) -> Metric:
    """A function that is shown without being registered is known only to its view."""
    shown = next((each for each in view.shown_metrics if each.name == name), None)
    return shown or find_metric(name).checked_for(view.whole.unit)


def _set_metrics(view: View, names: Any) -> View:
    if not isinstance(names, list | tuple):
        raise TypeError(f"shown_metrics must be a list of metrics, not {quoted(names)}.")
    metrics = tuple(dict.fromkeys(metric_named(view, name) for name in names))
    for metric in metrics:
        if not metric.per_class:
            raise ValueError(f"shown_metrics has {metric.name}, which is not a metric of a class.")
    return replace(view, chosen_metrics=metrics)


def _described(metrics: Sequence[Metric], unit: Unit) -> list[Json]:
    return [
        {
            "name": metric.name,
            "title": text(unit.worded(metric.title)),
            "sentence": text(unit.worded(metric.sentence)),
            "formula": metric.formula,
            "aliases": [
                metric.title if name == unit.worded(metric.title) else name
                for name in metric.aliases
            ],
            "perClass": metric.per_class,
            "better": metric.better,
            "isAmount": metric.is_amount,
            "isShare": metric.parts is not None,
            "isBounded": metric.range[1] == 1,
        }
        for metric in metrics
    ]


def _unit(unit: Unit) -> Json:
    return {
        "one": unit.one,
        "many": unit.many,
        "holder": unit.holder,
        "hasBackground": unit.has_background,
        "leading": list(unit.leading),
    }


FEATURE = Feature(
    {
        "shown_metrics": Setting(
            lambda view: [each.name for each in view.shown_metrics], _set_metrics
        )
    },
    scene=lambda view: {
        "metrics": _described(metrics_of(view), view.whole.unit),
        "unit": _unit(view.whole.unit),
        "zeroDivision": number(view.whole.zero_division),
    },
)
