"""The traffic between a view in Python and its drawings in the browser.

The browser sends numbered intents, and repeats them until the state says that they are done.
Python applies each once and in order, and sends whatever the browser does not have yet.
"""

import threading
import time
from collections.abc import Iterable
from typing import Any

import traitlets

from .._core.progress import progress
from .bundle import BUNDLE
from .contract import Setting, is_same
from .drawing import Drawing
from .features import ASKED, SETTINGS
from .host_versions import AnyTrait, HostWidget
from .intents import answer_to, applied
from .packing import Json, text
from .steps import STEP_TRAITS
from .throttle import Throttle
from .view import Change, View

_PARTS = ("_scene", "_exact", "_order", *STEP_TRAITS)
_TRANSPORT = (*_PARTS, "_state")
_MOST_CLIENTS = 16
# Repeats that queued up behind a busy kernel arrive together, and need only one reply.
_RESEND_SECONDS = 1.0


class SettingTrait(AnyTrait):
    """All traits change together before any observer runs, so none sees a half-made view."""

    allow_none = True

    def __init__(self, setting: Setting) -> None:
        super().__init__()
        self.setting = setting

    def get(self, obj: Any, cls: Any = None) -> Any:
        return self.setting.get(obj._view)

    def set(self, obj: Any, value: Any) -> None:
        obj._change(lambda view: self.setting.set(view, value))


_Traits: Any = type(
    "_Traits",
    (HostWidget,),
    {name: SettingTrait(setting) for name, setting in SETTINGS.items()}
    | {name: traitlets.Any().tag(sync=True) for name in _TRANSPORT},
)


class SyncedWidget(_Traits):
    _esm = traitlets.Unicode(BUNDLE).tag(sync=True)
    # Some hosts rerun cells only when the browser sets a trait, so it sets this one.
    _touched = traitlets.Any().tag(sync=True)

    def __init__(self, view: View, **options: Any) -> None:
        self._current: View | None = view
        self._drawing = Drawing()
        # The number of each browser's last intent that is done.
        self._done: dict[str, int] = {}
        # Each transport trait as it was last drawn, with a stamp that counts its changes.
        self._stamped: Json = {}
        self._unsent: set[str] = set()
        self._sent_at = 0.0
        # Sends come from a timer too, and some kernels handle messages on a thread.
        self._lock = threading.RLock()
        self._throttle = Throttle(self._send_changes, self._lock)
        self._owns_layout = not hasattr(options.get("layout"), "comm")
        # Drawn before the comm opens, so that a failure leaves no widget behind.
        self._draw()
        self._unsent.clear()
        super().__init__(**options)
        self.on_msg(type(self)._receive)

    @property
    def _view(self) -> View:
        if self._current is None:
            raise RuntimeError("This widget is closed.")
        return self._current

    def _change(self, change: Change) -> None:
        """Show the changed view. If `change` or the counting raises, nothing has changed."""
        with self._lock:
            before = self._view
            view = self._current = change(before)
        changes = [
            traitlets.Bunch(name=name, old=old, new=new, owner=self, type="change")
            for name, setting in SETTINGS.items()
            if not is_same(old := setting.get(before), new := setting.get(view))
        ]
        with self.hold_sync():
            for each in changes:
                # An earlier observer may have changed it again, and said so itself.
                if is_same(each.new, getattr(self, each.name)):
                    self.notify_change(each)

    def _draw(self) -> Json:
        """The transport traits. The state names the stamps of the others, to show any lost one."""
        with self._lock:
            drawn = self._drawing.of(self._view)
            for name in _PARTS:
                self._stamp(name, drawn[name])
            stamps = {name: self._stamped[name]["stamp"] for name in _PARTS}
            self._stamp("_state", drawn["_state"] | {"done": self._done, "stamps": stamps})
            return dict(self._stamped)

    def _stamp(self, name: str, value: Json) -> None:
        last = self._stamped.get(name, {"stamp": 0})
        if value | {"stamp": last["stamp"]} != last:
            self._stamped[name] = value | {"stamp": last["stamp"] + 1}
            self._unsent.add(name)

    def get_state(self, key: Any = None, drop_defaults: bool = False) -> Json:
        keys = list(self.keys if key is None else [key] if isinstance(key, str) else key)
        state = super().get_state([name for name in keys if name not in _TRANSPORT], drop_defaults)
        if self._current is not None and set(keys) & set(_TRANSPORT):
            drawn = self._draw() if key is None else self._stamped
            state |= {name: drawn[name] for name in _TRANSPORT if name in keys}
        return state

    def send_state(self, key: Iterable[str] | str | None = None) -> None:
        if self.comm is not None:
            if key is None or key:
                super().send_state(key)
            self._throttle.request()

    def _send_changes(self) -> None:
        if self._current is not None:
            self._draw()
            unsent, self._unsent = self._unsent, set()
            if unsent:
                self._sent_at = time.monotonic()
                super().send_state(unsent)

    def set_state(self, sync_data: Json) -> None:
        """The browser owns no trait."""
        self._echo({name: sync_data[name] for name in sync_data.keys() & {"_touched"}})

    def _receive(self, message: Any, buffers: Any) -> None:
        if not isinstance(message, dict) or "intents" not in message or self._current is None:
            return
        client = str(message["client"])
        # Work that the browser asked for has no cell to print its progress in.
        token = progress.set(lambda news: self.send({"news": news}))
        with self.hold_sync():
            for intent in message["intents"]:
                if (number := intent["number"]) > self._done.get(client, 0):
                    if reply := self._reply_to(intent):
                        self.send({"client": client, "number": number, **reply})
                    others = [each for each in self._done.items() if each[0] != client]
                    self._done = dict([*others, (client, number)][-_MOST_CLIENTS:])
            if message["again"] and time.monotonic() - self._sent_at > _RESEND_SECONDS:
                has, sent = message["has"], self._stamped
                self._unsent |= {name for name in sent if has.get(name) != sent[name]["stamp"]}
        progress.reset(token)
        self._throttle.flush()

    def _reply_to(self, intent: Json) -> Json | None:
        """Whatever an engine or a user's code raises is shown, and the widget goes on."""
        name = intent.get("ask")
        try:
            if (shown := self._drawing.shown.get(intent["about"])) is None:
                return {"error": "The data has changed since."}
            if name is None or (name in ASKED and name in ASKED[name].commands):
                self._change(lambda view: self._drawable(applied(view, shown, intent)))
                return name and {"answer": None}
            self._draw()
            if intent.get("revision", self._drawing.revision) != self._drawing.revision:
                # The browser asks again when the new scene arrives.
                return {"answer": None}
            view = applied(self._view, shown, {"settings": intent.get("settings", {})})
            if name == "stops":
                return {"answer": self._drawing.every_stop(view)}
            return {"answer": answer_to(view, name, intent.get("with", {}))}
        except KeyboardInterrupt:
            return {"error": "Interrupted."}
        except Exception as error:
            return {"error": text(error) or repr(error)}

    def _drawable(self, view: View) -> View:
        """Drawn before it is taken, since the browser could not undo a view that it never gets."""
        self._drawing.of(view)
        return view

    def close(self) -> None:
        """Remove the widget from the page and free its data."""
        if self.comm is not None:
            self._throttle.cancel()
            layout = self.layout
            super().close()
            if self._owns_layout:
                layout.close()
        self._current, self._drawing, self._stamped = None, Drawing(), {}
