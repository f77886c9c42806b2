"""The forms that boxes come in: tables, a record for each image, and COCO's files."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..._core.chunks import Array
from ..._core.messages import listed, quoted
from ..arrays import as_array, as_number_column, column_names
from ..codes import Factor, plain_label
from ..factorize import factorize
from ..row_data import read_data

_CORNERS = (("x1", "y1", "x2", "y2"), ("xmin", "ymin", "xmax", "ymax"))
_IMAGE, _LABEL, _SCORE = (
    ("image", "image_id"),
    ("label", "class", "category_id"),
    ("score", "confidence", "conf", "scores", "prob", "probability"),
)


@dataclass(frozen=True, eq=False)
class BoxList:
    """One side's boxes as they were given. `image` is each one's place among `count` images."""

    count: int
    # None where images go by their position.
    ids: list[Any] | None
    image: Array
    labels: Factor
    corners: Array
    scores: Array | None = None
    is_crowd: Array | None = None
    # Whether images without any box are listed too.
    lists_images: bool = True
    # How its four numbers are meant, if the form itself says.
    box_format: str | None = None
    # The `image_id` of each record, which counts only where the other side has ids too.
    record_ids: list[Any] | None = None
    # From a COCO file: the name of each class, and the file of each image.
    names: Mapping[Any, str] = field(default_factory=dict)
    files: Mapping[Any, str] = field(default_factory=dict)


def read_box_list(given: Any, name: str) -> BoxList:
    if isinstance(given, str | os.PathLike):
        given = _load(given, name)
    if isinstance(dataset := getattr(given, "dataset", None), Mapping):
        given = dataset
    if column_names(given) is not None:
        return _from_table(given, name)
    if isinstance(given, Mapping):
        if "annotations" in given:
            return _from_coco(given, name)
        if "boxes" in given:
            return _from_records([given], name)
        return replace(_from_records(list(given.values()), name), ids=list(map(plain_label, given)))
    if not isinstance(given, Iterable):
        raise TypeError(_forms(name, given))
    records = list(given)
    if not records or (isinstance(records[0], Mapping) and "bbox" in records[0]):
        return _from_annotations(records, name)
    return _from_records(records, name)


def are_models(given: Any) -> bool:
    """Whether it is a dict of several detectors' boxes, and none of the dicts above."""
    if not isinstance(given, Mapping) or "annotations" in given or "boxes" in given:
        return False
    # A pipeline gives a list of single boxes for each image.
    firsts = (each[0] if isinstance(each, list) and each else each for each in given.values())
    return not any(
        isinstance(first, Mapping) and ("box" in first or (first is each and "boxes" in first))
        for first, each in zip(firsts, given.values(), strict=True)
    )


def _forms(name: str, found: Any) -> str:
    return (
        f"{name} holds {type(found).__name__} {quoted(found)}. Pass a DataFrame with the columns "
        "image, label, x1, y1, x2, y2 and score; a dict of boxes, labels and scores for each "
        "image; or a COCO file."
    )


def _load(path: Any, name: str) -> Any:
    try:
        return json.loads(Path(path).read_bytes())
    except ValueError as error:
        raise ValueError(
            f"{name} is the file {quoted(str(path))}, which is not COCO’s JSON: {error}. Read any "
            "other file into a DataFrame first."
        ) from None


def _from_table(frame: Any, name: str) -> BoxList:
    if isinstance(frame, pd.DataFrame) and frame.index.name in set(_IMAGE) - set(frame.columns):
        frame = frame.reset_index()
    table = read_data(frame)
    columns = table.columns
    image, label, score = (
        next((each for each in names if each in columns), None)
        for names in (_IMAGE, _LABEL, _SCORE)
    )
    sides = next((names for names in _CORNERS if set(names) <= set(columns)), None)
    if not (image and label and sides):
        raise ValueError(
            f"{name} needs the columns image, label, x1, y1, x2 and y2, but it has "
            f"{listed(columns, 12)}. Rename them."
        )

    def numbers(column: str) -> Array:
        return as_number_column(table.column(column), f"The column {column} of {name}")

    images = factorize(table.column(image), f"The column {image} of {name}", most=None)
    if (missing := images.codes == len(images.values)).any():
        raise ValueError(f"Row {missing.argmax():,} of {name} has no {image}.")
    boxes = BoxList(
        len(images.values),
        images.values,
        images.codes,
        factorize(table.column(label), name),
        np.array(list(map(numbers, sides))).T,
        None if score is None else numbers(score).copy(),
        numbers("iscrowd") > 0 if "iscrowd" in columns else None,
        lists_images=False,
        box_format="xyxy",
    )
    return _without_placeholders(boxes)


