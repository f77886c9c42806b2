"""Everything that can be chosen about a model."""

from dataclasses import dataclass
from typing import Any

from .._count.policies import Policy
from .._read.costs import Costs
from .groups import Groups, Path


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
    # A column and one of its values.
    slice: tuple[Any, Any] | None = None
    zero_division: float = 0.0
