"""Columns of text as classes, numbers or dates."""

import re
import unicodedata
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .._core.chunks import Array, chunks, in_parallel
from .._core.messages import quoted
from .._read.sheets.spelling import meaning
from .flags import Refusal

# No number is spelled like these. A class may be.
MISSING_WORDS = ["NA", "N/A", "n/a", "#N/A", "NaN", "nan", "None", "null", "NULL", "<NA>", "\\N"]
_NUMBER = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf(inity)?|nan)$"


def _blanked(column: Any, words: list[str]) -> Any:
    text = pc.utf8_trim_whitespace(column)
    return pc.if_else(pc.is_in(text, pa.array(["", *words])), None, text)


def _is_missing_word(text: str) -> bool:
    """Also a spreadsheet's errors, and the marks of Stata and of people."""
    return text in MISSING_WORDS or bool(re.fullmatch(r"#[A-Z/0]+[!?]|[.?]", text))


def _with_point(column: Any, given: Namespace) -> Any:
    """As Arrow reads numbers. Beside a decimal comma a point is refused: it may be thousands."""
    if given.thousands:
        mark = re.escape(given.thousands)
        grouped = pc.match_substring_regex(column, rf"^[-+]?[1-9]\d{{0,2}}({mark}\d{{3}})+(\D|$)")
        column = pc.if_else(grouped, pc.replace_substring(column, given.thousands, ""), column)
    if given.decimal == ",":
        column = pc.replace_substring(pc.replace_substring(column, ".", "?"), ",", ".")
    return column


def as_numbers(column: Any, name: str, given: Namespace, line_of: Callable[[int], int]) -> Array:
    """Block by block, since copies of a whole column of text cost more than parsing it."""
    numbers, blocks = np.empty(len(column)), chunks(len(column))
    is_plain = given.decimal == "." and not given.thousands and not given.missing

    def parse(rows: slice) -> None:
        text = column[rows]
        if is_plain:
            # Most blocks have no gap and no space, and need no cleaning.
            with suppress(pa.ArrowInvalid):
                numbers[rows] = pc.cast(text, pa.float64()).to_numpy()
                return
        text = _blanked(text, [*MISSING_WORDS, *given.missing])
        plain = _with_point(text, given)
        if (row := pc.index(pc.match_substring_regex(plain, _NUMBER), False).as_py()) >= 0:
            where = f"On line {line_of(rows.start + row):,}, {name!r}"
            raise Refusal(not_a_number(text[row].as_py(), where, given))
        numbers[rows] = pc.cast(plain, pa.float64()).to_numpy()

    in_parallel(parse, blocks, len(column))
    return numbers


def not_a_number(text: str, where: str, given: Namespace) -> str:
    marks = re.fullmatch(r"[-+]?[\d.,]*\d(e[-+]?\d+)?", text, re.IGNORECASE)
    other = "." if given.decimal == "," else ","
    if spaced := re.fullmatch(r"\d{1,3}(['’\s])\d{3}\S*(\s\d{3}\S*)*", text):
        fix = f'For thousands, pass --thousands "{spaced[1]}".'
    elif marks and other in text:
        is_grouped = re.match(rf"[-+]?[1-9]\d{{0,2}}(\{other}\d{{3}})+(\D|$)", text)
        fix = f'If "{other}" is the decimal mark, pass --decimal "{other}"'
        fix += f'; if it marks thousands, --thousands "{other}".' if is_grouped else "."
    elif re.search(r"\d", text) and not _is_missing_word(text):
        fix = "Save the column as plain numbers, with no unit: 0.4 for 40%."
    else:
        fix = f"If it stands for no value, pass --missing {quoted(text)}."
    return f"{where} holds {quoted(text)}, which is not a number. {fix}"


def number_or_text(texts: list[str], given: Namespace) -> list[Any]:
    """Each as a float if it is one, and None if it is empty."""
    column = _blanked(pa.array(texts, pa.string()), given.missing)
    plain = _with_point(column, given)
    numbers = pc.cast(
        pc.if_else(pc.match_substring_regex(plain, _NUMBER), plain, None), pa.float64()
    )
    return [
        text if number is None else number
        for number, text in zip(numbers.to_pylist(), column.to_pylist(), strict=True)
    ]


def _meaning(text: str, decimal: str) -> Any:
    value = meaning(text.replace(decimal, "."))
    return text if isinstance(value, str) else value


