"""The differences between two multilabel models on the same rows."""

from typing import Any

import numpy as np

from .._core.chunks import Array
from .._metrics.clustered import jackknife_influences
from .._metrics.differences import Difference, less_sure
from .._metrics.label_dependence import InLabels
from .._metrics.label_sets import LabelErrors
from .._metrics.metric import Metric
from .._metrics.paired import Sensitivity, per_class_variance
from .._read.weights import check_decided
from .evaluation import Evaluation
from .label_frames import label_errors


def label_differences(
    old: Evaluation, new: Evaluation, metrics: list[Metric], confidence: float
) -> dict[str, Difference]:
    """A label's are those of its own table. An average's go by whole rows, or clusters."""
    check_decided(new.source.weight_kind)
    before, now = label_errors(old), label_errors(new)
    kinds = [_kinds(before, now, own) for own in (now.weights, now.variances)]
    effects = Sensitivity(old.counts), Sensitivity(new.counts)
    counts: list[Any] = [old.counts, new.counts]
    left_out = [
        InLabels(errors).left_out(own) for errors, own in zip((before, now), counts, strict=True)
    ]
    found = {}
    for metric in metrics:
        variance: Any = 0.0
        between = None
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            change = (metric.of(new.counts) - metric.of(old.counts)).ravel()
            if metric.per_class:
                variance = per_class_variance(metric, *effects, kinds)
            if new.source.is_clustered or not metric.per_class:
                gains = [jackknife_influences(metric.of(each)) for each in left_out]
                between = gains[1] - gains[0]
        found[metric.name] = less_sure(change, variance, between, metric.range, confidence)
    return found


def _kinds(old: LabelErrors, new: LabelErrors, weights: Array) -> Array:
    """By label, the sums of the eight kinds of row that `per_class_variance` takes."""
    (tp, fp, fn, tn), (new_tp, new_fp, _, _) = (
        each.outcomes(weights[:, None])[..., 0] for each in (old, new)
    )
    hits = old.hits.multiply(new.hits).T @ weights
    alarms = old.false_alarms.multiply(new.false_alarms).T @ weights
    present = [hits, tp - hits, new_tp - hits, fn - new_tp + hits]
    absent = [alarms, fp - alarms, new_fp - alarms, tn - new_fp + alarms]
    kinds = np.array([*present, *absent])
    return np.where(kinds > 1e-12 * weights.sum(), kinds, 0)
