"""Rows that come in clusters."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from cmwidget import OVERALL, ConfusionMatrix
from cmwidget._metrics.clustered import auc_influences
from cmwidget._metrics.registry import find_metric
from tests import cluster_trials
from tests.cluster_trials import Patients

pytestmark = pytest.mark.filterwarnings("ignore::cmwidget.InputNotice")


def korn_graubard(towards, against, cluster):
    """Wilson's interval on the effective rows, from a loop over the clusters."""
    sums = pd.DataFrame({"a": towards, "b": against}).groupby(np.asarray(cluster)).sum()
    a, b = sums.a.to_numpy(float), sums.b.to_numpy(float)
    total, value = (a + b).sum(), a.sum() / (a + b).sum()
    count, z = total**2 / ((a + b) ** 2).sum(), stats.norm.ppf(0.975)
    rows = value * (1 - value) * total**2 / ((a - value * (a + b)) ** 2).sum()
    degrees = max(min(count, a.sum() ** 2 / (a @ a), b.sum() ** 2 / (b @ b)) - 1, 1)
    trusted = rows * (1 - 1 / count) * (z / stats.t.ppf(0.975, degrees)) ** 2
    n = min(total, max(trusted, min(count, rows)))
    return np.sort(np.roots([1 + z**2 / n, -2 * value - z**2 / n, value**2]))


def test_shares_of_every_class_equal_a_loop_over_clusters():
    random = np.random.default_rng(0)
    cluster = random.integers(30, size=900)
    truth = random.integers(4, size=900)
    is_right = random.random(900) < random.beta(3, 1, 30)[cluster]
    predicted = np.where(is_right, truth, random.integers(5, size=900)).astype(object)
    predicted[predicted == 4] = None
    intervals = ConfusionMatrix(truth, predicted, cluster=cluster).intervals()
    for label in range(4):
        own, flagged = truth == label, predicted == label
        tp, fp, fn, tn = own & flagged, ~own & flagged, own & ~flagged, ~own & ~flagged
        sides = {"recall": (tp, fn), "precision": (tp, fp), "npv": (tn, fn), "fpr": (fp, tn)}
        for name, pair in sides.items():
            expected = korn_graubard(*pair, cluster)
            assert intervals.loc[(label, name)].tolist() == pytest.approx(expected, abs=1e-5)
    covered = pd.notna(predicted)
    expected = korn_graubard(covered, ~covered, cluster)
    assert intervals.loc[(OVERALL, "coverage")].tolist() == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("weighted", [False, True])
def test_clusters_of_one_row_change_nothing_and_others_only_widen(weighted):
    truth, scores, patient = Patients().rows(1)
    weights = np.random.default_rng(0).uniform(0.5, 2, 1000) if weighted else None
    plain, alone, clustered = (
        ConfusionMatrix(truth, scores > 0.5, sample_weight=weights, cluster=cluster).intervals()
        for cluster in (None, np.arange(1000), patient)
    )
    pd.testing.assert_frame_equal(alone, plain, atol=0.003 if weighted else 1e-9)
    plain, clustered = plain.dropna(), clustered.dropna()
    assert (clustered.low <= plain.low + 1e-12).all()
    assert (clustered.high >= plain.high - 1e-12).all()


def test_copies_of_a_row_tell_no_more_than_the_row():
    truth, scores, _ = Patients().rows(2, 200, 1)
    once = ConfusionMatrix(truth, y_score=scores).intervals()
    copies = [np.repeat(each, 10) for each in (truth, scores, np.arange(200))]
    tenfold = ConfusionMatrix(copies[0], y_score=copies[1], cluster=copies[2]).intervals()
    for key in [(1, "recall"), (1, "precision"), (OVERALL, "accuracy")]:
        assert tenfold.loc[key].tolist() == pytest.approx(once.loc[key].tolist())
    for key in [(1, "f1"), (1, "roc_auc"), (OVERALL, "mcc"), (OVERALL, "macro_f1")]:
        assert tenfold.loc[key].tolist() == pytest.approx(once.loc[key].tolist(), abs=0.02)


