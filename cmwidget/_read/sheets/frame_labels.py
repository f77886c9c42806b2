"""Where a frame keeps the labels of its rows."""

import re
from typing import Any

import pandas as pd

from ..._core.messages import listed
from ..score_columns import are_default_names
from .axis_names import role_in
from .margins import names_a_margin
from .rates import names_a_rate
from .spelling import is_blank, meaning


def is_default(index: pd.Index) -> bool:
    return index.name is None and index.nlevels == 1 and are_default_names(list(index))


def is_number(label: Any) -> bool:
    return isinstance(meaning(label), int | float)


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
