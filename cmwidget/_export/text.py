"""A model's `repr`: the short report as plain text, with long names cut."""

from .._model.evaluation import Evaluation
from .markup import Document, as_plain
from .report import matrix_table, report_of, shortened


def as_text(evaluation: Evaluation) -> str:
    report = report_of(evaluation)
    tables = report.tables
    if report.grid:
        (corner, *header), *rows = matrix_table(evaluation, report.grid)
        tables = [[[corner, *(shortened(name, 12) for name in header)], *rows], *tables]
    cut = [[[shortened(text, 24) for text in row] for row in table] for table in tables]
    return as_plain(Document(report.lines, cut, list(evaluation.notices)))
