import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import model_selection as splits
from sklearn.datasets import make_classification, make_multilabel_classification
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.metrics import confusion_matrix, f1_score, roc_auc_score
from sklearn.multioutput import MultiOutputClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

from cmwidget import OVERALL, ConfusionMatrix, InputNotice

X, y = make_classification(150, 6, n_informative=4, flip_y=0.1, random_state=0)
SHUFFLED = splits.KFold(3, shuffle=True, random_state=0)


def validated(estimator, X, y, cv=SHUFFLED, scoring=None):
    return splits.cross_validate(
        estimator, X, y, cv=cv, scoring=scoring, return_estimator=True, return_indices=True
    )


@pytest.mark.parametrize(
    ("estimator", "inputs"),
    [
        (LogisticRegression(), X.tolist()),
        (RidgeClassifier(), sparse.coo_matrix(X)),
        (SVC(kernel="precomputed"), X @ X.T),
        (splits.FixedThresholdClassifier(GaussianNB(), threshold=0.2), X),
    ],
)
def test_it_is_cross_val_predict(estimator, inputs):
    results = validated(estimator, inputs, y)
    cm = ConfusionMatrix.from_cv_results(results, inputs, y)
    expected = splits.cross_val_predict(estimator, inputs, y, cv=SHUFFLED)
    assert cm.rows().predicted.tolist() == expected.tolist()
    assert cm.by("fold").summary.accuracy.tolist() == pytest.approx(results["test_score"])
    assert cm.threshold is not None


def test_every_column_stays_with_its_row():
    index = pd.Index([f"r{row}" for row in range(150)])
    frame = pd.DataFrame(X, index).add_prefix("x").rename(columns={"x0": "fold"})
    truth, weights = pd.Series(y, index), pd.Series(np.arange(150) + 0.5, index)
    results = validated(GaussianNB(), frame, truth, splits.TimeSeriesSplit(2))
    cm = ConfusionMatrix.from_cv_results(
        results, frame, truth, sample_weight=weights, costs={"fn": np.arange(150)}
    )
    rows = cm.rows()
    assert rows.index.equals(index[50:])
    assert rows.fold.tolist() == [0] * 50 + [1] * 50
    assert rows["fold (data)"].equals(frame.fold[50:].rename("fold (data)"))
    assert rows.weight.tolist() == weights[50:].tolist()
    missed = (rows.actual == 1) & (rows.predicted == 0)
    assert cm.summary.cost == pytest.approx((rows.weight * np.arange(50, 150))[missed].sum())


@pytest.mark.parametrize("estimator", [LogisticRegression(), RidgeClassifier()])
def test_a_fold_may_lack_a_class(estimator):
    truth = np.array(["b", "c"])[y]
    truth[:4] = "a"
    cv = splits.KFold(3)
    cm = ConfusionMatrix.from_cv_results(validated(estimator, X, truth, cv), X, truth)
    expected = splits.cross_val_predict(estimator, X, truth, cv=cv)
    assert cm.matrix.to_numpy().tolist() == confusion_matrix(truth, expected).tolist()
    assert cm.by("fold")[1].metrics.support["a"] == 0
    if hasattr(estimator, "predict_proba"):
        with warnings.catch_warnings(action="ignore"):
            scores = splits.cross_val_predict(estimator, X, truth, cv=cv, method="predict_proba")
        auc = roc_auc_score(truth == "c", scores[:, 2])
        assert cm.score_metrics.roc_auc["c"] == pytest.approx(auc)


def test_repeated_splits_do_not_narrow_the_intervals():
    def of(repeats):
        cv = splits.RepeatedKFold(n_splits=3, n_repeats=repeats, random_state=0)
        return ConfusionMatrix.from_cv_results(validated(GaussianNB(), X, y, cv), X, y)

    once, often = of(1), of(6)
    assert often.by("repeat").summary.n.tolist() == [150] * 6
    assert len(often.by("fold")) == 18
    for key in [(OVERALL, "accuracy"), (1, "roc_auc"), (1, "f1")]:
        widths = [np.ptp(each.intervals().loc[key].to_numpy()) for each in (once, often)]
        assert 0.8 < widths[1] / widths[0] < 1.2


def test_multilabel_folds():
    inputs, tags = make_multilabel_classification(90, 8, n_classes=3, random_state=0)
    estimator = MultiOutputClassifier(GaussianNB())
    cm = ConfusionMatrix.from_cv_results(validated(estimator, inputs, tags), inputs, tags)
    expected = splits.cross_val_predict(estimator, inputs, tags, cv=SHUFFLED)
    assert cm.summary.micro_f1 == pytest.approx(f1_score(tags, expected, average="micro"))


def test_rows_in_another_order_are_noticed():
    results = validated(GaussianNB(), X, y, scoring=["accuracy"])
    assert not ConfusionMatrix.from_cv_results(results, X, y).notices
    with pytest.warns(InputNotice, match="in the same order"):
        ConfusionMatrix.from_cv_results(results, X[::-1], y[::-1])


def test_refusals():
    whole = validated(GaussianNB(), X, y)
    for missing, advice in {"estimator": "return_estimator", "indices": "return_indices"}.items():
        results = {name: each for name, each in whole.items() if name != missing}
        with pytest.raises(ValueError, match=f"cross_validate with {advice}=True\\.$"):
            ConfusionMatrix.from_cv_results(results, X, y)
    with pytest.raises(ValueError, match="use row 149, but y has 100"):
        ConfusionMatrix.from_cv_results(whole, X[:100], y[:100])
    with pytest.raises(TypeError, match="Fold 0 has no classifier"):
        ConfusionMatrix.from_cv_results(validated(LinearRegression(), X, y), X, y)
