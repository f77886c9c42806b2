"""Bands and thresholds per class, and the three ways to ship them, against brute force."""

import pickle
import sqlite3

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone, is_classifier
from sklearn.datasets import make_classification, make_multilabel_classification
from sklearn.linear_model import LogisticRegression
from sklearn.multioutput import MultiOutputClassifier
from sklearn.svm import SVC, LinearSVC

from cmwidget import ABSTAINED, samples
from cmwidget import ConfusionMatrix as CM

from ..brute import cells_of, table
from ..strategies import QUIET, scored, with_policy

pytestmark = pytest.mark.filterwarnings(QUIET)

FRAUD, ANIMALS = samples.fraud(2000), samples.animals(400)


def fraud(**options):
    return CM.from_frame(FRAUD, "label", y_score="score", pos_label="fraud", **options)


def animals(**options):
    return CM.from_frame(ANIMALS, "label", y_score=samples.ANIMALS, **options)


def as_none(predictions):
    return [None if each is ABSTAINED else each for each in predictions]


def by_numpy(model, **names):
    with np.errstate(all="ignore"):
        exec(model.to_code(), names)
    return names["y_pred"].tolist()


def by_duckdb(model, frame):
    duckdb, pa = pytest.importorskip("duckdb"), pytest.importorskip("pyarrow")
    # By way of NumPy, so that NaN stays NaN and does not become NULL.
    rows = pa.table({name: np.asarray(frame[name]) for name in frame})
    found = duckdb.from_arrow(rows).query("scores", f"SELECT {model.to_code('sql')} FROM scores")
    return [row[0] if len(row) == 1 else list(row) for row in found.fetchall()]


@given(with_policy(scored()))
def test_every_policy_counts_and_predicts_as_brute_force(drawn):
    case, policy = drawn
    wanted = case.predict(policy)
    for model in (case.model().at(policy), case.model(threshold=policy)):
        assert cells_of(model.matrix) == pytest.approx(case.cells(policy))
        assert model.predict(case.given).tolist() == as_none(wanted)
        assert model.rows().predicted.tolist() == wanted
    assert by_numpy(model, y_score=case.given) == as_none(wanted)
    assert cells_of(pickle.loads(pickle.dumps(model)).matrix) == pytest.approx(case.cells(policy))


@given(with_policy(scored(dtypes=("f8", "f4"))))
def test_the_sql_predicts_as_brute_force(drawn):
    case, policy = drawn
    names = ["score"] if len(case.columns) == 1 else [f"score_{each}" for each in case.columns]
    frame = dict(zip(names, case.given.T, strict=True))
    assert by_duckdb(case.model().at(policy), frame) == as_none(case.predict(policy))


@pytest.mark.parametrize("dtype", ["i1", "i8", "u2", "?"])
def test_whole_scores(dtype):
    scores = np.array([0, 1, 1, 3, 7, 2]).astype(dtype)
    model = CM([0, 0, 1, 1, 1, 0], y_score=scores, threshold=(0.5, 2.5))
    wanted = [0 if each < 0.5 else 1 if each >= 2.5 else None for each in scores]
    assert model.predict(scores).tolist() == by_numpy(model, y_score=scores) == wanted


@pytest.mark.parametrize(
    ("width", "policy", "pos_label"),
    [(1, (0.3, 0.6), None), (2, (0.3, 0.6), 0), (3, {1: 0.7}, None), (3, 0.3, 2)],
)
def test_logits_ship_as_they_were_read(width, policy, pos_label):
    random = np.random.default_rng(0)
    logits, truth = random.normal(size=(200, width)) * 2, random.integers(max(width, 2), size=200)
    logits[:3, 0] = 900, -900, np.nan
    model = CM(truth, y_score=logits, from_logits=True, pos_label=pos_label).at(policy)
    wanted = as_none(model.rows().predicted)
    names = ["score"] if width == 1 else [f"score_{each}" for each in range(width)]
    assert model.predict(logits).tolist() == by_numpy(model, y_score=logits) == wanted
    assert by_duckdb(model, dict(zip(names, logits.T, strict=True))) == wanted


def test_text_stays_text_in_code():
    names = ["it's", 'a "b"', "'); DROP TABLE scores; --", "back\\slash\nline", "é %s", "NULL"]
    renamed = dict(zip(samples.ANIMALS, names, strict=True))
    scores = ANIMALS[samples.ANIMALS].rename(columns=renamed)
    model = CM(ANIMALS.label.map(renamed), y_score=scores).at({"it's": 0.9, names[3]: 0.8})
    wanted = as_none(model.rows().predicted)
    assert {*names, None} == set(wanted)
    assert by_numpy(model, y_score=scores) == by_duckdb(model, scores) == wanted


