"""What `report()` says: the matrix, every class, the overall metrics and any slices."""

from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

import numpy as np

from .._core.messages import quoted
from .._core.sentinels import OVERALL
from .._metrics.intervals import read_confidence
from .._metrics.metric import Metric
from .._metrics.per_row import PER_ROW
from .._metrics.registry import find_metric, of_scores
from .._model.evaluation import Evaluation
from .._model.frames import grid_of
from .._model.notices import without_answers
from .._model.score_frames import score_metrics_frame
from .._model.slices import Sliced
from .._model.subject import slice_name
from .._model.uncertainty import has_interval, intervals_frame
from .markup import Document, Table
from .numbers import UNDEFINED, count_text
from .report import LABEL_METRICS, confusion_table, heading, matrix_table

MOST_IN_MATRIX = 30
_RANKS = {"roc_auc": "ROC AUC", "average_precision": "Average precision"}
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


@dataclass
class _Chosen:
    """The metrics of a report, by where they go."""

    per_class: list[Metric]
    overall: list[Metric]
    ranks: list[str] = field(default_factory=list)


def full_report(
    evaluation: Evaluation, style: Style, metrics: Any = None, slices: Sliced | None = None
) -> Document:
    if slices and (slices.whole.source, slices.whole.cut) != (evaluation.source, evaluation.cut):
        raise ValueError("by holds the slices of another model or threshold. Pass this one's.")
    chosen = _usual(evaluation) if metrics is None else _named(evaluation, metrics)
    averages = {
        how: [
            None if each.is_amount else find_metric(f"{how}_{each.name}")
            for each in chosen.per_class
        ]
        for how in _averages(evaluation)
    }
    bounds: dict[Any, Any] = {}
    lines = heading(evaluation)
    if style.confidence:
        wanted = [
            *chosen.per_class,
            *chosen.overall,
            *(each for own in averages.values() for each in own if each),
        ]
        frame = intervals_frame(evaluation, style.confidence, *wanted)
        bounds = dict(zip(frame.index, frame.to_numpy(), strict=True))
        lines.append(f"In brackets: {style.confidence * 100:g}% confidence intervals.")
    tables = [
        _matrix(evaluation),
        _by_class(evaluation, style, chosen.per_class, averages, bounds),
        _overall(evaluation, style, chosen, bounds),
        slice_table(slices, style, None if metrics is None else chosen) if slices else [],
    ]
    filled = [table for table in tables if len(table) > 1 and len(table[0]) > 1]
    return Document(lines, filled, without_answers(evaluation.notices))


def _usual(evaluation: Evaluation) -> _Chosen:
    unit, source = evaluation.unit, evaluation.source
    if source.is_multilabel:
        per_label = [find_metric(name) for name in (*LABEL_METRICS, "support")]
        return _Chosen(per_label, [find_metric("subset_accuracy"), find_metric("hamming_loss")])
    names = ["accuracy"] if unit.holder else list(_USUAL_OVERALL)
    names += ["coverage", "covered_accuracy"] * bool(evaluation.counts.abstained[0])
    names += ["cost"] * bool(evaluation.costs)
    overall = [each for each in map(find_metric, names) if each.exists_for(unit)]
    is_ranked = source.scoring is not None and source.scoring.is_binary and not unit.has_background
    return _Chosen(list(map(find_metric, unit.beside)), overall, list(_RANKS) * is_ranked)


def _named(evaluation: Evaluation, given: Any) -> _Chosen:
    names = [given] if isinstance(given, str) else list(given)
    names = [of_scores(name) or name for name in names]
    found = [find_metric(name).checked_for(evaluation.unit) for name in names if name not in _RANKS]
    return _Chosen(
        [each for each in found if each.per_class],
        [each for each in found if not each.per_class],
        [name for name in names if name in _RANKS],
    )


def _averages(evaluation: Evaluation) -> list[str]:
    """As in scikit-learn, the micro average is given where it is not simply the accuracy."""
    is_apart = evaluation.source.is_multilabel or evaluation.unit.has_background
    return [*["micro"] * bool(is_apart or evaluation.counts.abstained[0]), "macro", "weighted"]


def _matrix(evaluation: Evaluation) -> Table:
    if evaluation.source.is_multilabel:
        return []
    if len(evaluation.focus or evaluation.classes) > MOST_IN_MATRIX:
        return confusion_table(evaluation)
    return matrix_table(evaluation, grid_of(evaluation))


