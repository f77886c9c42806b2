"""Parquet files that are never loaded, each engine against its own hand-written histogram."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from tests.samples import fraud

from .measure import Limit, Ratio, Row, rows_text
from .opening import in_new_process

_FILE_ROWS = 10**7

# For each engine: how to start it, the frame that it is given, and the query to beat.
_ENGINES = {
    "DuckDB": (
        "import duckdb",
        "files",
        "duckdb.connect().execute('SELECT y, floor(p * 1000), count(*) FROM read_parquet(?) GROUP BY ALL', [files]).fetchall()",
    ),
    "Polars": (
        "import polars as pl",
        "pl.scan_parquet(files)",
        "pl.scan_parquet(files).group_by('y', (pl.col('p') * 1000).floor()).len().collect(engine='streaming')",
    ),
    **{
        name: (
            "import dask.dataframe as dd",
            frame,
            f"{frame}.assign(p=lambda rows: rows.p * 1000 // 1).groupby(['y', 'p']).size().compute()",
        )
        for name, frame in {
            "Dask, 10M to a partition": "dd.read_parquet(files)",
            "Dask, 1M to a partition": "dd.read_parquet(files, split_row_groups=True)",
        }.items()
    },
    "Spark": (
        "import os; os.environ['SPARK_LOCAL_IP'] = '127.0.0.1'; from pyspark.sql import SparkSession, functions as F; "
        "spark = SparkSession.builder.master('local[2]').config('spark.ui.enabled', False)"
        ".config('spark.ui.showConsoleProgress', False).getOrCreate()",
        "spark.read.parquet(*files)",
        "spark.read.parquet(*files).groupBy('y', F.floor(F.col('p') * 1000)).count().collect()",
    ),
}
_SCRIPT = """
import timeit
from benchmarks.memory import peak_megabytes
from cmwidget import ConfusionMatrixWidget
{start}
files = {files!r}
ours = min(timeit.repeat(lambda: ConfusionMatrixWidget.from_frame({frame}, 'y', y_score='p'), number=1, repeat=2))
peak = peak_megabytes()
print(ours, peak, min(timeit.repeat(lambda: {query}, number=1, repeat=2)))
"""


def out_of_memory() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        files = [str(Path(folder, f"{seed}.parquet")) for seed in range(20)]
        for seed, path in enumerate(files):
            truth, scores = fraud(_FILE_ROWS, 0.01, seed)
            table = pa.table({"y": truth.astype(np.int8), "p": scores})
            parquet.write_table(table, path, use_dictionary=["y"])
        for engine, (start, frame, query) in _ENGINES.items():
            for count in (2, 20) if engine == "DuckDB" else (20,):
                script = _SCRIPT.format(start=start, files=files[:count], frame=frame, query=query)
                seconds, peak, peer = in_new_process(script)
                rows = f"{rows_text(count * _FILE_ROWS)} rows on {engine}"
                yield Ratio(f"A widget of {rows}", seconds, "One histogram query", peer, 0.5)
                if engine != "Spark":
                    # Dask holds whole partitions, whose size is the user's choice.
                    most = None if engine.startswith("Dask") else 1000
                    yield Limit(f"Peak memory, {rows}", peak, "MB", most)
