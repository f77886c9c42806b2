"""Parquet paths as a DuckDB relation."""

import os
from typing import Any

from .running import reporting


def with_paths_read(frame: Any) -> Any:
    return read_parquet(frame) if isinstance(frame, str | os.PathLike | list | tuple) else frame


def read_parquet(paths: Any) -> Any:
    try:
        import duckdb
    except ImportError:
        raise ImportError("A Parquet path needs DuckDB: pip install duckdb pyarrow") from None

    files = [
        os.path.expanduser(path) for path in (paths if isinstance(paths, list | tuple) else [paths])
    ]
    files = [
        os.path.join(path, "**", "*.parquet") if os.path.isdir(path) else path for path in files
    ]
    connection = duckdb.connect()
    connection.execute("SET enable_progress_bar = false")
    with reporting():
        # By name, so that files whose columns differ in order or in width are read rightly.
        return connection.read_parquet(files, union_by_name=True)
