"""The manual's pages, and their examples run as a reader would run them."""

import ast
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

_EXAMPLE = re.compile(r"(?:<!-- (not run|needs): (.*) -->\n)?```python\n((?s:.*?))```")
_PICTURE = re.compile(r"!\[.*\]\((?:docs/)?images/([\w-]+)\.\w+\)")


class Example(NamedTuple):
    # Empty, or "needs" for a whole program on a heavy package, or "not run".
    mark: str
    # That package, or the reason.
    detail: str
    code: str


def text_of(page):
    return page.read_text(encoding="utf-8")


def examples_in(text):
    return [Example(*each) for each in _EXAMPLE.findall(text)]


def pictures_in(text):
    """Each picture's name, with the text above it."""
    return {found[1]: text[: found.start()] for found in _PICTURE.finditer(text)}


def run_page(text):
    """Runs the unmarked examples in one empty namespace. Gives it, and the last one's output."""
    names, output = {"__name__": "__main__"}, None
    for example in examples_in(text):
        if not example.mark:
            output = run_cell(example.code, names)
    return names, output


def run_cell(code, names):
    """Where an expression's comment is a value, as in `cm.labels  # ['a', 'b']`, it must be so."""
    lines, output = code.encode().splitlines(), None
    for statement in ast.parse(code).body:
        if not isinstance(statement, ast.Expr):
            output = exec(compile(ast.Module([statement], []), "example", "exec"), names)
            continue
        output = eval(compile(ast.Expression(statement.value), "example", "eval"), names)
        rest = lines[statement.end_lineno - 1][statement.end_col_offset :].decode()
        _check(output, rest.strip(" #"), ast.unparse(statement))
    return output


def _check(output, comment, source):
    try:
        stated = ast.literal_eval(comment)
    except (SyntaxError, ValueError):
        return
    if isinstance(stated, float):
        output = np.round(output, len(comment.partition(".")[2]))
    assert output == stated, f"{source} is {output!r}, and the page says {comment}"
