"""`update` keeps what belongs to the same rows, and no threshold that nobody chose."""

import numpy as np
import pandas as pd
import pytest

from cmwidget import ConfusionMatrix
from cmwidget import ConfusionMatrixWidget as W

from ..brute import table
from ..samples import customers, fraud, softmax_scores
from .wire import Browser

TRUTH, SCORES = fraud()
BETTER = fraud(skill=3)[1]


def test_a_threshold_that_nobody_moved_opens_afresh():
    w = W(TRUTH, y_score=SCORES * 100)
    w.update(TRUTH, y_score=SCORES * 5000)
    assert w.metrics.flagged[1] == TRUTH.sum()
    w.threshold = 700
    w.update(TRUTH, y_score=BETTER * 5000)
    assert w.threshold == 700


def test_the_same_truth_keeps_its_weights_data_amounts_and_slice():
    data, weights = customers(), np.arange(2000) % 4
    options = {"sample_weight": weights, "data": data, "costs": {"fn": "amount"}}
    w = W(TRUTH, y_score=SCORES, **options)
    w.selected_slice, w.weight_kind = ("region", "east"), "sampling"
    w.update(TRUTH.copy(), y_score=BETTER)
    expected = ConfusionMatrix(TRUTH, y_score=BETTER, weight_kind="sampling", **options).by(
        "region"
    )["east"]
    assert w.summary.tolist() == pytest.approx(expected.summary.tolist())
    assert w.model.intervals().equals(expected.intervals())
    assert w.model.rows(1, 0).equals(expected.rows(1, 0))
    w.update(TRUTH, y_score=BETTER, sample_weight=None, data=None, costs=None)
    assert (w.summary["n"], w.selected_slice) == (2000, None)


def test_other_rows_must_say_what_they_weigh():
    w = W(TRUTH, y_score=SCORES, sample_weight=np.arange(2000) % 4)
    before = table(w)
    with pytest.raises(ValueError, match="sample_weight=None"):
        w.update(TRUTH[::-1], y_score=SCORES[::-1])
    assert table(w) == before
    w.update(TRUTH[::-1], y_score=SCORES[::-1], sample_weight=None)
    assert w.summary["n"] == 2000


def test_logits_stay_logits_and_the_order_on_screen_is_no_scale():
    truth, scores = softmax_scores()
    w = W(truth, y_score=np.log(scores), from_logits=True, threshold=0.6)
    w.labels = [2, 0]
    w.update(truth, y_score=np.log(scores) + 3)
    assert w.summary.tolist() == pytest.approx(
        ConfusionMatrix(truth, y_score=scores).at(0.6).summary.tolist()
    )


def test_what_the_data_cannot_tell_is_asked_for_in_place():
    scores, weights = np.column_stack([SCORES, 1 - SCORES]), np.arange(2000) % 4
    browser = Browser(W(np.where(TRUTH, "fraud", "legit"), y_score=scores, sample_weight=weights))
    assert browser.state["_scene"]["undecided"] == ["pos_label", "weight_kind"]
    assert "weight_kind" in browser.ask("intervals")["error"]
    assert browser.ask("optima")["marks"] == []
    browser.set(pos_label=0, weight_kind="sampling")
    assert browser.state["_scene"]["undecided"] == []
    assert "recall" in browser.ask("intervals")


@pytest.mark.parametrize(
    ("scores", "options"),
    [
        (SCORES * 100, {}),
        (np.log(SCORES), {}),
        (np.log(SCORES / (1 - SCORES)), {"from_logits": True}),
        (np.log(np.column_stack([1 - SCORES, SCORES])), {}),
        (np.log(np.column_stack([1 - SCORES, SCORES])), {"from_logits": True, "pos_label": 0}),
        (np.column_stack([1 - SCORES, SCORES * 0.7, SCORES * 0.3]), {}),
        (np.column_stack([1 - SCORES, SCORES * 0.7, SCORES * 0.3]), {"pos_label": 1}),
        (np.maximum(SCORES, 1 - SCORES), {"y_pred": (SCORES > 0.5) * 1}),
    ],
)
def test_copied_code_is_for_the_users_own_scores(scores, options):
    w = W(TRUTH, y_score=scores, **options)
    w.threshold += 0.15 if w.threshold else 0.7
    code, names = (
        Browser(w).ask("code")["ship"],
        {"y_score": scores, "y_pred": options.get("y_pred")},
    )
    exec(code, names)
    assert "clf" not in code
    assert list(names["y_pred"]) == [
        each if each in w.labels else None for each in w.model.rows().predicted
    ]


AMOUNTS = np.arange(1.0, 7.0)
Y, GUESS = [0, 1, 1, 0, 1, 2], [0, 0, 1, 1, 0, 2]


def test_each_model_keeps_its_own_amounts():
    base = ConfusionMatrix(Y, GUESS, pos_label=1)
    widget = W({"A": base.with_costs({"fn": AMOUNTS}), "B": base.with_costs({"fp": AMOUNTS * 100})})
    widget.update(Y, {"A": GUESS, "B": GUESS})
    assert widget.summary["cost"] == 2 + 5
    widget.model_name = "B"
    assert widget.summary["cost"] == 400


def test_costs_by_column_follow_new_data():
    widget = W(Y, GUESS, pos_label=1, costs={"fn": "amount"}, data={"amount": AMOUNTS})
    widget.update(Y, GUESS, data={"amount": AMOUNTS * 10})
    assert widget.summary["cost"] == 70


def test_slices_with_different_amounts_add_up():
    parts = ConfusionMatrix(Y, GUESS, pos_label=1).by(list("uuuvvv"))
    both = parts["u"].with_costs({"fn": AMOUNTS}) + parts["v"].with_costs({"fn": AMOUNTS * 100})
    assert both.summary["cost"] == 2 + 500
    assert both.rows().index.tolist() == list(range(6))


def test_the_class_of_a_lone_score_stays_positive():
    truth, scores = ["fraud", "ok", "ok"], np.array([[0.4, 0.6], [0.2, 0.8], [0.6, 0.4]])
    widget = W(truth, y_score=scores[:, 0], pos_label="fraud", threshold=0.3)
    widget.update(truth, y_score=scores)
    assert (widget.pos_label, widget.threshold) == ("fraud", 0.3)


def test_the_order_of_labels_outlives_a_new_model():
    widget = W(Y, GUESS, labels=[2, 1, 0])
    widget.update(ConfusionMatrix(Y, Y))
    assert widget.labels == [2, 1, 0]


def test_update_takes_a_weight_kind_and_a_table_of_costs_under_closed_groups():
    widget = W(Y, GUESS, sample_weight=AMOUNTS, groups={0: "G", 1: "G"})
    widget.update(Y, GUESS, weight_kind="sampling", costs=pd.DataFrame(1 - np.eye(3)))
    widget.groups = None
    assert (widget.weight_kind, widget.summary["cost"]) == ("sampling", 2 + 4 + 5)


def test_choices_about_one_matrix_do_not_reach_several_labels():
    truth = [[1, 0, 1], [1, 1, 0], [0, 1, 1]]
    widget = W(Y, GUESS, focus_labels=["G", 1], groups={0: "G"})
    widget.update(truth, y_score=np.array(truth) * 0.9, zero_division=1)
    widget.selected_class = 2
    widget.detail.threshold = 2
    assert widget.detail.summary.equals(widget.model.binary(2).summary)
    for refused in (lambda cm: cm.merge_classes({0: 1, 1: 0}), lambda cm: cm.focused([1])):
        with pytest.raises(ValueError, match="multilabel"):
            refused(widget.model)
