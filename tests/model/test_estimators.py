import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import RFE
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import confusion_matrix, f1_score, make_scorer
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    TunedThresholdClassifierCV,
)
from sklearn.multiclass import OutputCodeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from cmwidget import ConfusionMatrix, InputNotice

from ..brute import table

NAMES = np.array(["spam", "ham", "eggs"])


def fitted(estimator, classes):
    X, y = make_classification(600, n_informative=5, n_classes=classes, flip_y=0.2, random_state=0)
    return estimator.fit(X[:300], NAMES[y[:300]]), X[300:], NAMES[y[300:]]


def fixed(**options):
    return FixedThresholdClassifier(LogisticRegression(), **options)


ANY = [
    LogisticRegression(),
    RandomForestClassifier(4, random_state=0),
    DecisionTreeClassifier(random_state=0),
    RidgeClassifier(),
    SVC(decision_function_shape="ovo"),
    OutputCodeClassifier(LogisticRegression(), code_size=4, random_state=0),
]
BINARY = [
    fixed(threshold=0.2),
    fixed(threshold=0.2, pos_label="ham"),
    fixed(threshold=0.7, pos_label="ham", response_method="decision_function"),
    make_pipeline(StandardScaler(), fixed(threshold=0.8)),
    GridSearchCV(fixed(), {"threshold": [0.3, 0.35]}),
    TunedThresholdClassifierCV(LogisticRegression()),
    TunedThresholdClassifierCV(
        LogisticRegression(), scoring=make_scorer(f1_score, pos_label="ham")
    ),
]


@pytest.mark.parametrize(
    ("estimator", "classes"), [*((each, 2) for each in ANY + BINARY), *((each, 3) for each in ANY)]
)
def test_opens_on_the_estimators_own_decisions(estimator, classes):
    estimator, X, y = fitted(estimator, classes)
    expected = confusion_matrix(y, estimator.predict(X)).tolist()
    cm = ConfusionMatrix.from_estimator(estimator, X, y)
    assert (table(cm), cm.notices) == (expected, [])
    if classes == 2:
        assert table(cm.with_pos_label("ham")) == table(cm.with_pos_label("spam")) == expected


def test_takes_a_threshold_classifiers_threshold_and_class():
    cm = ConfusionMatrix.from_estimator(*fitted(fixed(threshold=0.2, pos_label="ham"), 2))
    assert (cm.threshold, cm.pos_label) == (0.2, "ham")
    tuned, X, y = fitted(BINARY[-1], 2)
    cm = ConfusionMatrix.from_estimator(tuned, X, y)
    assert (cm.threshold, cm.pos_label) == (tuned.best_threshold_, "ham")


def test_margins_open_at_zero_even_when_they_look_like_probabilities():
    estimator, X, y = fitted(RidgeClassifier(), 2)
    margins = estimator.decision_function(X)
    inside = (margins > 0) & (margins < 1)
    assert ConfusionMatrix.from_estimator(estimator, X[inside], y[inside]).threshold == 0


def test_classes_come_from_the_estimator_and_rows_from_x():
    estimator, X, y = fitted(LogisticRegression(), 3)
    kept = y != "ham"
    frame = pd.DataFrame(X, index=np.arange(300) + 50)[kept]
    cm = ConfusionMatrix.from_estimator(estimator, frame, y[kept], labels=["spam", "eggs"])
    assert cm.labels == ["spam", "eggs", "ham"]
    rows = cm.rows(predicted="ham")
    assert rows.index.equals(frame.index[estimator.predict(frame) == "ham"])
    assert rows[0].equals(frame.loc[rows.index, 0])


def test_an_unfitted_estimator_is_refused():
    with pytest.raises(TypeError, match="fitted"):
        ConfusionMatrix.from_estimator(LogisticRegression(), [[0]], [0])


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("seed", range(4))
def test_an_svc_whose_probabilities_disagree_opens_on_predict(classes, seed):
    X, y = make_classification(
        9,
        4,
        n_informative=3,
        n_redundant=0,
        n_classes=classes,
        n_clusters_per_class=1,
        random_state=seed,
    )
    estimator = SVC(probability=True, random_state=0).fit(X, y)
    cm = ConfusionMatrix.from_estimator(estimator, X, y)
    assert table(cm) == confusion_matrix(y, estimator.predict(X)).tolist()
    assert table(cm.by(np.zeros(9))[0]) == table(cm)


@pytest.mark.parametrize("classes", [3, 4])
def test_one_against_one_margins_inside_a_selector(classes):
    estimator, X, y = make_ovo(classes)
    cm = ConfusionMatrix.from_estimator(estimator, X, y)
    assert (table(cm), cm.threshold) == (confusion_matrix(y, estimator.predict(X)).tolist(), None)


def make_ovo(classes):
    X, y = make_classification(200, 8, n_informative=5, n_classes=classes, random_state=0)
    return RFE(SVC(kernel="linear", decision_function_shape="ovo")).fit(X, y), X, y


def test_scores_that_cannot_make_the_predictions_are_set_aside():
    class Capricious(LogisticRegression):
        def predict(self, X):
            return self.classes_[np.arange(len(X)) % 2]

    estimator, X, y = fitted(Capricious(), 2)
    with pytest.warns(InputNotice, match="pass threshold=0.5"):
        cm = ConfusionMatrix.from_estimator(estimator, X, y)
    assert table(cm) == confusion_matrix(y, estimator.predict(X)).tolist()
    thresholded = ConfusionMatrix.from_estimator(estimator, X, y, threshold=0.3)
    assert thresholded.metrics.flagged["spam"] == (estimator.predict_proba(X)[:, 1] >= 0.3).sum()


def test_margins_as_logits():
    estimator, X, y = fitted(LogisticRegression(), 2)
    plain, turned = (
        ConfusionMatrix.from_estimator(estimator, X, y, from_logits=each) for each in (False, True)
    )
    assert table(turned.at(0.3)) == table(plain.at(0.3))
