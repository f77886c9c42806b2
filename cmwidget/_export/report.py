"""What a static view of a model says. Text and HTML lay out the same report."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._core.sentinels import Sentinel
from .._metrics.registry import find_metric
from .._model.evaluation import Evaluation
from .._model.frames import Grid, confusions_frame, grid_of
from .markup import Table
from .numbers import count_text, percent_text, rate_text

MOST_CLASSES = 20
LABEL_METRICS = ("tp", "fp", "fn", "tn", "precision", "recall", "f1")
_LISTED = 10


@dataclass(frozen=True)
class Report:
    lines: list[str]
    # The matrix, if it is small enough to print.
    grid: Grid | None
    tables: list[Table]


def heading(evaluation: Evaluation, figures: str = "") -> list[str]:
    """Which model, rows, rule and prices the numbers are of."""
    lines = [shortened(str(evaluation.subject), 400), _size_sentence(evaluation)]
    return list(filter(None, [*lines, evaluation.opening_note, figures, _prices(evaluation)]))


def report_of(evaluation: Evaluation) -> Report:
    lines = heading(evaluation, " · ".join(_figures(evaluation)))
    if evaluation.source.is_multilabel:
        return Report(lines, None, [_metric_table(evaluation, LABEL_METRICS, "Label")])
    metrics = _metric_table(evaluation, evaluation.unit.beside, "Class")
    if len(evaluation.focus or evaluation.classes) <= MOST_CLASSES:
        return Report(lines, grid_of(evaluation), [metrics])
    return Report(lines, None, [confusion_table(evaluation), metrics])


def name_in(evaluation: Evaluation, label: Any) -> str:
    if isinstance(label, Sentinel):
        return f"({label.value})"
    return evaluation.classes.names[evaluation.classes.codes[label]]


def shortened(text: str, most: int) -> str:
    line = " ".join(text.splitlines())
    return line if len(line) <= most else f"{line[: most - 1]}…"


def rule_sentence(evaluation: Evaluation) -> str:
    if evaluation.policy:
        words = evaluation.policy.describe(evaluation.rule, evaluation.scoring, evaluation.classes)
        return shortened(words, 340)
    if evaluation.positive is None:
        return ""
    name = shortened(evaluation.classes.names[evaluation.positive], 40)
    is_assumed = "pos_label" in evaluation.undecided
    return f"The positive class is {name}{' (assumed)' if is_assumed else ''}."


def _value(evaluation: Evaluation, name: str, code: int = 0) -> str:
    metric = find_metric(name)
    value = metric.of(evaluation.counts).ravel()[code]
    return count_text(value) if metric.is_amount else rate_text(value)


def _size_sentence(evaluation: Evaluation) -> str:
    source = evaluation.source
    shape = "{} rows × {:,} labels." if source.is_multilabel else "{} rows, {:,} classes."
    shape = evaluation.unit.worded(shape)
    size = shape.format(_value(evaluation, "n"), len(evaluation.classes))
    if source.left_out:
        size += f" {count_text(source.left_out)} left out for {source.unit.excuse}."
    return f"{size} {rule_sentence(evaluation)}".strip()


def _figures(evaluation: Evaluation) -> list[str]:
    if evaluation.source.is_multilabel:
        means = (f"{how} F1 {_value(evaluation, f'{how}_f1')}" for how in ("Micro", "Macro"))
        return [*means, f"Per-row F1 {_value(evaluation, 'samples_f1')}"]
    if (unit := evaluation.unit).holder:
        names = [name for name in unit.leading if name != "n"] + ["cost"] * bool(evaluation.costs)
        return [
            f"{unit.worded(find_metric(name).title)} {_value(evaluation, name)}" for name in names
        ]
    names = ["balanced_accuracy", "macro_f1", "mcc"]
    names += ["coverage"] * bool(evaluation.counts.abstained[0]) + ["cost"] * bool(evaluation.costs)
    return [
        f"Accuracy {_value(evaluation, 'accuracy')} "
        f"(baseline {_value(evaluation, 'baseline_accuracy')})",
        *(f"{find_metric(name).title} {_value(evaluation, name)}" for name in names),
    ]


def _prices(evaluation: Evaluation) -> str:
    if not isinstance(given := evaluation.given_costs, dict):
        return ""
    each = (
        f"{name.upper()} {f'{cost:,.10g}' if isinstance(cost, float) else 'by row'}"
        for name, cost in given.items()
    )
    return f"Costs: {', '.join(each)}."


def _metric_table(evaluation: Evaluation, names: tuple[str, ...], title: str) -> Table:
    """Every class, or the weakest ones where there are many."""
    codes, metrics = evaluation.order, [find_metric(name) for name in names]
    if len(codes) > MOST_CLASSES:
        recall = find_metric("recall").of(evaluation.counts)[:, 0]
        codes, title = np.argsort(recall, kind="stable")[:_LISTED], "Lowest recall"
    columns = [
        map(count_text if metric.is_amount else rate_text, metric.of(evaluation.counts)[codes, 0])
        for metric in metrics
    ]
    classes = [evaluation.classes.names[code] for code in codes]
    rows = [list(row) for row in zip(classes, *columns, strict=True)]
    for how in ("macro", "weighted"):
        means = (
            "" if each.is_amount else _value(evaluation, f"{how}_{each.name}") for each in metrics
        )
        rows.append([f"{how.title()} average", *means])
    return [[title, *(evaluation.unit.worded(metric.title) for metric in metrics)], *rows]


def matrix_table(evaluation: Evaluation, grid: Grid) -> Table:
    rows = [
        [name_in(evaluation, label), *map(count_text, counts)]
        for label, counts in zip(grid.rows, grid.dense(), strict=True)
    ]
    if evaluation.unit.has_background:
        rows[-1][-1] = ""
    return [["Actual \\ Predicted", *(name_in(evaluation, label) for label in grid.columns)], *rows]


def confusion_table(evaluation: Evaluation) -> Table:
    rows = [
        [
            name_in(evaluation, actual),
            name_in(evaluation, predicted),
            count_text(count),
            percent_text(share),
        ]
        for actual, predicted, count, share in confusions_frame(evaluation)
        .head(_LISTED)
        .itertuples(index=False)
    ]
    return [["Actual", "Predicted", "Count", "% of actual"], *rows]