def spelled(columns: list[list[str]], decimal: str = ".") -> dict[str, Any]:
    """The class behind each text: numbers or truth values if all are, and else the text itself.

    Codes such as 007, and 1.1 beside 1.10, stay text. Either way, 1 in the first column and 1.0 in
    another are one class.
    """
    texts = {text for column in columns for text in column}
    values = {text: _meaning(text, decimal) for text in texts}
    is_code = any(isinstance(values[text], str) or re.match(r"0\d", text) for text in texts)
    fractions = ([text for text in own if isinstance(values[text], float)] for own in columns)
    if is_code or any(len({values[text] for text in own}) < len(own) for own in fractions):
        first = {values[text]: text for text in reversed(columns[0])}
        return {text: first.get(values[text], text) for text in texts} | {
            text: text for text in columns[0]
        }
    kinds = set(map(type, values.values()))
    kind = float if float in kinds else int if int in kinds else bool
    return {text: kind(value) for text, value in values.items()}


def as_classes(columns: dict[str, Any], given: Namespace) -> dict[str, Any]:
    """The truth and the predictions together, so that both spell a class alike."""
    coded = {
        name: pc.dictionary_encode(column).combine_chunks() for name, column in columns.items()
    }
    texts = {name: _composed(as_text(own.dictionary, given)) for name, own in coded.items()}
    present = [list(dict.fromkeys(filter(None, own))) for own in texts.values()]
    _check_missing_words(dict(zip(texts, present, strict=True)), given)
    _check_are_no_scores(present)
    if given.score and "," not in given.score and not given.pred:
        _check_one_spelling(present[0])
    values = spelled(present, given.decimal)
    return {
        name: _narrow([values.get(text) for text in texts[name]]).take(own.indices)
        for name, own in coded.items()
    }


def _check_are_no_scores(columns: list[list[str]]) -> None:
    """Beside classes that are words, the model would get these as text and count each as one."""
    truth, *others = ([meaning(text.replace(",", ".")) for text in own[:1000]] for own in columns)
    if len(others) != 1 or not all(isinstance(label, str) for label in truth):
        return
    fractions = [label for label in others[0] if isinstance(label, float)]
    if fractions and not any(isinstance(label, str) for label in others[0]):
        raise Refusal(f"--pred holds fractions such as {fractions[0]}. For scores, pass --score.")


def _check_one_spelling(truth: list[str]) -> None:
    """One score needs two classes, and the model would only say that there are three."""
    first: dict[str, str] = {}
    for text in truth:
        if (other := first.setdefault(text.casefold(), text)) != text and len(truth) == 3:
            raise Refusal(
                f"--true has {other!r} and {text!r}, which differ only in case. Spell them alike."
            )


def _composed(texts: Any) -> list[Any]:
    """A Mac may save é as two characters."""
    return [text and unicodedata.normalize("NFC", text) for text in texts.to_pylist()]


def _narrow(values: list[Any]) -> Any:
    is_small = all(type(each) is int and -128 <= each < 128 for each in values if each is not None)
    return pa.array(values, pa.int8() if is_small else None)


def _check_missing_words(columns: dict[str, list[str]], given: Namespace) -> None:
    """NA is a class among words. Among numbers it has two readings, and --labels settles them."""
    others = [text for own in columns.values() for text in own if not _is_missing_word(text)]
    if not others or any(isinstance(meaning(text.replace(",", ".")), str) for text in others):
        return
    listed = (given.labels or "").split(",")
    for name, own in columns.items():
        if words := [text for text in own if _is_missing_word(text) and text not in listed]:
            raise Refusal(
                f"The column {name!r} holds {quoted(words[0])} among classes such as {others[0]}. "
                f"Pass --missing {quoted(words[0])} if that is no value, or name it in --labels."
            )


def as_groups(column: Any, given: Namespace) -> Any:
    """For slices: numbers, which are binned where there are many, or else text."""
    text = as_text(column, given)
    plain = _with_point(_blanked(text, MISSING_WORDS), given)
    distinct = pc.unique(plain).drop_null()

    def all_match(pattern: str) -> bool:
        return bool(pc.all(pc.match_substring_regex(distinct, pattern)).as_py())

    if all_match(r"^-?(0|[1-9]\d{0,17})$"):
        return pc.cast(plain, pa.int64())
    return pc.cast(plain, pa.float64()) if all_match(_NUMBER) and not all_match(r"^\d+$") else text


def as_text(column: Any, given: Namespace) -> Any:
    return _blanked(column, given.missing)
