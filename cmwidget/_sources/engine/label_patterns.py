"""Rows with several labels, counted by their pattern: which labels they have and are given.

The truth of the label with code k is the column tk, and its prediction or score is gk.
"""

from functools import reduce
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from ..._metrics.label_sets import LabelErrors
from .clusters import cluster_codes
from .query import MOST_GROUPS, Query, Totals

# A label's state is its prediction plus twice its truth, which is 2 where it is unknown.
_STATES, _LABELS_IN_KEY = 6, 24


def _keys(size: int) -> dict[str, range]:
    starts = range(0, size, _LABELS_IN_KEY)
    return {f"pattern{start}": range(start, min(start + _LABELS_IN_KEY, size)) for start in starts}


def by_pattern(query: Query, flags: list[nw.Expr], by_cluster: bool, **more: nw.Expr) -> Totals:
    """`flags` say whether each label is predicted."""
    states = {
        f"state{code}": nw.col(f"t{code}").fill_null(2).cast(nw.Int64) * 2
        + flag.fill_null(False).cast(nw.Int64)
        for code, flag in enumerate(flags)
    }
    keys = {
        name: reduce(lambda key, state: key * _STATES + state, (nw.col(f"state{k}") for k in codes))
        for name, codes in _keys(len(flags)).items()
    }
    refusal = ValueError(
        f"The rows have more than {MOST_GROUPS:,} patterns of true and predicted labels"
        f"{' by cluster' * by_cluster}, which is the limit on an engine. Pass fewer labels."
    )
    frame = query.frame.with_columns(**states).with_columns(**keys, **more)
    return query.grouped(frame, [*keys, *["cluster"] * by_cluster, *more], refusal=refusal)


def errors_in(groups: Totals, size: int, squares: bool) -> LabelErrors:
    keys = {name: np.array(groups.frame[name].to_numpy(), np.int64) for name in _keys(size)}
    clusters = cluster_codes(groups)[0] if groups.has("cluster") else None
    # An engine returns groups in any order, and the same data must give the same intervals.
    order = np.lexsort([*keys.values(), *([] if clusters is None else [clusters])])
    marked: list[Any] = [None] * size
    for name, codes in _keys(size).items():
        key = keys[name][order]
        for code in reversed(codes):
            key, state = np.divmod(key, _STATES)
            marked[code] = [
                np.flatnonzero(each) for each in (state // 2 == 1, state % 2, state > 3)
            ]
    actual, predicted, unknown = (_sparse(own, len(order)) for own in zip(*marked, strict=True))
    return LabelErrors.of(
        actual,
        predicted,
        unknown if unknown.nnz else None,
        groups.sums("weight" if groups.has("weight") else "rows")[order],
        groups.sums("square")[order] if squares else None,
        None if clusters is None else clusters[order],
    )


def _sparse(columns: Any, length: int) -> Any:
    from scipy.sparse import csc_array

    starts = np.cumsum([0, *map(len, columns)])
    marks = np.ones(starts[-1], bool), np.concatenate(columns), starts
    return csc_array(marks, (length, len(columns)))
