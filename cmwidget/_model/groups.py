"""A tree of groups over the classes, and the merge that a set of open groups stands for."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from numbers import Real
from typing import Any

import pandas as pd

from .._core.messages import listed, quoted, suggestion
from .._read.classes import Classes, check_one_type, natural_key
from .._read.codes import plain_label
from .._sources.source import Source

Path = tuple[Any, ...]


@dataclass(frozen=True, eq=False)
class Groups:
    """The path from the top of the tree down to each grouped label."""

    paths: dict[Any, Path]
    classes: Classes

    @cached_property
    def labels(self) -> dict[Path, Any]:
        """What stands for each group: its name, or its path where the name is not its own."""
        known = (path for label, path in self.paths.items() if label in self.classes.codes)
        nodes = dict.fromkeys(path[:end] for path in known for end in range(1, len(path) + 1))
        uses = Counter([*(node[-1] for node in nodes), *self.classes.values])
        return {node: node[-1] if uses[node[-1]] == 1 else node for node in nodes}

    def among(self, classes: Classes) -> "Groups":
        return Groups(self.paths, classes)

    def path_of(self, group: Any) -> Path:
        for path, label in self.labels.items():
            if group in (label, path) or (len(path) == 1 and group == path[0]):
                return path
        names = self.labels.values()
        raise ValueError(f"There is no group {quoted(group)}. {suggestion(group, names)}")

    def merges(self, expanded: frozenset[Path]) -> dict[Any, Any]:
        """For each label inside a closed group, the outermost such group."""
        merges = {}
        for label in self.classes.values:
            path = self.paths.get(label, ())
            steps = (path[:end] for end in range(1, len(path) + 1))
            if closed := next((step for step in steps if step not in expanded), None):
                merges[label] = self.labels[closed]
        return merges

    def together(self, labels: list[Any]) -> list[Any]:
        """The labels in order, with each group's members moved up to its first one."""
        first: dict[Path, int] = {}

        def key(place: int, label: Any) -> list[int]:
            path = self.paths.get(label, ())
            steps = (first.setdefault(path[: end + 1], place) for end in range(len(path)))
            return [*steps, place]

        keys = {label: key(place, label) for place, label in enumerate(labels)}
        return sorted(labels, key=keys.__getitem__)

    def as_given(self) -> dict[Any, Any]:
        return {label: path if len(path) > 1 else path[0] for label, path in self.paths.items()}


def read_groups(groups: Any, classes: Classes) -> Groups | None:
    if groups is None:
        return None
    if not isinstance(groups, Mapping | pd.Series):
        raise TypeError(f"groups must be a dict {{label: group}}, but it is {quoted(groups)}.")
    paths = {}
    for label, group in groups.items():
        steps = group if isinstance(group, tuple | list) else (group,)
        if path := tuple(plain_label(step) for step in steps if not pd.isna(step)):
            paths[plain_label(label)] = path
    if paths and not any(label in classes for label in paths):
        raise ValueError(
            f"groups has the labels {listed(paths)}, but the classes are {listed(classes.values)}. "
            "Its keys are the labels in y_true, not their display names."
        )
    return Groups(paths, classes) if paths else None


def merged(source: Source, merges: Mapping[Any, Any]) -> Source:
    """The source with each label in `merges` counted as its group."""
    targets = [merges.get(label, label) for label in source.classes.values]
    classes = _merged_classes(source.classes, targets)
    if source.scoring and source.scoring.is_binary and len(classes) < 2:
        raise ValueError("Merging both classes would leave nothing for the threshold to decide.")
    return source.with_amounts(None).recoded(classes.recoding(targets), classes)


def _merged_classes(classes: Classes, targets: list[Any]) -> Classes:
    values = list(dict.fromkeys(targets))
    # Groups of neighbours on a scale are a scale too, unless they are numbers with their own.
    are_runs = sum(1 for _ in groupby(targets)) == len(values)
    are_numbers = all(isinstance(value, Real) for value in values)
    has_scale = len(classes) > 2 and classes.scale is not None and not are_numbers
    ordered = are_runs and (classes.ordered or has_scale)
    try:
        check_one_type({"groups": values})
        values = values if ordered else sorted(values, key=natural_key)
    except TypeError:
        pass  # Named groups beside numbered classes stay in the order of their first members.
    kept = {value for value, target in zip(classes.values, targets, strict=True) if value == target}
    display = {value: name for value, name in classes.display.items() if value in kept}
    display |= {value: str(value[-1]) for value in values if isinstance(value, tuple) and value}
    return Classes(tuple(values), display, ordered)
