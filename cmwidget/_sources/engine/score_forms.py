"""`_read/score_forms.py` as expressions, over the score columns s0, s1 and so on."""

from functools import reduce
from operator import add, and_, or_
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from ..._read.score_forms import ROUNDING, WHOLES
from ..._read.scores import HIGHEST_PROBABILITY, LOWEST_PROBABILITY
from .running import LazyFrame

# Past this, exp() overflows, which some engines raise on.
_LARGEST_EXPONENT = 709


def score_columns(width: int) -> list[nw.Expr]:
    return [nw.col(f"s{place}") for place in range(width)]


def _with_scores(frame: LazyFrame, scores: list[nw.Expr]) -> LazyFrame:
    return frame.with_columns(**{f"s{place}": score for place, score in enumerate(scores)})


def with_highest(frame: LazyFrame, name: str, left: list[nw.Expr]) -> LazyFrame:
    """By knock-out rounds. On Dask, `max_horizontal` would shuffle the rows by their index."""
    while len(left) > 1:
        pairs = enumerate(zip(left[::2], left[1::2], strict=False))
        winners = {
            f"round{len(left)}_{n}": nw.when(a >= b).then(a).otherwise(b) for n, (a, b) in pairs
        }
        frame = frame.with_columns(**winners)
        left = [*map(nw.col, winners), *left[2 * len(winners) :]]
    return frame.with_columns(left[0].alias(name))


def sigmoid(logit: nw.Expr) -> nw.Expr:
    return nw.when(~logit.is_null()).then(
        1 / (1 + (logit.clip(-_LARGEST_EXPONENT, None) * -1).exp())
    )


def as_probabilities(frame: LazyFrame, width: int) -> LazyFrame:
    scores, top = score_columns(width), nw.col("top")
    if width == 1:
        return frame.with_columns(s0=sigmoid(scores[0]), lone=sigmoid(scores[0]))
    frame = with_highest(frame, "top", scores)
    frame = _with_scores(
        frame, [nw.when(top.abs() < np.inf).then((each - top).exp()) for each in scores]
    )
    return _with_scores(
        frame.with_columns(top=reduce(add, scores)), [each / top for each in scores]
    )


def as_differences(frame: LazyFrame, precision: np.dtype[Any]) -> LazyFrame:
    first, second = score_columns(2)
    lead = (second - first).cast(nw.Float32 if precision == np.float32 else nw.Float64)
    lead = nw.when((first != second) | (first.abs() < np.inf)).then(lead.cast(nw.Float64))
    return _with_scores(frame, [lead * -1 + 0.0, lead])


def _is_empty(width: int) -> nw.Expr:
    return reduce(and_, (each == 0 for each in score_columns(width))).fill_null(False)


def without_empty_rows(frame: LazyFrame, width: int) -> LazyFrame:
    marked = frame.with_columns(is_empty=_is_empty(width))
    return _with_scores(
        marked, [nw.when(~nw.col("is_empty")).then(each) for each in score_columns(width)]
    )


def telling_columns(width: int) -> dict[str, nw.Expr]:
    """For each row, what tells the form of several score columns once it is added up."""
    scores = score_columns(width)
    flags = {
        "empty": _is_empty(width),
        "outside": reduce(
            or_, ((each < LOWEST_PROBABILITY) | (each > HIGHEST_PROBABILITY) for each in scores)
        ),
    }
    sums = {}
    if width == 2:
        total = sums["pair"] = nw.when(~_is_empty(2)).then(scores[0] + scores[1])
        flags |= {f"off{whole}": (total - whole).abs() > ROUNDING * whole for whole in WHOLES}
    return sums | {name: flag.fill_null(False).cast(nw.Int32) for name, flag in flags.items()}
