"""A frame whose index, header or first column holds the labels."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..._core.chunks import Array
from ..._core.messages import quoted
from ..arrays import as_numbers, text_for_numbers
from ..codes import plain_label
from ..frame import check_separator
from .frame_labels import (
    check_header,
    check_not_long,
    check_one_numbering,
    is_default,
    is_number,
    label_column,
    with_rows_as_columns,
)
from .grid import as_sparse, from_grid
from .rates import names_a_rate
from .sheet import Axis, Sheet
from .spelling import is_blank


def from_frame(frame: pd.DataFrame, labels: list[Any] | None, has_index: bool) -> Sheet:
    check_separator([frame.index.name, *frame.columns], "counts")
    if not len(frame):
        raise ValueError("counts has a header but no rows.")
    check_not_long(frame)
    check_header(frame)
    is_header = False
    if is_default(frame.index) and (place := label_column(frame)) is not None:
        frame = frame.set_index(frame.columns[place])
    elif is_default(frame.index) and is_default(frame.columns):
        if _follows_labels(frame, labels):
            return from_grid(_numbers(frame), labels)
        if isinstance(frame.columns[0], str):
            frame = frame.set_axis(range(frame.shape[1]), axis=1)
    elif is_default(frame.index) and not (has_index and _are_numbers(frame.columns)):
        frame, is_header = with_rows_as_columns(frame), True
    elif is_default(frame.columns) and not any(map(is_number, frame.index)):
        frame = with_rows_as_columns(frame.T).T
    else:
        check_one_numbering(frame)
    frame = _without_blank_lines(frame)
    rows = replace(_axis(frame.index), is_header=is_header)
    return Sheet(as_sparse(_numbers(frame)), rows, _axis(frame.columns))


def _are_numbers(index: pd.Index) -> bool:
    """Whether a header can go with rows 0, 1, 2: its other columns may be totals and the like."""
    return any(map(is_number, index))


def _follows_labels(frame: pd.DataFrame, labels: list[Any] | None) -> bool:
    """Axes of 0, 1, 2 are the classes, unless `labels` gives the classes other values."""
    if labels is None:
        return len(frame) == frame.shape[1]
    return not set(labels) <= set(frame.index) or len(labels) == len(frame) - 1 == max(labels) + 1


def _without_blank_lines(frame: pd.DataFrame) -> pd.DataFrame:
    """Spreadsheets save empty rows and columns around a table."""
    for axis in (0, 1):
        is_kept = np.array([not is_blank(label) for label in frame.axes[axis]], bool)
        if not is_kept.all():
            is_kept |= frame.notna().any(axis=1 - axis).to_numpy()
            frame = frame.take(np.flatnonzero(is_kept), axis)
    return frame


def _numbers(frame: pd.DataFrame) -> Any:
    kinds = set(frame.dtypes)
    if kinds and all(isinstance(kind, pd.SparseDtype) for kind in kinds):
        return frame.sparse.to_coo()
    if all(map(pd.api.types.is_numeric_dtype, kinds)):
        return as_numbers(frame, "counts")
    cells: Array = frame.to_numpy(object)
    numbers = pd.to_numeric(cells.ravel(), errors="coerce").astype(float).reshape(cells.shape)
    # Rates are dropped later, and so may be text such as "83%" or "3 / 50".
    rows, columns = ([not names_a_rate(label) for label in axis] for axis in frame.axes)
    is_count = np.outer(rows, columns)
    is_text = np.isnan(numbers) & pd.notna(cells) & is_count
    if is_text.any():
        place = is_text.any(axis=0).argmax()
        name = f"The column {quoted(plain_label(frame.columns[place]))} of counts"
        raise TypeError(
            text_for_numbers(cells[is_text[:, place], place].astype(str).tolist(), name)
        )
    return numbers


def _axis(index: pd.Index) -> Axis:
    if index.nlevels == 2 and len(titles := index.unique(0)) == 1:
        # One title above all the labels, as in ("Predicted", "yes").
        index = index.droplevel(0).rename(index.names[1] or titles[0])
    if index.nlevels > 1:
        raise ValueError("counts has several levels on an axis. Pass one label per row and column.")
    is_categorical = isinstance(index, pd.CategoricalIndex)
    ordered = is_categorical and (index.ordered or not index.categories.is_monotonic_increasing)
    return Axis([plain_label(label) for label in index], index.name, bool(ordered))
