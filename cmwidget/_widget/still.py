"""The table that a notebook keeps of a widget, for readers who have no kernel.

A widget wins over every fallback in its own output, even when its model is gone. So the table
is a second output, which follows the widget's changes and hides while the widget is drawn.
"""

import secrets
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from IPython import get_ipython
from IPython.display import display, update_display

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

# Content by MIME type.
Bundle = dict[str, Any]

_SETTLED_SECONDS = 0.25
# A cell that runs for hours never lets its changes settle, and may never end.
_STALE_SECONDS = 5.0

# JupyterLab's output for a widget, which holds bare text while it loads and once its model is gone.
_OUTPUT, _WIDGET = ".jp-OutputArea-child", ".jp-OutputArea-output.lm-Panel"
_STYLE = f"""
body:has(.cmw-host.KEY) :is(.cmw-still.KEY, {_OUTPUT}:has(> * > .cmw-still.KEY)) {{ display: none }}
{_OUTPUT}:has(+ * > * > .cmw-still) > {_WIDGET}:not(:has(*)) {{ display: none }}
{_OUTPUT}:has(> {_WIDGET}.jupyter-widgets) + * > * > .cmw-still::after {{
  content: "Run this cell for the interactive matrix."; display: block; margin-top: 4px;
  font-size: 12px; color: var(--jp-content-font-color2) }}
{_OUTPUT}:has(> {_WIDGET}:not(.jupyter-widgets)) + * > * > .cmw-still {{ animation: cmw-wait 1s }}
@keyframes cmw-wait {{ from, to {{ height: 0; overflow: hidden }} }}
"""


class Still:
    """Shows what `draw` gives, as HTML and text, and keeps it up to date."""

    def __init__(self, draw: Callable[[], Bundle]) -> None:
        # The display's id, and the CSS class by which the table knows its live widget.
        self.key = f"cmw-{secrets.token_hex(8)}"
        self._draw = draw
        self._shown: Bundle = {}
        self._shown_at = self._changed_at = 0.0
        self._is_stale = self._is_waiting = False
        # The kernel's event loop, once there is an output that can be updated.
        self._loop: AbstractEventLoop | None = None

    def show(self) -> None:
        self._shown, self._shown_at = self._bundle(), time.monotonic()
        display(self._shown, raw=True, display_id=self.key)
        if self._loop is None and hasattr(get_ipython(), "kernel"):
            # A kernel has loaded this already. Elsewhere it would slow the import by half.
            import asyncio

            with suppress(RuntimeError):
                self._loop = asyncio.get_running_loop()
                # Whatever runs a notebook stops listening when the last cell ends.
                get_ipython().events.register("post_run_cell", self._refresh)

    def changed(self) -> None:
        """Say that `draw` may now give something else. Any thread can, as often as it likes."""
        if self._loop is None:
            return
        self._is_stale, self._changed_at = True, time.monotonic()
        if self._changed_at - self._shown_at > _STALE_SECONDS:
            self._refresh()
        elif not self._is_waiting:
            self._is_waiting = True
            self._loop.call_soon_threadsafe(self._refresh_once_settled, self._loop)

    def close(self) -> None:
        # A kernel that shuts down closes its widgets, and that is when the table is wanted.
        if self._loop is not None and not sys.is_finalizing():
            self._loop, self._is_stale = None, False
            get_ipython().events.unregister("post_run_cell", self._refresh)
            self._update({"text/plain": ""})

    def _refresh_once_settled(self, loop: "AbstractEventLoop") -> None:
        left = self._changed_at + _SETTLED_SECONDS - time.monotonic()
        if left > 0:
            loop.call_later(left, self._refresh_once_settled, loop)
        else:
            self._is_waiting = False
            self._refresh()

    def _refresh(self, result: Any = None) -> None:
        if self._is_stale:
            self._is_stale = False
            self._update(self._bundle())

    def _update(self, bundle: Bundle) -> None:
        if bundle != self._shown:
            update_display(bundle, raw=True, display_id=self.key)
        self._shown, self._shown_at = bundle, time.monotonic()

    def _bundle(self) -> Bundle:
        drawn, style = self._draw(), _STYLE.replace("KEY", self.key)
        html = f'<div class="cmw-still {self.key}"><style>{style}</style>{drawn["text/html"]}</div>'
        return drawn | {"text/html": html}
