"""An order that puts classes which are confused with each other side by side."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .._core.chunks import Array
from .._count.tables import Tables, gather, run_starts

# SciPy's linkage needs a distance for every pair, so more classes than this are grouped first.
_MOST_LINKED = 1500
_MOST_OPTIMISED = 200
# Classes are a family while, on average, two of them swap this share of their rows.
_FAMILY_SHARE = 0.02


@dataclass(frozen=True)
class Family:
    codes: list[int]
    errors: float


@dataclass(frozen=True, eq=False)
class Clustering:
    order: Array
    families: list[Family]


def cluster(table: Tables) -> Clustering:
    counts = table.counts[:, 0]
    are_classes = np.maximum(table.actual, table.predicted) < table.size
    errors = (table.actual != table.predicted) & are_classes & (counts > 0)
    actual, predicted, count = table.actual[errors], table.predicted[errors], counts[errors]
    share = count / np.bincount(table.actual, counts)[actual] / 2
    both_ways = np.append(actual, predicted), np.append(predicted, actual)
    order, family = _arrange(gather(table.size, *both_ways, {"count": np.tile(share, 2)[:, None]}))

    within = family[actual] == family[predicted]
    family_errors = np.bincount(family[actual[within]], count[within], family.max() + 1)
    ordered = family[order]
    families = [
        Family(order[start:end].tolist(), float(family_errors[ordered[start]]))
        for start, end in pairwise([*run_starts(ordered).tolist(), len(order)])
        if family_errors[ordered[start]] > 0
    ]
    return Clustering(order, sorted(families, key=lambda each: -each.errors))


def _arrange(links: Tables) -> tuple[Array, Array]:
    """The order, and each class's family, from how strongly each two classes are linked."""
    is_linked = np.bincount(links.actual, minlength=links.size) > 0
    linked, alone = np.flatnonzero(is_linked), np.flatnonzero(~is_linked)
    family = np.arange(links.size) + links.size
    if not len(linked):
        return alone, family
    place = np.cumsum(is_linked) - 1
    links = Tables(len(linked), place[links.actual], place[links.predicted], links.sums)
    order, family[linked] = (_by_linkage if len(linked) <= _MOST_LINKED else _by_groups)(links)
    return np.append(linked[order], alone), family


def _by_linkage(links: Tables) -> tuple[Array, Array]:
    from scipy.cluster import hierarchy

    size, upper = links.size, links.actual < links.predicted
    first, second = links.actual[upper], links.predicted[upper]
    # The root keeps one very strong pair from deciding where its whole family goes.
    distances = np.ones(size * (size - 1) // 2)
    pair = size * first - first * (first + 1) // 2 + second - first - 1
    distances[pair] = np.maximum(0, 1 - np.sqrt(links.counts[upper, 0]))
    tree = hierarchy.linkage(distances, "average", optimal_ordering=size <= _MOST_OPTIMISED)
    family = hierarchy.fcluster(tree, 1 - np.sqrt(_FAMILY_SHARE), "distance") - 1
    return hierarchy.leaves_list(tree), family


def _by_groups(links: Tables) -> tuple[Array, Array]:
    """Join each class to its strongest partner, which at least halves them. Order the groups."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    strength = links.counts[:, 0]
    strongest = np.maximum.reduceat(strength, run_starts(links.actual))
    partner = np.empty(links.size, np.intp)
    is_best = strength == strongest[links.actual]
    partner[links.actual[is_best]] = links.predicted[is_best]
    every = np.arange(links.size)
    graph = coo_array((np.ones(links.size), (every, partner)), (links.size, links.size))
    count, group = connected_components(graph, directed=False)
    group = group.astype(np.intp)
    sizes = np.bincount(group)
    first, second = group[links.actual], group[links.predicted]
    apart = first != second
    mean = (strength / (sizes[first] * sizes[second]))[apart, None]
    group_order, _ = _arrange(gather(count, first[apart], second[apart], {"count": mean}))
    return np.lexsort((np.minimum(every, partner), np.argsort(group_order)[group])), group
