"""The outcomes of rows with several labels each: by label, by row, and by pair of labels."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from .._core.chunks import Array
from .counts import Counts, Outcomes, remainder
from .overall import class_mean
from .registry import find_metric


@dataclass(frozen=True, eq=False)
class LabelCounts(Counts):
    """Per-label outcomes where metrics expect per-class ones, so that averages are shared."""

    outcomes: Any = None
    rows: float = 0
    resized = None

    @cached_property
    def classes(self) -> Outcomes:
        return Outcomes(*self.outcomes)

    @cached_property
    def n(self) -> Array:
        return np.full(self.outcomes.shape[-1], self.rows)


@dataclass(frozen=True, eq=False)
class LabelErrors:
    """Sparse matrices of row by label. `unknown` is None where every label was measured."""

    hits: Any
    false_alarms: Any
    misses: Any
    unknown: Any
    weights: Array

    @classmethod
    def of(cls, actual: Any, predicted: Any, unknown: Any, weights: Array) -> Self:
        predicted = predicted if unknown is None else predicted > unknown
        hits = actual.multiply(predicted)
        return cls(hits, predicted > actual, actual > predicted, unknown, weights)

    @cached_property
    def outcomes(self) -> Array:
        """TP, FP, FN and TN by label."""
        tp, fp, fn = (each.T @ self.weights for each in (self.hits, self.false_alarms, self.misses))
        unknown = 0 if self.unknown is None else self.unknown.T @ self.weights
        return np.array([tp, fp, fn, remainder(self.weights.sum(), tp + fp + fn + unknown)])[
            ..., None
        ]

    def per_row(self, zero_division: float) -> dict[str, float]:
        """The averages over rows, which scikit-learn calls "samples"."""
        tp, fp, fn = (
            each.sum(axis=1) * 1.0 for each in (self.hits, self.false_alarms, self.misses)
        )
        known = np.full(len(tp), self.hits.shape[1])
        known -= 0 if self.unknown is None else self.unknown.sum(axis=1)
        outcomes, weights = Outcomes(tp, fp, fn, known - tp - fp - fn), self.weights * (known > 0)
        with np.errstate(invalid="ignore"):
            means = {
                f"samples_{name}": class_mean(
                    find_metric(name).of(outcomes), weights, zero_division
                )
                for name in ("precision", "recall", "f1", "jaccard")
            }
        exact = np.average(fp + fn == 0, weights=weights)
        figures = {
            "subset_accuracy": exact,
            "hamming_loss": (fp + fn) @ weights / (known @ weights),
        }
        return {name: float(value) for name, value in (figures | means).items()}

    def mix_ups(self) -> tuple[Array, Array, Array]:
        """A label that was missed, one wrongly predicted on the same row, and how often."""
        missed = self.misses.multiply(self.weights[:, None])
        pairs = (missed.T @ self.false_alarms.astype(float)).tocoo()
        order = np.lexsort((pairs.col, pairs.row, -pairs.data))[: np.count_nonzero(pairs.data)]
        return pairs.row[order], pairs.col[order], pairs.data[order]
