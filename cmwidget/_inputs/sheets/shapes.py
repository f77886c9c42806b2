"""A reader for each shape in which counts arrive."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..._chunks import Array
from ..arrays import as_foreign, as_numbers, column_names, is_sparse, text_for_numbers
from ..factor import plain_label
from ..frame import check_separator
from ..messages import listed, quoted
from ..score_columns import are_default_names
from .axis_names import role_in
from .margins import is_margin, names_a_margin
from .rates import names_a_rate
from .sheet import Axis, Sheet
from .spelling import is_blank, meaning

_COUNT_COLUMN = re.compile(
    r"(?i)counts?(_all|_star\(\)|\(.*\))?|cnt|n|len|size|freq(uency)?|weight"
)


def read_sheet(counts: Any, labels: list[Any] | None) -> Sheet:
    if isinstance(counts, Mapping):
        raise TypeError(
            "counts is a dict. For {actual: {predicted: count}}, pass "
            "pandas.DataFrame(counts).T.fillna(0). For {(actual, predicted): count}, pass "
            "pandas.Series(counts).unstack(fill_value=0)."
        )
    if isinstance(counts, pd.Series) and counts.index.nlevels == 2:
        raise ValueError("counts has a row for each cell. Pass counts.unstack(fill_value=0).")
    if isinstance(counts, pd.DataFrame):
        return _from_frame(counts, labels, has_index=True)
    if column_names(counts) is not None:
        return _from_frame(_as_pandas(counts), labels, has_index=False)
    return _from_grid(counts, labels)


def _as_pandas(table: Any) -> pd.DataFrame:
    # Narwhals' own conversion needs PyArrow, which a Polars user may not have.
    foreign: Any = as_foreign(table)
    return pd.DataFrame({name: foreign[name].to_numpy() for name in foreign.columns})


def _from_grid(counts: Any, labels: list[Any] | None) -> Sheet:
    """Numbers alone, whose rows and columns both follow `labels`."""
    cells = _as_sparse(counts if is_sparse(counts) else as_numbers(counts, "counts"))
    size = cells.shape[0]
    if cells.shape[1] != size:
        raise ValueError(
            f"counts has shape {cells.shape}. Pass a square table without totals, or a DataFrame "
            "with labelled axes."
        )
    has_sums = size > 2 and is_margin(cells) and is_margin(cells.T)
    if has_sums and labels is None:
        raise ValueError(
            "The last row and column of counts are the sums of the others, so they may be totals "
            f"or a class. Pass labels with {size - 1} classes if they are totals, or with {size}."
        )
    axis = Axis(list(range(size)) if labels is None else labels)
    if has_sums and len(axis.labels) == size - 1:
        cells = cells[:-1, :-1]
    elif len(axis.labels) != size:
        raise ValueError(f"labels has {len(axis.labels)} classes but counts has {size} rows.")
    return Sheet(cells, axis, axis)


def _as_sparse(table: Any) -> Any:
    from scipy.sparse import csr_array

    if table.ndim != 2 or 0 in table.shape:
        raise ValueError(f"counts must be a table, but its shape is {table.shape}.")
    return csr_array(table.astype(np.float64))


def _from_frame(frame: pd.DataFrame, labels: list[Any] | None, has_index: bool) -> Sheet:
    check_separator([frame.index.name, *frame.columns], "counts")
    if not len(frame):
        raise ValueError("counts has a header but no rows.")
    _check_not_long(frame)
    _check_header(frame)
    is_header = False
    if _is_default(frame.index) and (place := _label_column(frame)) is not None:
        frame = frame.set_index(frame.columns[place])
    elif _is_default(frame.index) and _is_default(frame.columns):
        if _follows_labels(frame, labels):
            return _from_grid(_numbers(frame), labels)
        if not isinstance(frame.columns[0], int):
            frame = frame.set_axis(range(frame.shape[1]), axis=1)
    elif _is_default(frame.index) and not (has_index and _are_numbers(frame.columns)):
        frame, is_header = _with_rows_as_columns(frame), True
    elif _is_default(frame.columns) and not any(map(_is_number, frame.index)):
        frame = _with_rows_as_columns(frame.T).T
    else:
        _check_one_numbering(frame)
    frame = _without_blank_lines(frame)
    rows = replace(_axis(frame.index), is_header=is_header)
    return Sheet(_as_sparse(_numbers(frame)), rows, _axis(frame.columns))


def _is_default(index: pd.Index) -> bool:
    return index.name is None and index.nlevels == 1 and are_default_names(list(index))


def _is_number(label: Any) -> bool:
    return isinstance(meaning(label), int | float)


def _are_numbers(index: pd.Index) -> bool:
    """Whether a header can go with rows 0, 1, 2: its other columns may be totals and the like."""
    return any(map(_is_number, index))


def _follows_labels(frame: pd.DataFrame, labels: list[Any] | None) -> bool:
    """Axes of 0, 1, 2 are the classes, unless `labels` gives the classes other values."""
    if labels is None:
        return len(frame) == frame.shape[1]
    return not set(labels) <= set(frame.index) or len(labels) == len(frame) - 1 == max(labels) + 1


def _check_not_long(frame: pd.DataFrame) -> None:
    """Refuse the columns actual, predicted and count, of which the first may be the index."""
    if not 0 < frame.shape[1] <= 4 or frame.columns.nlevels > 1:
        return
    flat = frame if _is_default(frame.index) else frame.reset_index(allow_duplicates=True)
    names = list(flat.columns)
    if len(names) < 3 or any(name in flat.iloc[:, 0].tolist() for name in names[1:]):
        return
    has_roles = {role_in(name) for name in names[:2]} == {"actual", "predicted"}
    is_counted = _COUNT_COLUMN.fullmatch(str(names[2])) and not _is_number(names[1])
    if is_counted or _holds_words(flat.iloc[:, 1]) or (has_roles and role_in(names[2]) is None):
        actual, predicted = names[1::-1] if role_in(names[0]) == "predicted" else names[:2]
        raise ValueError(
            f"counts has the columns {listed(names)}, with a row for each cell. Pass it to "
            f"from_frame({'counts' if flat is frame else 'counts.reset_index()'}, "
            f"y_true={actual!r}, y_pred={predicted!r}, sample_weight={names[2]!r})."
        )


def _check_one_numbering(frame: pd.DataFrame) -> None:
    """Refuse DataFrame(table, columns=[1, 2]), whose rows pandas numbers 0 and 1."""
    for unnamed, other in (frame.axes, frame.axes[::-1]):
        is_left_to_pandas = isinstance(unnamed, pd.RangeIndex) and _is_default(unnamed)
        numbers = set(map(meaning, filter(_is_number, other)))
        if is_left_to_pandas and len(numbers) == len(unnamed) and numbers != set(unnamed):
            raise ValueError(
                f"One axis of counts has {listed(other)}, and the other pandas' own "
                f"{listed(unnamed)}. Give both the classes, or name the axis if those are classes."
            )


def _check_header(frame: pd.DataFrame) -> None:
    if frame.shape[1] > 1 and all(map(is_blank, frame.columns[1:])):
        raise ValueError(
            f"The header of counts, {listed(frame.columns)}, names no classes. If the file has a "
            "title above its header, skip it, as with read_csv(path, index_col=0, skiprows=1)."
        )


def _holds_words(column: pd.Series) -> bool:
    return all(isinstance(cell, str) and re.search(r"[^\d\s.,%]", cell) for cell in column)


def _label_column(frame: pd.DataFrame) -> int | None:
    """Which column names the rows, if any. Arrow puts pandas' index last."""
    header = set(map(meaning, frame.columns))
    for place in (0, -1) if frame.shape[1] > 1 else ():
        name, column = frame.columns[place], frame.iloc[:, place].dropna()
        if _is_number(name) or not len(column):
            continue
        if header & set(map(meaning, column)) and (place == 0 or not _is_number(column.iloc[0])):
            return place
        is_only_one_with_role = role_in(name) and role_in(name) != role_in(frame.columns[1])
        if place == 0 and (is_blank(name) or is_only_one_with_role or _holds_words(column)):
            return place
        if place == -1 and (name == "__index_level_0__" or name in ("actual", "predicted")):
            return place
    return None


def _with_rows_as_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """Rows that have no labels follow the header."""
    extra = frame.columns[len(frame) :]
    if len(frame) > frame.shape[1] or not all(map(_names_no_class, extra)):
        raise ValueError(
            f"counts has {len(frame)} lines with no labels, against the labels "
            f"{listed(frame.columns)}. Label both its rows and its columns."
        )
    return frame.set_axis(frame.columns[: len(frame)].rename(None))


def _names_no_class(label: Any) -> bool:
    return names_a_margin(label) or names_a_rate(label) or str(label).lower() == "abstained"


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
        name = f"The column {quoted(frame.columns[place])} of counts"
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
