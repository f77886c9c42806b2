"""Seeded trials of the intervals of reweighted models."""

import numpy as np

from cmwidget import OVERALL, ConfusionMatrix

KEYS = [
    (1, "recall"),
    (1, "precision"),
    (1, "npv"),
    (1, "f1"),
    (OVERALL, "accuracy"),
    (OVERALL, "mcc"),
]
# Each class's rows in the test set, the shares of its predictions, and its share in use.
STUDIES = {
    "200 and 200 rows, to 1%": ([200, 200], [[0.95, 0.05], [0.15, 0.85]], [0.99, 0.01]),
    "The same, false alarms seldom seen": ([200, 200], [[0.995, 0.005], [0.3, 0.7]], [0.99, 0.01]),
    "2,000 and 40 rows, to 50%": ([2000, 40], [[0.9, 0.1], [0.2, 0.8]], [0.5, 0.5]),
    "Three classes, one to 90%": (
        [100, 100, 100],
        [[0.98, 0.01, 0.01], [0.1, 0.8, 0.1], [0.1, 0.2, 0.7]],
        [0.9, 0.05, 0.05],
    ),
}


def coverage(study, trials):
    """How often each 95% interval holds the value in use."""
    sizes, rates, shares = study
    truth = ConfusionMatrix.from_counts(1000.5 * np.array(rates) * np.array(shares)[:, None])
    true = np.array(
        [truth.summary[name] if at is OVERALL else truth.metric(name)[at] for at, name in KEYS]
    )

    def bounds(seed):
        counts = np.random.default_rng(seed).multinomial(sizes, rates)
        cm = ConfusionMatrix.from_counts(counts).with_prevalence(dict(enumerate(shares)))
        return cm.intervals().loc[KEYS].to_numpy()

    low, high = np.array([bounds(seed) for seed in range(trials)]).transpose(2, 0, 1)
    return ((low <= true) & (true <= high)).mean(axis=0)
