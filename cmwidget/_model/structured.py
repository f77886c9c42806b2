"""A run from masks, spans or boxes."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from .._core.chunks import Array
from .._core.messages import check_keywords, listed
from .._core.progress import reported
from .._core.units import Unit
from .._count.pixels import PixelCounts
from .._read.arrays import is_collection
from .._read.codes import plain_label
from .._read.predictions import Predictions, read_predictions
from .._read.problem import Given
from .._read.structured.boxes import read_boxes, read_iou
from .._read.structured.holders import Beside, holders_by_id, holders_in_order
from .._read.structured.marks import Labelled, shared_classes
from .._read.structured.masks import in_batches, mask_pairs
from .._read.structured.spans import read_spans
from .._sources.structured.boxes import Boxes
from .._sources.structured.mask_counting import MaskCounter
from .._sources.structured.masks import Masks, Tallies
from .._sources.structured.matches import scoring_of
from .._sources.structured.scored_masks import ScoredMasks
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
    asked = (
        given.threshold
        if isinstance(given.threshold, int | float | np.number | tuple | list)
        else ()
    )
    sketched |= images is not None
    counter = MaskCounter(given, are_scores, [*stops, *np.ravel(asked)], sketched)

    def steps() -> Iterator[str]:
        for batch in in_batches(pairs, y_true, predicted):
            counter.add(batch)
            done = len(counter.counts)
            yield f"{done:,} of {count:,} images" if count else f"{done:,} images"

    reported(steps(), "Counting pixels")
    if holders is None:
        holders = holders_in_order("image", len(counter.counts), sides, _beside(given))
    return _opened(
        _masks(counter, holders, given), given, images, stops=tuple(stops), sketched=sketched
    )


def _masks(counter: MaskCounter, holders: Predictions, given: Arguments) -> Masks:
    actual, predicted, pixels = PixelCounts(*map(np.concatenate, zip(*counter.counts, strict=True)))
    lengths = np.array([len(each.pixels) for each in counter.counts])
    holder = np.repeat(np.arange(len(lengths)), lengths)
    place = np.arange(len(holder)) - (lengths.cumsum() - lengths)[holder]
    rows = _tallies_as_rows(counter, actual, predicted, given)
    kept = rows.caller_positions(np.arange(len(rows)))
    left_outs = np.bincount(holder, pixels, len(lengths)) - np.bincount(
        holder[kept], pixels[kept], len(lengths)
    )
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
    counter: MaskCounter, actual: Array, predicted: Array, given: Arguments
) -> Predictions:
    """Tallies are read as rows are, for their classes and for what is left out."""
    options = replace(given.reading, from_logits=False, weight_kind=None)
    if counter.channel_labels:
        known = [each for each in counter.channel_labels if each != given.ignore_label]
        options = replace(options, score_labels=None, known=(*given.known, *known))
    if not counter.has_scores:
        return read_predictions(actual, predicted, None, None, None, options)
    held = [
        each
        for each in map(plain_label, np.unique(actual[~np.isnan(actual)]))
        if each not in (given.ignore_label, -100)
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


def read_again(old: Run, options: dict[str, Any], y_true: Any, y_pred: Any, y_score: Any) -> Run:
    """A new batch, read as the last one was. `options` are the keywords that came with it."""
    readers: dict[Unit, Any] = {
        Masks.unit: from_masks,
        Spans.unit: from_spans,
        Boxes.unit: from_boxes,
    }
    source, before = old.source, old.options
    own = {name: options[name] for name in ("images", "tokens") if options.get(name) is not None}
    usual = {name: value for name, value in options.items() if name not in ("images", "tokens")}
    usual |= {"y_score": y_score} if y_score is not None else {}
    known = (
        [*MASK_KEYWORDS, "y_score", "images"] if source.unit == Masks.unit else [*FOUND_KEYWORDS]
    )
    check_keywords(
        [*own, *usual],
        known + {Spans.unit: ["tokens"], Boxes.unit: ["images"]}.get(source.unit, []),
    )
    kept = {
        name: getattr(before, name)
        for name in ("ignore_label", "from_logits", "score_labels", "labels")
    }
    kept |= {"known": source.classes.values, "zero_division": old.choices.zero_division}
    if source.scoring and source.scoring.columns:
        kept["pos_label"] = source.classes.values[source.scoring.columns[0]]
    return readers[source.unit](
        y_true, y_pred, Arguments(**kept | usual), **dict(before.structure), **own
    )
