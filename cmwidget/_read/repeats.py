"""Labels repeat, so most rows need no reading: their bytes are those of a row that was read."""

from collections.abc import Callable
from functools import cache, reduce
from operator import iadd

import numpy as np

from .._core.chunks import Array, code_dtype, over_chunks, recode
from .codes import Factor

_FEW_ROWS = 20_000
_HEAD_ROWS, _SAMPLE_ROWS = 256, 8192
_SLOT_BITS = 16


def by_repeats(cells: Array, read: Callable[[Array | slice], Factor]) -> Factor:
    """What `read` gives for all rows, from reading only some.

    `cells` has an item for each row, and rows whose items have the same bytes must hold the same
    value. The converse need not be so: an item may be a value's address.
    """
    length = len(cells)
    if length < _FEW_ROWS:
        return read(slice(None))
    words = _as_words(cells)
    sample = np.append(
        np.arange(_HEAD_ROWS), np.arange(_HEAD_ROWS, length, length // _SAMPLE_ROWS | 1)
    )
    used, first, seen = np.unique(
        _slots(words.take(sample, axis=0)).astype(np.uint16), return_index=True, return_counts=True
    )
    # The share of the sample that is seen once estimates the share of rows that would not match.
    if np.count_nonzero(seen == 1) > len(sample) // 5:
        return read(slice(None))
    used, examples = used[np.argsort(first)], sample[np.sort(first)]
    known = words[examples]
    place_in_slot = np.zeros(1 << _SLOT_BITS, code_dtype(len(used)))
    place_in_slot[used] = np.arange(len(used))
    places: Array = np.empty(length, place_in_slot.dtype)

    def unmatched(rows: slice) -> Array:
        place_in_slot.take(_slots(words[rows]), out=places[rows], mode="wrap")
        # The hash only suggests an example. A row that differs from it is read for itself.
        differing = np.flatnonzero(known.take(places[rows], axis=0) != words[rows])
        differing //= words.shape[1]
        return differing[np.diff(differing, prepend=-1) > 0] + rows.start

    others = np.concatenate(over_chunks(unmatched, length, words.shape[1]))
    chosen = np.append(examples, others)
    # In the order of the rows, since the first of two equal values, as True and 1, is the label.
    order = np.argsort(chosen, kind="stable")
    factor = read(chosen[order])
    own = np.empty_like(factor.codes)
    own[order] = factor.codes
    codes = recode(places, own[: len(examples)]).astype(own.dtype, copy=False)
    codes[others] = own[len(examples) :]
    return Factor(codes, factor.values)


def _as_words(cells: Array) -> Array:
    size = next(size for size in (8, 4, 2, 1) if cells.itemsize % size == 0)
    return np.frombuffer(np.ascontiguousarray(cells).data, f"u{size}").reshape(len(cells), -1)


@cache
def _mixers(width: int) -> Array:
    return np.random.default_rng(0).integers(1 << 63, size=width, dtype=np.uint64) * 2 + 1


def _slots(words: Array) -> Array:
    """The top bits of a sum of each word times an odd number of its own."""
    mixers = _mixers(words.shape[1])
    if len(mixers) > 2:
        mixed = np.einsum("rw,w->r", words, mixers)
    else:
        # einsum pays for each row, which short rows cannot afford.
        mixed = reduce(iadd, map(np.multiply, words.T, mixers))
    mixed >>= 64 - _SLOT_BITS
    return mixed.view(np.int64)
