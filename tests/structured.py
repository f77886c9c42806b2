"""Random boxes and tags, and plain ways to count them."""

from collections import Counter

import numpy as np
import pandas as pd

from cmwidget import BACKGROUND

CORNERS = ["x1", "y1", "x2", "y2"]


def crowded_boxes(seed, images=6, truths=5, found=12, classes=3, crowds=0.0, side=6):
    """On a coarse grid, so that boxes overlap in many ways, and scores and overlaps tie."""
    rng = np.random.default_rng(seed)

    def boxes(each):
        count = images * each
        start = rng.integers(0, side, (count, 2))
        frame = pd.DataFrame(
            np.hstack([start, start + rng.integers(3, 8, (count, 2))]) * 10.0, columns=CORNERS
        )
        return frame.assign(
            image=rng.permutation(count) % images, label=rng.integers(0, classes, count)
        )

    truth, predicted = boxes(truths), boxes(found)
    truth["iscrowd"] = (rng.random(len(truth)) < crowds).astype(int)
    return truth, predicted.assign(score=rng.integers(1, 20, len(predicted)) / 20)


def overlap(truth, box):
    width = min(truth.x2, box.x2) - max(truth.x1, box.x1)
    height = min(truth.y2, box.y2) - max(truth.y1, box.y1)
    shared = max(width, 0) * max(height, 0)
    own, other = ((each.x2 - each.x1) * (each.y2 - each.y1) for each in (box, truth))
    return shared / (own if getattr(truth, "iscrowd", 0) else own + other - shared)


def best_for(box, truths, iou):
    best = max(reversed(truths), key=lambda each: overlap(each, box), default=None)
    return best if best and overlap(best, box) >= iou else None


def box_cells(truth, predicted, iou, threshold=0, weights=None):
    """The boxes that pass, matched one by one. `threshold` may be a dict by label."""
    least = predicted.label.map(threshold).fillna(0) if isinstance(threshold, dict) else threshold
    kept = list(
        predicted[predicted.score >= least]
        .sort_values("score", ascending=False, kind="stable")
        .itertuples()
    )
    cells, truths = Counter(), list(truth.itertuples())
    for image in {*truth.image, *predicted.image}:
        weight = 1 if weights is None else weights[image]
        own = [each for each in truths if each.image == image]
        free, left = [each for each in own if not getattr(each, "iscrowd", 0)], []
        crowds = [each for each in own if each not in free]
        for box in (each for each in kept if each.image == image):
            if best := best_for(box, [each for each in free if each.label == box.label], iou):
                free.remove(best)
                cells[box.label, box.label] += weight
            elif not best_for(box, [each for each in crowds if each.label == box.label], iou):
                left.append(box)
        for box in left:
            if best := best_for(box, free, iou):
                free.remove(best)
            cells[best.label if best else BACKGROUND, box.label] += weight
        for missed in free:
            cells[missed.label, BACKGROUND] += weight
    return dict(+cells)


def cells_of(model):
    matrix = model.matrix
    return {
        (matrix.index[row], matrix.columns[column]): matrix.iat[row, column]
        for row, column in zip(*matrix.to_numpy().nonzero(), strict=True)
    }


def as_coco(truth, predicted):
    def annotation(box):
        return {
            "image_id": box.image,
            "category_id": box.label,
            "bbox": [box.x1, box.y1, box.x2 - box.x1, box.y2 - box.y1],
        }

    annotations = [
        annotation(box) | {"id": place, "iscrowd": getattr(box, "iscrowd", 0), "area": 1}
        for place, box in enumerate(truth.itertuples(), 1)
    ]
    dataset = {
        "info": {},
        "images": [
            {"id": each, "file_name": f"{each}.png"}
            for each in sorted({*truth.image, *predicted.image})
        ],
        "categories": [
            {"id": each, "name": f"kind {each}"}
            for each in sorted({*truth.label, *predicted.label})
        ],
        "annotations": annotations,
    }
    return dataset, [annotation(box) | {"score": box.score} for box in predicted.itertuples()]


def as_records(frame, images, array=np.asarray):
    keys = {"labels": "label", "scores": "score", "iscrowd": "iscrowd"}
    parts = dict(list(frame.groupby("image")))
    return [
        {"boxes": array(own[CORNERS].to_numpy(copy=True))}
        | {key: array(own[name].to_numpy(copy=True)) for key, name in keys.items() if name in own}
        for own in (parts.get(image, frame[:0]) for image in range(images))
    ]


def random_tags(seed, prefixes="BI", sentences=40):
    """In no valid order, as a tagger's can be."""
    rng = np.random.default_rng(seed)
    tags = ["O", "O", *(f"{prefix}-{kind}" for prefix in prefixes for kind in ("A", "B-C", "D"))]
    truth = [rng.choice(tags, length).tolist() for length in rng.integers(0, 12, sentences)]
    return truth, [
        [str(rng.choice(tags)) if rng.random() < 0.25 else tag for tag in each] for each in truth
    ]
