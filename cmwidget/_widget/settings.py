"""Each trait of the widget: how it is read from a view, set on one, and put on the wire.

To add a trait, add a `Setting` here and its key to `Settings` in `js/wire.ts`.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from .._export.colours import NORMALIZATIONS
from .._inputs.classes import label_list
from .._inputs.messages import quoted, suggestion
from .._inputs.row_data import check_column
from .._inputs.scores import read_threshold
from .._metrics.registry import find_metric
from .._model.groups import read_groups
from .._payload.packing import number
from .._sentinels import ABSTAINED, OTHER
from .._sources.slicing import DEFAULT_BINS
from .rebuilding import regrouped, unmerged
from .setting import Setting, choice, optional
from .view import View

TABS = (None, "rows", "metrics", "curves", "slices", "compare")


def _label(view: View, code: int) -> Any:
    return item([*view.whole.classes.values, ABSTAINED, OTHER], code)


def _code(view: View, label: Any) -> int:
    size = len(view.whole.classes)
    return {ABSTAINED: size, OTHER: size + 1}.get(label) or view.whole.classes.codes[label]


def item(values: Any, place: Any) -> Any:
    """The value at a place that the browser sent."""
    if type(place) is not int or not 0 <= place < len(values):
        raise ValueError(f"{quoted(place)} is not a place in a list of {len(values)}.")
    return values[place]


def _labels(view: View, codes: list[int]) -> list[Any]:
    return [item(view.whole.classes.values, code) for code in codes]


def _codes(view: View, labels: list[Any]) -> list[int]:
    return list(map(view.whole.classes.codes.__getitem__, labels))


def _set_threshold(view: View, threshold: Any) -> View:
    return replace(view, shown={**view.shown, view.model_name: view.whole.at(threshold)})


def _set_pin(view: View, threshold: Any) -> View:
    if threshold is None:
        return replace(view, pinned_threshold=None)
    _ = view.whole.scoring
    return replace(
        view, pinned_threshold=read_threshold(threshold, "pinned_threshold"), compare_to=None
    )


def _set_positive(view: View, label: Any) -> View:
    """Naming the class that was assumed confirms it."""
    changed = view.with_shown(lambda each: each.with_positive(label))
    is_same_class = changed.whole.positive == view.whole.positive
    return changed if is_same_class else replace(changed, pinned_threshold=None)


def _shown_label(view: View, label: Any, argument: str) -> Any:
    """The label as the model holds it, so that 1.0 or numpy.int64(1) comes back as 1."""
    codes = view.whole.codes(label, argument)
    if codes is None:
        raise ValueError(f"{argument} needs two classes, (actual, predicted), but one is None.")
    if label is ABSTAINED or label is OTHER:
        return label
    if view.whole.focus is not None and codes[0] not in view.whole.focus:
        raise ValueError(f"{argument} has {quoted(label)}, which is not in focus_labels.")
    return view.whole.classes.values[codes[0]]


def _select_class(view: View, label: Any) -> View:
    if label is None:
        return replace(view, selected_class=None)
    view.whole.classes.code(label, "selected_class")
    return replace(
        view, selected_class=_shown_label(view, label, "selected_class"), selected_cell=None
    )


def _select_cell(view: View, cell: Any) -> View:
    if cell is None:
        return replace(view, selected_cell=None)
    if not isinstance(cell, tuple | list | np.ndarray) or len(cell) != 2 or cell[0] is ABSTAINED:
        raise ValueError(f"selected_cell must be (actual, predicted) or None, not {quoted(cell)}.")
    actual, predicted = (_shown_label(view, label, "selected_cell") for label in cell)
    return replace(view, selected_cell=(actual, predicted), selected_class=None)


def _focus(view: View) -> list[Any] | None:
    focus = view.whole.focus
    return None if focus is None else _labels(view, list(focus))


def _set_focus(view: View, labels: Any) -> View:
    return view.with_shown(lambda each: each.with_focus(labels)).without_stale_selection()


def _model_name(view: View, name: Any, argument: str) -> str:
    if not isinstance(name, str) or name not in view.models:
        names = [name for name in view.models if name is not None]
        advice = suggestion(name, names) if names else "This widget has only one model."
        raise ValueError(f"{argument} is {quoted(name)}, which names no model. {advice}")
    return name


def _set_model(view: View, name: Any) -> View:
    name = _model_name(view, name, "model_name")
    rival = view.model_name if view.compare_to == name else view.compare_to
    return replace(view, model_name=name, compare_to=rival, pinned_threshold=None)


def _set_rival(view: View, name: Any) -> View:
    if name is None:
        return replace(view, compare_to=None)
    if _model_name(view, name, "compare_to") == view.model_name:
        raise ValueError(f"compare_to is {name!r}, which is the model shown. Name another.")
    return replace(view, compare_to=name, pinned_threshold=None)


def _set_groups(view: View, groups: Any) -> View:
    models = unmerged(view)
    return regrouped(
        view, models, read_groups(groups, models[view.model_name].classes), view.expanded
    )


def _expanded(view: View) -> list[Any]:
    nodes = view.groups.labels.items() if view.groups else ()
    return [label for path, label in nodes if path in view.expanded]


def _set_expanded(view: View, names: Any) -> View:
    groups = view.groups
    if groups is None:
        raise ValueError("This widget has no groups to expand. Set groups first.")
    paths = [groups.path_of(name) for name in label_list(names, "expanded_groups")]
    # A group can only be seen open inside open groups.
    opened = frozenset(path[:end] for path in paths for end in range(1, len(path) + 1))
    return regrouped(view, unmerged(view), groups, opened)


def _group_labels(view: View) -> list[Any]:
    return list(view.groups.labels.values()) if view.groups else []


def _set_weight_kind(view: View, kind: Any) -> View:
    models = {name: each.with_weight_kind(kind) for name, each in view.models.items()}
    return replace(view, models=models).with_shown(lambda each: each.with_weight_kind(kind))


def _set_costs(view: View, costs: Any) -> View:
    if view.groups and view.groups.merges(view.expanded):
        raise ValueError("Costs are for the classes themselves. Expand every group first.")
    return view.with_shown(lambda each: each.with_costs(costs))


def _set_slice(view: View, chosen: Any) -> View:
    if chosen is None:
        return replace(view, selected_slice=None)
    if not isinstance(chosen, tuple | list) or len(chosen) != 2:
        raise ValueError(f"selected_slice must be (column, value) or None, not {quoted(chosen)}.")
    check_column(chosen[0], view.whole.source.columns, "selected_slice")
    looks = {**view.looks, "slice_by": chosen[0]}
    sliced = replace(view, selected_slice=(chosen[0], chosen[1]), looks=looks)
    try:
        _ = sliced.evaluation
    except KeyError as error:
        raise ValueError(*error.args) from None
    return sliced


def slice_values(view: View, column: Any) -> list[Any]:
    return list(view.whole.source.split(column, DEFAULT_BINS))


def _slice_to_wire(view: View, chosen: tuple[Any, Any]) -> list[int]:
    values = slice_values(view, chosen[0])
    place = values.index(chosen[1]) if chosen[1] in values else -1
    return [view.whole.source.columns.index(chosen[0]), place]


def _slice_from_wire(view: View, places: list[int]) -> tuple[Any, Any]:
    column = item(view.whole.source.columns, places[0])
    return column, item(slice_values(view, column), places[1])


def _set_slice_column(view: View, column: Any) -> View:
    if column is not None:
        check_column(column, view.whole.source.columns, "slice_by")
    return replace(view, looks={**view.looks, "slice_by": column})


def _set_metrics(view: Any, names: Any) -> Any:
    if isinstance(names, str) or not isinstance(names, list | tuple):
        raise TypeError(f"shown_metrics must be a list of metrics, not {quoted(names)}.")
    known = {metric.name: metric for metric in view.shown_metrics}
    metrics = tuple(dict.fromkeys(known.get(name) or find_metric(name) for name in names))
    for metric in metrics:
        if not metric.per_class:
            raise ValueError(f"shown_metrics has {metric.name}, which is not a metric of a class.")
    return replace(view, shown_metrics=metrics)


def _place_in(values: Callable[[View], Any]) -> dict[str, Any]:
    """A value that goes on the wire as its place in a list."""
    return {
        "to_wire": optional(lambda view, value: list(values(view)).index(value)),
        "from_wire": optional(lambda view, place: item(list(values(view)), place)),
        "by_place": True,
    }


_AS_CODE: dict[str, Any] = {
    "to_wire": optional(_code),
    "from_wire": optional(_label),
    "by_place": True,
}
_AS_CODES: dict[str, Any] = {
    "to_wire": optional(_codes),
    "from_wire": optional(_labels),
    "by_place": True,
}
AS_NUMBER: dict[str, Any] = {
    "to_wire": lambda view, value: number(value),
    "from_wire": lambda view, value: float(value) if isinstance(value, str) else value,
}

# In the order in which several changes are applied: a later one may depend on an earlier.
SETTINGS: dict[str, Setting[View]] = {
    "model_name": Setting(
        lambda view: view.model_name, _set_model, **_place_in(lambda view: view.models)
    ),
    "compare_to": Setting(
        lambda view: view.compare_to, _set_rival, **_place_in(lambda view: view.models)
    ),
    "groups": Setting(
        lambda view: view.groups and view.groups.as_given(), _set_groups, synced=False
    ),
    "expanded_groups": Setting(
        _expanded,
        _set_expanded,
        lambda view, names: [_group_labels(view).index(name) for name in names],
        lambda view, places: [item(_group_labels(view), place) for place in places],
        by_place=True,
    ),
    "pos_label": Setting(
        lambda view: view.whole.pos_label, _set_positive, **_AS_CODE, always_writes=True
    ),
    "weight_kind": Setting(lambda view: view.whole.weight_kind, _set_weight_kind),
    "costs": Setting(lambda view: view.whole.given_costs, _set_costs, synced=False),
    "slice_by": Setting(
        lambda view: view.looks.get("slice_by"),
        _set_slice_column,
        **_place_in(lambda view: view.whole.source.columns),
    ),
    "selected_slice": Setting(
        lambda view: view.selected_slice,
        _set_slice,
        optional(_slice_to_wire),
        optional(_slice_from_wire),
        by_place=True,
    ),
    "labels": Setting(
        lambda view: view.whole.labels,
        lambda view, labels: view.with_shown(
            lambda each: each.with_order(label_list(labels, "labels"))
        ),
        **_AS_CODES,
    ),
    "focus_labels": Setting(_focus, _set_focus, **_AS_CODES),
    "threshold": Setting(lambda view: view.whole.threshold, _set_threshold, **AS_NUMBER),
    "pinned_threshold": Setting(lambda view: view.pinned_threshold, _set_pin, **AS_NUMBER),
    "selected_class": Setting(lambda view: view.selected_class, _select_class, **_AS_CODE),
    "selected_cell": Setting(
        lambda view: view.selected_cell,
        _select_cell,
        optional(lambda view, cell: [_code(view, label) for label in cell]),
        optional(lambda view, cell: tuple(_label(view, code) for code in cell)),
        by_place=True,
    ),
    "shown_metrics": Setting(
        lambda view: [metric.name for metric in view.shown_metrics], _set_metrics
    ),
    "normalize": choice("normalize", tuple(NORMALIZATIONS)),
    "transpose": choice("transpose", (False, True)),
    "theme": choice("theme", ("auto", "light", "dark")),
    "score_axis": choice("score_axis", ("auto", "linear", "logit")),
    "show_intervals": choice("show_intervals", (False, True)),
    "tab": choice("tab", TABS),
}
