"""What a multilabel model says in place of a single matrix."""

from dataclasses import replace
from typing import Any

import pandas as pd

from .._count.policies import Policy
from .._metrics.label_sets import LabelErrors
from .._metrics.registry import USUAL_AVERAGES
from .choices import Choices
from .evaluation import Evaluation
from .frames import pairs_frame, series_of
from .run import Run


def label_errors(evaluation: Evaluation) -> LabelErrors:
    source: Any = evaluation.source
    return source.errors(evaluation.cut)


def summary_series(evaluation: Evaluation) -> pd.Series:
    counts, per_row = evaluation.counts, label_errors(evaluation).per_row(evaluation.zero_division)
    averages = {metric.name: metric.of(counts)[0] for metric in USUAL_AVERAGES}
    return series_of(
        {"n": counts.n[0], **averages, **per_row, "left_out": evaluation.source.left_out}
    )


def confusions_frame(evaluation: Evaluation) -> pd.DataFrame:
    return pairs_frame(
        evaluation, *label_errors(evaluation).mix_ups(), evaluation.counts.classes.fn
    )


def binary_run(run: Run, code: int | None) -> Run:
    """One label, or all of them pooled, as an ordinary problem at its threshold."""
    whole = run.whole
    policy, label = whole.policy, None if code is None else whole.classes.values[code]
    own = policy and Policy(
        policy.handles.get(label, policy.threshold), True, policy.is_probability
    )
    choices = Choices(own, positive=True, zero_division=whole.zero_division)
    apart = len(whole.own_thresholds) if code is None else 0
    name = "all labels pooled" if code is None else f"label {whole.classes.names[code]}"
    return Run(
        whole.source.table_of(code, whole.cut),
        choices,
        replace(run.subject, label=name, apart=apart),
    )
