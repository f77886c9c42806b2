"""The results as JSON and CSV. People store these, so docs/command.md gives their layout."""

import csv
import io
import json
import math
import re
from typing import Any

import numpy as np

from .._api.confusion_matrix import ConfusionMatrix
from .._core.sentinels import OVERALL
from .._export.report import heading, name_in
from .._metrics.registry import overall_metrics
from .._model.frames import SPARSE_ABOVE, grid_of
from .flags import Refusal
from .results import Results

# It rises when a key or a column is removed, or changes its meaning.
LAYOUT = 1
Record = dict[str, Any]
# A spreadsheet runs text that starts like a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"(?!-\d+(\.\d+)?$)(\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r])")


def _numbers(model: ConfusionMatrix, confidence: float | None) -> Record:
    """`metrics` by class, `summary`, and their `intervals` in the same shape."""
    by_class, summary = model.metrics, model.summary.to_dict()
    if model._evaluation.source.scoring and model._evaluation.scoring.columns:
        by_class = by_class.join(model.score_metrics)
        summary |= model.score_summary.to_dict()
    amounts = {each.name for each in overall_metrics(True) if each.is_amount} | {"left_out"}
    summary |= {
        name: int(summary[name]) for name in amounts & set(summary) if summary[name] % 1 == 0
    }
    names = dict(zip(model.labels, model.display_labels, strict=True))
    metrics = dict(zip(names.values(), by_class.to_dict("records"), strict=True))
    if not confidence:
        return {"metrics": metrics, "summary": summary, "intervals": None}
    bounds: Record = {
        "confidence": confidence,
        "metrics": {name: {} for name in metrics},
        "summary": {},
    }
    for (label, metric), low, high in model.intervals(confidence).itertuples():
        own = bounds["summary"] if label is OVERALL else bounds["metrics"][names[label]]
        own[metric] = [low, high]
    return {"metrics": metrics, "summary": summary, "intervals": bounds}


def _counts(model: ConfusionMatrix) -> Record:
    size = len(model.labels)
    if model._evaluation.source.is_multilabel or size > SPARSE_ABOVE:
        return {"matrix": None, "abstained": None}
    counts = model.matrix.to_numpy()
    return {"matrix": counts[:, :size].tolist(), "abstained": counts[:, size:].sum(axis=1).tolist()}


def _about(model: ConfusionMatrix) -> str:
    return " ".join(f"{line.rstrip('.')}." for line in heading(model._evaluation))


def _plain(value: Any) -> Any:
    """Strict JSON, which has no NaN and no infinity."""
    if isinstance(value, dict):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value if isinstance(value, str | int | float | None) else str(value)


def _compared(rival: ConfusionMatrix, results: Results) -> Record:
    """The other model's own numbers, and with intervals the tests of each difference."""
    confidence, tests = results.style.confidence, None
    if confidence:
        tests = [
            {"class": None if label is OVERALL else label, "metric": metric, **own}
            for (label, metric), own in rival.compare(results.model)
            .intervals(confidence)
            .to_dict("index")
            .items()
        ]
    own = {"about": _about(rival), **_counts(rival), **_numbers(rival, confidence)}
    return own | {"differences": tests}


def as_json(results: Results) -> str:
    model, confidence = results.model, results.style.confidence
    is_guess = "pos_label" in model._evaluation.undecided
    record = {
        "layout": LAYOUT,
        "about": _about(model),
        "labels": model.labels,
        "pos_label": None if is_guess else model.pos_label,
        "threshold": model.threshold,
        "thresholds": dict(model._evaluation.own_thresholds),
        **_counts(model),
        **_numbers(model, confidence),
        "by": results.given.by,
        "slices": [
            {"slice": name, **_counts(part), **_numbers(part, confidence)}
            for name, part in results.parts
        ],
        "compared_to": results.rival and _compared(results.rival, results),
        "requirements": [
            {
                "require": each.requirement.text,
                "class": each.label,
                "slice": each.slice,
                "value": each.value,
                "met": each.is_met,
            }
            for each in results.outcomes
        ],
        "notices": results.document.notes,
    }
    return json.dumps(_plain(record), indent=2, allow_nan=False) + "\n"


def as_csv(results: Results) -> str:
    if results.rival:
        raise Refusal("A CSV holds one model. For --compare-to, write .json, .md or .tex.")
    models = [("(all)", results.model), *results.parts]
    if results.given.table == "metrics":
        confidence = results.style.confidence
        records = [
            {"slice": name} | record
            for name, model in models
            for record in _metric_records(model, confidence)
        ]
        header = [
            name for name in {name: 0 for each in records for name in each} if name != "about"
        ]
        header = [*header[0 if results.parts else 1 :], "about"]
        return _written([header, *([each.get(name) for name in header] for each in records)])
    if results.model._evaluation.source.is_multilabel:
        raise Refusal("Multilabel counts are the columns tp, fp, fn and tn of --table metrics.")
    if results.parts or len(results.model.labels) > SPARSE_ABOVE:
        cells = [[name, *cell] for name, model in models for cell in _cells(model)]
        rows = [["slice", "actual", "predicted", "count", "about"], *cells]
        return _written([row[0 if results.parts else 1 :] for row in rows])
    evaluation, matrix = results.model._evaluation, results.model.matrix
    down, across = ([name_in(evaluation, label) for label in axis] for axis in matrix.axes)
    lines = ([name, *row] for name, row in zip(down, matrix.to_numpy().tolist(), strict=True))
    return _written([[f"Actual \\ Predicted · {_about(results.model)}", *across], *lines])


def _metric_records(model: ConfusionMatrix, confidence: float | None) -> list[Record]:
    numbers, about = _numbers(model, confidence), _about(model)
    bounds = numbers["intervals"] or {"metrics": {}, "summary": {}}
    rows = [
        (name, own, bounds["metrics"].get(name, {})) for name, own in numbers["metrics"].items()
    ]
    records = []
    for name, values, ends in [*rows, ("(overall)", numbers["summary"], bounds["summary"])]:
        record = {"class": name, "about": about}
        for metric, value in values.items():
            record[metric] = value
            record |= zip((f"{metric}_low", f"{metric}_high"), ends.get(metric, ()), strict=False)
        records.append(record)
    return records


def _cells(model: ConfusionMatrix) -> list[list[Any]]:
    evaluation, about = model._evaluation, _about(model)
    grid = grid_of(evaluation)
    names, cells = [name_in(evaluation, label) for label in grid.columns], grid.cells
    counts = cells.counts[:, 0].astype(int if evaluation.source.whole else float).tolist()
    return [
        [names[actual], names[predicted], count, about]
        for actual, predicted, count in zip(cells.actual, cells.predicted, counts, strict=True)
    ]


def _written(rows: list[list[Any]]) -> str:
    def field(value: Any) -> Any:
        if isinstance(value, str):
            return f"'{value}" if _FORMULA.match(value) else value
        return None if value != value else value

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(field, row) for row in rows)
    return text.getvalue()
