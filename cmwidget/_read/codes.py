"""A column as its distinct values and a small integer code for each row."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, final

import numpy as np
import pandas as pd

from .._core.chunks import Array, fill, over_chunks, recode

MAX_CLASSES = 100_000


@final
@dataclass(frozen=True)
class Factor:
    """`values[codes[row]]` is a row's value, and `len(values)` is the code for a missing one."""

    codes: Array
    values: list[Any]
    # Set where the container lists its values itself, whether or not rows hold them.
    declared: bool = False
    ordered: bool = False

    def seen(self) -> Array:
        """Which of the values some row holds."""
        return _seen(self.codes, len(self.values))

    def examples(self) -> Array:
        """For each value, a row that holds it, or -1."""
        found = np.full(len(self.values) + 1, -1)
        for step in (_sample_step(self.codes, len(self.values)), 1):
            found[self.codes[::step]] = np.arange(0, len(self.codes), step)
            if (found[:-1] >= 0).all():
                break
        return found[:-1]

    def keeping(self, keep: Array) -> "Factor":
        """The factor with only the marked values. Rows that held the others become missing."""
        if keep.all():
            return self
        new_code = np.where(np.append(keep, False), np.cumsum(np.append(keep, 0)) - 1, keep.sum())
        values = [value for value, kept in zip(self.values, keep, strict=True) if kept]
        return replace(self, codes=recode(self.codes, new_code), values=values)

    def take(self, rows: Array) -> "Factor":
        codes = fill(lambda part: self.codes.take(rows[part]), len(rows), self.codes.dtype)
        taken = replace(self, codes=codes)
        return taken if self.declared else taken.keeping(taken.seen())


def plain_label(value: Any) -> Any:
    """A label as a plain Python value. Whole floats are integers that met a missing value."""
    if isinstance(value, np.datetime64):
        return pd.Timestamp(value)
    if isinstance(value, np.timedelta64):
        return pd.Timedelta(value)
    if isinstance(value, np.generic) or (hasattr(value, "item") and not np.ndim(value)):
        value = value.item()
    return int(value) if isinstance(value, float) and value.is_integer() else value


def check_count(count: int, name: str, most: int | None) -> None:
    if most is not None and count > most:
        raise ValueError(
            f"{name} holds more than {most:,} different values, which is the limit. "
            "Are these ids or scores? Pass class labels here, and scores as y_score."
        )


def check_head(count_first: Callable[[int], int], length: int, name: str, most: int | None) -> None:
    """Refuse a long column of ids by its first rows, before all of it is hashed."""
    if most is not None and length > 10 * most:
        check_count(count_first(2 * most), name, most)


def _sample_step(codes: Array, count: int) -> int:
    """A sample of this spacing usually shows every value, which spares the full pass."""
    return max(1, len(codes) // (20 * count + 2000))


def _seen(codes: Array, count: int) -> Array:
    sample = codes[:: _sample_step(codes, count)]
    seen = np.bincount(sample, minlength=count + 1)[:count] > 0
    if len(sample) == len(codes) or seen.all():
        return seen
    if (~seen).sum() <= 8:
        for code in np.flatnonzero(~seen).tolist():
            seen[code] = (codes == code).any()
        return seen
    tallies = over_chunks(lambda rows: np.bincount(codes[rows], minlength=count + 1), len(codes))
    return np.sum(tallies, axis=0)[:count] > 0
