"""What an exported page keeps: the state, and answers to the questions that need no rows."""

from numbers import Integral
from typing import Any

from .._payload.packing import Json, number, text
from .._payload.rows import page_payload
from .._sources.source import RowOrder, RowQuery
from .view import View

_MOST_CURVES = 24
_MOST_STOPS = 500
# Those of more classes take seconds, so they are saved only if they are shown.
_MOST_INTERVALS = 2000
_MOST_EXAMPLE_CELLS = 1000


def saved_page(widget: Any, view: View, examples_per_cell: int) -> Json:
    """Each answer has the arguments that it is for, and its threshold if it holds only there."""
    if not isinstance(examples_per_cell, Integral) or examples_per_cell < 0:
        raise ValueError(f"examples_per_cell must be 0 or more, not {examples_per_cell!r}.")
    evaluation, state = view.evaluation, widget._wire(view)
    here = {} if evaluation.threshold is None else {"threshold": number(evaluation.threshold)}
    questions: list[Json] = [{"ask": "clusters"}] if len(evaluation.classes) > 2 else []
    has_intervals = len(evaluation.classes) <= _MOST_INTERVALS or state["show_intervals"]
    questions += [{"ask": "intervals", "settings": here}] * has_intervals
    if view.rival:
        questions.append({"ask": "changes", "settings": here})
    answers = [answered(widget, view, question) for question in questions]
    if not has_intervals:
        answers.append({"ask": "intervals", "error": "This page was saved without intervals."})
    if evaluation.threshold is not None:
        optima = answered(widget, view, {"ask": "optima"})
        kept = _thin(widget, view, state, optima) if state["_scene"].get("isThinned") else None
        own = {"interval": True, "saved": kept if evaluation.source.weighted else None}
        answers.append(optima)
        for code in _curve_codes(view):
            question = {"ask": "scores", "with": {"code": code, **own}}
            answers.append(answered(widget, view, question) | {"with": {"code": code}})
    if examples_per_cell:
        answers += _examples(view, int(examples_per_cell), here)
    else:
        state["_scene"] = state["_scene"] | {"hasRows": False, "columns": []}
    return {"state": state, "answers": answers}


def _thin(widget: Any, view: View, state: Json, optima: Json) -> list[float]:
    """Leave one run of stops in the page, and only the marks and the pin that are among them."""
    marks = optima.get("answer", {}).get("marks", [])
    # From the last, which is the lowest cost.
    scene, kept = widget._drawing.thinned(
        view, [float(mark["threshold"]) for mark in marks[::-1]], _MOST_STOPS
    )
    if marks:
        marks = [mark for mark in marks if float(mark["threshold"]) in kept]
        optima["answer"] |= {"marks": marks, "stops": None}
    state |= {"_scene": scene, "_exact": state["_exact"] | {"stops": None}}
    if view.pinned_threshold not in kept:
        state["pinned_threshold"] = None
    return sorted(kept)


def _curve_codes(view: View) -> list[int | None]:
    evaluation = view.evaluation
    choices = [] if evaluation.scoring.is_binary else evaluation.positive_choices
    if len(choices) > _MOST_CURVES:
        selected = evaluation.classes.codes.get(view.selected_class)
        choices = [code for code in choices if code == selected]
    return list(dict.fromkeys([evaluation.positive, *choices]))


def answered(widget: Any, view: Any, question: Json) -> Json:
    """A refusal is saved in the answer's place. Anything else, such as Ctrl-C, ends the export."""
    try:
        answer = widget._answers[question["ask"]](widget, view, **question.get("with", {}))
    except ValueError as refusal:
        return question | {"error": text(refusal)}
    return question | {"answer": answer}


def _examples(view: View, count: int, here: Json) -> list[Json]:
    evaluation, table = view.evaluation, view.evaluation.table
    fullest = (-table.counts[:, 0]).argsort(kind="stable")
    cells = [
        [int(table.actual[cell]), int(table.predicted[cell])]
        for cell in fullest
        if table.counts[cell, 0]
    ]
    # Errors first, since a limit should not spend itself on the diagonal.
    cells.sort(key=lambda cell: cell[0] == cell[1])
    return [
        {
            "ask": "rows",
            "settings": {**here, "selected_cell": cell},
            "answer": page_payload(
                evaluation, RowQuery(cell[:1], cell[1:]), RowOrder(), 0, count, view.images
            ),
        }
        for cell in cells[:_MOST_EXAMPLE_CELLS]
    ]
