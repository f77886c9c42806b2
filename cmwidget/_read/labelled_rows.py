"""A snapshot of rows with any number of labels each."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from .._core.chunks import Array
from .classes import Classes
from .codes import Factor
from .predictions import Predictions
from .scores import Scores

MATRICES = ("actual", "predicted", "unknown")


@dataclass(frozen=True, eq=False)
class LabelledRows:
    # All that they have as any rows do: labels as classes, origin, weights and clusters.
    # Its own truth is a blank.
    rows: Predictions
    # Sparse, with a row for each row and a column for each label.
    actual: Any
    predicted: Any
    # Like `actual`, marking where a label was not measured.
    unknown: Any
    scores: Scores | None
    # Whether the truth had a column for each label, and so says nothing of any other label.
    is_matrix: bool

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def clusters(self) -> Factor | None:
        return self.rows.clusters

    @property
    def matrices(self) -> dict[str, Any]:
        return {name: own for name in MATRICES if (own := getattr(self, name)) is not None}

    @cached_property
    def _by_row(self) -> dict[str, Any]:
        return {name: own.tocsr() for name, own in self.matrices.items()}

    def take(self, rows: Array) -> "LabelledRows":
        taken = {name: own[rows].tocsc() for name, own in self._by_row.items()}
        scores = self.scores and self.scores.take(rows)
        return replace(self, rows=self.rows.take(rows), scores=scores, **taken)

    def recoded(self, new_code: Array, classes: Classes) -> "LabelledRows":
        """Among more labels. A new one has no score, and is absent from a list of labels."""
        from scipy.sparse import csc_array

        def moved(own: Any) -> Any:
            row, code = own.nonzero()
            return marks(row, new_code[code])

        def marks(row: Array, code: Array) -> Any:
            return csc_array((np.ones(len(row), bool), (row, code)), (len(self), len(classes)))

        matrices = {name: moved(own) for name, own in self.matrices.items()}
        added = np.setdiff1d(np.arange(len(classes)), new_code)
        if self.is_matrix and len(added):
            every = marks(np.tile(np.arange(len(self)), len(added)), np.repeat(added, len(self)))
            matrices["unknown"] = matrices["unknown"] + every if "unknown" in matrices else every
        scores = self.scores and _with_blank_columns(self.scores.recoded(new_code), added)
        return replace(self, rows=replace(self.rows, classes=classes), scores=scores, **matrices)


def _with_blank_columns(scores: Scores, codes: Array) -> Scores:
    if not len(codes):
        return scores
    blank = np.full((len(scores.values), len(codes)), np.nan, scores.scoring.precision)
    columns = (*scores.scoring.columns, *codes.tolist())
    scoring = replace(scores.scoring, columns=columns, names=())
    return replace(
        scores, values=np.hstack([scores.values, blank]), scoring=scoring, has_missing=True
    )
