"""How the rows of a cluster go together: sums over clusters of products of their counts.

A share adds up some of four kinds of row: TP, FP, FN and TN for a class, or else correct, confused
and abstained. So all that its variance needs is the products of such sums.
"""

from collections.abc import Callable
from functools import cache, cached_property
from typing import Protocol

import numpy as np

from .._core.chunks import Array
from .._count.clusters import ClusterScores, cluster_sizes, with_rows
from .._count.stacked import Stacked
from .._count.sweep import running_sum
from .._count.tables import Tables, run_starts
from .._read.scores import as_compared
from .counts import POOLED, Counts
from .metric import Metric

# For two sums, each given by how much it takes of the four kinds: a value for each table.
Products = Callable[[Array, Array], Array]

_ONE_OF_EACH = Counts(Tables(2, np.zeros(3, int), np.arange(3), {"count": np.eye(3, 4)}))


class Dependence(Protocol):
    def products(self, metric: Metric, code: int | None) -> Products:
        """A per-class metric is that of the class `code`, or else of every class, a row each."""


def sides_of(share: Metric) -> tuple[Array, Array]:
    """Which of the four kinds count towards a share, and which against it."""
    assert share.parts is not None
    return share.parts(*np.eye(4)) if share.per_class else share.parts(_ONE_OF_EACH)


def _kinds(size: int, actual: Array, predicted: Array, code: int | None) -> Array:
    if code is None:
        return (actual != predicted).astype(np.intp) + (predicted == size)
    if code == POOLED:
        return (actual == size) + 2 * np.where(
            actual == size, predicted == size, actual != predicted
        )
    return (actual != code) + 2 * (predicted != code)


class InTable:
    """The dependence in one table."""

    def __init__(self, clusters: Stacked) -> None:
        self.clusters = with_rows(clusters)
        self._of_kinds = cache(self._products_of_kinds)

    def products(self, metric: Metric, code: int | None) -> Products:
        is_of_all = metric.per_class and code is None
        table = self._of_all if is_of_all else self._of_kinds(code if metric.per_class else None)
        return lambda one, other: np.einsum("i,ij...,j->...", one, table, other)[..., None]

    def _products_of_kinds(self, code: int | None) -> Array:
        own = self.clusters
        places = 4 * own.owner + _kinds(own.size, own.actual, own.predicted, code)
        sums = np.bincount(places, own.sums["count"][:, 0], 4 * own.width).reshape(-1, 4)
        if code == POOLED:
            # A mix-up is one class's FP as well as another's FN.
            is_mixed = (own.actual != own.predicted) & (
                np.maximum(own.actual, own.predicted) < own.size
            )
            sums[:, 1] += np.bincount(own.owner, own.sums["count"][:, 0] * is_mixed, own.width)
        return np.einsum("gi,gj->ij", sums, sums)

    @cached_property
    def _of_all(self) -> Array:
        """Only the pairs of a class and a cluster that meet are listed. All others are TN alone."""
        own = self.clusters
        counts, sizes = own.sums["count"][:, 0], cluster_sizes(own)
        is_wrong = own.actual != own.predicted
        alarms = np.flatnonzero(is_wrong & (own.predicted < own.size))
        truths = np.flatnonzero(own.actual < own.size)
        entries = np.append(truths, alarms)
        classes = np.append(own.actual[truths], own.predicted[alarms])
        kinds = np.append(2 * is_wrong[truths], np.ones(len(alarms), int))
        pairs, pair = np.unique(classes * own.width + own.owner[entries], return_inverse=True)
        sums = np.bincount(4 * pair + kinds, counts[entries], 4 * len(pairs)).reshape(-1, 4).T
        code, cluster = np.divmod(pairs, max(own.width, 1))
        sums[3] = np.maximum(sizes[cluster] - sums.sum(axis=0), 0)
        table = np.array([[np.bincount(code, a * b, own.size) for b in sums] for a in sums], float)
        table[3, 3] += sizes @ sizes - np.bincount(code, sizes[cluster] ** 2, own.size)
        return table


class AlongScores:
    """The dependence at any threshold.

    As the threshold passes a row, only that row's cluster changes. So a product is a running sum.
    """

    def __init__(self, entries: ClusterScores) -> None:
        self._entries = entries
        by_score = np.argsort(entries.scores)
        self._scores = entries.scores[by_score]
        # For each entry in the order of clusters and then of scores, its place among the scores.
        self._ranks = np.argsort(entries.cluster[by_score], kind="stable")
        self._order = by_score[self._ranks]
        self._starts = run_starts(entries.cluster[self._order])
        self._running = cache(self._running_product)

    def at(self, thresholds: Array) -> Dependence:
        places = self._scores.searchsorted(as_compared(thresholds, self._entries.precision))
        return _AtPlaces(self._running, places)

    def _sums(self, code: int | None, takes: tuple[float, ...]) -> tuple[Array, Array, Array]:
        """Each cluster's sum while all of it passes, and before and after each entry fails."""
        own, starts = self._entries, self._starts
        above, below = (
            (np.take(takes, _kinds(own.size, own.actual, side, code)) * own.weights)[self._order]
            for side in (own.above, own.below)
        )
        first, moved = np.add.reduceat(above, starts), running_sum(below - above)
        offset = np.repeat(first - moved[starts], np.diff(starts, append=len(above)))
        return first, moved[:-1] + offset, moved[1:] + offset

    def _running_product(self, code: int | None, *takes: tuple[float, ...]) -> Array:
        sums = {own: self._sums(code, own) for own in set(takes)}
        first, before, after = map(np.multiply, *(sums[own] for own in takes))
        changes = np.empty(len(before))
        changes[self._ranks] = after - before
        return np.maximum(first.sum() + running_sum(changes), 0)


class _AtPlaces:
    def __init__(self, running: Callable[..., Array], places: Array) -> None:
        self._running, self._places = running, places

    def products(self, metric: Metric, code: int | None) -> Products:
        code = code if metric.per_class else None
        return lambda one, other: self._running(code, tuple(one), tuple(other))[self._places]
