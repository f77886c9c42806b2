"""`suspects`, on planted noise and on labels that people have checked."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pytest import approx
from sklearn.metrics import average_precision_score

from cmwidget import ABSTAINED, samples
from cmwidget import ConfusionMatrix as CM
from cmwidget._sources.paging import stable_order

from ..noise_trials import NOISES, as_ranking, calibrated, digits

UNIFORM, PAIRED, _ = NOISES.values()


def precision(truth, given_labels, rows):
    return average_precision_score(truth != given_labels, as_ranking(rows, len(truth)))


def test_every_disagreement_is_listed_on_the_callers_index():
    frame = samples.animals().set_axis([f"photo {each}" for each in range(3000)])
    found = CM.from_frame(frame, "label", y_score=samples.ANIMALS).suspects()
    assert set(found.index) == set(frame.index[frame.label != frame.predicted])
    assert found.actual.tolist() == frame.label[found.index].tolist()
    assert (found.actual != found.suggested).all()
    assert found.chance.is_monotonic_decreasing
    assert found.attrs["estimate"] == approx(found.chance.sum())
    assert "held-out" in repr(found)


@pytest.mark.parametrize("rows", [8000, 60_000])
def test_the_chances_are_those_of_bayes_rule(rows):
    truth, labels, scores = calibrated(UNIFORM, rows)
    found = CM(labels, y_score=scores).suspects()
    own = scores[found.index, labels[found.index]]
    assert np.abs(found.chance - (1 - own) / (1 - own + own * 0.9 / 0.025)).mean() < 0.03
    assert found.attrs["estimate"] == approx((truth != labels)[found.index].sum(), rel=0.08)


def test_clean_labels_are_not_blamed_for_the_models_errors():
    _, labels, scores = calibrated(lambda truth: truth)
    found = CM(labels, y_score=scores).suspects()
    assert found.attrs["estimate"] < 0.03 * len(found)


def test_a_habit_of_the_labeller_is_learnt():
    truth, labels, scores = calibrated(PAIRED)
    found = CM(labels, y_score=scores).suspects()
    by_own_score = np.argsort(scores[np.arange(len(labels)), labels])
    assert precision(truth, labels, found.index) > precision(truth, labels, by_own_score) + 0.01
    wrong = found[(truth != labels)[found.index]]
    assert (wrong.suggested == truth[wrong.index]).mean() > 0.98


@pytest.mark.parametrize("scored", [calibrated, digits])
@pytest.mark.parametrize("kind", NOISES)
def test_it_beats_cleanlab_on_planted_noise(scored, kind):
    peer = pytest.importorskip("cleanlab.filter").find_label_issues
    truth, labels, scores = scored(NOISES[kind])
    ours = precision(truth, labels, CM(labels, y_score=scores).suspects().index)
    for order in ("self_confidence", "normalized_margin"):
        theirs = peer(labels, scores, return_indices_ranked_by=order, n_jobs=1)
        assert ours > precision(truth, labels, theirs)


@pytest.mark.parametrize(("name", "by_cleanlab"), [("cifar10", 45), ("cifar100", 65)])
def test_errors_that_people_confirmed(reference, name, by_cleanlab):
    frame, checks = reference(name), reference("label_checks")
    confirmed = checks.row[(checks.dataset == name) & (checks.votes_for_given < 3)]
    found = CM(frame.y_true, y_score=frame.filter(like="p_").to_numpy()).suspects()
    assert found.index[:200].isin(confirmed).sum() >= by_cleanlab - 3


FORMS = {
    "logits": lambda p: {"y_score": np.log(p) + np.arange(len(p))[:, None] % 3},
    "from logits": lambda p: {"y_score": np.log(p), "from_logits": True},
    "percent": lambda p: {"y_score": 100 * p},
    "overconfident": lambda p: {"y_score": p**3 / (p**3).sum(axis=1, keepdims=True)},
    "rounded": lambda p: {"y_score": p.round(3).astype(np.float16)},
    "reversed": lambda p: {"y_score": p[:, ::-1], "score_labels": [*range(p.shape[1])][::-1]},
    "confidence": lambda p: {"y_pred": p.argmax(axis=1), "y_score": p.max(axis=1)},
}
LONE = {
    "probability": lambda p: {"y_score": p[:, 1]},
    "margin": lambda p: {"y_score": 40 * np.log(p[:, 1] / p[:, 0])},
    "of the first class": lambda p: {"y_score": p[:, 0], "pos_label": 0},
}


@pytest.mark.parametrize(
    ("size", "form"), [*((4, each) for each in FORMS), *((2, each) for each in FORMS | LONE)]
)
def test_any_form_of_scores(size, form):
    truth, labels, scores = calibrated(UNIFORM, 4000, size)
    plain = CM(labels, y_score=scores).suspects()
    found = CM(labels, **(FORMS | LONE)[form](scores)).suspects()
    slack = 0.1 if form == "confidence" else 0.03
    assert precision(truth, labels, found.index) > precision(truth, labels, plain.index) - slack
    assert found.attrs["estimate"] == approx(plain.attrs["estimate"], rel=0.2)


def test_it_follows_the_cut_and_leaves_out_rows_that_abstain():
    frame = samples.fraud(4000)
    frame.loc[::40, "score"] = np.nan
    cm = CM.from_frame(frame, "label", y_score="score", pos_label="fraud")
    for moved in (cm.at(0.1), cm.at((0.05, 0.6)), cm.where({"country": "BR"})):
        rows = moved.rows()
        wrong = rows[(rows.actual != rows.predicted) & (rows.predicted != ABSTAINED)]
        assert sorted(moved.suspects().index) == wrong.index.tolist()
        assert moved.suspects().chance.notna().all()


def test_a_slice_has_the_chances_of_the_whole():
    cm = CM.from_frame(samples.animals(), "label", y_score=samples.ANIMALS)
    wanted = cm.suspects().query("light == 'night'").chance
    mixed = cm.with_prevalence(dict.fromkeys(samples.ANIMALS, 1 / 6))
    for part in (cm.by("light")["night"], *(own.where({"light": "night"}) for own in (cm, mixed))):
        pd.testing.assert_series_equal(part.suspects().chance, wanted)


@pytest.mark.filterwarnings("ignore:No score column")
def test_merged_classes_and_a_class_without_a_score():
    frame = samples.animals()
    cm = CM.from_frame(frame, "label", y_score=samples.ANIMALS)
    merged = cm.merge_classes({"owl": "bird", "hawk": "bird"}).suspects()
    assert set(merged.suggested) == {"bird", "cat", "dog", "fox", "wolf"}
    found = CM(
        frame.label, y_score=frame[samples.ANIMALS[:-1]], score_labels=samples.ANIMALS[:-1]
    ).suspects()
    assert found.chance.isna().tolist() == (found.actual == "hawk").tolist()
    assert found.actual.iloc[-1] == "hawk"


def test_repeats_are_rows():
    _, labels, scores = calibrated(UNIFORM, 2000)
    repeats = np.arange(2000) % 3 + 1
    rows = np.repeat(np.arange(2000), repeats)
    plain = CM(pd.Series(labels[rows], rows), y_score=scores[rows]).suspects().chance
    found = CM(labels, y_score=scores, sample_weight=repeats, weight_kind="repeats").suspects()
    assert found.chance.sort_index().tolist() == approx(plain.groupby(level=0).first(), abs=0.01)


@pytest.mark.filterwarnings("ignore::cmwidget.InputNotice")
@given(
    arrays(float, (6, 3), elements=st.sampled_from([0, 1e-300, 0.2, 0.5, 1, -3, 1e9, np.inf])),
    st.permutations([0, 0, 1, 1, 2, 2]),
)
def test_any_scores_give_chances(scores, labels):
    chances = CM(labels, y_score=scores).suspects().chance
    assert chances.between(0, 1).all()


@given(arrays(np.float32, st.integers(0, 30), elements=st.floats(allow_nan=False, width=32)))
def test_the_quick_order_is_the_stable_one(keys):
    assert stable_order(keys).tolist() == np.argsort(keys, kind="stable").tolist()


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (lambda: CM([0, 1], [1, 1]), "y_score"),
        (lambda: CM.from_counts([[1, 2], [3, 4]]), "only counts"),
        (lambda: CM([0, 1, 2], [0, 1, 1], y_score=[50, 80, 90]), "probability"),
        (lambda: CM([[0, 1], [1, 1]], y_score=[[0.1, 0.8], [0.7, 0.3]]), "binary"),
    ],
)
def test_refusals(model, message):
    with pytest.raises(ValueError, match=message):
        model().suspects()
