"""What the cells of a matrix count."""

import re
from dataclasses import dataclass

from .sentinels import ABSTAINED, BACKGROUND, Sentinel


@dataclass(frozen=True)
class Unit:
    one: str
    many: str
    # What they come in, several at a time. Weights, data and slices are then of those.
    holder: str = ""
    # Things that are found have no true negatives. The code after the last class is then
    # BACKGROUND, on both axes, and nothing abstains.
    has_background: bool = False
    # The overall figures that matter most, and the metrics beside each class.
    leading: tuple[str, ...] = ("accuracy", "macro_f1", "mcc", "n")
    beside: tuple[str, ...] = ("precision", "recall", "specificity", "f1", "support")
    # What the field calls some metrics, by their usual titles.
    titles: tuple[tuple[str, str], ...] = ()
    # Whether each has any number of labels, so that there is a table for each label and no matrix.
    has_label_sets: bool = False
    # Why some are in no cell.
    excuse: str = "having no truth"

    @property
    def usual_metric(self) -> str:
        return self.leading[0]

    @property
    def no_class(self) -> Sentinel:
        return BACKGROUND if self.has_background else ABSTAINED

    def worded(self, text: str) -> str:
        """Our own text on rows and metrics, in this unit's words."""
        words = {"row": self.one, "rows": self.many, "Rows": self.many.title(), **dict(self.titles)}
        return re.sub(rf"\b({'|'.join(words)})\b", lambda found: words[found[0]], text)


def _found(one: str, many: str, holder: str, excuse: str) -> Unit:
    leading = ("micro_f1", "micro_precision", "micro_recall", "macro_f1")
    beside = ("precision", "recall", "f1", "support")
    return Unit(one, many, holder, True, leading, beside, excuse=excuse)


ROWS = Unit("row", "rows")
LABEL_SETS = Unit(
    "row",
    "rows",
    leading=("micro_f1", "macro_f1", "micro_precision", "micro_recall"),
    has_label_sets=True,
)
PIXELS = Unit(
    "pixel",
    "pixels",
    "image",
    leading=("macro_jaccard", "macro_f1", "accuracy", "n"),
    beside=("jaccard", "f1", "precision", "recall", "support"),
    titles=(
        ("Macro jaccard", "Mean IoU"),
        ("Macro F1", "Mean Dice"),
        ("Jaccard", "IoU"),
        ("jaccard", "IoU"),
        ("F1", "Dice"),
    ),
)
ENTITIES = _found("entity", "entities", "sentence", "having ignore_label")
BOXES = _found("box", "boxes", "image", "lying in a crowd region or being ignored")
