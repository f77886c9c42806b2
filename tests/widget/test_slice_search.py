"""The search in the Slices tab, through the wire."""

import gc
import weakref

import pandas as pd
import pytest

from cmwidget import ConfusionMatrixWidget as W
from cmwidget import samples
from cmwidget._widget.features import slice_search

from .wire import Browser

PAYMENTS, BAD = samples.fraud(), {"channel": "app", "country": "BR"}


def searching(**options):
    w = W.from_frame(PAYMENTS, "label", y_score="score", pos_label="fraud", **options)
    browser = Browser(w)
    browser.set(slice_search=["recall", browser.scene["positive"], 0])
    return w, browser


def answers(browser):
    found = [browser.ask("found_slices", serial=0, turn=0)]
    while found[-1]["found"] is None:
        found.append(browser.ask("found_slices", serial=0, turn=len(found)))
    return found


def test_it_goes_on_in_turns_and_finds_what_the_model_does(monkeypatch):
    monkeypatch.setattr(slice_search, "_TURN_SECONDS", 1e-4)
    w, browser = searching()
    *progress, last = answers(browser)
    done = [each["done"] for each in progress]
    assert len(done) > 3
    assert done == sorted(done)
    own = PAYMENTS.query("channel == 'app' and country == 'BR' and label == 'fraud'")
    assert last["found"]["names"][0] == "channel is app, country is BR"
    assert last["found"]["sizes"][0] == len(own)
    assert last["found"]["values"][0] == round((own.score >= 0.5).mean(), 3)
    assert w.slice_search == ("recall", "fraud")
    pd.testing.assert_frame_equal(w.found_slices, w.find_slices("recall"))


def test_a_finding_filters_the_widget_and_leaves_the_axis():
    w, browser = searching()
    wanted, axes = w.where(BAD), browser.scene["slider"]["axes"]["logit"]
    answers(browser)
    browser.set(selected_slice=[-1, 0])
    assert w.selected_slice == BAD
    assert w.matrix.equals(wanted.matrix)
    assert browser.scene["subject"] == "Only channel is app, country is BR"
    assert browser.scene["slider"]["axes"]["logit"]["low"] == axes["low"]
    assert not answers(browser)[-1]["found"]["isStale"]


def test_findings_stay_as_the_threshold_moves():
    w, browser = searching()
    before = answers(browser)[-1]["found"]
    w.threshold = 0.1
    after = answers(browser)[-1]["found"]
    assert (after["names"], after["isStale"]) == (before["names"], True)
    assert after["values"][0] == round(w.where(BAD).metrics.recall["fraud"], 3)


def test_a_search_that_was_interrupted_is_not_one_that_found_nothing(monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    w, browser = searching()
    monkeypatch.setattr("cmwidget._sources.row_survey.RowSurvey.counter", interrupt)
    assert browser.ask("found_slices", serial=0, turn=0)["error"] == "Interrupted."
    with pytest.raises(ValueError, match="cut short"):
        _ = w.found_slices


def test_other_rows_end_it_and_are_not_held():
    w, browser = searching()
    answers(browser)
    source = weakref.ref(w._view.run.source)
    w.update(PAYMENTS.label[:500], y_score=PAYMENTS.score[:500], data=PAYMENTS[:500])
    Browser(w)
    gc.collect()
    assert (w.slice_search, w.found_slices, source()) == (None, None, None)


def test_the_open_label_of_a_multilabel_model():
    tags = samples.tags()
    scores = tags[samples.TOPICS].assign(sport=tags.sport.where(tags.source != "blog", 0.01))
    w = W(tags.tags, y_score=scores, data=tags[["source"]], selected_class="sport")
    w.slice_search = "recall"
    assert w.found_slices["where"].tolist() == [{"source": "blog"}]
    w.selected_slice = {"source": "blog"}
    assert w.detail.summary.n == (tags.source == "blog").sum()
    w.selected_class = "health"
    assert (
        w.slice_search is None
        or Browser(w).ask("found_slices", serial=0, turn=0)["found"]["isStale"]
    )
