"""Labels by index value, as users hold them, and as the CSV file that keeps them."""

import codecs
import csv
import io
import os
import re
from collections.abc import Callable, Iterable, Mapping
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._core.chunks import Array
from .._core.messages import listed, quoted, warn
from .classes import Classes, label_index
from .codes import plain_label
from .predictions import Origin, Predictions

DUPLICATES = (
    "The index has {} more than once, so it cannot say which row a correction is for. Build the "
    "model from data with a unique index, as after reset_index(drop=True)."
)
_GIVEN = "given"
_AS_TEXT = "pd.read_csv turns text such as NA and 007 into other values. Pass the file’s path."
# A spreadsheet would run it as a formula, or turn it into a number, a date or a truth value.
_UNSAFE = re.compile(
    r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20']|[\t\r]|[\d\s.,:/%$+\-eE]*\d[\s.%]*$|(?i:true|false)$"
)


def caller_index(origin: Origin) -> pd.Index:
    return pd.RangeIndex(origin.length) if origin.index is None else origin.index


class _Lines(NamedTuple):
    # By level of the index.
    keys: list[list[Any]]
    labels: list[Any]
    # What each label was before, where a file of ours says so.
    given: list[Any] | None
    # Whether unsafe text has an apostrophe. A frame may have been read from either kind of file.
    is_marked: bool | None


def read_corrections(corrections: Any, rows: Predictions, name: str) -> dict[int, Any]:
    """The label for each of some positions among the caller's rows."""
    index, classes = caller_index(rows.origin), rows.classes
    lines = _lines(corrections, index, classes, name)
    if not lines.labels:
        return {}
    codes = _places(classes.index, lines.labels, lines.is_marked, name)
    for label in (lines.labels[place] for place in np.flatnonzero(codes < 0)):
        if _is_missing(label) or label == "":
            raise ValueError(f"{name} has a missing label. Leave its row out. {_AS_TEXT}")
        classes.code(label, name)
    positions = _positions(index, lines, name)
    _check_absent(index, lines, positions, name, isinstance(corrections, Mapping))
    _check_given(rows, lines, positions, codes, name)
    found: dict[int, Any] = {}
    for position, code in zip(positions.tolist(), codes.tolist(), strict=True):
        if (
            position >= 0
            and found.setdefault(position, classes.values[code]) != classes.values[code]
        ):
            raise ValueError(f"{name} has two labels for {quoted(index_value(index, position))}.")
    return found


def _check_absent(
    index: pd.Index, lines: _Lines, positions: Array, name: str, is_typed: bool
) -> None:
    """Rows come and go between data sets, but a dict that names none of them has a slip."""
    absent = [_key(lines, place) for place in np.flatnonzero(positions < 0)]
    if not absent:
        return
    is_misread = any(
        _is_missing(own[at]) for own in lines.keys for at in np.flatnonzero(positions < 0)
    )
    if is_typed or is_misread or len(absent) == len(positions):
        raise ValueError(
            f"{name} names {quoted(absent[0])}, which is not in the index "
            f"{listed(index[:4].tolist(), 3)}.{f' {_AS_TEXT}' * is_misread}"
        )
    count = f"{len(absent):,} of the {len(positions):,} corrections"
    warn([f"{count} are for rows that are not here, and are passed over: {listed(absent, 3)}."])


def _check_given(
    rows: Predictions, lines: _Lines, positions: Array, codes: Array, name: str
) -> None:
    """A row that has neither its old label nor its new one may well be another row."""
    if lines.given is None:
        return
    given, truth = _places(rows.classes.index, lines.given, lines.is_marked, name), truth_of(rows)
    now = truth[positions]
    differs = (positions >= 0) & (given >= 0) & (now != given) & (now != codes)
    if not differs.any():
        return
    first = quoted(_key(lines, int(differs.argmax())))
    found = f"{differs.sum():,} of the corrected rows, such as {first}, had another label then"
    if is_by_position(rows.origin):
        raise ValueError(f"{found}. These rows go by position, so they must be in the same order.")
    warn([f"{found}. The corrections are applied all the same."])


def _key(lines: _Lines, place: Any) -> Any:
    key = tuple(own[place] for own in lines.keys)
    return key if len(key) > 1 else key[0]


def truth_of(rows: Predictions) -> Array:
    """The code of each of the caller's rows, or -1 for one that is not among these."""
    truth = np.full(rows.origin.length, -1, np.int32)
    truth[slice(None) if rows.positions is None else rows.positions] = rows.actual
    return truth


