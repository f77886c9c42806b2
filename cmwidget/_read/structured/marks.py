"""The spans in some sentences, or the boxes in some images."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from ..._core.chunks import Array, recode
from ..._core.messages import listed
from ..classes import Classes, arrange, check_one_type, read_display_labels
from ..codes import Factor
from ..problem import ClassOptions


@dataclass(frozen=True, eq=False)
class Marks:
    """In the order of their holders, and within one as they were given."""

    # The place of each one's image or sentence.
    holder: Array
    label: Array
    # A row of `start end`, or of `x1 y1 x2 y2`.
    extent: Array
    scores: Array | None = None
    # Regions of many things, which are neither to be found nor wrong to find.
    is_crowd: Array | None = None

    def __len__(self) -> int:
        return len(self.holder)

    def take(self, places: Array) -> "Marks":
        columns = (getattr(self, each.name) for each in fields(self))
        return Marks(*(None if each is None else each[places] for each in columns))  # type: ignore[arg-type]

    def of_holders(self, holders: Array) -> "Marks":
        """Those of some holders, which are numbered afresh."""
        owner, places = places_within(self.holder, holders)
        return replace(self.take(places), holder=owner)

    def recoded(self, new_code: Array) -> "Marks":
        return replace(self, label=recode(self.label, new_code))

    def followed_by(self, other: "Marks", holder_count: int) -> "Marks":
        crowds = [
            np.zeros(len(each), bool) if each.is_crowd is None else each.is_crowd
            for each in (self, other)
        ]
        scores = [each.scores for each in (self, other) if each.scores is not None and len(each)]
        return Marks(
            np.append(self.holder, other.holder + holder_count),
            np.append(self.label, other.label),
            np.concatenate([self.extent, other.extent]),
            np.concatenate(scores) if scores else None,
            None if self.is_crowd is other.is_crowd is None else np.concatenate(crowds),
        )


@dataclass(frozen=True, eq=False)
class Labelled:
    """Marks whose labels are places in `values`, before the classes of both sides are known."""

    marks: Marks
    values: list[Any]

    @classmethod
    def of(cls, holder: Array, labels: Factor, extent: Array, *more: Array | None) -> "Labelled":
        return cls(
            Marks(holder.astype(np.intp, copy=False), labels.codes, extent, *more), labels.values
        )

    def without(self, label: Any) -> tuple["Labelled", Array]:
        """Less the marks with this label, and the holder of each of those."""
        if label is None or label not in self.values:
            return self, self.marks.holder[:0]
        labels = Factor(self.marks.label, self.values)
        labels = labels.keeping(np.array([value != label for value in self.values]))
        is_kept = labels.codes < len(labels.values)
        marks = replace(self.marks, label=labels.codes).take(is_kept)
        return Labelled(marks, labels.values), self.marks.holder[~is_kept]

    def among(self, classes: Classes) -> Marks:
        return self.marks.recoded(classes.recoding(self.values))


def spread(starts: Array, lengths: Array) -> tuple[Array, Array]:
    """For every place in some ranges: which range it is in, and the place."""
    owner = np.repeat(np.arange(len(lengths)), lengths)
    return owner, np.arange(len(owner)) + (starts - (lengths.cumsum() - lengths))[owner]


def places_within(holder: Array, holders: Array) -> tuple[Array, Array]:
    """For each entry of a sorted `holder` that is among `holders`: which it is, and its place."""
    holders = holders.astype(holder.dtype, copy=False)
    starts = holder.searchsorted(holders)
    return spread(starts, holder.searchsorted(holders, "right") - starts)


def shared_classes(
    truths: Labelled, found: Labelled, options: ClassOptions, names: Mapping[Any, str] = {}
) -> Classes:
    """Nothing abstains here, so `labels` orders the classes and adds some, and removes none."""
    labels = options.listed("labels")
    seen = [*truths.values, *found.values]
    check_one_type({"y_true": truths.values, "y_pred": found.values, "labels": labels})
    known = [each for each in options.known if not seen or type(each) is type(seen[0])]
    if labels and seen and not set(labels) & set(seen):
        raise ValueError(
            f"labels {listed(labels)} matches none of the classes {listed(dict.fromkeys(seen))}. "
            "labels orders the classes; to give them names, pass display_labels."
        )
    if not (values := arrange([*seen, *labels, *known])):
        raise ValueError("Neither y_true nor y_pred marks anything, so there is nothing to count.")
    given = options.display_labels
    if isinstance(given, list | tuple) and not labels and _could_index(values, len(given)):
        # A detector's list of names is long, and a class that nothing has would only be in the way.
        given = dict(enumerate(given))
    display = {value: names[value] for value in values if value in names}
    display |= read_display_labels(given, values, labels or None)
    is_ordered = len(labels) == len(values)
    return Classes(
        tuple(labels if is_ordered else arrange([*values, *display])), display, is_ordered
    )


def _could_index(values: list[Any], count: int) -> bool:
    """With no 0, and no name left over at the end, the numbers may start at 1."""
    are_places = all(isinstance(value, int) and 0 <= value < count for value in values)
    return are_places and count > len(values) and (0 in values or count - 1 in values)
