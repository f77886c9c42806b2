"""The searches for a band and for a threshold per class, and `predict`."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.metrics import precision_recall_curve

from cmwidget import ConfusionMatrix
from tests.samples import fraud, softmax_scores

from .measure import Row, against, rows_text

COSTS = {"fp": 5, "fn": 40, "abstained": 1}
BANDS = {
    "a precision for each class": {"at_least": {"precision": {0: 0.99, 1: 0.95}}},
    "the lowest cost": {"metric": "cost"},
    "the lowest cost with a cap on reviews": {"metric": "cost", "at_most": {"abstained": 400_000}},
    "a floor on covered accuracy": {"at_least": {"covered_accuracy": 0.98}},
}


def speed() -> Iterator[Row]:
    truth, scores = fraud(10**7, 0.1)
    model = partial(ConfusionMatrix, truth, y_score=scores, costs=COSTS)
    ready = model()
    for name, goal in BANDS.items():
        for work, of in (("from the arrays", model), ("on a built model", lambda: ready)):
            yield against(
                f"`best_band`, 10M scores {work}: {name}",
                lambda of=of, goal=goal: of().best_band(**goal),
                {"`best_threshold`": lambda of=of: of().best_threshold()},
                0.33,
            )
    banded = ready.at((0.05, 0.6))
    peer = {
        "`np.select`": lambda: np.array([1, 0, None])[
            np.select([scores >= 0.6, scores < 0.05], [0, 1], 2)
        ]
    }
    yield against("`predict` with a band, 10M scores", partial(banded.predict, scores), peer)

    for rows, classes in [(50_000, 1000), (10**6, 10)]:
        labels, matrix = softmax_scores(rows, classes, skill=4)
        matrix, size = matrix.astype(np.float32), f"{rows_text(rows)} × {classes:,}"
        target = 5 if classes > 10 else 2
        yield against(
            f"`best_thresholds`, {size} classes",
            partial(_searched, labels, matrix),
            {"`precision_recall_curve` on each class’s own rows": partial(_by_top, labels, matrix)},
            target,
        )
        has = np.eye(classes, dtype=bool)[labels]
        yield against(
            f"`best_thresholds`, {size} labels",
            partial(_searched, has, matrix, multilabel=True),
            {"`precision_recall_curve` on each column": partial(_by_column, has, matrix)},
            target,
        )


def _searched(truth: Any, scores: Any, **options: Any) -> Any:
    return ConfusionMatrix(truth, y_score=scores, **options).best_thresholds()


def _best_f1(truth: Any, scores: Any, positives: int) -> float:
    precision, recall, thresholds = precision_recall_curve(truth, scores)
    recall *= truth.sum() / positives
    return thresholds[np.nan_to_num(precision * recall / (precision + recall))[:-1].argmax()]


def _by_column(has: Any, scores: Any) -> list[float]:
    return [_best_f1(own, column, own.sum()) for own, column in zip(has.T, scores.T, strict=True)]


def _by_top(labels: Any, scores: Any) -> list[float]:
    top, support = scores.argmax(axis=1), np.bincount(labels)
    highest, order = scores[np.arange(len(top)), top], top.argsort()
    groups = np.split(order, np.bincount(top).cumsum()[:-1])
    return [
        _best_f1(labels[own] == code, highest[own], support[code])
        for code, own in enumerate(groups)
    ]
