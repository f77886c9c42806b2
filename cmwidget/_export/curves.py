"""What each kind of curve draws. To add a kind, add a function and its entry in `CURVES`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._count.stops import Axis
from .._metrics.registry import find_metric
from .._model.net_benefit import check_net_benefit
from .._model.score_frames import check_calibration, losses
from .chart import Chart
from .numbers import rate_text
from .traces import Trace

_UNIT = (-0.02, 1.02)
_RISKS = np.union1d(np.linspace(0, 0.995, 200), np.geomspace(1e-8, 0.005, 20))


def _against(chart: Chart, trace: Trace, x: str, y: str, area: tuple[str, str] | None) -> None:
    """One metric against another. A model without scores has only its point."""
    if trace.has_scores:
        across, up, style = trace.series(x), trace.series(y), {}
        if y == "precision":
            # The steps whose area is the average precision. The last one runs level to recall 0.
            known = np.flatnonzero(~np.isnan(up))
            up = np.where(np.isnan(up), up[known[-1]], up) if len(known) else up
            style = {"drawstyle": "steps-post"}
        chart.curve(trace, across, up, trace.area(*area) if area else "", **style)
    else:
        chart.curve(trace, [], [], linestyle="none", marker="o", markerfacecolor="white")
    chart.points(trace, trace.marked(x), trace.marked(y))


def _roc(chart: Chart, traces: list[Trace], score_axis: str) -> None:
    for trace in traces:
        _against(chart, trace, "fpr", "recall", ("roc_auc", "AUC"))
    chart.guide("Chance", [0, 1], [0, 1])
    chart.ax.set(xlim=_UNIT, ylim=_UNIT, aspect="equal")
    chart.finish("False positive rate (1 − specificity)", "Recall (sensitivity)", "lower right")


def _precision_recall(chart: Chart, traces: list[Trace], score_axis: str) -> None:
    for trace in traces:
        _against(chart, trace, "recall", "precision", ("average_precision", "AP"))
        if not trace.model.unit.has_background:
            chart.guide("Chance", [0, 1], np.repeat(trace.marked("prevalence")[0], 2))
    chart.ax.set(xlim=_UNIT, ylim=_UNIT, aspect="equal")
    chart.finish("Recall", "Precision", "best")


def _coverage(chart: Chart, traces: list[Trace], score_axis: str) -> None:
    for trace in traces:
        _against(chart, trace, "coverage", "covered_accuracy", None)
    chart.ax.set(xlim=_UNIT)
    chart.finish("Coverage", find_metric("covered_accuracy").title, "lower left")


def _score_axis(chart: Chart, traces: list[Trace], name: str) -> Axis:
    """One that holds every model's scores, and their thresholds."""
    wanted = name if chart.is_fresh else chart.ax.get_xscale()
    axes = [trace.axis(wanted) for trace in traces]
    is_logit = all(axis.is_logit for axis in axes) if chart.is_fresh else wanted == "logit"
    axes = axes if is_logit else [trace.axis("linear") for trace in traces]
    ends = [end for axis in axes for end in (axis.low, axis.high)]
    ends += [mark for trace in traces for mark in trace.marks]
    ends += [] if chart.is_fresh else chart.ax.get_xlim()
    ends = [end for end in ends if (0 < end < 1 if is_logit else np.isfinite(end))]
    if is_logit:
        _make_logit(chart)
    chart.ax.set_xlim(min(ends), max(ends))
    return Axis(is_logit, min(ends), max(ends))


def _make_logit(chart: Chart) -> None:
    chart.ax.set_xscale("logit")
    axis: Any = chart.ax.xaxis
    axis.get_major_locator().set_params(nbins=5)
    axis.set_major_formatter(lambda value, _: f"{value:.8g}")
    axis.set_minor_formatter("")


