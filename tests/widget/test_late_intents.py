"""Intents that arrive late, twice or after a loss do what they meant when they were made."""

import numpy as np
import pytest

from cmwidget import ConfusionMatrixWidget as W
from cmwidget._widget import synced

from ..samples import animals, customers, fraud, tags
from .wire import Browser, saved_in

TREE = {"ant": "insect", "bee": "insect", "cat": "pet", "dog": "pet"}
TRUTH, SCORES = fraud(300)
NAMES, MANY = animals(300)
SEARCH = {"metric": "f1", "limits": {}, "confident": False}


def opened(*arguments, **options):
    w = W(*arguments, **options)
    browser = Browser(w)
    return w, browser, browser.scene


def tagged(**options):
    truth, scores = tags()
    return opened(truth, y_score=scores, **options)


def test_a_threshold_lands_on_the_label_that_was_dragged():
    w, browser, first = tagged(selected_class="news")
    browser.ask("open_label", code=1)
    browser.set(on=first, threshold=0.3)
    assert (w.thresholds, w.selected_class, w.threshold) == ({"news": 0.3}, "sport", 0.5)
    assert browser.settings["threshold"] == 0.5


def test_the_shared_threshold_does_not_become_an_open_labels_own():
    w, browser, pooled = tagged()
    w.selected_class = "sport"
    browser.set(on=pooled, threshold=0.3)
    assert (w.thresholds, w.selected_class, w.threshold) == ({}, "sport", 0.3)


def test_the_widget_of_one_label_does_not_move_the_next_labels_threshold():
    w, _, _ = tagged(selected_class="news")
    browser = Browser(w.detail)
    first = browser.scene
    w.selected_class = "sport"
    browser.set(on=first, threshold=0.3)
    assert w.thresholds == {}
    assert "no longer shown" in browser.news[-1]


def test_a_threshold_lands_on_the_model_that_was_dragged_and_keeps_the_pin():
    w, browser, old = opened(TRUTH, y_score={"old": SCORES, "new": SCORES**2})
    w.model_name, w.pinned_threshold = "new", 0.7
    browser.set(on=old, threshold=0.3)
    assert (w.model_name, w.threshold, w.pinned_threshold) == ("new", 0.5, 0.7)
    w.model_name = "old"
    assert w.threshold == 0.3


def test_a_threshold_that_comes_with_a_class_is_for_that_class():
    w, browser, _ = opened(NAMES, y_score=MANY)
    browser.set(pos_label=2, threshold=0.3)
    assert (w.pos_label, w.threshold, browser.news) == ("cat", 0.3, [])


def test_two_groups_open_in_quick_succession():
    w, browser, closed = opened(NAMES, y_score=MANY, groups=TREE)
    for group in (0, 1):
        browser.ask("open_group", on=closed, group=group, open=True)
    assert w.expanded_groups == ["insect", "pet"]


def test_a_group_that_has_opened_since_stands_for_its_members():
    w, browser, closed = opened(NAMES, y_score=MANY, groups=TREE)
    insect, pet, eel = map(closed["names"].index, ["insect", "pet", "eel"])
    w.expanded_groups = ["pet"]
    browser.set(on=closed, labels=[eel, pet, insect])
    assert w.labels == ["eel", "cat", "dog", "insect"]
    browser.set(on=closed, focus_labels=[pet, eel])
    assert set(w.focus_labels) == {"cat", "dog", "eel"}
    browser.ask("merge", on=closed, codes=[pet, eel], name="large")
    assert w.groups == TREE | dict.fromkeys(["cat", "dog", "eel"], "large")


def test_a_slice_of_earlier_rows_is_refused():
    w, browser, old = opened(TRUTH, y_score=SCORES, data=customers(300))
    w.update(TRUTH[:200], y_score=SCORES[:200], data=customers(200, seed=1))
    browser.set(on=old, selected_slice=[0, 1])
    assert w.selected_slice is None
    assert "rows have changed" in browser.news[-1]


def test_the_cost_mark_is_that_of_the_new_costs():
    _, browser, old = opened(TRUTH, y_score=SCORES, costs={"fp": 1, "fn": 1})
    browser.ask("set_cost", outcome="fn", cost=30)
    assert browser.ask("optima", on=old) is None
    marks = {mark["metric"]: mark["threshold"] for mark in browser.ask("optima")["marks"]}

    def cost(threshold):
        flagged = threshold <= SCORES
        return np.sum(flagged & (TRUTH == 0)) + 30 * np.sum(~flagged & (TRUTH == 1))

    assert cost(marks["cost"]) == min(map(cost, SCORES))


def test_a_drag_after_a_search_wins_even_if_the_search_is_repeated():
    w, browser, _ = opened(TRUTH, y_score=SCORES)
    search = browser.intent(ask="search", **{"with": SEARCH})
    browser.send(search, browser.intent(settings={"threshold": 0.9}))
    browser.send(search, again=True)
    assert w.threshold == browser.settings["threshold"] == 0.9
    assert browser.state["_exact"]["found"]["policy"]["threshold"] == w.model.best_threshold("f1")


def test_a_repeat_brings_what_was_lost(monkeypatch):
    monkeypatch.setattr(synced, "_RESEND_SECONDS", -1)
    w, browser, _ = opened(NAMES, y_score=MANY, groups=TREE)
    question = browser.intent(ask="rows", **{"with": {"page": 0, "size": 5}})
    browser.is_deaf = True
    browser.send(question)
    w.expanded_groups = ["pet"]
    browser.is_deaf = False
    browser.send(question, again=True)
    # Done and yet unanswered, which is the browser's cue to ask anew.
    assert (browser.done, browser.replies) == (question["number"], [])
    assert browser.state == Browser(w).state


@pytest.mark.parametrize("examples", [0, 2])
def test_a_page_without_scores_has_answers_that_need_no_threshold(tmp_path, examples):
    w = W(NAMES, {"old": NAMES[::-1], "new": np.roll(NAMES, 1)}, compare_to="new")
    w.to_html(tmp_path / "page.html", examples_per_cell=examples)
    answers = saved_in(tmp_path / "page.html")["answers"]
    asked = {each["ask"] for each in answers if each["answer"]}
    assert asked == {
        "clusters",
        "intervals",
        "changes",
        "differences",
        "leaderboard",
        *["rows"] * examples,
    }
    assert not any("threshold" in each.get("settings", {}) for each in answers)


@pytest.mark.parametrize("failure", [RuntimeError("Too few rows"), KeyboardInterrupt()])
def test_a_gesture_that_cannot_be_drawn_is_refused_and_the_next_one_works(failure):
    def fussy(tp, fp, fn, tn):
        if np.size(tp) > 20 and np.max(tp + fp + fn + tn) < 300:
            raise failure
        return tp

    w, browser, _ = opened(TRUTH, y_score=SCORES, data=customers(300))
    w.shown_metrics = [fussy]
    browser.set(selected_slice=[0, 1])
    assert (w.selected_slice, browser.done, len(browser.news)) == (None, 1, 1)
    browser.set(threshold=0.3)
    assert w.threshold == browser.settings["threshold"] == 0.3
