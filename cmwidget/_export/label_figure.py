"""A multilabel model as a Matplotlib figure: each label's 2 × 2 table, laid out as one row."""

from textwrap import wrap
from typing import TYPE_CHECKING, Any

import numpy as np

from .._count.tables import Tables
from .._metrics.label_sets import ACTUAL, PREDICTED
from .._model.evaluation import Evaluation
from .._model.frames import Grid
from .colours import (
    EMPTY,
    NORMALIZATIONS,
    cell_colours,
    cell_text,
    cell_values,
    check_normalize,
    text_colours,
)
from .figure import make_room
from .paper import PLAIN, new_figure
from .report import rule_sentence, shortened

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_LABELS = 60
# By place in `Outcomes`: the rows that have the label, and then those that have not.
_COLUMNS = {0: "Found\n(TP)", 2: "Missed\n(FN)", 1: "False alarm\n(FP)", 3: "Left alone\n(TN)"}
_LONG_INCHES, _SHORT_INCHES = 0.95, 0.34


def labels_figure(
    evaluation: Evaluation, ax: "Axes | None", normalize: str | None, transpose: bool
) -> "Figure":
    check_normalize(normalize)
    outcomes, codes = np.array(evaluation.counts.classes)[..., 0], evaluation.order
    cut = ""
    if len(codes) > _MOST_LABELS:
        cut = f"The {_MOST_LABELS} of {len(codes):,} labels with most errors"
        codes = np.argsort(-outcomes[1] - outcomes[2], kind="stable")[:_MOST_LABELS]
    rows = [_row(outcomes[:, code], normalize) for code in codes]
    texts, colours = (np.array(each) for each in zip(*rows, strict=True))
    own = evaluation.own_thresholds
    names = [
        shortened(evaluation.classes.names[code], 28)
        + (f" ≥ {own[label]}" if (label := evaluation.classes.values[code]) in own else "")
        for code in codes
    ]
    down, across = names, list(_COLUMNS.values())
    if transpose:
        down, across, texts, colours = across, down, texts.T, colours.transpose(1, 0, 2)
    is_own = ax is None
    if ax is None:
        height = _SHORT_INCHES * (1.5 if transpose else 1)
        figure = new_figure(_LONG_INCHES * len(across), height * len(down), layout="none")
        figure.subplots_adjust(0, 0, 1, 1)
        ax = figure.add_subplot()
    _draw(ax, texts, colours, down, across)
    shared = f"Threshold {evaluation.threshold}" if own else rule_sentence(evaluation).rstrip(".")
    shared += f", and {len(own):,} at their own threshold" * bool(own)
    caption = " · ".join(filter(None, [shared, NORMALIZATIONS[normalize]]))
    lines = [*wrap(shortened(str(evaluation.subject), 150), 60), cut, caption]
    ax.set_title("\n".join(filter(None, lines)), size=8, loc="left", y=1, **PLAIN)
    if is_own:
        make_room(ax)
    return ax.figure.figure


def _row(outcomes: Any, normalize: str | None) -> tuple[list[str], Any]:
    """The texts and colours that the label's own matrix has."""
    (filled,) = np.nonzero(outcomes)
    cells = Tables(2, ACTUAL[filled], PREDICTED[filled], {"count": outcomes[filled, None]})
    grid, colours = Grid([False, True], [False, True], cells), np.full((4, 3), EMPTY)
    colours[filled] = cell_colours(grid, normalize)
    values = dict(zip(filled.tolist(), cell_values(grid, normalize), strict=True))
    texts = [cell_text(values[place], normalize) if place in values else "" for place in _COLUMNS]
    return texts, colours[list(_COLUMNS)]


def _draw(ax: "Axes", texts: Any, colours: Any, down: list[str], across: list[str]) -> None:
    edges = np.arange(len(across) + 1) - 0.5, np.arange(len(down) + 1) - 0.5
    ax.pcolormesh(*edges, colours / 255, edgecolors="white", linewidth=1.2)
    box = ax.get_position().transformed(ax.figure.transSubfigure)
    width, height = np.array(box.size) / (len(across), len(down)) / ax.figure.dpi * 72
    size = min(10, height * 0.6, width * 1.4 / max(1, *map(len, texts.flat)))
    style = {"ha": "center", "va": "center_baseline", "in_layout": False, "size": size, **PLAIN}
    for (y, x), text in np.ndenumerate(texts):
        ax.text(x, y, text, color=text_colours(colours[y, x]) / 255, **style)
    longest = max(len(line) for name in across for line in name.splitlines() or [""])
    slant: Any = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    ax.set_xticks(
        range(len(across)), across, size=9, **(slant if longest * 5 > width else {}), **PLAIN
    )
    ax.set_yticks(range(len(down)), down, size=min(10, height * 0.8), **PLAIN)
    ax.set(ylim=(len(down) - 0.5, -0.5))
    ax.tick_params(length=0, pad=5)
    ax.spines[:].set_visible(False)
    ax.grid(False)
