"""Thresholds that can be saved together.

Two tables that differ by one row give away that row's weight or amount. So between any two
thresholds in a file or a trait, each cell moves by none of those rows, or by several.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from .._core.chunks import Array
from .._count.sweep import Sweep, running_sum
from .._count.tables import add_rows, run_starts
from .._model.evaluation import Evaluation

FEWEST_ROWS = 5


class Spacing:
    """False where the rows have nothing of their own to give away.

    `sizes` is how many rows each of the sweep's scores stands for.
    """

    def __init__(self, sweep: Sweep, weighted: bool, sizes: Array | int = 1) -> None:
        self.sweep, self._sizes = sweep, sizes
        # For each kind of amount: the running count of rows that have one, and where it is private.
        self._tallies = self._tally(sweep.amounts["count"].above) if weighted else []
        self.hides_weights = bool(self._tallies)
        if costs := sweep.amounts.get("cost"):
            self._tallies += self._tally(costs.above) + self._tally(costs.below)

    def __bool__(self) -> bool:
        return bool(self._tallies)

    def _tally(self, amounts: Array) -> list[tuple[Array, Array]]:
        groups = self._private_groups(amounts)
        return [(running_sum((amounts != 0) * self._sizes), groups)] if groups.any() else []

    def _private_groups(self, amounts: Array) -> Array:
        """An amount that all of a class's rows share, such as a class weight, is no row's own."""
        firsts = run_starts(self.sweep.actual)
        starts, sizes = self.sweep.starts[firsts], np.broadcast_to(self._sizes, amounts.shape)
        with np.errstate(invalid="ignore"):
            low, high = (end.reduceat(amounts / sizes, starts) for end in (np.fmin, np.fmax))
        is_shared = np.isclose(low, high, rtol=1e-12, atol=0)
        is_shared &= (np.add.reduceat(sizes, starts) >= FEWEST_ROWS) | (high == 0)
        return np.repeat(~is_shared, np.diff(firsts, append=len(self.sweep.actual)))

    def _cuts(self, thresholds: Array) -> Array:
        starts = self.sweep.starts
        return np.column_stack([starts[:-1], self.sweep.cuts(thresholds), starts[1:]])

    def _rows_below(self, thresholds: Array, by_side: bool) -> Array:
        """By group, or by side of the histogram: at the bottom, at each threshold, at the top."""
        cuts, sides = self._cuts(thresholds), self.sweep.belongs_above.astype(np.intp)
        below = [(rows[cuts[groups]], sides[groups]) for rows, groups in self._tallies]
        return np.vstack([add_rows(side, rows, 2) if by_side else rows for rows, side in below])

    def kept(self, shown: Sequence[float], wanted: Array, by_side: bool = False) -> Array:
        """The `shown` thresholds, and as many of the `wanted` as fit, the earlier ones first."""
        thresholds = np.append(shown, wanted)
        below = self._rows_below(thresholds, by_side)
        own = below[:, 1:-1]
        is_near = _is_few(own - below[:, :1]) | _is_few(below[:, -1:] - own)
        is_known = np.zeros_like(is_near)
        kept = []
        for place, threshold in enumerate(thresholds):
            if place < len(shown) or (is_known[:, place] | ~is_near[:, place]).all():
                kept.append(threshold)
                moved = np.abs(own[:, place:] - own[:, [place]])
                is_near[:, place:] |= _is_few(moved)
                is_known[:, place:] |= moved == 0
        return np.unique(kept)

    def sparse_bins(self, edges: Array) -> Array:
        """The bins in which either side has only a few rows."""
        return _is_few(np.diff(self._rows_below(edges[1:-1], by_side=True))).sum(axis=0) > 0

    def evened(self, kept: Array, cuts: Array) -> Array:
        """The running weight at `cuts`, if rows between two `kept` thresholds weighed the same."""
        weights, known = self.sweep.amounts["count"], np.unique(self._cuts(kept))
        rows = self._tallies[0][0]
        return np.interp(rows[cuts], rows[known], weights.running[0][known])


def spacing_of(evaluation: Evaluation) -> Spacing:
    source, rule = evaluation.source, evaluation.rule
    make = partial(Spacing, evaluation.sweep, source.weighted, source.sweep_sizes(rule))
    return source.keep("spacing", evaluation.sweep, make, most=1)


def _is_few(rows: Array) -> Array:
    return (rows > 0) & (rows < FEWEST_ROWS)
