"""The search for slices against Sliceline, and suspect labels against cleanlab."""

import os
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from cleanlab.experimental.label_issues_batched import find_label_issues_batched
from cleanlab.filter import find_label_issues
from sklearn.metrics import average_precision_score
from sliceline.slicefinder import Slicefinder

from cmwidget import ConfusionMatrix
from tests.noise_trials import NOISES, SCORED, as_ranking
from tests.samples import softmax_scores
from tests.slice_trials import PLANTED, noise, planted_trial

from .measure import Ratio, Row, against, best_time

_ORDERS = ("self_confidence", "normalized_margin")


def speed() -> Iterator[Row]:
    random, rows = np.random.default_rng(0), 100_000
    numbers, words = random.normal(size=(rows, 15)), random.integers(5, size=(rows, 15))
    data = pd.DataFrame(numbers).add_prefix("x").join(pd.DataFrame(words).add_prefix("c").map(str))
    truth = random.integers(2, size=rows)
    errors = random.random(rows) < np.where((words[:, 0] == 1) & (numbers[:, 0] > 1), 0.3, 0.1)

    def ours() -> pd.DataFrame:
        return ConfusionMatrix(truth, truth ^ errors, data=data).find_slices()

    # Sliceline takes only categories. It is given integers, and cutting them is not in its time.
    fifths = [pd.qcut(column, 5, labels=False) for column in numbers.T]
    coded, start = np.column_stack([*fifths, words]), time.perf_counter()
    Slicefinder(alpha=0.95, k=10, max_l=2, min_sup=100, verbose=False).fit(coded, errors * 1.0)
    peer_seconds = time.perf_counter() - start
    work = "`find_slices`, 100,000 rows × 30 columns, depth 2"
    yield Ratio(work, best_time(ours), "Sliceline", peer_seconds, 50)

    labels, scores = softmax_scores(10**6, 10)
    peer = partial(find_label_issues, labels, scores, return_indices_ranked_by=_ORDERS[0], n_jobs=1)
    batched = partial(find_label_issues_batched, labels, scores, n_jobs=1, verbose=False)
    for name, theirs, target in [
        ("find_label_issues", peer, 5),
        ("find_label_issues_batched", batched, 1),
    ]:
        yield against(
            "`suspects`, 1M rows × 10 classes" + ", against batches" * (theirs is batched),
            lambda: ConfusionMatrix(labels, y_score=scores).suspects(),
            {f"cleanlab’s `{name}`": theirs},
            target,
        )


def slices() -> Iterator[list[str]]:
    yield ["Data, 100 sets of each", "Result", "Target"]
    for kind in ("plain", "weights", "clusters"):
        alarms = sum(len(noise(kind, seed).find_slices()) > 0 for seed in range(100))
        yield [f"Noise, {kind}", f"Something is found in {alarms}", "At most 5"]
    for kind in PLANTED:
        firsts = sum(planted_trial(kind, seed)[0] > 0.5 for seed in range(100))
        yield [f"Planted: {kind}", f"It comes first in {firsts}", "At least 95"]


def labels() -> Iterator[list[str]]:
    yield ["Scores", "Planted noise", "Average precision", "cleanlab’s", "Wrong", "Estimate"]
    for name, scored in SCORED.items():
        for kind, spoil in NOISES.items():
            truth, given, scores = scored(spoil)
            is_wrong, found = truth != given, ConfusionMatrix(given, y_score=scores).suspects()
            ours, *theirs = (
                average_precision_score(is_wrong, as_ranking(rows, len(truth)))
                for rows in (found.index, *_ranked_by_cleanlab(given, scores))
            )
            counts = f"{is_wrong[found.index].sum():,}", f"{found.attrs['estimate']:,.0f}"
            yield [name, kind, f"{ours:.3f}", f"{max(theirs):.3f}", *counts]


def checked_labels() -> Iterator[list[str]]:
    folder = Path(os.environ["CMWIDGET_REFERENCE_DATA"])
    checks = pd.read_parquet(folder / "label_checks.parquet")
    yield [
        "Data",
        "Confirmed errors in the first 200",
        "cleanlab’s",
        "Confirmed in all",
        "Estimate",
    ]
    for name, own in checks[checks.votes_for_given < 3].groupby("dataset"):
        frame = pd.read_parquet(folder / f"{name}.parquet")
        given, scores = frame.y_true.to_numpy(int), frame.filter(like="p_").to_numpy(float)
        found = ConfusionMatrix(given, y_score=scores).suspects()
        ours, *theirs = (
            np.isin(rows[:200], own.row).sum()
            for rows in (found.index, *_ranked_by_cleanlab(given, scores))
        )
        yield [name, *map(str, (ours, max(theirs), len(own))), f"{found.attrs['estimate']:.0f}"]


def _ranked_by_cleanlab(given: np.ndarray, scores: np.ndarray) -> list[np.ndarray]:
    within = scores.clip(0, 1)
    return [
        find_label_issues(given, within, return_indices_ranked_by=by, n_jobs=1) for by in _ORDERS
    ]
