"""Which class each column of scores belongs to. Where there are two readings, it asks."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import numpy as np

from .._core.chunks import Array
from .._core.messages import listed, quoted
from .classes import are_positions, check_one_type, label_list, name_of, sort_key
from .codes import plain_label

_SCORE_WORD = r"(?:p|y|prob[a-z]*|pred[a-z]*|scores?|logits?|conf[a-z]*|class|label|of|is)"
_ASK = "Pass score_labels with the class of each column, such as clf.classes_."


@dataclass(frozen=True)
class KnownClasses:
    """What is known of the classes before the scores are read."""

    seen: list[Any]
    # `seen`, and any that `labels` or a categorical add.
    declared: list[Any]
    # The orders that `labels` and a categorical give.
    orders: list[list[Any]]


@dataclass(frozen=True)
class ScoreColumns:
    width: int
    names: list[Any] | None
    # Some rows of the scores. They are read only where the names leave a doubt.
    sample: Callable[[], Array]


def completed_pair(values: Sequence[Any]) -> list[Any] | None:
    """Both classes of a 0/1, -1/1 or boolean problem, negative first, even if one is absent."""
    if values and all(isinstance(value, bool) for value in values):
        return [False, True]
    return next((pair for pair in ([0, 1], [-1, 1]) if set(values) <= set(pair)), None)


def lone_column(known: KnownClasses, pos_label: Any) -> tuple[Any, Any]:
    """The class that a single column of scores belongs to, and the other class."""
    for values in (known.declared, known.seen):
        pair = completed_pair(values)
        positive = plain_label(pos_label) if pos_label is not None else pair and pair[1]
        if positive is None:
            continue
        for candidates in (values, pair or []):
            others = [value for value in candidates if value != positive]
            if len(others) == 1:
                return positive, others[0]
    seen = listed(sorted(known.seen, key=sort_key))
    if len(known.seen) > 2:
        raise ValueError(
            f"y_score has one column, but y_true has the classes {seen}. Pass a column for each "
            "class, or make the truth binary, as in y_true == label."
        )
    if pos_label is None:
        raise ValueError(
            f"y_score has one column, and it could be the score of either class in {seen}. "
            "Pass pos_label with the class that a high score stands for."
        )
    if len(known.seen) == 2:
        raise ValueError(f"pos_label is {quoted(pos_label)}, but the classes are {seen}.")
    raise ValueError(f"y_true holds only {seen}. Pass labels with both classes.")


def check_lone_name(names: list[Any] | None, positive: Any, negative: Any) -> None:
    """Refuse a column such as p_0 where it would be read as the score of class 1."""
    if not names or are_default_names(names):
        return

    def is_named_for(label: Any) -> bool:
        own = re.escape(name_of(label)) + (r"(?:\.0)?" if isinstance(label, int) else "")
        pattern = rf"[._]?(?:{_SCORE_WORD}[\W_]{{0,2}}){{0,4}}{own}(?:[\W_]{_SCORE_WORD}){{0,2}}\W?"
        return bool(re.fullmatch(pattern, str(names[0]), re.IGNORECASE))

    is_negative = is_named_for(negative) or (negative is False and is_named_for(0))
    # p_-1 also reads as "p_-" and 1, so of two matches the longer label is meant.
    if is_negative and not (is_named_for(positive) and len(str(positive)) >= len(str(negative))):
        raise ValueError(
            f"y_score is named {quoted(names[0])}, but it would be read as the score of "
            f"{quoted(positive)}. Pass pos_label={quoted(negative)}, or else rename the column."
        )


def match_columns(scores: ScoreColumns, known: KnownClasses, score_labels: Any) -> list[Any]:
    """The class of each column."""
    width, names = scores.width, scores.names
    if score_labels is not None:
        return _as_told(label_list(score_labels, "score_labels"), width, known)
    if names is None or are_default_names(names, known.seen):
        by_position = _by_position(width, known)
        texts = list(map(str, names or []))
        if set(known.seen) <= set(texts) and by_position != texts:
            raise ValueError(
                f"The columns of y_score are numbered, and the classes are text such as "
                f"{quoted(known.seen[0])}. They could be {listed(texts, 12)}, or "
                f"{listed(by_position, 12)} as in scikit-learn. {_ASK}"
            )
        return by_position
    if matched := _by_name(names, known):
        _check_extras(scores.sample, names, [label in known.declared for label in matched])
        return matched
    raise ValueError(
        f"The columns of y_score, {listed(names)}, cannot be matched to the classes "
        f"{listed(sorted(known.declared, key=sort_key))}. {_ASK} For a pipeline’s records, pass "
        "score_labels=model.config.label2id."
    )


def _as_told(labels: list[Any], width: int, known: KnownClasses) -> list[Any]:
    if len(labels) != width:
        raise ValueError(f"score_labels has {len(labels)} classes but y_score has {width} columns.")
    check_one_type({"y_true": known.seen, "score_labels": labels})
    if not set(labels) & set(known.seen):
        raise ValueError(
            f"score_labels {listed(labels)} matches none of the classes {listed(known.seen)}."
        )
    return labels


def are_default_names(names: list[Any], classes: Sequence[Any] = ()) -> bool:
    """Whether a library numbered these columns. Text that names the classes is no numbering."""
    if classes and isinstance(classes[0], str) and set(classes) <= set(names):
        return False
    places = range(len(names))
    return [str(name) for name in names] in (
        [str(place) for place in places],
        [f"column_{place}" for place in places],
    )


def _by_position(width: int, known: KnownClasses) -> list[Any]:
    for values in (known.declared, known.seen):
        if len(values) == width:
            _check_one_reading(values, known.orders)
            return sorted(values, key=sort_key)
    if width == 2 and (pair := completed_pair(known.declared)):
        return pair
    if are_positions(known.declared, width):
        return list(range(width))
    raise ValueError(
        f"y_score has {width} unnamed columns, but there are {len(known.declared)} classes: "
        f"{listed(sorted(known.declared, key=sort_key), 12)}. {_ASK}"
    )


def _check_one_reading(values: list[Any], orders: list[list[Any]]) -> None:
    if all(isinstance(value, int) for value in values):
        return
    for order in orders:
        if order != sorted(order, key=sort_key):
            raise ValueError(
                f"The columns of y_score have no names. They could follow {listed(order)}, or "
                f"{listed(sorted(values, key=sort_key))} as in scikit-learn. {_ASK}"
            )


def _by_name(names: list[Any], known: KnownClasses) -> list[Any] | None:
    labels = [plain_label(name) for name in names]
    if set(known.seen) <= set(labels) and len(set(labels)) == len(labels):
        return labels
    texts = [str(name) for name in names]
    prefix, suffix = _shared_start(texts), _shared_start([text[::-1] for text in texts])
    by_text = {name_of(value): value for value in known.declared}
    numeric = all(isinstance(value, int) for value in known.declared)
    if numeric:
        by_text |= {f"{value:{form}}": value for value in known.declared for form in ("d", ".1f")}
    # The shared start may run into the labels themselves, as in prob_cat and prob_cow.
    for start in _cuts(prefix):
        for end in _cuts(suffix):
            stems = [text[start : len(text) - end] for text in texts]
            matched = [by_text.get(stem, _absent_class(stem, numeric)) for stem in stems]
            distinct = set(matched) - {None}
            if len(distinct) == len(matched) and set(known.seen) <= distinct:
                return matched
    return None


def _shared_start(texts: list[str]) -> str:
    letters = zip(min(texts), max(texts), strict=False)
    return "".join(letter for letter, _ in takewhile(lambda pair: pair[0] == pair[1], letters))


def _cuts(shared: str) -> list[int]:
    """Where a shared prefix could end: nowhere, after a separator, or at any other place."""
    after_separator = [place + 1 for place, letter in enumerate(shared) if not letter.isalnum()]
    return list(dict.fromkeys([0, *after_separator, *range(min(len(shared), 40), 0, -1)]))


def _absent_class(stem: str, numeric: bool) -> Any:
    if not numeric:
        return stem or None
    return int(stem) if stem.removeprefix("-").isdecimal() else None


def _check_extras(sample: Callable[[], Array], names: list[Any], is_known: list[bool]) -> None:
    """A column that names no class is an absent class, unless its values say otherwise."""
    if all(is_known):
        return
    values = np.nan_to_num(sample()[:1000].astype(float), posinf=0, neginf=0)
    known, extra = values[:, is_known], values[:, np.logical_not(is_known)]
    complete = np.allclose(known.sum(axis=1), 1, atol=0.02) and np.abs(extra).max() > 0.05
    out_of_scale = known.min() >= 0 and known.max() <= 1.001 and np.abs(extra).max() > 1.001
    if complete or out_of_scale:
        stray = [name for name, matched in zip(names, is_known, strict=True) if not matched]
        raise ValueError(
            f"y_score has the columns {listed(stray)}, which name no class and do not look like "
            f"the other scores. Drop them. If they are classes: {_ASK}"
        )
