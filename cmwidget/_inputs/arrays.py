"""Containers. To accept another array type, teach `as_array` about it."""

import sys
from collections.abc import Iterable, Mapping, Set
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from .._chunks import Array
from .messages import quoted


def is_sparse(values: Any) -> bool:
    sparse = sys.modules.get("scipy.sparse")
    return sparse is not None and sparse.issparse(values)


def as_foreign(values: Any) -> nw.Series[Any] | nw.DataFrame[Any] | None:
    """A Polars or Arrow column or table in Narwhals' terms, else None."""
    if isinstance(values, np.ndarray | list | tuple | pd.Series | pd.DataFrame):
        return None
    arrow = sys.modules.get("pyarrow")
    if arrow and isinstance(values, arrow.Array):
        values = arrow.chunked_array([values])
    elif arrow and isinstance(values, arrow.RecordBatch):
        values = arrow.table(values)
    wrapped = nw.from_native(values, allow_series=True, pass_through=True)
    return wrapped if isinstance(wrapped, nw.Series | nw.DataFrame) else None


def column_names(values: Any) -> list[Any] | None:
    table = values if isinstance(values, pd.DataFrame) else as_foreign(values)
    return list(table.columns) if isinstance(table, pd.DataFrame | nw.DataFrame) else None


def is_collection(value: Any) -> bool:
    return isinstance(value, list | tuple | Set) or getattr(value, "ndim", 0) > 0


def as_array(values: Any, name: str) -> Array:
    """The values as a NumPy array, which may share the user's memory.

    A column of lists stays a column of lists, since it may be ragged.
    """
    if isinstance(values, np.ma.MaskedArray):
        kind = values.dtype if values.dtype.kind == "f" else object
        return np.ma.filled(values.astype(kind), np.nan)
    if hasattr(values, "detach"):
        tensor = values.detach().cpu()
        # NumPy has no bfloat16, and float32 holds each of its values.
        return np.asarray(tensor.float() if "bfloat16" in str(tensor.dtype) else tensor)
    if is_sparse(values):
        return values.toarray()
    if isinstance(values, pd.Series | pd.DataFrame | pd.api.extensions.ExtensionArray):
        return _from_pandas(values)
    if (foreign := as_foreign(values)) is not None:
        return foreign.to_numpy()
    if hasattr(values, "__array__"):
        array = np.asarray(values)
        if array.ndim:
            return array
    elif isinstance(values, Iterable) and not isinstance(values, str | bytes | Set | Mapping):
        items = values if isinstance(values, list | tuple) else list(values)
        if items and hasattr(items[0], "detach"):
            items = [as_array(item, name)[()] for item in items]
        # As objects, since NumPy would turn [1, "1"] and ["a", nan] into text.
        return np.fromiter(items, object, len(items))
    raise TypeError(
        f"{name} needs one value per row, as a list, array or Series, but it is "
        f"{type(values).__name__} {quoted(values)}. For column names, use from_frame."
    )


def _from_pandas(values: Any) -> Array:
    dtypes = set(values.dtypes) if isinstance(values, pd.DataFrame) else {values.dtype}
    plain = [getattr(dtype, "numpy_dtype", dtype) for dtype in dtypes]
    if all(isinstance(dtype, np.dtype) and dtype.kind == "f" for dtype in plain):
        # Nullable floats keep their width, which decides how they compare with a threshold.
        nullable = {} if set(plain) == dtypes else {"na_value": np.nan}
        return values.to_numpy(dtype=np.result_type(*plain) if plain else float, **nullable)
    return values.to_numpy()


def stacked(array: Array, name: str) -> Array:
    """A column of equally long lists as a matrix. Any other array is returned as it is."""
    if array.dtype != object or array.ndim != 1 or not len(array) or not is_collection(array[0]):
        return array
    try:
        rows = array.tolist()
        matrix = np.array(rows)
        return np.array(rows, object) if matrix.dtype.kind in "US" else matrix
    except ValueError:
        raise ValueError(f"The rows of {name} differ in length; pass a full matrix.") from None


def as_numbers(values: Any, name: str) -> Array:
    """The values as a numeric array, with NaN for those that are missing."""
    array = stacked(as_array(values, name), name)
    if array.dtype.kind in "biuf":
        return array
    if array.dtype.kind not in "OUST":
        raise TypeError(f"{name} must hold real numbers, but it holds {array.dtype}.")
    flat = array.astype(object, copy=False).ravel()
    types = set(map(type, flat))
    if any(issubclass(kind, str | bytes) for kind in types):
        raise TypeError(_text_for_numbers(flat, name))
    if types <= {float, int, bool}:
        return array.astype(np.float64)
    # A list of float32 scalars compares as the float32 array would.
    narrow = types - {type(None), type(pd.NA)}
    dtype = narrow.pop() if narrow in ({np.float32}, {np.float16}) else np.float64
    try:
        return np.where(pd.isna(array), np.nan, array).astype(dtype)
    except (TypeError, ValueError) as error:
        raise TypeError(f"{name} must hold real numbers: {error}.") from None


def _text_for_numbers(values: Array, name: str) -> str:
    text = pd.Series([value for value in values if isinstance(value, str | bytes)], dtype=object)
    unreadable = text[pd.to_numeric(text, errors="coerce").isna()]
    example = (unreadable if len(unreadable) else text).iloc[0]
    advice = (
        'If that is a decimal comma, read the file with decimal="," (Polars: decimal_comma=True)'
        if "," in str(example)
        else "Convert it first, as with pandas.to_numeric"
    )
    return f"{name} must hold numbers, but it holds text such as {quoted(example)}. {advice}."


def as_number_column(values: Any, name: str) -> Array:
    array = as_numbers(values, name)
    if array.shape[1:] not in ((), (1,)):
        raise ValueError(f"{name} needs one number per row, but its shape is {array.shape}.")
    return array.reshape(len(array))
