"""Rows held in arrays."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np

from .._core.chunks import Array
from .._count.clusters import ClusterScores, tally_clusters
from .._count.opening import Opening, reproducing
from .._count.policies import Cut
from .._count.ranking import Ranking, rank, ranking_of
from .._count.rules import Decisions, Rule
from .._count.scaling import scaled_sweep, scaled_table
from .._count.stacked import Stacked
from .._count.sweep import Amounts, Sweep, build_sweep
from .._count.tables import Measure, Tables
from .._count.tally import tally
from .._read.classes import Classes
from .._read.codes import Factor
from .._read.conditions import Where
from .._read.costs import NamedCosts, row_costs, snapshot_amounts
from .._read.predictions import Predictions
from .._read.scores import Scores
from . import paging
from .row_survey import RowSurvey
from .slicing import Bins, Parts, alone, slice_rows
from .source import RowOrder, RowQuery, Rows, Source
from .survey import Survey
from .where import meeting

_GLIMPSE_ROWS = 5000


class InMemory(Source):
    has_rows = can_reweight = True
    predictions: Predictions
    # What it was reweighted from, and by which factors, so that no scores are sorted twice.
    _scaled_from: tuple["InMemory", Array] | None = None

    def __init__(self, predictions: Predictions, amounts: NamedCosts | None = None) -> None:
        self.predictions, self.amounts = predictions, amounts
        self.classes, self.given = predictions.classes, predictions.given
        self.weight_kind = predictions.weight_kind
        self.left_out, self.whole = predictions.left_out, predictions.whole
        self.scoring = predictions.scores and predictions.scores.scoring
        self.weighted = predictions.weights is not None
        self.is_clustered = predictions.clusters is not None
        self.is_reweighted = predictions.reweighting is not None
        self.rows_in_memory = len(predictions)

    @property
    def columns(self) -> list[Any]:
        data = self.predictions.origin.data
        return [] if data is None else data.columns

    @property
    def time_columns(self) -> list[Any]:
        data = self.predictions.origin.data
        return [] if data is None else data.time_columns

    @property
    def _scores(self) -> Scores:
        assert self.predictions.scores is not None
        return self.predictions.scores

    def reweighted(self, factors: Array) -> Source:
        rows = self.predictions.reweighted(factors[self.predictions.actual])
        source = InMemory(rows, self.amounts)
        source._scaled_from = self, factors
        return source

    @property
    def observed(self) -> Source:
        if self._scaled_from or not self.is_reweighted:
            return self._scaled_from[0] if self._scaled_from else self
        own = self.keep("observed", 0, lambda: InMemory(self.predictions.observed(), self.amounts))
        own.part_of = self.part_of
        return own

    def decisions(self, rule: Rule) -> Decisions:
        if self._scaled_from:
            return self._scaled_from[0].decisions(rule)
        return self.keep("decisions", rule, lambda: rule.read(self._scores))

    def predicted(self, cut: Cut | None) -> Array:
        if cut is None:
            assert self.predictions.predicted is not None
            return self.predictions.predicted
        return self.keep("predicted", cut, lambda: cut.policy.decide(self.decisions(cut.rule)))

    def _amounts(self, predicted: Callable[[], Array]) -> dict[Measure, Array]:
        rows = self.predictions
        amounts: dict[Measure, Array] = {}
        if rows.weights is not None:
            amounts["count"] = rows.weights
        if reweighting := rows.reweighting:
            amounts["square"] = self.keep("squares", 0, lambda: reweighting.squares)
        if self.amounts:
            cost = row_costs(self.amounts, rows, predicted())
            amounts["cost"] = cost if rows.weights is None else cost * rows.weights
        return amounts

    def table(self, cut: Cut | None) -> Tables:
        return self.keep("table", cut, partial(self._count, cut))

    def _count(self, cut: Cut | None) -> Tables:
        if self._scaled_from:
            return scaled_table(self._scaled_from[0].table(cut), self._scaled_from[1])
        if cut and self.has_kept("sweep", cut.rule):
            return cut.policy.table(self.sweep(cut.rule))
        predicted = self.predicted(cut)
        amounts = self._amounts(lambda: predicted)
        return tally(
            len(self.classes),
            self.predictions.actual,
            predicted,
            amounts,
            squares=self.weight_kind == "sampling" and not self.is_reweighted,
        )

    @property
    def _clusters(self) -> Factor:
        assert self.predictions.clusters is not None
        return self.predictions.clusters

    def cluster_tables(self, cut: Cut | None) -> Stacked:
        predicted, clusters = self.predicted(cut), self._clusters
        entries = clusters.codes, self.predictions.actual, predicted
        amounts = self._amounts(lambda: predicted)
        return tally_clusters(len(self.classes), len(clusters.values), *entries, amounts)

    def cluster_scores(self, rule: Rule) -> ClusterScores:
        decisions = self.decisions(rule)
        return self._by_cluster(decisions.scores, *rule.outcomes(decisions.pick))

    def cluster_ranking(self, code: int) -> ClusterScores:
        return self._by_cluster(self._scores.of_class(code), code, len(self.classes))

    def _by_cluster(self, scores: Array, above: Any, below: Any) -> ClusterScores:
        rows = self.predictions
        above, below, weights = (
            np.broadcast_to(each, scores.shape)
            for each in (above, below, 1.0 if rows.weights is None else rows.weights)
        )
        entries = self._clusters.codes, rows.actual, above, below, scores, weights
        return ClusterScores(len(self.classes), self._scores.scoring.precision, *entries)

    def sweep(self, rule: Rule) -> Sweep:
        def build() -> Sweep:
            if self._scaled_from:
                return scaled_sweep(self._scaled_from[0].sweep(rule), self._scaled_from[1])
            decisions = self.decisions(rule)
            above = self._amounts(lambda: rule.outcomes(decisions.pick)[0])
            below = self._amounts(lambda: rule.outcomes(decisions.pick)[1])
            amounts = {measure: Amounts(above[measure], below[measure]) for measure in above}
            sweep = build_sweep(self.predictions.actual, decisions, amounts)
            if self.weight_kind != "sampling" or self.is_reweighted:
                return sweep
            squares = np.square(sweep.amounts["count"].above)
            return replace(sweep, amounts={**sweep.amounts, "square": Amounts(squares, squares)})

        return self.keep("sweep", rule, build)

    def glimpse(self, rule: Rule) -> Sweep:
        step = len(self.predictions) // _GLIMPSE_ROWS | 1
        if step == 1 or self.has_kept("sweep", rule):
            return self.sweep(rule)
        rows = np.arange(0, len(self.predictions), step)
        return self.keep("glimpse", rule, lambda: InMemory(self.predictions.take(rows)).sweep(rule))

    def ranking(self, code: int) -> Ranking:
        rows = self.predictions
        if len(self.classes) == 2 and self.has_kept("sweep", rule := self.rule(code)):
            return ranking_of(self.sweep(rule))
        return rank(self._scores.of_class(code), np.flatnonzero(rows.actual == code), rows.weights)

    def _as_argmax(self, rule: Rule, usual: float) -> Opening:
        scores = self._scores
        wanted = scores.decisions
        if wanted is None:
            first, second = scores.scoring.columns
            wanted = np.where(scores.values[:, 1] > scores.values[:, 0], second, first)
            if scores.has_missing:
                wanted[np.isnan(scores.values).any(axis=1)] = len(self.classes)
        own = [] if scores.own_threshold is None else [scores.own_threshold]
        return reproducing(self.decisions(rule), wanted, [*own, usual], scores.scoring)

    def matching(self, rule: Rule, cut: Cut) -> float:
        preferred, scoring = [super().matching(rule, cut)], self._scores.scoring
        return reproducing(self.decisions(rule), self.predicted(cut), preferred, scoring).threshold

    def recoded(self, new_code: Array, classes: Classes) -> Self:
        return type(self)(self.predictions.recoded(new_code, classes), self.amounts)

    def with_weight_kind(self, kind: Any) -> Self:
        return type(self)(self.predictions.with_weight_kind(kind), self.amounts)

    def with_amounts(self, costs: NamedCosts | None) -> Self:
        if costs is None and self.amounts is None:
            return self
        return type(self)(self.predictions, costs and snapshot_amounts(costs, self.predictions))

    def alone(self) -> Self:
        return type(self)(*alone(self.predictions, self.amounts))

    def _outcomes(self, cut: Cut | None) -> paging.Predicted:
        decisions = cut and self.decisions(cut.rule)
        return paging.Predicted(self.predictions, self.predicted(cut), decisions, cut)

    def rows(self, cut: Cut | None, query: RowQuery, order: RowOrder | None = None) -> Rows:
        outcomes = self._outcomes(cut)
        found = outcomes.select(query)
        if order:
            found = found[paging.stable_order(outcomes.sort_key(order)(found))]
        return outcomes.rows(found)

    def page(
        self, cut: Cut | None, query: RowQuery, order: RowOrder, start: int, stop: int
    ) -> tuple[int, Rows]:
        outcomes = self._outcomes(cut)
        key = self.keep("key", (order, cut), lambda: outcomes.sort_key(order), most=1)
        total, chosen = outcomes.page(query, key, start, stop)
        return total, outcomes.rows(chosen)

    def split(self, column: Any, bins: Bins) -> Mapping[Any, Source]:
        def build() -> Parts[Source]:
            places = slice_rows(self.predictions, column, bins)
            return Parts(places, lambda value: self._part(places[value]))

        is_name = isinstance(column, str | int)
        return self.keep("slices", (column, bins), build) if is_name else build()

    def where(self, where: Where) -> Source:
        rows = self.predictions
        assert rows.origin.data is not None
        meets = rows.own_rows(meeting(rows.origin.data, where), "data")
        return self._part(np.flatnonzero(meets))

    def _part(self, places: Array) -> Source:
        part = InMemory(self.predictions.take(places), self.amounts)
        part.part_of = self, places
        return part

    def survey(self, cut: Cut | None) -> Survey:
        return RowSurvey(self._outcomes(cut))

    def relabelled(self, places: Array, codes: Array) -> Source:
        actual = self.predictions.actual.copy()
        actual[places] = codes
        # Amounts may be missing where they did not apply.
        return InMemory(replace(self.predictions, actual=actual)).with_amounts(self.amounts)
