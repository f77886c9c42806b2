"""In JupyterLab under Chromium, with real pointer events."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from playwright.sync_api import sync_playwright

from tests.browser.conftest import PRELUDE, WINDOW
from tests.browser.notebook import Notebook, write_notebook
from tests.browser.screen import Screen, centre
from tests.browser.servers import launch_chromium, serve_jupyter

from .measure import Limit, Ratio, Row

# Our listeners run between these two, and have drawn by the time that they return.
_WATCH = """(type) => {
  window.spans = [];
  window.watching?.abort();
  const {signal} = (window.watching = new AbortController());
  let start;
  addEventListener(type, () => { start = performance.now() }, {capture: true, signal});
  addEventListener(type, () => {
    document.body.offsetHeight;
    spans.push(performance.now() - start);
  }, {signal});
}"""
_PAINTED = """(selector) => new Promise((done) => {
  const look = () => document.querySelector(selector) ? requestAnimationFrame(done) : requestAnimationFrame(look);
  look();
})"""


@contextmanager
def open_lab(pixel_ratio: float = 1) -> Iterator[Notebook]:
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        write_notebook(Path(name, "work.ipynb"), "")
        with serve_jupyter(Path(name), "jupyterlab") as address:
            page = launch_chromium(playwright).new_page(
                viewport=WINDOW, device_scale_factor=pixel_ratio
            )
            lab = Notebook(page, address("lab/tree/work.ipynb"))
            lab.command("application:toggle-left-area")
            lab.execute(f"import sys; sys.path.append({str(Path(__file__).parents[1])!r}){PRELUDE}")
            yield lab


def _frames(work: str, screen: Screen, event: str, act: Any) -> Iterator[Row]:
    screen.page.evaluate(_WATCH, event)
    act()
    yield Limit(work, np.percentile(screen.page.evaluate("window.spans"), 95), "ms", 16.7)


def _until_painted(lab: Notebook, source: str, selector: str) -> float:
    lab.clear()
    start = time.perf_counter()
    lab.run(source, wait=False)
    lab.page.evaluate(_PAINTED, selector)
    return time.perf_counter() - start


def interaction() -> Iterator[Row]:
    with open_lab() as lab:
        yield from _imagenet(lab)
        for work, source in {
            "Drag, 10,000 rows": "truth, scores = fraud(10_000)",
            "Drag, 10M rows": "truth, scores = fraud(10**7)",
            "Drag, 10M rows, curves open": "more = dict(tab='curves')",
            "Drag, 100,000 rows, rows open": "truth, scores = fraud(10**5); more = dict(tab='rows', data=customers(10**5))",
            "Drag, 100,000 rows, slices open": "more = dict(tab='slices', data=customers(10**5), slice_by='amount')",
            "Drag, 100,000 rows, compare open": "scores = dict(old=scores, new=fraud(10**5, skill=3)[1]); more = dict(tab='compare', model_name='new', compare_to='old')",
            "Drag, a band, 100,000 rows with amounts": "truth, scores = fraud(10**5); more = dict(threshold=(0.001, 0.002), costs=dict(fn=customers(10**5).amount.to_numpy(), abstained=1))",
            "Drag, 10 classes": "truth, scores = softmax_scores(10**5, 10)",
            "Drag, 10 classes, curves open": "more = dict(tab='curves')",
            "Drag, 20 classes": "truth, scores = softmax_scores(10**5, 20)",
            "Drag, one class’s threshold among 20": "more = dict(selected_class=3)",
            "Drag, 1,000 classes": "truth, scores = softmax_scores(50_000, 1000, skill=4)",
            "Drag, one class’s threshold among 1,000": "more = dict(selected_class=3)",
        }.items():
            lab.clear()
            screen = lab.show(f"more = {{}}; {source}; w = W(truth, y_score=scores, **more)")
            screen.drag_threshold(0.02)
            yield from _frames(
                work,
                screen,
                "pointermove",
                lambda screen=screen: screen.drag_threshold(0.98, steps=200),
            )
        yield from _pan_and_zoom(screen)
        yield from _other_sources(lab)
        lab.clear()
        screen = lab.show("truth, scores = fraud(10**7); w = W(truth, y_score=scores, tab='rows')")
        yield Limit(
            "Click on a cell to its rows on screen, 10M rows, median",
            _click_to_rows(screen),
            "ms",
            100,
        )


def _other_sources(lab: Notebook) -> Iterator[Row]:
    lab.execute("from cmwidget import samples as made_up")
    for work, source in {
        "Drag, validation beside test": "w = W({name: ConfusionMatrix(t, y_score=p) for name, (t, p) in dict(validation=fraud(10**5), test=fraud(10**5, seed=1)).items()}, tab='runs')",
        "Drag, all labels pooled": "rows = made_up.tags(10**5); w = W(rows.tags, y_score=rows[made_up.TOPICS])",
        "Drag, a detector’s confidence": "shapes = made_up.boxes(); w = W.from_boxes(shapes.truth, shapes.predicted)",
    }.items():
        lab.clear()
        screen = lab.show(source)
        screen.drag_threshold(0.02)
        yield from _frames(
            work, screen, "pointermove", partial(screen.drag_threshold, 0.98, steps=200)
        )


def _pan_and_zoom(screen: Screen) -> Iterator[Row]:
    x, y = centre(screen.root.locator(".cmw-plot"))
    mouse, keyboard = screen.page.mouse, screen.page.keyboard

    def zoom() -> None:
        mouse.move(x, y)
        keyboard.down("Control")
        for _ in range(100):
            mouse.wheel(0, -4)
        keyboard.up("Control")

    yield from _frames("Zoom, 1,000 classes", screen, "wheel", zoom)
    yield from _frames(
        "Pan, 1,000 classes",
        screen,
        "pointermove",
        lambda: screen.drag((x + 150, y + 150), (x - 150, y - 150), 200),
    )


def _click_to_rows(screen: Screen) -> float:
    timed = """(root) => { window.took = new Promise((done) => addEventListener("click", () => {
      const [start, old] = [performance.now(), root.querySelector("tbody")];
      const look = () => root.querySelector("tbody") === old ? requestAnimationFrame(look) : done(performance.now() - start);
      look();
    }, {capture: true, once: true})) }"""
    times = []
    for cell in [(0, 0), (0, 1), (1, 0), (1, 1)] * 3:
        screen.root.evaluate(timed)
        screen.cell(*cell).click()
        times.append(screen.page.evaluate("window.took"))
    return float(np.median(times))


def _imagenet(lab: Notebook) -> Iterator[Row]:
    folder = os.environ.get("CMWIDGET_REFERENCE_DATA")
    work = "ImageNet" if folder else "50,000 rows in 1,000 classes"
    source = (
        f"pd.read_parquet({str(Path(folder, 'imagenet.parquet').resolve())!r}).T.to_numpy()"
        if folder
        else "families(1000, 50_000)[:2]"
    )
    lab.execute(f"truth, guess = {source}")
    first, *later = (_until_painted(lab, "W(truth, guess)", ".cmw-plot") for _ in range(4))
    yield Limit(
        f"{work}, cell to painted grid, first widget in the kernel", first * 1000, "ms", 500
    )
    lab.execute("from sklearn.metrics import ConfusionMatrixDisplay; import matplotlib.pyplot")
    # With its numbers, it would draw a million of them.
    static = "ConfusionMatrixDisplay.from_predictions(truth, guess, include_values=False)"
    peer = _until_painted(lab, static, ".jp-OutputArea img")
    yield Ratio(
        f"{work}, cell to painted grid, afterwards",
        min(later),
        "`ConfusionMatrixDisplay`, no numbers",
        peer,
        10,
    )
