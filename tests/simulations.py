"""Seeded trials of what intervals promise. The tests run few, and the docs' figures many."""

import warnings

import numpy as np

from cmwidget import OVERALL, ConfusionMatrix, InputNotice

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


def false_alarms(trials):
    """For each kind of sound model, from useless to good: the share that got some notice."""

    def binary(random):
        rows, skill = int(10 ** random.uniform(1, 3.7)), random.choice([0.01, 0.1, 0.5, 1, 2])
        return fraud(rows, random.choice([0.02, 0.2, 0.5, 0.8, 0.97]), random.integers(1e9), skill)

    def many(random):
        rows, classes = int(10 ** random.uniform(1, 3.7)), random.choice([3, 5, 20, 100])
        logits = random.normal(size=(rows, classes))
        # Classes are as uneven as words, or even, and the model knows it.
        prior = -np.log(np.arange(1, classes + 1)) * random.choice([0, 1, 2])
        truth = (prior + random.gumbel(size=logits.shape)).argmax(axis=1)
        skill = random.choice([0.01, 0.3, 1, 3])
        logits[np.arange(rows), truth] += skill
        logits = skill * logits + prior
        return truth, np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)

    def text(codes):
        return [f"class_{code}" for code in codes]

    def lone(random):
        truth, scores = binary(random)
        return ConfusionMatrix(truth, y_score=scores)

    def columns(random):
        truth, scores = many(random)
        return ConfusionMatrix(truth, y_score=scores, score_labels=range(scores.shape[1]))

    def labels(random):
        truth, scores = many(random)
        return ConfusionMatrix(text(truth), text(scores.argmax(axis=1)))

    def confidence(random):
        truth, scores = binary(random)
        return ConfusionMatrix(truth, scores > 0.5, y_score=np.maximum(scores, 1 - scores))

    kinds = {"One score column": lone, "A column for each class": columns, "Text labels": labels}
    kinds["A label with its confidence"] = confidence
    with warnings.catch_warnings(action="ignore", category=InputNotice):
        return {
            name: np.mean(
                [bool(make(np.random.default_rng(seed)).notices) for seed in range(trials)]
            )
            for name, make in kinds.items()
        }
