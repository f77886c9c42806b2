"""A run's earlier steps, as in training. Each keeps its counts, and none of its rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from .._core.chunks import Array, chunks, code_dtype
from .._core.messages import listed, quoted
from .._count.stacked import Stacked
from .._count.tables import Measure, Tables, distinct_cells
from .._metrics.counts import Counts
from .._metrics.metric import Metric
from .._metrics.registry import overall_metrics
from .._read.codes import plain_label
from .._read.costs import NamedCosts
from .._read.weights import WeightKind
from .._sources.past import PastStep
from .evaluation import Evaluation
from .leaderboard import summary_of
from .run import Run
from .score_measures import OF_SCORES, has_mean_ap, score_value
from .subject import Subject

# Each class's AUC takes a sort of the rows, at every step.
_MOST_RANKED = 20


@dataclass(frozen=True, eq=False, slots=True)
class Step:
    number: float
    # The number with the threshold that was in use, in words.
    name: str
    labels: tuple[Any, ...]
    # A multilabel model has no one table, and keeps its summary instead.
    table: Tables | None
    summary: pd.Series | None
    left_out: float
    weight_kind: WeightKind
    is_weighted: bool
    is_clustered: bool
    amounts: Any
    # The metrics of its scores, by name and class. An overall one has None for its class.
    figures: dict[tuple[str, Any], float]

    @classmethod
    def of(cls, run: Run, number: float) -> "Step":
        """Of all the rows as they were observed, and of the classes themselves."""
        whole = _as_observed(run)
        source, table = whole.source, None
        if not source.is_multilabel:
            own, narrow = whole.table, code_dtype(len(whole.classes))
            filled = np.any([sums[:, 0] != 0 for sums in own.sums.values()], axis=0)
            actual, predicted = (
                codes[filled].astype(narrow) for codes in (own.actual, own.predicted)
            )
            table = Tables(
                own.size, actual, predicted, {name: sums[filled] for name, sums in own.sums.items()}
            )
        at = (
            "a threshold for each class" if whole.own_thresholds else f"threshold {whole.threshold}"
        )
        # The top score at its opening threshold simply predicts the top class.
        is_cut = whole.policy and (whole.chosen or whole.rule.positive is not None)
        corrected = str(Subject(corrected=whole.subject.corrected - run.subject.corrected))
        return cls(
            number,
            ", ".join(filter(None, [str(number), f"at {at}" if is_cut else "", corrected])),
            whole.classes.values,
            table,
            summary_of(whole) if table is None else None,
            source.left_out,
            source.weight_kind,
            source.weighted,
            source.is_clustered,
            _amounts_in(whole),
            _score_figures(whole),
        )

    def table_among(self, evaluation: Evaluation) -> Tables:
        """With the codes of an evaluation whose classes include this step's."""
        assert self.table is not None
        own, sums, merges = self.table, dict(self.table.sums), evaluation.merges
        sums.pop("cost", None)
        if (amounts := _amounts_in(evaluation)) is not None:
            sums["cost"] = own.sums["cost"] if amounts == self.amounts else own.counts * np.nan
        table = Tables(own.size, own.actual.astype(np.intp), own.predicted.astype(np.intp), sums)
        if self.labels == evaluation.classes.values and not merges:
            return table
        labels = [merges.get(label, label) for label in self.labels]
        return table.recoded(evaluation.classes.recoding(labels).astype(np.intp))

    def as_run(self, latest: Run) -> Run:
        """With the latest run's classes and choices."""
        plain = _as_observed(latest)
        source = PastStep(plain.classes, self.table_among(plain), self.left_out, self.weight_kind)
        source.unit, source.weighted = plain.unit, self.is_weighted
        source.is_clustered, source.amounts = self.is_clustered, plain.source.amounts
        choices = replace(latest.choices, policy=None, slice=None)
        if not latest.whole.assumed:
            choices = replace(choices, positive=latest.whole.pos_label)
        return Run(source, choices, replace(latest.subject, step=self.name), (), latest.options)


def _score_figures(whole: Evaluation) -> dict[tuple[str, Any], float]:
    has_rows = whole.source.predictions is not None or has_mean_ap(whole)
    if not has_rows or whole.source.scoring is None:
        return {}
    scored = whole.scoring.columns if len(whole.scoring.columns) <= _MOST_RANKED else ()
    found = {
        (metric.name, None if code is None else whole.classes.values[code]): score_value(
            whole, metric, code
        )
        for metric in OF_SCORES
        for code in (scored if metric.per_class else [None])
    }
    return {key: float(value) for key, value in found.items() if not np.isnan(value)}


def _as_observed(run: Run) -> Evaluation:
    is_plain = not (run.whole.merges or run.whole.mix)
    return run.whole if is_plain else run.choosing(groups=None, prevalence=None).whole


