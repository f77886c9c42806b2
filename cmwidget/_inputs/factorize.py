"""A column of values as small integer codes, by the fastest route for its type."""

import itertools
from array import array as c_array
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any, final

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from .._chunks import Array, code_dtype, fill, over_chunks, recode
from .arrays import as_array, as_foreign, column_names, stacked

MAX_CLASSES = 100_000


@final
@dataclass(frozen=True)
class Factor:
    """`values[codes[row]]` is a row's value, and `len(values)` is the code for a missing one."""

    codes: Array
    values: list[Any]
    # Set where the container lists its values itself, whether or not rows hold them.
    declared: bool = False
    ordered: bool = False

    def seen(self) -> Array:
        """Which of the values some row holds."""
        return _seen(self.codes, len(self.values))

    def keeping(self, keep: Array) -> "Factor":
        """The factor with only the marked values. Rows that held the others become missing."""
        if keep.all():
            return self
        new_code = np.where(np.append(keep, False), np.cumsum(np.append(keep, 0)) - 1, keep.sum())
        values = [value for value, kept in zip(self.values, keep, strict=True) if kept]
        return replace(self, codes=recode(self.codes, new_code), values=values)

    def take(self, rows: Array) -> "Factor":
        taken = replace(self, codes=self.codes[rows])
        return taken if self.declared else taken.keeping(taken.seen())


def plain_label(value: Any) -> Any:
    """A label as a plain Python value. Whole floats are integers that met a missing value."""
    if isinstance(value, np.datetime64):
        return pd.Timestamp(value)
    if isinstance(value, np.generic) or (hasattr(value, "item") and not np.ndim(value)):
        value = value.item()
    return int(value) if isinstance(value, float) and value.is_integer() else value


def factorize(column: Any, name: str, most: int | None = MAX_CLASSES) -> Factor:
    """Codes for a column, in memory of their own. More than `most` values are refused."""
    factor = _factorize(_single_column(column), name, most)
    _check_count(len(factor.values), name, most)
    if set(map(type, factor.values)) in ({int}, {str}):
        return factor
    return replace(factor, values=[plain_label(value) for value in factor.values])


def _single_column(column: Any) -> Any:
    names = column_names(column)
    if names is None or len(names) != 1:
        return column
    table = as_foreign(column)
    return column.iloc[:, 0] if table is None else table[names[0]]


def _check_count(count: int, name: str, most: int | None) -> None:
    if most is not None and count > most:
        raise ValueError(
            f"{name} holds more than {most:,} different values, which is the limit. "
            "Are these ids or scores? Pass class labels here, and scores as y_score."
        )


def _factorize(column: Any, name: str, most: int | None) -> Factor:
    if isinstance(column, pd.Series | pd.Index) and not isinstance(column.dtype, np.dtype):
        column = column.array
    if isinstance(column, pd.Categorical):
        values = column.categories.tolist()
        # `astype("category")` sorts its categories, which says nothing about their order.
        ordered = column.ordered or not column.categories.is_monotonic_increasing
        return Factor(_missing_last(column.codes, len(values)), values, True, bool(ordered))
    if isinstance(column, pd.api.extensions.ExtensionArray):
        if hasattr(getattr(column.dtype, "pyarrow_dtype", None), "value_type"):
            return _factorize(column.__arrow_array__(), name, most)
        return _by_hashing(column, name, most)
    series = as_foreign(column)
    if isinstance(series, nw.Series) and not series.dtype.is_nested():
        if series.dtype.is_float() or (series.dtype.is_integer() and not series.null_count()):
            return _from_array(series.to_numpy(), name, most)
        return _from_series(series, name, most)
    if isinstance(column, list) and column and isinstance(column[0], str | int):
        return _by_dictionary(column, name, most)
    array = stacked(as_array(column, name), name)
    if array.shape[1:] not in ((), (1,)):
        raise ValueError(
            f"{name} needs one label per row, but its shape is {array.shape}. Flatten it, "
            "or pass a matrix of scores as y_score."
        )
    return _from_array(array.reshape(len(array)), name, most)


def _from_array(array: Array, name: str, most: int | None) -> Factor:
    kind = array.dtype.kind
    if len(array) and kind in "biuf" and (factor := _by_offset(array)):
        return factor
    if len(array) and kind in "US" and (factor := _by_fingerprint(array, name, most)):
        return factor
    if kind in "USTO":
        return _by_dictionary(array.tolist(), name, most)
    return _by_hashing(array.astype(np.float32) if array.dtype == np.float16 else array, name, most)


