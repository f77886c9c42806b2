"""Rows with any number of labels each, as indicator matrices or as lists."""

from collections.abc import Set
from dataclasses import dataclass, replace
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from .._core.chunks import Array
from .._core.messages import listed
from .arrays import as_array, as_numbers, column_names, is_collection, is_sparse
from .classes import (
    Classes,
    arrange,
    check_one_type,
    label_list,
    read_display_labels,
)
from .estimator import SCORE_METHODS
from .factorize import factorize
from .indicators import as_indicator, has_columns, indicator_names, is_one_hot
from .label_columns import paired_columns
from .labelled_rows import LabelledRows
from .model_output import check_not_a_result, unwrapped
from .predictions import Predictions, read_aligned
from .problem import ClassOptions, Given, Problem
from .score_columns import KnownClasses, ScoreColumns, are_default_names, match_columns
from .score_forms import read_scores
from .scores import JUST_ABOVE
from .weights import read_weights

NOT_BOTH = "Multilabel input takes y_pred, or a score for every label, but not both."


@dataclass(frozen=True, eq=False)
class LabelSets:
    """Which rows have which labels: `values[codes[i]]` is a label of the row `rows[i]`."""

    length: int
    rows: Array
    codes: Array
    values: list[Any]
    # For a matrix: whether its columns are known only by their places.
    by_place: bool = False
    is_matrix: bool = False
    missing: Array | bool = False


def _is_table(values: Any) -> bool:
    return len(getattr(values, "shape", ())) == 2


def is_multilabel(
    y_true: Any, y_pred: Any, declared: bool | None, ignore_label: Any = None
) -> bool:
    """Rows that are all one-hot are multiclass, and a matrix of other labels is neither."""
    check_not_a_result(y_true, "y_true")
    if declared is not None:
        return bool(declared)
    if not has_columns(y_true):
        return False
    indicator = as_indicator(y_true, "y_true")
    if indicator is None:
        if _known_part(y_true, ignore_label)[1] is not None:
            return True
        if not _is_table(y_true):
            _check_not_batches(y_true, y_pred)
        return not _is_table(y_true)
    if not is_one_hot(indicator):
        return True
    predicted = as_indicator(y_pred, "y_pred") if has_columns(y_pred) else None
    return predicted is not None and not is_one_hot(predicted)


def _known_part(y_true: Any, ignore_label: Any) -> tuple[Any, Array | None]:
    """Indicators in which some labels were not measured: with 0 there, and where that is."""
    try:
        cells = as_numbers([] if is_sparse(y_true) else y_true, "y_true")
    except (TypeError, ValueError):
        return y_true, None
    if cells.dtype.kind != "f" and ignore_label is None:
        return y_true, None
    unknown = (cells != cells) | (isinstance(ignore_label, Real) and cells == ignore_label)
    if cells.ndim != 2 or not unknown.any() or not (unknown | (cells == 0) | (cells == 1)).all():
        return y_true, None
    names = column_names(y_true)
    return (cells == 1 if names is None else pd.DataFrame(cells == 1, columns=names)), unknown


def _check_not_batches(y_true: Any, y_pred: Any) -> None:
    if y_pred is None or not has_columns(y_pred) or _is_table(y_pred):
        return
    actual, predicted = (
        [
            len(row) if is_collection(row) and not isinstance(row, Set) else -1
            for row in as_array(rows, "y_true")
        ]
        for rows in (y_true, y_pred)
    )
    if actual == predicted and min(actual) >= 0 and max(actual) > 1:
        raise ValueError(
            "Each row of y_true is as long as its row of y_pred, so these may be batches or "
            "sequences. If so, flatten both, as with np.concatenate(y_true). If each row is a "
            "set of labels, pass multilabel=True."
        )


def of_presence(y_score: Any) -> Any:
    """MultiOutputClassifier gives a matrix for each label, with columns for absent and present."""
    if not isinstance(y_score, list) or not y_score or getattr(y_score[0], "ndim", 0) != 2:
        return y_score
    if any(each.shape != (len(y_score[0]), 2) for each in y_score):
        raise ValueError(
            f"y_score lists arrays with the shapes {listed(each.shape for each in y_score)}. "
            "Pass one array with a column for each label, or use from_estimator."
        )
    return np.column_stack([each[:, 1] for each in y_score])


