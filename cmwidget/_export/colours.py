"""The light theme's cell colours, for static views. A test holds them to `js/ui/colour.ts`."""

import numpy as np

from .._core.chunks import Array
from .._core.sentinels import OTHER
from .._model.frames import Grid
from .numbers import count_text, percent_text

NORMALIZATIONS = {None: "", "true": "% of actual", "pred": "% of predicted", "all": "% of all"}
EMPTY = (246, 247, 249)
_RAMPS = np.array(
    [
        [(226, 236, 250), (33, 92, 186)],  # correct
        [(253, 240, 229), (228, 126, 42)],  # wrong
        [(236, 238, 242), (148, 158, 174)],  # neither
    ]
)
_INK = (28, 35, 48)


def check_normalize(normalize: object) -> None:
    if not isinstance(normalize, str | None) or normalize not in NORMALIZATIONS:
        raise ValueError(f'normalize must be None, "true", "pred" or "all", not {normalize!r}.')


def cell_values(grid: Grid, normalize: str | None) -> Array:
    """The number shown in each of the grid's filled cells."""
    cells, counts = grid.cells, grid.cells.counts[:, 0]
    if normalize in (None, "all"):
        return counts / counts.sum() if normalize else counts
    axis = cells.actual if normalize == "true" else cells.predicted
    return counts / np.bincount(axis, counts)[axis]


def cell_text(value: float, normalize: str | None) -> str:
    return percent_text(value) if normalize else count_text(value)


def cell_colours(grid: Grid, normalize: str | None) -> Array:
    """Red, green and blue for each filled cell. Each kind of cell has a scale of its own."""
    cells = grid.cells
    kind = np.where(cells.actual == cells.predicted, 0, 1)
    is_folded = (kind == 0) & np.array([label is OTHER for label in grid.rows])[cells.actual]
    kind[is_folded | (cells.predicted == len(grid.rows))] = 2
    if len(grid.rows) == 2:
        strength = np.sqrt(cell_values(grid, normalize or "true"))
    else:
        values = cell_values(grid, normalize)
        largest = np.array([values[kind == each].max(initial=0) for each in range(3)])
        strength = (values / largest[kind]) ** 0.7
    pale, full = _RAMPS[kind, 0], _RAMPS[kind, 1]
    return np.floor(pale + (full - pale) * strength[:, None] + 0.5).astype(int)


def text_colours(backgrounds: Array) -> Array:
    """Ink where it meets WCAG AA, and else whichever of white and black does."""
    level = _luminance(backgrounds)[..., None] + 0.05
    has_contrast = level / (_luminance(np.array(_INK)) + 0.05) >= 4.5
    return np.where(has_contrast, _INK, np.where(1.05 / level >= 4.5, 255, 0))


def _luminance(colours: Array) -> Array:
    channels = colours / 255
    linear = np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    return linear @ (0.2126, 0.7152, 0.0722)


def as_hex(colour: Array | tuple[int, int, int]) -> str:
    return "#{:02x}{:02x}{:02x}".format(*colour)
