"""A model's confidence intervals, as one frame."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from .._core.sentinels import OVERALL
from .._core.units import Unit
from .._metrics.clustered import clustered_auc_bounds
from .._metrics.dependence import AlongScores, InTable
from .._metrics.intervals import Bounds, read_confidence
from .._metrics.label_dependence import InLabels
from .._metrics.metric import Metric
from .._metrics.observed import table_bounds
from .._metrics.registry import find_metric, of_scores, overall_metrics, per_class_metrics
from .._metrics.scores import delong, rank_metrics
from .._read.classes import label_index
from .._read.weights import check_decided
from .._sources.engine.clusters import TooManyScores
from .._sources.labels import Labels
from .evaluation import Evaluation
from .score_frames import scored_codes


def check_counts_are_rows(evaluation: Evaluation) -> None:
    source = evaluation.source
    if source.is_pooled and not source.is_clustered:
        raise ValueError("Labels share their rows, so this bound is for one label. Open one.")
    check_decided(source.weight_kind)
    if not source.whole and evaluation.counts.squares is evaluation.counts:
        raise ValueError(
            "These counts are fractions, which do not say how many rows there were. Intervals "
            "need whole counts, or the rows with sample_weight."
        )


def has_interval(metric: Metric) -> bool:
    return not metric.is_amount and metric.name != "baseline_accuracy"


def dependence_in(evaluation: Evaluation) -> InTable | InLabels | None:
    """How a cluster's rows, or a row's labels, go together at the model's threshold."""
    source, cut = evaluation.source, evaluation.cut
    if isinstance(source, Labels):
        return source.keep("dependence", cut, lambda: InLabels(source.cluster_errors(cut)))
    if not source.is_clustered:
        return None
    return source.keep("dependence", cut, lambda: InTable(source.cluster_tables(cut)))


def dependence_along(evaluation: Evaluation) -> AlongScores | None:
    """The same at any other threshold."""
    source, rule = evaluation.source, evaluation.rule
    if not source.is_clustered:
        return None
    return source.keep("along", rule, lambda: AlongScores(source.cluster_scores(rule)), most=1)


def bounds_by_metric(
    evaluation: Evaluation, metrics: list[Metric], confidence: float
) -> dict[str, Bounds]:
    """Bounds with a value for each class, or a single one for an overall metric."""
    listed = sorted(filter(has_interval, metrics), key=lambda metric: not metric.per_class)
    bounds = table_bounds(listed, evaluation.counts, None, confidence, dependence_in(evaluation))
    return {metric.name: (low.ravel(), high.ravel()) for metric, (low, high) in bounds.items()}


def auc_bounds(evaluation: Evaluation, code: int, confidence: float) -> tuple[float, float]:
    source = evaluation.source
    if source.is_reweighted and len(source.classes) == 2:
        # A factor for each of two classes leaves their ranking as it is, unless they were merged.
        now, before = (rank_metrics(each.ranking(code)) for each in (source, source.observed))
        if np.isclose(now.roc_auc, before.roc_auc, rtol=1e-9):
            evaluation = evaluation.on(source.observed, evaluation.subject)
    low, high = _auc_bounds_by_row(evaluation, code, confidence)
    if not evaluation.source.is_clustered:
        return low, high
    try:
        entries = evaluation.source.cluster_ranking(code)
    except TooManyScores:
        return np.nan, np.nan
    auc = rank_metrics(evaluation.source.ranking(code)).roc_auc
    least, most = clustered_auc_bounds(min(auc, 1), entries, confidence)
    return float(np.fmin(low, least)), float(np.fmax(high, most))


def _auc_bounds_by_row(evaluation: Evaluation, code: int, confidence: float) -> tuple[float, float]:
    source = evaluation.source
    errors = source.ranking_errors(code)
    check_decided(source.weight_kind)
    if errors and source.weight_kind == "sampling":
        # Bins do not keep the separate weights that this variance needs.
        return np.nan, np.nan
    low, high = delong(
        source.ranking(code), confidence, weights_are_rows=source.weight_kind == "repeats"
    )
    return (max(low - errors[0], 0), min(high + errors[0], 1)) if errors else (low, high)


