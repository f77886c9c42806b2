"""A policy as expressions on an engine's columns."""

from dataclasses import dataclass
from functools import reduce
from operator import or_

import narwhals.stable.v2 as nw

from ..._count.policies import Cut
from ..._read.scores import Scoring, as_compared
from .coding import Coding


@dataclass(frozen=True, eq=False)
class Deciding:
    """For a frame that has `score`, as doubles, so that every engine agrees with NumPy."""

    cut: Cut
    scoring: Scoring
    coding: Coding

    def is_picked(self, codes: list[int]) -> nw.Expr:
        """Whether one of these classes is the row's pick."""
        if not self.scoring.columns:
            return self.coding.is_one_of("predicted", codes)
        places = [place for place, code in enumerate(self.scoring.columns) if code in codes]
        if places and self.cut.rule.picks:
            return nw.col("pick").is_in(places)
        return nw.col("score").is_null() & ~nw.col("score").is_null()

    def _as_compared(self, threshold: float) -> float:
        return float(as_compared(threshold, self.scoring.precision))

    def _thresholds(self) -> list[tuple[nw.Expr | None, float]]:
        """Each threshold, with the rows that it is for where those are not all."""
        policy = self.cut.policy
        if not policy.coded:
            return [(None, self._as_compared(policy.threshold))]
        users: dict[float, list[int]] = {}
        for code, threshold in enumerate(policy.of_classes(self.coding.size).tolist()):
            users.setdefault(self._as_compared(threshold), []).append(code)
        return [(self.is_picked(codes), threshold) for threshold, codes in users.items()]

    def passes(self) -> nw.Expr:
        """1 or 0, and missing where the score is missing or inside a band."""
        score, policy = nw.col("score"), self.cut.policy
        tests = (
            score >= threshold if rows is None else rows & (score >= threshold)
            for rows, threshold in self._thresholds()
        )
        above, is_decided = reduce(or_, tests), ~score.is_null()
        if policy.low < policy.threshold:
            is_decided &= above | (score < self._as_compared(policy.low))
        return nw.when(is_decided).then(above.cast(nw.Int32))

    def distance(self) -> nw.Expr:
        """From each score to the threshold that would change its prediction."""
        score, policy = nw.col("score"), self.cut.policy
        distance = (score - policy.threshold).abs()
        if policy.low < policy.threshold:
            to_low = (score - policy.low).abs()
            return (
                nw.when((to_low < distance) | (score < policy.low)).then(to_low).otherwise(distance)
            )
        for code, threshold in policy.coded.items():
            distance = (
                nw.when(self.is_picked([code])).then((score - threshold).abs()).otherwise(distance)
            )
        return distance
