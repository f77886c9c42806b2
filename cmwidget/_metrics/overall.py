"""Metrics of the whole matrix. To add one, add an entry to `OVERALL_METRICS`."""

from collections.abc import Callable

import numpy as np

from .._core.chunks import Array
from .counts import Counts
from .metric import Metric, amount, share

_NEEDS_SCALE = " Classes that are text need an order: pass labels with all of them, lowest first."


def _above_chance(counts: Counts) -> Array:
    # n * correct - sum(support * flagged), in a form that does not cancel on large counts.
    tp, fp, fn, tn = counts.classes
    return (tp * tn - fp * fn).sum(axis=0)


def _mcc(counts: Counts) -> Array:
    _, fp, fn, tn = counts.classes
    of_truth = (counts.support * (fp + tn)).sum(axis=0)
    of_predictions = (counts.flagged * (fn + tn)).sum(axis=0)
    of_predictions += counts.abstained * (counts.correct + counts.confused)
    return _above_chance(counts) / np.sqrt(of_truth * of_predictions)


def _kappa(counts: Counts) -> Array:
    _, _, fn, tn = counts.classes
    return _above_chance(counts) / (counts.support * (fn + tn)).sum(axis=0)


def _ordinal_kappa(counts: Counts, power: int) -> Array:
    """Abstained rows have no distance from the truth, so this is of the covered rows."""
    tables, scale = counts.tables, counts.scale
    if scale is None:
        return np.full_like(counts.n, np.nan)
    distance = np.abs(scale[tables.actual] - scale.take(tables.predicted, mode="clip"))
    observed = counts.total(distance**power * ~counts.is_abstained)
    order = np.argsort(scale, kind="stable")
    actual, predicted, place = (
        counts.covered_support[order],
        counts.flagged[order],
        scale[order, None],
    )
    # The distance between two classes is the sum of the gaps between them.
    low_actual, low_predicted = actual.cumsum(axis=0), predicted.cumsum(axis=0)
    n = low_actual[-1]
    crossings = low_actual * (low_predicted[-1] - low_predicted) + low_predicted * (n - low_actual)
    expected = (crossings[:-1] * np.diff(place, axis=0)).sum(axis=0) / n
    if power == 2:
        centre = (place * actual).sum(axis=0) / n
        squares = ((place - centre) ** 2 * (actual + predicted)).sum(axis=0)
        expected = np.where(expected > 0, squares, 0)
    return 1 - observed / expected


def _balanced_accuracy(counts: Counts) -> Array:
    has_rows = counts.support > 0
    recall = np.where(has_rows, counts.classes.tp / counts.support, 0)
    return recall.sum(axis=0) / has_rows.sum(axis=0)


def _term(name: str, title: str, compute: Callable[[Counts], Array]) -> Metric:
    return amount(name, title, compute, "", per_class=False)


OVERALL_METRICS = [
    amount(
        "n",
        "Rows",
        lambda counts: counts.n,
        "How many rows there actually are.",
        per_class=False,
        needs="outcomes",
        spares_negatives=True,
    ),
    share(
        "accuracy",
        "Accuracy",
        lambda counts: (counts.correct, counts.confused + counts.abstained),
        "The share of all rows that were predicted correctly.",
        formula="{correct} / {n}",
        per_class=False,
    ),
    Metric(
        "baseline_accuracy",
        "Baseline",
        lambda counts: counts.support.max(axis=0) / counts.n,
        "The accuracy of always predicting the most common class.",
        formula="{majority} / {n}",
        aliases=("no-information rate",),
        per_class=False,
        better=None,
    ),
    Metric(
        "balanced_accuracy",
        "Balanced accuracy",
        _balanced_accuracy,
        "The mean recall of the classes, so that a rare class counts as much as a common one.",
        formula="mean of {each recall}",
        per_class=False,
    ),
    Metric(
        "mcc",
        "MCC",
        _mcc,
        "The correlation of truth and prediction: 0 for guessing, 1 for perfect.",
        formula="{covariance} / √({truth_variance} × {prediction_variance})",
        aliases=("Matthews correlation coefficient", "matthews_corrcoef", "phi"),
        per_class=False,
        range=(-1, 1),
    ),
    Metric(
        "kappa",
        "Kappa",
        _kappa,
        "How much of the way from chance agreement to full agreement the model gets.",
        formula="({accuracy} − {chance}) / (1 − {chance})",
        aliases=("Cohen’s kappa", "cohen_kappa"),
        per_class=False,
        range=(-1, 1),
    ),
    Metric(
        "linear_kappa",
        "Linear kappa",
        lambda counts: _ordinal_kappa(counts, 1),
        "Kappa for ordered classes, where an error counts by how far it is off." + _NEEDS_SCALE,
        per_class=False,
        range=(-1, 1),
    ),
    Metric(
        "quadratic_kappa",
        "Quadratic kappa",
        lambda counts: _ordinal_kappa(counts, 2),
        "Kappa for ordered classes, where an error counts by the square of how far it is off."
        + _NEEDS_SCALE,
        aliases=("QWK",),
        per_class=False,
        range=(-1, 1),
    ),
    share(
        "coverage",
        "Coverage",
        lambda counts: (counts.correct + counts.confused, counts.abstained),
        "The share of rows that got a prediction.",
        formula="{covered} / {n}",
        per_class=False,
    ),
    share(
        "covered_accuracy",
        "Covered accuracy",
        lambda counts: (counts.correct, counts.confused),
        "The accuracy on the rows that got a prediction.",
        formula="{correct} / {covered}",
        aliases=("selective accuracy",),
        per_class=False,
    ),
    amount(
        "abstained",
        "Abstained",
        lambda counts: counts.abstained,
        "How many rows got no prediction.",
        per_class=False,
        better="lower",
    ),
]

