"""Several labels per row, as one binary problem for each label."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from .._chunks import Array, in_parallel
from .._counts.opening import flagging_as_many, usual_threshold
from .._counts.sweep import Sweep
from .._counts.tables import Tables
from .._inputs.classes import Classes
from .._inputs.multilabel import LabelledRows
from .._inputs.predictions import Origin, Predictions
from .._inputs.problem import ClassOptions
from .._inputs.scores import Rule, Scores, as_compared, read_threshold
from .._metrics.counts import Counts, Outcomes, remainder
from .._metrics.overall import class_mean
from .._metrics.registry import find_metric
from .._sources.in_memory import InMemory
from .evaluation import NO_SCORES, Evaluation

PRESENT = Rule(1, 0)
_NO_CELLS = Tables(0, np.zeros(0, int), np.zeros(0, int), {})


@dataclass(frozen=True, eq=False)
class LabelCounts(Counts):
    """Per-label outcomes where metrics expect per-class ones, so that averages are shared."""

    outcomes: Outcomes | None = None
    rows: float = 0

    @cached_property
    def classes(self) -> Outcomes:
        assert self.outcomes is not None
        return self.outcomes

    @cached_property
    def n(self) -> Array:
        return np.full(self.classes.tp.shape[1], self.rows)


@dataclass(frozen=True, eq=False)
class Labelled:
    """The rows, and what is costly to derive from them."""

    rows: LabelledRows
    weight_kind: str | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Labelled, (self.rows, self.weight_kind)

    @cached_property
    def weights(self) -> Array:
        rows = self.rows
        return np.ones(rows.truth.shape[0]) if rows.weights is None else rows.weights

    @cached_property
    def whole(self) -> bool:
        return np.array_equal(np.rint(self.weights), self.weights)

    @cached_property
    def score_places(self) -> Array:
        assert self.rows.scores is not None
        return np.argsort(self.rows.scores.scoring.columns)

    def _lone(self, values: Array) -> Scores:
        scores = self.rows.scores
        assert scores is not None
        scoring = replace(scores.scoring, columns=(1,), lone_negative=0)
        return Scores(values[:, None], scoring, 2, scores.has_missing)

    def source(self, code: int) -> InMemory:
        """One label as an ordinary binary problem."""
        rows, name = self.rows, self.rows.classes.names[code]
        every = Predictions(
            Classes((False, True), {False: f"not {name}", True: name}),
            _column(rows.truth, code),
            rows.origin,
            None if rows.predicted is None else _column(rows.predicted, code),
            rows.scores and self._lone(rows.scores.values[:, self.score_places[code]].copy()),
            rows.weights,
            positions=rows.positions,
            left_out=rows.origin.length - len(self.weights),
        ).with_weight_kind(self.weight_kind)
        if rows.unknown is None:
            return InMemory(every)
        known = np.flatnonzero(_column(rows.unknown, code) == 0)
        return InMemory(replace(every.take(known), left_out=rows.origin.length - len(known)))

    @cached_property
    def pooled(self) -> Sweep:
        """Every pair of a row and a label, as one binary problem."""
        rows = self.rows
        assert rows.scores is not None
        truth = (
            rows.truth[:, list(rows.scores.scoring.columns)]
            .toarray(order="C")
            .ravel()
            .view(np.uint8)
        )
        weights = None if rows.weights is None else np.repeat(rows.weights, len(rows.classes))
        scores = self._lone(rows.scores.values.ravel())
        pairs = Predictions(
            Classes((False, True)), truth, Origin(len(truth)), None, scores, weights
        )
        if rows.unknown is not None:
            unknown = rows.unknown[:, list(rows.scores.scoring.columns)].toarray(order="C")
            pairs = pairs.take(np.flatnonzero(~unknown))
        return InMemory(pairs).sweep(PRESENT)

    def outcomes_at(self, thresholds: Array, codes: list[int]) -> Array:
        """TP, FP, FN and TN, by label and threshold."""

        def count(code: int) -> Outcomes:
            return Counts(self.source(code).tables(PRESENT, thresholds)).of_class(1)

        size = len(self.weights) * len(codes)
        return np.array(in_parallel(count, codes, size)).transpose(1, 0, 2)


def _column(indicator: Any, code: int) -> Array:
    column = np.zeros(indicator.shape[0], np.uint8)
    column[indicator.indices[indicator.indptr[code] : indicator.indptr[code + 1]]] = 1
    return column


@dataclass(frozen=True, eq=False)
class MultilabelEvaluation:
    labelled: Labelled
    order: Array
    threshold: float | None
    zero_division: float
    options: ClassOptions
    # Labels, by code, that do not use the shared threshold.
    own_thresholds: Mapping[int, float] = field(default_factory=dict)

    def __reduce__(self) -> tuple[Any, ...]:
        return MultilabelEvaluation, tuple(getattr(self, each.name) for each in fields(self))

    @property
    def classes(self) -> Classes:
        return self.labelled.rows.classes

    @property
    def labels(self) -> list[Any]:
        return [self.classes.values[code] for code in self.order.tolist()]

    @property
    def scores(self) -> Scores:
        if self.labelled.rows.scores is None:
            raise ValueError(NO_SCORES)
        return self.labelled.rows.scores

    def threshold_of(self, code: int) -> float | None:
        return self.own_thresholds.get(code, self.threshold)

    def at(self, threshold: Any) -> "MultilabelEvaluation":
        """A number moves the shared threshold. A mapping gives some labels their own."""
        _ = self.scores
        if not hasattr(threshold, "items"):
            return replace(self, threshold=read_threshold(threshold))
        own = {
            self.classes.code(label, "threshold"): read_threshold(value)
            for label, value in threshold.items()
        }
        return replace(self, own_thresholds={**self.own_thresholds, **own})

    def binary(self, code: int) -> Evaluation:
        source = self.labelled.source(code)
        return Evaluation(
            source, np.arange(2), 1, False, self.threshold_of(code), self.zero_division
        )

    @cached_property
    def predicted(self) -> Any:
        from scipy.sparse import csr_array

        rows = self.labelled.rows
        if rows.scores is None:
            return rows.predicted
        columns = np.array(rows.scores.scoring.columns)
        cuts = as_compared(
            list(map(self.threshold_of, columns.tolist())), rows.scores.scoring.precision
        )
        row, place = np.divmod(np.flatnonzero(rows.scores.values >= cuts), len(columns))
        return csr_array((np.ones(len(row), bool), (row, columns[place])), rows.truth.shape).tocsc()

    @cached_property
    def _errors(self) -> tuple[Any, Any, Any]:
        """Which pairs of a row and a label are hits, false alarms and misses."""
        truth, predicted, unknown = (
            self.labelled.rows.truth,
            self.predicted,
            self.labelled.rows.unknown,
        )
        predicted = predicted if unknown is None else predicted > unknown
        return truth.multiply(predicted), predicted > truth, truth > predicted

    def counts_of(self, outcomes: Array) -> LabelCounts:
        return LabelCounts(
            _NO_CELLS,
            self.zero_division,
            outcomes=Outcomes(*outcomes),
            rows=self.labelled.weights.sum(),
        )

    @cached_property
    def counts(self) -> LabelCounts:
        weights = self.labelled.weights
        tp, fp, fn = (pairs.T @ weights for pairs in self._errors)
        unknown = self.labelled.rows.unknown
        tn = remainder(
            weights.sum(), tp + fp + fn + (0 if unknown is None else unknown.T @ weights)
        )
        return self.counts_of(np.array([tp, fp, fn, tn])[..., None])

    @cached_property
    def per_row(self) -> dict[str, float]:
        """The averages over rows, which scikit-learn calls "samples"."""
        weights = self.labelled.weights
        tp, fp, fn = (pairs.sum(axis=1).astype(float) for pairs in self._errors)
        unknown = self.labelled.rows.unknown
        known = np.full(len(tp), len(self.classes)) - (
            0 if unknown is None else unknown.sum(axis=1)
        )
        outcomes, weights = Outcomes(tp, fp, fn, known - tp - fp - fn), weights * (known > 0)
        with np.errstate(invalid="ignore"):
            means = {
                f"samples_{name}": float(
                    class_mean(find_metric(name).of(outcomes), weights, self.zero_division)
                )
                for name in ("precision", "recall", "f1", "jaccard")
            }
        return {
            "subset_accuracy": float(np.average(fp + fn == 0, weights=weights)),
            "hamming_loss": float((fp + fn) @ weights / (known @ weights)),
            **means,
        }

    def mix_ups(self) -> tuple[Array, Array, Array]:
        """A label that was missed, one wrongly predicted on the same row, and how often."""
        _, false_alarms, misses = self._errors
        pairs = (
            misses.multiply(self.labelled.weights[:, None]).T @ false_alarms.astype(float)
        ).tocoo()
        order = np.lexsort((pairs.col, pairs.row, -pairs.data))[: np.count_nonzero(pairs.data)]
        return pairs.row[order], pairs.col[order], pairs.data[order]


def opening_threshold(labelled: Labelled) -> float | None:
    if labelled.rows.scores is None:
        return None
    usual = usual_threshold(replace(labelled.rows.scores.scoring, columns=(1,)), PRESENT)
    return flagging_as_many(labelled.pooled).threshold if usual is None else usual
