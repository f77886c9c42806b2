"""Thresholds that classes or labels have of their own."""

from typing import Any

from ..._core.messages import quoted
from ..contract import Feature, Setting, Shown, Wire, own_on_wire
from ..packing import Json
from ..view import View
from .search import search_each


def own_thresholds(view: View) -> dict[Any, float]:
    return dict(view.whole.own_thresholds)


def set_own_thresholds(view: View, own: Any) -> View:
    if not hasattr(own := {} if own is None else own, "items"):
        raise TypeError(f"thresholds must be {{label: threshold}}, but it is {quoted(own)}.")
    return view.with_run(view.run.at_only(own))


def _patched(view: View, shown: Shown, changes: Json) -> dict[Any, float]:
    """The browser names only the classes that it changes. None is back to the shared threshold."""
    every = own_thresholds(view) | {shown.label(int(code)): at for code, at in changes.items()}
    return {label: float(at) for label, at in every.items() if at is not None}


FEATURE = Feature(
    {
        "thresholds": Setting(
            own_thresholds,
            set_own_thresholds,
            Wire(lambda view, own: own_on_wire(view.whole), _patched),
            of_model=True,
        )
    },
    commands={"search_each": search_each},
    of_model=True,
)
