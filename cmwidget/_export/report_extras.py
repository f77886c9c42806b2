"""The tables that a report may end with: its slices, and the change from another model."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._core.sentinels import OVERALL
from .._metrics.metric import Metric
from .._metrics.registry import find_metric
from .._model.comparison import Comparison
from .._model.evaluation import Evaluation
from .._model.score_frames import score_metrics_frame
from .._model.slices import Sliced
from .._model.subject import slice_name
from .._model.uncertainty import auc_bounds, has_interval
from .markup import Table
from .numbers import UNDEFINED, count_text, rate_text
from .report_choices import RANKS, Chosen, Style


def ranks_of(evaluation: Evaluation) -> Any:
    """The ROC AUC and average precision of the positive one of two classes, or of each class."""
    is_binary = evaluation.scoring.is_binary
    return score_metrics_frame(evaluation, [evaluation.positive] if is_binary else None)


def rank_title(evaluation: Evaluation, name: str) -> str:
    if evaluation.unit.has_background:
        return "mAP"
    return RANKS[name] + ", macro average" * (not evaluation.scoring.is_binary)


def rank_cell(evaluation: Evaluation, name: str, style: Style) -> str:
    if not evaluation.counts.n[0]:
        return UNDEFINED
    ranked, bounds = ranks_of(evaluation), None
    if style.confidence and name == "roc_auc" and evaluation.scoring.is_binary:
        bounds = auc_bounds(evaluation, evaluation.positive or 0, style.confidence)
    error = ranked.get(f"{name}_error", np.zeros(1)).max()
    return "≈" * bool(error > 0.5 / 10**style.digits) + style.cell(ranked[name].mean(), bounds)


def _in_brief(evaluation: Evaluation) -> Chosen:
    overall = [find_metric("accuracy")] * (not evaluation.source.is_multilabel)
    overall += [find_metric("cost")] * bool(evaluation.costs)
    per_class = [find_metric(name) for name in ("precision", "recall", "f1")]
    return Chosen(evaluation.unit, per_class, overall)


def _titled(evaluation: Evaluation, chosen: Chosen) -> dict[str, Metric]:
    """A per-class metric is that of the positive class, or without one the macro average."""
    if (code := evaluation.positive) is None:
        means = [
            find_metric(f"macro_{each.name}") for each in chosen.per_class if not each.is_amount
        ]
        titled = {chosen.title(mean): mean for mean in means}
    else:
        owner = evaluation.classes.names[code]
        titled = {f"{chosen.title(each)} ({owner})": each for each in chosen.per_class}
    titled |= {chosen.title(each): each for each in chosen.overall}
    return {title: each for title, each in titled.items() if each.exists_for(evaluation.unit)}


def slice_table(slices: Sliced, style: Style, chosen: Chosen | None) -> Table:
    whole, code = slices.whole, slices.whole.positive
    chosen = chosen or _in_brief(whole)
    columns = [
        [_column_of(slices), *map(slice_name, slices.parts)],
        [whole.unit.many.title(), *map(count_text, slices.sizes)],
    ]
    for title, metric in _titled(whole, chosen).items():
        values = slices.values(metric, code)
        bounds: Any = [None] * len(values)
        if style.confidence and has_interval(metric):
            bounds = np.column_stack(slices.bounds(metric, code, style.confidence))
        cells = (style.cell(*each, metric.is_amount) for each in zip(values, bounds, strict=True))
        columns.append([title, *cells])
    for name in chosen.ranks:
        cells = (rank_cell(part, name, style) for part in slices.parts.values())
        columns.append([rank_title(whole, name), *cells])
    return list(map(list, zip(*columns, strict=True)))


def _column_of(slices: Sliced) -> str:
    """What every slice's name starts with in its subject."""
    value = next(iter(slices.parts))
    own = slices.parts[value].subject.slice.removeprefix(slices.whole.subject.slice)
    return own.removesuffix(slice_name(value)).strip(":, ") or "Slice"


def change_table(old: Evaluation, new: Evaluation, style: Style, chosen: Chosen | None) -> Table:
    """Both models and their difference. With intervals, the difference has one, and a test."""
    is_ranked = all(each.source.scoring and each.scoring.is_binary for each in (old, new))
    chosen = chosen or replace(_in_brief(new), ranks=list(RANKS) * is_ranked)
    titled, code = _titled(new, chosen), new.positive or 0
    ranks = chosen.ranks if old.source.scoring and new.source.scoring else []
    tests = {}
    if style.confidence:
        names = [each.name for each in titled.values() if has_interval(each)]
        names += ["roc_auc"] * ("roc_auc" in ranks and is_ranked)
        found = Comparison(old, new).intervals(style.confidence, metrics=names)
        tests = dict(zip(found.index, found[["low", "high", "p_value"]].to_numpy(), strict=True))

    def row(title: str, before: float, after: float, key: Any, is_amount: bool) -> list[str]:
        *bounds, p_value = tests.get(key, [np.nan] * 3)
        change = "+" * bool(after > before) + style.cell(after - before, bounds, is_amount)
        both = (style.cell(value, None, is_amount) for value in (before, after))
        return [title, *both, change, "" if np.isnan(p_value) else rate_text(max(p_value, 1e-6))]

    names = [old.subject.model or "Other model", new.subject.model or "This model"]
    rows = [["Comparison", *names, "Difference", "p"]]
    for title, metric in titled.items():
        before, after = (
            metric.of(each.counts).ravel()[code * metric.per_class] for each in (old, new)
        )
        key = new.pos_label if metric.per_class else OVERALL, metric.name
        rows.append(row(title, before, after, key, metric.is_amount))
    for name in ranks:
        before, after = (ranks_of(each.for_class(new.positive))[name].mean() for each in (old, new))
        rows.append(row(rank_title(new, name), before, after, (new.pos_label, name), False))
    return rows if style.confidence else [cells[:-1] for cells in rows]
