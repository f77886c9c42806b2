"""Clusters and a class mix on each engine, against the same rows in memory."""

import numpy as np
import pandas as pd
import pytest

from cmwidget import ConfusionMatrix
from cmwidget._metrics.registry import find_metric
from cmwidget._sources.engine import clusters, query

from ..cluster_trials import Patients


@pytest.fixture(scope="module")
def visits():
    truth, scores, patient = Patients(0.6, 0.5, 1.5).rows(1, 40, 50)
    frame = pd.DataFrame({"y": truth * 1.0, "p": scores, "id": [f"P{each}" for each in patient]})
    frame["w"], frame["site"] = np.random.default_rng(0).integers(1, 4, len(frame)), patient % 3
    frame.loc[::97, "p"] = np.nan
    frame.loc[::89, ["y", "id"]] = None
    return frame


def both(reader, write, frame, **options):
    frames = reader(write(frame)), frame
    return [ConfusionMatrix.from_frame(each, "y", y_score="p", **options) for each in frames]


def test_clusters_give_the_intervals_slices_and_searches_of_memory(reader, write, visits):
    on_engine, in_memory = both(reader, write, visits, cluster="id")
    pd.testing.assert_frame_equal(on_engine.intervals(), in_memory.intervals(), atol=1e-3)
    slices = [each.by("site") for each in (on_engine, in_memory)]
    pd.testing.assert_frame_equal(*(each.gaps("recall") for each in slices))
    assert not slices[0]._sliced.beyond_chance(find_metric("accuracy"), 1).any()
    goal = {"at_least": {"precision": 0.8}, "confidence": 0.95}
    assert on_engine.best_threshold("recall", **goal) == in_memory.best_threshold("recall", **goal)


def test_a_prevalence_costs_no_scan_and_gives_the_numbers_of_memory(reader, write, visits, scans):
    options = {"sample_weight": "w", "weight_kind": "repeats", "costs": {"fp": 2, "fn": "w"}}
    observed = both(reader, write, visits, **options)
    scans.clear()
    on_engine, in_memory = (each.with_prevalence(0.02) for each in observed)
    pd.testing.assert_series_equal(on_engine.summary, in_memory.summary)
    pd.testing.assert_frame_equal(on_engine.intervals(), in_memory.intervals(), atol=1e-3)
    assert scans == []
    assert on_engine.weight_kind == "repeats"
    assert on_engine.best_threshold("cost") == in_memory.best_threshold("cost")
    assert on_engine.rows(1, 0).weight.sum() == pytest.approx(in_memory.matrix.loc[1, 0])
    parts = [each.by("site")[1] for each in (on_engine, in_memory)]
    pd.testing.assert_frame_equal(*(part.matrix for part in parts))
    pd.testing.assert_frame_equal(*(part.with_prevalence(None).matrix for part in parts))


def test_ranges_of_scores_give_the_auc_nearly_the_same_interval(write, visits, monkeypatch, scans):
    monkeypatch.setattr(clusters, "_MOST_RANKED_ROWS", 100)
    many = pd.concat([visits.assign(p=visits.p * (1 - step * 1e-6)) for step in range(10)])
    on_engine, in_memory = (
        each.intervals(metrics="roc_auc") for each in both(str, write, many, cluster="id")
    )
    pd.testing.assert_frame_equal(on_engine, in_memory, atol=1e-3)
    assert scans[-1] < len(many) / 10


def test_slices_share_one_query_by_cluster(write, visits, scans):
    slices = ConfusionMatrix.from_frame(write(visits), "y", y_score="p", cluster="id").by("site")
    _ = slices.summary
    scans.clear()
    slices.gaps("f1")
    assert len(scans) == 1


def test_what_an_engine_cannot_do_with_clusters_is_refused(write, visits, monkeypatch):
    with pytest.raises(ValueError, match="cluster is missing in 23 of the rows"):
        ConfusionMatrix.from_frame(write(visits.fillna({"y": 0})), "y", y_score="p", cluster="id")
    with pytest.raises(TypeError, match="cluster names a column"):
        ConfusionMatrix.from_frame(write(visits), "y", y_score="p", cluster=visits.id)
    cm = ConfusionMatrix.from_frame(write(visits), "y", y_score="p", cluster="id")
    monkeypatch.setattr(query, "MOST_GROUPS", 1000)
    with pytest.raises(ValueError, match="Round the scores"):
        cm.best_threshold(at_least={"recall": 0.5}, confidence=0.95)
    low = cm.intervals().low
    assert np.isnan(low[1, "roc_auc"])
    assert low[1, "recall"] > 0.5
