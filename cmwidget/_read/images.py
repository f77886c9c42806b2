"""A picture for each row, read one at a time and only when it is shown."""

import base64
import importlib.util
import io
import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .alignment import check_length
from .arrays import as_array

_LONGEST_SIDE = 160


@dataclass(frozen=True, eq=False)
class Images:
    """An array, a sequence of PIL images or paths, or a function of the row's position."""

    source: Any

    def load(self, position: int) -> Any:
        source = getattr(self.source, "iloc", self.source)
        return source[position] if hasattr(source, "__getitem__") else source(position)

    def data_url(self, position: int, draw: Callable[[Any], Any] | None = None) -> str:
        """`draw` gets the picture at its full size, and gives the small one to show."""
        image = _as_image(self.load(position), may_shrink=draw is None)
        if draw:
            image = draw(image)
        else:
            image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
        # Small pictures stay exact, and so does transparency.
        kind = "png" if image.mode == "RGBA" or max(image.size) < _LONGEST_SIDE else "jpeg"
        encoded = io.BytesIO()
        image.save(encoded, kind, quality=85)
        return f"data:image/{kind};base64,{base64.b64encode(encoded.getvalue()).decode()}"


def read_images(images: Any, length: int) -> Images:
    if importlib.util.find_spec("PIL") is None:
        raise ImportError("images= needs Pillow: pip install pillow")
    if isinstance(images, str | os.PathLike) or not (
        callable(images) or hasattr(images, "__len__")
    ):
        raise TypeError(
            "images needs one picture per row: an array, a sequence of images or paths, or a "
            f"function of the row's position. It is {type(images).__name__}."
        )
    if not callable(images):
        check_length("images", len(images), length)
    return Images(images)


def _as_image(value: Any, may_shrink: bool) -> Any:
    from PIL import Image, ImageOps

    if isinstance(value, str | os.PathLike | bytes):
        with Image.open(io.BytesIO(value) if isinstance(value, bytes) else value) as opened:
            if may_shrink:
                opened.draft(None, (_LONGEST_SIDE, _LONGEST_SIDE))
            value = ImageOps.exif_transpose(opened)
    if not isinstance(value, Image.Image) or value.mode.startswith(("I", "F")):
        pixels = (
            np.array(value)
            if isinstance(value, Image.Image | list)
            else as_array(value, "An image")
        )
        value = Image.fromarray(_as_pixels(pixels))
    return value.convert("RGBA" if value.has_transparency_data else "RGB")


def _as_pixels(array: Any) -> Any:
    if array.ndim == 1 and math.isqrt(len(array)) ** 2 == len(array):
        array = array.reshape(math.isqrt(len(array)), -1)
    if array.ndim == 3 and array.shape[0] in (1, 3, 4) and array.shape[2] not in (1, 3, 4):
        array = array.transpose(1, 2, 0)
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.ndim not in (2, 3):
        raise ValueError(f"an array of shape {array.shape} is not a picture")
    if array.dtype == np.uint8 and array.max() > 16:
        return array
    values = np.nan_to_num(array.astype(np.float64))
    low, high = min(values.min(), 0), max(values.max(), 1)
    return ((values - low) / (high - low) * 255).round().astype(np.uint8)
