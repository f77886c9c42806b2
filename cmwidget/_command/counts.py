"""A file of counts as a frame, whose header and first column are left for the model to read."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import pandas as pd

from .._read.sheets.rates import names_a_rate
from . import cells
from .flags import Refusal
from .predictions import is_parquet
from .text_file import TextFile


def read_counts(given: Namespace) -> pd.DataFrame:
    if is_parquet(given.file):
        return pd.read_parquet(Path(given.file).resolve())
    file = TextFile(given, [])
    if sum(map(bool, file.header)) < 2 and (advice := file.advice()):
        raise Refusal(advice)
    if len(file.columns[0]) > 2 * len(file.header) + 10:
        raise Refusal(
            "The file has far more rows than columns, so it is no table of counts. Name its "
            "columns with --true and --pred, and any column of counts with --weight."
        )
    titles = cells.number_or_text(file.header, given)
    columns = [cells.number_or_text(column.to_pylist(), given) for column in file.columns]
    is_square = len(columns) == len(columns[0]) + 1
    if is_square and all(isinstance(title, float) for title in titles):
        return pd.DataFrame([titles, *zip(*columns, strict=True)])
    names = [text.strip() for text in file.columns[0].to_pylist()]
    for title, column in zip(file.header[1:], columns[1:], strict=True):
        _check_numbers(title, names, column, given)
    frame = pd.DataFrame(dict(enumerate(columns)))
    if not file.header[0] or any(isinstance(each, str) for each in columns[0]):
        # The first column names the rows, and so 007 is not 7.
        labels = cells.spelled([list(filter(None, names))], given.decimal)
        frame[0] = pd.Series(list(map(labels.get, names)), dtype=object)
    return frame.set_axis(file.header, axis=1)


def _check_numbers(title: str, names: list[str], column: list[Any], given: Namespace) -> None:
    """Name the flag for a count such as 1,500. The model knows rates, and columns of words."""
    if names_a_rate(title) or all(isinstance(cell, str) and cell[0].isalpha() for cell in column):
        return
    for name, cell in zip(names, column, strict=True):
        if isinstance(cell, str) and not names_a_rate(name):
            raise Refusal(cells.not_a_number(cell, f"The column {title!r}", given))
