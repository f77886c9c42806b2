"""A lazy frame, read by the same rules as arrays are, in at most two scans."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from .._engines.coding import Coding
from .._engines.parquet import with_paths_read
from .._engines.query import Groups, Query, Reading
from .._engines.running import collect, open_frame
from .._engines.vectors import with_score_columns
from .._inputs.factor import Factor
from .._inputs.predictions import check_one_kind, check_weight_range, without_label
from .._inputs.problem import ClassOptions, read_problem
from .._inputs.score_columns import ScoreColumns
from .._inputs.scores import Scoring, two_values_notice
from .on_engine import OnEngine

_SAMPLE_ROWS = 1000


def open_on_engine(
    frame: Any,
    y_true: Any,
    y_pred: Any,
    y_score: Any,
    sample_weight: Any,
    costs: Any,
    options: ClassOptions,
) -> OnEngine:
    check_one_kind(y_pred, y_score)
    frame, connection = with_paths_read(frame, [y_true, y_pred, y_score, sample_weight, costs])
    lazy, names, columns, score_names = with_score_columns(*open_frame(frame), y_score)
    query = Query(lazy, names, lazy.collect_schema(), connection).with_roles(
        y_true, y_pred, columns, sample_weight
    )
    if isinstance(costs, Mapping):
        query = query.with_costs(
            {name: cost for name, cost in costs.items() if isinstance(cost, str)}
        )
    is_single = {query.dtype(name, "y_score") for name in columns} == {nw.Float32()}
    precision = np.dtype(np.float32 if is_single else np.float64)
    # A lone column's histogram does not depend on the classes, and so finds them as well.
    groups = query.histogram(Reading((0,)), precision) if len(columns) == 1 else query.cells()
    if not len(groups):
        raise ValueError("y_true has no rows.")

    held = {name: _held(groups, name) for name in ("truth", "guess") if groups.has(name)}
    truth = without_label(
        _labels(groups, "truth", query.dtype(y_true, "y_true")), options.ignore_label
    )
    kept = np.flatnonzero(truth.codes < len(truth.values))
    if not len(kept):
        raise ValueError("No row has a truth: all of y_true is missing or ignore_label.")
    guess = None
    if y_pred is not None:
        guess = _labels(groups, "guess", query.dtype(y_pred, "y_pred"))
        guess = without_label(guess, options.ignore_label).take(kept)
    scores = ScoreColumns(len(columns), score_names, partial(_sample, query)) if columns else None
    problem = read_problem(truth.take(kept), guess, scores, options)
    classes, rows = problem.classes, groups.numbers("rows")
    source = OnEngine(
        query=query,
        coding=Coding(classes.codes, len(classes), held),
        classes=classes,
        scoring=Scoring(tuple(problem.columns), precision, 0, 1, problem.lone_negative)
        if columns
        else None,
        whole=not query.is_weighted or _are_whole(groups, kept),
        left_out=int(rows.sum() - rows[kept].sum()),
        notices=problem.notices,
    )
    return _with_range(source, groups, kept) if columns else source


def _held(groups: Groups, column: str) -> list[Any]:
    return groups.frame[column].drop_nulls().unique().to_list()


def _labels(groups: Groups, column: str, dtype: Any) -> Factor:
    factor = groups.factor(column, "y_true" if column == "truth" else "y_pred")
    if dtype != nw.Enum or factor.declared:
        return factor
    declared = list(dtype.categories)
    places = np.array([*map(declared.index, factor.values), len(declared)])
    return Factor(places[factor.codes], declared, declared=True, ordered=True)


def _sample(query: Query) -> Any:
    names = [f"s{place}" for place in range(query.score_count)]
    return collect(query.frame.select(names).head(_SAMPLE_ROWS)).to_numpy()


def _are_whole(groups: Groups, kept: Any) -> bool:
    """Whether the weights are whole, once they are known to be usable."""
    is_complete = (groups.numbers("weight_rows") == groups.numbers("rows"))[kept].all()
    total = groups.numbers("weight")[kept].sum()
    check_weight_range(groups.numbers("weight_min")[kept].min() if is_complete else np.nan, total)
    return bool(groups.numbers("fraction")[kept].max() == 0 and total < 2**53)


def _with_range(source: OnEngine, groups: Groups, kept: Any) -> OnEngine:
    assert source.scoring is not None
    count = len(source.scoring.columns)
    lows, highs = (
        (["low"], ["high"])
        if count == 1
        else ([f"s{place}_{end}" for place in range(count)] for end in ("min", "max"))
    )
    low, high = (
        np.concatenate([groups.numbers(name)[kept] for name in names]) for names in (lows, highs)
    )
    notices = source.notices
    if (
        count == 1
        and np.array_equal(low, high, equal_nan=True)
        and groups.numbers("rows").sum() > 2
    ):
        notices = notices + two_values_notice(np.tile(low, 3)[:, None])
    ends = np.fmin.reduce(low), np.fmax.reduce(high)
    scoring = (
        source.scoring
        if np.isnan(ends[0])
        else replace(source.scoring, low=float(ends[0]), high=float(ends[1]))
    )
    return replace(source, scoring=scoring, notices=notices)
