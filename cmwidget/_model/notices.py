"""Input that was read, but looks like a mistake. To add a check, add it to `CHECKS`."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from difflib import SequenceMatcher
from math import lgamma, log
from typing import Any

import numpy as np

from .._core.chunks import Array
from .._core.messages import EXAMPLES, listed, quoted
from .._core.units import BOXES, PIXELS
from .._read.classes import number_in
from .evaluation import Evaluation
from .score_notices import SCORE_CHECKS

_PREDICTED_NAME = re.compile(r"(?<![a-z])(y?pred|y_?hat|guess)", re.IGNORECASE)
_ACTUAL_NAME = re.compile(r"(?<![a-z])(y?true|truth|actual|gold|target)|^(y|labels?)$", re.I)
_NO_VALUE = re.compile(r"[-–—?.]*|#.+")
_STRAYS = "Predictions that are not in labels count as abstained"
_PRINTED_LIST = re.compile(r"""[\[{](['"]).*\1[\]}]""")
_JOINERS = re.compile(r"\s*[#|;,+]\s*")


def _texts(labels: Iterable[Any]) -> list[str]:
    return [label for label in labels if isinstance(label, str)]


def spelled_alike(labels: Iterable[Any]) -> str | None:
    spellings = defaultdict(list)
    for text in _texts(labels):
        spellings[unicodedata.normalize("NFKC", text).strip().casefold()].append(text)
    alike = [group for group in spellings.values() if len(group) > 1][:3]
    if not alike:
        return None
    merges = {other: group[0] for group in alike for other in group[1:]}
    return (
        f"Some classes differ only in case or spaces: {', '.join(map(listed, alike))}. "
        f"They are counted apart; merge_classes({merges!r}) joins them."
    )


def placeholders(labels: Iterable[Any]) -> str | None:
    texts = _texts(labels)
    # One such cell in a file is enough to turn a column of numbers into text.
    found = [text for text in texts if _NO_VALUE.fullmatch(text.strip())]
    if found and sum(number_in(text) is not None for text in texts) < 2:
        found = []
    if not (found := [text for text in texts if text in ("nan", "<NA>")] + found):
        return None
    return (
        f"The text {' and '.join(map(quoted, found[:4]))} is counted as a class. "
        "If it stands for a missing value, pass None."
    )


def joined_labels(labels: Iterable[Any]) -> str | None:
    texts, sets = dict.fromkeys(_texts(labels)), set()
    for text in texts:
        if _PRINTED_LIST.fullmatch(text):
            return f"The class {quoted(text)} looks like a list as text. Use ast.literal_eval."
        joiner, parts = _JOINERS.search(text), frozenset(_JOINERS.split(text))
        if joiner and len(parts) > 1 and all(parts) and (parts in sets or parts <= texts.keys()):
            return (
                f"The class {quoted(text)} looks like several labels in one text. For a matrix of "
                f"each label, pass sets: [set(text.split({joiner[0]!r})) for text in y_true]."
            )
        sets.add(parts)
    return None


NAME_CHECKS = [spelled_alike, placeholders, joined_labels]


def _labels(model: Evaluation, marked: Array) -> list[Any]:
    return [model.classes.values[code] for code in np.flatnonzero(marked).tolist()]


def _only_predicted(model: Evaluation) -> Array:
    return (model.counts.flagged > 0)[:, 0] & (model.counts.support == 0)[:, 0]


def _only_actual(model: Evaluation) -> Array:
    return (model.counts.flagged == 0)[:, 0] & (model.counts.support > 0)[:, 0]


def swapped_arguments(model: Evaluation) -> str | None:
    first, second = (str(name or "") for name in model.source.given.names)
    if not _PREDICTED_NAME.search(first) or _ACTUAL_NAME.search(first):
        return None
    if not _ACTUAL_NAME.search(second) or _PREDICTED_NAME.search(second):
        return None
    return (
        f"y_true is named {quoted(first)} and the predictions {quoted(second)}, so they look "
        "swapped, which would exchange precision and recall. The truth comes first."
    )


def stray_answers(model: Evaluation) -> str | None:
    strays = model.source.given.stray_answers
    if not strays:
        return None
    return f"{_STRAYS}: {listed(strays, 5)}. To count one as a class, add it to labels."


def without_answers(notices: Iterable[str]) -> list[str]:
    """For what can be saved, since a stray answer is a row's own text."""
    return [
        f"{_STRAYS}." if notice.startswith(_STRAYS) else notice.partition(EXAMPLES)[0]
        for notice in notices
    ]


def no_shared_class(model: Evaluation) -> str | None:
    if not model.source.given.rows or (model.source.scoring and model.scoring.columns):
        return None
    counts = model.counts
    if counts.correct[0] or not counts.confused[0] or (counts.support * counts.flagged).any():
        return None
    return (
        f"y_true and y_pred share no class: {listed(_labels(model, counts.support))} against "
        f"{listed(_labels(model, counts.flagged))}. Every row counts as wrong."
    )


def never_true(model: Evaluation) -> str | None:
    if model.source.given.lists_classes or (model.source.scoring and model.scoring.columns):
        return None
    strays, support = _only_predicted(model), model.counts.support[:, 0]
    # A sample that holds many classes only once or twice lacks others by chance.
    rare = np.count_nonzero(
        (support > 0) & (support <= 3 * support.sum() / (model.source.given.rows or 1))
    )
    if np.count_nonzero(strays) < 3 + 3 * rare or not model.counts.correct[0]:
        return None
    return (
        f"{np.count_nonzero(strays):,} classes are predicted and never true: "
        f"{listed(_labels(model, strays), 5)}. If they are stray answers, pass labels with the "
        "real classes, and they count as abstained."
    )


def similar_names(model: Evaluation) -> str | None:
    values = model.classes.values
    if not isinstance(values[0], str):
        return None
    table = model.table
    is_main = table.counts[:, 0] > model.counts.support[table.actual, 0] / 2
    is_main &= _only_actual(model)[table.actual]
    is_main &= np.append(_only_predicted(model), False)[table.predicted]
    merges = {}
    for actual, predicted in zip(
        table.actual[is_main][:200], table.predicted[is_main], strict=False
    ):
        one, other = (str(values[code]).casefold().strip() for code in (actual, predicted))
        # class_17 is no misspelling of class_18.
        is_numbered_alike = re.findall(r"\d+", one) == re.findall(r"\d+", other)
        if one != other and is_numbered_alike and SequenceMatcher(None, one, other).ratio() >= 0.85:
            merges[values[predicted]] = values[actual]
    if not (merges := dict(list(merges.items())[:3])):
        return None
    predicted, actual = next(iter(merges.items()))
    return (
        f"{quoted(actual)} is never predicted, and {quoted(predicted)} is never true. If they are "
        f"one class, merge_classes({merges!r}) joins them."
    )


def out_of_range(model: Evaluation) -> str | None:
    """Numbers whose ends only one side uses, which a weak model hides from `renumbered`."""
    values = model.classes.values
    if model.source.given.lists_classes or len(values) < 3 or not isinstance(values[0], int):
        return None
    counts, table = model.counts, model.table
    rows = (model.source.given.rows or counts.n[0]) / (counts.n[0] or 1)
    actual = _labels(model, _only_actual(model) & (counts.support[:, 0] * rows >= 10))
    predicted = _labels(model, _only_predicted(model) & (counts.flagged[:, 0] * rows >= 10))
    low, high = min(values), max(values)
    if shift := (high in actual and low in predicted) - (low in actual and high in predicted):
        numbers = np.array([*values, np.nan])
        hits = table.counts[numbers[table.actual] == numbers[table.predicted] + shift].sum()
        if hits > counts.correct[0] and not renumbered(model):
            return (
                f"One side has no {low} and the other no {high}, so they may count from "
                f"different numbers. If so, add {shift} to y_pred."
            )
    if low == -1 and -1 in actual and high > 0 and not renumbered(model):
        return '-1 is never predicted. If it means "no label", pass ignore_label=-1.'
    return None


def renumbered(model: Evaluation) -> str | None:
    """The largest cell of each row and column, taken as the diagonal, must do far better."""
    if (scoring := model.source.scoring) and len(scoring.columns) == 1:
        return None
    counts, table = model.counts, model.table
    total = counts.correct[0] + counts.confused[0]
    if counts.correct[0] >= counts.confused[0]:
        return None
    cells = np.flatnonzero(~counts.is_abstained & (table.counts[:, 0] > 0))
    largest = np.zeros(table.size)
    np.maximum.at(largest, table.actual[cells], table.counts[cells, 0])
    cells = cells[table.counts[cells, 0] == largest[table.actual[cells]]]
    cells = cells[np.argsort(-table.counts[cells, 0], kind="stable")]
    for axis in (table.actual, table.predicted):
        cells = cells[np.sort(np.unique(axis[cells], return_index=True)[1])]
    actual, predicted = table.actual[cells], table.predicted[cells]
    before, after = counts.correct[0] / total, table.counts[cells].sum() / total
    chance = (counts.covered_support[actual] * counts.flagged[predicted]).sum() / total**2
    if after - chance < 0.4 * (1 - chance) or before - chance > (after - chance) / 2 or chance >= 1:
        return None
    rows = total**2 / counts.squares.n[0] if counts.squares is not counts else total
    rows = min(rows, model.source.given.rows or rows)
    surprise = after * log(after / chance) + (1 - after) * log((1 - after) / (1 - chance) or 1)
    # One of the many possible orders would fit few rows by luck.
    if not rows * surprise > lgamma(table.size + 1) - lgamma(table.size - len(cells) + 1) + log(
        300
    ):
        return None
    values = model.classes.values
    mapping = {values[old]: values[new] for old, new in sorted(zip(predicted, actual, strict=True))}
    shown = ", ".join(f"{quoted(old)}: {quoted(new)}" for old, new in list(mapping.items())[:12])
    fix = (
        "Pass score_labels with each column’s class"
        if scoring and scoring.columns
        else "Recode y_pred"
    )
    unlabelled = ' If -1 means "no label", pass ignore_label=-1.' * (-1 in model.classes)
    return (
        f"The two sides may number the classes differently: accuracy is {before:.2f}, and would be "
        f"{after:.2f} with predictions read as {{{shown}{', …' * (len(mapping) > 12)}}}. "
        f"{fix}.{unlabelled}"
    )


def void_pixels(model: Evaluation) -> str | None:
    code = model.classes.codes.get(255)
    if code is None or len(model.classes) <= 2 or 254 in model.classes:
        return None
    advice = "255 is never predicted. If it marks pixels with no truth, pass ignore_label=255."
    return advice if _only_actual(model)[code] else None


def rarely_right_class(model: Evaluation) -> str | None:
    counts = model.counts
    mixed = counts.total(~counts.is_correct & counts.has_truth & ~counts.is_abstained)[0]
    if mixed < 10 or counts.correct[0] * 20 > mixed:
        return None
    return (
        f"Of the {model.unit.many} that lie on a truth, almost none has its class. The two sides "
        "may name or number the classes differently, as when one counts the background as 0."
    )


def rarely_matched(model: Evaluation) -> str | None:
    counts = model.counts
    matched = counts.total(counts.has_truth & ~counts.is_abstained)[0]
    fewer = min(counts.support.sum(), counts.flagged.sum())
    if fewer < 30 or matched * 20 > fewer:
        return None
    places = (
        "their boxes in the same format and the same pixels, as of the image before resizing"
        if model.unit == BOXES
        else "count places alike, in tokens or in characters"
    )
    return (
        f"Almost none of the predicted {model.unit.many} lies on a truth. Check that both sides "
        f"have the {model.unit.holder}s in the same order, and {places}."
    )


CHECKS: list[Callable[[Evaluation], str | None]] = [
    swapped_arguments,
    stray_answers,
    no_shared_class,
    never_true,
    similar_names,
    out_of_range,
    renumbered,
]


def name_notices(labels: tuple[Any, ...]) -> tuple[str, ...]:
    found = [check(labels) for check in NAME_CHECKS] if isinstance(labels[0], str) else []
    return tuple(filter(None, found))


def notices_for(model: Evaluation) -> tuple[str, ...]:
    checks = CHECKS + (SCORE_CHECKS if model.source.scoring else [])
    checks += [void_pixels] * (model.unit == PIXELS)
    checks = [rarely_right_class, rarely_matched] if model.unit.has_background else checks
    found = filter(None, (check(model) for check in checks if not model.source.is_multilabel))
    return (*model.source.given.notices, *name_notices(model.classes.values), *found)
