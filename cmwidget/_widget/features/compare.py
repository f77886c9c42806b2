"""Several models: which is shown, and what changes from another to it."""

from dataclasses import replace
from typing import Any

from ..._core.messages import quoted, suggestion
from ..._model.comparison import Comparison
from ..._sources.source import RowQuery
from ..contract import Feature, Setting, here, place_in
from ..packing import Json, text
from ..view import View


def _name(view: View, name: Any, argument: str) -> str:
    if not isinstance(name, str) or name not in view.runs:
        names = [name for name in view.runs if name is not None]
        advice = suggestion(name, names) if names else "This widget has only one model."
        raise ValueError(f"{argument} is {quoted(name)}, which names no model. {advice}")
    return name


def _set_model(view: View, name: Any) -> View:
    name = _name(view, name, "model_name")
    rival = view.model_name if view.compare_to == name else view.compare_to
    return replace(view, model_name=name, compare_to=rival)


def _set_rival(view: View, name: Any) -> View:
    if name is None:
        return replace(view, compare_to=None)
    if _name(view, name, "compare_to") == view.model_name:
        raise ValueError(f"compare_to is {name!r}, which is the model shown. Name another.")
    return replace(view, compare_to=name, pinned_threshold=None)


def comparison_of(view: View) -> Comparison:
    if view.rival is None:
        raise ValueError("No other model is chosen to compare with.")
    return Comparison(view.rival, view.evaluation)


def _changes(view: View) -> Json:
    """The test is of all rows. The lists are of the classes in focus, and count no weights."""
    comparison, focus = comparison_of(view), view.whole.focus
    within = RowQuery(None if focus is None else list(focus))
    listed = {
        f"{change}Rows": int(comparison.query(change, within).among.sum())  # type: ignore[union-attr]
        for change in ("fixed", "broke")
    }
    return {"fixed": comparison.fixed, "broke": comparison.broke, "p": comparison.p_value, **listed}


FEATURE = Feature(
    {
        "model_name": Setting(lambda view: view.model_name, _set_model, place_in("models")),
        "compare_to": Setting(lambda view: view.compare_to, _set_rival, place_in("models")),
    },
    scene=lambda view: {"models": [text(name, 100) for name in view.runs if name is not None]},
    answers={"changes": _changes},
    saved=lambda view: [{"ask": "changes", "settings": here(view)}] * bool(view.rival),
)
