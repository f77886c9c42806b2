import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve

from cmwidget import ConfusionMatrix as CM
from cmwidget import ConfusionMatrixWidget

from ..samples import ANIMALS, animals, fraud, tags

TRUTH, SCORES = fraud(600, 0.2)
KINDS = ["roc", "pr", "calibration", "threshold", "decision"]


def named_animals():
    names, scores = animals(400)
    return names, pd.DataFrame(scores, columns=ANIMALS)


def keys(figure):
    return [text.get_text() for text in figure.axes[0].get_legend().get_texts()]


def line(figure, start):
    (found,) = (each for each in figure.axes[0].lines if each.get_label().startswith(start))
    return found.get_xydata()


def marks(figure):
    points = (each for each in figure.axes[0].lines if each.get_linestyle() == "None")
    return np.vstack([each.get_xydata() for each in points])


def uprights(figure):
    lines = (each.get_xdata() for each in figure.axes[0].lines)
    return [x[0] for x in lines if len(x) == 2 and x[0] == x[1]]


def by_hand(truth, scores, threshold, weights=None):
    gains = np.where(truth, 1, -threshold / (1 - threshold))
    return np.average(gains * (scores >= threshold), weights=weights), np.average(
        gains, weights=weights
    )


@pytest.mark.filterwarnings("ignore")
@given(st.lists(st.tuples(st.booleans(), st.integers(0, 20), st.integers(1, 5)), min_size=1))
def test_net_benefit_is_each_rows_gain_averaged(rows):
    truth, steps, weights = map(np.array, zip(*rows, strict=True))
    cm = CM(truth, y_score=steps / 20, sample_weight=weights, labels=[False, True])
    risks = [0.5, 0, 0.05, 0.35, 0.99]
    wanted = [(risk, *by_hand(truth, steps / 20, risk, weights)) for risk in risks]
    found = cm.decision_curve(risks)
    assert list(found) == ["threshold", "net_benefit", "treat_all"]
    np.testing.assert_allclose(found, wanted, atol=1e-12)


def test_net_benefit_follows_the_prevalence():
    found = CM(TRUTH, y_score=SCORES).with_prevalence(0.02).decision_curve()
    assert found.threshold.tolist() == [step / 100 for step in range(1, 100)]
    for risk, gain, of_all in found.to_numpy():
        recall, fpr = ((SCORES[side == TRUTH] >= risk).mean() for side in (1, 0))
        odds = risk / (1 - risk)
        assert (gain, of_all) == pytest.approx(
            (0.02 * recall - 0.98 * fpr * odds, 0.02 - 0.98 * odds)
        )


def test_net_benefit_of_one_class_of_one_label_and_on_an_engine():
    names, many = named_animals()
    found = CM(names, y_score=many).decision_curve(0.2, label="dog")
    assert tuple(found.iloc[0, 1:]) == pytest.approx(by_hand(names == "dog", many["dog"], 0.2))
    labels, chances = tags(200)
    found = CM(labels, y_score=chances).decision_curve(0.2, label="news")
    pd.testing.assert_frame_equal(
        found, CM(labels, y_score=chances).binary("news").decision_curve(0.2)
    )
    frame = pytest.importorskip("polars").LazyFrame({"y": TRUTH, "p": SCORES})
    risks = [0.1, 0.123456789, 0.5]
    found = CM.from_frame(frame, "y", y_score="p").decision_curve(risks)
    np.testing.assert_allclose(found.iloc[:, 1:], [by_hand(TRUTH, SCORES, risk) for risk in risks])


def test_roc_and_precision_recall_are_scikit_learns():
    cm = CM(TRUTH, y_score=SCORES, threshold=0.3)
    roc, flagged = cm.to_figure(kind="roc"), SCORES >= 0.3
    fpr, tpr, _ = sk.roc_curve(TRUTH, SCORES, drop_intermediate=False)
    np.testing.assert_allclose(np.unique(line(roc, "AUC"), axis=0), np.c_[fpr, tpr])
    assert keys(roc) == [f"AUC {sk.roc_auc_score(TRUTH, SCORES):.3f}", "Threshold 0.3", "Chance"]
    np.testing.assert_allclose(
        marks(roc), [[flagged[TRUTH == 0].mean(), flagged[TRUTH == 1].mean()]]
    )
    pr = cm.to_figure(kind="pr")
    recall, precision = line(pr, "AP").T
    assert -np.diff(recall) @ precision[:-1] == pytest.approx(
        sk.average_precision_score(TRUTH, SCORES)
    )
    wanted = [[sk.recall_score(TRUTH, flagged), sk.precision_score(TRUTH, flagged)]]
    np.testing.assert_allclose(marks(pr), wanted)


