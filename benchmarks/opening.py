"""Making a widget, changing it and exporting it, with the memory and the state that takes."""

import compileall
import json
import subprocess
import sys
import tempfile
import tracemalloc
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from sklearn.metrics import ConfusionMatrixDisplay

import cmwidget
from cmwidget import ConfusionMatrix, ConfusionMatrixWidget
from tests.samples import families, fraud, softmax_scores

from .counting import labels
from .measure import Limit, Row, against, best_time, rows_text

MANY = """
import time
from benchmarks.memory import peak_megabytes
from tests.samples import families
truth, guess, _ = families(20_000, 10**6)
start = time.perf_counter()
from cmwidget import ConfusionMatrixWidget
ConfusionMatrixWidget(truth, guess)._repr_mimebundle_()
print(time.perf_counter() - start, peak_megabytes())
"""
IMPORT = """
import time, anywidget, ipywidgets, narwhals.stable.v2, numpy, pandas
start = time.perf_counter()
from cmwidget import ConfusionMatrixWidget
print(time.perf_counter() - start)
"""


def in_new_process(script: str) -> list[float]:
    return [
        float(word)
        for word in subprocess.check_output([sys.executable, "-c", script], text=True).split()
    ]


def shown(*arguments: Any, **options: Any) -> int:
    """Makes and displays a widget, and returns the bytes of its state, bundle aside."""
    widget = ConfusionMatrixWidget(*arguments, **options)
    widget._repr_mimebundle_()
    state = widget.get_state()
    widget.close()
    return len(json.dumps({**state, "_esm": ""}))


def static_plot(truth: Any, guess: Any) -> None:
    figure = Figure()
    ConfusionMatrixDisplay.from_predictions(truth, guess, ax=figure.add_subplot())
    figure.savefig(BytesIO())


def widgets() -> Iterator[Row]:
    for rows in (100, 10**6, 10**7):
        truth, scores = fraud(rows)
        peer = {"`ConfusionMatrixDisplay`": partial(static_plot, truth, scores >= 0.5)}
        yield against(
            f"A widget of {rows_text(rows)} binary scores",
            partial(shown, truth, y_score=scores),
            peer,
        )
    yield Limit(
        "A widget’s state at 10M rows, bundle aside", shown(truth, y_score=scores) / 1000, "KB", 300
    )
    tracemalloc.start()
    shown(truth, y_score=scores)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield Limit(
        "A widget’s peak extra memory at 10M rows",
        peak / (truth.nbytes + scores.nbytes),
        "× the inputs",
        3,
    )

    widget = ConfusionMatrixWidget(truth, y_score=scores)
    thresholds = iter(np.linspace(0.3, 0.31, 10_000).tolist())

    def move() -> None:
        widget.threshold = next(thresholds)
        # Sends are throttled in a loop, and the whole state is always drawn afresh.
        widget.get_state()

    yield against("Setting `threshold` from Python, 10M rows", move, peer)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "page.html")
        yield Limit("`to_html` at 10M rows", best_time(partial(widget.to_html, path)) * 1000, "ms")
        yield Limit("The file from `to_html` at 10M rows", path.stat().st_size / 1000, "KB", 350)
    widget.close()

    truth, matrix = softmax_scores(50_000, 1000, skill=4)
    yield Limit(
        "A widget of 50,000 × 1,000 scores",
        best_time(partial(shown, truth, y_score=matrix)) * 1000,
        "ms",
    )
    yield Limit(
        "The state of a widget of 50,000 × 1,000 scores",
        shown(truth, y_score=matrix) / 1e6,
        "MB",
        3,
    )
    seconds, megabytes = in_new_process(MANY)
    yield Limit("A widget of 1M rows and 20,000 classes, with imports", seconds, "s", 2)
    yield Limit("Peak memory of that whole process", megabytes, "MB", 500)
    for pair in (*(labels(10_000, count) for count in (2, 10, 30)), families(100, 10_000)[:2]):
        work = f"`to_figure` to a PNG, {pair[0].max() + 1} classes"
        yield against(
            work,
            lambda pair=pair: ConfusionMatrix(*pair).to_figure().savefig(BytesIO()),
            {"`ConfusionMatrixDisplay`": partial(static_plot, *pair)},
            # Up to 30 classes both draw a text for each cell, and ours may take a fifth longer.
            0.83 if pair[0].max() < 30 else 2,
        )
    # With compiled files, as after an install.
    compileall.compile_dir(Path(cmwidget.__file__).parent, quiet=1)
    fastest = min(in_new_process(IMPORT)[0] for _ in range(5))
    yield Limit("Importing the widget, after what it requires", fastest * 1000, "ms", 50)
    yield Limit("The bundle", len(widget._esm.encode()) / 1000, "KB", 150)
