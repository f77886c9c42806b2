"""The `images` argument, where each picture is that of a whole image of masks or boxes."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from ..._core.messages import quoted
from ..images import Images, read_images
from ..predictions import Predictions
from .holders import check_count, places_of


def read_pictures(images: Any, holders: Predictions, files: Mapping[Any, str] | None) -> Images:
    """`files` is None unless images have ids. A function gets the id, or else the position."""
    origin, by_id = holders.origin, files is not None
    assert origin.index is not None
    ids = origin.index.tolist() if by_id else range(origin.length)
    if isinstance(images, str) and origin.data is not None and images in origin.data.columns:
        return read_images(list(origin.data.column(images)), origin.length)
    if isinstance(images, str | os.PathLike):
        if files is None or not os.path.isdir(images):
            raise ValueError(
                f"images is {quoted(images)}, which is neither a column of data nor the folder of "
                "images that have ids. Pass a picture or a path for each image, or a function."
            )
        return read_images([Path(images, str(files.get(each) or each)) for each in ids], len(ids))
    if isinstance(images, Mapping) or (by_id and isinstance(images, pd.Series)):
        places_of(origin.index, pd.Index(list(images.keys())), "images")
        keys = origin.index.tolist()
        return read_images(lambda position: images[keys[position]], len(ids))
    if callable(images) and not hasattr(images, "__getitem__"):
        return read_images(lambda position: images(ids[position]), len(ids))
    if list(ids) != list(range(len(ids))):
        raise TypeError(
            "These images have ids, so images must go by them. Pass {image id: picture or path}, a "
            "function of the id, the name of a column of data, or a folder."
        )
    if hasattr(images, "__len__"):
        check_count("images", len(images), len(ids), "image")
    holders.check_index(images, "images")
    return read_images(images, len(ids))