def asked_for(names: Any, unit: Unit) -> dict[str, Metric | None]:
    """The metrics by the name that they were asked for by, or all. None is the ROC AUC."""
    if names is None:
        usual = filter(has_interval, [*per_class_metrics(unit), *overall_metrics(False, unit)])
        return {metric.name: metric for metric in usual} | {"roc_auc": None}
    names = [names] if isinstance(names, str) else names
    if lacking := [name for name in names if of_scores(name) not in (None, "roc_auc")]:
        raise ValueError(f"{lacking[0]!r} has no interval. Of the scores' metrics, roc_auc has.")
    return {
        name: None if of_scores(name) == "roc_auc" else find_metric(name).checked_for(unit)
        for name in names
    }


def named_intervals(evaluation: Evaluation, confidence: Any, names: list[str]) -> pd.DataFrame:
    """The intervals of these metrics, each under the name that it was asked for by."""
    found = asked_for(names, evaluation.unit)
    frame = intervals_frame(evaluation, confidence, *filter(None, found.values()))
    return only_named(frame, found)


def only_named(frame: pd.DataFrame, asked: dict[str, Metric | None]) -> pd.DataFrame:
    called = {metric.name if metric else "roc_auc": name for name, metric in asked.items()}
    if missing := [name for own, name in called.items() if own not in frame.index.unique("metric")]:
        raise ValueError(f"{missing[0]!r} has no interval here.")
    return frame[frame.index.isin(called, "metric")].rename(called, level="metric")


def codes_with_auc(evaluation: Evaluation) -> list[int]:
    has_columns = evaluation.source.scoring and evaluation.scoring.columns
    return scored_codes(evaluation).tolist() if has_columns else []


def intervals_frame(evaluation: Evaluation, confidence: Any, *more: Metric) -> pd.DataFrame:
    confidence = read_confidence(confidence)
    check_counts_are_rows(evaluation)
    usual = filter(None, asked_for(None, evaluation.unit).values())
    metrics = list(filter(has_interval, dict.fromkeys([*usual, *more])))
    bounds = bounds_by_metric(evaluation, metrics, confidence)
    aucs = {code: auc_bounds(evaluation, code, confidence) for code in codes_with_auc(evaluation)}
    found = {metric: bounds[metric.name] for metric in metrics}
    return by_class_and_metric(evaluation, found, aucs, ["low", "high"])


def by_class_and_metric(
    evaluation: Evaluation, found: Mapping[Metric, Any], aucs: Mapping[int, Any], columns: list[str]
) -> pd.DataFrame:
    """`found` has each column's values, by class for a per-class metric."""
    size, order, width = len(evaluation.classes), evaluation.order, len(columns)
    per_class = {metric.name: own for metric, own in found.items() if metric.per_class}
    overall = {metric.name: own for metric, own in found.items() if not metric.per_class}
    if aucs:
        per_class["roc_auc"] = np.full((width, size), np.nan)
        per_class["roc_auc"][:, list(aucs)] = np.reshape(list(aucs.values()), (-1, width)).T
    table = np.reshape(list(per_class.values()), (-1, width, size)).transpose(2, 0, 1)
    is_listed = np.ones(table.shape[:2], bool)
    if aucs:
        is_listed[:, -1] = np.isin(np.arange(size), list(aucs))
    place, metric = np.nonzero(is_listed[order])
    index = pd.MultiIndex(
        levels=[label_index([*evaluation.labels, OVERALL]), [*per_class, *overall]],
        codes=[
            np.append(place, np.full(len(overall), size)),
            np.append(metric, len(per_class) + np.arange(len(overall))),
        ],
        names=["label" if evaluation.source.is_multilabel else "class", "metric"],
    )
    rows = [table[order[place], metric], np.reshape(list(overall.values()), (-1, width))]
    return pd.DataFrame(np.vstack(rows), index, columns)
