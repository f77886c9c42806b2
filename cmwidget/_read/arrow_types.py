"""Arrow's other ways to store a plain column."""

import sys
from typing import Any

import numpy as np

from .._core.chunks import Array, recode


def is_dictionary(column: Any) -> bool:
    return hasattr(getattr(column, "type", None), "index_type")


def as_plain_arrow(values: Any) -> Any:
    """An Arrow column or table in the forms that Narwhals knows. Anything else as it is."""
    arrow = sys.modules.get("pyarrow")
    if arrow and isinstance(values, arrow.Array):
        return _decoded(arrow.chunked_array([values]))
    if arrow and isinstance(values, arrow.ChunkedArray):
        return _decoded(values)
    if arrow and isinstance(values, arrow.RecordBatch | arrow.Table):
        return arrow.table(list(map(as_plain_arrow, values.columns)), names=values.schema.names)
    return values


def _decoded(column: Any) -> Any:
    if hasattr(column.type, "run_end_type"):
        from pyarrow.compute import run_end_decode

        return run_end_decode(column)
    is_unordered = is_dictionary(column) and not column.type.ordered
    if is_unordered and any(chunk.dictionary.null_count for chunk in column.chunks):
        # PyArrow cannot take rows from several such chunks.
        return column.cast(column.type.value_type)
    is_byte_boolean = getattr(column.type, "extension_name", None) == "arrow.bool8"
    return column.cast("int8").cast("bool") if is_byte_boolean else column


def dictionary_parts(column: Any) -> tuple[list[Any], Array]:
    """The entries and then None, and each row's place among them.

    Each chunk has a dictionary of its own, in which an entry may repeat or be null.
    """
    dictionaries = [chunk.dictionary for chunk in column.chunks]
    joined = sys.modules["pyarrow"].chunked_array(dictionaries, column.type.value_type)
    coded = joined.dictionary_encode().combine_chunks()
    entries = coded.dictionary.to_pylist()
    new_places = _places(coded, len(entries))
    own_places = np.split(new_places, np.cumsum(list(map(len, dictionaries)), dtype=int))
    parts = [
        recode(_places(chunk, len(own)), np.append(own, len(entries)))
        for chunk, own in zip(column.chunks, own_places, strict=False)
    ]
    return [*entries, None], np.concatenate([np.empty(0, np.uint8), *parts])


def _places(coded: Any, missing: int) -> Array:
    places = coded.indices
    return np.asarray(places.cast("int64").fill_null(missing) if places.null_count else places)
