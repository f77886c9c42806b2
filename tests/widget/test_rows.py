"""What the Rows and Compare tabs list, and the same from Python."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from cmwidget import ConfusionMatrixWidget as W

from ..samples import animals, customers, fraud
from .wire import Browser, unpack

TRUTH, SCORES = fraud(300)


def test_numbers_keep_every_digit():
    data = pd.DataFrame(
        {"a": [1234567.891, 0.1], "b": np.float32([0.1, 16777216]), "c": [2**62, 1]}
    )
    found = Browser(W([0, 1], [0, 1], data=data)).rows(by="index")
    assert found["data"] == [["1234567.891", "0.1"], ["0.1", "16777216"], [str(2**62), "1"]]


@pytest.mark.parametrize("hold", [pd.DataFrame, pl.DataFrame, pl.LazyFrame])
def test_sorting_by_a_column_of_lists(hold):
    frame = hold({"y": [0, 1, 1], "tags": [["b"], None, ["a", "z"]], "n": [0, 1, 2]})
    assert Browser(W.from_frame(frame, "y", "y")).rows(by=1)["data"][2] == ["2", "0", "1"]


@pytest.mark.parametrize("on_engine", [False, True])
@pytest.mark.parametrize("order", [{}, {"sort_rows_by": "amount", "sort_rows_descending": True}])
def test_selected_rows_are_in_the_order_of_the_tab(on_engine, order):
    frame = pl.DataFrame({"y": TRUTH, "p": SCORES, "amount": customers(300).amount.to_numpy()})
    w = W.from_frame(
        frame.lazy() if on_engine else frame, "y", y_score="p", selected_cell=(1, 0), **order
    )
    missed = frame.filter(pl.col("y") == 1, pl.col("p") < 0.5)
    expected = (missed.sort("amount", descending=True) if order else missed.sort("p"))["amount"]
    listed = Browser(w).ask("rows", page=0, size=100)["data"][2]
    assert w.selected_rows["amount"].tolist() == list(map(float, listed)) == expected.to_list()


def test_a_column_named_like_an_own_one_is_sorted_by_its_full_name():
    w = W([0, 0, 0], y_score=[0.1, 0.3, 0.2], data={"score": [2, 1, 3]}, selected_class=0)
    Browser(w).set(sort_rows_by=0)
    assert (w.sort_rows_by, w.selected_rows.index.tolist()) == ("score (data)", [1, 0, 2])
    with pytest.raises(ValueError, match="Did you mean 'score'"):
        w.sort_rows_by = "scor"


def test_fixed_and_broke_count_what_they_list():
    (truth, old), (_, new) = animals(), animals(skill=3)
    before, after = (np.unique(truth)[each.argmax(axis=1)] for each in (old, new))
    weights = np.arange(600) % 3 + 1
    w = W(truth, y_score={"old": old, "new": new}, sample_weight=weights, weight_kind="repeats")
    w.model_name, w.compare_to, w.focus_labels = "new", "old", ["ant", "cat"]
    browser, is_fixed = Browser(w), (before != truth) & (after == truth)
    changes, in_focus = browser.ask("changes"), is_fixed & np.isin(truth, ["ant", "cat"])
    assert changes["fixed"] == weights[is_fixed].sum()
    assert changes["fixedRows"] == browser.rows(change="fixed")["total"] == in_focus.sum()
    found = browser.rows(change="fixed", by="index", selected_cell=[0, 2])
    expected = np.flatnonzero(is_fixed & (truth == "ant") & (before == "cat"))
    assert found["index"] == list(map(str, expected)) != []
    assert (set(found["before"]), set(found["predicted"])) == ({2}, {0})


def test_the_original_order_is_that_of_labels():
    w = W(list("abc"), list("abc"), labels=["c"])
    w.labels = ["b"]
    assert unpack(Browser(w).scene["originalOrder"]).tolist() == [2, 0, 1]


def test_copied_code_restores_a_multilabel_view_and_ships_its_thresholds():
    random = np.random.default_rng(0)
    truth, scores = random.random((200, 3)) < 0.4, random.random((200, 3))
    w, fresh = (W(truth, y_score=scores, labels=["it's", "b", "c"]) for _ in range(2))
    w.threshold, w.thresholds, w.labels, w.selected_class = 0.3, {"it's": 0.8}, ["c"], "b"
    w.selected_cell, w.pinned_threshold = (True, False), 0.6
    code, names = Browser(w).ask("code"), {"w": fresh, "y_score": scores}
    exec(code["view"] + code["ship"], names)
    assert fresh.matrix.equals(w.matrix)
    assert fresh.selected_rows.equals(w.selected_rows)
    assert (fresh.selected_class, fresh.pinned_threshold) == ("b", 0.6)
    assert np.array_equal(names["y_pred"], scores >= [0.8, 0.3, 0.3])


def test_the_pooled_table_says_that_some_labels_have_their_own_threshold():
    widget = W([[1, 0], [1, 1], [0, 1]], y_score=[[0.9, 0.2], [0.6, 0.7], [0.3, 0.4]])
    widget.selected_class = 0
    widget.detail.threshold = 0.7
    widget.selected_class = None
    assert widget.thresholds == {0: 0.7}
    assert "1 at their own threshold" in str([*widget.to_figure().findobj()])
    with pytest.raises(TypeError, match="label: threshold"):
        widget.thresholds = [0.5, 0.5]


def test_an_order_by_score_lies_dormant_without_scores():
    widget = W(TRUTH, y_score=SCORES, sort_rows_by="nearest")
    widget.update(TRUTH, (SCORES > 0.5) * 1)
    assert widget.sort_rows_by == "wrong"
    widget.update(TRUTH, y_score=SCORES)
    assert widget.sort_rows_by == "nearest"


def test_pooled_curves_have_no_area_once_a_label_stands_apart():
    widget = W([[1, 0], [1, 1], [0, 1]], y_score=[[0.9, 0.2], [0.6, 0.7], [0.3, 0.4]])
    assert Browser(widget).ask("curves", code=1)[0]["figures"]["roc_auc"] == 1
    widget.thresholds = {1: 0.72}
    assert Browser(widget).ask("curves", code=1)[0]["figures"] == {}
    assert "Shared threshold 0.5, but 1 at 0.72." in repr(widget)


def test_the_saved_table_names_the_costs_and_the_comparison():
    guesses = {"old": [0, 0, 0], "new": [0, 1, 1]}
    widget = W([0, 1, 1], guesses, costs={"fp": 5, "fn": [1, 2, 3]}, model_name="new")
    widget.compare_to = "old"
    html = widget._repr_mimebundle_()[0]["text/html"]
    assert "Costs: FP 5, FN by row." in html
    assert "From old: Accuracy goes from 0.333 to 1.000. The new model fixed 2 rows" in html


def test_a_goal_outlives_new_costs_unless_it_names_them():
    widget = W(TRUTH, y_score=SCORES, costs={"fp": 1, "fn": 3})
    browser = Browser(widget)
    for cost, (metric, stays) in enumerate([("f1", True), ("cost", False)], 5):
        browser.ask("search", metric=metric, limits={}, confident=False)
        widget.costs = {"fp": 1, "fn": cost}
        assert (widget.get_state()["_exact"]["found"] is not None) == stays


def test_only_worked_out_numbers_are_shortened():
    data = pd.DataFrame({"x": [1 / 3, 52.5200066, 123456.78901234567, 0.1 + 0.2]})
    page = Browser(W([0, 1, 0, 1], [0, 1, 1, 0], data=data)).rows("index")
    assert page["data"] == [["0.333333", "52.5200066", "123456.78901234567", "0.3"]]
