"""The model that the flags describe."""

from argparse import Namespace
from typing import Any

import pyarrow as pa

from .._api.confusion_matrix import ConfusionMatrix
from .._read.sheets.spelling import meaning
from .cells import spelled
from .counts import read_counts
from .flags import Refusal
from .predictions import read_predictions
from .values import Spelling, as_one_of, parts, read_by_class, read_costs

_OF_ROWS = "true pred score weight cluster threshold score_labels ignore_label from_logits by"


def open_model(given: Namespace) -> ConfusionMatrix:
    model = _from_counts(given) if given.counts else _from_predictions(given)
    if given.prevalence is None:
        return model
    shares = read_by_class(given.prevalence, "--prevalence", as_one_of(model.labels))
    return model.with_prevalence(shares)


def _from_counts(given: Namespace) -> ConfusionMatrix:
    if stray := [name for name in _OF_ROWS.split() if getattr(given, name)]:
        raise Refusal(f"--{stray[0].replace('_', '-')} is for rows, and --counts has none.")
    labels = None
    if given.labels:
        labels = list(map(spelled([parts(given.labels)]).get, parts(given.labels)))
    model = ConfusionMatrix.from_counts(read_counts(given), labels, row_axis=given.row_axis)
    if given.pos_label is not None:
        model = model.with_pos_label(as_one_of(model.labels)(given.pos_label))
    return model.with_costs(read_costs(given.costs)) if given.costs else model


def _from_predictions(given: Namespace) -> ConfusionMatrix:
    if given.row_axis:
        raise Refusal("--row-axis is for a table of counts. Pass --counts.")
    found = read_predictions(given)
    truth = found.columns["true"]
    spelling = _spelling(found.table[truth[0]].type) if len(truth) == 1 else str

    def named(flag: str) -> Any:
        names = found.columns.get(flag)
        return names[0] if names and len(names) == 1 else names

    def label(text: str | None) -> Any:
        return None if text is None else spelling(text)

    def labels(text: str | None) -> list[Any] | None:
        return None if text is None else list(map(spelling, parts(text)))

    return ConfusionMatrix.from_frame(
        found.table,
        named("true"),
        named("pred"),
        y_score=named("score"),
        sample_weight=named("weight"),
        cluster=named("cluster"),
        weight_kind=given.weight_kind,
        from_logits=given.from_logits,
        threshold=None
        if given.threshold is None
        else read_by_class(given.threshold, "--threshold", spelling),
        pos_label=label(given.pos_label),
        ignore_label=label(given.ignore_label),
        labels=labels(given.labels),
        score_labels=labels(given.score_labels),
        costs=read_costs(given.costs) or None,
    )


def _spelling(kind: Any) -> Spelling:
    """Classes on the command line are read as those of the truth's column are."""
    while hasattr(kind, "value_type"):
        kind = kind.value_type
    is_parsed = pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind)
    return meaning if is_parsed else str
