"""How scores become predictions. To add a policy, add a class here."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, final

import numpy as np

from .._core.chunks import Array
from .._core.messages import listed, quoted
from .._read.arrays import is_collection
from .._read.classes import Classes
from .._read.scores import Scoring, read_threshold
from .rules import Decisions, Rule
from .sweep import Sweep
from .tables import Tables

# What `threshold` is to a user: a number, or the two ends of a band.
Level = float | tuple[float, float]

_MOST_DESCRIBED = 8


@dataclass(frozen=True)
class Policy:
    """One threshold. A policy is in the user's label values, and knows nothing of any rows."""

    threshold: float
    # Whose score it is for, or None for the top score, and whether that is a probability.
    owner: Any = None
    is_probability: bool = True

    @property
    def level(self) -> Level:
        return self.threshold

    @property
    def low(self) -> float:
        """The rule's lower side starts below this."""
        return self.threshold

    @property
    def handles(self) -> Mapping[Any, float]:
        """The labels that have a threshold of their own."""
        return {}

    @property
    def coded(self) -> Mapping[int, float]:
        """The same by code, in the policy that `among` gives."""
        return {}

    @property
    def levels(self) -> list[float]:
        """Every threshold in use, lowest first."""
        return sorted({self.low, self.threshold, *self.handles.values()})

    @property
    def is_plain(self) -> bool:
        return self.level == self.threshold and not self.handles

    @property
    def plain(self) -> "Policy":
        """With one threshold for all."""
        return Policy(self.threshold, self.owner, self.is_probability)

    def among(self, classes: Classes) -> Self:
        """Ready for rows of these classes, and less the thresholds of labels that they lack."""
        return self

    def of_classes(self, size: int) -> Array:
        """The threshold of each predicted code, the last of which abstains."""
        each = np.full(size + 1, self.threshold)
        each[list(self.coded)] = list(self.coded.values())
        return each

    def is_like(self, other: "Policy", merges: Mapping[Any, Any]) -> bool:
        """Whether it can stand in for the other, where labels count as their `merges`."""
        own = type(self.plain), merges.get(self.owner, self.owner), self.is_probability
        return own == (type(other), other.owner, other.is_probability)

    def moved(self, given: Any, rule: Rule, classes: Classes) -> "Policy":
        """The policy that `at(given)` asks for."""
        own = self.owner, self.is_probability
        if hasattr(given, "items"):
            self.check_can_be_per_class(rule)
            return PerClass(self.threshold, *own).moved(given, rule, classes)
        if not is_collection(given):
            return Policy(read_threshold(given), *own)
        low, high = _read_band(given, rule)
        return Band(high, *own, low)

    def check_can_be_per_class(self, rule: Rule) -> None:
        if not rule.picks:
            raise ValueError(
                "Two classes share one threshold. For a band between them, use at((low, high))."
            )
        if rule.positive is not None:
            raise ValueError(
                "A threshold per class is for the top score, and this one is on the score of "
                f"{quoted(self.owner)}. Set pos_label to None first, as with with_pos_label(None)."
            )

    def decide(self, decisions: Decisions) -> Array:
        return decisions.predict(self.threshold)

    def nearest(self, scores: Array, pick: Array | None, size: int) -> Array | float:
        """For each row, the threshold at which its prediction would change."""
        return self.threshold

    def table(self, sweep: Sweep) -> Tables:
        return sweep.tables([self.threshold])

    def describe(self, rule: Rule, scoring: Scoring, classes: Classes) -> str:
        return rule.sentence.format(
            positive=classes.names[rule.positive or 0][:40],
            score="score less the other’s" if scoring.transform == "difference" else "score",
            threshold=self.threshold,
        )


@final
@dataclass(frozen=True)
class Band(Policy):
    """Of two classes: negative below `start`, positive from `threshold`, and abstained between."""

    start: float = 0.0

    @property
    def level(self) -> Level:
        return self.start, self.threshold

    @property
    def low(self) -> float:
        return self.start

    def decide(self, decisions: Decisions) -> Array:
        predicted = decisions.predict(self.threshold)
        predicted[predicted != decisions.predict(self.start)] = decisions.rule.size
        return predicted

    def nearest(self, scores: Array, pick: Array | None, size: int) -> Array | float:
        is_low = np.abs(scores - self.start) < np.abs(scores - self.threshold)
        return np.where(is_low | (scores < self.start), self.start, self.threshold)

    def table(self, sweep: Sweep) -> Tables:
        return sweep.tables_between(sweep.cuts([self.start]), sweep.cuts([self.threshold]))

    def describe(self, rule: Rule, scoring: Scoring, classes: Classes) -> str:
        return (
            f"{super().describe(rule, scoring, classes)[:-1]} and "
            f"{classes.names[rule.negative or 0][:40]} below {self.start}, and review the rest."
        )


