"""The metrics of each slice of a column, and the slice that filters the whole widget."""

from collections.abc import Mapping
from copy import copy
from typing import Any
from zlib import crc32

import numpy as np
import pandas as pd

from ..._core.messages import quoted
from ..._metrics.metric import Metric
from ..._model.slices import Sliced, sliced
from ..._model.subject import slice_name
from ..._read.conditions import read_where
from ..._read.row_data import check_column
from ..._sources.slicing import DEFAULT_BINS
from ..contract import CONFIDENCE, Feature, Setting, Shown, Wire, item, place_in
from ..packing import Json, numbers, rates, text
from ..view import View
from .metrics import metric_named
from .slice_search import listed_slices

_MOST_SLICES = 500
# On the wire, in place of a column, for one of the slices that a search found.
_FOUND = -1


def _column(view: View) -> Any:
    column = view.looks.get("slice_by")
    return column if column in view.whole.source.columns else None


def _set_column(view: View, column: Any) -> View:
    if column is not None:
        check_column(column, view.whole.source.columns, "slice_by")
    return view.with_look("slice_by", column)


def set_slice(view: View, chosen: Any) -> View:
    if isinstance(chosen, Mapping):
        chosen = read_where(chosen, view.whole.source.columns, "selected_slice") or None
    elif chosen is not None:
        if not isinstance(chosen, tuple | list) or len(chosen) != 2:
            raise ValueError(
                f"selected_slice must be (column, value), a dict or None, not {quoted(chosen)}."
            )
        check_column(chosen[0], view.whole.source.columns, "selected_slice")
        view, chosen = view.with_look("slice_by", chosen[0]), tuple(chosen)
    view = view.with_each(lambda run: run.choosing(slice=chosen))
    try:
        _ = view.evaluation
    except KeyError as error:
        raise ValueError(*error.args) from None
    if not isinstance(chosen, tuple) or not isinstance(chosen[1], pd.Interval):
        return view
    # Other rows are cut into other bins, and so take this one as a range.
    ranged = {chosen[0]: chosen[1]}
    return view.with_each(
        lambda run: run if run.with_slice_if_any() is run else run.choosing(slice=ranged)
    )


def _values(view: View, column: Any) -> list[Any]:
    return list(view.whole.source.split(column, DEFAULT_BINS))


def _slice_places(view: View, chosen: Any) -> list[int]:
    if isinstance(chosen, dict):
        found = listed_slices(view)
        # Any other conditions get a place of their own, so that the browser sees them change.
        return [
            _FOUND,
            found.index(chosen) if chosen in found else -1 - crc32(ascii(chosen).encode()),
        ]
    values = [] if isinstance(chosen[1], pd.Period) else _values(view, chosen[0])
    place = values.index(chosen[1]) if chosen[1] in values else -1
    return [view.whole.source.columns.index(chosen[0]), place]


def _slice_at(view: View, shown: Shown, places: list[int]) -> Any:
    if places[0] == _FOUND:
        return item(listed_slices(view), places[1])
    column = item(shown.columns, places[0])
    return column, item(_values(view, column), places[1])


def _slices(view: View, column: int, metrics: list[str], code: int | None) -> Json:
    slices = sliced(view.judged.whole, item(view.whole.source.columns, column), DEFAULT_BINS)
    found = [metric_named(view.judged, name) for name in metrics]
    ranked_by = found[0]
    order = slices.worst_first(ranked_by, code, CONFIDENCE)[:_MOST_SLICES]
    values = list(slices.parts)
    listed = Sliced(slices.whole, {values[place]: slices.parts[values[place]] for place in order})
    bounds = {metric: listed.bounds(metric, code, CONFIDENCE) for metric in found}
    is_real = slices.beyond_chance(ranked_by, code)[order]
    (least, most), usual = bounds[ranked_by], slices.of_whole(ranked_by, code)

    def listed_for(metric: Metric) -> Json:
        own = slices.values(metric, code)
        whole = slices.of_whole(metric, code)
        low, high = bounds[metric]
        defined = pd.Series(own)
        lists = {"values": own[order], "low": low, "high": high}
        lists |= {"gaps": (own - whole)[order], "whole": whole}
        lists["spread"] = np.array([defined.mean(), defined.std()])
        return {"metric": metric.name, **{name: rates(each) for name, each in lists.items()}}

    return {
        "count": len(values),
        "places": order.tolist(),
        "names": [text(slice_name(values[place]), 200) for place in order],
        "sizes": numbers(slices.sizes[order]),
        "differs": (is_real * ((least > usual).astype(int) - (most < usual))).tolist(),
        "columns": list(map(listed_for, found)),
    }


FEATURE = Feature(
    {
        "slice_by": Setting(_column, _set_column, place_in("columns")),
        "selected_slice": Setting(
            lambda view: copy(view.run.choices.slice), set_slice, Wire(_slice_places, _slice_at)
        ),
    },
    scene=lambda view: {"slice": text(view.evaluation.subject.slice, 300) or None},
    answers={"slices": _slices},
)
