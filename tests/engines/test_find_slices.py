"""The search for slices and `where` on each engine, against the same rows in memory."""

import numpy as np
import pandas as pd
import pytest

from cmwidget import ConfusionMatrix as CM
from cmwidget import samples

from ..slice_trials import columns, meeting

BAD = {"channel": "app", "country": "BR"}


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(0)
    data = columns(20_000, random)[["channel", "country", "amount"]]
    data.loc[::50, "country"] = None
    is_wrong = random.random(20_000) < np.select(
        [meeting(data, BAD), data.amount >= 300], [0.6, 0.4], 0.05
    )
    truth, sureness = random.integers(2, size=20_000), random.uniform(0.01, 0.5, 20_000)
    return data.assign(
        truth=np.where(np.arange(20_000) % 97, truth, np.nan),
        score=0.5 + sureness * (2 * (truth ^ is_wrong) - 1),
        weight=random.uniform(0.5, 2, 20_000),
        number=np.arange(20_000),
    )


@pytest.mark.parametrize(
    "reader",
    [
        "path",
        "polars",
        *(pytest.param(each, marks=pytest.mark.heavy) for each in ("dask", "spark")),
    ],
    indirect=True,
)
def test_the_same_slices_from_counts_alone(reader, write, frame, scans):
    options = {"y_score": "score", "sample_weight": "weight"}
    there = CM.from_frame(reader(write(frame)), "truth", **options)
    scans.clear()
    found, wanted = there.find_slices(), CM.from_frame(frame, "truth", **options).find_slices()
    assert found["where"].tolist() == [BAD, {"amount": pd.Interval(300, np.inf, "left")}]
    assert found.attrs["skipped"] == wanted.attrs["skipped"]
    pd.testing.assert_frame_equal(found.iloc[:, :-1], wanted.iloc[:, :-1])
    assert np.log(found.p_value).tolist() == pytest.approx(np.log(wanted.p_value), rel=0.1)
    assert max(scans) < len(frame) / 4


@pytest.fixture(params=["duckdb", "polars"])
def lazy(request, write):
    module = pytest.importorskip(request.param)
    return write if request.param == "duckdb" else lambda own: module.scan_parquet(write(own))


@pytest.mark.parametrize(
    ("options", "metric", "label"),
    [
        ({"y_pred": "predicted"}, "accuracy", None),
        ({"y_score": samples.ANIMALS}, "recall", "dog"),
        ({"y_score": samples.ANIMALS, "threshold": 0.8}, "coverage", None),
    ],
)
def test_several_classes(lazy, options, metric, label):
    frame = samples.animals().drop(columns=samples.ANIMALS if "y_pred" in options else [])
    found, wanted = (
        CM.from_frame(each, "label", **options).find_slices(metric, label=label)
        for each in (lazy(frame), frame)
    )
    assert found["where"].tolist() == [{"light": "night"}]
    assert found.attrs == wanted.attrs
    pd.testing.assert_frame_equal(found, wanted)


STEPS = np.random.default_rng(0).integers(3000, size=6000)
TIMES = pd.Timestamp("2024-01-01") + pd.to_timedelta(STEPS, "D")
KINDS = {
    "times": TIMES,
    "dates": TIMES.date,
    "durations": pd.to_timedelta(STEPS, "min"),
    "integers": STEPS,
    "float32": (STEPS / 3000).astype(np.float32),
    "skewed": np.exp(STEPS / 100),
    "missing": np.where(STEPS < 2700, STEPS, np.nan),
    "flag": STEPS >= 2700,
    "many values": np.where(STEPS >= 2700, "late", (STEPS // 2).astype(str)),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_column(lazy, kind):
    random, is_late = np.random.default_rng(1), STEPS >= 2700
    truth = random.integers(2, size=6000)
    guess = truth ^ (random.random(6000) < np.where(is_late, 0.6, 0.05))
    frame = pd.DataFrame({"x": KINDS[kind], "z": STEPS % 2, "truth": truth, "guess": guess})
    # Parquet has no durations, so DuckDB gets those from the frame itself.
    held = lazy(frame)
    if kind == "durations" and isinstance(held, str):
        held = pytest.importorskip("duckdb").from_df(frame)
    found = CM.from_frame(held, "truth", "guess").find_slices()
    rows = CM.from_frame(frame, "truth", "guess").where(found["where"][0]).rows().index
    assert (len(found), found.n[0]) == (1, len(rows))
    assert is_late[rows].mean() > 0.9
    assert is_late[rows].sum() > 0.9 * is_late.sum()


def test_another_class_mix_and_a_band(lazy, frame):
    found, wanted = (
        CM.from_frame(each, "truth", y_score="score")
        .with_prevalence(0.1)
        .at((0.48, 0.52))
        .find_slices(columns=list(BAD))
        for each in (lazy(frame), frame)
    )
    assert found["where"].tolist() == [BAD]
    pd.testing.assert_frame_equal(found, wanted, rtol=1e-6, atol=0)


def test_where(reader, write, frame):
    where = {
        "country": [None, "BR"],
        "amount": pd.Interval(20, 100),
        "number": pd.Interval(9, np.inf),
    }
    there, here = (
        CM.from_frame(each, "truth", y_score="score").at(0.3).where(where)
        for each in (reader(write(frame)), frame)
    )
    assert there.matrix.equals(here.matrix)


def test_refusals(lazy, frame):
    cm = CM.from_frame(lazy(frame), "truth", y_score="score")
    for call in (cm.suspects, lambda: cm.relabel({0: 1})):
        with pytest.raises(ValueError, match="rows in memory"):
            call()
    with pytest.raises(ValueError, match="no rows where channel is post"):
        cm.where({"channel": "post"})
    with pytest.raises(ValueError, match="With cluster"):
        CM.from_frame(lazy(frame), "truth", y_score="score", cluster="channel").find_slices()
