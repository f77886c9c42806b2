"""All that the browser needs of one model, at any threshold and in any order."""

from collections.abc import Sequence

import numpy as np

from .._export.numbers import count_text
from .._inputs.classes import Classes, natural_key
from .._inputs.costs import OUTCOMES, NamedCosts
from .._metrics.metric import Metric
from .._metrics.overall import AVERAGES, TERMS
from .._metrics.registry import find_metric, overall_metrics, per_class_metrics
from .._model.evaluation import Evaluation
from .._model.notices import without_answers
from .packing import Json, number, pack, text
from .stops import slider_payload, slider_stops, stops_payload

AVERAGE_SPECIFICITIES = [find_metric(f"{how}_specificity") for how in AVERAGES]


def left_out_notice(count: float) -> list[str]:
    rows = "row has no truth and is" if count == 1 else "rows have no truth and are"
    return [f"{count_text(count)} {rows} left out."] if count else []


def scene_metrics(shown: Sequence[Metric], with_cost: bool) -> tuple[Metric, ...]:
    per_class = [*per_class_metrics(), *shown]
    metrics = [*per_class, *overall_metrics(with_cost), *AVERAGE_SPECIFICITIES, *TERMS]
    return tuple(dict.fromkeys(metrics))


def metrics_payload(metrics: Sequence[Metric]) -> list[Json]:
    return [
        {
            "name": metric.name,
            "title": text(metric.title),
            "sentence": text(metric.sentence),
            "formula": metric.formula,
            "aliases": list(metric.aliases),
            "perClass": metric.per_class,
            "better": metric.better,
            "isAmount": metric.is_amount,
            "isShare": metric.parts is not None,
            "isBounded": metric.range[1] == 1,
        }
        for metric in metrics
    ]


def names_payload(classes: Classes) -> Json:
    names = [text(name, 500) for name in classes.names]
    by_name = sorted(range(len(names)), key=lambda code: natural_key(names[code].casefold()))
    return {"names": names, "nameRanks": pack(np.argsort(by_name))}


def scene_payload(evaluation: Evaluation, metrics: Sequence[Metric]) -> tuple[Json, set[float]]:
    """The scene, and the thresholds that it has stops for."""
    source = evaluation.source
    thresholds = slider = None
    if source.scoring is not None:
        thresholds = slider_stops(evaluation, metrics)
        slider = slider_payload(evaluation.sweep, source.scoring)
    notices = [*left_out_notice(source.left_out), *without_answers(evaluation.notices)]
    scene = {
        **names_payload(evaluation.classes),
        "notices": [text(notice) for notice in notices],
        "undecided": evaluation.undecided,
        "openingNote": evaluation.opening_note,
        "positive": evaluation.positive,
        "assumed": evaluation.assumed,
        "positiveChoices": pack(evaluation.positive_choices),
        "zeroDivision": number(evaluation.zero_division),
        "weights": None if not source.weighted else "whole" if source.whole else "fractional",
        "isWhole": bool(source.whole),
        "hasRows": source.has_rows,
        "columns": [text(name, 200) for name in source.columns],
        "metrics": metrics_payload(metrics),
        "costs": _costs(evaluation),
        "slider": slider,
        "stops": stops_payload(evaluation, metrics, thresholds),
    }
    return scene, set() if thresholds is None else set(thresholds.tolist())


def _costs(evaluation: Evaluation) -> Json | None:
    """By outcome, with None for amounts per row; or for each cell, row by row."""
    costs = evaluation.costs
    if costs is None:
        return None
    if not isinstance(costs, NamedCosts):
        return {"cells": pack(costs.table)}
    given = evaluation.given_costs
    rates = {name: given.get(name, 0.0) for name in OUTCOMES}
    return {
        "named": {name: rate if isinstance(rate, float) else None for name, rate in rates.items()}
    }
