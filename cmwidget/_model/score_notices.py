"""Scores that were read, but look like a mistake. To add a check, add it to `SCORE_CHECKS`."""

from collections.abc import Callable

import numpy as np

from .._core.chunks import Array
from .._core.messages import listed, quoted
from .evaluation import Evaluation

_SAMPLE = 400
_FEWEST_ROWS = 10
# Standard errors past which chance is no explanation: under 1 in 1,000.
_CLEARLY = 3.2


def _sample(model: Evaluation, groups: Array) -> Array:
    sweep = model.source.glimpse(model.rule)
    # An engine's rows are the weights of its bins.
    return sweep.sample(groups, _SAMPLE, by_weight=not model.source.holds_every_score)


def _rows(model: Evaluation) -> Array:
    """How many rows each group of the sample's sweep has."""
    sweep, sizes = model.source.glimpse(model.rule), model.source.sweep_sizes(model.rule)
    return (
        np.diff(sweep.starts) if np.isscalar(sizes) else np.add.reduceat(sizes, sweep.starts[:-1])
    )


def _is_lone(model: Evaluation) -> bool:
    return len(model.scoring.columns) == 1


def unscored_classes(model: Evaluation) -> str | None:
    scoring = model.scoring
    if len(scoring.columns) < 2:
        return None
    codes = set(np.flatnonzero(model.counts.support).tolist()) - set(scoring.columns)
    labels = [model.classes.values[code] for code in sorted(codes)]
    return f"No score column is for {listed(labels)}: it is never predicted." if labels else None


def unlike_predict(model: Evaluation) -> str | None:
    opening = model.source.opening(model.rule) if len(model.scoring.columns) == 2 else None
    if not opening or not opening.differing or model.threshold != opening.threshold:
        return None
    rows = "row differs" if opening.differing == 1 else "rows differ"
    return (
        f"No threshold makes exactly the classifier’s own predictions: at {opening.threshold:g}, "
        f"{opening.differing:,} {rows}."
    )


def stray_scores(model: Evaluation) -> str | None:
    scoring = model.scoring
    if not scoring.strays or not scoring.are_mostly_probabilities:
        return None
    ends = " and ".join(f"{end:g}" for end in (scoring.low, scoring.high) if not 0 <= end <= 1)
    rows = "row lies" if scoring.strays == 1 else "rows lie"
    return (
        f"y_score looks like probabilities, but {scoring.strays:,} {rows} outside 0 to 1, as far "
        f"as {ends}. If that stands for no score, pass NaN there, and those rows abstain."
    )


def two_values(model: Evaluation) -> str | None:
    scoring = model.scoring
    low, high = scoring.low, scoring.high
    # A tree's scores may well be 0 and 1, and its caller passed no y_score to be warned about.
    if scoring.method or scoring.transform or not scoring.columns or model.source.given.rows <= 2:
        return None
    if low == high or not (_is_lone(model) or (low, high) == (0, 1)):
        return None
    sweep = model.source.glimpse(model.rule)
    if model.rule.positive is None and sweep.extremes != (high, high):
        return None
    if model.rule.positive is not None and sweep.neighbours(high) != (low, high):
        return None
    return (
        f"y_score holds only the values {low:g} and {high:g}, so it looks like predictions. "
        "Pass those as y_pred, or pass predict_proba's output as y_score."
    )


def constant_score(model: Evaluation) -> str | None:
    scoring = model.scoring
    if not _is_lone(model) or scoring.low != scoring.high or model.source.given.rows < _FEWEST_ROWS:
        return None
    return (
        f"y_score is {scoring.low:g} in every row. It may come from a model that saw only one "
        "class, or be the confidence in y_pred; if so, pass y_pred as well."
    )


def never_under_half(model: Evaluation) -> str | None:
    scoring = model.scoring
    if (
        not _is_lone(model)
        or not scoring.are_probabilities
        or not 0.5 <= scoring.low < scoring.high
    ):
        return None
    sweep = model.source.glimpse(model.rule)
    claimed = float(_sample(model, sweep.scored).mean())
    shares = _rows(model) * sweep.scored
    found = shares[sweep.belongs_above].sum() / shares.sum()
    # Where most rows are positive, a sound but weak model stays above one half too.
    if claimed - found < max(0.05, _CLEARLY * 0.5 / np.sqrt(shares.sum())):
        return None
    return (
        f"y_score is never under 0.5, though only {found:.0%} of the rows are "
        f"{quoted(model.pos_label)}. If it is the confidence in the predicted class, pass those "
        "classes as y_pred as well."
    )


def inverted_score(model: Evaluation) -> str | None:
    if not _is_lone(model):
        return None
    sweep = model.source.glimpse(model.rule)
    sides = sweep.belongs_above, ~sweep.belongs_above
    positives, negatives = (_sample(model, side) for side in sides)
    if not len(positives) or not len(negatives):
        return None
    beaten = negatives.searchsorted(positives) + negatives.searchsorted(positives, "right")
    auc = beaten.mean() / 2 / len(negatives)
    rows = [min(_SAMPLE, _rows(model)[side & sweep.scored].sum()) for side in sides]
    if auc > 0.5 - _CLEARLY * np.sqrt((sum(rows) + 1) / (12 * rows[0] * rows[1])):
        return None
    other = model.classes.values[model.scoring.lone_negative or 0]
    turned = "1 - y_score" if model.scoring.are_probabilities else "-y_score"
    return (
        f"The ROC AUC is about {auc:.2f}, so low scores may mean {quoted(model.pos_label)}, as "
        f"with anomaly detectors. If so, pass {turned}, or pos_label={quoted(other)}."
    )


def score_for_confidence(model: Evaluation) -> str | None:
    """All of one label's scores are below all of the other's."""
    if model.scoring.columns or len(model.classes) != 2:
        return None
    sweep = model.source.glimpse(model.rule)
    low, high = sorted((_sample(model, sweep.above == code) for code in (0, 1)), key=_lowest)
    if not len(low) or not len(high) or len(low) + len(high) < _FEWEST_ROWS:
        return None
    if low[-1] >= high[0] or (model.scoring.are_probabilities and low[0] >= 0.5):
        return None
    return (
        "y_score is low wherever y_pred is one class, so it looks like the other class’s score and "
        "not a confidence. To move the threshold between the classes, pass y_score alone."
    )


def _lowest(scores: Array) -> float:
    return scores.min(initial=np.inf)


SCORE_CHECKS: list[Callable[[Evaluation], str | None]] = [
    unscored_classes,
    unlike_predict,
    stray_scores,
    two_values,
    constant_score,
    never_under_half,
    inverted_score,
    score_for_confidence,
]