def _without_placeholders(boxes: BoxList) -> BoxList:
    """A row with neither label nor corners says that its image has no box."""
    is_empty = boxes.labels.codes == len(boxes.labels.values)
    if not is_empty.any():
        return boxes
    kept = np.flatnonzero(~(is_empty & np.isnan(boxes.corners).all(axis=1)))
    columns = {name: getattr(boxes, name) for name in ("image", "corners", "scores", "is_crowd")}
    taken = {name: values[kept] for name, values in columns.items() if values is not None}
    return replace(boxes, labels=replace(boxes.labels, codes=boxes.labels.codes[kept]), **taken)


def _from_records(records: list[Any], name: str) -> BoxList:
    records = [each if isinstance(each, Mapping) else _as_record(each, name) for each in records]

    def column(key: str) -> list[Array]:
        try:
            return [_plain(record[key]) for record in records]
        except KeyError:
            place = next(place for place, record in enumerate(records) if key not in record)
            raise ValueError(
                f"Image {place:,} of {name} has no {key!r}, only {listed(records[place])}. Each "
                "needs boxes and labels, and every prediction or none has scores."
            ) from None

    boxes = column("boxes")
    lengths = [each.size and len(each) for each in boxes]
    for place, each in enumerate(boxes):
        if each.size and each.shape[1:] != (4,):
            raise ValueError(
                f"The boxes of image {place:,} of {name} have shape {each.shape}. Pass (boxes, 4)."
            )

    def joined(key: str, parts: list[Array]) -> Array:
        if key != "boxes" and (sizes := [each.size for each in parts]) != lengths:
            at = np.not_equal(sizes, lengths).argmax()
            raise ValueError(
                f"Image {at:,} of {name} has {lengths[at]:,} boxes but {sizes[at]:,} {key}."
            )
        filled = [each for each in parts if each.size] or [np.zeros(0)]
        return np.concatenate(filled, axis=0 if key == "boxes" else None)

    scores = crowds = None
    if any("scores" in each for each in records):
        scores = as_number_column(joined("scores", column("scores")), f"The scores of {name}")
    if any("iscrowd" in each for each in records):
        marks = [
            _plain(each.get("iscrowd", [0] * size))
            for each, size in zip(records, lengths, strict=True)
        ]
        crowds = joined("iscrowd", marks) > 0
    image, ids = np.repeat(np.arange(len(records)), lengths), None
    if all("image_id" in each for each in records):
        ids = [plain_label(_plain(each["image_id"]).ravel()[0]) for each in records]
    labels = factorize(joined("labels", column("labels")), name)
    return BoxList(
        len(records),
        None,
        image,
        labels,
        joined("boxes", boxes).reshape(-1, 4),
        scores,
        crowds,
        record_ids=ids if ids and len(set(ids)) == len(ids) else None,
    )


def _plain(values: Any) -> Array:
    return as_array(values, "") if hasattr(values, "detach") else np.asarray(values)


def _as_record(detections: Any, name: str) -> Mapping[str, Any]:
    """From what a Transformers pipeline gives for one image."""
    try:
        return {
            "boxes": [[each["box"][side] for side in _CORNERS[1]] for each in detections],
            "labels": [each["label"] for each in detections],
            "scores": [each["score"] for each in detections],
        }
    except (TypeError, KeyError, IndexError):
        raise TypeError(_forms(name, detections)) from None


def _from_coco(dataset: Mapping[str, Any], name: str) -> BoxList:
    boxes = _from_annotations(dataset["annotations"], name)
    names = {
        each["id"]: str(each["name"]) for each in dataset.get("categories", ()) if "name" in each
    }
    if not (images := dataset.get("images")):
        return replace(boxes, names=names)
    files = {each["id"]: each.get("file_name", "") for each in images}
    places = pd.Index(list(files)).get_indexer(boxes.ids)
    if (places < 0).any():
        unlisted = (each for each in boxes.ids or () if each not in files)
        raise ValueError(
            f"{name} has annotations for {listed(unlisted, 4)}, which are not among its images."
        )
    return replace(
        boxes,
        count=len(files),
        ids=list(files),
        image=places[boxes.image],
        lists_images=True,
        names=names,
        files=files,
    )


def _from_annotations(annotations: list[Any], name: str) -> BoxList:
    for place, each in enumerate(annotations):
        if "image_id" not in each or "category_id" not in each or len(each.get("bbox", ())) != 4:
            raise ValueError(
                f"Annotation {place:,} of {name} is {quoted(each)}. Each needs image_id, "
                "category_id and a bbox of four numbers."
            )
    images = factorize([each["image_id"] for each in annotations], name, most=None)
    scores = [each.get("score") for each in annotations]
    return BoxList(
        len(images.values),
        images.values,
        images.codes,
        factorize([each["category_id"] for each in annotations], name),
        np.array([each["bbox"] for each in annotations], np.float64).reshape(-1, 4),
        None
        if scores.count(None) == len(scores)
        else as_number_column(scores, f"The scores of {name}"),
        np.array([each.get("iscrowd", 0) for each in annotations], bool),
        lists_images=False,
        box_format="xywh",
    )
