"""Copy as code: the Python that restores the view, and that which ships its threshold."""

from collections.abc import Callable, Mapping
from functools import partial

from ..._core.literals import literal, with_imports
from ..._export.code.python import as_numpy
from ..._export.code.sql import as_sql
from ..._model.shipping import Shipped
from ..._read.costs import NamedCosts
from ..contract import Feature, Setting, is_same
from ..packing import Json, text
from ..sharing import usual_sharers
from ..view import View

_PASSING = ("tab", "theme", "slice_by", "slice_search", "runs_by")
# The widget that runs the code may have been opened with other values for these.
_ALWAYS = ["model_name", "groups", "pos_label", "costs", "labels", "threshold", "weight_kind"]
_ALWAYS += ["iou", "prevalence"]


def _restoring(view: View, settings: Mapping[str, Setting]) -> str:
    """Assignments that take a new widget `w` of the same data to this view."""
    plain = View(view.runs, view.model_name).with_each(
        lambda run: run.choosing(expanded=frozenset(), focus=(), slice=None)
    )
    plain = plain.after(lambda own: own)
    unmoved, lines = plain.with_each(lambda run: run.choosing(policy=None)), []
    for name, setting in settings.items():
        value = setting.get(view)
        is_stated = name in _ALWAYS and value is not None
        is_stated |= name == "pos_label" and len(view.whole.source.positive_choices) > 2
        is_stated |= name in ("thresholds", "edited_counts") and bool(value)
        is_stated |= name == "same_threshold" and bool(value or usual_sharers(unmoved.runs))
        if name in _PASSING or (not is_stated and is_same(value, setting.get(plain))):
            continue
        if name == "pos_label" and view.whole.assumed:
            continue
        if name == "corrections":
            value = dict(value.items())
        if name == "threshold":
            lines += _rival_threshold(view)
        costs = view.table.whole.costs
        if name == "costs" and isinstance(costs, NamedCosts) and costs.per_row:
            rates = {outcome: cost for outcome, cost in value.items() if isinstance(cost, float)}
            lines.append(f"w.costs = w.costs | {literal(rates)}")
        else:
            lines.append(f"w.{name} = {literal(value)}")
    # A label's own table must be open before anything is set in it.
    lines.sort(key=lambda line: not (view.detail and line.startswith("w.selected_class")))
    return with_imports("\n".join(lines) + "\n")


def _rival_threshold(view: View) -> list[str]:
    if view.rival is None or view.rival.threshold is None:
        return []
    there, back = (f"w.model_name = {literal(name)}" for name in (view.compare_to, view.model_name))
    own = [f"w.thresholds = {literal(dict(own))}" for own in [view.rival.own_thresholds] if own]
    return [there, *own, f"w.threshold = {literal(view.rival.threshold)}", back]


def _shipping(view: View, write: Callable[[Shipped], str]) -> str | None:
    """For the classes themselves, which a positive group is not one of."""
    whole, run = view.whole, view.run.choosing(groups=None)
    if whole.policy is None or run.whole.pos_label != whole.pos_label:
        return None
    try:
        return text(write(Shipped.of(run)), 10**7)
    except ValueError as refusal:
        return text(f"-- {refusal}")


def _code(settings: Mapping[str, Setting], view: View) -> Json:
    restoring = text(_restoring(view, settings), 10**7)
    return {"view": restoring, "ship": _shipping(view, as_numpy), "sql": _shipping(view, as_sql)}


def feature_for(settings: Mapping[str, Setting]) -> Feature:
    return Feature(answers={"code": partial(_code, settings)}, of_model=True)
