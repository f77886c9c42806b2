"""The peer that does the same job: Polars counts, and NumPy makes the same three pandas objects."""

from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from scipy.sparse import csc_matrix

_SPARSE_ABOVE = 2000


def group_by(truth: Any, guess: Any, weights: Any = None) -> pl.DataFrame:
    groups = pl.DataFrame({"truth": truth, "guess": guess, "w": weights}).group_by("truth", "guess")
    return groups.len() if weights is None else groups.agg(pl.col("w").sum())


def frames(cells: pl.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame, pd.Series]:
    """`matrix`, `metrics` and `summary` from a `group_by`. It checks nothing, and keeps no rows."""
    labels, actual, predicted = _coded(cells["truth"], cells["guess"])
    counts, size = cells[:, -1].to_numpy(), len(labels)
    if size > _SPARSE_ABOVE:
        sparse = csc_matrix((counts, (actual, predicted)), (size, size))
        matrix = pd.DataFrame.sparse.from_spmatrix(sparse, labels, labels)
    else:
        dense = np.zeros((size, size), counts.dtype)
        dense[actual, predicted] = counts
        matrix = pd.DataFrame(dense, labels, labels, copy=False)
    counts = counts.astype(float)
    support, flagged = (np.bincount(codes, counts, size) for codes in (actual, predicted))
    is_correct = actual == predicted
    with np.errstate(all="ignore"):
        each = per_class(
            np.bincount(actual[is_correct], counts[is_correct], size), support, flagged
        )
        overall = _overall(each, counts, np.abs(actual - predicted))
    return matrix, pd.DataFrame(each, labels, copy=False), pd.Series(overall)


def _coded(truth: pl.Series, guess: pl.Series) -> tuple[pd.Index, Any, Any]:
    both = pl.concat([truth, guess])
    if both.dtype.is_numeric():
        codes, labels = pd.factorize(both.to_numpy(), sort=True, use_na_sentinel=False)
    else:
        labels = both.unique().cast(pl.String).sort().to_list()
        codes = both.cast(pl.Enum(labels)).to_physical().to_numpy().astype(int)
    return pd.Index(labels), codes[: len(truth)], codes[len(truth) :]


def per_class(tp: Any, support: Any, flagged: Any) -> dict[str, Any]:
    n, fp, fn = support.sum(), flagged - tp, support - tp
    tn = n - support - fp
    recall, specificity = tp / support, tn / (tn + fp)
    return {
        "tp": tp,
        "fp": fp,
        "fn": fn,
        "tn": tn,
        "support": support,
        "precision": tp / flagged,
        "recall": recall,
        "specificity": specificity,
        "f1": 2 * tp / (support + flagged),
        "npv": tn / (tn + fn),
        "fpr": 1 - specificity,
        "fnr": 1 - recall,
        "fdr": fp / flagged,
        "false_omission_rate": fn / (tn + fn),
        "jaccard": tp / (support + fp),
        "youden_j": recall + specificity - 1,
        "lr_positive": recall / (1 - specificity),
        "lr_negative": (1 - recall) / specificity,
        "diagnostic_odds_ratio": tp * tn / (fp * fn),
        "prevalence": support / n,
        "flagged": flagged,
    }


def _overall(each: dict[str, Any], counts: Any, distance: Any) -> dict[str, float]:
    n = counts.sum()
    actual, predicted, accuracy = each["prevalence"], each["flagged"] / n, each["tp"].sum() / n
    chance, place = actual @ predicted, np.arange(len(actual))
    spread = (1 - actual @ actual) * (1 - predicted @ predicted)
    low_actual, low_predicted = actual.cumsum(), predicted.cumsum()
    linear = (low_actual + low_predicted - 2 * low_actual * low_predicted).sum()
    squared = place**2 @ (actual + predicted) - 2 * (place @ actual) * (place @ predicted)
    overall = {
        "n": n,
        "accuracy": accuracy,
        "baseline_accuracy": actual.max(),
        "balanced_accuracy": each["recall"].mean(),
        "mcc": (accuracy - chance) / np.sqrt(spread),
        "kappa": (accuracy - chance) / (1 - chance),
        "linear_kappa": 1 - (distance * counts).sum() / n / linear,
        "quadratic_kappa": 1 - (distance**2 * counts).sum() / n / squared,
    }
    for name in ("precision", "recall", "f1"):
        overall[f"macro_{name}"] = each[name].mean()
        overall[f"micro_{name}"] = accuracy
        overall[f"weighted_{name}"] = each[name] @ actual
    return overall
