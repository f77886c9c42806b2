"""Rows that stay on a query engine. Only counts come back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NoReturn, Self

import narwhals.stable.v2 as nw
import numpy as np

from ..._core.chunks import Array
from ..._count.clusters import ClusterScores
from ..._count.histogram import Histogram
from ..._count.opening import Opening, reproducing
from ..._count.policies import Cut, Policy
from ..._count.ranking import Ranking
from ..._count.rules import Rule
from ..._count.stacked import Stacked
from ..._count.sweep import Sweep
from ..._count.tables import Tables
from ..._read.classes import Classes
from ..._read.conditions import Where
from ..._read.costs import NamedCosts
from ..._read.periods import Calendar
from ..._read.problem import Given
from ..._read.scores import Scoring, as_compared
from ..._read.weights import WeightKind, read_weight_kind
from ..slicing import Bins, Parts
from ..source import RowOrder, RowQuery, Rows, Source
from ..survey import Survey
from . import clusters
from . import rows as engine_rows
from .coding import Coding
from .deciding import Deciding
from .periods import periods_of
from .query import Query, Totals
from .refining import Histograms, refined
from .slices import EngineSlices, slices_of
from .survey import EngineSurvey
from .where import meeting


@dataclass(eq=False, kw_only=True)
class OnEngine(Source):
    query: Query
    coding: Coding
    classes: Classes
    scoring: Scoring | None
    whole: bool
    left_out: float
    given: Given
    weight_kind: WeightKind = None
    repeats_rows: bool = False
    # Where it is reweighted, `whole` and `weight_kind` as they were.
    as_observed: tuple[bool, WeightKind] | None = None
    amounts: NamedCosts | None = None
    # For a slice: its table at a cut, from the one query that counts all slices.
    shared_table: Callable[[Cut | None], Tables] | None = None
    # The same for its counts by cluster.
    shared_clusters: Callable[[Cut | None], Totals] | None = None
    _histograms: dict[Rule, Histogram] = field(default_factory=dict, init=False)

    has_rows = can_reweight = True
    holds_every_score = False

    def __post_init__(self) -> None:
        self.is_clustered, self.is_reweighted = self.query.is_clustered, bool(self.coding.factors)
        self.weighted = self.query.is_weighted or self.is_reweighted

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("A model on a query engine cannot be pickled. Keep its matrix instead.")

    @property
    def columns(self) -> list[Any]:
        return self.query.names

    @property
    def time_columns(self) -> list[Any]:
        schema, named = self.query.schema, enumerate(self.query.names)
        return [name for at, name in named if schema.get(f"c{at}") in (nw.Date, nw.Datetime)]

    @property
    def _squares(self) -> bool:
        """Whether the engine's own weights are sampling weights."""
        return (self.as_observed[1] if self.as_observed else self.weight_kind) == "sampling"

    def reweighted(self, factors: Array) -> Self:
        return self._with_factors(
            {label: factors[code] for label, code in self.coding.codes.items()}
        )

    def _with_factors(self, factors: dict[Any, float]) -> Self:
        source = replace(
            self,
            coding=replace(self.coding, factors=factors),
            whole=False,
            weight_kind="sampling" if self.weight_kind else None,
            as_observed=(self.whole, self.weight_kind),
            shared_table=None,
        )
        source.keep("observed", 0, lambda: self)
        return source

    @property
    def observed(self) -> Self:
        if self.as_observed is None:
            return self
        (whole, kind), coding = self.as_observed, replace(self.coding, factors=None)
        plain = partial(replace, self, coding=coding, as_observed=None, shared_table=None)
        return self.keep("observed", 0, lambda: plain(whole=whole, weight_kind=kind))

    def with_weight_kind(self, kind: Any) -> Self:
        if self.coding.factors:
            return self.observed.with_weight_kind(kind)._with_factors(self.coding.factors)
        kind = read_weight_kind(kind, self.whole, self.repeats_rows)
        return replace(self, weight_kind=kind if self.weighted else "repeats")

    def _as_histogram(self, groups: Totals, rule: Rule) -> Histogram:
        assert self.scoring is not None
        return self.coding.histogram(groups, rule, self.scoring, self._squares)

    def histogram(self, rule: Rule) -> Histogram:
        assert self.scoring is not None
        if rule not in self._histograms:
            groups = self.query.histogram(rule.reading, self.scoring.precision)
            self._histograms[rule] = self._as_histogram(groups, rule)
        return self._histograms[rule]

    def _counted(self, rule: Rule, chosen: nw.Expr, bin_of: nw.Expr) -> Histogram:
        rows = self.query.scored(rule.reading).filter(chosen).with_columns(bin=bin_of)
        return self._as_histogram(self.query.ranges(rows, rule.reading), rule)

    def _exact_at(self, rule: Rule, thresholds: Any) -> Histogram:
        """One more query for each threshold that falls inside a bin."""
        for threshold in thresholds:
            histogram = self.histogram(rule)
            if not histogram.is_exact_at(threshold):
                place, score = int(histogram.bin_holding(threshold)), nw.col("score")
                value = float(as_compared(threshold, histogram.precision))
                side = (score >= value).cast(nw.Int32) + (score > value).cast(nw.Int32)
                low, high = (float(ends[place]) for ends in histogram.bins[:2])
                finer = self._counted(rule, (score >= low) & (score <= high), side)
                self._histograms[rule] = histogram.replacing(low, high, finer)
        return self.histogram(rule)

    def sweep_wherever(self, rule: Rule, matters: Callable[[Histogram], Array]) -> Sweep:
        whole: Histograms = {None: self.histogram(rule)}
        return self._refined(rule, whole, lambda _, histogram: matters(histogram))[None].sweep

    def class_sweeps(self, rule: Rule, matters: Callable[[int, Histogram], Array]) -> list[Sweep]:
        histogram = self.histogram(rule)
        each: Histograms = {code: histogram.against_rest(code) for code in range(len(self.classes))}
        return [own.sweep for own in self._refined(rule, each, matters).values()]

    def _refined(self, rule: Rule, coarse: Histograms, matters: Callable[..., Array]) -> Histograms:
        assert self.scoring is not None
        is_picked = Deciding(Cut(rule, Policy(0)), self.scoring, self.coding).is_picked
        return refined(coarse, matters, is_picked, partial(self._counted, rule))

    def real_scores(self, rule: Rule, scores: Array) -> Array | slice:
        return np.isin(scores, self.histogram(rule).bins[0])

    def charges_only_errors(self, rule: Rule) -> bool:
        assert self.scoring is not None
        groups = self.query.histogram(rule.reading, self.scoring.precision)
        return all(
            name in ("fp", "fn") and not (groups.numbers(f"{name}_min") < 0).any()
            for name in self.query.cost_columns
        )

    def prepare(self, cut: Cut | None) -> None:
        if cut and not cut.policy.coded:
            self._exact_at(cut.rule, cut.policy.levels)
        else:
            self.table(cut)

    def table(self, cut: Cut | None) -> Tables:
        if self.shared_table and (cut is None or cut.rule not in self._histograms):
            return self.shared_table(cut)
        if cut is None:
            return self.coding.table(self.query.cells(), None, None, self._squares)
        levels = cut.policy.levels
        if cut.policy.coded and len(self._inexact(cut.rule, np.array(levels))) > 1:
            return self._table_by_query(cut)
        return cut.policy.table(self._exact_at(cut.rule, levels).sweep)

    def _table_by_query(self, cut: Cut) -> Tables:
        """One query, however many thresholds fall inside bins."""

        def run() -> Totals:
            assert self.scoring is not None
            passes, reading = Deciding(cut, self.scoring, self.coding).passes(), cut.rule.reading
            rows = self.query.scored(reading).with_columns(passes=passes)
            return self.query.grouped(rows, [*self.query.cell_keys(reading), "passes"])

        groups = self.query.remembered((self.coding, cut), run)
        return self.coding.table(groups, cut.rule, self.scoring, self._squares)

    def cluster_tables(self, cut: Cut | None) -> Stacked:
        # Whatever changes a slice's rows or classes ends its share in the common queries.
        if self.shared_table and self.shared_clusters:
            groups = self.shared_clusters(cut)
        else:
            groups = clusters.by_cluster(self.query, self.coding, cut, self.scoring)
        return clusters.cluster_tables(groups, self.coding, cut, self.scoring)

    def cluster_scores(self, rule: Rule) -> ClusterScores:
        assert self.scoring is not None
        return clusters.cluster_scores(self.query, self.coding, self.histogram(rule), self.scoring)

    def cluster_ranking(self, code: int) -> ClusterScores:
        assert self.scoring is not None
        histogram = self.histogram(self.rule(code))
        return clusters.cluster_scores(self.query, self.coding, histogram, self.scoring, True)

    def sweep(self, rule: Rule) -> Sweep:
        return self.histogram(rule).sweep

    def sweep_sizes(self, rule: Rule) -> Array | int:
        return self.histogram(rule).sweep_sizes

    def _inexact(self, rule: Rule, thresholds: Array) -> Array:
        return thresholds[~self.histogram(rule).is_exact_at(thresholds)]

    def tables(self, rule: Rule, thresholds: Array) -> Tables:
        return self._exact_at(rule, self._inexact(rule, thresholds)).sweep.tables(thresholds)

    def ties(self, rule: Rule, thresholds: Array) -> Array:
        return self._exact_at(rule, self._inexact(rule, thresholds)).ties(thresholds)

    def answerable(self, rule: Rule, thresholds: Array) -> Array:
        return self.histogram(rule).exact_near(thresholds)

    def ranking(self, code: int) -> Ranking:
        return self.histogram(self.rule(code)).ranking

    def ranking_errors(self, code: int) -> tuple[float, float]:
        return self.histogram(self.rule(code)).ranking_errors

    def _as_argmax(self, rule: Rule, usual: float) -> Opening:
        assert self.scoring is not None
        histogram = self._exact_at(rule, [usual])
        wanted, rows = (
            histogram.standing_in(histogram.wanted),
            histogram.standing_in(histogram.rows, True),
        )
        return reproducing(histogram.decisions, wanted, [usual], self.scoring, rows)

    def recoded(self, new_code: Array, classes: Classes) -> Self:
        scoring = self.scoring and self.scoring.recoded(new_code)
        coding = self.coding.recoded(new_code)
        return replace(self, coding=coding, classes=classes, scoring=scoring, shared_table=None)

    def with_amounts(self, costs: NamedCosts | None) -> Self:
        columns = costs.per_row if costs else {}
        coding = replace(self.coding, cost_class=costs and self.classes.codes[costs.label])
        if columns == self.query.cost_columns and coding.cost_class == self.coding.cost_class:
            return self
        query = self.query if columns == self.query.cost_columns else self.query.with_costs(columns)
        return replace(self, query=query, coding=coding, amounts=costs, shared_table=None)

    def _refuse(self, what: str) -> NoReturn:
        raise ValueError(f"This model is on a query engine, so it has no {what}.")

    def rows(self, cut: Cut | None, query: RowQuery, order: RowOrder | None = None) -> Rows:
        return engine_rows.every_row(self._selection(cut, query), order)

    def page(
        self, cut: Cut | None, query: RowQuery, order: RowOrder, start: int, stop: int
    ) -> tuple[int, Rows]:
        selection = self._selection(cut, query)
        known = None if self.weighted or query.flipped_from is not None else self.table(cut)
        return engine_rows.row_count(selection, known), engine_rows.page(
            selection, order, start, stop
        )

    def _selection(self, cut: Cut | None, query: RowQuery) -> engine_rows.Selection:
        return engine_rows.Selection(self.query, self.coding, self.scoring, cut, query)

    def split(self, column: Any, bins: Bins) -> Mapping[Any, Source]:
        self.query.place(column, "by")

        def build() -> Parts[Source]:
            slices = (
                periods_of(self.query, self.coding, column, bins)
                if isinstance(bins, Calendar)
                else slices_of(self.query, self.coding, column, bins)
            )
            return Parts(slices.keys, lambda value: self._slice(slices, value))

        return self.keep("slices", (column, bins), build, most=32)

    def where(self, where: Where) -> Source:
        meets = meeting(self.query, where).cast(nw.Int32)
        return self._slice(EngineSlices(self.query, meets, {1: 1}), 1)

    @property
    def why_no_search(self) -> str | None:
        if not self.is_clustered:
            return None
        return (
            "With cluster, a search for slices needs the rows in memory, since each slice is "
            "tested by its clusters. Load the columns, or look at one with by()."
        )

    def survey(self, cut: Cut | None) -> Survey:
        return EngineSurvey(self._selection(cut, RowQuery()), self._squares)

    @property
    def why_not_row_by_row(self) -> str:
        return "Checking labels needs the rows in memory, with an index. These are on an engine."

    def _slice(self, slices: EngineSlices, value: Any) -> Self:
        def table(cut: Cut | None) -> Tables:
            groups = slices.groups(value, cut, self.scoring, self.coding)
            return self.coding.table(groups, cut and cut.rule, self.scoring, self._squares)

        def by_cluster(cut: Cut | None) -> Totals:
            every = slices.query.remembered(
                (slices, cut, "cluster"),
                lambda: clusters.by_cluster(
                    slices.query, self.coding, cut, self.scoring, slice=slices.key
                ),
            )
            return Totals(every.frame.filter(slices.condition(value, nw.col("slice"))))

        return replace(
            self,
            shared_clusters=by_cluster,
            query=self.query.where(slices.condition(value, slices.key)),
            left_out=0,
            shared_table=table,
        )
