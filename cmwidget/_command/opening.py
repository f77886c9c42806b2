"""The model that the flags describe."""

from argparse import Namespace
from dataclasses import replace
from typing import Any

import pyarrow as pa

from .._api.confusion_matrix import ConfusionMatrix
from .._export.kinds import named
from .._model.combining import on_same_classes
from .._read.sheets.spelling import meaning
from .cells import spelled
from .counts import read_counts
from .flags import Refusal
from .predictions import Predictions, read_predictions
from .values import Spelling, as_one_of, parts, read_by_class, read_costs

_OF_ROWS = "true pred score weight cluster threshold score_labels ignore_label from_logits by"
_OF_ROWS += " compare_to"


def open_models(given: Namespace) -> list[ConfusionMatrix]:
    """The model, and then any that it is compared with. Two are named by their columns."""
    if given.counts:
        return [_reweighted(_from_counts(given), given)]
    if given.row_axis:
        raise Refusal("--row-axis is for a table of counts. Pass --counts.")
    if given.compare_to and given.pred and given.score:
        raise Refusal("--compare-to goes with --pred or with --score, and not with both.")
    found = read_predictions(given)
    if not given.compare_to:
        return [_reweighted(_from_predictions(found, given), given)]
    role = "score" if given.score else "pred"
    earlier = replace(found, columns=found.columns | {role: found.columns["compare_to"]})
    models = (_reweighted(_from_predictions(each, given), given) for each in (found, earlier))
    names = getattr(given, role), given.compare_to
    runs = on_same_classes(
        [named(each._run, name) for each, name in zip(models, names, strict=True)]
    )
    return list(map(ConfusionMatrix._of, runs))


def _reweighted(model: ConfusionMatrix, given: Namespace) -> ConfusionMatrix:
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


def _from_predictions(found: Predictions, given: Namespace) -> ConfusionMatrix:
    truth = found.columns["true"]
    spelling = _spelling(found.table[truth[0]].type) if len(truth) == 1 else str

    def column(flag: str) -> Any:
        names = found.columns.get(flag)
        return names[0] if names and len(names) == 1 else names

    def label(text: str | None) -> Any:
        return None if text is None else spelling(text)

    def labels(text: str | None) -> list[Any] | None:
        return None if text is None else list(map(spelling, parts(text)))

    return ConfusionMatrix.from_frame(
        found.table,
        column("true"),
        column("pred"),
        y_score=column("score"),
        sample_weight=column("weight"),
        cluster=column("cluster"),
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
