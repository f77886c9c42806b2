"""What an exported page keeps: the state, and answers to the questions that need no rows."""

from numbers import Integral
from typing import Any

from .._payload.packing import Json, number, text
from .._payload.rows import page_payload
from .._sources.source import RowOrder, RowQuery
from .view import View

_MOST_CURVES = 24
_MOST_EXAMPLE_CELLS = 1000


def saved_answers(widget: Any, view: View, examples_per_cell: int) -> list[Json]:
    """Each with the arguments that it answers, and its threshold if it holds only there."""
    if not isinstance(examples_per_cell, Integral) or examples_per_cell < 0:
        raise ValueError(f"examples_per_cell must be 0 or more, not {examples_per_cell!r}.")
    evaluation = view.evaluation
    here = {} if evaluation.threshold is None else {"threshold": number(evaluation.threshold)}
    questions: list[Json] = [{"ask": "clusters"}] if len(evaluation.classes) > 2 else []
    questions.append({"ask": "intervals", "settings": here})
    if view.rival:
        questions.append({"ask": "changes", "settings": here})
    if evaluation.threshold is not None:
        codes = [evaluation.positive]
        if not evaluation.scoring.is_binary:
            choices = evaluation.positive_choices
            selected = [evaluation.classes.codes.get(view.selected_class)]
            codes += (
                choices
                if len(choices) <= _MOST_CURVES
                else [code for code in selected if code in choices]
            )
        questions.append({"ask": "optima"})
        questions += [
            {"ask": "scores", "with": {"code": code, "interval": True}}
            for code in dict.fromkeys(codes)
        ]
    answers = [answered(widget, view, question) for question in questions]
    for answer in answers:
        answer.get("with", {}).pop("interval", None)
    return answers + (_examples(view, int(examples_per_cell), here) if examples_per_cell else [])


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
