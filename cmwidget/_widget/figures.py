"""A view as a figure. A kind that needs more than one model's numbers is listed in `OF_VIEW`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .._export.kinds import KINDS, check_kind, curves_figure, matrix_figure
from .contract import CONFIDENCE
from .features import SETTINGS
from .run_figures import RUN_FIGURES
from .view import View

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def _matrix(view: View, ax: "Axes | None", label: Any) -> "Figure":
    looks = (SETTINGS[name].get(view) for name in ("normalize", "transpose"))
    shown = view.table.judged if label is None else view
    return matrix_figure(shown.settled, ax, label, *looks)


OF_VIEW: dict[str, Callable[[View, "Axes | None"], "Figure"]] = {**RUN_FIGURES}


def figure_of(view: View, ax: "Axes | None", kind: str, label: Any) -> "Figure":
    check_kind(ax, kind, dict.fromkeys([*KINDS, *OF_VIEW]))
    if kind == "matrix":
        return _matrix(view, ax, label)
    if kind in OF_VIEW:
        return OF_VIEW[kind](view, ax)
    if view.step is not None:
        raise ValueError("A past step keeps no scores to draw. Set step to None for the latest.")
    drawn = view.table if label is None else view
    runs = [run for name, run in drawn.runs.items() if name in drawn.evaluations]
    if label is None and not view.detail and kind not in ("cost", "coverage"):
        label = _selected_score(view)
    # Readers of a paper expect a linear axis, so it is logit only where somebody chose that.
    score_axis = "logit" if SETTINGS["score_axis"].get(view) == "logit" else "linear"
    has_intervals = SETTINGS["show_intervals"].get(view) and not runs[0].source.is_pooled
    return curves_figure(runs, ax, kind, label, score_axis, CONFIDENCE if has_intervals else None)


def _selected_score(view: View) -> Any:
    """The class whose curves the tab shows, where several have scores."""
    whole, scoring = view.whole, view.whole.source.scoring
    label = view.selected_cell[0] if view.selected_cell else view.selected_class
    has_several = scoring is not None and len(scoring.columns) > 2
    is_scored = whole.classes.codes.get(label) in whole.source.positive_choices
    return label if has_several and is_scored else None
