"""Counts kept apart by cluster: groups of rows, such as a patient's, that are not independent.

A source's tables by cluster are a `Stacked` whose owners are the clusters' codes.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from .._core.chunks import Array
from .stacked import Stacked
from .tables import Measure, Tables, cells_of, distinct_cells, gather

# The tables that each lack a cluster hold about this many numbers in all.
_LEFT_OUT_VALUES = 4_000_000
_MOST_GROUPS, _FEWEST_GROUPS = 5000, 40


@dataclass(frozen=True, eq=False)
class ClusterScores:
    """Entries that each have a cluster, a truth and a score: rows, or counts of rows alike.

    `above` and `below` are the predictions on each side of a threshold. Without a score, an entry
    has NaN and the same prediction on both.
    """

    size: int
    precision: np.dtype[Any]
    cluster: Array
    actual: Array
    above: Array
    below: Array
    scores: Array
    weights: Array


def tally_clusters(
    size: int,
    count: int,
    cluster: Array,
    actual: Array,
    predicted: Array,
    amounts: Mapping[Measure, Array],
) -> Stacked:
    """The tables of `count` clusters. Without a "count" among the amounts, an entry is one row."""
    cell_count = (size + 1) ** 2
    keys = (cluster.astype(np.int64) * (size + 1) + actual) * (size + 1) + predicted
    added = {"count": None, **amounts}
    if count * cell_count <= 2 * len(keys):
        found = np.flatnonzero(np.bincount(keys))
        sums = [np.bincount(keys, values)[found] for values in added.values()]
    else:
        place, found = pd.factorize(keys)
        sums = [np.bincount(place, values) for values in added.values()]
    owner, cell = np.divmod(found, cell_count)
    columns: Any = dict(zip(added, (each.astype(float)[:, None] for each in sums), strict=True))
    return Stacked(size, count, owner, *cells_of(size, cell), columns)


def with_rows(clusters: Stacked) -> Stacked:
    """Only the clusters that have any weight, numbered afresh."""
    kept = clusters.sums["count"][:, 0] > 0
    owners, owner = np.unique(clusters.owner[kept], return_inverse=True)
    sums = {measure: values[kept] for measure, values in clusters.sums.items()}
    return Stacked(
        clusters.size, len(owners), owner, clusters.actual[kept], clusters.predicted[kept], sums
    )


def cluster_sizes(clusters: Stacked) -> Array:
    return np.bincount(clusters.owner, clusters.sums["count"][:, 0], clusters.width)


def as_if_alike(clusters: Stacked) -> Tables:
    """The whole table, with the squared weights that it has if a cluster tells no more than a row.

    No dependence inside clusters can make a metric vary more than these say.
    """
    counts = clusters.sums["count"]
    squares = counts * cluster_sizes(clusters)[clusters.owner, None]
    sums: dict[Measure, Array] = {"count": counts, "square": squares}
    return gather(clusters.size, clusters.actual, clusters.predicted, sums)


def each_left_out(clusters: Stacked, groups: int | None = None) -> Tables:
    """The whole table without each cluster in turn, for a jackknife.

    Very many clusters are first dealt at random into groups, which are independent too. Two
    models' tables pair up if both have the same clusters and are given the same `groups`.
    """
    actual, predicted, cell = distinct_cells(clusters.size, clusters.actual, clusters.predicted)
    fitting = np.clip(_LEFT_OUT_VALUES // max(len(actual), 1), _FEWEST_GROUPS, _MOST_GROUPS)
    groups = min(groups or int(fitting), clusters.width)
    if groups < clusters.width:
        dealt = np.random.default_rng(0).permutation(clusters.width) % groups
        clusters = replace(clusters, owner=dealt[clusters.owner])

    def without(values: Array) -> Array:
        own = np.bincount(cell * groups + clusters.owner, values[:, 0], len(actual) * groups)
        own = own.reshape(len(actual), groups)
        return own.sum(axis=1, keepdims=True) - own

    sums = {name: without(values) for name, values in clusters.sums.items()}
    return Tables(clusters.size, actual, predicted, sums)
