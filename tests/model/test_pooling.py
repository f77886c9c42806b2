import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from cmwidget import ConfusionMatrix as CM

from ..brute import cells_of, table
from ..samples import customers, fraud
from ..strategies import QUIET, TIED, labelled, scored

pytestmark = pytest.mark.filterwarnings(QUIET)


@given(st.lists(labelled(), min_size=1, max_size=3))
def test_batches_with_different_classes(batches):
    total = sum(CM(truth, guess, sample_weight=weights) for truth, guess, weights in batches)
    filled = [
        (*pair, np.ones(len(pair[0])) if weights is None else weights) for *pair, weights in batches
    ]
    truth, guess, weights = map(np.concatenate, zip(*filled, strict=True))
    assert cells_of(total.matrix) == approx(
        cells_of(CM(truth, guess, sample_weight=weights).matrix)
    )


@given(scored(), TIED, TIED)
def test_pooled_scores_keep_their_slider(case, first, second):
    doubled = case.model().at(first) + case.model().at(first)
    expected = {cell: 2 * count for cell, count in case.cells(second).items()}
    assert cells_of(doubled.at(second).matrix) == approx(expected)


def test_folds_whose_models_know_different_classes():
    first = CM(list("abc"), y_score=pd.DataFrame(np.eye(3) * 0.7 + 0.1, columns=list("abc")))
    second = CM(list("dbc"), y_score=pd.DataFrame(np.eye(3) * 0.4 + 0.2, columns=list("dcb")))
    assert table(first + second) == [[1, 0, 0, 0], [0, 1, 1, 0], [0, 1, 1, 0], [0, 0, 0, 1]]
    assert (first + second).at(0.7).summary["abstained"] == 3


def test_rows_data_and_costs_are_pooled():
    (truth, scores), data = fraud(), customers()

    def part(rows):
        costs = {"fp": 2, "fn": data.amount.iloc[rows]}
        return CM(truth[rows], y_score=scores[rows], data=data.iloc[rows], costs=costs)

    total, whole = part(slice(700)) + part(slice(700, None)), part(slice(None))
    pd.testing.assert_frame_equal(total.rows(1, 0), whole.rows(1, 0))
    pd.testing.assert_series_equal(total.at(0.2).summary, whole.at(0.2).summary)
    pd.testing.assert_series_equal(sum(whole.by("region").values()).summary, whole.summary)


def test_counts_and_labels_add_up():
    total = CM.from_counts([[5, 1], [2, 7]], ["b", "a"]) + CM(["c", None, "a"], ["a", "a", None])
    assert total.labels == ["b", "a", "c"]
    assert table(total) == [[5, 1, 0, 0], [2, 7, 0, 1], [0, 1, 0, 0]]
    assert total.summary["left_out"] == 1


@pytest.mark.parametrize(
    ("message", "other"),
    [
        ("only predictions", lambda: CM([0, 1], [0, 1])),
        ("one type", lambda: CM(["0", "1"], y_score=[0.1, 0.9], pos_label="1")),
        (
            "pos_label is 1 and the other's is 0",
            lambda: CM([0, 1], y_score=[0.1, 0.9], pos_label=0),
        ),
        ("float32", lambda: CM([0, 1], y_score=np.float32([0.1, 0.9]))),
        ("different costs", lambda: CM([0, 1], y_score=[0.1, 0.9], costs={"fp": 1})),
    ],
)
def test_models_that_cannot_be_pooled(message, other):
    with pytest.raises((ValueError, TypeError), match=message):
        CM([0, 1], y_score=[0.2, 0.7]) + other()


def test_folds_that_open_on_their_own_decisions_add_up():
    tied, plain = ([[first, 1 - first], [0.2, 0.8], [0.6, 0.4]] for first in (0.5, 0.7))
    assert table(CM([0, 1, 1], y_score=tied) + CM([0, 1, 1], y_score=plain)) == [[2, 0], [2, 2]]


def test_renamed_classes_keep_their_positive_class():
    truth, scores = fraud()
    cm = CM(truth, y_score=np.column_stack([1 - scores, scores]), threshold=0.3)
    renamed = cm.merge_classes({0: "ok", 1: "fraud"})
    assert (renamed + renamed).matrix.equals(2 * renamed.matrix)


def test_folds_share_a_cost_table_that_covers_all_their_classes():
    costs = pd.DataFrame(np.arange(9).reshape(3, 3), list("abc"), list("abc"))
    total = CM(list("ab"), list("ba"), costs=costs) + CM(list("bc"), list("cb"), costs=costs)
    assert total.summary["cost"] == 1 + 3 + 5 + 7
