"""Confidence intervals. All are computed from the count table, whatever the number of rows."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from .._core.chunks import Array
from .._count.tables import Tables, add_rows, gather
from .counts import Counts, MixKind, Outcomes
from .dependence import Products, sides_of
from .effective_rows import clustered_rows, weighted_rows, z_score
from .metric import Metric

Bounds = tuple[Array, Array]

_MOST_RESAMPLES, _FEWEST_RESAMPLES = 4000, 200
DRAWS = 4_000_000
# More classes than this are resampled in parts, so that memory stays level.
_MOST_AT_ONCE = DRAWS // _FEWEST_RESAMPLES // 4


class _Strata(NamedTuple):
    """For reweighted rows: each cell's actual class, and whether the classes' totals are set."""

    classes: Array
    are_set: bool

    def sums(self, values: Array) -> Array:
        """For each cell on the first axis, the sum over the cells of its class."""
        flat = values.reshape(len(values), -1)
        added = add_rows(self.classes, flat, self.classes.max() + 1)
        return added[self.classes].reshape(values.shape)


def read_confidence(confidence: Any) -> float:
    if not isinstance(confidence, Real) or not 0 < float(confidence) < 1:
        raise ValueError(f"confidence lies between 0 and 1, as 0.95, but it is {confidence!r}.")
    return float(confidence)


def share_bounds(
    metric: Metric,
    counts: Counts | Outcomes,
    squares: Counts | Outcomes,
    confidence: float,
    products: Products | None = None,
    spans_classes: bool = False,
) -> Bounds:
    """Clopper-Pearson for accuracy, and Wilson for every other share of rows.

    Where it `spans_classes` that were reweighted, a heavy class may have shown no error by luck,
    so the rows count for no more than their weights alone allow.
    """
    assert metric.parts is not None
    towards, against = metric.parts(*metric.arguments(counts))
    with np.errstate(divide="ignore", invalid="ignore"):
        n = total = towards + against
        value = towards / total
        if squares is not counts:
            squared = metric.parts(*metric.arguments(squares))
            n = weighted_rows(value, total, *squared)
            n = np.minimum(n, total**2 / np.add(*squared)) if spans_classes else n
        if products:
            n = np.minimum(n, clustered_rows(value, total, products, sides_of(metric), confidence))
        method = _clopper_pearson if metric.name == "accuracy" else wilson
        low, high = method(value, n, confidence)
    return np.where(value == 0, 0, low), np.where(value == 1, 1, high)


def wilson(value: Array, n: Array, confidence: float) -> Bounds:
    pull = z_score(confidence) ** 2 / n
    reach = np.sqrt(pull * (value * (1 - value) + pull / 4))
    return (value + pull / 2 - reach) / (1 + pull), (value + pull / 2 + reach) / (1 + pull)


def _clopper_pearson(value: Array, n: Array, confidence: float) -> Bounds:
    from scipy.special import betaincinv

    hits, misses, tail = value * n, (1 - value) * n, (1 - confidence) / 2
    return betaincinv(hits, misses + 1, tail), betaincinv(hits + 1, misses, 1 - tail)


def per_class_bounds(
    metrics: Sequence[Metric],
    counts: Outcomes,
    squares: Outcomes,
    confidence: float,
    mix: MixKind = None,
) -> list[Bounds]:
    if len(counts.tp) > _MOST_AT_ONCE:
        return _in_halves(metrics, counts, squares, confidence, mix)
    draws = None
    bounds = []
    for metric in metrics:
        if metric.parts:
            bounds.append(share_bounds(metric, counts, squares, confidence))
            continue
        if draws is None:
            # Among things that are found, TN is NaN.
            cells, squared = (np.nan_to_num(np.stack(each)) for each in (counts, squares))
            strata = _Strata(np.array([0, 1, 0, 1]), mix == "set") if mix else None
            prior = np.full(cells.shape, 0.5)
            draws = Outcomes(*_resample(cells, squared, prior, strata))
        bounds.append(_middle(metric.of(draws), metric.of(counts), confidence))
    return bounds


def _in_halves(
    metrics: Sequence[Metric], counts: Outcomes, squares: Outcomes, confidence: float, mix: MixKind
) -> list[Bounds]:
    def of(half: slice) -> list[Bounds]:
        own = Outcomes(*(part[half] for part in counts))
        squared = own if squares is counts else Outcomes(*(part[half] for part in squares))
        return per_class_bounds(metrics, own, squared, confidence, mix)

    middle = len(counts.tp) // 2
    joined = np.concatenate([of(slice(middle)), of(slice(middle, None))], axis=2)
    return [(low, high) for low, high in joined]


def overall_bounds(
    metrics: Sequence[Metric], counts: Counts, confidence: float, budget: int = DRAWS
) -> list[Bounds]:
    """Bounds for the single table in `counts`, from about `budget` random numbers."""
    if not counts.n[0]:
        return [(np.full(1, np.nan), np.full(1, np.nan))] * len(metrics)
    others = [metric for metric in metrics if not metric.parts]
    # Reweighted, a few errors may outweigh all others. Skew then looks like bias, and the prior
    # matters, so the bounds also hold with neither the correction nor a heavier prior.
    ways = [True, False] if counts.mix else [True]
    drawn = [_resampled_values(others, counts, budget, is_adjusted) for is_adjusted in ways]

    def widest(metric: Metric) -> Bounds:
        low, high = _middle(
            np.array([each[metric] for each in drawn]), metric.of(counts), confidence
        )
        return low.min(keepdims=True), high.max(keepdims=True)

    return [
        share_bounds(metric, counts, counts.squares, confidence) if metric.parts else widest(metric)
        for metric in metrics
    ]


def _resampled_values(
    metrics: list[Metric], counts: Counts, budget: int, is_adjusted: bool
) -> dict[Metric, Array]:
    if not metrics:
        return {}
    rounds = -(-counts.tables.size // _MOST_AT_ONCE)
    found, means = [], []
    for seed in range(rounds):
        draws, mean = _resampled_tables(counts, budget, rounds, seed, is_adjusted)
        found.append([metric.of(draws) for metric in metrics])
        assert isinstance(mean.tables, Tables)
        means.append(mean.tables.counts)
    assert isinstance(mean.tables, Tables)
    mean = replace(mean, tables=replace(mean.tables, sums={"count": np.mean(means, axis=0)}))
    # A mean over many small classes is biased low, and resampling repeats that bias.
    # Taking it off twice centres the interval on the population, not on the estimate.
    times = 2 * is_adjusted
    return {
        metric: np.clip(own - times * np.nan_to_num(own.mean() - metric.of(mean)), *metric.range)
        for metric, own in zip(metrics, np.hstack(found), strict=True)
    }


def _resampled_tables(
    counts: Counts, budget: int, rounds: int, seed: int, is_adjusted: bool
) -> tuple[Counts, Counts]:
    """Resampled tables, and their mean."""
    tables = counts.tables
    assert isinstance(tables, Tables)
    # Two rows in all, half of them errors, so that a perfect small sample still has a range.
    classes = np.flatnonzero(counts.support[:, 0] > 0)
    erring = np.append(classes, tables.size) if counts.unit.has_background else classes
    extra = np.zeros((len(classes) + len(erring), 1))
    own = np.zeros_like(tables.counts)
    # A class that was reweighted to most of the total has most of the doubt.
    shares = extra
    if counts.mix and is_adjusted:
        shares = np.tile(counts.support[classes] / counts.n, (2, 1))
    cells = gather(
        tables.size,
        np.concatenate([tables.actual, classes, erring]),
        np.concatenate([tables.predicted, classes, np.roll(erring, 1)]),
        {
            "count": np.block(
                [
                    [tables.counts, tables.sums[counts.squares.measure], own],
                    [extra, extra, np.maximum(shares, 2 / len(extra))],
                ]
            )
        },
    )
    kept = cells.counts.any(axis=1)
    weights, squares, prior = cells.counts[kept].T
    strata = _Strata(cells.actual[kept], counts.mix == "set") if counts.mix else None
    draws = _resample(weights, squares, prior, strata, budget, rounds, seed)
    resampled = Tables(tables.size, cells.actual[kept], cells.predicted[kept], {"count": draws})
    mean = replace(resampled, sums={"count": draws.mean(axis=1, keepdims=True)})
    return replace(counts, tables=resampled), replace(counts, tables=mean)


def _resample(
    weights: Array,
    squares: Array,
    prior: Array,
    strata: _Strata | None,
    budget: int = DRAWS,
    rounds: int = 1,
    seed: int = 0,
) -> Array:
    """Seeded Bayesian bootstrap draws of the cells on the first axis, along a new last axis."""
    count = -(-int(np.clip(budget // weights.size, _FEWEST_RESAMPLES, _MOST_RESAMPLES)) // rounds)
    total = weights.sum(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        unit = np.where(weights > 0, squares / weights, squares.sum(axis=0) / total)
        if strata:
            # A row that was not seen would weigh as those of its class do.
            usual = strata.sums(squares) / strata.sums(weights)
            unit = np.fmax(squares / weights, np.where(np.isnan(usual), unit, usual))
        rows = np.nan_to_num(weights / unit) + prior
        draws = np.random.default_rng(seed).standard_gamma(rows[..., None], (*rows.shape, count))
        draws *= unit[..., None]
        # Back to the same number of rows, for metrics that depend on it.
        if strata and strata.are_set:
            draws *= np.nan_to_num(strata.sums(weights)[..., None] / strata.sums(draws))
        else:
            draws *= total[..., None] / draws.sum(axis=0)
    return draws


def _middle(draws: Array, value: Array, confidence: float) -> Bounds:
    draws = np.sort(draws, axis=-1)
    place = int((draws.shape[-1] - 1) * (1 - confidence) / 2)
    return np.minimum(draws[..., place], value), np.maximum(draws[..., -1 - place], value)
