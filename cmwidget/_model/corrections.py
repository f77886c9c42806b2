"""Other truths for some rows. The caller's data, and the source that was read from it, stay."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .._core.chunks import Array, recode
from .._core.messages import quoted
from .._read.classes import label_index
from .._read.corrections import DUPLICATES, caller_index, index_value, read_corrections
from .._read.predictions import Origin, Predictions
from .._sources.same_rows import are_same
from .._sources.source import Source

# A label for each of some positions among the caller's rows. None takes a correction back.
Labels = Mapping[int, Any]


@dataclass(frozen=True, eq=False)
class Corrections:
    """A label that is the given one confirms it."""

    # Only the truth and the index of the rows that they were made on.
    rows: Predictions
    labels: Labels = field(default_factory=dict)
    # What would undo each step, the latest last.
    undoing: tuple[Labels, ...] = ()
    # Counts every step, also those back.
    stamp: int = 0

    @classmethod
    def on(cls, source: Source) -> "Corrections":
        rows = rows_of(source)
        origin = Origin(rows.origin.length, rows.origin.index)
        return cls(Predictions(rows.classes, rows.actual, origin, positions=rows.positions))

    def after(self, step: Labels) -> "Corrections":
        back = {row: old for row, new in step.items() if (old := self.labels.get(row)) != new}
        return self._with(step, (*self.undoing, back)) if back else self

    def replaced(self, labels: Labels) -> "Corrections":
        return self.after({**dict.fromkeys(self.labels), **labels})

    def undone(self) -> "Corrections":
        return self._with(self.undoing[-1], self.undoing[:-1]) if self.undoing else self

    def _with(self, step: Labels, undoing: tuple[Labels, ...]) -> "Corrections":
        labels = {row: label for row, label in {**self.labels, **step}.items() if label is not None}
        return Corrections(self.rows, labels, undoing, self.stamp + 1)

    @cached_property
    def series(self) -> pd.Series:
        positions = sorted(self.labels)
        labels = [self.labels[position] for position in positions]
        values = label_index(labels) if labels else self.rows.classes.index[:0]
        index = caller_index(self.rows.origin).take(np.array(positions, int))
        return pd.Series(values.array, index, name="label")

    def fits(self, source: Source) -> bool:
        """On the same rows, whose truth may since have been given these very corrections."""

        def compare() -> bool:
            own, other = self.rows, source.predictions
            if other is None or source.why_not_row_by_row or len(own) != len(other):
                return False
            same_index = caller_index(own.origin).equals(caller_index(other.origin))
            if not same_index or not are_same(own.positions, other.positions):
                return False
            differs = own.actual != recode(other.actual, own.classes.recoding(other.classes.values))
            differs[self.among(source)[0]] = False
            return not differs.any()

        return source.keep("fits", self, compare, most=8)

    def among(self, source: Source) -> tuple[Array, Array]:
        """The places of these rows in a source, and their labels' codes there."""
        return source.keep("corrected rows", self, lambda: _among(rows_of(source), self.labels))

    def changes(self, source: Source) -> tuple[Array, Array]:
        """The same, without the labels that are only confirmed."""
        places, codes = self.among(source)
        differs = rows_of(source).actual[places] != codes
        return places[differs], codes[differs]

    def applied(self, source: Source) -> Source:
        places, codes = self.changes(source)
        if not len(places):
            return source
        key = places.tobytes(), codes.tobytes()
        return source.keep("relabelled", key, lambda: source.relabelled(places, codes), most=1)


def rows_of(source: Source) -> Predictions:
    if why := source.why_not_row_by_row:
        raise ValueError(why)
    assert source.predictions is not None
    return source.predictions


def _among(rows: Predictions, labels: Labels) -> tuple[Array, Array]:
    """Without labels that these rows have no class for, and rows that are not among them."""
    positions = np.fromiter(labels, int, len(labels))
    codes = rows.classes.recoding(list(labels.values()))[:-1]
    places = positions
    if rows.positions is not None:
        places = np.flatnonzero(np.isin(rows.positions, positions))
        codes = codes[pd.Index(positions).get_indexer(rows.positions[places])]
    is_known = codes < len(rows.classes)
    return places[is_known], codes[is_known]


def read_labels(given: Any, source: Source, argument: str) -> Labels:
    rows = rows_of(source)
    labels = read_corrections(given, rows.origin, rows.classes, argument)
    if rows.left_out and rows.positions is not None:
        for position in np.setdiff1d(np.fromiter(labels, int), rows.positions)[:1]:
            value = quoted(index_value(caller_index(rows.origin), position))
            raise ValueError(
                f"{argument} names {value}, which has no truth and was left out. Give it one in "
                "y_true, and build the model again."
            )
    return labels


def why_index_is_unfit(source: Source) -> str | None:
    index = caller_index(rows_of(source).origin)
    if index.is_unique:
        return None
    return DUPLICATES.format(quoted(index_value(index, int(index.duplicated().argmax()))))
