"""The traffic between a view in Python and its drawings in the browser."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar, Generic

import traitlets

from .._engines.running import progress
from .._payload.packing import Json, text
from .host_versions import HostWidget
from .setting import AnyView, Setting, SettingTrait, is_same
from .throttle import Throttle

BUNDLE = (Path(__file__).parents[1] / "static" / "widget.js").read_text(encoding="utf-8")


def _reason(error: BaseException) -> str:
    """Whatever an engine or a user's metric raises is shown, and the widget goes on."""
    return "Interrupted." if isinstance(error, KeyboardInterrupt) else text(error) or repr(error)


class SyncedWidget(HostWidget, Generic[AnyView]):
    """It sends whatever the browser does not have yet, and nothing else.

    That one rule never writes a dragged value back, and corrects any value that was refused.
    """

    _esm = traitlets.Unicode(BUNDLE).tag(sync=True)
    # What is drawn from. Only Python sets these.
    _scene = traitlets.Any().tag(sync=True)
    _exact = traitlets.Any().tag(sync=True)
    # The browser sends this with each change: the lists that its places refer to, and a counter.
    _seen = traitlets.Any().tag(sync=True)

    _settings: ClassVar[Mapping[str, Setting[Any]]] = {}
    # Answers to the browser's questions, by name. Each takes the widget, a view and arguments.
    _answers: ClassVar[Mapping[str, Callable[..., Any]]] = {}

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if "_settings" in vars(cls):
            for name, setting in cls._settings.items():
                trait = SettingTrait(setting)
                setattr(cls, name, trait)
                trait.class_init(cls, name)

    def __init__(self, view: AnyView, **options: Any) -> None:
        self._current: AnyView | None = view
        self._known: Json = {}
        # Sends come from a timer too, and some kernels handle messages on a thread.
        self._lock = threading.RLock()
        self._throttle = Throttle(self._send_changes, self._lock)
        self._owns_layout = not hasattr(options.get("layout"), "comm")
        # Drawn before the comm opens, so that a failure leaves no widget behind.
        self._prepare(view)
        self._drawn(view)
        super().__init__(**options)
        self.on_msg(type(self)._on_question)

    @property
    def _view(self) -> AnyView:
        if self._current is None:
            raise RuntimeError("This widget is closed.")
        return self._current

    def _drawn(self, view: AnyView) -> Json:
        """`_scene` and `_exact`, as the same objects for as long as they are unchanged."""
        raise NotImplementedError

    @classmethod
    def _with_settings(cls, view: AnyView, values: Mapping[str, Any]) -> AnyView:
        for name, setting in cls._settings.items():
            if name in values:
                view = setting.set(view, values[name])
        return view

    def _prepare(self, view: AnyView) -> None:
        """Do now whatever could fail when this view is drawn."""

    def _change(self, change: Callable[[AnyView], AnyView]) -> None:
        """Show the changed view. If `change` or the counting raises, nothing has changed."""
        with self._lock:
            before = self._view
            view = change(before)
            self._prepare(view)
            self._current = view
        changes = [
            traitlets.Bunch(name=name, old=old, new=new, owner=self, type="change")
            for name, setting in self._settings.items()
            if not is_same(old := setting.read(before), new := setting.read(view))
        ]
        with self.hold_sync():
            for each in changes:
                # An earlier observer may have changed it again, and said so itself.
                if is_same(each.new, getattr(self, each.name)):
                    self.notify_change(each)

    def _wire(self, view: AnyView) -> Json:
        settings = self._settings.items()
        wired = {name: setting.wire(view) for name, setting in settings if setting.synced}
        with self._lock:
            return wired | self._drawn(view)

    def get_state(self, key: Any = None, drop_defaults: bool = False) -> Json:
        keys = list(self.keys if key is None else [key] if isinstance(key, str) else key)
        own = [name for name in keys if name in self._settings or name in ("_scene", "_exact")]
        state = super().get_state([name for name in keys if name not in own], drop_defaults)
        if own and self._current is not None:
            wired = self._wire(self._current)
            self._known = self._known or dict(wired)
            state |= {name: wired[name] for name in own}
        return state

    def send_state(self, key: Iterable[str] | str | None = None) -> None:
        if self.comm is None:
            return
        if key is None:
            super().send_state()
        elif others := ({key} if isinstance(key, str) else set(key)) - self._settings.keys():
            super().send_state(others)
        self._throttle.request()

    def _send_changes(self) -> None:
        if self._current is None:
            return
        changed = {
            name: value
            for name, value in self._wire(self._current).items()
            if value is not self._known.get(name) and value != self._known.get(name)
        }
        if changed:
            self._known |= changed
            super().send_state(list(changed))

    def set_state(self, sync_data: Json) -> None:
        if self._current is None:
            return
        synced = {name for name, setting in self._settings.items() if setting.synced}
        sent = {name: value for name, value in sync_data.items() if name in synced}
        self._echo(sent)
        with self._reporting_here():
            self._change(lambda view: self._taking(view, sync_data, sent))

    def _taking(self, view: AnyView, sync_data: Json, sent: Json) -> AnyView:
        self._known |= {name: sync_data[name] for name in sync_data.keys() & self._known.keys()}
        return self._with_wire(view, sent, sync_data.get("_seen"), self._tell)

    def _with_wire(
        self, view: AnyView, sent: Json, seen: Any, refuse: Callable[[str], None]
    ) -> AnyView:
        """The view with each of the browser's values that can be taken."""
        with self._lock:
            lists = self._drawn(view)["_scene"]["lists"]
        is_stale = isinstance(seen, list) and seen[:1] != [lists]
        for name, setting in self._settings.items():
            if name in sent and not (is_stale and setting.by_place):
                try:
                    changed = setting.set(view, setting.from_wire(view, sent[name]))
                    self._prepare(changed)
                    view = changed
                except (Exception, KeyboardInterrupt) as error:
                    refuse(_reason(error))
        return view

    def _tell(self, news: str) -> None:
        self.send({"news": news})

    @contextmanager
    def _reporting_here(self) -> Iterator[None]:
        """Work that the browser asked for has no cell to print its progress in."""
        token = progress.set(self._tell)
        try:
            yield
        finally:
            progress.reset(token)

    def _answer(self, question: Json) -> Json:
        """A question carries the settings that it is about, since it can overtake their sync."""
        refusals: list[str] = []
        try:
            settings, seen = question.get("settings", {}), question.get("seen")
            view = self._with_wire(self._view, settings, seen, refusals.append)
            if refusals:
                return {"error": refusals[0]}
            return {
                "answer": self._answers[question["ask"]](self, view, **question.get("with", {}))
            }
        except (Exception, KeyboardInterrupt) as error:
            return {"error": _reason(error), "needs": getattr(error, "needs", None)}

    def _on_question(self, question: Any, buffers: Any) -> None:
        if isinstance(question, dict) and self._current is not None:
            with self._reporting_here():
                answer = self._answer(question)
            # The answer may refer to a scene that is still waiting to be sent.
            self._throttle.flush()
            self.send({"id": question.get("id"), **answer})

    def close(self) -> None:
        """Remove the widget from the page and free its data."""
        if self.comm is not None:
            self._throttle.cancel()
            layout = self.layout
            super().close()
            if self._owns_layout:
                layout.close()
        self._current, self._known = None, {}
