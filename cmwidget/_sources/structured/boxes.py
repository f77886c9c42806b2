"""A detector's boxes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import pandas as pd

from ..._core.chunks import Array
from ..._core.units import BOXES
from ..._count.overlaps import Overlaps, box_overlaps
from ..._read.images import Images
from ..._read.structured.boxes import MOST_SHARE
from ..._read.structured.pictures import read_pictures
from ..source import Details
from .drawing import with_boxes
from .matches import Matches, extents

# With less overlap than this, a box is not a poor try at the truth but something else.
_LEAST_NEAR = 0.1


@dataclass(eq=False, kw_only=True)
class Boxes(Matches):
    # Where images have ids: the files of those that a COCO file names.
    files: Mapping[Any, str] | None

    unit = BOXES
    kind_names = ("wrong class", "poorly placed", "false find")

    def __post_init__(self) -> None:
        super().__post_init__()
        self.iou = self.least

    def overlaps(self, is_near: bool) -> Overlaps:
        return box_overlaps(
            self.truths, self.found, min(self.least, _LEAST_NEAR) if is_near else self.least
        )

    def at_iou(self, iou: float | None) -> Self:
        if iou is None or iou == self.least:
            return self
        return self.keep("iou", iou, lambda: replace(self, least=iou))

    def read_images(self, images: Any) -> Images:
        return read_pictures(images, self.holders, self.files)

    def alone(self) -> Self:
        own = super().alone()
        ids: Any = own.holders.origin.index
        return replace(own, files=self.files and {each: self.files.get(each, "") for each in ids})

    def _followed_by(self, other: Self) -> dict[str, Any]:
        files = None if self.files is None or other.files is None else {**self.files, **other.files}
        return super()._followed_by(other) | {"files": files}

    def _details(self, holder: Array, truth: Array, found: Array, iou: Array) -> Details:
        actual, predicted = extents(self.truths, truth), extents(self.found, found)
        are_shares = all(
            each.extent.max(initial=0) <= MOST_SHARE for each in (self.truths, self.found)
        )

        def draw(row: int, picture: Any) -> Any:
            return with_boxes(picture, actual[row], predicted[row], are_shares)

        boxes = {"actual_box": actual, "predicted_box": predicted}
        columns = pd.DataFrame(
            {"iou": iou} | {name: pd.Series(own, dtype=object) for name, own in boxes.items()}
        )
        return Details(columns, draw=draw)
