"""Ranking metrics, the search for a threshold, rows, slices and comparison."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import scors
from rapidstats import metrics as rapid
from scipy import stats
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve

from cmwidget import ConfusionMatrix, ConfusionMatrixWidget
from tests.samples import fraud, softmax_scores
from tests.widget.wire import Browser

from .by_hand import frames
from .counting import counts_at_thresholds
from .measure import Limit, Row, against, best_time, rows_text


def ranking() -> Iterator[Row]:
    truth, scores = fraud(10**7, 0.3)
    is_positive, weights = truth.astype(bool), np.random.default_rng(0).random(10**7)
    for own, work, target in [(None, "10M scores", 5), (weights, "10M weighted scores", 2)]:
        peers = {
            "rapidstats": lambda own=own: [
                each(truth, scores, sample_weight=own)
                for each in (rapid.roc_auc, rapid.average_precision)
            ],
            "scors": lambda own=own: [
                each(is_positive, scores, weights=own)
                for each in (scors.roc_auc, scors.average_precision)
            ],
        }
        yield against(
            f"ROC AUC and average precision, {work}",
            partial(_ranked, truth, scores, own),
            peers,
            target,
        )
    for rows, classes in [(10**6, 10), (50_000, 1000)]:
        labels, matrix = softmax_scores(rows, classes)
        peer = {"A loop over scors, AUC only": partial(_loop_over_scors, labels, matrix)}
        work = f"One-against-rest AUC and AP, {rows_text(rows)} × {classes:,}"
        yield against(work, partial(_ranked, labels, matrix), peer, 4)

    model = partial(ConfusionMatrix, truth, y_score=scores, threshold=0.5)
    peer = {"rapidstats": partial(rapid.brier_loss, truth, scores)}
    yield against("Brier score, 10M scores", lambda: model().metric("brier"), peer)
    peer = {"scikit-learn": partial(calibration_curve, truth, scores, n_bins=10)}
    yield against("`calibration()`, 10M scores", lambda: model().calibration(), peer)

    for metric, theirs in {"f1": "fbeta", "mcc": "mcc"}.items():
        every = partial(rapid.confusion_matrix_at_thresholds, truth, scores, metrics=[theirs])
        yield against(
            f"`best_threshold({metric!r})`, 10M scores",
            lambda metric=metric: ConfusionMatrix(truth, y_score=scores).best_threshold(metric),
            {"rapidstats, that metric at all thresholds": every},
            3,
        )
    counts = {
        "rapidstats, counts at all thresholds": partial(counts_at_thresholds, truth, scores),
        "scikit-learn `confusion_matrix_at_thresholds`": partial(
            sk.confusion_matrix_at_thresholds, truth, scores
        ),
    }
    yield against(
        "`curve()`, 10M scores",
        lambda: ConfusionMatrix(truth, y_score=scores).curve(),
        counts,
    )
    for rows in (1000, 10**7):
        counted = ConfusionMatrix(truth[:rows], scores[:rows] >= 0.5)
        yield Limit(
            f"`intervals()` of the table of {rows_text(rows)} rows",
            best_time(counted.intervals) * 1000,
            "ms",
        )


def _ranked(truth: Any, scores: Any, weights: Any = None) -> Any:
    return ConfusionMatrix(truth, y_score=scores, sample_weight=weights).score_metrics


def _loop_over_scors(truth: Any, scores: Any) -> Any:
    return [
        scors.roc_auc(truth == code, np.ascontiguousarray(own)) for code, own in enumerate(scores.T)
    ]


def rows_and_slices() -> Iterator[Row]:
    truth, scores = fraud(10**7, 0.3)
    shops = np.array([f"shop {code}" for code in range(50)])[
        np.random.default_rng(0).integers(50, size=10**7)
    ]
    frame = pd.DataFrame({"y": truth, "p": scores, "shop": pd.Series(shops, dtype="str")})
    model = ConfusionMatrix.from_frame(frame, "y", y_score="p")
    browser = Browser(ConfusionMatrixWidget(model))
    # A new threshold each time, so that nothing is answered from memory.
    thresholds = iter(np.linspace(0.5, 0.51, 10_000).tolist())
    for name, (actual, predicted) in {"an error cell": (1, 0), "the largest cell": (0, 0)}.items():

        def mask_and_sort(actual: int = actual, predicted: int = predicted) -> Any:
            return frame[(frame.y == actual) & ((frame.p >= 0.5) == predicted)].nsmallest(10, "p")

        def page(cell: tuple[int, int] = (actual, predicted)) -> Any:
            return browser.rows(selected_cell=list(cell), threshold=next(thresholds))["index"]

        yield against(
            f"Widget: first page of {name}, 10M rows",
            page,
            {"pandas mask and `nsmallest`": mask_and_sort},
            3,
        )

    columns = pl.from_pandas(frame)

    def grouped() -> Any:
        cells = columns.group_by("shop", truth="y", guess=(pl.col("p") >= 0.5).cast(int)).len()
        return pd.DataFrame(
            [frames(own)[2] for own in cells.partition_by("shop", include_key=False)]
        )

    peer = {"Polars and NumPy": grouped}

    def slices() -> Any:
        return ConfusionMatrix.from_frame(frame, "y", y_score="p", threshold=0.5).by("shop").summary

    def slices_tab() -> Any:
        question = {"column": 2, "metrics": ["recall", "precision", "accuracy"], "code": 1}
        with_widget = Browser(ConfusionMatrixWidget.from_frame(frame, "y", y_score="p"))
        answer = with_widget.ask("slices", **question)["names"]
        with_widget.widget.close()
        return answer

    yield against("50 slices of 10M rows, all metrics, from the frame", slices, peer)
    yield against("50 slices of 10M rows, from the frame to the Slices tab", slices_tab, peer)
    other = fraud(10**7, 0.3, skill=2.1)[1]
    guesses = [(each >= 0.5).astype(int) for each in (scores, other)]

    def by_hand() -> Any:
        joint = np.bincount(4 * truth + 2 * guesses[0] + guesses[1]).reshape(2, 2, 2)
        fixed, broke = joint[0, 1, 0] + joint[1, 0, 1], joint[0, 0, 1] + joint[1, 1, 0]
        return joint.sum(axis=1) - joint.sum(axis=2), stats.binomtest(fixed, fixed + broke)

    def compared() -> Any:
        change = ConfusionMatrix(truth, guesses[0]).compare(ConfusionMatrix(truth, guesses[1]))
        return change.matrix, change.p_value

    yield against("Comparing two models on 10M rows", compared, {"NumPy and SciPy": by_hand})
    browser.widget.close()