def ask_multilabel(estimator: Any, X: Any, threshold: Any) -> dict[str, Any]:
    method = next((name for name in SCORE_METHODS if hasattr(estimator, name)), None)
    if method is None:
        return {"y_pred": estimator.predict(X), "threshold": threshold}
    scores = getattr(estimator, method)(X)
    if isinstance(scores, list):
        # A matrix for each label, with a column for each value that it had in training.
        columns = zip(scores, estimator.classes_, strict=True)
        scores = np.column_stack(
            [each[:, np.asarray(seen) == 1].sum(axis=1) for each, seen in columns]
        )
    usual = 0.5 if method == "predict_proba" else 0.0
    # `predict` takes a tie as absent.
    opening = usual + JUST_ABOVE * bool((scores == usual).any())
    return {"y_score": scores, "threshold": opening if threshold is None else threshold}


def _from_matrix(values: Any, name: str) -> LabelSets:
    indicator = as_indicator(values, name)
    if indicator is None:
        advice = " If these are scores, pass them as y_score." if name == "y_pred" else ""
        raise ValueError(f"{name} is a matrix, but it holds values other than 0 and 1.{advice}")
    rows, codes = indicator.nonzero()
    names, width = indicator_names(values), indicator.shape[1]
    values = label_list(names, f"The header of {name}") if names else list(range(width))
    return LabelSets(indicator.shape[0], rows, codes, values, by_place=not names, is_matrix=True)


def _from_lists(values: Any, name: str) -> LabelSets:
    lists = as_array(values, name)
    is_list = np.fromiter(map(is_collection, lists), bool, len(lists))
    if not pd.isna(lists[~is_list]).all():
        stray = next(value for value in lists[~is_list] if not pd.isna(value))
        raise TypeError(f"{name} needs a list of labels for each row, but one row is {stray!r}.")
    sizes = np.fromiter(map(len, lists[is_list]), np.intp)
    rows = np.repeat(np.flatnonzero(is_list), sizes)
    are_arrays = set(map(type, lists[is_list])) == {np.ndarray} and len(rows)
    flat = (
        np.concatenate(lists[is_list][sizes > 0])
        if are_arrays
        else list(chain.from_iterable(lists[is_list]))
    )
    factor = factorize(flat, name)
    if (factor.codes == len(factor.values)).any():
        raise ValueError(f"A list in {name} holds a missing value. A row without labels is [].")
    pairs = np.sort(rows * len(factor.values) + factor.codes)
    if (pairs[1:] == pairs[:-1]).any():
        raise ValueError(
            f"A row of {name} holds the same label twice. If these are sequences with a label "
            "for each token, flatten them; if they are sets of labels, remove the repeats."
        )
    return LabelSets(len(lists), rows, factor.codes, factor.values, missing=~is_list)


def _read_sets(given: dict[str, Any]) -> list[LabelSets]:
    # Lists such as [[0, 1], [1, 0]] could be either, and are what the other argument is.
    are_matrices = all(
        _is_table(each) or as_indicator(each, name) is not None for name, each in given.items()
    )
    return [
        _from_matrix(each, name)
        if are_matrices or _is_table(each) or is_sparse(each)
        else _from_lists(each, name)
        for name, each in given.items()
    ]


def _named(sets: LabelSets, names: list[Any] | None) -> list[Any]:
    return names if sets.by_place and names and len(names) == len(sets.values) else sets.values


def _renamed(sets: LabelSets, labels: list[Any]) -> LabelSets:
    is_named = sets.is_matrix and not sets.by_place
    paired = paired_columns(labels, sets.values) if is_named else None
    return replace(sets, values=paired) if paired else sets