def is_by_position(origin: Origin) -> bool:
    return caller_index(origin).equals(pd.RangeIndex(origin.length))


def index_value(index: pd.Index, position: int) -> Any:
    return index[position : position + 1].tolist()[0]


def as_csv(names: Iterable[Any], rows: Iterable[Iterable[Any]], more: Iterable[Any] = ()) -> str:
    """Each row has the levels of the index, the label and the given one. `more` are ready lines."""
    header = [*("index" if name is None else name for name in names), "label", _GIVEN]
    file = io.StringIO()
    csv.writer(file).writerows([*(map(_field, row) for row in (header, *rows)), *more])
    # The mark at the start tells Excel that this is UTF-8, and us that apostrophes were added.
    return f"\ufeff{file.getvalue()}"


def write_corrections(path: Any, rows: list[tuple[Any, ...]], on: Predictions) -> None:
    """What the file already says of rows that are not here stays in it."""
    index, kept = caller_index(on.origin), []
    if Path(path).is_file() and Path(path).stat().st_size:
        lines = _lines(path, index, on.classes, "The file that is there")
        is_here = _positions(index, lines, "The file that is there") >= 0
        if not rows and is_here.any():
            raise ValueError(
                f"There are no corrections to save, and {quoted(os.fspath(path))} holds "
                f"{is_here.sum():,}. Assign its path to corrections to load them, or delete it."
            )
        written = {tuple(map(_field, row[:-2])) for row in rows}
        old = zip(*lines.keys, lines.labels, lines.given or [""] * len(is_here), strict=True)
        ready = (
            own if lines.is_marked else tuple(map(_field, own)) for own in compress(old, ~is_here)
        )
        kept = [line for line in ready if line[:-2] not in written]
    Path(path).write_bytes(as_csv(index.names, rows, kept).encode())


def _field(value: Any) -> str:
    if _is_missing(value):
        return ""
    if isinstance(value, int | float | np.number | np.bool_ | pd.Timestamp):
        return str(value)
    return f"'{value}" if _UNSAFE.match(str(value)) else str(value)


def _is_missing(value: Any) -> bool:
    return value is None or value is pd.NA or bool(value != value)


def _lines(given: Any, index: pd.Index, classes: Classes, name: str) -> _Lines:
    is_marked: bool | None = None if isinstance(given, pd.DataFrame) else False
    has_given = False
    levels = index.nlevels
    rows: list[Any]
    if isinstance(given, str | os.PathLike):
        content = Path(given).read_bytes()
        is_marked = content.startswith(codecs.BOM_UTF8)
        lines = csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""))
        header, rows = next(lines, []), list(filter(None, lines))
        has_given = header[levels + 1 :] == [_GIVEN]
        if {len(header), *map(len, rows)} != {levels + 1 + has_given}:
            raise ValueError(_wrong_width(f"{name} has the header {listed(header)}", levels))
        if _is_a_correction(header, index, classes):
            raise ValueError(
                f"The file has no header: its first line is {listed(header)}. Add one."
            )
    elif isinstance(given, pd.DataFrame):
        has_given = list(given.columns[-2:]) == ["label", _GIVEN]
        width = given.shape[1] - has_given
        has_index = given.index.nlevels + width == levels + 1
        if (width != levels + 1 and not has_index) or "actual" in given.columns[:1]:
            raise ValueError(_wrong_width(f"{name} has the columns {listed(given)}", levels))
        table = given.reset_index(allow_duplicates=True) if has_index else given
        rows = list(table.itertuples(index=False, name=None))
    elif isinstance(given, Mapping | pd.Series):
        rows = [
            (*key, label) if levels > 1 and isinstance(key, tuple) else (key, label)
            for key, label in given.items()
        ]
        if wrong := next((row[:-1] for row in rows if len(row) != levels + 1), None):
            raise ValueError(f"The index has {levels} levels, but {name} names {quoted(wrong)}.")
    else:
        raise TypeError(
            f"{name} takes {{index value: label}}, a Series or a CSV file’s path, not "
            f"{type(given).__name__}."
        )
    columns = [[row[place] for row in rows] for place in range(levels + 1 + has_given)]
    return _Lines(columns[:levels], columns[levels], columns[-1] if has_given else None, is_marked)


