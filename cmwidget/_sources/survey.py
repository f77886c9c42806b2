"""What a search for slices asks of the rows, and which columns it passes over."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from .._core.chunks import Array
from .._count.binning import Binning, Condition, Grid
from .._metrics.evidence import Share
from .._read.scores import HIGHEST_PROBABILITY, LOWEST_PROBABILITY
from .slicing import MOST_UNBINNED

# The rows that meet all of some conditions.
Slice = tuple[Condition, ...]
# From some columns' grids to the sums in each cell: of good rows, bad rows, and their squares.
Counter = Callable[[Sequence[Grid]], Array]

IDS, TEXT, NESTED, CONSTANT = "ids", "free text", "not one value per row", "one value"
TRUTH, PREDICTIONS, SCORES = (
    f"a copy of the {each}" for each in ("truth", "predictions", "scores")
)

OTHER_OUTPUT = "named like a model’s output"

_SCORE_NAME = re.compile(r"score|prob|pred|confidence", re.IGNORECASE)
_PREDICTION_NAME = re.compile(r"(^|[\W_])pred(s|icted|ictions?)?($|[\W_\d])", re.IGNORECASE)
_ID_NAME = re.compile(r"(^|[\W_])(id|ID|Id)$|[a-z]I[dD]$")


class Profile(NamedTuple):
    binning: Binning
    # Of the values that are not missing.
    rows: int
    distinct: int
    is_whole: bool = False


class Survey(ABC):
    """The rows at one cut."""

    # Whether rows come in clusters, so that `design_effect` can be other than 1.
    is_clustered = False

    def binning(self, column: Any, is_named: bool) -> Binning | str:
        """Or why the column is skipped. One that the user named is skipped only if it must be."""
        profile = self.profile(column, as_categories=bool(_ID_NAME.search(str(column))))
        if profile is None:
            return NESTED
        binning, rows, distinct, is_whole = profile
        if distinct + binning.has_missing < 2:
            return CONSTANT
        if is_named:
            return binning
        if distinct > MOST_UNBINNED and binning.spread is None and distinct > rows / 2:
            words = np.median([len(str(value).split()) for value in binning.values])
            return TEXT if words > 1 else IDS
        # Chance repeats some amounts, though not a running number.
        if distinct > MOST_UNBINNED and is_whole and distinct == rows:
            return IDS
        return self.copied(binning) or (OTHER_OUTPUT if _is_output(binning) else binning)

    @abstractmethod
    def profile(self, column: Any, as_categories: bool) -> Profile | None:
        """None for a column of lists or records."""

    @abstractmethod
    def copied(self, binning: Binning) -> str | None:
        """TRUTH, PREDICTIONS or SCORES, if the column only restates those."""

    @abstractmethod
    def counter(self, share: Share, within: Slice, without: Sequence[Slice]) -> Counter:
        """For the rows in one slice that are in none of the others."""

    def design_effect(
        self, share: Share, own: Slice, among: Slice, without: Sequence[Slice]
    ) -> float:
        """How many times clusters enlarge the variance of the gap between `own` and the rest."""
        return 1


def _is_output(binning: Binning) -> bool:
    """Another model's doubts mark the hard rows too well, and would hide every other finding."""
    name, spread = str(binning.column), binning.spread
    if spread is None or binning.is_stepwise or spread.low.dtype.kind != "f":
        return bool(_PREDICTION_NAME.search(name))
    are_probabilities = (
        spread.low[0] >= LOWEST_PROBABILITY and spread.high[-1] <= HIGHEST_PROBABILITY
    )
    return "logit" in name.casefold() or bool(are_probabilities and _SCORE_NAME.search(name))


def restates(low: Array, high: Array, original: str, binning: Binning) -> bool:
    """Whether bins tell a quantity apart, given its lowest and highest value in each.

    A range of numbers may hold a run of classes, and any bin a run of scores.
    """
    is_graded = original == SCORES or not (binning.spread is None or binning.is_stepwise)
    order = np.argsort(low, kind="stable")
    low, high = low[order], high[order]
    is_apart = len(low) > 1 and bool((high[:-1] < low[1:]).all())
    return is_apart and (is_graded or np.array_equal(low, high))
