"""Pieces of the errors and notices that users read."""

import difflib
import sys
import warnings
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

_PACKAGE = str(Path(__file__).parents[1])
# What follows this in a notice is of the rows themselves, and is left out of what is saved.
EXAMPLES = " For example: "


class InputNotice(UserWarning):
    """The input was read, but it looks like a mistake."""


def warn(notices: Iterable[str]) -> None:
    """Warn at the first line outside this package, so that the user sees their own call."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    for notice in notices:
        warnings.warn(notice, InputNotice, stacklevel=level)


def quoted(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:57]}…"


def listed(values: Iterable[Any], most: int = 8) -> str:
    shown = [quoted(value) for value in islice(values, most + 1)]
    return f"[{', '.join([*shown[:most], '…'] if len(shown) > most else shown)}]"


def suggestion(wanted: object, known: Iterable[Any]) -> str:
    """The names closest to a misspelled one, or else the first few that exist."""
    names = list(known)
    by_text = {str(name).casefold(): name for name in names[:5000]}
    close = difflib.get_close_matches(str(wanted).casefold(), by_text)
    if close:
        return f"Did you mean {' or '.join(quoted(by_text[text]) for text in close)}?"
    return f"Choose from {listed(names, 12)}."


def check_keywords(options: Iterable[str], known: list[str]) -> None:
    for name in options:
        if name not in known:
            raise TypeError(f"There is no argument {name!r}. {suggestion(name, known)}")
