"""What a model asks of its data. The defaults are those of a source that has only counts."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, NoReturn, Self, TypeVar

import pandas as pd

from .._core.chunks import Array
from .._core.units import ROWS, Unit
from .._count.clusters import ClusterScores
from .._count.histogram import Histogram
from .._count.opening import Opening, beside_as_many, flagging_as_many
from .._count.policies import Cut, Policy
from .._count.ranking import Ranking
from .._count.rules import Rule, rule_for
from .._count.stacked import Stacked
from .._count.sweep import Sweep
from .._count.tables import Tables
from .._metrics.counts import Counts
from .._read.classes import Classes
from .._read.conditions import Where
from .._read.costs import NamedCosts
from .._read.images import Images, read_images
from .._read.labelled_rows import LabelledRows
from .._read.predictions import Predictions
from .._read.problem import Given
from .._read.scores import Scoring
from .._read.weights import WeightKind
from .slicing import Bins
from .survey import Survey

Kept = TypeVar("Kept")

CONFIDENTLY_WRONG, NEAREST = "most confidently wrong", "nearest the threshold"


@dataclass(frozen=True, eq=False)
class RowQuery:
    """Which rows. Classes are lists of codes, and None means any."""

    actual: list[int] | None = None
    predicted: list[int] | None = None
    # Only rows whose prediction is another under this policy.
    flipped_from: Policy | None = None
    # Only the marked rows. For sources in memory.
    among: Array | None = None


@dataclass(frozen=True)
class RowOrder:
    """By one of the two orders above, by an own column, or by a column of the user's data.

    Rows in memory can also go by a function from their places to a number for each.
    """

    by: Any = CONFIDENTLY_WRONG
    in_data: bool = False
    descending: bool = False


# A sentence in pieces: the text, and whether it is in the actual span and in the predicted one.
Passage = list[tuple[str, bool, bool]]


@dataclass(frozen=True, eq=False)
class Details:
    """What rows that stand for pixels, entities or boxes have beyond their classes."""

    columns: pd.DataFrame
    # How many there are of each kind of error, on every page.
    kinds: Mapping[str, int] = field(default_factory=dict)
    # Each takes the place of a row. `draw` also takes its picture, and marks it.
    passage: Callable[[int], Passage] | None = None
    draw: Callable[[int, Any], Any] | None = None


@dataclass(frozen=True, eq=False)
class Rows:
    """Some rows of a source. `actual` and `predicted` are codes."""

    actual: Array
    predicted: Array
    scores: Array | None
    weights: Array | None
    index: pd.Index
    # Places among the caller's rows, where the source has such a thing.
    positions: Array | None
    data: pd.DataFrame | None
    # The predictions as they were given, where some are no class.
    answers: Array | None = None
    # Places among the source's own rows, where those are in memory.
    places: Array | None = None
    details: Details | None = None


class Source(ABC):
    classes: Classes
    unit: Unit = ROWS
    scoring: Scoring | None = None
    left_out: float = 0
    given: Given = Given()
    weight_kind: WeightKind = "repeats"
    # Whether every count is a whole number.
    whole: bool
    has_rows = False
    weighted = False
    # How much work there is for our own threads. An engine has its own.
    rows_in_memory = 0
    # Whether what needs every distinct score (AUC, the best threshold) has them all.
    holds_every_score = True
    # The rows themselves, where they are in memory.
    predictions: Predictions | None = None
    label_sets: LabelledRows | None = None
    # For a slice in memory: the source that it was taken from, and its rows' places there.
    part_of: "tuple[Source, Array] | None" = None
    # The costs whose amounts the rows hold.
    amounts: NamedCosts | None = None
    policy_kind = Policy
    # Whether each class has a table of its own, `table_of`, since a row may have several.
    is_multilabel = False
    # Whether its rows are pairs of a row and a label, and so depend on each other.
    is_pooled = False
    # Whether its rows come in clusters that are not independent: see `cluster_tables`.
    is_clustered = False
    # Why its policy cannot be applied to new scores, if it cannot.
    why_not_shipped: str | None = None
    # The least overlap at which boxes match.
    iou: float | None = None
    # The pictures that it was built with, for a view that is given none.
    images: Images | None = None
    # Whether it can stand for another class mix, and whether it does: see `reweighted`.
    can_reweight = False
    is_reweighted = False

    def __getstate__(self) -> dict[str, Any]:
        return {
            name: value for name, value in vars(self).items() if name not in ("_kept", "part_of")
        }

    def keep(self, kind: str, key: Hashable, make: Callable[[], Kept], most: int = 2) -> Kept:
        """What follows from a source may be as large as it is, so only the latest few are kept."""
        every = vars(self).setdefault("_kept", {})
        kept = every.get(kind, {})
        if key not in kept:
            kept = every[kind] = dict([*kept.items(), (key, make())][-most:])
        return kept[key]

    def has_kept(self, kind: str, key: Hashable) -> bool:
        return key in vars(self).get("_kept", {}).get(kind, ())

    @property
    def columns(self) -> list[Any]:
        return []

    @property
    def time_columns(self) -> list[Any]:
        """Those of `columns` that hold dates or times."""
        return []

    @property
    def positive_choices(self) -> list[int]:
        """The classes that can be made positive."""
        if self.scoring is None or not self.scoring.columns:
            return list(range(len(self.classes)))
        scored = list(dict.fromkeys(self.scoring.columns))
        return scored if len(scored) > 1 or len(self.scoring.columns) == 1 else []

    def rule(self, positive: int | None) -> Rule:
        assert self.scoring is not None
        return rule_for(self.scoring, len(self.classes), positive)

    @abstractmethod
    def table(self, cut: Cut | None) -> Tables: ...

    def counts(self, cut: Cut | None, counts_of: Callable[[Tables], Counts]) -> Counts:
        return counts_of(self.table(cut))

    def reweighted(self, factors: Array) -> "Source":
        """This source with each row counted by the factor of its actual class."""
        raise NotImplementedError

    @property
    def observed(self) -> "Source":
        """This source without that."""
        return self

    def cluster_tables(self, cut: Cut | None) -> Stacked:
        """A table for each cluster, which add up to `table`. Intervals and tests follow from it.

        Sources on the same rows number their clusters alike. Some may have no rows.
        """
        self._refuse("clusters")

    def cluster_scores(self, rule: Rule) -> ClusterScores:
        """Counts by cluster, cell and score, for bounds at every threshold."""
        self._refuse("clusters")

    def cluster_ranking(self, code: int) -> ClusterScores:
        """The same for one class against the rest, for the bounds of its ROC AUC."""
        return self.cluster_scores(self.rule(code))

    def table_of(self, code: int | None, cut: Cut | None) -> "Source":
        """One label against its absence, or all labels pooled."""
        raise ValueError("Only a multilabel model has a table for each label.")

    @abstractmethod
    def recoded(self, new_code: Array, classes: Classes) -> Self: ...

    def tables(self, rule: Rule, thresholds: Array) -> Tables:
        return self.sweep(rule).tables(thresholds)

    def ties(self, rule: Rule, thresholds: Array) -> Array:
        return self.sweep(rule).ties(thresholds)

    def answerable(self, rule: Rule, thresholds: Array) -> Array:
        """Those of the thresholds whose tables cost no further work."""
        return thresholds

    def exactly(self, threshold: float) -> float:
        """A threshold that can be counted, and has the table that the sweep gives for this one."""
        return threshold

    def prepare(self, cut: Cut | None) -> None:  # noqa: B027
        """Do now whatever could fail when this cut is counted."""

    def sweep(self, rule: Rule) -> Sweep:
        self._refuse("scores")

    def sweep_sizes(self, rule: Rule) -> Array | int:
        """How many rows each score of the sweep stands for."""
        return 1

    def glimpse(self, rule: Rule) -> Sweep:
        """A sweep that is quick to make, if need be of a sample of the rows."""
        return self.sweep(rule)

    def sweep_wherever(self, rule: Rule, matters: Callable[[Histogram], Array]) -> Sweep:
        """A sweep with every distinct score of those bins that matter, if it has bins."""
        return self.sweep(rule)

    def class_sweeps(
        self, rule: Rule, matters: Callable[[int, Histogram], Array]
    ) -> list[Sweep] | None:
        """The same for each class on the top score, against the rest. None if it has no bins."""
        return None

    def charges_only_errors(self, rule: Rule) -> bool:
        """Whether it is known that per-row amounts are all for errors, and none is negative."""
        return False

    def real_scores(self, rule: Rule, scores: Array) -> Array | slice:
        """Which of the sweep's scores are those of rows, and have exact counts."""
        return slice(None)

    def ranking(self, code: int) -> Ranking:
        self._refuse("scores")

    def average_precisions(self) -> Array:
        """Of each class, where things are found, and so have no `ranking` against the rest."""
        self._refuse("scores")

    def of_class(self, code: int) -> "Source":
        """Where things are found: those of one class alone."""
        self._refuse("background")

    def tables_along(self, rule: Rule, fixed: Array, thresholds: Array) -> Tables:
        """Where things are found: each class is at its `fixed` threshold, unless that is NaN."""
        self._refuse("background")

    def with_columns_of(self, old: "Source", given: Collection[str]) -> "Source | None":
        """Where things come in images or sentences: see `same_rows.with_columns_of`."""
        self._refuse("images or sentences")

    def at_iou(self, iou: float | None) -> Self:
        """With its boxes matched at this overlap, if it has any."""
        return self

    def plus(self, other: "Source") -> "Source":
        """Where things come in images or sentences: those of both sources."""
        self._refuse("images or sentences")

    def read_images(self, images: Any) -> Images:
        rows = (self.table_of(0, None) if self.is_multilabel else self).predictions
        if rows is None:
            raise ValueError("images needs a model whose rows are in memory.")
        rows.check_index(images, "images")
        return read_images(images, rows.origin.length)

    def ranking_errors(self, code: int) -> tuple[float, float] | None:
        """How far the ROC AUC and average precision of `ranking` can be off, if at all."""
        return None

    def opening(self, rule: Rule) -> Opening:
        def find() -> Opening:
            assert self.scoring is not None
            if self.is_reweighted:
                return self.observed.opening(rule)
            if (usual := rule.usual_threshold(self.scoring)) is None:
                whole = self.table_of(None, None) if self.is_multilabel else self
                return flagging_as_many(whole.sweep_wherever(rule, beside_as_many))
            return (
                self._as_argmax(rule, usual) if len(self.scoring.columns) == 2 else Opening(usual)
            )

        return self.keep("opening", rule, find, most=16)

    def _as_argmax(self, rule: Rule, usual: float) -> Opening:
        """The threshold on one of two columns that makes the classifier's own decisions."""
        self._refuse("scores")

    def matching(self, rule: Rule, cut: Cut) -> float:
        """The threshold for the other of two classes that stands for the same predictions."""
        assert self.scoring is not None
        if cut.threshold == self.opening(cut.rule).threshold:
            return self.opening(rule).threshold
        mirrored = (
            round(1 - cut.threshold, 15)
            if self.scoring.are_mostly_probabilities
            else -cut.threshold
        )
        return mirrored + 0.0

    def predicted(self, cut: Cut | None) -> Array:
        self._refuse("rows in memory")

    def rows(self, cut: Cut | None, query: RowQuery, order: RowOrder | None = None) -> Rows:
        self._refuse("rows")

    def page(
        self, cut: Cut | None, query: RowQuery, order: RowOrder, start: int, stop: int
    ) -> tuple[int, Rows]:
        """How many rows there are, and those from `start` to `stop`."""
        self._refuse("rows")

    def split(self, column: Any, bins: Bins) -> Mapping[Any, "Source"]:
        self._refuse("rows")

    def where(self, where: Where) -> "Source":
        """The rows that meet every condition."""
        self._refuse("rows")

    @property
    def why_no_search(self) -> str | None:
        """Or None, if it has a `survey`."""
        return self._only_for_rows("A search for slices")

    def survey(self, cut: Cut | None) -> Survey:
        self._refuse("rows")

    @property
    def why_not_row_by_row(self) -> str | None:
        """Or None, if its rows' labels can be judged and `relabelled`."""
        return self._only_for_rows("Checking labels")

    def relabelled(self, places: Array, codes: Array) -> "Source":
        self._refuse("rows")

    def _only_for_rows(self, what: str) -> str | None:
        if self.is_multilabel or self.is_pooled:
            return f"{what} is for one label at a time. Use binary(label), or open the label."
        if self.unit != ROWS:
            return f"{what} is for rows, and this model counts {self.unit.many}."
        return None if self.has_rows else f"{what} needs rows, and this model has only counts."

    def with_amounts(self, costs: NamedCosts | None) -> Self:
        """This source with a snapshot of those costs' per-row amounts, or with none."""
        if costs:
            self._refuse("rows to give costs to")
        return self

    def alone(self) -> Self:
        """A slice with nothing left of the other rows, which it otherwise shares with the whole."""
        return self

    def with_weight_kind(self, kind: Any) -> Self:
        self._refuse("weights")

    def _refuse(self, what: str) -> NoReturn:
        raise ValueError(f"This model was built from counts, so it has no {what}.")
