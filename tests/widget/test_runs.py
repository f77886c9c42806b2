"""Runs on different rows, folds and periods in the widget."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, confusion_matrix, recall_score
from sklearn.naive_bayes import GaussianNB

from cmwidget import ConfusionMatrix, leaderboard
from cmwidget import ConfusionMatrixWidget as W

from ..model.test_folds import X, validated, y
from ..samples import ANIMALS, animals, fraud
from .wire import Browser, Stops, saved_in

TRUTH, SCORES = fraud(1500, 0.3)
DATA = pd.DataFrame(
    {
        "day": pd.Timestamp("2024-01-01")
        + pd.to_timedelta(np.arange(1500) % 100 // 50 * 70 + np.arange(1500) % 50, "D"),
        "amount": np.arange(1500) + 0.25,
        "shop": np.where(np.arange(1500) < 100, "early", "other"),
    }
)
PARTS = {"validation": slice(900), "test": slice(900, None)}


def part(name, scale=1, **options):
    rows = PARTS[name]
    return ConfusionMatrix(TRUTH[rows], y_score=scale * SCORES[rows], data=DATA[rows], **options)


def both(**options):
    return {name: part(name, **options) for name in PARTS}


def thresholds(w):
    return [run.whole.threshold for run in w._view.runs.values()]


def test_a_threshold_found_on_one_run_is_read_on_the_other():
    w = W(both())
    browser = Browser(w)
    browser.set(threshold=0.3)
    browser.set(model_name=1)
    assert (
        w.matrix.to_numpy().tolist() == confusion_matrix(TRUTH[900:], SCORES[900:] >= 0.3).tolist()
    )
    w.threshold = (0.2, 0.6)
    assert thresholds(w) == [(0.2, 0.6)] * 2
    browser.set(same_threshold=[])
    w.threshold = 0.4
    assert thresholds(w) == [(0.2, 0.6), 0.4]
    w.same_threshold = ["validation", "test"]
    assert thresholds(w) == [0.4, 0.4]


def test_who_shares():
    one, other = both().values()
    rival = ConfusionMatrix(TRUTH[:900], y_score=SCORES[:900] ** 2)
    assert thresholds(W({"a": one.at(0.3), "b": other})) == [0.3, 0.3]
    assert thresholds(W(both(), threshold={"validation": 0.3})) == [0.3, 0.3]
    for w in (W({"a": one, "b": other.at(0.4)}), W(both(), threshold={"test": 0.4})):
        w.threshold = 0.2
        assert thresholds(w) == [0.2, 0.4]
    assert W({"a": one, "b": rival, "c": other}).same_threshold == []
    assert W({"a": one, "b": rival}, paired=False).same_threshold == ["a", "b"]
    w = W({"a": one, "b": part("test", 100)})
    with pytest.raises(ValueError, match="scores of another kind"):
        w.same_threshold = ["a", "b"]


def test_a_starting_point_is_shared_and_opens_afresh():
    w = W(both(scale=100))
    assert thresholds(w) == [part("validation", 100).threshold] * 2
    w.update(both(scale=7))
    assert thresholds(w) == [part("validation", 7).threshold] * 2


def test_classes_may_differ_and_own_thresholds_are_shared():
    names, scores = animals(400)
    scores = pd.DataFrame(scores, columns=ANIMALS)
    kept = names[200:] != "cat"
    test = ConfusionMatrix(names[200:][kept], y_score=scores[200:][kept].drop(columns="cat"))
    w = W({"test": test, "validation": ConfusionMatrix(names[:200], y_score=scores[:200])})
    assert w.metrics.support["cat"] == 0
    assert w.summary.macro_f1 == test.summary.macro_f1
    w.thresholds = {"cat": 0.9, "ant": 0.6}
    w.model_name = "validation"
    assert w.thresholds == {"cat": 0.9, "ant": 0.6}


def test_the_view_says_whether_the_goal_holds():
    w = W(both())
    browser = Browser(w)
    browser.ask("search", metric="precision", limits={"at_least": {"recall": 0.9}}, confident=False)
    assert w.goal == {"at_least": {"recall": 0.9}}
    recall = recall_score(TRUTH[900:], SCORES[900:] >= w.threshold)
    for limit, state in {recall: "holds", recall + 0.005: "near", 0.999: "fails"}.items():
        w.goal = {"at_least": {"sensitivity": limit}}
        verdict = browser.ask("goal")["runs"][1]
        assert verdict["state"] == state
        assert verdict["figures"].startswith(f"Recall {recall:.3f}")
        assert w.verdicts.loc["test"].iloc[0][["value", "holds"]].tolist() == [
            recall,
            state == "holds",
        ]
    w.goal = {"at_least": {"recall": round(recall, 3)}}
    assert float(browser.ask("goal")["runs"][1]["figures"].split()[1]) != round(recall, 3)
    # Fewer rows flag fewer, which is no success.
    flagged = (SCORES[900:] >= w.threshold).sum()
    w.goal = {"at_most": {"flagged": flagged + 1}}
    assert browser.ask("goal")["runs"][1]["state"] == "fails"
    assert "missed" in w.to_figure(kind="runs").axes[0].get_title("left")
    with pytest.raises(ValueError, match="Write 80% as"):
        w.goal = {"at_least": {"recall": 80}}
    with pytest.raises(ValueError, match="Pass limits such as"):
        w.goal = {"recall": 0.9}


def test_a_comparison_with_other_rows_is_in_rates():
    w = W(both(), model_name="test", compare_to="validation")
    browser = Browser(w)
    assert w.normalize == "true"
    assert "900 rows and the other 600" in browser.state["_state"]["apart"]
    assert browser.rows()["before"] is None
    expected = part("validation").compare(part("test")).intervals().loc[(1, "recall")]
    assert browser.ask("differences")["recall"]["p"] == pytest.approx(expected.p_value)
    ((other,),) = [browser.ask("following")]
    stops = Stops(other["stops"], 2)
    at = stops.thresholds[300]
    assert stops.matrix(300) == confusion_matrix(TRUTH[:900], SCORES[:900] >= at).tolist()
    w.compare_to = None
    assert w.normalize is None


def test_what_belongs_to_one_runs_rows_stays_there():
    w = W(both(costs={"fn": "amount"}), images=np.zeros((900, 2, 2)))
    browser = Browser(w)
    browser.ask("set_cost", outcome="fp", cost=2)
    assert w.leaderboard.cost["test"] == part("test", costs={"fn": "amount", "fp": 2}).summary.cost
    w.selected_slice = ("shop", "early")
    assert w.leaderboard.n.fillna(0).tolist() == [100, 0]
    assert browser.ask("leaderboard", metric=None)["places"] == [0]
    with pytest.raises(ValueError, match="'test' has no rows in the slice shop: early"):
        w.compare_to = "test"
    assert browser.rows()["images"]
    w.model_name = "test"
    assert (w.selected_slice, browser.rows()["images"]) == (None, None)
    with pytest.raises(ValueError, match="'validation' is on other rows"):
        w.costs = {"fp": np.ones(600)}


def test_a_bin_of_one_run_is_a_range_of_the_other():
    data = {"size": np.arange(1500) % 700 + 0.5}
    whole = ConfusionMatrix(TRUTH, y_score=SCORES, data=data)
    w = W({str(name): own for name, own in whole.by(np.arange(1500) < 900).items()})
    Browser(w).set(selected_slice=[0, 1])
    inside = np.array([size in w.selected_slice[1] for size in data["size"]])
    assert w.leaderboard.n.tolist() == [inside[900:].sum(), inside[:900].sum()]


def test_code_restores_who_shares():
    w, again = W(both(), same_threshold=[], model_name="test", compare_to="validation"), W(both())
    w.threshold = 0.3
    exec(Browser(w).ask("code")["view"], {"w": again})
    assert thresholds(again) == [0.5, 0.3]


def test_the_leaderboard_is_that_of_the_models():
    random = np.random.default_rng(0)
    scores = {f"m{at}": TRUTH * at / 4 + random.normal(size=1500) for at in range(12)}
    w = W(TRUTH, y_score=scores)
    models = {name: ConfusionMatrix(TRUTH, y_score=each) for name, each in scores.items()}
    pd.testing.assert_frame_equal(w.leaderboard, leaderboard(models))
    shown, expected = (
        Browser(w).ask("leaderboard", metric="roc_auc"),
        leaderboard(models, "roc_auc"),
    )
    assert [f"m{at}" for at in shown["order"]] == list(expected.index)
    assert shown["likeBest"] == expected.like_best[list(scores)].tolist()
    w.runs_metric = "roc_auc"
    pd.testing.assert_frame_equal(w.leaderboard, expected.loc[list(scores)])
    precisions = [average_precision_score(TRUTH, each) for each in scores.values()]
    ranked = leaderboard(models, "average_precision").average_precision
    assert ranked.tolist() == pytest.approx(sorted(precisions, reverse=True))
    assert 1 <= sum(shown["likeBest"]) < 6


def test_a_click_opens_a_period():
    w = W(TRUTH, y_score=SCORES, data=DATA)
    browser = Browser(w)
    weeks = browser.ask("points", by=0, metric="recall")
    assert (weeks["every"], weeks["values"][8], weeks["counts"][8]) == ("W", "NaN", 0)
    for place in (8, 2):
        browser.ask("open_point", name=weeks["names"][place])
        assert browser.ask("points", by=0, metric=None)["opened"] == place
    rows = DATA.day.between("2024-01-15", "2024-01-21").to_numpy()
    assert w.selected_slice == ("day", pd.Period("2024-01-15", "W"))
    assert w.metrics.recall[1] == recall_score(TRUTH[rows], SCORES[rows] >= 0.5)
    assert weeks["values"][2] == round(w.metrics.recall[1], 3)
    again = W(TRUTH, y_score=SCORES, data=DATA)
    exec(browser.ask("code")["view"], {"w": again})
    assert again.matrix.equals(w.matrix)


def test_folds_open_on_their_spread():
    results = validated(GaussianNB(), X, y)
    w = W.from_cv_results({"a": results, "b": results}, X, y, runs_metric="accuracy")
    assert (w.tab, w.runs_by) == ("runs", "fold")
    scores = results["test_score"]
    folds = Browser(w).ask("points", by=1, metric="accuracy")
    assert folds["spread"] == [round(scores.mean(), 3), round(scores.std(ddof=1), 3)]
    assert w.to_figure(kind="runs").axes[0].lines[0].get_ydata() == pytest.approx(scores)


def test_folds_have_the_metrics_of_their_scores():
    results = validated(GaussianNB(), X, y, scoring=["roc_auc", "neg_log_loss"])
    w, aucs = W.from_cv_results(results, X, y, runs_metric="roc_auc"), results["test_roc_auc"]
    assert w.to_figure(kind="folds").axes[0].lines[0].get_ydata() == pytest.approx(aucs)
    assert w.model.by("fold").score_summary.macro_roc_auc.tolist() == pytest.approx(aucs)
    losses = Browser(w).ask("points", by=0, metric="log_loss")["values"]
    assert losses == (-results["test_neg_log_loss"]).round(3).tolist()


def test_a_page_has_dates_only_if_they_were_asked_for(tmp_path):
    path, w = tmp_path / "page.html", W(TRUTH, y_score=SCORES, data=DATA, sample_weight=DATA.amount)
    w.to_html(path)
    assert "2024" not in str(saved_in(path))
    w.every = "M"
    w.to_html(path)
    months = [each["answer"] for each in saved_in(path)["answers"] if each["ask"] == "points"]
    assert (months[0]["names"][0], months[0]["counts"]) == ("2024-01", None)


def test_figures_hold_the_numbers():
    w = W(both(), compare_to="test", every="M", runs_metric="recall")
    recalls = sorted((each.metrics.recall[1] for each in both().values()), reverse=True)
    assert w.to_figure(kind="runs").axes[0].lines[1].get_xdata() == pytest.approx(recalls)
    months = part("validation").by("day", every="M").summary.recall
    assert w.to_figure(kind="time").axes[0].lines[0].get_ydata() == pytest.approx(months.tolist())
    weeks = part("test").by("day", every="W").summary.f1.tolist()
    drawn = part("test").to_figure(kind="time").axes[0].lines[0].get_ydata()
    assert drawn == pytest.approx(weeks, nan_ok=True)
    names = w.to_figure(kind="differences").axes[0].get_yticklabels()
    assert names[-1].get_text() == "ROC AUC of class 1"
    with pytest.raises(ValueError, match="There are no steps"):
        w.to_figure(kind="steps")
