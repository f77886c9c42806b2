import numpy as np
import pytest
from hypothesis import assume, given
from pytest import approx
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve

from cmwidget import ConfusionMatrix

from ..samples import fraud, softmax_scores
from ..strategies import PROBABILITIES, QUIET, scored

pytestmark = pytest.mark.filterwarnings(QUIET)


@given(scored(PROBABILITIES))
def test_ranking_metrics_equal_scikit_learn(case):
    found = case.model().score_metrics
    assert found.index.tolist() == case.columns
    weights = np.ones(len(case.truth)) if case.weights is None else case.weights
    assume(not np.isnan(case.scores).any())
    for label, scores in zip(case.columns, case.scores.T.astype(float), strict=True):
        is_own = case.truth == label
        if not (weights[is_own].any() and weights[~is_own].any()):
            assert np.isnan(found.loc[label, "roc_auc"])
            continue
        auc = sk.roc_auc_score(is_own, scores, sample_weight=weights)
        average = sk.average_precision_score(is_own, scores, sample_weight=weights)
        assert found.loc[label].tolist() == approx([auc, average])


@given(scored())
def test_the_curve_has_the_counts_at_every_distinct_score(case):
    cm, scores = case.model(), case.own_scores()
    curve = cm.curve().set_index("threshold")
    needed = case.scores if len(case.columns) > 2 else scores[:, None]
    assert curve.index.tolist() == np.unique(scores[~np.isnan(needed).any(axis=1)]).tolist()
    for threshold in curve.index[:: max(1, len(curve) // 3)]:
        counts = case.model(threshold=threshold).metrics[["tp", "fp", "fn", "tn"]]
        expected = counts.sum() if case.pos_label is None else counts.loc[case.pos_label]
        assert curve.loc[threshold, expected.index].tolist() == approx(expected.tolist(), abs=1e-9)


@pytest.mark.parametrize("classes", [2, 6])
def test_losses_and_top_k_equal_scikit_learn(classes):
    truth, scores = softmax_scores(classes=classes)
    weighted = {"sample_weight": np.random.default_rng(0).random(len(truth))}
    # By class, since scikit-learn 1.6 has only the binary loss.
    by_class = [sk.brier_score_loss(truth == k, scores[:, k], **weighted) for k in range(classes)]
    losses = [
        by_class[1] if classes == 2 else sum(by_class),
        sk.log_loss(truth, scores, **weighted),
    ]
    for y_score in (scores, scores[:, 1]) if classes == 2 else (scores,):
        cm = ConfusionMatrix(truth, y_score=y_score, **weighted)
        assert cm.score_summary[["brier", "log_loss"]].tolist() == approx(losses)
    for k in (1, 2, 4) if classes > 2 else ():
        expected = sk.top_k_accuracy_score(truth, scores, k=k, **weighted)
        assert cm.metric(f"top_{k}_accuracy") == approx(expected)


def test_calibration_equals_scikit_learn():
    truth, scores = fraud()
    bins = ConfusionMatrix(truth, y_score=scores).calibration(bins=8)
    np.testing.assert_allclose(
        bins[["observed", "score"]].T,
        calibration_curve(truth, scores, n_bins=8, strategy="uniform"),
    )
    assert bins.n.sum() == len(truth)


def test_margins_are_not_probabilities():
    cm = ConfusionMatrix([0, 1, 1], y_score=[-2, 0.5, 3])
    assert np.isnan(cm.metric("log_loss"))
    with pytest.raises(ValueError, match="for probabilities"):
        cm.calibration()