def _by_class(
    evaluation: Evaluation,
    style: Style,
    metrics: list[Metric],
    averages: dict[str, list[Metric | None]],
    bounds: dict[Any, Any],
) -> Table:
    counts, classes, is_multilabel = (
        evaluation.counts,
        evaluation.classes,
        evaluation.source.is_multilabel,
    )
    values = [metric.of(counts)[:, 0] for metric in metrics]
    rows = [
        ["Label" if is_multilabel else "Class", *(_title(evaluation, each) for each in metrics)]
    ]
    for code in evaluation.order.tolist():
        cells = (
            style.cell(own[code], bounds.get((classes.values[code], each.name)), each.is_amount)
            for each, own in zip(metrics, values, strict=True)
        )
        rows.append([classes.names[code], *cells])
    if all(each.is_amount for each in metrics):
        return rows
    # Beside an average, support is that of all classes, and no other amount has a meaning.
    totals = [count_text(counts.support.sum()) * (each.name == "support") for each in metrics]
    for how, means in averages.items():
        cells = (
            style.cell(mean.of(counts)[0], bounds.get((OVERALL, mean.name))) if mean else total
            for mean, total in zip(means, totals, strict=True)
        )
        rows.append([f"{how.title()} average", *cells])
    if is_multilabel:
        per_row = {mean.name: mean for mean in PER_ROW}
        cells = (
            style.cell(per_row[name].of(counts)[0], bounds.get((OVERALL, name)))
            if (name := f"samples_{each.name}") in per_row
            else total
            for each, total in zip(metrics, totals, strict=True)
        )
        rows.append(["Per-row average", *cells])
    return rows


def _overall(
    evaluation: Evaluation, style: Style, chosen: _Chosen, bounds: dict[Any, Any]
) -> Table:
    rows = [["Overall", "Value"]]
    for metric in chosen.overall:
        value, own = metric.of(evaluation.counts)[0], bounds.get((OVERALL, metric.name))
        rows.append([_title(evaluation, metric), style.cell(value, own, metric.is_amount)])
    if not chosen.ranks:
        return rows
    is_binary = evaluation.scoring.is_binary
    ranked = score_metrics_frame(evaluation, [evaluation.positive] if is_binary else None)
    for name in chosen.ranks:
        own = bounds.get((evaluation.pos_label, name)) if is_binary else None
        error = ranked.get(f"{name}_error", np.zeros(1)).max()
        text = "≈" * bool(error > 0.5 / 10**style.digits) + style.cell(ranked[name].mean(), own)
        rows.append([_RANKS[name] + ", macro average" * (not is_binary), text])
    return rows


def slice_table(slices: Sliced, style: Style, chosen: _Chosen | None = None) -> Table:
    """A per-class metric is that of the positive class, or without one the macro average."""
    whole, code = slices.whole, slices.whole.positive
    if chosen is None:
        overall = [find_metric("accuracy")] * (not whole.source.is_multilabel)
        overall += [find_metric("cost")] * bool(whole.costs)
        chosen = _Chosen([find_metric(name) for name in ("precision", "recall", "f1")], overall)
    per_class = chosen.per_class
    if code is None:
        per_class = [find_metric(f"macro_{each.name}") for each in per_class if not each.is_amount]
    header = [_column_of(slices), whole.unit.many.title()]
    columns = [list(map(slice_name, slices.parts)), list(map(count_text, slices.sizes))]
    for metric in (each for each in (*per_class, *chosen.overall) if each.exists_for(whole.unit)):
        values = slices.values(metric, code)
        bounds: Any = [None] * len(values)
        if style.confidence and has_interval(metric):
            bounds = np.column_stack(slices.bounds(metric, code, style.confidence))
        owner = f" ({whole.classes.names[code]})" if metric.per_class and code is not None else ""
        header.append(_title(whole, metric) + owner)
        columns.append(
            [style.cell(*each, metric.is_amount) for each in zip(values, bounds, strict=True)]
        )
    return [header, *map(list, zip(*columns, strict=True))]


def _column_of(slices: Sliced) -> str:
    """What every slice's name starts with in its subject."""
    value = next(iter(slices.parts))
    own = slices.parts[value].subject.slice.removeprefix(slices.whole.subject.slice)
    return own.removesuffix(slice_name(value)).strip(":, ") or "Slice"


def _title(evaluation: Evaluation, metric: Metric) -> str:
    return evaluation.unit.worded(metric.title)
