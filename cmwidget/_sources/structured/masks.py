"""A segmentation's pixels, of which only each image's counts are kept."""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from ..._core.chunks import Array, recode
from ..._core.units import PIXELS
from ..._count.clusters import tally_clusters
from ..._count.policies import Cut
from ..._read.classes import Classes
from ..._read.images import Images
from ..._read.structured.marks import places_within
from ..source import Details, Rows
from .drawing import with_pixels
from .source import Entries, Structured


@dataclass(frozen=True, eq=False)
class Tallies:
    """Pixels that are alike, in the order of their images."""

    holder: Array
    actual: Array
    # A class, or the highest stop that a score passes.
    predicted: Array
    pixels: Array
    # Which of its image's tallies each is, to that image's sketch.
    place: Array

    @property
    def columns(self) -> list[Array]:
        return [getattr(self, each.name) for each in fields(self)]


@dataclass(eq=False, kw_only=True)
class Masks(Structured):
    tallies: Tallies
    # For each image, where there are pictures to draw on.
    sketches: Array | None

    unit = PIXELS

    def _predicted(self, cut: Cut | None) -> Array:
        """The class of each tally."""
        return self.tallies.predicted

    def entries(self, cut: Cut | None) -> Entries:
        def count() -> Entries:
            own, sizes = self.tallies, (len(self.classes), len(self.holders))
            cells = tally_clusters(
                *sizes, own.holder, own.actual, self._predicted(cut), {"count": own.pixels}
            )
            return Entries(cells.owner, cells.actual, cells.predicted, cells.sums["count"][:, 0])

        return self.keep("entries", cut, count)

    def read_images(self, images: Any) -> Images:
        if self.sketches is None:
            raise ValueError(
                "This model kept only each image’s counts, so it cannot show where the pixels "
                "are. Pass images to from_masks itself."
            )
        return super().read_images(images)

    def recoded(self, new_code: Array, classes: Classes) -> Self:
        own = self.tallies
        tallies = replace(
            own, actual=recode(own.actual, new_code), predicted=recode(own.predicted, new_code)
        )
        return replace(self, classes=classes, tallies=tallies)

    def _truth(self) -> list[Array]:
        own = self.tallies
        cells = tally_clusters(
            len(self.classes),
            len(self.holders),
            own.holder,
            own.actual,
            own.actual,
            {"count": own.pixels},
        )
        order = np.lexsort((cells.actual, cells.owner))
        return [each[order] for each in (cells.actual, cells.owner, cells.sums["count"])]

    def _of_holders(self, places: Array) -> dict[str, Any]:
        holder, kept = places_within(self.tallies.holder, places)
        tallies = Tallies(holder, *(column[kept] for column in self.tallies.columns[1:]))
        return {
            "tallies": tallies,
            "sketches": None if self.sketches is None else self.sketches[places],
        }

    def _followed_by(self, other: Self) -> dict[str, Any]:
        if type(self) is not type(other):
            raise ValueError("One model has scores and the other only labels. Build both alike.")
        more = replace(other.tallies, holder=other.tallies.holder + len(self.holders))
        both = (
            None
            if self.sketches is None or other.sketches is None
            else np.append(self.sketches, other.sketches)
        )
        return {
            "tallies": Tallies(*map(np.append, self.tallies.columns, more.columns)),
            "sketches": both,
        }

    def _own_key(self, cut: Cut | None, by: str) -> Array:
        """Errors first, and most pixels first."""
        entries = self.entries(cut)
        assert entries.sizes is not None
        return (entries.actual == entries.predicted) * entries.sizes.max(initial=0) - entries.sizes

    def _identities(self, cut: Cut | None) -> Array:
        own = self.entries(cut)
        cells = pd.DataFrame(dict(enumerate([own.holder, own.actual, own.predicted, own.sizes])))
        return pd.util.hash_pandas_object(cells, index=False).to_numpy()

    def _described(self, cut: Cut | None, chosen: Array, listed: Array, rows: Rows) -> Rows:
        entries = self.entries(cut)
        assert entries.sizes is not None
        holder, pixels = entries.holder[chosen], entries.sizes[chosen]
        share = pixels / np.bincount(entries.holder, entries.sizes)[holder]

        def draw(row: int, picture: Any) -> Any:
            assert self.sketches is not None
            part, actual, predicted = (
                self.part(holder[[row]]),
                rows.actual[row],
                rows.predicted[row],
            )
            in_cell = (part.tallies.actual == actual) & (part._predicted(cut) == predicted)
            is_lit = self.sketches[holder[row]].marking(part.tallies.place[in_cell])
            return with_pixels(picture, is_lit, actual == predicted)

        columns = pd.DataFrame({"pixels": pixels.astype(np.int64), "share": share})
        return replace(rows, details=Details(columns, draw=draw))
