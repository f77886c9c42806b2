"""Metrics of rows that have several labels each. They take `LabelCounts`."""

from typing import Any

from .._core.chunks import Array
from .metric import Metric, share
from .per_class import PER_CLASS


def _hamming_loss(counts: Any) -> Array:
    tp, fp, fn, tn = (part.sum(axis=0) for part in counts.classes)
    return (fp + fn) / (tp + fp + fn + tn)


def _over_rows(metric: Metric) -> Metric:
    """The average that scikit-learn calls "samples"."""
    title = metric.title.lower() if metric.name in ("precision", "recall") else metric.title
    return Metric(
        f"samples_{metric.name}",
        f"Per-row {title}",
        lambda counts: counts.mean_over_rows(metric),
        f"The mean over rows of each row’s own {title}, among its labels.",
        per_class=False,
        needs="label sets",
    )


_BY_NAME = {metric.name: metric for metric in PER_CLASS}

PER_ROW = [
    share(
        "subset_accuracy",
        "Subset accuracy",
        lambda counts: (counts.correct, counts.confused),
        "The share of rows whose labels are all right.",
        aliases=("exact match",),
        per_class=False,
        needs="label sets",
    ),
    Metric(
        "hamming_loss",
        "Hamming loss",
        _hamming_loss,
        "Of all pairs of a row and a label, the share that are wrong.",
        per_class=False,
        better="lower",
        needs="label sets",
    ),
    *(_over_rows(_BY_NAME[name]) for name in ("precision", "recall", "f1", "jaccard")),
]
