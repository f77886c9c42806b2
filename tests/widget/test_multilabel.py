"""Slices, several models and intervals in a multilabel widget."""

import numpy as np
import pandas as pd
import pytest

from cmwidget import OVERALL, ConfusionMatrix, samples
from cmwidget import ConfusionMatrixWidget as W

from .wire import Browser, saved_in, unpack

POSTS = samples.tags(300).assign(day=pd.date_range("2025-01-01", periods=300))
OLD, NEW = POSTS[samples.TOPICS] ** 3, POSTS[samples.TOPICS]
TOPIC = samples.TOPICS[1]
ROUNDED = {"abs": 6e-4}


def model(scores):
    return ConfusionMatrix(POSTS.tags, y_score=scores, data=POSTS[["source", "day"]])


def listed(series, name, stop=0):
    return unpack(series["metrics"][name]).reshape(-1, len(unpack(series["thresholds"])))[:, stop]


def test_a_slice_narrows_the_pooled_table_the_labels_and_the_model():
    w, slices = W(model(NEW)), model(NEW).by("source")
    browser = Browser(w)
    answer, gaps = (
        browser.ask("slices", column=0, metrics=["macro_f1"], code=None),
        slices.gaps("macro_f1"),
    )
    assert (answer["names"], answer["sizes"]) == (gaps.index.tolist(), gaps.n.tolist())
    assert answer["columns"][0]["low"] == pytest.approx(gaps.low.tolist(), **ROUNDED)
    browser.set(selected_slice=[0, list(slices).index("blog")])
    assert w.selected_slice == ("source", "blog")
    pd.testing.assert_frame_equal(w.matrix, slices["blog"].matrix)
    stops = browser.stops()
    there = slices["blog"].at(stops.thresholds[20])
    assert (
        np.ravel(stops.matrix(20)).tolist() == there.matrix[["tn", "fp", "fn", "tp"]].sum().tolist()
    )
    assert listed(browser.scene["stops"]["labels"], "fn", 20).tolist() == there.matrix.fn.tolist()
    w.selected_class = TOPIC
    pd.testing.assert_frame_equal(w.detail.matrix, slices["blog"].binary(TOPIC).matrix)
    assert (
        listed(browser.state["_exact"]["labels"], "tp").tolist()
        == slices["blog"].matrix.tp.tolist()
    )
    w.selected_slice = None
    assert w.summary["n"] == 300


@pytest.mark.parametrize("has_scores", [True, False])
def test_pooled_labels_are_compared_by_whole_rows(has_scores):
    old, new = (
        model(each) if has_scores else ConfusionMatrix(POSTS.tags, each >= 0.5)
        for each in (OLD, NEW)
    )
    w, change = W({"old": old, "new": new}), old.compare(new)
    browser = Browser(w)
    browser.set(model_name=1, compare_to=0)
    assert (w.model_name, w.comparison.fixed) == ("new", change.fixed)
    assert browser.ask("changes")["fixedRows"] == change.fixed
    expected = change.intervals().loc[(OVERALL, "micro_f1")].tolist()
    assert browser.ask("differences")["micro_f1"]["change"] == pytest.approx(
        expected[:3], **ROUNDED
    )
    assert listed(browser.state["_exact"]["rivalLabels"], "fn").tolist() == old.matrix.fn.tolist()
    per_row = browser.ask("mix_ups")["rows"]["change of f1"]
    assert per_row == pytest.approx(change.summary["samples_f1"], abs=1e-3)
    board = browser.ask("leaderboard", metric=None)
    assert board["columns"][0]["values"] == pytest.approx(
        w.leaderboard.micro_f1.tolist(), **ROUNDED
    )
    assert "Micro F1" in str(w.to_figure(kind="leaderboard").axes[0].get_xlabel())
    w.selected_class = TOPIC
    assert browser.ask("changes")["fixed"] == old.binary(TOPIC).compare(new.binary(TOPIC)).fixed


