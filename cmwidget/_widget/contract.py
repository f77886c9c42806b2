"""What a feature of the widget is made of: traits, a part of the scene, answers and commands."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._core.messages import quoted
from .._core.sentinels import OTHER, Sentinel
from .._model.evaluation import Evaluation
from .packing import Json, level, number
from .view import View

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Shown:
    """What a scene's codes and places stand for, and whose threshold it has.

    An intent names the one that it was made on, so a late one is still read as it was meant.
    """

    classes: tuple[Any, ...]
    merges: Mapping[Any, Any]
    models: tuple[str | None, ...]
    columns: tuple[Any, ...]
    groups: tuple[Any, ...]
    labels: tuple[Any, ...]
    model_name: str | None
    pos_label: Any
    selected_class: Any
    label_name: str
    no_class: Sentinel

    @classmethod
    def by(cls, view: View) -> "Shown":
        table = view.table.whole
        return cls(
            table.classes.values,
            table.merges,
            tuple(view.runs),
            tuple(table.source.columns),
            tuple(table.groups.labels) if table.groups else (),
            view.whole.classes.values if view.detail else (),
            view.model_name,
            table.pos_label,
            view.selected_class if view.detail else None,
            table.subject.label,
            table.unit.no_class,
        )

    def label(self, code: Any) -> Any:
        size = len(self.classes)
        return {size: self.no_class, size + 1: OTHER}.get(code) or item(self.classes, code)


def item(values: Any, place: Any) -> Any:
    """The value at a place that the browser sent."""
    if type(place) is not int or not 0 <= place < len(values):
        raise ValueError(f"{quoted(place)} is not a place in a list of {len(values)}.")
    return values[place]


def code_of(view: View, label: Any) -> int:
    size = len(view.whole.classes)
    unclassed = {view.whole.unit.no_class: size, OTHER: size + 1}
    return unclassed.get(label) or view.whole.classes.codes[label]


@dataclass(frozen=True)
class Wire:
    """How a value other than None crosses the wire. JSON cannot hold every label."""

    write: Callable[[View, Any], Any] = lambda view, value: value
    read: Callable[[View, Shown, Any], Any] = lambda view, shown, value: value


def _float(value: Any) -> Any:
    return float(value) if isinstance(value, str) else value


AS_IS = Wire()
LEVEL = Wire(
    lambda view, value: level(value),
    lambda view, shown, value: (
        tuple(map(_float, value)) if isinstance(value, list) else _float(value)
    ),
)
CODE = Wire(code_of, lambda view, shown, code: shown.label(code))


def place_in(names: str) -> Wire:
    """As its place in one of the lists of `Shown`."""
    return Wire(
        lambda view, value: getattr(Shown.by(view), names).index(value),
        lambda view, shown, place: item(getattr(shown, names), place),
    )


@dataclass(frozen=True)
class Setting:
    """A trait whose value lives in the view."""

    read: Callable[[View], Any]
    # Returns the changed view, or raises.
    write: Callable[[View, Any], View]
    # None if the browser has no such setting.
    wire: Wire | None = AS_IS
    # In a multilabel widget, whether the trait is the model's and not its open table's.
    of_model: bool = False
    # Whether assigning the value that it already has can change something.
    always_writes: bool = False

    def get(self, view: View) -> Any:
        return self.read(view if self.of_model else view.table)

    def set(self, view: View, value: Any) -> View:
        apply = view.after if self.of_model else view.with_table
        return apply(lambda own: self.changed(own, value))

    def changed(self, view: View, value: Any) -> View:
        is_idle = not self.always_writes and is_same(self.read(view), value)
        return view if is_idle else self.write(view, value)

    def on_wire(self, view: View) -> Any:
        value = self.read(view)
        return None if value is None or self.wire is None else self.wire.write(view, value)

    def received(self, view: View, shown: Shown, value: Any) -> View:
        assert self.wire is not None
        return self.changed(view, None if value is None else self.wire.read(view, shown, value))


def choice(name: str, options: tuple[Any, ...]) -> Setting:
    """One of a few values, the first by default, that changes only how things look."""

    def write(view: View, value: Any) -> View:
        if not (np.isscalar(value) or value is None) or value not in options:
            allowed = ", ".join(map(repr, options))
            raise ValueError(f"{name} must be one of {allowed}, but it is {quoted(value)}.")
        return view.with_look(name, options[options.index(value)])

    return Setting(lambda view: view.looks.get(name, options[0]), write)


def is_same(one: Any, other: Any) -> bool:
    if one is other:
        return True
    if type(one) is not type(other):
        return False
    if isinstance(one, dict):
        return one.keys() == other.keys() and all(is_same(one[key], other[key]) for key in one)
    if hasattr(one, "equals"):
        return one.equals(other)
    try:
        return not isinstance(one, np.ndarray) and bool(one == other)
    except (TypeError, ValueError):
        return False


@dataclass(frozen=True)
class Feature:
    settings: Mapping[str, Setting] = field(default_factory=dict)
    # What the browser needs of it before it asks anything.
    scene: Callable[[View], Json] = lambda view: {}
    # The same for what changes without a new scene. It is sent with every gesture.
    state: Callable[[View], Json] = lambda view: {}
    # By name, each from a view and the browser's arguments.
    answers: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    # By name, each from a view, its `Shown` and the browser's arguments to the next view.
    commands: Mapping[str, Callable[..., View]] = field(default_factory=dict)
    # The questions whose answers an exported page keeps.
    saved: Callable[[View], list[Json]] = lambda view: []
    # In a multilabel widget, whether all this is about the model and not its open table.
    of_model: bool = False

    def within(self, view: View) -> View:
        return view if self.of_model else view.table


def here(view: View) -> Json:
    """The settings of a saved answer that holds only at the present threshold."""
    return policy_on_wire(view.whole) if view.whole.policy else {}


def policy_on_wire(evaluation: Evaluation) -> Json:
    return {"threshold": level(evaluation.threshold), "thresholds": own_on_wire(evaluation)}


def own_on_wire(evaluation: Evaluation) -> Json:
    own = evaluation.cut.policy.coded if evaluation.cut else {}
    return {str(code): number(own[code]) for code in sorted(own)}
