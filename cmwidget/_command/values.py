"""The values of flags: lists, classes, thresholds and costs."""

import csv
import re
from collections.abc import Callable
from typing import Any

from .._core.messages import quoted
from .._read.sheets.spelling import meaning
from .flags import Refusal

# From a class as it was typed to its value.
Spelling = Callable[[str], Any]


def parts(text: str) -> list[str]:
    """Split at commas. A part that holds one goes in double quotes."""
    return [part.strip() for part in next(csv.reader([text], skipinitialspace=True), [])]


def as_one_of(labels: list[Any]) -> Spelling:
    """Text if the classes are text, and else the number or truth value that it spells."""
    return str if any(isinstance(label, str) for label in labels) else meaning


def read_number(text: str, flag: str) -> float:
    try:
        return float(text.removesuffix("%") + "e-2" * text.endswith("%"))
    except ValueError:
        raise Refusal(f"{flag} needs a number such as 0.5, but has {quoted(text)}.") from None


def read_by_class(text: str, flag: str, spelling: Spelling) -> Any:
    """One number, a pair of them, or `class=number` for each of some classes."""
    if re.fullmatch(r"-?\d+,\d+", text):
        raise Refusal(
            f"{flag} {text} has two readings. Write a number as {text.replace(',', '.')}"
            + f", or a band as {text.replace(',', '.0,')}.0" * (flag == "--threshold")
            + "."
        )
    if "=" in text:
        pairs = (part.rpartition("=") for part in parts(text))
        return {spelling(label.strip()): read_number(value, flag) for label, _, value in pairs}
    numbers = tuple(read_number(part, flag) for part in parts(text) or [""])
    return numbers[0] if len(numbers) == 1 else numbers


def read_costs(text: str | None) -> dict[str, float | str]:
    """By outcome: a price, or the name of a column of amounts."""
    costs: dict[str, float | str] = {}
    for part in parts(text or ""):
        outcome, _, cost = map(str.strip, part.partition("="))
        if not cost:
            raise Refusal(f"--costs is written as fp=5,fn=amount, but has {quoted(part)}.")
        costs[outcome] = cost if isinstance(meaning(cost), str) else float(cost)
    return costs