def test_a_late_drag_lands_on_the_model_and_label_that_it_was_made_on():
    w = W({"old": model(OLD), "new": model(NEW)}, selected_class=TOPIC)
    browser = Browser(w)
    late = browser.intent(settings={"threshold": 0.2})
    w.model_name, w.selected_class = "new", None
    browser.send(late)
    assert (w.model_name, w.selected_class, w.thresholds) == ("new", None, {})
    w.model_name = "old"
    assert (w.threshold, w.thresholds) == (0.5, {TOPIC: 0.2})


def test_runs_on_other_rows_share_the_labels_thresholds():
    halves = {
        name: ConfusionMatrix(POSTS.tags[rows], y_score=NEW[rows])
        for name, rows in {"validation": slice(150), "test": slice(150, None)}.items()
    }
    w = W(halves, selected_class=TOPIC)
    browser = Browser(w)
    browser.set(threshold=0.2)
    browser.set(model_name=1)
    assert w.thresholds == {TOPIC: 0.2}
    browser.set(same_threshold=[])
    browser.set(threshold=0.7)
    assert (
        w.leaderboard.micro_f1["validation"]
        == halves["validation"].at({TOPIC: 0.2}).summary["micro_f1"]
    )


def test_intervals_periods_and_exports_are_of_the_labels(tmp_path):
    cm = model(NEW)
    w = W(cm, show_intervals=True, every="M")
    browser, expected = Browser(w), cm.intervals()
    answer = browser.ask("label_intervals")
    assert unpack(answer["macro_f1"]) == pytest.approx(
        expected.loc[(OVERALL, "macro_f1")].to_numpy(), **ROUNDED
    )
    recall = expected.xs("recall", level="metric").to_numpy().T.ravel()
    assert unpack(answer["recall"]) == pytest.approx(recall, **ROUNDED)
    by_month = cm.by("day", every="M").summary.micro_f1.tolist()
    assert browser.ask("points", by=0, metric=None)["values"] == pytest.approx(by_month, **ROUNDED)
    assert [each.get_text() for each in w.to_figure().axes[0].get_yticklabels()] == cm.labels
    w.to_html(tmp_path / "page.html")
    assert answer["macro_f1"] in str(saved_in(tmp_path / "page.html"))


def test_a_confident_search_of_pooled_labels_counts_rows_and_not_pairs():
    copies = np.repeat(NEW[[TOPIC]].to_numpy(), 6, axis=1)
    truth = np.array([TOPIC in each for each in POSTS.tags])
    w = W(np.repeat(truth[:, None], 6, axis=1), y_score=copies)
    Browser(w).ask(
        "search", metric="precision", limits={"at_least": {"recall": 0.7}}, confident=True
    )
    alone = ConfusionMatrix(truth, y_score=copies[:, 0])
    assert w.threshold == alone.best_threshold(
        "precision", at_least={"recall": 0.7}, confidence=0.95
    )


def test_a_widget_on_an_engine_shows_what_one_in_memory_does():
    frame = pytest.importorskip("polars").DataFrame(POSTS.drop(columns="day").to_dict("list"))
    options = {
        "y_score": samples.TOPICS,
        "selected_slice": ("source", "blog"),
        "thresholds": {TOPIC: 0.25},
    }
    w, expected = (W.from_frame(each, "tags", **options) for each in (frame.lazy(), frame))
    browser = Browser(w)
    stops = browser.stops()
    there = expected.model.at(stops.thresholds[9]).matrix
    assert np.ravel(stops.matrix(9)).tolist() == there[["tn", "fp", "fn", "tp"]].sum().tolist()
    assert listed(browser.scene["stops"]["labels"], "fp", 9).tolist() == there.fp.tolist()
    w.selected_class = expected.selected_class = TOPIC
    assert browser.rows()["total"] == Browser(expected).rows()["total"]
