"""A tag for each token, read into spans as conlleval reads them."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from ..._core.chunks import Array, code_dtype
from ..._core.messages import listed, quoted
from ..arrays import as_array
from ..codes import Factor, plain_label
from ..special_labels import PADDING
from .marks import Labelled

_OUTSIDE, _BEGIN, _INSIDE, _END, _SINGLE, _UNKNOWN = range(6)
_ROLES = {"B": _BEGIN, "I": _INSIDE, "M": _INSIDE, "E": _END, "L": _END, "S": _SINGLE, "U": _SINGLE}
_TAG = re.compile(r"([BIMELSU])(?:[-_](.+))?", re.DOTALL)
_UNTYPED = "entity"


@dataclass(frozen=True, eq=False)
class Tags:
    """All sentences' tags, one after another. `values[codes[token]]` is None for a missing one."""

    name: str
    lengths: Array
    codes: Array
    values: list[Any]


def read_tags(sentences: Any, name: str) -> Tags:
    """`sentences` is a list or a padded array. Scores for each tag stand for their highest."""
    first: Any = next((each for each in sentences if len(each)), [None])
    if isinstance(sentences, np.ndarray):
        flat = (sentences.argmax(axis=2) if sentences.ndim == 3 else sentences).ravel()
        lengths = np.full(len(sentences), sentences.shape[1])
    else:
        if np.ndim(first[0]):
            sentences = [np.argmax(each, axis=1) if len(each) else [] for each in sentences]
        lengths = np.fromiter(map(len, sentences), np.intp, len(sentences))
        if not isinstance(first, np.ndarray):
            return Tags(name, lengths, *_coded_one_by_one(sentences))
        flat = np.concatenate([each for each in sentences if len(each)])
    codes, values = pd.factorize(flat)
    return Tags(name, lengths, codes, [*map(plain_label, values), None])


def _coded_one_by_one(sentences: Any) -> tuple[Array, list[Any]]:
    """Text in lists knows its own hash, so a dict is quicker here than any array."""
    codes: dict[Any, str] = defaultdict(lambda: chr(len(codes)))
    letters = "".join(map(codes.__getitem__, chain.from_iterable(sentences)))
    values = [None if pd.isna(value) is True else plain_label(value) for value in codes]
    return np.frombuffer(letters.encode("utf-32-le", "surrogatepass"), "<i4"), values


def spans_of_tags(
    truth: Tags, predicted: Tags, tag_names: Any, ignore_label: Any
) -> tuple[Labelled, Labelled, Array]:
    """The spans of both, by their tokens' places, and which tokens count: all but the padding."""
    if (unequal := np.flatnonzero(truth.lengths != predicted.lengths)).size:
        at = unequal[0]
        raise ValueError(
            f"Sentence {at:,} has {truth.lengths[at]:,} tags in y_true but "
            f"{predicted.lengths[at]:,} in y_pred. Pass a tag for each token on both sides; if one "
            "is by subword, keep only each word’s first."
        )
    padding = (None, PADDING, plain_label(ignore_label))
    names = _names_by_id(tag_names)
    if names.get(padding[-1], padding[-1]) == "O":
        raise ValueError(
            f"ignore_label is {quoted(ignore_label)}, the tag of tokens outside any entity. Those "
            "are never counted, and skipping them would hide the false finds. Leave it out."
        )
    counts = np.array([value not in padding for value in truth.values], bool).take(truth.codes)
    tokens = np.flatnonzero(counts)
    sentence = np.repeat(np.arange(len(truth.lengths), dtype=np.int32), truth.lengths)[counts]
    return (
        _spans(truth, tokens, sentence, names),
        _spans(predicted, tokens, sentence, names),
        counts,
    )


def _names_by_id(tag_names: Any) -> dict[Any, Any]:
    if tag_names is None:
        return {}
    if not isinstance(tag_names, Mapping):
        return dict(enumerate(as_array(tag_names, "tag_names").tolist()))
    if all(isinstance(each, int | np.integer) for each in tag_names.values()):
        return {int(code): name for name, code in tag_names.items()}
    # The keys of a configuration that was saved as JSON are text.
    return {int(key) if str(key).isdigit() else key: name for key, name in tag_names.items()}


def _spans(tags: Tags, tokens: Array, sentence: Array, names: dict[Any, Any]) -> Labelled:
    """Among the `tokens` that count, each of which is in its `sentence`."""
    codes = tags.codes if len(tokens) == len(tags.codes) else tags.codes.take(tokens)
    starts = tags.lengths.cumsum() - tags.lengths
    texts = [names.get(value, value) for value in tags.values]
    parsed = [_TAG.fullmatch(text) if isinstance(text, str) else None for text in texts]
    roles = [
        _ROLES[tag[1]] if tag else _OUTSIDE if text == "O" else _UNKNOWN
        for tag, text in zip(parsed, texts, strict=True)
    ]
    role = np.array(roles, np.uint8).take(codes)
    if role.max(initial=0) == _UNKNOWN:
        at = role.argmax()
        where = f"in sentence {sentence[at]:,}, at token {tokens[at] - starts[sentence[at]]:,}"
        raise ValueError(_unknown_tag(tags.name, texts[codes[at]], where, names))
    types = [(tag[2] or _UNTYPED) if tag else None for tag in parsed]
    type_codes, values = pd.factorize(np.array(types, object))
    kind = type_codes.astype(code_dtype(len(types))).take(codes)

    # Whether each token goes on with the span of the one before. One more follows the last.
    goes_on = np.zeros(len(codes) + 1, bool)
    goes_on[1:-1] = (
        ((role[1:] == _INSIDE) | (role[1:] == _END))
        & ((role[:-1] == _BEGIN) | (role[:-1] == _INSIDE))
        & (kind[1:] == kind[:-1])
        & (sentence[1:] == sentence[:-1])
    )
    first, last = (
        np.flatnonzero((role != _OUTSIDE) & ~each) for each in (goes_on[:-1], goes_on[1:])
    )
    labels = Factor(kind[first], values.tolist())
    holder = sentence.take(first)
    extent = (np.array([tokens.take(first), tokens.take(last) + 1]) - starts.take(holder)).T
    return Labelled.of(holder, labels.keeping(labels.seen()), extent)


def _unknown_tag(name: str, tag: Any, where: str, names: dict[Any, Any]) -> str:
    if tag is None or tag == PADDING:
        return f"{name} has no tag {where}, where y_true has one. For no entity, pass 'O'."
    if isinstance(tag, str):
        return (
            f"{name} has the unknown tag {quoted(tag)} {where}. A tag is 'O', or one of B, I, E, "
            "S, L and U with a type, as in 'B-PER'. If it is padding, pass it as ignore_label."
        )
    advice = (
        f"tag_names has only {listed(names)}. If it is padding, pass it as ignore_label."
        if names
        else "Pass tag_names with the tag of each id, such as model.config.id2label."
    )
    return f"{name} has the tag id {quoted(tag)} {where}. {advice}"
