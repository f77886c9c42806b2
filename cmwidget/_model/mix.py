"""A source reweighted to a prevalence: each row by its class, so that the total stays."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, final

import numpy as np

from .._core.chunks import Array
from .._read.prevalence import Prevalence
from .._sources.source import Source


@final
@dataclass(frozen=True, eq=False)
class Mix:
    """A prevalence that fits a source. Its classes are those from before any are merged."""

    prevalence: Prevalence
    source: Source
    shares: Array

    @property
    def words(self) -> str:
        return self.prevalence.words(self.source.classes)

    def as_given(self, pos_label: Any) -> Any:
        return self.prevalence.as_given(self.source.classes, self.shares, pos_label)


def mix_of(given: Source, prevalence: Prevalence, totals_of: Callable[[Source], Array]) -> Mix:
    """It raises if the prevalence does not fit. `totals_of` gives the size of each class."""

    def make() -> Mix:
        totals = totals_of(given.observed)
        shares = prevalence.among(given.classes, totals)
        # Merged after they were reweighted, rows have a mix inside each class that must stay.
        if given.is_reweighted and np.allclose(totals_of(given) / totals.sum(), shares, 1e-9, 0):
            return Mix(prevalence, given, shares)
        factors = np.divide(shares * totals.sum(), totals, np.ones(len(totals)), where=totals > 0)
        return Mix(prevalence, given.observed.reweighted(factors), shares)

    return given.keep("mix", prevalence, make)
