"""A model's confidence intervals, as one frame."""

from typing import Any

import numpy as np
import pandas as pd

from .._core.chunks import Array
from .._core.sentinels import OVERALL
from .._metrics.clustered import clustered_auc_bounds
from .._metrics.dependence import AlongScores, InTable
from .._metrics.intervals import Bounds, read_confidence
from .._metrics.metric import Metric
from .._metrics.observed import table_bounds
from .._metrics.registry import find_metric, overall_metrics, per_class_metrics
from .._metrics.scores import delong
from .._read.classes import label_index
from .._read.weights import check_decided
from .._sources.engine.clusters import TooManyScores
from .evaluation import Evaluation
from .score_frames import scored_codes


def check_counts_are_rows(evaluation: Evaluation) -> None:
    if evaluation.source.is_pooled:
        raise ValueError("Labels share their rows, so intervals are for one label. Open one.")
    check_decided(evaluation.source.weight_kind)
    if not evaluation.table.has("square") and not evaluation.source.whole:
        raise ValueError(
            "These counts are fractions, which do not say how many rows there were. Intervals "
            "need whole counts, or the rows with sample_weight."
        )


def has_interval(metric: Metric) -> bool:
    return not metric.is_amount and metric.name != "baseline_accuracy"


def dependence_in(evaluation: Evaluation) -> InTable | None:
    """How the rows of a cluster go together at the model's threshold. None without clusters."""
    source, cut = evaluation.source, evaluation.cut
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
    low, high = _auc_bounds_by_row(evaluation, code, confidence)
    if not evaluation.source.is_clustered:
        return low, high
    try:
        least, most = clustered_auc_bounds(evaluation.source.cluster_ranking(code), confidence)
    except TooManyScores:
        return np.nan, np.nan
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


def named_intervals(evaluation: Evaluation, confidence: Any, names: list[str]) -> pd.DataFrame:
    """The intervals of these metrics, each under the name that it was asked for by."""
    found = {name: find_metric(name) for name in names if name != "roc_auc"}
    called = {found[name].name if name in found else name: name for name in names}
    frame = intervals_frame(evaluation, confidence, *found.values())
    if missing := [name for own, name in called.items() if own not in frame.index.unique("metric")]:
        raise ValueError(f"{missing[0]!r} has no interval here.")
    return frame[frame.index.isin(called, "metric")].rename(called, level="metric")


def intervals_frame(evaluation: Evaluation, confidence: Any, *more: Metric) -> pd.DataFrame:
    confidence = read_confidence(confidence)
    check_counts_are_rows(evaluation)
    metrics = list(dict.fromkeys([*per_class_metrics(), *overall_metrics(with_cost=False), *more]))
    per_class = [metric.name for metric in metrics if metric.per_class and has_interval(metric)]
    bounds = bounds_by_metric(evaluation, metrics, confidence)
    size, order = len(evaluation.classes), evaluation.order
    table = np.array([bounds.pop(name) for name in per_class]).transpose(2, 0, 1)
    is_listed = np.ones(table.shape[:2], bool)
    if evaluation.source.scoring and evaluation.scoring.columns:
        scored = scored_codes(evaluation).tolist()
        auc = np.full((size, 1, 2), np.nan)
        auc[scored, 0] = [auc_bounds(evaluation, code, confidence) for code in scored]
        table = np.concatenate([table, auc], axis=1)
        is_listed = np.column_stack([is_listed, np.isin(np.arange(size), scored)])
        per_class.append("roc_auc")
    place, metric = np.nonzero(is_listed[order])
    overall: Array = np.array(list(bounds.values()))[..., 0]
    index = pd.MultiIndex(
        levels=[label_index([*evaluation.labels, OVERALL]), [*per_class, *bounds]],
        codes=[
            np.append(place, np.full(len(bounds), size)),
            np.append(metric, len(per_class) + np.arange(len(bounds))),
        ],
        names=["class", "metric"],
    )
    return pd.DataFrame(np.vstack([table[order[place], metric], overall]), index, ["low", "high"])
