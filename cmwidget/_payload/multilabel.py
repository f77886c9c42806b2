"""What the browser draws a multilabel model from."""

from collections.abc import Sequence

import numpy as np

from .._chunks import Array
from .._counts.stops import axes_for, choose_stops
from .._metrics.metric import Metric
from .._metrics.registry import USUAL_AVERAGES, find_metric, per_class_metrics
from .._model.multilabel import MultilabelEvaluation
from .._model.notices import name_notices
from .packing import Json, number, pack, rates, text
from .scene import AVERAGE_SPECIFICITIES, left_out_notice, metrics_payload, names_payload
from .stops import packed_metrics, slider_payload, stop_budget

_MOST_MIX_UPS = 20


def label_metrics(shown: Sequence[Metric]) -> tuple[Metric, ...]:
    overall = [find_metric("n"), *USUAL_AVERAGES, *AVERAGE_SPECIFICITIES]
    return tuple(dict.fromkeys([*per_class_metrics(), *shown, *overall]))


def shared_stops(evaluation: MultilabelEvaluation) -> tuple[Array, Array]:
    """The slider's thresholds, and every label's outcomes at each."""
    labelled, size = evaluation.labelled, len(evaluation.classes)
    axes = axes_for(labelled.pooled, evaluation.scores.scoring)
    # A smaller budget than usual, since the scene is sent again when one label's threshold moves.
    stops = choose_stops(labelled.pooled, axes, stop_budget(3 * size * len(label_metrics([]))))
    return stops, labelled.outcomes_at(stops, list(range(size)))


def label_stops(
    evaluation: MultilabelEvaluation, metrics: Sequence[Metric], stops: tuple[Array, Array] | None
) -> Json:
    """At these stops, or else as the model is. Labels with their own threshold stay still."""
    outcomes = np.array(evaluation.counts.classes)
    thresholds = np.array([evaluation.threshold], float)
    if stops is not None:
        is_own = np.isin(np.arange(len(evaluation.classes)), list(evaluation.own_thresholds))
        thresholds, outcomes = stops[0], np.where(is_own[:, None], outcomes, stops[1])
    # The pooled count of ties would include labels that this threshold does not decide.
    has_ties = evaluation.threshold is not None and not evaluation.own_thresholds
    ties = evaluation.labelled.pooled.ties(thresholds) if has_ties else np.zeros(len(thresholds))
    return {
        **dict.fromkeys(("actual", "predicted", "counts"), pack([])),
        "thresholds": pack(thresholds),
        "ties": pack(ties),
        "costs": None,
        "metrics": packed_metrics(metrics, evaluation.counts_of(outcomes)),
    }


def label_scene(
    evaluation: MultilabelEvaluation, metrics: Sequence[Metric], stops: tuple[Array, Array] | None
) -> Json:
    labelled, rows = evaluation.labelled, evaluation.labelled.rows
    slider = rows.scores and slider_payload(labelled.pooled, rows.scores.scoring) | {
        "rule": "labels"
    }
    left_out = left_out_notice(rows.origin.length - len(labelled.weights))
    own = {str(code): number(value) for code, value in evaluation.own_thresholds.items()}
    return {
        **names_payload(rows.classes),
        "notices": [text(notice) for notice in (*left_out, *name_notices(rows.classes.values))],
        "positive": None,
        "positiveChoices": pack([]),
        "zeroDivision": number(evaluation.zero_division),
        "metrics": metrics_payload(metrics),
        "slider": slider,
        "stops": label_stops(evaluation, metrics, stops),
        "multilabel": {"ownThresholds": own},
        "basis": {},
    }


def mix_ups_payload(evaluation: MultilabelEvaluation, code: int | None) -> Json:
    pairs = np.column_stack(evaluation.mix_ups())
    if code is not None:
        pairs = pairs[(pairs[:, :2] == code).any(axis=1)]
    names = ("precision", "recall", "f1")
    means = rates([evaluation.per_row[f"samples_{name}"] for name in names])
    return {"rows": dict(zip(names, means, strict=True)), "pairs": pairs[:_MOST_MIX_UPS].tolist()}
