"""One page of rows, as text."""

from typing import Any

import numpy as np
import pandas as pd

from .._inputs.images import Images
from .._inputs.scores import as_compared
from .._model.evaluation import Evaluation
from .._sources.source import CONFIDENTLY_WRONG, NEAREST, RowOrder, RowQuery
from .packing import Json, text

PAGE_ROWS, GALLERY_ROWS = 10, 24
# A table of 784 pixels is not read column by column.
MOST_COLUMNS = 60
_OWN_ORDERS = {"wrong": CONFIDENTLY_WRONG, "nearest": NEAREST}


def read_order(evaluation: Evaluation, by: str | int, descending: bool) -> RowOrder:
    """From the name of an own order or column, or the place of a column of the data."""
    if isinstance(by, int):
        return RowOrder(evaluation.source.columns[by], True, descending)
    return RowOrder(_OWN_ORDERS.get(by, by), False, descending)


def page_payload(
    evaluation: Evaluation,
    query: RowQuery,
    order: RowOrder,
    start: int,
    size: int,
    images: Images | None,
) -> Json:
    total, rows = evaluation.source.page(evaluation.cut, query, order, start, start + size)
    data = None if rows.data is None else rows.data.iloc[:, :MOST_COLUMNS]
    return {
        "total": total,
        "start": start,
        "size": size,
        "index": [_cell(value) for value in rows.index],
        "actual": rows.actual.tolist(),
        "predicted": rows.predicted.tolist(),
        "scores": None
        if rows.scores is None
        else [_score(each, evaluation) for each in rows.scores],
        "answers": None if rows.answers is None else [_cell(each) for each in rows.answers],
        "weights": None if rows.weights is None else [_cell(weight) for weight in rows.weights],
        "data": []
        if data is None
        else [[_cell(value) for value in column] for _, column in data.items()],
        "images": None
        if images is None or rows.positions is None
        else [_picture(images, position) for position in rows.positions.tolist()],
    }


def _score(score: Any, evaluation: Evaluation) -> str:
    """Short, but never rounded onto or past the threshold, nor to a 1 that it is not."""
    if score != score:
        return ""
    marks = as_compared([evaluation.threshold, 1], evaluation.scoring.precision)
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
        number = float(value)
        # Large whole numbers are often ids, and need every digit.
        return f"{number:.0f}" if abs(number) < 1e18 and number.is_integer() else f"{number:.7g}"
    return text(value, 5000)


def _picture(images: Images, position: int) -> Json:
    try:
        return {"url": images.data_url(position)}
    except Exception as error:  # The user's own loader may raise anything.
        # The name alone, since a message may hold a path and pages can be exported.
        return {"error": type(error).__name__}
