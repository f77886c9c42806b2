import pickle
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn import metrics as sk

from cmwidget import ABSTAINED, ConfusionMatrix, InputNotice

from .. import brute
from ..brute import cells_of, table
from ..samples import fraud, softmax_scores
from ..strategies import PROBABILITIES, QUIET, TIED, scored

pytestmark = pytest.mark.filterwarnings(QUIET)


@given(scored(), st.one_of(TIED, st.floats(-60, 60), st.sampled_from([np.inf, -np.inf])))
def test_every_rule_equals_brute_force(case, threshold):
    expected = approx(case.cells(threshold))
    assert cells_of(case.model(threshold=threshold).matrix) == expected
    assert cells_of(case.model().at(threshold).matrix) == expected


@given(scored(), st.one_of(TIED, st.floats(-2, 2)))
def test_rows_are_those_of_their_cell(case, threshold):
    cm, predicted = case.model().at(threshold), case.predict(threshold)
    for actual, guess in set(zip(case.truth, predicted, strict=True)):
        rows = [
            row for row, own in enumerate(predicted) if (case.truth[row], own) == (actual, guess)
        ]
        assert cm.rows(actual, guess).index.tolist() == rows


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("classes", "pos_label"), [(2, 1), (5, None), (5, 3), (40, None)])
def test_input_longer_than_a_chunk(classes, pos_label, weighted):
    truth, scores = softmax_scores(420_000, classes)
    weights = np.random.default_rng(1).random(len(truth)) if weighted else None
    cm = ConfusionMatrix(truth, y_score=scores, pos_label=pos_label, sample_weight=weights)
    if pos_label is None:
        guess = np.where(scores.max(axis=1) >= 0.3, scores.argmax(axis=1), classes)
    else:
        others = np.where(np.arange(classes) == pos_label, -1, scores).argmax(axis=1)
        guess = np.where(scores[:, pos_label] >= 0.3, pos_label, others)
    expected = sk.confusion_matrix(truth, guess, sample_weight=weights)[:classes]
    np.testing.assert_allclose(cm.at(0.3).matrix, expected, rtol=1e-8)


def test_weighted_scores_that_differ_only_in_their_last_bits():
    random = np.random.default_rng(0)
    scores = 0.5 + random.integers(-500, 500, 6000) * 2.0**-53
    truth, weights = random.integers(2, size=6000), random.integers(1, 9, 6000)
    cm = ConfusionMatrix(truth, y_score=scores, sample_weight=weights)
    for threshold in scores[:20]:
        expected = sk.confusion_matrix(truth, scores >= threshold, sample_weight=weights)
        assert table(cm.at(threshold)) == expected.tolist()


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_a_score_passes_the_threshold_that_it_prints_as(dtype):
    cm = ConfusionMatrix([0, 1, 1], y_score=np.array([0.1, 0.7, 0.9], dtype))
    assert table(cm.at(0.7)) == [[1, 0], [0, 2]]


@pytest.mark.parametrize(
    ("scores", "opening"),
    [
        ([0.1, 0.2, 0.3, 0.4], 0.5),
        ([-0.0005, 0.2, 0.3, 1.00001], 0.5),
        ([-3, -1, 0.2, 4], 0),
        ([-np.inf, -1, 2, np.inf], 0),
        ([1, 4, 7, 10], 6),
        ([-9, -7, -4, -1], -6),
    ],
)
def test_opening_threshold(scores, opening):
    assert ConfusionMatrix([0, 0, 1, 1], y_score=scores).threshold == opening


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@pytest.mark.parametrize("pos_label", [0, 1])
def test_two_columns_open_on_argmax_also_where_rows_tie(pos_label, dtype):
    own = np.array([0.2, 0.5, 0.5, 0.6, 0.9])
    scores = np.column_stack([1 - own, own]).astype(dtype)
    cm = ConfusionMatrix([0, 0, 1, 1, 1], y_score=scores, pos_label=pos_label)
    assert table(cm) == [[2, 0], [1, 2]]
    assert 0.5 < cm.threshold < 0.501 if pos_label else cm.threshold == 0.5
    assert not cm.notices


