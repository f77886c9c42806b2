"""NumPy work in cache-sized chunks, on threads where there is enough of it."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
Item = TypeVar("Item")
Result = TypeVar("Result")

CHUNK_ROWS = 1 << 17
# Past this many threads the work is bound by memory, not by cores.
_THREADS = min(8, os.cpu_count() or 1)


def could_start(start_thread: Callable[[], object]) -> bool:
    """Starts a thread where that is possible. In Pyodide it is not."""
    try:
        start_thread()
    except RuntimeError:
        return False
    return True


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item], size: int) -> list[Result]:
    """`work` on every item, in order. `size` is the number of values that they touch in all."""
    if _THREADS == 1 or len(items) < 2 or size < 3 * CHUNK_ROWS:
        return [work(item) for item in items]
    results: dict[int, Result] = {}
    errors: dict[int, Exception] = {}
    waiting = deque(enumerate(items))

    def take_turns() -> None:
        try:
            while turn := _next_of(waiting):
                place, item = turn
                results[place] = work(item)
        except Exception as error:
            errors[place] = error
        finally:
            # After an error or an interrupt, the other threads stop too.
            waiting.clear()

    # The caller works as well, since starting and waking a thread costs as much as a chunk.
    with ThreadPoolExecutor(_THREADS - 1) as pool:
        for _ in range(min(_THREADS, len(items)) - 1):
            could_start(lambda: pool.submit(take_turns))
        take_turns()
    if errors:
        raise errors[min(errors)]
    return [results[place] for place in range(len(items))]


def _next_of(waiting: deque[Item]) -> Item | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


def chunks(length: int, width: int = 1) -> list[slice]:
    step = max(1, CHUNK_ROWS // width)
    return [slice(start, min(start + step, length)) for start in range(0, max(length, 1), step)]


def over_chunks(work: Callable[[slice], Result], length: int, width: int = 1) -> list[Result]:
    # A pass over the values is lighter than a sort, and needs more of them to repay a thread.
    return in_parallel(work, chunks(length, width), length * width // 5)


def fill(work: Callable[[slice], Any], length: int, dtype: DTypeLike, width: int = 1) -> Array:
    """A new array whose chunks are what `work` gives for them."""
    filled = np.empty(length, dtype)

    def write(rows: slice) -> None:
        filled[rows] = work(rows)

    over_chunks(write, length, width)
    return filled


def code_dtype(largest: int) -> np.dtype[Any]:
    """The narrowest type for codes up to `largest`. NumPy cannot index with uint64."""
    return np.min_scalar_type(largest) if largest < 1 << 32 else np.dtype(np.int64)


def recode(codes: Array, new_code: Array) -> Array:
    """`new_code[codes]`, in the narrowest type, and for free where nothing changes."""
    dtype = code_dtype(int(new_code.max()))
    if np.array_equal(new_code, np.arange(len(new_code))):
        return codes.astype(dtype, copy=False)
    lookup = new_code.astype(dtype)
    return fill(lambda rows: lookup.take(codes[rows]), len(codes), dtype)
