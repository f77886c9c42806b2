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

from .by_hand import frames, group_by, per_class
from .measure import Limit, Ratio, Row, Work, against, best_time, read, rows_text


def labels(rows: int, classes: int) -> tuple[Any, Any]:
    random = np.random.default_rng(rows + classes)
    truth = random.integers(classes, size=rows)
    return truth, np.where(random.random(rows) < 0.8, truth, random.integers(classes, size=rows))


def ours(*arguments: Any, **options: Any) -> Callable[[], Any]:
    return lambda: read(ConfusionMatrix(*arguments, **options))


def counts_at_thresholds(truth: Any, scores: Any) -> Any:
    return rapid.confusion_matrix_at_thresholds(truth, scores, metrics=["tp", "fp", "fn", "tn"])


def _against_polars(
    work: str, own: Work, count: Work, others: dict[str, Work] | None = None, target: float = 2
) -> Ratio:
    peers = {"Polars and NumPy": lambda: frames(count()), **(others or {})}
    return against(work, own, peers, target).above(count)


def _check_peer_does_the_same_job() -> None:
    pair = labels(10_000, 10)
    for own, theirs in zip(ours(*pair)(), frames(group_by(*pair)), strict=True):
        np.testing.assert_allclose(own[theirs.keys()], theirs)


def from_labels() -> Iterator[Row]:
    _check_peer_does_the_same_job()
    sizes = [(100, 2), (1000, 10), (50_000, 1000), (10**5, 10), (10**6, 20_000)]
    for rows, classes in [*sizes, *product((10**6, 10**7), (2, 10, 1000))]:
        pair = labels(rows, classes)
        count, rapidstats = partial(group_by, *pair), partial(rapid.confusion_matrix, *pair)
        others = {"rapidstats `confusion_matrix`": rapidstats} if classes == 2 else {}
        work = f"{rows_text(rows)} integer labels, {classes:,} classes"
        yield _against_polars(work, ours(*pair), count, others)
        if (rows, classes) == (10**7, 10):
            yield against(
                f"{work}, against counts alone",
                ours(*pair),
                {"Polars `group_by`, counts only": count},
                4,
            )
    weights = np.random.default_rng(0).random(10**7)
    for classes in (2, 10, 1000):
        pair = labels(10**7, classes)
        work = f"10M integer labels with weights, {classes:,} classes"
        own = ours(*pair, sample_weight=weights)
        yield _against_polars(work, own, partial(group_by, *pair, weights))
    truth, guess = labels(10**7, 30)
    every_seventh = np.arange(10**7) % 7 == 0
    for kind, pair in {
        "ids up to 10¹³": (truth * 10**12, guess * 10**12),
        "floats, some predictions missing": (truth * 1.0, np.where(every_seventh, np.nan, guess)),
        "pandas nullable integers": [pd.Series(each, dtype="Int64") for each in (truth, guess)],
    }.items():
        yield _against_polars(f"10M labels as {kind}", ours(*pair), partial(group_by, *pair))
    pair = np.where(every_seventh, -100, truth), guess
    yield _against_polars(
        "10M labels, some ignored",
        ours(*pair, ignore_label=-100),
        lambda: group_by(*pair).filter(pl.col("truth") != -100),
    )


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
        ("sorted, last class at the end", 10),
    ]:
        codes = labels(10**6, classes)
        if shape.startswith("sorted"):
            codes = np.append(np.sort(codes[0])[1:], classes), np.sort(codes[1])
        names = np.array([f"class_{code}" for code in range(classes + 1)])
        for container, hold in _CONTAINERS.items():
            pair = [hold(names[each]) for each in codes]
            work = f"1M labels as {container}, {shape}"
            if container.startswith("pandas"):
                yield against(work, ours(*pair), {"`pd.crosstab`": partial(pd.crosstab, *pair)})
            else:
                yield _against_polars(work, ours(*pair), partial(group_by, *pair), target=1)


def from_score_matrices() -> Iterator[Row]:
    for rows, classes in [(10**6, 3), (10**6, 10), (50_000, 1000)]:
        truth, scores = softmax_scores(rows, classes)
        work, count = (
            f"{rows_text(rows)} × {classes:,} scores",
            partial(_top_class_counts, truth, scores),
        )
        yield _against_polars(work, ours(truth, y_score=scores), count)
    yield Limit("One `copy()` of 50,000 × 1,000 scores", best_time(scores.copy) * 1000, "ms")


def _top_class_counts(truth: Any, scores: Any) -> Any:
    return group_by(truth, scores.argmax(axis=1))


def from_scores() -> Iterator[Row]:
    truth, scores = fraud(10**7, 0.3)
    rare = fraud(10**7, 0.001)
    cases = {
        "10M binary scores, ready for any threshold": (truth, scores),
        "10M binary scores, 0.1% positive": rare,
        "10M binary scores, tied to two decimals": (truth, scores.round(2)),
        "10M binary scores, constant": (truth, np.full(10**7, 0.3)),
        "10M binary scores, sorted": (truth, np.sort(scores)),
        "1M binary scores": (truth[: 10**6], scores[: 10**6]),
        "1,000 binary scores": (truth[:1000], scores[:1000]),
    }
    for place, (work, (own_truth, own_scores)) in enumerate(cases.items()):
        every = partial(counts_at_thresholds, own_truth, own_scores)
        peer = {"rapidstats, counts at all thresholds": every}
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

    def by_hand() -> Any:
        hits = truth & guess
        by_label, by_row = (
            [each.sum(axis=axis) for each in (hits, truth, guess)] for axis in (0, 1)
        )
        with np.errstate(all="ignore"):
            each = per_class(*np.array(by_label, float))
            return pd.DataFrame(each), np.nanmean(2 * by_row[0] / (by_row[1] + by_row[2]))

    peer = {"scikit-learn matrices and report": report, "NumPy by hand": by_hand}
    yield against("Multilabel, 20,000 × 500", ours(truth, guess), peer)
