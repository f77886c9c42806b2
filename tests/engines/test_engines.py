"""On every engine, the results are those of the same rows in memory."""

import pickle
import shutil
import signal
import threading

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pyarrow import parquet

from cmwidget import ABSTAINED, ConfusionMatrix, ConfusionMatrixWidget, EngineError
from cmwidget._sources.engine import refining, running

from ..samples import ANIMALS, animals, customers, fraud
from ..widget.wire import Browser

ODD = 'p.1 "x" `y`; DROP TABLE t; --*'


def binary_frame(rows=3000, dtype="f8"):
    truth, scores = fraud(rows)
    # Many scores are exactly on a stop, and 0.29 * 100 is not 29.
    scores[::3] = scores[::3].round(2)
    scores[:40] = [0.29, 0.7, 0.57, np.nan] * 10
    frame = customers(rows).reset_index(drop=True)
    frame["label"] = np.where(np.arange(rows) % 97 == 5, np.nan, truth)
    return frame.assign(**{ODD: scores.astype(dtype), "w": np.arange(rows) % 7 * 0.3})


def animal_frame():
    truth, scores = animals(1500)
    frame = pd.DataFrame(scores.round(3), columns=[f"p_{name}" for name in ANIMALS])
    frame.iloc[::50, 2] = np.nan
    return frame.assign(label=truth, fold=np.arange(1500) % 3), list(frame.columns)[::-1]


def both(frame, on_engine, *arguments, **options):
    return [ConfusionMatrix.from_frame(each, *arguments, **options) for each in (frame, on_engine)]


def assert_same(in_memory, on_engine):
    assert on_engine.threshold == in_memory.threshold
    pd.testing.assert_frame_equal(on_engine.matrix, in_memory.matrix)
    pd.testing.assert_series_equal(on_engine.summary, in_memory.summary)


def test_labels(reader, write):
    names = np.array(["it's", "'); DROP TABLE t; --", "void", None], object)
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"y": random.choice(names, 500), "guess": random.choice(names, 500)})
    frame["w"] = random.integers(5, size=500)
    models = both(frame, reader(write(frame)), "y", "guess", sample_weight="w", ignore_label="void")
    assert_same(*models)
    for cell in [names[:2], (names[1], ABSTAINED)]:
        assert sorted(models[1].rows(*cell)["w"]) == sorted(models[0].rows(*cell)["w"])


@pytest.mark.parametrize("dtype", ["f8", "f4"])
def test_binary_scores_at_every_stop_and_between(reader, write, scans, dtype):
    frame = binary_frame(dtype=dtype)
    in_memory, on_engine = both(frame, reader(write(frame)), "label", y_score=ODD)
    stops = Browser(ConfusionMatrixWidget(on_engine)).stops()
    assert {0.29, 0.57, 0.7} <= set(stops.thresholds)
    for stop in range(len(stops.thresholds)):
        threshold = float(stops.thresholds[stop])
        assert stops.matrix(stop) == in_memory.at(threshold).matrix.to_numpy().tolist()
        assert stops.ties[stop] == ((frame[ODD] == threshold) & frame.label.notna()).sum()
    assert len(scans) == 1
    for threshold in [*frame[ODD].nsmallest(900).iloc[[500, 800]], 0.123456]:
        assert_same(in_memory.at(threshold), on_engine.at(threshold))


def test_scores_of_every_size_and_none(reader, write):
    sizes = np.append(10.0 ** np.arange(-12, 13), [0, 1e300, np.inf])
    scores = np.concatenate([sizes, -sizes, 1 - sizes, sizes * 0.29, [np.nan] * 5])
    # Arrow keeps NaN and null apart, as the engines do.
    frame = pd.DataFrame({"y": np.arange(len(scores) + 2) % 2})
    frame["p"] = pd.arrays.ArrowExtensionArray(pa.array([*scores, None, None], from_pandas=False))
    on_engine = ConfusionMatrix.from_frame(reader(write(frame)), "y", y_score="p")
    in_memory = ConfusionMatrix(frame["y"], y_score=[*scores, None, None])
    for threshold in (-np.inf, -1e11, -0.001, 0, 1e-12, 0.29, 1 - 1e-11, 1, 2900, 1e300, np.inf):
        assert_same(in_memory.at(threshold), on_engine.at(threshold))


