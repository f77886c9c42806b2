"""What a page of rows says of pixels, entities or boxes, beyond their classes."""

from typing import Any

from .._export.numbers import count_text, percent_text
from .._sources.source import Details
from .packing import Json, text

# Rounded down, so that a box that just fails to match never looks as if it should.
_IOU_DIGITS = 100


def _iou(value: float) -> str:
    return "" if value != value else f"{int(value * _IOU_DIGITS + 1e-9) / _IOU_DIGITS:.2f}"


def _extent(values: tuple[Any, ...] | None) -> str:
    return ", ".join(f"{each:.4g}" if abs(each) < 1000 else f"{each:.0f}" for each in values or ())


# Each column's title, and how its values are written. A passage shows the texts.
_COLUMNS: dict[str, tuple[str, Any]] = {
    "kind": ("Kind", str),
    "iou": ("IoU", _iou),
    "pixels": ("Pixels", count_text),
    "share": ("Of image", percent_text),
    "actual_box": ("Actual box", _extent),
    "predicted_box": ("Predicted box", _extent),
    "actual_span": ("Actual span", _extent),
    "predicted_span": ("Predicted span", _extent),
}
_CAPTIONS = {"kind": "{}", "iou": "IoU {}", "pixels": "{} px", "share": "{}"}


def details_payload(details: Details) -> Json:
    columns = {
        name: list(map(write, details.columns[name]))
        for name, (_, write) in _COLUMNS.items()
        if name in details.columns
    }
    rows = range(len(details.columns))
    short = [(form, columns[name]) for name, form in _CAPTIONS.items() if name in columns]
    passage = details.passage
    return {
        "titles": [_COLUMNS[name][0] for name in columns],
        "columns": list(columns.values()),
        "captions": [
            " · ".join(form.format(own[row]) for form, own in short if own[row]) for row in rows
        ],
        "kinds": [
            f"{kind} {count_text(count)}"
            for kind, count in details.kinds.items()
            if kind != "correct"
        ],
        "passages": passage
        and [[[text(piece), *marks] for piece, *marks in passage(row)] for row in rows],
    }
