"""The classes that the truth, the predictions, the score columns and the options add up to."""

from collections.abc import Iterator, KeysView, ValuesView
from dataclasses import dataclass
from typing import Any

from .classes import (
    Classes,
    arrange,
    check_one_type,
    label_list,
    read_display_labels,
    spelling_notices,
)
from .factor import Factor, plain_label
from .messages import listed, quoted
from .score_columns import (
    KnownClasses,
    ScoreColumns,
    check_lone_name,
    completed_pair,
    lone_column,
    match_columns,
)

# Half-star ratings are labels. More different fractions than this are measurements.
_MOST_FRACTIONAL_CLASSES = 20


@dataclass(frozen=True)
class ClassOptions:
    labels: Any = None
    display_labels: Any = None
    score_labels: Any = None
    pos_label: Any = None
    ignore_label: Any = None

    def __post_init__(self) -> None:
        # These are read more than once, and pickled with the model.
        for name in ("labels", "display_labels", "score_labels"):
            if isinstance(given := getattr(self, name), Iterator | KeysView | ValuesView):
                object.__setattr__(self, name, list(given))


@dataclass(frozen=True)
class Problem:
    classes: Classes
    columns: list[int]
    lone_negative: int | None
    notices: list[str]


def read_problem(
    truth: Factor, guess: Factor | None, scores: ScoreColumns | None, options: ClassOptions
) -> Problem:
    labels = None if options.labels is None else label_list(options.labels, "labels")
    if labels and plain_label(options.ignore_label) in labels:
        raise ValueError(f"{quoted(options.ignore_label)} is both in labels and ignore_label.")
    factors = [truth, guess] if guess else [truth]
    guessed = guess.values if guess else []
    _check_fractions(truth, guess, labels or [])
    check_one_type({"y_true": truth.values, "y_pred": guessed})
    found = [*truth.values, *guessed]
    _check_labels_match(labels, found)
    values = list(dict.fromkeys([*found, *(labels or [])]))
    own_order = next((factor.values for factor in factors if factor.ordered), [])

    scored: list[Any] = []
    negative = None
    notices = []
    if scores is None:
        if options.score_labels is not None:
            raise ValueError("score_labels names the columns of y_score, but there is no y_score.")
        if len(values) == 1:
            values += completed_pair(values) or []
        if guessed and not set(guessed) & set(truth.values):
            notices.append(
                f"y_true and y_pred share no class: {listed(truth.values)} against "
                f"{listed(guessed)}. Every row counts as wrong."
            )
    else:
        seen = truth.keeping(truth.seen()).values if truth.declared else truth.values
        known = KnownClasses(seen, values, [own_order, labels or []])
        if scores.width == 1:
            positive, negative = lone_column(known, _lone_owner(options))
            check_lone_name(scores.names, positive, negative)
            scored = [positive]
            values += [positive, negative]
        else:
            scored = match_columns(scores, known, options.score_labels)
            values += scored
            check_one_type({"y_true": seen, "y_score's columns": scored})
            if unscored := sorted(set(seen) - set(scored), key=str):
                notices.append(f"No score column is for {listed(unscored)}: it is never predicted.")

    values = arrange(values, own_order)
    display = read_display_labels(options.display_labels, values, labels)
    if len(display) > len(values):
        values = arrange([*values, *display], own_order)
    classes = Classes(tuple(values), display, ordered=bool(own_order))
    return Problem(
        classes,
        [classes.codes[value] for value in scored],
        None if negative is None else classes.codes[negative],
        notices + spelling_notices(values),
    )


def _lone_owner(options: ClassOptions) -> Any:
    """The class that the caller says a single score column is for, if they say."""
    owner = options.pos_label
    if options.score_labels is None:
        return owner
    named = label_list(options.score_labels, "score_labels")
    if len(named) != 1 or (owner is not None and named[0] != plain_label(owner)):
        raise ValueError(
            f"y_score has one column, which belongs to pos_label, but score_labels is "
            f"{listed(named)}. Pass pos_label alone."
        )
    return named[0]


def _check_labels_match(labels: list[Any] | None, found: list[Any]) -> None:
    if labels is None:
        return
    if not set(labels) & set(found):
        raise ValueError(
            f"labels {listed(labels)} matches none of the classes {listed(dict.fromkeys(found))}. "
            "labels orders the classes; to give them names, pass display_labels."
        )
    check_one_type({"y_true": found, "labels": labels})


def _check_fractions(truth: Factor, guess: Factor | None, labels: list[Any]) -> None:
    def fractions(factor: Factor | None) -> set[float]:
        values = [] if factor is None or factor.declared else factor.values
        return {value for value in values if isinstance(value, float)} - set(labels)

    in_truth, in_guess = fractions(truth), fractions(guess)
    if infinite := [value for value in in_truth | in_guess if abs(value) == float("inf")]:
        raise ValueError(f"The labels hold {infinite[0]}, which is no class. For none, pass None.")
    if in_truth & in_guess and len(in_truth | in_guess) <= _MOST_FRACTIONAL_CLASSES:
        return
    if stray := in_guess - set(truth.values):
        raise ValueError(
            f"y_pred holds fractions such as {min(stray)}, which look like scores. "
            "Pass them as y_score."
        )
    if in_truth:
        raise ValueError(
            f"y_true holds fractions such as {min(in_truth)}, which look like scores. The true "
            "labels come first. If these are classes, list them in labels."
        )
