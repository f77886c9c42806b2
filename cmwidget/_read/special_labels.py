"""Labels that are no class: padding, placeholders, stray answers and another tool's encoding."""

from collections.abc import Collection
from typing import Any

import numpy as np

from .._core.messages import listed, quoted
from .arrays import is_collection
from .classes import check_one_type
from .codes import Factor, plain_label

# What PyTorch's losses and Transformers' collators put where there is no label.
PADDING = -100
_ENCODINGS = ({0, 1}, {-1, 1}, {0, 255})


def ignored_labels(actual: Factor, ignore_label: Any, named: Collection[Any]) -> list[Any]:
    """`ignore_label`, and padding unless the user has `named` it as a class."""
    if is_collection(ignore_label):
        raise TypeError(
            f"ignore_label is one label, not {quoted(ignore_label)}. Replace others by None."
        )
    ignored = [] if ignore_label is None else [plain_label(ignore_label)]
    if ignored and (twins := [each for each in actual.values if str(each) == str(ignore_label)]):
        check_one_type({"ignore_label": ignored, "the data": twins})
    if PADDING in actual.values and PADDING not in named:
        others = (value for value in actual.values if value not in (PADDING, *ignored))
        ignored += [PADDING] * all(isinstance(value, int) and value >= 0 for value in others)
    return ignored


def without(factor: Factor, ignored: list[Any]) -> Factor:
    if not ignored:
        return factor
    return factor.keeping(np.array([value not in ignored for value in factor.values], bool))


def check_has_labels(seen: list[Any], named: Collection[Any]) -> None:
    """A hidden test set has -1 in every row."""
    if seen == [-1] and -1 not in named:
        raise ValueError(
            'y_true is -1 in every row, which may mean "no label", as in a hidden test set. Pass '
            "rows whose labels are known or, if -1 is a class, labels with all of the classes."
        )


def check_one_encoding(actual: list[Any], predicted: list[Any], labels: list[Any]) -> None:
    one, other = set(actual), set(predicted)
    if one != other and one in _ENCODINGS and other in _ENCODINGS and not one | other <= {*labels}:
        (low, high), top = sorted(one), max(other)
        raise ValueError(
            f"y_true holds {listed(sorted(one))} but y_pred holds {listed(sorted(other))}, which "
            f"look like two codings of the same classes. Recode y_pred, as with np.where(y_pred == "
            f"{top}, {high}, {low}), and mind that anomaly detectors give -1 to what they flag. "
            f"If these are all classes, pass labels={sorted(one | other)}."
        )