def test_says_how_many_rows_no_threshold_can_match():
    rounded = [[0.5, 0.49], [0.49, 0.5], [0.51, 0.505], [0.2, 0.8]]
    with pytest.warns(InputNotice, match="1 row differs"):
        ConfusionMatrix([0, 1, 0, 1], y_score=rounded)


@given(scored(PROBABILITIES, widths=(3, 4)))
def test_the_top_score_opens_with_no_row_below(case):
    cm = ConfusionMatrix(case.truth, y_score=np.log(case.given + 1e-3), labels=case.columns)
    assert ABSTAINED not in cm.matrix.columns


def test_switching_the_positive_class_keeps_the_predictions():
    truth, scores = softmax_scores(classes=2)
    cm = ConfusionMatrix(truth, y_score=scores, threshold=0.3)
    switched = cm.with_pos_label(0)
    assert (switched.pos_label, switched.threshold) == (0, 0.7)
    assert switched.matrix.equals(cm.matrix)


def test_a_lone_column_keeps_its_class():
    cm = ConfusionMatrix(["a", "b", "b"], y_score=[0.9, 0.2, 0.6], pos_label="a")
    assert table(cm) == [[1, 0], [1, 1]]
    with pytest.raises(ValueError, match=r"the scores are those of \['a'\]"):
        cm.with_pos_label("b")


def test_the_model_is_a_snapshot():
    truth, scores = fraud()
    weights, guess = np.ones(len(truth)), (scores > 0.4).astype(np.uint8)
    expected = brute.cells(truth, guess)
    models = [
        ConfusionMatrix(truth, y_score=scores, sample_weight=weights, threshold=0.4),
        ConfusionMatrix(truth, guess, sample_weight=weights),
    ]
    for array in (truth, scores, weights, guess):
        array[:] = 0
    for cm in models:
        matrix = cm.matrix
        matrix.iloc[:] = 0
        assert cells_of(cm.matrix) == expected
    with pytest.raises(AttributeError):
        models[0].threshold = 0.2


def test_pickles():
    truth, scores = fraud()
    cm = ConfusionMatrix(truth, y_score=scores, costs={"fn": scores}, data={"x": truth}).at(0.3)
    cm.by("x")
    copy = pickle.loads(pickle.dumps(cm))
    assert copy.summary.tolist() == approx(cm.summary.tolist())
    assert copy.at(0.6).rows(1, 0).equals(cm.at(0.6).rows(1, 0))


def test_the_model_imports_nothing_that_it_does_not_need():
    script = (
        "import sys, cmwidget; cmwidget.ConfusionMatrix([0, 1], [1, 1]).summary;"
        "print(*sorted({'anywidget', 'ipywidgets', 'scipy', 'torch', 'polars', 'sklearn',"
        "'matplotlib', 'duckdb'} & set(sys.modules)), end='')"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == ""


@pytest.mark.parametrize("width", [3, 40, 41])
@pytest.mark.parametrize("has_missing", [False, True])
def test_the_top_class_of_a_long_matrix_with_ties(width, has_missing):
    random = np.random.default_rng(width)
    truth = random.integers(width, size=60_000)
    scores = random.integers(9, size=(60_000, width)) / 8
    if has_missing:
        scores[-7, 1] = np.nan
    expected = np.where(scores.max(axis=1) >= 0.7, scores.argmax(axis=1), width)
    found = ConfusionMatrix(truth, y_score=scores, threshold=0.7).matrix.to_numpy()
    counted = np.bincount(truth * (width + 1) + expected, minlength=width * (width + 1))
    assert np.array_equal(found, counted.reshape(width, -1)[:, : found.shape[1]])
    assert found.sum() == 60_000