@pytest.mark.parametrize("dtype", ["f8", "f4"])
def test_every_short_decimal_is_exact_after_one_scan(scans, dtype):
    decimals = np.arange(10_001) / 10_000
    scores = np.concatenate([decimals, decimals[1:] - 0.00003, decimals[1:] - 0.00007]).astype(
        dtype
    )
    frame = pl.LazyFrame({"y": np.arange(len(scores)) % 2, "p": scores})
    evaluation = ConfusionMatrix.from_frame(frame, "y", y_score="p")._evaluation
    assert (evaluation.source.ties(evaluation.rule, decimals) == 1).all()
    assert len(scans) == 1


def test_nan_that_a_file_s_statistics_leave_out(reader, tmp_path):
    columns = {"y": [0, 1, 0, 1, np.nan], "p": [0.2, np.nan, 0.7, 0.9, 0.8], "fold": [1] * 5}
    parquet.write_table(pa.table(columns), tmp_path / "a.parquet")
    in_memory, on_engine = both(pd.DataFrame(columns), reader(str(tmp_path)), "y", y_score="p")
    assert_same(in_memory, on_engine)
    assert_same(in_memory.by("fold")[1], on_engine.by("fold")[1])
    assert on_engine.rows(1, 1)["score"].tolist() == [0.9]
    assert len(on_engine.rows(1, ABSTAINED)) == 1
    with pytest.raises(ValueError, match="sample_weight must be finite"):
        ConfusionMatrix.from_frame(reader(str(tmp_path)), "y", "y", sample_weight="p")


def test_weights_costs_and_the_best_threshold(reader, write):
    frame = binary_frame()
    options = {"y_score": ODD, "sample_weight": "w", "costs": {"fp": 9, "fn": "amount"}}
    in_memory, on_engine = both(frame, reader(write(frame)), "label", **options)
    assert_same(in_memory, on_engine)
    for metric, limits in [("cost", {}), ("precision", {"at_least": {"recall": 0.9}})]:
        expected = in_memory.at(in_memory.best_threshold(metric, **limits))
        found = in_memory.at(on_engine.best_threshold(metric, **limits))
        pd.testing.assert_frame_equal(found.matrix, expected.matrix)
    exact, binned = in_memory.score_metrics.loc[1], on_engine.score_metrics.loc[1]
    for name in exact.index:
        assert abs(binned[name] - exact[name]) <= binned[f"{name}_error"] < 0.01


def test_multiclass_scores(reader, write, scans):
    frame, columns = animal_frame()
    in_memory, on_engine = both(frame, reader(write(frame)), "label", y_score=columns)
    assert_same(in_memory.at(0.55), on_engine.at(0.55))
    assert len(scans) == 2
    assert_same(in_memory.with_pos_label("cat").at(0.2), on_engine.with_pos_label("cat").at(0.2))
    merges = {"ant": "insect", "bee": "insect"}
    assert_same(in_memory.merge_classes(merges), on_engine.merge_classes(merges))
    assert_same(in_memory.at(0.4).by("fold")[2], on_engine.at(0.4).by("fold")[2])
    goal = {"at_least": {"covered_accuracy": 0.9}}
    assert on_engine.best_threshold(**goal) == in_memory.best_threshold(**goal)


@pytest.mark.parametrize("column", ["region", "amount"])
def test_slices(reader, write, column):
    frame = binary_frame()
    in_memory, on_engine = (
        each.at(0.29).by(column) for each in both(frame, reader(write(frame)), "label", y_score=ODD)
    )
    pd.testing.assert_frame_equal(on_engine.summary, in_memory.summary)
    last = list(in_memory)[-1]
    assert_same(in_memory[last].at(0.7), on_engine[last].at(0.7))


def test_one_query_counts_the_slices_of_many_rows(write, scans):
    truth, scores = fraud(500_000)
    frame = pd.DataFrame({"y": truth, "p": scores, "fold": np.arange(500_000) % 4})
    slices = ConfusionMatrix.from_frame(pl.scan_parquet(write(frame)), "y", y_score="p").by("fold")
    del scans[:]
    assert slices.summary["n"].tolist() == [125_000] * 4
    assert len(scans) == 1


def test_the_rows_tab_fetches_one_page(reader, write, scans):
    frame = binary_frame()
    models = both(frame, reader(write(frame)), "label", y_score=ODD)
    browsers = [Browser(ConfusionMatrixWidget(each, selected_cell=(1, 0))) for each in models]
    del scans[:]
    for by, descending in [("wrong", False), (1, True)]:
        expected, found = (each.rows(by=by, descending=descending, page=1) for each in browsers)
        assert (found["total"], found["scores"]) == (expected["total"], expected["scores"])
    assert scans == [20, 20]


