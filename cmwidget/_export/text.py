"""A model as plain text."""

from .._model.evaluation import Evaluation
from .numbers import count_text
from .report import confusion_table, headline, metric_table, name_in, shortened, small_grid


def as_text(evaluation: Evaluation) -> str:
    if grid := small_grid(evaluation):
        header = [shortened(name_in(evaluation, label), 12) for label in grid.columns]
        rows = [
            [name_in(evaluation, label), *map(count_text, counts)]
            for label, counts in zip(grid.rows, grid.dense(), strict=True)
        ]
        matrix = [["Actual \\ Predicted", *header], *rows]
    else:
        matrix = confusion_table(evaluation).rows
    blocks = [headline(evaluation), aligned(matrix), aligned(metric_table(evaluation).rows)]
    return "\n\n".join("\n".join(lines) for lines in [*blocks, evaluation.notices] if lines)


def aligned(rows: list[list[str]]) -> list[str]:
    cells = [[shortened(text, 24) for text in row] for row in rows]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    return [
        "  ".join([name.ljust(first), *map(str.rjust, rest, widths)]).rstrip()
        for name, *rest in cells
    ]
