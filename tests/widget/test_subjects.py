"""Whatever shows a slice, or one of several models, says so."""

import pickle

import numpy as np
import pandas as pd
import pytest

from cmwidget import ConfusionMatrix, ConfusionMatrixWidget
from cmwidget._widget.features import intervals

from .wire import Browser

TRUTH, SCORES = [0, 1, 0, 1, 1, 0], np.array([0.1, 0.9, 0.6, 0.4, 0.8, 0.3])
DATA = pd.DataFrame({"region": ["north", "south"] * 3, "tier": [1, 1, 1, 2, 2, 2]})


def static_views(shown):
    caption = shown.to_figure().axes[0].get_title("left").replace("\n", " ")
    is_model = isinstance(shown, ConfusionMatrix)
    html = shown._repr_html_() if is_model else shown._repr_mimebundle_()[0]["text/html"]
    return [repr(shown), html, caption]


@pytest.mark.parametrize("on_engine", [False, True])
def test_a_slice_names_itself(on_engine):
    frame = DATA.assign(y=TRUTH, p=SCORES)
    frame = pytest.importorskip("duckdb").from_df(frame) if on_engine else frame
    whole = ConfusionMatrix.from_frame(frame, "y", y_score="p")
    part = whole.by("region")["north"].by("tier")[1].at(0.25)
    for view in [*static_views(part), *static_views(ConfusionMatrixWidget(part))]:
        assert "Only region: north, tier: 1" in view
        assert "≥ 0.25" in view
    assert not any("Only" in view for view in static_views(whole))


def test_the_name_follows_a_slice_into_pickles_and_sums():
    whole = ConfusionMatrix(TRUTH, y_score=SCORES)
    north, south = whole.by(DATA["region"]).values()
    assert repr(pickle.loads(pickle.dumps(north))).startswith("Only region: north\n")
    assert repr(north + south).startswith("Only region: north + region: south\n")
    assert "Only" not in repr(north + whole)
    assert repr(whole.by(DATA["region"].tolist())["south"]).startswith("Only south\n")


def test_a_widget_names_the_model_and_slice_that_it_shows(tmp_path):
    w = ConfusionMatrixWidget(TRUTH, y_score={"old": 1 - SCORES / 2, "new": SCORES}, data=DATA)
    w.model_name, w.selected_slice = "new", ("region", "south")
    w.to_html(tmp_path / "page.html", note=None)
    page = (tmp_path / "page.html").read_text()
    for view in [*static_views(w), *static_views(w.model), page.partition("</title>")[0]]:
        assert "Model new · Only region: south" in view
    assert "<p></p>" in page
    w.compare_to = "old"
    assert repr(w.comparison).startswith("Model new · Only region: south\n")


def test_an_interrupt_ends_an_export(tmp_path, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(intervals, "bounds_by_metric", interrupted)
    with pytest.raises(KeyboardInterrupt):
        ConfusionMatrixWidget(TRUTH, y_score=SCORES).to_html(tmp_path / "page.html")
    assert not (tmp_path / "page.html").exists()


@pytest.mark.parametrize(
    ("column", "names"),
    [
        (pd.cut([1, 5, 5, 6, 9, 9], [0, 5, 10]), ["over 0 to 5", "over 5 to 10"]),
        (pd.cut([1, 5, 5, 6, 9, 9], [0, 5, 10], right=False), ["0 to under 5", "5 to under 10"]),
        (["", " ", "a", None, "a", ""], ["(empty)", "“ ”", "a", "(missing)"]),
    ],
)
def test_slices_have_true_and_visible_names(column, names):
    w = ConfusionMatrixWidget(TRUTH, y_score=SCORES, data=pd.DataFrame({"x": column}))
    table = Browser(w).ask("slices", column=0, metrics=["accuracy"], code=None)
    assert [name for _, name in sorted(zip(table["places"], table["names"], strict=True))] == names
