"""Rows that are no plain sample: clusters, another class mix, and labels that share their rows."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.stats import bootstrap
from sklearn import metrics
from sklearn.utils.class_weight import compute_sample_weight

from cmwidget import ConfusionMatrix
from tests import cluster_trials, label_trials, prevalence_trials
from tests.cluster_trials import KINDS, Patients

from .measure import Row, against, read

_TRIALS, _FEWER_TRIALS = 300, 200


def _percents(shares: object) -> list[str]:
    return [f"{share:.1%}" for share in np.ravel(shares)]


def cluster_intervals() -> Iterator[list[str]]:
    names = (*cluster_trials.PER_CLASS, *cluster_trials.OF_ALL)
    yield ["40 patients, 1,000 rows", *(f"`{name}`" for name in names), "Lowest without `cluster`"]
    for name, patients in KINDS.items():
        held, _ = cluster_trials.coverage(patients, _TRIALS)
        untold, _ = cluster_trials.coverage(patients, _TRIALS // 3, is_told=False)
        yield [name, *_percents([*held, untold.min()])]


def cluster_tests() -> Iterator[list[str]]:
    trials = {
        "A floor found with `confidence` holds": cluster_trials.floor_holds,
        "Equal models tie": cluster_trials.ties_hold,
        "No random slice is marked": cluster_trials.noise_is_unmarked,
    }
    yield ["With `cluster` (and without)", *trials]
    for name, patients in KINDS.items():
        shares = [
            (each(patients, _TRIALS), each(patients, _TRIALS // 3, False))
            for each in trials.values()
        ]
        yield [name, *(f"{told:.1%} ({untold:.0%})" for told, untold in shares)]


def prevalence_intervals() -> Iterator[list[str]]:
    yield ["Reweighted", *(f"`{name}`" for _, name in prevalence_trials.KEYS)]
    for name, study in prevalence_trials.STUDIES.items():
        yield [name, *_percents(prevalence_trials.coverage(study, _FEWER_TRIALS))]


def label_intervals() -> Iterator[list[str]]:
    tests = ["Equal models tie on `micro_f1`", "On `macro_f1`", "No random slice is marked"]
    yield ["Rows × labels", *(f"`{name}`" for name in label_trials.AVERAGES), *tests]
    for shape in ((200, 8), (1000, 50)):
        held = label_trials.coverage(_FEWER_TRIALS, *shape)
        avoided = label_trials.false_alarms_avoided(_FEWER_TRIALS, *shape)
        yield ["{:,} × {}".format(*shape), *_percents([*held, *avoided])]


def speeds() -> Iterator[Row]:
    truth, scores, patient = Patients().rows(0, 4000, 250)
    predicted = (scores >= 0.5).astype(int)

    def by_bootstrap() -> object:
        cells = np.bincount(4 * patient + 2 * truth + predicted).reshape(-1, 4).T

        def figures(tn, fp, fn, tp, axis):  # type: ignore[no-untyped-def]
            tn, fp, fn, tp = (each.sum(axis) for each in (tn, fp, fn, tp))
            return np.array([tp / (tp + fn), tp / (tp + fp), 2 * tp / (2 * tp + fp + fn)])

        return bootstrap(cells, figures, paired=True, n_resamples=2000, method="percentile")

    yield against(
        "Every interval, 1M rows in 4,000 clusters",
        lambda: ConfusionMatrix(truth, predicted, cluster=patient).intervals(),
        {"SciPy's bootstrap of clusters, for three metrics": by_bootstrap},
    )

    def by_weights() -> object:
        weights = compute_sample_weight({0: 0.99 / 0.65, 1: 0.01 / 0.35}, truth)
        return metrics.confusion_matrix(truth, scores >= 0.5, sample_weight=weights)

    scored, shares = ConfusionMatrix(truth, y_score=scores), iter(np.linspace(0.01, 0.5, 1000))
    yield against(
        "Another prevalence, 1M scores",
        lambda: read(scored.with_prevalence(next(shares))),
        {"scikit-learn with weights": by_weights},
    )

    tags, chances = label_trials.tagged(0, 20_000, 200)
    flagged, site = chances >= 0.5, pd.Series(np.arange(20_000) % 10)
    yield against(
        "Ten slices, 20,000 × 200 labels",
        lambda: ConfusionMatrix(tags, flagged).by(site).summary,
        {
            "scikit-learn's report for each": lambda: [
                metrics.classification_report(tags[rows], flagged[rows], zero_division=0)
                for rows in site.groupby(site).indices.values()
            ]
        },
    )
