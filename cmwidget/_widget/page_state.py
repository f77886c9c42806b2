"""What an exported page keeps: the state, and answers to the questions that need no rows."""

from numbers import Integral

from .drawing import Drawing
from .features import FEATURES
from .features.rows import examples
from .intents import answer_to
from .packing import Json, text
from .view import View

_MOST_STOPS = 500


def page_state(view: View, drawing: Drawing, state: Json, examples_per_cell: int) -> Json:
    """Each answer has the arguments that it is for, and its threshold if it holds only there."""
    if not isinstance(examples_per_cell, Integral) or examples_per_cell < 0:
        raise ValueError(f"examples_per_cell must be 0 or more, not {examples_per_cell!r}.")
    answers, kept = [], None
    for question in (each for feature in FEATURES for each in feature.saved(feature.within(view))):
        hidden = (
            {"saved": kept} if question["ask"] == "curves" and view.whole.source.weighted else {}
        )
        answers.append(_answered(view, question, hidden))
        if question["ask"] == "optima" and state["_scene"]["isThinned"]:
            kept = _thin(view, drawing, state, answers[-1])
    if examples_per_cell and state["_scene"]["hasRows"]:
        answers += examples(view.table, int(examples_per_cell))
    else:
        state["_scene"] = state["_scene"] | {"hasRows": False, "columns": []}
    return {"state": state, "answers": answers}


def _answered(view: View, question: Json, more: Json) -> Json:
    """A refusal is saved in the answer's place. Anything else, such as Ctrl-C, ends the export."""
    if "error" in question:
        return question
    try:
        return question | {
            "answer": answer_to(view, question["ask"], question.get("with", {}) | more)
        }
    except ValueError as refusal:
        return question | {"error": text(refusal), "needs": getattr(refusal, "needs", None)}


def _thin(view: View, drawing: Drawing, state: Json, optima: Json) -> list[float]:
    """Leave one run of stops in the page, and only the marks and the pin that are among them."""
    marks = optima.get("answer", {}).get("marks", [])
    scene, kept = drawing.thinned(view, [float(mark["threshold"]) for mark in marks], _MOST_STOPS)
    if marks:
        marks = [mark for mark in marks if float(mark["threshold"]) in kept]
        optima["answer"] |= {"marks": marks, "stops": None}
    state |= {"_scene": state["_scene"] | scene, "_exact": state["_exact"] | {"stops": None}}
    if view.table.pinned_threshold not in kept:
        settings = state["_state"]["settings"] | {"pinned_threshold": None}
        state["_state"] = state["_state"] | {"settings": settings}
    return sorted(kept)
