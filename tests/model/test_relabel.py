"""`relabel`, against a model that is built from the corrected truth."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cmwidget import ConfusionMatrix as CM
from cmwidget import samples

FRAME = samples.animals(200).set_axis(np.arange(200)[::-1] * 3)


def built(frame):
    weights = np.linspace(0.5, 2, len(frame))
    return CM.from_frame(frame, "label", y_score=samples.ANIMALS, sample_weight=weights).at(0.6)


@given(st.dictionaries(st.sampled_from(FRAME.index.tolist()), st.sampled_from(samples.ANIMALS)))
def test_it_is_the_model_of_the_corrected_truth(corrections):
    frame, corrected = FRAME.copy(), FRAME.copy()
    corrected.loc[list(corrections), "label"] = list(corrections.values())
    cm = built(frame)
    before, after = cm.matrix, cm.relabel(corrections)
    pd.testing.assert_frame_equal(after.matrix, built(corrected).matrix)
    pd.testing.assert_frame_equal(after.score_metrics, built(corrected).score_metrics)
    assert cm.matrix.equals(before)
    assert frame.equals(FRAME)


def test_it_says_so():
    cm = CM(["a", "b", "b"], ["a", "a", "b"]).relabel({0: "a", 1: "a"})
    for own in (cm, pickle.loads(pickle.dumps(cm))):
        assert repr(own).startswith("1 label corrected")
    assert "1 label corrected" in cm.to_html()


def test_it_is_not_tested_against_the_model_that_it_came_from():
    cm = CM(["a", "b", "b"], ["a", "a", "b"])
    with pytest.raises(ValueError, match="same rows with other labels"):
        cm.compare(cm.relabel({1: "a"}))


def test_predictions_stay_where_the_threshold_came_from_the_truth():
    cm = CM([0, 0, 0, 1, 0, 1], y_score=[10, 20, 30, 40, 50, 60])
    assert cm.relabel({2: 1, 4: 1}).rows().predicted.equals(cm.rows().predicted)


def test_rows_that_are_left_out_or_in_another_slice():
    cm = CM([None, 0, 1, 1], [0, 0, 0, 0], data={"x": [*"aabb"]})
    assert cm.relabel({2: 0}).rows().actual.to_dict() == {1: 0, 2: 0, 3: 1}
    assert cm.by("x")["b"].relabel({1: 1, 3: 0}).rows().actual.to_dict() == {2: 1, 3: 0}
    with pytest.raises(ValueError, match="no truth"):
        cm.relabel({0: 1})


def test_amounts_follow_their_rows():
    cm = CM([0, 1, 0], [0, 0, 0], costs={"fn": [5, 7, np.nan]})
    assert cm.relabel({0: 1}).summary["cost"] == 12
    with pytest.raises(ValueError, match="missing"):
        cm.relabel({2: 1})


SMALL = CM(
    pd.Series(["cat", "dog", "dog"], ["a", "b", "b"]), y_score=[0.6, 0.3, 0.9], pos_label="dog"
)


def test_a_row_whose_index_value_is_its_own_can_be_named_beside_duplicates():
    assert SMALL.relabel({"a": "dog"}).rows().actual.tolist() == ["dog"] * 3


@pytest.mark.parametrize(
    ("corrections", "message"),
    [
        ({"b": "cat"}, r"'b' more than once.*reset_index\(drop=True\)"),
        ({"c": "cat"}, "'c', which is not in the index"),
        ({"a": "cats"}, "Did you mean 'cat'"),
        ({"a": None}, "missing label"),
        (pd.Series(["cat", "dog"], ["a", "a"]), "two labels"),
        (["cat", "cat", "cat"], "takes {index value: label}"),
        (SMALL.suspects(), "one column of labels"),
    ],
)
def test_refusals(corrections, message):
    with pytest.raises((ValueError, TypeError), match=message):
        SMALL.relabel(corrections)
