"""A file of predictions as a table of the columns that the flags name."""

from argparse import Namespace
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from .._core.messages import listed, quoted, suggestion
from .._read.sheets.margins import names_a_margin
from . import cells
from .flags import Refusal
from .text_file import TextFile
from .values import parts, read_costs

# The flags that name columns, in the order in which a missing one is reported.
_NAMING = ("true", "pred", "score", "compare_to", "weight", "cluster", "by")


@dataclass(frozen=True)
class Predictions:
    table: Any
    # By flag, the columns that it names.
    columns: dict[str, list[str]]


def is_parquet(file: str | None) -> bool:
    return file is not None and (
        Path(file).suffix.lower() in (".parquet", ".pq") or Path(file).is_dir()
    )


def read_predictions(given: Namespace) -> Predictions:
    if is_parquet(given.file):
        from pyarrow import parquet

        dataset = parquet.ParquetDataset(Path(given.file).resolve())
        columns = _columns(dataset.schema.names, given)
        wanted = dict.fromkeys(name for names in columns.values() for name in names)
        return Predictions(dataset.read(list(wanted)), columns)
    file = TextFile(given, parts(given.true) if given.true else [])
    try:
        columns = _columns(file.header, given)
    except Refusal as refusal:
        raise Refusal(file.advice() or str(refusal)) from None
    return Predictions(pa.table(_typed(file, columns, given)), columns)


def _columns(header: list[str], given: Namespace) -> dict[str, list[str]]:
    if not given.true or not (given.pred or given.score):
        raise Refusal(
            "Name the columns with --true, and --pred or --score, or pass --counts for a table of "
            f"counts. The file has {listed(header, 12)}."
        )
    named = {flag: getattr(given, flag) for flag in _NAMING}
    columns = {flag: _matching(header, text, flag) for flag, text in named.items() if text}
    amounts = [cost for cost in read_costs(given.costs).values() if isinstance(cost, str)]
    columns["costs"] = [name for text in amounts for name in _matching(header, text, "costs")]
    for flag, names in columns.items():
        if len(names) > 1 and flag not in ("true", "pred", "score", "compare_to", "costs"):
            raise Refusal(f"--{flag} takes one column, but names {listed(names)}.")
    if shared := set(columns["true"]) & {*columns.get("pred", ()), *columns.get("score", ())}:
        raise Refusal(
            f"The column {quoted(shared.pop())} cannot be both the truth and a prediction."
        )
    return columns


def _matching(header: list[str], text: str, flag: str) -> list[str]:
    """A column of that very name, or else a list of names or patterns."""
    found, flag = [], flag.replace("_", "-")
    for wanted in [text] if text in header else parts(text):
        pattern = wanted.replace("[", "[[]")
        names = (
            [wanted]
            if wanted in header
            else [each for each in header if fnmatchcase(each, pattern)]
        )
        if not names:
            raise Refusal(f"--{flag} {quoted(wanted)} is no column. {suggestion(wanted, header)}")
        found += names
    if twice := [name for name in found if header.count(name) > 1]:
        raise Refusal(f"--{flag} {quoted(twice[0])} is the name of several columns. Rename one.")
    return list(dict.fromkeys(found))


def _typed(file: TextFile, columns: dict[str, list[str]], given: Namespace) -> dict[str, Any]:
    text = dict(zip(file.header, file.columns, strict=True))
    if not len(file.columns[0]):
        raise Refusal("The file has a header but no rows.")
    _check_rows_are_data(file, text, columns)
    labels, numbers = ["true", "pred"], ["score", "weight", "costs"]
    (numbers if given.score else labels).append("compare_to")
    classes = {name: text[name] for flag in labels for name in columns.get(flag, ())}
    typed = cells.as_classes(classes, given)
    for name in (each for flag in numbers for each in columns.get(flag, ())):
        typed[name] = cells.as_numbers(text[name], name, given, file.line_of)
    # The model reads dates from text, and a cluster's name is only compared with the others.
    readers = {"by": cells.as_text if given.every else cells.as_groups, "cluster": cells.as_text}
    for flag, read in readers.items():
        typed |= {
            name: read(text[name], given) for name in columns.get(flag, ()) if name not in typed
        }
    return typed


def _check_rows_are_data(
    file: TextFile, text: dict[str, Any], columns: dict[str, list[str]]
) -> None:
    """A second header, or a note below the table, would otherwise count as a class."""
    names = [columns["true"][0], *(columns.get("pred") or columns["score"])[:1]]
    truth, predicted = (text[name] for name in names)
    row = pc.index(truth, names[0]).as_py()
    if row >= 0 and predicted[row].as_py().strip() == names[1]:
        raise Refusal(
            f"Line {file.line_of(row):,} repeats the header, as in joined files. Remove it."
        )
    last, label = [column[-1].as_py().strip() for column in text.values()], truth[-1].as_py()
    is_no_class = not label.strip() or pc.index(truth, label).as_py() == len(truth) - 1
    is_note = label.strip() and sum(map(bool, last)) == 1
    if is_no_class and (is_note or names_a_margin(last[0])):
        raise Refusal(
            f"The last row, {listed(filter(None, last))}, looks like a note or a total. Pass "
            "--skip-last 1 to leave it out, or move it up if it is data."
        )
