"""Which of a frame's columns of predictions goes with which of its columns of labels."""

import re
from itertools import takewhile
from typing import Any


def paired_columns(labels: list[Any], others: list[Any]) -> list[Any] | None:
    """The label of each of the other columns, if their names pair up as true_cat and p_cat do."""
    if len(labels) != len(others) or len(labels) < 2 or set(labels) == set(others):
        return None
    for wanted in _readings(labels):
        for found in _readings(others):
            if len(set(found)) == len(found) and set(found) == set(wanted):
                return [labels[wanted.index(stem)] for stem in found]
    return None


def _readings(names: list[Any]) -> list[list[str]]:
    """The names as they are, and without the words that all of them begin or end with."""
    words = [re.findall(r"[^\W_]+", str(name).casefold()) for name in names]
    first, last = (_shared([own[::step] for own in words]) for step in (1, -1))
    ends = [(0, 0), (first, 0), (0, last), (first, last)]
    return [[" ".join(own[start : len(own) - end]) for own in words] for start, end in ends]


def _shared(words: list[list[str]]) -> int:
    return len(list(takewhile(lambda each: len(set(each)) == 1, zip(*words, strict=False))))
