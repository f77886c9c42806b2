"""What sort of error each entry is, and what it nearly matched."""

from dataclasses import dataclass

import numpy as np

from ..._core.chunks import Array
from ..._count.matching import NONE, Matching
from ..._count.overlaps import Overlaps
from ..._read.structured.marks import Marks

CORRECT, WRONG_CLASS, MISPLACED, FALSE_FIND, DUPLICATE, SECOND_LABEL, MISSED, BELOW_THRESHOLD = (
    range(8)
)


@dataclass(frozen=True, eq=False)
class Kinds:
    """For each entry. A side that the entry lacks has what it nearly matched, or NONE."""

    kind: Array
    truth: Array
    found: Array
    iou: Array


def kinds_of(
    truths: Marks,
    marks: Marks,
    truth: Array,
    found: Array,
    matching: Matching,
    near: Overlaps,
    least: float,
) -> Kinds:
    is_false, is_missed = truth == NONE, found == NONE
    is_same = truths.label[near.truth] == marks.label[near.found]
    alike = near.take(is_same & matching.is_sought[near.truth])
    spare = alike.take(np.isin(alike.found, found[is_false]))
    nearest_truth, overlap = (
        each[found] for each in _best(spare.found, spare.truth, spare.iou, len(marks))
    )
    nearest_found = _best(spare.truth, spare.found, spare.iou, len(truths))[0][truth]
    own, across = matching.own, matching.across
    taken_truth = _best(across.found, across.truth, across.iou, len(marks))[0][found]
    dropped = _best(own.truth, own.found, own.iou, len(truths))[0][truth]
    cases = {
        DUPLICATE: is_false & (overlap >= min(least, 1 - 1e-10)),
        BELOW_THRESHOLD: is_missed & (dropped != NONE),
        MISPLACED: (is_false & (nearest_truth != NONE)) | (is_missed & (nearest_found != NONE)),
        SECOND_LABEL: is_false & (taken_truth != NONE),
        FALSE_FIND: is_false,
        MISSED: is_missed,
        WRONG_CLASS: dropped != found,
    }
    truth = np.where(is_false, np.where(nearest_truth == NONE, taken_truth, nearest_truth), truth)
    found = np.where(is_missed, np.where(dropped == NONE, nearest_found, dropped), found)
    kind = np.select(list(cases.values()), list(cases), CORRECT)
    return Kinds(kind, truth, found, _iou_of(near, truth, found, len(marks)))


def _best(owner: Array, partner: Array, iou: Array, count: int) -> tuple[Array, Array]:
    """Each owner's partner with the highest IoU, and that IoU. One more at the end is NONE's."""
    highest, best = np.zeros(count + 1), np.full(count + 1, NONE)
    np.maximum.at(highest, owner, iou)
    is_best = iou == highest[owner]
    np.maximum.at(best, owner[is_best], partner[is_best])
    return best, highest


def _iou_of(near: Overlaps, truth: Array, found: Array, count: int) -> Array:
    keys = near.truth * count + near.found
    order = np.argsort(keys)
    iou = np.append(near.iou[order], np.nan)[keys[order].searchsorted(truth * count + found)]
    return np.where((truth == NONE) | (found == NONE), np.nan, iou)
