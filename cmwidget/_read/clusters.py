"""The `cluster` argument: which rows belong together, and so are not independent."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._core.messages import quoted
from .alignment import check_length, index_of, shared_index
from .arrays import column_names
from .factorize import factorize
from .predictions import Origin, Predictions

_ONE_COLUMN = (
    "cluster takes one column. For clusters within clusters, pass the outer ones. For a key in "
    "several columns, join them into one."
)


def with_clusters(rows: Predictions, cluster: Any) -> Predictions:
    """`cluster` has a value for each of the caller's rows, or names a column of their data."""
    if cluster is None:
        return rows
    origin = rows.origin
    if isinstance(cluster, str | int):
        if origin.data is None:
            raise ValueError(
                f"cluster is {quoted(cluster)}, which names a column, but there is no data. "
                "Pass data, or the column's values."
            )
        cluster = origin.data.column(cluster, "cluster")
    if _has_several_columns(cluster, origin):
        raise ValueError(_ONE_COLUMN)
    factor = factorize(cluster, "cluster", most=None)
    check_length("cluster", len(factor.codes), origin.length)
    shared_index({"y_true": origin.index, "cluster": index_of(cluster)})
    factor = factor if rows.positions is None else factor.take(rows.positions)
    check_none_missing(int(np.count_nonzero(factor.codes == len(factor.values))))
    return replace(rows, clusters=factor)


def _has_several_columns(cluster: Any, origin: Origin) -> bool:
    if isinstance(cluster, list | tuple) and origin.data and 1 < len(cluster) != origin.length:
        return all(isinstance(name, str) and name in origin.data.columns for name in cluster)
    is_wide = getattr(cluster, "shape", ())[1:] not in ((), (1,))
    return is_wide or len(column_names(cluster) or ()) > 1 or isinstance(cluster, pd.MultiIndex)


def check_none_missing(count: float) -> None:
    if count:
        raise ValueError(
            f"cluster is missing in {count:,.0f} of the rows, which may or may not belong "
            "together. Fill those in: with one value for them all, or a value for each."
        )
