"""The classes that the truth, the predictions, the score columns and the options add up to."""

from collections.abc import Iterator, KeysView, ValuesView
from dataclasses import dataclass
from itertools import compress
from typing import Any

from .._core.messages import listed, quoted
from .classes import Classes, arrange, check_one_type, label_list, read_display_labels
from .codes import Factor, plain_label
from .score_columns import (
    KnownClasses,
    ScoreColumns,
    check_lone_name,
    completed_pair,
    lone_column,
    match_columns,
)
from .special_labels import check_has_labels, check_one_encoding, ignored_labels

# Half-star ratings are labels. More different fractions than this are measurements.
_MOST_FRACTIONAL_CLASSES = 20


@dataclass(frozen=True)
class ClassOptions:
    labels: Any = None
    display_labels: Any = None
    score_labels: Any = None
    pos_label: Any = None
    ignore_label: Any = None
    from_logits: bool = False
    weight_kind: str | None = None
    # Classes that exist though the rows may lack them. Unlike `labels`, they give no order.
    known: tuple[Any, ...] = ()
    # The keywords that only masks, spans or boxes take.
    structure: tuple[tuple[str, Any], ...] = ()

    def __post_init__(self) -> None:
        # These are read more than once, and pickled with the model.
        for name in ("labels", "display_labels", "score_labels"):
            if isinstance(given := getattr(self, name), Iterator | KeysView | ValuesView):
                object.__setattr__(self, name, list(given))

    def listed(self, argument: str) -> list[Any]:
        given = getattr(self, argument)
        return [] if given is None else label_list(given, argument)

    def ignored(self, actual: Factor) -> list[Any]:
        named = [*self.listed("labels"), *self.listed("score_labels")]
        return ignored_labels(actual, self.ignore_label, named)


@dataclass(frozen=True)
class Given:
    """What reading saw that the counts no longer show. The notices look at it."""

    # The names of the columns passed as y_true, and as y_pred or y_score.
    names: tuple[Any, Any] = (None, None)
    # Predictions that abstain because `labels` does not name them.
    stray_answers: tuple[Any, ...] = ()
    # Whether anything but the rows themselves said which classes there are.
    lists_classes: bool = False
    rows: int = 0
    # What the reader of a special shape has to say, such as a column that it dropped.
    notices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Problem:
    classes: Classes
    # The class of each score column. There are none for a confidence in the predicted label.
    columns: list[int]
    lone_negative: int | None
    given: Given


def read_problem(
    actual: Factor, predicted: Factor | None, scores: ScoreColumns | None, options: ClassOptions
) -> Problem:
    labels = None if options.labels is None else options.listed("labels")
    if labels and plain_label(options.ignore_label) in labels:
        raise ValueError(f"{quoted(options.ignore_label)} is both in labels and ignore_label.")
    answers = predicted.values if predicted else []
    _check_fractions(actual, predicted, labels or [])
    check_one_type({"y_true": actual.values, "y_pred": answers})
    _check_labels_match(labels, [*actual.values, *answers])
    seen = _held(actual)
    named = [*(labels or []), *options.known]
    if not actual.declared:
        headers = [*options.listed("score_labels"), *((scores and scores.names) or [])]
        check_has_labels(seen, [*named, *answers, *headers])
        check_one_encoding(seen, answers, named)

    found, strays = [*actual.values, *answers], []
    if predicted and labels and set(seen) <= (allowed := set(labels)):
        strays = [value for value in _held(predicted) if value not in allowed]
        found = []
    values = list(dict.fromkeys([*found, *named]))
    factors = [actual, predicted] if predicted else [actual]
    own_order = next((factor.values for factor in factors if factor.ordered and found), [])

    scored: list[Any] = []
    negative = None
    if scores is not None and predicted is None:
        known = KnownClasses(seen, values, [own_order, labels or []])
        scored, negative = _scored_classes(scores, known, options)
        values += scored if negative is None else [*scored, negative]
    else:
        _check_only_confidence(scores, options)
        if len(values) == 1:
            values += completed_pair(values) or []

    values = arrange(values, own_order)
    display = read_display_labels(options.display_labels, values, labels)
    if len(display) > len(values):
        values = arrange([*values, *display], own_order)
    scale = next(
        (order for order in (labels, own_order) if order and len(order) == len(values)), None
    )
    classes = Classes(tuple(scale or values), display, ordered=bool(scale))
    lists_classes = bool(named or display) or any(factor.declared for factor in factors)
    return Problem(
        classes,
        [classes.codes[value] for value in scored],
        None if negative is None else classes.codes[negative],
        Given(stray_answers=tuple(strays), lists_classes=lists_classes),
    )


def _held(factor: Factor) -> list[Any]:
    """The values that some row holds."""
    if not factor.declared:
        return factor.values
    return list(compress(factor.values, factor.seen()))


def _scored_classes(
    scores: ScoreColumns, known: KnownClasses, options: ClassOptions
) -> tuple[list[Any], Any]:
    """The class of each column, and the class below the threshold of a lone one."""
    if scores.width == 1:
        positive, negative = lone_column(known, _lone_owner(options))
        check_lone_name(scores.names, positive, negative)
        return [positive], negative
    scored = match_columns(scores, known, options.score_labels)
    check_one_type({"y_true": known.seen, "y_score's columns": scored})
    return scored, None


def _check_only_confidence(scores: ScoreColumns | None, options: ClassOptions) -> None:
    if scores is not None and scores.width > 1:
        raise ValueError(
            f"Both y_pred and y_score were given, and y_score has {scores.width} columns. Pass "
            "y_score alone, or with y_pred just one column: the confidence in each prediction."
        )
    if options.score_labels is not None:
        raise ValueError("score_labels names the class of each score column, but there are none.")
    if options.from_logits and scores is None:
        raise ValueError("from_logits is for y_score, but there is no y_score.")


def _lone_owner(options: ClassOptions) -> Any:
    """The class that the caller says a single score column is for, if they say."""
    owner = options.pos_label
    if options.score_labels is None:
        return owner
    named = options.listed("score_labels")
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


def _check_fractions(actual: Factor, predicted: Factor | None, labels: list[Any]) -> None:
    def fractions(factor: Factor | None) -> set[float]:
        values = [] if factor is None or factor.declared else factor.values
        return {value for value in values if isinstance(value, float)} - set(labels)

    in_actual, in_predicted = fractions(actual), fractions(predicted)
    if infinite := [value for value in in_actual | in_predicted if abs(value) == float("inf")]:
        raise ValueError(f"The labels hold {infinite[0]}, which is no class. For none, pass None.")
    if in_actual & in_predicted and len(in_actual | in_predicted) <= _MOST_FRACTIONAL_CLASSES:
        return
    if stray := in_predicted - set(actual.values):
        raise ValueError(
            f"y_pred holds fractions such as {min(stray)}, which look like scores. "
            "Pass them as y_score."
        )
    if in_actual:
        raise ValueError(
            f"y_true holds fractions such as {min(in_actual)}, which look like scores. The true "
            "labels come first. If these are classes, list them in labels."
        )
