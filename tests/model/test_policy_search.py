"""`best_band` and `best_thresholds`, against trying every candidate."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import precision_recall_curve

from cmwidget import ConfusionMatrix as CM
from cmwidget import samples
from cmwidget._count import walk

from ..brute import band_figures, best_band
from ..strategies import PROBABILITIES, QUIET, column, scored, weights_for

pytestmark = pytest.mark.filterwarnings(QUIET)

COSTS = {"fp": 3, "fn": 7, "tp": -1, "abstained": 1}
FLOORS = st.sampled_from([0.3, 0.5, 0.75, 0.9, 1.0])
LIMITS = st.fixed_dictionaries(
    {},
    optional={
        "precision": FLOORS | st.dictionaries(st.integers(0, 1), FLOORS),
        "recall": st.dictionaries(st.integers(0, 1), FLOORS, max_size=1),
        "covered_accuracy": FLOORS,
        "coverage": FLOORS,
    },
)
GOALS = st.sampled_from(["coverage", "cost", "accuracy", "covered_accuracy", "recall", "f1"])


@st.composite
def binary(draw):
    length = draw(st.integers(2, 14))
    scores = draw(column(PROBABILITIES | st.just(np.nan), length))
    return draw(column(st.integers(0, 1), length)), scores, draw(weights_for(length))


def check_band(model, rows, metric, at_least, at_most):
    wanted = best_band(*rows, COSTS, metric, at_least, at_most)
    if wanted is None:
        with pytest.raises(ValueError, match=r"No band gives|undefined at every"):
            model.best_band(metric, at_least=at_least, at_most=at_most)
        return
    low, high = model.best_band(metric, at_least=at_least, at_most=at_most)
    found = best_band(*rows, COSTS, metric, at_least, at_most, among=([low], [high]))
    assert found == pytest.approx(wanted, abs=1e-8)
    assert model.at((low, high)).metric("cost") == pytest.approx(
        band_figures(*rows, COSTS, np.array([low]), np.array([high]))["cost"].item()
    )


@settings(max_examples=200)
@given(binary(), GOALS, LIMITS, st.sampled_from([{}, {"abstained": 2}, {"cost": 6}]))
def test_the_best_band_is_the_best_of_all_pairs(rows, metric, at_least, at_most):
    truth, scores, weights = rows
    model = CM(truth, y_score=scores, sample_weight=weights, labels=[0, 1], costs=COSTS)
    check_band(model, rows, metric, at_least, at_most)


@pytest.mark.parametrize(
    ("metric", "at_least", "at_most"),
    [
        ("coverage", {"precision": {0: 0.97, 1: 0.9}}, {}),
        ("coverage", {"precision": 0.6}, {}),
        ("coverage", {"covered_accuracy": 0.95}, {}),
        ("cost", {}, {}),
        ("cost", {}, {"abstained": 900}),
        ("covered_accuracy", {"coverage": 0.7}, {}),
        ("recall", {"precision": 0.9}, {"abstained": 5000}),
        ("coverage", {"recall": 0.95}, {}),
    ],
)
def test_skipping_blocks_of_scores_loses_no_band(metric, at_least, at_most, monkeypatch):
    monkeypatch.setattr(walk, "_BLOCK_ROWS", 2000)
    random = np.random.default_rng(1)
    truth = (random.random(30_000) < 0.3).astype(int)
    scores = (random.normal(size=len(truth)) + 2 * truth).round(2)
    model = CM(truth, y_score=scores, costs=COSTS)
    check_band(model, (truth, scores, None), metric, at_least, at_most)


@pytest.mark.parametrize("metric", ["f1", "mcc", "youden_j", "cost"])
def test_skipping_blocks_of_scores_loses_no_threshold(metric, monkeypatch):
    rows = samples.fraud(40_000)
    model = CM(rows.label, y_score=rows.score, pos_label="fraud", costs={"fp": 1, "fn": 9})
    whole = model.best_threshold(metric, at_least={"recall": 0.7, "accuracy": 0.5})
    monkeypatch.setattr(walk, "_BLOCK_ROWS", 2000)
    assert model.best_threshold(metric, at_least={"recall": 0.7, "accuracy": 0.5}) == whole


def test_of_bands_that_cover_all_rows_the_most_accurate_is_taken():
    rows = samples.fraud(3000)
    model = CM(rows.label, y_score=rows.score, pos_label="fraud")
    low, high = model.best_band(at_least={"precision": 0.3})
    assert low == high
    assert model.at(low).metric("accuracy") == model.at(model.best_threshold("accuracy")).metric(
        "accuracy"
    )


def test_a_bands_floors_are_met_by_the_bounds_of_their_intervals():
    rows = samples.fraud(1200)
    truth, scores = (rows.label == "fraud").to_numpy(), rows.score.to_numpy()

    def lower(hits):
        return binomtest(int(hits.sum()), len(hits)).proportion_ci(0.9, "wilson").low

    steps = np.sort(scores)
    low = max(each for each in steps[1:] if lower(~truth[scores < each]) >= 0.99)
    high = min(each for each in steps[-200:] if lower(truth[scores >= each]) >= 0.6)
    floors = {"precision": {False: 0.99, True: 0.6}}
    band = CM(truth, y_score=scores).best_band(at_least=floors, confidence=0.9)
    assert [steps[steps.searchsorted(end)] for end in band] == [low, high]


def test_clusters_widen_a_band_that_asks_for_confidence():
    rows = samples.fraud(3000)
    rows = rows.loc[rows.index.repeat(5)]
    goal = {"at_least": {"precision": {"ok": 0.995, "fraud": 0.7}}, "confidence": 0.95}
    alone, together = (
        CM(rows.label, y_score=rows.score, pos_label="fraud", cluster=cluster).best_band(**goal)
        for cluster in (None, rows.index.to_numpy())
    )
    assert together[0] < alone[0] < alone[1] < together[1]


def test_an_impossible_band_says_what_can_be_had():
    rows = samples.fraud(3000)
    model = CM(rows.label, y_score=rows.score, pos_label="fraud")
    with pytest.raises(ValueError, match="No band gives") as refusal:
        model.best_band(at_least={"recall": 0.99})
    offered = float(re.search(r"highest recall of ok is ([\d.]*\d)", str(refusal.value))[1])
    model.best_band(at_least={"recall": {"fraud": 0.99, "ok": offered}})
    with pytest.raises(ValueError, match="No band gives"):
        model.best_band(at_least={"recall": {"fraud": 0.99, "ok": offered + 1e-4}})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"metric": "mcc"}, "cannot be searched for mcc"),
        ({"metric": "cost"}, "price of a review"),
        ({"at_least": {"covered_accuracy": 0.9}, "confidence": 0.9}, "limits on each class"),
        ({"at_least": {"precision": {"cow": 0.9}}}, "cow"),
    ],
)
def test_a_band_refuses_what_it_cannot_search(arguments, message):
    with pytest.raises(ValueError, match=message):
        CM([0, 1], y_score=[0.2, 0.7], costs={"fn": 1}).best_band(**arguments)


@settings(max_examples=100)
@given(
    scored(widths=(3, 4)),
    st.sampled_from(["f1", "recall", "youden_j"]),
    st.sampled_from([None, 0.5, 1.0]),
)
def test_each_class_gets_its_best_threshold(case, metric, floor):
    case.pos_label = None
    model, limits = case.model(), {} if floor is None else {"precision": floor}
    found = model.best_thresholds(metric, at_least=limits, otherwise=-7.0)
    steps = {
        *np.nan_to_num(case.own_scores(), nan=np.inf, posinf=np.inf, neginf=-np.inf).tolist(),
        np.inf,
    }
    tried = [model.at(step).metrics for step in steps]
    reached = model.at(found).metrics
    for label in model.labels:
        values = [
            own.loc[label, metric]
            for own in tried
            if floor is None or own.loc[label, "precision"] >= floor - 1e-12
        ]
        if np.isnan(values).all():
            assert found[label] == -7
        else:
            assert reached.loc[label, metric] == pytest.approx(np.nanmax(values), abs=1e-9)
            assert floor is None or reached.loc[label, "precision"] >= floor - 1e-12


@pytest.mark.parametrize("weighted", [False, True])
def test_each_label_gets_scikit_learns_best_threshold(weighted):
    rows = samples.tags(1500)
    weights = np.random.default_rng(0).random(len(rows)) if weighted else None
    model = CM(rows.tags, y_score=rows[samples.TOPICS].round(3), sample_weight=weights)
    floors = dict(zip(samples.TOPICS, [0.9, 0.8, 0.7, 0.95], strict=True))
    reached = model.at(model.best_thresholds("recall", at_least={"precision": floors})).metrics
    for label, floor in floors.items():
        truth = [label in own for own in rows.tags]
        precision, recall, _ = precision_recall_curve(
            truth, rows[label].round(3), sample_weight=weights
        )
        assert reached.recall[label] == pytest.approx(recall[precision >= floor].max())
        assert reached.precision[label] >= floor


@pytest.mark.parametrize("change", ["none", "weights", "clusters", "prevalence"])
def test_each_class_meets_its_floor_by_the_bound_that_intervals_give(change):
    rows = samples.animals(900)
    options = {
        "weights": {"sample_weight": np.random.default_rng(0).uniform(0.5, 2, len(rows))},
        "clusters": {"cluster": np.arange(len(rows)) // 6},
    }.get(change, {})
    model = CM(rows.label, y_score=rows[samples.ANIMALS], **options)
    if change == "prevalence":
        model = model.with_prevalence(
            dict(zip(samples.ANIMALS, [0.1, 0.1, 0.2, 0.2, 0.2, 0.2], strict=True))
        )
    found = model.best_thresholds("coverage", at_least={"precision": 0.72}, confidence=0.9)
    tops = rows[samples.ANIMALS].max(axis=1)
    for label, threshold in found.items():
        failing = tops[(rows.predicted == label) & (tops < threshold)].nlargest(3)
        lows = [
            model.at({label: each}).intervals(0.9, metrics="precision").low[label, "precision"]
            for each in (threshold, *failing)
        ]
        assert lows[0] >= 0.72 > max(lows[1:], default=0)
    assert max(found.values()) > 0.5


def test_classes_that_cannot_meet_the_goal_are_named():
    rows = samples.animals()
    model = CM(rows.label, y_score=rows[samples.ANIMALS])
    limits = {"precision": 0.9, "recall": 0.6}
    with pytest.raises(ValueError, match=r"2 of 6 classes: \['hawk', 'wolf'\]. For 'hawk', with"):
        model.best_thresholds(at_least=limits)
    reached = model.at(model.best_thresholds(at_least=limits, otherwise=np.inf)).metrics
    assert reached.flagged[["hawk", "wolf"]].tolist() == [0, 0]
    assert (reached.drop(["hawk", "wolf"])[[*limits]] >= [*limits.values()]).all(axis=None)
    with pytest.raises(ValueError, match="all classes together"):
        model.best_thresholds(at_least={"covered_accuracy": 0.9})


def test_limits_in_the_wrong_unit_and_rows_without_a_score_are_named():
    rows = samples.fraud(1000)
    model = CM(rows.label, y_score=rows.score.where(rows.index >= 30), pos_label="fraud")
    for limits, message in [
        ({"at_most": {"abstained": 0.02}}, "pass 20"),
        ({"at_least": {"precision": 90}}, "Did you mean 0.9"),
        ({"at_most": {"abstained": 10}}, "no score always abstain, and come to 30"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.best_band(**limits)
