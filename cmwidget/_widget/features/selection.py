"""The selected cell or class."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..._core.messages import quoted
from ..._core.sentinels import ABSTAINED, Sentinel
from ..contract import CODE, Feature, Setting, Wire, code_of
from ..view import View


def _shown_label(view: View, label: Any, argument: str) -> Any:
    """The label as the model holds it, so that 1.0 or numpy.int64(1) comes back as 1."""
    codes = view.whole.codes(label, argument)
    if codes is None:
        raise ValueError(f"{argument} needs two classes, (actual, predicted), but one is None.")
    if isinstance(label, Sentinel):
        return label
    if view.whole.focus is not None and codes[0] not in view.whole.focus:
        raise ValueError(f"{argument} has {quoted(label)}, which is not in focus_labels.")
    return view.whole.classes.values[codes[0]]


def _select_class(view: View, label: Any) -> View:
    if label is None:
        return replace(view, selected_class=None)
    view.whole.classes.code(label, "selected_class")
    shown = _shown_label(view, label, "selected_class")
    return replace(view, selected_class=shown, selected_cell=None)


def _select_cell(view: View, cell: Any) -> View:
    if cell is None:
        return replace(view, selected_cell=None)
    if not isinstance(cell, tuple | list | np.ndarray) or len(cell) != 2 or cell[0] is ABSTAINED:
        raise ValueError(f"selected_cell must be (actual, predicted) or None, not {quoted(cell)}.")
    actual, predicted = (_shown_label(view, label, "selected_cell") for label in cell)
    return replace(view, selected_cell=(actual, predicted), selected_class=None)


_CELL = Wire(
    lambda view, cell: [code_of(view, label) for label in cell],
    lambda view, shown, cell: tuple(map(shown.label, cell)),
)

FEATURE = Feature(
    {
        "selected_class": Setting(
            lambda view: view.selected_class, _select_class, CODE, of_model=True
        ),
        "selected_cell": Setting(lambda view: view.selected_cell, _select_cell, _CELL),
    }
)
