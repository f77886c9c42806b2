"""Parquet paths as a DuckDB relation over a fixed set of files."""

import glob
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from pathlib import PurePath
from typing import Any

import pandas as pd

from .parquet_paths import files_at, is_remote
from .running import EngineError, reporting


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
