"""One class against the rest, as two sorted runs of scores."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .._core.chunks import Array
from .sorting import sort_within
from .sweep import Sweep, running_sum


@dataclass(frozen=True, eq=False)
class SortedScores:
    scores: Array
    weights: Array | None

    @cached_property
    def _running(self) -> Array:
        assert self.weights is not None
        return running_sum(self.weights)

    def weight_before(self, places: Any) -> Any:
        return places if self.weights is None else self._running[places]

    @property
    def total(self) -> float:
        return float(self.weight_before(len(self.scores)))

    def weight_around(self, sorted_scores: Array) -> tuple[Array, Array]:
        """The weight of this run's scores below each given one, and of those not above it."""
        # Only the stretch that these scores can land in, which fits the cache.
        first = self.scores.searchsorted(sorted_scores[0])
        stretch = self.scores[first : self.scores.searchsorted(sorted_scores[-1], "right")]
        places = stretch.searchsorted(sorted_scores)
        below = self.weight_before(places + first)
        if not len(stretch) or not (stretch.take(places, mode="clip") == sorted_scores).any():
            return below, below
        return below, self.weight_before(stretch.searchsorted(sorted_scores, "right") + first)

    def first_of_ties(self, rows: slice) -> Array:
        """For each of these rows, the first place that holds its score."""
        scores = self.scores[rows]
        places = np.arange(rows.start, rows.stop)
        places[1:] *= scores[1:] != scores[:-1]
        places[0] = self.scores.searchsorted(scores[0])
        return np.maximum.accumulate(places)


@dataclass(frozen=True, eq=False)
class Ranking:
    positive: SortedScores
    negative: SortedScores


def ranking_of(sweep: Sweep) -> Ranking:
    """The ranking in a binary sweep. Rows without a score have no rank."""

    def run(groups: Array) -> SortedScores:
        (found,) = np.nonzero(groups & sweep.scored)
        rows = slice(*sweep.starts[found[0] : found[0] + 2]) if len(found) else slice(0)
        weights = sweep.amounts.get("count")
        return SortedScores(sweep.scores[rows], weights and weights.above[rows])

    return Ranking(run(sweep.belongs_above), run(~sweep.belongs_above))


def rank(scores: Array, positives: Array, weights: Array | None) -> Ranking:
    """The ranking of one column of scores, given the places of the positive rows."""

    def run(own: Array, own_weights: Array | None) -> SortedScores:
        sort_within(np.array([0, len(own)]), own, [] if own_weights is None else [own_weights])
        scored = slice(int(own.searchsorted(own.dtype.type(np.inf), "right")))
        return SortedScores(own[scored], None if own_weights is None else own_weights[scored])

    rest = scores.copy()
    positive = run(rest[positives], None if weights is None else weights[positives])
    # As NaN they sort to the end and are cut off, which is cheaper than taking them out.
    rest[positives] = np.nan
    return Ranking(positive, run(rest, None if weights is None else weights.copy()))
