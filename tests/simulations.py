"""Seeded trials of what intervals promise. The tests run few, and the docs' figures many."""

import numpy as np

from cmwidget import OVERALL, ConfusionMatrix

from .samples import fraud


def coverage(trials, weighted):
    """How often each 95% interval from 400 rows holds the population's value."""

    def model(rows, seed):
        truth, scores = fraud(rows, 0.25, seed, skill=1.5)
        # Heavier for positives, as when a sample is weighted back to a population.
        spread = np.random.default_rng([seed, 1]).uniform(0.2, 2, rows) * (1 + 2 * truth)
        return ConfusionMatrix(truth, y_score=scores, sample_weight=spread if weighted else None)

    population = model(2_000_000, trials)
    true = {
        (1, name): population.metric(name)[1] for name in ("recall", "precision", "f1", "roc_auc")
    }
    true |= {(OVERALL, name): population.summary[name] for name in ("accuracy", "mcc", "kappa")}
    values = np.array(list(true.values()))
    samples = np.array([model(400, seed).intervals().loc[list(true)] for seed in range(trials)])
    covered = ((samples[..., 0] <= values) & (values <= samples[..., 1])).mean(axis=0)
    return {name: share for (_, name), share in zip(true, covered, strict=True)}


def floor_misses(trials, metric):
    """How often a threshold for a floor of 0.9 misses it on fresh rows, without and with confidence."""

    def model(rows, seed):
        truth, scores = fraud(rows, 0.25, seed, skill=2.8)
        return ConfusionMatrix(truth, y_score=scores)

    fresh, goal = model(1_000_000, trials), "specificity" if metric == "recall" else "recall"

    def misses(cm, confidence):
        threshold = cm.best_threshold(goal, at_least={metric: 0.9}, confidence=confidence)
        return fresh.at(threshold).metric(metric)[1] < 0.9

    models = (model(1000, seed) for seed in range(trials))
    return np.mean([[misses(cm, None), misses(cm, 0.95)] for cm in models], axis=0)