def test_a_bands_sql_is_plain_enough_for_sqlite():
    model = fraud(threshold=(0.02, 0.4))
    with sqlite3.connect(":memory:") as database:
        FRAUD[["score"]].to_sql("scores", database)
        found = database.execute(f"SELECT {model.to_code('sql')} FROM scores").fetchall()
    assert [each for (each,) in found] == as_none(model.rows().predicted)


def test_labels_with_their_confidence():
    frame = ANIMALS.assign(p=ANIMALS[samples.ANIMALS].max(axis=1))[["label", "predicted", "p"]]
    model = CM.from_frame(frame, "label", "predicted", y_score="p").at(0.5).at({"dog": 0.9})
    floor = np.where(frame.predicted == "dog", 0.9, 0.5)
    wanted = np.where(frame.p >= floor, frame.predicted.to_numpy(object), None).tolist()
    records = [
        {"label": label, "score": p} for label, p in zip(frame.predicted, frame.p, strict=True)
    ]
    assert (
        model.predict(frame.p, frame.predicted).tolist()
        == model.predict(records).tolist()
        == wanted
    )
    assert (
        by_numpy(model, y_score=frame.p, y_pred=frame.predicted)
        == by_duckdb(model, frame)
        == wanted
    )
    with pytest.raises(ValueError, match="Pass the labels"):
        model.predict(frame.p)


def test_several_labels_to_a_row():
    rows = samples.tags(200)
    rows.loc[0, "sport"] = np.nan
    scores = rows[samples.TOPICS]
    model = CM(rows.tags, y_score=scores).at(0.4).at({"sport": 0.1})
    wanted = (scores >= [0.4, 0.4, 0.4, 0.1]).to_numpy().tolist()
    assert model.predict(scores[samples.TOPICS[::-1]]).tolist() == wanted
    assert by_numpy(model, y_score=scores) == by_duckdb(model, scores) == wanted
    assert model.metrics.flagged.tolist() == np.sum(wanted, axis=0).tolist()


def test_new_columns_are_matched_by_name_or_refused():
    model = animals().at({"dog": 0.9})
    wanted, scores = as_none(model.rows().predicted), ANIMALS[samples.ANIMALS]
    for same in (
        ANIMALS,
        scores.iloc[:, ::-1].add_prefix("p_"),
        scores.to_numpy(),
        scores.to_dict("records"),
    ):
        assert model.predict(same).tolist() == wanted
    assert by_numpy(model, y_score=ANIMALS.iloc[:, ::-1]) == wanted
    assert model.predict(scores[:0]).tolist() == []
    assert fraud().predict(0.7).tolist() == ["fraud"]
    with pytest.raises(ValueError, match="a column for each of"):
        model.predict(scores.iloc[:, 1:])
    with pytest.raises(ValueError, match="cannot be matched"):
        model.predict(scores.rename(columns={"dog": "cow"}))
    with pytest.raises(ValueError, match="named 'p_ok'"):
        fraud().predict(pd.Series([0.9], name="p_ok"))
    with pytest.raises(ValueError, match="no scores"):
        CM([0, 1], [0, 1]).predict([0.5])


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize(
    ("estimator", "classes", "policy", "options"),
    [
        (LogisticRegression(), 2, (0.3, 0.7), {}),
        (LogisticRegression(), 2, 0.2, {"pos_label": "a", "from_logits": True}),
        (LinearSVC(), 2, (-0.2, 0.3), {"pos_label": "a"}),
        (LogisticRegression(), 3, {"b": 0.7}, {}),
        (LogisticRegression(), 3, 0.2, {"pos_label": "c"}),
        (SVC(probability=True, random_state=0), 3, {"b": 0.6}, {}),
    ],
)
def test_an_estimator_ships_the_models_own_decisions(estimator, classes, policy, options):
    X, y = make_classification(300, n_informative=4, n_classes=classes, flip_y=0.3, random_state=0)
    y = np.array(list("abc"))[y]
    clf = clone(estimator).fit(X, y)
    model = CM.from_estimator(clf, X, y, **options).at(policy)
    wanted, stored = as_none(model.rows().predicted), pickle.dumps(model.to_estimator(clf))
    shipped = clone(pickle.loads(stored)).fit(X[:5], y[:5])
    assert is_classifier(shipped)
    assert shipped.predict(X).tolist() == by_numpy(model, clf=clf, X=X) == wanted
    assert shipped.score(X, y) == pytest.approx(model.metric("accuracy"))
    assert len(stored) < len(pickle.dumps(clf)) + 3000


