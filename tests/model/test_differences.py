"""Differences between two models, against direct implementations."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as sk

from cmwidget import OVERALL, ConfusionMatrix, leaderboard

pytestmark = pytest.mark.filterwarnings("ignore::cmwidget.InputNotice")


def guesses(truth, right, random):
    return np.where(random.random(len(truth)) < right, truth, random.permutation(truth))


def direct_delong(truth, old, new):
    """From every pair of a positive and a negative row, as in the paper."""
    wins = [(np.sign(each[truth == 1, None] - each[truth == 0]) + 1) / 2 for each in (old, new)]
    gains = wins[1] - wins[0]
    variance = sum(np.var(own, ddof=1) / len(own) for own in (gains.mean(1), gains.mean(0)))
    return gains.mean(), np.sqrt(variance)


def auc_row(truth, old, new, **options):
    old, new = (ConfusionMatrix(truth, y_score=each, **options) for each in (old, new))
    return old.compare(new).intervals(metrics="roc_auc").loc[(1, "roc_auc")]


@given(st.integers(0, 10**6), st.sampled_from([12, 60, 2500]), st.sampled_from([1, 2, 12]))
def test_delong_equals_a_direct_implementation(seed, rows, digits):
    random = np.random.default_rng(seed)
    truth = np.r_[0, 0, 1, 1, random.random(rows) < random.choice([0.05, 0.3])]
    old, new = (truth * [[0.5], [1]] + random.normal(size=(2, len(truth)))).round(digits)
    change, error = direct_delong(truth, old, new)
    is_rare = truth.sum() < min(25, len(truth) / 5)
    chance = stats.t(truth.sum() - 1) if is_rare else stats.norm
    reach = chance.ppf(0.975) * error
    expected = [change, max(change - reach, -1), min(change + reach, 1)]
    expected.append(2 * chance.sf(abs(change) / error))
    assert auc_row(truth, old, new).tolist() == pytest.approx(expected, abs=1e-7)


def test_whole_weights_are_repeats_and_a_row_without_a_score_has_no_rank():
    random = np.random.default_rng(0)
    truth, weights = np.arange(80) % 2, random.integers(1, 4, 80)
    old, new = (truth + random.normal(size=(2, 80))).round(1)
    old[5] = new[5] = np.nan
    repeated = [np.repeat(each, weights) for each in (truth, old, new)]
    both = [
        [ConfusionMatrix(y, y_score=each, threshold=0.5, **options) for each in scores]
        for (y, *scores), options in (
            ((truth, old, new), {"sample_weight": weights, "weight_kind": "repeats"}),
            (repeated, {}),
        )
    ]
    weighted, plain = (one.compare(other).intervals() for one, other in both)
    pd.testing.assert_frame_equal(weighted, plain)
    change, error = direct_delong(*(each[~np.isnan(repeated[1])] for each in repeated))
    assert plain.high[1, "roc_auc"] == pytest.approx(change + 1.959964 * error)


REFERENCES = {
    (OVERALL, "mcc"): sk.matthews_corrcoef,
    (OVERALL, "macro_f1"): lambda *both: sk.f1_score(*both, average="macro"),
    (1, "precision"): lambda *both: sk.precision_score(*both, average=None)[1],
}


@pytest.mark.parametrize("key", REFERENCES)
def test_the_paired_interval_is_a_jackknife_with_a_row_of_doubt(key):
    random, metric = np.random.default_rng(1), REFERENCES[key]
    truth = np.arange(45) % 3
    old, new = guesses(truth, 0.5, random), guesses(truth, 0.7, random)

    def change(kept):
        return metric(truth[kept], new[kept]) - metric(truth[kept], old[kept])

    def flip(own, actual, right, wrong):
        added = [metric(np.append(truth, actual), np.append(own, each)) for each in (right, wrong)]
        return (added[0] - added[1]) ** 2

    left_out = np.array([change(np.arange(45) != row) for row in range(45)])
    doubt = sum(
        np.mean([flip(own, each, each, (each - 1) % 3) for each in range(3)])
        if key[0] is OVERALL
        else flip(own, 1, 1, 0) + flip(own, 0, 0, 1)
        for own in (old, new)
    )
    error, whole = np.sqrt(45 * left_out.var() + doubt), change(slice(None))
    found = ConfusionMatrix(truth, old).compare(ConfusionMatrix(truth, new)).intervals(0.9)
    expected = [
        whole,
        *stats.norm.interval(0.9, whole, error),
        2 * stats.norm.sf(abs(whole) / error),
    ]
    assert found.loc[key].tolist() == pytest.approx(expected)


def test_it_is_indexed_like_intervals_and_agrees_with_the_rest():
    random = np.random.default_rng(2)
    truth = random.choice(["b", "c", "a"], 200)
    hints = truth[:, None] == np.array(["a", "b", "c"])
    old, new = (
        ConfusionMatrix(truth, y_score=hints * skill + random.random((200, 3)))
        for skill in (0.3, 0.5)
    )
    change = old.compare(new.at(0.9))
    found = change.intervals()
    assert found.index.equals(old.intervals().index)
    assert found.p_value[OVERALL, "accuracy"] == change.p_value
    assert found.difference[OVERALL, "kappa"] == pytest.approx(change.summary.kappa)
    assert found.difference["c", "f1"] == pytest.approx(change.metrics.f1["c"])
    aucs = new.score_metrics.roc_auc - old.score_metrics.roc_auc
    assert found.difference["b", "roc_auc"] == pytest.approx(aucs["b"])
    named = change.intervals(metrics=["sensitivity", "f2"])
    assert named.loc[("a", "sensitivity")].tolist() == found.loc[("a", "recall")].tolist()
    same = old.compare(old).intervals()
    assert (same.dropna().p_value == 1).all()
    assert same.low["a", "recall"] < 0 < same.high["a", "recall"]


def test_copies_of_a_row_in_one_cluster_tell_no_more_than_the_row():
    random = np.random.default_rng(3)
    truth = np.arange(300) % 2
    old, new = truth * [[0.8], [1.1]] + random.normal(size=(2, 300))

    def widths(copies, **options):
        one, other = (
            ConfusionMatrix(
                np.tile(truth, copies), y_score=np.tile(each, copies), threshold=0.5, **own
            )
            for each, own in ((old, {}), (new, options))
        )
        found = one.compare(other).intervals(metrics=["roc_auc", "f1", "mcc", "accuracy"])
        return found.high - found.low

    assert (widths(9, cluster=np.tile(np.arange(300), 9)) / widths(1)).between(0.97, 1.05).all()
    assert (widths(9) / widths(1) < 0.35).all()


def test_sampling_weights_count_the_same_at_any_scale():
    random = np.random.default_rng(4)
    truth, weights = np.arange(200) % 2, random.random(200) + 0.1
    scores = truth + random.normal(size=(2, 200))

    def found(own, **options):
        one, other = (
            ConfusionMatrix(truth, y_score=each, sample_weight=own, **options) for each in scores
        )
        return one.at(0.5).compare(other.at(0.5)).intervals()

    pd.testing.assert_frame_equal(found(weights), found(1000 * weights))
    pd.testing.assert_frame_equal(found(None), found(np.full(200, 7), weight_kind="sampling"))
    with pytest.raises(ValueError, match="weight_kind"):
        found(np.full(200, 7))


def test_different_rows_differ_in_rates_with_newcombes_interval():
    # Newcombe (1998), example (a): 56 of 70 against 48 of 80.
    old = ConfusionMatrix.from_counts([[50, 5], [32, 48]])
    new = ConfusionMatrix([0] * 30 + [1] * 70, [0] * 44 + [1] * 56)
    change = old.compare(new)
    assert not change.paired
    found = change.intervals().loc[(1, "recall")]
    assert found[:3].tolist() == pytest.approx([0.2, 0.0524, 0.3339], abs=1e-4)
    assert found.p_value == pytest.approx(0.008, abs=0.002)
    assert change.matrix.loc[1].tolist() == pytest.approx([-0.2, 0.2])
    assert "tp" not in change.metrics
    assert "n" not in change.summary
    assert change.p_value == change.intervals().p_value[OVERALL, "accuracy"]
    assert "taken as independent" in repr(change)
    with pytest.raises(ValueError, match="Nothing is fixed or broken"):
        _ = change.fixed
    with pytest.raises(ValueError, match="not on the same rows"):
        old.compare(new, paired=True)


def test_models_that_cannot_be_compared_say_why():
    truth = pd.Series([0, 1, 1, 0], index=list("abcd"))
    cm = ConfusionMatrix(truth, truth)
    refused = {
        "another order": ConfusionMatrix(truth.iloc[[1, 0, 2, 3]], [0, 1, 1, 0]),
        "same index, but y_true differs in 4": ConfusionMatrix(1 - truth, truth),
        "weights differ": ConfusionMatrix(truth, truth, sample_weight=[0.5, 1, 1, 1]),
        "no class in common": ConfusionMatrix([2, 3], [2, 3]),
        "Only one of the models is multilabel": ConfusionMatrix([{0}, {0, 1}], [{0}, {1}]),
    }
    for reason, other in refused.items():
        with pytest.raises(ValueError, match=reason):
            cm.compare(other)
    assert not cm.compare(refused["weights differ"], paired=False).paired


def test_a_leaderboard_has_the_summaries_and_allows_for_the_number_of_models():
    random = np.random.default_rng(5)
    truth = np.arange(600) % 2
    skills = {"weak": 0.2, "good": 1.5, "close": 1.45}
    scores = {name: truth * skill + random.normal(size=600) for name, skill in skills.items()}
    models = {name: ConfusionMatrix(truth, y_score=each) for name, each in scores.items()}
    plain = leaderboard(models)
    assert list(plain.index) == list(skills)
    assert plain.loc["good"].rename(None).equals(models["good"].summary)
    board = leaderboard(models, "roc_auc")
    assert board.roc_auc.tolist() == pytest.approx(
        sorted((sk.roc_auc_score(truth, each) for each in scores.values()), reverse=True)
    )
    assert board.like_best.to_dict() == {"good": True, "close": True, "weak": False}
    change, error = direct_delong(truth, scores["weak"], scores[board.index[0]])
    assert board.p_value["weak"] == pytest.approx(
        6 * stats.norm.sf(change / error), rel=1e-3, abs=0
    )
    assert leaderboard(models, "fpr", label=0).index[-1] == "weak"
    with pytest.raises(ValueError, match="grows with the rows"):
        leaderboard(models | {"small": ConfusionMatrix([0, 1], [0, 1])}, "fp")
    with pytest.raises(TypeError, match="'a' is a list"):
        leaderboard({"a": [0, 1]})
