"""Whether two sets of predictions are for the same rows, and what they can then share."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from .._chunks import Array, recode
from .._inputs.predictions import Predictions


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


def are_same(one: Array | None, other: Array | None) -> bool:
    return one is other or (one is not None and other is not None and np.array_equal(one, other))


def with_columns_of(new: Predictions, old: Predictions, given: Collection[str]) -> Predictions:
    """New predictions for the old rows, with their weights and data unless those were `given`."""
    if "sample_weight" not in given:
        new = replace(new, weights=old.weights, weight_kind=old.weight_kind)
    index = old.origin.index if new.origin.index is None else new.origin.index
    data = new.origin.data if "data" in given else old.origin.data
    return replace(new, origin=replace(new.origin, index=index, data=data))
