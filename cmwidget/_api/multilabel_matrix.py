"""The model for rows that have several labels."""

from typing import Any, Self

import numpy as np
import pandas as pd

from .._chunks import in_parallel
from .._export.html_table import card, paragraphs, table
from .._export.numbers import count_text, rate_text
from .._export.text import aligned
from .._inputs.messages import check_keywords, warn
from .._inputs.multilabel import read_labelled_rows
from .._inputs.problem import ClassOptions
from .._metrics.registry import USUAL_AVERAGES
from .._metrics.scores import rank_metrics
from .._model.evaluation import read_zero_division
from .._model.frames import as_counts, metrics_frame, series_of
from .._model.multilabel import Labelled, MultilabelEvaluation, opening_threshold
from .._model.notices import name_notices
from .confusion_matrix import ConfusionMatrix

OPTIONS = [
    "y_score",
    "threshold",
    "labels",
    "display_labels",
    "score_labels",
    "sample_weight",
    "zero_division",
    "data",
    "multilabel",
    "ignore_label",
    "from_logits",
    "weight_kind",
]
_MOST_LISTED = 20


class MultilabelMatrix:
    """A 2 × 2 table for each label. `ConfusionMatrix` returns one for multilabel input.

    Truth and predictions are indicator matrices, dense or sparse, or a list of labels for each
    row. `threshold` is a number, or `{label: threshold}` for labels that have their own.

    >>> cm = ConfusionMatrix([["cat"], ["cat", "dog"], []], [["cat"], ["dog"], ["dog"]])
    >>> cm.matrix.loc["cat"].tolist()
    [1, 0, 1, 1]
    """

    _evaluation: MultilabelEvaluation

    def __init__(self, y_true: Any, y_pred: Any = None, **options: Any) -> None:
        check_keywords((name for name, value in options.items() if value is not None), OPTIONS)
        get = options.get
        named = ClassOptions(
            get("labels"),
            get("display_labels"),
            get("score_labels"),
            None,
            get("ignore_label"),
            bool(get("from_logits")),
        )
        rows = read_labelled_rows(
            y_true, y_pred, get("y_score"), get("sample_weight"), get("data"), named
        )
        order, zero_division = (
            rows.classes.order(named.labels),
            read_zero_division(get("zero_division", 0)),
        )
        labelled = Labelled(rows, get("weight_kind"))
        evaluation = MultilabelEvaluation(
            labelled, order, opening_threshold(labelled), zero_division, named
        )
        self._evaluation = (
            evaluation if get("threshold") is None else evaluation.at(get("threshold"))
        )
        warn(name_notices(rows.classes.values))

    @classmethod
    def _of(cls, evaluation: MultilabelEvaluation) -> Self:
        model = object.__new__(cls)
        model._evaluation = evaluation
        return model

    @property
    def _index(self) -> pd.Index:
        return self._evaluation.classes.index.take(self._evaluation.order).rename("label")

    @property
    def labels(self) -> list[Any]:
        return self._evaluation.labels

    @property
    def threshold(self) -> float | None:
        """The threshold of every label that has none of its own."""
        return self._evaluation.threshold

    @property
    def thresholds(self) -> pd.Series:
        """The threshold in use for each label."""
        evaluation = self._evaluation
        return pd.Series(
            map(evaluation.threshold_of, evaluation.order), self._index, float, "threshold"
        )

    @property
    def metrics(self) -> pd.DataFrame:
        """A row for each label."""
        evaluation = self._evaluation
        outcomes, whole = evaluation.counts.classes, evaluation.labelled.whole
        return metrics_frame(
            outcomes, evaluation.order, evaluation.classes.index, whole
        ).rename_axis("label")

    @property
    def matrix(self) -> pd.DataFrame:
        """`tp fp fn tn` for each label."""
        return self.metrics[["tp", "fp", "fn", "tn"]]

    @property
    def summary(self) -> pd.Series:
        """Macro, micro and weighted averages over labels, and `samples_` averages over rows."""
        evaluation = self._evaluation
        counts, labelled = evaluation.counts, evaluation.labelled
        averages = {metric.name: metric.of(counts)[0] for metric in USUAL_AVERAGES}
        left_out = labelled.rows.origin.length - len(labelled.weights)
        return series_of({"n": counts.n[0], **averages, **evaluation.per_row, "left_out": left_out})

    @property
    def score_metrics(self) -> pd.DataFrame:
        """ROC AUC and average precision for each label."""
        labelled, size = self._evaluation.labelled, self._evaluation.scores.values.size
        codes = self._evaluation.order.tolist()
        found = in_parallel(
            lambda code: vars(rank_metrics(labelled.source(code).ranking(1))), codes, size
        )
        return pd.DataFrame(found, self._index)

    def confusions(self) -> pd.DataFrame:
        """Which label is wrongly predicted when another is missed. `share` is of the misses."""
        evaluation = self._evaluation
        missed, predicted, count = evaluation.mix_ups()
        return pd.DataFrame(
            {
                "actual": evaluation.classes.index.take(missed),
                "predicted": evaluation.classes.index.take(predicted),
                "count": as_counts(count, evaluation.labelled.whole),
                "share": count / evaluation.counts.classes.fn[missed, 0],
            }
        )

    def binary(self, label: Any) -> ConfusionMatrix:
        """One label as an ordinary model, whose classes are False and True."""
        code = self._evaluation.classes.code(label, "label")
        return ConfusionMatrix._of(self._evaluation.binary(code))

    def at(self, threshold: Any) -> Self:
        """The model at another shared threshold, or with `{label: threshold}` of their own."""
        return self._of(self._evaluation.at(threshold))

    def _report(self) -> tuple[list[str], list[list[str]]]:
        evaluation, summary = self._evaluation, self.summary
        size = f"{count_text(summary['n'])} rows × {len(evaluation.classes):,} labels."
        figures = {"Micro F1": "micro_f1", "Macro F1": "macro_f1", "Per-row F1": "samples_f1"}
        lines = [
            size if self.threshold is None else f"{size} Shared threshold {self.threshold}.",
            " · ".join(f"{title} {rate_text(summary[name])}" for title, name in figures.items()),
        ]
        metrics = self.metrics.set_axis(
            np.take(np.array(evaluation.classes.names, object), evaluation.order)
        )
        is_long = len(metrics) > _MOST_LISTED
        shown = metrics.nlargest(_MOST_LISTED // 2, "fn") if is_long else metrics
        rows = [
            [
                name,
                *map(count_text, row[["tp", "fp", "fn", "tn"]]),
                *map(rate_text, row[["precision", "recall", "f1"]]),
            ]
            for name, row in shown.iterrows()
        ]
        header = [
            "Most missed" if is_long else "Label",
            "TP",
            "FP",
            "FN",
            "TN",
            "Precision",
            "Recall",
            "F1",
        ]
        return lines, [header, *rows]

    def __repr__(self) -> str:
        lines, rows = self._report()
        return "\n".join([*lines, "", *aligned(rows)])

    def _repr_html_(self) -> str:
        lines, rows = self._report()
        return card([*paragraphs(lines), table(rows)])
