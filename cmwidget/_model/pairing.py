"""Whether two models are on the same rows, on different ones, or cannot be compared at all."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from .._core.chunks import Array, recode
from .._core.messages import listed
from .._read.predictions import Predictions
from .._sources.same_rows import are_same, group_alike, have_same_truth, why_rows_differ
from .._sources.source import Source
from .evaluation import Evaluation

_ONLY_COUNTS = "their rows are not in memory, so none can be matched with another"
_WAY_OUT = "If they are different rows, compare with paired=False."


def check_alike(one: Source, other: Source) -> None:
    """Whether the two can stand side by side at all."""
    if one.is_multilabel != other.is_multilabel:
        raise ValueError("Only one of the models is multilabel. Use binary(label) of that one.")
    if one.unit != other.unit:
        raise ValueError(f"One model counts {one.unit.many} and another {other.unit.many}.")
    if not any(label in other.classes for label in one.classes.values):
        raise ValueError(
            f"The models have no class in common: {listed(one.classes.values)} against "
            f"{listed(other.classes.values)}. Give both the same labels."
        )


def rows_of(source: Source) -> Predictions | None:
    """Its rows, if they are in memory. Those with several labels come without them."""
    return source.label_sets.rows if source.label_sets else source.predictions


def _have_one_origin(one: Evaluation, other: Evaluation) -> bool:
    rows, others = one.source.predictions, other.source.predictions
    if rows is None or others is None:
        return False
    return rows.origin is others.origin and are_same(rows.positions, others.positions)


def why_unpaired(one: Evaluation, other: Evaluation) -> str | None:
    """None if they pair up. It raises where they are the same rows, but do not line up."""
    cause, refusal = _remembered(one, other)
    if cause and one.subject.corrected != other.subject.corrected and _have_one_origin(one, other):
        refusal = (
            "they are the same rows with other labels, which no test is for. For what the "
            "corrections changed, subtract one’s summary from the other’s."
        )
    if refusal:
        raise ValueError(f"The models cannot be compared: {refusal}")
    return cause


def may_be_same_rows(one: Evaluation, other: Evaluation) -> bool:
    """Counts alone cannot tell, so there it is enough that the classes have the same sizes."""
    cause, _ = _remembered(one, other)
    if cause == _ONLY_COUNTS:
        return np.allclose(one.counts.support, other.counts.support, rtol=1e-9, atol=0)
    return cause is None


def _remembered(one: Evaluation, other: Evaluation) -> tuple[str | None, str | None]:
    # Weakly, or each batch of a training run would keep the rows of the one before it.
    known: Any = one.source.keep("pairing", None, WeakKeyDictionary)
    if other.source not in known:
        known[other.source] = _pairing(one, other)
    return known[other.source]


def _pairing(first: Evaluation, second: Evaluation) -> tuple[str | None, str | None]:
    """Why the rows are not the same, and why they are not independent either."""
    one, other = rows_of(first.source), rows_of(second.source)
    if one is None or other is None:
        return _why_holders_differ(first, second), None
    if cause := why_rows_differ(one, other):
        return cause, _misalignment(one, other, cause)
    sets, other_sets = first.source.label_sets, second.source.label_sets
    if sets and other_sets and not have_same_truth(sets, other_sets):
        return "y_true differs", _misalignment(one, other, "y_true differs")
    if not _are_reweighted_alike(one, other):
        return None, "they are not reweighted alike. Give both the same prevalence, or neither."
    if not are_same(one.observed().weights, other.observed().weights):
        return None, f"they have the same truth, but their sample weights differ. {_WAY_OUT}"
    if one.clusters and other.clusters and not group_alike(one, other):
        return None, f"they have the same truth, but their clusters differ. {_WAY_OUT}"
    return None, None


def _are_reweighted_alike(one: Predictions, other: Predictions) -> bool:
    if one.reweighting and other.reweighting:
        return np.allclose(one.reweighting.factors, other.reweighting.factors, 1e-9, 0)
    return one.reweighting is other.reweighting


def _why_holders_differ(one: Evaluation, other: Evaluation) -> str | None:
    """Pixels, entities and boxes pair up by the image or the sentence that holds them."""
    if not one.unit.holder or not (one.source.is_clustered and other.source.is_clustered):
        return _ONLY_COUNTS
    (keys, sizes), (other_keys, other_sizes) = map(_truth_by_holder, (one, other))
    is_same = np.array_equal(keys, other_keys) and np.allclose(sizes, other_sizes, 1e-9, 0)
    return None if is_same else f"their {one.unit.holder}s hold another truth"


def _truth_by_holder(evaluation: Evaluation) -> tuple[Array, Array]:
    tables = evaluation.source.cluster_tables(evaluation.cut)
    counts = tables.sums["count"][:, 0]
    kept = (tables.actual < tables.size) & (counts > 0)
    keys, place = np.unique((tables.owner * tables.size + tables.actual)[kept], return_inverse=True)
    return keys, np.bincount(place, counts[kept])


def _misalignment(one: Predictions, other: Predictions, cause: str) -> str | None:
    if len(one) != len(other) or (index := _own_index(one)) is None:
        return None
    if (other_index := _own_index(other)) is None or not index.is_unique:
        return None
    places = index.get_indexer(other_index)
    if (places < 0).any():
        return None
    if index.equals(other_index):
        is_plain = index.equals(pd.RangeIndex(len(index)))
        return None if is_plain else f"they have the same index, but {cause}. {_WAY_OUT}"
    actual = recode(other.actual, one.classes.recoding(other.classes.values))
    if not np.array_equal(one.actual[places], actual):
        return None
    return "they have the same rows in another order. Sort both by their index."


def _own_index(rows: Predictions) -> pd.Index | None:
    index = rows.origin.index
    return index if index is None or rows.positions is None else index.take(rows.positions)
