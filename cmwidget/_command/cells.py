"""Columns of text as classes, numbers or dates."""

import re
from argparse import Namespace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from .._core.messages import quoted
from .._read.sheets.spelling import meaning
from .flags import Refusal

# No number is spelled like these. A class may be.
MISSING_WORDS = ["NA", "N/A", "n/a", "#N/A", "NaN", "nan", "None", "null", "NULL", "<NA>", "\\N"]
_NUMBER = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf(inity)?|nan)$"


def _blanked(column: Any, words: list[str]) -> Any:
    text = pc.utf8_trim_whitespace(column)
    return pc.if_else(pc.is_in(text, pa.array(["", *words])), None, text)


def _with_point(column: Any, given: Namespace) -> Any:
    """As Arrow reads numbers. Beside a decimal comma a point is refused: it may be thousands."""
    if given.thousands:
        mark = re.escape(given.thousands)
        grouped = pc.match_substring_regex(column, rf"^[-+]?[1-9]\d{{0,2}}({mark}\d{{3}})+(\D|$)")
        column = pc.if_else(grouped, pc.replace_substring(column, given.thousands, ""), column)
    if given.decimal == ",":
        column = pc.replace_substring(pc.replace_substring(column, ".", "?"), ",", ".")
    return column


def as_numbers(column: Any, name: str, given: Namespace) -> Any:
    text = _blanked(column, [*MISSING_WORDS, *given.missing])
    plain = _with_point(text, given)
    try:
        return pc.cast(plain, pa.float64())
    except pa.ArrowInvalid:
        row = pc.index(pc.match_substring_regex(plain, _NUMBER), False).as_py()
        raise Refusal(
            not_a_number(text[row].as_py(), f"Row {row + 1:,} of {name!r}", given)
        ) from None


def not_a_number(text: str, where: str, given: Namespace) -> str:
    marks = re.fullmatch(r"[-+]?[\d.,]*\d(e[-+]?\d+)?", text, re.IGNORECASE)
    other = "." if given.decimal == "," else ","
    if spaced := re.fullmatch(r"\d{1,3}(['’\s])\d{3}\S*(\s\d{3}\S*)*", text):
        fix = f'For thousands, pass --thousands "{spaced[1]}".'
    elif marks and other in text:
        is_grouped = re.match(rf"[-+]?[1-9]\d{{0,2}}(\{other}\d{{3}})+(\D|$)", text)
        fix = f'If "{other}" is the decimal mark, pass --decimal "{other}"'
        fix += f'; if it marks thousands, --thousands "{other}".' if is_grouped else "."
    elif re.search(r"\d", text):
        fix = "Save the column as plain numbers, with no unit or sign such as %."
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


def spelled(columns: list[list[str]], decimal: str = ".") -> dict[str, Any]:
    """The class behind each text: numbers or truth values if all are, and else the text itself.

    So 1 and 1.0 in two columns are one class. Codes such as 007, and 1.1 beside 1.10, stay text.
    """
    texts = {text for column in columns for text in column}
    values = {text: meaning(text.replace(decimal, ".")) for text in texts}
    is_code = any(isinstance(values[text], str) or re.match(r"0\d", text) for text in texts)
    fractions = ([text for text in own if isinstance(values[text], float)] for own in columns)
    if is_code or any(len({values[text] for text in own}) < len(own) for own in fractions):
        return {text: text for text in texts}
    kinds = set(map(type, values.values()))
    kind = float if float in kinds else int if int in kinds else bool
    return {text: kind(value) for text, value in values.items()}


def as_classes(columns: dict[str, Any], given: Namespace) -> dict[str, Any]:
    """The truth and the predictions together, so that both spell a class alike."""
    coded = {
        name: pc.dictionary_encode(column).combine_chunks() for name, column in columns.items()
    }
    texts = {
        name: _blanked(own.dictionary, given.missing).to_pylist() for name, own in coded.items()
    }
    present = [list(dict.fromkeys(filter(None, own))) for own in texts.values()]
    _check_missing_words(dict(zip(texts, present, strict=True)), given)
    values = spelled(present, given.decimal)
    return {
        name: pa.array([values.get(text) for text in texts[name]]).take(own.indices)
        for name, own in coded.items()
    }


def _check_missing_words(columns: dict[str, list[str]], given: Namespace) -> None:
    """NA is a class among words. Among numbers it has two readings, and --labels settles them."""
    others = [text for own in columns.values() for text in own if text not in MISSING_WORDS]
    if not others or any(isinstance(meaning(text.replace(",", ".")), str) for text in others):
        return
    listed = (given.labels or "").split(",")
    for name, own in columns.items():
        if words := [text for text in own if text in MISSING_WORDS and text not in listed]:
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
