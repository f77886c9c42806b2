"""What the closed tabs and menus show. Each is computed when the browser asks for it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from .._chunks import Array
from .._counts.stops import axes_for, choose_stops
from .._export.numbers import rounded_rates
from .._metrics.clustering import cluster
from .._metrics.metric import Metric
from .._metrics.registry import find_metric
from .._metrics.scores import calibration, rank_metrics
from .._metrics.search import Goal
from .._model.evaluation import Evaluation
from .._model.score_frames import losses, top_k
from .._model.slices import Sliced
from .._model.subject import slice_name
from .._model.thresholds import best_thresholds
from .._model.uncertainty import auc_bounds, bounds_by_metric, check_counts_are_rows
from .packing import Json, number, numbers, pack, pack_metric, rates, text
from .spacing import Spacing, spacing_of
from .stops import stops_payload

CONFIDENCE = 0.95
_CURVE_METRICS = ("precision", "recall", "f1", "fpr")
_MOST_SLICES = 500


def optima_payload(evaluation: Evaluation, metrics: Sequence[Metric]) -> Json:
    """The usual best thresholds, each with a stop of its own."""
    is_open = evaluation.rule.positive is None or "pos_label" in evaluation.undecided
    names = [] if is_open else ["f1", "youden_j"]
    names += ["cost"] if evaluation.costs else []
    goals = [Goal(find_metric(name)) for name in names]
    found = best_thresholds(evaluation, evaluation.sweep, goals) if goals else []
    best = {name: value for name, value in zip(names, found, strict=True) if value is not None}
    source = evaluation.source
    if not source.holds_every_score:
        # The opening view makes no query of its own, so these stay among the bins.
        near = {
            name: source.answerable(evaluation.rule, np.array([at])) for name, at in best.items()
        }
        best = {name: float(at[0]) for name, at in near.items() if len(at)}
    thresholds = np.unique(list(best.values()))
    return {
        "marks": [{"metric": name, "threshold": number(value)} for name, value in best.items()],
        "stops": stops_payload(evaluation, metrics, thresholds) if best else None,
        "isExact": source.holds_every_score,
    }


def intervals_payload(evaluation: Evaluation, metrics: Sequence[Metric]) -> Json:
    check_counts_are_rows(evaluation)
    listed = {metric.name: metric for metric in metrics if metric.sentence}
    bounds = bounds_by_metric(evaluation.counts, list(listed.values()), CONFIDENCE)
    return {name: pack_metric(listed[name], np.array(pair)) for name, pair in bounds.items()}


def scores_payload(
    evaluation: Evaluation, code: int | None, with_interval: bool, saved: Sequence[float] | None
) -> Json:
    """The curves and the threshold-free metrics of one class's score, or of the top score.

    For a file that must hide weights, `saved` is the thresholds that it has of this model.
    """
    own = evaluation
    if code is not None and code != evaluation.positive:
        own = evaluation.with_positive(evaluation.classes.values[code])
    sweep, scoring = own.sweep, own.scoring
    axes = axes_for(sweep, scoring)
    thresholds = own.source.answerable(own.rule, choose_stops(sweep, axes, 400))
    spacing = saved is not None and spacing_of(own)
    if spacing:
        shown = saved if saved and own is evaluation else []
        thresholds = np.array(shown) if shown else spacing.kept([], thresholds, by_side=True)
    counts = own.counts_of(own.source.tables(own.rule, thresholds))
    figures = losses(evaluation) | top_k(evaluation)
    payload: Json = {"thresholds": pack(thresholds), "calibration": None, "aucInterval": None}
    if code is None:
        series = {name: find_metric(name).of(counts) for name in ("coverage", "covered_accuracy")}
    else:
        outcomes = counts.of_class(code)
        series = {name: find_metric(name).of(outcomes) for name in _CURVE_METRICS}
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


def clusters_payload(evaluation: Evaluation) -> Json:
    found = cluster(evaluation.table)
    families = [{"codes": each.codes, "errors": each.errors} for each in found.families]
    return {"order": pack(found.order), "families": families}


def slices_payload(
    slices: Sliced, metrics: Sequence[Metric], ranked_by: Metric, code: int | None
) -> Json:
    order = slices.worst_first(ranked_by, code, CONFIDENCE)[:_MOST_SLICES]
    values = list(slices.parts)
    listed = Sliced(slices.whole, {values[place]: slices.parts[values[place]] for place in order})
    bounds = {metric: listed.bounds(metric, code, CONFIDENCE) for metric in metrics}
    is_real = slices.beyond_chance(ranked_by, code)[order]
    (least, most), usual = bounds[ranked_by], slices.of_whole(ranked_by, code)

    def column(metric: Metric) -> Json:
        own = slices.values(metric, code)
        whole = slices.of_whole(metric, code)
        low, high = bounds[metric]
        defined = pd.Series(own)
        lists = {"values": own[order], "low": low, "high": high}
        lists |= {"gaps": (own - whole)[order], "whole": whole}
        lists["spread"] = np.array([defined.mean(), defined.std()])
        return {"metric": metric.name, **{name: rates(each) for name, each in lists.items()}}

    return {
        "count": len(values),
        "places": order.tolist(),
        "names": [text(slice_name(values[place]), 200) for place in order],
        "sizes": numbers(slices.sizes[order]),
        "differs": (is_real * ((least > usual).astype(int) - (most < usual))).tolist(),
        "columns": [column(metric) for metric in metrics],
    }
