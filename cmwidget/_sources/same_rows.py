"""Whether two sets of predictions are for the same rows, and what they can then share."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._core.chunks import Array, recode
from .._read.classes import Classes
from .._read.labelled_rows import LabelledRows
from .._read.predictions import Predictions
from .in_memory import InMemory
from .label_stack import LabelStack
from .source import Source


def why_rows_differ(one: Predictions, other: Predictions) -> str | None:
    if len(one) != len(other):
        return f"one has {len(one):,} rows and the other {len(other):,}"
    if not are_same(one.positions, other.positions):
        return "they leave out or select different rows"
    index, other_index = one.origin.index, other.origin.index
    if index is not None and other_index is not None and not index.equals(other_index):
        return "their indexes differ in values or order"
    actual = recode(other.actual, one.classes.recoding(other.classes.values))
    differing = np.count_nonzero(one.actual != actual)
    return f"y_true differs in {differing:,} of them" if differing else None


def group_alike(one: Any, other: Any) -> bool:
    """Whether the clusters hold the same rows, whatever they are called."""
    return are_same(*(pd.factorize(each.clusters.codes)[0] for each in (one, other)))


def are_same(one: Array | None, other: Array | None) -> bool:
    return one is other or (one is not None and other is not None and np.array_equal(one, other))


def with_columns_of(new: Source, old: Source, given: Collection[str]) -> Source | None:
    """New predictions with the old rows' weights, clusters, data and amounts, unless `given`.

    None if they are not for the same rows.
    """
    old = old.observed
    if new.unit.holder:
        return new.with_columns_of(old, given)
    if isinstance(new, LabelStack) and isinstance(old, LabelStack):
        sets, before = new.label_sets, old.label_sets
        if not have_same_truth(sets, before):
            return None
        return LabelStack(replace(sets, rows=carried(sets.rows, before.rows, given)))
    if (
        new.predictions is None
        or old.predictions is None
        or why_rows_differ(new.predictions, old.predictions)
    ):
        return None
    source = InMemory(carried(new.predictions, old.predictions, given))
    return source.with_amounts(None if "costs" in given else old.amounts)


def carried(new: Any, old: Any, given: Collection[str]) -> Any:
    if "sample_weight" not in given:
        new = replace(new, weights=old.weights, weight_kind=old.weight_kind)
    if "cluster" not in given:
        new = replace(new, clusters=old.clusters)
    index = old.origin.index if new.origin.index is None else new.origin.index
    data = new.origin.data if "data" in given else old.origin.data
    return replace(new, origin=replace(new.origin, index=index, data=data))


def have_same_truth(one: LabelledRows, other: LabelledRows) -> bool:
    """Lists of labels may differ in those that are only predicted."""
    if len(one) != len(other) or not are_same(one.rows.positions, other.rows.positions):
        return False
    if one.rows.classes.values != other.rows.classes.values:
        classes = Classes(
            tuple(dict.fromkeys([*one.rows.classes.values, *other.rows.classes.values]))
        )
        one, other = (
            replace(each, scores=None).recoded(classes.recoding(each.rows.classes.values), classes)
            for each in (one, other)
        )
    return not any(
        _differ(getattr(one, name), getattr(other, name)) for name in ("actual", "unknown")
    )


def _differ(one: Any, other: Any) -> bool:
    if one is None or other is None:
        return any(each is not None and each.nnz for each in (one, other))
    return bool((one != other).nnz)
