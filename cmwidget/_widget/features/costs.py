"""What each outcome costs."""

from typing import Any

import numpy as np

from ..._read.costs import OUTCOMES, REVIEW, NamedCosts, TableCosts, cost_frame
from ..contract import Feature, Setting, Shown, code_of
from ..packing import Json, pack
from ..view import View


def _set_costs(view: View, costs: Any) -> View:
    return view.with_each(lambda run: run.with_costs(costs))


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
