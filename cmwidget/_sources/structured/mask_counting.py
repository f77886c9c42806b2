"""Masks counted as they come, so that only one image's pixels are held at a time."""

from typing import Any

import numpy as np

from ..._core.chunks import Array, in_parallel
from ..._core.messages import listed, quoted
from ..._count.opening import between
from ..._count.pixels import PixelCounts, count_labels, count_scores
from ..._read.arrays import as_number_column
from ..._read.codes import plain_label
from ..._read.problem import ClassOptions
from ..._read.scores import Scoring, as_compared
from ..._read.structured.masks import MaskPair
from .scored_masks import usual_stops
from .sketches import Sketch, sampled, sketch_of

_SUM_SLACK = 0.02


class MaskCounter:
    def __init__(
        self, options: ClassOptions, are_scores: bool, stops: Any, with_sketches: bool
    ) -> None:
        self.counts: list[PixelCounts] = []
        self.sketches: list[Sketch] | None = [] if with_sketches else None
        self.stops = np.union1d(usual_stops(), _read_stops(stops))
        # Whether each pixel has one score. Floats are taken as labels until one is a fraction.
        self.has_scores = are_scores
        self.channel_labels: list[Any] = []
        # With two channels: whether they are logits, and the thresholds at and just above a tie.
        self.are_differences, self._openings = False, (0.5, 0.5)
        self._options, self._channels = options, 0

    def add(self, pairs: list[MaskPair]) -> None:
        if not self._channels:
            self._start(pairs[0])
        size = sum(pair.truth.size for pair in pairs)
        layers = in_parallel(self._one_layer, pairs, size * (self._channels > 1))
        if not self.has_scores and any(map(_has_fractions, layers)):
            self._turn_to_scores()
        for counts, sketch in in_parallel(self._count, list(zip(pairs, layers, strict=True)), size):
            self.counts.append(counts)
            if self.sketches is not None and sketch:
                self.sketches.append(sketch)

    def _count(self, image: tuple[MaskPair, Array]) -> tuple[PixelCounts, Sketch | None]:
        pair, predicted = image
        if self.has_scores and self._options.from_logits:
            with np.errstate(over="ignore"):
                predicted = 1 / (1 + np.exp(-predicted.astype(np.float64)))
        if self.has_scores:
            predicted = predicted if predicted.dtype.kind == "f" else predicted.astype(np.float64)
            counts = self._count_scores(pair, predicted)
        else:
            counts = count_labels(pair.truth, predicted)
        return counts, None if self.sketches is None else self._sketch(counts, pair, predicted)

    def _start(self, pair: MaskPair) -> None:
        self._channels = channels = pair.channels
        if channels == 1:
            self.has_scores |= self._options.from_logits
            return
        labels = self.channel_labels = self._options.listed("score_labels") or list(range(channels))
        if len(labels) != channels or not all(isinstance(each, int) for each in labels):
            raise ValueError(
                f"The scores have {channels:,} channels, but score_labels is {listed(labels)}. "
                "Pass the number that each channel has in the masks; names go in display_labels."
            )
        self.has_scores = channels == 2
        if self.has_scores:
            self._start_two_channels(pair.predicted)

    @property
    def positive(self) -> Any:
        """Of two channels."""
        given = plain_label(self._options.pos_label)
        return given if given in self.channel_labels else max(self.channel_labels)

    def _start_two_channels(self, scores: Array) -> None:
        self.are_differences = self._options.from_logits or not _add_up_to_one(scores)
        is_logit = self.are_differences and not self._options.from_logits
        usual, precision = 0.0 if is_logit else 0.5, np.result_type(scores.dtype, np.float16)
        # `argmax` gives a tie to the first channel.
        scoring = Scoring(
            (), np.dtype(np.float64) if self._options.from_logits else precision, 0, 1
        )
        above = between(usual, 1, [usual], scoring)
        self.stops = np.union1d(self.stops, [above])
        self._openings = usual, usual if self.positive == self.channel_labels[0] else above

    def opening(self, stops_held: Array) -> float | None:
        """The threshold that makes the decisions of two channels' `argmax`."""
        if self._channels != 2:
            return None
        usual, above = self._openings
        return above if ((stops_held >= usual) & (stops_held < above)).any() else usual

    def _one_layer(self, pair: MaskPair) -> Array:
        if pair.channels != self._channels:
            raise ValueError(
                f"Image {pair.place:,} is predicted in {pair.channels:,} channels, but the first "
                f"in {self._channels:,}. Predict all alike."
            )
        scores = pair.predicted
        if self._channels == 1:
            return scores
        if self._channels > 2:
            labels = np.array(self.channel_labels).take(scores.argmax(axis=0))
            has_gaps = scores.size and np.isnan(scores.min())
            return np.where(np.isnan(scores).any(axis=0), np.nan, labels) if has_gaps else labels
        own = self.channel_labels.index(self.positive)
        if self.are_differences:
            is_wide = self._options.from_logits or scores.dtype.kind != "f"
            return np.subtract(scores[own], scores[1 - own], dtype=np.float64 if is_wide else None)
        if not _add_up_to_one(scores):
            raise ValueError(
                f"The two channels of image {pair.place:,} do not add up to 1, as those of the "
                "first do. Pass probabilities throughout, or logits with from_logits=True."
            )
        return scores[own]

    def _turn_to_scores(self) -> None:
        """Earlier images had only whole scores, such as all zeros."""
        self.has_scores = True
        self.counts = [
            each._replace(predicted=self._stops_passed(each.predicted)) for each in self.counts
        ]

    def _count_scores(self, pair: MaskPair, scores: Array) -> PixelCounts:
        truth = pair.truth
        values = np.unique(count_labels(truth, truth).actual)
        if len(values) > 8:
            raise ValueError(
                f"Image {pair.place:,} has one score for each pixel, which is for two classes, but "
                f"its truth holds {listed(map(plain_label, values))}. Pass a class for each "
                "pixel, or a channel of scores for each class. To resize labels, use the nearest "
                "neighbour."
            )
        return count_scores(truth, values, scores, self.stops)

    def _stops_passed(self, scores: Array) -> Array:
        places = as_compared(self.stops, scores.dtype).searchsorted(scores, "right") - 1
        return np.where(np.isnan(scores), np.nan, self.stops[places])

    def _sketch(self, counts: PixelCounts, pair: MaskPair, predicted: Array) -> Sketch:
        truth = pair.truth
        if truth.ndim != 2 or not truth.size:
            raise ValueError(
                f"images is for flat masks, but image {pair.place:,} has shape {truth.shape}. "
                "Pass a volume’s slices or a batch’s images one by one, or leave images out."
            )
        shown = sampled(predicted)
        return sketch_of(
            counts, sampled(truth), self._stops_passed(shown) if self.has_scores else shown
        )


def _read_stops(stops: Any) -> Array:
    given = as_number_column(stops, "stops").astype(np.float64)
    if np.isnan(given).any():
        raise ValueError(f"stops is a list of thresholds, but it is {quoted(stops)}.")
    return given


def _has_fractions(values: Array) -> bool:
    return values.dtype.kind == "f" and bool((np.rint(values) != values)[~np.isnan(values)].any())


def _add_up_to_one(scores: Array) -> bool:
    return not (np.abs(scores[0].astype(np.float32) + scores[1] - 1) > _SUM_SLACK).any()
