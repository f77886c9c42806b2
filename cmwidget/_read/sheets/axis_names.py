"""Which axis is the actual one, by what the axes and their labels are called."""

import re
from dataclasses import replace
from typing import Any

from ..._core.messages import quoted
from .sheet import Axis, Sheet

_WORDS = {
    "actual": "actuals?|true|truth|reference|observed|obs|gold|real",
    "predicted": "predicted|predictions?|predict|preds?|classified|classification|yhat|y_hat",
}
# Textbooks write "Disease +" and "Test +". Elsewhere these words say nothing, as in y_test.
_LABEL_WORDS = {"actual": "disease|condition", "predicted": "test"}
_OTHER = {"actual": "predicted", "predicted": "actual"}


def role_in(name: Any) -> str | None:
    """Whether a name such as y_true or "Predicted label" speaks of one side alone."""
    text = str(name).casefold()
    roles = [role for role in _WORDS if re.search(rf"(?<![a-z])({_WORDS[role]})(?![a-z])", text)]
    return roles[0] if len(roles) == 1 else None


def with_actual_rows(sheet: Sheet, row_axis: str | None) -> Sheet:
    """The sheet with the actual classes as its rows, and with no role left in their labels."""
    if row_axis not in (None, *_OTHER):
        raise ValueError(f'row_axis must be "actual" or "predicted", but it is {quoted(row_axis)}.')
    rows = _with_role_as_name(sheet.rows, sheet.columns)
    columns = _with_role_as_name(sheet.columns, sheet.rows)
    is_corner = columns.name is None and rows is sheet.rows
    if is_corner:
        rows, columns = _named_by_corner(rows, columns)
    if is_corner and columns.name is None and role_in(rows.name) == "predicted":
        _check_corner_is_settled(rows.name, row_axis)
    else:
        row_axis = _role_of_rows(rows.name, columns.name, row_axis)
    named = replace(sheet, rows=rows, columns=columns)
    return named.transposed() if row_axis == "predicted" else named


def _with_role_as_name(axis: Axis, other: Axis) -> Axis:
    """Labels such as "Actual yes" and "Actual no" are yes and no, on an actual axis."""
    shared = set(other.labels)
    own = [label for label in axis.labels if isinstance(label, str) and label not in shared]
    for role in _WORDS:
        words = f"{_WORDS[role]}|{_LABEL_WORDS[role]}"
        before = rf"\s*(?:{words})(?:[ _]as|[ _](?:class|label))?[\s_:=.]+(.+)"
        after = rf"(.+?)[\s_]+\(?(?:{words})\)?\s*"
        pattern = re.compile(f"{before}|{after}", re.IGNORECASE)
        stems = {
            label: found[1] or found[2] for label in own if (found := pattern.fullmatch(label))
        }
        if len(stems) >= min(2, len(axis.labels)):
            labels = [stems.get(label, label) for label in axis.labels]
            return replace(axis, labels=labels, name=role)
    return axis


def _named_by_corner(rows: Axis, columns: Axis) -> tuple[Axis, Axis]:
    r"""A file has one cell for both names, as in "Actual \ Predicted". Ours may go on after "·"."""
    names = re.split(r"[\\/↓]", str(rows.name).split(" · ")[0])
    if len(names) != 2:
        return rows, columns
    return replace(rows, name=names[0]), replace(columns, name=names[1])


def _check_corner_is_settled(corner: Any, row_axis: str | None) -> None:
    if row_axis is None:
        raise ValueError(
            f"The corner of counts says {quoted(corner)}, which may name its rows or its header. "
            "Pass row_axis='predicted' if the rows are the predictions, or else row_axis='actual'."
        )


def _role_of_rows(row_name: Any, column_name: Any, row_axis: str | None) -> str | None:
    by_rows, by_columns = role_in(row_name), role_in(column_name)
    if by_rows and by_rows == by_columns:
        if row_axis is None:
            raise ValueError(
                f"The axes of counts are named {quoted(row_name)} and {quoted(column_name)}, "
                f"which both mean {by_rows}. Pass row_axis with what the rows are."
            )
        return row_axis
    named = by_rows or (by_columns and _OTHER[by_columns])
    if named and row_axis not in (None, named):
        axis, name = ("rows", row_name) if by_rows else ("columns", column_name)
        raise ValueError(
            f"The {axis} of counts are named {quoted(name)}, but row_axis is {row_axis!r}. "
            f"Pass row_axis={named!r}, or rename the axis."
        )
    return named or row_axis
