import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn import metrics as sk

from cmwidget import ABSTAINED, ConfusionMatrix, register_metric, unregister_metric

from ..samples import fraud
from ..strategies import QUIET, labelled

pytestmark = [pytest.mark.filterwarnings(QUIET), pytest.mark.filterwarnings("ignore:::sklearn")]

TEXTBOOK = ConfusionMatrix.from_counts([[50, 10], [5, 100]], ["ill", "well"], pos_label="ill")


@given(labelled(), st.sampled_from([0, 1, np.nan]))
def test_equals_scikit_learn(case, zero_division):
    truth, guess, weights = case
    cm = ConfusionMatrix(truth, guess, sample_weight=weights, zero_division=zero_division)
    weighted = {"sample_weight": weights}
    expected = sk.confusion_matrix(truth, guess, labels=cm.labels, **weighted)
    np.testing.assert_allclose(cm.matrix, expected)
    per_class = sk.precision_recall_fscore_support(
        truth, guess, labels=cm.labels, zero_division=np.nan, **weighted
    )
    np.testing.assert_allclose(cm.metrics[["precision", "recall", "f1", "support"]].T, per_class)
    present = cm.metrics.index[cm.metrics.support + cm.metrics.flagged > 0]
    for how in ("macro", "micro", "weighted"):
        averages = sk.precision_recall_fscore_support(
            truth, guess, labels=present, average=how, zero_division=zero_division, **weighted
        )
        names = [f"{how}_{name}" for name in ("precision", "recall", "f1")]
        np.testing.assert_allclose(cm.summary[names], averages[:3])
    assert cm.summary["accuracy"] == approx(sk.accuracy_score(truth, guess, **weighted))
    balanced = sk.balanced_accuracy_score(truth, guess, **weighted)
    assert cm.summary["balanced_accuracy"] == approx(balanced)
    # scikit-learn reports an undefined MCC as 0.
    mcc = sk.matthews_corrcoef(truth, guess, **weighted)
    assert np.nan_to_num(cm.summary["mcc"]) == approx(mcc, abs=1e-7)


@given(labelled(), st.sampled_from([None, "linear", "quadratic"]), st.randoms())
def test_kappas_equal_scikit_learn_in_any_order(case, kind, random):
    truth, guess, weights = case
    cm = ConfusionMatrix(truth, guess, sample_weight=weights)
    expected = sk.cohen_kappa_score(
        truth, guess, labels=range(7), weights=kind, sample_weight=weights
    )
    shuffled = cm.reordered(random.sample(cm.labels, len(cm.labels)))
    name = f"{kind}_kappa" if kind else "kappa"
    assert shuffled.summary[name] == approx(expected, abs=1e-9, nan_ok=True)


@pytest.mark.parametrize(
    "cm",
    [
        TEXTBOOK,
        ConfusionMatrix.from_counts([[50, 5], [10, 100]], ["ill", "well"], row_axis="predicted"),
    ],
)
def test_textbook_table(cm):
    ill = cm.metrics.loc["ill"]
    assert ill[["tp", "fn", "fp", "tn"]].tolist() == [50, 10, 5, 100]
    assert ill[["precision", "recall", "specificity"]].round(3).tolist() == [0.909, 0.833, 0.952]
    assert round(cm.summary["accuracy"], 3) == 0.909


def test_accuracy_of_two_unequal_classes():
    cm = ConfusionMatrix(["A"] * 59 + ["B"] * 41, ["A"] * 52 + ["B"] * 35 + ["A"] * 13)
    assert cm.summary[["accuracy", "baseline_accuracy"]].tolist() == [0.80, 0.59]


def test_further_metrics_equal_their_references():
    truth, scores = fraud()
    guess, cm = scores >= 0.5, ConfusionMatrix(truth, y_score=scores)
    own = cm.metrics.loc[1]
    ratios = sk.class_likelihood_ratios(truth, guess)
    assert own[["lr_positive", "lr_negative"]].tolist() == approx(ratios)
    assert own["diagnostic_odds_ratio"] == approx(ratios[0] / ratios[1])
    assert own["jaccard"] == approx(sk.jaccard_score(truth, guess))
    assert own["youden_j"] == approx(sk.balanced_accuracy_score(truth, guess, adjusted=True))
    assert own["fdr"] == approx(np.mean(truth[guess] == 0))
    assert own["false_omission_rate"] == approx(np.mean(truth[~guess])) == approx(1 - own["npv"])
    assert own[["fpr", "fnr"]].tolist() == approx([guess[truth == 0].mean(), 1 - own["recall"]])
    assert cm.metric("f2")[1] == approx(sk.fbeta_score(truth, guess, beta=2))
    assert cm.metric("macro_IoU") == approx(sk.jaccard_score(truth, guess, average="macro"))


