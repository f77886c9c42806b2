import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx
from scipy import stats
from sklearn import metrics as sk

from cmwidget import ABSTAINED, ConfusionMatrix

from ..brute import table
from ..samples import customers, fraud, softmax_scores

TRUTH, SCORES = fraud()
DATA = customers()
MODEL = ConfusionMatrix(TRUTH, y_score=SCORES, data=DATA, threshold=0.3)


def test_slices_equal_the_filtered_rows():
    slices = MODEL.by("region")
    assert list(slices) == ["east", "north", "south", None]
    for value, part in slices.items():
        own = (DATA.region.isna() if value is None else DATA.region == value).to_numpy()
        assert table(part) == sk.confusion_matrix(TRUTH[own], SCORES[own] >= 0.3).tolist()
        assert part.rows().index.equals(DATA.index[own])
        assert slices.summary.f1.iloc[list(slices).index(value)] == part.metrics.loc[1, "f1"]
    assert slices.spread.loc["accuracy", "std"] == approx(np.std(slices.summary.accuracy, ddof=1))


def test_a_slice_keeps_classes_that_it_lacks():
    cm = ConfusionMatrix(["a", None, "b", "c"], ["a", "a", "b", "b"], labels=["c", "b", "a"])
    assert table(cm.by([1, 1, 1, 2])[2]) == [[0, 1, 0], [0, 0, 0], [0, 0, 0]]


@pytest.mark.parametrize("hold", [np.array, list, pd.Series, pl.Series])
def test_measurements_are_binned(hold):
    amounts = DATA.amount.mask(DATA.index % 14 == 0).to_numpy()
    slices = MODEL.by(hold(amounts) if hold is not pd.Series else pd.Series(amounts, DATA.index))
    assert len(slices) == 6
    for interval, part in slices.items():
        own = np.isnan(amounts) if interval is None else [each in interval for each in amounts]
        assert part.rows().index.equals(DATA.index[own])


def test_whole_numbers_and_times_are_binned_on_request():
    assert len(MODEL.by(np.arange(2000) % 50)) == 50
    assert MODEL.by(np.arange(2000) % 50, bins=2).summary.n.tolist() == approx([1000, 1000], abs=40)
    days = MODEL.by(pd.date_range("2020-01-01", periods=2000), bins=4)
    assert days.summary.n.tolist() == approx([500] * 4, abs=1)


def test_small_slices_do_not_lead_by_chance():
    random = np.random.default_rng(0)
    group = np.concatenate([np.repeat(np.arange(200), 5), np.full(1000, 200), np.full(5000, 201)])
    correct = random.random(len(group)) < np.where(group == 200, 0.72, 0.8)
    gaps = ConfusionMatrix(np.ones(len(group)), correct).by(group).gaps("accuracy")
    assert gaps.accuracy.idxmin() < 200
    assert gaps.index[0] == 200
    assert gaps.gap.iloc[0] == approx(correct[group == 200].mean() - correct.mean())


def test_bad_slices():
    with pytest.raises(ValueError, match="Did you mean 'region'"):
        MODEL.by("regoin")
    with pytest.raises(ValueError, match="different order"):
        MODEL.by(DATA.region[::-1])
    with pytest.raises(ValueError, match="limit for slices"):
        ConfusionMatrix(np.ones(20_000), np.ones(20_000)).by(np.arange(20_000))


def test_comparison():
    _, better = fraud(skill=2.2)
    new = ConfusionMatrix(TRUTH, y_score=better, data=DATA)
    change = MODEL.compare(new)
    was, now = (SCORES >= 0.3) == TRUTH, (better >= 0.5) == TRUTH
    assert (change.fixed, change.broke) == ((now & ~was).sum(), (was & ~now).sum())
    assert change.p_value == approx(
        stats.binomtest(change.fixed, change.fixed + change.broke).pvalue
    )
    assert change.matrix.equals(new.matrix - MODEL.matrix)
    assert change.metrics.equals(new.metrics - MODEL.metrics)
    assert change.summary["accuracy"] == approx(now.mean() - was.mean())
    broke = change.rows("broke")
    assert broke.index.equals(DATA.index[was & ~now])
    assert (broke.before == broke.actual).all()
    assert MODEL.compare(MODEL).p_value == 1


def test_models_that_predict_different_classes_or_abstain():
    change = ConfusionMatrix(list("aab"), list("acb")).compare(
        ConfusionMatrix(list("aab"), ["a", "a", None])
    )
    assert list(change.matrix.columns) == ["a", "b", "c", ABSTAINED]
    assert change.matrix.to_numpy().tolist() == [[1, 0, -1, 0], [0, -1, 0, 1], [0, 0, 0, 0]]


@pytest.mark.parametrize(
    ("cause", "other"),
    [
        ("2,000 rows and the other 1,999", ConfusionMatrix(TRUTH[1:], y_score=SCORES[1:])),
        ("y_true differs in", ConfusionMatrix(TRUTH[::-1], y_score=SCORES)),
        ("indexes differ", ConfusionMatrix(pd.Series(TRUTH), y_score=SCORES)),
        ("weights differ", ConfusionMatrix(TRUTH, y_score=SCORES, sample_weight=SCORES)),
        ("not in memory", ConfusionMatrix.from_counts(MODEL.matrix)),
    ],
)
def test_other_rows_are_refused(cause, other):
    with pytest.raises(ValueError, match=cause):
        MODEL.compare(other, paired=True)


def test_multiclass_slices_follow_the_threshold():
    truth, scores = softmax_scores(2000)
    slices = ConfusionMatrix(truth, y_score=scores, data=DATA).at(0.6).by("region")
    north = (DATA.region == "north").to_numpy()
    assert slices.summary.loc["north", "coverage"] == np.mean(scores[north].max(axis=1) >= 0.6)
    gaps = slices.gaps("macro_f1")
    assert ((gaps.low < gaps.macro_f1) & (gaps.macro_f1 < gaps.high)).all()
