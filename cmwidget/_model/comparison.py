"""Two models, on the same rows or on different ones."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .._core.chunks import Array
from .._core.sentinels import OVERALL
from .._metrics.intervals import read_confidence
from .._metrics.registry import find_metric, overall_metrics, per_class_metrics
from .._read.predictions import Predictions
from .._read.weights import check_decided
from .._sources.source import RowQuery
from . import frames
from .differences import Paired, Unpaired
from .evaluation import Evaluation
from .label_frames import changed_rows, label_errors, outcomes_frame
from .pairing import rows_of, why_unpaired
from .uncertainty import asked_for, by_class_and_metric, codes_with_auc, has_interval, only_named


class Comparison:
    """What changes from one model to another. Every difference is the new less the old.

    `a.compare(b)` makes one, with `a` as the old model and `b` as the new. On different rows
    the differences are in rates alone, and no row is fixed or broken.

    >>> from cmwidget import ConfusionMatrix
    >>> old, new = ConfusionMatrix([0, 1, 1], [0, 0, 0]), ConfusionMatrix([0, 1, 1], [1, 1, 1])
    >>> old.compare(new)
    Accuracy goes from 0.333 to 0.667. The new model fixed 2 rows and broke 1 (McNemar p = 1).
    """

    def __init__(self, old: Evaluation, new: Evaluation, paired: bool | None = None) -> None:
        """The two must be on the same classes."""
        self._apart = "paired=False was passed" if paired is False else why_unpaired(old, new)
        if paired and self._apart:
            raise ValueError(f"The models are not on the same rows: {self._apart}.")
        self._old, self._new = old, replace(new, order=old.order, focus=old.focus)
        self._weight_kind = new.source.weight_kind or old.source.weight_kind
        self._observed_kind = new.weight_kind or old.weight_kind
        self._differences = (Unpaired if self._apart else Paired)(self._old, self._new)

    @property
    def paired(self) -> bool:
        """Whether the two are on the same rows.

        >>> from cmwidget import ConfusionMatrix
        >>> ConfusionMatrix([0, 1], [0, 0]).compare(ConfusionMatrix([0, 1, 1], [0, 1, 1])).paired
        False
        """
        return self._apart is None

    @property
    def _has_rows(self) -> bool:
        return self.paired and rows_of(self._new.source) is not None

    @property
    def _rows(self) -> Predictions:
        if (rows := rows_of(self._new.source)) is None or self._apart:
            why = self._apart or f"{self._new.unit.many} are not matched one by one"
            raise ValueError(f"Nothing is fixed or broken between these models: {why}.")
        return rows

    @property
    def _clusters(self) -> Any:
        return self._rows.clusters or rows_of(self._old.source).clusters  # type: ignore[union-attr]

    @property
    def matrix(self) -> pd.DataFrame:
        """The change in each cell: in its count, or on different rows in its share of its row.

        >>> from cmwidget import ConfusionMatrix
        >>> old, new = ConfusionMatrix([0, 1, 1], [0, 0, 0]), ConfusionMatrix([0, 1, 1], [1, 1, 1])
        >>> old.compare(new).matrix.to_numpy().tolist()
        [[-1, 1], [-2, 2]]
        """
        if self._new.source.is_multilabel:
            old, new = (outcomes_frame(each, not self.paired) for each in (self._old, self._new))
            return new - old
        old, new = frames.matrix_frame(self._old), frames.matrix_frame(self._new)
        columns = max(old.columns, new.columns, key=len)
        old, new = (each.reindex(columns=columns, fill_value=0) for each in (old, new))
        if not self.paired:
            old, new = (each.div(each.sum(axis=1), axis=0) for each in (old, new))
        return new - old

    @property
    def metrics(self) -> pd.DataFrame:
        """The change in each per-class metric.

        >>> from cmwidget import ConfusionMatrix
        >>> old, new = ConfusionMatrix([0, 1, 1], [0, 0, 0]), ConfusionMatrix([0, 1, 1], [1, 1, 1])
        >>> old.compare(new).metrics["recall"].to_dict()
        {0: -1.0, 1: 1.0}
        """
        return self._rates(frames.class_metrics(self._new) - frames.class_metrics(self._old))

    @property
    def summary(self) -> pd.Series:
        """The change in each overall metric that both models have.

        >>> from cmwidget import ConfusionMatrix
        >>> old, new = ConfusionMatrix([0, 1, 1], [0, 0, 0]), ConfusionMatrix([0, 1, 1], [1, 1, 1])
        >>> round(float(old.compare(new).summary["accuracy"]), 2)
        0.33
        """
        old, new = (frames.summary_series(each.counts, 0) for each in (self._old, self._new))
        shared = old.index.intersection(new.index, sort=False).drop("left_out")
        return self._rates(new[shared] - old[shared])

    def _rates(self, changes: Any) -> Any:
        every = [*per_class_metrics(), *overall_metrics(True)]
        amounts = {metric.name for metric in every if metric.is_amount and not self.paired}
        return changes[[name for name in changes.keys() if name not in amounts]]  # noqa: SIM118

    def intervals(
        self, confidence: float = 0.95, *, metrics: str | list[str] | None = None
    ) -> pd.DataFrame:
        """`difference low high p_value` by (class, metric). Overall metrics are under OVERALL.

        On the same rows the tests are paired: DeLong's for the ROC AUC, and a jackknife for the
        rest. Each p-value is for one question that was asked in advance.

        >>> from cmwidget import OVERALL, ConfusionMatrix
        >>> truth = [0, 1] * 50
        >>> old, new = ConfusionMatrix(truth, [1] * 30 + truth[30:]), ConfusionMatrix(truth, truth)
        >>> old.compare(new).intervals().loc[(OVERALL, "accuracy")].round(2).tolist()
        [0.15, 0.07, 0.23, 0.0]
        """
        confidence, asked = read_confidence(confidence), asked_for(metrics, self._old.unit)
        listed = [*dict.fromkeys(each for each in asked.values() if each and has_interval(each))]
        found = self._differences.of(listed, confidence) if listed else {}
        for name in {"accuracy", "subset_accuracy"} & set(found) if self._has_rows else ():
            found[name] = found[name]._replace(p_value=np.array([self.p_value]))
        scored = set(codes_with_auc(self._old)) & set(codes_with_auc(self._new))
        scored = scored if None in asked.values() else set()
        frame = by_class_and_metric(
            self._old,
            {metric: found[metric.name] for metric in listed},
            {code: self._differences.of_auc(code, confidence) for code in scored},
            ["difference", "low", "high", "p_value"],
        )
        return frame if metrics is None else only_named(frame, asked)

    @cached_property
    def _changes(self) -> dict[str, Array]:
        actual = self._rows.actual
        was_right, is_right = (
            label_errors(each).is_right
            if each.source.is_multilabel
            else each.source.predicted(each.cut) == actual
            for each in (self._old, self._new)
        )
        return {"fixed": is_right & ~was_right, "broke": was_right & ~is_right}

    def _query(self, change: str, within: RowQuery | None = None) -> RowQuery:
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
        rows = self._rows.observed()
        if rows.weights is None or self._observed_kind == "sampling":
            return int(np.count_nonzero(self._changes[change]))
        return int(rows.weights[self._changes[change]].sum())

    @property
    def fixed(self) -> int:
        """How many rows the old model gets wrong and the new one gets right.

        >>> from cmwidget import ConfusionMatrix
        >>> old, new = ConfusionMatrix([0, 1, 1], [0, 0, 0]), ConfusionMatrix([0, 1, 1], [1, 1, 1])
        >>> old.compare(new).fixed
        2
        """
        return self._count("fixed")

    @property
    def broke(self) -> int:
        """How many rows the old model gets right and the new one gets wrong.

        >>> from cmwidget import ConfusionMatrix
        >>> old, new = ConfusionMatrix([0, 1, 1], [0, 0, 0]), ConfusionMatrix([0, 1, 1], [1, 1, 1])
        >>> old.compare(new).broke
        1
        """
        return self._count("broke")

    @property
    def p_value(self) -> float:
        """McNemar's exact two-sided test of whether the two are equally accurate.

        With clusters, the rows count only for as many as would vary as the clusters' net gains do.
        Without rows to match, it is the p-value of the usual metric in `intervals`.

        >>> from cmwidget import ConfusionMatrix
        >>> old, new = ConfusionMatrix([0, 1, 1], [0, 0, 0]), ConfusionMatrix([0, 1, 1], [1, 1, 1])
        >>> old.compare(new).p_value  # three rows prove nothing
        1.0
        """
        from scipy.special import betainc

        if not self._has_rows:
            return float(self._usual["p_value"])
        rows = self._rows
        check_decided(self._weight_kind)
        sizes = np.array([self.fixed, self.broke], float)
        if rows.weights is not None and self._weight_kind == "sampling":
            # As many plain rows as would measure the difference equally well.
            squares = rows.weights**2 if rows.squares is None else rows.squares
            changed = list(self._changes.values())
            sizes = np.array([rows.weights[marked].sum() for marked in changed])
            sizes *= sizes.sum() / (sum(squares[marked].sum() for marked in changed) or 1)
        if self._clusters and sizes.any():
            weights = 1.0 if rows.weights is None else rows.weights
            fixed, broke = (marked * weights for marked in self._changes.values())
            gains = np.bincount(self._clusters.codes, fixed - broke)
            as_many = (fixed + broke).sum() ** 2 / (gains @ gains or 1e-300)
            sizes *= min(1, as_many / sizes.sum())
        fewer, more = sorted(sizes)
        return 1.0 if fewer == more else min(1.0, 2 * float(betainc(more, fewer + 1, 0.5)))

    def rows(self, change: str) -> pd.DataFrame:
        """The rows that the new model "fixed" or "broke", with the old prediction as `before`.

        >>> from cmwidget import ConfusionMatrix
        >>> old, new = ConfusionMatrix([0, 1, 1], [0, 0, 0]), ConfusionMatrix([0, 1, 1], [1, 1, 1])
        >>> old.compare(new).rows("broke")[["actual", "before", "predicted"]].to_dict("index")
        {0: {'actual': 0, 'before': 0, 'predicted': 1}}
        """
        query = self._query(change)
        if self._new.source.is_multilabel:
            return changed_rows(self._old, self._new, self._changes[change])
        before = frames.labels_of(self._old, self._old.source.predicted(self._old.cut)[query.among])
        return frames.rows_frame(
            self._new, self._new.source.rows(self._new.cut, query), before=before
        )

    @cached_property
    def _usual(self) -> pd.Series:
        name = self._old.unit.usual_metric
        return self.intervals(metrics=name).loc[(OVERALL, name)]

    def _in_rates(self) -> str:
        metric = find_metric(self._old.unit.usual_metric)
        old, new = (metric.of(each.counts)[0] for each in (self._old, self._new))
        try:
            test = " ({:+.3f} to {:+.3f}, p = {:.3g})".format(*self._usual.iloc[1:])
        except ValueError:
            test = ""
        apart = f" The models are taken as independent, since {self._apart}." * (not self.paired)
        title = self._old.unit.worded(metric.title)
        return f"{title} goes from {old:.3f} to {new:.3f}{test}.{apart}"

    @property
    def _thresholds(self) -> str:
        old, new = self._old.threshold, self._new.threshold
        is_notable = old is not None and new is not None and old != new
        return f" The threshold goes from {old} to {new}." * is_notable

    def __repr__(self) -> str:
        if not self._has_rows:
            return f"{self._new.subject}\n{self._in_rates()}{self._thresholds}".lstrip()
        old, new = (each.counts.correct[0] / each.counts.n[0] for each in (self._old, self._new))
        is_decided = self._weight_kind is not None
        name = "Clustered McNemar" if self._clusters else "McNemar"
        test = f" ({name} p = {self.p_value:.3g})" if is_decided else ""
        lead = f"Accuracy goes from {old:.3f} to {new:.3f}. The"
        if self._new.source.is_multilabel:
            lead = f"{self._in_rates()} Where a row is right only if all its labels are, the"
        changes = f"new model fixed {self.fixed:,} rows and broke {self.broke:,}{test}."
        return f"{self._new.subject}\n{lead} {changes}{self._thresholds}".lstrip()
