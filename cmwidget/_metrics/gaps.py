"""Which slices differ from the whole by more than chance, allowing for how many there are."""

import numpy as np

from .._core.chunks import Array
from .counts import Counts
from .metric import Metric


def chance_of_gap(share: Metric, code: int | None, parts: Counts, whole: Counts) -> Array:
    """The two-sided binomial p-value of each part's share, if the whole's share is the truth.

    It is exact, since a normal approximation fails far out in the tail, where this is read.
    """
    from scipy.special import betainc

    def sides(counts: Counts) -> tuple[Array, Array]:
        assert share.parts is not None
        if code is not None and share.per_class:
            return share.parts(*counts.of_class(code))
        return share.parts(counts)

    (hits, misses), (all_hits, all_misses) = sides(parts), sides(whole)
    with np.errstate(divide="ignore", invalid="ignore"):
        usual = all_hits / (all_hits + all_misses)
        # The weight that counts as one row: the larger of the part's own and the whole's.
        squared_hits, squared_misses = sides(whole.squares)
        unit = np.fmax(
            np.add(*sides(parts.squares)) / (hits + misses),
            (1 - usual) * squared_hits / all_hits + usual * squared_misses / all_misses,
        )
        hits, misses = hits / unit, misses / unit
        as_low = np.where(misses > 0, betainc(misses, hits + 1, 1 - usual), 1)
        as_high = np.where(hits > 0, betainc(hits, misses + 1, usual), 1)
    return np.fmin(2 * np.minimum(as_low, as_high), 1)
