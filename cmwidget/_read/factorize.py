"""A column of values as small integer codes, by the fastest route for its type."""

import itertools
from array import array as c_array
from collections import defaultdict
from dataclasses import replace
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from .._core.chunks import Array, code_dtype, recode
from .arrays import as_array, as_foreign, column_names, stacked
from .arrow_types import dictionary_parts, is_dictionary
from .codes import MAX_CLASSES, Factor, check_count, check_head, plain_label
from .offsets import by_offset
from .repeats import by_repeats

# pandas 2 cuts text short at a NUL, and would make one class of these two.
_PANDAS_HASHES_TEXT_WHOLE = len(pd.unique(np.array(["\0a", "\0b"], object))) == 2


def factorize(column: Any, name: str, most: int | None = MAX_CLASSES) -> Factor:
    """Codes for a column, in memory of their own. More than `most` values are refused."""
    factor = _factorize(_single_column(column), name, most)
    check_count(len(factor.values), name, most)
    if set(map(type, factor.values)) in ({int}, {str}):
        return factor
    return replace(factor, values=[plain_label(value) for value in factor.values])


def _single_column(column: Any) -> Any:
    names = column_names(column)
    if names is None or len(names) != 1:
        return column
    table = as_foreign(column)
    return column.iloc[:, 0] if table is None else table[names[0]]


def _factorize(column: Any, name: str, most: int | None) -> Factor:
    if isinstance(column, pd.Series | pd.Index) and not isinstance(column.dtype, np.dtype):
        column = column.array
    if isinstance(column, pd.Categorical):
        values = column.categories.tolist()
        # `astype("category")` sorts its categories, which says nothing about their order.
        ordered = column.ordered or not column.categories.is_monotonic_increasing
        return Factor(_missing_last(column.codes, len(values)), values, True, bool(ordered))
    if isinstance(column, pd.arrays.StringArray):
        return _from_array(np.asarray(column), name, most)
    if isinstance(column, pd.api.extensions.ExtensionArray):
        if column.dtype.kind in "biu" and hasattr(column.dtype, "numpy_dtype"):
            return _with_gaps(
                nw.from_native(pd.Series(column, copy=False), series_only=True), name, most
            )
        if isinstance(column, pd.arrays.ArrowExtensionArray) and _is_read_by_arrow(column):
            return _factorize(column.__arrow_array__(), name, most)
        return _by_hashing(column, name, most)
    series = as_foreign(column)
    if isinstance(series, nw.Series) and not series.dtype.is_nested():
        return _from_series(series, name, most)
    array = stacked(as_array(column, name), name)
    if array.shape[1:] not in ((), (1,)):
        raise ValueError(
            f"{name} needs one label per row, but its shape is {array.shape}. Flatten it, and "
            "any scores with reshape(-1, classes). A matrix of scores goes in y_score. If these "
            "are indicators of labels with a mark for unknown, pass that as ignore_label."
        )
    return _from_array(array.reshape(len(array)), name, most)


def _with_gaps(series: nw.Series[Any], name: str, most: int | None) -> Factor:
    """Integers, booleans or Polars' text, whose missing values NumPy could not hold."""
    if series.null_count():
        present = _with_gaps(series.drop_nulls(), name, most)
        codes = np.full(len(series), len(present.values), code_dtype(len(present.values)))
        codes[~series.is_null().to_numpy()] = present.codes
        return Factor(codes, present.values)
    if series.dtype == nw.String:
        return _from_polars_text(series.to_native(), name, most)
    return _from_array(series.to_numpy(), name, most)


def _from_array(array: Array, name: str, most: int | None) -> Factor:
    if not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder())
    if array.dtype == np.float16:
        array = array.astype(np.float32)
    kind = array.dtype.kind
    if len(array) and kind in "biuf" and (factor := by_offset(array)):
        return factor
    if kind in "OT":
        return _from_objects(array, name, most)
    if kind in "US":
        return by_repeats(array, lambda part: _from_objects(part, name, most))
    if kind not in "iuf" or array.itemsize > 8:
        return _by_hashing(array, name, most)
    return by_repeats(array, lambda part: _by_hashing(part, name, most))


def _from_objects(array: Array, name: str, most: int | None) -> Factor:
    try:
        if array.dtype == object and _PANDAS_HASHES_TEXT_WHOLE:
            return _by_hashing(array, name, most)
        return _by_dictionary(array.tolist(), name, most)
    except TypeError as error:
        raise TypeError(f"{name} needs one label per row, but it holds an {error}.") from None


