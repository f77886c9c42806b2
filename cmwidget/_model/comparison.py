"""Two models on the same rows."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from .._core.chunks import Array
from .._read.predictions import Predictions
from .._read.weights import check_decided
from .._sources.same_rows import are_same, group_alike, why_rows_differ
from .._sources.source import RowQuery, Source
from . import frames
from .evaluation import Evaluation


def check_same_rows(first: Source, second: Source) -> None:
    one, other = _rows(first), _rows(second)
    cause = why_rows_differ(one, other)
    if not cause and not are_same(one.weights, other.weights):
        cause = "their sample weights differ"
    if not cause and one.clusters and other.clusters and not group_alike(one, other):
        cause = "their clusters differ"
    if cause:
        raise ValueError(f"The models are not on the same rows: {cause}.")


def _rows(source: Source) -> Predictions:
    if source.is_multilabel:
        raise ValueError("Multilabel models are compared a label at a time. Use binary(label).")
    if source.predictions is None:
        raise ValueError("Comparing needs both models’ rows in memory, not only counts.")
    return source.predictions


class Comparison:
    """What changes from one model to another. Every difference is the new less the old.

    `a.compare(b)` makes one, with `a` as the old model and `b` as the new.
    """

    def __init__(self, old: Evaluation, new: Evaluation) -> None:
        """The two must be on the same classes and rows."""
        self._old, self._new = old, replace(new, order=old.order, focus=old.focus)
        self._rows = _rows(new.source)
        self._clusters = self._rows.clusters or _rows(old.source).clusters
        self._weight_kind = new.source.weight_kind or old.source.weight_kind

    @property
    def matrix(self) -> pd.DataFrame:
        """The change in each cell."""
        old, new = frames.matrix_frame(self._old), frames.matrix_frame(self._new)
        columns = max(old.columns, new.columns, key=len)
        old, new = (each.reindex(columns=columns, fill_value=0) for each in (old, new))
        return new - old

    @property
    def metrics(self) -> pd.DataFrame:
        """The change in each per-class metric."""
        return frames.class_metrics(self._new) - frames.class_metrics(self._old)

    @property
    def summary(self) -> pd.Series:
        """The change in each overall metric that both models have."""
        old, new = (frames.summary_series(each.counts, 0) for each in (self._old, self._new))
        shared = old.index.intersection(new.index, sort=False).drop("left_out")
        return new[shared] - old[shared]

    @cached_property
    def _changes(self) -> dict[str, Array]:
        was_right, is_right = (
            each.source.predicted(each.cut) == self._rows.actual for each in (self._old, self._new)
        )
        return {"fixed": is_right & ~was_right, "broke": was_right & ~is_right}

    def query(self, change: str, within: RowQuery | None = None) -> RowQuery:
        """The rows that changed so, of those that either model has `within` some cells."""
        if change not in self._changes:
            raise ValueError(f'Ask for the rows "fixed" or "broke", not {change!r}.')
        among, within = self._changes[change], within or RowQuery()
        if within.actual is not None:
            among = among & np.isin(self._rows.actual, within.actual)
        if within.predicted is not None:
            old, new = (each.source.predicted(each.cut) for each in (self._old, self._new))
            among = among & (np.isin(old, within.predicted) | np.isin(new, within.predicted))
        return RowQuery(among=among)

    def _count(self, change: str) -> int:
        rows = self._rows
        if rows.weights is None or self._weight_kind == "sampling":
            return int(np.count_nonzero(self._changes[change]))
        return int(rows.weights[self._changes[change]].sum())

    @property
    def fixed(self) -> int:
        """How many rows the old model gets wrong and the new one gets right."""
        return self._count("fixed")

    @property
    def broke(self) -> int:
        """How many rows the old model gets right and the new one gets wrong."""
        return self._count("broke")

    @property
    def p_value(self) -> float:
        """McNemar's exact two-sided test of whether the two are equally accurate.

        With clusters, the rows count only for as many as would vary as the clusters' net gains do.
        """
        from scipy.special import betainc

        rows = self._rows
        check_decided(self._weight_kind)
        sizes = np.array([self.fixed, self.broke], float)
        if rows.weights is not None and self._weight_kind == "sampling":
            # As many plain rows as would measure the difference equally well.
            changed = [rows.weights[marked] for marked in self._changes.values()]
            sizes = np.array([each.sum() for each in changed])
            sizes *= sizes.sum() / (sum(each @ each for each in changed) or 1)
        if self._clusters and sizes.any():
            weights = 1.0 if rows.weights is None else rows.weights
            fixed, broke = (marked * weights for marked in self._changes.values())
            gains = np.bincount(self._clusters.codes, fixed - broke)
            as_many = (fixed + broke).sum() ** 2 / (gains @ gains or 1e-300)
            sizes *= min(1, as_many / sizes.sum())
        fewer, more = sorted(sizes)
        return 1.0 if fewer == more else min(1.0, 2 * float(betainc(more, fewer + 1, 0.5)))

    def rows(self, change: str) -> pd.DataFrame:
        """The rows that the new model "fixed" or "broke", with the old prediction as `before`."""
        query = self.query(change)
        before = frames.labels_of(self._old, self._old.source.predicted(self._old.cut)[query.among])
        return frames.rows_frame(
            self._new, self._new.source.rows(self._new.cut, query), before=before
        )

    def __repr__(self) -> str:
        old, new = (each.counts.correct[0] / each.counts.n[0] for each in (self._old, self._new))
        is_decided = self._weight_kind is not None
        name = "Clustered McNemar" if self._clusters else "McNemar"
        test = f" ({name} p = {self.p_value:.3g})" if is_decided else ""
        return (
            f"{self._new.subject}\n"
            f"Accuracy goes from {old:.3f} to {new:.3f}. The new model fixed {self.fixed:,} rows "
            f"and broke {self.broke:,}{test}."
        ).lstrip()
