"""Metrics of the scores themselves, which no threshold changes."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._core.chunks import Array, over_chunks
from .._count.ranking import Ranking, SortedScores
from .._count.sweep import Sweep, running_sum
from .._read.predictions import Predictions
from .effective_rows import z_score


class RankMetrics(NamedTuple):
    roc_auc: float
    average_precision: float


def rank_metrics(ranking: Ranking) -> RankMetrics:
    positive, negative = ranking.positive, ranking.negative
    positives, negatives = positive.total, negative.total
    if not positives or not negatives:
        return RankMetrics(np.nan, 1.0 if positives else np.nan)

    def add_up(rows: slice) -> tuple[float, float]:
        scores = positive.scores[rows]
        below, not_above = negative.weight_around(scores)
        tp = positives - positive.weight_before(positive.first_of_ties(rows))
        weights = 1.0 if positive.weights is None else positive.weights[rows]
        flagged = np.maximum(tp + (negatives - below), np.finfo(float).tiny)
        return (weights * (below + not_above)).sum() / 2, (weights * tp / flagged).sum()

    beaten, precision = np.sum(over_chunks(add_up, len(positive.scores), 8), axis=0)
    return RankMetrics(beaten / positives / negatives, precision / positives)


def delong(ranking: Ranking, confidence: float, weights_are_rows: bool) -> tuple[float, float]:
    """DeLong's interval for the ROC AUC."""
    positive, negative = ranking.positive, ranking.negative
    if min(len(positive.scores), len(negative.scores)) < 2 or not positive.total * negative.total:
        return np.nan, np.nan
    auc = rank_metrics(ranking).roc_auc

    def variance(own: SortedScores, other: SortedScores, mean: float) -> float:
        def add_up(rows: slice) -> tuple[float, float]:
            below, not_above = other.weight_around(own.scores[rows])
            gaps = ((below + not_above) / (2 * other.total) - mean) ** 2
            weights = np.ones(len(gaps)) if own.weights is None else own.weights[rows]
            weights = weights if weights_are_rows else weights**2
            return (weights * gaps).sum(), weights.sum()

        spread, squares = np.sum(over_chunks(add_up, len(own.scores), 8), axis=0)
        return spread / (own.total**2 - squares) if own.total**2 > squares else np.nan

    error = np.sqrt(variance(positive, negative, auc) + variance(negative, positive, 1 - auc))
    low, high = np.clip(auc + np.array([-1, 1]) * z_score(confidence) * error, 0, 1)
    return float(low), float(high)


def calibration(sweep: Sweep, edges: Array) -> tuple[Array, Array, Array]:
    """For the scores between each two edges: their weight, their mean, and the share right."""
    cuts = np.column_stack([sweep.starts[:-1], sweep.cuts(edges[1:-1]), sweep.starts[1:]])
    weights = sweep.amounts.get("count")
    scores = np.nan_to_num(sweep.scores.astype(np.float64), copy=False)
    score_sums = np.diff(running_sum(scores * weights.above if weights else scores)[cuts])
    rows = np.diff(sweep.split(cuts)[1])
    total = rows[sweep.scored].sum(axis=0)
    with np.errstate(invalid="ignore"):
        right = rows[sweep.scored & sweep.belongs_above].sum(axis=0) / total
        return total, score_sums[sweep.scored].sum(axis=0) / total, right


def _own_column(rows: Predictions) -> Array:
    """For each class, a column of its scores, or -1."""
    assert rows.scores is not None
    column = np.full(len(rows.classes), -1)
    column[list(rows.scores.scoring.columns)] = np.arange(rows.scores.values.shape[1])
    return column


def top_k_accuracy(rows: Predictions, ks: list[int]) -> list[float]:
    """Ties go to the earlier column, as for the top class. A row with no score is a miss."""
    assert rows.scores is not None
    values, column = rows.scores.values, _own_column(rows)
    width = values.shape[1]

    def add_up(part: slice) -> Array:
        block, own = values[part], column[rows.actual[part]]
        score = block[np.arange(len(block)), own][:, None]
        ahead = (block > score) | ((block == score) & (np.arange(width) < own[:, None]))
        rank = np.where((own < 0) | np.isnan(block).any(axis=1), width, ahead.sum(axis=1))
        return np.bincount(rank, None if rows.weights is None else rows.weights[part], width + 1)

    within = np.sum(over_chunks(add_up, len(rows), width), axis=0).cumsum()
    return [float(within[min(k, width) - 1] / within[-1]) for k in ks]


def _mean_loss(rows: Predictions, loss: Callable[[Array, Array], Array]) -> float:
    """Over the rows that have scores. `loss` gets some rows' scores, and those for their truth."""
    assert rows.scores is not None
    scores, column = rows.scores, _own_column(rows)
    width = scores.values.shape[1]

    def add_up(part: slice) -> tuple[float, float]:
        block, actual = scores.values[part].astype(np.float64, copy=False), rows.actual[part]
        if width == 1:
            for_truth = np.abs(block[:, 0] - (actual != scores.scoring.columns[0]))
        else:
            own = column.take(actual)
            for_truth = block[np.arange(len(block)), own] * (own >= 0)
        losses = loss(block, for_truth)
        weights = None if rows.weights is None else rows.weights[part]
        if scores.has_missing:
            scored = ~np.isnan(block).any(axis=1)
            losses, weights = losses[scored], None if weights is None else weights[scored]
        return (
            (losses.sum(), len(losses))
            if weights is None
            else ((losses * weights).sum(), weights.sum())
        )

    total, weight = np.sum(over_chunks(add_up, len(rows), width), axis=0)
    return float(total / weight) if weight else np.nan


def _brier(rows: Predictions) -> float:
    def squared_error(block: Array, for_truth: Array) -> Array:
        if block.shape[1] == 1:
            return np.square(1 - for_truth)
        squared = np.einsum("ij,ij->i", block, block) - 2 * for_truth + 1
        # Two columns hold each error twice; the usual binary Brier score counts it once.
        return squared / 2 if block.shape[1] == 2 else squared

    return _mean_loss(rows, squared_error)


def _log_loss(rows: Predictions) -> float:
    assert rows.scores is not None
    least = float(np.finfo(rows.scores.scoring.precision).eps)
    return _mean_loss(rows, lambda _, for_truth: -np.log(np.clip(for_truth, least, 1 - least)))


LOSSES = {"brier": _brier, "log_loss": _log_loss}
