"""The widget's features. To add one, add its file here, and one of that name in `js/features`."""

from . import (
    classes,
    code,
    compare,
    costs,
    curves,
    intervals,
    looks,
    metrics,
    multilabel,
    rows,
    search,
    selection,
    slices,
    threshold,
)

# Several settings are applied in this order, since a later one may depend on an earlier.
FEATURES = [
    each.FEATURE
    for each in (
        compare,
        classes,
        intervals,
        costs,
        slices,
        multilabel,
        threshold,
        selection,
        metrics,
        rows,
        curves,
        search,
        looks,
    )
]
SETTINGS = {name: each for feature in FEATURES for name, each in feature.settings.items()}
FEATURES.append(code.feature_for(SETTINGS))
# The feature behind each question and command.
ASKED = {name: each for each in FEATURES for name in (*each.answers, *each.commands)}
