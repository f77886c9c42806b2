"""A column that holds a vector of scores in each row, spread out as a column for each score."""

from typing import Any, NamedTuple

import narwhals.stable.v2 as nw

from ..._core.messages import quoted
from .running import LazyFrame, collect

# Each column is a term in the query, and engines plan thousands of terms slowly.
MOST_SCORE_COLUMNS = 200


class ScoredFrame(NamedTuple):
    # Its columns are c0, c1 and so on, and `names` are what the user calls them.
    frame: LazyFrame
    names: list[Any]
    score_columns: list[Any]
    # The names that may tell each score column's class. The parts of a vector have none.
    score_names: list[Any] | None


def with_score_columns(frame: LazyFrame, names: list[Any], y_score: Any) -> ScoredFrame:
    columns = (
        [] if y_score is None else [y_score] if isinstance(y_score, str | int) else list(y_score)
    )
    _check_width(len(columns))
    if len(columns) == 1 and names.count(columns[0]) == 1:
        place = names.index(columns[0])
        if (with_lists := _as_lists(frame, f"c{place}")) is not None:
            return _spread(with_lists, names, place)
    return ScoredFrame(frame, names, columns, columns)


def _check_width(width: int) -> None:
    if width > MOST_SCORE_COLUMNS:
        raise ValueError(
            f"On a query engine y_score takes at most {MOST_SCORE_COLUMNS} columns. "
            "Pass the top class as y_pred."
        )


def _as_lists(frame: LazyFrame, column: str) -> LazyFrame | None:
    """The frame with that column as lists, unless it holds no vectors."""
    native = frame.to_native()
    if frame.implementation.is_spark_like() and dict(native.dtypes)[column] == "vector":
        from pyspark.ml.functions import vector_to_array

        return nw.from_native(native.withColumn(column, vector_to_array(native[column])))
    dtype = frame.collect_schema()[column]
    if isinstance(dtype, nw.Array):
        return frame.with_columns(nw.col(column).cast(nw.List(dtype.inner)))
    return frame if isinstance(dtype, nw.List) else None


def _spread(frame: LazyFrame, names: list[Any], place: int) -> ScoredFrame:
    vector = nw.col(f"c{place}")
    width = _width(frame, vector, names[place])
    columns = [nw.col(f"c{each}") for each in range(len(names))]
    columns[place : place + 1] = [vector.list.get(part) for part in range(width)]
    parts = [f"{names[place]}[{part}]" for part in range(width)]
    spread = frame.select(column.alias(f"c{each}") for each, column in enumerate(columns))
    return ScoredFrame(spread, [*names[:place], *parts, *names[place + 1 :]], parts, None)


def _width(frame: LazyFrame, vector: nw.Expr, name: Any) -> int:
    lengths = frame.select(length=vector.list.len())
    ends = lengths.select(fewest=nw.col("length").min(), most=nw.col("length").max())
    fewest, most = collect(ends).row(0)
    if not most:
        raise ValueError(f"y_score names {quoted(name)}, which holds no scores.")
    if fewest != most:
        raise ValueError(
            f"The rows of y_score differ in length, from {fewest} to {most}. "
            "Pass a score for each class in every row."
        )
    _check_width(most)
    return int(most)
