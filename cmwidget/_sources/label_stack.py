"""Rows with several labels each, as a stack of binary tables: one for each label."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NoReturn, Self

import numpy as np

from .._core.chunks import Array, in_parallel
from .._count.policies import Cut, PerLabel
from .._count.ranking import Ranking
from .._count.rules import PRESENT, Rule
from .._count.tables import Tables
from .._metrics.counts import Counts
from .._metrics.label_sets import LabelCounts, LabelErrors
from .._read.classes import Classes
from .._read.multilabel import LabelledRows
from .._read.predictions import Origin, Predictions
from .._read.scores import Scores, as_compared
from .._read.weights import are_whole, read_weight_kind
from .in_memory import InMemory
from .source import Source


class Pooled(InMemory):
    """Every pair of a row and a label as a row of one binary problem."""

    has_rows, can_reweight, is_pooled = False, False, True


class LabelStack(Source):
    policy_kind = PerLabel
    is_multilabel = True

    def __init__(self, rows: LabelledRows) -> None:
        self.label_sets, self.classes = rows, rows.classes
        self.weighted, self.whole = rows.weights is not None, are_whole(rows.weights)
        self.weights = np.ones(rows.actual.shape[0]) if rows.weights is None else rows.weights
        self.weight_kind = read_weight_kind(rows.weight_kind, self.whole, self.weights.max() > 1)
        self.is_clustered = rows.clusters is not None
        self.rows_in_memory = len(self.weights)
        self.left_out = rows.origin.length - self.rows_in_memory
        # The label of each score column.
        self.scored_labels = list(rows.scores.scoring.columns) if rows.scores else []
        lone: Any = {"columns": (1,), "lone_negative": 0, "stacked": tuple(self.scored_labels)}
        self.scoring = rows.scores and replace(rows.scores.scoring, **lone)

    @property
    def positive_choices(self) -> list[int]:
        return []

    def rule(self, positive: int | None) -> Rule:
        return PRESENT

    def with_weight_kind(self, kind: Any) -> Self:
        return type(self)(replace(self.label_sets, weight_kind=kind))

    def _own_thresholds(self, cut: Cut | None) -> tuple[tuple[int, float], ...]:
        return tuple(cut.policy.coded.items()) if cut else ()

    def errors(self, cut: Cut | None) -> LabelErrors:
        def find() -> LabelErrors:
            from scipy.sparse import csr_array

            rows, predicted = self.label_sets, self.label_sets.predicted
            if cut and rows.scores:
                own, columns = dict(self._own_thresholds(cut)), np.array(self.scored_labels)
                thresholds = [own.get(code, cut.threshold) for code in self.scored_labels]
                passing = rows.scores.values >= as_compared(
                    thresholds, rows.scores.scoring.precision
                )
                row, place = np.divmod(np.flatnonzero(passing), len(columns))
                pairs = np.ones(len(row), bool), (row, columns[place])
                predicted = csr_array(pairs, rows.actual.shape).tocsc()
            return LabelErrors.of(rows.actual, predicted, rows.unknown, self.weights)

        return self.keep("errors", cut, find)

    def counts(self, cut: Cut | None, counts_of: Callable[[Any], Counts]) -> Counts:
        like, outcomes = counts_of(None), self.errors(cut).outcomes
        return LabelCounts(
            like.tables, like.zero_division, outcomes=outcomes, rows=self.weights.sum()
        )

    def counts_at(self, thresholds: Array, cut: Cut, counts: LabelCounts) -> Counts:
        """`counts` as the shared threshold moves. Labels with their own stay still."""

        def count(code: int) -> Any:
            return Counts(self._label(code).tables(PRESENT, thresholds)).of_class(1)

        def every() -> Array:
            codes = range(len(self.classes))
            found = in_parallel(count, codes, len(self.weights) * len(codes))
            return np.array(found).transpose(1, 0, 2)

        moving = self.keep("outcomes", thresholds.tobytes(), every, most=1)
        is_own = np.isin(np.arange(len(self.classes)), [*dict(self._own_thresholds(cut))])
        outcomes = np.where(is_own[:, None], np.array(counts.classes), moving)
        return replace(counts, outcomes=outcomes)

    def ranking(self, code: int) -> Ranking:
        return self._label(code).ranking(1)

    def table_of(self, code: int | None, cut: Cut | None = None) -> Source:
        if code is not None:
            return self.keep("label", code, lambda: self._label(code))
        own = self._own_thresholds(cut)
        return self.keep("pooled" if own else "plain", own, lambda: self._pooled(own), most=1)

    def _binary(self, name: str, actual: Array, given: Array, weights: Array | None) -> Predictions:
        """`given` is the scores, or without those the predictions."""
        classes = Classes((False, True), {False: f"not {name}", True: name})
        rows = Predictions(classes, actual, Origin(len(actual)), given, weights=weights)
        rows = replace(rows, weight_kind=self.weight_kind)
        if self.scoring is None or self.label_sets.scores is None:
            return rows
        scores = Scores(given[:, None], self.scoring, 2, self.label_sets.scores.has_missing)
        return replace(rows, predicted=None, scores=scores)

    def _label(self, code: int) -> InMemory:
        rows = self.label_sets
        if rows.scores is None:
            given = _column(rows.predicted, code)
        else:
            given = rows.scores.values[:, self.scored_labels.index(code)].copy()
        own = self._binary(
            rows.classes.names[code], _column(rows.actual, code), given, rows.weights
        )
        own = replace(own, origin=rows.origin, positions=rows.positions, clusters=rows.clusters)
        if rows.unknown is not None:
            own = own.take(np.flatnonzero(_column(rows.unknown, code) == 0))
        return InMemory(replace(own, left_out=rows.origin.length - len(own)))

    def _pooled(self, own: tuple[tuple[int, float], ...]) -> Source:
        rows = self.label_sets
        if rows.scores is None:
            return self._pooled_counts()
        columns, scores = self.scored_labels, rows.scores
        # Missing scores, and labels with their own threshold, go to the ends and never move.
        values = (
            np.where(np.isnan(scores.values), -np.inf, scores.values)
            if own or scores.has_missing
            else scores.values
        )
        for code, threshold in own:
            column = values[:, columns.index(code)]
            passes = column >= as_compared(threshold, scores.scoring.precision)
            column[:] = np.where(passes, np.inf, -np.inf)
        actual = rows.actual[:, columns].toarray(order="C").ravel().view(np.uint8)
        weights = None if rows.weights is None else np.repeat(rows.weights, len(columns))
        pairs = self._binary("present", actual, values.ravel(), weights)
        assert pairs.scores is not None
        if values is not scores.values and pairs.scores.scoring.are_probabilities:
            scoring = replace(pairs.scores.scoring, low=-np.inf, strays=1)
            pairs = replace(pairs, scores=replace(pairs.scores, scoring=scoring))
        if rows.unknown is not None:
            pairs = pairs.take(np.flatnonzero(~rows.unknown[:, columns].toarray(order="C")))
        return Pooled(pairs)

    def _pooled_counts(self) -> Source:
        tp, fp, fn, tn = self.errors(None).outcomes.sum(axis=(1, 2))
        sides = np.array([0, 0, 1, 1], np.uint8), np.array([0, 1, 0, 1], np.uint8)
        source = Pooled(self._binary("present", *sides, np.array([tn, fp, fn, tp])))
        source.weighted = self.weighted
        return source

    def table(self, cut: Cut | None) -> Tables:
        self._refuse("matrix")

    def recoded(self, new_code: Array, classes: Classes) -> Self:
        return type(self)(replace(self.label_sets, classes=classes))

    def _refuse(self, what: str) -> NoReturn:
        raise ValueError(
            f"This needs the {what} of one label. Use binary(label), or in a widget open the "
            "label with selected_class."
        )


def _column(indicator: Any, code: int) -> Array:
    column = np.zeros(indicator.shape[0], np.uint8)
    column[indicator.indices[indicator.indptr[code] : indicator.indptr[code + 1]]] = 1
    return column
