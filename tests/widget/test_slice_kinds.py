"""Slices: which are marked as different, which columns are binned, and many at once."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom
from sklearn import metrics as sk

from cmwidget import ConfusionMatrix, ConfusionMatrixWidget
from cmwidget._metrics.gaps import chance_of_gap
from cmwidget._metrics.registry import find_metric

from .wire import Browser

ROWS = 2000


def noisy(rng, error_rate=0.15):
    truth = rng.random(ROWS) < 0.2
    return truth, truth ^ (rng.random(ROWS) < error_rate)


def marked(model, column, name):
    return model.by(column)._sliced.beyond_chance(find_metric(name), 1)


@pytest.mark.parametrize(
    ("name", "count", "error_rate", "weights"),
    [
        ("recall", 10, 0.15, None),
        ("accuracy", 100, 0.01, None),
        ("f1", 8, 0.15, None),
        ("accuracy", 20, 0.05, lambda rng, truth: rng.lognormal(0, 1.5, ROWS)),
        ("precision", 10, 0.15, lambda rng, truth: np.where(truth, 0.5, 20.5)),
    ],
)
def test_noise_is_seldom_marked(name, count, error_rate, weights):
    alarms = 0
    for rng in map(np.random.default_rng, range(100)):
        truth, predicted = noisy(rng, error_rate)
        model = ConfusionMatrix(truth, predicted, sample_weight=weights and weights(rng, truth))
        alarms += marked(model, rng.integers(0, count, ROWS), name).any()
    assert alarms <= 5


@pytest.mark.parametrize("name", ["accuracy", "f1", "macro_f1"])
def test_a_bad_slice_is_marked(name):
    rng = np.random.default_rng(0)
    group = rng.integers(0, 20, ROWS)
    truth, predicted = noisy(rng, np.where(group == 7, 0.5, 0.1))
    w = ConfusionMatrixWidget(truth, predicted, data={"group": group})
    table = Browser(w).ask("slices", column=0, metrics=[name], code=1)
    assert (table["names"][0], table["differs"]) == ("7", [-1] + [0] * 19)


def test_the_chance_of_a_gap_is_binomial():
    rng = np.random.default_rng(0)
    (truth, predicted), group = noisy(rng), rng.integers(0, 30, ROWS)
    slices = ConfusionMatrix(truth, predicted).by(group)._sliced
    share, whole = find_metric("accuracy"), slices.whole.counts
    hits = np.bincount(group, truth == predicted)
    law = binom(np.bincount(group), np.mean(truth == predicted))
    np.testing.assert_allclose(
        slices.each(lambda own: chance_of_gap(share, None, own, whole)),
        np.minimum(2 * np.minimum(law.cdf(hits), law.sf(hits - 1)), 1),
    )


COLUMNS = {
    "decimal": lambda step: Decimal(step) / 4,
    "date": lambda step: datetime.date(2024, 1, 1) + datetime.timedelta(step),
    "duration": lambda step: datetime.timedelta(minutes=step),
    "short duration": lambda step: datetime.timedelta(milliseconds=step),
}


@pytest.mark.parametrize("holder", ["pandas", "arrow types", "polars", "arrow", "lazy", "duckdb"])
@pytest.mark.parametrize("kind", COLUMNS)
def test_decimals_dates_and_durations_are_binned(kind, holder):
    pa, pl = pytest.importorskip("pyarrow"), pytest.importorskip("polars")
    columns = {"y": [0, 1] * 50 + [0], "x": [*map(COLUMNS[kind], range(100)), None]}
    table = pa.table(columns)
    frame = {
        "pandas": lambda: pd.DataFrame(columns),
        "arrow types": lambda: table.to_pandas(types_mapper=pd.ArrowDtype),
        "polars": lambda: pl.from_arrow(table),
        "arrow": lambda: table,
        "lazy": lambda: pl.from_arrow(table).lazy(),
        "duckdb": lambda: pytest.importorskip("duckdb").from_arrow(table),
    }[holder]()
    w = ConfusionMatrixWidget.from_frame(frame, "y", "y")
    browser = Browser(w)
    place = browser.state["_scene"]["columns"].index("x")
    answer = browser.ask("slices", column=place, metrics=["accuracy"], code=None)
    assert (answer["count"], sum(answer["sizes"])) == (6, 101)
    browser.set(selected_slice=[place, 1])
    read = {"decimal": float, "date": pd.Timestamp}.get(kind, pd.Timedelta)
    inside = [read(value) in w.selected_slice[1] for value in columns["x"][:-1]]
    assert 15 < w.summary.n == sum(inside) < 25


def test_gaps_take_any_name_of_a_metric():
    rng = np.random.default_rng(0)
    slices = ConfusionMatrix(*noisy(rng)).by(rng.integers(0, 3, ROWS))
    pd.testing.assert_frame_equal(
        slices.gaps("Sensitivity").rename(columns={"Sensitivity": "recall"}), slices.gaps("recall")
    )
    with pytest.raises(ValueError, match="has no costs"):
        slices.gaps("cost")


@pytest.mark.filterwarnings("ignore")
def test_slices_of_many_classes_agree_across_batches():
    rng = np.random.default_rng(0)
    truth, group = rng.integers(0, 3000, 20_000), rng.integers(0, 100, 20_000)
    predicted = np.where(rng.random(20_000) < 0.7, truth, rng.permutation(truth))
    summary = ConfusionMatrix(truth, predicted).by(group).summary
    for value in (0, 50, 99):
        own = truth[group == value], predicted[group == value]
        assert summary.macro_f1[value] == pytest.approx(sk.f1_score(*own, average="macro"))
        assert summary.mcc[value] == pytest.approx(sk.matthews_corrcoef(*own))


@pytest.mark.filterwarnings("ignore")
def test_too_many_slices_of_too_many_classes_are_refused():
    rows = np.arange(10_000)
    slices = ConfusionMatrix(rows, rows).by(rows)
    with pytest.raises(ValueError, match="10,000 slices of 10,000 classes"):
        slices.gaps()
    assert slices[7].summary.n == 1