@pytest.mark.parametrize(
    "scores",
    [
        lambda own: {"p_0": 1 - own.round(1), "p_1": own.round(1)},
        lambda own: {"p_1": own * 7000 + 3},
        lambda own: {"p_1": np.where(own > 0.99, np.inf, np.log(own / (1 - own)))},
        lambda own: {"p_1": (own * 10).astype(int)},
    ],
)
def test_opens_as_in_memory(write, scores):
    truth, own = fraud(3001)
    frame = pd.DataFrame(scores(own))
    frame, columns = (
        frame.assign(y=truth.astype(bool) if len(frame.columns) == 1 else truth),
        list(frame),
    )
    assert_same(*both(frame, write(frame), "y", y_score=columns))


def test_a_search_among_many_scores_narrows_in_rounds(write, scans, monkeypatch):
    monkeypatch.setattr(refining, "_MOST_EXACT_ROWS", 500)
    monkeypatch.setattr(refining, "_FINER_BINS", (400, 2000, 10_000, 10_000))
    truth, scores = fraud(300_000)
    frame = pd.DataFrame({"y": truth, "p": scores})
    in_memory, lazy = both(frame, write(frame), "y", y_score="p")
    for metric in ("f1", "mcc"):
        assert lazy.best_threshold(metric) == in_memory.best_threshold(metric)
    assert len(scans) >= 4
    assert max(scans) < 20_000
    curve = lazy.curve()
    pd.testing.assert_frame_equal(curve, in_memory.curve().merge(curve[["threshold"]]))


def test_enum_order_and_dates():
    days = pd.date_range("2020-01-01", periods=300)
    heat = pl.Enum(["cold", "warm", "hot"])
    frame = pl.DataFrame(
        {"y": ["hot", "cold"] * 150, "day": days.to_numpy()}, {"y": heat, "day": pl.Datetime}
    )
    in_memory, lazy = both(frame, frame.lazy(), "y", "y")
    assert lazy.labels == ["cold", "warm", "hot"]
    pd.testing.assert_frame_equal(
        lazy.by("day", bins=3).summary, in_memory.by("day", bins=3).summary
    )


@pytest.mark.parametrize(
    ("message", "options"),
    [
        ("Did you mean 'label'", {"y_true": "lable", "y_score": ODD}),
        ("must hold numbers", {"y_true": "label", "y_score": "note"}),
        ("one type", {"y_true": "label", "y_pred": "region"}),
        ("Pass a column for each", {"y_true": "region", "y_score": ODD}),
        ("sample_weight must be finite", {"y_true": "label", "y_score": "w", "sample_weight": ODD}),
        ("missing or infinite", {"y_true": "label", "y_score": "w", "costs": {"fp": ODD}}),
        ("names a column", {"y_true": "label", "y_score": ODD, "sample_weight": np.ones(3000)}),
        ("no argument 'data'", {"y_true": "label", "y_score": ODD, "data": "note"}),
    ],
)
def test_the_input_rules_hold(write, message, options):
    with pytest.raises((ValueError, TypeError), match=message):
        ConfusionMatrix.from_frame(write(binary_frame()), **options)


def test_a_failing_engine_leaves_the_widget_usable(write):
    frame = binary_frame()
    folder = write(frame)
    w = ConfusionMatrixWidget.from_frame(folder, "label", y_score=ODD)
    browser, inside_a_bin = Browser(w), float(frame[ODD].nsmallest(900).iloc[-2])
    shutil.rmtree(folder)
    with pytest.raises(EngineError, match="changed or removed"):
        w.threshold = inside_a_bin
    browser.set(threshold=inside_a_bin)
    assert "changed or removed" in browser.news[-1]
    assert browser.settings["threshold"] == w.threshold == 0.5
    assert "changed or removed" in browser.rows()["error"]
    browser.set(threshold=0.29)
    assert w.summary["n"] == frame.label.count()
    with pytest.raises(TypeError, match="pickled"):
        pickle.dumps(w.model)


@pytest.fixture
def interruptible():
    """A process that a shell starts in the background ignores SIGINT."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("interruptible")
def test_long_work_reports_and_can_be_interrupted(write, monkeypatch, capsys):
    monkeypatch.setattr(running, "QUIET_SECONDS", 0.05)
    truth, scores = fraud(2 * 10**6)
    part = f"{write(pd.DataFrame({'y': truth, 'p': scores}))}/a.parquet"
    threading.Timer(1.5, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        ConfusionMatrix.from_frame([part] * 3000, "y", y_score="p")
    assert "Counting for" in capsys.readouterr().err
    assert ConfusionMatrix.from_frame(part, "y", y_score="p").summary["n"] == 10**6
