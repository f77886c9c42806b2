"""What a metric is."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from .._core.chunks import Array
from .._core.units import Unit
from .counts import Counts, Outcomes


@dataclass(frozen=True, eq=False)
class Metric:
    """A vectorised function of the counts, with what a reader needs to make sense of it.

    A per-class metric takes `tp, fp, fn, tn`, and an overall one takes `Counts`. In `formula`,
    braces hold the name of a count or a metric, or a sum of them; the view shows them first as
    names and then as numbers.
    """

    name: str
    title: str
    compute: Callable[..., Array]
    sentence: str
    formula: str = ""
    aliases: tuple[str, ...] = ()
    per_class: bool = True
    better: Literal["higher", "lower"] | None = "higher"
    range: tuple[float, float] = (0, 1)
    # An amount of rows or of money, as opposed to a rate.
    is_amount: bool = False
    # Whether it moves one way as TP rises, and one way as FP does. Unknown for a user's own.
    is_monotone: bool = True
    # For a share of rows: those that count towards it, and those that count against it.
    parts: Callable[..., tuple[Array, Array]] | None = None
    # For an overall metric: whether it means something where there are no true negatives.
    spares_negatives: bool = False
    # For an overall metric: one matrix, rows with several labels, or only each class's outcomes.
    needs: Literal["matrix", "label sets", "outcomes"] = "matrix"

    @cached_property
    def needs_negatives(self) -> bool:
        if not self.per_class:
            return not self.spares_negatives
        few, many = self.of(Outcomes(*np.array([[7.0, 7], [3, 3], [2, 2], [5, 500]])))
        return not np.isclose(few, many)

    def exists_for(self, unit: Unit) -> bool:
        return self._suits(unit) and not (unit.has_background and self.needs_negatives)

    def _suits(self, unit: Unit) -> bool:
        return self.per_class or self.needs != ("matrix" if unit.has_label_sets else "label sets")

    def checked_for(self, unit: Unit) -> "Metric":
        if not self._suits(unit):
            raise ValueError(
                f"{self.name} needs one matrix, and a multilabel model has one for each label. "
                "Use subset_accuracy, an average such as micro_f1, or binary(label)."
                if unit.has_label_sets
                else f"{self.name} is for rows with several labels, and these have one."
            )
        if not self.exists_for(unit):
            raise ValueError(
                f"{self.name} needs true negatives, and there are none among {unit.many}. "
                "Use precision, recall or f1, or an average such as micro_f1."
            )
        return self

    def of(self, counts: Counts | Outcomes) -> Array:
        if isinstance(counts, Counts) and not self.per_class and not self.exists_for(counts.unit):
            return np.full_like(counts.n, np.nan)
        with np.errstate(divide="ignore", invalid="ignore"):
            values = self.compute(*self.arguments(counts))
        if not isinstance(counts, Counts) or counts.resized is None:
            return values
        # Whatever changes with the sizes of the classes is unknown where they are.
        is_known = np.isclose(values, self.of(counts.resized), rtol=1e-10, atol=1e-14)
        return np.where(is_known, values, np.nan)

    def arguments(self, counts: Counts | Outcomes) -> tuple[Any, ...]:
        if not isinstance(counts, Counts):
            return counts
        return counts.classes if self.per_class else (counts,)


def share(
    name: str, title: str, parts: Callable[..., tuple[Array, Array]], sentence: str, **details: Any
) -> Metric:
    def compute(*counts: Any) -> Array:
        towards, against = parts(*counts)
        return towards / (towards + against)

    return Metric(name, title, compute, sentence, parts=parts, **details)


def amount(
    name: str, title: str, compute: Callable[..., Array], sentence: str, **details: Any
) -> Metric:
    details = {"better": None, "range": (0, np.inf), **details}
    return Metric(name, title, compute, sentence, is_amount=True, **details)
