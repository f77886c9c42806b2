"""Rows with several labels each, held in sparse matrices."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np

from .._core.chunks import Array
from .._count.policies import Cut
from .._metrics.label_sets import LabelErrors, label_column
from .._read.classes import Classes
from .._read.labelled_rows import LabelledRows
from .._read.predictions import Origin, Predictions
from .._read.scores import Scores, as_compared
from .in_memory import InMemory
from .labels import Labels, Own, as_lone, own_thresholds, presence_of
from .pooled import PairsInMemory
from .slicing import Bins, Parts, alone, slice_rows
from .source import Source
from .where import meeting


class LabelStack(Labels):
    label_sets: LabelledRows

    def __init__(self, sets: LabelledRows) -> None:
        self.label_sets, rows = sets, sets.rows
        self.classes, self.left_out, self.rows_in_memory = rows.classes, rows.left_out, len(rows)
        self.weighted, self.whole = rows.weights is not None, rows.whole
        self.weight_kind, self.is_clustered = rows.weight_kind, rows.clusters is not None
        self.scoring = sets.scores and as_lone(sets.scores.scoring)

    @property
    def columns(self) -> list[Any]:
        data = self.label_sets.rows.origin.data
        return [] if data is None else data.columns

    @property
    def time_columns(self) -> list[Any]:
        data = self.label_sets.rows.origin.data
        return [] if data is None else data.time_columns

    def _with_rows(self, rows: Predictions) -> Self:
        return type(self)(replace(self.label_sets, rows=rows))

    def with_weight_kind(self, kind: Any) -> Self:
        return self._with_rows(self.label_sets.rows.with_weight_kind(kind))

    def alone(self) -> Self:
        return self._with_rows(alone(self.label_sets.rows, None)[0])

    def recoded(self, new_code: Array, classes: Classes) -> Self:
        return type(self)(self.label_sets.recoded(new_code, classes))

    def split(self, column: Any, bins: Bins) -> Mapping[Any, Source]:
        def build() -> Parts[Source]:
            sets, places = self.label_sets, slice_rows(self.label_sets.rows, column, bins)
            return Parts(places, lambda value: LabelStack(sets.take(places[value])))

        is_name = isinstance(column, str | int)
        return self.keep("slices", (column, bins), build) if is_name else build()

    def where(self, where: Any) -> Source:
        rows = self.label_sets.rows
        assert rows.origin.data is not None
        meets = rows.own_rows(meeting(rows.origin.data, where), "data")
        return LabelStack(self.label_sets.take(np.flatnonzero(meets)))

    def predicted_labels(self, cut: Cut | None) -> Any:
        """Sparse, like the truth."""
        from scipy.sparse import csr_array

        sets = self.label_sets
        if cut is None or sets.scores is None:
            return sets.predicted
        own, scoring = dict(own_thresholds(cut)), sets.scores.scoring
        thresholds = [own.get(code, cut.threshold) for code in scoring.columns]
        passing = sets.scores.values >= as_compared(thresholds, scoring.precision)
        row, place = np.divmod(np.flatnonzero(passing), len(thresholds))
        pairs = np.ones(len(row), bool), (row, np.array(scoring.columns)[place])
        return csr_array(pairs, sets.actual.shape).tocsc()

    def _errors(self, cut: Cut | None) -> LabelErrors:
        sets, rows = self.label_sets, self.label_sets.rows
        weights = np.ones(len(rows)) if rows.weights is None else rows.weights
        by_row = weights, rows.squares, rows.clusters and rows.clusters.codes
        return LabelErrors.of(sets.actual, self.predicted_labels(cut), sets.unknown, *by_row)

    def _scored(self, values: Array) -> Scores:
        scores = self.label_sets.scores
        assert scores is not None
        return Scores(values[:, None], as_lone(scores.scoring), 2, scores.has_missing)

    def _label(self, code: int) -> Source:
        sets, classes = self.label_sets, presence_of(self.classes.names[code])
        own = replace(sets.rows, classes=classes, actual=label_column(sets.actual, code))
        if sets.scores is None:
            own = replace(own, predicted=label_column(sets.predicted, code))
        else:
            place = sets.scores.scoring.columns.index(code)
            own = replace(own, scores=self._scored(sets.scores.values[:, place].copy()))
        if sets.unknown is not None:
            own = own.take(np.flatnonzero(label_column(sets.unknown, code) == 0))
        return InMemory(replace(own, left_out=sets.rows.left_out + len(sets) - len(own)))

    def _pooled_scores(self, own: Own) -> Any:
        sets, scores = self.label_sets, self.label_sets.scores
        assert scores is not None
        columns, values = list(scores.scoring.columns), scores.values
        if own or scores.has_missing:
            values = np.where(np.isnan(values), -np.inf, values)
        for code, threshold in own:
            column = values[:, columns.index(code)]
            passes = column >= as_compared(threshold, scores.scoring.precision)
            column[:] = np.where(passes, np.inf, -np.inf)
        pooled, weights = self._scored(values.ravel()), sets.rows.weights
        if values is not scores.values and pooled.scoring.are_probabilities:
            pooled = replace(pooled, scoring=replace(pooled.scoring, low=-np.inf, strays=1))
        actual = sets.actual[:, columns].toarray(order="C").ravel().view(np.uint8)
        pairs = Predictions(
            presence_of("present"),
            actual,
            Origin(len(actual)),
            scores=pooled,
            weights=None if weights is None else np.repeat(weights, len(columns)),
            weight_kind=self.weight_kind,
        )
        if sets.unknown is not None:
            pairs = pairs.take(np.flatnonzero(~sets.unknown[:, columns].toarray(order="C")))
        return PairsInMemory(pairs)
