"""Metrics of one class against the rest. To add one, add an entry to `PER_CLASS`."""

import numpy as np

from .._core.chunks import Array
from .metric import Metric, amount, share

PER_CLASS = [
    amount(
        "tp",
        "TP",
        lambda tp, fp, fn, tn: tp,
        "Rows of this class that were predicted as it.",
        aliases=("true positives", "hits"),
        better="higher",
    ),
    amount(
        "fp",
        "FP",
        lambda tp, fp, fn, tn: fp,
        "Rows of other classes that were predicted as this one: false alarms.",
        aliases=("false positives", "Type I errors"),
        better="lower",
    ),
    amount(
        "fn",
        "FN",
        lambda tp, fp, fn, tn: fn,
        "Rows of this class that were not predicted as it: misses.",
        aliases=("false negatives", "Type II errors"),
        better="lower",
    ),
    amount(
        "tn",
        "TN",
        lambda tp, fp, fn, tn: tn,
        "Rows of other classes that were not predicted as this one.",
        aliases=("true negatives",),
        better="higher",
    ),
    amount(
        "support",
        "Support",
        lambda tp, fp, fn, tn: tp + fn,
        "How many rows actually are this class.",
        formula="{tp} + {fn}",
    ),
    share(
        "precision",
        "Precision",
        lambda tp, fp, fn, tn: (tp, fp),
        "Of the rows predicted as this class, the share that really are.",
        formula="{tp} / {tp + fp}",
        aliases=("PPV", "positive predictive value"),
    ),
    share(
        "recall",
        "Recall",
        lambda tp, fp, fn, tn: (tp, fn),
        "Of the rows that really are this class, the share that were found.",
        formula="{tp} / {tp + fn}",
        aliases=("sensitivity", "TPR", "true positive rate", "hit rate"),
    ),
    share(
        "specificity",
        "Specificity",
        lambda tp, fp, fn, tn: (tn, fp),
        "Of the rows that are not this class, the share that were rightly left alone.",
        formula="{tn} / {tn + fp}",
        aliases=("TNR", "true negative rate", "selectivity"),
    ),
    Metric(
        "f1",
        "F1",
        lambda tp, fp, fn, tn: 2 * tp / (2 * tp + fp + fn),
        "The harmonic mean of precision and recall: high only when both are.",
        formula="{2 tp} / {2 tp + fp + fn}",
        aliases=("F1 score", "F-score", "Dice"),
    ),
    share(
        "npv",
        "NPV",
        lambda tp, fp, fn, tn: (tn, fn),
        "Of the rows not predicted as this class, the share that really are not.",
        formula="{tn} / {tn + fn}",
        aliases=("negative predictive value",),
    ),
    share(
        "fpr",
        "FPR",
        lambda tp, fp, fn, tn: (fp, tn),
        "Of the rows that are not this class, the share that raised a false alarm.",
        formula="{fp} / {fp + tn}",
        aliases=("false positive rate", "fall-out"),
        better="lower",
    ),
    share(
        "fnr",
        "FNR",
        lambda tp, fp, fn, tn: (fn, tp),
        "Of the rows that really are this class, the share that were missed.",
        formula="{fn} / {fn + tp}",
        aliases=("false negative rate", "miss rate"),
        better="lower",
    ),
    share(
        "fdr",
        "FDR",
        lambda tp, fp, fn, tn: (fp, tp),
        "Of the rows predicted as this class, the share that are false alarms.",
        formula="{fp} / {fp + tp}",
        aliases=("false discovery rate",),
        better="lower",
    ),
    share(
        "false_omission_rate",
        "FOR",
        lambda tp, fp, fn, tn: (fn, tn),
        "Of the rows not predicted as this class, the share that were in fact misses.",
        formula="{fn} / {fn + tn}",
        aliases=("false omission rate",),
        better="lower",
    ),
    share(
        "jaccard",
        "Jaccard",
        lambda tp, fp, fn, tn: (tp, fp + fn),
        "Of the rows that are this class or were predicted as it, the share that are both.",
        formula="{tp} / {tp + fp + fn}",
        aliases=("IoU", "intersection over union", "threat score"),
    ),
    Metric(
        "youden_j",
        "Youden’s J",
        lambda tp, fp, fn, tn: (tp * tn - fp * fn) / ((tp + fn) * (fp + tn)),
        "How far recall exceeds the false positive rate: 0 for guessing, 1 for perfect.",
        formula="{recall} − {fpr}",
        aliases=("Youden", "informedness"),
        range=(-1, 1),
    ),
    Metric(
        "lr_positive",
        "LR+",
        lambda tp, fp, fn, tn: tp * (fp + tn) / (fp * (tp + fn)),
        "The factor by which a prediction of this class multiplies the odds that it is so.",
        formula="{recall} / {fpr}",
        aliases=("positive likelihood ratio",),
        range=(0, np.inf),
    ),
    Metric(
        "lr_negative",
        "LR−",
        lambda tp, fp, fn, tn: fn * (fp + tn) / (tn * (tp + fn)),
        "The factor by which any other prediction multiplies the odds of this class.",
        formula="{fnr} / {specificity}",
        aliases=("negative likelihood ratio",),
        better="lower",
        range=(0, np.inf),
    ),
    Metric(
        "diagnostic_odds_ratio",
        "DOR",
        lambda tp, fp, fn, tn: tp * tn / (fp * fn),
        "The odds of this prediction for rows of this class, over the odds for other rows.",
        formula="({tp} × {tn}) / ({fp} × {fn})",
        aliases=("diagnostic odds ratio",),
        range=(0, np.inf),
    ),
    share(
        "prevalence",
        "Prevalence",
        lambda tp, fp, fn, tn: (tp + fn, fp + tn),
        "The share of all rows that really are this class.",
        formula="{tp + fn} / {tp + fp + fn + tn}",
        aliases=("base rate",),
        better=None,
    ),
    amount(
        "flagged",
        "Flagged",
        lambda tp, fp, fn, tn: tp + fp,
        "How many rows were predicted as this class.",
        formula="{tp} + {fp}",
        aliases=("alerts",),
    ),
]


def f_beta(beta: float) -> Metric:
    square = beta**2
    return Metric(
        f"f{beta:g}",
        f"F{beta:g}",
        lambda tp, fp, fn, tn: (1 + square) * tp / ((1 + square) * tp + square * fn + fp),
        f"Like F1, with recall {beta:g} times as important as precision.",
        formula=f"{{{1 + square:g} tp}} / {{{1 + square:g} tp + {square:g} fn + fp}}",
    )


def at_prevalence(metric: Metric, prevalence: float) -> Metric:
    """The metric where this class is more or less common, with the same recall and specificity."""
    if not 0 < prevalence < 1:
        raise ValueError(f"A prevalence lies between 0 and 1, but it is {prevalence:g}.")

    def compute(tp: Array, fp: Array, fn: Array, tn: Array) -> Array:
        own, rest = prevalence / (tp + fn), (1 - prevalence) / (fp + tn)
        return metric.compute(tp * own, fp * rest, fn * own, tn * rest)

    percent = f"{prevalence * 100:g}%"
    return Metric(
        f"{metric.name}@{prevalence:g}",
        f"{metric.title} at {percent}",
        compute,
        f"What {metric.title} would be if {percent} of all rows were this class, "
        "with the same recall and specificity.",
        better=metric.better,
        range=metric.range,
        is_monotone=metric.is_monotone,
    )
