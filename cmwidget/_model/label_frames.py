"""What a multilabel model says in place of a single matrix."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from .._core.chunks import Array
from .._count.policies import Policy
from .._metrics.counts import Outcomes
from .._metrics.label_sets import LabelErrors
from .._metrics.metric import Metric
from .._metrics.registry import find_metric
from .choices import Choices
from .evaluation import Evaluation
from .frames import class_metrics, pairs_frame, with_data
from .run import Run


def label_errors(evaluation: Evaluation) -> LabelErrors:
    source: Any = evaluation.source
    return source.errors(evaluation.cut)


def outcomes_frame(evaluation: Evaluation, as_shares: bool = False) -> pd.DataFrame:
    """Each label's four counts, or their shares of the rows with it and of those without."""
    names = ("recall", "fpr", "fnr", "specificity") if as_shares else Outcomes._fields
    frame = class_metrics(evaluation, [find_metric(name) for name in names])
    return frame.set_axis(list(Outcomes._fields), axis=1)


def confusions_frame(evaluation: Evaluation) -> pd.DataFrame:
    return pairs_frame(
        evaluation, *label_errors(evaluation).mix_ups(), evaluation.counts.classes.fn
    )


def changed_rows(old: Evaluation, new: Evaluation, among: Array) -> pd.DataFrame:
    """The marked rows, with a list of labels for the truth and for each model's prediction."""
    sources: Any = old.source, new.source
    sets, places = sources[1].label_sets, np.flatnonzero(among)
    labels = new.classes.index.to_numpy(object)

    def lists(marks: Any) -> list[list[Any]]:
        own = marks.tocsr()[places].sorted_indices()
        return [labels[own.indices[start:end]].tolist() for start, end in pairwise(own.indptr)]

    rows = sets.rows
    columns = {
        "actual": lists(sets.actual),
        "predicted": lists(sources[1].predicted_labels(new.cut)),
        "before": lists(sources[0].predicted_labels(old.cut)),
        "weight": None if rows.weights is None else rows.weights[places],
    }
    origin, positions = rows.origin, rows.caller_positions(places)
    index = pd.Index(positions) if origin.index is None else origin.index.take(positions)
    return with_data(columns, origin.data and origin.data.take(positions), index)


def binary_run(run: Run, code: int | None) -> Run:
    """One label, or all of them pooled, as an ordinary problem at its threshold."""
    return binary_of(run.whole, code).choosing(slice=run.choices.slice)


def binary_of(evaluation: Evaluation, code: int | None) -> Run:
    policy, classes = evaluation.policy, evaluation.classes
    label = None if code is None else classes.values[code]
    own = policy and Policy(
        policy.handles.get(label, policy.threshold), True, policy.is_probability
    )
    choices = Choices(own, positive=True, zero_division=evaluation.zero_division)
    apart = len(evaluation.own_thresholds) if code is None else 0
    name = "all labels pooled" if code is None else f"label {classes.names[code]}"
    subject = replace(evaluation.subject, label=name, apart=apart)
    return Run(evaluation.source.table_of(code, evaluation.cut), choices, subject)


def scores_of(run: Run, label: Any) -> Evaluation:
    """One label's scores, or those of all labels as one, whichever have their own threshold."""
    if label is not None:
        return binary_of(run.whole, run.whole.classes.code(label, "label")).whole
    return binary_of(
        run.at_only(run.whole.threshold).whole if run.whole.policy else run.whole, None
    ).whole


def of_pooled(name: Any) -> Metric:
    """A micro average, as the metric of the table of all labels pooled."""
    metric = find_metric(name)
    metric = (
        find_metric(metric.name.removeprefix("micro_"))
        if metric.name.startswith("micro_")
        else metric
    )
    if not metric.per_class:
        raise ValueError(
            f"A shared threshold is searched by micro averages, and {metric.name} is not one. "
            "For a threshold for each label, which suits a macro average, use best_thresholds."
        )
    return metric
