"""A widget as one HTML file that needs no network and no Python."""

import base64
import hashlib
import json
from html import escape
from numbers import Integral
from pathlib import Path
from typing import Any

from .._export.html_table import as_html
from .._model.run import Run
from .bundle import BUNDLE
from .drawing import Drawing
from .features import FEATURES, SETTINGS
from .features.rows import examples
from .features.runs import saved_along
from .first_view import opening_view
from .intents import answer_to
from .packing import Json, text
from .view import View

_START = """
const saved = JSON.parse(document.getElementById("cmwidget-state").textContent);
globalThis.cmwidgetPage(document.getElementById("cmwidget"), saved);
"""

_THINNING = "This page has few thresholds, so that no row’s weight or amount can be worked out."

_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>{name}</title>
<style>
:root {{ color-scheme: {scheme}; font-family: system-ui, sans-serif; }}
main {{ max-width: 1400px; margin: {margin}px auto; padding: 0 8px; }}
h1 {{ font-size: 18px; font-weight: 600; }}
</style>
</head>
<body>
<main>
{heading}
<div id="cmwidget"></div>
<p><small>{thinning}</small></p>
{below}
<noscript>{fallback}</noscript>
</main>
<script type="application/json" id="cmwidget-state">{state}</script>
<script type="module">{script}</script>
</body>
</html>
"""
_MOST_STOPS = 500


def static_html(view: View) -> str:
    """What shows where no script runs."""
    changes = view.comparison if view.step is None else None
    more = [f"From {view.compare_to}: {repr(changes).splitlines()[-1]}"] if changes else []
    normalize, transpose = (SETTINGS[name].get(view) for name in ("normalize", "transpose"))
    return text(as_html(view.shown.evaluation, normalize, transpose, *more), 10**7)


def view_of(run: Run) -> View:
    """What a widget of this run opens on."""
    return opening_view({None: run}).after(lambda view: view)


def delivered(page: str, path: Any) -> str | None:
    if path is None:
        return page
    Path(path).write_text(page, encoding="utf-8", newline="\n")
    return None


def page_of(
    view: View,
    examples_per_cell: int,
    title: str,
    note: str | None,
    drawing: Drawing | None = None,
    below: str = "",
) -> str:
    """`drawing` saves drawing the view again. `below` is HTML for under the card."""
    saved = _page_state(view, drawing or Drawing(), examples_per_cell)
    script = BUNDLE + _START
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    theme = saved["state"]["_state"]["settings"]["theme"]
    scene = saved["state"]["_scene"]
    named = " · ".join(filter(None, [title, scene.get("subject")]))
    page = _PAGE.format(
        policy=f"default-src 'none'; script-src 'sha256-{digest}' blob:; "
        "style-src 'unsafe-inline'; img-src data: blob:",
        name=escape(named or "Confusion matrix"),
        heading=f"<h1>{escape(named)}</h1>" * bool(named) + f"<p>{escape(note or '')}</p>",
        margin=24 if title else 0,
        thinning=_THINNING if scene.get("isThinned") else "",
        scheme="light dark" if theme == "auto" else theme,
        fallback=static_html(view),
        below=below,
        # With no "<" in it, no label can end the script element.
        state=json.dumps(saved, separators=(",", ":")).replace("<", "\\u003c"),
        script=script,
    )
    return page.encode(errors="replace").decode()


def _page_state(view: View, drawing: Drawing, examples_per_cell: int) -> Json:
    """Each answer has the arguments that it is for, and its threshold if it holds only there."""
    if not isinstance(examples_per_cell, Integral) or examples_per_cell < 0:
        raise ValueError(f"examples_per_cell must be 0 or more, not {examples_per_cell!r}.")
    state = {name: part | {"stamp": 1} for name, part in drawing.of(view).items()}
    stamps = {name: 1 for name in state if name != "_state"}
    state["_state"] |= {"done": {}, "stamps": stamps}
    state["_state"]["along"] = saved_along(view.table, state["_state"]["along"])
    answers, kept = [], None
    for question in (each for feature in FEATURES for each in feature.saved(feature.within(view))):
        hidden = (
            {"saved": kept} if question["ask"] == "curves" and view.whole.source.weighted else {}
        )
        hidden |= {"saved": True} if question["ask"] == "points" else {}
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
        return question | {"error": text(refusal)}


def _thin(view: View, drawing: Drawing, state: Json, optima: Json) -> list[float]:
    """Leave one run of stops in the page, and only the marks and the pin that are among them."""
    marks = optima.get("answer", {}).get("marks", [])
    scene, kept = drawing.thinned(view, [float(mark["threshold"]) for mark in marks], _MOST_STOPS)
    if marks:
        marks = [mark for mark in marks if float(mark["threshold"]) in kept]
        optima["answer"] |= {"marks": marks, "stops": None}
    state |= {"_scene": state["_scene"] | scene, "_exact": state["_exact"] | {"stops": None}}
    pinned = view.table.pinned
    if pinned and pinned.policy and not kept.issuperset(pinned.policy.levels):
        settings = state["_state"]["settings"] | {"pinned_threshold": None}
        state["_state"] = state["_state"] | {"settings": settings}
    return sorted(kept)
