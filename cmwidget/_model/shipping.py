"""A model's policy apart from its rows, to decide new ones."""

from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from .._core.chunks import Array
from .._core.messages import listed
from .._core.units import PIXELS
from .._count.policies import Cut
from .._read.alignment import check_length
from .._read.classes import Classes
from .._read.factorize import factorize
from .._read.new_scores import read_new_scores
from .._read.problem import ClassOptions
from .._read.score_columns import are_default_names
from .._read.scores import Scores, Scoring, as_compared
from .run import Run


@dataclass(frozen=True, eq=False)
class Shipped:
    cut: Cut
    scoring: Scoring
    classes: Classes
    # How records are named.
    options: ClassOptions
    # Whether the top class comes beside the scores, and not from them, and its column's name.
    needs_labels: bool
    label_column: Any
    # Whether each element of an array of any shape is a score.
    is_of_pixels: bool

    @classmethod
    def of(cls, run: Run) -> "Shipped":
        whole = run.whole
        scoring, rows = whole.scoring, whole.source.predictions
        assert whole.cut is not None
        if whole.source.why_not_shipped:
            raise ValueError(whole.source.why_not_shipped)
        needs_labels = not scoring.columns
        if whole.rule.positive is None and rows and rows.scores and scoring.method:
            needs_labels = not np.array_equal(rows.scores.top[0], rows.scores.best()[0])
        options = ClassOptions(score_labels=run.options.score_labels)
        column = whole.source.given.names[1]
        is_of_pixels = whole.unit == PIXELS
        return cls(whole.cut, scoring, whole.classes, options, needs_labels, column, is_of_pixels)

    @property
    def scored(self) -> list[Any]:
        """The class of each score column."""
        return [self.classes.values[code] for code in self.scoring.stacked or self.scoring.columns]

    @property
    def column_names(self) -> list[Any]:
        """Those of the score columns, if the user gave them any."""
        names = [*self.scoring.names]
        return [] if are_default_names(names, self.scored) else names

    @property
    def thresholds(self) -> list[float]:
        """That of each score column."""
        each = self.cut.policy.of_classes(len(self.classes))
        return each[list(self.scoring.stacked or self.scoring.columns)].tolist()

    def predict(self, y_score: Any, y_pred: Any = None) -> Array:
        if isinstance(y_score, Real):
            return self.predict([y_score], None if y_pred is None else [y_pred])
        if self.is_of_pixels and (pixels := np.asarray(y_score)).ndim > 1:
            return self.predict(pixels.ravel(), y_pred).reshape(pixels.shape)
        y_pred, scores = read_new_scores(y_score, y_pred, self.scoring, self.classes, self.options)
        if self.scoring.stacked:
            return scores.values >= as_compared(self.thresholds, scores.scoring.precision)
        if self.needs_labels or y_pred is not None:
            scores = self._with_labels(scores, y_pred)
        codes = self.cut.policy.decide(self.cut.rule.read(scores))
        return _as_labels(codes, self.classes)

    def _with_labels(self, scores: Scores, y_pred: Any) -> Scores:
        if y_pred is None:
            raise ValueError(
                "This model’s top class does not follow from its scores alone. Pass the labels "
                "too, as in predict(y_score, y_pred), or use to_estimator(clf)."
            )
        if self.scoring.columns and not self.scoring.method:
            raise ValueError("This model decides by its scores alone. Leave out y_pred.")
        labels = factorize(y_pred, "y_pred", most=None)
        check_length("y_pred", len(labels.codes), len(scores.values))
        codes = self.classes.recoding(labels.values)
        if len(labels.values) and (codes == len(self.classes)).all():
            raise ValueError(f"y_pred holds none of the classes {listed(self.classes.values)}.")
        return replace(scores, decisions=codes[labels.codes])


def _as_labels(codes: Array, classes: Classes) -> Array:
    """In the labels' own type, which scikit-learn's metrics need, unless some row abstains."""
    labels = pd.Series([*classes.values, None], dtype=object).to_numpy()
    kinds = set(map(type, classes.values))
    if codes.max(initial=0) < len(classes) and kinds in ({int}, {bool}, {float}):
        return np.array(classes.values)[codes]
    return labels[codes]
