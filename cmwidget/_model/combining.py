"""Two evaluations brought to the same classes, to be pooled or compared."""

from dataclasses import replace

import numpy as np

from .._inputs.costs import NamedCosts, TableCosts
from .._inputs.messages import quoted
from .._sources.in_memory import InMemory
from .._sources.pooling import pool, shared_classes
from .evaluation import Evaluation
from .notices import name_notices


def on_same_classes(evaluations: list[Evaluation]) -> list[Evaluation]:
    classes = shared_classes([evaluation.source for evaluation in evaluations])
    return [evaluation.with_classes(classes) for evaluation in evaluations]


def pooled(first: Evaluation, second: Evaluation) -> Evaluation:
    first, second = on_same_classes([first, second])
    source = pool(first.source, second.source)
    if not np.array_equal(first.zero_division, second.zero_division, equal_nan=True):
        raise ValueError("The two models differ in zero_division. Give both the same.")
    total = replace(first, source=source, costs=_pooled_costs(first, second), focus=None)
    chosen = [each.pos_label for each in (first, second) if not each.assumed]
    named = {label for label in chosen if label is not None}
    if len(named) > 1 or (source.scoring and len(set(chosen)) > 1):
        raise ValueError(
            f"One model's pos_label is {quoted(first.pos_label)} and the other's is "
            f"{quoted(second.pos_label)}. Give both the same, as with with_pos_label()."
        )
    total = replace(total, threshold=None, subject=first.subject + second.subject)
    total = replace(total, notices=name_notices(total.classes.values))
    if first.positive == second.positive and (named or source.scoring):
        total = replace(total, assumed=first.assumed and second.assumed)
    else:
        total = total.with_positive(named.pop() if named else None)
    if source.scoring is None:
        return total
    # Folds that each make their classifier's own decisions agree, whatever their thresholds are.
    if first.cut != second.cut and first.is_at_opening and second.is_at_opening:
        opened = total.at(source.opening(total.rule).threshold)
        if np.allclose(
            opened.counts.classes, np.add(first.counts.classes, second.counts.classes), rtol=1e-10
        ):
            return opened
    if first.cut != second.cut:
        raise ValueError(
            f"The models are at different thresholds, {first.threshold} and {second.threshold}. "
            "For one threshold, add a.at(t) + b.at(t). To keep each one's own decisions, add "
            "ConfusionMatrix.from_counts(a.matrix) and the same for b."
        )
    return total.at(first.threshold)


def _pooled_costs(first: Evaluation, second: Evaluation) -> NamedCosts | TableCosts | None:
    one, other = first.costs, second.costs
    if one is None and other is None:
        return None
    if isinstance(one, TableCosts) and isinstance(other, TableCosts):
        if np.array_equal(one.table, other.table):
            return one
    elif (
        isinstance(one, NamedCosts)
        and isinstance(other, NamedCosts)
        and (one.positive, one.rates) == (other.positive, other.rates)
        and one.per_row.keys() == other.per_row.keys()
    ):
        if _origin(first) is _origin(second):
            return one
        amounts = {name: np.append(one.per_row[name], other.per_row[name]) for name in one.per_row}
        return replace(one, per_row=amounts)
    raise ValueError("The two models have different costs. Give both the same, or neither any.")


def _origin(evaluation: Evaluation) -> object:
    source = evaluation.source
    return source.predictions.origin if isinstance(source, InMemory) else None
