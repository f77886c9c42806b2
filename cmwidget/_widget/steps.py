"""Every step's counts and metrics, so that the browser scrubs through them on its own.

They travel in a few traits by age. A new step changes the youngest, and eight of those move on
together, so an update sends about as much however many steps there are.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from .._export.numbers import rounded_rates
from .._metrics.metric import Metric
from .._metrics.overall import COST
from .._metrics.per_class import PER_CLASS
from .._metrics.registry import USUAL_AVERAGES
from .._model.evaluation import Evaluation
from .._model.history import History, Step, side_by_side, stacked, values_along
from .._model.run import Run
from .._model.score_measures import OF_SCORES
from .._read.costs import NamedCosts, TableCosts
from .packing import Json, pack, pack_metric
from .stops import packed_metrics, tables_payload
from .view import View

Part = Callable[[str, Any, Callable[[], Any]], Any]

_MOVING_TOGETHER = (512, 64, 8, 1)
STEP_TRAITS = [f"_steps{age}" for age in range(len(_MOVING_TOGETHER))]
# A block holds about this many numbers, so with many classes it has only some of its steps.
_VALUE_BUDGET = 2_000_000
_CELLS_PER_CLASS = 30


def step_traits(view: View, part: Part, metrics: Sequence[Metric], in_full: bool = False) -> Json:
    """`part` makes a block again only when its key has changed."""
    traits: Json = {name: {"blocks": []} for name in STEP_TRAITS}
    for place, (name, run) in enumerate(view.runs.items()):
        if not (history := view.histories.get(name)):
            continue
        own = [each for each in metrics if each is not COST or run.whole.costs]
        ends = [0, *(len(history.past) // size * size for size in _MOVING_TOGETHER)]
        basis = _basis(run.whole), own
        for trait, (start, end) in zip(STEP_TRAITS, pairwise(ends), strict=True):
            past, key = history.past[start:end], None
            if trait == STEP_TRAITS[-1]:
                is_thinned = view.step is not None and _stride(len(history.past), run) > 1
                chosen = [history.find(view.step)] if is_thinned else []
                past, key = (*dict.fromkeys([*past, *filter(None, chosen)]),), (history, run.whole)
            elif past:
                past = past[:: _stride(len(past), run)]
            if past or (key and history.latest is not None):
                make = partial(_block, past, history if key else None, run, own, in_full)
                block = part(f"{trait} {place}", (past, basis, key), make)
                traits[trait]["blocks"].append(block | {"run": place})
    return traits


def _basis(whole: Evaluation) -> Any:
    """What past steps are counted under, by value, since each update brings it anew."""
    classes, costs = whole.classes, whole.costs
    prices: Any = costs.table.tobytes() if isinstance(costs, TableCosts) else None
    if isinstance(costs, NamedCosts):
        prices = costs.label, costs.rates, tuple(costs.per_row)
    zero = str(whole.zero_division)
    return classes.values, classes.ordered, whole.merges, prices, zero, whole.subject.mix


def _stride(count: int, run: Run) -> int:
    size = len(run.whole.classes)
    per_step = size * (min(size, _CELLS_PER_CLASS) + len(PER_CLASS))
    return -(-min(count, _MOVING_TOGETHER[0]) * per_step // _VALUE_BUDGET)


def _block(
    past: Sequence[Step],
    with_latest: History | None,
    run: Run,
    metrics: list[Metric],
    in_full: bool,
) -> Json:
    steps = [*past, *(with_latest.with_latest(run) if with_latest else ())]
    series: Json = {"thresholds": pack(np.full(len(steps), np.nan))}
    named = {"steps": [step.number for step in steps], "names": [step.name for step in steps]}
    if run.source.is_multilabel:
        packed = {
            each.name: pack_metric(each, values_along(steps, run, each, None))
            for each in USUAL_AVERAGES
        }
        return named | {"series": series | {"metrics": packed}}
    tables = side_by_side(stacked(steps, run))
    # Two steps' counts may differ by one row, and so give away its weight or its amount.
    if not in_full and any(step.is_weighted or step.amounts for step in steps):
        rates = [each for each in metrics if each.sentence and not each.is_amount]
        series["metrics"] = packed_metrics(rates, run.whole.counts_of(tables))
    else:
        series |= tables_payload(run.whole, metrics, tables) | {"ties": pack(np.zeros(len(steps)))}
    series["metrics"] |= _of_scores(steps, run)
    return named | {"series": series}


def _of_scores(steps: Sequence[Step], run: Run) -> dict[str, str]:
    kept, size = {name for step in steps for name, _ in step.figures}, len(run.whole.classes)

    def values(metric: Metric) -> Any:
        codes = range(size if metric.per_class else 1)
        return np.array([values_along(steps, run, metric, code) for code in codes])

    found = {metric: values(metric) for metric in OF_SCORES if metric.name in kept}
    return {
        each.name: pack(rounded_rates(own))
        for each, own in found.items()
        if not np.isnan(own).all()
    }
