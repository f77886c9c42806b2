"""Rows put in order by group and score, without a general argsort."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from .._core.chunks import CHUNK_ROWS, Array, chunks, fill, in_parallel, over_chunks
from .tables import run_starts
from .tally import count_keys

_FEW_GROUPS = 256


def partition(keys: Array, columns: Sequence[Array]) -> tuple[Array, Array, list[Array]]:
    """The distinct keys, where each one's rows start and end, and the columns in that order."""
    length = len(keys)
    if length <= CHUNK_ROWS or keys.max() >= _FEW_GROUPS:
        order = np.argsort(keys, kind="stable") if keys.itemsize <= 2 else ordering(keys)
        ordered = keys[order]
        starts = run_starts(ordered)
        return ordered[starts], np.append(starts, length), [column[order] for column in columns]

    # Each chunk is split while it is in the cache, straight into its places in the result.
    count = int(keys.max()) + 1
    sizes = np.array(over_chunks(lambda rows: count_keys(keys[rows], count), length))
    places = (sizes.T.cumsum().reshape(sizes.T.shape) - sizes.T).T
    grouped = [np.empty(length, column.dtype) for column in columns]

    def split(chunk: tuple[int, slice]) -> None:
        number, rows = chunk
        order = np.argsort(keys[rows], kind="stable")
        pieces = np.split(order, sizes[number].cumsum()[:-1])
        for column, target in zip(columns, grouped, strict=True):
            part = np.ascontiguousarray(column[rows])
            for place, piece in zip(places[number], pieces, strict=True):
                part.take(piece, out=target[place : place + len(piece)], mode="clip")

    in_parallel(split, list(enumerate(chunks(length))), length)
    present = np.flatnonzero(sizes.sum(axis=0))
    return present, np.append(places[0, present], length), grouped


def sort_within(starts: Array, scores: Array, companions: Sequence[Array]) -> None:
    """Sort the scores of each group in place, and move the companions with them."""

    def sort(rows: slice) -> None:
        if not companions:
            scores[rows].sort()
            return
        order, scores[rows] = order_and_values(scores[rows])
        for companion in companions:
            companion[rows] = companion[rows].take(order)

    groups = [slice(start, end) for start, end in pairwise(starts.tolist()) if end - start > 1]
    # Threads only fight over the GIL when groups are small.
    in_parallel(sort, groups, len(scores) if len(scores) > 2000 * len(groups) else 0)


def ordering(values: Array) -> Array:
    """A stable argsort."""
    return order_and_values(values)[0]


def order_and_values(values: Array) -> tuple[Array, Array]:
    length = len(values)
    if length < 2000:
        order = np.argsort(values, kind="stable")
        return order, values.take(order)
    # NumPy sorts plain numbers several times faster than it argsorts, so each row's place
    # rides in the low bits of its value.
    place_mask = (1 << length.bit_length()) - 1

    def pack(rows: slice) -> Array:
        bits = (values[rows].astype(np.float64) + 0.0).view(np.int64)
        bits ^= (bits >> 63) & np.iinfo(np.int64).max
        bits &= ~place_mask
        bits |= np.arange(rows.start, rows.stop)
        return bits

    order = fill(pack, length, np.int64)
    order.sort()
    order &= place_mask
    ordered = fill(lambda rows: values.take(order[rows]), length, values.dtype)
    if (ordered[1:] < ordered[:-1]).any() or np.isnan(ordered[0]):
        # Values that differed only in those bits, or a NaN with a sign.
        # A stable sort is at its fastest on input that is nearly in order.
        repair = np.argsort(ordered, kind="stable")
        return order.take(repair), ordered.take(repair)
    return order, ordered