@dataclass(frozen=True)
class PerClass(Policy):
    """The top class is predicted if its score meets its own threshold, or else the shared one."""

    own: tuple[tuple[Any, float], ...] = ()
    codes: tuple[int, ...] = ()

    @cached_property
    def handles(self) -> Mapping[Any, float]:
        return dict(self.own)

    @cached_property
    def coded(self) -> Mapping[int, float]:
        return dict(zip(self.codes, self.handles.values(), strict=True))

    def among(self, classes: Classes) -> Self:
        own = tuple(each for each in self.own if each[0] in classes)
        return replace(self, own=own, codes=tuple(classes.codes[label] for label, _ in own))

    def moved(self, given: Any, rule: Rule, classes: Classes) -> Policy:
        if not hasattr(given, "items"):
            if is_collection(given):
                raise TypeError(
                    "Thresholds go by label. Pass dict(zip(cm.labels, thresholds)). A band is for "
                    "two classes, or for one label's binary(label)."
                )
            return replace(self, threshold=read_threshold(given))
        own = {
            classes.values[classes.code(label, "threshold")]: read_threshold(threshold)
            for label, threshold in given.items()
        }
        every = {**self.handles, **own}
        return replace(self, own=tuple(every.items()), codes=()) if every else self.plain

    def decide(self, decisions: Decisions) -> Array:
        return decisions.predict(self.of_classes(decisions.rule.size))

    def nearest(self, scores: Array, pick: Array | None, size: int) -> Array | float:
        return self.of_classes(size)[pick]

    def table(self, sweep: Sweep) -> Tables:
        return sweep.tables_at(sweep.cuts_by_group(self.of_classes(sweep.rule.size)[sweep.above]))

    def describe(self, rule: Rule, scoring: Scoring, classes: Classes) -> str:
        return f"{super().describe(rule, scoring, classes)[:-1]}{self._exceptions(classes)}."

    def _exceptions(self, classes: Classes) -> str:
        coded = self.among(classes).coded
        if len(coded) > _MOST_DESCRIBED:
            low, high = min(coded.values()), max(coded.values())
            return f", but {len(coded):,} have their own, from {low} to {high}"
        own = [f"{classes.names[code][:40]} at {at}" for code, at in coded.items()]
        return ", but " * bool(own) + ", ".join(own)


@final
@dataclass(frozen=True)
class PerLabel(PerClass):
    """For rows with several labels, each of which is predicted if it meets its threshold."""

    @property
    def plain(self) -> Policy:
        return PerLabel(self.threshold, self.owner, self.is_probability)

    def check_can_be_per_class(self, rule: Rule) -> None:
        pass

    def describe(self, rule: Rule, scoring: Scoring, classes: Classes) -> str:
        return f"Shared threshold {self.threshold}{self._exceptions(classes)}."


@final
@dataclass(frozen=True)
class Cut:
    """A policy, with the rule that it has on one source. A source without scores has no cut."""

    rule: Rule
    policy: Policy

    @property
    def threshold(self) -> float:
        return self.policy.threshold


def check_can_be_band(rule: Rule) -> None:
    if rule.picks:
        raise ValueError(
            "A band lies between two classes with one score. On the top score, at(threshold) "
            "abstains below it, and at({label: threshold}) gives each class its own."
        )


def _read_band(given: Any, rule: Rule) -> tuple[float, float]:
    check_can_be_band(rule)
    if isinstance(given, set | frozenset) or len(given) != 2:
        raise ValueError(f"A band is a pair (low, high), but this is {listed(given)}.")
    low, high = (read_threshold(end, "Each end of a band") for end in given)
    if low > high:
        raise ValueError(f"A band is (low, high), but {low} is above {high}. Swap them.")
    return low, high
