import numpy as np

from cmwidget import OVERALL, ConfusionMatrix
from cmwidget._metrics import intervals

from ..samples import families


def test_resampling_in_parts_gives_the_same_intervals(monkeypatch):
    model = ConfusionMatrix(*families(50, 20_000)[:2])
    at_once = model.intervals()
    monkeypatch.setattr(intervals, "_MOST_AT_ONCE", 7)
    in_parts = model.intervals()
    assert not in_parts.equals(at_once)
    np.testing.assert_allclose(in_parts.loc[OVERALL], at_once.loc[OVERALL], atol=0.002)
    for name, tolerance in {"recall": 0, "f1": 0.01}.items():
        own = [each.xs(name, level="metric") for each in (in_parts, at_once)]
        np.testing.assert_allclose(*own, atol=tolerance)
