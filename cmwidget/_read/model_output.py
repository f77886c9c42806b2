"""What libraries wrap their predictions in: a record for each row, or a result with parts."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from .._core.messages import listed, quoted
from .alignment import index_of
from .arrays import as_foreign, is_collection
from .problem import ClassOptions

# The part to pass of Trainer.predict's result, and of a Transformers model's output.
_SCORE_PARTS = ("predictions", "logits")


def check_some_prediction(y_pred: Any, y_score: Any) -> None:
    if y_pred is None and y_score is None:
        raise TypeError("Pass y_pred (predicted labels) or y_score (probabilities or margins).")


def unwrapped(y_pred: Any, y_score: Any, options: ClassOptions) -> tuple[Any, Any, ClassOptions]:
    """The arguments, with records in either place read into the two."""
    check_some_prediction(y_pred, y_score)
    for name, values, other in (("y_pred", y_pred, y_score), ("y_score", y_score, y_pred)):
        check_not_a_result(values, name)
        if holds_records(values):
            if other is not None:
                raise ValueError(f"The records in {name} hold labels and scores. Pass them alone.")
            read = _from_records(values, name, options.score_labels)
            return *read, replace(options, score_labels=None)
    return y_pred, y_score, options


def check_not_a_result(values: Any, name: str) -> None:
    if isinstance(values, tuple | Mapping):
        for part in _SCORE_PARTS:
            if hasattr(values, part):
                truth = " and its .label_ids as y_true" * hasattr(values, "label_ids")
                raise TypeError(
                    f"{name} is a {type(values).__name__}. Pass its .{part} as y_score{truth}."
                )


def check_not_several_arrays(values: Any, name: str) -> None:
    if not isinstance(values, list | tuple) or not values or getattr(values[0], "ndim", 0) < 2:
        return
    shapes = listed(tuple(getattr(part, "shape", ())) for part in values)
    raise ValueError(
        f"{name} is a {type(values).__name__} of arrays with the shapes {shapes}. If the first "
        f"holds the scores, pass {name}[0]; if they are batches, pass np.concatenate({name})."
    )


def holds_records(values: Any) -> bool:
    if isinstance(values, list | tuple) or getattr(values, "dtype", None) == np.dtype(object):
        head = getattr(values, "iloc", values)[:100] if getattr(values, "ndim", 1) else []
    else:
        head = _listed_rows(values, 100)
    first: Any = next(
        (row for row in head if isinstance(row, Mapping | str) or is_collection(row)), 0
    )
    if is_collection(first) and getattr(first, "dtype", object) == object:  # noqa: E721
        first = next(iter(first), None)
    return isinstance(first, Mapping)


def _listed_rows(values: Any, most: int | None = None) -> list[Any]:
    """The rows of a column of Polars' or Arrow's structs or lists."""
    if isinstance(values, pd.Series):
        return values.iloc[:most].tolist() if values.dtype.kind == "O" else []
    series = as_foreign(values)
    if isinstance(series, nw.Series) and series.dtype.is_nested():
        return series[:most].to_list()
    return []


def _from_records(values: Any, name: str, score_labels: Any) -> tuple[Any, Any]:
    """Named score columns where every row scores the same classes, else the top of each row."""
    rows = [_scores_in(row, name) for row in _listed_rows(values) or values]
    if score_labels is not None:
        rows = _renamed(rows, score_labels)
    index, classes = index_of(values), {frozenset(row) for row in rows if row}
    if len(classes) == 1 and len(next(iter(classes))) > 1:
        return None, _indexed(pd.DataFrame(rows), index)
    labels = [max(row, key=row.__getitem__, default=None) for row in rows]
    confidence = [row.get(label) for row, label in zip(rows, labels, strict=True)]
    return (labels if index is None else pd.Series(labels, index, object)), confidence


def _renamed(rows: list[dict[Any, Any]], classes: Any) -> list[dict[Any, Any]]:
    """Records come in any order, so a list can only repeat their labels."""
    if not isinstance(classes, Mapping):
        classes = {label: label for label in classes}
    names = dict.fromkeys(chain.from_iterable(rows))
    if len({classes[name] for name in names if name in classes}) < len(names):
        raise ValueError(
            f"The records have the labels {listed(names)}. Pass score_labels as a dict that gives "
            "each a class of its own, such as model.config.label2id."
        )
    return [{classes[name]: score for name, score in row.items()} for row in rows]


def _indexed(frame: pd.DataFrame, index: pd.Index | None) -> Any:
    return frame if index is None else frame.set_axis(index)


def _scores_in(row: Any, name: str) -> dict[Any, Any]:
    """One row's record or records as {class: score}."""
    if not isinstance(row, Mapping):
        records = row if is_collection(row) else () if pd.isna(row) else (row,)
        if not all(isinstance(each, Mapping) and "label" in each for each in records):
            raise TypeError(f'{name} needs {{"label", "score"}} records, but has {quoted(row)}.')
        return {label: score for each in records for label, score in _scores_in(each, name).items()}
    if "label" in row and "score" in row:
        return {row["label"]: row["score"]}
    if "labels" in row and "scores" in row:
        return dict(zip(row["labels"], row["scores"], strict=True))
    if any(isinstance(score, str) or is_collection(score) for score in row.values()):
        raise TypeError(
            f'A record in {name} is {{"label", "score"}} or {{class: score}}, but one has the keys '
            f"{listed(row)}. Pass the labels as y_pred, and their confidence as y_score."
        )
    return {label: score for label, score in row.items() if score is not None}
