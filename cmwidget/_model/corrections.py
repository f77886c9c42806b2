"""Other truths for some rows. The caller's data, and the source that was read from it, stay."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from .._core.chunks import Array
from .._core.messages import quoted
from .._read.classes import label_index
from .._read.corrections import (
    DUPLICATES,
    caller_index,
    index_value,
    is_by_position,
    read_corrections,
    truth_of,
)
from .._read.predictions import Origin, Predictions
from .._sources.same_rows import are_same
from .._sources.source import Source

# A label for each of some values of the index. None takes a correction back.
Labels = Mapping[Any, Any]


@dataclass(frozen=True, eq=False)
class Corrections:
    """A label that is the given one confirms it. Those of rows that a source lacks lie dormant."""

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

    def rebased(self, source: Source) -> "Corrections":
        """With the truth that the same rows have now, so that taking one back cannot unfit them."""
        is_same = _index_of(self.rows).equals(_index_of(rows_of(source)))
        return replace(self, rows=self.on(source).rows) if is_same else self

    def after(self, step: Labels) -> "Corrections":
        back = {row: old for row, new in step.items() if (old := self.labels.get(row)) != new}
        return self._with(step, (*self.undoing, back)) if back else self

    def replaced(self, labels: Labels, source: Source) -> "Corrections":
        """In place of those for this source's rows."""
        here = compress(self.labels, self.positions(source) >= 0)
        return self.after({**dict.fromkeys(here), **labels})

    def undone(self) -> "Corrections":
        return self._with(self.undoing[-1], self.undoing[:-1]) if self.undoing else self

    def _with(self, step: Labels, undoing: tuple[Labels, ...]) -> "Corrections":
        labels = {row: label for row, label in {**self.labels, **step}.items() if label is not None}
        return Corrections(self.rows, labels, undoing, self.stamp + 1)

    def positions(self, source: Source) -> Array:
        """Of each label's row among the caller's, or -1."""
        index = _index_of(rows_of(source))
        return source.keep("corrected", self, lambda: _located(index, list(self.labels)), most=8)

    def series(self, source: Source) -> pd.Series:
        def make() -> pd.Series:
            rows, positions, every = (
                rows_of(source),
                self.positions(source),
                [*self.labels.values()],
            )
            order = np.argsort(positions)[np.count_nonzero(positions < 0) :]
            values = (
                label_index([every[at] for at in order]) if len(order) else rows.classes.index[:0]
            )
            return pd.Series(values.array, _index_of(rows).take(positions[order]), name="label")

        return source.keep("corrections", self, make, most=1)

    def lines(self, source: Source) -> list[tuple[Any, ...]]:
        """For a file: the index values, the label and the given one, also of rows that are gone."""
        rows, positions = rows_of(source), self.positions(source)
        given = np.where(positions < 0, -1, truth_of(rows)[positions]).tolist()
        values, has_levels = (*rows.classes.values, None), _index_of(rows).nlevels > 1
        lines = [
            (*(key if has_levels else [key]), label, values[code])
            for (key, label), code in zip(self.labels.items(), given, strict=True)
        ]
        return [lines[at] for at in np.argsort(positions % (rows.origin.length + 1), kind="stable")]

    def fits(self, source: Source) -> bool:
        """On the same rows, whose truth may since have been given these very corrections."""

        def compare() -> bool:
            if source.why_not_row_by_row:
                return False
            own, other = self.rows, rows_of(source)
            if (shared := _shared_rows(own, other)) is None:
                return False
            before, now = truth_of(own)[shared], truth_of(other)
            differs = before != own.classes.recoding(other.classes.values)[now]
            differs &= (shared >= 0) & (before >= 0) & (now >= 0)
            positions = self.positions(source)
            differs[positions[positions >= 0]] = False
            return not differs.any()

        return source.keep("fits", self, compare, most=8)

    def among(self, source: Source) -> tuple[Array, Array]:
        """The places of these rows in a source, and their labels' codes there."""

        def find() -> tuple[Array, Array]:
            rows, positions = rows_of(source), self.positions(source)
            codes = rows.classes.recoding(list(self.labels.values()))[:-1]
            is_known = (positions >= 0) & (codes < len(rows.classes))
            positions, codes = positions[is_known], codes[is_known]
            if rows.positions is None:
                return positions, codes
            places = np.flatnonzero(np.isin(rows.positions, positions))
            return places, codes[pd.Index(positions).get_indexer(rows.positions[places])]

        return source.keep("corrected rows", self, find)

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


def _index_of(rows: Predictions) -> pd.Index:
    return caller_index(rows.origin)


def keys_at(source: Source, positions: Iterable[int]) -> list[Any]:
    """Index values that a dict can find again, which one NaN for all allows."""

    def plain(key: Any) -> Any:
        if isinstance(key, tuple):
            return tuple(map(plain, key))
        return np.nan if isinstance(key, float) and key != key else key

    return list(map(plain, _index_of(rows_of(source)).take(np.fromiter(positions, int)).tolist()))


def _located(index: pd.Index, keys: list[Any]) -> Array:
    if not keys:
        return np.empty(0, int)
    wanted = pd.MultiIndex.from_tuples(keys) if index.nlevels > 1 else label_index(keys)
    if index.is_unique:
        return index.get_indexer(wanted)
    single = np.flatnonzero(~index.duplicated(keep=False))
    return np.append(single, -1)[index[single].get_indexer(wanted)]


def _shared_rows(own: Predictions, other: Predictions) -> Array | None:
    """The own position of each of the other's rows, or -1. None if they are another data set.

    An index can tell rows that are shuffled or filtered. Positions cannot.
    """
    index, other_index = _index_of(own), _index_of(other)
    if index.equals(other_index):
        return np.arange(len(index)) if are_same(own.positions, other.positions) else None
    are_named = own.origin.index is not None and other.origin.index is not None
    if not are_named or (is_by_position(own.origin) and is_by_position(other.origin)):
        return None
    if index.nlevels != other_index.nlevels or not index.is_unique:
        return None
    shared = index.get_indexer(other_index)
    return shared if 2 * np.count_nonzero(shared >= 0) >= min(len(index), len(shared)) else None


def read_labels(given: Any, source: Source, argument: str) -> Labels:
    rows = rows_of(source)
    labels = read_corrections(given, rows, argument)
    if rows.left_out and rows.positions is not None:
        for position in np.setdiff1d(np.fromiter(labels, int), rows.positions)[:1]:
            value = quoted(index_value(caller_index(rows.origin), position))
            raise ValueError(
                f"{argument} names {value}, which has no truth and was left out. Give it one in "
                "y_true, and build the model again."
            )
    return dict(zip(keys_at(source, labels), labels.values(), strict=True))


def why_index_is_unfit(source: Source) -> str | None:
    index = caller_index(rows_of(source).origin)
    if index.is_unique:
        return None
    return DUPLICATES.format(quoted(index_value(index, int(index.duplicated().argmax()))))
