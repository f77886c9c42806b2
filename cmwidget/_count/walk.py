"""The table at every distinct score, a block of scores at a time, without building the tables."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from .._core.chunks import Array, in_parallel
from .sweep import Sweep, running_sum
from .tables import Measure, run_starts

Result = TypeVar("Result")

_BLOCK_ROWS = 1 << 16
_FEW_GROUPS = 4
_FEW_BLOCKS = 3
_RANGES_PER_BLOCK = 16


class Walk:
    """The tables at the distinct scores of one block. It sums cells as `Tables` does.

    Each step moves only the rows with one score, so a sum over cells is a running sum over rows.
    The last block ends with a step that no row passes, whose threshold is infinity.
    """

    def __init__(self, sweep: Sweep, first: Array, end: Array, is_last: bool) -> None:
        self.size = sweep.rule.size
        self.actual = np.tile(sweep.actual, 2)
        self.predicted = np.append(sweep.above, sweep.below)
        self._sweep, self._first, self._end = sweep, first, end
        places, groups = sweep.rows_between(first, end)
        scores = sweep.scores.take(places)
        # A stable sort merges sorted runs, which wins while they are few.
        order = scores.argsort(kind="stable" if len(first) <= _FEW_GROUPS else None)
        scores = scores.take(order)
        self._places = places.take(order) if sweep.amounts else places
        self._groups = groups.take(order)
        steps = run_starts(scores)
        self.thresholds = scores.take(steps)
        if is_last and not (len(scores) and scores[-1] == np.inf):
            steps = np.append(steps, len(scores))
            self.thresholds = np.append(self.thresholds, np.float64(np.inf))
        self._steps = steps
        self._cells: dict[tuple[int, Measure], Array] = {}

    def has(self, measure: Measure) -> bool:
        return measure in self._sweep.measures

    def total(self, factors: Array, measure: Measure = "count") -> Array:
        return self._sum(factors.astype(np.float64), None, measure)[0]

    def by_class(self, classes: Array, cells: Array, measure: Measure = "count") -> Array:
        return self._sum(cells.astype(np.float64), np.where(cells, classes, 0), measure)

    def _sum(self, factors: Array, classes: Array | None, measure: Measure) -> Array:
        groups = len(self._first)
        sums = np.zeros((1 if classes is None else self.size, len(self._steps)))
        targets = np.zeros(2 * groups, np.intp) if classes is None else classes
        if groups <= _FEW_GROUPS:
            for cell in np.flatnonzero(factors).tolist():
                own = self._cell(cell, measure)
                sums[targets[cell]] += own if factors[cell] == 1 else factors[cell] * own
            return sums
        sums += np.bincount(targets, factors * self._outside(measure), len(sums))[:, None]
        for is_above, side in ((True, slice(groups)), (False, slice(groups, None))):
            if factors[side].any():
                values = factors[side].take(self._groups)
                if classes is not None:
                    values = values * (
                        classes[side].take(self._groups) == np.arange(self.size)[:, None]
                    )
                sums += self._running(values, is_above, measure)
        return sums

    def _cell(self, cell: int, measure: Measure) -> Array:
        """One group's sum above or below each step. With few groups, all metrics share these."""
        groups = len(self._first)
        if (cell, measure) not in self._cells:
            if cell < groups and measure not in self._sweep.amounts:
                rows = self._sweep.starts[cell + 1] - self._sweep.starts[cell]
                own = rows - self._cell(cell + groups, measure)
            else:
                own = self._running(self._groups == cell % groups, cell < groups, measure)
                own = own + self._outside(measure)[cell]
            self._cells[cell, measure] = own
        return self._cells[cell, measure]

    def _outside(self, measure: Measure) -> Array:
        """What each cell holds of the rows above and below this block."""
        above, _ = self._sweep.split(self._end[:, None], measure)
        _, below = self._sweep.split(self._first[:, None], measure)
        return np.append(above, below)

    def _running(self, values: Array, is_above: bool, measure: Measure) -> Array:
        if amounts := self._sweep.amounts.get(measure):
            values = values * (amounts.above if is_above else amounts.below).take(self._places)
        # Each side is summed from its own end, so that a side with no rows is exactly zero.
        running = running_sum(values[..., ::-1])[..., ::-1] if is_above else running_sum(values)
        is_every_row = len(self._steps) == len(self._groups) == self._steps[-1] + 1
        return running[..., :-1] if is_every_row else running[..., self._steps]


def walk(
    sweep: Sweep, work: Callable[[Walk], Result], matters: Callable[[Array], Array] | None = None
) -> list[Result]:
    """`work` on each block, from the lowest scores to the highest.

    Given the lowest scores of short ranges, `matters` may say which are worth the work.
    """
    block_rows = max(2000, min(_BLOCK_ROWS, 8 * _BLOCK_ROWS // sweep.rule.size))
    block_count = len(sweep.scores) // block_rows + 1
    matters = matters if block_count > _FEW_BLOCKS else None
    # Each range costs a binary search in every group.
    per_block = _RANGES_PER_BLOCK if matters and len(sweep.actual) <= _FEW_GROUPS else 1
    edges = np.unique(sweep.sample(sweep.scored, block_count * per_block)[1:])
    ends = np.where(sweep.scored, sweep.starts[1:], sweep.starts[:-1])
    bounds = np.column_stack([sweep.starts[:-1], *[sweep.cuts(edges)] * bool(len(edges)), ends]).T
    ranges = np.arange(len(edges) + 1)
    if matters:
        ranges = ranges[matters(np.append(-np.inf, edges))]
    # Neighbouring ranges are walked together.
    breaks = np.flatnonzero((np.diff(ranges) > 1) | (ranges[1:] % per_block == 0)) + 1
    blocks = [(own[0], own[-1] + 1) for own in np.split(ranges, breaks) if len(own)]
    blocks = [(first, end) for first, end in blocks if (bounds[end] > bounds[first]).any()]
    return in_parallel(
        lambda block: work(Walk(sweep, bounds[block[0]], bounds[block[1]], block[1] > len(edges))),
        blocks or [(len(edges), len(edges) + 1)],
        len(ranges) * block_rows // per_block,
    )
