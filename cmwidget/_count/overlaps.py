"""Which true and predicted spans or boxes overlap, without trying every pair."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .._core.chunks import Array, chunks
from .._read.structured.marks import Marks, spread

_WIDEST_WINDOW = 256
# Centres are compared in single precision, and only to rule pairs out.
_SLACK = 1e-6


@dataclass(frozen=True, eq=False)
class Overlaps:
    """Pairs by their places among the truths and among what was found."""

    truth: Array
    found: Array
    iou: Array

    def take(self, pairs: Array) -> "Overlaps":
        pairs = np.flatnonzero(pairs) if pairs.dtype == bool else pairs
        return Overlaps(self.truth.take(pairs), self.found.take(pairs), self.iou.take(pairs))


def span_overlaps(truths: Marks, found: Marks, least: float) -> Overlaps:
    """The pairs that share a place, and have an IoU of at least `least`."""
    stride = max(each.extent.max(initial=0) for each in (truths, found)) + 1
    # All sentences on one line, so that one search finds every truth's neighbours.
    (start, end), (own_start, own_end) = (
        each.extent.T + each.holder * stride for each in (found, truths)
    )
    order = np.argsort(start, kind="stable")
    first = np.maximum.accumulate(end[order]).searchsorted(own_start, "right")
    truth, near = spread(first, np.maximum(start[order].searchsorted(own_end) - first, 0))
    near = order[near]
    starts, ends = (own_start[truth], start[near]), (own_end[truth], end[near])
    iou = (np.minimum(*ends) - np.maximum(*starts)) / (np.maximum(*ends) - np.minimum(*starts))
    return Overlaps(truth, near, iou).take((iou > 0) & (iou >= least))


def box_overlaps(truths: Marks, found: Marks, least: float) -> Overlaps:
    """The pairs with an IoU of at least `least`. For a crowd, it is the share of the box inside."""
    if not len(truths) or not len(found):
        return Overlaps(np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0))
    first, end = (found.holder.searchsorted(truths.holder, side) for side in ("left", "right"))
    # Each truth looks through its image's boxes in windows of one width, which suits most images.
    width = int(np.clip(np.quantile(end - first, 0.75), 4, _WIDEST_WINDOW))
    truth, window = spread(np.zeros_like(first), -((first - end) // width))
    starts = first[truth] + window * width
    centres = [_doubled_centres(found.extent, axis, width) for axis in (0, 1)]
    bounds = [_centre_bounds(truths, axis, least) for axis in (0, 1)]

    def among(windows: slice) -> Overlaps:
        own, start = truth[windows], starts[windows]
        is_near = np.ones((len(own), width), bool)
        for seen, (low, high) in zip(centres, bounds, strict=True):
            centre = seen[start]
            is_near &= centre >= low[own, None]
            is_near &= centre <= high[own, None]
        hits = np.flatnonzero(is_near)
        row = hits // width
        own, near = own.take(row), start.take(row) + (hits - row * width)
        in_image = np.flatnonzero(near < end.take(own))
        own, near = own.take(in_image), near.take(in_image)
        iou = _box_iou(truths, own, found.extent[near])
        # As in COCO, so that rounding cannot keep two equal boxes apart.
        return Overlaps(own, near, iou).take(iou >= min(least, 1 - 1e-10))

    parts = [among(windows) for windows in chunks(len(truth), width)]
    return Overlaps(
        *(
            np.concatenate([getattr(each, name) for each in parts])
            for name in ("truth", "found", "iou")
        )
    )


def _doubled_centres(corners: Array, axis: int, width: int) -> Array:
    """Every run of `width` of them."""
    centres = np.full(len(corners) + width, np.nan, np.float32)
    np.add(corners[:, axis], corners[:, axis + 2], out=centres[:-width], casting="same_kind")
    return sliding_window_view(centres, width)


def _centre_bounds(truths: Marks, axis: int, least: float) -> tuple[Array, Array]:
    """A box whose centre is farther off than this cannot overlap enough, whatever its size."""
    start, end = truths.extent[:, axis::2].T.astype(np.float64)
    stretch = (1 - least) / least
    is_crowd = False if truths.is_crowd is None else truths.is_crowd
    reach = (end - start) * np.where(is_crowd, max(stretch, 1), stretch)
    reach += (np.abs(start) + np.abs(end) + reach) * _SLACK
    return (start + end - reach).astype(np.float32), (start + end + reach).astype(np.float32)


def _box_iou(truths: Marks, places: Array, corners: Array) -> Array:
    own, other = (
        np.array(each.T, np.float64, order="C") for each in (truths.extent[places], corners)
    )
    shared = np.maximum(np.minimum(own[2:], other[2:]) - np.maximum(own[:2], other[:2]), 0).prod(
        axis=0
    )
    own_area, area = ((each[2:] - each[:2]).prod(axis=0) for each in (own, other))
    union = area + own_area - shared
    if truths.is_crowd is not None:
        union = np.where(truths.is_crowd[places], area, union)
    with np.errstate(invalid="ignore"):
        return shared / union
