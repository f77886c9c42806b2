import gc
import json
import time
import tracemalloc
import weakref

import ipywidgets
import numpy as np
import pandas as pd
import pytest
from hypothesis import given

from cmwidget import ABSTAINED, OTHER, ConfusionMatrix
from cmwidget import ConfusionMatrixWidget as W

from ..brute import table
from ..samples import ANIMALS, animals, customers, families, fraud, softmax_scores
from ..strategies import QUIET, scored
from .wire import Browser

TRUTH, SCORES = animals(2000)


def widget(**options):
    return W(TRUTH, y_score=SCORES, data=customers(), **options)


@pytest.mark.filterwarnings(QUIET)
@given(scored())
def test_few_scores_have_a_stop_for_every_matrix(case):
    w = W(case.model())
    stops, scores = Browser(w).stops(), case.own_scores()
    at_stops = [stops.matrix(stop) for stop in range(len(stops.thresholds))]
    for stop in range(0, len(at_stops), 20):
        threshold = float(stops.thresholds[stop])
        np.testing.assert_allclose(
            at_stops[stop], case.model(threshold=threshold).matrix, atol=1e-12
        )
        with np.errstate(over="ignore"):
            has_score = [each is not ABSTAINED for each in case.predict(-np.inf)]
            assert stops.ties[stop] == ((scores == threshold) & has_score).sum()
    for threshold in {*scores[~np.isnan(scores)].tolist(), np.inf}:
        # Sums of fractional weights differ in their last digit with the order of adding.
        assert (
            np.round(table(w.model.at(threshold)), 12).tolist() in np.round(at_stops, 12).tolist()
        )
    w.close()


def test_stops_are_short_and_dense_where_a_rare_class_lies():
    truth, scores = fraud(500_000, 0.002)
    browser = Browser(W(truth, y_score=scores))
    thresholds = browser.stops().thresholds
    assert np.bincount(thresholds.searchsorted(scores[truth == 1])).max() < 0.02 * truth.sum()
    assert np.median([len(f"{each:g}".strip("0.")) for each in thresholds]) <= 3
    assert browser.state["_scene"]["slider"]["opensOn"] == "logit"
    assert (
        Browser(W(*[fraud()[0]], y_score=fraud()[1])).state["_scene"]["slider"]["opensOn"]
        == "linear"
    )


def test_the_state_is_small_and_holds_no_rows():
    truth, scores = fraud(200_000)
    browser = Browser(W(truth, y_score=scores, data=customers(200_000), tab="rows"))
    assert "private note" in str(browser.rows())
    state = json.dumps(
        {key: value for key, value in browser.widget.get_state().items() if key != "_esm"}
    )
    assert len(state) < 300_000
    assert "private note" not in state


def test_traits_speak_in_labels_both_ways():
    w = widget()
    browser = Browser(w)
    w.labels, w.selected_cell = ["eel", "cat"], np.array(["cat", "dog"])
    assert (browser.settings["labels"], browser.settings["selected_cell"]) == (
        [4, 2, 0, 1, 3],
        [2, 3],
    )
    browser.set(labels=[1, 0, 2, 3, 4], selected_cell=[4, 5], threshold=0.5)
    assert w.labels == list(w.matrix.index) == ["bee", "ant", "cat", "dog", "eel"]
    assert w.selected_cell == ("eel", ABSTAINED)
    assert len(w.selected_rows) == ((TRUTH == "eel") & (SCORES.max(axis=1) < 0.5)).sum()
    w.selected_class = "ant"
    assert (w.selected_cell, len(w.selected_rows)) == (None, (TRUTH == "ant").sum())
    w.selected_class = None
    assert w.selected_rows.empty


def test_a_drag_is_answered_by_the_small_state_alone():
    browser = Browser(widget())
    for threshold in browser.stops().thresholds[::25].tolist():
        browser.set(threshold=threshold)
    assert {name for update in browser.updates for name in update} == {"_state"}


def test_one_message_for_one_change_and_observers_see_all_of_it():
    w, seen = widget(), []
    browser = Browser(w)
    w.observe(lambda change: seen.append((change.name, w.threshold, w.model.pos_label)))
    w.pos_label = "cat"
    assert seen == [("pos_label", 0.5, "cat"), ("threshold", 0.5, "cat")]
    assert len(browser.updates) == 1


def test_links():
    w, other, slider = widget(), widget(), ipywidgets.FloatSlider()
    ipywidgets.link((w, "threshold"), (slider, "value"))
    ipywidgets.link((w, "labels"), (other, "labels"))
    slider.value, other.labels = 0.4, ["dog"]
    assert (w.threshold, w.labels[0], other.threshold) == (0.4, "dog", 0)
    w.threshold = np.float32(0.75)
    assert slider.value == 0.75


