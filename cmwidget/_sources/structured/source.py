"""What masks, spans and boxes share. Slices, weights and clusters are of images or sentences."""

from abc import abstractmethod
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn, Self

import numpy as np

from ..._core.chunks import Array
from ..._core.units import Unit
from ..._count.clusters import tally_clusters
from ..._count.policies import Cut
from ..._count.stacked import Stacked
from ..._count.tables import Measure, Tables, gather
from ..._read.classes import Classes
from ..._read.conditions import Where
from ..._read.costs import NamedCosts
from ..._read.images import Images
from ..._read.predictions import Predictions
from ..._read.problem import Given
from ..._read.structured.holders import check_weight_kind
from ..._read.structured.pictures import read_pictures
from .. import paging
from ..in_memory import InMemory
from ..pooling import pool
from ..same_rows import carried
from ..slicing import Bins, Parts, slice_rows
from ..source import CONFIDENTLY_WRONG, NEAREST, RowOrder, RowQuery, Rows, Source
from ..where import meeting


@dataclass(frozen=True, eq=False)
class Entries:
    """What the table is made of. Each entry is in one cell and one holder."""

    holder: Array
    actual: Array
    predicted: Array
    # How many things each stands for, if not one.
    sizes: Array | None = None


@dataclass(eq=False, kw_only=True)
class Structured(Source):
    classes: Classes
    # A row for each image or sentence, with its index, weight, cluster and data.
    holders: Predictions
    # For each of those, how much of it is in no cell.
    left_outs: Array
    given: Given = field(default_factory=Given)
    images: Images | None = None

    has_rows = True
    is_clustered = True

    def __post_init__(self) -> None:
        self.whole, self.weighted = self.holders.whole, self.holders.weights is not None
        self.weight_kind = "sampling" if self.weighted else "repeats"
        self.left_out = int(self.left_outs.sum())

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"images": None}

    @abstractmethod
    def entries(self, cut: Cut | None) -> Entries: ...

    @abstractmethod
    def _of_holders(self, places: Array) -> dict[str, Any]:
        """The fields that change when only these holders are kept."""

    @abstractmethod
    def _followed_by(self, other: Any) -> dict[str, Any]:
        """The fields that change when another source of the same kind is added."""

    @abstractmethod
    def _own_key(self, cut: Cut | None, by: str) -> Array:
        """The number by which each entry is sorted: by default, by "score" or by NEAREST."""

    @abstractmethod
    def _identities(self, cut: Cut | None) -> Array:
        """A number for each entry, which is the same at another cut if the entry is."""

    @abstractmethod
    def _described(self, cut: Cut | None, chosen: Array, listed: Array, rows: Rows) -> Rows:
        """The `chosen` entries' rows with their details. They are some of those `listed`."""

    @abstractmethod
    def _truth(self) -> list[Array]:
        """Enough of the truth to know it again, with the classes' codes first."""

    def _carrying(self, old: Any) -> dict[str, Any]:
        """What else is known of the same holders from an earlier source."""
        return {}

    def with_columns_of(self, old: Source, given: Collection[str]) -> Self | None:
        if not isinstance(old, Structured) or old.unit != self.unit:
            return None
        (codes, *truth), (old_codes, *old_truth) = self._truth(), old._truth()
        own, before = self.holders, old.holders
        if (
            len(own) != len(before)
            or not all(map(np.array_equal, truth, old_truth))
            or not np.array_equal(codes, self.classes.recoding(old.classes.values)[old_codes])
        ):
            if before.clusters and "cluster" not in given:
                raise ValueError(
                    f"These are other {self.unit.holder}s than before, and those came in clusters. "
                    "Pass cluster for the new ones, or cluster=None if they are independent."
                )
            return None
        return replace(self, holders=carried(own, before, given), **self._carrying(old))

    @property
    def columns(self) -> list[Any]:
        return InMemory(self.holders).columns

    def read_images(self, images: Any) -> Images:
        return read_pictures(images, self.holders, None)

    def amounts_of(self, holder: Array, sizes: Array | None = None) -> dict[Measure, Array]:
        counts = np.ones(len(holder)) if sizes is None else sizes.astype(np.float64)
        if self.holders.weights is None:
            return {"count": counts}
        weights = self.holders.weights.take(holder)
        return {"count": counts * weights, "square": counts * weights**2}

    def table(self, cut: Cut | None) -> Tables:
        def count() -> Tables:
            entries, size = self.entries(cut), len(self.classes)
            amounts = self.amounts_of(entries.holder, entries.sizes)
            one = np.zeros(len(entries.holder), np.intp)
            cells = tally_clusters(size, 1, one, entries.actual, entries.predicted, amounts)
            return gather(size, cells.actual, cells.predicted, cells.sums)

        return self.keep("table", cut, count)

    def cluster_of(self, holder: Array) -> Array:
        return holder if self.holders.clusters is None else self.holders.clusters.codes[holder]

    def cluster_tables(self, cut: Cut | None) -> Stacked:
        entries, clusters = self.entries(cut), self.holders.clusters
        count = len(self.holders if clusters is None else clusters.values)
        amounts = self.amounts_of(entries.holder, entries.sizes)
        cells = self.cluster_of(entries.holder), entries.actual, entries.predicted
        return tally_clusters(len(self.classes), count, *cells, amounts)

    def part(self, places: Array) -> Self:
        """The source of some of the holders."""
        places = places.astype(np.intp)
        own = self._of_holders(places)
        return replace(
            self, holders=self.holders.take(places), left_outs=self.left_outs[places], **own
        )

    def split(self, column: Any, bins: Bins) -> Mapping[Any, Source]:
        is_name, index = isinstance(column, str | int), self.holders.origin.index
        assert index is not None
        is_index = is_name and column == index.name and column not in self.columns

        def build() -> Parts[Source]:
            with self._about_holders():
                places = slice_rows(self.holders, index if is_index else column, bins)
            return Parts(places, lambda value: self.part(places[value]))

        return self.keep("slices", (column, bins), build) if is_name else build()

    def where(self, where: Where) -> Source:
        holders = self.holders
        assert holders.origin.data is not None
        with self._about_holders():
            meets = holders.own_rows(meeting(holders.origin.data, where), "data")
        return self.part(np.flatnonzero(meets))

    @contextmanager
    def _about_holders(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            holder = Unit(self.unit.holder, f"{self.unit.holder}s")
            raise ValueError(holder.worded(str(error))) from None

    def alone(self) -> Self:
        return replace(self, holders=InMemory(self.holders).alone().predictions, given=Given())

    def plus(self, other: Source) -> Self:
        assert isinstance(other, Structured)
        holders: Any = pool(*(InMemory(each.holders) for each in (self, other))).predictions
        left_outs = np.append(self.left_outs, other.left_outs)
        own = self._followed_by(other)
        return replace(
            self, holders=holders, left_outs=left_outs, images=None, given=Given(), **own
        )

    def with_weight_kind(self, kind: Any) -> Self:
        check_weight_kind(kind, self.unit.holder)
        return self

    def with_amounts(self, costs: NamedCosts | None) -> Self:
        if costs:
            raise ValueError(
                f"A cost is one price for all {self.unit.many}, not an amount for each."
            )
        return self

    def _listing(self, cut: Cut | None) -> paging.Predicted:
        """The entries as rows, each with the index, the weight and the data of its holder."""
        entries, holders = self.entries(cut), self.holders
        rows = Predictions(
            self.classes,
            entries.actual,
            holders.origin,
            weights=None if holders.weights is None else holders.weights[entries.holder],
            positions=holders.caller_positions(entries.holder),
        )
        return paging.Predicted(rows, entries.predicted, None, None)

    def _listed(self, cut: Cut | None, query: RowQuery, order: RowOrder | None) -> Array:
        listing, order = self._listing(cut), order or RowOrder()
        if cut and query.flipped_from is not None:
            before = self._identities(replace(cut, policy=query.flipped_from))
            query = replace(query, among=~np.isin(self._identities(cut), before))
        found = listing.select(query)
        if order.in_data or order.by not in (CONFIDENTLY_WRONG, NEAREST, "score"):
            keys = listing.sort_key(order)(found)
        else:
            keys = self._own_key(cut, order.by)[found] * (-1 if order.descending else 1)
        return found[np.lexsort((self.entries(cut).holder[found], keys))]

    def rows(self, cut: Cut | None, query: RowQuery, order: RowOrder | None = None) -> Rows:
        return self.page(cut, query, order, 0, None)[1]

    def page(
        self, cut: Cut | None, query: RowQuery, order: RowOrder | None, start: int, stop: int | None
    ) -> tuple[int, Rows]:
        listed = self._listed(cut, query, order)
        chosen = listed[start:stop]
        rows = replace(self._listing(cut).rows(chosen), places=None)
        return len(listed), self._described(cut, chosen, listed, rows)

    def _refuse(self, what: str) -> NoReturn:
        raise ValueError(f"This model counts {self.unit.many}, and has no {what}.")
