"""Bounds that go by the rows as they were observed: alone or in clusters, with any weights."""

from collections.abc import Sequence

import numpy as np

from .clustered import jackknife_bounds
from .counts import Counts, Outcomes
from .dependence import Dependence, InTable
from .intervals import DRAWS, Bounds, overall_bounds, per_class_bounds, share_bounds
from .label_dependence import InLabels
from .label_sets import LabelCounts
from .metric import Metric
from .reweighted import reweighted_bounds


def observed_bounds(
    share: Metric,
    counts: Counts,
    code: int | None,
    confidence: float,
    dependence: Dependence | None = None,
) -> Bounds:
    """A share's bounds in any number of tables. Without `code`, a per-class one has every class."""
    products = dependence.products(share, code) if dependence else None
    if not share.per_class:
        return share_bounds(share, counts, counts.squares, confidence, products, bool(counts.mix))
    own = share, *_outcomes(counts, code), confidence, products
    if not counts.mix:
        return share_bounds(*own)
    low, high = reweighted_bounds(*own, rest_is_mixed=counts.tables.size > 2)
    if counts.mix == "set":
        return low, high
    least, most = share_bounds(*own)
    return np.minimum(low, least), np.maximum(high, most)


def _outcomes(counts: Counts, code: int | None) -> tuple[Outcomes, Outcomes]:
    """Of the weights, and of their squares."""
    if code is None:
        return counts.classes, counts.squares.classes
    own = counts.of_class(code)
    return own, own if counts.squares is counts else counts.squares.of_class(code)


def table_bounds(
    metrics: Sequence[Metric],
    counts: Counts,
    code: int | None,
    confidence: float,
    dependence: InTable | InLabels | None = None,
    budget: int = DRAWS,
) -> dict[Metric, Bounds]:
    """Any metrics' bounds in one table. Per-class metrics alone may have several tables."""
    if isinstance(dependence, InLabels):
        assert isinstance(counts, LabelCounts)
        found = _label_bounds(metrics, counts, code, confidence, dependence)
        return {metric: found[metric] for metric in metrics}
    per_class = [metric for metric in metrics if metric.per_class and not metric.parts]
    overall = [metric for metric in metrics if not metric.per_class and not metric.parts]

    def resampled(own: Counts) -> list[Bounds]:
        bounds = (
            per_class_bounds(per_class, *_outcomes(own, code), confidence, own.mix)
            if per_class
            else []
        )
        return bounds + overall_bounds(overall, own, confidence, budget) if overall else bounds

    others = [*per_class, *overall]
    if dependence and others:
        drawn = jackknife_bounds(others, counts, dependence.clusters, confidence, resampled, code)
    else:
        drawn = resampled(counts)
    bounds = dict(zip(others, drawn, strict=True))
    return {
        metric: bounds.get(metric) or observed_bounds(metric, counts, code, confidence, dependence)
        for metric in metrics
    }


def _label_bounds(
    metrics: Sequence[Metric],
    counts: LabelCounts,
    code: int | None,
    confidence: float,
    dependence: InLabels,
) -> dict[Metric, Bounds]:
    """A label's bounds are those of its own table."""
    averages = [metric for metric in metrics if not metric.per_class and not metric.parts]
    found = dict(zip(averages, dependence.bounds(averages, counts, confidence), strict=True))
    rest = [metric for metric in metrics if metric not in found]
    if not dependence.is_clustered:
        return found | table_bounds(rest, counts, code, confidence)
    if of_rows := [metric for metric in rest if not metric.per_class]:
        found |= table_bounds(of_rows, counts, None, confidence, dependence.in_whole_rows)
    if per_label := [metric for metric in rest if metric.per_class]:
        each = [
            table_bounds(per_label, counts.binary(own), 1, confidence, dependence.in_label(own))
            for own in (range(len(counts.classes.tp)) if code is None else [code])
        ]
        for metric in per_label:
            low, high = np.stack([own[metric] for own in each], axis=1)
            found[metric] = (low, high) if code is None else (low[0], high[0])
    return found
