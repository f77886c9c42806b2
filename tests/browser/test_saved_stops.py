"""Weights and amounts thin the stops that are saved, and not those of a live slider."""

import json

import numpy as np
import pytest

from cmwidget import ConfusionMatrixWidget as W

from ..widget.test_leaks import planted, recovered
from .screen import Screen, number
from .test_export import download

SOURCE = """
from tests.widget.test_leaks import planted
f = planted()
w = W(f.y, y_score=f.p, sample_weight=f.own / 7, costs={"fn": f.own})
"""
BROWSERS_COPY = """async (id) => {
  const cells = window.jupyterapp.shell.currentWidget.content.widgets;
  const [view] = cells.flatMap((cell) => cell.outputArea.widgets);
  const manager = await view.widgets.at(-1)._manager.promise;
  return JSON.stringify((await manager.get_state()).state[id].state);
}"""


def test_a_live_slider_has_every_stop_and_the_browser_saves_few(lab):
    frame = planted()
    screen = lab.show(SOURCE)
    ranked = frame.sort_values("p")
    screen.type_threshold(ranked.p.iloc[100])
    screen.settle()
    lab.run("time.sleep(3)", wait=False)
    screen.slider.focus()
    missed = set()
    for _ in range(12):
        screen.slider.press("ArrowRight")
        lost = frame.own[(frame.y == 1) & (frame.p < screen.threshold())]
        assert number(screen.figure("cost")) == pytest.approx((lost**2).sum() / 7, abs=1)
        missed.add(len(lost))
    assert np.diff(sorted(missed)).tolist() == [1] * (len(missed) - 1) != []
    lab.expect("w.threshold", screen.threshold())
    screen.settle()
    saved = json.loads(lab.page.evaluate(BROWSERS_COPY, lab.value("w.model_id")))
    assert recovered(saved, [*frame.own / 7, *frame.own**2 / 7]) == 0


def test_a_page_drags_along_the_stops_that_it_has(page, tmp_path):
    frame = planted()
    models = {"old": frame.p**2, "new": frame.p}
    w = W(frame.y, y_score=models, costs={"fn": frame.own}, data=frame, model_name="new")
    w.selected_slice = "g", "a"
    w.to_html(tmp_path / "page.html")
    page.goto((tmp_path / "page.html").as_uri())
    screen = Screen(page.locator(".cmw").first)
    screen.drag_threshold(0.75)
    assert screen.threshold() > 0.6
    cost = w.model.at(screen.threshold()).summary.cost
    assert number(screen.figure("cost")) == pytest.approx(cost, abs=1)
    subject = f"Model new · Only g: a · Score of 1 ≥ {screen.threshold()}"
    for item in ("SVG", "Matrix CSV", "Metrics CSV"):
        assert subject in download(screen, item).decode()
