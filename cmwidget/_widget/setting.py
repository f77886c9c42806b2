"""A trait whose value lives in the widget's view."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import numpy as np

from .._inputs.messages import quoted
from .host_versions import AnyTrait

AnyView = TypeVar("AnyView")


def _unchanged(view: Any, value: Any) -> Any:
    return value


@dataclass(frozen=True)
class Setting(Generic[AnyView]):
    read: Callable[[AnyView], Any]
    # Returns the changed view, or raises.
    write: Callable[[AnyView, Any], AnyView]
    to_wire: Callable[[AnyView, Any], Any] = _unchanged
    from_wire: Callable[[AnyView, Any], Any] = _unchanged
    # Whether its wire form is a place in a list, which means nothing once the list has changed.
    by_place: bool = False
    synced: bool = True
    # Whether assigning the value that it already has can change something.
    always_writes: bool = False

    def set(self, view: AnyView, value: Any) -> AnyView:
        is_idle = not self.always_writes and is_same(self.read(view), value)
        return view if is_idle else self.write(view, value)

    def wire(self, view: AnyView) -> Any:
        return self.to_wire(view, self.read(view))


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


def optional(convert: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda view, value: None if value is None else convert(view, value)


def choice(name: str, options: tuple[Any, ...]) -> Setting[Any]:
    """One of a few values, the first by default, that changes only how things look."""

    def write(view: Any, value: Any) -> Any:
        if not (np.isscalar(value) or value is None) or value not in options:
            allowed = ", ".join(map(repr, options))
            raise ValueError(f"{name} must be one of {allowed}, but it is {quoted(value)}.")
        return replace(view, looks={**view.looks, name: options[options.index(value)]})

    return Setting(lambda view: view.looks.get(name, options[0]), write)


class SettingTrait(AnyTrait):
    """All traits change together before any observer runs, so none sees a half-made view."""

    allow_none = True

    def __init__(self, setting: Setting[Any]) -> None:
        super().__init__()
        self.setting = setting
        if setting.synced:
            self.tag(sync=True)

    def get(self, obj: Any, cls: Any = None) -> Any:
        return self.setting.read(obj._view)

    def set(self, obj: Any, value: Any) -> None:
        obj._change(lambda view: self.setting.set(view, value))
