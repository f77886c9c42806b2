"""Sample weights, and what they mean to intervals and tests."""

from typing import Any, Literal

import numpy as np

from .._core.chunks import Array, over_chunks
from .._core.messages import quoted

# None stands for whole weights that nobody has explained.
WeightKind = Literal["repeats", "sampling"] | None


def read_weights(weights: Array) -> Array:
    copied = np.empty(len(weights))

    def copy(rows: slice) -> tuple[float, float]:
        copied[rows] = weights[rows]
        return copied[rows].min(), copied[rows].max()

    ranges = over_chunks(copy, len(copied))
    check_weight_range(np.min(ranges), np.max(ranges))
    return copied


def check_weight_range(low: float, high: float) -> None:
    if not 0 <= low <= high < np.inf:
        found = high if high == np.inf else low
        raise ValueError(f"sample_weight must be finite and not negative, but it holds {found}.")
    if high == 0:
        raise ValueError("sample_weight is zero in every row, which leaves nothing to count.")


def are_whole(weights: Array | None) -> bool:
    return weights is None or (
        all(np.array_equal(np.rint(part), part) for part in (weights[:100], weights))
        and bool(weights.sum() < 2**53)
    )


def read_weight_kind(given: Any, whole: bool, repeat_rows: bool) -> WeightKind:
    """Without weights that `repeat_rows`, being above 1, the two kinds are the same."""
    if not isinstance(given, str | None) or given not in (None, "repeats", "sampling"):
        raise ValueError(f'weight_kind is "repeats" or "sampling", not {quoted(given)}.')
    if not whole and given == "repeats":
        raise ValueError(
            'sample_weight holds fractions, which are no repeats. Pass weight_kind="sampling".'
        )
    return "sampling" if not whole else given or (None if repeat_rows else "repeats")  # type: ignore[return-value]


def check_decided(kind: WeightKind) -> None:
    if kind is None:
        raise ValueError(
            "sample_weight holds whole numbers, and intervals and tests depend on what they mean. "
            'Pass weight_kind="repeats" if a weight of 3 stands for three rows that were observed, '
            'or "sampling" for survey weights, prices and the like.',
        )
