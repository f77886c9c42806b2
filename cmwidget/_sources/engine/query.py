"""The rows of a lazy frame as truth, prediction, score and weight, and their counts by group."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import and_
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from ..._core.chunks import Array
from ..._core.messages import quoted
from ..._count.rules import Reading
from ..._read.codes import Factor
from ..._read.factorize import factorize
from ..._read.row_data import check_column
from .binning import with_bins
from .parquet import OpenFiles
from .running import Frame, LazyFrame, collect
from .score_forms import telling_columns, with_highest

MOST_GROUPS = 5_000_000


@dataclass(frozen=True, eq=False)
class Totals:
    """A query's result, with a row for each group."""

    frame: Frame

    def __len__(self) -> int:
        return len(self.frame)

    def has(self, name: str) -> bool:
        return name in self.frame.columns

    def numbers(self, name: str) -> Array:
        return np.array(self.frame[name].cast(nw.Float64).to_numpy(), np.float64)

    def sums(self, name: str) -> Array:
        return np.nan_to_num(self.numbers(name), posinf=np.inf, neginf=-np.inf)

    def factor(self, name: str, argument: str) -> Factor:
        return factorize(self.frame[name].to_native(), argument, most=None)


@dataclass(frozen=True, eq=False)
class Query:
    # The user's columns as c0, c1 and so on, and what is derived from them by name.
    frame: LazyFrame
    names: list[Any]
    schema: Mapping[str, Any]
    files: OpenFiles
    score_count: int = 0
    cost_columns: Mapping[str, Any] = field(default_factory=dict)
    _results: dict[Any, Totals] = field(default_factory=dict)

    def _of(self, frame: LazyFrame, **changes: Any) -> "Query":
        return replace(self, frame=frame, _results={}, **changes)

    def collect(self, frame: LazyFrame) -> Frame:
        """The result of a query on these rows, which must still be those that were opened."""
        self.files.check_unchanged()
        result = collect(frame, self.files.connection)
        self.files.check_unchanged()
        return result

    def place(self, name: Any, argument: str) -> str:
        if not isinstance(name, str | int):
            raise TypeError(f"On a query engine, {argument} names a column. It is {quoted(name)}.")
        check_column(name, self.names, argument)
        return f"c{self.names.index(name)}"

    def dtype(self, name: Any, argument: str) -> Any:
        return self.schema[self.place(name, argument)]

    def column(self, name: Any, argument: str) -> nw.Expr:
        """A column with NaN as missing, which is how it is read in memory."""
        column, dtype = nw.col(self.place(name, argument)), self.dtype(name, argument)
        if dtype.is_nested():
            raise TypeError(f"On a query engine, {argument} needs one value per row, not {dtype}.")
        if dtype in (nw.Categorical, nw.Enum) and not self.frame.implementation.is_dask():
            return column.cast(nw.String)
        if not dtype.is_float():
            return column
        if self.frame.implementation.is_duckdb():
            # DuckDB answers `isnan` from a Parquet file's statistics, which leave NaN out.
            return nw.when(column.is_finite() | (column.abs() == np.inf)).then(column)
        return column.fill_nan(None)

    def number(self, name: Any, argument: str) -> nw.Expr:
        dtype = self.dtype(name, argument)
        if not dtype.is_numeric() and dtype != nw.Boolean:
            raise TypeError(
                f"{argument} must hold numbers, but {quoted(name)} is {dtype}. Cast it."
            )
        return self.column(name, argument).cast(nw.Float64)

    def with_roles(self, y_true: Any, y_pred: Any, y_score: Sequence[Any]) -> "Query":
        roles = {"actual": self.column(y_true, "y_true")}
        if y_pred is not None:
            roles["predicted"] = self.column(y_pred, "y_pred")
        roles |= {f"s{place}": self.number(name, "y_score") for place, name in enumerate(y_score)}
        if len(y_score) == 1:
            roles["lone"] = nw.col(self.place(y_score[0], "y_score")).cast(nw.Float64)
        return replace(self.with_columns(roles), score_count=len(y_score))

    def with_columns(self, roles: Mapping[str, nw.Expr]) -> "Query":
        schema = {**self.schema, **dict.fromkeys(roles)}
        return self._of(self.frame.with_columns(**roles), schema=schema)

    def with_cluster(self, name: Any) -> "Query":
        column = self.column(name, "cluster")
        return self.with_columns(
            {"cluster": column, "unclustered": column.is_null().cast(nw.Int64)}
        )

    def with_costs(self, columns: Mapping[str, Any]) -> "Query":
        amounts = {
            name: self.number(column, f"costs[{name!r}]") for name, column in columns.items()
        }
        frame = self.frame.with_columns(**amounts) if amounts else self.frame
        return self._of(frame, cost_columns=dict(columns))

    def changed(self, change: Callable[[LazyFrame], LazyFrame]) -> "Query":
        return self._of(change(self.frame))

    def where(self, condition: nw.Expr) -> "Query":
        return self._of(self.frame.filter(condition))

    @property
    def is_weighted(self) -> bool:
        return "weight" in self.schema

    @property
    def is_clustered(self) -> bool:
        return "cluster" in self.schema

    def scored(self, reading: Reading | None) -> LazyFrame:
        """The frame with `score`, and with `pick`, the place of the best rival column."""
        # DuckDB 1.3 opens the files as soon as a query is built on them.
        self.files.check_unchanged()
        if reading is None:
            return self.frame
        frame = with_highest(self.frame, "score", _at(reading.own))
        if reading.needs_all:
            each = (~nw.col(f"s{place}").is_null() for place in range(self.score_count))
            frame = frame.with_columns(score=nw.when(reduce(and_, each)).then(nw.col("score")))
        if not reading.rivals:
            return frame
        # The first column that holds the highest score, as argmax gives.
        pick: Any = self.score_count
        for place in reversed(reading.rivals):
            pick = nw.when(nw.col(f"s{place}") == nw.col("best")).then(place).otherwise(pick)
        present = reduce(and_, (~nw.col(f"s{place}").is_null() for place in reading.rivals))
        pick = nw.when(present).then(pick).otherwise(self.score_count)
        return with_highest(frame, "best", _at(reading.rivals)).with_columns(pick=pick)

    def cell_keys(self, reading: Reading | None) -> list[str]:
        if "predicted" in self.schema:
            return ["actual", "predicted"]
        return ["actual", "pick"] if reading and reading.rivals else ["actual"]

    def grouped(
        self, frame: LazyFrame, keys: list[str], *more: nw.Expr, refusal: ValueError | None = None
    ) -> Totals:
        """Everything that counting and the checks of weights and costs need, in one scan."""
        derived, sums = {}, [nw.len().alias("rows"), *more]
        weight = nw.col("weight") if self.is_weighted else nw.lit(1.0)
        if self.is_weighted:
            derived = {
                "square": weight * weight,
                "fraction": weight - weight.clip(0, 2**53).floor(),
            }
            sums += [weight.sum(), nw.col("square").sum(), nw.col("fraction").max()]
            sums.append(weight.max().alias("weight_max"))
        if self.is_clustered:
            sums.append(nw.col("unclustered").sum())
        for name in self.cost_columns:
            derived[f"{name}_sum"] = nw.col(name) * weight
            sums.append(nw.col(f"{name}_sum").sum())
        for name in (*self.cost_columns, *["weight"] * self.is_weighted):
            sums += [
                nw.col(name).count().alias(f"{name}_rows"),
                nw.col(name).min().alias(f"{name}_min"),
            ]
        frame = frame.with_columns(**derived) if derived else frame
        groups = self.collect(frame.group_by(keys).agg(*sums).head(MOST_GROUPS + 1))
        if len(groups) > MOST_GROUPS:
            raise refusal or ValueError(
                f"The counts have more than {MOST_GROUPS:,} groups, which is the limit. "
                "Are the labels ids or scores?"
            )
        return Totals(groups)

    def remembered(self, key: Any, run: Callable[[], Totals]) -> Totals:
        """A scan is never repeated, not even by a model with merged classes."""
        if key not in self._results:
            self._results[key] = run()
            # Scans at one threshold pile up during a drag. Histograms stay.
            for old in [each for each in self._results if isinstance(each, tuple)][:-8]:
                del self._results[old]
        return self._results[key]

    def cells(self) -> Totals:
        """Counts by label, with the range of each score column."""
        ends = [
            getattr(nw.col(f"s{place}"), end)().alias(f"s{place}_{end}")
            for place in range(self.score_count)
            for end in ("min", "max")
        ]
        frame = self.frame
        if self.score_count > 1:
            frame = frame.with_columns(**(telling := telling_columns(self.score_count)))
            ends += [nw.col(name).sum() for name in telling if name != "pair"]
        if self.score_count == 2:
            ends += [
                getattr(nw.col("pair"), end)().alias(f"pair_{end}")
                for end in ("min", "max", "count")
            ]
        return self.remembered("cells", lambda: self.grouped(frame, self.cell_keys(None), *ends))

    def ranges(self, binned: LazyFrame, reading: Reading) -> Totals:
        """Counts by cell and `bin`, with the lowest and highest score in each."""
        ends = nw.col("score").min().alias("low"), nw.col("score").max().alias("high")
        return self.grouped(binned, [*self.cell_keys(reading), "bin"], *ends)

    def histogram(self, reading: Reading, precision: np.dtype[Any]) -> Totals:
        # With many classes there are many cells for every bin.
        fineness = 1 if self.score_count <= 2 else 0.1 if self.score_count <= 12 else 0.01

        def run() -> Totals:
            # Bins keep NaN apart by themselves, which spares a pass to turn it into missing.
            is_lone = self.score_count == 1
            scored = (
                self.frame.with_columns(score=nw.col("lone")) if is_lone else self.scored(reading)
            )
            return self.ranges(with_bins(scored, precision, fineness), reading)

        return self.remembered(reading, run)


def _at(places: Sequence[int]) -> list[nw.Expr]:
    return [nw.col(f"s{place}") for place in places]
