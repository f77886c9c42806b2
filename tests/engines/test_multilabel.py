"""Multilabel columns on each engine, against the same rows in memory."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

from cmwidget import OVERALL, ConfusionMatrix, MultilabelMatrix
from cmwidget._sources.engine import query

from ..label_trials import tagged

NAMES = ["a", "b", "c"]
SCORES = [f"p_{name}" for name in NAMES]
# Dask plans these wide queries slowly.
_SLOW = [pytest.param(name, marks=pytest.mark.heavy) for name in ("dask", "spark")]
on_each_engine = pytest.mark.parametrize("reader", ["path", "polars", *_SLOW], indirect=True)


@pytest.fixture(scope="module")
def posts():
    truth, scores = tagged(0, 600, 3)
    frame = pd.DataFrame(np.hstack([truth, scores.round(3)]), columns=NAMES + SCORES)
    frame["tags"] = [[name for name, has in zip(NAMES, row, strict=True) if has] for row in truth]
    frame["guess"] = [
        [name for name, at in zip("abz", row, strict=True) if at > 0.5] for row in scores
    ]
    frame["w"], frame["user"], frame["site"] = (
        np.linspace(1, 2, 600),
        np.arange(600) // 10,
        np.arange(600) % 3,
    )
    frame.loc[::41, "b"] = frame.loc[::37, "p_c"] = np.nan
    frame.loc[::53, "tags"] = None
    return frame


def both(reader, write, frame, *columns, **options):
    return [
        ConfusionMatrix.from_frame(each, *columns, **options)
        for each in (reader(write(frame)), frame)
    ]


def agree(models, read, **tolerance):
    one, other = (pd.DataFrame(read(each)) for each in models)
    pd.testing.assert_frame_equal(one, other, **tolerance)


@on_each_engine
def test_a_column_for_each_label(reader, write, posts):
    frame = posts.drop(columns=["tags", "guess"])
    models = both(
        reader, write, frame, NAMES, y_score=SCORES[::-1], sample_weight="w", cluster="user"
    )
    models = [each.at({"a": 0.3}) for each in models]
    assert isinstance(models[0], MultilabelMatrix)
    agree(models, lambda cm: cm.summary)
    agree(models, lambda cm: cm.confusions())
    agree(models, lambda cm: cm.by("site").gaps())
    agree(models, lambda cm: cm.binary("b").summary)
    agree(models, lambda cm: cm.curve())
    agree(models, lambda cm: cm.intervals(metrics=["recall", "macro_f1", "subset_accuracy"]))


@on_each_engine
def test_lists_of_labels(reader, write, posts, request):
    if "dask" in request.node.name:
        with pytest.raises(TypeError, match=r"lists? of labels"):
            ConfusionMatrix.from_frame(reader(write(posts)), "tags", "guess", multilabel=True)
        return
    models = both(reader, write, posts, "tags", "guess")
    agree(models, lambda cm: cm.matrix)
    agree(models, lambda cm: cm.summary)
    agree(models, lambda cm: cm.where({"site": 1}).matrix)
    agree(models, lambda cm: cm.intervals().loc[OVERALL], atol=0.01)
    agree(both(reader, write, posts, "tags", y_score=SCORES), lambda cm: cm.score_metrics.roc_auc)


def test_vectors_logits_and_many_labels(write, scans):
    truth, scores = tagged(1, 200, 30)
    frame = pd.DataFrame({"y": list(truth.astype(int)), "z": list(logit(scores))})
    on_engine = ConfusionMatrix.from_frame(write(frame), "y", y_score="z", from_logits=True)
    pd.testing.assert_frame_equal(on_engine.matrix, ConfusionMatrix(truth, y_score=scores).matrix)
    assert len(scans) == 5


def test_what_cannot_be_read_is_refused(write, posts, monkeypatch):
    path, one_hot = (
        write(posts),
        write(pd.DataFrame(np.eye(2)[:, [0, 1, 0, 1]], columns=["a", "b", "p_a", "p_b"])),
    )
    refused = {
        "y_pred holds values other than 0 and 1": (path, NAMES, SCORES),
        "exactly one label": (one_hot, ["a", "b"], ["p_a", "p_b"]),
        "the same label twice": (write(pd.DataFrame({"y": [["a", "a"], ["b"]]})), "y", "y"),
    }
    for message, arguments in refused.items():
        with pytest.raises(ValueError, match=message):
            ConfusionMatrix.from_frame(*arguments)
    assert (
        ConfusionMatrix.from_frame(*refused["exactly one label"], multilabel=True).summary[
            "micro_f1"
        ]
        == 1
    )
    cm = ConfusionMatrix.from_frame(path, NAMES, y_score=SCORES)
    with pytest.raises(ValueError, match="Concatenate the frames"):
        cm + cm
    monkeypatch.setattr(query, "MOST_GROUPS", 10)
    with pytest.raises(ValueError, match="patterns of true and predicted labels"):
        _ = cm.at(0.3).matrix
