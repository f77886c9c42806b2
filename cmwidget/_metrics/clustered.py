"""Intervals for clustered rows, of the metrics that are no share and of the ROC AUC."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from .._core.chunks import Array
from .._count.clusters import ClusterScores, as_if_alike, each_left_out
from .._count.ranking import rank
from .._count.scaling import with_totals
from .._count.stacked import Stacked
from .counts import Counts
from .effective_rows import trust, z_score
from .intervals import Bounds, wilson
from .metric import Metric


def spread_between(influences: Array) -> tuple[Array, Array]:
    """The variance of a sum of the clusters' influences, which lie along the last axis.

    With it come its degrees of freedom: about as many as the clusters that hold most of it.
    """
    count, squares = influences.shape[-1], np.square(influences)
    with np.errstate(divide="ignore", invalid="ignore"):
        total = squares.sum(axis=-1)
        excess = np.maximum(np.square(squares).sum(axis=-1) / total**2 - 1 / count, 0)
        return total * count / (count - 1), np.minimum(1 / excess, count - 1)


def variance_between(influences: Array, confidence: float) -> Array:
    """That variance, widened so that a normal interval on it is Student's."""
    variance, degrees = spread_between(influences)
    with np.errstate(divide="ignore", invalid="ignore"):
        return variance / trust(degrees, confidence)


def jackknife_influences(left_out: Array) -> Array:
    """Each cluster's influence on a value, from that value without each in turn."""
    count = left_out.shape[-1]
    with np.errstate(invalid="ignore"):
        return (left_out.mean(axis=-1, keepdims=True) - left_out) * (1 - 1 / count)


def jackknife_bounds(
    metrics: Sequence[Metric],
    counts: Counts,
    clusters: Stacked,
    confidence: float,
    resampled: Callable[[Counts], list[Bounds]],
    code: int | None = None,
) -> list[Bounds]:
    """Never narrower than for independent rows, nor wider than if a cluster's rows were all alike.

    `resampled` gives the metrics' bounds for independent rows. Where the clusters show no
    variance, as for a perfect model, the widest hold.
    """
    narrowest = resampled(counts)
    if not clusters.width:
        return narrowest
    widest = resampled(replace(counts, tables=as_if_alike(clusters)))
    tables = each_left_out(clusters)
    tables = with_totals(tables, counts.support) if counts.mix == "set" else tables
    left_out = replace(counts, tables=tables)
    bounds = []
    for metric, inner, outer in zip(metrics, narrowest, widest, strict=True):
        value, others = (
            metric.of(own.of_class(code) if metric.per_class and code is not None else own)
            for own in (counts, left_out)
        )
        low, high = bounds_around(value, others, metric.range, confidence)
        low, high = np.fmax(low, outer[0]), np.fmin(high, outer[1])
        bounds.append((np.minimum(low, inner[0]), np.maximum(high, inner[1])))
    return bounds


def bounds_around(
    value: Array, left_out: Array, ends: tuple[float, float], confidence: float
) -> Bounds:
    """On a scale that suits the metric's range. NaN where no variance shows."""
    start, span = ends[0], ends[1] - ends[0]
    is_ratio = ends == (0, np.inf)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        influences = jackknife_influences(np.log(left_out) if is_ratio else left_out)
        variance = variance_between(influences, confidence)[..., None]
        variance = np.where(variance > 1e-24, variance, np.nan)
        if np.isfinite(span):
            share = (value - start) / span
            low, high = wilson(share, share * (1 - share) * span**2 / variance, confidence)
            return start + span * low, start + span * high
        reach = z_score(confidence) * np.sqrt(variance)
        if is_ratio:
            return value / np.exp(reach), value * np.exp(reach)
        return value - reach, value + reach


def auc_influences(entries: ClusterScores) -> tuple[float, Array]:
    """The ROC AUC, and each cluster's influence on it (Obuchowski's form of DeLong).

    An entry is positive if its truth is the prediction above the threshold.
    """
    count = int(entries.cluster.max(initial=0)) + 1
    is_positive, influences = entries.actual == entries.above, np.zeros(count)
    ranking = rank(entries.scores, np.flatnonzero(is_positive), entries.weights)
    positive, negative = ranking.positive, ranking.negative
    if not positive.total or not negative.total:
        return np.nan, influences
    order = np.argsort(entries.scores)[: len(positive.scores) + len(negative.scores)]
    for sign, own, other in ((-1, negative, positive), (1, positive, negative)):
        rows = order[is_positive[order] == (sign > 0)]
        beaten = np.add(*other.weight_around(own.scores)) / (2 * other.total)
        shares = entries.weights[rows] / own.total
        mean = shares @ beaten
        influences += np.bincount(entries.cluster[rows], sign * shares * (beaten - mean), count)
    return float(min(mean, 1)), influences


def clustered_auc_bounds(
    auc: float, entries: ClusterScores, confidence: float
) -> tuple[float, float]:
    """The entries give only the variance, so their scores may be coarse."""
    _, influences = auc_influences(entries)
    if np.isnan(auc):
        return np.nan, np.nan
    weights = np.where(np.isnan(entries.scores), 0, entries.weights)
    is_positive = entries.actual == entries.above
    sizes = [np.bincount(entries.cluster, weights * side) for side in (is_positive, ~is_positive)]
    # No AUC varies more than a share of as many rows as the rarer side has clusters.
    clusters = min(own.sum() ** 2 / (own @ own) for own in sizes)
    variance = variance_between(influences[np.add(*sizes) > 0], confidence)
    is_seen = variance > 1e-24 and clusters > 1 + 1e-9
    rows = max(auc * (1 - auc) / variance, clusters) if is_seen else clusters
    low, high = np.clip(wilson(np.array(auc), np.array(rows), confidence), 0, 1)
    return float(min(low, auc)), float(max(high, auc))
