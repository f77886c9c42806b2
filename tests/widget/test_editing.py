import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cmwidget import ABSTAINED, ConfusionMatrix
from cmwidget import ConfusionMatrixWidget as W

from .wire import Browser

LABELS = ["c", "a", "b"]
START = np.array([[5, 0, 1], [2, 7, 0], [0, 3, 4]])
PLACES = st.integers(0, 2)


@given(st.lists(st.tuples(PLACES, PLACES, st.integers(0, 9)), max_size=6))
def test_edits_give_the_model_of_the_new_table(edits):
    w, table = (
        W.from_counts(START, LABELS, costs=pd.DataFrame(START.T, LABELS, LABELS)),
        START.copy(),
    )
    browser = Browser(w)
    for row, column, count in edits:
        codes = [browser.scene["names"].index(LABELS[each]) for each in (row, column)]
        before, table[row, column] = table[row, column], count
        if browser.ask("set_count", cell=codes, count=count):
            assert not table.any()
            table[row, column] = before
    fresh = ConfusionMatrix.from_counts(table, LABELS, costs=w.costs)
    pd.testing.assert_frame_equal(w.matrix, fresh.matrix)
    pd.testing.assert_frame_equal(w.metrics, fresh.metrics)
    pd.testing.assert_series_equal(w.summary, fresh.summary)
    assert len(browser.scene["editedCells"]) == len(w.edited_counts) == (table != START).sum()
    browser.ask("set_count", cell=None, count=0)
    assert w.matrix.to_numpy().tolist() == START.tolist()
    w.close()


@pytest.mark.parametrize(
    "edits",
    [
        *({("a", "a"): 1, ("a", "b"): bad} for bad in (-1, 2.5, np.nan, np.inf, "7", True, 2**53)),
        {("a", "z"): 1},
        {"a": 1},
        [[1, 2], [3, 4]],
        {(one, other): 0 for one in LABELS for other in LABELS},
    ],
)
def test_a_bad_entry_changes_nothing(edits):
    w = W.from_counts(START, LABELS, edited_counts={("c", "c"): 50})
    before = w.matrix
    with pytest.raises((ValueError, TypeError)):
        w.edited_counts = edits
    pd.testing.assert_frame_equal(w.matrix, before)
    assert w.edited_counts == {("c", "c"): 50}


def test_the_trait_is_observed_restored_as_code_and_dropped_by_new_data():
    model = ConfusionMatrix.from_counts(START, LABELS)
    w, seen = W(model), []
    w.observe(seen.append, "edited_counts")
    w.edited_counts = {("a", "b"): 9, ("b", ABSTAINED): 2, ("c", "c"): 5}
    assert [change.new for change in seen] == [{("a", "b"): 9, ("b", ABSTAINED): 2}]
    assert model.matrix.to_numpy().tolist() == START.tolist()
    assert pickle.loads(pickle.dumps(w.model)).matrix.equals(w.matrix)
    names = {"w": W(model)}
    exec(Browser(w).ask("code")["view"], names)
    assert names["w"].matrix.equals(w.matrix)
    w.update(ConfusionMatrix.from_counts(START * 2, LABELS))
    assert (w.edited_counts, w.matrix.loc["a", "b"]) == ({}, 0)


@pytest.mark.filterwarnings("ignore")
def test_only_counts_as_they_were_given_are_editable_in_the_view():
    widgets = [
        W([0, 1], [0, 1]),
        W.from_counts([[0.9, 0.1], [0.2, 0.8]]),
        W.from_counts([[9, 1], [2, 8]], prevalence=0.1),
        W.from_counts(START, LABELS, groups={"a": "x", "b": "x"}),
    ]
    for w in widgets:
        browser, before = Browser(w), w.matrix
        assert not browser.scene["isEditable"]
        assert "error" in browser.ask("set_count", cell=[0, 0], count=3)
        assert w.matrix.equals(before)
