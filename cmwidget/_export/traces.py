"""The numbers behind one curve of a figure: one model, and one class's score or the top score."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .._core.chunks import Array
from .._count.stops import Axis, axes_for, choose_stops
from .._metrics.counts import POOLED, Counts
from .._metrics.registry import find_metric
from .._metrics.scores import calibration, rank_metrics
from .._model.evaluation import Evaluation
from .._model.net_benefit import net_benefits
from .._model.score_frames import mean_average_precision
from .._model.uncertainty import auc_bounds, check_counts_are_rows
from .numbers import count_text, rate_text
from .report import rule_sentence, shortened
from .spacing import spacing_of

# Up to this many distinct scores, a curve has a point for each.
_MOST_POINTS = 4000
_MOST_COUNTS = 2_000_000


def unscored_weight(evaluation: Evaluation) -> float:
    sweep = evaluation.sweep
    return float(sweep.split(sweep.starts[:-1, None])[0][~sweep.scored].sum())


@dataclass(frozen=True)
class Phrase:
    """Something true of a curve: in full for a caption, and in short for a legend."""

    full: str
    short: str


@dataclass(frozen=True, eq=False)
class Trace:
    model: Evaluation
    # The class whose score is drawn. None stands for the top score.
    code: int | None
    # Of the interval beside the ROC AUC, if there is to be one.
    confidence: float | None = None

    @property
    def has_scores(self) -> bool:
        scoring = self.model.source.scoring
        is_scored = self.code in (None, *self.model.source.positive_choices)
        return scoring is not None and (is_scored or self.model.unit.has_background)

    @cached_property
    def scored(self) -> Evaluation:
        return self.model if self.code == POOLED else self.model.for_class(self.code)

    @cached_property
    def marks(self) -> list[float]:
        """The model's thresholds on this score. It has none where it decides by another score."""
        if self.model.cut is None or self.scored is not self.model:
            return []
        return self.model.cut.policy.levels

    @property
    def is_on_curve(self) -> bool:
        """Whether the model's predictions are those of its marks, as they are not by class."""
        return bool(self.marks) and not self.model.own_thresholds

    @cached_property
    def thresholds(self) -> Array:
        own = self.scored
        sweep, spacing = own.sweep, spacing_of(own)
        most = int(np.clip(_MOST_COUNTS // len(sweep.starts), 100, _MOST_POINTS))
        stops = choose_stops(sweep, axes_for(sweep, own.scoring), most // 4 if spacing else most)
        stops = own.source.answerable(own.rule, stops)
        # A drawing's steps would show single rows' weights and amounts as a table's would.
        return spacing.kept(self.marks, stops, True) if spacing else np.union1d(stops, self.marks)

    @cached_property
    def _counts(self) -> Counts:
        own = self.scored
        return own.counts_of(own.source.tables(own.rule, self.thresholds))

    def _measured(self, name: str, counts: Counts) -> Array:
        metric = find_metric(name)
        return metric.of(counts.of_class(self.code or 0) if metric.per_class else counts)

    def series(self, name: str) -> Array:
        return self._measured(name, self._counts)

    def marked(self, name: str) -> Array:
        """A metric at each mark, or else of the model's own predictions."""
        if not self.is_on_curve:
            return self._measured(name, self.model.counts)
        return self.series(name)[self.thresholds.searchsorted(self.marks)]

    def net_benefit(self) -> Array:
        return net_benefits(self._counts.of_class(self.code or 0), self.thresholds)["net_benefit"]

    def treat_all(self, risks: Array) -> Array:
        return net_benefits(self.model.counts.of_class(self.code or 0), risks)["treat_all"]

    def costs(self) -> tuple[Array, Array]:
        """Thresholds, and the cost at each. A sum of amounts needs its rows spaced cell by cell."""
        spacing, costs = spacing_of(self.scored), self.series("cost")
        kept = spacing.kept(self.marks, self.thresholds) if spacing else self.thresholds
        return kept, costs[self.thresholds.searchsorted(kept)]

    def area(self, name: str, title: str) -> str:
        """The ROC AUC or the average precision, in words."""
        source, code = self.model.source, self.code or 0
        if self.model.subject.apart:
            # Those labels' rows stay put, so the area says nothing of the scores.
            return ""
        if self.code == POOLED:
            return f"all classes together; mAP {rate_text(mean_average_precision(self.model))}"
        if self.model.unit.has_background:
            return f"{title} {rate_text(source.average_precisions()[code])}"
        is_rough = max(source.ranking_errors(code) or [0]) > 0.0005
        value = getattr(rank_metrics(source.ranking(code)), name)
        text = f"{title} {'≈' * is_rough}{rate_text(value)}"
        if self.confidence and name == "roc_auc":
            check_counts_are_rows(self.model)
            low, high = map(rate_text, auc_bounds(self.model, code, self.confidence))
            text += f", {self.confidence * 100:g}% CI {low}–{high}"
        unscored = unscored_weight(self.scored)
        return text + f", without {count_text(unscored)} unscored" * bool(unscored)

    def axis(self, name: str) -> Axis:
        axes = axes_for(self.scored.sweep, self.scored.scoring)
        return axes.get(name, axes["linear"])

    def calibration(self, axis: Axis) -> tuple[Array, Array]:
        """The mean score of each bin that has rows, and the share that came true."""
        edges, spacing = axis.edges(10).round(14), spacing_of(self.scored)
        rows, score, observed = calibration(self.scored.sweep, edges)
        shown = (rows > 0) & ~spacing.sparse_bins(edges) if spacing else rows > 0
        return score[shown], observed[shown]

    @property
    def mark_text(self) -> str:
        if not self.marks:
            return "As predicted"
        if self.model.own_thresholds:
            return "Thresholds by class"
        values = [f"{mark:.15g}" if float(f"{mark:.15g}") == mark else mark for mark in self.marks]
        return f"Threshold{'s' * (len(values) > 1)} {', '.join(map(str, values))}"

    @property
    def phrases(self) -> list[Phrase]:
        model, subject = self.model, self.model.subject
        found = [Phrase(subject.model, subject.model)]
        for part in str(replace(subject, model="")).split(" · "):
            found.append(Phrase(part, part.removeprefix("Only ").removeprefix("For label ")))
        if self.code is not None and not subject.label:
            found.append(self._class_phrase(self.code))
        # Whatever the marks alone do not say of the rule.
        is_idle = model.policy is None or (model.rule.positive is None and model.is_at_opening)
        if len(self.marks) != 1 and not is_idle:
            found.append(Phrase(rule_sentence(model).rstrip("."), ""))
        return [phrase for phrase in found if phrase.full]

    def _class_phrase(self, code: int) -> Phrase:
        name = "All classes" if code == POOLED else shortened(self.model.classes.names[code], 40)
        if self.model.unit.has_background:
            return Phrase(name, name)
        if len(self.model.classes) > 2:
            return Phrase(f"{name} against the rest", name)
        is_assumed = "pos_label" in self.scored.undecided
        return Phrase(f"Positive class: {name}{' (assumed)' * is_assumed}", name)
