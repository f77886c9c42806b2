"""Metrics of the scores go by their other names too."""

import pytest
from sklearn.metrics import average_precision_score, brier_score_loss, roc_auc_score

from cmwidget import ConfusionMatrix, leaderboard

from ..samples import fraud, softmax_scores

TRUTH, SCORES = fraud(300)


@pytest.fixture(scope="module")
def cm():
    return ConfusionMatrix(TRUTH, y_score=SCORES)


@pytest.mark.parametrize("name", ["auc", "ROC AUC", "AUROC"])
def test_the_auc_wherever_it_is_named(cm, name):
    auc = roc_auc_score(TRUTH, SCORES)
    assert cm.metric(name)[1] == pytest.approx(auc)
    low, high = cm.intervals(metrics=name).loc[(1, name)]
    assert low < auc < high
    assert cm.compare(cm).intervals(metrics=name).loc[(1, name), "difference"] == 0
    assert leaderboard({"only": cm}, name)["roc_auc"].item() == pytest.approx(auc)
    assert f"{auc:.3f}" in cm.report(metrics=name)


def test_the_others(cm):
    assert cm.metric("AP")[1] == pytest.approx(average_precision_score(TRUTH, SCORES))
    assert cm.metric("Brier score") == pytest.approx(brier_score_loss(TRUTH, SCORES))
    truth, scores = softmax_scores()
    in_top_three = (scores.argmin(axis=1) != truth).mean()
    several = ConfusionMatrix(truth, y_score=scores)
    assert several.metric("Top-3 accuracy") == pytest.approx(in_top_three)


def test_a_search_says_why_it_cannot_use_one(cm):
    with pytest.raises(ValueError, match=r'no threshold changes.*metric\("roc_auc"\)'):
        cm.best_threshold("AUC")
