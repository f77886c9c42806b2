"""Labels that are corrected or confirmed in the view, and the rows that are worth a look."""

import zlib
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..._core.chunks import Array
from ..._core.messages import warn
from ..._model.corrections import Corrections, keys_at, read_labels, rows_of, why_index_is_unfit
from ..._model.run import Run
from ..._model.suspects import Suspicion, note_on, suspicion_of, why_no_suspects
from ..._read.corrections import as_csv, caller_index, write_corrections
from ..._sources.source import RowOrder, RowQuery, Rows, Source
from ..contract import Feature, Setting, Shown, Wire, choice, item
from ..packing import Json, numbers, rates, text
from ..view import View
from .metrics import metric_named

_NONE = pd.Series([], dtype=object, name="label")


def _why_not(view: View) -> str | None:
    if view.whole.subject.label:
        return "A multilabel model is corrected a label at a time. Use binary(label)."
    return view.run.source.why_not_row_by_row


def _why_not_in_view(view: View) -> str | None:
    if view.whole.merges:
        return "A label is a class, and not a group. Open every group to correct labels."
    return _why_not(view) or why_index_is_unfit(view.run.source)


def _changed(view: View, run: Run, change: Callable[[Corrections], Corrections]) -> View:
    old = run.corrections
    new = change(old.rebased(run.source) if old else Corrections.on(run.source))
    others = (each for each in view.corrections if each is not old)
    return replace(view, corrections=(new, *others))


def corrections_series(view: View) -> pd.Series:
    own = view.run.corrections
    return (own.series(view.run.source) if own else _NONE).copy()


def _lines(view: View) -> list[tuple[Any, ...]]:
    if why := _why_not(view):
        raise ValueError(why)
    return view.run.corrections.lines(view.run.source) if view.run.corrections else []


def save_corrections(view: View, path: Any) -> None:
    write_corrections(path, _lines(view), rows_of(view.run.source))


def _csv(view: View) -> str:
    lines = _lines(view)
    return text(as_csv(caller_index(rows_of(view.run.source).origin).names, lines), 10**9)


def _assign(view: View, given: Any) -> View:
    if why := _why_not(view):
        raise ValueError(why)
    labels = {} if given is None else read_labels(given, view.run.source, "corrections")
    return _changed(view, view.run, lambda own: own.replaced(labels, view.run.source))


def warn_if_set_aside(before: View, after: View) -> None:
    if (own := before.run.corrections) is None or own not in after.corrections:
        return
    is_aside = own.positions(before.run.source) >= 0
    for run in after.runs.values():
        if run.corrections is own:
            is_aside &= own.positions(run.source) < 0
    if is_aside.any():
        aside = f"{is_aside.sum():,} corrections are for rows that are no longer shown"
        warn([f"{aside}. They are set aside, and come back with those rows."])


def _on_wire(view: View, series: pd.Series) -> Json | None:
    if (own := view.run.corrections) is None:
        return None
    corrected = len(own.changes(view.run.source)[0])
    return {
        "corrected": corrected,
        "confirmed": len(own.among(view.run.source)[0]) - corrected,
        "canUndo": bool(own.undoing),
        "stamp": own.stamp,
    }


