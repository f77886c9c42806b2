"""A lazy frame, read by the same rules as arrays are, in at most two scans."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from ..._count.rules import Reading
from ..._read.clusters import check_none_missing
from ..._read.codes import MAX_CLASSES, Factor, check_count
from ..._read.model_output import check_some_prediction
from ..._read.predictions import NO_TRUTH
from ..._read.problem import ClassOptions, read_problem
from ..._read.score_columns import ScoreColumns
from ..._read.score_forms import WHOLES, PairSums, check_are_logits
from ..._read.scores import HIGHEST_PROBABILITY, LOWEST_PROBABILITY, Scoring
from ..._read.special_labels import without
from ..._read.weights import check_weight_range
from ..source import Source
from .coding import Coding
from .label_opening import has_label_sets, open_labels
from .parquet import with_paths_read
from .query import Query, Totals
from .running import open_frame
from .score_forms import as_differences, as_probabilities, without_empty_rows
from .source import OnEngine
from .vectors import with_score_columns

_SAMPLE_ROWS = 1000


def open_on_engine(
    frame: Any,
    y_true: Any,
    y_pred: Any,
    y_score: Any,
    sample_weight: Any,
    cluster: Any,
    costs: Any,
    options: ClassOptions,
    multilabel: bool | None,
) -> Source:
    check_some_prediction(y_pred, y_score)
    frame, files = with_paths_read(frame, [y_true, y_pred, y_score, sample_weight, cluster, costs])
    lazy, names, columns, score_names = scored = with_score_columns(*open_frame(frame), y_score)
    query = Query(lazy, names, lazy.collect_schema(), files)
    if sample_weight is not None:
        query = query.with_columns({"weight": query.number(sample_weight, "sample_weight")})
    if cluster is not None:
        query = query.with_cluster(cluster)
    if has_label_sets(query, y_true) if multilabel is None else multilabel:
        labels, totals = open_labels(query, y_true, y_pred, scored, options, bool(multilabel))
        return replace(labels, **_of_weights(totals, slice(None))).with_weight_kind(
            options.weight_kind
        )
    query = query.with_roles(y_true, y_pred, columns)
    if isinstance(costs, Mapping):
        query = query.with_costs(
            {name: cost for name, cost in costs.items() if isinstance(cost, str)}
        )
    is_single = {query.dtype(name, "y_score") for name in columns} == {nw.Float32()}
    precision = np.dtype(np.float32 if is_single and not options.from_logits else np.float64)
    if options.from_logits and columns:
        check_are_logits(_sample(query).astype(float))
        query = query.changed(partial(as_probabilities, width=len(columns)))
    # A lone column's histogram does not depend on the classes, and so finds them as well.
    groups = query.histogram(Reading((0,)), precision) if len(columns) == 1 else query.cells()
    if not len(groups):
        raise ValueError("y_true has no rows.")

    held = {name: _held(groups, name) for name in ("actual", "predicted") if groups.has(name)}
    actual = _labels(groups, "actual", query.dtype(y_true, "y_true"))
    check_count(len(actual.values), "y_true", MAX_CLASSES)
    ignored = options.ignored(actual)
    actual = without(actual, ignored)
    kept = np.flatnonzero(actual.codes < len(actual.values))
    if not len(kept):
        raise ValueError(NO_TRUTH)
    if query.is_clustered:
        check_none_missing(groups.sums("unclustered")[kept].sum())
    predicted = None
    if y_pred is not None:
        predicted = _labels(groups, "predicted", query.dtype(y_pred, "y_pred"))
        predicted = without(predicted, ignored).take(kept)
    scores = ScoreColumns(len(columns), score_names, partial(_sample, query)) if columns else None
    problem = read_problem(actual.take(kept), predicted, scores, options)
    classes, rows = problem.classes, groups.numbers("rows")
    scoring = None
    if columns:
        transform: Any = "from_logits" if options.from_logits else None
        plain = Scoring(tuple(problem.columns), precision, 0, 1, problem.lone_negative, transform)
        plain = replace(plain, names=tuple(score_names or ()))
        query, scoring = _in_their_form(query, plain, Totals(groups.frame[kept]))
    predictions = (score_names or [None])[0] if y_pred is None else y_pred
    return OnEngine(
        query=query,
        coding=Coding(classes.codes, len(classes), held),
        classes=classes,
        scoring=scoring,
        **_of_weights(groups, kept),
        left_out=int(rows.sum() - rows[kept].sum()),
        given=replace(problem.given, names=(y_true, predictions), rows=int(rows[kept].sum())),
    ).with_weight_kind(options.weight_kind)


def _held(groups: Totals, column: str) -> list[Any]:
    return groups.frame[column].drop_nulls().unique().to_list()


def _labels(groups: Totals, column: str, dtype: Any) -> Factor:
    factor = groups.factor(column, "y_true" if column == "actual" else "y_pred")
    if dtype != nw.Enum or factor.declared:
        return factor
    declared = list(dtype.categories)
    places = np.array([*map(declared.index, factor.values), len(declared)])
    return Factor(places[factor.codes], declared, declared=True, ordered=True)


def _sample(query: Query) -> Any:
    names = [f"s{place}" for place in range(query.score_count)]
    return query.collect(query.frame.select(names).head(_SAMPLE_ROWS)).to_numpy()


def _of_weights(groups: Totals, kept: Any) -> dict[str, Any]:
    is_weighted = groups.has("weight")
    return {
        "whole": not is_weighted or _are_whole(groups, kept),
        "repeats_rows": is_weighted and bool(groups.numbers("weight_max")[kept].max() > 1),
    }


def _are_whole(groups: Totals, kept: Any) -> bool:
    """Whether the weights are whole, once they are known to be usable."""
    is_complete = (groups.numbers("weight_rows") == groups.numbers("rows"))[kept].all()
    total = groups.numbers("weight")[kept].sum()
    check_weight_range(groups.numbers("weight_min")[kept].min() if is_complete else np.nan, total)
    return bool(groups.numbers("fraction")[kept].max() == 0 and total < 2**53)


def _in_their_form(query: Query, scoring: Scoring, groups: Totals) -> tuple[Query, Scoring]:
    """As `read_scores` does in memory, from what the first scan added up."""
    width, rows = query.score_count, groups.numbers("rows")
    lows, highs = (
        np.concatenate(
            [groups.numbers(f"s{place}_{end}" if width > 1 else lone) for place in range(width)]
        )
        for end, lone in (("min", "low"), ("max", "high"))
    )
    low, high = float(np.fmin.reduce(lows)), float(np.fmax.reduce(highs))
    scoring = scoring if np.isnan(low) else replace(scoring, low=low, high=high)
    if width == 1:
        is_outside = (lows < LOWEST_PROBABILITY) | (highs > HIGHEST_PROBABILITY)
        return query, scoring.with_strays(rows[is_outside].sum(), rows.sum())
    scoring = replace(scoring, skips_empty_rows=low >= 0 and not scoring.transform)
    if low == 0 and groups.sums("empty").any():
        query = query.changed(partial(without_empty_rows, width=width))
    if width == 2 and _pair_sums(groups).vary(scoring.precision):
        query = query.changed(partial(as_differences, precision=scoring.precision))
        return query, replace(scoring, low=low - high, high=high - low, transform="difference")
    return query, scoring.with_strays(groups.sums("outside").sum(), rows.sum())


def _pair_sums(groups: Totals) -> PairSums:
    return PairSums(
        groups.sums("pair_count").sum(),
        tuple(groups.sums(f"off{whole}").sum() for whole in WHOLES),
        np.fmin.reduce(groups.numbers("pair_min"), initial=np.inf),
        np.fmax.reduce(groups.numbers("pair_max"), initial=-np.inf),
    )