def test_the_curves_over_the_threshold():
    cm = CM(TRUTH, y_score=SCORES, threshold=0.3, costs={"fp": 1, "fn": 7})
    figures = {
        kind: cm.to_figure(kind=kind) for kind in ("threshold", "decision", "cost", "calibration")
    }
    assert all(uprights(figure) == [0.3] for figure in figures.values())
    for at, f1 in line(figures["threshold"], "F1")[::97]:
        assert f1 == pytest.approx(sk.f1_score(TRUTH, at <= SCORES))
    for at, cost in line(figures["cost"], "Model")[::97]:
        assert cost == (sk.confusion_matrix(TRUTH, at <= SCORES) * [[0, 1], [7, 0]]).sum()
    for name, place in (("Model", 0), ("Treat all", 1)):
        for at, gain in line(figures["decision"], name)[1:-5:37]:
            assert gain == pytest.approx(by_hand(TRUTH, SCORES, at)[place])
    assert not line(figures["decision"], "Treat none")[:, 1].any()
    share, score = calibration_curve(TRUTH, SCORES, n_bins=10)
    np.testing.assert_allclose(line(figures["calibration"], "Brier"), np.c_[score, share])


def test_a_decision_curve_ends_soon_after_the_model_does_harm():
    figure = (
        CM(TRUTH, y_score=SCORES**0.2, threshold=0.02)
        .with_prevalence(0.02)
        .to_figure(kind="decision")
    )
    risks, gains = line(figure, "Model").T
    assert risks[gains < 0].min() < figure.axes[0].get_xlim()[1] < 0.2


def test_both_ends_of_a_band_are_marked():
    cm = CM(TRUTH, y_score=SCORES).at((0.2, 0.7))
    assert uprights(cm.to_figure(kind="threshold")) == [0.2, 0.7]
    recalls = [(SCORES[TRUTH == 1] >= end).mean() for end in (0.2, 0.7)]
    assert marks(cm.to_figure(kind="roc"))[:, 1].tolist() == recalls


def test_several_classes():
    names, many = named_animals()
    cm = CM(names, y_score=many)
    wanted = [f"{name} (AUC {sk.roc_auc_score(names == name, many[name]):.3f})" for name in ANIMALS]
    assert keys(cm.to_figure(kind="roc"))[: len(ANIMALS)] == wanted
    assert cm.to_figure(kind="pr", label="dog").axes[0].get_title("left") == "dog against the rest"
    # With thresholds by class the model is at no point of the curve of one threshold for all.
    figure = cm.at({"dog": 0.9}).to_figure(kind="coverage")
    is_kept = (many.idxmax(axis=1) != "dog") | (many["dog"] >= 0.9)
    right = (many.idxmax(axis=1) == names)[is_kept].mean()
    np.testing.assert_allclose(marks(figure), [[is_kept.mean(), right]])
    assert "dog at 0.9" in figure.axes[0].get_title("left")


@pytest.mark.parametrize("kind", KINDS)
def test_models_overlay_in_a_widget_and_on_the_callers_axes(kind):
    scores = {"_old $x$": SCORES, "new": SCORES**2}
    w = ConfusionMatrixWidget(TRUTH, y_score=scores, threshold={"_old $x$": 0.3, "new": 0.1})
    figure = Figure()
    ax = figure.add_subplot()
    for name, threshold in (("_old $x$", 0.3), ("new", 0.1)):
        assert (
            CM(TRUTH, y_score=scores[name]).at(threshold).to_figure(ax, kind=kind, name=name)
            is figure
        )
    assert keys(figure) == keys(w.to_figure(kind=kind))
    assert sum(key.startswith("_old $x$") and "threshold 0.3" in key for key in keys(figure)) == 1
    assert sum(key.startswith("new") and "threshold 0.1" in key for key in keys(figure)) == 1
    assert not any(text.get_parse_math() for text in ax.get_legend().get_texts())
    figure.savefig(io.BytesIO(), format="svg")
    w.close()


