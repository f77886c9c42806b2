"""Predicted spans or boxes matched to true ones, for every threshold at once.

Each has a reach: the highest threshold at which it is kept. Within a class, what one takes depends
only on those with higher scores, so on no threshold. Across classes it does, since a truth is free
only above the reach of whatever took it. But that is always all thresholds above some point, and
a prediction always wants a truth at all thresholds up to some point. So a pair holds between the
two points, which then change places.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._core.chunks import Array
from .._read.structured.marks import Marks
from .overlaps import Overlaps
from .sorting import ordering
from .tables import run_starts

NONE = -1


@dataclass(frozen=True, eq=False)
class Stays:
    """Entries of the table, each there while `low < threshold <= high`. A side may be NONE."""

    truth: Array
    found: Array
    low: Array
    high: Array


@dataclass(frozen=True, eq=False)
class Matching:
    # The pairs of one class, and those across classes that could form, the first choices first.
    own: Overlaps
    across: Overlaps
    # The truths that are to be found, and the predictions that count: all but crowds and theirs.
    is_sought: Array
    is_counted: Array

    def stays(self, reach: Array) -> Stays:
        own = self.own
        taken_until = np.where(self.is_sought, -np.inf, np.inf)
        wants_until = np.where(self.is_counted, reach, -np.inf).astype(np.float64, copy=False)
        taken_until[own.truth], wants_until[own.found] = reach[own.found], -np.inf
        pairs, low, high = _pair_up(self.across, taken_until, wants_until)
        hits = np.flatnonzero(reach[own.found] > -np.inf)
        missed, false = np.flatnonzero(taken_until < np.inf), np.flatnonzero(wants_until > -np.inf)
        kinds = [
            (own.truth[hits], own.found[hits], -np.inf, reach[own.found[hits]]),
            (self.across.truth[pairs], self.across.found[pairs], low, high),
            (missed, NONE, taken_until[missed], np.inf),
            (NONE, false, -np.inf, wants_until[false]),
        ]
        columns = zip(*(np.broadcast_arrays(*kind) for kind in kinds), strict=True)
        return Stays(*map(np.concatenate, columns))

    def at(self, is_kept: Array) -> tuple[Array, Array]:
        """The truth and the prediction of each entry, where only these predictions are kept."""
        stays = self.stays(np.where(is_kept, np.inf, -np.inf))
        return stays.truth, stays.found


def match(truths: Marks, found: Marks, overlaps: Overlaps) -> Matching:
    is_sought = np.ones(len(truths), bool) if truths.is_crowd is None else ~truths.is_crowd
    is_same = truths.label.take(overlaps.truth) == found.label.take(overlaps.found)
    is_real = is_sought.take(overlaps.truth)
    choices = _first_choices_first(overlaps.take(is_same & is_real), found.scores)
    wants = np.ones(len(found))
    own = choices.take(_pair_up(choices, np.zeros(len(truths)), wants)[0])
    is_left, is_counted = wants > 0, np.ones(len(found), bool)
    in_crowd = overlaps.found[is_same & ~is_real]
    is_counted[in_crowd] = ~is_left[in_crowd]
    across = overlaps.take(~is_same & is_real & (is_left & is_counted).take(overlaps.found))
    return Matching(own, _first_choices_first(across, found.scores), is_sought, is_counted)


def _first_choices_first(overlaps: Overlaps, scores: Array | None) -> Overlaps:
    """By falling score and IoU. As in COCO, ties go to the earlier box and the later truth."""
    order = ordering(overlaps.found[::-1])
    overlaps = overlaps.take(len(order) - 1 - order)
    # Few predictions have several truths to choose from.
    starts = run_starts(overlaps.found)
    sizes = np.diff(starts, append=len(order))
    several = np.flatnonzero(np.repeat(sizes > 1, sizes))
    order = np.arange(len(order))
    order[several] = several[np.lexsort((-overlaps.iou[several], overlaps.found[several]))]
    if scores is not None:
        order = order.take(ordering(-scores.take(overlaps.found)))
    return overlaps.take(order)


def _pair_up(choices: Overlaps, taken_until: Array, wants_until: Array) -> tuple[Any, ...]:
    """The pairs that form, and between which thresholds. Both arrays are brought up to date.

    All pairs whose truth and prediction have no earlier pair waiting are settled together.
    """
    waiting = np.arange(len(choices.truth))
    formed = [(waiting[:0], taken_until[:0], wants_until[:0])]
    earliest = np.empty(len(taken_until), np.intp)
    while len(waiting):
        truth, found = choices.truth.take(waiting), choices.found.take(waiting)
        is_open = np.flatnonzero(taken_until.take(truth) < wants_until.take(found))
        waiting, truth, found = waiting.take(is_open), truth.take(is_open), found.take(is_open)
        earliest[truth] = len(choices.truth)
        np.minimum.at(earliest, truth, waiting)
        firsts = run_starts(found)
        ready = firsts[earliest.take(truth[firsts]) == waiting[firsts]]
        truth, found = truth[ready], found[ready]
        low, high = taken_until[truth], wants_until[found]
        taken_until[truth], wants_until[found] = high, low
        formed.append((waiting[ready], low, high))
        waiting = np.delete(waiting, ready)
    return tuple(map(np.concatenate, zip(*formed, strict=True)))
