"""Labels given as a matrix of 0 and 1, or as a list for each row."""

from collections.abc import Set
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from .._core.chunks import Array, code_dtype
from .arrays import as_array, as_foreign, column_names, is_collection, is_sparse, stacked
from .classes import label_list
from .codes import Factor, plain_label
from .score_columns import are_default_names

_FLAT = ("category", "str", "string")


def has_columns(values: Any) -> bool:
    """Whether a row holds several values, judged without reading the rows."""
    shape: tuple[int, ...] = getattr(values, "shape", ())
    if len(shape) > 1:
        return len(shape) == 2 and shape[1] > 1
    foreign = as_foreign(values)
    if isinstance(foreign, nw.Series):
        return foreign.dtype.is_nested()
    if not isinstance(values, list | tuple | np.ndarray | pd.Series):
        return False
    if getattr(values, "ndim", 1) == 0 or not len(values):
        return False
    # Only objects can be collections, and going through a categorical copies it.
    if not isinstance(values, list | tuple) and (
        values.dtype.kind != "O" or values.dtype.name in _FLAT
    ):
        return False
    if not is_collection(next((row for row in values if not _is_missing(row)), None)):
        return False
    # [[0], [1]] is a plain column of labels.
    return any(not is_collection(row) or isinstance(row, Set) or len(row) != 1 for row in values)


def _is_missing(row: Any) -> bool:
    return row is None or row is pd.NA or (isinstance(row, float) and row != row)


def as_indicator(values: Any, name: str) -> Any:
    """A dense or sparse matrix of 0 and 1, or None if the values are anything else."""
    if is_sparse(values):
        matrix = values.tocsr()
        return matrix if np.isin(matrix.data, (0, 1)).all() else None
    array = as_array(values, name)
    if array.ndim == 1:
        if len({len(row) if is_collection(row) else -1 for row in array}) > 1:
            return None
        array = stacked(array, name)
    if array.ndim != 2:
        return None
    if array.dtype == bool:
        return array
    if array.dtype == object and pd.isna(array).any():
        return None
    ones = array == 1
    return ones if (ones | (array == 0)).all() else None


def is_one_hot(indicator: Any) -> bool:
    return bool((np.asarray(indicator.sum(axis=1)) == 1).all())


def indicator_names(values: Any) -> list[Any] | None:
    names = column_names(values)
    return None if names is None or are_default_names(names) else list(map(plain_label, names))


def from_one_hot(values: Any, name: str, score_labels: Any) -> Factor | None:
    """The class of each row of a one-hot matrix. None if the values are not one."""
    indicator = as_indicator(values, name) if has_columns(values) else None
    if indicator is None or not is_one_hot(indicator):
        return None
    width = indicator.shape[1]
    told = None if score_labels is None else label_list(score_labels, "score_labels")
    classes = indicator_names(values) or (told if told and len(told) == width else None)
    codes: Array = np.asarray(indicator.argmax(axis=1)).ravel().astype(code_dtype(width))
    named = classes is not None
    return Factor(codes, classes or list(range(width)), declared=True, ordered=named)
