"""Which slices differ from the whole by more than chance, allowing for how many there are."""

from collections.abc import Sequence

import numpy as np

from .._core.chunks import Array
from .counts import Counts
from .dependence import Dependence, sides_of
from .effective_rows import clustered_rows
from .label_dependence import InLabels
from .label_sets import LabelCounts
from .metric import Metric
from .registry import find_metric


def chance_of_gap(
    share: Metric,
    code: int | None,
    parts: Counts,
    whole: Counts,
    dependence: tuple[Dependence, Dependence] | None = None,
) -> Array:
    """The two-sided binomial p-value of each part's share, if the whole's share is the truth.

    It is exact, since a normal approximation fails far out in the tail, where this is read.
    `dependence` is that in the parts and in the whole, where rows come in clusters.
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
        if dependence:
            own, alike = _cluster_units(share, code, dependence[0], hits, misses)
            overall, all_alike = _cluster_units(share, code, dependence[1], all_hits, all_misses)
            # A part's few clusters may agree by luck. They are at least as alike as the whole's.
            alone = (squared_hits + squared_misses) / (all_hits + all_misses)
            likeness = np.clip((overall - alone) / (all_alike - alone), 0, 1)
            unit = np.fmax(np.fmax(unit, own), unit + likeness * (alike - unit))
        hits, misses = hits / unit, misses / unit
        as_low = np.where(misses > 0, betainc(misses, hits + 1, 1 - usual), 1)
        as_high = np.where(hits > 0, betainc(hits, misses + 1, usual), 1)
    return np.fmin(2 * np.minimum(as_low, as_high), 1)


def label_chances(
    metric: Metric,
    code: int | None,
    counts: Sequence[LabelCounts],
    dependence: Sequence[InLabels],
) -> list[Array]:
    """For a slice and then the whole of a multilabel model: the chances that bear on a metric.

    Without an exact test of its own, it takes those of precision and recall, where labels that
    are pooled come in clusters: their rows.
    """
    part, whole = counts
    if metric.parts and not metric.per_class:
        in_part, in_whole = (each.in_whole_rows for each in dependence)
        return [chance_of_gap(metric, None, part, whole, (in_part, in_whole))]
    code = code if metric.per_class else None
    shares = [metric] if metric.parts else [find_metric("recall"), find_metric("precision")]
    in_part, in_whole = (each.in_label(code) for each in dependence)
    tables = part.binary(code), whole.binary(code)
    return [chance_of_gap(each, 1, *tables, (in_part, in_whole)) for each in shares]


def _cluster_units(
    share: Metric, code: int | None, dependence: Dependence, hits: Array, misses: Array
) -> tuple[Array, Array]:
    """The weight that counts as one row: as clusters vary, and if their rows were all alike."""
    products, sides, total = dependence.products(share, code), sides_of(share), hits + misses
    rows = clustered_rows(hits / total, total, products, sides, 0.95)
    return total / rows, products(np.add(*sides), np.add(*sides)) / total
