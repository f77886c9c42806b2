"""Where a frame keeps the labels of its rows, and frames that would be misread as counts."""

import re
from typing import Any

import pandas as pd

from ..._core.messages import listed
from ..codes import plain_label
from ..score_columns import are_default_names
from .axis_names import role_in
from .margins import names_a_margin
from .rates import names_a_rate
from .spelling import is_blank, meaning

_COUNT_COLUMN = re.compile(
    r"(?i)counts?(_all|_star\(\)|\(.*\))?|cnt|n|len|size|freq(uency)?|weight"
)


def is_default(index: pd.Index) -> bool:
    return index.name is None and index.nlevels == 1 and are_default_names(list(index))


def is_number(label: Any) -> bool:
    return isinstance(meaning(plain_label(label)), int | float)


def holds_words(column: pd.Series) -> bool:
    return all(isinstance(cell, str) and re.search(r"[^\d\s.,%]", cell) for cell in column)


def label_column(frame: pd.DataFrame) -> int | None:
    """Which column names the rows, if any. Arrow puts pandas' index last."""
    header = set(map(meaning, frame.columns))
    for place in (0, -1) if frame.shape[1] > 1 else ():
        name, column = frame.columns[place], frame.iloc[:, place].dropna()
        if is_number(name) or not len(column):
            continue
        if header & set(map(meaning, column)) and (place == 0 or not is_number(column.iloc[0])):
            return place
        is_only_one_with_role = role_in(name) and role_in(name) != role_in(frame.columns[1])
        if place == 0 and (is_blank(name) or is_only_one_with_role or holds_words(column)):
            return place
        if place == -1 and (name == "__index_level_0__" or name in ("actual", "predicted")):
            return place
    return None


def with_rows_as_columns(frame: pd.DataFrame) -> pd.DataFrame:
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


def check_not_long(frame: pd.DataFrame) -> None:
    """Refuse the columns actual, predicted and count, of which the first may be the index."""
    if not 0 < frame.shape[1] <= 4 or frame.columns.nlevels > 1:
        return
    flat = frame if is_default(frame.index) else frame.reset_index(allow_duplicates=True)
    if flat.shape[1] == 4 and all(map(role_in, flat.columns[1:3])):
        flat = frame = flat.iloc[:, 1:]  # R saves the lines' numbers too.
    names = list(flat.columns)
    if len(names) < 3 or any(name in flat.iloc[:, 0].tolist() for name in names[1:]):
        return
    has_roles = {role_in(name) for name in names[:2]} == {"actual", "predicted"}
    is_counted = _COUNT_COLUMN.fullmatch(str(names[2])) and not is_number(names[1])
    if is_counted or holds_words(flat.iloc[:, 1]) or (has_roles and role_in(names[2]) is None):
        actual, predicted = names[1::-1] if role_in(names[0]) == "predicted" else names[:2]
        raise ValueError(
            f"counts has the columns {listed(names)}, with a row for each cell. Pass it to "
            f"from_frame({'counts' if flat is frame else 'counts.reset_index()'}, "
            f"y_true={actual!r}, y_pred={predicted!r}, sample_weight={names[2]!r})."
        )


def check_header(frame: pd.DataFrame) -> None:
    if frame.shape[1] > 1 and all(map(is_blank, frame.columns[1:])):
        raise ValueError(
            f"The header of counts, {listed(frame.columns)}, names no classes. If the file has a "
            "title above its header, skip it, as with read_csv(path, index_col=0, skiprows=1)."
        )


def check_one_numbering(frame: pd.DataFrame) -> None:
    """Refuse DataFrame(table, columns=[1, 2]), whose rows pandas numbers 0 and 1."""
    for unnamed, other in (frame.axes, frame.axes[::-1]):
        is_left_to_pandas = isinstance(unnamed, pd.RangeIndex) and is_default(unnamed)
        numbers = set(map(meaning, filter(is_number, other)))
        if is_left_to_pandas and len(numbers) == len(unnamed) and numbers != set(unnamed):
            raise ValueError(
                f"One axis of counts has {listed(other)}, and the other pandas' own "
                f"{listed(unnamed)}. Give both the classes, or name the axis if those are classes."
            )
