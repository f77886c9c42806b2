"""An attacker with a saved file tries to recover planted weights, amounts and text."""

import json
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ipywidgets.embed import dependency_state, embed_data

from cmwidget import ConfusionMatrix, ConfusionMatrixWidget

from .wire import Browser, Stops, as_sent, unpack

ROWS = 200


def planted(rows=ROWS):
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 2, rows)
    scores = 1 / (1 + np.exp(-rng.normal(truth - 0.5, 1.2)))
    notes = [f"secret-{row}" for row in range(rows)]
    columns = {"y": truth, "p": scores, "own": rng.uniform(10, 1000, rows), "note": notes}
    return pd.DataFrame({**columns, "g": rng.choice(["a", "b"], rows)}, [f"id-{n}" for n in notes])


def build(kind, frame):
    if kind.endswith("engine"):
        frame = pytest.importorskip("duckdb").from_df(frame)
    own = {"sample_weight": "own"} if "weights" in kind else {"costs": {"fn": "own", "fp": "own"}}
    return ConfusionMatrixWidget.from_frame(frame, "y", y_score="p", **own)


def dicts_in(value):
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from dicts_in(each)


def guesses(saved):
    """Every sum in the file, and the difference of any two of the same kind."""
    runs, supports = {}, []
    for part in dicts_in(saved):
        if "thresholds" in part and "metrics" in part:
            width = len(unpack(part["thresholds"]))
            sums = {name: part[name] for name in ("counts", "costs") if part.get(name)}
            sums |= {name: part["metrics"].get(name) for name in ("tp", "fp", "cost")}
            for packed in filter(None, sums.values()):
                runs.setdefault("sums", [0]).extend(unpack(packed))
            supports = unpack(part["metrics"]["support"]).reshape(-1, width)[:, 0]
    for part in dicts_in(saved):
        if "bars" in part:
            yield unpack(part["bars"])
        for name in part.get("series", {}).keys() & {"recall", "fpr"}:
            yield np.outer(supports, np.diff(unpack(part["series"][name]))).ravel()
    sums = np.unique(runs["sums"])
    yield np.subtract.outer(sums, sums).ravel()


def recovered(saved, secrets):
    """The secrets that a guess gives to the last digits that its type holds."""
    *rough, exact = (np.abs(each) for each in guesses(saved))

    def hits(found, tolerance):
        return np.array([(np.abs(found - secret) < tolerance).any() for secret in secrets])

    return int((hits(exact, 1e-8) | hits(np.concatenate(rough), 1e-4)).sum())


def page_of(w, path):
    w.to_html(path / "page.html")
    text = (path / "page.html").read_text()
    return json.loads(re.search(r'id="cmwidget-state">(.*?)</script>', text, re.DOTALL)[1]), text


KINDS = ["amounts", "weights", "amounts on an engine", "weights on an engine"]


@pytest.mark.parametrize("kind", KINDS)
def test_no_file_gives_a_row_away(kind, tmp_path):
    frame = planted()
    w = build(kind, frame)
    browser = Browser(w)
    browser.rows()
    ranked = np.sort(frame.p.to_numpy())
    # A pin one row away, a search, and thresholds that fall beside earlier stops.
    w.threshold, w.pinned_threshold = ranked[100], ranked[101]
    browser.ask("search", metric="f1", limits={}, confident=False)
    for threshold in ranked[[100, 103, 90, 91, 120]]:
        browser.set(threshold=threshold)
        w._throttle.flush()
        page, text = page_of(w, tmp_path)
        embedded = embed_data(w, state=dependency_state(w))
        for saved in (page, as_sent(w.get_state()), as_sent(embedded), browser.state):
            assert recovered(saved, frame.own) == 0
            assert "secret" not in json.dumps(saved)
        assert "secret" not in text + str(w._repr_mimebundle_())
        assert "This page has few thresholds" in text
        stops = Stops(page["state"]["_scene"]["stops"], 2)
        assert len(stops.thresholds) > 8
        at = stops.thresholds.tolist().index(threshold)
        np.testing.assert_allclose(stops.matrix(at), w.matrix)


@pytest.mark.parametrize("kind", KINDS)
def test_the_live_view_has_every_stop_exactly(kind):
    frame = planted()
    full = Browser(build(kind, frame)).ask("stops", {"pinned_threshold": 0.123456})
    # The same attack works here, so its failure on the files means something.
    assert recovered(full, frame.own) > 0.9 * ROWS
    assert unpack(full["pinned"]["thresholds"]).tolist() == [0.123456]
    thresholds = unpack(full["stops"]["thresholds"])
    is_wrong = (frame.p.to_numpy() >= thresholds[:, None]) != frame.y.to_numpy()
    metrics = {name: unpack(values) for name, values in full["stops"]["metrics"].items()}
    lost = metrics["n"] - metrics["correct"] if "weights" in kind else metrics["cost"]
    np.testing.assert_allclose(lost, is_wrong @ frame.own.to_numpy())


