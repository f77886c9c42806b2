"""Features that are each simple, together."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from cmwidget import ConfusionMatrix as CM
from cmwidget import ConfusionMatrixWidget as W

from ..brute import table
from .wire import Browser

TWO, LONE = [0, 0, 0, 1, 1, 1], np.array([0.1, 0.4, 0.6, 0.35, 0.8, 0.9])
BOTH = np.column_stack([1 - LONE, LONE])
THREE = list("aabbcc")
SCORES = np.array([[7, 2, 1], [2, 5, 3], [1, 8, 1], [5, 3, 2], [1, 2, 7], [4, 2.5, 3.5]]) / 10


@pytest.mark.parametrize(("truth", "scores", "label"), [(TWO, BOTH, 0), (THREE, SCORES, "a")])
def test_update_arguments_are_for_the_positive_class_on_screen(truth, scores, label):
    w, arguments = W(truth, y_score=scores), {"threshold": 0.3, "costs": {"fp": 1, "fn": 100}}
    w.pos_label = label
    w.update(truth, y_score=scores, **arguments)
    expected = CM(truth, y_score=scores, pos_label=label, **arguments)
    assert (w.threshold, table(w), w.summary["cost"]) == (
        0.3,
        table(expected),
        expected.summary["cost"],
    )


def test_update_reads_new_scores_by_what_they_are():
    w = W(THREE, y_score=SCORES[:, ::-1], score_labels=list("cba"))
    before = table(w)
    w.update(THREE, y_score=pd.DataFrame(SCORES, columns=list("abc")))
    assert table(w) == before
    w = W(TWO, y_score=BOTH, pos_label=0)
    w.update(TWO, y_score=LONE)
    assert table(w) == table(CM(TWO, y_score=LONE))
    w.update([[1, 1], [0, 1]], [[1, 1], [0, 1]])
    assert w.matrix["tp"].tolist() == [1, 2]
    w.update(TWO, y_score=LONE)
    assert table(w) == table(CM(TWO, y_score=LONE))


def test_update_takes_a_batch_that_lacks_a_class():
    w = W(THREE, y_score=SCORES)
    w.update(THREE[:4], y_score=SCORES[:4])
    assert table(w) == [[1, 1, 0], [1, 1, 0], [0, 0, 0]]
    w = W(["n", "p", "p"], y_score=[0.1, 0.6, 0.7], pos_label="p")
    w.update(["p", "p"], y_score=[0.1, 0.8])
    assert table(w) == [[0, 0], [1, 1]]


def test_a_group_stays_the_positive_class():
    w = W(THREE, y_score=SCORES, groups={"a": "G", "b": "G"})
    w.pos_label, w.threshold, w.pinned_threshold = "G", 0.7, 0.2
    w.update(THREE, y_score=SCORES)
    w.groups = {**w.groups, "c": "Z"}
    assert (w.pos_label, w.threshold, w.pinned_threshold, table(w)) == (
        "G",
        0.7,
        0.2,
        [[2, 2], [0, 2]],
    )


def test_one_group_over_everything():
    w = W(THREE, y_score=SCORES, pos_label="a", groups=dict.fromkeys("abc", "G"))
    with pytest.raises(ValueError, match="no other class"):
        w.pos_label = "G"
    assert (table(w), len(Browser(w).ask("curves", code=None, interval=False))) == ([[6]], 1)


def test_named_costs_stay_with_their_cells_among_several_classes():
    guess = list("abbbca")
    w = W(THREE, guess, pos_label="a", costs={"fp": 1, "fn": 100})
    w.pos_label = "b"
    w.update(THREE, guess)
    assert w.summary["cost"] == w.model.with_costs(w.costs).summary["cost"] == 101


def test_thresholds_for_several_models():
    frame = pd.DataFrame({"y": TWO, "a": LONE, "b": LONE[::-1], "rule": TWO})
    models = {"y_score": {"A": "a", "B": "b"}, "y_pred": {"rule": "rule"}}
    for threshold, expected in [(0.3, [0.3, 0.3]), ({"B": 0.2}, [0.5, 0.2])]:
        w, found = W.from_frame(frame, "y", **models, threshold=threshold), []
        for w.model_name in "AB":
            found.append(w.threshold)
        assert found == expected


def test_comparing_numbered_classes_in_named_groups():
    w = W([0, 1, 2], {"a": [0, 1, 1], "b": [0, 1, 2]}, groups={0: "low", 1: "low"}, compare_to="b")
    assert w.comparison.broke == 1


def test_multilabel_update_reads_as_before():
    truth = [["a", "c"], ["b", "c"], ["a"]]
    scores = np.array([[0.9, 0.1, 0.8], [0.7, 0.9, 0.2], [0.1, 0.2, 0.9]])
    w = W(truth, y_score=scores, score_labels=list("cba"))
    w.update(truth, y_score=np.log(scores / (1 - scores)))
    assert (w.threshold, w.summary["micro_f1"]) == (0, 1)


@pytest.mark.parametrize(
    "labels",
    [
        pd.cut(pd.Series([1, 5]), [0, 2, 10]),
        [datetime.date(2020, 1, 1), datetime.date(2020, 1, 2)],
        [Decimal("1.5"), Decimal(2)],
        list(pd.period_range("2020", periods=2, freq="M")),
    ],
)
def test_copied_code_runs_for_any_labels(labels):
    w, fresh = W(labels, labels), W(labels, labels)
    w.labels = w.labels[::-1]
    exec(Browser(w).ask("code")["view"], {"w": fresh})
    assert fresh.labels == w.labels
