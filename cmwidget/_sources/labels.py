"""What all sources of rows with several labels share. Each is a stack of binary tables."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NoReturn

import numpy as np

from .._core.chunks import Array, in_parallel
from .._core.units import LABEL_SETS
from .._count.clusters import ClusterScores
from .._count.policies import Cut, PerLabel
from .._count.ranking import Ranking
from .._count.rules import PRESENT, Rule
from .._count.tables import Tables
from .._metrics.counts import Counts
from .._metrics.label_sets import ACTUAL, PREDICTED, LabelCounts, LabelErrors
from .._read.classes import Classes
from .._read.predictions import Origin, Predictions
from .._read.scores import Scoring
from .pooled import Pairs, PairsInMemory
from .source import Source

# The labels that have a threshold of their own, by code.
Own = tuple[tuple[int, float], ...]


def as_lone(scoring: Scoring) -> Scoring:
    """With a column for each label, each of which is a lone score."""
    return replace(scoring, columns=(1,), lone_negative=0, stacked=scoring.columns)


def presence_of(name: str) -> Classes:
    return Classes((False, True), {False: f"not {name}", True: name})


def own_thresholds(cut: Cut | None) -> Own:
    return tuple(cut.policy.coded.items()) if cut else ()


class Labels(Source):
    policy_kind = PerLabel
    is_multilabel = True
    unit = LABEL_SETS

    @abstractmethod
    def _errors(self, cut: Cut | None) -> LabelErrors: ...

    @abstractmethod
    def _label(self, code: int) -> Source: ...

    @abstractmethod
    def _pooled_scores(self, own: Own) -> Pairs:
        """Missing scores, and labels with their own threshold, go to the ends and never move."""

    @property
    def positive_choices(self) -> list[int]:
        return []

    def rule(self, positive: int | None) -> Rule:
        return PRESENT

    def errors(self, cut: Cut | None) -> LabelErrors:
        return self.keep("errors", cut, lambda: self._errors(cut))

    def cluster_errors(self, cut: Cut | None) -> LabelErrors:
        """With no entry that spans two clusters."""
        return self.errors(cut)

    def counts(self, cut: Cut | None, counts_of: Callable[[Any], Counts]) -> Counts:
        return self.errors(cut).counts(counts_of(None))

    def counts_at(self, thresholds: Array, cut: Cut, counts: LabelCounts) -> Counts:
        """`counts` as the shared threshold moves. Labels with their own stay still."""

        def count(code: int) -> Any:
            return Counts(self._label(code).tables(PRESENT, thresholds)).of_class(1)

        def every() -> Array:
            codes = range(len(self.classes))
            found = in_parallel(count, codes, self.rows_in_memory * len(codes))
            return np.array(found).transpose(1, 0, 2)

        moving = self.keep("outcomes", thresholds.tobytes(), every, most=1)
        is_own = np.isin(np.arange(len(self.classes)), [*dict(own_thresholds(cut))])
        return replace(counts, outcomes=np.where(is_own[:, None], counts.outcomes, moving))

    def ranking(self, code: int) -> Ranking:
        return self._label(code).ranking(1)

    def ranking_errors(self, code: int) -> tuple[float, float] | None:
        return None if self.holds_every_score else self._label(code).ranking_errors(1)

    def cluster_ranking(self, code: int) -> ClusterScores:
        return self._label(code).cluster_ranking(1)

    def table_of(self, code: int | None, cut: Cut | None = None) -> Source:
        if code is not None:
            return self.keep("label", code, lambda: self._label(code))
        own = own_thresholds(cut)

        def pool() -> Source:
            pairs = self._pooled_scores(own) if self.scoring else self._pooled_counts(cut)
            return pairs.of(self, cut)

        return self.keep("pooled" if own else "plain", own, pool, most=1)

    def _pooled_counts(self, cut: Cut | None) -> Pairs:
        errors = self.errors(cut)
        cells = errors.outcomes(errors.weights[:, None]).sum(axis=(1, 2))
        actual, predicted = ACTUAL.astype(np.uint8), PREDICTED.astype(np.uint8)
        pairs = Predictions(presence_of("present"), actual, Origin(4), predicted, weights=cells)
        source = PairsInMemory(replace(pairs, weight_kind=self.weight_kind))
        source.weighted = self.weighted
        return source

    def table(self, cut: Cut | None) -> Tables:
        self._refuse("matrix")

    def _refuse(self, what: str) -> NoReturn:
        raise ValueError(
            f"This needs the {what} of one label. Use binary(label), or in a widget open the "
            "label with selected_class."
        )
