"""A table of counts with some cells changed, to see what the metrics then do."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from .._core.messages import quoted
from .._core.sentinels import ABSTAINED
from .._count.tables import gather
from .counted import Counted
from .source import Source

# By actual and predicted label.
Edits = Mapping[tuple[Any, Any], float]


class Edited(Counted):
    """It keeps the table as it was given, so that every edit can be taken back."""

    original: Counted
    edits: Edits
    # Each edited cell's two codes, and the count that it had.
    replaced: list[list[float]]


def edits_in(source: Source) -> Edits:
    return source.edits if isinstance(source, Edited) else {}


def why_not_editable(source: Source) -> str | None:
    if not isinstance(source, Counted) or source.unit.has_background:
        return "Only a table from from_counts can be edited. These counts follow from their rows."
    table = source.table(None)
    if table.has("resized") or table.has("square"):
        return "These cells are shares or sums of weights, so they cannot be edited as counts."
    return None


def with_edits(source: Source, given: Any) -> Source:
    """The table as it was first given, with these cells in place of its own."""
    if not isinstance(given, Mapping):
        raise TypeError(f"edited_counts is {{(actual, predicted): count}}, not {quoted(given)}.")
    original = source.original if isinstance(source, Edited) else source
    if not given:
        return original
    if reason := why_not_editable(original):
        raise ValueError(reason)
    assert isinstance(original, Counted)
    table, labels = original.table(None), (*original.classes.values, ABSTAINED)
    counts, edits, replaced = table.counts[:, 0].copy(), {}, []
    cells = {_cell(original, cell): _count(original, count) for cell, count in given.items()}
    for (actual, predicted), count in cells.items():
        place = (table.actual == actual) & (table.predicted == predicted)
        if (was := float(counts[place].sum())) != count:
            edits[labels[actual], labels[predicted]] = count
            replaced.append([actual, predicted, was])
        counts[place] = 0
    if not edits:
        return original
    actual, predicted = np.array(list(cells)).T
    counts = np.append(counts, np.array(list(cells.values()), float))
    if not 0 < counts.sum() < 2**53:
        raise ValueError("The counts must add up to more than 0, and to less than 2**53.")
    filled = counts > 0
    axes = np.append(table.actual, actual)[filled], np.append(table.predicted, predicted)[filled]
    changed = gather(table.size, *axes, {"count": counts[filled, None]})
    edited = Edited(original.classes, changed, original.left_out, original.weight_kind)
    edited.original, edited.edits, edited.given = original, edits, original.given
    edited.replaced = replaced
    return edited


def _cell(source: Source, cell: Any) -> tuple[int, int]:
    if not isinstance(cell, tuple) or len(cell) != 2:
        raise TypeError(f"A cell is (actual, predicted), but edited_counts has {quoted(cell)}.")
    classes, (actual, predicted) = source.classes, cell
    column = len(classes) if predicted is ABSTAINED else classes.code(predicted, "edited_counts")
    return classes.code(actual, "edited_counts"), column


def _count(source: Source, count: Any) -> float:
    """Fractions only in a table that has some."""
    is_number = isinstance(count, Real) and not isinstance(count, bool)
    if not is_number or not 0 <= count < np.inf or (source.whole and count % 1):
        kind = "a whole number" if source.whole else "a number"
        raise ValueError(f"A count is {kind} that is 0 or more, and {quoted(count)} is not.")
    return int(count) if source.whole else float(count)
