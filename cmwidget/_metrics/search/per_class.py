"""The best threshold of every class on the top score, many classes to a pass.

A class's outcomes follow from the rows that have it on top. Each distinct score among those, and
then infinity, is a step with a table of that class against the rest.
"""

from dataclasses import replace

import numpy as np

from ..._core.chunks import Array, in_parallel
from ..._count.sweep import Sweep, running_sum
from ..._count.tables import Measure, Tables, run_starts
from ..counts import Counts, remainder
from .candidates import Candidates
from .goals import Goal, Limit

# By class: the merit, the highest score that fails and the lowest that passes.
Found = dict[int, tuple[float, float, float]]

_BATCH_ROWS = 1 << 17
_ACTUAL, _PREDICTED = np.array([1, 0, 1, 0]), np.array([1, 1, 0, 0])


def best_of_classes(sweep: Sweep, counts: Counts, goal: Goal, codes: Array) -> Found:
    """Classes that cannot meet the goal are left out. `counts` is of any one table."""
    sizes = np.bincount(sweep.above, np.diff(sweep.starts), sweep.rule.size)[codes]
    # Bounds for clusters are worked out for one class at a time.
    batch = np.arange(len(codes)) if goal.clusters else sizes.cumsum() // _BATCH_ROWS
    batches = np.split(codes, run_starts(batch)[1:])
    found = in_parallel(lambda own: _search(sweep, counts, goal, own), batches, len(sweep.scores))
    return {code: best for each in found for code, best in each.items()}


def _search(sweep: Sweep, counts: Counts, goal: Goal, codes: Array) -> Found:
    owner, scores, tables = _steps(sweep, counts, codes)
    goal = replace(goal, limits=_by_step(goal.limits, owner, sweep.rule.size), folded=int(codes[0]))
    candidates = Candidates(Counts(tables, mix=counts.mix), 1, goal.dependence_at(scores))
    merits, starts = candidates.allowed_merit(goal), run_starts(owner)
    tops = np.repeat(np.fmax.reduceat(merits, starts), np.diff(starts, append=len(owner)))
    tied = np.flatnonzero(merits == tops)
    # As for one threshold: the most correct rows, and then the highest.
    tied = tied[np.lexsort((tied, candidates.counts.correct[tied], owner[tied]))][::-1]
    best = tied[run_starts(owner[tied])]
    failing = np.where(np.isin(best, starts), -np.inf, scores[best - 1])
    each = zip(merits[best].tolist(), failing.tolist(), scores[best].tolist(), strict=True)
    return dict(zip(owner[best].tolist(), each, strict=True))


def _steps(sweep: Sweep, counts: Counts, codes: Array) -> tuple[Array, Array, Tables]:
    """Each step's class and score, by class and then by score, and their tables."""
    groups = np.flatnonzero(np.isin(sweep.above, codes) & sweep.scored)
    places, group = sweep.rows_between(sweep.starts[groups], sweep.starts[groups + 1])
    # Each class ends with a row of no weight that scores infinity.
    owner = np.append(sweep.above[groups][group], codes)
    scores = np.append(sweep.scores[places], np.full(len(codes), np.inf, sweep.scores.dtype))
    order = scores.argsort()
    order = order[owner[order].astype(np.min_scalar_type(sweep.rule.size)).argsort(kind="stable")]
    owner, scores = owner[order], scores[order]
    steps = np.flatnonzero(np.append(True, (owner[1:] != owner[:-1]) | (scores[1:] != scores[:-1])))
    ends, is_hit = owner.searchsorted(owner[steps], "right"), sweep.belongs_above[groups][group]

    def cells(measure: Measure, whole: Counts) -> Array:
        weights = sweep.amounts[measure].above[places] if measure in sweep.amounts else 1.0
        running = (
            running_sum(np.append(weights * side, np.zeros(len(codes)))[order])
            for side in (is_hit, ~is_hit)
        )
        tp, fp = (sums[ends] - sums[steps] for sums in running)
        own = whole.support[owner[steps], 0]
        return np.array([tp, fp, remainder(own, tp), remainder(whole.n - own, fp)])

    sums: dict[Measure, Array] = {"count": cells("count", counts)}
    if "square" in sweep.amounts:
        sums["square"] = cells("square", counts.squares)
    return owner[steps], scores[steps], Tables(sweep.rule.size, _ACTUAL, _PREDICTED, sums)


def _by_step(limits: tuple[Limit, ...], owner: Array, size: int) -> tuple[Limit, ...]:
    """Limits that name classes, as one limit with a value for each step."""
    values: dict[Limit, Array] = {}
    for limit in (each for each in limits if each.code is not None):
        values.setdefault(Limit(limit.metric, limit.side, 0), np.full(size, np.nan))[limit.code] = (
            limit.value
        )
    shared = (limit for limit in limits if limit.code is None)
    return (*shared, *(replace(limit, value=own[owner]) for limit, own in values.items()))
