"""Models reweighted to another class mix."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as reference

from cmwidget import OVERALL, ConfusionMatrix
from tests import brute, prevalence_trials
from tests.samples import fraud

pytestmark = pytest.mark.filterwarnings("ignore::cmwidget.InputNotice")


def weights_for(truth, shares, own=None):
    own = pd.Series(1.0 if own is None else own, range(len(truth)))
    totals = own.groupby(np.asarray(truth)).transform("sum")
    return (own * pd.Series(truth).map(shares) * own.sum() / totals).to_numpy()


def three_classes(rows=300):
    random = np.random.default_rng(0)
    truth = random.integers(3, size=rows)
    logits = np.exp(random.normal(size=(rows, 3)) + 1.5 * np.eye(3)[truth])
    return truth, logits / logits.sum(axis=1, keepdims=True)


@settings(max_examples=20)
@given(st.integers(0, 10**6), st.floats(0.001, 0.999), st.booleans(), st.booleans())
def test_counts_and_searches_equal_brute_force(seed, share, weighted, sorted_first):
    truth, scores = fraud(60, 0.5, seed)
    scores = np.where(np.arange(60) % 19 == 0, np.nan, scores.round(1))
    own = np.random.default_rng(seed).uniform(0.2, 3, 60) if weighted else None
    amounts = np.arange(60.0)
    options = {"sample_weight": own, "costs": {"fp": 7, "fn": amounts}}
    cm = ConfusionMatrix(truth, y_score=scores, threshold=None if sorted_first else 0.5, **options)
    cm, weights = cm.with_prevalence(share), weights_for(truth, {1: share, 0: 1 - share}, own)

    def cost(threshold):
        flagged = scores >= threshold
        return weights @ np.where(truth == 1, amounts * ~flagged, 7 * flagged)

    expected = brute.cells(truth, brute.predict(scores, 0.5, [1], 1, 0), weights)
    assert brute.cells_of(cm.matrix) == pytest.approx(expected)
    assert cm.summary["cost"] == pytest.approx(cost(0.5))
    assert cm.metrics.prevalence[1] == pytest.approx(share)
    cheapest = min(map(cost, [*np.unique(scores[~np.isnan(scores)]), 2]))
    assert cm.at(cm.best_threshold("cost")).summary["cost"] == pytest.approx(cheapest)


def test_curves_and_calibration_equal_scikit_learn_on_the_same_weights():
    truth, scores = fraud(500, 0.4)
    cm, weights = (
        ConfusionMatrix(truth, y_score=scores).with_prevalence(0.02),
        weights_for(truth, {1: 0.02, 0: 0.98}),
    )
    precision, _, _ = reference.precision_recall_curve(truth, scores, sample_weight=weights)
    curve = cm.curve()
    assert (curve.tp / (curve.tp + curve.fp)).to_numpy() == pytest.approx(precision[:-1])
    assert cm.score_metrics.average_precision[1] == pytest.approx(
        reference.average_precision_score(truth, scores, sample_weight=weights)
    )
    assert cm.metric("brier") == pytest.approx(
        reference.brier_score_loss(truth, scores, sample_weight=weights)
    )
    high = scores >= 0.5
    assert cm.calibration(bins=2).observed[1] == pytest.approx(
        np.average(truth[high], weights=weights[high])
    )
    assert cm.rows().weight.to_numpy() == pytest.approx(weights)


def test_several_classes_slices_and_groups_keep_the_weights_of_the_whole():
    truth, scores = three_classes()
    shares, half = {0: 0.7, 1: 0.25, 2: 0.05}, np.arange(300) % 2
    weights = weights_for(truth, shares)
    cm = ConfusionMatrix(truth, y_score=scores).with_prevalence(pd.Series(shares))
    plain = ConfusionMatrix(truth, y_score=scores, sample_weight=weights)
    pd.testing.assert_frame_equal(cm.by(half).summary, plain.by(half).summary)
    part = pickle.loads(pickle.dumps(cm.by(half)[1]))
    pd.testing.assert_frame_equal(part.matrix, plain.by(half)[1].matrix)
    assert "Reweighted to 70% 0, 25% 1, 5% 2" in repr(part)
    assert part.with_prevalence(None).matrix.to_numpy().sum() == 150
    assert "Reweighted" not in repr(part.with_prevalence(None))
    merged = cm.merge_classes({0: 0, 1: 0})
    pd.testing.assert_frame_equal(merged.matrix, plain.merge_classes({0: 0, 1: 0}).matrix)
    assert merged.prevalence == pytest.approx({0: 0.95, 2: 0.05})
    observed = ConfusionMatrix(truth, y_score=scores).merge_classes({0: 0, 1: 0})
    pd.testing.assert_frame_equal(merged.with_prevalence(None).matrix, observed.matrix)


def test_a_lone_share_is_the_positive_class_s_and_stays_with_it():
    truth, scores = three_classes()
    cm = ConfusionMatrix(truth, y_score=scores, pos_label=2).with_prevalence(0.1)
    support = cm.metrics.support
    assert (support[2], support[0] / support[1]) == pytest.approx(
        (30, (truth == 0).sum() / (truth == 1).sum())
    )
    assert cm.prevalence == 0.1
    assert cm.with_pos_label(0).prevalence == pytest.approx((support / 300).to_dict())
    binary = ConfusionMatrix([0, 1, 1], [0, 1, 0]).with_prevalence(0.1)
    assert binary.with_pos_label(0).prevalence == 0.9
    assert binary.with_prevalence(0.5).metrics.support.tolist() == pytest.approx([1.5, 1.5])


def test_the_threshold_stays_where_it_opened():
    truth, scores = fraud(500, 0.4)
    cm = ConfusionMatrix(truth, y_score=100 * scores)
    assert cm.with_prevalence(0.01).threshold == cm.threshold


@pytest.mark.parametrize("kind", [None, "repeats", "sampling"])
@pytest.mark.parametrize("share", [0.001, 0.9])
def test_what_no_mix_changes_keeps_its_interval(kind, share):
    truth, scores = fraud(300, 0.3)
    weights = kind and np.random.default_rng(0).integers(1, 5, 300)
    cm = ConfusionMatrix(truth, y_score=scores, sample_weight=weights, weight_kind=kind)
    before, after = (each.intervals().loc[1] for each in (cm, cm.with_prevalence(share)))
    names = ["recall", "specificity", "roc_auc"]
    pd.testing.assert_frame_equal(after.loc[names], before.loc[names])
    pd.testing.assert_frame_equal(after.loc[["youden_j"]], before.loc[["youden_j"]], atol=0.01)
    assert after.loc["prevalence"].tolist() == pytest.approx([share, share])
    assert cm.with_prevalence(share).weight_kind == kind


def test_an_unseen_false_alarm_counts():
    cm = ConfusionMatrix.from_counts([[100, 0], [10, 90]]).with_prevalence(0.01)
    low = cm.intervals().low
    # With 0 of 100, the false positive rate may be 3.7%.
    assert low[1, "precision"] == pytest.approx(0.009 / (0.009 + 0.99 * 0.03699), abs=1e-4)
    assert low[1, "f1"] < 0.5
    assert low[OVERALL, "accuracy"] < 0.97


def test_intervals_hold():
    for study in prevalence_trials.STUDIES.values():
        assert prevalence_trials.coverage(study, 60).min() >= 0.88


def test_a_table_of_rates_gains_its_precision_but_no_counts():
    cm = ConfusionMatrix.from_counts([[0.9, 0.1], [0.2, 0.8]]).with_prevalence(0.01)
    assert cm.metrics.precision[1] == pytest.approx(0.008 / (0.008 + 0.099))
    assert np.isnan(cm.summary["n"])
    with pytest.raises(ValueError, match="fractions"):
        cm.intervals()


def test_models_are_added_and_compared_only_at_one_mix():
    truth, scores = fraud(400, 0.3)
    halves = [ConfusionMatrix(truth[at::2], y_score=scores[at::2]) for at in (0, 1)]
    whole = ConfusionMatrix(truth, y_score=scores)
    rare = whole.with_prevalence(0.01)
    pd.testing.assert_frame_equal(
        sum(each.with_prevalence(0.01) for each in halves).matrix, rare.matrix
    )
    for refused in (
        lambda: halves[0].with_prevalence(0.01) + halves[1],
        lambda: rare.compare(whole),
    ):
        with pytest.raises(ValueError, match="not reweighted alike"):
            refused()
    stricter = whole.at(0.8).with_prevalence({0: 0.99, 1: 0.01})
    change, observed = rare.compare(stricter), whole.compare(whole.at(0.8))
    assert (change.fixed, change.broke) == (observed.fixed, observed.broke)
    assert change.summary["accuracy"] == pytest.approx(
        stricter.summary["accuracy"] - rare.summary["accuracy"]
    )


def test_repeated_rows_compare_as_the_rows_do():
    truth, scores = fraud(200, 0.3)
    repeats = np.random.default_rng(0).integers(1, 6, 200)
    short = ConfusionMatrix(truth, y_score=scores, sample_weight=repeats, weight_kind="repeats")
    long = ConfusionMatrix(np.repeat(truth, repeats), y_score=np.repeat(scores, repeats))
    one, other = (
        cm.with_prevalence(0.2).compare(cm.at(0.3).with_prevalence(0.2)) for cm in (short, long)
    )
    assert (one.fixed, one.broke, one.p_value) == pytest.approx(
        (other.fixed, other.broke, other.p_value)
    )


@pytest.mark.parametrize(
    ("share", "error", "message"),
    [
        (0, ValueError, "between 0 and 1"),
        (5, ValueError, "For 5%, pass 0.05"),
        (np.nan, ValueError, "between 0 and 1"),
        (True, TypeError, "a share such as"),
        ("1%", TypeError, "a share such as"),
        ([0.5, 0.5], TypeError, "label: share"),
        (0.1, ValueError, "no class is"),
        ({"a": 0.5, "b": 0.4}, ValueError, "sum to 0.9"),
        ({"a": 0.1}, ValueError, "Give every class"),
        ({"a": 1.5, "b": -0.5}, ValueError, "between 0 and 1"),
        ({"a": 1}, ValueError, "no share for 'b'"),
        ({"a": 0.5, "x": 0.5}, ValueError, "'x'"),
        ({"a": 0.5, "b": 0.3, "c": 0.2}, ValueError, "No row actually is 'c'"),
    ],
)
def test_bad_shares_are_refused(share, error, message):
    with pytest.raises(error, match=message):
        ConfusionMatrix(["a", "b", "b"], ["a", "b", "c"]).with_prevalence(share)


def test_a_lone_share_needs_a_known_positive_class():
    with pytest.raises(ValueError, match="pos_label"):
        ConfusionMatrix(["ok", "fraud"], ["ok", "ok"]).with_prevalence(0.01)
