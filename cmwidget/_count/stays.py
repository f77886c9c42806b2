"""The tables at many thresholds, of entries that are each there for a range of them."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from .._core.chunks import Array
from .matching import Stays
from .tables import Measure, Tables, cells_of


def tables_of_stays(
    size: int,
    actual: Array,
    predicted: Array,
    stays: Stays,
    amounts: Mapping[Measure, Array],
    thresholds: Array,
) -> Tables:
    """Without amounts, each entry counts as one."""
    stops, stop_of = np.unique(np.maximum(thresholds, np.finfo(float).min), return_inverse=True)
    cell, keys = pd.factorize(actual.astype(np.int64) * (size + 1) + predicted, sort=True)
    width = len(stops) + 1
    arrives, leaves = cell * width, cell * width + stops.searchsorted(stays.high, "right")
    late = np.flatnonzero(stays.low > -np.inf)
    arrives[late] += stops.searchsorted(stays.low[late], "right")

    def present(values: Array | None) -> Array:
        changes = np.subtract(
            *(np.bincount(each, values, len(keys) * width) for each in (arrives, leaves))
        )
        return changes.reshape(-1, width).cumsum(axis=1, dtype=np.float64)[:, stop_of]

    if not amounts:
        return Tables(size, *cells_of(size, keys), {"count": present(None)})
    # Weights that come and go leave rounding dust, and an empty cell must be exactly zero.
    is_filled = present(np.sign(amounts["count"])) > 0
    sums = {measure: np.where(is_filled, present(own), 0) for measure, own in amounts.items()}
    return Tables(size, *cells_of(size, keys), sums)
