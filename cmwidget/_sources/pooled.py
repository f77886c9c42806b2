"""Every pair of a row and a label as a row of one binary problem."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from .._count.policies import Cut
from .._read.codes import Factor
from .._read.predictions import Predictions
from .in_memory import InMemory
from .slicing import Bins, Parts
from .source import Source


class Pairs(Source):
    """Its columns and slices are those of the rows that the pairs come from."""

    has_rows, can_reweight, is_pooled = False, False, True
    _labels: Source | None = None
    _cut: Cut | None = None

    def of(self, labels: Source, cut: Cut | None) -> Source:
        self._labels, self._cut = labels, cut
        return self

    @property
    def columns(self) -> list[Any]:
        return self._labels.columns if self._labels else []

    @property
    def time_columns(self) -> list[Any]:
        return self._labels.time_columns if self._labels else []

    @property
    def why_no_search(self) -> str | None:
        return self._only_for_rows("A search for slices")

    def split(self, column: Any, bins: Bins) -> Mapping[Any, Source]:
        assert self._labels is not None
        parts = self._labels.split(column, bins)
        return Parts(parts, lambda value: parts[value].table_of(None, self._cut))

    def where(self, where: Any) -> Source:
        assert self._labels is not None
        return self._labels.where(where).table_of(None, self._cut)

    def with_weight_kind(self, kind: Any) -> Any:
        assert self._labels is not None
        return self._labels.with_weight_kind(kind).table_of(None, self._cut)


class PairsInMemory(Pairs, InMemory):
    """Scored pairs lie row by row, and those of one row are a cluster."""

    def __init__(self, predictions: Predictions, amounts: Any = None) -> None:
        super().__init__(predictions, amounts)
        self.is_clustered = self.scoring is not None

    @cached_property
    def _clusters(self) -> Factor:
        sets = self._labels.label_sets if self._labels else None
        assert sets is not None
        pairs = self.predictions.caller_positions(np.arange(len(self.predictions)))
        rows = pairs // len(sets.rows.classes)
        if sets.clusters:
            return Factor(sets.clusters.codes[rows], sets.clusters.values)
        return Factor(rows, list(range(len(sets))))