@pytest.mark.parametrize("shape", ["classes", "one class", "labels", "models", "slice"])
def test_other_shapes_give_no_weight_away(shape, tmp_path):
    frame, rng = planted(600), np.random.default_rng(1)
    truth, scores = rng.integers(0, 3, 600), rng.dirichlet([1, 1, 1], 600)
    arguments = {
        "classes": {"y_true": truth, "y_score": scores},
        "one class": {"y_true": truth, "y_score": scores, "pos_label": 1},
        "labels": {"y_true": rng.integers(0, 2, (600, 3)), "y_score": scores, "selected_class": 1},
        "models": {"y_score": {"a": frame.p, "b": scores[:, 0]}, "compare_to": "b"},
        "slice": {"y_score": frame.p, "data": frame, "selected_slice": ("g", "a")},
    }[shape]
    w = ConfusionMatrixWidget(**{"y_true": frame.y, **arguments}, sample_weight=frame.own.values)
    browser = Browser(w)
    w.threshold = 0.512345
    w._throttle.flush()
    detail = [w.detail.get_state()] if shape == "labels" else []
    assert recovered(page_of(w, tmp_path)[0], frame.own) == 0
    assert recovered([browser.state, *detail], frame.own) == 0
    assert recovered(browser.ask("stops"), frame.own) > 50


@given(st.integers(0, 10**6), st.integers(2, 4), st.integers(10, 300), st.floats(0, 1))
def test_each_cell_moves_by_no_row_or_by_several(seed, size, rows, threshold):
    rng = np.random.default_rng(seed)
    truth, scores = rng.integers(0, size, rows), rng.dirichlet(np.ones(size), rows)
    weights = rng.uniform(1, 2, rows) * (rng.random(rows) < 0.8)
    given = {"y_score": scores, "labels": range(size), "threshold": threshold}
    w = ConfusionMatrixWidget(truth, sample_weight=weights, **given)
    counted = ConfusionMatrix(truth, sample_weight=weights > 0, **given)
    thresholds = unpack(w.get_state()["_scene"]["stops"]["thresholds"])
    tables = [counted.at(each).matrix.to_numpy()[:, :size] for each in thresholds]
    assert threshold in thresholds
    assert not np.isin(np.abs(np.diff(tables, axis=0)), [1, 2, 3, 4]).any()
    w.close()


def test_class_weights_and_flat_costs_keep_every_stop():
    frame = planted()
    w = ConfusionMatrixWidget(
        frame.y, y_score=frame.p, sample_weight=0.3 + frame.y, costs={"fn": 5}
    )
    assert len(Browser(w).stops().thresholds) > ROWS


@pytest.mark.parametrize("container", ["pandas", "polars", "pyarrow"])
def test_a_pickled_slice_holds_only_its_own_rows(container):
    frame = planted().astype({"note": "category"})
    data = frame
    if container == "polars":
        data = pytest.importorskip("polars").from_pandas(frame.assign(long=frame.index))
    elif container == "pyarrow":
        data = pytest.importorskip("pyarrow").Table.from_pandas(frame)
    part = ConfusionMatrix(
        frame.y, y_score=frame.p, sample_weight=frame.own / 7, costs={"fn": frame.own}, data=data
    ).by("g")["a"]
    dumped = pickle.dumps(part)
    others = frame[frame.g == "b"]
    numbers = np.concatenate([others.own, others.own / 7, others.p])
    assert not [number for number in numbers if number.tobytes() in dumped]
    texts = {text.decode() for text in re.findall(rb"secret-\d+", dumped)}
    assert len(texts & set(others.note)) == 0
    loaded = pickle.loads(dumped)
    pd.testing.assert_frame_equal(
        loaded.rows(), part.rows(), check_categorical=False, check_dtype=False
    )
    pd.testing.assert_series_equal(loaded.at(0.3).summary, part.at(0.3).summary)
    assert loaded.with_costs({**loaded.costs, "fp": 0}).summary.cost == part.summary.cost
    assert list(loaded.by("g")) == ["a"]


@pytest.mark.filterwarnings("ignore:Predictions that are not in labels")
def test_stray_answers_stay_out_of_files_and_other_slices(tmp_path):
    answers, data = ["a", "secret", "b", "own"], {"g": [0, 0, 1, 1]}
    w = ConfusionMatrixWidget(list("aabb"), answers, labels=["a", "b"], data=data)
    assert "secret" in w.model.notices[0]
    dumped = pickle.dumps(w.model.by("g")[1])
    assert b"secret" not in dumped
    assert pickle.loads(dumped).rows()["answer"].iloc[1] == "own"
    for w.selected_slice in (None, ("g", 1)):
        for saved in (page_of(w, tmp_path)[1], json.dumps(w.get_state()["_scene"])):
            assert "count as abstained" in saved
            assert "secret" not in saved
