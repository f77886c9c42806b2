"""Opening a lazy frame, and running a query on it with a sign of life."""

import contextvars
import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any

import narwhals.stable.v2 as nw

from ..._core.chunks import could_start
from ..._core.progress import QUIET_SECONDS, progress

LazyFrame = nw.LazyFrame[Any]
Frame = nw.DataFrame[Any]


class EngineError(RuntimeError):
    """A query failed. The message is the engine's own."""


def is_on_engine(frame: Any) -> bool:
    if isinstance(frame, str | os.PathLike):
        return True
    if isinstance(frame, list | tuple):
        return bool(frame) and all(isinstance(path, str | os.PathLike) for path in frame)
    return isinstance(nw.from_native(frame, pass_through=True), nw.LazyFrame)


def open_frame(frame: Any) -> tuple[LazyFrame, list[Any]]:
    """The frame with its columns renamed c0, c1 and so on, and the names that they had.

    Engines read dots, quotes and stars in a name as syntax, so no name goes into a query.
    """
    lazy = nw.from_native(frame)
    with reporting():
        names = lazy.collect_schema().names()
    plain = [f"c{place}" for place in range(len(names))]
    if lazy.implementation.is_duckdb():
        # Narwhals knows times with a zone only in microseconds.
        casts = ["::TIMESTAMPTZ" * (str(kind) == "TIMESTAMPTZ_NS") for kind in frame.types]
        by_place = (f"#{place + 1}{casts[place]} AS {name}" for place, name in enumerate(plain))
        return nw.from_native(frame.select(", ".join(by_place))), names
    if lazy.implementation.is_spark_like():
        return nw.from_native(frame.toDF(*plain)), names
    return lazy.rename(dict(zip(names, plain, strict=True))), names


def collect(frame: LazyFrame, connection: Any = None) -> Frame:
    """`connection` is DuckDB's, if we opened it. Only through it can a query be stopped."""
    with reporting():
        if frame.implementation.is_polars():
            # Polars would otherwise load whole columns.
            return frame.collect(engine="streaming")
        if connection is None and frame.implementation.is_duckdb():
            # A DuckDB 2 relation has no public way to its connection, and DuckDB 1's has none.
            connection = getattr(frame.to_native(), "_con", None)
        return _stoppable(frame.collect, connection.interrupt) if connection else frame.collect()


def _stoppable(run: Callable[[], Frame], stop: Callable[[], None]) -> Frame:
    """DuckDB 2 can miss an interrupt, and DuckDB 1 works on after one, so we do the waiting."""
    with ThreadPoolExecutor(1) as pool:
        # An empty job starts the thread, if there can be one.
        if not could_start(lambda: pool.submit(int)):
            return run()
        running = pool.submit(run)
        try:
            while not wait([running], 0.1).done:
                pass
        except KeyboardInterrupt:
            while not running.done():
                stop()
                wait([running], 0.1)
            raise
        return running.result()


@contextmanager
def reporting() -> Iterator[None]:
    """Says how long the engine has been at work, and passes on its failure as one kind of error."""
    finished, started, report = threading.Event(), time.monotonic(), progress.get()

    def tick() -> None:
        if finished.wait(QUIET_SECONDS):
            return
        while not finished.is_set():
            report(
                f"Counting for {time.monotonic() - started:.0f} s. Interrupt the kernel to stop."
            )
            finished.wait(1)
        report("")

    ticker = threading.Thread(target=contextvars.copy_context().run, args=[tick], daemon=True)
    is_ticking = could_start(ticker.start)
    try:
        yield
    except Exception as error:
        # DuckDB 1 turns an interrupt into an error of its own.
        if str(error) == "Query interrupted":
            raise KeyboardInterrupt from None
        raise EngineError(f"{type(error).__name__}: {error}") from error
    finally:
        finished.set()
        if is_ticking:
            ticker.join()
