"""Choices that change no number."""

from dataclasses import replace

from ..._export.colours import NORMALIZATIONS
from ..contract import Feature, choice
from ..view import View

_OPTIONS = {
    "normalize": tuple(NORMALIZATIONS),
    "transpose": (False, True),
    "theme": ("auto", "light", "dark"),
    "tab": (None, "rows", "metrics", "curves", "slices", "compare", "runs"),
}

_LOOKS = {name: choice(name, options) for name, options in _OPTIONS.items()}


def _normalize(view: View) -> str | None:
    """Counts of different rows cannot be subtracted."""
    return view.looks.get("normalize") or ("true" if view.is_apart else None)


FEATURE = Feature(_LOOKS | {"normalize": replace(_LOOKS["normalize"], read=_normalize)})
