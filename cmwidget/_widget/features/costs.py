"""What each outcome costs."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..._model.pairing import may_be_same_rows
from ..._model.run import Run
from ..._read.costs import OUTCOMES, REVIEW, NamedCosts, TableCosts, cost_frame
from ..contract import Feature, Setting, Shown, code_of
from ..packing import Json, pack
from ..view import View


def _set_costs(view: View, costs: Any) -> View:
    return view.with_each(lambda run: run.with_costs(_for_rows_of(run, view, costs)))


def _for_rows_of(run: Run, view: View, costs: Any) -> Any:
    """Amounts per row are those of the model shown. A run on other rows keeps its own."""
    if not isinstance(costs, Mapping) or run is view.run or may_be_same_rows(view.whole, run.whole):
        return costs
    own = run.whole.given_costs if isinstance(run.whole.costs, NamedCosts) else {}
    per_row = [name for name, cost in costs.items() if not np.isscalar(cost)]
    if lacking := [name for name in per_row if isinstance(own.get(name, 0.0), float)]:
        raise ValueError(
            f"costs[{lacking[0]!r}] has an amount for each row, but {run.subject.model!r} is on "
            "other rows. Name a column of data instead, or give each model its own costs."
        )
    return {**costs, **{name: own[name] for name in per_row}}


def _set_cost(view: View, shown: Shown, outcome: Any, cost: float | None) -> View:
    """`outcome` is a name such as "fp", a cell as two codes, or None to remove all costs."""
    whole, size = view.whole, len(view.whole.classes)
    if outcome is None:
        return _set_costs(view, None)
    if isinstance(outcome, str):
        named = whole.given_costs if isinstance(whole.costs, NamedCosts) else {}
        every = {**named, outcome: cost}
        return _set_costs(view, {name: each for name, each in every.items() if each is not None})
    is_table = isinstance(whole.costs, TableCosts)
    table = whole.costs.table.copy() if is_table else np.zeros((size, size + 1))  # type: ignore[union-attr]
    table[tuple(code_of(view, shown.label(code)) for code in outcome)] = cost
    return _set_costs(view, cost_frame(table, whole.classes))


def _scene(view: View) -> Json:
    """By outcome, with None for amounts per row; or for each cell, row by row."""
    costs = view.whole.costs
    if not isinstance(costs, NamedCosts):
        return {"costs": costs and {"cells": pack(costs.table)}}
    rates = {name: view.whole.given_costs.get(name, 0.0) for name in OUTCOMES}
    named = {name: rate if isinstance(rate, float) else None for name, rate in rates.items()}
    return {"costs": {"named": named, "review": costs.rates.get(REVIEW)}}


FEATURE = Feature(
    {"costs": Setting(lambda view: view.whole.given_costs, _set_costs, None)},
    scene=_scene,
    commands={"set_cost": _set_cost},
)
