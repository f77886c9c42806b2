"""Counted masks as a source, once their classes are known."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..._core.chunks import Array
from ..._core.messages import listed
from ..._count.pixels import PixelCounts
from ..._read.codes import plain_label
from ..._read.predictions import Predictions, read_predictions
from ..._read.problem import ClassOptions
from ..._read.special_labels import PADDING
from .mask_counting import MaskCounter
from .masks import Masks, Tallies
from .scored_masks import ScoredMasks


def masks_of(counter: MaskCounter, holders: Predictions, given: ClassOptions) -> Masks:
    actual, predicted, pixels = PixelCounts(*map(np.concatenate, zip(*counter.counts, strict=True)))
    lengths = np.array([len(each.pixels) for each in counter.counts])
    holder = np.repeat(np.arange(len(lengths)), lengths)
    place = np.arange(len(holder)) - (lengths.cumsum() - lengths)[holder]
    rows = _tallies_as_rows(counter, actual, predicted, given)
    kept = rows.caller_positions(np.arange(len(rows)))
    left_outs = np.bincount(np.delete(holder, kept), np.delete(pixels, kept), len(lengths))
    outcomes: Any = predicted[kept] if rows.scores else rows.predicted
    fields: dict[str, Any] = {
        "classes": rows.classes,
        "holders": holders,
        "left_outs": left_outs,
        # A few images lack many of the classes that a model knows, which is no sign of a mistake.
        "given": replace(rows.given, lists_classes=True),
        "tallies": Tallies(holder[kept], rows.actual, outcomes, pixels[kept], place[kept]),
        "sketches": counter.sketches and np.fromiter(counter.sketches, object),
    }
    if rows.scores is None:
        return Masks(**fields)
    transform: Any = (
        "from_logits" if given.from_logits else "difference" if counter.are_differences else None
    )
    scoring = replace(rows.scores.scoring, transform=transform)
    return ScoredMasks(
        **fields, scoring=scoring, stops=counter.stops, opens_at=counter.opening(outcomes)
    )


def _tallies_as_rows(
    counter: MaskCounter, actual: Array, predicted: Array, given: ClassOptions
) -> Predictions:
    """Tallies are read as rows are, for their classes and for what is left out."""
    options = replace(given, from_logits=False, weight_kind=None)
    if counter.channel_labels:
        known = [each for each in counter.channel_labels if each != given.ignore_label]
        options = replace(options, score_labels=None, known=(*given.known, *known))
    if not counter.has_scores:
        return read_predictions(actual, predicted, None, None, None, options)
    held = [
        each
        for each in map(plain_label, np.unique(actual[~np.isnan(actual)]))
        if each not in (given.ignore_label, PADDING)
    ]
    if len({*held, *counter.channel_labels}) > 2:
        channels = f" of {listed(counter.channel_labels)}" * bool(counter.channel_labels)
        raise ValueError(
            f"The scores are for two classes{channels}, but y_true holds {listed(held)}. If one "
            "marks pixels to leave out, pass it as ignore_label. Else pass a channel for each "
            "class, and its number in score_labels."
        )
    if counter.channel_labels:
        options = replace(options, pos_label=counter.positive)
    elif given.pos_label is None and given.score_labels is None and 0 in held and max(held) > 0:
        # In a mask, 0 is what lies around the thing, whether that is 1 or 255.
        options = replace(options, pos_label=max(held))
    return read_predictions(actual, None, predicted, None, None, options)
