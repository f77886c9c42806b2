"""The browser's end of the wire, for tests that need no browser."""

import base64
import json
import re
import secrets
import zlib

import numpy as np


def unpack(packed):
    return np.frombuffer(zlib.decompress(base64.b64decode(packed[1:]), -15), f"<f{packed[0]}")


class Stops:
    def __init__(self, wire, size):
        self.thresholds, self.ties = unpack(wire["thresholds"]), unpack(wire["ties"])
        self.cells = tuple(unpack(wire[axis]).astype(int) for axis in ("actual", "predicted"))
        self.counts = unpack(wire["counts"]).reshape(-1, len(self.thresholds))
        self.size = size

    def matrix(self, stop):
        counts = np.zeros((self.size, self.size + 1))
        counts[self.cells] = self.counts[:, stop]
        return (counts if counts[:, -1].any() else counts[:, :-1]).tolist()


def as_sent(message):
    return json.loads(json.dumps(message, allow_nan=False, ensure_ascii=False).encode())


def saved_in(page):
    text = page if isinstance(page, str) else page.read_text("utf-8")
    return json.loads(re.search(r'id="cmwidget-state">(.*?)</script>', text)[1])


class Browser:
    """Holds what a browser would, from messages that must be strict JSON."""

    def __init__(self, widget, beside=None):
        self.widget, self.state = widget, as_sent(widget.get_state())
        self.updates, self.news, self.replies, self.sent = [], [], [], []
        self.client, self.count = secrets.token_hex(4), 0
        # Without a kernel, ipywidgets 7 sends nothing as far as the comm.
        widget.comm.send = widget._send = self._receive
        self.is_deaf, self._beside = False, beside

    @property
    def done(self):
        return self.state["_state"]["done"].get(self.client, 0)

    @property
    def scene(self):
        return self.state["_scene"]

    @property
    def settings(self):
        return self.state["_state"]["settings"] | {"labels": self.state["_order"]["codes"]}

    def _receive(self, data, **_):
        if self._beside:
            self._beside._receive(data)
        if self.is_deaf:
            return
        message = as_sent(data)
        if message["method"] == "update":
            self.updates.append(message["state"])
            self.state |= message["state"]
        elif message["method"] == "custom":
            content = message["content"]
            self.news += [content[key] for key in ("news", "error") if key in content]
            self.replies.append(content)

    def intent(self, on=None, **parts):
        """Made now, on the present scene or an earlier one, to be sent later."""
        self.count += 1
        scene = on or self.scene
        named = ["about", "batch", *["revision"] * ("ask" in parts)]
        return {"number": self.count, **{key: scene[key] for key in named}, **parts}

    def send(self, *intents, again=False):
        has = {name: self.state[name]["stamp"] for name in self.state["_state"]["stamps"]}
        content = {"client": self.client, "intents": list(intents), "again": again, "has": has}
        self.sent.append(as_sent(content))
        self.widget._handle_msg(
            {"content": {"data": {"method": "custom", "content": content}}, "buffers": []}
        )

    def set(self, on=None, **changes):
        self.send(self.intent(on, settings=changes))

    def ask(self, name, /, settings=None, on=None, **arguments):
        parts = {"settings": settings, "with": arguments}
        self.send(self.intent(on, ask=name, **{key: own for key, own in parts.items() if own}))
        return self.replies[-1].get("answer", self.replies[-1])

    def rows(self, by="wrong", descending=False, page=0, size=10, change=None, **settings):
        settings |= {"sort_rows_by": by, "sort_rows_descending": descending, "row_filter": change}
        return self.ask("rows", settings, page=page, size=size)

    def stops(self):
        scene = self.scene
        stops = self.ask("stops")["stops"] if scene["isThinned"] else scene["stops"]
        return Stops(stops, len(scene["names"]))