def _by_dictionary(items: list[Any], name: str, most: int | None) -> Factor:
    """Python objects, by Python's own equality."""
    check_head(
        lambda rows: pd.notna(np.fromiter(set(items[:rows]), object)).sum(), len(items), name, most
    )
    places: dict[Any, int] = defaultdict(itertools.count().__next__)
    codes = np.asarray(c_array("I", list(map(places.__getitem__, items))))
    values = np.fromiter(places, object, len(places))
    return Factor(codes.astype(code_dtype(len(values))), values.tolist()).keeping(pd.notna(values))


def _by_hashing(column: Any, name: str, most: int | None) -> Factor:
    check_head(lambda rows: pd.notna(pd.unique(column[:rows])).sum(), len(column), name, most)
    codes, values = pd.factorize(column, **_small_table(column))
    check_count(len(values), name, most)
    dated = getattr(values.dtype, "kind", "") in "Mm"
    return Factor(_missing_last(codes, len(values)), list(values) if dated else values.tolist())


def _small_table(column: Any) -> dict[str, int]:
    # Unless told, pandas sizes its hash table for all rows, which falls out of the cache.
    return {"size_hint": 4096} if isinstance(column, np.ndarray) else {}


def _missing_last(codes: Array, count: int) -> Array:
    """Turn pandas' -1 for a missing value into `count`."""
    narrow = codes.astype(code_dtype(count))
    return np.minimum(narrow, count, out=narrow)


def _from_series(series: nw.Series[Any], name: str, most: int | None) -> Factor:
    is_wide = series.dtype in (nw.Int128, nw.UInt128)
    if (series.dtype.is_integer() and not is_wide) or series.dtype == nw.Boolean:
        return _with_gaps(series, name, most)
    if series.dtype.is_float():
        return _from_array(series.to_numpy(), name, most)
    native = series.to_native()
    if series.dtype == nw.Enum:
        values = series.cat.get_categories().to_list()
        codes = native.to_physical().cast(int).fill_null(len(values)).to_numpy()
        return Factor(codes.astype(code_dtype(len(values))), values, declared=True, ordered=True)
    if series.implementation.is_polars() and series.dtype == nw.String:
        return _with_gaps(series, name, most)
    if series.implementation.is_polars() and series.dtype == nw.Categorical:
        places = _from_array(native.to_physical().to_numpy(), name, most)
        return Factor(places.codes, series[places.examples()].to_list())
    if not series.implementation.is_pyarrow():
        return _from_objects(np.fromiter(series.to_list(), object), name, most)
    if series.dtype == nw.String and len(series):
        return _from_arrow_text(native, name, most)
    if is_dictionary(native):
        return _from_arrow_dictionary(native, name)
    return _by_hashing(pd.arrays.ArrowExtensionArray(native), name, most)


def _from_polars_text(text: Any, name: str, most: int | None) -> Factor:
    """Polars has no factorize. Its hashes suggest the codes, and every row is checked."""
    hashed = _from_array(text.hash().to_numpy(), name, most)
    values = text.gather(hashed.examples())
    if values.gather(hashed.codes.astype(np.uint32)).equals(text):
        return Factor(hashed.codes, values.to_list())
    return _by_dictionary(text.to_list(), name, most)


def _from_arrow_text(text: Any, name: str, most: int | None) -> Factor:
    check_head(lambda rows: len(text[:rows].unique().drop_null()), len(text), name, most)
    coded = text.dictionary_encode().combine_chunks()
    check_count(len(coded.dictionary), name, most)
    values = coded.dictionary.to_pylist()
    codes = coded.indices.fill_null(len(values)) if coded.null_count else coded.indices
    return Factor(codes.to_numpy().astype(code_dtype(len(values))), values)


def _from_arrow_dictionary(column: Any, name: str) -> Factor:
    entries, places = dictionary_parts(column)
    distinct = _by_dictionary(entries, name, None)
    codes = recode(places, distinct.codes)
    if column.type.ordered:
        return Factor(codes, distinct.values, declared=True, ordered=True)
    # An unordered dictionary lists its values as they came.
    factor = Factor(codes, distinct.values)
    return factor.keeping(factor.seen())


def _is_read_by_arrow(column: Any) -> bool:
    kind = column.__arrow_array__().type
    return hasattr(kind, "value_type") or str(kind) in ("string", "large_string", "string_view")
