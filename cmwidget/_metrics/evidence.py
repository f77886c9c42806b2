"""How surely some rows go wrong more often than the others, as minus the log of a p-value."""

from typing import NamedTuple

import numpy as np

from .._core.chunks import Array
from .._count.tables import Tables
from .counts import Counts
from .metric import Metric

GOOD, BAD, NEITHER = range(3)


class Share(NamedTuple):
    """A metric that is a share of rows, and its class if it is of one."""

    metric: Metric
    code: int | None

    @property
    def sides(self) -> Array:
        """GOOD, BAD or NEITHER, for tp, fn, fp and tn, or for correct, confused and abstained."""
        assert self.metric.parts is not None
        if self.code is None:
            cells = Tables(2, np.zeros(3, int), np.arange(3), {"count": np.eye(3)})
            parts = self.metric.parts(Counts(cells))
        else:
            tp, fn, fp, tn = np.eye(4)
            parts = self.metric.parts(tp, fp, fn, tn)
        good, bad = parts if self.metric.better == "higher" else parts[::-1]
        return np.select([good > 0, bad > 0], [GOOD, BAD], NEITHER).astype(np.uint8)


def could_reach(own: Array, whole: Array, needed: float) -> Array:
    """A cheap first sieve. Chi-square is at least the log of the likelihood ratio."""
    total = whole[GOOD] + whole[BAD]
    rate, rows = whole[BAD] / total, own[GOOD] + own[BAD]
    excess = own[BAD] - rate * rows
    # With sampling weights, a row counts for at least the whole's unit.
    spread = rate * (1 - rate) / total * (_whole_unit(whole) if len(whole) > 2 else 1)
    # A tail is smaller than that ratio suggests, by a factor that is rarely as much as e ** 4.
    return excess * np.abs(excess) > (max(needed - 4, 1) * spread) * rows * (total - rows)


def evidence(own: Array, whole: Array, design_effect: float = 1) -> Array:
    """By Fisher's one-sided test of the `own` rows against the rest of the `whole`.

    Along the first axis are the good and the bad rows, and then their squared sampling weights.
    """
    sides = [own, np.maximum(whole.reshape(-1, *[1] * (own.ndim - 1)) - own, 0)]
    with np.errstate(divide="ignore", invalid="ignore"):
        if len(whole) > 2:
            sides = [side[:2] / np.fmax(_own_unit(side), _whole_unit(whole)) for side in sides]
        (good, bad), (other_good, other_bad) = (side / design_effect for side in sides)
        return np.nan_to_num(np.fmax(-_log_tail(good, bad, other_good, other_bad), 0))


def _whole_unit(whole: Array) -> float:
    """The weight that counts as one row."""
    good, bad, good_squares, bad_squares = whole
    return (good * bad_squares / bad + bad * good_squares / good) / (good + bad)


def _own_unit(side: Array) -> Array:
    good, bad, good_squares, bad_squares = side
    return np.fmax((good_squares + bad_squares) / (good + bad), bad_squares / bad)


def _log_tail(good: Array, bad: Array, other_good: Array, other_bad: Array) -> Array:
    """The hypergeometric tail from above, in logs, and for counts that need not be whole.

    Each term is a smaller part of the one before, so a geometric series bounds them. Where a
    finding can lie, it is over by a few percent.
    """
    from scipy.special import gammaln

    cells = good, bad, other_good, other_bad
    margins = good + bad, other_good + other_bad, good + other_good, bad + other_bad
    first = sum(gammaln(each + 1) for each in margins) - gammaln(sum(cells) + 1)
    first -= sum(gammaln(each + 1) for each in cells)
    ratio = good * other_bad / ((bad + 1) * (other_good + 1))
    return np.where(bad * other_good > good * other_bad, first - np.log1p(-ratio), 0)
