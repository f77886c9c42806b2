"""The images or sentences themselves. They are rows of a kind, with an index, weights and data."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..._core.messages import listed, quoted
from ..alignment import index_of, shared_index
from ..arrays import as_number_column, is_collection
from ..classes import Classes
from ..clusters import with_clusters
from ..predictions import Origin, Predictions
from ..row_data import RowData, read_data
from ..weights import read_weights

_NO_CLASSES = Classes(("",))


@dataclass(frozen=True)
class Beside:
    """The arguments that have a value for each holder, as they were given."""

    data: Any
    weights: Any
    weight_kind: Any
    cluster: Any


def check_count(name: str, length: int, count: int, holder: str) -> None:
    if length != count:
        raise ValueError(
            f"y_true has {count:,} {holder}s but {name} has {length:,}. Pass one for each {holder}."
        )


def check_weight_kind(kind: Any, holder: str) -> None:
    if kind not in (None, "sampling"):
        raise ValueError(
            f"weight_kind is {quoted(kind)}, but the weights of {holder}s are always sampling "
            f"weights: to an interval, each {holder} is one observation, whatever it weighs."
        )


def holders_in_order(
    holder: str, count: int, given: Mapping[str, Any], beside: Beside
) -> Predictions:
    """Where everything pairs up by position. `given` has the arguments that may have an index."""
    data = beside.data
    table = None if data is None else read_data(data)
    if table is not None:
        check_count("data", len(table), count, holder)
    columns = {f"data[{name!r}]": data[name] for name in data} if isinstance(data, Mapping) else {}
    every = {**given, "data": data, **columns, "sample_weight": beside.weights}
    index = shared_index({name: index_of(values) for name, values in every.items()})
    return _holders(holder, pd.RangeIndex(count) if index is None else index, table, beside)


def holders_by_id(ids: pd.Index, beside: Beside) -> Predictions:
    """Where images have ids, which all that is said of them must have too."""

    def in_order(values: Any, name: str) -> Any:
        if isinstance(values, Mapping | pd.Series):
            values = pd.Series(values)
            return values.take(places_of(ids, values.index, name)).to_numpy()
        if not isinstance(values, str | None) and not ids.equals(pd.RangeIndex(len(ids))):
            raise TypeError(
                f"These images have ids, so {name} must too. Pass {{image id: value}}, a Series "
                "on the ids, or the name of a column of data."
            )
        return values

    table = None
    if beside.data is not None:
        frame = frame_by_id(beside.data)
        table = RowData(frame.take(places_of(ids, frame.index, "data")))
    weights, cluster = (
        in_order(beside.weights, "sample_weight"),
        in_order(beside.cluster, "cluster"),
    )
    return _holders("image", ids, table, replace(beside, weights=weights, cluster=cluster))


def frame_by_id(data: Any) -> pd.DataFrame:
    table = read_data(data)
    frame = table.table
    if not isinstance(frame, pd.DataFrame):
        frame = table.take(np.arange(len(table)))
    column = next((name for name in ("image", "image_id") if name in frame.columns), None)
    return frame if column is None else frame.set_index(column)


def places_of(ids: pd.Index, index: pd.Index, name: str) -> Any:
    if index.has_duplicates:
        twice = index[index.duplicated()].tolist()[0]
        raise ValueError(
            f"{name} has the image {quoted(twice)} twice. Pass one row for each image."
        )
    places = index.get_indexer(ids)
    if (places < 0).any():
        raise ValueError(
            f"{name} lacks the images {listed(ids[places < 0].tolist(), 4)}; its own ids are "
            f"{listed(index.tolist(), 4)}. Give it the ids as its index, or in a column named "
            "image."
        )
    return places


def _holders(holder: str, index: pd.Index, table: RowData | None, beside: Beside) -> Predictions:
    if not len(index):
        raise ValueError(f"y_true has no {holder}s.")
    check_weight_kind(beside.weight_kind, holder)
    weights, cluster = beside.weights, beside.cluster
    if isinstance(weights, str):
        if table is None:
            raise ValueError(
                f"sample_weight names the column {quoted(weights)}, but there is no data."
            )
        weights = table.column(weights, "sample_weight")
    if weights is not None:
        if len(getattr(weights, "shape", ())) > 2:
            raise ValueError(
                f"sample_weight has shape {weights.shape}. Pass one for each {holder}."
            )
        weights = as_number_column(weights, "sample_weight")
        check_count("sample_weight", len(weights), len(index), holder)
        weights = read_weights(weights)
    if is_collection(cluster):
        check_count("cluster", len(cluster), len(index), holder)
    origin = Origin(len(index), index.rename(holder) if index.names == [None] else index, table)
    codes = np.zeros(len(index), np.uint8)
    rows = Predictions(_NO_CLASSES, codes, origin, codes, weights=weights, weight_kind="sampling")
    return with_clusters(rows, cluster)
