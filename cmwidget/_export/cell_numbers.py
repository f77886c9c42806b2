"""All the numbers in a figure's cells as one artist. Importing this imports Matplotlib."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.collections import PathCollection
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.textpath import TextPath, text_to_path
from matplotlib.transforms import IdentityTransform

from .._core.chunks import Array

# Half the height of a digit, in font sizes.
_RAISED = 0.36
# A font at size 1, and the file that its family stands for, which rcParams can change.
Face = tuple[FontProperties, str]


class CellNumbers(PathCollection):
    """Outlines in a bitmap, which draw several times as fast as text. A PDF or an SVG gets text."""

    def __init__(self, ax: Axes, places: Array, texts: Sequence[str], inks: Array, size: float):
        self.texts, self._font = list(texts), FontProperties(size=size)
        face = FontProperties(size=1), findfont(self._font)
        outlines = {text: _outline(text, face) for text in set(texts)}
        super().__init__(
            [outlines[text] for text in texts],
            sizes=[size**2],
            offsets=places,
            offset_transform=ax.transData,
            transform=IdentityTransform(),
            facecolors=inks / 255,
            linewidths=0,
            snap=False,
            zorder=Text.zorder,
        )

    def draw(self, renderer: Any) -> None:
        is_plain = not self.get_path_effects() and not self.get_sketch_params()
        if (is_plain and isinstance(renderer, RendererAgg)) or not self.get_visible():
            super().draw(renderer)
            return
        label = Text(ha="center", va="center_baseline", fontproperties=self._font, usetex=False)
        label.set(figure=self.figure, transform=self.get_offset_transform())
        places, inks = np.asarray(self.get_offsets()), np.asarray(self.get_facecolor())
        for place, text, ink in zip(
            places, self.texts, np.resize(inks, (len(places), 4)), strict=True
        ):
            label.set(position=place, text=text, color=ink)
            label.draw(renderer)


def _outline(text: str, face: Face) -> Path:
    """Centred on the origin, at a font size of 1."""
    glyphs, widths = zip(*(_glyph(character, face) for character in text), strict=True)
    lefts = np.cumsum(widths) - widths - sum(widths) / 2
    vertices = [
        glyph.vertices + np.array([left, -_RAISED])
        for glyph, left in zip(glyphs, lefts, strict=True)
    ]
    return Path(np.concatenate(vertices), np.concatenate([glyph.codes for glyph in glyphs]))


@cache
def _glyph(character: str, face: Face) -> tuple[Path, float]:
    """A character's outline, and how far it moves the next one."""
    font, _ = face
    once, twice = (
        text_to_path.get_text_width_height_descent(character * count, font, False)[0]
        for count in (1, 2)
    )
    return TextPath((0, 0), character, prop=font), twice - once
