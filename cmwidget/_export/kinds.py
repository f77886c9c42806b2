"""Which figure `kind=` asks for, and whose curves are on it."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from .._core.messages import listed, quoted, suggestion
from .._metrics.counts import POOLED
from .._model.evaluation import NO_SCORES
from .._model.label_frames import binary_run
from .._model.run import Run
from .._model.score_frames import scored_codes
from .chart import Chart
from .curves import CURVES
from .figure import as_figure
from .label_figure import labels_figure
from .traces import Trace

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

KINDS = ["matrix", *CURVES]
MOST_CURVES = 20
_SCORE_AXES = ("linear", "logit")


def check_kind(ax: Any, kind: Any, kinds: Iterable[str] = KINDS) -> None:
    if isinstance(ax, str):
        raise TypeError(f"The first argument is ax. Pass kind={quoted(ax)}.")
    if ax is not None and not hasattr(ax, "plot"):
        raise TypeError(f"ax must be one Matplotlib Axes, not {type(ax).__name__}.")
    if not isinstance(kind, str) or kind not in kinds:
        raise ValueError(f"There is no figure of kind {quoted(kind)}. {suggestion(kind, kinds)}")


def named(run: Run, name: Any) -> Run:
    return replace(run, subject=replace(run.subject, model=str(name)))


def matrix_figure(
    run: Run, ax: "Axes | None", label: Any, normalize: str | None, transpose: bool
) -> "Figure":
    """A multilabel model has a row for each label, and `label` picks one's own matrix."""
    if run.source.is_multilabel and label is not None:
        run = binary_run(run, run.source.classes.code(label, "label"))
    draw = labels_figure if run.source.is_multilabel else as_figure
    return draw(run.evaluation, ax, normalize, transpose)


def curves_figure(
    runs: list[Run],
    ax: "Axes | None",
    kind: str,
    label: Any = None,
    score_axis: str = "linear",
    confidence: float | None = None,
) -> "Figure":
    """The runs overlaid. Each is named by its subject."""
    if score_axis not in _SCORE_AXES:
        raise ValueError(f"score_axis must be one of {listed(_SCORE_AXES)}, not {score_axis!r}.")
    curve = CURVES[kind]
    if not any(run.source.scoring for run in runs):
        raise ValueError(NO_SCORES.replace("threshold", "curves"))
    shown = [run for run in runs if run.source.scoring or curve.has_points]
    traces = [
        replace(trace, confidence=confidence)
        for run in shown
        for trace in _traces(run, kind, label)
    ]
    if len(traces) > MOST_CURVES:
        advice = "Pass label for one class." if len(traces) > len(shown) else "Draw some with ax=."
        raise ValueError(f"That is {len(traces):,} curves, and {MOST_CURVES} fit. {advice}")
    chart = Chart(ax, len(traces), curve.inches)
    curve.draw(chart, traces, score_axis)
    return chart.ax.figure.figure


def _traces(run: Run, kind: str, label: Any) -> list[Trace]:
    """Of the class asked for, or the score that is thresholded, or else of each class."""
    own, curve = run.evaluation, CURVES[kind]
    if own.source.is_multilabel:
        codes = scored_codes(own).tolist() if label is None else [own.classes.code(label, "label")]
        return [_traces(binary_run(run, code), kind, None)[0] for code in codes]
    code = own.positive if label is None else own.classes.code(label, "label")
    if own.source.scoring is None:
        return [Trace(own, each) for each in (own.order.tolist() if code is None else [code])]
    if own.unit.has_background:
        if kind in ("roc", "decision", "coverage"):
            raise ValueError(
                f'A "{kind}" figure needs true negatives, and there are none among {own.unit.many}.'
            )
        return [Trace(own, POOLED if code is None else code)]
    if label is not None and code not in own.source.positive_choices:
        scored = [own.classes.values[each] for each in own.source.positive_choices]
        raise ValueError(f"label is {quoted(label)}, but the scored classes are {listed(scored)}.")
    if kind == "decision" and label is None:
        own.check_positive_is_known("Net benefit depends")
    if not own.scoring.columns:
        if not curve.of_top:
            raise ValueError(f'A "{kind}" figure needs the score of a class, not a confidence.')
        return [Trace(own, None)]
    if code is not None and not curve.of_class:
        raise ValueError(
            f'A "{kind}" figure is for a threshold on the top score of several classes, below '
            "which rows abstain. This is a class's own score."
        )
    if code is None and not curve.of_top:
        return [Trace(own, each) for each in dict.fromkeys(scored_codes(own).tolist())]
    return [Trace(own, code)]
