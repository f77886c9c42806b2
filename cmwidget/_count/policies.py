"""How scores become predictions. To add a policy, add a class here."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, final

from .._core.chunks import Array
from .._core.literals import literal, with_imports
from .._read.arrays import is_collection
from .._read.classes import Classes
from .._read.scores import Scoring, as_compared, read_threshold
from .rules import Decisions, Rule
from .sweep import Sweep
from .tables import Tables


@dataclass(frozen=True)
class Policy:
    """One threshold. A policy is in the user's label values, and knows nothing of any rows."""

    threshold: float
    # Whose score it is for, or None for the top score, and whether that is a probability.
    owner: Any = None
    is_probability: bool = True

    @property
    def handles(self) -> Mapping[Any, float]:
        """The labels that have a threshold of their own."""
        return {}

    def handles_among(self, classes: Classes) -> dict[Any, float]:
        """Less those of labels that these rows lack."""
        return {label: at for label, at in self.handles.items() if label in classes}

    def is_like(self, other: "Policy", merges: Mapping[Any, Any]) -> bool:
        """Whether it can stand in for the other, where labels count as their `merges`."""
        own = type(self), merges.get(self.owner, self.owner), self.is_probability
        return own == (type(other), other.owner, other.is_probability)

    def moved(self, given: Any, classes: Classes) -> "Policy":
        """The policy that `at(given)` asks for."""
        return replace(self, threshold=read_threshold(given))

    def passes(self, score: Any, scoring: Scoring) -> Any:
        """For an engine's column of doubles, so that every engine agrees with NumPy."""
        return score >= float(as_compared(self.threshold, scoring.precision))

    def decide(self, decisions: Decisions) -> Array:
        return decisions.predict(self.threshold)

    def table(self, sweep: Sweep) -> Tables:
        return sweep.tables([self.threshold])

    def describe(self, rule: Rule, scoring: Scoring, classes: Classes) -> str:
        return rule.sentence.format(
            positive=classes.names[rule.positive or 0][:40],
            score="score less the other’s" if scoring.transform == "difference" else "score",
            threshold=self.threshold,
        )

    def code(self, rule: Rule, scoring: Scoring, classes: Classes) -> str:
        """It leaves new rows' predictions in `y_pred`, from `y_score` or from `clf` and `X`."""
        threshold = literal(self.threshold)
        if scoring.method and not rule.picks and not scoring.transform:
            positive = literal(classes.values[rule.positive or 0])
            return with_imports(_CLASSIFIER.format(threshold, positive, scoring.method))
        lines = [*_scores_code(scoring), *rule.code(scoring, classes.values)]
        return _as_numpy(*lines, f"y_pred = np.where(score >= {threshold}, above, below)")


@dataclass(frozen=True)
class PerLabel(Policy):
    """For rows with several labels: a threshold that they share, but for those with their own."""

    own: tuple[tuple[Any, float], ...] = ()

    @cached_property
    def handles(self) -> Mapping[Any, float]:
        return dict(self.own)

    def moved(self, given: Any, classes: Classes) -> Policy:
        if not hasattr(given, "items"):
            if is_collection(given):
                raise TypeError("Thresholds go by label. Pass dict(zip(cm.labels, thresholds)).")
            return super().moved(given, classes)
        own = {
            classes.values[classes.code(label, "threshold")]: read_threshold(threshold)
            for label, threshold in given.items()
        }
        return replace(self, own=tuple({**self.handles, **own}.items()))

    def describe(self, rule: Rule, scoring: Scoring, classes: Classes) -> str:
        names, codes = classes.names, classes.codes
        own = [
            f"{names[codes[label]]} at {at}" for label, at in self.handles_among(classes).items()
        ]
        return f"Shared threshold {self.threshold}{', but ' * bool(own)}{', '.join(own)}."

    def code(self, rule: Rule, scoring: Scoring, classes: Classes) -> str:
        scored = (classes.values[code] for code in scoring.stacked)
        each = {label: self.handles.get(label, self.threshold) for label in scored}
        return _as_numpy(
            f"thresholds = {literal(each)}  # in the order of the score columns",
            *_scores_code(scoring),
            "y_pred = np.array([own >= at for own, at in zip(scores.T, thresholds.values())]).T",
        )


@final
@dataclass(frozen=True)
class Cut:
    """A policy, with the rule that it has on one source. A source without scores has no cut."""

    rule: Rule
    policy: Policy

    @property
    def threshold(self) -> float:
        return self.policy.threshold


_CLASSIFIER = """from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier

shipped = FixedThresholdClassifier(
    FrozenEstimator(clf),
    threshold={},
    pos_label={},
    response_method="{}",
)
y_pred = shipped.predict(X)
"""


def _as_numpy(*lines: str) -> str:
    return with_imports("\n".join(["import numpy as np", "", *lines, ""]))


def _scores_code(scoring: Scoring) -> list[str]:
    """The lines that make `scores` the matrix that is thresholded."""
    given = f"clf.{scoring.method}(X)" if scoring.method else "y_score"
    lines = [f"scores = np.column_stack([{given}])"]
    if scoring.transform == "difference":
        lines.append("scores = scores - scores[:, ::-1]")
    elif scoring.transform and len(scoring.columns) <= 1:
        lines.append("scores = 1 / (1 + np.exp(-scores.astype(float)))")
    elif scoring.transform:
        lines += ["scores = np.c_[0 * scores, scores]"] * bool(scoring.method and scoring.is_binary)
        lines.append("scores = np.exp(scores.astype(float) - scores.max(axis=1, keepdims=True))")
        lines.append("scores /= scores.sum(axis=1, keepdims=True)")
    return lines
