"""The `prevalence` trait and its control, and clusters under a view."""

import numpy as np
import pandas as pd
import pytest

from cmwidget import ConfusionMatrix
from cmwidget import ConfusionMatrixWidget as W

from ..cluster_trials import Patients
from ..samples import ANIMALS, animals, customers, fraud, tags
from .wire import Browser, unpack


def test_the_trait_the_stops_and_the_model_agree():
    truth, scores = fraud(300, 0.3)
    w = W(truth, y_score={"old": scores, "new": scores**2}, prevalence=0.01, compare_to="new")
    browser, expected = Browser(w), ConfusionMatrix(truth, y_score=scores).with_prevalence(0.01)
    pd.testing.assert_frame_equal(w.matrix, expected.matrix)
    pd.testing.assert_frame_equal(w.model.intervals(), expected.intervals())
    stops = browser.stops()
    at = expected.at(stops.thresholds[40]).matrix.to_numpy()
    assert np.array(stops.matrix(40)) == pytest.approx(at)
    assert (browser.scene["mix"], browser.scene["weights"]) == ("1% 1", None)
    assert not browser.scene["isThinned"]
    assert "w.prevalence = 0.01" in browser.ask("code")["view"]
    w.model_name = "new"
    assert w.metrics.prevalence[1] == pytest.approx(0.01)
    w.prevalence = None
    assert (browser.scene["mix"], w.metrics.support[1]) == (None, truth.sum())


def test_the_slider_keeps_its_axis():
    truth, scores = fraud(2000, 0.4)
    w = W(truth, y_score=scores)
    browser = Browser(w)
    before = browser.scene["slider"]
    w.prevalence = 0.001
    after = browser.scene["slider"]
    assert after["opensOn"] == before["opensOn"] == "linear"
    assert after["axes"]["logit"]["low"] == before["axes"]["logit"]["low"]


def test_a_bad_share_changes_nothing():
    truth, scores = fraud(100, 0.3)
    w = W(truth, y_score=scores, prevalence=0.1)
    browser, before = Browser(w), w.matrix
    with pytest.raises(ValueError, match="must sum to 1"):
        w.prevalence = {0: 0.5, 1: 0.6}
    assert "between 0 and 1" in browser.ask("set_share", code=1, share=7)["error"]
    assert w.prevalence == 0.1
    pd.testing.assert_frame_equal(w.matrix, before)


def test_the_control_sets_one_class_or_group_and_the_others_make_room():
    names, scores = animals(300)
    w = W(names, y_score=scores)
    browser = Browser(w)
    browser.ask("set_share", code=None, share=1)
    assert w.prevalence == pytest.approx(dict.fromkeys(ANIMALS, 1 / len(ANIMALS)))
    assert browser.scene["mix"] == "equal class shares"
    w.groups = {"ant": "insect", "bee": "insect"}
    browser.ask("set_share", code=browser.scene["names"].index("insect"), share=0.2)
    others = dict.fromkeys(ANIMALS, 0.8 / (len(ANIMALS) - 2))
    assert w.prevalence == pytest.approx(others | {"ant": 0.1, "bee": 0.1})
    assert w.metrics.prevalence["insect"] == pytest.approx(0.2)
    shares = {name: unpack(own) for name, own in browser.ask("shares").items()}
    code = browser.scene["names"].index("insect")
    assert shares["now"][code] == pytest.approx(0.2)
    assert shares["observed"][code] == pytest.approx(np.isin(names, ["ant", "bee"]).mean())
    browser.ask("set_share", code=None, share=None)
    assert w.prevalence is None


def test_every_export_says_that_it_is_reweighted():
    truth, scores = fraud(200, 0.3)
    options = {"data": customers(200), "selected_slice": ("region", "north")}
    w, words = W(truth, y_score=scores, prevalence=0.02, **options), "Reweighted to 2% 1"
    texts = [repr(w), w.model._repr_html_(), w.model.report(), w.to_html(), w.model.to_html()]
    texts.append(Browser(w).scene["subject"])
    for kind in ("matrix", "pr", "calibration", "decision"):
        figure = w.to_figure(kind=kind)
        found = figure.findobj(lambda each: hasattr(each, "get_text"))
        texts.append(" ".join(" ".join(each.get_text() for each in found).split()))
    assert [words in text for text in texts] == [True] * len(texts)


def test_new_rows_are_reweighted_to_the_same_mix():
    w = W(*[[0, 1, 1, 1]] * 2, prevalence=0.1)
    w.update([0, 0, 0, 1, 0], [0, 1, 0, 1, 0])
    assert w.metrics.support.tolist() == pytest.approx([4.5, 0.5])
    w.update([0, 0], [0, 1])
    assert w.prevalence is None
    assert "Reweighted" not in repr(w)
    w.update([0, 1], [0, 1])
    assert w.prevalence == 0.1


def test_a_multilabel_widget_has_no_prevalence():
    labels, chances = tags(60)
    w = W(labels, y_score=chances)
    assert not Browser(w).scene["canReweight"]
    with pytest.raises(ValueError, match=r"binary\(label\)"):
        w.prevalence = 0.1


def test_the_view_allows_for_clusters_and_update_keeps_them():
    truth, scores, patient = Patients().rows(1)
    w = W(truth, y_score=scores, cluster=patient)
    browser = Browser(w)
    w.update(truth, y_score=scores**2)
    expected = ConfusionMatrix(truth, y_score=scores**2, cluster=patient).intervals()
    assert browser.scene["isClustered"]
    recall = unpack(browser.ask("intervals")["recall"])[[1, 3]]
    assert recall == pytest.approx(expected.loc[(1, "recall")].to_numpy(), abs=6e-4)
    auc = browser.ask("curves", code=1)[0]["aucInterval"]
    assert auc == pytest.approx(expected.loc[(1, "roc_auc")].to_numpy(), abs=6e-4)
    with pytest.raises(ValueError, match="Pass cluster for the new rows"):
        w.update(truth[:50], y_score=scores[:50])
    w.update(truth[:50], y_score=scores[:50], cluster=None)
    assert not browser.scene["isClustered"]
