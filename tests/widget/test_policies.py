"""Bands and thresholds per class as traits, and on the wire."""

import numpy as np
import pytest

from cmwidget import ConfusionMatrixWidget as W
from cmwidget import samples

from ..brute import table
from .wire import Browser, unpack

FRAUD, ANIMALS = samples.fraud(2000), samples.animals(600)


def fraud(**options):
    return W.from_frame(FRAUD, "label", **{"y_score": "score", "pos_label": "fraud"} | options)


def animals(**options):
    return W.from_frame(ANIMALS, "label", y_score=samples.ANIMALS, **options)


def test_a_band_is_a_trait_and_a_bad_one_changes_nothing():
    w = fraud(threshold=(0.02, 0.4))
    browser = Browser(w)
    browser.set(threshold=[0.0123, "Infinity"])
    assert w.threshold == w.model.threshold == (0.0123, np.inf)
    with pytest.raises(ValueError, match="Swap"):
        w.threshold = (0.5, 0.1)
    browser.set(threshold=[0.5, 0.1])
    assert "Swap" in browser.replies[-1]["error"]
    assert w.threshold == (0.0123, np.inf)
    w.update(FRAUD.label[:900], y_score=FRAUD.new_score[:900])
    assert w.threshold == (0.0123, np.inf)


def test_the_browser_changes_one_classs_threshold_at_a_time():
    w = animals(threshold={"cat": 0.6})
    browser, seen = Browser(w), []
    w.observe(lambda change: seen.append(change.new), "thresholds")
    browser.set(thresholds={"1": 0.9})
    browser.set(threshold=0.4)
    browser.set(thresholds={"0": None})
    assert seen == [{"cat": 0.6, "dog": 0.9}, {"dog": 0.9}]
    assert table(w.model) == table(animals().model.at(0.4).at({"dog": 0.9}))
    w.thresholds = None
    assert (w.thresholds, w.threshold) == ({}, 0.4)


def test_a_late_move_of_a_class_stays_with_its_model():
    scores = ANIMALS[samples.ANIMALS]
    w = W(ANIMALS.label, y_score={"old": scores, "new": scores**0.5})
    browser = Browser(w)
    late = browser.intent(settings={"thresholds": {"1": 0.9}})
    w.model_name = "new"
    browser.send(late)
    assert w.thresholds == {}
    w.model_name = "old"
    assert w.thresholds == {"dog": 0.9}


def test_searches_set_the_policy_and_name_the_classes_that_cannot():
    w = fraud(threshold=(0.1, 0.2))
    Browser(w).ask(
        "search_band",
        metric="coverage",
        limits={"at_least": {"precision": {"0": 0.9, "1": 0.995}}},
        confident=False,
    )
    assert w.threshold == w.model.best_band(at_least={"precision": {"fraud": 0.9, "ok": 0.995}})

    w, limits = animals(), {"precision": 0.9, "recall": 0.75}
    browser = Browser(w)
    browser.ask("search_each", metric="f1", limits={"at_least": limits}, confident=False)
    found = w.model.best_thresholds(at_least=limits, otherwise=-1)
    assert w.thresholds == {label: at for label, at in found.items() if at >= 0} != found
    assert "but dog, hawk, wolf, which cannot" in browser.state["_exact"]["found"]["goal"]


def test_each_label_is_searched_from_the_pooled_view():
    rows = samples.tags(400)
    w = W(rows.tags, y_score=rows[samples.TOPICS])
    Browser(w).ask("search_each", metric="f1", limits={}, confident=False)
    assert w.thresholds == w.model.best_thresholds()


@pytest.mark.parametrize(("make", "policy"), [(fraud, (0.02, 0.4)), (animals, {"dog": 0.8})])
def test_copied_code_restores_the_policy(make, policy):
    w, fresh = make(threshold=policy), make()
    code = Browser(w).ask("code")
    exec(code["view"], {"w": fresh})
    assert table(fresh.model) == table(w.model)
    assert (code["ship"], code["sql"]) == (w.model.to_code(), w.model.to_code("sql"))


@pytest.mark.parametrize("policy", [(0.0213, 0.4321), (0.001, 0.002)])
def test_the_saved_state_of_a_band_gives_away_no_weight(policy):
    weights = np.random.default_rng(0).uniform(1, 2, len(FRAUD))
    state = Browser(fraud(sample_weight=weights, threshold=policy)).state
    saved = [state["_scene"]["stops"], state["_exact"]["stops"]]
    thresholds = np.unique(
        [*policy, *(at for each in saved if each for at in unpack(each["thresholds"]))]
    )
    for _, scores in FRAUD.groupby("label").score:
        between = np.diff(np.sort(scores).searchsorted(thresholds))
        is_the_band = (thresholds[:-1] >= policy[0]) & (thresholds[1:] <= policy[1])
        assert not ((between > 0) & (between < 5) & ~is_the_band).any()
