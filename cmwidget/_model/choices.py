"""Everything that can be chosen about a model, and the positive class where nobody has."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

from .._count.policies import Policy
from .._read.classes import sort_key
from .._read.conditions import Where
from .._read.costs import Costs
from .._read.prevalence import Prevalence
from .._sources.source import Source
from .groups import Groups, Path

_NO_AND_YES = ["no yes", "n y", "false true", "f t", "negative positive", "neg pos", "- +"]
_NO_AND_YES += ["absent present", "0 1", "-1 1", "0.0 1.0", "label_0 label_1"]


@dataclass(frozen=True, eq=False)
class Choices:
    """In the user's label values, so they apply to any rows. What does not fit lies dormant."""

    # None until somebody moves it, and until then it opens wherever the scores suggest.
    policy: Policy | None = None
    positive: Any = None
    # These classes come first.
    order: tuple[Any, ...] = ()
    groups: Groups | None = None
    expanded: frozenset[Path] = frozenset()
    # The classes that keep a row and a column of their own. The rest are folded into OTHER.
    focus: tuple[Any, ...] = ()
    costs: Costs | None = None
    # A column and one of its values, or conditions on several columns.
    slice: tuple[Any, Any] | Where | None = None
    zero_division: float = 0.0
    # The least overlap at which boxes match, once somebody has changed it.
    iou: float | None = None
    prevalence: Prevalence | None = None


def usual_positive(source: Source) -> int | None:
    """A lone score's class, or else the yes or the last of two."""
    codes, values = source.positive_choices, source.classes.values
    if source.scoring and source.scoring.columns and not source.scoring.is_binary:
        return None
    if len(values) < 2 or not 0 < len(codes) <= 2:
        return None
    labels = [values[code] for code in codes]
    yes = _yes_among(labels)
    return codes[labels.index(max(labels, key=_comparable)) if yes is None else yes]


def is_plainly_positive(source: Source, code: int) -> bool:
    """Whether `usual_positive` is a convention, as 1 or "yes", and not a guess."""
    labels = [source.classes.values[each] for each in source.positive_choices]
    return isinstance(source.classes.values[code], Real) or _yes_among(labels) is not None


def _yes_among(labels: list[Any]) -> int | None:
    words = [str(label).strip().casefold() for label in labels]
    pairs = (pair for pair in map(str.split, _NO_AND_YES) if set(pair) == set(words))
    return next((words.index(yes) for _, yes in pairs), None)


def _comparable(value: Any) -> tuple[bool, Any]:
    return (False, sort_key(value)) if not isinstance(value, str | tuple) else (True, str(value))
