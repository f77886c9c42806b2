"""Names for rows and columns that are not classes, so that no label can collide with them."""

from enum import Enum


class Sentinel(Enum):
    ABSTAINED = "abstained"
    BACKGROUND = "background"
    OTHER = "other"
    OVERALL = "overall"

    def __repr__(self) -> str:
        return self.name

    __str__ = __repr__


ABSTAINED = Sentinel.ABSTAINED
BACKGROUND = Sentinel.BACKGROUND
OTHER = Sentinel.OTHER
OVERALL = Sentinel.OVERALL
