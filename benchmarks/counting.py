"""From raw labels or scores to `matrix`, `metrics` and `summary`."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from rapidstats import metrics as rapid
from sklearn import metrics as sk

from cmwidget import ConfusionMatrix
from tests.samples import fraud, softmax_scores

from .measure import Limit, Row, Work, against, best_time, read, rows_text


def labels(rows: int, classes: int) -> tuple[Any, Any]:
    random = np.random.default_rng(rows + classes)
    truth = random.integers(classes, size=rows)
    return truth, np.where(random.random(rows) < 0.8, truth, random.integers(classes, size=rows))


def ours(*arguments: Any, **options: Any) -> Callable[[], Any]:
    return lambda: read(ConfusionMatrix(*arguments, **options))


def matrix_and_report(truth: Any, guess: Any) -> Any:
    return sk.confusion_matrix(truth, guess), sk.classification_report(
        truth, guess, zero_division=0
    )


def group_by(truth: Any, guess: Any, weights: Any = None) -> Any:
    groups = pl.DataFrame({"truth": truth, "guess": guess, "w": weights}).group_by("truth", "guess")
    return groups.len() if weights is None else groups.agg(pl.col("w").sum())


def _counts_only(*columns: Any) -> dict[str, Work]:
    return {"Polars `group_by`, counts only": partial(group_by, *columns)}


def from_labels() -> Iterator[Row]:
    for rows, classes in [(100, 2), (1000, 10), (50_000, 1000), (10**6, 20_000)]:
        pair = labels(rows, classes)
        peer = {"scikit-learn matrix and report": partial(matrix_and_report, *pair)}
        yield against(f"{rows_text(rows)} integer labels, {classes:,} classes", ours(*pair), peer)
    for rows, classes in [(10**5, 10), *product((10**6, 10**7), (2, 10, 30, 1000))]:
        pair = labels(rows, classes)
        peers = _counts_only(*pair)
        if classes == 2:
            peers["rapidstats `confusion_matrix`"] = partial(rapid.confusion_matrix, *pair)
        work = f"{rows_text(rows)} integer labels, {classes:,} classes"
        yield against(work, ours(*pair), peers, 4 if (rows, classes) == (10**7, 10) else 2)
    weights = np.random.default_rng(0).random(10**7)
    for classes in (2, 10, 1000):
        pair = labels(10**7, classes)
        peer = {"Polars `group_by`, sums only": partial(group_by, *pair, weights)}
        work = f"10M integer labels with weights, {classes:,} classes"
        yield against(work, ours(*pair, sample_weight=weights), peer)
    truth, guess = labels(10**7, 30)
    every_seventh = np.arange(10**7) % 7 == 0
    for kind, pair in {
        "ids up to 10¹³": (truth * 10**12, guess * 10**12),
        "floats, some predictions missing": (truth * 1.0, np.where(every_seventh, np.nan, guess)),
        "pandas nullable integers": [pd.Series(each, dtype="Int64") for each in (truth, guess)],
    }.items():
        yield against(f"10M labels as {kind}", ours(*pair), _counts_only(*pair))
    pair = np.where(every_seventh, -100, truth), guess
    yield against("10M labels, some ignored", ours(*pair, ignore_label=-100), _counts_only(*pair))


_CONTAINERS: dict[str, Callable[[Any], Any]] = {
    "pandas strings": lambda text: pd.Series(text, dtype="str"),
    "pandas objects": lambda text: pd.Series(text, dtype=object),
    "pandas categoricals": lambda text: pd.Series(text, dtype="category"),
    "Polars strings": lambda text: pl.Series(text.tolist()),
    "Polars categoricals": lambda text: pl.Series(text.tolist(), dtype=pl.Categorical),
    "Arrow strings": pa.array,
    "object arrays": lambda text: text.astype(object),
    "NumPy strings": np.array,
    "lists": lambda text: text.tolist(),
}


def from_text() -> Iterator[Row]:
    for shape, classes in [
        ("10 classes", 10),
        ("1,000 classes", 1000),
        ("sorted, last class at the end", 10),
    ]:
        codes = labels(10**6, classes)
        if shape.startswith("sorted"):
            codes = np.append(np.sort(codes[0])[1:], classes), np.sort(codes[1])
        names = np.array([f"class_{code}" for code in range(classes + 1)])
        for container, hold in _CONTAINERS.items():
            pair = [hold(names[each]) for each in codes]
            if container.startswith("pandas"):
                peer, target = {"`pd.crosstab`": partial(pd.crosstab, *pair)}, 2
            elif container.startswith(("Polars", "Arrow")):
                peer, target = _counts_only(*pair), 2
            else:
                peer, target = {"scikit-learn matrix": partial(sk.confusion_matrix, *pair)}, 10
            yield against(f"1M labels as {container}, {shape}", ours(*pair), peer, target)


def from_score_matrices() -> Iterator[Row]:
    for rows, classes in [(10**6, 3), (10**6, 10), (50_000, 1000)]:
        truth, scores = softmax_scores(rows, classes)
        peer = {"`argmax` and Polars `group_by`": partial(_top_class_counts, truth, scores)}
        yield against(f"{rows_text(rows)} × {classes:,} scores", ours(truth, y_score=scores), peer)
    yield Limit("One `copy()` of the last of these", best_time(scores.copy) * 1000, "ms")


def _top_class_counts(truth: Any, scores: Any) -> Any:
    return group_by(truth, scores.argmax(axis=1))


def from_scores() -> Iterator[Row]:
    truth, scores = fraud(10**7, 0.3)
    rare = fraud(10**7, 0.001)
    cases = {
        "10M binary scores, ready for any threshold": (truth, scores),
        "The same, 0.1% positive": rare,
        "The same, tied to two decimals": (truth, scores.round(2)),
        "The same, constant": (truth, np.full(10**7, 0.3)),
        "The same, sorted": (truth, np.sort(scores)),
        "The same, 1M rows": (truth[: 10**6], scores[: 10**6]),
        "The same, 1,000 rows": (truth[:1000], scores[:1000]),
    }
    for place, (work, (own_truth, own_scores)) in enumerate(cases.items()):
        every = partial(rapid.confusion_matrix_at_thresholds, own_truth, own_scores)
        peer = {"rapidstats at all thresholds": every}
        yield against(work, ours(own_truth, y_score=own_scores), peer, 2 if place else 6)
    model = ConfusionMatrix(truth, y_score=scores)
    one = {"rapidstats `confusion_matrix`": lambda: rapid.confusion_matrix(truth, scores >= 0.3)}
    yield against("One more threshold on 10M scores", lambda: read(model.at(0.3)), one, 30)
    yield against(
        "10M scores at one given threshold", ours(truth, y_score=scores, threshold=0.3), one
    )


def from_label_sets() -> Iterator[Row]:
    random = np.random.default_rng(0)
    truth, guess = random.random((2, 20_000, 500)) < 0.01

    def report() -> Any:
        averages = sk.classification_report(truth, guess, zero_division=0)
        return sk.multilabel_confusion_matrix(truth, guess), averages

    peer = {"scikit-learn matrices and report": report}
    yield against("Multilabel, 20,000 × 500", ours(truth, guess), peer)
