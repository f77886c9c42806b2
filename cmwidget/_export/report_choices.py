"""What was asked of a report: its metrics, what they are called, and how numbers are written."""

from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

import numpy as np

from .._core.messages import quoted
from .._core.units import Unit
from .._metrics.intervals import read_confidence
from .._metrics.metric import Metric
from .._metrics.registry import find_metric, of_scores
from .._model.evaluation import Evaluation
from .numbers import UNDEFINED, count_text
from .report import LABEL_METRICS

RANKS = {"roc_auc": "ROC AUC", "average_precision": "Average precision"}
_USUAL_OVERALL = ("accuracy", "baseline_accuracy", "balanced_accuracy", "mcc", "kappa")


@dataclass(frozen=True)
class Style:
    digits: int
    # None for no intervals.
    confidence: float | None

    @classmethod
    def read(cls, digits: Any, intervals: Any) -> "Style":
        if not isinstance(digits, Integral) or not 0 <= int(digits) <= 15:
            raise ValueError(f"digits must be from 0 to 15, but it is {quoted(digits)}.")
        if intervals is None or isinstance(intervals, bool | np.bool_):
            return cls(int(digits), 0.95 if intervals else None)
        return cls(int(digits), read_confidence(intervals))

    def rate(self, value: float) -> str:
        if not np.isfinite(value):
            return UNDEFINED if np.isnan(value) else f"{'−' * bool(value < 0)}∞"
        return f"{value:z.{self.digits}f}"

    def cell(self, value: float, bounds: Any = None, is_amount: bool = False) -> str:
        if is_amount:
            return count_text(value)
        if bounds is None or np.isnan([value, *bounds]).any():
            return self.rate(value)
        low, high = map(self.rate, bounds)
        return f"{self.rate(value)} ({low}{' to ' if min(bounds) < 0 else '–'}{high})"


@dataclass(frozen=True)
class Chosen:
    """The metrics of a report, by where they go."""

    unit: Unit
    per_class: list[Metric]
    overall: list[Metric]
    ranks: list[str] = field(default_factory=list)
    # The other names that some were asked for by.
    aliases: dict[Metric, str] = field(default_factory=dict)

    def title(self, metric: Metric) -> str:
        return self.aliases.get(metric) or self.unit.worded(metric.title)


def usual_metrics(evaluation: Evaluation) -> Chosen:
    unit, source = evaluation.unit, evaluation.source
    if source.is_multilabel:
        per_label = [find_metric(name) for name in (*LABEL_METRICS, "support")]
        return Chosen(
            unit, per_label, [find_metric("subset_accuracy"), find_metric("hamming_loss")]
        )
    names = ["accuracy"] if unit.holder else list(_USUAL_OVERALL)
    names += ["coverage", "covered_accuracy"] * bool(evaluation.counts.abstained[0])
    names += ["cost"] * bool(evaluation.costs)
    overall = [each for each in map(find_metric, names) if each.exists_for(unit)]
    ranks = list(RANKS) * (source.scoring is not None and source.scoring.is_binary)
    if unit.has_background:
        ranks = ["average_precision"] * (source.scoring is not None)
    return Chosen(unit, list(map(find_metric, unit.beside)), overall, ranks)


def named_metrics(evaluation: Evaluation, given: Any) -> Chosen:
    names = [given] if isinstance(given, str) else list(given)
    names = [of_scores(name) or name for name in names]
    names = ["average_precision" if name == "mAP" else name for name in names]
    found = [find_metric(name).checked_for(evaluation.unit) for name in names if name not in RANKS]
    return Chosen(
        evaluation.unit,
        [each for each in found if each.per_class],
        [each for each in found if not each.per_class],
        [name for name in names if name in RANKS],
        {
            metric: alias[0].upper() + alias[1:]
            for metric in found
            for alias in metric.aliases
            if alias.casefold() in (str(name).casefold() for name in names) and "_" not in alias
        },
    )
