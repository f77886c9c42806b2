"""Choices that change no number."""

from ..._export.colours import NORMALIZATIONS
from ..contract import Feature, choice

_OPTIONS = {
    "normalize": tuple(NORMALIZATIONS),
    "transpose": (False, True),
    "theme": ("auto", "light", "dark"),
    "tab": (None, "rows", "metrics", "curves", "slices", "compare"),
}

FEATURE = Feature({name: choice(name, options) for name, options in _OPTIONS.items()})
