"""Seeded trials of what `cluster=` promises. The tests run few, and the docs' figures many."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from cmwidget import OVERALL, ConfusionMatrix
from cmwidget._metrics.registry import find_metric

PER_CLASS = ("recall", "specificity", "precision", "f1", "roc_auc")
OF_ALL = ("accuracy", "mcc")


@dataclass(frozen=True)
class Patients:
    """Each patient has a difficulty and a shift of score, which all their rows share."""

    difficulty: float = 1.0
    shift: float = 0.0
    skill: float = 1.0
    has_one_truth: bool = False
    is_uneven: bool = False

    def rows(self, seed, count=40, size=25):
        random = np.random.default_rng(seed)
        sizes = random.geometric(1 / size, count) if self.is_uneven else np.full(count, size)
        patient = np.repeat(np.arange(count), sizes)
        draws = random.random(count)[patient] if self.has_one_truth else random.random(len(patient))
        truth = (draws < 0.35).astype(int)
        return truth, self.scores(random, truth, patient), patient

    def scores(self, random, truth, patient):
        ease, shift = random.normal(size=(2, patient[-1] + 1))[:, patient]
        margin = (2 * truth - 1) * (self.skill + self.difficulty * ease)
        return expit(margin + self.shift * shift + random.normal(size=len(truth)))

    def model(self, seed, is_told=True):
        truth, scores, patient = self.rows(seed)
        return ConfusionMatrix(truth, y_score=scores, cluster=patient if is_told else None)

    def population(self):
        truth, scores, _ = Patients(self.difficulty, self.shift, self.skill).rows(0, 1_000_000, 1)
        return ConfusionMatrix(truth, y_score=scores)


KINDS = {
    "Patients differ in difficulty": Patients(),
    "Each has one truth, and a shift": Patients(0, 1.5, 1.5, has_one_truth=True),
    "Errors are rare, in few patients": Patients(1.5, 0.5, 3.5),
    "Sizes are uneven": Patients(1, 0.5, 1.5, is_uneven=True),
    "Patients do not matter": Patients(0),
}


def coverage(patients, trials, is_told=True, change=lambda model: model):
    """How often each 95% interval holds the population's value, and their mean widths."""
    population = change(patients.population())
    true = {(1, name): population.metric(name)[1] for name in PER_CLASS}
    true |= {(OVERALL, name): population.summary[name] for name in OF_ALL}
    models = (change(patients.model(seed + 1, is_told)) for seed in range(trials))
    low, high = np.array([model.intervals().loc[list(true)] for model in models]).transpose(2, 0, 1)
    values = np.array(list(true.values()))
    return ((low <= values) & (values <= high)).mean(axis=0), (high - low).mean(axis=0)


def floor_holds(patients, trials, is_told=True):
    """How often a threshold found for a floor on recall, with confidence, keeps it."""
    population = patients.population()

    def holds(seed):
        try:
            threshold = patients.model(seed + 1, is_told).best_threshold(
                "specificity", at_least={"recall": 0.7}, confidence=0.95
            )
        except ValueError:
            return np.nan
        return population.at(threshold).metric("recall")[1] >= 0.7

    return np.nanmean([holds(seed) for seed in range(trials)])


def ties_hold(patients, trials, is_told=True):
    """How often two equally good models are not told apart at the 5% level."""

    def holds(seed):
        truth, scores, patient = patients.rows(seed)
        other = patients.scores(np.random.default_rng([seed, 1]), truth, patient)
        old, new = (
            ConfusionMatrix(truth, each >= 0.5, cluster=patient if is_told else None)
            for each in (scores, other)
        )
        return old.compare(new).p_value >= 0.05

    return np.mean([holds(seed) for seed in range(trials)])


def noise_is_unmarked(patients, trials, is_told=True):
    """How often no slice is marked, where patients are dealt to five sites at random."""

    def holds(seed):
        truth, scores, patient = patients.rows(seed)
        model = ConfusionMatrix(truth, y_score=scores, cluster=patient if is_told else None)
        return not model.by(patient % 5)._sliced.beyond_chance(find_metric("accuracy"), 1).any()

    return np.mean([holds(seed) for seed in range(trials)])
