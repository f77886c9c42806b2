"""A small copy of an image's masks, which is all that drawing a cell's pixels needs."""

import zlib
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..._core.chunks import Array
from ..._count.pixels import PixelCounts
from .drawing import SIDE


@dataclass(frozen=True)
class Sketch:
    """For a grid of the image's pixels, the place of each among the image's counts."""

    shape: tuple[int, ...]
    dtype: np.dtype[np.unsignedinteger]
    deflated: bytes

    def marking(self, places: Array) -> Array:
        return np.isin(np.frombuffer(zlib.decompress(self.deflated), self.dtype), places).reshape(
            self.shape
        )


def sampled(mask: Array) -> Array:
    scale = min(SIDE / max(mask.shape), 1)
    counts = (max(round(side * scale), 1) for side in mask.shape)
    lines = (
        ((np.arange(count) + 0.5) * side / count).astype(np.intp)
        for count, side in zip(counts, mask.shape, strict=True)
    )
    return mask[np.ix_(*lines)]


def sketch_of(counts: PixelCounts, truth: Array, predicted: Array) -> Sketch:
    """`truth` and `predicted` are samples of the pixels, with the values that `counts` has."""
    sides = []
    for own, sample in ((counts.actual, truth), (counts.predicted, predicted)):
        values = pd.Index(own).unique()
        sides.append(
            [values.get_indexer(each) for each in (own, sample.ravel().astype(np.float64))]
        )
    (rows, sample_rows), (columns, sample_columns) = sides
    width = columns.max() + 1
    places = pd.Index(rows * width + columns).get_indexer(sample_rows * width + sample_columns)
    dtype = np.min_scalar_type(len(rows))
    return Sketch(truth.shape, dtype, zlib.compress(places.astype(dtype).tobytes(), 1))
