"""A bad line between the browser and the widget `w` of a notebook."""

import textwrap
import time
from contextlib import contextmanager

_KERNEL = "window.jupyterapp.shell.currentWidget.sessionContext.session.kernel"


class Line:
    """Runs in the kernel, where it delays or drops the widget's messages."""

    def __init__(self, widget):
        self.delay, self.loses, self.lost = 0, None, 0
        send, receive = widget.comm.send, widget._handle_msg
        widget.comm.send = lambda data, **more: self._passes(data["method"]) and send(data, **more)
        widget.comm.on_msg(lambda message: self._passes("intent") and receive(message))

    def _passes(self, kind):
        if kind in (self.loses or ()):
            self.lost += 1
            return False
        time.sleep(self.delay * (kind == "intent"))
        return True


def tap(lab):
    lab.execute("from tests.browser.line import Line; line = Line(w)")


@contextmanager
def slow(lab):
    lab.execute("line.delay = 0.4")
    yield
    lab.execute("line.delay = 0")


@contextmanager
def losing(lab, *kinds):
    """Of "intent" from the browser, and "update" and "custom" from Python."""
    lab.execute(f"line.loses, line.lost = {kinds!r}, 0")
    yield
    lab.expect("line.lost > 0", True)
    lab.execute("line.loses = None")


@contextmanager
def busy(lab, folder, then=""):
    """The kernel runs code until the block ends, and `then` before it hears of any gesture."""
    gate = folder / "gate"
    code = f"""
        import pathlib
        gate = pathlib.Path({str(gate)!r})
        gate.touch()
        while gate.exists(): time.sleep(0.02)
        {then}
    """
    start = f"(code) => void {_KERNEL}.requestExecute({{code, silent: true}})"
    lab.page.evaluate(start, textwrap.dedent(code))
    while not gate.exists():
        lab.page.wait_for_timeout(20)
    try:
        yield
    finally:
        gate.unlink()


def reconnect(lab):
    """Closes the kernel's socket and opens another, without waiting for it."""
    lab.page.evaluate(f"void {_KERNEL}.reconnect()")