COST = amount(
    "cost",
    "Cost",
    lambda counts: counts.cost,
    "The sum of what every row’s outcome costs. A gain is a negative cost.",
    per_class=False,
    better="lower",
    range=(-np.inf, np.inf),
    spares_negatives=True,
)


def _rate_term(name: str, title: str, compute: Callable[[Counts], Array]) -> Metric:
    return Metric(name, title, compute, "", per_class=False, better=None)


def _impurity(parts: Array, n: Array) -> Array:
    return 1 - ((parts / n) ** 2).sum(axis=0)


# Steps of the formulas above. They are sent to the view, and listed nowhere.
TERMS = [
    _term("correct", "correct", lambda counts: counts.correct),
    _term("covered", "covered", lambda counts: counts.correct + counts.confused),
    _term("majority", "largest class", lambda counts: counts.support.max(axis=0)),
    _rate_term(
        "chance",
        "chance",
        lambda counts: (counts.support * counts.flagged).sum(axis=0) / counts.n**2,
    ),
    _rate_term("covariance", "covariance", lambda counts: _above_chance(counts) / counts.n**2),
    _rate_term("truth_variance", "var(actual)", lambda counts: _impurity(counts.support, counts.n)),
    _rate_term(
        "prediction_variance",
        "var(predicted)",
        lambda counts: _impurity(np.vstack([counts.flagged, counts.abstained]), counts.n),
    ),
]


def class_mean(values: Array, weights: Array, zero_division: float) -> Array:
    """A mean over classes in which an undefined value counts as `zero_division`, unless NaN."""
    filled = np.where(np.isnan(values), zero_division, values)
    counted = np.where(np.isnan(filled), 0, weights)
    return np.where(counted > 0, filled * counted, 0).sum(axis=0) / counted.sum(axis=0)


def _macro(metric: Metric, counts: Counts) -> Array:
    return class_mean(metric.of(counts), counts.present, counts.zero_division)


def _weighted(metric: Metric, counts: Counts) -> Array:
    mean = class_mean(metric.of(counts), counts.support, counts.zero_division)
    # Where only classes without support are defined, scikit-learn takes their plain mean.
    return np.where(np.isnan(mean), _macro(metric, counts), mean) if np.isnan(mean).any() else mean


def _micro(metric: Metric, counts: Counts) -> Array:
    value = metric.of(counts.pooled)
    return np.where(np.isnan(value), counts.zero_division, value)


AVERAGES = {
    "macro": (_macro, "with every class counting the same", "mean of {each %s}"),
    "micro": (_micro, "of the counts of all classes added together", ""),
    "weighted": (_weighted, "with each class counting by its support", ""),
}


def averaged(metric: Metric, how: str) -> Metric:
    average, manner, formula = AVERAGES[how]
    title = metric.title.lower() if metric.title[1:].islower() else metric.title
    if how == "micro" and metric.formula and metric.name in ("precision", "recall", "f1"):
        formula = metric.formula.replace("{", "{all ")
    return Metric(
        f"{how}_{metric.name}",
        f"{how.title()} {title}",
        lambda counts: average(metric, counts),
        f"{'The' if how == 'micro' else 'The mean'} {title} {manner}.".replace(" with", ", with"),
        formula=formula.replace("%s", metric.name),
        per_class=False,
        better=metric.better,
        range=metric.range,
        is_monotone=metric.is_monotone,
        needs="outcomes",
        spares_negatives=not metric.needs_negatives,
    )
