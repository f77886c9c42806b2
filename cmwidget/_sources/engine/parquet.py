"""Parquet paths as a DuckDB relation over a fixed set of files."""

import glob
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatch
from itertools import groupby
from operator import itemgetter
from pathlib import PurePath
from typing import Any

import pandas as pd

from .running import EngineError, reporting

_SUFFIXES = (".parquet", ".parq", ".pq")
_OTHER_READERS = {
    ".csv": "read_csv({!r})",
    ".txt": "read_csv({!r})",
    ".tsv": "read_table({!r})",
    ".json": "read_json({!r})",
    ".jsonl": "read_json({!r}, lines=True)",
    ".ndjson": "read_json({!r}, lines=True)",
    ".xlsx": "read_excel({!r})",
    ".xls": "read_excel({!r})",
    ".feather": "read_feather({!r})",
    ".arrow": "read_feather({!r})",
}


@dataclass(frozen=True, eq=False)
class OpenFiles:
    # A relation of DuckDB 1.3 or 1.4 does not keep its own connection open.
    connection: Any = None
    # The size and time of each local file when it was opened.
    stamps: Mapping[str, tuple[int, int] | None] = field(default_factory=dict)

    def check_unchanged(self) -> None:
        for file, stamp in self.stamps.items():
            if _stamp(file) != stamp:
                raise EngineError(f"{file} was changed or removed. Build the model again.")


def with_paths_read(frame: Any, arguments: list[Any]) -> tuple[Any, OpenFiles]:
    """The frame, and the files behind it if it was given as paths.

    Every file must have the columns that `arguments` name.
    """
    if not isinstance(frame, str | os.PathLike | list | tuple):
        return frame, OpenFiles()
    connection = _connect()
    paths = frame if isinstance(frame, list | tuple) else [frame]
    files = [file for path in paths for file in files_at(path, connection)]
    stamps = {file: _stamp(file) for file in files if not is_remote(file)}
    # DuckDB takes every path for a pattern.
    patterns = [file if is_remote(file) else glob.escape(file) for file in files]
    with reporting():
        columns = _columns_by_file(patterns, connection)
    _check_columns(columns, _names_in(arguments))
    with reporting():
        # By name, so that files whose columns differ in order or in width are read rightly.
        relation = connection.read_parquet(
            patterns, union_by_name=True, hive_partitioning=_are_partitions(columns)
        )
    return relation, OpenFiles(connection, stamps)


def _connect() -> Any:
    try:
        import duckdb
    except ImportError:
        raise ImportError("A Parquet path needs DuckDB: pip install duckdb pyarrow") from None

    connection = duckdb.connect()
    connection.execute("SET enable_progress_bar = false")
    return connection


def _columns_by_file(patterns: list[str], connection: Any) -> dict[str, set[str]]:
    """In lower case, since DuckDB matches names so."""
    query = "SELECT file_name, lower(name), coalesce(num_children, 0) FROM parquet_schema(?)"
    fields = connection.execute(query, [patterns]).fetchall()
    return {file: set(_outer_names(own)) for file, own in groupby(fields, itemgetter(0))}


def _outer_names(fields: Iterable[tuple[str, str, int]]) -> Iterator[str]:
    """A schema lists its root, and then each column followed by what is nested in it."""
    _, *columns = fields
    nested = 0
    for _, name, children in columns:
        if nested:
            nested -= 1
        else:
            yield name
        nested += children


def _names_in(argument: Any) -> Iterator[str]:
    if isinstance(argument, str):
        yield argument
    elif isinstance(argument, Mapping | list | tuple | pd.Index):
        for each in argument.values() if isinstance(argument, Mapping) else argument:
            yield from _names_in(each)


def _check_columns(columns: dict[str, set[str]], needed: Iterable[str]) -> None:
    for name in needed:
        lacking = [file for file, own in columns.items() if name.lower() not in own]
        if 0 < len(lacking) < len(columns):
            raise ValueError(
                f"The column {name!r} is missing from {len(lacking):,} of the {len(columns):,} "
                f"files, such as {lacking[0]!r}. Pass only the files that have it."
            )


def _are_partitions(columns: dict[str, set[str]]) -> bool:
    """Whether folders such as region=north add columns. They never replace a file's own."""
    keys, *others = {
        frozenset(part.split("=")[0].lower() for part in PurePath(file).parent.parts if "=" in part)
        for file in columns
    }
    return bool(keys) and not others and not any(keys & own for own in columns.values())


def _stamp(file: str) -> tuple[int, int] | None:
    try:
        status = os.stat(file)
    except FileNotFoundError:
        return None
    return status.st_size, status.st_mtime_ns


def is_remote(path: str) -> bool:
    return "://" in path


def files_at(given: Any, connection: Any) -> list[str]:
    path = os.path.expanduser(given)
    if os.path.isfile(path):
        files = [path]
    elif os.path.isdir(path):
        _check_has_no_log(path)
        inside = _matches(os.path.join(glob.escape(path), "**", "*"), connection)
        files = [file for file in inside if file.casefold().endswith(_SUFFIXES)]
    else:
        files = _matches(path, connection)
    _check_format(files[0] if files else path)
    if not files:
        raise EngineError(f"No Parquet file is at {path!r}.")
    # In full, since the working directory may change.
    return [file if is_remote(file) else os.path.abspath(file) for file in files]


def _matches(pattern: str, connection: Any) -> list[str]:
    if is_remote(pattern):
        with reporting():
            rows = connection.execute("SELECT file FROM glob(?)", [pattern]).fetchall()
        found = [file for (file,) in rows]
    else:
        found = list(filter(os.path.isfile, glob.glob(pattern, recursive=True)))
    spelled_out = _hidden_parts(pattern)
    return sorted(
        file
        for file in found
        if all(any(fnmatch(part, own) for own in spelled_out) for part in _hidden_parts(file))
    )


def _hidden_parts(path: str) -> list[str]:
    """Writers keep unfinished work and notes under such names. `_day=3` is a partition."""
    parts = PurePath(path).parts
    return [part for part in parts if part.startswith(("_", ".")) and "=" not in part]


def _check_has_no_log(folder: str) -> None:
    if os.path.isdir(os.path.join(folder, "_delta_log")):
        raise ValueError(
            f"{folder!r} is a Delta table, whose files also hold its deleted rows. "
            f"Pass polars.scan_delta({folder!r})."
        )


def _check_format(path: str) -> None:
    suffix = PurePath(path.casefold().removesuffix(".gz").removesuffix(".zip")).suffix
    if reader := _OTHER_READERS.get(suffix):
        raise ValueError(
            f"from_frame reads a path only as Parquet, but this is a {suffix} file. "
            f"Pass pandas.{reader.format(path)} in its place."
        )