def test_precision_and_npv_at_another_prevalence_follow_bayes():
    recall, specificity = 50 / 60, 100 / 105
    precision = recall * 0.01 / (recall * 0.01 + (1 - specificity) * 0.99)
    npv = specificity * 0.99 / (specificity * 0.99 + (1 - recall) * 0.01)
    assert TEXTBOOK.metric("ppv@0.01")["ill"] == approx(precision)
    assert TEXTBOOK.metric("npv@0.01")["ill"] == approx(npv)


@pytest.mark.parametrize(
    ("alias", "name"),
    [
        ("Sensitivity", "recall"),
        ("TPR", "recall"),
        ("ppv", "precision"),
        ("true negative rate", "specificity"),
        ("Youden's J", "youden_j"),
        ("LR+", "lr_positive"),
        ("LR-", "lr_negative"),
    ],
)
def test_other_names(alias, name):
    assert TEXTBOOK.metric(alias).equals(TEXTBOOK.metrics[name])


def test_undefined_is_nan_and_never_flatters_an_average():
    cm = ConfusionMatrix(["a", "a", "b"], ["a", "a", "a"], labels=["a", "b", "absent"])
    assert np.isnan(cm.metrics.loc["b", "precision"])
    assert np.isnan(cm.summary["mcc"])
    assert cm.summary["macro_precision"] == approx((2 / 3 + 0) / 2)


def test_fractional_weights_leave_no_dust_in_an_empty_cell():
    truth, scores = fraud()
    weights = np.random.default_rng(0).random(len(truth))
    everything = ConfusionMatrix(truth, y_score=scores, sample_weight=weights).at(0)
    assert everything.metrics.loc[1, ["tn", "fn"]].tolist() == [0, 0]
    assert np.isnan(everything.metrics.loc[1, "npv"])


def test_abstained_rows_are_misses_and_nobodys_false_positives():
    truth, guess = ["a", "a", "b", "b", "b"], ["a", None, "b", "a", None]
    cm = ConfusionMatrix(truth, guess)
    assert list(cm.matrix.columns) == ["a", "b", ABSTAINED]
    assert cm.metrics[["tp", "fp", "fn", "tn"]].to_numpy().tolist() == [[1, 1, 1, 2], [1, 0, 2, 2]]
    assert cm.summary[["accuracy", "coverage", "covered_accuracy"]].tolist() == [0.4, 0.6, 2 / 3]
    filled = [each or "none" for each in guess]
    assert cm.summary["mcc"] == approx(sk.matthews_corrcoef(truth, filled))
    assert cm.summary["kappa"] == approx(sk.cohen_kappa_score(truth, filled))


def test_huge_counts_do_not_overflow():
    cm = ConfusionMatrix.from_counts(np.array([[9, 1], [1, 9]]) * 10**9)
    assert cm.summary[["mcc", "kappa"]].tolist() == approx([0.8, 0.8])


def test_confusions_are_ranked():
    cm = ConfusionMatrix.from_counts([[5, 1, 4], [0, 9, 7], [2, 0, 8]], ["a", "b", "c"])
    assert cm.confusions().to_numpy().tolist() == [
        ["b", "c", 7, 7 / 16],
        ["a", "c", 4, 0.4],
        ["c", "a", 2, 0.2],
        ["a", "b", 1, 0.1],
    ]


def value_of_a_hit(fn, tp, fp, tn):
    """Its arguments are in another order, and its `if` cannot take arrays."""
    return 0 if tp == 0 else (3 * tp - fp) / (tp + fn)


def test_a_users_metric_joins_the_tables_and_the_search():
    truth, scores = fraud(300)
    cm = ConfusionMatrix(truth, y_score=scores)
    register_metric(value_of_a_hit)
    try:
        assert TEXTBOOK.metrics.loc["ill", "value_of_a_hit"] == (150 - 5) / 60
        best = cm.at(cm.best_threshold("value_of_a_hit")).metrics.loc[1, "value_of_a_hit"]
    finally:
        unregister_metric("value_of_a_hit")
    assert best == max(value_of_a_hit(**row) for row in cm.curve().iloc[:, 1:].to_dict("records"))
    assert "value_of_a_hit" not in TEXTBOOK.metrics


def test_bad_metric_names():
    with pytest.raises(ValueError, match="Did you mean 'recall'"):
        TEXTBOOK.metric("recal")
    with pytest.raises(ValueError, match="already a built-in"):
        register_metric(value_of_a_hit, name="sensitivity")
    with pytest.raises(ValueError, match="name="):
        register_metric(lambda tp, fp, fn, tn: tp)
