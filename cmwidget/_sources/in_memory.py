"""Rows held in arrays."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Self, TypeVar

import numpy as np

from .._chunks import Array
from .._counts.decisions import Decisions, decide
from .._counts.opening import Opening, flagging_as_many, reproducing, usual_threshold
from .._counts.ranking import Ranking, rank, ranking_of
from .._counts.sweep import Amounts, Sweep, build_sweep
from .._counts.tables import Measure, Tables
from .._counts.tally import tally
from .._inputs.classes import Classes
from .._inputs.costs import NamedCosts, row_costs, snapshot_amounts
from .._inputs.predictions import Predictions
from .._inputs.scores import Rule, Scores
from . import paging
from .slicing import Parts, slice_rows
from .source import Cut, RowOrder, RowQuery, Rows, Source

Kept = TypeVar("Kept")

_GLIMPSE_ROWS = 5000


class InMemory(Source):
    has_rows = True

    def __init__(self, predictions: Predictions) -> None:
        self.predictions = predictions
        self.classes, self.given = predictions.classes, predictions.given
        self.weight_kind = predictions.weight_kind
        self.left_out, self.whole = predictions.left_out, predictions.whole
        self.scoring = predictions.scores and predictions.scores.scoring
        self.weighted = predictions.weights is not None
        self.rows_in_memory = len(predictions)
        self._kept: dict[str, dict[Hashable, Any]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return InMemory, (self.predictions,)

    def _keep(self, kind: str, key: Hashable, make: Callable[[], Kept], most: int = 2) -> Kept:
        """Each of these is as large as the data, so only the latest few of a kind are kept."""
        kept = self._kept.get(kind, {})
        if key in kept:
            return kept[key]
        made = make()
        self._kept[kind] = dict([*kept.items(), (key, made)][-most:])
        return made

    @property
    def columns(self) -> list[Any]:
        data = self.predictions.origin.data
        return [] if data is None else data.columns

    @property
    def _scores(self) -> Scores:
        assert self.predictions.scores is not None
        return self.predictions.scores

    def decisions(self, rule: Rule) -> Decisions:
        return self._keep("decisions", rule, lambda: decide(self._scores, rule))

    def predicted(self, cut: Cut | None) -> Array:
        if cut is None:
            assert self.predictions.predicted is not None
            return self.predictions.predicted
        return self._keep("predicted", cut, lambda: self.decisions(cut.rule).predict(cut.threshold))

    def _amounts(self, predicted: Callable[[], Array]) -> dict[Measure, Array]:
        rows = self.predictions
        amounts: dict[Measure, Array] = {}
        if rows.weights is not None:
            amounts["count"] = rows.weights
        if costs := rows.row_costs:
            cost = np.where(predicted() == costs.positive, costs.flagged, costs.unflagged)
            amounts["cost"] = cost if rows.weights is None else cost * rows.weights
        return amounts

    def table(self, cut: Cut | None) -> Tables:
        return self._keep("table", cut, partial(self._count, cut))

    def _count(self, cut: Cut | None) -> Tables:
        if cut and cut.rule in self._kept.get("sweep", ()):
            return self.tables(cut.rule, np.array([cut.threshold]))
        predicted = self.predicted(cut)
        amounts = self._amounts(lambda: predicted)
        return tally(
            len(self.classes),
            self.predictions.actual,
            predicted,
            amounts,
            squares=self.weight_kind == "sampling",
        )

    def sweep(self, rule: Rule) -> Sweep:
        def build() -> Sweep:
            decisions = self.decisions(rule)
            above = self._amounts(lambda: decisions.outcomes(decisions.varying)[0])
            below = self._amounts(lambda: decisions.outcomes(decisions.varying)[1])
            amounts = {measure: Amounts(above[measure], below[measure]) for measure in above}
            sweep = build_sweep(self.predictions.actual, decisions, amounts)
            if self.weight_kind != "sampling":
                return sweep
            squares = np.square(sweep.amounts["count"].above)
            return replace(sweep, amounts={**sweep.amounts, "square": Amounts(squares, squares)})

        return self._keep("sweep", rule, build)

    def glimpse(self, rule: Rule) -> Sweep:
        step = len(self.predictions) // _GLIMPSE_ROWS | 1
        if step == 1 or rule in self._kept.get("sweep", ()):
            return self.sweep(rule)
        rows = np.arange(0, len(self.predictions), step)
        return self._keep(
            "glimpse", rule, lambda: InMemory(self.predictions.take(rows)).sweep(rule)
        )

    def ranking(self, code: int) -> Ranking:
        rule, rows = self._scores.scoring.rule(code), self.predictions
        if len(self.classes) == 2 and rule in self._kept.get("sweep", ()):
            return ranking_of(self.sweep(rule))
        return rank(self._scores.of_class(code), np.flatnonzero(rows.actual == code), rows.weights)

    def opening(self, rule: Rule) -> Opening:
        return self._keep("opening", rule, partial(self._find_opening, rule), most=16)

    def _find_opening(self, rule: Rule) -> Opening:
        scores = self._scores
        usual = usual_threshold(scores.scoring, rule)
        if usual is None:
            return flagging_as_many(self.sweep(rule))
        if len(scores.scoring.columns) != 2:
            return Opening(usual)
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
        return type(self)(self.predictions.recoded(new_code, classes))

    def with_weight_kind(self, kind: Any) -> Self:
        return type(self)(self.predictions.with_weight_kind(kind))

    def with_row_costs(self, costs: NamedCosts | None) -> tuple[Self, NamedCosts | None]:
        rows = self.predictions
        if costs is None:
            return type(self)(replace(rows, row_costs=None)) if rows.row_costs else self, None
        costs = replace(costs, per_row=snapshot_amounts(costs, rows))
        return type(self)(replace(rows, row_costs=row_costs(costs, rows))), costs

    def _outcomes(self, cut: Cut | None) -> paging.Predicted:
        decisions = cut and self.decisions(cut.rule)
        return paging.Predicted(self.predictions, self.predicted(cut), decisions, cut)

    def rows(self, cut: Cut | None, query: RowQuery) -> Rows:
        outcomes = self._outcomes(cut)
        return outcomes.rows(outcomes.select(query))

    def page(
        self, cut: Cut | None, query: RowQuery, order: RowOrder, start: int, stop: int
    ) -> tuple[int, Rows]:
        outcomes = self._outcomes(cut)
        key = self._keep("key", (order, cut), lambda: outcomes.sort_key(order), most=1)
        total, chosen = outcomes.page(query, key, start, stop)
        return total, outcomes.rows(chosen)

    def split(self, column: Any, bins: int | None) -> Mapping[Any, Source]:
        def build() -> Parts[Source]:
            values, places = slice_rows(self.predictions, column, bins)
            return Parts(values, lambda part: InMemory(self.predictions.take(places[part])))

        is_name = isinstance(column, str | int)
        return self._keep("slices", (column, bins), build) if is_name else build()
