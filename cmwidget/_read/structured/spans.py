"""The arguments of `from_spans`: tags or spans for each sentence, and its tokens."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np

from ..._core.chunks import Array
from ..._core.messages import quoted
from ..arrays import as_array, as_numbers
from ..factorize import factorize
from .holders import check_count
from .marks import Labelled
from .tags import read_tags, spans_of_tags

_LABEL_KEYS = ("label", "entity_group", "type")


@dataclass(frozen=True, eq=False)
class GivenSpans:
    count: int
    truths: Labelled
    found: Labelled
    # For each sentence: a tuple of its tokens, or its text where spans count characters.
    tokens: Array | None


def read_spans(
    y_true: Any, y_pred: Any, tokens: Any, tag_names: Any, ignore_label: Any
) -> GivenSpans:
    truth, predicted = _sentences(y_true, "y_true"), _sentences(y_pred, "y_pred")
    count = len(truth)
    check_count("y_pred", len(predicted), count, "sentence")
    forms = [_holds_spans(each) for each in (truth, predicted)]
    texts = None if tokens is None else _texts(tokens, count)
    if True not in forms:
        tags = read_tags(truth, "y_true")
        truths, found, counts = spans_of_tags(
            tags, read_tags(predicted, "y_pred"), tag_names, ignore_label
        )
        if texts is not None:
            truths, found = _on_tokens(texts, tags.lengths, counts, truths, found)
        return GivenSpans(count, truths, found, texts)
    if False in forms:
        tagged, other = ("y_true", "y_pred") if forms[1] else ("y_pred", "y_true")
        raise TypeError(
            f"{tagged} holds tags but {other} holds spans, whose places may count characters or "
            "other tokens. Pass both as tags, or both as (start, end, label)."
        )
    truths, found = _listed(truth, "y_true", texts), _listed(predicted, "y_pred", texts)
    return GivenSpans(
        count, replace(truths, marks=replace(truths.marks, scores=None)), found, texts
    )


def _sentences(given: Any, name: str) -> Any:
    """A padded array, or a list with a list or an array for each sentence."""
    if (
        isinstance(given, str | Mapping)
        or not isinstance(given, Iterable)
        or hasattr(given, "columns")
    ):
        raise TypeError(
            f"{name} needs a list of tags or spans for each sentence, but it is "
            f"{type(given).__name__}. From a table of tokens, pass "
            "frame.groupby('sentence')['tag'].agg(list)."
        )
    sentences: Any = given if isinstance(given, list) else as_array(given, name)
    if getattr(sentences, "ndim", 1) > 1:
        return sentences
    first: Any = next(iter(sentences), [])
    if (
        _is_span(first)
        or isinstance(first, str)
        or not isinstance(first, Iterable)
        or not getattr(first, "ndim", 1)
    ):
        return [
            sentences if isinstance(first, str | tuple | Mapping) else as_array(sentences, name)
        ]
    if set(map(type, sentences)) <= {list, tuple, np.ndarray}:
        return list(sentences)
    for place, each in enumerate(sentences):
        if isinstance(each, str) or not isinstance(each, Iterable):
            raise TypeError(
                f"Sentence {place:,} of {name} is {quoted(each)}. Pass a list, if an empty one."
            )
    return [as_array(each, name) if hasattr(each, "shape") else list(each) for each in sentences]


def _is_span(item: Any) -> bool:
    if isinstance(item, Mapping) or hasattr(item, "label_"):
        return True
    is_triple = isinstance(item, tuple | list) and len(item) in (3, 4)
    if not is_triple or not all(isinstance(each, Integral) for each in item[:2]):
        return False
    return isinstance(item[2], str)


def _holds_spans(sentences: Any) -> bool | None:
    """None where every sentence is empty."""
    first = next((each[0] for each in sentences if len(each)), None)
    if first is None:
        return False if any(map(len, sentences)) else None
    is_listed = isinstance(first, tuple | list) and len(first) in (3, 4)
    # Scores for three or four tags hold no whole number.
    return _is_span(first) or (is_listed and any(isinstance(each, Integral) for each in first))


def _as_tuple(span: Any) -> tuple[Any, ...]:
    if isinstance(span, Mapping):
        label = next((span[key] for key in _LABEL_KEYS if key in span), None)
        return span.get("start"), span.get("end"), label, span.get("score")
    if hasattr(span, "label_"):
        return span.start, span.end, span.label_, None
    return (*span, None, None, None)[:4] if isinstance(span, Iterable) else (None,) * 4


def _listed(sentences: Any, name: str, texts: Array | None) -> Labelled:
    given = [span for each in sentences for span in each]
    holder = np.repeat(np.arange(len(sentences)), list(map(len, sentences)))

    def check(is_wrong: Any, advice: str) -> None:
        if np.any(is_wrong):
            at = int(np.argmax(is_wrong))
            raise ValueError(f"{name} has {quoted(given[at])} in sentence {holder[at]:,}. {advice}")

    starts, ends, labels, scores = list(zip(*map(_as_tuple, given), strict=True)) or [()] * 4
    check(
        [isinstance(span, Mapping) and "entity" in span for span in given[:1]],
        'That is one token’s tag. Run the pipeline with aggregation_strategy="first".',
    )
    shape = "A span is (start, end, label), with whole numbers for the first two."
    for side in (starts, ends):
        if not set(map(type, side)) <= {int}:
            check([not isinstance(each, Integral) for each in side], shape)
    check([each is None or each != each for each in labels], shape)
    extent = np.column_stack([np.array(starts, np.int64), np.array(ends, np.int64)])
    check(
        (extent[:, 0] < 0) | (extent[:, 1] <= extent[:, 0]),
        "A span ends after it starts: as in a slice, end is one past its last place.",
    )
    if texts is not None:
        check(
            extent[:, 1] > np.array(list(map(len, texts)))[holder],
            "That is past the end of its tokens. If spans count characters, pass each sentence’s "
            "text as tokens.",
        )
    numbers = None
    if any(each is not None for each in scores):
        numbers = as_numbers(list(scores), f"The scores in {name}")
        check(~np.isfinite(numbers), "Other spans have a score, so it needs a finite one too.")
    return Labelled.of(holder, factorize(list(labels), name), extent, numbers)


def _texts(tokens: Any, count: int) -> Array:
    sentences = list(as_array(tokens, "tokens"))
    if count == 1 and len(sentences) > 1 and isinstance(sentences[0], str):
        sentences = [sentences]
    check_count("tokens", len(sentences), count, "sentence")
    copies = (each if isinstance(each, str) else tuple(each) for each in sentences)
    return np.fromiter(copies, object, count)


def _on_tokens(texts: Array, lengths: Array, counts: Array, *sides: Labelled) -> list[Labelled]:
    """The spans by their places among tokens, which may have the padding or lack it."""
    texts[:] = np.fromiter(
        (tuple(each.split()) if isinstance(each, str) else each for each in texts), object
    )
    given, starts = np.array(list(map(len, texts))), lengths.cumsum() - lengths
    before = np.append(0, counts.cumsum())
    counted = before[starts + lengths] - before[starts]
    reaches_all = before[starts + np.minimum(given, lengths)] - before[starts] == counted
    if (wrong := np.flatnonzero((given != counted) & ~(reaches_all & (given <= lengths)))).size:
        at = wrong[0]
        raise ValueError(
            f"Sentence {at:,} has {counted[at]:,} tags but {given[at]:,} tokens. Pass a token for "
            "each tag."
        )

    def moved(side: Labelled) -> Labelled:
        holder, extent = side.marks.holder, side.marks.extent
        first = starts[holder, None]
        extent = np.where(
            (given == counted)[holder, None], before[first + extent] - before[first], extent
        )
        return replace(side, marks=replace(side.marks, extent=extent))

    return list(map(moved, sides))
