"""Codes for the text columns of Arrow and Polars, with no Python string for each row."""

import sys
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from .._core.chunks import Array, code_dtype
from .codes import Factor, check_count, check_head
from .repeats import by_repeats


def from_arrow_text(text: Any, name: str, most: int | None) -> Factor:
    check_head(lambda rows: len(text[:rows].unique().drop_null()), len(text), name, most)
    coded = text.dictionary_encode().combine_chunks()
    check_count(len(coded.dictionary), name, most)
    values = coded.dictionary.to_pylist()
    codes = coded.indices.fill_null(len(values)) if coded.null_count else coded.indices
    return Factor(codes.to_numpy().astype(code_dtype(len(values))), values)


def from_polars_text(text: nw.Series[Any], name: str, most: int | None) -> Factor:
    # The way to Polars' memory is through PyArrow, which a Polars user need not have.
    if text.null_count() or not len(text) or not hasattr(sys.modules.get("pyarrow"), "string_view"):
        return _by_enum(text, name, most)
    # Each row has a view of 16 bytes: a short text itself, or where a longer one lies.
    newest = nw.get_native_namespace(text).CompatLevel.newest()
    views = text.to_native().to_arrow(compat_level=newest)
    cells = np.frombuffer(views.buffers()[1], "V16", len(views), 16 * views.offset)
    return by_repeats(cells, lambda rows: _by_enum(text[rows], name, most))


def _by_enum(text: nw.Series[Any], name: str, most: int | None) -> Factor:
    """Polars has no factorize, but a cast to the values that a sample shows comes close."""
    native, enum = text.to_native(), nw.get_native_namespace(text).Enum
    values = native.gather_every(max(1, len(text) // 20_000)).unique().drop_nulls().sort().to_list()
    coded = native.cast(enum(values), strict=False)
    if coded.null_count() == native.null_count():
        return Factor(enum_codes(coded, len(values)), values)
    unknown = (coded.is_null() & native.is_not_null()).arg_true().to_numpy()
    others = native.gather(unknown)
    more = others.unique(maintain_order=True)
    check_count(len(values) + len(more), name, most)
    values += more.to_list()
    codes = enum_codes(coded, len(values))
    codes[unknown] = enum_codes(others.cast(enum(values)), len(values))
    return Factor(codes, values)


def enum_codes(enum: Any, missing: int) -> Array:
    codes = enum.to_physical()
    if codes.null_count():
        codes = nw.from_native(codes, series_only=True).cast(nw.UInt32).fill_null(missing)
    return codes.to_numpy().astype(code_dtype(missing))
