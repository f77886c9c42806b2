"""What `report()` says: the matrix, every class, the overall metrics and any slices."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._core.sentinels import OVERALL
from .._metrics.metric import Metric
from .._metrics.per_row import PER_ROW
from .._metrics.registry import find_metric
from .._model.evaluation import Evaluation
from .._model.frames import grid_of
from .._model.notices import without_answers
from .._model.slices import Sliced
from .._model.uncertainty import intervals_frame
from .markup import Document, Table
from .numbers import count_text
from .report import confusion_table, heading, matrix_table
from .report_choices import Chosen, Style, named_metrics, usual_metrics
from .report_extras import change_table, rank_cell, rank_title, slice_table
from .traces import unscored_weight

MOST_IN_MATRIX = 30


def full_report(
    evaluation: Evaluation,
    style: Style,
    metrics: Any = None,
    slices: Sliced | None = None,
    rival: Evaluation | None = None,
) -> Document:
    """`rival` is a model on the same classes, from which the change is given."""
    if slices and (slices.whole.source, slices.whole.cut) != (evaluation.source, evaluation.cut):
        raise ValueError("by holds the slices of another model or threshold. Pass this one's.")
    chosen = usual_metrics(evaluation) if metrics is None else named_metrics(evaluation, metrics)
    averages = {
        how: [
            None if each.is_amount else find_metric(f"{how}_{each.name}")
            for each in chosen.per_class
        ]
        for how in _averages(evaluation)
    }
    bounds: dict[Any, Any] = {}
    lines, asked = heading(evaluation), None if metrics is None else chosen
    if chosen.ranks and (note := unscored_note(evaluation)):
        lines.append(note)
    if rival:
        unnamed = replace(rival, subject=replace(rival.subject, model=""))
        about = " ".join(f"{line.rstrip('.')}." for line in heading(unnamed))
        lines.append(f"Compared with {rival.subject.model or 'another model'}: {about}")
    if style.confidence:
        wanted = [
            *chosen.per_class,
            *chosen.overall,
            *(each for own in averages.values() for each in own if each),
        ]
        frame = intervals_frame(evaluation, style.confidence, *wanted)
        bounds = dict(zip(frame.index, frame.to_numpy(), strict=True))
        clusters = evaluation.source.is_clustered and evaluation.source.cluster_tables(
            evaluation.cut
        )
        allowing = f", allowing for {len(np.unique(clusters.owner)):,} clusters" if clusters else ""
        lines.append(f"In brackets: {style.confidence * 100:g}% confidence intervals{allowing}.")
    tables = [
        _matrix(evaluation),
        _by_class(evaluation, style, chosen, averages, bounds),
        _overall(evaluation, style, chosen, bounds),
        slice_table(slices, style, asked) if slices else [],
        change_table(rival, evaluation, style, asked) if rival else [],
    ]
    filled = [table for table in tables if len(table) > 1 and len(table[0]) > 1]
    return Document(lines, filled, without_answers(evaluation.notices))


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
    chosen: Chosen,
    averages: dict[str, list[Metric | None]],
    bounds: dict[Any, Any],
) -> Table:
    counts, classes, metrics = evaluation.counts, evaluation.classes, chosen.per_class
    is_multilabel = evaluation.source.is_multilabel
    values = [metric.of(counts)[:, 0] for metric in metrics]
    rows = [["Label" if is_multilabel else "Class", *(chosen.title(each) for each in metrics)]]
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


def _overall(evaluation: Evaluation, style: Style, chosen: Chosen, bounds: dict[Any, Any]) -> Table:
    rows = [["Overall", "Value"]]
    for metric in chosen.overall:
        value, own = metric.of(evaluation.counts)[0], bounds.get((OVERALL, metric.name))
        rows.append([chosen.title(metric), style.cell(value, own, metric.is_amount)])
    return rows + [
        [rank_title(evaluation, name), rank_cell(evaluation, name, style)] for name in chosen.ranks
    ]


def unscored_note(evaluation: Evaluation) -> str | None:
    observed = evaluation.on(evaluation.source.observed, evaluation.subject)
    if not evaluation.scoring.is_binary or not (unscored := unscored_weight(observed)):
        return None
    what = evaluation.unit.one if unscored == 1 else evaluation.unit.many
    return f"ROC AUC and average precision leave out {count_text(unscored)} {what} with no score."
