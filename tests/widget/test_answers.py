import base64
import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression, RidgeClassifier

from cmwidget import ABSTAINED
from cmwidget import ConfusionMatrixWidget as W

from .. import brute
from ..samples import animals, customers, fraud
from .wire import Browser

ROWS = 400_000
TRUTH, SCORES = fraud(ROWS)
SCORES = SCORES.round(3)
DATA = customers(ROWS)


@pytest.mark.parametrize("page", [0, 3, 2500])
@pytest.mark.parametrize(
    ("order", "key"),
    [
        ({}, pd.Series(-SCORES, DATA.index)),
        ({"by": "nearest"}, pd.Series(SCORES, DATA.index)),
        ({"by": 0, "descending": True}, DATA.region),
        ({"by": 1}, DATA.amount),
        ({"by": "index", "descending": True}, DATA.index.to_series()),
    ],
)
def test_pages_equal_a_stable_sort(order, key, page):
    browser = Browser(W(TRUTH, y_score=SCORES, data=DATA, selected_cell=(0, 1)))
    found = browser.rows(page=page, threshold=0.2, **order)
    own = key[(TRUTH == 0) & (SCORES >= 0.2)]
    expected = own.sort_values(ascending=not order.get("descending"), kind="stable").index
    assert found["total"] == len(expected) > page * 10
    assert found["index"] == [str(each) for each in expected[page * 10 :][:10]]


def test_the_surest_errors_come_first():
    truth, scores = animals()
    found = Browser(W(truth, y_score=scores)).rows()
    is_wrong = np.unique(truth)[scores.argmax(axis=1)] != truth
    assert found["index"] == [str(row) for row in np.argsort(-scores.max(axis=1) * is_wrong)[:10]]


def test_rows_that_flipped_since_the_pin():
    browser = Browser(
        W(TRUTH, y_score=SCORES, threshold=0.4, pinned_threshold=0.5, selected_class=1)
    )
    assert (
        browser.rows(change="flipped")["total"] == ((SCORES >= 0.4) & (SCORES < 0.5) & TRUTH).sum()
    )


def picture(entry):
    return np.array(Image.open(io.BytesIO(base64.b64decode(entry["url"].split(",")[1]))))


def test_only_a_page_of_images_is_loaded_and_a_broken_one_breaks_nothing():
    asked = []

    def load(position):
        asked.append(position)
        return np.full((4, 4), position + 20, np.uint8) if position != 2 else 1 / 0

    images = Browser(W([None, *[0, 1] * 50], [0] * 101, images=load)).rows(by="index")["images"]
    assert asked == list(range(1, 25))
    assert images[1] == {"error": "ZeroDivisionError"}
    assert picture(images[2])[0, 0].tolist() == [23, 23, 23]


def test_images_in_any_form(tmp_path):
    red = Image.new("RGB", (8, 8), "red")
    red.save(tmp_path / "red.png")
    forms = [red, tmp_path / "red.png", np.array(red), np.array(red).transpose(2, 0, 1) / 255]
    images = Browser(W([0] * 5, [0] * 5, images=[*forms, "absent.png"])).rows(by="index")["images"]
    assert [picture(each)[0, 0].tolist() for each in images[:4]] == [[255, 0, 0]] * 4
    assert images[4] == {"error": "FileNotFoundError"}
    with pytest.raises(ValueError, match="images has 4"):
        W([0] * 5, [0] * 5, images=forms)


@pytest.mark.parametrize(
    ("estimator", "classes", "pos_label"),
    [
        (LogisticRegression(), 2, "a'\n"),
        (LogisticRegression(), 2, "b"),
        (RidgeClassifier(), 2, "a'\n"),
        (LogisticRegression(), 3, None),
        (RidgeClassifier(), 3, "b"),
    ],
)
def test_copied_code_gives_the_same_matrix(estimator, classes, pos_label):
    X, y = make_classification(400, n_informative=5, n_classes=classes, random_state=0)
    y = np.array(["a'\n", "b", "c"])[y]
    clf = estimator.fit(X, y)
    w, fresh = W.from_estimator(clf, X, y), W.from_estimator(clf, X, y)
    w.pos_label, w.labels, w.normalize = pos_label, ["b"], "true"
    w.threshold, w.selected_cell = 0.62, ("b", ABSTAINED)
    w.costs = {"fp": 2} if pos_label else pd.DataFrame(np.eye(3), w.labels, w.labels)
    names = {"clf": clf, "X": X, "w": fresh}
    exec(Browser(w).ask("code")["ship"], names)
    shipped = [ABSTAINED if each is None else each for each in names["y_pred"]]
    assert brute.cells(y, shipped) == brute.cells_of(w.matrix)
    w.selected_slice = (0, next(iter(w.model.by(0))))
    exec(Browser(w).ask("code")["view"], names)
    assert fresh.matrix.equals(w.matrix)
    assert (fresh.summary["cost"], fresh.normalize) == (w.summary["cost"], "true")
    assert fresh.selected_cell == w.selected_cell


def test_copied_code_restores_groups_and_a_comparison():
    (truth, old), (_, new) = animals(), animals(skill=3)
    w, fresh = (W(truth, y_score={"old": old, "new": new}) for _ in range(2))
    w.groups = {"ant": "insect", "bee": "insect"}
    w.threshold, w.model_name, w.compare_to = 0.45, "new", "old"
    w.focus_labels, w.threshold = ["insect", "cat"], 0.6
    exec(Browser(w).ask("code")["view"], {"w": fresh})
    assert fresh.matrix.equals(w.matrix)
    assert fresh.comparison.matrix.equals(w.comparison.matrix)
