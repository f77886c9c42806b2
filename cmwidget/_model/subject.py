"""Which model and which rows some numbers are of, so that a part never looks like the whole."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import inf
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class Subject:
    model: str = ""
    slice: str = ""
    # Which table of a multilabel model, and how many of its labels do not follow the threshold.
    label: str = ""
    apart: int = 0
    # The class mix that the rows are reweighted to.
    mix: str = ""
    # How many rows have another truth than they were given.
    corrected: int = 0
    # Which step of a training run.
    step: str = ""
    # The overlap at which boxes match.
    iou: float | None = None

    def within(self, column: Any, value: Any) -> "Subject":
        """`column` is a name, or the values themselves."""
        name = column if isinstance(column, str | int) else getattr(column, "name", None)
        own = slice_name(value) if name in (None, "") else f"{name}: {slice_name(value)}"
        return self.narrowed(own)

    def narrowed(self, words: str) -> "Subject":
        return replace(self, slice=f"{self.slice}, {words}" if self.slice else words)

    def __add__(self, other: "Subject") -> "Subject":
        slices = dict.fromkeys([self.slice, other.slice])
        return Subject(
            self.model if self.model == other.model else "",
            " + ".join(slices) if all(slices) else "",
            # Each slice of a model tells of the corrections in all of it.
            corrected=(max if all(slices) else sum)([self.corrected, other.corrected]),
        )

    def __str__(self) -> str:
        parts = [self.model and f"Model {self.model}", self.label and f"For {self.label}"]
        parts.append(f"Matched at IoU ≥ {self.iou:g}" if self.iou else "")
        parts.append(self.step and f"Step {self.step}")
        parts.append(f"{self.apart:,} at their own threshold" * bool(self.apart))
        parts.append(self.slice and f"Only {self.slice}")
        labels = "label" if self.corrected == 1 else "labels"
        parts.append(f"{self.corrected:,} {labels} corrected" * bool(self.corrected))
        parts.append(self.mix and f"Reweighted to {self.mix}")
        return " · ".join(filter(None, parts))


def where_name(where: Mapping[Any, Any]) -> str:
    """Conditions as a phrase, such as "channel is app, amount under 900"."""
    return ", ".join(f"{column} {_condition_text(value)}" for column, value in where.items())


def _condition_text(value: Any) -> str:
    if value is None:
        return "is missing"
    if isinstance(value, list):
        return f"is {' or '.join(map(slice_name, value[:5]))}{' or …' * (len(value) > 5)}"
    if not isinstance(value, pd.Interval):
        return f"{'in' if isinstance(value, pd.Period) else 'is'} {slice_name(value)}"
    if value.left == -inf:
        return f"{'under' if value.open_right else 'at most'} {_bound_text(value.right)}"
    if value.right == inf:
        return f"{'over' if value.open_left else 'at least'} {_bound_text(value.left)}"
    return slice_name(value)


def slice_name(value: Any) -> str:
    if value is None:
        return "(missing)"
    if isinstance(value, pd.Period):
        return _period_text(value)
    if not isinstance(value, pd.Interval):
        return _value_text(value)
    low, high = _bound_text(value.left), _bound_text(value.right)
    if low == high:
        low, high = str(value.left), str(value.right)
    return f"{'over ' * value.open_left}{low} to {'under ' * value.open_right}{high}"


def _period_text(period: pd.Period) -> str:
    """pandas prints only the first of several units."""
    first, last = (str(period.asfreq(period.freq.base, end)).split("/") for end in ("S", "E"))
    return " to ".join(dict.fromkeys([first[0], last[-1]]))


def _value_text(value: Any) -> str:
    if isinstance(value, pd.Timestamp | pd.Timedelta):
        return str(value).removesuffix(" 00:00:00")
    return str(value) if str(value).strip() else f"“{value}”" if value else "(empty)"


def _bound_text(bound: Any) -> str:
    if isinstance(bound, pd.Timestamp | pd.Timedelta):
        return _value_text(bound)
    return f"{bound:,.6g}" if abs(bound) < 1e6 else f"{bound:,.0f}"
