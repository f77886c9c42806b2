"""`find_slices`: what is searched, and what was found as a frame."""

import threading
import time
from collections.abc import Iterator
from math import comb, exp
from typing import Any

import numpy as np
import pandas as pd

from .._core.messages import quoted
from .._core.noted import noted
from .._core.progress import reported
from .._metrics.evidence import Share
from .._metrics.metric import Metric
from .._metrics.registry import find_metric
from .._read.row_data import check_column
from .._read.weights import check_decided
from .._sources.survey import Survey
from .evaluation import Evaluation
from .frames import as_counts
from .slice_search import SliceSearch
from .slices import Sliced

CONFIDENCE = 0.95
_DEEPEST, _MOST_SETS = 3, 20_000
# So many are looked for whatever `top` is, since the surest is not always the worst.
_FEWEST_SOUGHT = 10
_TURN_SECONDS = 0.1


class Hunt:
    """One search, which runs a step at a time so that it can be watched and stopped."""

    def __init__(
        self,
        evaluation: Evaluation,
        metric: Metric,
        code: int | None,
        columns: Any = None,
        depth: int = 2,
        top: int = 10,
    ) -> None:
        _check_count("depth", depth, _DEEPEST)
        _check_count("top", top, 100)
        self.metric, self.code = metric, code
        if why := evaluation.source.why_no_search:
            raise ValueError(why)
        shares = _shares(metric, code, len(evaluation.classes))
        survey = evaluation.source.survey(evaluation.cut)
        names = _columns(evaluation, columns)
        check_decided(evaluation.source.weight_kind)
        if (sets := count_of_sets(len(names), depth)) > _MOST_SETS:
            raise ValueError(
                f"{len(names):,} columns at depth {depth} make {sets:,} sets of columns, and the "
                f"limit is {_MOST_SETS:,}. Pass columns, or a lower depth."
            )
        # Each slice with its p-value, the worst first.
        self.found: list[tuple[dict[Any, Any], float]] = []
        # Why each column that was not searched was not.
        self.skipped: dict[Any, str] = {}
        self.tried, self.done, self.depth = 0, 0.0, depth
        self._lock = threading.Lock()
        self._steps = self._work(evaluation, survey, shares, names, columns is not None, top)

    def advance(self, seconds: float) -> float:
        """Works on for about so long, and gives the share that is done."""
        with self._lock:
            end = time.monotonic() + seconds
            while self.done < 1 and time.monotonic() < end:
                # The steps end early only after an error or an interrupt.
                if (done := next(self._steps, None)) is None:
                    raise ValueError("The search was cut short. Start it again.")
                self.done = done
            if self.done == 1:
                # The steps hold the rows.
                self._steps = iter(())
            return self.done

    def finish(self) -> None:
        reported(iter(lambda: self.advance(_TURN_SECONDS), 1), "Searching")

    def _work(
        self,
        evaluation: Evaluation,
        survey: Survey,
        shares: list[Share],
        names: list[Any],
        are_named: bool,
        top: int,
    ) -> Iterator[float]:
        depth = self.depth
        binnings, reading = [], len(names) / (len(names) + count_of_sets(len(names), depth) / 4)
        for place, name in enumerate(names):
            is_twice = evaluation.source.columns.count(name) > 1
            binning = "a name used twice" if is_twice else survey.binning(name, are_named)
            if isinstance(binning, str):
                self.skipped[name] = binning
            else:
                binnings.append(binning)
            yield reading * (place + 1) / len(names)
        search = SliceSearch(survey, binnings, shares, depth)
        for done in search.steps(max(top, _FEWEST_SOUGHT)):
            yield reading + (0.99 - reading) * done
        found = [
            (
                {
                    each.binning.column: each.value
                    for each in sorted(conditions, key=lambda each: binnings.index(each.binning))
                },
                exp(-evidence),
            )
            for _, conditions, evidence, _ in search.found
        ]
        self.tried, self.found = search.tried, self._worst_first(evaluation, found)[:top]
        yield 1

    def _worst_first(self, evaluation: Evaluation, found: list[Any]) -> list[Any]:
        if not found:
            return []
        metric, code = self.metric, self.code
        slices, sign = slices_at(evaluation, found), -1 if metric.better == "lower" else 1
        values = best = sign * slices.values(metric, code)
        if _exact_share(metric) is None:
            # It was another share that was tested, so this one must at least look worse.
            best = np.max(sign * np.array(slices.bounds(metric, code, CONFIDENCE)), axis=0)
        is_worse = best < sign * slices.of_whole(metric, code)
        return [found[place] for place in np.argsort(values, kind="stable") if is_worse[place]]

    @property
    def note(self) -> str:
        count = len(self.found)
        verdict = f"{count or 'none'} {'is' if count < 2 else 'are'} worse than chance explains"
        note = f"Of {self.tried:,} slices{' of one column' * (self.depth == 1)} tried, {verdict}."
        by_reason: dict[str, list[str]] = {}
        for name, reason in self.skipped.items():
            by_reason.setdefault(reason, []).append(str(name))
        skipped = "; ".join(f"{_some(names)} ({reason})" for reason, names in by_reason.items())
        return f"{note} Skipped: {skipped}." if skipped else note

    def frame(self, evaluation: Evaluation, code: int | None) -> pd.DataFrame:
        """With the figures of this evaluation, which may be a later one than was searched."""
        metric, columns = self.metric, np.empty((5, 0))
        if self.found:
            slices = slices_at(evaluation, self.found)
            values, bounds = slices.values(metric, code), slices.bounds(metric, code, CONFIDENCE)
            gaps = values - slices.of_whole(metric, code)
            columns = np.array([slices.sizes, values, gaps, *bounds])
        frame = pd.DataFrame(
            {
                "where": pd.Series([dict(where) for where, _ in self.found], dtype=object),
                "n": as_counts(columns[0], evaluation.source.whole),
                **dict(zip(("value", "gap", "low", "high"), columns[1:], strict=True)),
                "p_value": np.array([chance for _, chance in self.found], float),
            }
        )
        return noted(frame, self.note, tried=self.tried, skipped=dict(self.skipped))


