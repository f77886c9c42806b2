"""The differences between two models' metrics, each with its interval and p-value."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from .._core.chunks import Array, in_parallel
from .._count.clusters import each_left_out, tally_clusters
from .._count.stacked import Stacked
from .._count.tables import Measure
from .._metrics.clustered import auc_influences, jackknife_influences
from .._metrics.counts import Counts
from .._metrics.differences import (
    TEST_CONFIDENCE,
    Difference,
    from_bounds,
    less_sure,
    skewed_too,
)
from .._metrics.metric import Metric
from .._metrics.paired import Sensitivity, paired_variances
from .._metrics.placements import Placements, degrees_of_freedom, placements
from .._metrics.scores import rank_metrics
from .._read.weights import check_decided
from .._sources.in_memory import InMemory
from .._sources.label_stack import LabelStack
from .._sources.source import Source
from .evaluation import Evaluation
from .label_differences import label_differences
from .label_frames import binary_of
from .pairing import why_unpaired
from .uncertainty import auc_bounds, bounds_by_metric, check_counts_are_rows

# The tables that each lack a cluster hold about this many numbers.
_LEFT_OUT_VALUES = 4_000_000


@dataclass(frozen=True, eq=False)
class Unpaired:
    """On independent rows. Whatever widens one model's intervals widens these."""

    old: Evaluation
    new: Evaluation

    def of(self, metrics: list[Metric], confidence: float) -> dict[str, Difference]:
        both = self.old, self.new
        for each in both:
            check_counts_are_rows(each)
        bounds = {
            level: [bounds_by_metric(each, metrics, level) for each in both]
            for level in {confidence, TEST_CONFIDENCE}
        }
        return {
            metric.name: from_bounds(
                [metric.of(each.counts).ravel() for each in both],
                *([own[metric.name] for own in bounds[at]] for at in (confidence, TEST_CONFIDENCE)),
            )
            for metric in metrics
        }

    def of_auc(self, code: int, confidence: float) -> Difference:
        both = self.old, self.new
        values = [rank_metrics(each.source.ranking(code)).roc_auc for each in both]
        bounds = {
            level: [
                skewed_too(value, auc_bounds(each, code, level), level)
                for value, each in zip(values, both, strict=True)
            ]
            for level in {confidence, TEST_CONFIDENCE}
        }
        return from_bounds(values, bounds[confidence], bounds[TEST_CONFIDENCE])


@dataclass(frozen=True, eq=False)
class Paired:
    """On the same rows. With clusters, whichever is less sure holds: rows, or whole clusters."""

    old: Evaluation
    new: Evaluation

    @cached_property
    def _both(self) -> list[Evaluation]:
        """What is known of the rows' weights and clusters holds for both, whoever was told."""
        old = _knowing(self.old, self.new.source)
        return [old, _knowing(self.new, old.source)]

    @property
    def _are_repeats(self) -> bool:
        kind = self._both[1].source.weight_kind
        check_decided(kind)
        return kind == "repeats"

    def of(self, metrics: list[Metric], confidence: float) -> dict[str, Difference]:
        old, new = self._both
        check_counts_are_rows(new)
        if new.source.is_multilabel:
            return label_differences(old, new, metrics, confidence)
        variances: list[Any] = [0.0] * len(metrics)
        if new.source.predictions is not None and new.counts.n[0] > 0:
            joint = self._joint()
            effects = Sensitivity(old.counts), Sensitivity(new.counts)
            variances = paired_variances(metrics, *effects, joint)
        found = {}
        for metric, variance in zip(metrics, variances, strict=True):
            with np.errstate(invalid="ignore"):
                change = (metric.of(new.counts) - metric.of(old.counts)).ravel()
                gains = [jackknife_influences(metric.of(each)) for each in self._left_out]
                between = gains[1] - gains[0] if gains else None
            found[metric.name] = less_sure(change, variance, between, metric.range, confidence)
        return found

    def _joint(self) -> Stacked:
        old, new = self._both
        rows, size = new.source.predictions, len(new.classes)
        assert rows is not None
        amounts: dict[Measure, Array] = {} if rows.weights is None else {"count": rows.weights}
        if not self._are_repeats and (squares := rows.squares) is not None:
            amounts["square"] = squares
        before, now = (each.source.predicted(each.cut) for each in (old, new))
        return tally_clusters(size, size + 1, before, rows.actual, now, amounts)

    @cached_property
    def _left_out(self) -> list[Counts]:
        if not self._both[1].source.is_clustered:
            return []
        cells = max(len(each.table.actual) for each in self._both)
        groups = int(np.clip(_LEFT_OUT_VALUES // max(cells, 1), 40, 5000))
        tables = _with_rows([each.source.cluster_tables(each.cut) for each in self._both])
        return [
            each.counts_of(each_left_out(own, groups))
            for each, own in zip(self._both, tables, strict=True)
            if own.width
        ]

    def of_auc(self, code: int, confidence: float) -> Difference:
        if self.new.source.is_multilabel:
            return Paired(*(binary_of(each, code).whole for each in self._both)).of_auc(
                1, confidence
            )
        rows, are_repeats = self._both[1].source.predictions, self._are_repeats
        if rows is None:
            return Unpaired(self.old, self.new).of_auc(code, confidence)
        is_positive = rows.actual == code

        def placed(each: Evaluation) -> Placements:
            scores = each.source.predictions.scores.of_class(code)  # type: ignore[union-attr]
            return placements(scores, is_positive, rows.weights, are_repeats)

        old, new = in_parallel(placed, self._both, 2 * len(rows))
        gains, between = new.effects - old.effects, None
        if rows.clusters:
            before, now = (
                auc_influences(each.source.cluster_ranking(code))[1] for each in self._both
            )
            between = (now - before)[np.bincount(rows.clusters.codes)[: len(now)] > 0]
        variance = np.einsum("i,i->", gains, gains)
        repeats = rows.weights if are_repeats else None
        degrees = degrees_of_freedom(is_positive, repeats)
        return less_sure(new.auc - old.auc, variance, between, (0, 1), confidence, degrees)


def differences_between(old: Evaluation, new: Evaluation, paired: bool | None) -> Paired | Unpaired:
    return (Unpaired if paired is False or why_unpaired(old, new) else Paired)(old, new)


def _knowing(evaluation: Evaluation, other: Source) -> Evaluation:
    source = evaluation.source
    if source.weight_kind is None and other.weight_kind:
        source = source.with_weight_kind(other.weight_kind)
    if source.predictions is not None and other.predictions is not None and other.is_clustered:
        clusters = other.predictions.clusters
        # Clusters that group the rows alike may still be numbered otherwise.
        own = source.predictions.clusters
        if own is None or not np.array_equal(own.codes, clusters.codes):  # type: ignore[union-attr]
            source = InMemory(replace(source.predictions, clusters=clusters), source.amounts)
    if source.label_sets and other.label_sets and other.is_clustered:
        rows = replace(source.label_sets.rows, clusters=other.label_sets.clusters)
        source = LabelStack(replace(source.label_sets, rows=rows))
    if source is evaluation.source:
        return evaluation
    return evaluation.on(source, evaluation.subject)


def _with_rows(both: list[Stacked]) -> list[Stacked]:
    """Without the clusters that neither has, as in a slice, and with the rest numbered alike."""
    owners = np.union1d(*(each.owner for each in both))
    return [
        replace(each, width=len(owners), owner=owners.searchsorted(each.owner)) for each in both
    ]
