"""A table of counts that the user already has."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._chunks import Array
from .._sentinels import ABSTAINED
from .arrays import as_numbers, is_sparse
from .classes import Classes, check_one_type, label_list
from .factor import Factor, plain_label
from .messages import quoted
from .problem import ClassOptions, read_problem
from .score_columns import are_default_names

_MARGIN_NAMES = ("all", "total", "totals", "sum")
_AXIS_NAMES = {
    "actual": ("actual", "true", "truth", "y_true"),
    "predicted": ("predicted", "prediction", "pred", "y_pred"),
}


@dataclass(frozen=True, eq=False)
class CountTable:
    classes: Classes
    actual: Array
    predicted: Array
    counts: Array
    left_out: float
    notices: list[str]


def read_counts(counts: Any, row_axis: str, options: ClassOptions) -> CountTable:
    if row_axis not in _AXIS_NAMES:
        raise ValueError(f'row_axis must be "actual" or "predicted", but it is {quoted(row_axis)}.')
    notices: list[str] = []
    if isinstance(counts, pd.DataFrame) and not _is_unlabelled(counts, options.labels):
        _check_axis_names(counts, row_axis)
        counts = _without_margins(counts, notices)
        counts = _without_lone_margin(_without_lone_margin(counts, 0), 1)
        cells = _cells(counts)
        axes = [_axis(counts.index), _axis(counts.columns)]
        check_one_type({"the index of counts": axes[0].values, "its header": axes[1].values})
    else:
        cells = _cells(counts)
        size = _side(cells[3], options.labels)
        values = size if options.labels is None else label_list(options.labels, "labels")
        axes = [Factor(np.arange(len(size)), list(values), declared=True)] * 2
    places = [cells[0], cells[1]]
    if row_axis == "predicted":
        axes.reverse()
        places.reverse()
    problem = read_problem(axes[0], axes[1], None, options)
    actual, predicted = (
        problem.classes.recoding(axis.values)[axis.codes[place]]
        for axis, place in zip(axes, places, strict=True)
    )
    has_truth = actual < len(problem.classes)
    if not has_truth.any():
        raise ValueError("counts is all zeros, which leaves nothing to count.")
    amounts = cells[2]
    return CountTable(
        problem.classes,
        actual[has_truth],
        predicted[has_truth],
        amounts[has_truth],
        float(amounts[~has_truth].sum()),
        notices + problem.notices,
    )


def _is_unlabelled(frame: pd.DataFrame, labels: Any) -> bool:
    """Axes of 0, 1, 2 are the classes, unless `labels` gives the classes other values."""
    if labels is None or set(label_list(labels, "labels")) <= set(frame.index):
        return False
    axes = (frame.index, frame.columns)
    return all(axis.name is None and are_default_names(list(axis)) for axis in axes)


def _check_axis_names(frame: pd.DataFrame, row_axis: str) -> None:
    other = "predicted" if row_axis == "actual" else "actual"
    if str(frame.index.name).casefold() in _AXIS_NAMES[other]:
        raise ValueError(
            f"The rows of counts are named {frame.index.name!r}, but row_axis is {row_axis!r}. "
            f"Pass row_axis={other!r}, or rename the axis."
        )


def _without_margins(frame: pd.DataFrame, notices: list[str]) -> pd.DataFrame:
    if min(frame.shape) < 2 or frame.index[-1] != frame.columns[-1]:
        return frame
    name = frame.index[-1]
    values = as_numbers(frame, "counts").astype(float)
    are_sums = np.allclose(values[:-1].sum(axis=0), values[-1], rtol=1e-12) and np.allclose(
        values[:, :-1].sum(axis=1), values[:, -1], rtol=1e-12
    )
    usual = str(name).casefold() in _MARGIN_NAMES
    if not are_sums or not isinstance(name, str) or not (usual or min(frame.shape) > 2):
        return frame
    if not usual:
        notices.append(f"{name!r} holds the sums of the other rows and columns: read as margins.")
    return frame.iloc[:-1, :-1]


def _without_lone_margin(frame: pd.DataFrame, axis: int) -> pd.DataFrame:
    """Totals on one axis only."""
    name = frame.axes[axis][-1]
    if str(name).casefold() not in _MARGIN_NAMES or name in frame.axes[1 - axis]:
        return frame
    values = np.moveaxis(as_numbers(frame, "counts").astype(float), axis, 0)
    if not np.allclose(values[:-1].sum(axis=0), values[-1], rtol=1e-12):
        raise ValueError(
            f"counts has {name!r}, which looks like a margin but holds no sums. Drop it."
        )
    return frame.iloc[:-1] if axis == 0 else frame.iloc[:, :-1]


def _cells(counts: Any) -> tuple[Array, Array, Array, tuple[int, ...]]:
    """The rows, columns and counts of the cells that are not zero, and the table's shape."""
    if isinstance(counts, pd.DataFrame) and hasattr(counts, "sparse"):
        counts = counts.sparse.to_coo()
    table: Any = counts.tocoo() if is_sparse(counts) else as_numbers(counts, "counts")
    if table.ndim != 2:
        raise ValueError(f"counts must be a table, but its shape is {table.shape}.")
    rows, columns = (table.row, table.col) if is_sparse(table) else np.nonzero(table)
    amounts = (table.data if is_sparse(table) else table[rows, columns]).astype(np.float64)
    if len(bad := amounts[~(np.isfinite(amounts) & (amounts >= 0))]):
        raise ValueError(
            f"counts must be finite and not negative, but it holds {bad[0]}. "
            "An empty cell is 0, as from fillna(0)."
        )
    if amounts.sum() >= 2**53:
        raise ValueError("counts add up to more than 2**53, past which they are not exact.")
    return rows, columns, amounts, table.shape


def _side(shape: tuple[int, ...], labels: Any) -> range:
    if shape[0] != shape[1]:
        raise ValueError(
            f"counts has shape {shape}. Pass a square table, or a DataFrame with labelled axes."
        )
    if labels is not None and len(labels) != shape[0]:
        raise ValueError(f"labels has {len(labels)} classes but counts has {shape[0]} rows.")
    return range(shape[0])


def _axis(index: pd.Index) -> Factor:
    if isinstance(index, pd.MultiIndex):
        raise ValueError("counts has several levels on an axis. Pass one label per row and column.")
    is_class = [value is not ABSTAINED and not pd.isna(value) for value in index]
    values = label_list([plain_label(value) for value in index[is_class]], "An axis of counts")
    codes = np.where(is_class, np.cumsum(is_class) - 1, len(values))
    categorical = isinstance(index, pd.CategoricalIndex)
    ordered = categorical and (index.ordered or not index.categories.is_monotonic_increasing)
    return Factor(codes, values, declared=True, ordered=bool(ordered))
