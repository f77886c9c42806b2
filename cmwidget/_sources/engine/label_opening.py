"""Multilabel columns of a lazy frame, read by the same rules as arrays are."""

from dataclasses import dataclass, replace
from functools import reduce
from operator import add, or_
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from ..._core.messages import quoted
from ..._read.arrays import is_collection
from ..._read.classes import label_list
from ..._read.clusters import check_none_missing
from ..._read.multilabel import NOT_BOTH, LabelSets, read_labels
from ..._read.problem import ClassOptions
from ..._read.scores import HIGHEST_PROBABILITY, LOWEST_PROBABILITY, Scoring
from ..labels import as_lone
from .labels import LabelsOnEngine
from .query import Query, Totals
from .score_forms import sigmoid
from .vectors import MOST_SCORE_COLUMNS, ScoredFrame

_SAMPLE_ROWS = 1000
_ONE_HOT = (
    "Every row of y_true has exactly one label. Pass one column with the class of each row, or "
    "multilabel=True to judge each label by itself."
)
_MISFITS = {
    "odd": "{} holds values other than 0 and 1. Scores go in y_score.",
    "repeated": "A list in {} holds a missing value, or the same label twice.",
}


@dataclass(frozen=True)
class _Marks:
    """One argument as a column for each of its labels."""

    sets: LabelSets
    columns: list[nw.Expr]
    # The rows that cannot be read, and why not.
    misfit: nw.Expr
    complaint: str
    is_given: nw.Expr | None = None


def has_label_sets(query: Query, y_true: Any) -> bool:
    return is_collection(y_true) or isinstance(query.dtype(y_true, "y_true"), nw.List | nw.Array)


def _check_width(width: int) -> None:
    if width > MOST_SCORE_COLUMNS:
        raise ValueError(
            f"On a query engine there may be at most {MOST_SCORE_COLUMNS} labels. Load the "
            "columns into memory, or pass some of the labels."
        )


def _of_columns(columns: list[nw.Expr], sets: LabelSets, argument: str, ignored: Any) -> _Marks:
    _check_width(len(columns))
    if argument == "y_true" and isinstance(ignored, int | float):
        columns = [nw.when(each != ignored).then(each) for each in columns]
    odd = (~each.is_null() & (each != 0) & (each != 1) for each in columns)
    misfit = reduce(or_, odd)
    if argument != "y_true":
        misfit |= reduce(or_, (each.is_null() for each in columns))
    return _Marks(sets, columns, misfit, _MISFITS["odd"].format(argument))


def _read_marks(query: Query, given: Any, argument: str, ignored: Any) -> _Marks:
    none = np.zeros(0, int)
    if is_collection(given):
        names = label_list(given, argument)
        columns = [query.number(name, argument) for name in given]
        return _of_columns(
            columns, LabelSets(0, none, none, names, is_matrix=True), argument, ignored
        )
    dtype, lists = query.dtype(given, argument), nw.col(query.place(given, argument))
    if query.frame.implementation.is_dask():
        raise TypeError(f"Dask cannot read lists of labels. Pass {argument} as a column for each.")
    if not isinstance(dtype, nw.List | nw.Array):
        raise TypeError(
            f"{argument} needs a list of labels for each row, or a column for each label, but "
            f"{quoted(given)} is {dtype}."
        )
    lists = lists.cast(nw.List(dtype.inner)) if isinstance(dtype, nw.Array) else lists
    each = query.frame.select(label=lists, length=lists.list.len()).explode("label")
    ends = nw.col("length").min().alias("fewest"), nw.col("length").max().alias("most")
    found = Totals(query.collect(each.group_by("label").agg(*ends).head(MOST_SCORE_COLUMNS + 2)))
    held = found.frame["label"].drop_nulls().to_list()
    _check_width(len(held))
    width = np.fmax.reduce(found.numbers("most"), initial=0)
    if set(held) <= {0, 1} and np.fmin.reduce(found.numbers("fewest"), initial=width) == width > 1:
        columns = [lists.list.get(place).cast(nw.Float64) for place in range(int(width))]
        sets = LabelSets(0, none, none, list(range(int(width))), by_place=True, is_matrix=True)
        marks = _of_columns(columns, sets, argument, ignored)
    else:
        columns = [lists.list.contains(label).fill_null(False).cast(nw.Int32) for label in held]
        misfit = reduce(add, columns, nw.lit(0)) != lists.list.len().fill_null(0)
        sets = LabelSets(0, none, none, label_list(held, argument) if held else [])
        marks = _Marks(sets, columns, misfit, _MISFITS["repeated"].format(argument))
    return replace(marks, is_given=~lists.is_null())


