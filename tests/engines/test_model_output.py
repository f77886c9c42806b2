"""Logits, padding, stray answers and confidences are read on an engine as they are in memory."""

import numpy as np
import pandas as pd
import pytest

from cmwidget import ABSTAINED, ConfusionMatrixWidget

from ..samples import fraud, softmax_scores
from ..strategies import QUIET
from ..widget.wire import Browser
from .test_engines import assert_same, both

TRUTH, SCORES = softmax_scores(600, 3)
LOGITS = np.log(SCORES) + np.arange(600)[:, None] % 5
BINARY, LONE = fraud(600)
GUESS = SCORES.argmax(axis=1)


def with_rows(scores, *rows):
    return np.vstack([rows, scores[len(rows) :]])


CASES = {
    "two logits": (TRUTH % 2, None, with_rows(LOGITS[:, :2], [1, 1], [np.nan, 1], [0, 0]), {}),
    "two narrow logits": (TRUTH % 2, None, LOGITS[:, :2].astype("f4"), {}),
    "softmax": (TRUTH, None, with_rows(LOGITS, [900, -np.inf, 0], [np.nan, 1, 2]), {"from_logits": True}),
    "sigmoid": (BINARY, None, with_rows(np.log(LONE / (1 - LONE))[:, None], [-900], [900], [np.nan]), {"from_logits": True}),
    "rows of zeros": (TRUTH, None, with_rows(SCORES, [0, 0, 0]), {}),
    "strays": (BINARY, None, with_rows(LONE[:, None], [-1], [1.2]), {}),
    "percent": (BINARY, None, LONE[:, None] * 100, {}),
    "padding": (np.where(LONE > 0.8, -100, TRUTH), None, SCORES, {}),
    "confidence": (TRUTH, np.where(LONE > 0.9, 7, GUESS), SCORES.max(axis=1)[:, None], {"labels": [0, 1, 2]}),
}  # fmt: skip


@pytest.mark.filterwarnings(QUIET)
@pytest.mark.parametrize(("truth", "guess", "scores", "options"), CASES.values(), ids=CASES)
def test_read_as_in_memory(reader, write, truth, guess, scores, options):
    frame = pd.DataFrame(scores).add_prefix("column_")
    columns, y_pred = list(frame), None if guess is None else "guess"
    frame = frame.assign(y=truth, guess=0 if guess is None else guess)
    in_memory, on_engine = both(
        frame, reader(write(frame)), "y", y_pred, y_score=columns, **options
    )
    assert_same(in_memory, on_engine)
    assert_same(in_memory.at(0.6), on_engine.at(0.6))
    assert on_engine.notices == in_memory.notices


@pytest.mark.filterwarnings(QUIET)
def test_rows_slices_and_searches_of_a_label_with_its_confidence(write):
    frame = pd.DataFrame(
        {
            "y": TRUTH,
            "guess": np.where(LONE > 0.9, 7, GUESS),
            "p": SCORES.max(axis=1),
            "fold": BINARY,
        }
    )
    in_memory, on_engine = (
        each.at(0.6)
        for each in both(frame, write(frame), "y", "guess", y_score="p", labels=[0, 1, 2])
    )
    for cell in ((0, 1), (1, ABSTAINED)):
        assert sorted(on_engine.rows(*cell)["p"]) == sorted(in_memory.rows(*cell)["p"])
    assert_same(in_memory.by("fold")[1], on_engine.by("fold")[1])
    goal = {"at_least": {"covered_accuracy": 0.95}}
    assert on_engine.best_threshold(**goal) == in_memory.best_threshold(**goal)
    first, second = (Browser(ConfusionMatrixWidget(each)).rows() for each in (in_memory, on_engine))
    assert first["scores"] == second["scores"]


def test_weight_kind(write):
    frame = pd.DataFrame({"y": TRUTH, "guess": GUESS, "w": np.arange(600) % 9})
    with pytest.raises(ValueError, match="weight_kind"):
        both(frame, write(frame), "y", "guess", sample_weight="w")[1].intervals()
    for kind in ("repeats", "sampling"):
        models = both(frame, write(frame), "y", "guess", sample_weight="w", weight_kind=kind)
        pd.testing.assert_frame_equal(*(each.intervals() for each in models))
