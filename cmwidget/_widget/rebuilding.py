"""New data or new groups under a view, keeping whatever of it still applies."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from .._inputs.costs import NamedCosts, TableCosts
from .._metrics.clustering import cluster
from .._model.combining import on_same_classes
from .._model.comparison import check_same_rows
from .._model.evaluation import Evaluation
from .._model.groups import Groups, Path
from .view import View

Models = dict[str | None, Evaluation]

# More classes than this are drawn small, where only their order can show any structure.
MANY_CLASSES = 24


def comparable(models: Models) -> Models:
    """Several models on the same rows, brought to the same classes, order and positive class."""
    if len(models) == 1:
        return models
    first, *others = on_same_classes(list(models.values()))
    for other in others:
        check_same_rows(first, other)
    aligned = [
        first,
        *(_with_positive_of(replace(each, order=first.order), first) for each in others),
    ]
    return dict(zip(models, aligned, strict=True))


def opening_view(models: Models) -> View:
    first = next(iter(models.values()))
    classes = first.classes
    is_unordered = not classes.ordered and np.array_equal(first.order, np.arange(len(classes)))
    if len(classes) > MANY_CLASSES and is_unordered and first.options.labels is None:
        order = cluster(first.table).order
        models = {name: replace(each, order=order) for name, each in models.items()}
    return View(models, models, model_name=next(iter(models)))


def _with_positive_of(new: Evaluation, old: Evaluation) -> Evaluation:
    if old.assumed or old.pos_label not in new.classes or old.pos_label == new.pos_label:
        return new
    can_switch = new.classes.codes[old.pos_label] in new.positive_choices
    return new.with_positive(old.pos_label) if can_switch else new


def _means_the_same(new: Evaluation, old: Evaluation) -> bool:
    """Whether a threshold on the one is a threshold on the other."""
    return (
        new.threshold is not None
        and old.threshold is not None
        and new.pos_label == old.pos_label
        and new.scoring.are_probabilities == old.scoring.are_probabilities
    )


def _with_threshold_of(new: Evaluation, old: Evaluation) -> Evaluation:
    if not _means_the_same(new, old):
        return new
    return new if old.is_at_opening else new.at(old.threshold)


def _with_group_of(new: Evaluation, old: Evaluation) -> Evaluation:
    """A group that is the positive class has no class among the unmerged ones to stand for it."""
    return _with_threshold_of(_with_positive_of(new, old), old)


def _with_costs_of(new: Evaluation, old: Evaluation) -> Evaluation:
    costs = old.costs
    if isinstance(costs, NamedCosts) and (costs.per_row or new.pos_label != old.pos_label):
        return new
    with suppress(ValueError):
        given = costs.given if isinstance(costs, TableCosts) else old.given_costs
        return new.with_costs(given) if costs and not new.costs else new
    return new


def _with_names_of(new: Evaluation, old: Evaluation) -> Evaluation:
    """Also those of classes that this batch lacks, for when they come back."""
    if new.classes.display or not any(label in new.classes for label in old.classes.display):
        return new
    return new.with_classes(replace(new.classes, display=old.classes.display))


def unmerged(view: View) -> Models:
    """The given models, with the order, positive class and thresholds that the view has now."""
    if not view.groups or not (merges := view.groups.merges(view.expanded)):
        return view.shown
    place = {label: place for place, label in enumerate(view.whole.labels)}
    models = {}
    for name, given in view.models.items():
        shown = view.shown[name]
        labels = sorted(given.labels, key=lambda label: place[merges.get(label, label)])
        model = given.with_order(labels)
        if shown.pos_label != merges.get(model.pos_label, model.pos_label):
            is_class = shown.pos_label in model.classes and not shown.assumed
            model = model.with_positive(shown.pos_label if is_class else None)
        is_same_rule = merges.get(model.pos_label, model.pos_label) == shown.pos_label
        models[name] = replace(model, threshold=shown.threshold) if is_same_rule else model
    return models


def regrouped(view: View, models: Models, groups: Groups | None, expanded: frozenset[Path]) -> View:
    """The view of these unmerged models, with these groups open."""
    shown = models = {name: replace(each, focus=None) for name, each in models.items()}
    if groups:
        expanded &= set(groups.labels)
        merges = groups.merges(expanded)
        labels = groups.together(next(iter(models.values())).labels)
        shown = models = {name: each.with_order(labels) for name, each in models.items()}
        if merges:
            shown = {name: each.merged(merges) for name, each in models.items()}
        if (
            view.groups
            and not view.whole.assumed
            and view.whole.pos_label in view.groups.labels.values()
        ):
            shown = {
                name: _with_group_of(each, view.shown.get(name, view.whole))
                for name, each in shown.items()
            }
    new = replace(
        view,
        models=models,
        shown=shown,
        groups=groups,
        expanded=expanded if groups else frozenset(),
    )
    if focus := _kept_focus(view, new):
        new = new.with_shown(lambda each: each.with_focus(focus))
    if view.whole.pos_label != new.whole.pos_label or new.whole.threshold is None:
        new = replace(new, pinned_threshold=None)
    return new.without_stale_selection()


def _kept_focus(old: View, new: View) -> list[Any]:
    """Whatever now stands for the classes that were in focus."""
    if old.whole.focus is None:
        return []
    focused = {old.whole.classes.values[code] for code in old.whole.focus}
    before, after = (
        view.groups.merges(view.expanded) if view.groups else {} for view in (old, new)
    )
    labels = next(iter(new.models.values())).labels
    kept = [after.get(label, label) for label in labels if before.get(label, label) in focused]
    return list(dict.fromkeys(kept))


def updated(view: View, models: Models, given: set[str]) -> View:
    """The view of new models. `given` names the arguments that the caller passed with them."""
    before = unmerged(view)
    name = view.model_name if view.model_name in models else next(iter(models))

    def carried(own_name: str | None, new: Evaluation) -> Evaluation:
        old = before.get(own_name, before[view.model_name])
        new = _with_names_of(new, old)
        if "pos_label" not in given:
            new = _with_positive_of(new, old)
            if old.positive is None and old.threshold is not None and len(new.classes) > 2:
                new = new.with_positive(None)
        new = _with_threshold_of(new, old)
        if "costs" not in given:
            new = _with_costs_of(new, old)
        if "labels" not in given:
            new = new.with_order([label for label in old.labels if label in new.classes.codes])
        return new

    models = {own_name: carried(own_name, new) for own_name, new in models.items()}
    groups = view.groups and Groups(view.groups.paths, models[name].classes)
    rival = view.compare_to if view.compare_to in models and view.compare_to != name else None
    renamed = replace(
        view, shown={**view.shown, name: view.whole}, model_name=name, compare_to=rival
    )
    new = regrouped(renamed, models, groups, view.expanded)
    if not _means_the_same(new.whole, view.whole):
        new = replace(new, pinned_threshold=None)
    if new.looks.get("slice_by") not in new.whole.source.columns:
        new = replace(new, looks={**new.looks, "slice_by": None})
    try:
        _ = new.evaluation
    except (KeyError, ValueError):
        return replace(new, selected_slice=None)
    return new
