"""The browser's end of the wire, for tests that need no browser."""

import base64
import json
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


class Browser:
    """Holds what a browser would, from messages that must be strict JSON."""

    def __init__(self, widget):
        self.widget, self.state = widget, as_sent(widget.get_state())
        self.updates, self.news, self.replies = [], [], []
        # Without a kernel, ipywidgets 7 sends nothing as far as the comm.
        widget.comm.send = widget._send = self._receive

    def _receive(self, data, **_):
        message = as_sent(data)
        if message["method"] == "update":
            self.updates.append(message["state"])
            self.state |= message["state"]
        elif message["method"] == "custom":
            content = message["content"]
            self.news += [content["news"]] if "news" in content else []
            self.replies.append(content)

    def _send(self, **data):
        self.widget._handle_msg({"content": {"data": data}, "buffers": []})

    def set(self, seen=None, **changes):
        self.state |= changes
        self.widget.set_state({**changes, "_seen": [seen or self.state["_scene"]["lists"]]})

    def ask(self, name, settings=None, **arguments):
        self._send(
            method="custom", content={"ask": name, "settings": settings or {}, "with": arguments}
        )
        return self.replies[-1].get("answer", self.replies[-1])

    def rows(self, by="wrong", descending=False, page=0, change=None, **settings):
        return self.ask("rows", settings, by=by, descending=descending, page=page, change=change)

    def stops(self):
        """Those of a live view."""
        scene = self.state["_scene"]
        full = self.ask("stops") if scene.get("isThinned") else scene
        return Stops(full["stops"], len(scene["names"]))
