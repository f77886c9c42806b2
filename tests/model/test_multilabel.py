"""Slices, comparison, pooling, curves, intervals, figures and frames of multilabel models."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as reference

from cmwidget import OVERALL, ConfusionMatrix, MultilabelMatrix, leaderboard
from cmwidget._metrics.registry import find_metric
from tests import label_trials
from tests.label_trials import tagged

NAMES = ["a", "b", "c", "d"]


def model(truth, scores, **options):
    frames = (pd.DataFrame(each, columns=NAMES) for each in (truth, scores))
    return ConfusionMatrix(next(frames), y_score=next(frames), multilabel=True, **options)


def expected_summary(truth, predicted, weights=None):
    options = {"sample_weight": weights}
    return {
        "micro_f1": reference.f1_score(
            truth, predicted, average="micro", zero_division=0, **options
        ),
        "samples_recall": reference.recall_score(
            truth, predicted, average="samples", zero_division=0, **options
        ),
        "subset_accuracy": reference.accuracy_score(truth, predicted, **options),
        "hamming_loss": reference.hamming_loss(truth, predicted, **options),
    }


@settings(max_examples=10)
@given(st.integers(0, 10**6), st.booleans())
def test_slices_equal_scikit_learn_and_add_up_to_the_whole(seed, weighted):
    truth, scores = tagged(seed, 90, 4)
    scores = np.where(np.arange(360).reshape(90, 4) % 23 == 0, np.nan, scores.round(1))
    weights = np.random.default_rng(seed).uniform(0.2, 2, 90) if weighted else None
    site = np.arange(90) % 3
    cm = model(truth, scores, sample_weight=weights, data={"site": site}).at({"b": 0.3})
    slices, predicted = cm.by("site"), scores >= [0.5, 0.3, 0.5, 0.5]
    for value, part in slices.items():
        rows = site == value
        expected = expected_summary(
            truth[rows], predicted[rows], weights[rows] if weighted else None
        )
        assert slices.summary.loc[value, list(expected)].to_dict() == pytest.approx(expected)
        assert part.summary[list(expected)].to_dict() == pytest.approx(expected)
    pd.testing.assert_frame_equal(sum(slices.values()).matrix, cm.matrix)
    pd.testing.assert_frame_equal(cm.where({"site": 1}).matrix, slices[1].matrix)


def test_a_slice_is_a_model_of_its_own_rows():
    truth, scores = tagged(0, 60, 4)
    cm = model(truth, scores, data={"who": ["Ann", "Zebedee"] * 30})
    saved = pickle.dumps(cm.by("who")["Ann"])
    assert b"Zebedee" not in saved
    assert isinstance(part := pickle.loads(saved), MultilabelMatrix)
    assert part.binary("a").rows().index.tolist() == list(range(0, 60, 2))
    assert "Only who: Ann" in repr(part)
    by_label = cm.by("who").gaps("recall", label="b")
    pd.testing.assert_frame_equal(by_label, cm.binary("b").by("who").gaps("recall"))
    with pytest.raises(ValueError, match="Use subset_accuracy"):
        cm.by("who").gaps("accuracy")


def test_a_bad_slice_comes_first_and_is_marked():
    truth, scores = tagged(1, 600, 4)
    site = np.arange(600) % 4
    slices = model(truth, np.where(site[:, None] == 2, scores[::-1], scores)).by(site)
    gaps = slices.gaps()
    assert (gaps.index[0], gaps.columns[1]) == (2, "micro_f1")
    assert gaps.high[2] < gaps.low.drop(2).min()
    for name in ("macro_f1", "subset_accuracy"):
        assert slices._sliced.beyond_chance(find_metric(name), None)[2]


@pytest.mark.parametrize(
    "options", [{}, {"sample_weight": np.linspace(1, 2, 200)}, {"cluster": np.arange(200) // 5}]
)
def test_a_label_s_intervals_and_tests_are_those_of_its_own_table(options):
    truth, scores = tagged(2, 200, 4)
    truth = np.where(np.arange(800).reshape(200, 4) % 13 == 0, np.nan, truth)
    old, new = model(truth, scores, **options), model(truth, scores**2, **options)
    own = old.binary("c").intervals().xs(True)
    pd.testing.assert_frame_equal(old.intervals().loc["c"], own, rtol=0.1, atol=0.01)
    shares = ["recall", "precision", "npv", "roc_auc"]
    pd.testing.assert_frame_equal(old.intervals().loc["c"].loc[shares], own.loc[shares])
    own = old.binary("c").compare(new.binary("c")).intervals(metrics=[*shares, "f1"]).xs(True)
    found = old.compare(new).intervals(metrics=[*shares, "f1"]).loc["c"]
    pd.testing.assert_frame_equal(found, own, atol=0.01 if "cluster" in options else 1e-9)


def test_averages_have_the_intervals_of_a_bootstrap_over_rows():
    truth, scores = tagged(3, 400, 4)
    predicted, found = scores >= 0.5, model(truth, scores).intervals().loc[OVERALL]
    draws = np.random.default_rng(0).integers(400, size=(2000, 400))
    hits, sizes = (truth & predicted)[draws], (truth * 1 + predicted)[draws]
    means = {
        "micro_f1": 2 * hits.sum(axis=(1, 2)) / sizes.sum(axis=(1, 2)),
        "macro_f1": (2 * hits.sum(axis=1) / sizes.sum(axis=1)).mean(axis=1),
        "hamming_loss": (truth != predicted)[draws].mean(axis=(1, 2)),
    }
    for name, values in means.items():
        assert found.loc[name].tolist() == pytest.approx(
            np.quantile(values, [0.025, 0.975]), abs=0.01
        )
    exact = stats.binomtest(int((truth == predicted).all(axis=1).sum()), 400)
    assert found.loc["subset_accuracy"].tolist() == pytest.approx(
        exact.proportion_ci(method="wilson")
    )


def test_repeated_rows_count_as_rows_and_a_cluster_of_copies_as_one():
    truth, scores = tagged(4, 50, 4)

    def width(cm):
        return cm.intervals(metrics="micro_f1").diff(axis=1).high.iloc[0]

    copies = [np.repeat(each, 900, axis=0) for each in (truth, scores)]
    repeated = model(truth, scores, sample_weight=np.full(50, 900), weight_kind="repeats")
    assert width(repeated) == pytest.approx(width(model(*copies)), rel=0.15)
    clustered = model(*copies, cluster=np.repeat(np.arange(50), 900))
    assert width(clustered) == pytest.approx(width(model(truth, scores)))
    perfect = model(truth, truth * 1.0).intervals().loc[(OVERALL, "macro_f1")]
    assert 0.8 < perfect.low < 0.95


def test_intervals_tests_and_marks_hold():
    assert label_trials.coverage(50, 200, 8).min() >= 0.88
    assert min(label_trials.false_alarms_avoided(40, 200, 8)) >= 0.9


def test_comparison_goes_by_whole_rows():
    truth, scores = tagged(5, 120, 4)
    frame = pd.DataFrame(truth, [f"row{each}" for each in range(120)], NAMES)
    old, new = (ConfusionMatrix(frame, scores >= at, data=frame[["a"]]) for at in (0.8, 0.4))
    change = old.compare(new)
    was, now = ((truth == (scores >= at)).all(axis=1) for at in (0.8, 0.4))
    assert (change.fixed, change.broke) == ((now & ~was).sum(), (was & ~now).sum())
    assert change.p_value == pytest.approx(
        stats.binomtest(change.fixed, change.fixed + change.broke).pvalue
    )
    pd.testing.assert_frame_equal(change.matrix, new.matrix - old.matrix)
    pd.testing.assert_series_equal(change.summary, (new.summary - old.summary).drop("left_out"))
    fixed = change.rows("fixed")
    assert fixed.index.equals(frame.index[now & ~was])
    assert fixed.actual.tolist() == [frame.columns[row].tolist() for row in truth[now & ~was]]
    assert (fixed.actual == fixed.predicted).all()
    assert (fixed.actual != fixed.before).all()
    assert repr(change).startswith("Micro F1 goes from")
    assert leaderboard({"old": old, "new": new}).loc["new", "micro_f1"] == new.summary["micro_f1"]
    apart = old.compare(ConfusionMatrix(frame[:50], scores[:50] >= 0.4))
    assert not apart.paired
    assert apart.intervals().loc[(OVERALL, "macro_f1")].notna().all()


def test_models_with_other_labels_are_added_and_compared():
    one, other = (
        ConfusionMatrix([{"x"}, {"x", "z"}], [{"x"}, {"z"}]),
        ConfusionMatrix([{"y"}], [{"x"}]),
    )
    whole = ConfusionMatrix([{"x"}, {"x", "z"}, {"y"}], [{"x"}, {"z"}, {"x"}])
    pd.testing.assert_frame_equal((one + other).matrix, whole.matrix)
    stray = ConfusionMatrix([{"x"}, {"x", "z"}], [{"x", "new"}, {"x", "z"}])
    assert (one.compare(stray).fixed, one.compare(stray).broke) == (1, 1)
    # A table without a label's column did not measure it.
    truth, scores = tagged(6, 40, 4)
    frames = [pd.DataFrame(each[20:, 1:], columns=NAMES[1:]) for each in (truth, scores)]
    first = model(truth[:20], scores[:20])
    total = first + ConfusionMatrix(frames[0], y_score=frames[1])
    assert total.matrix.loc["a"].equals(first.matrix.loc["a"])
    assert total.matrix.loc["b"].equals(model(truth, scores).matrix.loc["b"])
    with pytest.raises(ValueError, match="Only one of the models is multilabel"):
        one + ConfusionMatrix(["x", "z"], ["x", "z"])


def test_curves_of_one_label_and_of_all():
    truth, scores = tagged(7, 80, 4)
    cm = model(truth, scores.round(2)).at({"a": 0.9})
    for label, columns in (("b", 1), (None, slice(None))):
        own = truth[:, columns].ravel(), scores.round(2)[:, columns].ravel()
        precision, _, thresholds = reference.precision_recall_curve(*own)
        curve = cm.curve(label)
        assert curve.threshold.tolist() == thresholds.tolist()
        assert (curve.tp / (curve.tp + curve.fp)).to_numpy() == pytest.approx(precision[:-1])
        assert cm.calibration(label, bins=2).observed[1] == pytest.approx(
            own[0][own[1] >= 0.5].mean()
        )


def test_the_shared_threshold_is_the_best_of_all():
    truth, scores = tagged(7, 60, 4)
    cm = model(truth, scores.round(1)).at({"a": 0.9})
    every = [cm.at(threshold).summary for threshold in np.unique(scores.round(1))]
    found = cm.at(cm.best_threshold(at_least={"micro_recall": 0.6})).summary
    assert found["micro_f1"] == max(
        each["micro_f1"] for each in every if each["micro_recall"] >= 0.6
    )
    with pytest.raises(ValueError, match="use best_thresholds"):
        cm.best_threshold("macro_f1")


def test_the_figure_has_each_label_s_counts():
    cm = model(*tagged(8, 300, 4)).at({"b": 0.3})
    ax = cm.to_figure().axes[0]
    assert [int(each.get_text()) for each in ax.texts] == cm.matrix[
        ["tp", "fn", "fp", "tn"]
    ].to_numpy().ravel().tolist()
    assert [each.get_text() for each in ax.get_yticklabels()] == ["a", "b ≥ 0.3", "c", "d"]
    shares = cm.to_figure(normalize="true", transpose=True).axes[0]
    assert shares.texts[1].get_text() == f"{cm.metrics.recall['b']:.1%}"
    assert "For label b" in cm.to_figure(label="b").axes[0].get_title("left")


@pytest.mark.parametrize("names", [("{}", "pred_{}"), ("true_{}", "p_{}"), ("is {}", "{}.score")])
def test_a_frame_s_columns_pair_up_by_name(names):
    truth, scores = tagged(9, 40, 4)
    actual, given = ([pattern.format(name) for name in NAMES] for pattern in names)
    frame = pd.DataFrame(np.hstack([truth, scores]), columns=actual + given)
    expected = model(truth, scores).matrix.set_axis(pd.Index(actual, name="label"))
    pd.testing.assert_frame_equal(
        ConfusionMatrix.from_frame(frame, actual, y_score=given[::-1]).matrix, expected
    )
    pd.testing.assert_frame_equal(
        ConfusionMatrix.from_frame(frame >= 0.5, actual, given[::-1]).matrix, expected
    )
    with pytest.raises(ValueError, match="Name them alike"):
        ConfusionMatrix.from_frame(frame >= 0.5, actual[:3], given[1:])