def read_labelled_rows(
    y_true: Any, y_pred: Any, y_score: Any, sample_weight: Any, data: Any, options: ClassOptions
) -> LabelledRows:
    from scipy.sparse import csr_array

    y_pred, y_score, options = unwrapped(y_pred, of_presence(y_score), options)
    if y_pred is not None and y_score is not None:
        raise ValueError(NOT_BOTH)
    known, unknown = _known_part(y_true, options.ignore_label)
    actual, *others = _read_sets(
        {"y_true": known, **({"y_pred": y_pred} if y_score is None else {})}
    )
    lengths = [sets.length for sets in (actual, *others)]
    matrix, weights, origin = read_aligned(lengths, y_true, y_pred, y_score, sample_weight, data)

    classes, each_values, scored = read_labels(
        [actual, *others], matrix, column_names(y_score), options
    )
    kept = np.flatnonzero(np.logical_not(actual.missing)) if np.any(actual.missing) else None

    def indicator(sets: LabelSets, values: list[Any]) -> Any:
        places = (sets.rows, classes.recoding(values)[sets.codes])
        every = csr_array((np.ones(len(sets.rows), bool), places), (sets.length, len(classes)))
        return (every if kept is None else every[kept]).tocsc()

    indicators = map(indicator, [actual, *others], each_values)
    rows = slice(None) if kept is None else kept
    columns = Problem(classes, [classes.codes[label] for label in scored], None, Given())
    scores = (
        None
        if matrix is None
        else read_scores(
            matrix[rows], columns, options.from_logits, column_names(y_score), apart=True
        )
    )
    if unknown is not None:
        unknown = indicator(_from_matrix(unknown, "y_true"), each_values[0])
    length = origin.length if kept is None else len(kept)
    plain = Predictions(
        classes,
        np.zeros(length, np.uint8),
        origin,
        weights=None if weights is None else read_weights(weights[rows]),
        positions=kept,
        left_out=origin.length - length,
    ).with_weight_kind(options.weight_kind)
    matrices = next(indicators), next(indicators, None), unknown
    return LabelledRows(plain, *matrices, scores, actual.is_matrix)


def read_labels(
    all_sets: list[LabelSets],
    matrix: Array | None,
    score_names: list[Any] | None,
    options: ClassOptions,
) -> tuple[Classes, list[list[Any]], list[Any]]:
    """The labels, those of each argument's columns or codes, and those of the score columns."""
    actual = all_sets[0]
    if actual.is_matrix and not actual.by_place:
        all_sets = [actual, *(_renamed(sets, actual.values) for sets in all_sets[1:])]
        score_names = score_names and (paired_columns(actual.values, score_names) or score_names)
    labels = options.listed("labels")
    widths = {len(sets.values) for sets in all_sets if sets.is_matrix}
    widths |= {matrix.shape[1]} if matrix is not None and actual.is_matrix else set()
    if len(widths) > 1:
        raise ValueError(
            f"The matrices have {' and '.join(map(str, widths))} columns. Pass one per label."
        )
    # Columns without names take those of the other argument, or labels that are not places.
    headers = [sets.values for sets in all_sets if sets.is_matrix and not sets.by_place]
    headers += filter(None, [options.listed("score_labels")])
    headers += [score_names] if score_names and not are_default_names(score_names) else []
    headers += [labels] if labels and not all(isinstance(label, int) for label in labels) else []
    each_values = [_named(sets, headers[0] if headers else None) for sets in all_sets]
    values = list(dict.fromkeys(chain(*each_values, labels)))
    check_one_type({"y_true": each_values[0], "y_pred": chain(*each_values[1:]), "labels": labels})
    if (
        len(headers) > 1
        and len(all_sets) > 1
        and all(sets.is_matrix for sets in all_sets)
        and set(each_values[0]) != set(each_values[1])
    ):
        raise ValueError(
            f"y_true has the columns {listed(each_values[0])}, "
            f"but y_pred has {listed(each_values[1])}. Name them alike, as cat and pred_cat."
        )
    scored = []
    if matrix is not None:
        is_unnamed = options.score_labels is None and (
            not score_names or are_default_names(score_names, each_values[0])
        )
        known = KnownClasses(each_values[0], values, [labels])
        columns = ScoreColumns(matrix.shape[1], score_names, matrix.view)
        scored = (
            each_values[0]
            if actual.is_matrix and is_unnamed
            else match_columns(columns, known, options.score_labels)
        )
        has_column = set(scored)
        if unscored := [label for label in values if label not in has_column][:9]:
            raise ValueError(f"y_score has no column for {listed(unscored)}.")
    values = arrange([*values, *scored], each_values[0] if actual.is_matrix else ())
    if not values:
        raise ValueError("No row has any label.")
    in_order = labels or (values if actual.is_matrix else None)
    display = read_display_labels(options.display_labels, values, in_order)
    values = arrange([*values, *display], values if actual.is_matrix else ())
    return Classes(tuple(values), display), each_values, scored
