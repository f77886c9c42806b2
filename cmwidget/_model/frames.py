"""An evaluation's numbers as pandas objects, in the user's own labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from .._core.chunks import Array
from .._core.sentinels import ABSTAINED, BACKGROUND, OTHER
from .._count.tables import Measure, Tables
from .._metrics.counts import Counts
from .._metrics.metric import Metric
from .._metrics.registry import overall_metrics, per_class_metrics
from .._read.classes import label_index
from .._sources.source import Rows
from .evaluation import Evaluation

SPARSE_ABOVE = 2000


@dataclass(frozen=True, eq=False)
class Grid:
    """The matrix as it is shown: in order, with any classes out of focus folded into OTHER."""

    rows: list[Any]
    columns: list[Any]
    cells: Tables

    def dense(self) -> Array:
        matrix = np.zeros((len(self.rows), len(self.columns)))
        matrix[self.cells.actual, self.cells.predicted] = self.cells.counts[:, 0]
        return matrix


def shown_codes(evaluation: Evaluation) -> Array:
    order = evaluation.order
    return order if evaluation.focus is None else order[np.isin(order, evaluation.focus)]


def grid_of(evaluation: Evaluation) -> Grid:
    shown, table = shown_codes(evaluation), evaluation.table
    rows = [evaluation.classes.values[code] for code in shown.tolist()]
    if evaluation.focus is not None:
        rows.append(OTHER)
    place = np.append(np.full(table.size, len(shown)), len(rows))
    place[shown] = np.arange(len(shown))
    filled = table.counts[:, 0] > 0
    kept = slice(None) if filled.all() else filled
    actual, predicted = table.actual[kept], table.predicted[kept]
    sums: dict[Measure, Array] = {"count": table.counts[kept]}
    if evaluation.focus is None:
        cells = Tables(len(rows), place[actual], place[predicted], sums)
    else:
        cells = Tables(table.size, actual, predicted, sums).recoded(place)
    if evaluation.unit.has_background:
        rows.append(BACKGROUND)
    has_abstained = (cells.predicted == len(rows)).any()
    return Grid(rows, [*rows, ABSTAINED] if has_abstained else rows, cells)


def as_counts(values: Array, whole: bool) -> Array:
    return values.astype(np.int64) if whole else values


def matrix_frame(evaluation: Evaluation) -> pd.DataFrame:
    grid = grid_of(evaluation)
    is_all = evaluation.focus is None and not evaluation.unit.has_background
    index = evaluation.classes.index.take(evaluation.order) if is_all else label_index(grid.rows)
    columns = index if grid.columns is grid.rows else label_index(grid.columns)
    axes = {"index": index.rename("actual"), "columns": columns.rename("predicted")}
    cells, whole = grid.cells, evaluation.source.whole
    counts = as_counts(cells.counts[:, 0], whole)
    if len(grid.rows) <= SPARSE_ABOVE:
        matrix = np.zeros((len(index), len(columns)), counts.dtype)
        matrix.ravel()[cells.actual * len(columns) + cells.predicted] = counts
        return pd.DataFrame(matrix, **axes, copy=False)
    from scipy.sparse import csc_matrix

    sparse = csc_matrix((counts, (cells.actual, cells.predicted)), (len(index), len(columns)))
    frame = pd.DataFrame.sparse.from_spmatrix(sparse, **axes)
    # pandas 3 fills sparse floats with NaN, but an empty cell is zero.
    return frame if whole else frame.fillna(0.0)


def class_index(evaluation: Evaluation, codes: Array) -> pd.Index:
    name = "label" if evaluation.source.is_multilabel else "class"
    return evaluation.classes.index.take(codes).rename(name)


def class_metrics(evaluation: Evaluation, metrics: Sequence[Metric] = ()) -> pd.DataFrame:
    counts, order, whole = evaluation.counts, evaluation.order, evaluation.source.whole
    columns = {
        metric.name: as_counts(metric.of(counts)[order, 0], whole and metric.is_amount)
        for metric in metrics or per_class_metrics(evaluation.unit)
    }
    return pd.DataFrame(columns, class_index(evaluation, order), copy=False)


@cache
def _names(names: tuple[str, ...]) -> pd.Index:
    return pd.Index(names)


def series_of(values: dict[str, Any]) -> pd.Series:
    return pd.Series(np.array(list(values.values()), float), _names(tuple(values)).copy())


def summary_series(counts: Counts, left_out: float) -> pd.Series:
    metrics = overall_metrics(counts.costs is not None, counts.unit)
    return series_of(
        {metric.name: metric.of(counts)[0] for metric in metrics} | {"left_out": left_out}
    )


def confusions_frame(evaluation: Evaluation) -> pd.DataFrame:
    table, counts = evaluation.table, evaluation.counts
    is_error = ~counts.is_correct & (~counts.is_abstained | evaluation.unit.has_background)
    found = np.flatnonzero(is_error & (table.counts[:, 0] > 0))
    actual, predicted, count = table.actual[found], table.predicted[found], table.counts[found, 0]
    order = np.lexsort((predicted, actual, -count))
    totals = np.vstack([counts.support, counts.total(~counts.has_truth)])
    return pairs_frame(evaluation, actual[order], predicted[order], count[order], totals)


def pairs_frame(
    evaluation: Evaluation, actual: Array, predicted: Array, count: Array, totals: Array
) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "actual": labels_of(evaluation, actual),
            "predicted": labels_of(evaluation, predicted),
            "count": as_counts(count, evaluation.source.whole),
            "share": count / totals[actual, 0],
        }
    )


def labels_of(evaluation: Evaluation, codes: Array) -> Any:
    classes = evaluation.classes
    are_classes = (codes < len(classes)).all()
    labels = (
        classes.index if are_classes else label_index([*classes.values, evaluation.unit.no_class])
    )
    return labels.take(codes).array


def rows_frame(evaluation: Evaluation, rows: Rows, **more: Any) -> pd.DataFrame:
    own = {
        "actual": labels_of(evaluation, rows.actual),
        "predicted": labels_of(evaluation, rows.predicted),
        "answer": rows.answers,
        **more,
        **({} if rows.details is None else dict(rows.details.columns.items())),
        "score": rows.scores,
        "weight": rows.weights,
    }
    return with_data(own, rows.data, rows.index)


def with_data(own: dict[str, Any], data: Any, index: pd.Index) -> pd.DataFrame:
    """Those of our own columns that are not None, and then the user's."""
    frame = pd.DataFrame({name: values for name, values in own.items() if values is not None})
    if data is not None:
        data = data.rename(columns={name: f"{name} (data)" for name in frame.columns})
        frame = pd.concat([frame, data], axis=1)
    return frame.set_axis(index)


def thresholds_series(evaluation: Evaluation) -> pd.Series:
    if evaluation.cut is None:
        return pd.Series(np.nan, class_index(evaluation, evaluation.order), float, "threshold")
    evaluation.cut.policy.check_can_be_per_class(evaluation.rule)
    each = evaluation.cut.policy.of_classes(len(evaluation.classes))[evaluation.order]
    return pd.Series(each, class_index(evaluation, evaluation.order), float, "threshold")
