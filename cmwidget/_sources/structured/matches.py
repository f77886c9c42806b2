"""Things that are found: each prediction is matched to a truth, or else is a false find."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NoReturn, Self

import numpy as np
import pandas as pd

from ..._core.chunks import Array, code_dtype
from ..._count.clusters import ClusterScores
from ..._count.matching import NONE, Matching, match
from ..._count.overlaps import Overlaps
from ..._count.policies import Cut
from ..._count.rules import Decisions, Reading, Rule
from ..._count.stays import tables_of_stays
from ..._count.sweep import Amounts, Sweep, build_sweep
from ..._count.tables import Tables
from ..._metrics.average_precision import coco_average_precision
from ..._read.classes import Classes
from ..._read.scores import Scoring, as_compared
from ..._read.structured.marks import Marks
from ..source import NEAREST, Details, Rows
from .kinds import Kinds, kinds_of
from .source import Entries, Structured


def scoring_of(scores: Array | None) -> Scoring | None:
    """As for a label with its confidence."""
    if scores is None or not len(scores):
        return None
    return Scoring((), scores.dtype, float(scores.min()), float(scores.max()))


@dataclass(eq=False, kw_only=True)
class Matches(Structured):
    truths: Marks
    found: Marks
    # A slice keeps that of the whole, so that both read a threshold alike.
    scoring: Scoring | None
    # The least IoU of a match.
    least: float

    # What to call a match in all but its class, one in all but its place, and no match at all.
    kind_names: ClassVar[tuple[str, str, str]]

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.truths.is_crowd is not None:
            self.left_out += int(np.count_nonzero(~self.matched.is_counted))

    @abstractmethod
    def overlaps(self, is_near: bool) -> Overlaps:
        """The pairs that could match, or those that are near enough to be about one thing."""

    @abstractmethod
    def _details(self, holder: Array, truth: Array, found: Array, iou: Array) -> Details:
        """Of some entries, given the marks to show for each. Either may be NONE."""

    @property
    def matched(self) -> Matching:
        return self.keep(
            "matching", None, lambda: match(self.truths, self.found, self.overlaps(False))
        )

    @property
    def positive_choices(self) -> list[int]:
        return []

    @property
    def _scores(self) -> Array:
        assert self.found.scores is not None
        return self.found.scores.astype(
            np.promote_types(self.found.scores.dtype, np.float32), copy=False
        )

    def rule(self, positive: int | None) -> Rule:
        size, sentence = (
            len(self.classes),
            f"Keep the {self.unit.many} whose score ≥ {{threshold}}.",
        )
        return Rule(size, None, size, Reading((0,)), "top", sentence)

    def _decisions(self, rule: Rule) -> Decisions:
        assert self.scoring is not None
        return Decisions(rule, self._scores, self.found.label, self.scoring.precision)

    def _is_kept(self, cut: Cut | None) -> Array:
        if cut is None:
            return np.ones(len(self.found), bool)
        return cut.policy.decide(self._decisions(cut.rule)) < len(self.classes)

    def pairs(self, cut: Cut | None) -> tuple[Array, Array]:
        """The truth and the prediction of each entry."""
        return self.keep("pairs", cut, lambda: self.matched.at(self._is_kept(cut)))

    def _entries_of(self, truth: Array, found: Array) -> Entries:
        def side(values: Array, places: Array, otherwise: int) -> Array:
            return np.append(values, np.array(otherwise, values.dtype)).take(places)

        size, truths = len(self.classes), self.truths
        holder = np.maximum(side(truths.holder, truth, 0), side(self.found.holder, found, 0))
        return Entries(holder, side(truths.label, truth, size), side(self.found.label, found, size))

    def entries(self, cut: Cut | None) -> Entries:
        return self.keep("entries", cut, lambda: self._entries_of(*self.pairs(cut)))

    def tables(self, rule: Rule, thresholds: Array) -> Tables:
        return self._tables(self._scores, thresholds)

    def tables_along(self, rule: Rule, fixed: Array, thresholds: Array) -> Tables:
        is_kept = self._decisions(rule).predict(fixed) < len(self.classes)
        is_moving = np.isnan(fixed).take(self.found.label)
        return self._tables(
            np.where(is_moving, self._scores, np.where(is_kept, np.inf, -np.inf)), thresholds
        )

    def _tables(self, reach: Array, thresholds: Array) -> Tables:
        assert self.scoring is not None
        stays = self.matched.stays(reach)
        entries = self._entries_of(stays.truth, stays.found)
        amounts = self.amounts_of(entries.holder) if self.weighted else {}
        marks = as_compared(thresholds, self.scoring.precision).astype(np.float64)
        return tables_of_stays(
            len(self.classes), entries.actual, entries.predicted, stays, amounts, marks
        )

    def _by_class(self) -> tuple[Array, Array, Array, Array]:
        """The holder, truth, pick and score of each prediction and each truth that none finds.

        Pairs across classes are left out, since they change no class's TP, FP or FN.
        """
        matching, truths, found, size = self.matched, self.truths, self.found, len(self.classes)
        actual = np.full(len(found), size, code_dtype(size))
        actual[matching.own.found] = found.label[matching.own.found]
        is_missed = matching.is_sought.copy()
        is_missed[matching.own.truth] = False
        counted = slice(None) if matching.is_counted.all() else matching.is_counted
        missed, scores = truths.label[is_missed], self._scores
        return (
            np.append(found.holder[counted], truths.holder[is_missed]),
            np.append(actual[counted], missed),
            np.append(found.label[counted], np.full_like(missed, size)),
            np.append(scores[counted], np.full(len(missed), np.nan, scores.dtype)),
        )

    def sweep(self, rule: Rule) -> Sweep:
        """Exact for every metric. The cells off the diagonal come from `tables`."""

        def build() -> Sweep:
            holder, actual, pick, scores = self._by_class()
            amounts = self.amounts_of(holder) if self.weighted else {}
            decisions = replace(self._decisions(rule), scores=scores, pick=pick)
            return build_sweep(
                actual, decisions, {name: Amounts(own, own) for name, own in amounts.items()}
            )

        return self.keep("sweep", None, build)

    def cluster_scores(self, rule: Rule) -> ClusterScores:
        assert self.scoring is not None
        (holder, actual, pick, scores), size = self._by_class(), len(self.classes)
        cells = self.cluster_of(holder), actual, pick, np.full_like(pick, size)
        return ClusterScores(
            size, self.scoring.precision, *cells, scores, self.amounts_of(holder)["count"]
        )

    def average_precisions(self) -> Array:
        def compute() -> Array:
            (holder, actual, pick, scores), size = self._by_class(), len(self.classes)
            weights, found = self.amounts_of(holder)["count"], pick < size
            support = np.bincount(actual, weights, size + 1)[:size]
            return coco_average_precision(
                pick[found], scores[found], (actual == pick)[found], weights[found], support
            )

        return self.keep("precisions", None, compute)

    def of_class(self, code: int) -> Self:
        truths, found = (each.take(each.label == code) for each in (self.truths, self.found))
        return self.keep("class", code, lambda: replace(self, truths=truths, found=found))

    def ranking(self, code: int) -> NoReturn:
        raise ValueError(f"ROC needs true negatives, and there are none among {self.unit.many}.")

    def recoded(self, new_code: Array, classes: Classes) -> Self:
        truths, found = self.truths.recoded(new_code), self.found.recoded(new_code)
        return replace(self, classes=classes, truths=truths, found=found)

    def _truth(self) -> list[Array]:
        return [self.truths.label, self.truths.holder, self.truths.extent]

    def _of_holders(self, places: Array) -> dict[str, Any]:
        return {"truths": self.truths.of_holders(places), "found": self.found.of_holders(places)}

    def _followed_by(self, other: Self) -> dict[str, Any]:
        if self.least != other.least:
            raise ValueError(
                f"One model matches at IoU {self.least:g} and the other at {other.least:g}. Give "
                "both the same, as with with_iou()."
            )
        if self.scoring and other.scoring and self.scoring.precision != other.scoring.precision:
            raise ValueError(
                f"One model’s scores are {self.scoring.precision} and the other’s "
                f"{other.scoring.precision}. Convert both to the same type."
            )
        if (
            len(self.found)
            and len(other.found)
            and (self.scoring is None) != (other.scoring is None)
        ):
            raise ValueError("One model has scores and the other has none. Give them to both.")
        count = len(self.holders)
        found = self.found.followed_by(other.found, count)
        truths = self.truths.followed_by(other.truths, count)
        return {"truths": truths, "found": found, "scoring": scoring_of(found.scores)}

    def _kinds(self, cut: Cut | None) -> Kinds:
        def find() -> Kinds:
            near = self.keep("near", None, lambda: self.overlaps(True))
            return kinds_of(
                self.truths, self.found, *self.pairs(cut), self.matched, near, self.least
            )

        return self.keep("kinds", cut, find, most=1)

    def _shown_scores(self, found: Array) -> Array | None:
        scores = self.found.scores
        return None if scores is None else np.append(scores, scores.dtype.type(np.nan))[found]

    def _own_key(self, cut: Cut | None, by: str) -> Array:
        entries, (_, own) = self.entries(cut), self.pairs(cut)
        is_right = entries.actual == entries.predicted
        if cut is None or (scores := self._shown_scores(self._kinds(cut).found)) is None:
            return is_right.astype(np.float64)
        if by == "score":
            return scores
        if by == NEAREST:
            pick = np.append(self.found.label, 0)[self._kinds(cut).found]
            return np.abs(
                scores.astype(np.float64) - cut.policy.nearest(scores, pick, len(self.classes))
            )
        # Wrong predictions, the surest first; then the misses; then the hits, the least sure first.
        sureness = scores.astype(np.float64) - np.nanmin(scores, initial=0) + 1
        return np.where(own == NONE, 0, np.where(is_right, sureness, -sureness))

    def _identities(self, cut: Cut | None) -> Array:
        truth, found = self.pairs(cut)
        return truth * (len(self.found) + 1) + found

    def _described(self, cut: Cut | None, chosen: Array, listed: Array, rows: Rows) -> Rows:
        kinds = self._kinds(cut)
        names = np.array(
            ["correct", *self.kind_names, "duplicate", "second label", "missed", "below threshold"],
            object,
        )
        truth, found = kinds.truth[chosen], kinds.found[chosen]
        details = self._details(self.entries(cut).holder[chosen], truth, found, kinds.iou[chosen])
        details.columns.insert(0, "kind", names[kinds.kind[chosen]])
        tally = pd.Series(np.bincount(kinds.kind[listed], minlength=len(names)), names)
        details = replace(
            details, kinds=tally[tally > 0].sort_values(ascending=False, kind="stable").to_dict()
        )
        return replace(rows, scores=self._shown_scores(found) if cut else None, details=details)


def extents(marks: Marks, places: Array) -> list[tuple[Any, ...] | None]:
    shown = iter(marks.extent[places[places != NONE]].tolist())
    return [None if place == NONE else tuple(next(shown)) for place in places.tolist()]
