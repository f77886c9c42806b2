"""Containers. To accept another array type, teach `as_array` about it."""

import re
import sys
from collections.abc import Iterable, KeysView, Mapping, Set
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from .._core.chunks import Array
from .._core.messages import quoted
from .arrow_types import as_plain_arrow, is_dictionary


def is_sparse(values: Any) -> bool:
    sparse = sys.modules.get("scipy.sparse")
    return sparse is not None and sparse.issparse(values)


def as_foreign(values: Any) -> nw.Series[Any] | nw.DataFrame[Any] | None:
    """A Polars or Arrow column or table in Narwhals' terms, else None."""
    if isinstance(values, np.ndarray | list | tuple | pd.Series | pd.DataFrame | None):
        return None
    wrapped = nw.from_native(as_plain_arrow(values), allow_series=True, pass_through=True)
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
        return np.asarray(tensor.float() if _is_narrow_float(str(tensor.dtype)) else tensor)
    if is_sparse(values):
        return values.toarray()
    if isinstance(values, pd.Series | pd.DataFrame | pd.api.extensions.ExtensionArray):
        return _from_pandas(values)
    if (foreign := as_foreign(values)) is not None:
        return _from_foreign(foreign)
    if hasattr(values, "__array__"):
        array = np.asarray(values)
        if array.ndim:
            return _widened(array)
    elif isinstance(values, KeysView) or (
        isinstance(values, Iterable) and not isinstance(values, str | bytes | Set | Mapping)
    ):
        return _from_items(values if isinstance(values, list | tuple) else list(values), name)
    raise TypeError(
        f"{name} needs one value per row, as a list, array or Series, but it is "
        f"{type(values).__name__} {quoted(values)}. For column names, use from_frame."
    )


def _is_narrow_float(type_name: str) -> bool:
    """NumPy has no such types of its own, and float32 holds each of their values."""
    return "bfloat16" in type_name or "float8_" in type_name


def _widened(array: Array) -> Array:
    return array.astype(np.float32) if _is_narrow_float(array.dtype.type.__name__) else array


def _from_items(items: Any, name: str) -> Array:
    first = items[0] if items else None
    if hasattr(first, "detach"):
        items = [as_array(item, name)[()] for item in items]
    elif hasattr(first, "as_py"):
        items = [item.as_py() for item in items]
    elif hasattr(first, "__dlpack__") and not isinstance(first, np.ndarray):
        items = [_widened(np.asarray(item))[()] for item in items]
    # As objects, since NumPy would turn [1, "1"] and ["a", nan] into text.
    return np.fromiter(items, object, len(items))


def _from_foreign(foreign: nw.Series[Any] | nw.DataFrame[Any]) -> Array:
    native = foreign.to_native()
    # PyArrow's own conversion of a dictionary gives a missing row some entry's value.
    if is_dictionary(native):
        return native.cast(native.type.value_type).to_numpy()
    if foreign.implementation.is_pyarrow() and isinstance(foreign, nw.DataFrame):
        return np.column_stack([as_array(column, "") for column in native.columns])
    return foreign.to_numpy()


def _from_pandas(values: Any) -> Array:
    if isinstance(values, pd.Series) and hasattr(_arrow_type(values), "value_type"):
        return as_array(values.array.__arrow_array__(), "")
    dtypes = set(values.dtypes) if isinstance(values, pd.DataFrame) else {values.dtype}
    plain = [getattr(dtype, "numpy_dtype", dtype) for dtype in dtypes]
    if all(isinstance(dtype, np.dtype) and dtype.kind == "f" for dtype in plain):
        # Nullable floats keep their width, which decides how they compare with a threshold.
        nullable = {} if set(plain) == dtypes else {"na_value": np.nan}
        return values.to_numpy(dtype=np.result_type(*plain) if plain else float, **nullable)
    return values.to_numpy()


def _arrow_type(column: pd.Series) -> Any:
    return getattr(column.dtype, "pyarrow_dtype", None)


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
    array = stacked(_with_full_vectors(as_array(values, name)), name)
    if array.dtype.kind in "biuf":
        return array
    if array.dtype.kind not in "OUST":
        raise TypeError(f"{name} must hold real numbers, but it holds {array.dtype}.")
    flat = array.astype(object, copy=False).ravel()
    types = set(map(type, flat))
    if any(issubclass(kind, str | bytes) for kind in types):
        raise TypeError(text_for_numbers(flat, name))
    if types <= {float, int, bool}:
        return array.astype(np.float64)
    # A list of float32 scalars compares as the float32 array would.
    narrow = types - {type(None), type(pd.NA)}
    dtype = narrow.pop() if narrow in ({np.float32}, {np.float16}) else np.float64
    try:
        return np.where(pd.isna(array), np.nan, array).astype(dtype)
    except (TypeError, ValueError) as error:
        raise TypeError(f"{name} must hold real numbers: {error}.") from None


def _with_full_vectors(array: Array) -> Array:
    """A column of vectors in which a missing one is all NaN. Any other array as it is."""
    if array.dtype != object or array.shape[1:] not in ((), (1,)):
        return array
    rows = array.ravel()
    first: Any = next((row for row in rows if pd.isna(row) is not True), None)
    if not is_collection(first) and not hasattr(first, "toArray"):
        return array
    # Spark ML's vectors stay its own objects in pandas.
    vectors = [row.toArray() if hasattr(row, "toArray") else row for row in rows]
    gap = np.full(len(first), np.nan, np.float16)
    for place in np.flatnonzero(pd.isna(rows)):
        vectors[place] = gap
    return np.fromiter(vectors, object, len(vectors))


def text_for_numbers(values: Iterable[Any], name: str) -> str:
    text = pd.Series([value for value in values if isinstance(value, str | bytes)], dtype=object)
    unreadable = text[pd.to_numeric(text, errors="coerce").isna()]
    example = (unreadable if len(unreadable) else text).iloc[0]
    advice = _advice(text[:10_000])
    return f"{name} must hold numbers, but it holds text such as {quoted(example)}. {advice}."


def _advice(text: pd.Series) -> str:
    with_comma = [cell for cell in map(str, text) if re.fullmatch(r"[-+ .\d]*,[-+,.eE\d ]+", cell)]
    if not with_comma:
        return "Convert it first, as with pandas.to_numeric"
    as_decimal = 'read the file with decimal="," (Polars: decimal_comma=True)'
    if not all(re.fullmatch(r" *-?[1-9]\d{0,2}(,\d{3})+(\.\d+)? *", cell) for cell in with_comma):
        return f"If that is a decimal comma, {as_decimal}"
    return (
        'If the comma marks thousands, read the file with thousands="," (Polars: remove it with '
        f"str.replace_all). If it is a decimal comma, {as_decimal}"
    )


def as_number_column(values: Any, name: str) -> Array:
    array = as_numbers(values, name)
    if array.shape[1:] not in ((), (1,)):
        raise ValueError(f"{name} needs one number per row, but its shape is {array.shape}.")
    return array.reshape(len(array))
