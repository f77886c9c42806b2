"""NumPy's numbers and fixed-width text, where most rows have the bytes of a row in a sample."""

from collections.abc import Callable
from functools import cache, reduce
from operator import iadd

import numpy as np

from .._core.chunks import Array, code_dtype, over_chunks, recode
from .codes import Factor

_FEW_ROWS = 20_000
_SAMPLE_ROWS = 8192
_SLOT_BITS = 16


def by_repeats(cells: Array, read: Callable[[Array], Factor]) -> Factor:
    """What `read(cells)` gives, from reading only a sample and the rows that match none of it."""
    length = len(cells)
    if length < _FEW_ROWS:
        return read(cells)
    words = _as_words(cells)
    sample = np.arange(0, length, length // _SAMPLE_ROWS | 1)
    used, first, seen = np.unique(
        _slots(words.take(sample, axis=0)).astype(np.uint16), return_index=True, return_counts=True
    )
    # The share of the sample that is seen once estimates the share of rows that would not match.
    if np.count_nonzero(seen == 1) > len(sample) // 5:
        return read(cells)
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
    factor = read(cells[np.append(examples, others)])
    codes = recode(places, factor.codes[: len(examples)]).astype(factor.codes.dtype, copy=False)
    codes[others] = factor.codes[len(examples) :]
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
