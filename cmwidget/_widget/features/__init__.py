"""The widget's features. To add one, add its file and its name here."""

from importlib import import_module

from ..contract import Feature
from .code import feature_for

# Several settings are applied in this order, since a later one may depend on an earlier.
_NAMES = [
    "leaderboard",
    "compare",
    "corrections",
    "editing",
    "classes",
    "matching",
    "intervals",
    "prevalence",
    "costs",
]
_NAMES += ["slice_search", "slices", "multilabel", "per_class", "threshold"]
_NAMES += ["selection", "metrics", "rows", "curves", "search", "looks"]
_NAMES += ["goal", "runs", "steps"]

FEATURES: list[Feature] = [import_module(f".{name}", __name__).FEATURE for name in _NAMES]
SETTINGS = {name: each for feature in FEATURES for name, each in feature.settings.items()}
FEATURES.append(feature_for(SETTINGS))
# The feature behind each question and command.
ASKED = {name: each for each in FEATURES for name in (*each.answers, *each.commands)}
