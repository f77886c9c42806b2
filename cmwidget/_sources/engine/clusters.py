"""Counts by cluster on an engine."""

from functools import reduce
from operator import add

import narwhals.stable.v2 as nw
import numpy as np

from ..._core.chunks import Array
from ..._count.clusters import ClusterScores, tally_clusters
from ..._count.histogram import Histogram
from ..._count.policies import Cut
from ..._count.stacked import Stacked
from ..._read.scores import Scoring
from .coding import Coding
from .deciding import Deciding
from .query import MOST_GROUPS, Query, Totals

# The AUC's variance needs no more than so many quantiles of each side.
_MOST_RANKED_ROWS, _QUANTILES = 200_000, 32
_TOO_MANY = (
    "With cluster, this needs the counts by cluster and {}, and the engine has more than "
    f"{MOST_GROUPS:,} of those, which is the limit. {{}}"
)


class TooManyScores(ValueError):
    """The counts by cluster and score are too many to fetch."""


def by_cluster(
    query: Query, coding: Coding, cut: Cut | None, scoring: Scoring | None, **more: nw.Expr
) -> Totals:
    """Counts by cluster and cell, and by `more` columns."""
    reading = cut and cut.rule.reading
    if cut and scoring:
        more["passes"] = Deciding(cut, scoring, coding).passes()
    frame = query.scored(reading).with_columns(**more) if more else query.frame
    refusal = ValueError(_TOO_MANY.format("cell", "Use a sample of whole clusters."))
    return query.grouped(frame, [*query.cell_keys(reading), "cluster", *more], refusal=refusal)


def _counted(groups: Totals, coding: Coding) -> tuple[Totals, Array, int]:
    """The groups that have a truth, their clusters in the order of their values, and how many."""
    groups = Totals(groups.frame[np.flatnonzero(coding.of(groups, "actual") < coding.size)])
    return groups, *cluster_codes(groups)


def cluster_codes(groups: Totals) -> tuple[Array, int]:
    factor = groups.factor("cluster", "cluster")
    # An engine returns groups in any order, and the same data must give the same intervals.
    ranks = np.argsort(np.argsort(np.array(factor.values), kind="stable"))
    return ranks[factor.codes], len(ranks)


def cluster_tables(
    groups: Totals, coding: Coding, cut: Cut | None, scoring: Scoring | None
) -> Stacked:
    groups, cluster, count = _counted(groups, coding)
    actual = coding.of(groups, "actual")
    predicted = coding.predicted(groups, cut and cut.rule, scoring)
    amounts = coding.sums(groups, actual, predicted, squares=False)
    return tally_clusters(coding.size, count, cluster, actual, predicted, amounts)


def cluster_scores(
    query: Query, coding: Coding, histogram: Histogram, scoring: Scoring, may_bin: bool = False
) -> ClusterScores:
    """If it `may_bin`, many scores are replaced by their places among a few quantiles."""
    rule, advice = histogram.rule, "Round the scores, or use a sample of whole clusters."
    frame, refusal = query.scored(rule.reading), TooManyScores(_TOO_MANY.format("score", advice))
    rows = histogram.rows.sum() if histogram.is_mixed.any() else 0
    if may_bin and rows > _MOST_RANKED_ROWS:
        sweep, score = histogram.sweep, nw.col("score")
        sides = (
            sweep.sample(own, _QUANTILES, True)
            for own in (sweep.belongs_above, ~sweep.belongs_above)
        )
        steps = [(score >= edge).cast(nw.Int32) for edge in np.union1d(*sides).tolist()]
        frame = frame.with_columns(score=nw.when(~score.is_null()).then(reduce(add, steps)))
    elif rows > 2 * MOST_GROUPS:
        raise refusal
    groups = query.grouped(
        frame, [*query.cell_keys(rule.reading), "cluster", "score"], refusal=refusal
    )
    groups, cluster, _ = _counted(groups, coding)
    actual, scores = coding.of(groups, "actual"), groups.numbers("score")
    _, above, below = coding.outcomes(groups, rule, scoring, ~np.isnan(scores))
    weights = coding.sums(groups, actual, above, squares=False)["count"]
    return ClusterScores(
        coding.size, scoring.precision, cluster, actual, above, below, scores, weights
    )
