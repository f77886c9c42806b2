"""Held-out scores for labels that were spoilt on purpose."""

import numpy as np
from scipy.special import softmax
from sklearn.datasets import load_digits, make_classification
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict


def _spoiler(rate, to_next=False, only_odd=False):
    def spoil(truth):
        random, size = np.random.default_rng(1), truth.max() + 1
        is_spoilt = random.random(len(truth)) < rate * (truth % 2 if only_odd else 1)
        steps = 1 if to_next else random.integers(1, size, len(truth))
        return np.where(is_spoilt, (truth + steps) % size, truth)

    return spoil


NOISES = {
    "10%, to any class": _spoiler(0.1),
    "10%, to the next class": _spoiler(0.1, to_next=True),
    "20% of every other class": _spoiler(0.2, only_odd=True),
}


def calibrated(spoil, rows=10_000, size=5):
    """The true probabilities, as from a model that was trained on clean labels."""
    random = np.random.default_rng(0)
    truth, signals = random.integers(size, size=rows), random.normal(size=(rows, size))
    signals[np.arange(rows), truth] += 2.5
    return truth, spoil(truth), softmax(2.5 * signals, axis=1)


def _trained(model, X, truth, spoil):
    given = spoil(truth)
    return truth, given, cross_val_predict(model, X, given, cv=3, method="predict_proba")


def digits(spoil):
    X, truth = load_digits(return_X_y=True)
    return _trained(LogisticRegression(max_iter=300), X / 16, truth, spoil)


def boosted(spoil):
    shape = {"n_informative": 6, "n_classes": 3, "flip_y": 0, "class_sep": 1.5, "random_state": 0}
    model = HistGradientBoostingClassifier(max_iter=40, random_state=0)
    return _trained(model, *make_classification(6000, 10, **shape), spoil)


SCORED = {
    "True probabilities, 5 classes": calibrated,
    "Logistic regression on digits": digits,
    "Boosted trees, 3 classes": boosted,
}


def as_ranking(rows, length):
    """A score for each row, from some of them in order."""
    ranking = np.zeros(length)
    ranking[rows] = np.arange(len(rows), 0, -1)
    return ranking
