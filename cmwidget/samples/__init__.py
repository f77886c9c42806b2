"""Small, made-up predictions to try things on. The same seed gives the same rows."""

from ._structured import LAND, boxes, masks, sentences
from ._tables import ANIMALS, TOPICS, animals, fraud, products, tags

__all__ = [
    "ANIMALS",
    "LAND",
    "TOPICS",
    "animals",
    "boxes",
    "fraud",
    "masks",
    "products",
    "sentences",
    "tags",
]
