"""The classes of a problem: their values, their names and their own order."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from itertools import repeat
from numbers import Number, Real
from typing import Any

import numpy as np
import pandas as pd

from .._core.chunks import Array
from .._core.messages import listed, quoted, suggestion
from .arrays import as_array
from .codes import MAX_CLASSES, plain_label

_DIGITS = re.compile(r"([0-9]{1,100})")
_NUMBER = re.compile(r"[-+−]?([0-9]{1,100}\.?[0-9]{0,100}|\.[0-9]{1,100})")


@dataclass(frozen=True, eq=False)
class Classes:
    """Classes in their own order: the one given, or else sorted. A class's code is its place.

    The order on screen is the model's business, so that it can change no number.
    """

    values: tuple[Any, ...]
    display: Mapping[Any, str] = field(default_factory=dict)
    # Whether the user gave this order for all of them, which makes it their scale.
    ordered: bool = False

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def codes(self) -> dict[Any, int]:
        return {value: code for code, value in enumerate(self.values)}

    @cached_property
    def names(self) -> list[str]:
        return [self.display.get(value) or name_of(value) for value in self.values]

    @cached_property
    def index(self) -> pd.Index:
        return label_index(self.values)

    @cached_property
    def scale(self) -> Array | None:
        """Where each class lies for ordinal metrics. None where nothing says so."""
        if self.ordered or len(self) <= 2:
            return np.arange(len(self), dtype=np.float64)
        if set(map(type, self.values)) == {int}:
            return np.array(self.values, np.float64)
        numbers = list(map(number_in, self.values))
        return None if None in numbers else np.array(numbers)

    def __contains__(self, label: Any) -> bool:
        try:
            return plain_label(label) in self.codes
        except TypeError:
            return False

    def code(self, label: Any, argument: str) -> int:
        if label in self:
            return self.codes[plain_label(label)]
        named = [value for value, name in self.display.items() if name == str(label)]
        advice = (
            f"That is the display name of {quoted(named[0])}; pass the label."
            if named
            else suggestion(label, self.values)
        )
        raise ValueError(f"{argument} has {quoted(label)}, which is not a class. {advice}")

    def codes_of(self, labels: Any, argument: str) -> list[int]:
        return [self.code(label, argument) for label in label_list(labels, argument)]

    def recoding(self, values: Sequence[Any]) -> Array:
        """The code of each value, then the code for "none", ready for `recode`."""
        return np.array([*map(self.codes.get, values, repeat(len(self))), len(self)])


def label_index(values: Sequence[Any]) -> pd.Index:
    mixed = len(set(map(type, values))) > 1
    return pd.Index(list(values), dtype=object if mixed else None, tupleize_cols=False)


def name_of(value: Any) -> str:
    if isinstance(value, Enum):
        return value.name
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value) or "(empty)"


def label_list(labels: Any, argument: str) -> list[Any]:
    """An argument that lists classes, each once."""
    if isinstance(labels, str | bytes | set | frozenset | Mapping) or not isinstance(
        labels, Iterable
    ):
        raise TypeError(
            f"{argument} must be a list of classes in order, but it is {quoted(labels)}."
        )
    values = [plain_label(value) for value in as_array(labels, argument)]
    if len(set(values)) < len(values):
        twice = pd.Index(values, dtype=object)
        raise ValueError(f"{argument} lists {quoted(twice[twice.duplicated()][0])} twice.")
    if any(value is None or value is pd.NA or value != value for value in values):
        raise ValueError(f"{argument} holds a missing value, which is never a class. Remove it.")
    return values


def sort_key(value: Any) -> Any:
    """The order of `numpy.unique`, which scikit-learn's score columns follow."""
    return value.value if isinstance(value, Enum) else value


def number_in(value: Any) -> float | None:
    """The number that a label is, or spells."""
    value = sort_key(value)
    if isinstance(value, str):
        return float(value.replace("−", "-")) if _NUMBER.fullmatch(value) else None
    return float(value) if isinstance(value, Real) else None


def natural_key(value: Any) -> Any:
    """Sorted order, except that class_2 comes before class_10, and "-2" before "-1"."""
    if not isinstance(value, str):
        return sort_key(value)
    if (number := number_in(value)) is not None:
        return 0, number, value
    parts: list[Any] = _DIGITS.split(value)
    parts[1::2] = map(int, parts[1::2])
    return 1, parts, value


def check_one_type(columns: Mapping[str, Iterable[Any]]) -> None:
    """Refuse labels such as 1 and "1", which may or may not be the same class."""
    listed_columns = {argument: list(values) for argument, values in columns.items()}
    first: dict[str, tuple[str, type]] = {}
    for argument, values in listed_columns.items():
        for kind in dict.fromkeys(map(type, values)):
            family = "numbers" if issubclass(kind, Number) else kind.__name__
            first.setdefault("str" if issubclass(kind, str) else family, (argument, kind))
    if len(first) < 2:
        return

    def example(argument: str, kind: type) -> str:
        # Text that is no number is usually why a whole column became text.
        own = (value for value in listed_columns[argument] if type(value) is kind)
        shown = min(own, key=lambda each: number_in(str(each)) is not None)
        return f"{argument} has {kind.__name__} {quoted(shown)}"

    found = " but ".join(example(*each) for each in list(first.values())[:2])
    raise TypeError(f"Labels must be of one type: {found}. Convert one of them to the other.")


def arrange(values: Iterable[Any], declared_order: Sequence[Any] = ()) -> list[Any]:
    distinct = dict.fromkeys(values)
    if len(distinct) > MAX_CLASSES:
        raise ValueError(f"There are {len(distinct):,} classes; the limit is {MAX_CLASSES:,}.")
    return list(dict.fromkeys([*declared_order, *sorted(distinct, key=natural_key)]))


def are_positions(values: Sequence[Any], count: int) -> bool:
    """Whether the classes must be places in a list of `count`. With no 0 they may start at 1."""
    return 0 in values and all(isinstance(value, int) and 0 <= value < count for value in values)


def read_display_labels(
    display_labels: Any, values: list[Any], labels: list[Any] | None
) -> dict[Any, str]:
    """Names by label. A list that is longer than the classes seen may bring in absent ones."""
    if display_labels is None:
        return {}
    if isinstance(display_labels, Mapping):
        given = {plain_label(label): str(name) for label, name in display_labels.items()}
        known = {value: given[value] for value in values if value in given}
        if given and not known:
            raise ValueError(
                f"display_labels names {listed(given)}, but the classes are {listed(values)}. "
                "Pass {label: name}."
            )
        return known
    given_names = [plain_label(name) for name in as_array(display_labels, "display_labels")]
    names = list(map(name_of, given_names))
    named = _classes_to_name(len(names), values, labels)
    if given_names != named and set(given_names) == set(named):
        raise ValueError(
            f"display_labels {listed(names)} would give each class another's name. "
            "To reorder the classes, pass that list as labels."
        )
    return dict(zip(named, names, strict=True))


def _classes_to_name(count: int, values: list[Any], labels: list[Any] | None) -> list[Any]:
    named = values if labels is None else labels
    if count > len(named) and labels is None and are_positions(values, count):
        return list(range(count))
    if count != len(named):
        raise ValueError(
            f"display_labels has {count} names for the {len(named)} classes {listed(named)}. "
            "Pass one name for each, or a dict {label: name}."
        )
    if labels is None and values != sorted(values, key=sort_key):
        raise ValueError(
            f"display_labels could follow {listed(values)} or the sorted order. "
            "Pass a dict {label: name}, or labels in the order of the names."
        )
    return named
