"""One model, slice by slice."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from .._core.chunks import Array, chunks, in_parallel
from .._count.stacked import Stacked
from .._metrics.counts import POOLED, Counts
from .._metrics.gaps import chance_of_gap, label_chances
from .._metrics.intervals import Bounds, read_confidence
from .._metrics.label_sets import LabelCounts
from .._metrics.metric import Metric
from .._metrics.observed import table_bounds
from .._metrics.registry import find_metric, overall_metrics, per_class_metrics
from .._read.classes import label_index
from .._read.periods import read_calendar
from .._read.weights import check_decided
from .._sources.slicing import Bins, Parts
from .evaluation import Evaluation
from .frames import as_counts
from .score_frames import score_metrics_frame, score_summary_series
from .uncertainty import dependence_in, has_interval

Model = TypeVar("Model")

# The share of columns of pure noise in which any slice is marked. It leaves room under 5% for
# weights, with which the test is approximate.
_FALSE_ALARMS = 0.025
# A slice's averages run over every class, whether or not it has rows of it.
_MOST_PAIRS = 50_000_000


@dataclass(frozen=True, eq=False)
class Sliced:
    """An evaluation's slices. A per-class metric is that of the class `code`."""

    whole: Evaluation
    parts: Mapping[Any, Evaluation]

    @cached_property
    def _batches(self) -> list[Callable[[], Counts]]:
        size, classes = self.whole.source.rows_in_memory, len(self.whole.classes)
        if classes * len(self.parts) > _MOST_PAIRS:
            raise ValueError(
                f"{len(self.parts):,} slices of {classes:,} classes are too many to list: the "
                f"limit is {_MOST_PAIRS:,} for their product. Group the values, or merge classes."
            )
        values, batches = list(self.parts), chunks(len(self.parts), classes)
        if self.whole.source.is_multilabel:
            each: list[Any] = [part.counts for part in self.parts.values()]
            return [partial(LabelCounts.stacked, each[batch]) for batch in batches]
        tables = in_parallel(lambda value: self.parts[value].table, values, size)
        counts_of = self.parts[values[0]].counts_of
        return [partial(counts_of, Stacked.of(tables[batch])) for batch in batches]

    def each(self, compute: Callable[[Counts], Any]) -> Array:
        """A value for each slice, along the last axis. Averages take memory, so in batches."""
        found = in_parallel(
            lambda batch: compute(batch()),
            self._batches,
            len(self.parts) * len(self.whole.classes),
        )
        return np.concatenate(found, axis=-1)

    @property
    def sizes(self) -> Array:
        return self.each(lambda counts: counts.n)

    def values(self, metric: Metric, code: int | None) -> Array:
        return self.each(partial(_value, metric, code))

    def of_whole(self, metric: Metric, code: int | None) -> Array:
        return _value(metric, code, self.whole.counts)

    def bounds(self, metric: Metric, code: int | None, confidence: float) -> Bounds:
        def of_counts(counts: Counts) -> Bounds:
            return table_bounds([metric], counts, code, confidence)[metric]

        if not has_interval(metric):
            return self.values(metric, code), self.values(metric, code)
        check_decided(self.whole.source.weight_kind)
        _ = self.of_whole(metric, code)
        if (metric.per_class or metric.parts) and not self.whole.source.is_clustered:
            low, high = self.each(of_counts)
            return low, high
        draws = 8_000_000 // len(self.parts)
        each = [
            table_bounds([metric], part.counts, code, confidence, dependence_in(part), draws)[
                metric
            ]
            for part in self.parts.values()
        ]
        low, high = np.array(each)[..., 0].T
        return low, high

    def beyond_chance(self, metric: Metric, code: int | None) -> Array:
        """The slices whose gap to the whole is too large for luck, among this many.

        Only shares have an exact test, so another metric needs a gap in one of the usual shares.
        """
        usual = ["accuracy", *["recall", "precision"] * (code is not None)]
        if self.whole.unit.has_background:
            usual, code = ["recall", "precision"], POOLED if code is None else code
        shares = [metric] if metric.parts else list(map(find_metric, usual))
        whole = self.whole.counts
        in_whole: Any = dependence_in(self.whole)

        def chances_of(own: Counts, in_own: Any = None) -> list[Array]:
            both = (in_own, in_whole) if in_whole else None
            return [chance_of_gap(each, code, own, whole, both) for each in shares]

        parts: Any = self.parts.values()
        if self.whole.source.is_multilabel:
            both: Any = (
                [(part.counts, whole) for part in parts],
                [(dependence_in(part), in_whole) for part in parts],
            )
            chances = np.hstack(
                [label_chances(metric, code, *each) for each in zip(*both, strict=True)]
            )
        elif in_whole:
            chances = np.hstack([chances_of(part.counts, dependence_in(part)) for part in parts])
        else:
            chances = self.each(chances_of)
        return chances.min(axis=0) * chances.size < _FALSE_ALARMS

    def worst_first(self, metric: Metric, code: int | None, confidence: float) -> Array:
        """By the best that each slice could plausibly be, so that bad luck alone ranks no slice.

        With many slices some will miss an ordinary interval by chance, so the bounds are
        widened to hold for all at once.
        """
        low, high = self.bounds(metric, code, 1 - (1 - confidence) / len(self.parts))
        sign = -1 if metric.better == "lower" else 1
        return np.lexsort((sign * self.values(metric, code), -low if sign < 0 else high))


def _value(metric: Metric, code: int | None, counts: Counts) -> Array:
    if not metric.per_class:
        # A period without rows has no rate, whatever `zero_division` is.
        return np.where((counts.n > 0) | metric.is_amount, metric.of(counts), np.nan)
    if code is None:
        raise ValueError(f"{metric.name} belongs to one class. Pass label, or use an average.")
    return metric.of(counts.of_class(code))


