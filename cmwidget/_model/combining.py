"""Runs brought to the same classes, to be pooled or compared."""

from dataclasses import replace

import numpy as np

from .._core.messages import quoted
from .._read.costs import NamedCosts, TableCosts
from .._sources.pooling import pool, shared_classes
from .evaluation import Evaluation
from .notices import name_notices
from .run import Run


def on_same_classes(runs: list[Run]) -> list[Run]:
    classes = shared_classes([run.source for run in runs])
    return [run.with_classes(classes) for run in runs]


def pooled(one: Run, other: Run) -> Run:
    """Reweighted models are pooled as they were observed, and then reweighted as one."""
    if one.source.is_reweighted or other.source.is_reweighted:
        raise ValueError(
            "Slices or groups of a reweighted model cannot be added. Add them as observed, from "
            "with_prevalence(None), and reweight the sum."
        )
    check_one_mix(*(run.whole for run in on_same_classes([one, other])))
    total = _pooled(one.with_prevalence(None), other.with_prevalence(None))
    return total.choosing(prevalence=one.choices.prevalence) if one.whole.mix else total


def check_one_mix(first: Evaluation, second: Evaluation) -> None:
    """The two must be on the same classes."""
    one, other = first.mix, second.mix
    if one and other:
        is_same = one.prevalence == other.prevalence or np.allclose(
            one.shares, other.shares, 1e-9, 0
        )
    else:
        is_same = first.subject.mix == second.subject.mix
    if not is_same:
        raise ValueError(
            "The models are not reweighted alike. Give both the same with_prevalence(), or neither."
        )


def _pooled(one: Run, other: Run) -> Run:
    if one.source.is_multilabel != other.source.is_multilabel:
        raise ValueError("Only one of the models is multilabel. Pass multilabel=True to the other.")
    one, other = on_same_classes([one, other])
    first, second = one.whole, other.whole
    _check_agree(first, second)
    chosen = [each.pos_label for each in (first, second) if not each.assumed]
    source = pool(first.source, second.source)
    choices = replace(
        one.choices,
        positive=next((each for each in chosen if each is not None), None),
        policy=None,
        focus=(),
    )
    notices = name_notices(source.classes.values)
    total = Run(source, choices, one.subject + other.subject, notices, one.options)
    own, others = ((each.threshold, each.own_thresholds) for each in (first, second))
    if own == others and first.positive == second.positive:
        total = total if first.threshold is None else total.at(first.threshold)
        return total.at(first.own_thresholds) if first.own_thresholds else total
    # Folds that each make their classifier's own decisions agree, whatever their thresholds are.
    if first.threshold is None or (
        first.is_at_opening
        and second.is_at_opening
        and np.allclose(
            total.whole.counts.classes,
            np.add(first.counts.classes, second.counts.classes),
            rtol=1e-10,
        )
    ):
        return total
    place = int(first.threshold == second.threshold)
    raise ValueError(
        f"The models are at different thresholds, {own[place]} and {others[place]}. "
        "For one threshold, add a.at(t) + b.at(t). To keep each one's own decisions, add "
        "ConfusionMatrix.from_counts(a.matrix) and the same for b."
    )


def _check_agree(first: Evaluation, second: Evaluation) -> None:
    if not np.array_equal(first.zero_division, second.zero_division, equal_nan=True):
        raise ValueError("The two models differ in zero_division. Give both the same.")
    if _prices(first) != _prices(second):
        raise ValueError("The two models have different costs. Give both the same, or neither any.")
    chosen = {each.pos_label for each in (first, second) if not each.assumed}
    if len(chosen if first.cut and second.cut else chosen - {None}) > 1:
        raise ValueError(
            f"One model's pos_label is {quoted(first.pos_label)} and the other's is "
            f"{quoted(second.pos_label)}. Give both the same, as with with_pos_label()."
        )


def _prices(evaluation: Evaluation) -> object:
    costs = evaluation.costs
    if isinstance(costs, NamedCosts):
        return costs.label, costs.rates, costs.per_row.keys()
    return isinstance(costs, TableCosts) and costs.table.tolist()
