"""The arguments of `from_masks`, an image at a time."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np

from ..._core.chunks import Array
from ..._core.messages import quoted
from ..arrays import as_array

_END = object()
_BATCH_VALUES = 1 << 22
_COLOURS = (
    "{} has shape {}, which looks like a picture in colours. Pass a class number for each pixel, "
    "or else put that short axis first."
)


@dataclass(frozen=True, eq=False)
class MaskPair:
    place: int
    truth: Array
    # Of the truth's shape, or with the classes' scores along one more axis, the first.
    predicted: Array

    @property
    def channels(self) -> int:
        return len(self.predicted) if self.predicted.ndim > self.truth.ndim else 1


def mask_pairs(y_true: Any, y_pred: Any, name: str) -> tuple[int | None, Iterator[MaskPair]]:
    """How many images there are, if that is known, and each of them. `name` is that of `y_pred`."""
    if _is_one_mask(y_true):
        y_true, y_pred = [y_true], [y_pred]
    for argument, given in (("y_true", y_true), (name, y_pred)):
        if isinstance(given, Mapping | str | os.PathLike) or not (
            isinstance(given, Iterable) or hasattr(given, "__getitem__")
        ):
            raise TypeError(
                f"{argument} needs a mask for each image, as an array, a list or any iterable, "
                f"but it is {type(given).__name__} {quoted(given)}."
            )
    if len(shape := tuple(getattr(y_true, "shape", ()))) == 3 and _looks_coloured(shape):
        raise ValueError(_COLOURS.format("y_true", shape))
    count, other = (len(each) if hasattr(each, "__len__") else None for each in (y_true, y_pred))
    if None not in (count, other) and count != other:
        raise ValueError(
            f"y_true has {count:,} images but {name} has {other:,}. Pass one for each image."
        )

    def pairs() -> Iterator[MaskPair]:
        for place, (truth, predicted) in enumerate(zip_longest(y_true, y_pred, fillvalue=_END)):
            if truth is _END or predicted is _END:
                ended, longer = ("y_true", name) if truth is _END else (name, "y_true")
                raise ValueError(
                    f"{ended} ends after {place:,} images, but {longer} has more. An iterator can "
                    "be read only once, and for one argument."
                )
            where = f"Image {place:,} of"
            yield _paired(
                _as_mask(truth, f"{where} y_true"),
                _as_mask(predicted, f"{where} {name}"),
                place,
                name,
            )

    return count or other, pairs()


def in_batches(pairs: Iterable[MaskPair], *given: Any) -> Iterator[list[MaskPair]]:
    """A few at a time, for threads to share, but only of masks that are all in memory already.

    Any other iterable may fill one buffer again and again.
    """
    are_held = all(isinstance(each, list | tuple) or hasattr(each, "shape") for each in given)
    batch, size = [], 0
    for pair in pairs:
        batch.append(pair)
        size += pair.predicted.size
        if size >= _BATCH_VALUES or not are_held:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _is_one_mask(given: Any) -> bool:
    if isinstance(given, str | os.PathLike):
        return os.path.isfile(given)
    if isinstance(given, list) and given and isinstance(given[0], list):
        return np.ndim(given[0]) == 1
    return hasattr(given, "getbands") or len(getattr(given, "shape", ())) == 2


def _as_mask(given: Any, name: str) -> Array:
    if isinstance(given, str | os.PathLike):
        from PIL import Image

        with Image.open(given) as opened:
            given = np.array(opened)
    mask = (
        as_array(given, name)
        if hasattr(given, "detach") or np.ma.isMaskedArray(given)
        else np.asarray(given)
    )
    if np.ma.isMaskedArray(given):
        mask = mask.astype(mask.dtype if mask.dtype.kind == "f" else np.float64)
    if mask.dtype.kind not in "biuf" or not mask.ndim:
        raise TypeError(
            f"{name} is {quoted(given)}. A mask is an array with a number for each pixel; to name "
            "the numbers, pass display_labels."
        )
    # Pillow's masks of one bit hold 255 for True.
    return mask.view(np.uint8) != 0 if mask.dtype == bool and hasattr(given, "getbands") else mask


def _looks_coloured(shape: tuple[int, ...]) -> bool:
    return len(shape) == 3 and shape[2] in (3, 4) and min(shape[:2]) > 16


def _squeezed(mask: Array) -> Array:
    """Without the axes of one that batches and channels leave around a picture."""
    while mask.ndim > 2 and 1 in (mask.shape[0], mask.shape[-1]):
        mask = mask[0] if len(mask) == 1 else mask[..., 0]
    return mask


def _from_one_hot(mask: Array) -> Array:
    for axis in (0, -1) if mask.ndim > 2 and mask.size else ():
        layers = np.moveaxis(mask, axis, 0)
        corner = layers.T[(0,) * (mask.ndim - 1)]
        if (
            corner.sum() == 1 == corner.max()
            and (np.count_nonzero(layers, axis=0) == 1).all()
            and layers.max() == 1
        ):
            return layers.argmax(axis=0)
    return mask


def _paired(given: Array, other: Array, place: int, name: str) -> MaskPair:
    truth = _from_one_hot(_squeezed(given))
    if _looks_coloured(truth.shape):
        raise ValueError(_COLOURS.format(f"Image {place:,} of y_true", given.shape))
    if (
        truth.ndim == 3
        and other.ndim == 4
        and (len(other), *other.shape[2:]) == truth.shape
        and other.shape[1] > 1
    ):
        raise ValueError(
            f"Image {place:,} has shape {given.shape} in y_true and {other.shape} in {name}, like "
            "a batch. Pass its images one by one, as with "
            "itertools.chain.from_iterable(batches). If it is a volume, put the classes’ axis "
            "last."
        )
    for predicted in (other, _squeezed(other)):
        if predicted.shape == truth.shape:
            return MaskPair(place, truth, predicted)
        # Where both ends would fit, the classes come first, as in PyTorch.
        for axis in (0, -1):
            scores = np.moveaxis(predicted, axis, 0)
            if scores.shape[1:] == truth.shape:
                return MaskPair(place, truth, scores if len(scores) > 1 else scores[0])
    advice = (
        "Its height and width look swapped."
        if other.shape[-2:] == truth.shape[:-3:-1]
        else "Resize the prediction to the truth, since the count is of the truth’s pixels."
    )
    raise ValueError(
        f"Image {place:,} has shape {given.shape} in y_true but {other.shape} in {name}. {advice}"
    )