def test_changes_held_together():
    w = widget()
    with w.hold_trait_notifications():
        w.pos_label, w.threshold = "cat", 0.2
    assert (w.pos_label, w.threshold) == ("cat", 0.2)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("threshold", np.nan, "NaN"),
        ("threshold", None, "must be a number"),
        ("labels", ["cat", "cow"], "'cow', which is not a class"),
        ("labels", "cat", "list of classes"),
        ("pos_label", "catt", "Did you mean 'cat'"),
        ("selected_class", ABSTAINED, "not a class"),
        ("selected_cell", ("cat",), r"\(actual, predicted\)"),
        ("selected_cell", ("cat", OTHER), "not a class"),
        ("normalize", "rows", "'true', 'pred', 'all'"),
        ("theme", True, "'light', 'dark'"),
        ("shown_metrics", ["mcc"], "not a metric of a class"),
        ("selected_slice", ("region", "west"), "no slice 'west'"),
        ("costs", {"fp": 1}, "need a positive class"),
        ("compare_to", "other", "only one model"),
        ("focus_labels", [], "empty"),
        ("groups", {"cow": "farm"}, "the classes are"),
    ],
)
def test_a_bad_assignment_changes_nothing(name, value, message):
    w = widget(threshold=0.4)
    before = w.get_state()
    with pytest.raises((ValueError, TypeError), match=message):
        setattr(w, name, value)
    assert w.get_state() == before


def test_bad_arguments_leave_no_widget_behind():
    with pytest.raises(TypeError, match="Did you mean 'normalize'"):
        widget(normalise="true")
    with pytest.raises(ValueError, match="not a class"):
        widget(selected_class="cow")
    with pytest.raises(TypeError, match="already holds its data"):
        W(ConfusionMatrix([0, 1], [0, 1]), sample_weight=[1, 2])
    assert not ipywidgets.Widget.get_manager_state()["state"]


def test_what_the_browser_gets_wrong_changes_nothing_and_is_told():
    w = widget()
    browser = Browser(w)
    for wrong in ({"labels": [0, 0, 9]}, {"selected_class": -1}, {"threshold": "NaN"}):
        browser.set(**wrong)
    browser.set(normalize="true")
    w.set_state({"_esm": "alert(1)", "_scene": {}, "threshold": 0.9})
    assert len(browser.news) == 3
    assert browser.state == Browser(w).state
    assert (w.labels, w.normalize, w._esm.startswith("// Generated")) == (ANIMALS, "true", True)


def test_a_click_on_classes_that_have_since_changed_is_read_as_it_was_meant():
    w = W(list("abc"), list("abc"))
    browser = Browser(w)
    old = browser.scene
    w.update(list("cxy"), list("cxy"))
    browser.set(on=old, selected_class=1)
    assert w.selected_class is browser.settings["selected_class"] is None
    browser.set(on=old, selected_class=2)
    assert w.selected_class == "c"


def test_labels_that_json_cannot_carry():
    for labels in (
        [2**63 + 1, 2**63 + 2],
        ["\ud800", "b"],
        [False, True],
        [pd.Timestamp(0), pd.Timestamp(1)],
    ):
        w = W(labels, labels)
        Browser(w).set(selected_class=w.model._evaluation.classes.codes[labels[0]])
        assert repr(w.selected_class) == repr(labels[0])


def test_update_keeps_what_still_applies():
    names = {"cat": "Cat"}
    w = widget(threshold=0.4, display_labels=names, score_labels=ANIMALS, ignore_label="?")
    w.labels, w.selected_cell, w.selected_slice = ["eel", "dog"], ("cat", "dog"), ("region", "east")
    truth, scores = animals(2000, seed=1)
    w.update(np.where(truth == "ant", "?", truth), y_score=scores, data=customers())
    assert (w.threshold, w.labels[:2], w.selected_cell) == (0.4, ["eel", "dog"], ("cat", "dog"))
    assert w.summary["n"] == ((customers().region == "east") & (truth != "ant")).sum()
    assert "Cat" in w.model.display_labels
    w.update(["bee", "dog", "fox"], ["bee", "dog", "dog"])
    assert (w.threshold, w.labels, w.selected_cell, w.selected_slice) == (
        None,
        ["dog", "bee", "fox"],
        None,
        None,
    )
    with pytest.raises(ValueError, match="rows"):
        w.update([0, 1], [0])
    assert w.labels == ["dog", "bee", "fox"]


def test_update_remembers_the_positive_class_and_costs():
    w = W(["ok", "bad"], y_score=[0.1, 0.9], pos_label="bad", costs={"fn": 4}, threshold=0.3)
    w.update(["ok", "bad", "bad"], y_score=[0.1, 0.2, 0.4])
    assert (table(w), w.summary["cost"]) == ([[1, 1], [0, 1]], 4)