def open_labels(
    query: Query,
    y_true: Any,
    y_pred: Any,
    scores: ScoredFrame,
    options: ClassOptions,
    is_declared: bool,
) -> tuple[LabelsOnEngine, Totals]:
    """The source as if it had no weights, and the totals of its rows that say what those are."""
    if y_pred is not None and scores.score_columns:
        raise ValueError(NOT_BOTH)
    given = {"y_true": y_true, **({} if y_pred is None else {"y_pred": y_pred})}
    marks = [_read_marks(query, own, name, options.ignore_label) for name, own in given.items()]
    scored = [query.number(name, "y_score") for name in scores.score_columns]
    scored = list(map(sigmoid, scored)) if options.from_logits else scored
    sample = None
    if scored:
        first = query.frame.select(each.alias(f"s{place}") for place, each in enumerate(scored))
        sample = query.collect(first.head(_SAMPLE_ROWS)).to_numpy().astype(float)
    classes, each_values, scored_labels = read_labels(
        [each.sets for each in marks], sample, scores.score_names, options
    )
    _check_width(len(classes))
    by_label = [
        dict(zip(*pair, strict=True))
        for pair in zip(each_values, (each.columns for each in marks), strict=True)
    ]
    # Expressions, since Dask takes no bare constant for a column.
    absent = marks[0].misfit.fill_null(False).cast(nw.Float64) * 0
    roles = {"actual": absent}
    for code, label in enumerate(classes.values):
        roles[f"t{code}"] = by_label[0].get(label, absent).cast(nw.Float64)
        roles[f"g{code}"] = (
            scored[scored_labels.index(label)]
            if scored
            else by_label[1].get(label, absent).cast(nw.Float64)
        )
    has_truth = absent == 0 if marks[0].is_given is None else marks[0].is_given
    query = query.with_columns(roles)
    groups = _first_scan(query, has_truth, marks, len(classes), bool(scored))
    kept = Totals(groups.frame.filter(nw.col("has_truth") == 1))
    _check(kept, marks, query.is_clustered, is_declared)
    scoring = None
    if scored:
        is_single = {query.dtype(name, "y_score") for name in scores.score_columns} == {
            nw.Float32()
        }
        plain = Scoring(
            tuple(classes.codes[label] for label in scored_labels),
            np.dtype(np.float32 if is_single and not options.from_logits else np.float64),
            0,
            1,
            transform="from_logits" if options.from_logits else None,
            names=tuple(scores.score_names or ()),
        )
        scoring = as_lone(_with_range(plain, kept))
    rows = kept.numbers("rows").sum()
    source = LabelsOnEngine(
        query=query if marks[0].is_given is None else query.where(has_truth),
        classes=classes,
        scoring=scoring,
        whole=True,
        left_out=int(groups.numbers("rows").sum() - rows),
        unmeasured=rows - np.array([kept.numbers(f"t{k}")[0] for k in range(len(classes))]),
        repeats_rows=False,
    )
    return source, kept


def _first_scan(
    query: Query, has_truth: nw.Expr, marks: list[_Marks], size: int, has_scores: bool
) -> Totals:
    truth, given = ([nw.col(f"{role}{code}") for code in range(size)] for role in "tg")
    flags = {f"misfit{place}": each.misfit for place, each in enumerate(marks)}
    flags["several"] = (reduce(add, truth) != 1).fill_null(True)
    ends = [each.count() for each in truth]
    if has_scores:
        outside = ((each < LOWEST_PROBABILITY) | (each > HIGHEST_PROBABILITY) for each in given)
        flags["outside"] = reduce(or_, outside)
        ends += [each.min().alias(f"low{code}") for code, each in enumerate(given)]
        ends += [each.max().alias(f"high{code}") for code, each in enumerate(given)]
    else:
        flags["several"] |= reduce(add, given) != 1
    counted = {name: flag.fill_null(False).cast(nw.Int32) for name, flag in flags.items()}
    frame = query.frame.with_columns(has_truth=has_truth.cast(nw.Int32), **counted)
    return query.grouped(frame, ["has_truth"], *ends, *(nw.col(name).sum() for name in counted))


def _check(kept: Totals, marks: list[_Marks], is_clustered: bool, is_declared: bool) -> None:
    if not len(kept):
        raise ValueError("y_true has no rows.")
    for place, each in enumerate(marks):
        if kept.sums(f"misfit{place}").any():
            raise ValueError(each.complaint)
    if marks[0].sets.is_matrix and not is_declared and not kept.sums("several").any():
        raise ValueError(_ONE_HOT)
    if is_clustered:
        check_none_missing(kept.sums("unclustered").sum())


def _with_range(scoring: Scoring, kept: Totals) -> Scoring:
    lows, highs = (
        np.concatenate([kept.numbers(f"{end}{code}") for code in range(len(scoring.columns))])
        for end in ("low", "high")
    )
    low, high = float(np.fmin.reduce(lows)), float(np.fmax.reduce(highs))
    scoring = scoring if np.isnan(low) else replace(scoring, low=low, high=high)
    return scoring.with_strays(kept.sums("outside").sum(), kept.numbers("rows").sum())
