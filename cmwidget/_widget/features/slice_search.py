"""The search of every column for the worst slices. It goes on a little with each question."""

import weakref
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from ..._core.messages import quoted
from ..._model.evaluation import Evaluation
from ..._model.found_slices import Hunt, class_for, deepest_for, slices_at
from ..._model.subject import where_name
from ..._read.conditions import Where
from ..contract import Feature, Setting, Shown, Wire
from ..packing import Json, numbers, rates, text
from ..view import View
from .metrics import metric_named

# Between turns, other gestures get through, and among them the one that stops it.
_TURN_SECONDS = 0.3
_serials = count(1)


@dataclass(frozen=True, eq=False)
class _Search:
    # The value of the trait.
    given: Any
    hunt: Hunt
    label: Any
    batch: int
    # What it was made on. The source is held weakly, so that `update` frees it.
    made_on: tuple[Any, ...]
    serial: int = field(default_factory=_serials.__next__)


def _basis(evaluation: Evaluation) -> tuple[Any, ...]:
    return weakref.ref(evaluation.source), evaluation.cut


def _search(view: View) -> _Search | None:
    """While it is about these rows and classes."""
    search = view.looks.get("slice_search")
    if search is None or search.batch != view.batch:
        return None
    return search if search.label is None or search.label in view.whole.classes else None


def _start(view: View, given: Any) -> View:
    if given is None:
        return view.with_look("slice_search", None)
    if isinstance(given, tuple | list) and len(given) != 2:
        raise ValueError(f"slice_search is a metric, (metric, label) or None, not {quoted(given)}.")
    name, label = given if isinstance(given, tuple | list) else (given, None)
    whole, metric = view.whole, metric_named(view, name)
    code = class_for(whole, metric, label)
    hunt = Hunt(whole, metric, code, depth=deepest_for(len(whole.source.columns)))
    label = None if code is None else whole.classes.values[code]
    search = _Search(given, hunt, label, view.batch, _basis(whole))
    return view.with_look("slice_search", search).with_look("slice_by", None)


def _code(view: View, search: _Search) -> int | None:
    return view.whole.classes.codes.get(search.label)


def _on_wire(view: View, given: Any) -> list[Any]:
    search = view.looks["slice_search"]
    return [search.hunt.metric.name, _code(view, search), search.serial]


def _from_wire(view: View, shown: Shown, sent: list[Any]) -> Any:
    return sent[0] if sent[1] is None else (sent[0], shown.label(sent[1]))


def listed_slices(view: View) -> list[Where]:
    search = _search(view)
    return [where for where, _ in search.hunt.found] if search else []


def found_slices(view: View) -> pd.DataFrame | None:
    if (search := _search(view)) is None:
        return None
    search.hunt.finish()
    return search.hunt.frame(view.whole, _code(view, search))


def _found(view: View, serial: int, turn: int) -> Json:
    """The arguments only tell one question from the last."""
    if (search := _search(view)) is None:
        raise ValueError("There is no search for these rows.")
    hunt, whole, code = search.hunt, view.whole, _code(view, search)
    hunt.advance(_TURN_SECONDS)
    progress = {"serial": search.serial, "done": hunt.done}
    if hunt.done < 1:
        return progress | {"found": None}
    frame, sizes = hunt.frame(whole, code), np.empty(0)
    is_of_class = code is not None and hunt.metric.name in ("recall", "fnr")
    if hunt.found:
        sizes = slices_at(whole, hunt.found).each(
            lambda counts: counts.support[code] if is_of_class else counts.n
        )
    usual = hunt.metric.of(whole.counts)
    found = {
        "names": [text(where_name(where), 300) for where in frame["where"]],
        "sizes": numbers(sizes),
        "isOfClass": is_of_class,
        "values": rates(frame["value"]),
        "low": rates(frame["low"]),
        "high": rates(frame["high"]),
        "whole": rates(usual[code] if hunt.metric.per_class else usual),
        "note": text(hunt.note),
        "isStale": search.made_on != _basis(whole),
    }
    return progress | {"found": found}


FEATURE = Feature(
    {
        "slice_search": Setting(
            lambda view: (search := _search(view)) and search.given,
            _start,
            Wire(_on_wire, _from_wire),
            always_writes=True,
        )
    },
    scene=lambda view: {"canSearch": view.whole.source.why_no_search is None},
    answers={"found_slices": _found},
)
