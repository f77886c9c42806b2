"""Rows and columns of accuracies or error rates, which other tools print beside the counts."""

import re
from typing import Any

import numpy as np

from ..._core.chunks import Array
from ..._core.messages import quoted
from ..weights import are_whole
from .margins import names_a_margin
from .sheet import Sheet, rounding_error

_NAME = re.compile(
    r"(?i)((class|overall|user|producer|omission|commission|percent|%)(['’]?s)?[ _.]?)?"
    r"(acc(uracy)?|err(or)?s?([ _.]rate)?|rate|recall|precision|sensitivity|specificity"
    r"|f1([ _-]score)?|ppv|tpr|fnr|fdr|%|(?<=[t%] )correct)( ?\(?%\)?)?"
)


def names_a_rate(label: Any) -> bool:
    return isinstance(label, str) and bool(_NAME.fullmatch(label.strip()))


def without_rates(sheet: Sheet, labels: list[Any]) -> Sheet:
    """A line that `labels` names is a class, whatever it holds."""
    columns, rows = _rate_columns(sheet, labels), _rate_columns(sheet.transposed(), labels)
    names = [sheet.columns.labels[n] for n in columns] + [sheet.rows.labels[n] for n in rows]
    for place in reversed(columns):
        sheet = sheet.without_column(place)
    for place in reversed(rows):
        sheet = sheet.without_row(place)
    if not names:
        return sheet
    shown = ", ".join(map(quoted, dict.fromkeys(names)))
    return sheet.noting(
        f"Left out as rates, not counts: {shown}. To keep a class, list it in labels."
    )


def _rate_columns(sheet: Sheet, labels: list[Any]) -> list[int]:
    """The places of those among the last columns that hold rates."""
    found: list[int] = []
    for place in range(len(sheet.columns.labels) - 1, 0, -1):
        name = sheet.columns.labels[place]
        if not isinstance(name, str) or name in labels:
            break
        if _holds_rates(sheet, place):
            found.insert(0, place)
        elif not names_a_margin(name):
            break
    return found


def _holds_rates(sheet: Sheet, place: int) -> bool:
    name = sheet.columns.labels[place]
    is_shared = name in sheet.rows.labels
    # "error" is also a common class, and a common answer where a model fails.
    is_named = names_a_rate(name) and name.strip().casefold() not in ("error", "errors")
    if is_named and not is_shared:
        return True
    rows, hits, totals = _hits_before(sheet, place)
    values = sheet.column(place)[rows]
    if not len(values):
        return False
    if np.isnan(values).all():
        return is_named
    if not values.any():
        return names_a_rate(name) and not is_shared and np.array_equal(hits, totals)
    # Counts can match a rate by chance. Fractions among whole numbers are no counts.
    stands_out = are_whole(totals) and not are_whole(values)
    return (is_named or stands_out) and _are_shares(values, hits / totals)


def _are_shares(values: Array, recall: Array) -> bool:
    """Whether they are the recalls or the error rates, as fractions or percentages."""
    error = 0.5 if are_whole(values) else rounding_error(values) + 1e-6
    scales = (100,) if are_whole(values) else (1, 100)
    readings = (scale * rates for scale in scales for rates in (recall, 1 - recall))
    return any(np.allclose(values, rates, rtol=0, atol=error) for rates in readings)


def _hits_before(sheet: Sheet, end: int) -> tuple[Array, Array, Array]:
    """The rows of the classes that have counts left of a column, their hits and their totals."""
    places = {
        label: place
        for place, label in enumerate(sheet.columns.labels[:end])
        if not names_a_margin(label)
    }
    rows = np.flatnonzero([label in places for label in sheet.rows.labels])
    if not len(rows):
        return rows, np.empty(0), np.empty(0)
    cells = sheet.cells.tocsr()
    hits = cells[rows, [places[sheet.rows.labels[row]] for row in rows]]
    totals = cells[:, list(places.values())].sum(axis=1)[rows]
    has_counts = totals > 0
    return rows[has_counts], hits[has_counts], totals[has_counts]
