"""Counts with each actual class's rows counted by a factor, as for another class mix."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from .._core.chunks import Array
from .sweep import Amounts, Sweep
from .tables import Measure, Tables, add_rows


def scaled_sums(sums: Mapping[Measure, Array], factors: Array) -> dict[Measure, Array]:
    """The squares keep count of the rows that were really observed."""
    scaled = {measure: values * factors for measure, values in sums.items()}
    return {**scaled, "square": sums.get("square", sums["count"]) * factors**2}


def scaled_table(tables: Tables, factors: Array) -> Tables:
    return replace(tables, sums=scaled_sums(tables.sums, factors[tables.actual, None]))


def scaled_sweep(sweep: Sweep, factors: Array) -> Sweep:
    by_row = np.repeat(factors[sweep.actual], np.diff(sweep.starts))
    weights = {name: own.above for name, own in sweep.amounts.items()}
    weights.pop("cost", None)
    weights.setdefault("count", np.broadcast_to(1.0, by_row.shape))
    amounts = {name: Amounts(own, own) for name, own in scaled_sums(weights, by_row).items()}
    if cost := sweep.amounts.get("cost"):
        amounts["cost"] = Amounts(cost.above * by_row, cost.below * by_row)
    return replace(sweep, amounts=amounts)


def with_totals(tables: Tables, totals: Array) -> Tables:
    """Tables that each have these totals of their actual classes, a row for each class."""
    with np.errstate(divide="ignore", invalid="ignore"):
        factors = (totals / add_rows(tables.actual, tables.counts, tables.size))[tables.actual]
        return replace(tables, sums={name: own * factors for name, own in tables.sums.items()})
