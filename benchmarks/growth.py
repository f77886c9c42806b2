"""Every public method at the usual size and at ten times that, under a memory cap.

`python -m benchmarks.growth classes 10000` prints each method's seconds and megabytes.
"""

import inspect
import json
import pickle
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from timeit import timeit
from typing import Any

import numpy as np
import pandas as pd

from cmwidget import ConfusionMatrix, ConfusionMatrixWidget
from tests.samples import families, fraud, softmax_scores
from tests.widget.wire import Browser

from .measure import Limit, Row, duration
from .memory import peak_megabytes, reset_peak

_CAP = 4 * 10**9
_USUAL = {
    "rows": 10**6,
    "weighted rows": 500_000,
    "classes": 2000,
    "scored classes": 100,
    "slices": 1000,
    "slices of 1,000 classes": 1000,
    "models": 3,
    "labels": 100,
}
# `to_estimator` touches no rows.
_NOT_CALLED = ("close", "set_state", "to_estimator")
Calls = dict[str, Callable[[], Any]]


def arguments_for(shape: str, size: int) -> dict[str, Any]:
    given: dict[str, Any] = {}
    if shape == "scored classes":
        truth, given["y_score"] = softmax_scores(20_000, size)
    elif "classes" in shape:
        truth, given["y_pred"], _ = families(size if shape == "classes" else 1000, 10**6)
    elif shape == "labels":
        truth, scores = (each.reshape(-1, size) for each in fraud(10_000 * size, 0.02))
        return {"y_true": truth, "y_score": scores}
    else:
        truth, given["y_score"] = fraud(size if "rows" in shape else 10**6)
    random = np.random.default_rng(0)
    if shape == "weighted rows":
        given |= {"sample_weight": random.random(size), "costs": {"fn": random.random(size)}}
    groups = random.integers(size if "slices" in shape else 10, size=len(truth))
    return {"y_true": truth, "data": {"group": pd.Categorical(groups)}, **given}


def public_calls(held: Any, given: dict[str, tuple[Any, ...]]) -> Calls:
    """Every property and method that cmwidget defines. One that needs arguments has them given."""

    def call(name: str) -> Any:
        member = getattr(held, name)
        return member(*given.get(name, ())) if inspect.ismethod(member) else member

    owners = [each for each in type(held).__mro__ if each.__module__.startswith("cmwidget")]
    names = [name for each in owners for name in vars(each) if not name.startswith(("_", "from_"))]
    own = [name for name in dict.fromkeys(names) if name not in _NOT_CALLED]
    calls = {name: partial(call, name) for name in own} | {"repr": partial(repr, held)}
    return {f"{type(held).__name__}.{name}": each for name, each in calls.items()}


def calls_for(shape: str, size: int, folder: Path) -> Iterator[tuple[str, Callable[[], Any]]]:
    arguments = arguments_for(shape, size)
    yield "ConfusionMatrix()", lambda: ConfusionMatrix(**arguments)
    model = ConfusionMatrix(**arguments)
    labels = model.labels
    shown = {f"model {place}": model for place in range(size)} if shape == "models" else model
    given = {
        **dict.fromkeys(["with_pos_label", "binary", "curve", "calibration"], (labels[1],)),
        **dict.fromkeys(["reordered", "focused"], (labels[:10],)),
        "at": (0.4,),
        "metric": ("f1",),
        "by": ("group",),
        "compare": (model,),
        "with_costs": (None,),
        "merge_classes": ({label: place // 2 for place, label in enumerate(labels)},),
        "to_html": (folder / "page.html",),
        "update": (shown,),
        "predict": (arguments.get("y_score", [0.5]),),
        "with_iou": (0.5,),
        "with_prevalence": (dict.fromkeys(labels, 1 / len(labels)),),
        "where": ({"group": 0},),
        "relabel": ({0: labels[1]},),
        "save_corrections": (folder / "corrections.csv",),
    }
    yield from public_calls(model, given).items()
    yield "pickle", lambda: pickle.dumps(model)
    yield "ConfusionMatrixWidget()", lambda: ConfusionMatrixWidget(shown)._repr_mimebundle_()
    widget = ConfusionMatrixWidget(shown)
    yield from public_calls(widget, given).items()
    if shape == "labels":
        return
    yield "+", lambda: model + model
    yield "from_counts", lambda: ConfusionMatrix.from_counts(model.matrix).summary
    yield from public_calls(model.by("group"), {}).items()
    yield from public_calls(model.compare(model), {"rows": ("fixed",)}).items()
    browser, code = Browser(widget), 1 if len(labels) == 2 else None
    metrics = ["accuracy", "macro_f1"] if code is None else ["f1", "recall"]
    yield "Slices tab", lambda: browser.ask("slices", column=0, metrics=metrics, code=code)["count"]
    yield "Rows tab", lambda: browser.rows()["total"]


def measure_here(shape: str, size: int) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (_CAP, _CAP))
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        for name, call in calls_for(shape, size, Path(folder)):
            reset_peak()
            before, start, outcome = peak_megabytes(), time.perf_counter(), "done"
            try:
                call()
            except (ValueError, MemoryError) as error:
                outcome = "refused" if isinstance(error, ValueError) else "out of memory"
            seconds, megabytes = time.perf_counter() - start, peak_megabytes() - before
            print(json.dumps([name, round(seconds, 3), round(megabytes), outcome]), flush=True)


def measured(shape: str, size: int) -> dict[str, list[Any]]:
    printed = subprocess.check_output([sys.executable, "-m", __name__, shape, str(size)], text=True)
    return {name: figures for name, *figures in map(json.loads, printed.splitlines())}


def tenfold() -> Iterator[list[str]]:
    yield ["Ten times the", "Calls", "Slowest", "Most memory", "Out of memory"]
    for shape, size in _USUAL.items():
        usual, large = measured(shape, size), measured(shape, 10 * size)
        slow, big = (max(large, key=lambda name: large[name][place]) for place in (0, 1))
        yield [
            f"{shape}: {size:,} → {10 * size:,}",
            str(sum(outcome == "done" for *_, outcome in large.values())),
            f"`{slow}`: {duration(usual[slow][0])} → {duration(large[slow][0])}",
            f"`{big}`: {usual[big][1]:,} → {large[big][1]:,} MB",
            ", ".join(name for name in large if large[name][2] == "out of memory") or "None",
        ]


def peaks() -> Iterator[Row]:
    """Of a whole process, with its data and imports."""
    for work, call, seconds, megabytes in [
        ("`by().summary`: 1M rows, 1,000 classes, 1,000 slices", "_slice_summary", 2, 500),
        ("`to_html` of 99,999 classes", "_large_page", 3, 700),
    ]:
        script = f"import {__name__} as own; print(own.{call}(), own.peak_megabytes())"
        taken, peak = map(float, subprocess.check_output([sys.executable, "-c", script]).split())
        yield Limit(work, taken, "s", seconds)
        yield Limit("Its peak memory", peak, "MB", megabytes)


def _slice_summary() -> float:
    model = ConfusionMatrix(**arguments_for("slices of 1,000 classes", 1000))
    return timeit(lambda: model.by("group").summary, number=1)


def _large_page() -> float:
    widget = ConfusionMatrixWidget(*families(99_999, 10**6, size=3)[:2])
    with tempfile.TemporaryDirectory() as folder:
        return timeit(lambda: widget.to_html(Path(folder, "page.html")), number=1)


if __name__ == "__main__":
    measure_here(sys.argv[1], int(sys.argv[2]))
