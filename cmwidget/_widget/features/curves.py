"""Curves, and the metrics of the scores themselves."""

from collections.abc import Sequence

import numpy as np

from ..._core.chunks import Array
from ..._count.stops import axes_for, choose_stops
from ..._export.numbers import rounded_rates
from ..._export.spacing import Spacing, spacing_of
from ..._metrics.registry import find_metric
from ..._metrics.scores import calibration, rank_metrics
from ..._model.evaluation import Evaluation
from ..._model.net_benefit import net_benefits, why_no_net_benefit
from ..._model.score_frames import losses, mean_average_precision, top_k
from ..._model.uncertainty import auc_bounds
from ..contract import CONFIDENCE, Feature
from ..packing import Json, pack, rates
from ..stops import slider_stops
from ..view import View
from .metrics import metrics_of

_CURVE_METRICS = ("precision", "recall", "f1", "fpr")
_MOST_SAVED = 24


def _curves(
    view: View, code: int | None, interval: bool = True, saved: list[float] | None = None
) -> list[Json]:
    """Of this model, and then of the one that it is compared with."""
    own, rival = view.evaluation, view.rival
    interval = interval and not own.source.is_pooled and own.source.weight_kind is not None
    # Net benefit is read out beside the slider's own numbers, so it is at the same stops.
    is_read_out = code == own.rule.positive and _has_net_benefit(own)
    stops = slider_stops(view, metrics_of(view)) if is_read_out else None
    if own.unit.has_background:
        return [
            _report(each, code, False, saved if each is own else saved and [])
            for each in (own, rival)
            if each and each.policy
        ]
    reports = [_report(own, code if own.scoring.columns else None, interval, saved, stops)]
    if rival and rival.policy and code in (rival.rule.positive, *rival.scoring.columns):
        reports.append(_report(rival, code, interval, saved and []))
    return reports


def _has_net_benefit(evaluation: Evaluation) -> bool:
    return not evaluation.source.is_pooled and not why_no_net_benefit(evaluation)


def _report(
    evaluation: Evaluation,
    code: int | None,
    with_interval: bool,
    saved: Sequence[float] | None,
    stops: Array | None = None,
) -> Json:
    """The curves and the threshold-free metrics of one class's score, or of the top score.

    For a file that must hide weights, `saved` is the thresholds that it has of this model.
    """
    own = evaluation.for_class(code)
    sweep, scoring = own.sweep, own.scoring
    axes = axes_for(sweep, scoring)
    wanted = choose_stops(sweep, axes, 400) if stops is None else stops
    thresholds = own.source.answerable(own.rule, wanted)
    spacing = saved is not None and spacing_of(own)
    if spacing:
        shown = saved if saved and own is evaluation else []
        thresholds = np.array(shown) if shown else spacing.kept([], thresholds, by_side=True)
    counts = own.counts_of(own.source.tables(own.rule, thresholds))
    figures = {} if own.source.is_pooled else losses(evaluation) | top_k(evaluation)
    payload: Json = {"thresholds": pack(thresholds), "calibration": None, "aucInterval": None}
    if own.unit.has_background:
        names = [name if code is not None else f"micro_{name}" for name in _CURVE_METRICS[:3]]
        sums = counts if code is None else counts.pooled
        series = {name: find_metric(name).of(sums) for name in names}
        figures = {"average_precision": mean_average_precision(own)}
    elif code is None:
        series = {name: find_metric(name).of(counts) for name in ("coverage", "covered_accuracy")}
    else:
        outcomes = counts.of_class(code)
        series = {name: find_metric(name).of(outcomes) for name in _CURVE_METRICS}
        if _has_net_benefit(own):
            series |= net_benefits(outcomes, thresholds)
        ranked = rank_metrics(own.source.ranking(code))
        figures = {
            "roc_auc": ranked.roc_auc,
            "average_precision": ranked.average_precision,
        } | figures
        if any(errors := own.source.ranking_errors(code) or ()):
            auc, precision = (
                np.format_float_positional(error * 1.05, 2, fractional=False) for error in errors
            )
            payload["note"] = f"From bins: AUC is within {auc} of exact, and AP within {precision}."
        if own.subject.apart:
            # Those labels' rows stay put, so an area under these curves says nothing of the scores.
            figures = {}
            payload["note"] = "Labels with their own threshold stay at it, so there is no AUC."
        if with_interval:
            payload["aucInterval"] = rates(auc_bounds(own, code, CONFIDENCE))
    if scoring.are_probabilities:
        payload["calibration"] = {
            name: _calibration(own, axis.edges(10).round(14), spacing or None)
            for name, axis in axes.items()
        }
    if spacing:
        series = {name: rounded_rates(values) for name, values in series.items()}
    payload["series"] = {name: pack(values, single=True) for name, values in series.items()}
    payload["figures"] = {
        name: rates(value)[0] for name, value in figures.items() if value == value
    }
    return payload


def _calibration(evaluation: Evaluation, edges: Array, spacing: Spacing | None) -> str:
    points = np.array(calibration(evaluation.sweep, edges)[1:])
    if spacing:
        points = np.where(spacing.sparse_bins(edges), np.nan, points)
    return pack(points, single=True)


def _saved(view: View) -> list[Json]:
    whole = view.whole
    if whole.policy is None:
        return []
    others = whole.source.positive_choices if len(whole.scoring.columns) > 2 else []
    if whole.unit.has_background and not whole.source.weighted:
        others = whole.order.tolist()
    if len(others) > _MOST_SAVED:
        others = [code for code in others if whole.classes.values[code] == view.selected_class]
    return [
        {"ask": "curves", "with": {"code": code}}
        for code in dict.fromkeys([whole.rule.positive, *others])
    ]


FEATURE = Feature(answers={"curves": _curves}, saved=_saved)
