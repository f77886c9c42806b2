"""The search for slices in which more rows go wrong than chance explains.

Every set of columns is counted once, and all its slices are tested. The surest is taken, and its
rows are set aside before the next is looked for, so that an echo has nothing left to show.
"""

from collections.abc import Generator, Iterator, Sequence
from itertools import combinations
from math import comb, log, prod
from typing import NamedTuple

import numpy as np

from .._core.chunks import Array
from .._count.binning import Binning, Condition, Grid, Ranges
from .._metrics.evidence import BAD, GOOD, Share, could_reach, evidence
from .._sources.survey import Counter, Slice, Survey

# The share of data sets of pure noise in which anything is found. It leaves room under 5% for
# weights and clusters, with which the test is approximate.
_NEEDED = -log(0.025)


class Finding(NamedTuple):
    share: Share
    conditions: Slice
    # Minus the log of the p-value, after `price` has been taken off for the number tried.
    evidence: float
    price: float


class _Lead(NamedTuple):
    """The best slice of some columns, as it was when `after` slices had been set aside."""

    finding: Finding
    grids: tuple[Grid, ...]
    after: int


class SliceSearch:
    def __init__(
        self, survey: Survey, binnings: list[Binning], shares: list[Share], depth: int
    ) -> None:
        self._survey, self._binnings, self._shares = survey, binnings, shares
        self._depth = min(depth, len(binnings))
        self._counters: dict[object, Counter] = {}
        self._totals: dict[Share, Array] = {}
        self._aside: list[Slice] = []
        self.found: list[Finding] = []
        self.tried = 0

    def steps(self, most: int) -> Iterator[float]:
        """Fills `found`, and says between steps what share of the sets has been counted."""
        sets = [
            tuple(each.fine if depth == 1 else each.coarse for each in binnings)
            for depth in range(1, self._depth + 1)
            for binnings in combinations(self._binnings, depth)
        ]
        leads = []
        for turn, share in enumerate(self._shares):
            self._totals[share] = self._count(share, (), (), ())
            for place, grids in enumerate(sets if self._totals[share][:2].all() else ()):
                self.tried += (not turn) * prod(len(each.start) for each in _ranges_of(grids))
                if finding := self._best_of(share, grids):
                    leads.append(_Lead(finding, grids, 0))
                yield (turn + place / len(sets)) / len(self._shares)
        # Echoes are set aside too, and on a smooth slope there is no end to those.
        while leads and len(self.found) < most and len(self._aside) < 3 * most:
            lead = max(leads, key=lambda each: each.finding.evidence)
            if lead.after == len(self._aside):
                yield from self._take(lead.finding)
                continue
            leads.remove(lead)
            if finding := self._best_of(lead.finding.share, lead.grids):
                leads.append(_Lead(finding, lead.grids, len(self._aside)))
            yield 1

    def _price(self, depth: int) -> float:
        """Bonferroni's correction. Each depth has an equal part, and so has each set within it."""
        return log(len(self._shares) * self._depth * comb(len(self._binnings), depth))

    def _count(
        self, share: Share, grids: Sequence[Grid], within: Slice, without: Sequence[Slice]
    ) -> Array:
        key = share, within, tuple(without)
        if key not in self._counters:
            kept = list(self._counters.items())[-len(self._shares) :]
            self._counters = dict([*kept, (key, self._survey.counter(share, within, without))])
        return self._counters[key](grids)

    def _best_of(self, share: Share, grids: Sequence[Grid]) -> Finding | None:
        return self._best(share, grids, (), self._price(len(grids)))

    def _best(
        self,
        share: Share,
        grids: Sequence[Grid],
        within: Slice,
        price: float,
        near: Condition | None = None,
    ) -> Finding | None:
        """Of the slices of these grids, against the rest of `within`, or else of all rows."""
        sums, ranges = self._count(share, grids, within, self._aside), _ranges_of(grids)
        whole = sums.reshape(len(sums), -1).sum(axis=1) if within else self._totals[share]
        if not whole[:2].all() or not all(len(each.start) for each in ranges):
            return None
        for axis, each in enumerate(ranges, 1):
            running = np.insert(sums.cumsum(axis), 0, 0, axis)
            sums = running.take(each.stop, axis) - running.take(each.start, axis)
        is_hopeful = could_reach(sums, whole, _NEEDED + price + sum(r.price.min() for r in ranges))
        if near:
            start, stop = (grids[0].bounds[each] for each in ranges[0][:2])
            is_hopeful &= (start < near.stop) & (stop > near.start)
        if not is_hopeful.any():
            return None
        places = is_hopeful.nonzero()
        sums = sums[:, is_hopeful]
        prices = price + np.sum([own.price[at] for own, at in zip(ranges, places, strict=True)], 0)
        net = evidence(sums, whole) - prices
        best, least = None, _NEEDED
        for one in self._shortlist(sums, net):
            if net[one] <= least:
                break
            conditions = within + tuple(
                grid.condition(each.start[at[one]], each.stop[at[one]])
                for grid, each, at in zip(grids, ranges, places, strict=True)
            )
            effect = self._survey.design_effect(share, conditions, within, self._aside)
            own = net[one] if effect == 1 else evidence(sums[:, one], whole, effect) - prices[one]
            if own > least:
                best, least = Finding(share, conditions, float(own), prices[one]), own
        return best

    def _shortlist(self, sums: Array, net: Array) -> Array:
        """The best first. One bad cluster could hide a true slice, so one of each size is tried."""
        if not self._survey.is_clustered:
            return np.array([net.argmax()])
        order = np.argsort(-net, kind="stable")
        sizes = np.log2(sums[GOOD] + sums[BAD])[order] // 1
        return order[np.sort(np.unique(sizes, return_index=True)[1])]

    def _tested(self, finding: Finding, conditions: Slice, price: float) -> Finding | None:
        """Another slice in the finding's place, if what is left of it is beyond chance."""
        share = finding.share
        sums = self._count(share, (), conditions, self._aside)
        effect = self._survey.design_effect(share, conditions, (), self._aside)
        net = float(evidence(sums, self._totals[share], effect)) - price
        return Finding(share, conditions, net, price) if net > _NEEDED else None

    def _polished(self, finding: Finding) -> Finding:
        """Without a condition that only chance added, and with ranges cut as finely as can be."""
        count = len(finding.conditions)
        for place in range(count * (count > 1)):
            own = finding.conditions[place]
            others = finding.conditions[:place] + finding.conditions[place + 1 :]
            price = log(len(self._binnings))
            if sharper := self._best(finding.share, [own.binning.fine], others, price, own):
                conditions = (*others[:place], sharper.conditions[-1], *others[place:])
                if moved := self._tested(finding, conditions, finding.price):
                    # The finer cuts were not paid for, so they add no evidence.
                    finding = moved._replace(evidence=min(moved.evidence, finding.evidence))
                continue
            price = self._price(count - 1) + sum(map(_price_of, others))
            if wider := self._tested(finding, others, price):
                return self._polished(wider)
        return finding

    def _take(self, lead: Finding) -> Generator[float, None, None]:
        finding = self._polished(lead)
        share, conditions = finding.share, finding.conditions
        left, every = (
            self._count(share, (), conditions, own)[:2].sum() for own in (self._aside, ())
        )
        if left >= every / 2:
            parts = yield from self._take_parts(finding)
            kept = self._tested(finding, conditions, finding.price) if parts else finding
            self.found += [kept] if kept else []
        self._aside.append(conditions)

    def _take_parts(self, finding: Finding) -> Generator[float, None, bool]:
        """A part is a finding of its own only if it is surely worse than the rest of the slice."""
        share, conditions = finding.share, finding.conditions
        if len(conditions) == self._depth:
            return False
        price = self._price(len(conditions) + 1) + sum(map(_price_of, conditions))
        used, parts = [each.binning for each in conditions], []
        for binning in (each for each in self._binnings if each not in used):
            parts.append(self._best(share, [binning.fine], conditions, price))
            yield 1
        best = max(filter(None, parts), key=lambda each: each.evidence, default=None)
        if best:
            self.found.append(best)
            self._aside.append(best.conditions)
            yield from self._take_parts(finding)
        return best is not None


def _ranges_of(grids: Sequence[Grid]) -> list[Ranges]:
    """Ranges with two ends are too many to pair with each other. Polishing can still find them."""
    has_several = sum(grid.binning.spread is not None for grid in grids) > 1 or len(grids) > 2
    return [grid.simple_ranges if has_several else grid.every_range for grid in grids]


def _price_of(condition: Condition) -> float:
    start, stop, price = condition.binning.fine.every_range
    return price[(start == condition.start) & (stop == condition.stop)][0]
