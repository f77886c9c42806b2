"""A delimited file as a grid of text. Nothing is guessed: the flags say how it was saved."""

import csv
import io
import lzma
import re
import sys
import zipfile
from argparse import Namespace
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from .._core.messages import quoted
from .flags import Refusal

_MOST_COLUMNS = 5000
_HEAD_BYTES, _HEAD_LINES = 2**16, 50
_SEPARATORS = {",": '","', ";": '";"', "\t": "tab", "|": '"|"'}
# The first bytes of what is no text, for saying so.
_OTHER_FILES = {
    b"PK\x03\x04": "a workbook or an archive. Save it as CSV, or end an archive’s name in .zip",
    b"\xd0\xcf\x11\xe0": "a workbook. Save the sheet as CSV",
    b"PAR1": "Parquet. Pass it as a file whose name ends in .parquet",
    b"\x1f\x8b": "compressed. Pass it as a file whose name ends in .gz, or unpack it",
}


class TextFile:
    """`header` and `columns`, with a row for each line that holds anything."""

    def __init__(self, given: Namespace, wanted: list[str]) -> None:
        self._given, self._wanted = given, wanted
        path = None if given.file in (None, "-") else Path(given.file)
        self._separator = _separator(given.sep, path)
        self._data = _trimmed(self._as_utf8(_unpacked(path)), given.skip_last)
        grid = _without_empty_rows(self._parsed())
        if not len(grid):
            raise Refusal("The file is empty.")
        self.header: list[str] = [column[0].as_py().strip() for column in grid.columns]
        self.columns: list[Any] = grid.slice(1).columns
        last = grid.columns[-1][-1].as_py()
        if "\n" in last and not self._data[-100:].rstrip().endswith(b'"'):
            raise Refusal(f"A quotation mark before {quoted(last)} is never closed.")

    def _as_utf8(self, data: bytes) -> bytes:
        for start, what in _OTHER_FILES.items():
            if data.startswith(start):
                raise Refusal(f"The file is {what}.")
        encoding = self._given.encoding
        try:
            return data if encoding == "utf-8" else data.decode(encoding).encode()
        except LookupError:
            raise Refusal(f"--encoding {encoding} is unknown. Try cp1252 or utf-16.") from None
        except UnicodeError:
            raise Refusal(f"The file is not in {encoding}. Pass another --encoding.") from None

    def _parsed(self) -> Any:
        """The header is read as a row, so that every cell stays the text that it is."""
        as_text = dict.fromkeys(map("f{}".format, range(_MOST_COLUMNS)), pa.string())
        try:
            grid = arrow_csv.read_csv(
                pa.BufferReader(self._data),
                arrow_csv.ReadOptions(
                    skip_rows=self._given.skip, autogenerate_column_names=True, block_size=2**22
                ),
                arrow_csv.ParseOptions(
                    delimiter=self._separator, newlines_in_values=b'"' in self._data
                ),
                arrow_csv.ConvertOptions(column_types=as_text),
            )
        except pa.ArrowInvalid as error:
            raise Refusal(self._why_unread(str(error))) from None
        if grid.num_columns > _MOST_COLUMNS:
            raise Refusal(f"The file has over {_MOST_COLUMNS:,} columns. Save it as Parquet.")
        return grid

    def _why_unread(self, error: str) -> str:
        if "invalid UTF8" in error and b"\0" not in self._data[:_HEAD_BYTES]:
            return "The file is not in UTF-8. Pass its --encoding, such as --encoding cp1252."
        if advice := self.advice():
            return advice
        _, is_ragged, rest = error.partition("Expected ")
        if not is_ragged:
            return "The file is empty." if "Empty CSV" in error else f"The file is no CSV: {error}"
        widths, _, line = rest.partition(": ")
        expected, found = map(int, widths.split(" columns, got "))
        if found > expected:
            fix = f"Quote any value that holds a {self._separator!r}, or save with another --sep."
        elif self._is_near_end(line):
            fix = "For notes below the table, pass --skip-last with their number of lines."
        else:
            fix = "Complete the line, or remove it."
        return f"The line {quoted(line)} has {found} columns, and the header has {expected}. {fix}"

    def _is_near_end(self, line: str) -> bool:
        return any(
            each.startswith(line[:40].encode()) for each in self._data[-2000:].splitlines()[-5:]
        )

    def line_of(self, row: int) -> int:
        """Where an editor shows a row, for a message. Empty lines and titles count there."""
        text = io.TextIOWrapper(io.BytesIO(self._data), "utf-8-sig", "replace", newline="")
        lines = csv.reader(islice(text, self._given.skip, None), delimiter=self._separator)
        filled = (lines.line_num for cells in lines if "".join(cells).strip())
        return self._given.skip + next(islice(filled, row + 1, None))

    def advice(self) -> str | None:
        """The flags with which the start of the file would be a table, if they are other ones."""
        head = self._data[:_HEAD_BYTES]
        if b"\0" in head:
            return "The file is not in UTF-8. If it is UTF-16, pass --encoding utf-16."
        lines = head.decode("utf-8-sig", "replace").splitlines()[:_HEAD_LINES]
        skips = {
            separator: self._header_line([_cells(line, separator) for line in lines])
            for separator in dict.fromkeys([self._separator, *_SEPARATORS])
        }
        separator, skip = min(skips.items(), key=lambda found: found[1])
        if skip == len(lines):
            return None
        causes, flags = [], []
        if separator != self._separator:
            causes.append(f"columns are separated by {quoted(separator)}")
            flags.append(f"--sep {_SEPARATORS[separator]}")
        if skip < self._given.skip or any(map(str.strip, lines[self._given.skip : skip])):
            causes.append(f"header is on line {skip + 1}")
            flags.append(f"--skip {skip}")
        return f"The file’s {' and its '.join(causes)}. Pass {' '.join(flags)}." if flags else None

    def _header_line(self, rows: list[list[str]]) -> int:
        found = (at for at, row in enumerate(rows) if self._is_header(row, rows[at:]))
        return next(found, len(rows))

    def _is_header(self, row: list[str], below: list[list[str]]) -> bool:
        if self._wanted:
            return self._wanted[0] in row
        filled = [each for each in below if any(each)]
        return sum(map(bool, row)) > 1 and all(len(each) == len(row) for each in filled[:3])


