"""Everything that a widget shows, as one immutable value. A refused change cannot spoil it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from .._core.sentinels import OTHER
from .._count.policies import Level
from .._metrics.metric import Metric
from .._metrics.registry import find_metric
from .._model.comparison import Comparison
from .._model.corrections import Corrections
from .._model.evaluation import Evaluation
from .._model.history import History
from .._model.label_frames import binary_run
from .._model.run import Run
from .._read.images import Images
from .._sources.source import RowQuery, Source
from .sharing import in_step

# By name. A lone model's name is None.
Runs = dict[str | None, Run]
Change = Callable[["View"], "View"]

_ALSO_IN_DETAIL = ("model_name", "compare_to", "same_threshold", "pictures", "histories", "batch")


@dataclass(frozen=True, eq=False)
class View:
    runs: Runs
    model_name: str | None = None
    compare_to: str | None = None
    selected_class: Any = None
    selected_cell: tuple[Any, Any] | None = None
    pinned_threshold: Level | None = None
    # The metrics beside the classes, once somebody has chosen them.
    chosen_metrics: tuple[Metric, ...] | None = None
    # By the name of each run that has any.
    pictures: Mapping[str | None, Images] = field(default_factory=dict)
    histories: Mapping[str | None, History] = field(default_factory=dict)
    # The past step that is shown. The run's rows, and so the scene, are always the latest step's.
    step: float | None = None
    # The runs that share one policy.
    same_threshold: tuple[str, ...] = ()
    # Choices that change no number, such as the theme.
    looks: dict[str, Any] = field(default_factory=dict)
    # The last search: its policy as on the wire, its goal in words, and its `drawn_from`.
    found: tuple[dict[str, Any], str, Any] | None = None
    # How often `update` has brought other rows, whose slices are other slices.
    batch: int = 0
    # For each set of rows that has any, also for those that `update` has replaced.
    corrections: tuple[Corrections, ...] = ()
    # Of a multilabel model: the view of its selected label's table, or of all labels pooled.
    detail: "View | None" = None
    detail_sources: Mapping[str | None, Source] = field(default_factory=dict)
    # Of the table of all labels pooled: the view of the labels themselves.
    labels: "View | None" = None

    @property
    def run(self) -> Run:
        return self.runs[self.model_name]

    @property
    def whole(self) -> Evaluation:
        """The chosen model, on all of its rows."""
        return self.run.whole

    @property
    def evaluation(self) -> Evaluation:
        """The chosen model, on the chosen slice."""
        return self.run.evaluation

    @cached_property
    def settled(self) -> Run:
        """The model that is shown, as a run of its own."""
        return self.shown.settled(self.shown.evaluation)

    @property
    def images(self) -> Images | None:
        return self.pictures.get(self.model_name)

    @property
    def history(self) -> History:
        return self.histories.get(self.model_name, History())

    @cached_property
    def shown(self) -> Run:
        """The chosen model at the chosen step."""
        run, latest = self.run, self.history.latest
        if self.step is not None and (past := self.history.find(self.step)):
            return past.as_run(run)
        return (
            run if latest is None else replace(run, subject=replace(run.subject, step=str(latest)))
        )

    @cached_property
    def evaluations(self) -> dict[str | None, Evaluation]:
        """Of the runs that have the chosen slice, which those on other rows may lack."""
        return {
            name: run.evaluation
            for name, run in self.runs.items()
            if run.with_slice_if_any() is run
        }

    @property
    def paired(self) -> bool | None:
        return self.looks.get("paired")

    @cached_property
    def comparison(self) -> Comparison | None:
        if self.labels:
            return self.labels.comparison
        if self.compare_to is not None and self.compare_to not in self.evaluations:
            raise ValueError(
                f"{self.compare_to!r} has no rows in the slice {self.evaluation.subject.slice}. "
                "Clear the slice or the comparison first."
            )
        return self.rival and Comparison(self.rival, self.evaluation, self.paired)

    @property
    def is_apart(self) -> bool:
        """Whether the comparison is with a model on other rows."""
        return self.comparison is not None and not self.comparison.paired

    @property
    def shown_metrics(self) -> tuple[Metric, ...]:
        unit, chosen = self.run.source.unit, self.chosen_metrics
        metrics = map(find_metric, unit.beside) if chosen is None else chosen
        return tuple(metric for metric in metrics if metric.exists_for(unit))

    @property
    def rival(self) -> Evaluation | None:
        """The model that this one is compared with."""
        return None if self.compare_to is None else self.runs[self.compare_to].evaluation

    @cached_property
    def pinned(self) -> Evaluation | None:
        """The chosen model at the pin, where no class has a threshold of its own."""
        pin = self.pinned_threshold
        return None if pin is None else self.run.at_only(pin).evaluation

    @property
    def table(self) -> "View":
        """The view whose matrix is drawn."""
        return self.detail or self

    @property
    def judged(self) -> "View":
        """The view that tests and averages are of. Pooled pairs are no rows, so theirs is not."""
        return self.labels or self

    @cached_property
    def drawn_from(self) -> tuple[Any, ...]:
        """What the counts and costs at any threshold follow from."""
        own = self.evaluation
        return own.source, self.model_name, own.positive, own.assumed, own.costs

    @property
    def selection(self) -> RowQuery:
        """The rows of the selected cell, or those that actually are the selected class."""
        actual, predicted = self.selected_cell or (self.selected_class, None)
        codes = self.evaluation.codes
        return RowQuery(codes(actual, "selected_cell"), codes(predicted, "selected_cell"))

    def with_run(self, run: Run) -> "View":
        return replace(self, runs={**self.runs, self.model_name: run})

    def with_each(self, change: Callable[[Run], Run]) -> "View":
        """The view with a choice that all models share."""
        return replace(self, runs={name: change(run) for name, run in self.runs.items()})

    def with_look(self, name: str, value: Any) -> "View":
        return replace(self, looks={**self.looks, name: value})

    def with_table(self, change: Change) -> "View":
        """What changes in a label's table holds for the model. A threshold is that label's own."""
        if self.detail is None:
            return self.after(change)
        detail = self.detail.after(change)
        name, sharers = detail.model_name, detail.same_threshold
        view = replace(self, detail=detail, model_name=name, compare_to=detail.compare_to)
        before, now, label = self.detail.runs[name], detail.run, self.selected_class
        if sharers != self.same_threshold:
            behind = (
                in_step(self.runs, sharers, name if name in sharers else None) if sharers else {}
            )
            view = replace(view, runs=self.runs | behind, same_threshold=sharers)
        elif (threshold := now.whole.threshold) != before.whole.threshold:
            view = view.with_run(view.run.at(threshold if label is None else {label: threshold}))
        if (kind := now.whole.weight_kind) != before.whole.weight_kind:
            view = view.with_each(lambda run: run.with_weight_kind(kind))
        if now.choices.slice is not before.choices.slice:
            view = view.with_each(lambda run: run.choosing(slice=now.choices.slice))
        return self.after(lambda _: view)

    def after(self, change: Change) -> "View":
        """The changed view, less whatever no longer applies. It raises if it cannot be counted."""
        view = change(self)._with_corrections()._following(self)._without_stale_selection()
        _ = view.comparison
        if view._pinned_on != self._pinned_on:
            view = replace(view, pinned_threshold=None)
        if view.run.source.is_multilabel:
            return view._with_detail()
        evaluation = view.evaluation
        evaluation.source.prepare(evaluation.cut)
        if view.pinned:
            evaluation.source.prepare(view.pinned.cut)
        return view

    def _following(self, before: "View") -> "View":
        """A threshold that moves takes its sharers along, and is for the latest step."""

        def has_moved(name: str | None) -> bool:
            old, new = before.runs.get(name), self.runs[name]
            return old is not None and old.choices.policy != new.choices.policy

        view, names = self, self.same_threshold
        if self.step is not None and (
            has_moved(self.model_name) or not self.history.find(self.step)
        ):
            view = replace(view, step=None)
        if not names:
            return view
        moved = [name for name in names if has_moved(name) and self.runs[name].choices.policy]
        behind = in_step(
            self.runs, names, min(moved, key=lambda name: name != self.model_name, default=None)
        )
        return replace(view, runs=view.runs | behind) if behind else view

    @property
    def _pinned_on(self) -> Any:
        whole = self.whole
        return self.model_name, whole.subject.label, whole.source.scoring and whole.new_policy(0)

    def _with_corrections(self) -> "View":
        """They belong to rows, and so to every model of those rows."""

        def corrected(run: Run) -> Run:
            own = next((each for each in self.corrections if each.fits(run.source)), None)
            return run if own is run.corrections else replace(run, corrections=own)

        runs = {name: corrected(run) for name, run in self.runs.items()}
        return self if runs == self.runs else replace(self, runs=runs)

    def _without_stale_selection(self) -> "View":
        whole, cell = self.whole, self.selected_cell

        def is_shown(label: Any) -> bool:
            if label is None or label is whole.unit.no_class or label is OTHER:
                return label is not OTHER or whole.focus is not None
            code = whole.classes.codes.get(label)
            return code is not None and (whole.focus is None or code in whole.focus)

        if all(map(is_shown, cell or [self.selected_class])):
            return self
        return replace(self, selected_class=None, selected_cell=None)

    def _with_detail(self) -> "View":
        """Every model's table of the selected label, or of all labels pooled."""
        code = self.whole.classes.codes.get(self.selected_class)
        fresh = {name: binary_run(run, code) for name, run in self.runs.items()}
        old = self.detail or replace(self, runs=fresh, selected_class=None)

        def kept(name: str | None) -> Run:
            new, before = fresh[name], old.runs.get(name, old.run)
            # The same table may hold amounts of its own by now.
            source = before.source if new.source is self.detail_sources.get(name) else new.source
            return replace(new, source=source, choices=before.choices).choosing(
                policy=new.choices.policy,
                slice=new.choices.slice,
                zero_division=new.choices.zero_division,
            )

        runs = {name: kept(name) for name in fresh}
        if (shown := runs[self.model_name]).with_slice_if_any() is not shown:
            return self.with_each(lambda run: run.choosing(slice=None))._with_detail()
        looks = {**old.looks, "paired": self.paired}
        labels = replace(self, detail=None, looks=looks, chosen_metrics=old.chosen_metrics)
        shared = {name: getattr(self, name) for name in _ALSO_IN_DETAIL}
        detail = old.after(
            partial(
                replace, runs=runs, looks=looks, labels=labels if code is None else None, **shared
            )
        )
        sources = {name: run.source for name, run in fresh.items()}
        return replace(self, detail=detail, detail_sources=sources)
