"""A tagger's entities."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NoReturn, Self

import numpy as np
import pandas as pd

from ..._core.chunks import Array
from ..._core.units import ENTITIES
from ..._count.overlaps import Overlaps, span_overlaps
from ..source import Details, Passage
from .matches import Matches, extents

# How much of a long sentence shows on each side of the spans.
_CHARACTERS_AROUND, _TOKENS_AROUND = 60, 10
_SUBWORD = "##"


@dataclass(eq=False, kw_only=True)
class Spans(Matches):
    # For each sentence: its tokens, or its text where spans count characters.
    tokens: Array | None

    unit = ENTITIES
    kind_names = ("wrong type", "wrong boundary", "false find")

    def overlaps(self, is_near: bool) -> Overlaps:
        return span_overlaps(self.truths, self.found, 0 if is_near else self.least)

    def read_images(self, images: Any) -> NoReturn:
        raise ValueError("Sentences have no images. To see the text, pass tokens to from_spans.")

    def _carrying(self, old: Self) -> dict[str, Any]:
        return {"tokens": old.tokens} if self.tokens is None else {}

    def _of_holders(self, places: Array) -> dict[str, Any]:
        tokens = None if self.tokens is None else self.tokens[places]
        return super()._of_holders(places) | {"tokens": tokens}

    def _followed_by(self, other: Self) -> dict[str, Any]:
        if self.tokens is None or other.tokens is None:
            return super()._followed_by(other) | {"tokens": None}
        return super()._followed_by(other) | {"tokens": np.append(self.tokens, other.tokens)}

    def _details(self, holder: Array, truth: Array, found: Array, iou: Array) -> Details:
        sides = {"actual": extents(self.truths, truth), "predicted": extents(self.found, found)}
        columns: dict[str, Any] = {f"{side}_span": spans for side, spans in sides.items()}
        if self.tokens is None:
            return Details(pd.DataFrame(columns, dtype=object))
        sentences = self.tokens[holder]
        for side, spans in sides.items():
            columns[f"{side}_text"] = [
                span and _text(sentence, *_whole_words(sentence, span)).strip()
                for sentence, span in zip(sentences, spans, strict=True)
            ]

        def passage(row: int) -> Passage:
            return _passage(sentences[row], sides["actual"][row], sides["predicted"][row])

        return Details(pd.DataFrame(columns, dtype=object), passage=passage)


def _text(sentence: Any, start: int, end: int) -> str:
    """Of tokens, it starts with the space that comes before the first."""
    if isinstance(sentence, str):
        return sentence[start:end]
    words = map(str, sentence[start:end])
    return "".join(word[2:] if word.startswith(_SUBWORD) else f" {word}" for word in words)


def _whole_words(sentence: Any, span: tuple[int, ...]) -> tuple[int, int]:
    """Only a word's first piece has a tag, which stands for the others."""
    start, end = span
    while end < len(sentence) and str(sentence[end]).startswith(_SUBWORD):
        end += 1
    return start, end


def _passage(sentence: Any, *given: tuple[int, ...] | None) -> Passage:
    spans = [(0, 0) if span is None else _whole_words(sentence, span) for span in given]
    edges = sorted({edge for span in spans if span[1] for edge in span})
    around = _CHARACTERS_AROUND if isinstance(sentence, str) else _TOKENS_AROUND
    first, last = max(edges[0] - around, 0), min(edges[-1] + around, len(sentence))
    pieces: Passage = [("…" * (first > 0), False, False)]
    for start, end in pairwise([first, *edges, last]):
        text = _text(sentence, start, end)
        in_actual, in_predicted = (low <= start < high for low, high in spans)
        # The space before a span's first token is not part of it.
        if not isinstance(sentence, str) and text.startswith(" "):
            pieces.append((" ", pieces[-1][1] and in_actual, pieces[-1][2] and in_predicted))
            text = text[1:]
        pieces.append((text, in_actual, in_predicted))
    pieces.append(("…" * (last < len(sentence)), False, False))
    return [piece for piece in pieces if piece[0]]
