"""The browser's questions. To give a tab something from Python, add a function to `ANSWERS`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from .._export.code import shipping_code, with_imports
from .._inputs.costs import cost_frame
from .._metrics.registry import find_metric
from .._model.comparison import Comparison
from .._model.slices import sliced
from .._model.thresholds import best_threshold
from .._payload import analysis
from .._payload.packing import Json, number, text
from .._payload.rows import GALLERY_ROWS, PAGE_ROWS, page_payload, read_order
from .._sources.slicing import DEFAULT_BINS
from .drawing import metrics_of
from .rebuilding import unmerged
from .restoring import restoring_code
from .settings import item
from .view import View


def _comparison(view: View) -> Comparison:
    if view.rival is None:
        raise ValueError("No other model is chosen to compare with.")
    return Comparison(view.rival, view.evaluation)


def rows(widget: Any, view: View, by: Any, descending: bool, page: int, change: str | None) -> Json:
    query = view.selection
    if query.actual is None and view.whole.focus is not None:
        query = replace(query, actual=list(view.whole.focus))
    if change == "flipped":
        query = replace(query, flipped_from=view.pinned_threshold)
    elif change:
        query = replace(query, among=_comparison(view).query(change).among)
    size = GALLERY_ROWS if view.images else PAGE_ROWS
    order = read_order(view.evaluation, by, descending)
    return page_payload(view.evaluation, query, order, max(0, int(page)) * size, size, view.images)


def slices(widget: Any, view: View, column: int, metrics: list[str], code: int | None) -> Json:
    parts = sliced(view.whole, item(view.whole.source.columns, column), DEFAULT_BINS)
    known = {metric.name: metric for metric in metrics_of(view)}
    found = [known[name] for name in metrics]
    return analysis.slices_payload(parts, found, found[0], code)


def scores(
    widget: Any, view: View, code: int | None, interval: bool, saved: list[float] | None = None
) -> list[Json]:
    """Of this model, and then of the one that it is compared with."""
    rival = view.rival
    has_scores = rival and rival.source.scoring and (code in rival.positive_choices or code is None)
    reports = [analysis.scores_payload(view.evaluation, code, interval, saved)]
    if rival and has_scores:
        reports.append(analysis.scores_payload(rival, code, interval, saved and []))
    return reports


def search(widget: Any, view: View, metric: str, limits: Json, confident: bool) -> Any:
    known = {each.name: each for each in metrics_of(view)}
    confidence = analysis.CONFIDENCE if confident else None
    goal = known.get(metric) or find_metric(metric)
    at_least, at_most = (
        {known[name]: value for name, value in limits.get(side, {}).items()}
        for side in ("at_least", "at_most")
    )
    threshold = best_threshold(view.evaluation, goal, at_least, at_most, confidence)
    conditions = " and ".join(
        f"{limit.title} {sign} {value:,.10g}"
        for sign, side in (("≥", at_least), ("≤", at_most))
        for limit, value in side.items()
    )
    sentence = f"{'Best' if goal.better == 'higher' else 'Lowest'} {goal.title}"
    sentence += f" with {conditions}" * bool(conditions) + " (95% confidence)" * confident
    widget._drawing.found = threshold, text(sentence)
    return number(threshold)


def changes(widget: Any, view: View) -> Json:
    comparison = _comparison(view)
    return {"fixed": comparison.fixed, "broke": comparison.broke, "p": comparison.p_value}


def code(widget: Any, view: View) -> Json:
    model = unmerged(view)[view.model_name]
    can_ship = model.threshold is not None and model.pos_label == view.whole.pos_label
    return {
        "view": text(restoring_code(view), 10**7),
        "ship": text(with_imports(shipping_code(model))) if can_ship else None,
    }


def set_cost(widget: Any, view: View, outcome: Any, cost: float) -> None:
    """`outcome` is a name such as "fp", a cell as two codes, or None to remove all costs."""
    whole = widget._view.whole
    if outcome is None:
        widget.costs = None
        return
    if isinstance(outcome, str):
        widget.costs = {**(widget.costs or {}), outcome: cost}
        return
    size = len(whole.classes)
    table = whole.costs.table.copy() if whole.costs else np.zeros((size, size + 1))
    table[outcome[0], outcome[1]] = cost
    widget.costs = cost_frame(table, whole.classes)


def merge(widget: Any, view: View, codes: list[int], name: str | None) -> None:
    """Put what is shown under these codes in a new group. Without a name, take groups apart."""
    view = widget._view
    chosen = {item(view.whole.classes.values, code) for code in codes}
    merges = view.groups.merges(view.expanded) if view.groups else {}
    groups = dict(widget.groups or {})
    for label in view.models[view.model_name].classes.values:
        if merges.get(label, label) in chosen:
            groups[label] = name
    widget.groups = {label: group for label, group in groups.items() if group is not None} or None


ANSWERS: dict[str, Callable[..., Any]] = {
    "rows": rows,
    "slices": slices,
    "scores": scores,
    "search": search,
    "changes": changes,
    "code": code,
    "set_cost": set_cost,
    "merge": merge,
    "confirm_positive": lambda widget, view: widget.set_trait("pos_label", widget.pos_label),
    "stops": lambda widget, view: widget._drawing.every_stop(view),
    "optima": lambda widget, view: analysis.optima_payload(view.evaluation, metrics_of(view)),
    "intervals": lambda widget, view: analysis.intervals_payload(view.evaluation, metrics_of(view)),
    "clusters": lambda widget, view: analysis.clusters_payload(view.evaluation),
}
