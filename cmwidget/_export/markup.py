"""Sentences and tables as plain text, Markdown or LaTeX. In each, a label stays text."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

from .._core.messages import quoted, suggestion

# Text in rows. The first row and the first column are headers.
Table = list[list[str]]

# What a terminal would obey, what would end a line, and what would turn the line around.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKDOWN = re.compile(r"[\\`*\[\]<>|~&$#@]|(?<![^\W_])_|_(?![^\W_])|^[-+]|(?<=\w):(?=\S)")
_INTERVAL = re.compile(r"\S+ \([-−\d.∞]+(–| to )[-−\d.∞]+\)")
# What fits the page of a standard article, in small type.
_PAGE_CHARACTERS, _PAGE_LINES = 75, 36
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    # After the \\ that ends a row, these would be read as its options.
    | {character: f"{{{character}}}" for character in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "≥": r"$\geq$",
        "≤": r"$\leq$",
        "≈": r"$\approx$",
        "×": r"$\times$",
        "·": r"$\cdot$",
        "−": "$-$",
        "∞": r"$\infty$",
        "→": r"$\rightarrow$",
        "…": r"\ldots{}",
        "–": "--",
        "’": "'",
    }
)


@dataclass(frozen=True)
class Document:
    lines: list[str]
    tables: list[Table]
    notes: list[str]


def visible(text: str) -> str:
    return _CONTROLS.sub(lambda found: " " if found[0].isspace() else ascii(found[0])[1:-1], text)


def _width(text: str) -> int:
    """In a terminal's columns."""
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(each) else 1 + (unicodedata.east_asian_width(each) in "WF")
        for each in text
    )


def _padded(table: Table, escaped: Callable[[str], str]) -> Table:
    """Names to the left and numbers to the right, so that the source reads as a table too."""
    cells = [list(map(escaped, row)) for row in table]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        for place, text in enumerate(row):
            space = " " * (widths[place] - _width(text))
            row[place] = space + text if place else text + space
    return cells


def as_plain(document: Document) -> str:
    tables = [
        ["  ".join(row).rstrip() for row in _padded(table, visible)] for table in document.tables
    ]
    blocks = [list(map(visible, document.lines)), *tables, list(map(visible, document.notes))]
    return "\n\n".join("\n".join(lines) for lines in blocks if lines)


def _markdown(text: str) -> str:
    return _MARKDOWN.sub(lambda found: f"\\{found[0]}", visible(text))


def _markdown_table(table: Table) -> str:
    header, *body = _padded(table, lambda text: _markdown(text) if _is_words(text) else text)
    first, *rest = ("-" * max(_width(title) - 1, 1) for title in header)
    rows = [header, [f":{first}", *(f"{dashes}:" for dashes in rest)], *body]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _is_words(text: str) -> bool:
    return not re.fullmatch(r"[-\d.,()– ]*", text)


def as_markdown(document: Document) -> str:
    lines, notes = (map(_markdown, each) for each in (document.lines, document.notes))
    return "\n\n".join([*lines, *map(_markdown_table, document.tables), *notes])


def _latex(text: str) -> str:
    # Two hyphens in a label would be set as one dash.
    pieces = re.split("(?<=-)(?=-)", visible(text))
    return "{}".join(piece.translate(_LATEX) for piece in pieces)


def _stacked(table: Table) -> Table:
    """Where a table is too wide for a page, each interval goes under its value."""
    if len(_fitting(table)) == 1:
        return table
    header, *body = table
    rows = [header]
    for name, *cells in body:
        pairs = [
            cell.partition(" ") if _INTERVAL.fullmatch(cell) else (cell, "", "") for cell in cells
        ]
        rows += [[name, *(pair[0] for pair in pairs)], ["", *(pair[2] for pair in pairs)]]
    return rows


def _fitting(table: Table) -> list[Table]:
    """A table that is wider than a page in parts, each with the first column."""
    names, *columns = zip(*table, strict=True)

    def width(column: tuple[str, ...]) -> float:
        return 2 + max(_width(cell) * (0.7 if cell.startswith("(") else 1) for cell in column)

    parts: list[list[tuple[str, ...]]] = [[names]]
    for column in columns:
        if len(parts[-1]) > 1 and sum(map(width, [*parts[-1], column])) > _PAGE_CHARACTERS:
            parts.append([names])
        parts[-1].append(column)
    return [[list(row) for row in zip(*part, strict=True) if any(row)] for part in parts]


def _latex_cell(text: str) -> str:
    return f"{{\\scriptsize {_latex(text)}}}" if _INTERVAL.fullmatch(f"0 {text}") else _latex(text)


def _latex_table(table: Table) -> str:
    header, *body = (f"{' & '.join(row)} \\\\" for row in _padded(table, _latex_cell))
    start = f"\\begin{{tabular}}{{l{'r' * (len(table[0]) - 1)}}}"
    return "\n".join(
        [start, r"\toprule", header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"]
    )


def as_latex(document: Document) -> str:
    caption = " ".join(f"{_latex(line).rstrip('.')}." for line in document.lines)
    tables = [part for table in document.tables for part in _fitting(_stacked(table))]
    pages: list[list[Table]] = [[]]
    for table in tables:
        if pages[-1] and sum(map(len, [*pages[-1], table])) > _PAGE_LINES:
            pages.append([])
        pages[-1].append(table)
    style = r"\centering\small\setlength{\tabcolsep}{4pt}"
    start = "\n".join([r"\begin{table}", style, f"\\caption{{{caption}}}", r"\medskip"])
    bodies = ([*map(_latex_table, page), *map(_latex, document.notes)] for page in pages)
    return "\n\n".join(
        "\n".join([start, "\n\n\\medskip\n".join(body), r"\end{table}"]) for body in bodies
    )


WRITERS = {"text": as_plain, "markdown": as_markdown, "latex": as_latex}


def writer_of(form: object) -> Callable[[Document], str]:
    if not isinstance(form, str) or form not in WRITERS:
        raise ValueError(f"There is no format {quoted(form)}. {suggestion(form, WRITERS)}")
    return WRITERS[form]
