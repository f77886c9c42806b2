"""Seeded trials of the intervals and tests of multilabel models."""

import numpy as np
from scipy.special import expit

from cmwidget import OVERALL, ConfusionMatrix
from cmwidget._metrics.registry import find_metric

AVERAGES = ["micro_f1", "macro_f1", "samples_f1", "subset_accuracy", "hamming_loss"]


def tagged(seed, rows, labels):
    """Labels grow rarer, some rows have many, and a hard row is hard for all of its labels."""
    random = np.random.default_rng(seed)
    shares = 0.4 / np.arange(1, labels + 1) ** 0.8
    truth = random.random((rows, labels)) < shares * random.uniform(0.2, 1.8, (rows, 1))
    return truth, scores_for(truth, random)


def scores_for(truth, random):
    skill = random.normal(2, 1, (len(truth), 1))
    return expit((2 * truth - 1) * skill + random.normal(size=truth.shape) - 0.5)


def coverage(trials, rows, labels):
    """How often each 95% interval holds the population's value."""

    def model(seed, rows):
        truth, scores = tagged(seed, rows, labels)
        return ConfusionMatrix(truth, scores >= 0.5)

    true = model(trials, 4_000_000 // labels).summary[AVERAGES].to_numpy()
    found = [
        model(seed, rows).intervals(metrics=AVERAGES).loc[OVERALL].loc[AVERAGES]
        for seed in range(trials)
    ]
    low, high = np.transpose(found, (2, 0, 1))
    return ((low <= true) & (true <= high)).mean(axis=0)


def false_alarms_avoided(trials, rows, labels):
    """How often two equally good models tie on micro and on macro F1, and no random slice is marked."""

    def holds(seed):
        truth, scores = tagged(seed, rows, labels)
        other = scores_for(truth, np.random.default_rng([seed, 1]))
        old, new = (ConfusionMatrix(truth, each >= 0.5) for each in (scores, other))
        chances = old.compare(new).intervals(metrics=AVERAGES[:2]).p_value
        marks = old.by(np.arange(rows) % 5)._sliced.beyond_chance(find_metric("micro_f1"), None)
        return [*(chances >= 0.05), not marks.any()]

    return np.mean([holds(seed) for seed in range(trials)], axis=0)
