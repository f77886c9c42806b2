"""Each check fires on its mistake, in memory and on an engine, and rarely on sound models."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from cmwidget import ConfusionMatrix as CM
from cmwidget import InputNotice
from cmwidget._model.notices import CHECKS, NAME_CHECKS
from cmwidget._model.score_notices import SCORE_CHECKS

from ..samples import fraud, softmax_scores
from ..simulations import false_alarms

TRUTH, SCORES = fraud(400)
GRADES, GRADE_SCORES = softmax_scores(300, 3, skill=3)
WITH_STRAYS = np.append(SCORES[:-2], [-1, 1.2])
ROUNDED = [[0.5, 0.49], [0.49, 0.5], [0.51, 0.505], [0.2, 0.8]]

# By the name of the check: its message, and the truth, predictions, scores and options that trip it.
MISTAKES = [
    ("spelled_alike", r"'Spam', 'spam '.*merge_classes", ["Spam", "spam ", "ham"], ["Spam"] * 3, None, {}),
    ("spelled_alike", "differ only in case", ["caf\u00e9", "cafe\u0301"], ["caf\u00e9"] * 2, None, {}),
    ("placeholders", "'-' is counted as a class", ["-", "0", "1"], ["-", "1", "1"], None, {}),
    ("placeholders", "'nan' is counted as a class", ["a", "a"], ["a", "nan"], None, {}),
    ("joined_labels", r"'b#a' looks like several.*split\('#'\)", ["a#b", "c"], ["b#a", "c"], None, {}),
    ("joined_labels", "'a, b' looks like several", ["a, b", "a", "b"], ["a", "a", "b"], None, {}),
    ("stray_answers", r"abstained: \['Sure! a'\]", list("aabb"), ["a", "Sure! a", "b", "b"], None, {"labels": ["a", "b"]}),
    ("no_shared_class", r"share no class: \['a'\] against \['b'\]", ["a"], ["b"], None, {}),
    ("never_true", "3 classes are predicted and never true.*pass labels",
     list("ab") * 10, [*"ab" * 8, "It is a", "b!", "maybe", "b"], None, {}),
    ("similar_names", r"merge_classes\({'refunds': 'refund'}\)",
     ["refund", "refund", "order", "order", "order"], ["refunds", "refunds", *["order"] * 3], None, {}),
    ("renumbered", r"would be 1.00 .*{0: 2, 1: 0, 2: 1}. Recode", [0, 1, 2] * 50, [1, 2, 0] * 50, None, {}),
    ("renumbered", "{0: 1, 1: 0}", TRUTH, 1 - TRUTH, None, {}),
    ("renumbered", "{-1: 0, 0: 1, 1: -1}.*score_labels.*ignore_label=-1",
     np.where(GRADES == 2, -1, GRADES), None, GRADE_SCORES, {}),
    ("joined_labels", "a list as text", ["['a', 'b']", "['a']"], ["['a']"] * 2, None, {}),
    ("out_of_range", "add 1 to y_pred", [1, 2, 3] * 20, [0, 1, 2, 1, 2, 0, 0, 0, 1] * 6 + [0, 1, 2] * 2, None, {}),
    ("out_of_range", "ignore_label=-1", [-1, 0, 1] * 10, [0, 0, 1] * 10, None, {}),
    ("unscored_classes", r"No score column is for \['d'\]", list("abd"), None, np.eye(3) * 0.7 + 0.1, {"score_labels": list("abc")}),
    ("unlike_predict", "1 row differs", [0, 1, 0, 1], None, ROUNDED, {}),
    ("stray_scores", "2 rows lie outside 0 to 1, as far as -1 and 1.2", TRUTH, None, WITH_STRAYS, {}),
    ("two_values", "looks like predictions", [0, 1, 1], None, [0, 1, 0], {}),
    ("two_values", "looks like predictions", [0, 1, 2], None, np.eye(3), {}),
    ("constant_score", "is 1 in every row.*only one class", TRUTH, None, np.ones(400), {}),
    ("never_under_half", "never under 0.5.*y_pred", TRUTH, None, np.random.default_rng(1).uniform(0.5, 1, 400), {}),
    ("inverted_score", "low scores may mean 1.*pass -y_score, or pos_label=0", TRUTH, None, -np.log(SCORES), {}),
    ("inverted_score", "pass 1 - y_score", TRUTH, None, 1 - SCORES, {"threshold": 0.3}),
    ("score_for_confidence", "pass y_score alone", TRUTH, (SCORES > 0.5) * 1, SCORES, {}),
]  # fmt: skip


def in_memory(truth, guess, scores, options):
    return CM(truth, guess, y_score=scores, **options)


def on_engine(truth, guess, scores, options):
    columns = {"truth": truth} | ({} if guess is None else {"guess": guess})
    matrix = np.zeros((0, 0)) if scores is None else np.reshape(scores, (len(truth), -1)).T
    names = [f"column_{place}" for place in range(len(matrix))]
    frame = pl.LazyFrame(columns | dict(zip(names, matrix, strict=True)))
    guess = None if guess is None else "guess"
    return CM.from_frame(frame, "truth", guess, y_score=names or None, **options)


@pytest.mark.parametrize("build", [in_memory, on_engine])
@pytest.mark.parametrize("mistake", MISTAKES, ids=lambda mistake: mistake[0])
def test_a_mistake_gives_its_notice_and_no_other(build, mistake):
    _, message, *arguments = mistake
    with pytest.warns(InputNotice, match=message) as caught:
        cm = build(*arguments)
    assert [str(each.message) for each in caught] == cm.notices
    assert len(cm.notices) == 1
    assert caught[0].filename == __file__


def test_every_check_has_a_mistake():
    tested = {mistake[0] for mistake in MISTAKES} | {"swapped_arguments"}
    assert {check.__name__ for check in (*NAME_CHECKS, *CHECKS, *SCORE_CHECKS)} == tested


@pytest.mark.parametrize(
    "names", [("y_true", "y_pred"), ("label", "prediction"), ("Actual", "Predicted")]
)
def test_swapped_arguments(names):
    frame = pd.DataFrame(dict(zip(names, ([0, 1, 1], [0, 1, 0]), strict=True)))
    assert not CM.from_frame(frame, *names).notices
    for each in (frame, pl.LazyFrame(frame.to_dict("list"))):
        with pytest.warns(InputNotice, match="look swapped"):
            CM.from_frame(each, *names[::-1])


def test_a_long_input_with_a_given_threshold_is_checked_too():
    truth, scores = fraud(200_000)
    with pytest.warns(InputNotice, match="low scores may mean"):
        CM(truth, y_score=1 - scores, threshold=0.5)


def test_sound_models_are_rarely_noticed():
    assert max(false_alarms(trials=300).values()) <= 0.01
