"""The files that a path, a folder or a pattern stands for."""

import glob
import os
from fnmatch import fnmatch
from pathlib import PurePath
from typing import Any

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