def _is_a_correction(line: list[str], index: pd.Index, classes: Classes) -> bool:
    if not all(line) or _places(classes.index, line[-1:], False, "")[0] < 0:
        return False
    levels = (index.unique(level) for level in range(index.nlevels))
    return all(
        _places(own, [key], False, "")[0] >= 0 for own, key in zip(levels, line, strict=False)
    )


def _wrong_width(found: str, levels: int) -> str:
    index = "the index" if levels == 1 else f"the {levels} levels of the index"
    return f'{found}. Corrections have {index} and one column of labels, as frame["suggested"] has.'


def _positions(index: pd.Index, lines: _Lines, name: str) -> Array:
    """-1 for an index value that is not there."""
    levels = [index.get_level_values(level) for level in range(index.nlevels)]
    rows, wanted = [], []
    for level, own in zip(levels, lines.keys, strict=True):
        codes, known = (None, level) if level.is_unique else level.factorize(use_na_sentinel=False)
        rows.append(np.arange(len(level)) if codes is None else codes)
        wanted.append(_places(known, own, lines.is_marked, name))
    likely = np.flatnonzero(np.isin(rows[0], wanted[0]))
    held: dict[tuple[int, ...], list[int]] = {}
    for position, *codes in zip(
        likely.tolist(), *(each[likely].tolist() for each in rows), strict=True
    ):
        held.setdefault(tuple(codes), []).append(position)
    positions = [
        held.get(key, [-1]) for key in zip(*(each.tolist() for each in wanted), strict=True)
    ]
    for place, found in enumerate(positions):
        if len(found) > 1:
            raise ValueError(DUPLICATES.format(quoted(_key(lines, place))))
    return np.array(positions, int).ravel()


def _places(known: pd.Index, values: list[Any], is_marked: bool | None, name: str) -> Array:
    """Where each value is among the known ones, or -1. It may have been through a text file."""
    if isinstance(known, pd.CategoricalIndex):
        known = pd.Index(np.asarray(known))
    if is_marked:
        values = [_unmarked(value) for value in values]
    if parse := _parser(known):
        return known.get_indexer(label_index([_parsed(parse, value) for value in values]))
    places = known.astype(object).get_indexer(pd.Index(values, dtype=object, tupleize_cols=False))
    if is_marked is None:
        for value in (values[place] for place in np.flatnonzero(places >= 0)):
            if (plain := _unmarked(value)) is not value and plain in known:
                raise ValueError(
                    f"{name} has {quoted(value)}, which may be {quoted(plain)}. {_AS_TEXT}"
                )
    if (places < 0).any():
        by_text = _by_spelling(known)
        for place in np.flatnonzero(places < 0):
            value = values[place]
            own = (value, _unmarked(value)) if isinstance(value, str) else (_as_read(value),)
            found = next((by_text[each] for each in own if each in by_text), [-1])
            if len(found) > 1:
                options = " or ".join(map(quoted, known[found[:3]]))
                raise ValueError(f"{name} has {quoted(value)}, which may be {options}. {_AS_TEXT}")
            places[place] = found[0]
    return places


def _unmarked(value: Any) -> Any:
    return (
        value[1:]
        if isinstance(value, str) and value[:1] == "'" and _UNSAFE.match(value[1:])
        else value
    )


def _parser(known: pd.Index) -> Callable[[str], Any] | None:
    kinds = {"M": pd.Timestamp, "m": pd.Timedelta, **dict.fromkeys("iuf", _number)}
    return kinds.get(known.dtype.kind)


def _number(text: str) -> Any:
    return int(text) if re.fullmatch(r"\s*[-+]?\d+\s*", text) else plain_label(float(text or "nan"))


def _parsed(parse: Callable[[str], Any], value: Any) -> Any:
    """Text that cannot be read stays as it is, and so matches nothing."""
    try:
        return parse(_unmarked(value)) if isinstance(value, str) else value
    except ValueError:
        return value


def _by_spelling(known: pd.Index) -> dict[Any, list[int]]:
    """The places of the values that are written so, or that pandas would read back so."""
    places: dict[Any, list[int]] = {}
    for place, value in enumerate(known.tolist()):
        text = "" if _is_missing(value) else str(value)
        for key in {text, _as_read(text)}:
            places.setdefault(key, []).append(place)
    return places


def _as_read(value: Any) -> Any:
    text = str(value)
    if text.casefold() in ("true", "false"):
        return text.casefold() == "true", "truth"
    read = _parsed(_number, text)
    return text if _is_missing(read) and isinstance(value, str) else read
