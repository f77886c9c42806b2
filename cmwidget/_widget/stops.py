"""Counts and metrics at a run of thresholds: all that a drag needs."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from .._core.chunks import Array, in_parallel
from .._count.stops import Axis, axes_for, choose_stops, opening_axis
from .._count.sweep import Sweep
from .._count.tables import Tables
from .._export.spacing import Spacing
from .._metrics.counts import Counts
from .._metrics.metric import Metric
from .._model.evaluation import Evaluation
from .contract import policy_on_wire
from .packing import Json, pack, pack_metric
from .view import View

_MOST_STOPS, _FEWEST_STOPS = 1000, 8
# All stops together hold about this many numbers, so they thin out as classes grow.
_VALUE_BUDGET = 4_000_000
_BARS = 100


def slider_stops(view: View, metrics: Sequence[Metric]) -> Array:
    evaluation, size = view.table.evaluation, len(view.table.whole.classes)
    source, rule = evaluation.source, evaluation.rule
    if source.is_pooled and view.detail:
        # The same whichever labels have their own, so that the labels are counted only once.
        source, size = view.whole.source.table_of(None, None), 3 * len(view.whole.classes)
    sweep = source.sweep(rule)
    per_stop = len(sweep.cells[0]) + sum(size if each.per_class else 1 for each in metrics)
    # The sweep of things that are found lacks the cells across classes.
    per_stop += len(source.table(None).actual) if source.unit.has_background else 0
    most = int(np.clip(_VALUE_BUDGET // per_stop, _FEWEST_STOPS, _MOST_STOPS))
    stops = choose_stops(sweep, axes_for(sweep, evaluation.scoring), most)
    return np.union1d(source.answerable(rule, stops), [source.opening(rule).threshold])


def stops_payload(
    evaluation: Evaluation,
    metrics: Sequence[Metric],
    thresholds: Array | None,
    tables: Tables | None = None,
) -> Json:
    """At the given thresholds, whose `tables` may be given, or else the model's one table."""
    if thresholds is None:
        tables, thresholds, ties = evaluation.table, np.array([np.nan]), np.zeros(1)
    else:
        tables = tables or evaluation.source.tables(evaluation.rule, thresholds)
        ties = evaluation.source.ties(evaluation.rule, thresholds)
    named = {"thresholds": pack(thresholds), "ties": pack(ties)}
    return named | tables_payload(evaluation, metrics, tables)


def tables_payload(evaluation: Evaluation, metrics: Sequence[Metric], tables: Tables) -> Json:
    payload = {
        "actual": pack(tables.actual),
        "predicted": pack(tables.predicted),
        "counts": pack(tables.counts),
        "costs": None,
        "metrics": packed_metrics(metrics, evaluation.counts_of(tables)),
    }
    if costs := evaluation.costs:
        cell_costs = costs.rate(tables.actual, tables.predicted)[:, None] * tables.counts
        amounts = costs.bears_amounts(tables.predicted)[:, None] * tables.sums.get("cost", 0)
        payload["costs"] = pack(cell_costs + amounts)
    return payload


def policy_payload(evaluation: Evaluation, metrics: Sequence[Metric]) -> Json:
    """The one table of a policy that has several thresholds, and so is none of the stops."""
    assert evaluation.policy is not None
    named = {
        "thresholds": pack([evaluation.policy.threshold]),
        "policy": policy_on_wire(evaluation),
    }
    return stops_payload(evaluation, metrics, None) | named


def packed_metrics(metrics: Sequence[Metric], counts: Counts) -> dict[str, str]:
    size = counts.classes.tp.size * len(metrics)
    packed = in_parallel(lambda metric: pack_metric(metric, metric.of(counts)), metrics, size)
    return {metric.name: values for metric, values in zip(metrics, packed, strict=True)}


def slider_payload(evaluation: Evaluation, whole: Evaluation) -> Json:
    """The axes are those of the whole as observed, so that no slice or mix moves the thumb."""
    sweep, rule = evaluation.sweep, evaluation.rule
    observed = whole.source.observed.sweep(rule)
    axes = axes_for(observed, evaluation.scoring)
    return {
        "rule": rule.name,
        "negative": None if rule.picks else rule.negative,
        "axes": {name: _histogram(sweep, axis) for name, axis in axes.items()},
        "opensOn": opening_axis(observed, axes),
        "areColumnsApart": not evaluation.unit.has_background,
        "abstaining": _abstaining(evaluation),
    }


def _abstaining(evaluation: Evaluation) -> str | None:
    """What a row of each class costs if it abstains, unless that is an amount of its own."""
    costs, size = evaluation.costs, len(evaluation.classes)
    if costs is None:
        return None
    abstained = np.full(size, size)
    has_amounts = evaluation.source.amounts and costs.bears_amounts(abstained).any()
    return None if has_amounts else pack(costs.rate(np.arange(size), abstained))


def evened_slider(slider: Json, spacing: Spacing, kept: Array) -> Json:
    """The slider with bars that say no more of the weights than the `kept` thresholds do."""
    if not spacing.hides_weights:
        return slider
    axes = {
        name: Axis(name == "logit", own["low"], own["high"]) for name, own in slider["axes"].items()
    }
    evened = partial(spacing.evened, kept)
    return slider | {
        "axes": {name: _histogram(spacing.sweep, axis, evened) for name, axis in axes.items()}
    }


def _histogram(sweep: Sweep, axis: Axis, running: Callable[[Array], Array] | None = None) -> Json:
    inner = sweep.cuts(axis.edges(_BARS)[1:-1].round(14))
    cuts = np.column_stack([sweep.starts[:-1], inner, sweep.starts[1:]])
    bars = np.diff(running(cuts) if running else sweep.split(cuts)[1]) * sweep.scored[:, None]
    sides = [bars[side].sum(axis=0) for side in (sweep.belongs_above, ~sweep.belongs_above)]
    return {"low": axis.low, "high": axis.high, "bars": pack(sides, single=True)}
