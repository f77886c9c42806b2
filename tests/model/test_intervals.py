"""Intervals against SciPy and the textbook, and their coverage by seeded simulation."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from cmwidget import OVERALL, ConfusionMatrix

from ..samples import fraud
from ..simulations import coverage, floor_misses

TRIALS = 300


def test_wilson_and_clopper_pearson_equal_scipy():
    intervals = ConfusionMatrix.from_counts([[50, 10], [0, 100]]).intervals(0.9)
    for key, hits, rows, method in [
        ((0, "recall"), 50, 60, "wilson"),
        ((0, "precision"), 50, 50, "wilson"),
        ((0, "fpr"), 0, 100, "wilson"),
        ((OVERALL, "accuracy"), 150, 160, "exact"),
    ]:
        expected = stats.binomtest(hits, rows).proportion_ci(0.9, method)
        assert intervals.loc[key].tolist() == approx(list(expected))


def test_delong_equals_the_pairwise_definition():
    truth, scores = fraud(300)
    scores = scores.round(1)
    wins = (np.sign(scores[truth == 1, None] - scores[truth == 0]) + 1) / 2
    variance = sum(side.var(ddof=1) / len(side) for side in (wins.mean(axis=0), wins.mean(axis=1)))
    found = ConfusionMatrix(truth, y_score=scores).intervals().loc[(1, "roc_auc")]
    assert found.tolist() == approx(stats.norm.interval(0.95, wins.mean(), np.sqrt(variance)))


def test_intervals_are_repeatable_and_whole_weights_are_rows():
    truth, scores = fraud(200)
    repeats = np.arange(200) % 3 + 1
    weighted = ConfusionMatrix(
        truth, y_score=scores, sample_weight=repeats, weight_kind="repeats"
    ).intervals()
    repeated = ConfusionMatrix(truth.repeat(repeats), y_score=scores.repeat(repeats)).intervals()
    np.testing.assert_allclose(weighted, repeated)


def test_the_scale_of_fractional_weights_means_nothing():
    truth, scores = fraud(200)
    plain = ConfusionMatrix(truth, y_score=scores).intervals()
    scaled = ConfusionMatrix(truth, y_score=scores, sample_weight=np.full(200, 0.01)).intervals()
    np.testing.assert_allclose(scaled, plain, rtol=1e-6)


def test_a_perfect_small_sample_is_not_certain():
    intervals = ConfusionMatrix.from_counts([[10, 0], [0, 10]]).intervals()
    for key in [(1, "f1"), (OVERALL, "mcc"), (OVERALL, "kappa")]:
        assert 0.5 < intervals.loc[key, "low"] < 0.95
        assert intervals.loc[key, "high"] == 1


def test_fractions_do_not_say_how_many_rows_there_were():
    with pytest.raises(ValueError, match="fractions"):
        ConfusionMatrix.from_counts([[4.5, 1], [2, 3.5]]).intervals()


@pytest.mark.parametrize("weighted", [False, True])
def test_coverage(weighted):
    shares = coverage(TRIALS, weighted)
    # 300 trials measure 95% to within about 2.5 points.
    assert shares == approx(dict.fromkeys(shares, 0.955), abs=0.04)


@pytest.mark.parametrize("metric", ["recall", "precision"])
def test_a_floor_with_confidence_holds_on_fresh_data(metric):
    without, with_confidence = floor_misses(TRIALS, metric)
    assert without > 0.35
    assert with_confidence < 0.05


def test_a_confident_floor_is_met_by_the_lower_bound():
    truth, scores = fraud()
    cm = ConfusionMatrix(truth, y_score=scores)
    threshold = cm.best_threshold("specificity", at_least={"recall": 0.9}, confidence=0.95)
    assert 0.9 <= cm.at(threshold).intervals().loc[(1, "recall"), "low"] < 0.905


@pytest.mark.parametrize(("classes", "trials"), [(100, 40), (1000, 12)])
@pytest.mark.heavy
def test_macro_f1_over_many_small_classes(classes, trials):
    def holds(seed):
        random, rows = np.random.default_rng(seed), 10 * classes
        truth = random.integers(classes, size=rows)
        others = (truth + random.integers(1, classes, rows)) % classes
        cm = ConfusionMatrix(truth, np.where(random.random(rows) < 0.7, truth, others))
        gaps = cm.by(np.zeros(rows)).gaps("macro_f1").iloc[0]
        return gaps.low <= 0.7 <= gaps.high

    assert np.mean([holds(seed) for seed in range(trials)]) > 0.8


def test_a_slice_of_no_weight_has_no_interval():
    cm = ConfusionMatrix([0, 1, 0, 1], [0, 1, 1, 1], sample_weight=[0, 0, 1, 1])
    assert cm.by(list("aabb")).gaps("macro_f1").loc["a", ["low", "high"]].isna().all()


def test_intervals_and_gaps_take_any_name_of_a_metric():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 400)
    cm = ConfusionMatrix(y, y_score=(y + 2 * rng.random(400)) / 3)
    chosen, every = cm.intervals(metrics=["TPR", "phi", "f2", "roc_auc"]), cm.intervals()
    assert set(chosen.index.unique("metric")) == {"TPR", "phi", "f2", "roc_auc"}
    for label, name, usual in [(1, "TPR", "recall"), (OVERALL, "phi", "mcc")]:
        assert chosen.loc[(label, name)].tolist() == every.loc[(label, usual)].tolist()
    assert chosen.low[1, "f2"] < cm.metric("f2")[1] < chosen.high[1, "f2"]
    with pytest.raises(ValueError, match="'tp' has no interval"):
        cm.intervals(metrics="tp")
    slices = cm.by(rng.integers(0, 3, 400))
    assert slices.gaps("sensitivity")["sensitivity"].equals(slices.gaps("recall")["recall"])
