"""Which metrics the browser gets, and which it shows beside the classes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..._core.messages import quoted
from ..._metrics.metric import Metric
from ..._metrics.overall import AVERAGES, TERMS
from ..._metrics.registry import find_metric, overall_metrics, per_class_metrics
from ..._model.evaluation import Evaluation
from ..contract import Feature, Setting
from ..packing import Json, number, text
from ..view import View

AVERAGE_SPECIFICITIES = [find_metric(f"{how}_specificity") for how in AVERAGES]


def metrics_of(view: View, evaluation: Evaluation | None = None) -> tuple[Metric, ...]:
    overall = overall_metrics(with_cost=(evaluation or view.whole).costs is not None)
    metrics = [*per_class_metrics(), *view.shown_metrics, *overall, *AVERAGE_SPECIFICITIES, *TERMS]
    return tuple(dict.fromkeys(metrics))


def metric_named(view: View, name: str) -> Metric:
    """A function that is shown without being registered is known only to its view."""
    return next((each for each in view.shown_metrics if each.name == name), None) or find_metric(
        name
    )


def _set_metrics(view: View, names: Any) -> View:
    if not isinstance(names, list | tuple):
        raise TypeError(f"shown_metrics must be a list of metrics, not {quoted(names)}.")
    metrics = tuple(dict.fromkeys(metric_named(view, name) for name in names))
    for metric in metrics:
        if not metric.per_class:
            raise ValueError(f"shown_metrics has {metric.name}, which is not a metric of a class.")
    return replace(view, shown_metrics=metrics)


def _described(metrics: Sequence[Metric]) -> list[Json]:
    return [
        {
            "name": metric.name,
            "title": text(metric.title),
            "sentence": text(metric.sentence),
            "formula": metric.formula,
            "aliases": list(metric.aliases),
            "perClass": metric.per_class,
            "better": metric.better,
            "isAmount": metric.is_amount,
            "isShare": metric.parts is not None,
            "isBounded": metric.range[1] == 1,
        }
        for metric in metrics
    ]


FEATURE = Feature(
    {
        "shown_metrics": Setting(
            lambda view: [each.name for each in view.shown_metrics], _set_metrics
        )
    },
    scene=lambda view: {
        "metrics": _described(metrics_of(view)),
        "zeroDivision": number(view.whole.zero_division),
    },
)
