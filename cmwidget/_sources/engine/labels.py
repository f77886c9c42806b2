"""Rows with several labels each that stay on a query engine."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import narwhals.stable.v2 as nw
import numpy as np

from ..._core.chunks import Array
from ..._count.policies import Cut
from ..._metrics.label_sets import LabelErrors
from ..._read.classes import Classes
from ..._read.periods import Calendar
from ..._read.problem import Given
from ..._read.scores import Scoring, as_compared
from ..._read.weights import WeightKind, read_weight_kind
from ..labels import Labels, Own, own_thresholds, presence_of
from ..pooled import Pairs
from ..slicing import Bins, Parts
from ..source import Source
from .coding import Coding
from .label_patterns import by_pattern, errors_in
from .periods import periods_of
from .query import Query, Totals
from .slices import EngineSlices, slices_of
from .source import OnEngine
from .where import meeting

_PRESENCE = Coding({0: 0, 1: 1}, 2, {"actual": [0.0, 1.0], "predicted": [0.0, 1.0]})


class PairsOnEngine(Pairs, OnEngine):
    pass


@dataclass(eq=False, kw_only=True)
class LabelsOnEngine(Labels):
    """Its query has only rows with a truth, and the columns that `label_patterns` describes."""

    query: Query
    classes: Classes
    scoring: Scoring | None
    whole: bool
    left_out: float
    # By label, the rows in which it was not measured. A slice does not know.
    unmeasured: Array
    repeats_rows: bool
    weight_kind: WeightKind = None
    # For a slice: its patterns, from the one query that counts all slices.
    shared: Callable[[Cut | None, bool], Totals] | None = None

    holds_every_score = False

    def __post_init__(self) -> None:
        self.weighted, self.is_clustered = self.query.is_weighted, self.query.is_clustered

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("A model on a query engine cannot be pickled. Keep its matrix instead.")

    @property
    def columns(self) -> list[Any]:
        return self.query.names

    @property
    def time_columns(self) -> list[Any]:
        return self._label(0).time_columns

    def with_weight_kind(self, kind: Any) -> Self:
        kind = read_weight_kind(kind, self.whole, self.repeats_rows)
        return replace(self, weight_kind=kind if self.weighted else "repeats")

    def recoded(self, new_code: Array, classes: Classes) -> Self:
        if classes.values != self.classes.values:
            raise ValueError("On a query engine, multilabel models need the same labels, in order.")
        return replace(self, classes=classes)

    def prepare(self, cut: Cut | None) -> None:
        self.errors(cut)

    def _passes(self, code: int, threshold: float) -> nw.Expr:
        assert self.scoring is not None
        return nw.col(f"g{code}") >= float(as_compared(threshold, self.scoring.precision))

    def _patterns(self, query: Query, cut: Cut | None, by_cluster: bool, **more: nw.Expr) -> Totals:
        own = dict(own_thresholds(cut))
        flags = [
            self._passes(code, own.get(code, cut.threshold)) if cut else nw.col(f"g{code}") == 1
            for code in range(len(self.classes))
        ]
        return by_pattern(query, flags, by_cluster, **more)

    def _errors(self, cut: Cut | None, by_cluster: bool = False) -> LabelErrors:
        if self.shared:
            groups = self.shared(cut, by_cluster)
        else:
            groups = self.query.remembered(
                (cut, by_cluster), lambda: self._patterns(self.query, cut, by_cluster)
            )
        return errors_in(groups, len(self.classes), self.weight_kind == "sampling")

    def cluster_errors(self, cut: Cut | None) -> LabelErrors:
        return self._errors(cut, by_cluster=True) if self.is_clustered else self.errors(cut)

    def _binary(self, kind: type[OnEngine], query: Query, name: str, **more: Any) -> OnEngine:
        known = {"scoring": self.scoring, "left_out": 0, **more}
        return kind(
            query=replace(query, score_count=int(self.scoring is not None), _results={}),
            coding=_PRESENCE,
            classes=presence_of(name),
            whole=self.whole,
            given=Given(),
            weight_kind=self.weight_kind,
            repeats_rows=self.repeats_rows,
            **known,
        )

    def _label(self, code: int) -> Source:
        def make() -> Source:
            roles = {"actual": nw.col(f"t{code}")}
            roles |= dict.fromkeys(
                ["s0", "lone"] if self.scoring else ["predicted"], nw.col(f"g{code}")
            )
            left_out = self.left_out + self.unmeasured[code]
            query, name = self.query.with_columns(roles), self.classes.names[code]
            return self._binary(OnEngine, query, name, left_out=left_out)

        # Each holds the result of a scan, and no rows.
        return self.keep("labels", code, make, most=len(self.classes))

    def _pooled_scores(self, own: Own) -> Any:
        assert self.scoring is not None
        pinned, weight = dict(own), ["weight"] * self.weighted

        def pairs(code: int) -> Any:
            score = nw.col(f"g{code}")
            if code in pinned:
                score = nw.when(self._passes(code, pinned[code])).then(np.inf).otherwise(-np.inf)
            score = score.fill_null(-np.inf).cast(nw.Float64)
            return self.query.frame.select(*weight, actual=nw.col(f"t{code}"), s0=score, lone=score)

        frame = nw.concat([pairs(code) for code in range(len(self.classes))])
        query = replace(self.query, frame=frame, names=[], schema=dict.fromkeys(weight))
        scoring = self.scoring
        if own and scoring.are_probabilities:
            scoring = replace(scoring, low=-np.inf, strays=1)
        return self._binary(PairsOnEngine, query, "present", scoring=scoring)

    def split(self, column: Any, bins: Bins) -> Mapping[Any, Source]:
        self.query.place(column, "by")

        def build() -> Parts[Source]:
            slices = (
                periods_of(self.query, _PRESENCE, column, bins)
                if isinstance(bins, Calendar)
                else slices_of(self.query, _PRESENCE, column, bins)
            )
            return Parts(slices.keys, lambda value: self._slice(slices, value))

        return self.keep("slices", (column, bins), build, most=32)

    def _slice(self, slices: EngineSlices, value: Any) -> Self:
        def patterns(cut: Cut | None, by_cluster: bool) -> Totals:
            every = slices.query.remembered(
                (slices, cut, by_cluster),
                lambda: self._patterns(slices.query, cut, by_cluster, slice=slices.key),
            )
            return Totals(every.frame.filter(slices.condition(value, nw.col("slice"))))

        return replace(self._part(slices.condition(value, slices.key)), shared=patterns)

    def where(self, where: Any) -> Source:
        return self._part(meeting(self.query, where))

    def _part(self, condition: nw.Expr) -> Self:
        query = self.query.where(condition)
        return replace(self, query=query, left_out=0, unmeasured=0 * self.unmeasured, shared=None)
