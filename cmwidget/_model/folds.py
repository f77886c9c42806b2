"""A run of the out-of-fold predictions of a cross-validation."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from .._core.messages import warn
from .._read.alignment import index_of, shared_index
from .._read.estimator import own_pos_label
from .._read.folds import OutOfFold, read_folds
from .._read.multilabel import is_multilabel
from .opening import Arguments, from_arrays, from_estimator
from .run import Run


def from_cv_results(results: Any, X: Any, y: Any, given: Arguments) -> Run:
    folds = read_folds(results, X, y)
    per_row = {"sample_weight": given.sample_weight, "cluster": given.cluster}
    shared_index({name: index_of(each) for name, each in {"y": y, **per_row}.items()})
    per_row = {name: folds.take(each, name) for name, each in per_row.items()}
    if per_row["cluster"] is None and folds.has_repeats:
        per_row["cluster"] = folds.rows
    if isinstance(costs := given.costs, Mapping):
        costs = {name: folds.take(each, f"costs[{name!r}]") for name, each in costs.items()}
    given = replace(given, **per_row, costs=costs, data=folds.data(given.data, X, y))
    if is_multilabel(y, None, None, given.ignore_label):
        asked = folds.label_outputs(X, given.threshold)
        return from_arrays(folds.take(y, "y"), asked.pop("y_pred", None), replace(given, **asked))
    if given.pos_label is None:
        given = replace(given, pos_label=own_pos_label(folds.estimators[0]))
    estimator = OutOfFold(folds)
    run = from_estimator(estimator, X, folds.take(y, "y"), given)
    # A scorer may have had the weights too.
    warn(notices := estimator.notices(results, y) if given.sample_weight is None else ())
    return replace(run, notices=(*run.notices, *notices)) if notices else run
