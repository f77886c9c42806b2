from dataclasses import dataclass

import numpy as np
from hypothesis import strategies as st

from cmwidget import ConfusionMatrix

from . import brute

TIED = st.sampled_from([0.0, 0.1, 0.29, 0.3, 0.5, 0.7, 0.9, 1.0])
PROBABILITIES = st.one_of(TIED, st.floats(0, 1, width=32))
ANY_SCORES = st.one_of(
    PROBABILITIES, st.floats(-50, 50, width=32), st.sampled_from([np.inf, -np.inf, np.nan])
)
WEIGHTS = st.sampled_from([0.0, 0.1, 0.5, 1.0, 2.0, 3.0, 7.25])


def column(elements, length):
    return st.lists(elements, min_size=length, max_size=length).map(np.array)


def weights_for(length):
    return st.none() | column(WEIGHTS, length).filter(np.any)


@st.composite
def labelled(draw):
    length, classes = draw(st.integers(1, 40)), draw(st.integers(2, 6))
    labels = column(st.integers(0, classes - 1), length)
    return draw(labels), draw(labels), draw(weights_for(length))


@dataclass
class Scored:
    truth: np.ndarray
    given: np.ndarray
    weights: np.ndarray | None
    columns: list
    pos_label: int | None

    @property
    def scores(self):
        return brute.as_scored(self.given)

    def options(self):
        labels = sorted({0, *self.columns})
        return {"labels": labels, "pos_label": self.pos_label, "sample_weight": self.weights}

    def model(self, **more):
        return ConfusionMatrix(self.truth, y_score=self.given, **self.options(), **more)

    def predict(self, threshold):
        return brute.predict(self.scores, threshold, self.columns, self.pos_label, negative=0)

    def cells(self, threshold):
        return brute.cells(self.truth, self.predict(threshold), self.weights)

    def own_scores(self):
        if self.pos_label is None:
            return self.scores.max(axis=1)
        return self.scores[:, self.columns.index(self.pos_label)]


@st.composite
def scored(draw, elements=ANY_SCORES, widths=(1, 2, 3, 4), dtypes=("f8", "f4", "f2")):
    """A problem under any of the three threshold rules."""
    length, width = draw(st.integers(1, 25)), draw(st.sampled_from(widths))
    columns = [1] if width == 1 else list(range(width))
    scores = draw(column(elements, length * width)).reshape(length, width)
    if width == 2 and draw(st.booleans()):
        scores[:, 0] = 1 - scores[:, 1]
    truth = draw(column(st.integers(0, max(columns)), length))
    pos_label = draw(st.sampled_from(columns + [None, None] * (width > 2)))
    dtype = draw(st.sampled_from(dtypes))
    return Scored(truth, scores.astype(dtype), draw(weights_for(length)), columns, pos_label)


@st.composite
def with_policy(draw, cases):
    """A problem, with one threshold or else the band or the thresholds per class that fit it."""
    case = draw(cases)
    own = case.own_scores().astype(float)
    levels = TIED | st.sampled_from([*own[~np.isnan(own)].tolist(), np.inf, -np.inf])
    if len(case.columns) <= 2:
        return case, draw(st.tuples(levels, levels).map(sorted).map(tuple) | levels)
    each = st.fixed_dictionaries(dict.fromkeys(case.columns, levels))
    return case, draw(each | levels if case.pos_label is None else levels)


# Tiny generated problems often have just two score values, or no class in common.
QUIET = "ignore::cmwidget.InputNotice"
