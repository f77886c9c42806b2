"""How much the difference between two models on the same rows varies by chance.

It is a jackknife. Rows in the same cell have the same effect when they are left out, so it needs
only the counts of each truth, old prediction and new prediction.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .._core.chunks import Array, chunks, in_parallel
from .._count.nudged import Nudged, changed
from .._count.stacked import Stacked
from .._count.tables import Tables, gather
from .counts import Counts, Outcomes, remainder
from .metric import Metric

# An average over classes is computed once for each cell.
_MOST_CELLS_TIMES_CLASSES = 200_000_000


class Effects(NamedTuple):
    """What a unit of weight adds to a metric in each cell, along the first axis."""

    slopes: Array
    # The variance of one more row that might be right or wrong. A small sample can show none.
    doubt: Array


@dataclass(frozen=True, eq=False)
class Sensitivity:
    """One model's effects. `Outcomes` are the cells of a per-class metric."""

    counts: Counts

    @cached_property
    def _cells(self) -> tuple[Tables, Array, Array]:
        """The table with a right and a wrong cell for each class, and the places of those."""
        own = self.counts.tables
        assert isinstance(own, Tables)
        classes = np.flatnonzero(self.counts.support[:, 0] > 0)
        others = np.roll(classes, 1) if len(classes) > 1 else (classes + 1) % (own.size + 1)
        none = np.zeros((2 * len(classes), 1))
        table = gather(
            own.size,
            np.concatenate([own.actual, classes, classes]),
            np.concatenate([own.predicted, classes, others]),
            {
                "count": np.vstack([own.counts, none]),
                "square": np.vstack([own.sums[self.counts.squares.measure], none]),
            },
        )
        return table, _places(table, classes, classes), _places(table, classes, others)

    def place_of(self, actual: Array, predicted: Array) -> Array:
        return _places(self._cells[0], actual, predicted)

    def overall(self, metrics: Sequence[Metric]) -> list[Effects]:
        table, right, wrong = self._cells
        units = _units(table.counts[:, 0], table.sums["square"][:, 0])
        usual = self.counts.squares.n / self.counts.n
        cells = np.concatenate([np.arange(len(units)), right, wrong])
        changes = np.append(-units, np.full(2 * len(right), usual))
        width = 1 if all(metric.parts for metric in metrics) else table.size
        if len(cells) * width > _MOST_CELLS_TIMES_CLASSES:
            raise ValueError(
                f"{table.size:,} classes with {len(units):,} filled cells are too many to test "
                "their averages. Name accuracy or metrics of a class in metrics, or merge classes."
            )

        def values_at(part: slice) -> Array:
            nudged = replace(self.counts, tables=Nudged(table, cells[part], changes[part]))
            return np.array([metric.of(nudged) for metric in metrics])

        found = np.hstack(in_parallel(values_at, chunks(len(cells), width), len(cells) * width))
        without, if_right, if_wrong = np.split(found, [len(units), -len(right)], axis=1)
        return [
            Effects(_slopes(metric.of(self.counts), left, units), np.mean((good - bad) ** 2))
            for metric, left, good, bad in zip(metrics, without, if_right, if_wrong, strict=True)
        ]

    def per_class(self, metric: Metric) -> Effects:
        cells = np.stack(self.counts.classes)[..., 0]
        squares = np.stack(self.counts.squares.classes)[..., 0]
        units, one_each = _units(cells, squares), np.eye(4)[..., None]

        def values_with(changes: Array) -> Array:
            return metric.of(Outcomes(*changed(cells[:, None], one_each * changes)))

        tp, fp, fn, tn = values_with(squares.sum(axis=0) / cells.sum(axis=0))
        slopes = _slopes(metric.of(Outcomes(*cells)), values_with(-units), units)
        return Effects(slopes, (tp - fn) ** 2 + (tn - fp) ** 2)


def _places(table: Tables, actual: Array, predicted: Array) -> Array:
    keys = table.actual * (table.size + 1) + table.predicted
    return keys.searchsorted(actual * (table.size + 1) + predicted)


def _units(counts: Array, squares: Array) -> Array:
    """The weight of one of a cell's rows."""
    return np.divide(squares, counts, out=np.zeros_like(counts), where=counts > 0)


def _slopes(value: Array, without: Array, units: Array) -> Array:
    return np.where(units > 0, (value - without) / units, 0)


def paired_variances(
    metrics: Sequence[Metric], old: Sensitivity, new: Sensitivity, joint: Stacked
) -> list[Array]:
    """`joint` has the new model's table for each of the old one's predictions."""
    sums = np.hstack([joint.sums["count"], joint.sums.get("square", joint.sums["count"])]).T
    overall, found = [metric for metric in metrics if not metric.per_class], {}
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        if overall:
            places = (
                old.place_of(joint.actual, joint.owner),
                new.place_of(joint.actual, joint.predicted),
            )
            for metric, *effects in zip(
                overall, old.overall(overall), new.overall(overall), strict=True
            ):
                found[metric] = np.atleast_1d(_variance(effects, places, *sums))
        by_class = [_by_class(joint, own) for own in sums]
        for metric in set(metrics) - set(overall):
            found[metric] = per_class_variance(metric, old, new, by_class)
    return [found[metric] for metric in metrics]


# For a class, a row is of one of eight kinds: 4 if it is of another class, plus 2 if the old model
# says so, plus 1 if the new one does. These are each kind's places in `Outcomes`.
_OLD_OUTCOME, _NEW_OUTCOME = np.array([[0, 0, 2, 2, 1, 1, 3, 3], [0, 2, 0, 2, 1, 3, 1, 3]])


def per_class_variance(
    metric: Metric, old: Sensitivity, new: Sensitivity, kinds: Sequence[Array]
) -> Array:
    """`kinds` has the weights and then their squares, each by kind and class."""
    effects = [old.per_class(metric), new.per_class(metric)]
    return _variance(effects, (_OLD_OUTCOME, _NEW_OUTCOME), *kinds)


def _by_class(joint: Stacked, sums: Array) -> Array:
    """The sums by kind and class."""
    roles, length = (joint.actual, joint.owner, joint.predicted), joint.size + 1
    found = np.zeros((8, length))
    for role, code in enumerate(roles):
        kind = sum((other != code) * bit for other, bit in zip(roles, (4, 2, 1), strict=True))
        # A cell that names a class twice counts for it once.
        is_first = np.all([other != code for other in roles[:role]], axis=0)
        found += np.bincount(kind * length + code, sums * is_first, 8 * length).reshape(8, length)
    found[7] = remainder(np.full(length, sums.sum()), found.sum(axis=0))
    return found[:, :-1]


def _variance(
    effects: Sequence[Effects], places: Sequence[Array], counts: Array, squares: Array
) -> Array:
    old, new = (
        own.slopes.take(at, 0, mode="clip") for own, at in zip(effects, places, strict=True)
    )
    gains = np.where(counts > 0, new - old, 0)
    mean = (counts * gains).sum(axis=0) / counts.sum(axis=0)
    return (squares * (gains - mean) ** 2).sum(axis=0) + sum(own.doubt for own in effects)