def _threshold(chart: Chart, traces: list[Trace], score_axis: str) -> None:
    _score_axis(chart, traces, score_axis)
    for trace in traces:
        is_top = trace.code is None
        names = ("covered_accuracy", "coverage") if is_top else ("precision", "recall", "f1")
        series = {find_metric(name).title: trace.series(name) for name in names}
        chart.curves(trace, trace.thresholds, series)
        chart.uprights(trace)
    chart.ax.set(ylim=_UNIT)
    chart.finish("Threshold", "", "best")


def _cost(chart: Chart, traces: list[Trace], score_axis: str) -> None:
    _score_axis(chart, traces, score_axis)
    for trace in traces:
        chart.curve(trace, *trace.costs())
        chart.uprights(trace)
    chart.finish("Threshold", "Cost", "best")


def _calibration(chart: Chart, traces: list[Trace], score_axis: str) -> None:
    for trace in traces:
        check_calibration(trace.scored)
    axis = _score_axis(chart, traces, score_axis)
    for trace in traces:
        is_binary = trace.model.scoring.is_binary and not trace.model.source.is_pooled
        brier = losses(trace.model, ["brier"])["brier"] if is_binary else np.nan
        figure = "" if np.isnan(brier) else f"Brier score {rate_text(brier)}"
        chart.curve(trace, *trace.calibration(axis), figure, marker="o", markersize=3.5)
        chart.uprights(trace)
    ideal = Axis(True, 1e-8, 1 - 1e-8).edges(200) if axis.is_logit else [0, 1]
    chart.guide("Perfect calibration", ideal, ideal)
    # Linear upwards on either axis, since a share of 0 or 1 has no place on a logit one.
    chart.ax.set(ylim=_UNIT)
    if not axis.is_logit:
        chart.ax.set(xlim=_UNIT, aspect="equal")
    y_title = "Observed share correct" if traces[0].code is None else "Observed share positive"
    chart.finish("Mean predicted probability", y_title, "best")


def _useful_risks(trace: Trace) -> float:
    """A little past the threshold, and past the risk at which the model first does harm."""
    harmful = trace.thresholds[(trace.net_benefit() < 0) & (trace.thresholds > 0)]
    last = max([harmful.min(initial=1), *trace.marks])
    return min(1, np.ceil(last * 1.25 * 20) / 20)


def _decision(chart: Chart, traces: list[Trace], score_axis: str) -> None:
    for trace in traces:
        check_net_benefit(trace.scored)
    earlier = 0.0 if chart.is_fresh else chart.ax.get_xlim()[1]
    if not _score_axis(chart, traces, score_axis).is_logit:
        chart.ax.set_xlim(0, max(earlier, *map(_useful_risks, traces)))
    highest = 0.0 if chart.is_fresh else chart.ax.get_ylim()[1]
    for trace in traces:
        chart.curve(trace, trace.thresholds, trace.net_benefit())
        chart.uprights(trace)
        share = float(trace.marked("prevalence")[0])
        chart.guide("Treat all", _RISKS, trace.treat_all(_RISKS))
        highest = max(highest, share * 1.05)
    chart.guide("Treat none", _RISKS, 0 * _RISKS, "-")
    # Far below zero a curve says only that acting does harm.
    chart.ax.set(ylim=(-0.15 * highest, highest) if highest else (-0.1, 0.1))
    chart.finish("Threshold probability", "Net benefit", "best")


@dataclass(frozen=True)
class Curve:
    draw: Callable[[Chart, list[Trace], str], None]
    # Whether it can be drawn for one class's score, and for the top score.
    of_class: bool = True
    of_top: bool = True
    # Whether a model without scores has a point on it.
    has_points: bool = False
    inches: float = 4.8


CURVES = {
    "roc": Curve(_roc, of_top=False, has_points=True, inches=4),
    "pr": Curve(_precision_recall, of_top=False, has_points=True, inches=4),
    "calibration": Curve(_calibration, inches=4),
    "threshold": Curve(_threshold),
    "decision": Curve(_decision, of_top=False),
    "cost": Curve(_cost),
    "coverage": Curve(_coverage, of_class=False),
}
