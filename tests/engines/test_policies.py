"""Bands and thresholds per class on engines, against the same rows in memory."""

import numpy as np
import pytest

from cmwidget import ABSTAINED, samples
from cmwidget import ConfusionMatrix as CM
from cmwidget import ConfusionMatrixWidget as W
from cmwidget._sources.engine import refining

from ..widget.wire import Browser

COSTS = {"fp": 5, "fn": "amount", "abstained": 2}


def both(reader, folder, rows, *columns, **options):
    rows.to_parquet(folder / "0.parquet")
    return [
        CM.from_frame(each, "label", *columns, **options) for each in (rows, reader(str(folder)))
    ]


def assert_same(one, other):
    assert one.matrix.columns.tolist() == other.matrix.columns.tolist()
    np.testing.assert_allclose(one.matrix, other.matrix)
    np.testing.assert_allclose(one.summary, other.summary)


@pytest.fixture(scope="module")
def fraud(reader, tmp_path_factory):
    rows = samples.fraud(30_000).drop(columns="time")
    rows.loc[::500, "score"] = np.nan
    options = {"y_score": "score", "pos_label": "fraud", "costs": COSTS}
    return both(reader, tmp_path_factory.mktemp("fraud"), rows, **options)


@pytest.fixture(scope="module")
def animals(reader, tmp_path_factory):
    rows = samples.animals(4000).assign(weight=np.arange(4000) % 3 + 0.5)
    options = {"y_score": samples.ANIMALS, "sample_weight": "weight"}
    return both(reader, tmp_path_factory.mktemp("animals"), rows, **options)


def test_a_band(fraud):
    held, counted = (each.at((0.0123456, 0.4321987)) for each in fraud)
    assert_same(held, counted)
    assert_same(held.by("channel")["app"], counted.by("channel")["app"])
    reviewed = [each.rows("fraud", ABSTAINED).amount for each in (held, counted)]
    assert sorted(reviewed[0]) == sorted(reviewed[1])
    assert counted.to_code("sql") == held.to_code("sql")


@pytest.mark.parametrize(
    "goal",
    [
        {"at_least": {"precision": {"ok": 0.997, "fraud": 0.9}}, "confidence": 0.9},
        {"at_least": {"precision": 0.5}},
        {"metric": "cost", "at_most": {"abstained": 2000}},
        {"metric": "covered_accuracy", "at_least": {"coverage": 0.9}},
    ],
)
def test_the_best_band_is_exact_inside_bins(fraud, goal):
    held, counted = fraud
    assert_same(held.at(held.best_band(**goal)), held.at(counted.best_band(**goal)))


def test_thresholds_per_class(animals):
    own = {"dog": 0.876543, "wolf": 0.7123456, "owl": 0.5}
    held, counted = (each.at(0.412345).at(own) for each in animals)
    assert_same(held, counted)
    assert_same(held.by("light")["dusk"], counted.by("light")["dusk"])
    assert sorted(held.rows("dog", ABSTAINED).dog) == sorted(counted.rows("dog", ABSTAINED).dog)


@pytest.mark.parametrize("is_long", [False, True])
def test_the_best_thresholds_are_exact_inside_bins(animals, is_long, monkeypatch):
    if is_long:
        monkeypatch.setattr(refining, "_MOST_EXACT_ROWS", 0)
        monkeypatch.setattr(refining, "_FINER_BINS", (24, 5000))
    held, counted = (
        each.best_thresholds("recall", at_least={"precision": 0.9}) for each in animals
    )
    assert held == counted


def test_the_rows_tab_measures_from_the_threshold_that_applies(fraud, animals):
    for models, policy, column in ((fraud, (0.02, 0.4), "amount"), (animals, {"dog": 0.8}, "cat")):
        pages = []
        for model in models:
            w = W(model.at(policy), pinned_threshold=0.3)
            pages.append(Browser(w).rows("nearest", size=20, change="flipped"))
            w.close()
        assert len({(page["total"], *page["scores"]) for page in pages}) == 1, column
