"""The rows whose given label is likeliest to be the mistake."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from .._core.chunks import Array, over_chunks
from .._core.noted import noted
from .._count.policies import Cut
from .._count.tables import run_starts
from .._metrics.label_noise import Labelled, LabelNoise, fit_noise
from .._read.predictions import Predictions
from .._read.weights import check_decided
from .._sources.source import RowOrder, RowQuery, Source
from .corrections import rows_of
from .evaluation import Evaluation
from .frames import labels_of, rows_frame

_MOST_CLASSES = 5000
# Not 0 or 42, whose numbers may have made the user's labels, and would then pick among them.
_SEED = 0x5EED_1ABE_15
# The noise is fitted on about so many rows, and on fewer where they would hold more scores.
_FITTED_ROWS, _FITTED_SCORES = 10_000, 1_000_000


@dataclass(frozen=True, eq=False)
class Suspicion:
    """With a value for each row of a source, which means something only for its `rows`."""

    rows: Array
    # NaN where the given class has no score to judge it by.
    log_odds: Array
    suggested: Array

    def __call__(self, found: Array) -> Array:
        """As a key to sort by."""
        return -self.log_odds[found]

    def chances(self, found: Array) -> Array:
        return 0.5 + 0.5 * np.tanh(self.log_odds[found].astype(np.float64) / 2)


def note_on(chances: Array) -> str:
    return (
        f"About {np.nansum(chances):,.0f} of these {len(chances):,} labels stand out as wrong, and "
        "ambiguous rows may hide more. It needs held-out scores."
    )


def why_no_suspects(evaluation: Evaluation) -> str | None:
    source = evaluation.source
    if why := source.why_not_row_by_row:
        return why
    if source.scoring is None:
        return "Suspects are found by their scores. Build the model from y_score."
    if not source.scoring.columns and not source.scoring.are_mostly_probabilities:
        return "For suspects, a confidence must be a probability, from 0 to 1."
    if not 2 <= len(source.classes) <= _MOST_CLASSES:
        return f"Suspects need from 2 to {_MOST_CLASSES:,} classes."
    return None


def suspicion_of(evaluation: Evaluation) -> Suspicion:
    if why := why_no_suspects(evaluation):
        raise ValueError(why)
    return _suspicion(evaluation.source, evaluation.cut)


def _suspicion(source: Source, cut: Cut | None) -> Suspicion:
    def judge() -> Suspicion:
        if source.part_of:
            # Fitted on a slice in which the model is weak, the noise would take the blame.
            whole, places = _suspicion(source.part_of[0], cut), source.part_of[1]
            return Suspicion(whole.rows[places], whole.log_odds[places], whole.suggested[places])
        if source.is_reweighted:
            # Another class mix makes no label more or less likely to be wrong.
            return _suspicion(source.observed, cut)
        check_decided(source.weight_kind)
        judged = source.keep("noise", None, lambda: _Judged(rows_of(source)))
        return judged.suspicion(source.predicted(cut))

    return source.keep("suspicion", cut, judge, most=1)


def suspects_frame(evaluation: Evaluation) -> pd.DataFrame:
    suspicion = suspicion_of(evaluation)
    query, order = RowQuery(among=suspicion.rows), RowOrder(suspicion)
    rows = evaluation.source.rows(evaluation.cut, query, order)
    assert rows.places is not None
    suggested, chances = suspicion.suggested[rows.places], suspicion.chances(rows.places)
    frame = rows_frame(evaluation, rows, suggested=labels_of(evaluation, suggested), chance=chances)
    for name in ("chance", "suggested"):
        frame.insert(1, name, frame.pop(name))
    return noted(frame, note_on(chances), estimate=float(np.nansum(chances)))


class _Judged:
    """Any kind of scores as the logs that the noise is fitted to, for the classes they cover."""

    def __init__(self, rows: Predictions) -> None:
        assert rows.scores is not None
        self._rows, self._scores, scoring = rows, rows.scores, rows.scores.scoring
        columns = scoring.columns or range(len(rows.classes))
        self._codes = np.unique([*columns, *[scoring.lone_negative] * (len(scoring.columns) == 1)])
        self._places = np.full(len(rows.classes) + 1, -1, np.int16)
        self._places[self._codes] = np.arange(len(self._codes))
        self._given = self._places.take(rows.actual)
        glance = rows.scores.values[:: max(1, rows.scores.values.size // _FITTED_SCORES * 10)]
        known = glance[np.isfinite(glance)].astype(np.float64)
        # Percentages and votes are shares too.
        totals = glance.sum(axis=1)
        is_of_total = (
            glance.shape[1] > 1 and scoring.low >= 0 and np.allclose(totals, totals[0], 0.02)
        )
        self._are_shares = scoring.are_mostly_probabilities or is_of_total
        # A share of 0 is one too small to show.
        shares = np.append(known, 1 - known) if glance.shape[1] == 1 else known
        self._least = max(shares[shares > 0].min(initial=1) / 2, 1e-30)
        self._centre = float(known.mean()) if len(known) else 0.0
        self._spread = float(known.std() or 1) if len(known) else 1.0

    def _logs(self, found: Array) -> Array:
        scores, columns = self._scores, np.array(self._scores.scoring.columns, int)
        values, size = _by_class(scores.values, found), len(self._codes)
        if not len(columns):
            is_own = np.arange(size)[:, None] == scores.top[0][found]
            values, columns = np.where(is_own, values, (1 - values) / (size - 1)), self._codes
        elif len(columns) == 1:
            other = 1 - values if self._are_shares else 2 * self._centre - values
            values, columns = (
                np.vstack([values, other]),
                np.array([*columns, scores.scoring.lone_negative]),
            )
        if self._are_shares:
            logs = np.log(np.clip(values, self._least, 1e30).astype(np.float32, copy=False))
        else:
            logs = np.clip((values - self._centre) / self._spread, -1e3, 1e3)
        if np.array_equal(columns, self._codes):
            return logs
        # A merged class has the scores of all its members.
        order = np.argsort(columns, kind="stable")
        return np.logaddexp.reduceat(logs[order], run_starts(columns[order]))

    def _labelled(self, found: Array) -> Labelled:
        return Labelled.of(self._logs(found), self._given[found])

    @cached_property
    def _can_judge(self) -> Array:
        scores = self._scores
        may_lack = scores.has_missing or not scores.scoring.columns
        return (self._given >= 0) & (not may_lack or ~np.isnan(scores.top[1]))

    @cached_property
    def _noise(self) -> LabelNoise:
        rows = self._rows
        found, weights = self._sample()
        if rows.weights is not None and rows.weight_kind == "repeats":
            weights = weights * rows.weights[found]
        order = np.argsort(self._given[found], kind="stable")
        return fit_noise(self._labelled(found[order]), weights[order])

    def _sample(self) -> tuple[Array, Array]:
        """Rows to fit on, and their weights. Rare classes and disagreements are drawn more."""
        size, length = len(self._codes), len(self._rows)
        most = min(_FITTED_ROWS, _FITTED_SCORES // size)
        if length <= most:
            found = np.flatnonzero(self._can_judge)
            return found, np.ones(len(found))
        strata = 2 * self._given.clip(0) + self._disagrees()
        stands_for = np.maximum(np.bincount(strata, minlength=2 * size) / (most / 2 / size), 1)
        drawn = np.random.default_rng(_SEED).random(length, np.float32)
        is_drawn = drawn < (1 / stands_for).astype(np.float32).take(strata)
        found = np.flatnonzero(is_drawn & self._can_judge)
        # A disagreement then counts as about one row against the priors.
        return found, stands_for[strata[found]] / stands_for[1::2].mean()

    def _disagrees(self) -> Array:
        scores = self._scores
        if len(scores.scoring.columns) != 1:
            return scores.top[0] != self._rows.actual
        is_high = scores.values[:, 0] >= (0.5 if self._are_shares else self._centre)
        return is_high != (self._rows.actual == scores.scoring.columns[0])

    def suspicion(self, predicted: Array) -> Suspicion:
        rows = (predicted != self._rows.actual) & (predicted != len(self._rows.classes))
        found = np.flatnonzero(rows & self._can_judge)
        log_odds, suggested = np.full(len(rows), np.nan, np.float32), predicted.copy()

        def judge(chunk: slice) -> None:
            own = found[chunk]
            log_odds[own], places = noise.judge(self._labelled(own))
            suggested[own] = self._codes[places]

        if len(found):
            noise = self._noise
            over_chunks(judge, len(found), len(self._codes))
        return Suspicion(rows, log_odds, suggested)


def _by_class(values: Array, found: Array) -> Array:
    """Some rows, turned on their side. `take` is quick only along the order in memory."""
    if values.flags.f_contiguous:
        return values.T.take(found, axis=1)
    return np.ascontiguousarray(values[found].T)
