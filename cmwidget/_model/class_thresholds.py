"""Choosing a threshold for each class, or for each label."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from .._core.chunks import Array, in_parallel
from .._core.messages import listed, quoted
from .._count.decimals import shortest_between
from .._count.histogram import Histogram
from .._count.sweep import Sweep
from .._metrics.counts import Counts
from .._metrics.registry import find_metric
from .._metrics.search.goals import Called, Goal, Limit, by_name, read_goal, what_is_attainable
from .._metrics.search.per_class import Found, best_of_classes
from .._metrics.search.threshold import CountsOf, best_scores, could_match
from .evaluation import Evaluation
from .label_frames import binary_run
from .run import Run
from .thresholds import basis_of, prepared, sweep_for

_MOST_EXPLAINED = 5
# Goals of the whole table that are best where each class's own count is highest.
_SUMS = {"coverage": "flagged", "accuracy": "tp"}

# For a goal and some classes' codes.
Search = Callable[[Goal, Array], Found]


@dataclass(frozen=True, eq=False)
class ClassThresholds:
    met: dict[Any, float]
    unmet: list[Any]
    why: Callable[[], str]


def best_thresholds(
    run: Run, metric: Any, at_least: Any, at_most: Any, confidence: Any, called: Called = by_name
) -> ClassThresholds:
    """`run` is settled: it has no slice or groups to apply."""
    whole = run.whole
    _ = whole.scoring
    assert whole.policy is not None
    whole.policy.check_can_be_per_class(whole.rule)
    goal = read_goal(
        "f1" if metric is None else metric, at_least, at_most, confidence, whole.classes
    )
    goal = _for_each_class(whole, goal, called)
    search = _of_labels(run) if whole.source.is_multilabel else _of_top_classes(whole, goal)
    found, labels = search(goal, np.arange(len(whole.classes))), whole.classes.values
    met = [code for code in whole.order.tolist() if code in found]
    unmet = [code for code in whole.order.tolist() if code not in found]
    _, failing, passing = np.array([found[code] for code in met]).reshape(-1, 3).T
    thresholds = shortest_between(failing, passing, whole.scoring.precision)
    # A class that is never on top has no scores to tell one threshold from another.
    thresholds[np.isinf(failing) & np.isinf(passing) & (failing < passing)] = whole.policy.threshold

    def attainable(code: int) -> str:
        def merit(own: Goal) -> float | None:
            return search(own, np.array([code])).get(code, [None])[0]

        return (
            f"For {quoted(labels[code])}, {what_is_attainable(goal.of_class(code), called, merit)}."
        )

    def why() -> str:
        names = listed(labels[code] for code in unmet)
        explained = " ".join(map(attainable, unmet[:_MOST_EXPLAINED]))
        count = f"{len(unmet):,} of {len(labels):,} classes"
        return f"No threshold meets the goal for {count}: {names}. {explained}{basis_of(whole)}"

    return ClassThresholds(
        dict(zip((labels[code] for code in met), thresholds.tolist(), strict=True)),
        [labels[code] for code in unmet],
        why,
    )


def _for_each_class(whole: Evaluation, goal: Goal, called: Called) -> Goal:
    for metric in goal.metrics:
        metric.checked_for(whole.unit)
    how, _, averaged = goal.metric.name.partition("_")
    if how in ("macro", "weighted"):
        goal = replace(goal, metric=find_metric(averaged))
    elif goal.metric.name in _SUMS and not whole.source.is_multilabel:
        own = find_metric(_SUMS[goal.metric.name])
        goal = replace(goal, metric=own, aim=Limit(own, "at_least", 0))
    for metric in goal.metrics:
        if not metric.per_class:
            raise ValueError(
                f"{called(metric)} is of all classes together, and each is searched by itself. "
                "Use a metric of a class, such as f1, precision or recall."
            )
    return goal


def _best(sweep: Sweep, counts_of: CountsOf, goal: Goal) -> tuple[float, float, float] | None:
    (best,) = best_scores(sweep, counts_of, [goal])
    return best and (best.merit, *sweep.neighbours(best.score))


def _each(find: Callable[[Goal, int], tuple[float, float, float] | None], rows: int) -> Search:
    def search(goal: Goal, codes: Array) -> Found:
        every = codes.tolist()
        found = in_parallel(lambda code: find(goal.of_class(code), code), every, rows * len(every))
        return {code: best for code, best in zip(every, found, strict=True) if best}

    return search


def _of_labels(run: Run) -> Search:
    def find(goal: Goal, code: int) -> tuple[float, float, float] | None:
        label = binary_run(run, code).whole
        goal = prepared(label, goal)
        return _best(sweep_for(label, goal), label.counts_of, goal)

    return _each(find, run.source.rows_in_memory)


def _of_top_classes(whole: Evaluation, wanted: Goal) -> Search:
    ready, folded = prepared(whole, wanted), partial(Counts, mix=whole.counts.mix)

    def on_these_rows(goal: Goal, code: int | None = None) -> Goal:
        return replace(goal, clusters=ready.clusters, is_monotone=ready.is_monotone, folded=code)

    def matters(code: int, own: Histogram) -> Array:
        return could_match(
            own.sweep, folded, on_these_rows(wanted.of_class(code), code), own.bins[0]
        )

    if (sweeps := whole.source.class_sweeps(whole.rule, matters)) is not None:
        return _each(lambda goal, code: _best(sweeps[code], folded, on_these_rows(goal, code)), 0)
    return lambda goal, codes: best_of_classes(
        whole.sweep, whole.counts, on_these_rows(goal), codes
    )
