"""One label for each class. A file's reader parses the first column, but leaves the header text."""

import re
import unicodedata
from dataclasses import replace
from typing import Any

import pandas as pd

from ..._core.sentinels import ABSTAINED, OTHER
from ..codes import plain_label
from .sheet import Axis, Sheet

_NUMBER = re.compile(r"[-+]?([0-9]{1,18}|[0-9]*\.[0-9]+)([eE][-+][0-9]{1,2})?")
_BOOLEANS = {"true": True, "false": False}
_UNNAMED = re.compile(r"\s*|Unnamed: \d+|_duplicated_\d+")
# pandas reads these as missing in a first column, and as text in a header.
_READ_AS_MISSING = ("None", "NA", "N/A", "n/a", "null", "NULL")
# A saved file has an apostrophe before whatever a spreadsheet would run as a formula.
_GUARD = re.compile(r"^'(?=\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r])")


def is_missing(label: Any) -> bool:
    return pd.isna(label) is True


def is_blank(label: Any) -> bool:
    return bool(_UNNAMED.fullmatch(label)) if isinstance(label, str) else is_missing(label)


def meaning(label: Any) -> Any:
    """What a label is, however it was written: " 1", "1.0" and 1 are the same."""
    if not isinstance(label, str):
        return label
    text = label.strip()
    if _NUMBER.fullmatch(text):
        return int(text) if text.lstrip("+-").isdigit() else plain_label(float(text))
    return _BOOLEANS.get(text.casefold(), text)


def with_special_labels(sheet: Sheet) -> Sheet:
    """With None for each row that has no truth, and each column that has no prediction."""
    if OTHER in sheet.rows.labels:
        raise ValueError(
            "counts has OTHER, which hides the errors among the classes that it holds. "
            "Pass the matrix of the model without its focus."
        )
    rows, columns = _unguarded(sheet.rows, sheet.columns), _unguarded(sheet.columns, sheet.rows)
    actual = set(rows.labels)

    def abstains(label: Any) -> bool:
        is_spelled = isinstance(label, str) and label.strip(" ()").casefold() == "abstained"
        return label is ABSTAINED or (is_spelled and label not in actual)

    predicted = [None if abstains(label) else label for label in columns.labels]
    return replace(sheet, rows=rows, columns=replace(columns, labels=predicted))


def _unguarded(axis: Axis, other: Axis) -> Axis:
    words = [word for word in _READ_AS_MISSING if word in other.labels and word not in axis.labels]
    missing = words[0] if len(words) == 1 else None

    def read(label: Any) -> Any:
        if isinstance(label, str):
            return None if is_blank(label) and label not in other.labels else _GUARD.sub("", label)
        return missing if is_missing(label) else label

    return replace(axis, labels=list(map(read, axis.labels)))


def with_one_spelling(sheet: Sheet, labels: list[Any] | None) -> Sheet:
    """Both axes as `labels` spells the classes, or else as the axis that was parsed does."""
    axes = sorted((sheet.rows, sheet.columns), key=lambda axis: _is_all_text(axis.labels))
    first = _spelled_as(axes[0], labels or [])
    second = _spelled_as(axes[1], [*(labels or []), *first.labels])
    rows, columns = (first, second) if axes[0] is sheet.rows else (second, first)
    return replace(sheet, rows=rows, columns=columns)


def with_numbers_parsed(sheet: Sheet) -> Sheet:
    """For labels that are text only because a header, or a word such as "Total", made them so."""
    labels = [label for label in sheet.rows.labels + sheet.columns.labels if label is not None]
    if any(isinstance(meaning(label), str) or str(meaning(label)) != label for label in labels):
        return sheet
    rows, columns = (
        replace(axis, labels=list(map(meaning, axis.labels)))
        for axis in (sheet.rows, sheet.columns)
    )
    return replace(sheet, rows=rows, columns=columns)


def _is_all_text(labels: list[Any]) -> bool:
    return all(isinstance(label, str) for label in labels if label is not None)


def _folded(label: Any) -> Any:
    is_text = isinstance(label, str)
    return meaning(unicodedata.normalize("NFKC", label).casefold()) if is_text else label


def _spelled_as(axis: Axis, known: list[Any]) -> Axis:
    exact, own = set(known), set(axis.labels)
    # Two classes of one table, such as "1" and "01", are never made one.
    free = [label for label in reversed(known) if label not in own and label is not None]
    by_meaning = {_folded(label): label for label in free}
    is_parsed = not _is_all_text(known)

    def spelled(label: Any) -> Any:
        if label in exact:
            return label
        return by_meaning.get(_folded(label), meaning(label) if is_parsed else label)

    return replace(axis, labels=list(map(spelled, axis.labels)))
