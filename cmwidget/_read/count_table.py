"""A table of counts that the user already has."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._core.chunks import Array
from .._core.messages import listed
from .classes import check_one_type, label_list, natural_key, sort_key
from .codes import Factor
from .problem import ClassOptions, Problem, read_problem
from .sheets.axis_names import with_actual_rows
from .sheets.margins import without_margins
from .sheets.rates import without_rates
from .sheets.shapes import read_sheet
from .sheets.shares import as_shares
from .sheets.sheet import Axis, Sheet
from .sheets.spelling import with_numbers_parsed, with_one_spelling, with_special_labels


def read_counts(
    counts: Any, row_axis: str | None, options: ClassOptions
) -> tuple[Problem, list[Array], float]:
    """The classes; each cell's two classes, count and any `Shares.resized`; what is left out."""
    labels = None if options.labels is None else label_list(options.labels, "labels")
    sheet = _only_classes(read_sheet(counts, labels), row_axis, labels)
    _check_no_background(sheet)
    places, amounts = _filled_cells(sheet)
    axes = [_factor(sheet.rows, sheet.columns), _factor(sheet.columns, sheet.rows)]
    check_one_type({"one axis of counts": axes[0].values, "the other": axes[1].values})
    if labels is None:
        _check_axes_meet(axes[0].values, axes[1].values)
    problem = read_problem(axes[0], axes[1], None, options)
    actual, predicted = (
        problem.classes.recoding(axis.values)[axis.codes[place]]
        for axis, place in zip(axes, places, strict=True)
    )
    has_truth = actual < len(problem.classes)
    if not has_truth.any():
        raise ValueError("counts is all zeros, which leaves nothing to count.")
    cells = actual[has_truth], predicted[has_truth], amounts[has_truth]
    shares = as_shares(*cells)
    notices = [*sheet.notices, *([shares.notice] if shares else _thousands_notice(amounts))]
    problem = replace(problem, given=replace(problem.given, notices=tuple(notices)))
    return problem, [*cells, *([shares.resized] if shares else [])], amounts[~has_truth].sum()


def _check_no_background(sheet: Sheet) -> None:
    if all("BACKGROUND" in map(str, axis.labels) for axis in (sheet.rows, sheet.columns)):
        raise ValueError(
            "counts has BACKGROUND, so it is a table of entities or boxes, which has no true "
            "negatives. Build it with from_spans or from_boxes. If that is a class, rename it."
        )


def _only_classes(sheet: Sheet, row_axis: str | None, labels: list[Any] | None) -> Sheet:
    """Actual classes by predicted ones, and nothing else."""
    # A frame made in memory names its header, or has text on both axes because its classes are.
    is_from_file = sheet.columns.name is None
    given = sheet
    sheet = with_special_labels(with_actual_rows(sheet, row_axis))
    sheet = with_one_spelling(sheet, labels)
    if any(isinstance(label, str | None) for label in sheet.rows.labels + sheet.columns.labels):
        sheet = without_margins(without_rates(sheet, labels or []), labels or [])
    kept = set(sheet.rows.labels + sheet.columns.labels)
    had_words = any(isinstance(label, str) and label not in kept for label in given.rows.labels)
    if labels is None and is_from_file and (had_words or given.rows.is_header):
        return with_numbers_parsed(sheet)
    return sheet


def _check_axes_meet(actual: list[Any], predicted: list[Any]) -> None:
    if actual and predicted and set(actual).isdisjoint(predicted):
        raise ValueError(
            f"The axes of counts share no class: {listed(actual)} against {listed(predicted)}. "
            "Give both the same labels, or list every class in labels. Read a file of numbers "
            "alone with header=None."
        )


def _filled_cells(sheet: Sheet) -> tuple[tuple[Array, Array], Array]:
    cells = sheet.cells.tocoo()
    amounts = cells.data
    if len(bad := amounts[~(np.isfinite(amounts) & (amounts >= 0))]):
        raise ValueError(
            f"counts must be finite and not negative, but it holds {bad[0]}. "
            "An empty cell is 0, as from fillna(0) or fill_null(0)."
        )
    if amounts.sum() >= 2**53:
        raise ValueError("counts add up to more than 2**53, past which they are not exact.")
    return (cells.row, cells.col), amounts


def _thousands_notice(amounts: Array) -> list[str]:
    """A file's "1.234" is read as a fraction, though small whole counts stand beside it."""
    fractions = amounts[amounts != np.rint(amounts)]
    could_be_thousands = np.array_equal(fractions.round(3), fractions) and amounts.max() < 1000
    shown = fractions[fractions.round(2) != fractions]
    if not (len(shown) and could_be_thousands and fractions.min() > 1):
        return []
    return [
        f"{shown[0]} is counted as a fraction. If it stands for {shown[0] * 1000:.0f}, read the "
        'file with thousands=".".'
    ]


def _factor(axis: Axis, other: Axis) -> Factor:
    is_class = [label is not None for label in axis.labels]
    values = label_list([label for label in axis.labels if label is not None], "An axis of counts")
    codes = np.where(is_class, np.cumsum(is_class) - 1, len(values))
    return Factor(codes, values, declared=True, ordered=axis.ordered or _has_order(values, other))


def _has_order(values: list[Any], other: Axis) -> bool:
    """Whether somebody chose this order: it is not just sorted, and the other axis keeps to it."""
    others = [label for label in other.labels if label is not None]
    shared = set(others)
    if others != [value for value in values if value in shared]:
        return False
    is_text = all(isinstance(value, str) for value in values)
    keys = (sort_key, natural_key, str.casefold) if is_text else (sort_key, str)
    try:
        return all(values != sorted(values, key=key) for key in keys)
    except TypeError:
        return False  # Labels of mixed types, which are refused later.
