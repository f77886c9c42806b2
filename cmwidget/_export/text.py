"""A model as plain text."""

from .._model.evaluation import Evaluation
from .numbers import count_text
from .report import Table, name_in, report_of, shortened


def as_text(evaluation: Evaluation) -> str:
    report = report_of(evaluation)
    tables = report.tables
    if grid := report.grid:
        header = [shortened(name_in(evaluation, label), 12) for label in grid.columns]
        rows = [
            [name_in(evaluation, label), *map(count_text, counts)]
            for label, counts in zip(grid.rows, grid.dense(), strict=True)
        ]
        tables = [[["Actual \\ Predicted", *header], *rows], *tables]
    blocks = [report.lines, *map(_aligned, tables), evaluation.notices]
    return "\n\n".join("\n".join(lines) for lines in blocks if lines)


def _aligned(rows: Table) -> list[str]:
    cells = [[shortened(text, 24) for text in row] for row in rows]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    return [
        "  ".join([name.ljust(first), *map(str.rjust, rest, widths)]).rstrip()
        for name, *rest in cells
    ]
