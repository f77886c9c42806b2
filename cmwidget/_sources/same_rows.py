"""Whether two sets of predictions are for the same rows, and what they can then share."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._core.chunks import Array, recode
from .._read.multilabel import LabelledRows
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
        sets = new.label_sets, old.label_sets
        return LabelStack(carried(*sets, given)) if have_same_truth(*sets) else None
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
    return (
        (one.classes.values, one.actual.shape) == (other.classes.values, other.actual.shape)
        and are_same(one.positions, other.positions)
        and not (one.actual != other.actual).nnz
    )
