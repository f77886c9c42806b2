"""A run from masks, spans or boxes."""

from collections.abc import Iterator
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from .._core.messages import check_keywords, listed
from .._core.progress import reported
from .._core.units import BOXES, ENTITIES, PIXELS, Unit
from .._read.arrays import is_collection
from .._read.codes import plain_label
from .._read.predictions import Predictions
from .._read.problem import Given
from .._read.structured.boxes import read_boxes, read_iou
from .._read.structured.holders import Beside, holders_by_id, holders_in_order
from .._read.structured.marks import Labelled, shared_classes
from .._read.structured.masks import in_batches, mask_pairs
from .._read.structured.spans import read_spans
from .._sources.structured.boxes import Boxes
from .._sources.structured.mask_counting import MaskCounter
from .._sources.structured.mask_opening import masks_of
from .._sources.structured.matches import scoring_of
from .._sources.structured.source import Structured
from .._sources.structured.spans import Spans
from .opening import Arguments, opened
from .run import Run

FOUND_KEYWORDS = (
    "threshold",
    "labels",
    "display_labels",
    "sample_weight",
    "weight_kind",
    "cluster",
    "ignore_label",
    "zero_division",
    "costs",
    "data",
)
MASK_KEYWORDS = (*FOUND_KEYWORDS, "from_logits", "pos_label", "score_labels")


def _beside(given: Arguments) -> Beside:
    return Beside(given.data, given.sample_weight, given.weight_kind, given.cluster)


def _opened(source: Structured, given: Arguments, images: Any, **reading: Any) -> Run:
    """`reading` has the constructor's own keywords that a later batch is read with too."""
    if images is not None:
        source = replace(source, images=source.read_images(images))
    return opened(source, replace(given, structure=tuple(reading.items())))


def from_spans(
    y_true: Any, y_pred: Any, given: Arguments, *, tokens: Any = None, tag_names: Any = None
) -> Run:
    spans = read_spans(y_true, y_pred, tokens, tag_names, given.ignore_label)
    sides = {"y_true": y_true, "y_pred": y_pred, "tokens": tokens} if spans.count > 1 else {}
    holders = holders_in_order("sentence", spans.count, sides, _beside(given))
    fields = _matched(spans.truths, spans.found, holders, given, {})
    return _opened(Spans(**fields, least=1, tokens=spans.tokens), given, None, tag_names=tag_names)


def from_boxes(
    y_true: Any,
    y_pred: Any,
    given: Arguments,
    *,
    iou: Any = 0.5,
    box_format: Any = "xyxy",
    images: Any = None,
) -> Run:
    least, boxes = read_iou(iou), read_boxes(y_true, y_pred, box_format, given.data)
    if boxes.ids is None:
        holders = holders_in_order(
            "image", boxes.count, {"y_true": y_true, "y_pred": y_pred}, _beside(given)
        )
    else:
        holders = holders_by_id(boxes.ids, _beside(given))
    fields = _matched(boxes.truths, boxes.found, holders, given, boxes.names)
    source = Boxes(
        **fields,
        least=least,
        given=Given(notices=boxes.notices),
        files=None if boxes.ids is None else boxes.files,
    )
    return _opened(source, given, images, iou=least, box_format=box_format)


def _matched(
    truths: Labelled, found: Labelled, holders: Predictions, given: Arguments, names: dict[Any, str]
) -> dict[str, Any]:
    if is_collection(given.ignore_label):
        raise TypeError(f"ignore_label is one label, not {listed(given.ignore_label)}.")
    ignored = plain_label(given.ignore_label)
    (truths, left_out), (found, more) = truths.without(ignored), found.without(ignored)
    classes = shared_classes(truths, found, given, names)
    return {
        "classes": classes,
        "holders": holders,
        "left_outs": np.bincount(np.append(left_out, more), minlength=len(holders)),
        "truths": truths.among(classes),
        "found": found.among(classes),
        "scoring": scoring_of(found.marks.scores),
    }


def from_masks(
    y_true: Any,
    y_pred: Any,
    given: Arguments,
    *,
    stops: Any = (),
    images: Any = None,
    sketched: bool = False,
) -> Run:
    if (y_pred is None) == (given.y_score is None):
        raise TypeError("Pass the predicted masks once: as y_pred, or scores as y_score.")
    are_scores = y_pred is None
    predicted = given.y_score if are_scores else y_pred
    count, pairs = mask_pairs(y_true, predicted, "y_score" if are_scores else "y_pred")
    sides = {"y_true": y_true, "y_pred": y_pred} if count != 1 else {}
    # A mistake in the other arguments should not wait until every image has been read.
    holders = holders_in_order("image", count, sides, _beside(given)) if count is not None else None
    asked: Any = given.threshold if isinstance(given.threshold, Real | tuple | list) else ()
    stops = tuple(np.append(stops, asked).tolist())
    sketched |= images is not None
    counter = MaskCounter(given, are_scores, stops, sketched)

    def steps() -> Iterator[str]:
        for batch in in_batches(pairs, y_true, predicted):
            counter.add(batch)
            done = len(counter.counts)
            yield f"{done:,} of {count:,} images" if count else f"{done:,} images"

    reported(steps(), "Counting pixels")
    if holders is None:
        holders = holders_in_order("image", len(counter.counts), sides, _beside(given))
    return _opened(
        masks_of(counter, holders, given.reading), given, images, stops=stops, sketched=sketched
    )


# For each unit: its reader, the usual keywords that it takes, and its own one for a new batch.
_READERS: dict[Unit, tuple[Any, tuple[str, ...], str]] = {
    PIXELS: (from_masks, (*MASK_KEYWORDS, "y_score"), "images"),
    ENTITIES: (from_spans, FOUND_KEYWORDS, "tokens"),
    BOXES: (from_boxes, FOUND_KEYWORDS, "images"),
}
_KEPT = ("ignore_label", "from_logits", "score_labels", "labels")


def read_again(old: Run, options: dict[str, Any], y_true: Any, y_pred: Any, y_score: Any) -> Run:
    """A new batch, read as the last one was. `options` are the keywords that came with it."""
    source, (read, usual, own) = old.source, _READERS[old.source.unit]
    given = {
        name: value for name, value in (options | {"y_score": y_score}).items() if value is not None
    }
    check_keywords(given, [*usual, own])
    structure = dict(old.options.structure) | {own: given.pop(own, None)}
    kept = {name: getattr(old.options, name) for name in _KEPT}
    kept |= {"known": source.classes.values, "zero_division": old.choices.zero_division}
    if source.scoring and source.scoring.columns:
        kept["pos_label"] = source.classes.values[source.scoring.columns[0]]
    return read(y_true, y_pred, Arguments(**kept | given), **structure)
