"""Labels by index value, as users hold them, and as the CSV file that keeps them."""

import codecs
import csv
import io
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._core.chunks import Array
from .._core.messages import listed, quoted
from .classes import Classes, label_index
from .codes import plain_label
from .predictions import Origin

DUPLICATES = (
    "The index has {} more than once, so it cannot say which row a correction is for. Build the "
    "model from data with a unique index, as after reset_index(drop=True)."
)
_AS_TEXT = "pd.read_csv turns text such as NA and 007 into other values. Pass the file’s path."
# A spreadsheet would run it as a formula, or turn it into a number, a date or a truth value.
_UNSAFE = re.compile(
    r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20']|[\t\r]|[\d\s.,:/%$+\-eE]*\d[\s.%]*$|(?i:true|false)$"
)


def caller_index(origin: Origin) -> pd.Index:
    return pd.RangeIndex(origin.length) if origin.index is None else origin.index


def read_corrections(given: Any, origin: Origin, classes: Classes, name: str) -> dict[int, Any]:
    """The label for each of some positions among the caller's rows."""
    index = caller_index(origin)
    keys, labels, is_marked = _columns(given, index, classes, name)
    if not labels:
        return {}
    codes = _places(classes.index, labels, is_marked, name)
    for label in (labels[place] for place in np.flatnonzero(codes < 0)):
        if _is_missing(label) or label == "":
            raise ValueError(f"{name} has a missing label. Leave its row out. {_AS_TEXT}")
        classes.code(label, name)
    positions = _positions(index, keys, is_marked, name).tolist()
    found: dict[int, Any] = {}
    for position, code in zip(positions, codes.tolist(), strict=True):
        if found.setdefault(position, classes.values[code]) != classes.values[code]:
            raise ValueError(f"{name} has two labels for {quoted(index_value(index, position))}.")
    return found


def index_value(index: pd.Index, position: int) -> Any:
    return index[position : position + 1].tolist()[0]


def as_csv(corrections: pd.Series) -> str:
    """A column for each level of the index, and then the label."""
    index, file = corrections.index, io.StringIO()
    levels = [index.get_level_values(level) for level in range(index.nlevels)]
    names = ["index" if name is None else name for name in index.names]
    rows = [[*names, "label"], *zip(*levels, corrections, strict=True)]
    csv.writer(file).writerows(map(_field, row) for row in rows)
    # The mark at the start tells Excel that this is UTF-8, and us that apostrophes were added.
    return f"\ufeff{file.getvalue()}"


def _field(value: Any) -> str:
    if _is_missing(value):
        return ""
    if isinstance(value, int | float | np.number | np.bool_ | pd.Timestamp):
        return str(value)
    return f"'{value}" if _UNSAFE.match(str(value)) else str(value)


def _is_missing(value: Any) -> bool:
    return value is None or value is pd.NA or bool(value != value)


def _columns(
    given: Any, index: pd.Index, classes: Classes, name: str
) -> tuple[list[list[Any]], list[Any], bool | None]:
    """The index values by level, the labels, and whether unsafe text has an apostrophe.

    Of a frame, which may have been read from either kind of file, that is not known.
    """
    is_marked: bool | None = None if isinstance(given, pd.DataFrame) else False
    levels = index.nlevels
    rows: list[Any]
    if isinstance(given, str | os.PathLike):
        content = Path(given).read_bytes()
        is_marked = content.startswith(codecs.BOM_UTF8)
        lines = csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""))
        header, rows = next(lines, []), list(filter(None, lines))
        if {len(header), *map(len, rows)} != {levels + 1}:
            raise ValueError(_wrong_width(f"The file’s header is {listed(header)}", levels))
        if _is_a_correction(header, index, classes):
            raise ValueError(
                f"The file has no header: its first line is {listed(header)}. Add one."
            )
    elif isinstance(given, pd.DataFrame):
        has_index = given.index.nlevels + given.shape[1] == levels + 1
        if (given.shape[1] != levels + 1 and not has_index) or "actual" in given.columns[:1]:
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
    *keys, labels = ([row[place] for row in rows] for place in range(levels + 1))
    return keys, labels, is_marked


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


def _positions(index: pd.Index, keys: list[list[Any]], is_marked: bool | None, name: str) -> Array:
    levels = [index.get_level_values(level) for level in range(index.nlevels)]
    rows, wanted = [], []
    for level, own in zip(levels, keys, strict=True):
        codes, known = (None, level) if level.is_unique else level.factorize(use_na_sentinel=False)
        rows.append(np.arange(len(level)) if codes is None else codes)
        wanted.append(_places(known, own, is_marked, name))
    likely = np.flatnonzero(np.isin(rows[0], wanted[0]))
    held: dict[tuple[int, ...], list[int]] = {}
    for position, *codes in zip(
        likely.tolist(), *(each[likely].tolist() for each in rows), strict=True
    ):
        held.setdefault(tuple(codes), []).append(position)
    positions = []
    for place, key in enumerate(zip(*(each.tolist() for each in wanted), strict=True)):
        if len(found := held.get(key, [])) != 1:
            value = tuple(own[place] for own in keys) if len(keys) > 1 else keys[0][place]
            if found:
                raise ValueError(DUPLICATES.format(quoted(value)))
            advice = f" {_AS_TEXT}" * any(_is_missing(own[place]) for own in keys)
            raise ValueError(
                f"{name} names {quoted(value)}, which is not in the index "
                f"{listed(index[:4].tolist(), 3)}.{advice}"
            )
        positions += found
    return np.array(positions)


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
