from decimal import ROUND_CEILING, ROUND_FLOOR, Context

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn import metrics as sk

from cmwidget import ABSTAINED, ConfusionMatrix

from ..samples import fraud, softmax_scores
from ..strategies import PROBABILITIES, QUIET, scored

pytestmark = pytest.mark.filterwarnings(QUIET)


def value(cm, name):
    found = cm.metric(name)
    return found[cm.pos_label] if isinstance(found, pd.Series) else found


def every_model(case, **options):
    """The model at each matrix that some threshold gives, counted without the sorted scores."""
    scores = case.own_scores().astype(float)
    return [case.model(threshold=each, **options) for each in {*scores[~np.isnan(scores)], np.inf}]


@given(scored(), st.data())
def test_finds_the_best_of_every_threshold(case, data):
    is_top = case.pos_label is None
    own = ["coverage", "covered_accuracy"] if is_top else ["f1", "f2", "recall", "precision", "npv"]
    names = st.sampled_from([*own, "mcc", "balanced_accuracy", "macro_f1", "quadratic_kappa"])
    goal, limit = data.draw(names), data.draw(names)
    floor = data.draw(st.sampled_from([-1, 0.2501, 0.5501, 0.9001]))
    allowed = [value(cm, goal) for cm in every_model(case) if value(cm, limit) >= floor]
    cm = case.model()
    if np.isnan(allowed).all():
        with pytest.raises(ValueError, match="No threshold gives"):
            cm.best_threshold(goal, at_least={limit: floor})
        return
    best = cm.at(cm.best_threshold(goal, at_least={limit: floor}))
    assert value(best, goal) == approx(np.nanmax(allowed), abs=1e-12)
    assert value(best, limit) >= floor


@given(scored(PROBABILITIES, widths=(1,)))
def test_no_shorter_decimal_gives_the_same_matrix(case):
    threshold, scores = case.model().best_threshold("accuracy"), case.own_scores()
    digits = len(
        np.format_float_scientific(threshold, trim="-").split("e")[0].replace(".", "").lstrip("-")
    )
    for rounding in (ROUND_FLOOR, ROUND_CEILING) if digits > 1 else ():
        shorter = float(Context(digits - 1, rounding).create_decimal(repr(threshold)))
        assert ((scores >= shorter) != (scores >= threshold)).any()


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("decimals", [2, 15])
def test_many_blocks_equal_scikit_learn(decimals, weighted):
    truth, scores = fraud(500_000, 0.05)
    scores = scores.round(decimals)
    weights = np.random.default_rng(0).random(len(truth)) if weighted else None
    cm = ConfusionMatrix(truth, y_score=scores, sample_weight=weights)
    precision, recall, thresholds = sk.precision_recall_curve(truth, scores, sample_weight=weights)
    curve = cm.curve()
    np.testing.assert_array_equal(curve.threshold, thresholds)
    np.testing.assert_allclose(curve.tp / (curve.tp + curve.fp), precision[:-1], rtol=1e-7)
    best = cm.at(cm.best_threshold()).metrics.loc[1, "f1"]
    assert best == approx(np.nanmax(2 * precision * recall / (precision + recall)), rel=1e-10)
    auc = sk.roc_auc_score(truth, scores, sample_weight=weights)
    average = sk.average_precision_score(truth, scores, sample_weight=weights)
    assert cm.score_metrics.loc[1].tolist() == approx([auc, average], rel=1e-9)


def test_a_budget_of_alerts_never_cuts_inside_a_tie():
    cm = ConfusionMatrix([1, 1, 1, 0, 1, 0], y_score=[0.9, 0.8, 0.6, 0.6, 0.6, 0.1])
    assert cm.best_threshold("recall", at_most={"flagged": 4}) == 0.7


