"""How chance moves the metrics of rows with several labels, which all share those rows."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from .._core.chunks import Array
from .._count.stacked import Stacked
from .clustered import bounds_around
from .dependence import InTable
from .intervals import Bounds, wilson
from .label_sets import ACTUAL, PREDICTED, LabelCounts, LabelErrors
from .metric import Metric

# The counts that each lack a group of rows hold about this many numbers for each outcome.
_LEFT_OUT_VALUES = 1_000_000
_MOST_GROUPS, _FEWEST_GROUPS = 400, 40


class InLabels:
    """The independent units are the clusters, or else the rows."""

    def __init__(self, errors: LabelErrors) -> None:
        self.errors, self.is_clustered = errors, errors.clusters is not None
        self._last: tuple[int | None, InTable] | None = None

    def in_label(self, code: int | None) -> InTable:
        """In one label's table, or in that of all labels pooled."""
        if self._last is None or self._last[0] != code:
            self._last = code, self._in_cells(ACTUAL, PREDICTED, self.errors.of_label(code))
        return self._last[1]

    @cached_property
    def in_whole_rows(self) -> InTable:
        """In the table of rows that are all right, and the others."""
        sides = self.errors.is_right, self.errors.is_wrong
        return self._in_cells(np.zeros(2, int), np.arange(2), sides)

    def _in_cells(self, actual: Array, predicted: Array, cells: Sequence[Array]) -> InTable:
        sums = np.array([self._by_unit(each) for each in cells])
        cell, owner = np.nonzero(sums)
        counts: Any = {"count": sums[cell, owner, None]}
        return InTable(Stacked(2, sums.shape[1], owner, actual[cell], predicted[cell], counts))

    def _by_unit(self, values: Array) -> Array:
        """Sums whose products are those of the units. Rows that are alike stay one entry."""
        if self.errors.clusters is None:
            return values * np.sqrt(self.errors.variances)
        return np.bincount(self.errors.clusters, values * self.errors.weights)

    @cached_property
    def _groups(self) -> Any:
        """Each entry's weight in each group that the units are dealt into.

        Models on the same rows get the same groups.
        """
        from scipy.sparse import csc_array, csr_array

        weights, random = self.errors.weights, np.random.default_rng(0)
        most = np.clip(_LEFT_OUT_VALUES // self.errors.hits.shape[1], _FEWEST_GROUPS, _MOST_GROUPS)
        entries = np.flatnonzero(weights)
        if self.errors.clusters is not None:
            clusters, unit = np.unique(self.errors.clusters[entries], return_inverse=True)
            groups = random.permutation(len(clusters))[unit] % most
            shape = len(weights), min(most, len(clusters))
            return csc_array((weights[entries], (entries, groups)), shape)
        rows = np.zeros(len(weights), np.int64)
        rows[entries] = np.rint(weights[entries] ** 2 / self.errors.variances[entries])
        count = int(min(most, rows.sum()))
        # An entry of many rows is dealt out at once, and the others row by row.
        large = np.flatnonzero(rows > count)
        dealt = (
            random.multinomial(rows[large], np.full(count, 1 / max(count, 1)))
            if len(large)
            else np.zeros((0, count))
        )
        small = np.repeat(np.arange(len(rows)), np.where(rows > count, 0, rows))
        place, group = np.nonzero(dealt)
        entry = np.append(small, large[place])
        sizes = np.append(np.ones(len(small)), dealt[place, group])
        group = np.append(random.permutation(len(small)) % max(count, 1), group)
        pieces = sizes * weights[entry] / rows[entry], (entry, group)
        return csr_array(pieces, (len(weights), count)).tocsc()

    def left_out(self, counts: LabelCounts) -> LabelCounts:
        """The counts without each group in turn, for a jackknife."""
        errors, groups = self.errors, self._groups

        def without(sums: Array) -> Array:
            return sums.sum(axis=-1, keepdims=True) - sums

        return replace(
            counts,
            outcomes=without(errors.outcomes(groups)),
            add_up=lambda values: without(groups.T @ (values(errors) * 1.0)),
            squared=None,
        )

    def bounds(
        self, metrics: Sequence[Metric], counts: LabelCounts, confidence: float
    ) -> list[Bounds]:
        """For averages over labels or over rows."""
        if not metrics or not self._groups.shape[1]:
            return [(np.full(1, np.nan), np.full(1, np.nan))] * len(metrics)
        left_out = self.left_out(counts)
        return [self._bounds(metric, counts, left_out, confidence) for metric in metrics]

    def _bounds(
        self, metric: Metric, counts: LabelCounts, left_out: LabelCounts, confidence: float
    ) -> Bounds:
        value, others = metric.of(counts), metric.of(left_out)
        low, high = bounds_around(value, others, metric.range, confidence)
        if np.isnan(low).all() and metric.range == (0, 1):
            return self._without_variance(value, confidence)
        # A mean over rare labels is biased. The interval also covers the value without that bias.
        with np.errstate(invalid="ignore"):
            bias = np.nan_to_num((len(others) - 1) * (others.mean() - value), posinf=0, neginf=0)
        return np.clip(low - np.maximum(bias, 0), *metric.range), np.clip(
            high - np.minimum(bias, 0), *metric.range
        )

    def _without_variance(self, value: Array, confidence: float) -> Bounds:
        """As for a perfect model: a share of as many rows as there are units with any label."""
        tp, fp, fn, _ = self.errors.by_entry
        has_any = tp + fp + fn > 0
        sums, total = self._by_unit(has_any), (self.errors.weights * has_any).sum()
        with np.errstate(divide="ignore", invalid="ignore"):
            low, high = wilson(value, total**2 / (sums @ sums), confidence)
        return np.clip(low, 0, value), np.clip(high, value, 1)
