"""Which reader takes the shape that the counts arrive in."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ..arrays import as_foreign, column_names
from .grid import from_grid
from .labelled import from_frame
from .sheet import Sheet


def read_sheet(counts: Any, labels: list[Any] | None) -> Sheet:
    if isinstance(counts, str):
        raise TypeError("counts is text. Pass numbers, or read a file with pandas.read_csv.")
    if isinstance(counts, Mapping):
        raise TypeError(
            "counts is a dict. For {actual: {predicted: count}}, pass "
            "pandas.DataFrame(counts).T.fillna(0). For {(actual, predicted): count}, pass "
            "pandas.Series(counts).unstack(fill_value=0)."
        )
    if isinstance(counts, pd.Series) and counts.index.nlevels == 2:
        raise ValueError("counts has a row for each cell. Pass counts.unstack(fill_value=0).")
    if isinstance(counts, pd.DataFrame):
        return from_frame(counts, labels, has_index=True)
    if column_names(counts) is not None:
        return from_frame(_as_pandas(counts), labels, has_index=False)
    return from_grid(counts, labels)


def _as_pandas(table: Any) -> pd.DataFrame:
    # Narwhals' own conversion needs PyArrow, which a Polars user may not have.
    foreign: Any = as_foreign(table)
    return pd.DataFrame({name: foreign[name].to_numpy() for name in foreign.columns})
