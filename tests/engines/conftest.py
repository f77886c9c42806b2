"""Each engine for real, reading the same Parquet files."""

import os
import shutil
import sys
from itertools import count

import pytest


@pytest.fixture(scope="session")
def dask_reader():
    dataframe = pytest.importorskip("dask.dataframe")
    from dask.distributed import Client, LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster):
        yield dataframe.read_parquet


@pytest.fixture(scope="session")
def spark_reader():
    if not shutil.which("java"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Spark needs Java 17")
    sql = pytest.importorskip("pyspark.sql", reason="install the spark extra to test Spark")
    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    settings = {
        "ui.enabled": "false",
        "ui.showConsoleProgress": "false",
        "sql.shuffle.partitions": "2",
    }
    builder = sql.SparkSession.builder.master("local[2]").config("spark.driver.host", "127.0.0.1")
    session = builder.config(
        map={f"spark.{key}": value for key, value in settings.items()}
    ).getOrCreate()
    yield session.read.parquet
    session.stop()


@pytest.fixture(
    scope="session",
    params=[
        "path",
        "duckdb",
        "polars",
        *(pytest.param(each, marks=pytest.mark.heavy) for each in ("dask", "spark")),
    ],
)
def reader(request):
    """From a folder of Parquet files to a frame on the engine."""
    if request.param == "path":
        return str
    if request.param == "duckdb":
        return lambda folder: pytest.importorskip("duckdb").read_parquet(f"{folder}/*.parquet")
    if request.param == "polars":
        return pytest.importorskip("polars").scan_parquet
    return request.getfixturevalue(f"{request.param}_reader")


@pytest.fixture
def write(tmp_path):
    numbers = count()

    def write(frame):
        folder = tmp_path / str(next(numbers))
        folder.mkdir()
        half = len(frame) // 2
        for name, part in (("a", frame[:half]), ("b", frame[half:])):
            part.to_parquet(folder / f"{name}.parquet", index=False)
        return str(folder)

    return write


@pytest.fixture
def scans(monkeypatch):
    """Each query that an engine runs, as the number of rows that it returned."""
    import narwhals.stable.v2 as nw

    sizes, collect = [], nw.LazyFrame.collect

    def counted(*arguments, **options):
        result = collect(*arguments, **options)
        sizes.append(len(result))
        return result

    monkeypatch.setattr(nw.LazyFrame, "collect", counted)
    return sizes
