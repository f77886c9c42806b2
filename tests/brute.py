"""The rules of the manual, written the slow and obvious way."""

from collections import Counter

import numpy as np

from cmwidget import ABSTAINED


def passes(score, threshold):
    """On an array, since NumPy 1 widens a lone float32 before it compares."""
    return (np.array([score]) >= threshold)[0]


def predict(scores, threshold, columns, pos_label=None, negative=None):
    """`columns` has the class of each score column."""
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