def _amounts_in(evaluation: Evaluation) -> Any:
    costs = evaluation.costs
    return (
        (costs.label, *costs.per_row) if isinstance(costs, NamedCosts) and costs.per_row else None
    )


@dataclass(frozen=True, eq=False)
class History:
    # In the order in which they came.
    past: tuple[Step, ...] = ()
    # The step that the run's own rows are of, if they are of any.
    latest: float | None = None
    highest: float = -np.inf

    def __bool__(self) -> bool:
        return bool(self.past) or self.latest is not None

    def moved_on(self, run: Run, number: float | None) -> "History":
        """`run` gives way to the rows of step `number`. A step that comes again is replaced."""
        past = self.past
        if self.latest not in (None, number):
            past = (*past, Step.of(run, self.latest))
        if number is None:
            return History(past, None, self.highest)
        if number <= self.highest and number != self.latest:
            past = tuple(step for step in past if step.number != number)
        return History(past, number, max(number, self.highest))

    def find(self, number: float | None) -> Step | None:
        return next((step for step in self.past if step.number == number), None)

    def check_has(self, number: float) -> None:
        if number != self.latest and self.find(number) is None:
            kept = sorted({step.number for step in self.past} | {self.latest} - {None})  # type: ignore[type-var]
            known = f"The steps are {listed(kept)}." if kept else "Keep some with update(step=)."
            raise ValueError(f"There is no step {quoted(number)}. {known}")

    def with_latest(self, run: Run) -> list[Step]:
        return [] if self.latest is None else [Step.of(run, self.latest)]


def read_step(step: Any) -> float:
    number: Any = plain_label(step)
    if isinstance(number, bool) or not isinstance(number, int | float) or not abs(number) < 2**53:
        raise TypeError(f"step must be a number, such as the epoch, but it is {quoted(step)}.")
    return number


def stacked(steps: Sequence[Step], run: Run) -> Stacked:
    """The steps' tables under the run's present choices."""
    if run.whole.mix:
        return Stacked.of([step.as_run(run).whole.table for step in steps])
    return Stacked.of([step.table_among(run.whole) for step in steps])


def _batches(steps: Sequence[Step], run: Run) -> list[Counts]:
    parts = chunks(len(steps), len(run.whole.classes))
    return [run.whole.counts_of(stacked(steps[part], run)) for part in parts]


def values_along(steps: Sequence[Step], run: Run, metric: Metric, code: int | None) -> Array:
    if metric in OF_SCORES:
        whole = run.whole
        key = metric.name, whole.classes.values[code or 0] if metric.per_class else None
        # Those were worked out for the classes and rows as they were.
        is_valid = not (whole.merges or whole.mix)
        return np.array([step.figures.get(key, np.nan) if is_valid else np.nan for step in steps])
    if run.source.is_multilabel:
        return np.array([step.summary.get(metric.name, np.nan) for step in steps])  # type: ignore[union-attr]
    of_class = code is not None and metric.per_class
    return np.concatenate(
        [metric.of(each.of_class(code or 0) if of_class else each) for each in _batches(steps, run)]
    )


def side_by_side(steps: Stacked) -> Tables:
    """The same tables on the cells that any of them has."""
    actual, predicted, cell = distinct_cells(steps.size, steps.actual, steps.predicted)

    def spread(values: Array) -> Array:
        table = np.zeros((len(actual), steps.width))
        table[cell, steps.owner] = values[:, 0]
        return table

    sums: dict[Measure, Array] = {name: spread(own) for name, own in steps.sums.items()}
    return Tables(steps.size, actual, predicted, sums)


def in_order(history: History, run: Run) -> list[Step]:
    return sorted([*history.past, *history.with_latest(run)], key=lambda step: step.number)


def history_frame(
    history: History, run: Run, metric: Metric | None, code: int | None
) -> pd.DataFrame:
    """With a column for `metric`, if the summary has none."""
    steps = in_order(history, run)
    frame = _summaries(steps, run)
    if steps and metric and metric.name not in frame and not run.source.is_multilabel:
        frame[metric.name] = values_along(steps, run, metric, code)
    return frame


def _summaries(steps: Sequence[Step], run: Run) -> pd.DataFrame:
    whole = run.whole
    index = pd.Index([step.number for step in steps], name="step")
    if not steps or whole.source.is_multilabel:
        columns = summary_of(whole).index
        return pd.DataFrame([step.summary for step in steps], index, columns, float)
    metrics = overall_metrics(whole.costs is not None, whole.unit)
    batches = _batches(steps, run)
    values = {each.name: np.concatenate([each.of(own) for own in batches]) for each in metrics}
    return pd.DataFrame(
        values | {"left_out": [step.left_out for step in steps]}, index, dtype=float
    )
