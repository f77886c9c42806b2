"""Rows and columns of totals, known by their sums."""

import re
from typing import Any

import numpy as np

from ..._core.messages import quoted
from .sheet import Sheet, rounding_error

_NAME = re.compile(
    r"(?i)((row|col|column|grand|actual|predicted)[ _.]?)?(all|totals?|sums?)|__all__|support|[Σ∑]"
)


def names_a_margin(label: Any) -> bool:
    return isinstance(label, str) and bool(_NAME.fullmatch(label.strip()))


def is_margin(cells: Any, place: int = -1) -> bool:
    """Whether a column holds the sum of the others. Where two margins meet it may be empty."""
    own = cells[:, [place]].toarray().ravel()
    others = cells[:, np.delete(np.arange(cells.shape[1]), place)].sum(axis=1)
    error = rounding_error(cells.data) * cells.shape[1]
    is_sum = np.isclose(own, others, rtol=1e-12, atol=error)
    is_empty = np.isnan(own)
    return bool((is_sum | is_empty).all() and is_empty.sum() <= 1 and own[~is_empty].any())


def without_margins(sheet: Sheet, labels: list[Any]) -> Sheet:
    """A line that `labels` names is a class, whatever it holds."""
    sheet = _without_pair(sheet, labels)
    sheet = _without_column_of_totals(sheet, labels)
    return _without_column_of_totals(sheet.transposed(), labels).transposed()


def _without_pair(sheet: Sheet, labels: list[Any]) -> Sheet:
    """A last row and a last column that are both sums, under any names."""
    row, column = sheet.rows.labels[-1], sheet.columns.labels[-1]
    are_named = names_a_margin(row) and names_a_margin(column)
    if (
        min(sheet.cells.shape) < (2 if are_named else 3)
        or not all(isinstance(name, str | None) and name not in labels for name in (row, column))
        or (row != column and (row in sheet.columns.labels or column in sheet.rows.labels))
        or not (is_margin(sheet.cells) and is_margin(sheet.cells.T))
    ):
        return sheet
    height, width = sheet.cells.shape
    inner = sheet.without_row(height - 1).without_column(width - 1)
    if are_named or row != column or row is None:
        return inner
    return inner.noting(
        f"{quoted(row)} holds the sums of the other rows and columns: read as margins. "
        "If it is a class, name it in labels."
    )


def _without_column_of_totals(sheet: Sheet, labels: list[Any]) -> Sheet:
    header = sheet.columns.labels
    place = next((n for n in (len(header) - 1, 0) if names_a_margin(header[n])), len(header) - 1)
    name = header[place]
    if len(header) < 2 or not isinstance(name, str) or name in labels:
        return sheet
    is_shared, has_sums = name in sheet.rows.labels, is_margin(sheet.cells, place)
    if names_a_margin(name) and has_sums and (not is_shared or len(header) > 2):
        return sheet.without_column(place)
    if names_a_margin(name) and (not is_shared or "total" in name.casefold()):
        raise ValueError(
            f"counts has {quoted(name)}, which looks like a margin but holds no sums. Drop it, "
            "or name it in labels if it is a class."
        )
    if is_shared or not has_sums or len(header) < 3:
        return sheet
    if not labels:
        raise ValueError(
            f"{quoted(name)} holds the sums of the other counts, so it may be totals or a class. "
            "Pass labels with every class."
        )
    return sheet.without_column(place)
