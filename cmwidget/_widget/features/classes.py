"""The classes: their names, groups, order and focus, and the positive one."""

from typing import Any

import numpy as np

from ..._metrics.clustering import cluster
from ..._model.groups import Path, read_groups
from ..._read.classes import Classes, label_list, natural_key
from ..contract import CODE, Feature, Setting, Shown, Wire, item
from ..packing import Json, pack, text
from ..view import View


def _set_groups(view: View, given: Any) -> View:
    groups = read_groups(given, view.run.source.classes)
    return view.with_each(lambda run: run.with_groups(groups, run.choices.expanded))


def _expanded(view: View) -> list[Any]:
    nodes = view.whole.groups.labels.items() if view.whole.groups else ()
    return [label for path, label in nodes if path in view.run.choices.expanded]


def _with_expanded(view: View, paths: list[Path]) -> View:
    # A group can only be seen open inside open groups.
    opened = frozenset(path[:end] for path in paths for end in range(1, len(path) + 1))
    return view.with_each(lambda run: run.with_groups(view.whole.groups, opened))


def _set_expanded(view: View, names: Any) -> View:
    if (groups := view.whole.groups) is None:
        raise ValueError("This widget has no groups to expand. Set groups first.")
    return _with_expanded(view, list(map(groups.path_of, label_list(names, "expanded_groups"))))


def _open_group(view: View, shown: Shown, group: int, open: bool) -> View:
    own = item(shown.groups, group)
    others = [path for path in view.run.choices.expanded if open or path[: len(own)] != own]
    return _with_expanded(view, [*others, own] if open else others)


def _merge(view: View, shown: Shown, codes: list[int], name: str | None) -> View:
    """Put what is shown under these codes in a new group. Without a name, take groups apart."""
    groups = view.whole.groups.as_given() if view.whole.groups else {}
    groups |= dict.fromkeys(_members(view, shown, codes), name)
    return _set_groups(view, {label: own for label, own in groups.items() if own is not None})


def _focus(view: View) -> list[Any] | None:
    focus, values = view.whole.focus, view.whole.classes.values
    return None if focus is None else [values[code] for code in focus]


def _set_focus(view: View, labels: Any) -> View:
    return view.with_each(lambda run: run.with_focus(labels))


def _members(view: View, shown: Shown, codes: list[int]) -> list[Any]:
    """The classes that these codes stood for then."""
    return view.run.members(list(map(shown.label, codes)), shown.merges)


def _still_shown(view: View, shown: Shown, codes: list[int]) -> list[Any]:
    merges = view.whole.merges
    return list(dict.fromkeys(merges.get(each, each) for each in _members(view, shown, codes)))


def _order_clustered(view: View, shown: Shown) -> View:
    labels = [view.whole.classes.values[code] for code in cluster(view.evaluation.table).order]
    return view.with_each(lambda run: run.with_order(labels))


def names_of(classes: Classes) -> Json:
    names = [text(name, 500) for name in classes.names]
    by_name = sorted(range(len(names)), key=lambda code: natural_key(names[code].casefold()))
    return {"names": names, "nameRanks": pack(np.argsort(by_name))}


def _scene(view: View) -> Json:
    whole, given = view.whole, view.run.source.classes.values
    built = (
        whole.merges.get(label, label) for label in (*view.run.options.listed("labels"), *given)
    )
    original = [
        code for code in dict.fromkeys(map(whole.classes.codes.get, built)) if code is not None
    ]
    return {
        **names_of(whole.classes),
        "originalOrder": pack(original),
        "positive": whole.positive,
        "assumed": whole.assumed,
        "positiveChoices": pack(whole.source.positive_choices),
        "groups": _groups(view),
    }


def _groups(view: View) -> list[Json]:
    """Each group with the codes of what stands for it on screen: itself, or its members."""
    whole, groups = view.whole, view.whole.groups
    if groups is None:
        return []
    members: dict[Any, dict[int, None]] = {path: {} for path in groups.labels}
    for label in groups.classes.values:
        path = groups.paths.get(label, ())
        for end in range(1, len(path) + 1):
            members[path[:end]][whole.classes.codes[whole.merges.get(label, label)]] = None
    place = {path: place for place, path in enumerate(members)}
    return [
        {"name": text(path[-1], 200), "parent": place.get(path[:-1]), "codes": list(own)}
        for path, own in members.items()
    ]


def _clusters(view: View) -> Json:
    found = cluster(view.evaluation.table)
    families = [{"codes": each.codes, "errors": each.errors} for each in found.families]
    return {"order": pack(found.order), "families": families}


_CODES = Wire(lambda view, labels: list(map(view.whole.classes.codes.get, labels)), _still_shown)
_GROUPS = Wire(
    lambda view, names: [
        place
        for place, path in enumerate(Shown.by(view).groups)
        if path in view.run.choices.expanded
    ],
    lambda view, shown, places: [item(shown.groups, place) for place in places],
)

FEATURE = Feature(
    {
        "groups": Setting(
            lambda view: view.whole.groups and view.whole.groups.as_given(),
            _set_groups,
            None,
            of_model=True,
        ),
        "expanded_groups": Setting(_expanded, _set_expanded, _GROUPS, of_model=True),
        # Naming the class that was assumed confirms it.
        "pos_label": Setting(
            lambda view: view.whole.pos_label,
            lambda view, label: view.with_each(lambda run: run.with_positive(label)),
            CODE,
            of_model=True,
            always_writes=True,
        ),
        "labels": Setting(
            lambda view: view.whole.labels,
            lambda view, labels: view.with_each(lambda run: run.with_order(labels)),
            _CODES,
            of_model=True,
            always_writes=True,
        ),
        "focus_labels": Setting(_focus, _set_focus, _CODES, of_model=True),
    },
    scene=_scene,
    answers={"clusters": _clusters},
    commands={"merge": _merge, "open_group": _open_group, "order_clustered": _order_clustered},
    saved=lambda view: [{"ask": "clusters"}] * (len(view.whole.classes) > 2),
)
