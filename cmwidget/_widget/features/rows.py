"""The rows of the selection, a page at a time and as text."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..._core.messages import quoted, suggestion
from ..._model.evaluation import Evaluation
from ..._model.frames import rows_frame
from ..._model.suspects import why_no_suspects
from ..._read.images import Images
from ..._read.scores import as_compared
from ..._sources.source import CONFIDENTLY_WRONG, NEAREST, RowOrder, RowQuery, Rows
from ..contract import Feature, Setting, Wire, choice, here, item
from ..details import details_payload
from ..packing import Json, text
from ..view import View
from .compare import comparison_of
from .corrections import first_unreviewed, for_review, reviewed_in, suspects_in

_MOST_IN_PAGE, _IN_GALLERY = 100, 24
# A table of 784 pixels is not read column by column.
_MOST_COLUMNS = 60
_MOST_EXAMPLE_CELLS = 1000
_FILTERS = (None, "suspects", "reviewed", "fixed", "broke", "flipped")
_OWN_ORDERS = {"wrong": CONFIDENTLY_WRONG, "nearest": NEAREST}
_OWN_ORDERS |= {name: name for name in ("index", "actual", "predicted", "score", "weight")}


def _sort_keys(view: View) -> dict[Any, str | int]:
    """For each name that rows can be sorted by: that of an own order, or a place in the data."""
    places = enumerate(view.whole.source.columns)
    named = {f"{name} (data)" if name in _OWN_ORDERS else name: place for place, name in places}
    source = view.whole.source
    needs = {"nearest": source.scoring, "score": source.scoring, "weight": source.weighted}
    return named | {name: name for name in _OWN_ORDERS if needs.get(name, True)}


def _sorted_by(view: View) -> Any:
    name = view.looks.get("sort_rows_by", "wrong")
    return name if name in _sort_keys(view) else "wrong"


def _sort_by(view: View, name: Any) -> View:
    if name not in (keys := _sort_keys(view)):
        raise ValueError(f"sort_rows_by is {quoted(name)}. {suggestion(name, keys)}")
    return view.with_look("sort_rows_by", name)


def _name_at(view: View, shown: Any, by: str | int) -> Any:
    name = by if isinstance(by, str) else item(shown.columns, by)
    return f"{name} (data)" if isinstance(by, int) and name in _OWN_ORDERS else name


def _order(view: View) -> RowOrder:
    by, descending = (
        _sort_keys(view)[_sorted_by(view)],
        view.looks.get("sort_rows_descending", False),
    )
    if isinstance(by, int):
        return RowOrder(view.whole.source.columns[by], True, descending)
    return RowOrder(_OWN_ORDERS[by], False, descending)


def _why_no_filter(view: View, name: Any) -> str | None:
    if name == "suspects":
        return why_no_suspects(view.whole)
    if name == "reviewed":
        return view.whole.source.why_not_row_by_row
    if name == "flipped" and view.pinned_threshold is None:
        return "Rows flip from a pinned threshold. Set pinned_threshold first."
    if name in ("fixed", "broke") and view.is_apart:
        return "The two models are on different rows, so none is fixed or broken."
    if name in ("fixed", "broke") and view.compare_to is None:
        return "No other model is chosen to compare with. Set compare_to first."
    return None


def _filter(view: View) -> str | None:
    name = view.looks.get("row_filter")
    return None if _why_no_filter(view, name) else name


def _set_filter(view: View, name: Any) -> View:
    view = choice("row_filter", _FILTERS).write(view, name)
    if why := _why_no_filter(view, name):
        raise ValueError(why)
    return view


def _listed(view: View) -> tuple[RowQuery, RowOrder]:
    """The rows that the tab lists, and their order."""
    query, name = view.selection, _filter(view)
    if query.actual is None and view.whole.focus is not None:
        background = [len(view.whole.classes)] * view.whole.unit.has_background
        query = replace(query, actual=[*view.whole.focus, *background])
    if name in ("suspects", "reviewed"):
        return (suspects_in if name == "suspects" else reviewed_in)(view, query, _order(view))
    if name == "flipped":
        query = replace(query, flipped_from=view.pinned and view.pinned.policy)
    elif name:
        query = comparison_of(view)._query(name, query)
    return query, _order(view)


def selected_rows(view: View) -> pd.DataFrame:
    evaluation, (query, order) = view.evaluation, _listed(view)
    if view.selection.actual is None and _filter(view) is None:
        query = replace(query, actual=[])
    return rows_frame(evaluation, evaluation.source.rows(evaluation.cut, query, order))


def _rows(view: View, page: int, size: int, stamp: int = 0) -> Json:
    """`stamp` is that of the corrections, so that the question is another after each.

    The page -1 is the first that has a row yet to be reviewed.
    """
    size = _IN_GALLERY if view.images else min(max(1, int(size)), _MOST_IN_PAGE)
    is_correcting = view.looks.get("correct_labels") or _filter(view) in ("suspects", "reviewed")
    listed = _listed(view)
    page = first_unreviewed(view, *listed) // size if page < 0 else int(page)
    return _page(view, *listed, page * size, size, is_correcting)


def examples(view: View, count: int) -> list[Json]:
    """Saved answers with the most confidently wrong rows of each cell."""
    table = view.evaluation.table
    fullest = (-table.counts[:, 0]).argsort(kind="stable")[: np.count_nonzero(table.counts)]
    cells = np.column_stack([table.actual, table.predicted])[fullest].tolist()
    # Errors first, since a limit should not spend itself on the diagonal.
    cells.sort(key=lambda cell: cell[0] == cell[1])
    return [
        {
            "ask": "rows",
            "settings": {**here(view), "selected_cell": cell},
            "answer": _page(view, RowQuery(cell[:1], cell[1:]), RowOrder(), 0, count),
        }
        for cell in cells[:_MOST_EXAMPLE_CELLS]
    ]


def _page(
    view: View, query: RowQuery, order: RowOrder, start: int, size: int, is_correcting: bool = False
) -> Json:
    evaluation = view.evaluation
    total, rows = evaluation.source.page(evaluation.cut, query, order, start, start + size)
    if is_correcting and 0 < total <= start:
        # Corrections have emptied the last page.
        return _page(view, query, order, (total - 1) // size * size, size, is_correcting)
    draw = rows.details and rows.details.draw
    data = (
        [] if rows.data is None else [own for _, own in rows.data.iloc[:, :_MOST_COLUMNS].items()]
    )
    return {
        **for_review(view, rows, query, order, is_correcting),
        "total": total,
        "start": start,
        "size": size,
        "index": _texts(rows.index),
        "actual": rows.actual.tolist(),
        "predicted": rows.predicted.tolist(),
        "before": _before(view, rows),
        "answers": None if rows.answers is None else _texts(rows.answers),
        "scores": None
        if rows.scores is None
        else [_score(each, evaluation) for each in rows.scores],
        "weights": None if rows.weights is None else _texts(rows.weights),
        "data": [_texts(_shortened(own)) for own in data],
        "details": rows.details and details_payload(rows.details),
        "images": None
        if view.images is None or rows.positions is None
        else [
            _picture(view.images, position, draw and partial(draw, row))
            for row, position in enumerate(rows.positions.tolist())
        ],
    }


def _before(view: View, rows: Rows) -> list[int] | None:
    """What the other model predicts, or this one at the pin."""
    earlier = view.pinned or (None if view.is_apart else view.rival)
    if earlier is None or rows.places is None:
        return None
    return earlier.source.predicted(earlier.cut)[rows.places].tolist()


def _texts(column: Any) -> list[str]:
    # As an array, a narrow float keeps its type, and so its own shortest digits.
    return list(map(_cell, np.asarray(column) if column.dtype in ("f2", "f4") else column))


def _shortened(column: pd.Series) -> pd.Series:
    """Small numbers that were worked out, and so use every digit, get the room of six."""
    if column.dtype != np.float64:
        return column
    return column.map(
        lambda value: (
            float(f"{value:.6g}")
            if abs(value) < 1000 and float(f"{value:.13g}") != value
            else value
        )
    )


def _score(score: Any, evaluation: Evaluation) -> str:
    """Short, but never rounded onto or past the threshold, nor to a 1 that it is not."""
    if score != score:
        return ""
    assert evaluation.policy is not None
    marks = as_compared([*evaluation.policy.levels, 1], evaluation.scoring.precision)
    for digits in range(4, 17):
        short = f"{score:.{digits}g}"
        rounded = as_compared(float(short), evaluation.scoring.precision)
        if np.array_equal([rounded > marks, rounded < marks], [score > marks, score < marks]):
            return short if "e+" not in short else _cell(score)
    return str(score)


def _cell(value: Any) -> str:
    if (
        value is None
        or (np.isscalar(value) and pd.isna(value))
        or value is pd.NA
        or value is pd.NaT
    ):
        return ""
    if isinstance(value, float | np.floating):
        # Large whole numbers are often ids.
        number = float(value)
        return f"{number:.0f}" if abs(number) < 1e18 and number.is_integer() else str(value)
    return text(value, 5000)


def _picture(images: Images, position: int, draw: Any) -> Json:
    try:
        return {"url": images.data_url(position, draw)}
    except Exception as error:  # The user's own loader may raise anything.
        # The name alone, since a message may hold a path and pages can be exported.
        return {"error": type(error).__name__}


def _scene(view: View) -> Json:
    source = view.evaluation.source
    own = {*source.given.names, *(source.scoring.names if source.scoring else ())}
    return {
        "hasRows": source.has_rows,
        "columns": [text(name, 200) for name in source.columns],
        "repeatedColumns": [at for at, name in enumerate(source.columns) if name in own],
    }


FEATURE = Feature(
    {
        "sort_rows_by": Setting(
            _sorted_by, _sort_by, Wire(lambda view, name: _sort_keys(view)[name], _name_at)
        ),
        "row_filter": Setting(_filter, _set_filter),
        "sort_rows_descending": choice("sort_rows_descending", (False, True)),
    },
    scene=_scene,
    answers={"rows": _rows},
)