def find_slices(
    evaluation: Evaluation, metric: Any, label: Any, columns: Any, depth: int, top: int
) -> pd.DataFrame:
    entry = find_metric(metric)
    if label is not None and not entry.per_class:
        raise ValueError(f'{entry.name} is of all classes. With label, pass one such as "recall".')
    hunt = Hunt(evaluation, entry, class_for(evaluation, entry, label), columns, depth, top)
    hunt.finish()
    return hunt.frame(evaluation, hunt.code)


def class_for(evaluation: Evaluation, metric: Metric, label: Any) -> int | None:
    if not metric.per_class:
        return None
    if label is not None:
        return evaluation.classes.code(label, "label")
    evaluation.check_positive_is_known(f"Without label, {metric.name} depends")
    return evaluation.positive


def slices_at(evaluation: Evaluation, found: list[tuple[dict[Any, Any], float]]) -> Sliced:
    return Sliced(evaluation, {at: evaluation.where(own) for at, (own, _) in enumerate(found)})


def count_of_sets(columns: int, depth: int) -> int:
    return sum(comb(columns, size) for size in range(1, depth + 1))


def deepest_for(columns: int) -> int:
    """The usual depth, or less where that would be refused."""
    return 2 if count_of_sets(columns, 2) <= _MOST_SETS else 1


def _exact_share(metric: Metric) -> Metric | None:
    """The share of rows that rises and falls with the metric, as Jaccard does with F1."""
    name = {"f1": "jaccard", "micro_recall": "accuracy", "micro_precision": "covered_accuracy"}
    return (
        metric if metric.parts else find_metric(name[metric.name]) if metric.name in name else None
    )


def _shares(metric: Metric, code: int | None, size: int) -> list[Share]:
    if metric.is_amount or metric.better is None:
        why = "grows with the number of rows" if metric.better else "is neither good nor bad"
        raise ValueError(f'{metric.name} {why}. Search by a rate, such as "accuracy" or "recall".')
    if metric.per_class and code is None:
        raise ValueError(
            f"{metric.name} belongs to one class. Pass label, or use macro_{metric.name}."
        )
    if exact := _exact_share(metric):
        return [Share(exact, code)]
    if code is not None:
        return [Share(find_metric(name), code) for name in ("recall", "specificity", "precision")]
    # With two classes, errors in the rarer one can spoil a metric and hardly touch accuracy.
    recalls = [Share(find_metric("recall"), each) for each in range(2 * (size == 2))]
    return [Share(find_metric("accuracy"), None), *recalls]


def _columns(evaluation: Evaluation, given: Any) -> list[Any]:
    held = evaluation.source.columns
    if not held:
        raise ValueError("This model has no columns to search. Build it with data=.")
    if given is None:
        return list(dict.fromkeys(held))
    names = [given] if isinstance(given, str | int) else list(dict.fromkeys(given))
    if not names:
        raise ValueError("columns is empty. Pass some names, or None for all.")
    for name in names:
        check_column(name, held, "columns")
    return names


def _check_count(argument: str, given: Any, most: int) -> None:
    if not isinstance(given, int | np.integer) or isinstance(given, bool) or not 1 <= given <= most:
        raise ValueError(f"{argument} is a whole number from 1 to {most}, not {quoted(given)}.")


def _some(names: list[str], most: int = 6) -> str:
    more = f" and {len(names) - most:,} more" * (len(names) > most)
    return ", ".join(name[:40] for name in names[:most]) + more