def test_a_perfect_model_and_a_lone_cluster_claim_little():
    truth = np.tile([0, 1], 100)
    perfect = ConfusionMatrix(truth, y_score=truth * 0.8 + 0.1, cluster=np.arange(200) // 20)
    low = perfect.intervals().low
    assert low[1, "recall"] == pytest.approx(
        stats.binomtest(10, 10).proportion_ci(method="wilson").low
    )
    assert max(low[1, "f1"], low[1, "roc_auc"], low[OVERALL, "mcc"]) < 0.8
    lone = ConfusionMatrix(truth, np.arange(200) % 3 > 0, cluster=np.zeros(200)).intervals()
    assert (lone.high - lone.low).loc[[(1, "recall"), (1, "f1"), (OVERALL, "accuracy")]].min() > 0.7


def test_influences_on_the_auc_are_its_derivatives():
    truth, scores, patient = Patients().rows(3, 8, 12)
    scores, weights = scores.round(1), np.random.default_rng(0).uniform(0.5, 2, 96)
    gaps = np.where(np.arange(96) % 17 == 0, np.nan, scores)
    cm = ConfusionMatrix(truth, y_score=gaps, sample_weight=weights, cluster=patient)
    auc, influences = auc_influences(cm._run.source.cluster_ranking(1))
    weights = weights * ~np.isnan(gaps)

    def nudged(cluster):
        return roc_auc_score(
            truth, scores, sample_weight=weights * (1 + 1e-6 * (patient == cluster))
        )

    assert auc == pytest.approx(nudged(None))
    assert influences == pytest.approx([(nudged(each) - auc) * 1e6 for each in range(8)], abs=1e-6)


@settings(max_examples=12)
@given(
    st.integers(0, 10**6),
    st.sampled_from(["recall", "precision", "accuracy"]),
    st.booleans(),
    st.booleans(),
)
def test_a_confident_search_equals_trying_every_threshold(seed, limit, weighted, reweighted):
    truth, scores, patient = Patients(0.5, 0.5, 1.5).rows(seed, 15, 10)
    scores = np.where(np.arange(150) % 31 == 0, np.nan, scores.round(1))
    weights = np.random.default_rng(seed).uniform(0.5, 2, 150) if weighted else None
    cm = ConfusionMatrix(truth, y_score=scores, sample_weight=weights, cluster=patient)
    cm = cm.with_prevalence(0.3 if reweighted else None)
    goal = "specificity" if limit == "recall" else "recall"

    def merit(threshold):
        moved = cm.at(threshold)
        low = moved.by(np.zeros(150)).gaps(limit).low.iloc[0]
        if reweighted:
            low = moved.intervals(metrics=limit).low.iloc[-1]
        return moved.metric(goal)[1] if low >= 0.62 else -1

    best = max(map(merit, [*np.unique(scores[~np.isnan(scores)]), 2]))
    if best < 0:
        with pytest.raises(ValueError, match=r"highest lower bound on.*each cluster counts"):
            cm.best_threshold(goal, at_least={limit: 0.62}, confidence=0.95)
    else:
        found = cm.best_threshold(goal, at_least={limit: 0.62}, confidence=0.95)
        assert merit(found) == pytest.approx(best)


def test_promises_hold_only_with_cluster():
    patients = Patients()
    assert cluster_trials.coverage(patients, 60)[0].min() >= 0.9
    assert cluster_trials.coverage(patients, 30, is_told=False)[0].mean() < 0.7
    for trial in (cluster_trials.ties_hold, cluster_trials.noise_is_unmarked):
        assert trial(patients, 100) >= 0.92
        assert trial(patients, 30, is_told=False) < 0.7


def test_real_differences_are_still_found():
    truth, scores, patient = Patients(0.5).rows(4)
    site = patient % 4
    worse = np.where(site == 0, 1 - scores, scores)
    good, bad = (ConfusionMatrix(truth, y_score=each, cluster=patient) for each in (scores, worse))
    assert good.compare(bad).p_value < 0.01
    assert "Clustered McNemar" in repr(good.compare(bad))
    assert bad.by(site)._sliced.beyond_chance(find_metric("accuracy"), 1)[0]
    gaps = bad.by(site).gaps("f1")
    own = bad.by(site)[0].intervals().loc[(1, "f1")]
    assert gaps.loc[0, ["low", "high"]].tolist() == pytest.approx(own.tolist(), abs=0.02)


def test_every_way_in_gives_the_same_intervals():
    truth, scores, patient = Patients().rows(5, 12, 10)
    frame = pd.DataFrame({"y": truth, "p": scores, "id": [f"P{each}" for each in patient]})
    expected = ConfusionMatrix(truth, y_score=scores, cluster=patient).intervals()
    halves = [
        ConfusionMatrix.from_frame(frame[at::2], "y", y_score="p", cluster="id") for at in (0, 1)
    ]
    padded = pd.concat([frame, pd.DataFrame({"p": [0.3]})], ignore_index=True)
    models = [
        ConfusionMatrix(frame.y, y_score=frame.p, cluster="id", data=frame),
        ConfusionMatrix.from_frame(frame, "y", y_score="p", cluster=list(frame.id)),
        ConfusionMatrix.from_frame(frame, "y", y_score="p", cluster="id", data=frame[["p"]]),
        ConfusionMatrix.from_frame(padded, "y", y_score="p", cluster="id"),
        pickle.loads(pickle.dumps(sum(halves))),
    ]
    for model in models:
        pd.testing.assert_frame_equal(model.intervals(), expected)
    fitted = LogisticRegression().fit(frame[["p"]], truth)
    by_estimator = ConfusionMatrix.from_estimator(fitted, frame[["p"]], truth, cluster=frame.id)
    key = (1, "roc_auc")
    assert by_estimator.intervals().loc[key].tolist() == pytest.approx(expected.loc[key].tolist())


def test_a_pickled_slice_names_no_other_cluster():
    names = ["Ann", "Ann", "Zebedee", "Zebedee"]
    cm = ConfusionMatrix([0, 1, 0, 1], [0, 1, 1, 1], cluster=names)
    assert b"Zebedee" not in pickle.dumps(cm.by(np.array([0, 0, 1, 1]))[0])


@pytest.mark.parametrize(
    ("cluster", "message"),
    [
        ("id", "there is no data"),
        ([1, 1, 2], "cluster"),
        ([1, None, 2, 2], "missing in 1 of the rows"),
        (np.ones((4, 2)), "one column"),
        (pd.MultiIndex.from_product([[1, 2], [1, 2]]), "one column"),
        (pd.Series([1, 1, 2, 2], index=[3, 2, 1, 0]), "index"),
    ],
)
def test_unclear_clusters_are_refused(cluster, message):
    with pytest.raises(ValueError, match=message):
        ConfusionMatrix(pd.Series([0, 1, 0, 1]), [0, 1, 1, 1], cluster=cluster)


def test_clusters_are_never_dropped_in_silence():
    rows = [0, 1, 0, 1], [0, 1, 1, 1]
    clustered, plain = ConfusionMatrix(*rows, cluster=[1, 1, 2, 2]), ConfusionMatrix(*rows)
    with pytest.raises(ValueError, match="Give it to both"):
        clustered + plain
    with pytest.raises(ValueError, match="their clusters differ"):
        clustered.compare(ConfusionMatrix(*rows, cluster=[1, 2, 1, 2]))
    assert clustered.compare(ConfusionMatrix(*rows, cluster=list("bbaa"))).p_value == 1
    assert "Clustered" in repr(clustered.compare(plain))
    with pytest.raises(ValueError, match="does not say which rows belong together"):
        ConfusionMatrix.from_counts([[1, 2], [3, 4]], cluster=[0, 1])
