"""The user's own columns beside each row. They are read only when rows or slices are asked for."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from .._core.chunks import Array
from .._core.messages import quoted, suggestion
from .arrays import as_array, as_foreign, is_sparse, stacked
from .periods import holds_times

_HEAD = 20


@dataclass(frozen=True, eq=False)
class RowData:
    """A pandas, Polars or Arrow table."""

    table: Any

    def __len__(self) -> int:
        return len(self.table)

    @property
    def columns(self) -> list[Any]:
        return list(getattr(self.table, "column_names", None) or self.table.columns)

    @cached_property
    def time_columns(self) -> list[Any]:
        """By their type, or by their first values for objects and text."""
        head = self.table if isinstance(self.table, pd.DataFrame) else None
        if head is None:
            frame = nw.from_native(self.table, eager_only=True)
            names = [name for name, dtype in frame.schema.items() if not dtype.is_numeric()]
            head = (
                RowData(frame.select(names).to_native()).take(np.arange(min(len(self), _HEAD)))
                if names
                else pd.DataFrame()
            )
        places = [place for place, dtype in enumerate(head.dtypes) if dtype.kind in "MOU"]
        return [head.columns[at] for at in places if holds_times(head.iloc[:_HEAD, at])]

    def column(self, name: Any, argument: str = "data") -> Any:
        check_column(name, self.columns, argument)
        return self.table[name]

    def take(self, positions: Array) -> pd.DataFrame:
        if isinstance(self.table, pd.DataFrame):
            return self.table.take(positions).reset_index(drop=True)
        rows = nw.from_native(self.table, eager_only=True)[positions]
        return pd.DataFrame({name: _pandas_column(rows[name]) for name in rows.columns})


def _pandas_column(series: nw.Series[Any]) -> Any:
    # Narwhals' own conversion needs PyArrow, which a Polars user may not have.
    if series.dtype.is_integer() and series.null_count():
        return pd.array(series.to_list())
    return series.to_list() if series.dtype.is_nested() else as_array(series.to_native(), "data")


def check_column(name: Any, columns: list[Any], argument: str) -> None:
    if name not in columns:
        raise ValueError(
            f"{argument} names {quoted(name)}, which is not a column. {suggestion(name, columns)}"
        )
    if columns.count(name) > 1:
        raise ValueError(f"{argument} names {quoted(name)}, but several columns have that name.")


def read_data(data: Any) -> RowData:
    if isinstance(data, pd.Series):
        data = data.to_frame(data.name if data.name is not None else "value")
    if isinstance(data, pd.DataFrame):
        # A frame of our own, so that sorting theirs in place cannot move rows under us.
        return RowData(data.copy(deep=False))
    if isinstance(data, Mapping):
        columns = {name: as_array(values, f"data[{name!r}]") for name, values in data.items()}
        return RowData(pd.DataFrame(columns).infer_objects())
    foreign = as_foreign(data)
    if foreign is not None:
        table = foreign.to_frame() if isinstance(foreign, nw.Series) else foreign
        return RowData(table.clone().to_native())
    if is_sparse(data):
        raise TypeError("data is a sparse matrix. Pass the columns worth reading as a DataFrame.")
    array = stacked(as_array(data, "data"), "data")
    if array.ndim > 2:
        raise ValueError(f"data has shape {array.shape}. Pass a table; pictures go in images=.")
    if array.ndim == 1 and len(array) and isinstance(array[0], Mapping):
        return RowData(pd.DataFrame(array.tolist()))
    names = ["value"] if array.ndim == 1 and not array.dtype.names else None
    frame = pd.DataFrame(np.asarray(array), columns=names, copy=False)
    return RowData(frame.infer_objects() if array.dtype == object else frame)
