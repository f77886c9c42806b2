"""A sign of life during long work."""

import contextvars
import sys
import time
from collections.abc import Callable, Iterable

QUIET_SECONDS = 2.0


def _print_progress(message: str) -> None:
    print(f"\r{message:<60}", end="" if message else "\r", file=sys.stderr, flush=True)


# Who hears of long work. An empty message means that it is over.
progress: contextvars.ContextVar[Callable[[str], None]] = contextvars.ContextVar(
    "progress", default=_print_progress
)


def reported(steps: Iterable[float | str], doing: str) -> None:
    """Takes every step, each of which gives the share that is done, or says how much is."""
    report, due, has_spoken = progress.get(), time.monotonic() + QUIET_SECONDS, False
    try:
        for done in steps:
            if time.monotonic() >= due:
                amount = done if isinstance(done, str) else f"{done:.0%}"
                report(f"{doing}: {amount} done. Interrupt the kernel to stop.")
                due, has_spoken = time.monotonic() + QUIET_SECONDS / 4, True
    finally:
        if has_spoken:
            report("")
