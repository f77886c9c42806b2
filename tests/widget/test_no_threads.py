"""In Pyodide, starting a thread raises."""

import threading

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix, roc_auc_score

from cmwidget import ConfusionMatrix, ConfusionMatrixWidget
from cmwidget._core import chunks as _chunks

from ..brute import table
from ..samples import fraud
from .wire import Browser


@pytest.fixture(autouse=True)
def no_threads(monkeypatch):
    refused = []

    def refuse(thread):
        refused.append(thread)
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(_chunks, "_THREADS", 4)
    monkeypatch.setattr(threading.Thread, "start", refuse)
    yield
    assert refused, "The work was too small to want a thread"


def test_rows_enough_for_threads():
    truth, scores = fraud(2_100_000)
    cm = ConfusionMatrix(truth, y_score=scores, threshold=0.3)
    assert table(cm) == confusion_matrix(truth, scores >= 0.3).tolist()
    assert cm.metric("roc_auc")[1] == pytest.approx(roc_auc_score(truth, scores))
    assert table(cm.by(truth % 2)[1])[1] == table(cm)[1]


def test_a_fast_loop_ends_on_its_last_value():
    w = ConfusionMatrixWidget([0, 1, 1], y_score=[0.1, 0.6, 0.4])
    browser = Browser(w)
    for step in range(300):
        w.threshold = step / 401
    assert browser.settings["threshold"] == 299 / 401


@pytest.mark.parametrize("engine", ["polars", "duckdb"])
def test_an_engine_over_a_frame_in_memory(engine):
    truth, scores = fraud()
    module, frame = pytest.importorskip(engine), {"y": truth, "p": scores}
    lazy = module.LazyFrame(frame) if engine == "polars" else module.from_df(pd.DataFrame(frame))
    cm = ConfusionMatrix.from_frame(lazy, "y", y_score="p").at(0.3)
    assert np.array_equal(cm.matrix, confusion_matrix(truth, scores >= 0.3))
