"""Boxes and pixels, drawn on the user's pictures."""

from typing import Any

import numpy as np

from ..._core.chunks import Array

# Twice the width of a picture in the gallery.
SIDE = 256
# As `.cmw-actual` and `.cmw-predicted` in details.css. Lit pixels are right or wrong in the same.
_BLUE, _ORANGE = (47, 123, 240), (255, 138, 31)
_MARGIN, _LINE = 0.22, 4

Box = tuple[float, ...]


def with_boxes(picture: Any, actual: Box | None, predicted: Box | None, are_shares: bool) -> Any:
    """The part of the picture around both boxes, so that a small one can be seen."""
    from PIL import ImageDraw

    size = np.array(picture.size, np.float64)
    given = {_BLUE: actual, _ORANGE: predicted}
    boxes = {
        colour: np.reshape(box, (2, 2)) * (size if are_shares else 1)
        for colour, box in given.items()
        if box
    }
    corners = np.clip(np.vstack(list(boxes.values())), 0, size)
    low, high = corners.min(axis=0), corners.max(axis=0)
    reach = np.minimum(max((high - low).max() * (1 + 2 * _MARGIN), size.min() / 6), size)
    start = np.clip((low + high - reach) / 2, 0, size - reach)
    scale = SIDE / reach.max()
    shape = np.maximum((reach * scale).round(), 1).astype(int)
    part = picture.convert("RGB").resize(
        tuple(shape.tolist()), box=(*start, *np.minimum(start + reach, size))
    )
    pen = ImageDraw.Draw(part)
    for colour, box in boxes.items():
        # The truth's line lies outside its box and the prediction's inside, so that neither hides
        # the other.
        outward = np.array([[-_LINE], [_LINE]]) * (colour == _BLUE)
        inset = _LINE * (colour != _BLUE and len(boxes) > 1)
        shown = np.clip(
            (box - start) * scale + outward, inset, np.maximum(shape - 1 - inset, inset)
        )
        pen.rectangle(shown.ravel().tolist(), outline=colour, width=_LINE)
    return part


def with_pixels(picture: Any, is_lit: Array, is_right: bool) -> Any:
    """The picture in grey, with these pixels in colour."""
    from PIL import Image

    scale = SIDE / max(is_lit.shape)
    size: Any = tuple(max(round(side * scale), 1) for side in is_lit.shape[::-1])
    grey = np.asarray(picture.convert("L").resize(size), np.float64)[..., None]
    lit = np.asarray(
        Image.fromarray(is_lit.astype(np.uint8)).resize(size, Image.Resampling.NEAREST)
    )
    tinted = 0.25 * grey + 0.75 * np.array(_BLUE if is_right else _ORANGE)
    return Image.fromarray(np.where(lit[..., None], tinted, grey).astype(np.uint8))
