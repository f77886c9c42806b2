"""Everything that a widget shows, as one immutable value. A refused change cannot spoil it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from .._inputs.images import Images
from .._inputs.messages import check_keywords
from .._metrics.metric import Metric
from .._metrics.registry import find_metric
from .._model.evaluation import Evaluation
from .._model.groups import Groups, Path
from .._model.slices import sliced
from .._sentinels import ABSTAINED, OTHER
from .._sources.slicing import DEFAULT_BINS
from .._sources.source import RowQuery

USUAL_METRICS = tuple(map(find_metric, ("precision", "recall", "specificity", "f1", "support")))


@dataclass(frozen=True, eq=False)
class View:
    # By name, as they were given. A lone model's name is None.
    models: dict[str | None, Evaluation]
    # The same with closed groups merged, each at its own threshold.
    shown: dict[str | None, Evaluation]
    model_name: str | None = None
    compare_to: str | None = None
    groups: Groups | None = None
    expanded: frozenset[Path] = frozenset()
    selected_slice: tuple[Any, Any] | None = None
    selected_class: Any = None
    selected_cell: tuple[Any, Any] | None = None
    pinned_threshold: float | None = None
    shown_metrics: tuple[Metric, ...] = USUAL_METRICS
    images: Images | None = None
    # Choices that change no number, such as the theme.
    looks: dict[str, Any] = field(default_factory=dict)

    @property
    def whole(self) -> Evaluation:
        """The chosen model, on all of its rows."""
        return self.shown[self.model_name]

    @cached_property
    def evaluation(self) -> Evaluation:
        """The chosen model, on the chosen slice."""
        return self._sliced(self.model_name)

    @cached_property
    def rival(self) -> Evaluation | None:
        """The model that this one is compared with."""
        return None if self.compare_to is None else self._sliced(self.compare_to)

    def _sliced(self, name: str | None) -> Evaluation:
        evaluation = self.shown[name]
        if name is not None:
            evaluation = replace(evaluation, subject=replace(evaluation.subject, model=name))
        if self.selected_slice is None:
            return evaluation
        column, value = self.selected_slice
        bins = DEFAULT_BINS if value is None or isinstance(value, pd.Interval) else None
        return sliced(evaluation, column, bins).parts[value]

    @property
    def selection(self) -> RowQuery:
        """The rows of the selected cell, or those that actually are the selected class."""
        actual, predicted = self.selected_cell or (self.selected_class, None)
        codes = self.evaluation.codes
        return RowQuery(codes(actual, "selected_cell"), codes(predicted, "selected_cell"))

    def prepare(self) -> None:
        evaluation = self.evaluation
        evaluation.source.prepare(evaluation.cut)
        if self.pinned_threshold is not None:
            evaluation.source.prepare(evaluation.at(self.pinned_threshold).cut)

    def with_shown(self, change: Any) -> "View":
        """The view with `change` applied to every model."""
        return replace(self, shown={name: change(each) for name, each in self.shown.items()})

    def with_thresholds(self, threshold: Any) -> "View":
        if not isinstance(threshold, Mapping):
            scored = [name for name, each in self.shown.items() if each.threshold is not None]
            threshold = dict.fromkeys(scored or self.shown, threshold)
        check_keywords(threshold, list(self.shown))  # type: ignore[arg-type]
        moved = {name: self.shown[name].at(value) for name, value in threshold.items()}
        return replace(self, shown=self.shown | moved)

    def without_stale_selection(self) -> "View":
        whole = self.whole

        def is_shown(label: Any) -> bool:
            if label is ABSTAINED or label is OTHER:
                return label is ABSTAINED or whole.focus is not None
            code = whole.classes.codes.get(label)
            return code is not None and (whole.focus is None or code in whole.focus)

        cell = self.selected_cell
        return replace(
            self,
            selected_class=self.selected_class if is_shown(self.selected_class) else None,
            selected_cell=cell if cell and all(map(is_shown, cell)) else None,
        )
