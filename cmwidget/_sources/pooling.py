"""Two sources as one: folds or batches put together."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._core.chunks import Array
from .._count.stacked import Stacked
from .._count.tables import gather
from .._read.classes import Classes, arrange, check_one_type
from .._read.codes import Factor
from .._read.factorize import factorize
from .._read.labelled_rows import LabelledRows
from .._read.predictions import Origin, Predictions
from .._read.row_data import RowData
from .._read.scores import Scores
from .._read.weights import WeightKind
from .counted import Counted
from .in_memory import InMemory
from .label_stack import LabelStack
from .source import Source


def shared_classes(sources: list[Source]) -> Classes:
    """Every class of any of the sources."""
    all_classes = [source.classes for source in sources]
    if all(each.values == all_classes[0].values for each in all_classes):
        named = next((each for each in all_classes if each.display), all_classes[0])
        return replace(named, ordered=any(each.ordered for each in all_classes))
    check_one_type({f"model {place + 1}": each.values for place, each in enumerate(all_classes)})
    order = max((each.values for each in all_classes if each.ordered), key=len, default=())
    values = arrange([value for each in all_classes for value in each.values], order)
    display = {key: name for each in reversed(all_classes) for key, name in each.display.items()}
    # A scale holds only if it has every class, and no other scale contradicts it.
    agree = all(
        [value for value in values if value in each] == list(each.values)
        for each in all_classes
        if each.ordered
    )
    return Classes(tuple(values), display, agree and len(order) == len(values))


def with_classes(source: Source, classes: Classes) -> Source:
    own = source.classes
    if (own.values, own.display, own.ordered) == (classes.values, classes.display, classes.ordered):
        return source
    return source.recoded(classes.recoding(own.values), classes)


def _shared_kind(first: Source, second: Source) -> WeightKind:
    kinds = {each.weight_kind for each in (first, second) if each.weighted} or {"repeats"}
    if kinds == {"repeats", "sampling"}:
        raise ValueError("One model’s weights are repeats, and the other’s are sampling weights.")
    return next(filter(None, kinds), None)


def pool(first: Source, second: Source) -> Source:
    """The two sources must have the same classes."""
    if first.unit != second.unit:
        raise ValueError(f"One model counts {first.unit.many} and the other {second.unit.many}.")
    if first.unit.holder:
        return first.plus(second)
    if (first.scoring is None) != (second.scoring is None):
        raise ValueError(
            "One model has scores and the other only predictions, so no threshold could apply to "
            "both. Build both from y_score, or both from y_pred."
        )
    if first.is_clustered != second.is_clustered:
        raise ValueError("One model has cluster and the other has not. Give it to both.")
    if first.predictions is not None and second.predictions is not None:
        other, amounts = second.predictions, first.amounts
        origin, more = other.origin, second.amounts.per_row if second.amounts else {}
        if amounts and (first.predictions.origin is not origin or not amounts.has_amounts(more)):
            if first.predictions.origin is origin:
                # Two sets of amounts for the same rows need two copies of those.
                index = pd.RangeIndex(origin.length) if origin.index is None else origin.index
                other = replace(other, origin=replace(origin, index=index))
            joined = {name: np.append(own, more[name]) for name, own in amounts.per_row.items()}
            amounts = replace(amounts, per_row=joined, columns={})
        rows = _pool_rows(first.predictions, other)
        return InMemory(replace(rows, weight_kind=_shared_kind(first, second)), amounts)
    if first.label_sets and second.label_sets:
        return _pool_labels(first.label_sets, second.label_sets, _shared_kind(first, second))
    if first.is_multilabel:
        raise ValueError(
            "Labels on a query engine cannot be added. Concatenate the frames instead."
        )
    if first.scoring is not None:
        raise ValueError(
            "Scores on a query engine cannot be added here. Concatenate the frames instead."
        )
    if first.is_clustered:
        raise ValueError("Clusters can be added only in memory. Concatenate the frames instead.")
    both = Stacked.of([first.table(None), second.table(None)])
    if both.has("resized"):
        raise ValueError("A table of shares has no class sizes, so it cannot be added. Add counts.")
    if both.has("cost"):
        raise ValueError("A model with per-row costs can only be added to one that has rows.")
    pooled = gather(both.size, both.actual, both.predicted, both.sums)
    return Counted(
        first.classes, pooled, first.left_out + second.left_out, _shared_kind(first, second)
    )


def _pool_labels(first: LabelledRows, second: LabelledRows, kind: WeightKind) -> Source:
    from scipy.sparse import csc_array, vstack

    def stacked(name: str) -> Any:
        parts = (
            each.matrices.get(name, csc_array(each.actual.shape, dtype=bool))
            for each in (first, second)
        )
        return csc_array(vstack(list(parts)))

    matrices = {name: stacked(name) for name in first.matrices | second.matrices}
    rows = replace(_pool_rows(first.rows, second.rows), weight_kind=kind)
    scores = first.scores and second.scores and _pool_scores(first.scores, second.scores)
    is_matrix = first.is_matrix or second.is_matrix
    return LabelStack(replace(first, rows=rows, scores=scores, is_matrix=is_matrix, **matrices))


def _pool_rows(first: Predictions, second: Predictions) -> Predictions:
    both = (first, second)
    weights = predicted = positions = None
    if any(rows.weights is not None for rows in both):
        weights = np.concatenate(
            [np.ones(len(rows)) if rows.weights is None else rows.weights for rows in both]
        )
    if first.predicted is not None and second.predicted is not None:
        predicted = np.concatenate([first.predicted, second.predicted])
    # Slices of one model share their origin, and stay on it.
    is_shared = first.origin is second.origin
    if is_shared or any(rows.positions is not None for rows in both):
        own, other = (rows.caller_positions(np.arange(len(rows))) for rows in both)
        positions = np.concatenate([own, other + (0 if is_shared else first.origin.length)])
    return Predictions(
        first.classes,
        np.concatenate([first.actual, second.actual]),
        first.origin if is_shared else _pool_origins(first.origin, second.origin),
        predicted,
        first.scores and second.scores and _pool_scores(first.scores, second.scores),
        weights,
        positions,
        first.left_out + second.left_out,
        answers=_pool_answers(first, second) if first.answers or second.answers else None,
        clusters=first.clusters
        and second.clusters
        and _pool_clusters(first.clusters, second.clusters),
    )


def _pool_clusters(first: Factor, second: Factor) -> Factor:
    """A value that both have is one cluster."""
    places = {
        value: place for place, value in enumerate(dict.fromkeys(first.values + second.values))
    }
    recoding = np.array([places[value] for value in second.values])
    return Factor(np.concatenate([first.codes, recoding[second.codes]]), list(places))


def _pool_answers(*both: Predictions) -> Factor:
    factors = [
        rows.answers
        or Factor(rows.scores.top[0] if rows.scores else rows.predicted, [*rows.classes.values])  # type: ignore[arg-type]
        for rows in both
    ]
    texts = [np.array([*each.values, None], object)[each.codes] for each in factors]
    return factorize(np.concatenate(texts), "y_pred", most=None)


def _pool_origins(first: Origin, second: Origin) -> Origin:
    length = first.length + second.length
    index = data = None
    if first.index is not None or second.index is not None:
        own = pd.RangeIndex(first.length) if first.index is None else first.index
        other = pd.RangeIndex(first.length, length) if second.index is None else second.index
        index = own.append(other)
    if first.data is not None or second.data is not None:
        frames = [
            pd.DataFrame(index=range(origin.length))
            if origin.data is None
            else origin.data.take(np.arange(origin.length))
            for origin in (first, second)
        ]
        data = RowData(pd.concat(frames, ignore_index=True))
    return Origin(length, index, data)


def _pool_scores(first: Scores, second: Scores) -> Scores:
    one, other = first.scoring, second.scoring
    if one.precision != other.precision:
        raise ValueError(
            f"One model's scores are {one.precision} and the other's {other.precision}, and the "
            "two compare differently with a threshold. Convert both to the same type."
        )
    if (one.transform == "difference") != (other.transform == "difference"):
        raise ValueError(
            "One model’s scores are logits and the other’s are not. Pass the same kind."
        )
    if min(len(one.columns), len(other.columns)) <= 1 and (
        (one.columns, one.lone_negative) != (other.columns, other.lone_negative)
    ):
        raise ValueError(
            "The two models score different classes. Give both a column for each class, or "
            "both the same pos_label."
        )
    columns = one.columns
    if columns != other.columns:
        columns = tuple(sorted({*one.columns, *other.columns}))
    # A model never predicts a class that it has no column for.
    lowest = 0.0 if one.are_probabilities and other.are_probabilities else -np.inf

    def aligned(scores: Scores) -> Array:
        if scores.scoring.columns == columns:
            return scores.values
        values = np.full((len(scores.values), len(columns)), lowest, scores.values.dtype)
        for place, code in enumerate(columns):
            if code in scores.scoring.columns:
                values[:, place] = scores.of_class(code)
        return values

    are_mostly = one.are_mostly_probabilities and other.are_mostly_probabilities
    strays = one.strays + other.strays if are_mostly else 0
    decisions = None
    if first.decisions is not None and second.decisions is not None:
        decisions = np.concatenate([first.decisions, second.decisions])
    return Scores(
        np.concatenate([aligned(first), aligned(second)]),
        replace(
            one,
            columns=columns,
            low=min(one.low, other.low),
            high=max(one.high, other.high),
            strays=strays,
        ),
        first.class_count,
        first.has_missing or second.has_missing,
        decisions,
        first.own_threshold,
    )
