"""What a static view of a model says. Text and HTML lay out the same report."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._metrics.registry import find_metric
from .._model.evaluation import Evaluation
from .._model.frames import Grid, confusions_frame, grid_of
from .._sentinels import Sentinel
from .numbers import count_text, percent_text, rate_text

MOST_CLASSES = 20
USUAL_METRICS = ("precision", "recall", "specificity", "f1", "support")
_LISTED = 10


@dataclass(frozen=True)
class Table:
    """Text in rows. The first row and the first column are headers."""

    title: str
    rows: list[list[str]]


def name_in(evaluation: Evaluation, label: Any) -> str:
    if isinstance(label, Sentinel):
        return f"({label.value})"
    return evaluation.classes.names[evaluation.classes.codes[label]]


def shortened(text: str, most: int) -> str:
    line = " ".join(text.splitlines())
    return line if len(line) <= most else f"{line[: most - 1]}…"


def rule_sentence(evaluation: Evaluation) -> str:
    if evaluation.cut and evaluation.rule.positive is None:
        score = "top score" if evaluation.scoring.columns else "confidence"
        return f"Abstain when the {score} < {evaluation.threshold}."
    if evaluation.positive is None:
        return ""
    name = shortened(evaluation.classes.names[evaluation.positive], 40)
    if evaluation.threshold is None:
        is_assumed = "pos_label" in evaluation.undecided
        return f"The positive class is {name}{' (assumed)' if is_assumed else ''}."
    score = "score less the other’s" if evaluation.scoring.transform == "difference" else "score"
    return f"Predict {name} when its {score} ≥ {evaluation.threshold}."


def _value(evaluation: Evaluation, name: str, code: int = 0) -> str:
    metric = find_metric(name)
    value = metric.of(evaluation.counts).ravel()[code]
    return count_text(value) if metric.is_amount else rate_text(value)


def headline(evaluation: Evaluation) -> list[str]:
    rows = f"{_value(evaluation, 'n')} rows, {len(evaluation.classes):,} classes."
    if evaluation.source.left_out:
        rows += f" {count_text(evaluation.source.left_out)} left out for having no truth."
    names = ["balanced_accuracy", "macro_f1", "mcc"]
    names += ["coverage"] * bool(evaluation.counts.abstained[0]) + ["cost"] * bool(evaluation.costs)
    figures = [
        f"Accuracy {_value(evaluation, 'accuracy')} "
        f"(baseline {_value(evaluation, 'baseline_accuracy')})",
        *(f"{find_metric(name).title} {_value(evaluation, name)}" for name in names),
    ]
    lines = [shortened(str(evaluation.subject), 400), f"{rows} {rule_sentence(evaluation)}".strip()]
    return [*filter(None, [*lines, evaluation.opening_note]), " · ".join(figures)]


def small_grid(evaluation: Evaluation) -> Grid | None:
    size = len(evaluation.focus or evaluation.classes)
    return grid_of(evaluation) if size <= MOST_CLASSES else None


def metric_table(evaluation: Evaluation) -> Table:
    """Every class, or the weakest ones where there are many."""
    codes, title = evaluation.order, "Class"
    if len(codes) > MOST_CLASSES:
        recall = find_metric("recall").of(evaluation.counts)[:, 0]
        codes, title = np.argsort(recall, kind="stable")[:_LISTED], "Lowest recall"
    metrics = [find_metric(name) for name in USUAL_METRICS]
    columns = [
        map(count_text if metric.is_amount else rate_text, metric.of(evaluation.counts)[codes, 0])
        for metric in metrics
    ]
    names = [evaluation.classes.names[code] for code in codes]
    rows = [list(row) for row in zip(names, *columns, strict=True)]
    for how in ("macro", "weighted"):
        means = [_value(evaluation, f"{how}_{name}") for name in USUAL_METRICS[:-1]]
        rows.append([f"{how.title()} average", *means, ""])
    return Table(title, [[title, *(metric.title for metric in metrics)], *rows])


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
    return Table("Largest confusions", [["Actual", "Predicted", "Count", "% of actual"], *rows])
