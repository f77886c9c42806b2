"""The rules of the manual, written the slow and obvious way."""

from collections import Counter

import numpy as np

from cmwidget import ABSTAINED


def passes(score, threshold):
    """On an array, since NumPy 1 widens a lone float32 before it compares."""
    return (np.array([score]) >= threshold)[0]


def predict(scores, threshold, columns, pos_label=None, negative=None):
    """`columns` has the class of each score column. The threshold may be any policy."""
    if isinstance(threshold, tuple):
        low, high = (predict(scores, end, columns, pos_label, negative) for end in threshold)
        return [one if one == other else ABSTAINED for one, other in zip(low, high, strict=True)]
    if isinstance(threshold, dict):
        each = {label: predict(scores, own, columns) for label, own in threshold.items()}
        tops = predict(scores, -np.inf, columns)
        return [each[top][row] if top in each else top for row, top in enumerate(tops)]
    predictions = []
    for row in np.asarray(scores).reshape(len(scores), -1):
        own = row if pos_label is None or len(columns) > 2 else row[[columns.index(pos_label)]]
        if np.isnan(own.astype(float)).any():
            predictions.append(ABSTAINED)
        elif pos_label is None:
            predictions.append(columns[row.argmax()] if passes(row.max(), threshold) else ABSTAINED)
        elif passes(row[columns.index(pos_label)], threshold):
            predictions.append(pos_label)
        else:
            others = [place for place, label in enumerate(columns) if label != pos_label]
            best = max(others, key=row.__getitem__, default=None)
            predictions.append(negative if best is None else columns[best])
    return predictions


def cells(truth, predicted, weights=None):
    counts = Counter()
    for row, cell in enumerate(zip(list(truth), predicted, strict=True)):
        counts[cell] += 1 if weights is None else weights[row]
    return {cell: count for cell, count in counts.items() if count}


def cells_of(matrix):
    return {
        (actual, predicted): count
        for actual, row in zip(matrix.index, matrix.to_numpy(), strict=True)
        for predicted, count in zip(matrix.columns, row, strict=True)
        if count
    }


def table(model):
    return model.matrix.to_numpy().tolist()


def as_scored(given):
    """Rows of zeros have no score, and two columns whose sum varies are decided by difference."""
    scores = given.copy()
    if scores.shape[1] > 1 and not (scores < 0).any():
        scores[(scores == 0).all(axis=1)] = np.nan
    if scores.shape[1] != 2:
        return scores
    with np.errstate(all="ignore"):
        sums = scores.astype(np.promote_types(scores.dtype, "f4")).sum(axis=1)
        sums = sums[scores.any(axis=1) & ~np.isnan(sums)]
        noise = 4 * np.finfo(scores.dtype).eps * np.abs(sums).max(initial=0)
        is_constant = len(set(sums)) <= 1 or np.ptp(sums) <= noise < np.inf
        are_shares = any((np.abs(sums - whole) <= 0.021 * whole).all() for whole in (1, 100))
        return scores if is_constant or are_shares else scores - scores[:, ::-1]


def band_figures(truth, scores, weights, costs, lows, highs):
    """For classes 0 and 1, with a row for each low end and a column for each high end."""
    weights = np.ones(len(truth)) if weights is None else weights
    own = [weights * (truth == label) for label in (0, 1)]
    tn, fn = (((scores < lows[:, None]) @ side)[:, None] for side in own)
    fp, tp = (((scores >= highs[:, None]) @ side)[None, :] for side in own)
    n, covered = weights.sum(), tn + fn + fp + tp
    with np.errstate(divide="ignore", invalid="ignore"):
        return {
            ("precision", 0): tn / (tn + fn),
            ("precision", 1): tp / (tp + fp),
            ("recall", 0): tn / own[0].sum(),
            ("recall", 1): tp / own[1].sum(),
            ("f1", 1): 2 * tp / (tp + fp + own[1].sum()),
            "coverage": covered / n,
            "abstained": n - covered,
            "accuracy": (tn + tp) / n,
            "covered_accuracy": (tn + tp) / covered,
            "cost": costs["abstained"] * (n - covered)
            + sum(
                costs.get(name, 0) * rows
                for name, rows in {"tn": tn, "fn": fn, "fp": fp, "tp": tp}.items()
            ),
        }


def best_band(truth, scores, weights, costs, metric, at_least, at_most, among=None):
    """The best value of the metric over every pair of ends, or None if none meets the limits."""
    steps = np.unique(np.append(scores[~np.isnan(scores)], np.inf))
    lows, highs = map(np.array, among or (steps, steps))
    figures = band_figures(truth, scores, weights, costs, lows, highs)
    allowed = lows[:, None] <= highs
    for sign, limits in ((1, at_least), (-1, at_most)):
        for name, limit in limits.items():
            each = (
                limit
                if isinstance(limit, dict)
                else dict.fromkeys([None] if name in figures else [0, 1], limit)
            )
            for label, value in each.items():
                allowed = allowed & (
                    sign * (figures[name if label is None else (name, label)] - value) >= -1e-11
                )
    values = np.where(allowed, figures[metric if metric in figures else (metric, 1)], np.nan)
    if np.isnan(values).all():
        return None
    return np.nanmin(values) if metric == "cost" else np.nanmax(values)