def test_an_estimator_for_a_model_of_arrays():
    X, y = make_classification(200, random_state=0)
    clf = LogisticRegression().fit(X, y)
    model = CM(y, y_score=clf.predict_proba(X)[:, 0], pos_label=0, threshold=0.2)
    predicted = model.to_estimator(clf).predict(X)
    assert predicted.dtype.kind == "i"
    assert predicted.tolist() == model.rows().predicted.tolist()
    with pytest.raises(TypeError, match="predict_proba, which LinearSVC lacks"):
        model.to_estimator(LinearSVC().fit(X, y))
    with pytest.raises(ValueError, match="has the classes"):
        fraud().to_estimator(clf)


def test_an_estimator_of_several_labels():
    X, y = make_multilabel_classification(100, n_classes=3, random_state=0)
    clf = MultiOutputClassifier(LogisticRegression(max_iter=500)).fit(X, y)
    model = CM.from_estimator(clf, X, y).at({1: 0.1})
    wanted = np.column_stack([own[:, 1] for own in clf.predict_proba(X)]) >= [0.5, 0.1, 0.5]
    assert model.to_estimator(clf).predict(X).tolist() == wanted.tolist()


@given(st.sampled_from([None, 2.5]), st.booleans())
def test_the_cost_of_a_band(price, sorts_first):
    costs = {"fp": 5, "fn": "amount"} | ({} if price is None else {"abstained": price})
    model = (
        fraud(costs=costs).at((0.02, 0.4))
        if sorts_first
        else fraud(costs=costs, threshold=(0.02, 0.4))
    )
    is_fraud, score = FRAUD.label == "fraud", FRAUD.score
    missed = is_fraud & (score < (0.4 if price is None else 0.02))
    reviews = (price or 0) * ((score >= 0.02) & (score < 0.4)).sum()
    wanted = 5 * (~is_fraud & (score >= 0.4)).sum() + FRAUD.amount[missed].sum() + reviews
    assert model.metric("cost") == pytest.approx(wanted)
    assert model.with_pos_label("fraud").costs.keys() == costs.keys()


def test_a_band_follows_slices_pooling_and_the_other_class():
    scores = pd.DataFrame({"fraud": FRAUD.score, "ok": 1 - FRAUD.score})
    model = CM(FRAUD.label, y_score=scores, pos_label="fraud", data=FRAUD).at((0.02, 0.4))
    turned = model.with_pos_label("ok")
    assert (turned.threshold, table(turned)) == ((0.6, 0.98), table(model))
    pooled = sum(model.by("channel").values())
    assert (pooled.threshold, table(pooled)) == ((0.02, 0.4), table(model))
    assert model.at(0.3).threshold == 0.3
    assert "ok below 0.02, and review the rest" in repr(model)


def test_thresholds_per_class_add_up_pool_and_merge():
    model = animals().at(0.4).at({"dog": 0.8}).at({"wolf": 0.8})
    assert model.thresholds[["cat", "dog", "wolf"]].tolist() == [0.4, 0.8, 0.8]
    assert table(sum(model.by("light").values())) == table(model)
    merged = model.merge_classes({"dog": "canine", "wolf": "canine"})
    assert merged.thresholds["canine"] == 0.8
    assert merged.metric("abstained") == model.metric("abstained")
    with pytest.raises(ValueError, match="'pet' have different thresholds"):
        model.merge_classes({"dog": "pet", "cat": "pet"})
    with pytest.raises(ValueError, match="different thresholds"):
        model + animals().at(0.4)


@pytest.mark.parametrize(
    ("model", "policy", "message"),
    [
        (fraud, (0.7, 0.2), "0.7 is above 0.2"),
        (fraud, (0.1, 0.2, 0.3), "a pair"),
        (fraud, (np.nan, 0.2), "is NaN"),
        (fraud, {"fraud": 0.3}, "Two classes share one threshold"),
        (animals, (0.1, 0.2), "A band lies between two classes"),
        (animals, {"cow": 0.2}, "cow"),
        (lambda: animals(pos_label="cat"), {"dog": 0.2}, "with_pos_label"),
    ],
)
def test_a_policy_that_does_not_fit_is_refused(model, policy, message):
    with pytest.raises(ValueError, match=message):
        model().at(policy)
