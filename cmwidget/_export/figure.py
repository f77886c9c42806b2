"""A model as a Matplotlib figure."""

from textwrap import wrap
from typing import TYPE_CHECKING, Any

import numpy as np

from .._model.evaluation import Evaluation
from .._model.frames import Grid, grid_of
from .colours import (
    EMPTY,
    NORMALIZATIONS,
    as_hex,
    cell_colours,
    cell_text,
    cell_values,
    check_normalize,
    text_colours,
)
from .paper import PLAIN, new_figure
from .report import name_in, rule_sentence, shortened

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_NUMBERED, _MOST_NAMED = 30, 120
_MOST_PIXELS = 500
_EDGE_INCHES, _TITLE_INCHES = 0.08, 0.22


def as_figure(
    evaluation: Evaluation, ax: "Axes | None", normalize: str | None, transpose: bool
) -> "Figure":
    check_normalize(normalize)
    grid = grid_of(evaluation)
    size = len(grid.columns)
    values, colours = cell_values(grid, normalize), cell_colours(grid, normalize)
    texts = [cell_text(value, normalize) for value in values] if size <= _MOST_NUMBERED else []
    axes = [
        (
            "Actual",
            [shortened(name_in(evaluation, label), 28) for label in grid.rows],
            grid.cells.actual,
        ),
        (
            "Predicted",
            [shortened(name_in(evaluation, label), 28) for label in grid.columns],
            grid.cells.predicted,
        ),
    ]
    (y_title, down, rows), (x_title, across, columns) = axes[::-1] if transpose else axes
    longest = max(map(len, texts), default=1)
    is_own = ax is None
    ax = ax or _new_axes(len(down), len(across), longest)
    ax.tick_params(length=0, pad=5, bottom=False, left=False)
    _paint(ax, (len(down), len(across)), rows, columns, colours)

    box = ax.get_position().transformed(ax.figure.transSubfigure)
    cell_points = min(box.width / len(across), box.height / len(down)) / ax.figure.dpi * 72
    text_size = min(13, cell_points * 0.4, cell_points * 1.25 / longest)
    # The numbers lie within the axes, so no layout needs to measure them.
    style = {"ha": "center", "va": "center_baseline", "in_layout": False, **PLAIN}
    for x, y, text, ink in zip(columns, rows, texts, text_colours(colours) / 255, strict=False):
        ax.text(x, y, text, color=ink, size=text_size, **style)
    if len(grid.rows) == 2 and evaluation.positive is not None and evaluation.focus is None:
        outcome_size = min(text_size * 0.62, cell_points / 10)
        _name_outcomes(ax, grid, evaluation.pos_label, transpose, colours, outcome_size)
    name_size = min(10, cell_points * 0.85)
    if size <= _MOST_NAMED:
        is_wide = max(map(len, across)) * name_size * 0.6 > cell_points
        slant: dict[str, Any] = {"rotation": 45 if size <= _MOST_NUMBERED else 90, "ha": "right"}
        slant = {**slant, "rotation_mode": "anchor", "va": "center"} if is_wide else {}
        ax.set_xticks(range(len(across)), across, size=name_size, **slant, **PLAIN)
        ax.set_yticks(range(len(down)), down, size=name_size, **PLAIN)
    else:
        ax.set(xticks=[], yticks=[])
        x_title += f" ({len(grid.rows):,} classes)"
    ax.set(xlabel=x_title, ylabel=y_title)
    ax.spines[:].set_visible(False)
    ax.grid(False)
    is_cut = evaluation.threshold is not None and (
        evaluation.rule.positive is not None
        or size > len(grid.rows)
        or evaluation.unit.has_background
    )
    caption = [rule_sentence(evaluation).rstrip(".") if is_cut else "", NORMALIZATIONS[normalize]]
    lines = [*wrap(shortened(str(evaluation.subject), 150), 50), " · ".join(filter(None, caption))]
    ax.set_title("\n".join(filter(None, lines)), size=8, loc="left", y=1, **PLAIN)
    if is_own:
        make_room(ax)
    return ax.figure.figure


def _name_outcomes(
    ax: "Axes", grid: Grid, positive: Any, transpose: bool, colours: Any, size: float
) -> None:
    cells = zip(grid.cells.actual.tolist(), grid.cells.predicted.tolist(), strict=True)
    fills = dict(zip(cells, colours, strict=True))
    for cell in np.ndindex(2, 2):
        side = "positive" if grid.columns[cell[1]] == positive else "negative"
        y, x = cell[::-1] if transpose else cell
        ink = as_hex(text_colours(np.array(fills.get(cell, EMPTY))))
        ax.text(x, y - 0.22, f"{cell[0] == cell[1]} {side}", ha="center", size=size, color=ink)


def _new_axes(height: int, width: int, longest_count: int) -> "Axes":
    size = max(height, width)
    cell = max(0.42, 0.1 * longest_count) if size <= _MOST_NUMBERED else 0.1
    side = (
        float(np.clip(size * cell, 2.3 * size / min(height, width), 11))
        if size <= _MOST_NAMED
        else 7
    )
    figure = new_figure(side * width / size, side * height / size, layout="none")
    figure.subplots_adjust(0, 0, 1, 1)
    return figure.add_subplot()


def make_room(ax: "Axes") -> None:
    """Grow the figure around the names, once. A layout engine would draw it twice at each save."""
    figure = ax.figure.figure
    grid, whole = ax.bbox.frozen(), ax.get_tightbbox(bbox_extra_artists=[])
    assert whole is not None
    # There is always room for a title of the user's own.
    top = max(whole.y1, grid.y1 + _TITLE_INCHES * figure.dpi)
    page = whole.from_extents(whole.x0, whole.y0, whole.x1, top).padded(_EDGE_INCHES * figure.dpi)
    figure.set_size_inches(page.width / figure.dpi, page.height / figure.dpi)
    figure.subplots_adjust(*((grid.get_points() - page.p0) / page.size).ravel())


def _paint(ax: "Axes", shape: tuple[int, int], rows: Any, columns: Any, colours: Any) -> None:
    # Where cells share a pixel the strongest is painted last, so that one large error still shows.
    step = -(-max(shape) // _MOST_PIXELS)
    image = np.full((-(-shape[0] // step), -(-shape[1] // step), 3), EMPTY, np.uint8)
    order = np.argsort(-colours.sum(axis=1))
    image[rows[order] // step, columns[order] // step] = colours[order]
    if max(shape) > _MOST_NUMBERED:
        ax.imshow(image, interpolation="none")
        return
    # Shapes, which stay sharp in a PDF or an SVG.
    edges = (np.arange(shape[1] + 1) - 0.5, np.arange(shape[0] + 1) - 0.5)
    ax.pcolormesh(*edges, image / 255, edgecolors="white", linewidth=1.2)
    ax.set(aspect="equal", ylim=(shape[0] - 0.5, -0.5))
