"""Parquet files as writers leave them on disk."""

import gc
from pathlib import Path

import pandas as pd
import pytest

from cmwidget import ConfusionMatrix, ConfusionMatrixWidget, EngineError

duckdb = pytest.importorskip("duckdb")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(path, **columns):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(columns or {"y": [0, 1], "p": [0, 1]}).to_parquet(path)


def read(path):
    return ConfusionMatrix.from_frame(path, "y", "p")


def cells(model):
    return model.matrix.to_numpy().tolist()


@pytest.mark.parametrize("path", ["out", "out/**/*.parquet", Path("out"), ["out"], "./out/"])
def test_unfinished_and_hidden_files_are_skipped(path):
    for name in ("a", "more/b", "_temporary/0/c", ".ipynb_checkpoints/a", "_d", "._a"):
        save(f"out/{name}.parquet")
    Path("out/_SUCCESS").touch()
    assert cells(read(path)) == [[2, 0], [0, 2]]
    assert ConfusionMatrixWidget.from_frame(path, "y", "p").model.summary["n"] == 4


@pytest.mark.parametrize("path", ["_out", "_out/*.parquet", "_o*/a.parquet", "_out/a.parquet"])
def test_a_hidden_folder_is_read_when_named(path):
    save("_out/a.parquet")
    assert read(path).summary["n"] == 2


@pytest.mark.parametrize("path", ["preds[1].parquet", "run[1]", "run[1]/a.parquet"])
def test_a_path_that_exists_is_no_pattern(path):
    for name in ("preds1", "run1/a"):
        save(f"{name}.parquet")
    for name in ("preds[1]", "run[1]/a"):
        save(f"{name}.parquet", y=[0, 1], p=[1, 0])
    assert cells(read(path)) == [[0, 1], [1, 0]]


def test_partition_columns_are_columns():
    frame = pd.DataFrame({"y": [0, 1, 1, 1], "p": [0, 1, 0, 0]})
    frame["region"] = ["north", "north", "São Paulo/SP", None]
    frame.to_parquet("out", partition_cols=["region", "y"])
    cm = read("out")
    assert cells(cm) == [[1, 0], [2, 1]]
    assert cells(cm.by("region")["north"]) == [[1, 0], [0, 1]]
    assert cells(cm.by("region")["São Paulo/SP"]) == [[0, 0], [1, 0]]


def test_the_name_of_a_folder_never_replaces_a_column():
    save("p=1/a.parquet")
    assert cells(read("p=1")) == [[1, 0], [0, 1]]


@pytest.mark.parametrize("lacking", ["y", "p", "w", "amount"])
def test_a_file_that_lacks_a_needed_column_is_named(lacking):
    columns = {"y": [0, 1], "p": [0.2, 0.7], "w": [1, 2], "amount": [5, 6]}
    save("out/a.parquet", **columns)
    del columns[lacking]
    save("out/b.parquet", nested=[{lacking: [1]}] * 2, **columns)
    with pytest.raises(ValueError, match=rf"'{lacking}' is missing from 1 of the 2 .*b\.parquet"):
        ConfusionMatrix.from_frame(
            "out", "y", y_score="p", sample_weight="w", costs={"fn": "amount"}
        )


def test_files_may_differ_in_other_columns():
    save("out/a.parquet")
    save("out/b.parquet", note=[["x"], []], p=[1, 1], y=[0, 1])
    assert cells(read("out")) == [[1, 1], [0, 2]]


@pytest.mark.parametrize("path", ["out", "out/*.parquet"])
def test_the_files_are_the_same_throughout(path, monkeypatch):
    save("out/a.parquet")
    cm = read(path)
    save("out/b.parquet")
    monkeypatch.chdir("out")
    gc.collect()
    assert len(cm.rows()) == cm.summary["n"] == 2


@pytest.mark.parametrize("ask", [lambda cm: cm.rows(), lambda cm: cm.by("y").summary])
def test_a_rewritten_file_gives_an_error_and_no_other_numbers(ask):
    save("a.parquet")
    cm = read("a.parquet")
    assert len(cm.rows()) == 2
    save("a.parquet", y=[0, 1], p=[1, 0])
    with pytest.raises(EngineError, match=r"a\.parquet was changed or removed"):
        ask(cm)
    assert cells(cm) == [[1, 0], [0, 1]]
    assert cells(read("a.parquet")) == [[0, 1], [1, 0]]


def test_a_removed_file_is_named():
    save("out/a.parquet")
    save("out/b.parquet")
    cm = read("out")
    Path("out/b.parquet").unlink()
    with pytest.raises((EngineError, duckdb.IOException), match=r"b\.parquet"):
        cm.rows()


def test_a_delta_table_is_refused():
    save("out/a.parquet")
    Path("out/_delta_log").mkdir()
    with pytest.raises(ValueError, match="scan_delta"):
        read("out")


@pytest.mark.parametrize(
    ("path", "call"), [("x.csv", "read_csv"), ("x.CSV.gz", "read_csv"), ("x.jsonl", "read_json")]
)
def test_another_format_gets_the_call_to_use(path, call):
    Path(path).touch()
    with pytest.raises(ValueError, match=rf"pandas\.{call}\('{path}'"):
        read(path)
