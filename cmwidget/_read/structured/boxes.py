"""The arguments of `from_boxes`: both sides' boxes, checked and put on the same images."""

from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ..._core.chunks import Array
from ..._core.messages import EXAMPLES, listed, quoted
from ..arrays import as_numbers
from ..classes import label_index, natural_key
from .box_forms import BoxList, read_box_list
from .holders import check_count, frame_by_id
from .marks import Labelled

_FORMATS = ("xyxy", "xywh", "cxcywh")
# A detector's shares of the width stray a little outside the picture.
MOST_SHARE = 1.25
_FEWEST_PIXELS = 4


@dataclass(frozen=True, eq=False)
class GivenBoxes:
    count: int
    # None where images go by their position.
    ids: pd.Index | None
    truths: Labelled
    found: Labelled
    names: dict[Any, str]
    files: dict[Any, str]
    notices: tuple[str, ...]


def read_iou(iou: Any) -> float:
    if isinstance(iou, bool) or not isinstance(iou, Real) or not 0 < float(iou) <= 1:
        raise ValueError(
            f"iou is one number above 0 and at most 1, such as 0.5, but it is {quoted(iou)}."
        )
    return float(iou)


def read_boxes(y_true: Any, y_pred: Any, box_format: Any, data: Any) -> GivenBoxes:
    if box_format not in _FORMATS:
        raise ValueError(f"box_format is one of {listed(_FORMATS)}, not {quoted(box_format)}.")
    sides = {"y_true": read_box_list(y_true, "y_true"), "y_pred": read_box_list(y_pred, "y_pred")}
    if all(each.ids or each.record_ids for each in sides.values()):
        sides = {
            name: replace(each, ids=each.ids or each.record_ids) for name, each in sides.items()
        }
    truth, predicted = (_as_corners(each, name, box_format) for name, each in sides.items())
    if truth.scores is not None and predicted.scores is None and len(predicted.image):
        raise ValueError(
            "y_true has scores and y_pred has none, so they look swapped. The truth comes first."
        )
    ids, notices = _shared_ids(truth, predicted, data)
    _check_one_scale(truth, predicted)
    return GivenBoxes(
        truth.count if ids is None else len(ids),
        ids,
        _in_order(replace(truth, scores=None), ids),
        _in_order(replace(predicted, is_crowd=None), ids),
        {**predicted.names, **truth.names},
        dict(truth.files),
        notices,
    )


def _as_corners(boxes: BoxList, name: str, box_format: str) -> BoxList:
    given = as_numbers(boxes.corners, f"The boxes of {name}")
    corners = given.astype(np.promote_types(given.dtype, np.float32), copy=False)
    box_format = boxes.box_format or box_format
    if box_format != "xyxy":
        point, size = corners[:, :2].astype(np.float64), corners[:, 2:]
        start = point - size / 2 if box_format == "cxcywh" else point
        corners = np.hstack([start, start + size])

    def check(is_wrong: Array, cause: str) -> None:
        if is_wrong.any():
            at = int(is_wrong.argmax())
            image = int(boxes.image[at])
            raise ValueError(
                f"{name} has the box {[float(f'{each:.6g}') for each in given[at]]} in image "
                f"{quoted(boxes.ids[image] if boxes.ids else image)}, {cause}"
            )

    if not np.isfinite(corners).all():
        check(~np.isfinite(corners).all(axis=1), "with a missing or infinite corner.")
    advice = "Corners are left, top, right, bottom. If the last two are a width and a height, " + (
        "add x1 and y1 to them." if boxes.box_format else 'pass box_format="xywh" or "cxcywh".'
    )
    check(
        (corners[:, 2] < corners[:, 0]) | (corners[:, 3] < corners[:, 1]),
        f"whose corners are reversed. {advice}"
        if box_format == "xyxy"
        else "whose width or height is negative.",
    )
    check(boxes.labels.codes == len(boxes.labels.values), "which has no label.")
    scores = boxes.scores
    if scores is not None:
        scores = scores if scores.dtype.kind == "f" else scores.astype(np.float64)
        check(~np.isfinite(scores), "whose score is missing or infinite.")
    return replace(boxes, corners=corners, scores=scores)


def _check_one_scale(truth: BoxList, predicted: BoxList) -> None:
    sides = {"y_true": truth.corners, "y_pred": predicted.corners}
    if not all(map(len, sides.values())):
        return
    reach = {name: float(corners.max()) for name, corners in sides.items()}
    small, large = sorted(reach, key=reach.__getitem__)
    if reach[small] <= MOST_SHARE and reach[large] > _FEWEST_PIXELS and (sides[small] % 1).any():
        raise ValueError(
            f"The corners in {small} are at most {reach[small]:.3g}, like shares of the image, but "
            f"those in {large} reach {reach[large]:,.6g}, like pixels. Multiply {small}’s x by "
            "each image’s width, and its y by the height."
        )


def _shared_ids(
    truth: BoxList, predicted: BoxList, data: Any
) -> tuple[pd.Index | None, tuple[str, ...]]:
    if truth.ids is None and predicted.ids is None:
        check_count("y_pred", predicted.count, truth.count, "image")
        return None, ()
    own, other = (
        dict.fromkeys(range(each.count) if each.ids is None else each.ids)
        for each in (truth, predicted)
    )
    strangers = [each for each in other if each not in own]
    if own and strangers and (truth.lists_images or len(strangers) == len(other)):
        is_listed = None in (truth.ids, predicted.ids)
        raise ValueError(
            f"y_pred has the image ids {listed(strangers, 4)}, which match nothing in y_true, "
            f"whose ids are {listed(own, 4)}. "
            + (
                "A list’s images are numbered from 0; pass {image id: record} instead."
                if is_listed
                else "Give both the same ids, of the same type."
            )
        )
    ids = label_index(_sorted([*own, *strangers]))
    if strangers and data is not None:
        known = frame_by_id(data).index
        strangers = [each for each in strangers if each not in known]
    notices = []
    if strangers:
        notices.append(
            f"{len(strangers):,} of the image ids in y_pred match nothing in y_true, so their "
            "boxes all count as false finds. If those images are indeed empty, list them in "
            f"y_true with no label and no corners.{EXAMPLES}{listed(strangers, 4)}."
        )
    if (unseen := sum(each not in other for each in own)) >= max(
        10, len(own) / 2
    ) and not predicted.lists_images:
        notices.append(
            f"y_pred has no box in {unseen:,} of the {len(own):,} images, whose boxes all count as "
            "missed. If the detector saw only some images, pass the truth of those."
        )
    return ids, tuple(notices)


def _sorted(ids: list[Any]) -> list[Any]:
    """As COCO does, where the order of images settles that of equal scores."""
    try:
        return sorted(ids)
    except TypeError:
        return sorted(ids, key=lambda each: natural_key(str(each)))


def _in_order(boxes: BoxList, ids: pd.Index | None) -> Labelled:
    holder = boxes.image
    if ids is not None:
        own = pd.RangeIndex(boxes.count) if boxes.ids is None else label_index(boxes.ids)
        holder = ids.get_indexer(own)[holder]
    crowds = boxes.is_crowd if boxes.is_crowd is not None and boxes.is_crowd.any() else None
    given = Labelled.of(holder, boxes.labels, boxes.corners, boxes.scores, crowds)
    if (holder[1:] >= holder[:-1]).all():
        return given
    return replace(given, marks=given.marks.take(np.argsort(holder, kind="stable")))