@pytest.mark.heavy
def test_ten_thousand_updates_end_on_the_last_with_flat_memory():
    truth, scores = fraud(200)
    w = W(truth, y_score=scores)
    browser = Browser(w)
    browser.updates = type(
        "Count", (), {"count": 0, "append": lambda self, _: setattr(self, "count", self.count + 1)}
    )()
    sizes, started = [], time.monotonic()
    for step in range(10_000):
        if step == 9000:
            tracemalloc.start()
        if step in (9100, 9999):
            gc.collect()
            sizes.append(tracemalloc.get_traced_memory()[0])
        w.update(truth, y_score=np.roll(scores, step))
    tracemalloc.stop()
    deadline = time.monotonic() + 10
    while browser.state["_scene"] != w.get_state()["_scene"] and time.monotonic() < deadline:
        time.sleep(0.05)
    stops = browser.stops()
    assert stops.matrix(stops.thresholds.tolist().index(0.5)) == table(w)
    # Jupyter limits the rate, so a slower machine may send more in all.
    assert browser.updates.count < 100 + 35 * (time.monotonic() - started)
    assert sizes[1] - sizes[0] < 1_000_000


def test_close_frees_everything():
    sources = []
    for _ in range(200):
        w = W([0, 1, 1], y_score=[0.2, 0.4, 0.9])
        sources += [weakref.ref(w), weakref.ref(w.model._evaluation.source), weakref.ref(type(w))]
        w.close()
    assert repr(w) == "<closed ConfusionMatrixWidget>"
    del w
    for _ in range(3):
        gc.collect()
    assert not ipywidgets.Widget.get_manager_state()["state"]
    assert {each() for each in sources} <= {None, W}


def test_many_unordered_classes_open_clustered():
    truth, guess, _ = families(50, 5000)
    assert (
        W(truth, guess).labels == ConfusionMatrix(truth, guess).cluster_order() != list(range(50))
    )
    assert W(truth, guess, labels=range(50)).labels == list(range(50))
    assert W(pd.Categorical(truth, ordered=True), guess).labels == list(range(50))


TREE = {
    "ant": ("small", "insect"),
    "bee": ("small", "insect"),
    "eel": "small",
    "cat": "pet",
    "dog": "pet",
}


def test_groups_open_level_by_level():
    w = widget(groups=TREE, threshold=0.4)
    plain = ConfusionMatrix(TRUTH, y_score=SCORES).at(0.4)
    assert sorted(w.labels) == ["pet", "small"]
    w.labels, w.selected_class = ["pet"], "pet"
    w.expanded_groups = ["small"]
    assert (w.labels, w.selected_class) == (["pet", "insect", "eel"], "pet")
    merged = plain.merge_classes({"ant": "insect", "bee": "insect", "cat": "pet", "dog": "pet"})
    assert w.metrics.equals(merged.reordered(w.labels).metrics)
    w.expanded_groups = ["insect", "pet"]
    assert (w.labels, w.selected_class) == (["cat", "dog", "ant", "bee", "eel"], None)
    assert w.matrix.equals(plain.reordered(w.labels).matrix)


def test_a_group_may_share_a_name_with_a_class():
    truth, scores = softmax_scores()
    w = W(truth, y_score=scores, groups={0: 0, 1: 0, 2: 1, 3: 1}, expanded_groups=[0])
    assert w.labels == [0, 1, (1,)]
    assert w.metrics.support.tolist() == [(truth == 0).sum(), (truth == 1).sum(), (truth > 1).sum()]


def test_models_by_name_keep_a_threshold_each():
    (truth, old), (_, new) = fraud(), fraud(skill=2.5)
    w = W(truth, y_score={"old": old, "new": new}, y_pred={"rule": old > 0.9})
    w.model_name, w.threshold = "old", 0.2
    w.model_name, w.compare_to = "new", "old"
    expected = ConfusionMatrix(truth, y_score=old, threshold=0.2).compare(
        ConfusionMatrix(truth, y_score=new)
    )
    assert (w.threshold, w.comparison.fixed) == (0.5, expected.fixed)
    w.model_name = "old"
    assert (w.threshold, w.compare_to) == (0.2, "new")
    w.model_name = "rule"
    assert w.threshold is None


def test_a_multilabel_widget_opens_a_label_in_the_ordinary_view():
    random = np.random.default_rng(0)
    truth, scores = random.random((200, 4)) < 0.4, random.random((200, 4))
    w = W(truth, y_score=scores, threshold=0.3)
    Browser(w).ask("open_label", code=2)
    assert table(w.detail) == table(ConfusionMatrix(truth[:, 2], y_score=scores[:, 2]).at(0.3))
    w.detail.threshold, w.threshold, w.selected_class = 0.8, 0.4, 1
    assert (w.thresholds, w.detail.threshold) == ({2: 0.8}, 0.4)
    assert w.metrics.flagged.tolist() == (scores >= [0.4, 0.4, 0.8, 0.4]).sum(axis=0).tolist()
    w.update(truth[:50], y_score=scores[:50])
    assert (w.thresholds, w.detail.summary["n"]) == ({2: 0.8}, 50)
    w.close()
    assert not ipywidgets.Widget.get_manager_state()["state"]