def _cells(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator), [])]


def _separator(given: str | None, path: Path | None) -> str:
    if given is None:
        return "\t" if path and {".tsv", ".tab"} & set(map(str.lower, path.suffixes)) else ","
    separator = {"tab": "\t", "\\t": "\t", "space": " "}.get(given, given)
    if len(separator) != 1 or not separator.isascii():
        raise Refusal(f"--sep is one character, or tab, but it is {quoted(given)}.")
    return separator


def _unpacked(path: Path | None) -> bytes:
    """By the suffix. Arrow itself unpacks .gz, .bz2, .zst and .lz4."""
    if path is None:
        return sys.stdin.buffer.read()
    data, suffix = path.read_bytes(), path.suffix.lower()
    if suffix == ".xz":
        return lzma.decompress(data)
    if suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if not name.startswith("__MACOSX/")]
            if len(files := [name for name in names if not name.endswith("/")]) != 1:
                raise Refusal(f"The archive holds {len(files)} files. Unpack the one to read.")
            return archive.read(files[0])
    codec = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".lz4": "lz4"}.get(suffix)
    return pa.input_stream(pa.py_buffer(data), codec).read() if codec else data


def _trimmed(data: bytes, last_lines: int) -> bytes:
    """With lines of spaces made empty, and without the last lines."""
    data = re.sub(rb"\n +(?=\r?\n|\Z)", b"\n", data) if b" " in data else data
    return data.rstrip(b"\r\n").rsplit(b"\n", last_lines)[0] + b"\n" if last_lines else data


def _without_empty_rows(grid: Any) -> Any:
    """Spreadsheets save an empty row as separators alone."""
    is_empty = None
    for column in grid.columns:
        is_blank = pc.or_(pc.equal(column, ""), pc.ascii_is_space(column))
        is_empty = is_blank if is_empty is None else pc.and_(is_empty, is_blank)
        if not pc.any(is_empty).as_py():
            return grid
    return grid.filter(pc.invert(is_empty))