def test_a_model_without_scores_is_a_point_among_the_curves():
    w = ConfusionMatrixWidget(TRUTH, {"rule": SCORES > 0.8}, y_score={"model": SCORES})
    figure = w.to_figure(kind="roc")
    assert [(SCORES[side == TRUTH] > 0.8).mean() for side in (0, 1)] in marks(figure).tolist()
    assert keys(figure)[0].startswith("rule")
    w.close()


def test_what_curves_share_is_in_the_caption_and_the_rest_in_the_legend():
    slices = CM(TRUTH, y_score=SCORES, data={"site": np.arange(600) % 2}).by("site")
    ax = slices[0].to_figure(kind="roc").axes[0]
    assert ax.get_title("left") == "Only site: 0 · Positive class: 1"
    slices[1].to_figure(ax, kind="roc")
    assert ax.get_title("left") == "Positive class: 1"
    assert [key[:7] for key in keys(ax.figure)[:2]] == ["site: 0", "site: 1"]


def test_no_step_of_a_curve_shows_one_rows_weight_or_amount():
    amounts = np.random.default_rng(1).uniform(1, 99, 600)
    weighted = line(CM(TRUTH, y_score=SCORES, sample_weight=amounts).to_figure(kind="roc"), "AUC")
    steps = -np.diff(weighted[:, 1]) * amounts[TRUTH == 1].sum()
    priced = CM(TRUTH, y_score=SCORES, costs={"fn": amounts}).to_figure(kind="cost")
    for shown in (steps, np.diff(line(priced, "Model")[:, 1])):
        assert np.count_nonzero(shown) > 10
        assert not np.isclose(shown[:, None], amounts, rtol=1e-9).any()


TWO = CM(["a", "b"], y_score=pd.DataFrame({"a": [0.8, 0.3], "b": [0.2, 0.7]}))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: TWO.to_figure("roc"), "Pass kind='roc'"),
        (lambda: TWO.to_figure(kind="rock"), "Did you mean 'roc'"),
        (lambda: TWO.to_figure(kind="cost"), "no costs"),
        (lambda: TWO.to_figure(kind="coverage"), "top score"),
        (lambda: TWO.to_figure(kind="decision"), "pos_label"),
        (TWO.decision_curve, "pos_label"),
        (lambda: TWO.decision_curve([5, 10], label="a"), "from 0 to 1"),
        (lambda: CM([0, 1], [0, 1]).to_figure(kind="roc"), "no scores"),
        (lambda: CM([0, 1], y_score=[-2, 3]).decision_curve(), "from_logits"),
        (lambda: CM([0, 1], y_score=[-2, 3]).to_figure(kind="calibration"), "probabilities"),
        (lambda: CM(range(3), y_score=np.eye(3) * 0.7 + 0.1).decision_curve(), "Pass label"),
        (
            lambda: CM(range(30), y_score=np.eye(30) * 0.7 + 0.01).to_figure(kind="roc"),
            "Pass label",
        ),
    ],
)
def test_refusals(call, words):
    with pytest.raises((ValueError, TypeError), match=words):
        call()


def test_the_model_makes_the_widgets_page_without_the_widget_libraries(tmp_path):
    script = (
        "import sys; from cmwidget import ConfusionMatrix\n"
        "assert not [name for name in sys.modules if '_widget' in name or 'matplotlib' in name]\n"
        "ConfusionMatrix([0, 1, 1], y_score=[0.2, 0.4, 0.9]).to_html(sys.argv[1])\n"
        "assert not {'anywidget', 'ipywidgets', 'IPython', 'traitlets'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "page.html"], check=True)
    w = ConfusionMatrixWidget([0, 1, 1], y_score=[0.2, 0.4, 0.9])
    assert w.to_html() == (tmp_path / "page.html").read_text("utf-8")
    w.close()
