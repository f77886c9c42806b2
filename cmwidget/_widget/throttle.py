"""Sends that a fast loop cannot flood. Jupyter drops messages past a rate limit, the last too."""

import contextvars
import threading
import time
from collections.abc import Callable

from .._core.chunks import could_start

_BURST = 30
_SECONDS_PER_SEND = 0.05


class Throttle:
    """Runs `send` at once while that is rare. In a flood, it runs it a little later instead."""

    def __init__(self, send: Callable[[], None], lock: "threading.RLock") -> None:
        self._send = send
        self._lock = lock
        self._allowance, self._since = float(_BURST), time.monotonic()
        self._timer: threading.Timer | None = None

    def request(self) -> None:
        with self._lock:
            now = time.monotonic()
            earned = (now - self._since) / _SECONDS_PER_SEND
            self._allowance, self._since = min(_BURST, self._allowance + earned), now
            if self._allowance >= 1:
                self._allowance -= 1
                self.flush()
            elif self._timer is None:
                self._flush_later()

    def _flush_later(self) -> None:
        # The kernel finds a message's cell through the context.
        context = contextvars.copy_context()
        self._timer = threading.Timer(2 * _SECONDS_PER_SEND, context.run, [self.flush])
        self._timer.daemon = True
        # Python in a browser has no threads, and no server to set a limit either.
        if not could_start(self._timer.start):
            self.flush()

    def flush(self) -> None:
        with self._lock:
            self.cancel()
            self._send()

    def cancel(self) -> None:
        with self._lock:
            if self._timer is not None:
                self._timer.cancel()
                self._timer = None
