"""`update(step=)` keeps each step's counts, and none of its rows."""

import gc
import json
import weakref

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix, f1_score, log_loss

from cmwidget import ConfusionMatrix
from cmwidget import ConfusionMatrixWidget as W

from ..samples import fraud, tags
from .wire import Browser, Stops, saved_in, unpack

TRUTH = np.arange(120) % 4


def guess(step, truth=TRUTH):
    random = np.random.default_rng(step)
    return np.where(random.random(len(truth)) < 0.6, truth, random.permutation(truth))


def trained(count, **options):
    w = W(TRUTH, guess(0), step=0, **options)
    for step in range(1, count):
        w.update(TRUTH, guess(step), step=step)
    return w


def blocks_in(state):
    return [block for age in range(4) for block in state[f"_steps{age}"]["blocks"]]


def test_the_browser_holds_every_step_and_old_ones_are_not_sent_again():
    w = trained(1)
    browser, sizes = Browser(w), []
    for step in range(1, 75):
        w.update(TRUTH, guess(step), step=step)
        w._throttle.flush()
        sizes.append(len(json.dumps(browser.updates[-1])))
    held = {
        step: Stops(block["series"], 4).matrix(place)
        for block in blocks_in(browser.state)
        for place, step in enumerate(block["steps"])
    }
    assert held == {step: confusion_matrix(TRUTH, guess(step)).tolist() for step in range(75)}
    assert max(sizes[65:71]) < 1.1 * max(sizes[1:7])


def test_history_and_step():
    w = trained(4)
    expected = [ConfusionMatrix(TRUTH, guess(step)).summary for step in range(4)]
    pd.testing.assert_frame_equal(w.history, pd.DataFrame(expected).rename_axis("step"))
    assert (w.step, w.tab) == (3, "runs")
    Browser(w).set(step=1)
    assert w.step == 1
    assert w.matrix.to_numpy().tolist() == confusion_matrix(TRUTH, guess(1)).tolist()
    assert "Step 1" in repr(w)
    assert w.model.intervals().equals(ConfusionMatrix(TRUTH, guess(1)).intervals())
    with pytest.raises(ValueError, match="keeps only its counts"):
        _ = w.selected_rows
    with pytest.raises(ValueError, match=r"no step 9\. The steps are \[0, 1, 2, 3\]"):
        w.step = 9
    w.update(TRUTH, TRUTH, step=np.int64(2))
    assert (w.step, list(w.history.index), w.history.accuracy[2]) == (2, [0, 1, 2, 3], 1)
    w.update(TRUTH, guess(7))
    assert (w.step, len(w.history)) == (None, 4)
    assert (
        w.to_figure(kind="steps").axes[0].lines[0].get_ydata().tolist()
        == w.history.accuracy.tolist()
    )
    with pytest.raises(TypeError, match="step must be a number"):
        w.update(TRUTH, TRUTH, step="last")


def test_each_named_run_has_its_own_steps_and_no_past_rows():
    other = TRUTH[:50]
    w, sources = W({"train": ConfusionMatrix(TRUTH, guess(0))}), []
    for step in (1, 2, 3):
        for name, truth in {"train": TRUTH, "validation": other}.items():
            model = ConfusionMatrix(truth, guess(step, truth))
            w.update({name: model}, step=step)
            w.get_state()
            sources.append(weakref.ref(model._run.source))
    expected = [f1_score(other, guess(step, other), average="macro") for step in (1, 2, 3)]
    assert w.history.macro_f1["validation"].tolist() == pytest.approx(expected)
    assert w.history.index.names == ["run", "step"]
    gc.collect()
    assert [each() is not None for each in sources] == [False] * 4 + [True] * 2
    w.step, w.model_name = 2, "validation"
    assert w.summary.macro_f1 == pytest.approx(expected[1])
    with pytest.raises(ValueError, match="Say whose step this is"):
        w.update(TRUTH, TRUTH, step=4)


def test_past_steps_follow_classes_groups_costs_and_prevalence():
    w = W(["a", "b", "c"], ["a", "c", "c"], step=0)
    w.update(["a", "b", "d"], ["a", "b", "a"], step=1)
    w.step = 0
    assert w.matrix.loc["b"].to_dict() == {"a": 0, "b": 0, "c": 1, "d": 0}
    w.costs = pd.DataFrame(np.arange(16).reshape(4, 4), [*"abcd"], [*"abcd"])
    assert w.history.cost.tolist() == [16, 17]
    w.costs, w.groups = None, {"b": "middle", "c": "middle"}
    assert w.history.accuracy.tolist() == [1, 2 / 3]
    assert w.summary.accuracy == 1
    mix = {0: 0.7, 1: 0.1, 2: 0.1, 3: 0.1}
    expected = ConfusionMatrix(TRUTH, guess(0)).with_prevalence(mix).summary.macro_f1
    assert trained(2, prevalence=mix).history.macro_f1[0] == pytest.approx(expected)


def test_a_step_keeps_the_threshold_that_it_had():
    truth, scores = fraud(300, 0.3)
    w = W(truth, y_score=scores, step=0, costs={"fn": np.arange(300)})
    w.threshold = 0.2
    cost = w.summary.cost
    w.update(truth, y_score=scores**2, step=1)
    w.step = 0
    assert w.matrix.to_numpy().tolist() == confusion_matrix(truth, scores >= 0.2).tolist()
    assert "Step 0, at threshold 0.2" in repr(w)
    assert w.summary.cost == cost
    w.threshold = 0.7
    assert w.step == 1
    assert w.history.cost.tolist() == [cost, w.summary.cost]
    w.runs_metric, losses = "log_loss", [log_loss(truth, each) for each in (scores, scores**2)]
    assert w.history.log_loss.tolist() == pytest.approx(losses)
    sent = blocks_in(Browser(w).state)[0]["series"]["metrics"]["log_loss"]
    assert unpack(sent) == pytest.approx(np.round(losses, 3))


def test_weighted_counts_are_in_no_trait_or_page(tmp_path):
    weights = np.random.default_rng(0).random(120)
    w = trained(3, sample_weight=weights, cluster=np.arange(120) // 2)
    browser = Browser(w)
    w.to_html(path := tmp_path / "page.html")
    for state in (browser.state, saved_in(path)["state"]):
        ((series,),) = [[block["series"] for block in blocks_in(state)]]
        assert "counts" not in series
        assert {"accuracy", "tp", "n"} & set(series["metrics"]) == {"accuracy"}
    live = Stops(browser.ask("steps")[0]["series"], 4).matrix(1)
    assert live == pytest.approx(confusion_matrix(TRUTH, guess(1), sample_weight=weights))
    w.step = 1
    with pytest.raises(ValueError, match="no clusters"):
        w.model.intervals()


def test_a_multilabel_model_keeps_its_summaries():
    labels, scores = tags(80)
    w = W(labels, y_score=scores, step=0)
    w.update(labels, y_score=scores**2, step=1)
    assert w.history.loc[0].tolist() == ConfusionMatrix(labels, y_score=scores).summary.tolist()
    assert blocks_in(Browser(w).state)[0]["steps"] == [0, 1]
    assert w.to_figure(kind="runs").axes[0].get_ylabel() == "Micro F1"
    with pytest.raises(ValueError, match="only the summary"):
        w.step = 0
