"""Small, made-up predictions to try things on. The same seed gives the same rows."""

from ._tables import ANIMALS, TOPICS, animals, fraud, tags

__all__ = ["ANIMALS", "TOPICS", "animals", "fraud", "tags"]