def _key_of(source: Source) -> int:
    """Tells sets of rows apart, so that a correction that comes late lands on its own or none."""

    def make() -> int:
        rows = rows_of(source)
        # By first appearance, since a class that is only predicted can shift the codes.
        codes, seen = pd.factorize(rows.actual)
        index = caller_index(rows.origin)
        sample = index[:: len(index) // 100 + 1].tolist()
        described = len(index), sample, [rows.classes.values[code] for code in seen]
        return zlib.crc32(codes.tobytes(), zlib.crc32(ascii(described).encode()))

    return source.keep("rows key", None, make)


def _run_with(view: View, key: int) -> Run:
    for run in (view.run, *view.runs.values()):
        if not run.source.why_not_row_by_row and _key_of(run.source) == key:
            return run
    raise ValueError("That label was for rows that are no longer shown, and was not taken.")


def _correct(view: View, shown: Shown, key: int, row: int, code: int | None) -> View:
    """`row` is a position among the caller's rows. Without a code, its correction is removed."""
    run = _run_with(view, key)
    if why := _why_not(view) or why_index_is_unfit(run.source):
        raise ValueError(why)
    position = item(range(rows_of(run.source).origin.length), row)
    label = None if code is None else item(shown.classes, code)
    if label is not None:
        run.source.classes.code(label, "The correction")
    return _changed(view, run, lambda own: own.after({keys_at(run.source, [position])[0]: label}))


def _undo(view: View, shown: Shown) -> View:
    run = view.runs.get(shown.model_name, view.run)
    return _changed(view, run, Corrections.undone) if run.corrections else view


def _effect(view: View, metrics: list[str]) -> Json:
    """Each metric with the labels as given, and as corrected."""
    both = view.run.as_given.evaluation, view.evaluation

    def values(name: str) -> list[Any]:
        metric = metric_named(view, name)
        found = [metric.of(each.counts) for each in both]
        return rates(
            [own[view.whole.positive or 0, 0] if metric.per_class else own[0] for own in found]
        )

    return {name: values(name) for name in metrics}


def suspects_in(view: View, query: RowQuery, order: RowOrder) -> tuple[RowQuery, RowOrder]:
    suspicion = suspicion_of(view.run.as_given.evaluation)
    return _as_given(view, query, suspicion.rows), RowOrder(suspicion)


def reviewed_in(view: View, query: RowQuery, order: RowOrder) -> tuple[RowQuery, RowOrder]:
    """The rows whose label is corrected or confirmed."""
    return _as_given(view, query, _is_reviewed(view)), order


def _is_reviewed(view: View) -> Array:
    rows, own = rows_of(view.evaluation.source), view.run.corrections
    positions = rows.caller_positions(np.arange(len(rows)))
    return np.isin(positions, own.positions(view.run.source) if own else [])


def first_unreviewed(view: View, query: RowQuery, order: RowOrder) -> int:
    """Its place in a list of rows, so that the work goes on where it stopped."""
    if (own := view.run.corrections) is None:
        return 0
    evaluation = view.evaluation
    _, rows = evaluation.source.page(evaluation.cut, query, order, 0, len(own.labels) + 1)
    is_done = _is_reviewed(view)[rows.places]
    return 0 if is_done.all() else int(is_done.argmin())


def _as_given(view: View, query: RowQuery, among: Array) -> RowQuery:
    """Selected by the labels as they were given, so that a corrected row stays in the list."""
    if query.actual is not None:
        among = among & np.isin(rows_of(view.run.as_given.evaluation.source).actual, query.actual)
    return RowQuery(predicted=query.predicted, among=among)


def for_review(view: View, rows: Rows, query: RowQuery, order: RowOrder, is_on: bool) -> Json:
    """What a page of rows needs to list suspects, and for its labels to be corrected."""
    suspicion, suspects = order.by if isinstance(order.by, Suspicion) else None, None
    if suspicion and rows.places is not None and query.among is not None:
        chances = numbers(suspicion.chances(rows.places))
        among, evaluation = query.among, view.evaluation
        if query.predicted is not None:
            among = among & np.isin(evaluation.source.predicted(evaluation.cut), query.predicted)
        suspects = {"chances": chances, "note": note_on(suspicion.chances(among))}
    why = _why_not_in_view(view) if is_on else None
    review = _review(view, rows, suspicion) if is_on and not why else None
    return {"suspects": suspects, "review": review, "whyNotCorrect": why and text(why)}


def _review(view: View, rows: Rows, suspicion: Suspicion | None) -> Json:
    assert rows.places is not None
    assert rows.positions is not None
    given = rows_of(view.run.as_given.evaluation.source).actual[rows.places]
    labels = view.run.corrections.labels if view.run.corrections else {}
    suggested = suspicion.suggested[rows.places] if suspicion else rows.predicted
    codes, positions = view.whole.classes.codes, rows.positions.tolist()
    return {
        "key": _key_of(view.run.source),
        "rows": positions,
        "given": given.tolist(),
        "suggested": np.where(suggested < len(codes), suggested, given).tolist(),
        "chosen": [codes.get(labels.get(key)) for key in keys_at(view.run.source, positions)],
    }


def _scene(view: View) -> Json:
    whole = view.whole
    return {
        "hasSuspects": whole.source.has_rows and why_no_suspects(whole) is None,
        "corrected": whole.subject.corrected,
        "canCorrect": _why_not(view) is None,
    }


def _refuse(view: View, shown: Shown, sent: Any) -> None:
    raise ValueError("The view corrects one row at a time.")


FEATURE = Feature(
    {
        "corrections": Setting(corrections_series, _assign, Wire(_on_wire, _refuse)),
        "correct_labels": choice("correct_labels", (False, True)),
    },
    scene=_scene,
    answers={
        "corrections_effect": _effect,
        "corrections_csv": _csv,
    },
    commands={"correct": _correct, "undo_correction": _undo},
)
