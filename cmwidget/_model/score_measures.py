"""The metrics of the scores, as entries that can stand beside those of the counts."""

from typing import Any

import numpy as np

from .._metrics.metric import Metric
from .._metrics.registry import find_metric, of_scores
from .._metrics.scores import rank_metrics
from .evaluation import Evaluation
from .score_frames import losses, mean_average_precision


def _entry(name: str, title: str, **details: Any) -> Metric:
    def refuse(*counts: Any) -> Any:
        raise ValueError(f"{name} is of the scores, and does not follow from counts.")

    return Metric(name, title, refuse, "", **details)


AUC = _entry("roc_auc", "ROC AUC")
MEAN_AP = _entry("mAP", "mAP", per_class=False)
OF_SCORES = [
    AUC,
    MEAN_AP,
    _entry("average_precision", "Average precision"),
    _entry("log_loss", "Log loss", per_class=False, better="lower"),
    _entry("brier", "Brier score", per_class=False, better="lower"),
]


def score_entry(name: Any) -> Metric | None:
    return next((each for each in OF_SCORES if each.name in (name, of_scores(name))), None)


def any_metric(name: Any) -> Metric:
    return score_entry(name) or find_metric(name)


def has_mean_ap(evaluation: Evaluation) -> bool:
    return evaluation.unit.has_background and evaluation.source.scoring is not None


def score_value(evaluation: Evaluation, metric: Metric, code: int | None) -> float:
    """NaN where the model has no such scores."""
    source, scoring = evaluation.source, evaluation.source.scoring
    if scoring is None or not evaluation.counts.n[0]:
        return np.nan
    if metric is MEAN_AP:
        return mean_average_precision(evaluation) if has_mean_ap(evaluation) else np.nan
    if evaluation.unit.has_background:
        is_known = metric.name == "average_precision" and code is not None
        return float(source.average_precisions()[code]) if is_known else np.nan
    if not metric.per_class:
        name = metric.name
        return source.keep(name, None, lambda: losses(evaluation, [name])[name])
    if code is None or code not in (scoring.stacked or scoring.columns):
        return np.nan
    both = source.keep("ranks", code, lambda: rank_metrics(source.ranking(code)), most=32)
    return getattr(both, metric.name)