def test_most_coverage_at_a_required_accuracy():
    truth, scores = softmax_scores(3000, 5)
    cm = ConfusionMatrix(truth, y_score=scores)
    best = cm.at(cm.best_threshold(at_least={"covered_accuracy": 0.9}))
    surest_first = (scores.argmax(axis=1) == truth)[np.argsort(-scores.max(axis=1))]
    kept = np.flatnonzero(surest_first.cumsum() / np.arange(1, 3001) >= 0.9)[-1] + 1
    assert best.summary["coverage"] == kept / 3000


def test_an_impossible_goal_says_what_can_be_had():
    cm = ConfusionMatrix([0, 1, 0, 1], y_score=[0.1, 0.2, 0.3, 0.4])
    offer = "the highest recall is 0.5; with recall ≥ 1, the highest precision is 0.6666"
    with pytest.raises(ValueError, match=offer):
        cm.best_threshold(at_least={"recall": 1, "precision": 0.9})


@pytest.mark.parametrize(
    ("message", "goal"),
    [
        ("no costs", {"metric": "cost"}),
        ("neither better nor worse", {"metric": "flagged"}),
        ("needs a limit", {"confidence": 0.95}),
        ("mcc is not one", {"at_least": {"mcc": 0.5}, "confidence": 0.95}),
        ("between 0 and 1", {"at_least": {"recall": 0.5}, "confidence": 95}),
    ],
)
def test_bad_goals(message, goal):
    truth, scores = fraud(50)
    with pytest.raises(ValueError, match=message):
        ConfusionMatrix(truth, y_score=scores).best_threshold(**goal)


@given(scored(widths=(1, 2, 3)).filter(lambda case: case.pos_label is not None))
def test_costs_by_name_and_per_row(case):
    amounts = np.arange(len(case.truth)) * 1.5
    costs = {"fp": 5, "fn": amounts, "tp": -amounts / 3, "tn": -0.25}

    def brute_cost(threshold):
        is_own = case.truth == case.pos_label
        flagged = np.array([each == case.pos_label for each in case.predict(threshold)])
        each = np.where(
            is_own, np.where(flagged, -amounts / 3, amounts), np.where(flagged, 5, -0.25)
        )
        return each.sum() if case.weights is None else each @ case.weights

    cm = case.model(costs=costs)
    thresholds = [each.threshold for each in every_model(case)]
    for model in (cm.at(thresholds[0]), case.model(costs=costs, threshold=thresholds[0])):
        assert model.summary["cost"] == approx(brute_cost(thresholds[0]), abs=1e-9)
    assert brute_cost(cm.best_threshold("cost")) == approx(
        min(map(brute_cost, thresholds)), abs=1e-9
    )


def test_costs_stay_with_their_cells_when_the_positive_class_changes():
    cm = ConfusionMatrix.from_counts([[50, 10], [5, 100]], pos_label=0, costs={"fn": 7, "fp": 1})
    switched = cm.with_pos_label(1)
    assert (switched.summary["cost"], switched.costs) == (75, {"fp": 7, "fn": 1})


def test_a_cost_table_is_read_by_its_labels():
    truth, scores = softmax_scores(classes=3)
    costs = pd.DataFrame(
        [[9, 0, 2, 1], [0, 4, 6, 1], [3, 5, 0, 1]], [0, 2, 1], [2, 0, 1, ABSTAINED]
    )
    cm = ConfusionMatrix(truth, y_score=scores, costs=costs)

    def brute_cost(threshold):
        rows = zip(truth, scores, strict=True)
        return sum(
            costs.at[own, row.argmax() if row.max() >= threshold else ABSTAINED]
            for own, row in rows
        )

    assert cm.at(0.6).summary["cost"] == brute_cost(0.6)
    assert brute_cost(cm.best_threshold("cost")) <= min(map(brute_cost, np.linspace(0, 1, 30)))
    with pytest.raises(ValueError, match="no column for 2"):
        cm.with_costs(costs.iloc[:, 1:])
    with pytest.raises(TypeError, match="DataFrame"):
        cm.with_costs(costs.to_numpy())
