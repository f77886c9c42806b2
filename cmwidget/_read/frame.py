"""Per-row arguments given as the names of a frame's columns."""

from collections.abc import KeysView, Mapping, ValuesView
from typing import Any

import numpy as np
import pandas as pd

from .._core.messages import quoted
from .arrays import column_names
from .row_data import RowData, read_data


def arguments_from_frame(
    frame: Any, y_true: Any, y_pred: Any, y_score: Any, options: dict[str, Any]
) -> dict[str, Any]:
    """The constructor's arguments, with each column name replaced by its column."""
    if column_names(frame) is None:
        raise TypeError(
            f"from_frame needs a data frame or a Parquet path, but got {type(frame).__name__}."
        )
    data = read_data(frame)
    check_separator(data.columns, "The frame")
    named = {"y_true": y_true, "y_pred": y_pred, "y_score": y_score}
    named["sample_weight"] = options.get("sample_weight")
    arguments = {"data": frame, **options}
    arguments |= {name: _columns(data, value, name) for name, value in named.items()}
    if isinstance(cluster := options.get("cluster"), str | int | list):
        arguments["cluster"] = _columns(data, cluster, "cluster")
    if isinstance(costs := options.get("costs"), Mapping):
        arguments["costs"] = {
            outcome: data.column(value, "costs") if isinstance(value, str) else value
            for outcome, value in costs.items()
        }
    return arguments


def check_separator(names: list[Any], argument: str) -> None:
    """Refuse a file that was read as one column, whose name is then its whole header."""
    header, *others = [name for name in names if name is not None] or [""]
    separator = max(";\t|", key=str(header).count)
    if not others and separator in str(header):
        raise ValueError(
            f"{argument} has the one column {quoted(header)}. Read its file with "
            f"sep={separator!r} (Polars: separator={separator!r})."
        )


def _is_text_array(values: Any) -> bool:
    """Such as a classifier's `classes_`, which may name the score columns."""
    return isinstance(values, np.ndarray) and values.size > 0 and isinstance(values[0], str)


def _columns(data: RowData, names: Any, argument: str) -> Any:
    if names is None:
        return None
    if isinstance(names, str | int):
        return data.column(names, argument)
    if isinstance(names, Mapping):
        return {model: _columns(data, value, argument) for model, value in names.items()}
    if isinstance(names, KeysView | ValuesView) or (
        argument == "y_score" and _is_text_array(names)
    ):
        names = list(names)
    if not isinstance(names, list | tuple | pd.Index) or len(names) > len(data.columns):
        return names
    if argument == "sample_weight" or (argument == "cluster" and len(names) == len(data)):
        return names
    for name in names:
        data.column(name, argument)
    table = data.table
    return table[list(names)] if isinstance(table, pd.DataFrame) else table.select(list(names))
