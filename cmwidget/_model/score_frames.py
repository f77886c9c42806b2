"""What a model says about its scores, as pandas objects."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from .._core.chunks import Array, in_parallel
from .._core.messages import quoted
from .._count.walk import Walk, walk
from .._metrics.counts import Outcomes
from .._metrics.registry import find_metric
from .._metrics.scores import LOSSES, calibration, rank_metrics, top_k_accuracy
from .._read.predictions import Predictions
from .evaluation import Evaluation
from .frames import as_counts, class_index, series_of

_USUAL_TOP_K = (2, 3, 5)


def scored_codes(evaluation: Evaluation) -> Array:
    is_scored = np.isin(evaluation.order, evaluation.scoring.columns)
    return evaluation.order[is_scored | evaluation.source.is_multilabel]


def score_metrics_frame(evaluation: Evaluation, only: Any = None) -> pd.DataFrame:
    """Of every scored class, or `only` of these codes."""
    if evaluation.unit.has_background:
        _ = evaluation.scoring
        shown = evaluation.order if only is None else np.array(only)
        means = evaluation.source.average_precisions()[shown]
        return pd.DataFrame({"average_precision": means}, class_index(evaluation, shown))
    codes = scored_codes(evaluation) if only is None else np.array(only)
    source = evaluation.source
    # Many short rankings share the threads. A long one has them to itself.
    size = source.rows_in_memory * len(codes) if len(codes) > 2 else 0
    found = in_parallel(lambda code: rank_metrics(source.ranking(code)), codes.tolist(), size)
    index = class_index(evaluation, codes)
    frame = pd.DataFrame(found, index, ["roc_auc", "average_precision"], float)
    if not source.holds_every_score and len(codes):
        errors = [source.ranking_errors(code) for code in codes.tolist()]
        frame[["roc_auc_error", "average_precision_error"]] = errors
    return frame


def mean_average_precision(evaluation: Evaluation) -> float:
    return float(score_metrics_frame(evaluation)["average_precision"].mean())


def _unmerged_rows(evaluation: Evaluation) -> Predictions | None:
    """The rows, where each class has at most one column of scores in memory."""
    columns = evaluation.scoring.columns
    return evaluation.source.predictions if 0 < len(set(columns)) == len(columns) else None


def losses(evaluation: Evaluation, names: Iterable[str] = LOSSES) -> dict[str, float]:
    rows = _unmerged_rows(evaluation)
    if rows is None or not evaluation.scoring.are_probabilities:
        return dict.fromkeys(names, np.nan)
    return {name: LOSSES[name](rows) for name in names}


def top_k(evaluation: Evaluation, ks: list[int] | None = None) -> dict[str, float]:
    rows, width = _unmerged_rows(evaluation), len(evaluation.scoring.columns)
    ks = ks or [k for k in _USUAL_TOP_K if k < width]
    values = (
        top_k_accuracy(rows, ks) if rows is not None and ks and width > 1 else [np.nan] * len(ks)
    )
    return {f"top_{k}_accuracy": value for k, value in zip(ks, values, strict=True)}


def score_summary_series(evaluation: Evaluation, per_class: pd.DataFrame) -> pd.Series:
    if evaluation.unit.has_background:
        return series_of({"macro_average_precision": mean_average_precision(evaluation)})
    means = {f"macro_{name}": per_class[name].mean() for name in ("roc_auc", "average_precision")}
    return series_of(means | losses(evaluation) | top_k(evaluation))


def score_metric(evaluation: Evaluation, name: Any) -> float | None:
    """An overall metric of the scores by name, or None if the name is not one."""
    if not isinstance(name, str):
        return None
    if name == "mAP":
        return mean_average_precision(evaluation)
    if name in LOSSES:
        return losses(evaluation, [name])[name]
    match = re.fullmatch(r"top_([1-9]\d*)_accuracy", name)
    return match and top_k(evaluation, [int(match[1])])[name]


def curve_frame(evaluation: Evaluation) -> pd.DataFrame:
    source = evaluation.source
    sweep = evaluation.sweep

    def columns(steps: Walk) -> dict[str, Array]:
        counts = evaluation.counts_of(steps)
        more = {}
        if sweep.rule.positive is not None:
            outcomes = counts.of_class(sweep.rule.positive)
        elif evaluation.unit.has_background:
            outcomes = counts.pooled
        else:
            misses = counts.confused + counts.abstained
            rest = (sweep.rule.size - 1) * counts.n - counts.confused
            outcomes = Outcomes(counts.correct, counts.confused, misses, rest)
            more = {name: find_metric(name).of(counts) for name in ("coverage", "covered_accuracy")}
        whole = {
            name: as_counts(part, source.whole)
            for name, part in outcomes._asdict().items()
            if find_metric(name).exists_for(evaluation.unit)
        }
        return {"threshold": steps.thresholds.astype(np.float64), **whole, **more}

    blocks = walk(sweep, columns)
    # The walk's last step is above every score, unless some scores are infinite themselves.
    end = None if sweep.extremes[1] == np.inf else -1
    joined = {name: np.concatenate([block[name] for block in blocks])[:end] for name in blocks[0]}
    real = source.real_scores(sweep.rule, joined["threshold"])
    return pd.DataFrame({name: values[real] for name, values in joined.items()}, copy=False)


def check_calibration(evaluation: Evaluation) -> None:
    if not evaluation.scoring.are_probabilities:
        raise ValueError("Calibration is for probabilities, and these scores are not in [0, 1].")


def calibration_frame(evaluation: Evaluation, bins: Any) -> pd.DataFrame:
    check_calibration(evaluation)
    edges = (
        np.linspace(0, 1, bins + 1).round(12) if isinstance(bins, int) else np.array(bins, float)
    )
    if edges.ndim != 1 or len(edges) < 3 or not (np.diff(edges) > 0).all():
        raise ValueError(f"bins must be 2 or more, or rising edges, but it is {quoted(bins)}.")
    rows, score, observed = calibration(evaluation.sweep, edges)
    frame = pd.DataFrame({"low": edges[:-1], "high": edges[1:]})
    return frame.assign(n=as_counts(rows, evaluation.source.whole), score=score, observed=observed)
