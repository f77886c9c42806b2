import tracemalloc

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import sparse
from sklearn import metrics as sk
from sklearn.ensemble import RandomForestClassifier
from sklearn.preprocessing import MultiLabelBinarizer

from cmwidget import OTHER, ConfusionMatrix, ConfusionMatrixWidget, MultilabelMatrix

from .. import brute
from ..brute import cells_of, table
from ..samples import families, softmax_scores


@pytest.mark.parametrize("classes", [100, 4000])
def test_clustering_finds_planted_families(classes):
    truth, guess, members = families(classes, classes * 200)
    cm = ConfusionMatrix(truth, guess)
    order = cm.cluster_order()
    assert sorted(order) == cm.labels
    spans = np.ptp(np.argsort(order)[members], axis=1)
    assert np.median(spans) == 4
    assert np.mean(spans < 10) > 0.9
    if classes == 100:
        assert set(map(frozenset, cm.families())) == set(map(frozenset, members.tolist()))


def test_clustering_with_no_errors():
    cm = ConfusionMatrix([2, 0, 1], [2, 0, 1])
    assert (cm.cluster_order(), cm.families()) == ([0, 1, 2], [])


@pytest.mark.parametrize("weight", [1, 0.5])
def test_the_matrix_is_sparse_above_2000_classes(weight):
    cm = ConfusionMatrix(range(2001), np.arange(2001) // 2, sample_weight=[weight] * 2001)
    assert cm.matrix.sparse.density == approx(1 / 2001)
    assert (cm.matrix.loc[9, 4], cm.matrix.loc[9, 9]) == (weight, 0)
    assert ConfusionMatrix.from_counts(cm.matrix).summary.equals(cm.summary)


def test_20000_classes_never_make_a_dense_table():
    truth, guess, _ = families(20_000, 200_000)
    tracemalloc.start()
    w = ConfusionMatrixWidget(truth, guess)
    w._repr_mimebundle_()
    assert w.summary["accuracy"] == np.mean(truth == guess)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    w.close()
    # Even at a byte per cell, a dense table would be 400 MB.
    assert peak < 20_000**2 / 2


def test_focus_folds_the_rest_and_changes_no_metric():
    cm = ConfusionMatrix(list("aabbccdd"), list("abbccdda"))
    focused = cm.focused(["b", "a"])
    assert list(focused.matrix.index) == ["a", "b", OTHER]
    assert table(focused) == [[1, 1, 0], [0, 1, 1], [1, 0, 3]]
    assert focused.metrics.equals(cm.metrics)
    assert focused.summary.equals(cm.summary)
    assert focused.rows(OTHER, OTHER).index.tolist() == [4, 5, 6]


def test_merging_adds_up_decisions_and_scores_a_group_by_its_best_member():
    truth, scores = softmax_scores(classes=4)
    groups = {0: "low", 1: "low", 2: "high", 3: "high"}
    cm = ConfusionMatrix(truth, y_score=scores).at(0.5).merge_classes(groups)
    predicted = [groups.get(each, each) for each in brute.predict(scores, 0.5, [0, 1, 2, 3])]
    assert cells_of(cm.matrix) == brute.cells(map(groups.get, truth), predicted)
    auc = sk.roc_auc_score(truth < 2, scores[:, :2].max(axis=1))
    assert cm.score_metrics.loc["low", "roc_auc"] == approx(auc)


def test_merging_into_an_existing_class():
    cm = ConfusionMatrix.from_counts([[1, 2, 3], [4, 5, 6], [7, 8, 9]], ["cat", "dog", "kitten"])
    assert table(cm.merge_classes({"kitten": "cat"})) == [[20, 10], [10, 5]]


RANDOM = np.random.default_rng(0)
TAGS = RANDOM.random((300, 5)) < 0.3
TAG_SCORES = np.clip(TAGS * 0.3 + RANDOM.random((300, 5)) * 0.7, 0, 1).round(2)
NAMES = ["e", "d", "c", "b", "a"]


def as_lists(indicator):
    return [[name for name, has in zip(NAMES, row, strict=True) if has] for row in indicator]


@pytest.mark.parametrize("weights", [None, RANDOM.random(300)])
@pytest.mark.parametrize(
    "build",
    [
        lambda **more: ConfusionMatrix(TAGS, TAG_SCORES >= 0.5, **more),
        lambda **more: ConfusionMatrix(TAGS.astype(int).tolist(), y_score=TAG_SCORES, **more),
        lambda **more: ConfusionMatrix(
            sparse.csr_matrix(TAGS), sparse.csc_array(TAG_SCORES >= 0.5), **more
        ),
        lambda **more: ConfusionMatrix(
            as_lists(TAGS), as_lists(TAG_SCORES >= 0.5), labels=NAMES, **more
        ),
        lambda **more: ConfusionMatrix(
            pd.Series(map(set, as_lists(TAGS))),
            y_score=pd.DataFrame(TAG_SCORES, columns=NAMES),
            labels=NAMES,
            **more,
        ),
        lambda **more: ConfusionMatrix(
            pd.DataFrame(TAGS, columns=NAMES),
            y_score=pd.DataFrame(TAG_SCORES, columns=NAMES)[sorted(NAMES)],
            **more,
        ),
    ],
)
def test_multilabel_equals_scikit_learn(build, weights):
    cm, guess, weighted = (
        build(sample_weight=weights),
        TAG_SCORES >= 0.5,
        {"sample_weight": weights},
    )
    expected = sk.multilabel_confusion_matrix(TAGS, guess, **weighted)
    np.testing.assert_allclose(cm.matrix[["tn", "fp", "fn", "tp"]], expected.reshape(5, 4))
    np.testing.assert_allclose(cm.binary(cm.labels[2]).matrix, expected[2])
    for how in ("macro", "micro", "weighted", "samples"):
        averages = sk.precision_recall_fscore_support(
            TAGS, guess, average=how, zero_division=0, **weighted
        )
        assert [cm.summary[f"{how}_{name}"] for name in ("precision", "recall", "f1")] == approx(
            averages[:3]
        )
    assert cm.summary["subset_accuracy"] == approx(sk.accuracy_score(TAGS, guess, **weighted))
    assert cm.summary["hamming_loss"] == approx(sk.hamming_loss(TAGS, guess, **weighted))


def test_multilabel_thresholds_and_scores():
    cm = ConfusionMatrix(TAGS, y_score=TAG_SCORES, threshold=0.4).at({1: 0.7})
    assert cm.thresholds.tolist() == [0.4, 0.7, 0.4, 0.4, 0.4]
    assert (
        cm.metrics.flagged.tolist() == (cm.thresholds.to_numpy() <= TAG_SCORES).sum(axis=0).tolist()
    )
    assert cm.score_metrics.roc_auc.tolist() == approx(
        sk.roc_auc_score(TAGS, TAG_SCORES, average=None)
    )


def test_which_label_is_predicted_when_another_is_missed():
    cm = ConfusionMatrix([["a", "b"], ["a"], ["a", "c"], None], [["c"], ["c", "d"], ["c"], ["a"]])
    assert cm.confusions().iloc[:, :3].to_numpy().tolist() == [
        ["a", "c", 2],
        ["a", "d", 1],
        ["b", "c", 1],
    ]
    assert cm.summary["left_out"] == 1


def test_one_hot_rows_are_multiclass_unless_told():
    assert isinstance(ConfusionMatrix(np.eye(3), np.eye(3)), ConfusionMatrix)
    assert isinstance(ConfusionMatrix(np.eye(3), np.eye(3), multilabel=True), MultilabelMatrix)
    assert isinstance(ConfusionMatrix(np.eye(3), np.ones((3, 3))), MultilabelMatrix)


def test_a_multilabel_estimator_opens_on_its_own_decisions():
    forest = RandomForestClassifier(4, random_state=0).fit(TAG_SCORES[:150], TAGS[:150])
    cm = ConfusionMatrix.from_estimator(forest, TAG_SCORES, TAGS)
    assert cm.matrix.equals(ConfusionMatrix(TAGS, forest.predict(TAG_SCORES)).matrix)


@pytest.mark.parametrize(
    ("message", "arguments"),
    [
        ("flatten", ([["O", "O", "PER"], ["O"]], [["O", "O", "O"], ["O"]])),
        ("5 and 4 columns|4 and 5 columns", (TAGS, TAGS[:, :4])),
        ("y_score", (TAGS, TAG_SCORES)),
        ("one row is 'a'", ([["a", "b"], ["a"]], [["a"], "a"])),
    ],
)
def test_multilabel_refusals(message, arguments):
    with pytest.raises((ValueError, TypeError), match=message):
        ConfusionMatrix(*arguments)


def test_audioset_equals_scikit_learn(reference):
    frame = reference("audioset")
    binarizer = MultiLabelBinarizer(classes=range(527), sparse_output=True)
    truth, guess = (binarizer.fit_transform(frame[name]) for name in ("y_true", "y_pred"))
    summary = ConfusionMatrix(frame.y_true, frame.y_pred).summary
    for how in ("macro", "samples"):
        assert summary[f"{how}_f1"] == approx(
            sk.f1_score(truth, guess, average=how, zero_division=0)
        )
