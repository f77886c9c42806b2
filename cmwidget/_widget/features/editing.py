"""Editing the cells of a table of counts."""

from dataclasses import replace
from typing import Any

from ..._sources.edited import Edited, edits_in, why_not_editable, with_edits
from ..contract import Feature, Setting, Shown
from ..packing import Json
from ..view import View


def _set_edits(view: View, edits: Any) -> View:
    run = view.run
    source = with_edits(run.source, {} if edits is None else edits)
    if source is run.source:
        return view
    if view.histories:
        raise ValueError("These counts are a step of a history. Edit a widget of w.model instead.")
    # What looked odd about the counts as they were given may no longer be so.
    return view.with_run(replace(run, source=source, notices=source.given.notices))


def _is_editable(view: View) -> bool:
    """Not while the cells are sums of groups, are reweighted, or are one step of many."""
    source = view.run.source
    return view.evaluation.source is source and not view.histories and not why_not_editable(source)


def _set_count(view: View, shown: Shown, cell: list[int] | None, count: float) -> View:
    """Without a cell, every edit is taken back."""
    if cell is None:
        return _set_edits(view, {})
    if shown.merges or shown.model_name != view.model_name or not _is_editable(view):
        raise ValueError(why_not_editable(view.run.source) or "Those counts are no longer shown.")
    labels = tuple(map(shown.label, cell))
    return _set_edits(view, {**edits_in(view.run.source), labels: count})


def _scene(view: View) -> Json:
    """The cells are those on screen only while they can be edited."""
    source, is_editable = view.run.source, _is_editable(view)
    cells = source.replaced if isinstance(source, Edited) and is_editable else []
    return {"isEditable": is_editable, "editedCells": cells}


FEATURE = Feature(
    {"edited_counts": Setting(lambda view: dict(edits_in(view.run.source)), _set_edits, None)},
    scene=_scene,
    commands={"set_count": _set_count},
)