def _by_offset(array: Array) -> Factor | None:
    """Whole numbers in a short range are their own codes, less the smallest."""
    if array.dtype == np.float16:
        return None
    numbers = array.view(np.uint8) if array.dtype == bool else array
    # A sample usually spans the range, and then the column is read only once.
    low, high = _extent(numbers[:: max(1, len(array) // 4096)])
    for _ in range(2):
        if not abs(low) < 2**31 or not high - low < min(2**16, 8 * len(array)):
            return None
        values: list[Any] = list(range(int(low), int(high) + 1))
        codes, low, high = _offsets(numbers, values)
        if values[0] <= low and high <= values[-1]:
            labels = list(map(bool, values)) if array.dtype == bool else values
            factor = Factor(codes, labels)
            return factor.keeping(factor.seen())
    return None


def _extent(numbers: Array) -> tuple[float, float]:
    """The lowest and the highest, or NaN unless all are whole."""
    if numbers.dtype.kind == "f" and not (np.rint(numbers) == numbers).all():
        return np.nan, np.nan
    return float(numbers.min()), float(numbers.max())


def _offsets(numbers: Array, values: list[int]) -> tuple[Array, float, float]:
    """Codes that are right if the numbers lie among `values`, and where they really lie."""
    codes = np.empty(len(numbers), code_dtype(len(values)))

    def narrow(rows: slice) -> tuple[float, float]:
        part = numbers[rows]
        with np.errstate(invalid="ignore"):
            codes[rows] = part.astype(np.int64, copy=False) - values[0] if values[0] else part
        return _extent(part)

    extents = over_chunks(narrow, len(numbers))
    return codes, float(np.min(extents)), float(np.max(extents))


def _seen(codes: Array, count: int) -> Array:
    # A sample usually shows every value, which spares the full pass.
    sample = codes[:: max(1, len(codes) // (20 * count + 2000))]
    seen = np.bincount(sample, minlength=count + 1)[:count] > 0
    if len(sample) == len(codes) or seen.all():
        return seen
    if (~seen).sum() <= 8:
        for code in np.flatnonzero(~seen).tolist():
            seen[code] = (codes == code).any()
        return seen
    tallies = over_chunks(lambda rows: np.bincount(codes[rows], minlength=count + 1), len(codes))
    return np.sum(tallies, axis=0)[:count] > 0


def _by_fingerprint(array: Array, name: str, most: int | None) -> Factor | None:
    """Fixed-width text, hashed as words of memory. None if two texts collide."""
    word = next(size for size in (8, 4, 2, 1) if array.itemsize % size == 0)
    words = np.ascontiguousarray(array).view(f"u{word}").reshape(len(array), -1)
    width = words.shape[1]
    mixers = np.random.default_rng(0).integers(1 << 63, size=width, dtype=np.uint64) * 2 + 1
    prints = fill(lambda rows: words[rows] @ mixers, len(array), np.uint64, width)
    factor = _by_hashing(prints, name, most)
    example = np.empty(len(factor.values), np.intp)
    example[factor.codes] = np.arange(len(array))
    known = words[example]
    agree = over_chunks(
        lambda rows: np.array_equal(known.take(factor.codes[rows], axis=0), words[rows]),
        len(array),
        width,
    )
    return Factor(factor.codes, array[example].tolist()) if all(agree) else None


def _by_dictionary(items: list[Any], name: str, most: int | None) -> Factor:
    """Python objects, by Python's own equality. pandas 2 would cut text short at a NUL."""
    places: dict[Any, int] = defaultdict(itertools.count().__next__)
    try:
        if most is not None and len(items) > 10 * most:
            _check_count(pd.notna(np.fromiter(set(items[: 2 * most]), object)).sum(), name, most)
        codes = np.asarray(c_array("I", list(map(places.__getitem__, items))))
    except TypeError as error:
        raise TypeError(f"{name} needs one label per row, but it holds an {error}.") from None
    values = np.fromiter(places, object, len(places))
    return Factor(codes.astype(code_dtype(len(values))), values.tolist()).keeping(pd.notna(values))


def _by_hashing(column: Any, name: str, most: int | None) -> Factor:
    if most is not None and len(column) > 10 * most:
        _check_count(len(pd.unique(column[: 2 * most])), name, most)
    codes, values = pd.factorize(column, **_small_table(column))
    _check_count(len(values), name, most)
    dated = getattr(values.dtype, "kind", "") in "Mm"
    return Factor(_missing_last(codes, len(values)), list(values) if dated else values.tolist())


def _small_table(column: Any) -> dict[str, int]:
    # Unless told, pandas sizes its hash table for all rows, which falls out of the cache.
    return {"size_hint": 256} if isinstance(column, np.ndarray) else {}


def _missing_last(codes: Array, count: int) -> Array:
    """Turn pandas' -1 for a missing value into `count`."""
    narrow = codes.astype(code_dtype(count))
    return np.minimum(narrow, count, out=narrow)


def _from_series(series: nw.Series[Any], name: str, most: int | None) -> Factor:
    native = series.to_native()
    if series.dtype == nw.Enum:
        values = series.cat.get_categories().to_list()
        return Factor(_physical(native, len(values)), values, declared=True, ordered=True)
    if series.implementation.is_polars() and series.dtype in (nw.String, nw.Categorical):
        return _by_enum(series.cast(nw.String), name, most)
    if not series.implementation.is_pyarrow():
        return _by_dictionary(series.to_list(), name, most)
    if not hasattr(native.type, "value_type"):
        return _by_hashing(pd.arrays.ArrowExtensionArray(native), name, most)
    categorical = native.to_pandas().array
    factor = _factorize(categorical, name, most)
    # An unordered dictionary lists its values as they came.
    return (
        factor
        if categorical.ordered
        else Factor(factor.codes, factor.values).keeping(factor.seen())
    )


def _by_enum(text: nw.Series[Any], name: str, most: int | None) -> Factor:
    """Polars has no factorize, but a cast to the values that a sample shows comes to the same."""
    native = text.to_native()
    values: list[str] = []
    unknown = text.gather_every(max(1, len(text) // 20_000))
    while True:
        found = unknown.unique().drop_nulls()
        _check_count(len(values) + len(found), name, most)
        values += found.to_list()
        coded = native.cast(nw.get_native_namespace(text).Enum(values), strict=False)
        if coded.null_count() == text.null_count():
            return Factor(_physical(coded, len(values)), values)
        unknown = nw.from_native(native.filter(coded.is_null()), series_only=True)


def _physical(enum: Any, count: int) -> Array:
    return enum.to_physical().cast(int).fill_null(count).to_numpy().astype(code_dtype(count))
