"""The outcomes of rows with several labels each: by label, by row, and by pair of labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from .._core.chunks import Array
from .._count.tables import Measure, Tables
from .counts import Counts, Outcomes, remainder
from .metric import Metric

# The cells of one label against its absence, in the order of `Outcomes`.
ACTUAL, PREDICTED = np.array([[1, 0, 1, 0], [1, 1, 0, 0]])


@dataclass(frozen=True, eq=False)
class LabelCounts(Counts):
    """Per-label outcomes where metrics expect per-class ones, so that averages are shared."""

    # TP, FP, FN and TN, by label and then by table.
    outcomes: Any = None
    # From a function that gives each entry a number, to its weighted sum in each table.
    add_up: Any = None
    # Makes `squares`, where the weights are sampling weights.
    squared: Any = None
    resized = None

    @classmethod
    def stacked(cls, parts: Sequence["LabelCounts"]) -> "LabelCounts":
        return replace(
            parts[0],
            outcomes=np.concatenate([part.outcomes for part in parts], axis=-1),
            add_up=lambda values: np.concatenate([part.add_up(values) for part in parts]),
            squared=parts[0].squared and (lambda: cls.stacked([part.squares for part in parts])),
        )

    @cached_property
    def classes(self) -> Outcomes:
        return Outcomes(*self.outcomes)

    def of_class(self, code: int) -> Outcomes:
        return Outcomes(*self.outcomes[:, code])

    @cached_property
    def squares(self) -> "LabelCounts":
        return self.squared() if self.squared else self

    @cached_property
    def n(self) -> Array:
        rows = self.add_up(lambda errors: np.ones(len(errors.weights)))
        return np.broadcast_to(rows, self.outcomes.shape[-1])

    @cached_property
    def correct(self) -> Array:
        """The rows whose labels are all right."""
        return self.add_up(lambda errors: errors.is_right)

    @cached_property
    def confused(self) -> Array:
        return self.add_up(lambda errors: errors.is_wrong)

    @cached_property
    def abstained(self) -> Array:
        return np.zeros(self.outcomes.shape[-1])

    def mean_over_rows(self, metric: Metric) -> Array:
        def values(errors: LabelErrors) -> Array:
            own = metric.of(errors.by_entry)
            own[np.isnan(own)] = self.zero_division
            return np.where(errors.is_right | errors.is_wrong, own, np.nan)

        total = self.add_up(lambda errors: np.nan_to_num(values(errors)))
        return total / self.add_up(lambda errors: ~np.isnan(values(errors)))

    def binary(self, code: int | None) -> Counts:
        """One label against its absence, or all labels pooled. The label is the code 1."""
        own: dict[Measure, LabelCounts] = {"count": self}
        if self.squared:
            own["square"] = self.squares
        sums = {
            measure: each.outcomes.sum(axis=1) if code is None else each.outcomes[:, code]
            for measure, each in own.items()
        }
        return Counts(Tables(2, ACTUAL, PREDICTED, sums), self.zero_division)


@dataclass(frozen=True, eq=False)
class LabelErrors:
    """Sparse matrices of entry by label. An entry is a row, or rows that are alike in all this."""

    hits: Any
    false_alarms: Any
    misses: Any
    # None where every label was measured.
    unknown: Any
    weights: Array
    # The sums of squared weights, where those are sampling weights.
    squares: Array | None = None
    clusters: Array | None = None

    @classmethod
    def of(cls, actual: Any, predicted: Any, unknown: Any, *by_entry: Any) -> Self:
        predicted = predicted if unknown is None else predicted > unknown
        # Which format a comparison gives depends on SciPy's version.
        marks = actual.multiply(predicted), predicted > actual, actual > predicted
        hits, false_alarms, misses = (each.tocsc() for each in marks)
        return cls(hits, false_alarms, misses, unknown, *by_entry)

    @property
    def variances(self) -> Array:
        """What each entry adds to a variance."""
        return self.weights if self.squares is None else self.squares

    def outcomes(self, weights: Any) -> Array:
        """TP, FP, FN and TN by label, for each column of weights. Those may be sparse."""

        def by_label(marks: Any) -> Array:
            sums = marks.T @ weights
            return sums if isinstance(sums, np.ndarray) else sums.toarray()

        tp, fp, fn = map(by_label, (self.hits, self.false_alarms, self.misses))
        unknown = 0 if self.unknown is None else by_label(self.unknown)
        total = np.asarray(weights.sum(axis=0)).ravel()
        return np.array([tp, fp, fn, remainder(total, tp + fp + fn + unknown)])

    def counts(self, like: Counts) -> LabelCounts:
        def weighted(weights: Array, squared: Any = None) -> LabelCounts:
            return LabelCounts(
                like.tables,
                like.zero_division,
                unit=like.unit,
                outcomes=self.outcomes(weights[:, None]),
                add_up=lambda values: (values(self) * weights).sum(keepdims=True),
                squared=squared,
            )

        squared = None if self.squares is None else partial(weighted, self.squares)
        return weighted(self.weights, squared)

    @cached_property
    def by_entry(self) -> Outcomes:
        """Each entry's outcomes over its labels."""
        return self._added(lambda marks: marks.sum(axis=1), self.hits.shape[1])

    def of_label(self, code: int | None) -> Outcomes:
        """Each entry's outcomes for one label, or for all."""
        if code is None:
            return self.by_entry
        return self._added(lambda marks: label_column(marks, code), 1)

    def _added(self, add: Callable[[Any], Array], labels: int) -> Outcomes:
        tp, fp, fn = (add(each) * 1.0 for each in (self.hits, self.false_alarms, self.misses))
        unknown = 0 if self.unknown is None else add(self.unknown)
        return Outcomes(tp, fp, fn, labels - tp - fp - fn - unknown)

    @cached_property
    def is_wrong(self) -> Array:
        return self.by_entry.fp + self.by_entry.fn > 0

    @cached_property
    def is_right(self) -> Array:
        """A row with no measured label is neither right nor wrong."""
        return ~self.is_wrong & (self.by_entry.tp + self.by_entry.tn > 0)

    def mix_ups(self) -> tuple[Array, Array, Array]:
        """A label that was missed, one wrongly predicted on the same row, and how often."""
        missed = self.misses.multiply(self.weights[:, None])
        pairs = (missed.T @ self.false_alarms.astype(float)).tocoo()
        order = np.lexsort((pairs.col, pairs.row, -pairs.data))[: np.count_nonzero(pairs.data)]
        return pairs.row[order], pairs.col[order], pairs.data[order]


def label_column(marks: Any, code: int) -> Array:
    """One column of a sparse matrix. It is quick where that is stored by column."""
    marks = marks.tocsc()
    column = np.zeros(marks.shape[0], np.uint8)
    column[marks.indices[marks.indptr[code] : marks.indptr[code + 1]]] = 1
    return column
