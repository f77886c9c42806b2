"""A model as HTML with no script. It has inline styles only, and reads well without them."""

from html import escape

from .._model.evaluation import Evaluation
from .._model.frames import Grid
from .._model.notices import without_answers
from .colours import (
    EMPTY,
    NORMALIZATIONS,
    as_hex,
    cell_colours,
    cell_text,
    cell_values,
    text_colours,
)
from .report import name_in, report_of, shortened

# MathJax would otherwise typeset a label such as $x$.
_NO_MATH = "tex2jax_ignore mathjax_ignore"
_PAPER = "background:#fff;color:#1c2330"


def safe(text: str, most: int = 200) -> str:
    # JupyterLab's own typesetter ignores those classes, but not a dollar in an element of its own.
    return escape(shortened(text, most)).replace("$", "<span>$</span>")


def as_html(
    evaluation: Evaluation, normalize: str | None = None, transpose: bool = False, *more: str
) -> str:
    report = report_of(evaluation)
    parts = paragraphs([*report.lines, *more])
    parts += [_matrix(evaluation, report.grid, normalize, transpose)] if report.grid else []
    parts += [*map(table, report.tables), *paragraphs(without_answers(evaluation.notices))]
    return on_paper(parts)


def on_paper(parts: list[str]) -> str:
    style = f"{_PAPER};display:inline-block;padding:8px 14px;border-radius:8px;font-size:13px"
    return f'<div class="{_NO_MATH}" style="{style}">{"".join(parts)}</div>'


def paragraphs(lines: list[str]) -> list[str]:
    return [f'<p style="margin:4px 0">{safe(line, 400)}</p>' for line in lines]


def _cell(text: str, scope: str = "", style: str = _PAPER) -> str:
    tag, attribute = ("th", f' scope="{scope}"') if scope else ("td", "")
    style += ";padding:4px 9px;text-align:right"
    return f'<{tag}{attribute} style="{style}">{safe(text, 40)}</{tag}>'


def _rows(rows: list[list[str]]) -> str:
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in rows)
    return (
        f'<table style="margin:10px 0;border-collapse:separate;border-spacing:2px">{body}</table>'
    )


def table(rows: list[list[str]]) -> str:
    header, *body = rows
    lines = [[_cell(name, "row"), *map(_cell, rest)] for name, *rest in body]
    return _rows([[_cell(title, "col") for title in header], *lines])


def _matrix(evaluation: Evaluation, grid: Grid, normalize: str | None, transpose: bool) -> str:
    empty = _cell("0", style=f"background:{as_hex(EMPTY)};color:#5b6678")
    cells = [[empty] * len(grid.columns) for _ in grid.rows]
    if evaluation.unit.has_background:
        cells[-1][-1] = _cell("")
    filled = (grid.cells.actual, grid.cells.predicted)
    shown = (cell_values(grid, normalize), cell_colours(grid, normalize))
    for row, column, value, colour in zip(*filled, *shown, strict=True):
        style = f"background:{as_hex(colour)};color:{as_hex(text_colours(colour))}"
        weight = ";font-weight:600" if row == column else ""
        cells[row][column] = _cell(cell_text(value, normalize), style=style + weight)
    down, across, corner = grid.rows, grid.columns, "Actual ↓ Predicted →"
    if transpose:
        down, across, corner = across, down, "Predicted ↓ Actual →"
        cells = [list(column) for column in zip(*cells, strict=True)]
    header = [corner, *(name_in(evaluation, label) for label in across)]
    lines = [
        [_cell(name_in(evaluation, label), "row"), *row]
        for label, row in zip(down, cells, strict=True)
    ]
    caption = paragraphs([f"Cells show the {NORMALIZATIONS[normalize]}."] if normalize else [])
    return _rows([[_cell(title, "col") for title in header], *lines]) + "".join(caption)
