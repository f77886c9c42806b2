"""Per-row arguments are paired by position. This checks that doing so is safe."""

from collections.abc import Mapping
from typing import Any

import pandas as pd


def index_of(values: Any) -> pd.Index | None:
    return values.index if isinstance(values, pd.Series | pd.DataFrame) else None


def check_length(name: str, length: int, rows: int) -> None:
    if length != rows:
        raise ValueError(f"y_true has {rows:,} rows but {name} has {length:,}. Pass one per row.")


def shared_index(indexes: Mapping[str, pd.Index | None]) -> pd.Index | None:
    """The caller's index: the first that says more than a row's position."""
    present = [(name, index) for name, index in indexes.items() if index is not None]
    for place, (name, index) in enumerate(present):
        for earlier_name, earlier in present[:place]:
            if index.equals(earlier):
                break
            if _is_reordering(index, earlier):
                raise ValueError(
                    f"{earlier_name} and {name} have the same index values in a different order. "
                    f"To pair rows by index, pass {name}.loc[{earlier_name}.index]; "
                    f"to pair them by position, pass {name}.to_numpy()."
                )
    own = (index for _, index in present if not index.equals(pd.RangeIndex(len(index))))
    return next(own, present[0][1] if present else None)


def _is_reordering(index: pd.Index, other: pd.Index) -> bool:
    if len(index) != len(other) or index.nlevels != other.nlevels:
        return False
    return bool(
        index[:50].isin(other).all() and index.isin(other).all() and other.isin(index).all()
    )
