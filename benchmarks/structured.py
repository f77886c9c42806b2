"""Masks, spans and boxes, against the libraries that their users have."""

import tracemalloc
from collections.abc import Iterator

import numpy as np
import pandas as pd

from cmwidget import ConfusionMatrix, ConfusionMatrixWidget

from .measure import Limit, Row, against, best_time, read

_CLASSES, _VOID = 21, 255


def regions(count, side=512, speckle=0.0, seed=0):
    """Blocks of one class with ragged edges, and predictions that are a little off."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        blocks = rng.choice([*range(_CLASSES), _VOID], (8, 8)).astype(np.uint8)
        lines = [
            np.clip(np.arange(side)[:, None] + rng.integers(-2, 3, side).cumsum(), 0, side - 1)
            * 8
            // side
            for _ in range(2)
        ]
        truth = blocks[lines[0], lines[1].T]
        predicted = np.roll(truth, (3, 4), (0, 1)) % _CLASSES
        noise = rng.integers(_CLASSES, size=truth.shape, dtype=np.uint8)
        yield (
            np.ascontiguousarray(truth),
            np.ascontiguousarray(np.where(rng.random(truth.shape) < speckle, noise, predicted)),
        )


def masks() -> Iterator[Row]:
    import torch
    from torchmetrics.classification import MulticlassConfusionMatrix

    def bincount_loop(truth, predicted):
        table = np.zeros(256 * _CLASSES, np.int64)
        for actual, guess in zip(truth, predicted, strict=True):
            keys = actual.astype(np.intp).ravel()
            keys *= _CLASSES
            keys += guess.ravel()
            table += np.bincount(keys, minlength=len(table))
        return table[: _CLASSES**2]

    def by_torchmetrics(truth, predicted):
        metric = MulticlassConfusionMatrix(_CLASSES, ignore_index=_VOID, validate_args=False)
        for actual, guess in zip(truth, predicted, strict=True):
            metric.update(torch.from_numpy(guess), torch.from_numpy(actual))
        return metric.compute()

    for name, speckle in {"regions": 0, "30% of pixels random": 0.3}.items():
        pairs = list(regions(100, speckle=speckle))
        for dtype in ("uint8", "int64"):
            both = [[pair[side].astype(dtype) for pair in pairs] for side in (0, 1)]
            yield against(
                f"100 masks of 512 × 512, {dtype}, {name}",
                lambda both=both: read(ConfusionMatrix.from_masks(*both, ignore_label=_VOID)),
                {
                    "`bincount` loop": lambda both=both: bincount_loop(*both),
                    "torchmetrics": lambda both=both: by_torchmetrics(*both),
                },
            )
    truth, predicted = next(regions(1, side=1024))
    tracemalloc.start()
    ConfusionMatrix.from_masks(
        *((each.copy() for _ in range(1000)) for each in (truth, predicted)), ignore_label=_VOID
    )
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield Limit("Peak memory for 1,000 masks of 1,024 × 1,024 (2.1 GB)", peak / 1e6, "MB")


def spans() -> Iterator[Row]:
    from seqeval.metrics import classification_report, f1_score

    rng = np.random.default_rng(0)
    tags = np.array(
        ["O"] * 24 + [f"{role}-{kind}" for role in "BI" for kind in ("PER", "LOC", "ORG", "MISC")],
        object,
    )
    codes = rng.integers(len(tags), size=(40_000, 25))
    guesses = np.where(
        rng.random(codes.shape) < 0.1, rng.integers(len(tags), size=codes.shape), codes
    )
    truth, predicted = tags[codes].tolist(), tags[guesses].tolist()
    yield against(
        "1M tokens, as lists of tags",
        lambda: read(ConfusionMatrix.from_spans(truth, predicted)),
        {"seqeval’s `classification_report`": lambda: classification_report(truth, predicted)},
        target=20,
    )
    yield against(
        "1M tokens, for one F1 alone",
        lambda: ConfusionMatrix.from_spans(truth, predicted).metric("micro_f1"),
        {"seqeval’s `f1_score`": lambda: f1_score(truth, predicted)},
        target=20,
    )


def detections(images=5000, truths=7, found=100, classes=80, seed=0):
    """As COCO's validation set: a quarter of the detections lie on a truth, and the rest anywhere."""
    rng = np.random.default_rng(seed)

    def anywhere(count):
        start = rng.uniform(0, 500, (images, count, 2))
        return np.concatenate([start, start + rng.uniform(20, 140, start.shape)], axis=2)

    boxes, labels = anywhere(truths), rng.integers(classes, size=(images, truths))
    image, target = np.arange(images)[:, None], rng.integers(truths, size=(images, found))
    is_on = rng.random(target.shape) < 0.25
    on = boxes[image, target] + rng.uniform(-9, 9, (images, found, 4))
    guessed = np.where(
        is_on & (rng.random(is_on.shape) < 0.7),
        labels[image, target],
        rng.integers(classes, size=is_on.shape),
    )
    scores = rng.random(is_on.shape) ** np.where(is_on, 1, 4)
    corners = np.where(is_on[..., None], on, anywhere(found))
    return (boxes.astype(np.float32), labels), (
        corners.astype(np.float32),
        guessed,
        scores.astype(np.float32),
    )


def boxes() -> Iterator[Row]:
    import supervision

    sides = detections()
    records = [
        [
            dict(zip(("boxes", "labels", "scores"), each, strict=False))
            for each in zip(*side, strict=True)
        ]
        for side in sides
    ]
    tensors = [
        np.concatenate([side[0], np.stack(side[1:], axis=2)], axis=2, dtype=np.float32)
        for side in sides
    ]
    frames = [
        pd.DataFrame(
            each.reshape(-1, each.shape[2]),
            columns=["x1", "y1", "x2", "y2", "label", "score"][: each.shape[2]],
        )
        .astype({"label": int})
        .assign(image=np.arange(len(each)).repeat(each.shape[1]))
        for each in tensors
    ]
    names, (targets, predictions) = list(map(str, range(80))), map(list, tensors)
    peer = {
        "supervision, at one threshold": lambda: supervision.ConfusionMatrix.from_tensors(
            predictions, targets, names
        )
    }
    for form, given in {"dicts": records, "DataFrames": frames}.items():
        yield against(
            f"5,000 images of 100 detections, as {form}, ready for every threshold",
            lambda given=given: read(ConfusionMatrix.from_boxes(*given).at(0.3)),
            peer,
        )
    model = ConfusionMatrix.from_boxes(*records)
    yield Limit(
        "Another threshold on those detections",
        best_time(lambda: read(model.at(np.random.default_rng().random()))) * 1000,
        "ms",
    )
    yield Limit(
        "A widget of those detections, with every stop",
        best_time(lambda: ConfusionMatrixWidget.from_boxes(*records).close()),
        "s",
    )


def structured() -> Iterator[Row]:
    for rows in (masks, spans, boxes):
        yield from rows()