def read_bins(bins: int | None, every: Any, time_zone: Any) -> Bins:
    if every is None and time_zone is not None:
        raise ValueError('time_zone is for periods. Pass every too, as every="D".')
    if every is not None and bins is not None:
        raise ValueError("Pass bins for slices of equal size or every for periods, not both.")
    return bins if every is None else read_calendar(every, time_zone)


def sliced(evaluation: Evaluation, column: Any, bins: Bins) -> Sliced:
    sources, within = evaluation.source.split(column, bins), evaluation.subject.within
    parts = Parts(sources, lambda value: evaluation.on(sources[value], within(column, value)))
    return Sliced(evaluation, parts)


class Slices(Parts[Model]):
    """A model for each value of a column, all with the same labels and threshold.

    Missing values are under None, binned numbers under `pandas.Interval`s, and periods under
    `pandas.Period`s, where any date inside one finds it too.

    >>> from cmwidget import ConfusionMatrix
    >>> slices = ConfusionMatrix([0, 1, 1], [0, 1, 0]).by(["day", "day", "night"])
    >>> list(slices), slices["night"].metric("accuracy")
    (['day', 'night'], 0.0)
    """

    def __init__(self, slices: Sliced, wrap: Callable[[Evaluation], Model]) -> None:
        self._sliced = slices
        super().__init__(slices.parts, lambda value: wrap(slices.parts[value]))

    def __repr__(self) -> str:
        usual = ["n", "accuracy", "precision", "recall", "f1", "macro_f1"]
        usual += ["micro_f1", "subset_accuracy"] * self._sliced.whole.source.is_multilabel
        if (unit := self._sliced.whole.unit).holder:
            usual = list(dict.fromkeys(["n", *unit.leading]))
        return repr(self.summary.filter(usual))

    def _frame(self, columns: dict[str, Array]) -> pd.DataFrame:
        return pd.DataFrame(columns, label_index(list(self)).rename("slice"))

    @property
    def summary(self) -> pd.DataFrame:
        """A row per slice: the overall metrics, and those of the positive class if there is one.

        >>> from cmwidget import ConfusionMatrix
        >>> slices = ConfusionMatrix([0, 1, 1], [0, 1, 0]).by(["day", "day", "night"])
        >>> slices.summary["accuracy"].to_dict()
        {'day': 1.0, 'night': 0.0}
        """
        whole = self._sliced.whole
        metrics = overall_metrics(whole.costs is not None, whole.unit)
        metrics += per_class_metrics() if whole.positive is not None else []
        values = self._sliced.each(
            lambda counts: [_value(metric, whole.positive, counts) for metric in metrics]
        )
        return self._frame(
            {
                metric.name: as_counts(
                    own, whole.source.whole and metric.is_amount and metric.name != "cost"
                )
                for metric, own in zip(metrics, values, strict=True)
            }
        )

    @property
    def spread(self) -> pd.DataFrame:
        """The mean, standard deviation and range of each metric over the slices, as for folds.

        >>> from cmwidget import ConfusionMatrix
        >>> folds = ConfusionMatrix([0, 1, 0, 1], [0, 1, 0, 0]).by([1, 1, 2, 2])
        >>> folds.spread.loc["accuracy"].round(2).to_dict()
        {'mean': 0.75, 'std': 0.35, 'min': 0.5, 'max': 1.0}
        """
        summary = self.summary
        if isinstance(next(iter(self), None), pd.Period):
            # Neither the rows without a time nor an empty stretch is a period to judge by.
            summary = summary[np.array([value is not None for value in self]) & (summary["n"] > 0)]
        return summary.agg(["mean", "std", "min", "max"]).T

    @property
    def score_summary(self) -> pd.DataFrame:
        """A row per slice: ROC AUC, average precision and the losses.

        >>> from cmwidget import ConfusionMatrix
        >>> cm = ConfusionMatrix([0, 1, 0, 1], y_score=[0.2, 0.9, 0.7, 0.6])
        >>> cm.by(["a", "a", "b", "b"]).score_summary["macro_roc_auc"].tolist()
        [1.0, 0.0]
        """
        rows = [
            dict(score_summary_series(each, score_metrics_frame(each))) if each.counts.n[0] else {}
            for each in self._sliced.parts.values()
        ]
        return self._frame({name: own.to_numpy() for name, own in pd.DataFrame(rows).items()})

    def gaps(
        self, metric: str | None = None, *, label: Any = None, confidence: float = 0.95
    ) -> pd.DataFrame:
        """Each slice's metric with its interval and its gap to the whole, the surely worst first.

        The metric is accuracy unless given, or the one that leads for masks, spans or boxes. A
        per-class metric is that of `label`, or else of the positive class.

        >>> from cmwidget import ConfusionMatrix, samples
        >>> cm = ConfusionMatrix.from_frame(samples.animals(), "label", "predicted")
        >>> cm.by("light").gaps("accuracy")["gap"].round(2).to_dict()
        {'night': -0.19, 'dusk': 0.02, 'day': 0.04}
        """
        slices, whole, confidence = self._sliced, self._sliced.whole, read_confidence(confidence)
        metric = metric or whole.unit.usual_metric
        entry = find_metric(metric).checked_for(whole.unit)
        code = whole.positive if label is None else whole.classes.code(label, "label")
        values = slices.values(entry, code)
        low, high = slices.bounds(entry, code, confidence)
        name = metric if isinstance(metric, str) else entry.name
        columns = {"n": as_counts(slices.sizes, whole.source.whole), name: values}
        gap = values - slices.of_whole(entry, code)
        frame = self._frame({**columns, "low": low, "high": high, "gap": gap})
        return frame.iloc[slices.worst_first(entry, code, confidence)]
