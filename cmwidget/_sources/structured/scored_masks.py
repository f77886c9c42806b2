"""Masks of two classes with a score for each pixel. They are counted at fixed stops."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ..._core.chunks import Array, code_dtype, recode
from ..._count.clusters import ClusterScores
from ..._count.histogram import Histogram
from ..._count.opening import Opening
from ..._count.policies import Cut
from ..._count.ranking import Ranking
from ..._count.rules import Decisions, Rule
from ..._count.sweep import Amounts, Sweep
from ..._read.classes import Classes
from ..._read.scores import Scoring
from .masks import Masks


def usual_stops() -> Array:
    """Close together for probabilities, and wider for logits, percentages and grey levels."""
    tail = np.outer(10.0 ** np.arange(-6, -2), [1, 2, 5]).ravel()
    outer = [
        np.arange(0, 10, 0.05),
        np.arange(10, 256),
        np.outer(10 ** np.arange(3, 7), [0.5, 1, 2]).ravel(),
    ]
    every: list[Any] = [
        np.arange(0, 1, 0.005),
        tail,
        1 - tail,
        [-0.001, 1.001, -np.inf],
        *outer,
        *(-each for each in outer),
    ]
    return np.unique(np.concatenate(every).round(6)) + 0.0


@dataclass(eq=False, kw_only=True)
class ScoredMasks(Masks):
    scoring: Scoring
    stops: Array
    # Where the better of two channels wins, if the scores came so.
    opens_at: float | None

    holds_every_score = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.opens_at is not None:
            self.why_not_shipped = (
                "This model made one score of two channels as it read them. For a rule to apply "
                "to new pixels, build it from the positive class’s score alone."
            )

    def _decisions(self, rule: Rule, scores: Array) -> Decisions:
        pick = np.where(np.isnan(scores), rule.size, rule.negative).astype(code_dtype(rule.size))  # type: ignore[arg-type]
        return Decisions(rule, scores, pick, self.scoring.precision)

    def _predicted(self, cut: Cut | None) -> Array:
        assert cut is not None
        self.prepare(cut)
        return cut.policy.decide(self._decisions(cut.rule, self.tallies.predicted))

    @property
    def _histogram(self) -> Histogram:
        def build() -> Histogram:
            own, rule = self.tallies, self.rule(self.scoring.columns[0])
            bins, width = self.stops.searchsorted(own.predicted), len(self.stops) + 1
            keys = own.actual.astype(np.intp) * width + bins
            images = np.bincount(keys)
            groups = np.flatnonzero(images)
            amounts = self.amounts_of(own.holder, own.pixels)
            sums = {name: np.bincount(keys, each)[groups] for name, each in amounts.items()}
            actual, bins = np.divmod(groups, width)
            low = np.append(self.stops, np.nan)[bins]
            high = np.append(np.nextafter(self.stops[1:], -np.inf), [np.inf, np.nan])[bins]
            pick: Any = self._decisions(rule, low).pick
            both = {name: Amounts(each, each) for name, each in sums.items()}
            return Histogram(
                rule, self.scoring.precision, actual, pick, pick, low, high, images[groups], both
            )

        return self.keep("histogram", None, build)

    def _is_exact(self, thresholds: Array) -> Array:
        return np.isin(thresholds, self.stops) | self._histogram.is_exact_at(thresholds)

    def prepare(self, cut: Cut | None) -> None:
        for level in cut.policy.levels if cut else ():
            if level not in self.stops and not self._is_exact(np.array([level]))[0]:
                place = self.stops.searchsorted(level)
                nearest = " and ".join(map(str, self.stops[max(place - 1, 1) : place + 1]))
                raise ValueError(
                    f"The pixels were counted as they were read, at fixed stops, and {level} is "
                    f"not one. The nearest are {nearest}. To add it, pass stops=[{level}] to "
                    "from_masks."
                )

    def answerable(self, rule: Rule, thresholds: Array) -> Array:
        above = np.append(self.stops, np.inf)[self.stops.searchsorted(thresholds)]
        return np.unique(np.where(self._is_exact(thresholds), thresholds, above))

    def exactly(self, threshold: float) -> float:
        return float(self.answerable(self._histogram.rule, np.array([threshold]))[0])

    def ties(self, rule: Rule, thresholds: Array) -> Array:
        return np.zeros(len(thresholds))

    def sweep(self, rule: Rule) -> Sweep:
        return self._histogram.sweep

    def sweep_sizes(self, rule: Rule) -> Array:
        return self._histogram.sweep_sizes

    def real_scores(self, rule: Rule, scores: Array) -> Array:
        return np.isin(scores, self.stops)

    def ranking(self, code: int) -> Ranking:
        return self._histogram.ranking

    def ranking_errors(self, code: int) -> tuple[float, float]:
        return self._histogram.ranking_errors

    def opening(self, rule: Rule) -> Opening:
        usual = super().opening(rule).threshold if self.opens_at is None else self.opens_at
        return Opening(self.exactly(usual))

    def cluster_scores(self, rule: Rule) -> ClusterScores:
        own = self.tallies
        above, below = rule.outcomes(self._decisions(rule, own.predicted).pick)
        weights = self.amounts_of(own.holder, own.pixels)["count"]
        cells = self.cluster_of(own.holder), own.actual, above, below
        return ClusterScores(rule.size, self.scoring.precision, *cells, own.predicted, weights)

    def recoded(self, new_code: Array, classes: Classes) -> Self:
        tallies = replace(self.tallies, actual=recode(self.tallies.actual, new_code))
        return replace(
            self, classes=classes, tallies=tallies, scoring=self.scoring.recoded(new_code)
        )

    def _followed_by(self, other: Self) -> dict[str, Any]:
        both, one, two = super()._followed_by(other), self.scoring, other.scoring
        if (one.columns, one.transform) != (two.columns, two.transform) or not np.array_equal(
            self.stops, other.stops
        ):
            raise ValueError(
                "The two models differ in their stops or their kind of scores. Build both alike."
            )
        scoring = replace(one, low=min(one.low, two.low), high=max(one.high, two.high))
        return both | {"scoring": scoring}
