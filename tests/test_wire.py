"""js/wire.ts against what Python really sends and takes, as a TypeScript file that must compile."""

import inspect
import json
import os
import shutil
import subprocess
from dataclasses import replace
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cmwidget import ConfusionMatrix, InputNotice
from cmwidget import ConfusionMatrixWidget as W
from cmwidget._model.history import History, Step
from cmwidget._widget.features import ASKED, SETTINGS

from .samples import ANIMALS, animals, customers, fraud, tags
from .widget.wire import Browser

JS = Path(__file__).parents[1] / "js"
WIRE = (JS / "wire.ts").read_text("utf-8")
TSC = shutil.which("tsc", path=JS / "node_modules" / ".bin")
pytestmark = pytest.mark.skipif(
    not TSC and not os.environ.get("CI"), reason="run `npm ci` in js/ to check the wire"
)

HEAD = """import type { Answers, Arguments, Batch, Reply, Settings, Traits, WireStops } from "./wire";
type Full<T> = T extends object ? { [K in keyof T]-?: Filled<NonNullable<T[K]>> } : T;
type Filled<T> = T extends WireStops ? T : Full<T>;
type Needed<T> = { [K in keyof T]-?: undefined extends T[K] ? never : K }[keyof T];
type Among<Some extends All, All> = Some;
"""

QUESTIONS = {
    "along": {"code": 0, "fixed": {"threshold": 0.5, "thresholds": {}}},
    "rows": {"page": 0, "size": 3},
    "found_slices": {"serial": 0, "turn": 0},
    "corrections_effect": {"metrics": ["accuracy"]},
    "corrections_csv": {},
    "slices": {"column": 0, "metrics": ["recall"], "code": 1},
    "curves": {"code": 1, "interval": True},
    **{name: {} for name in ["stops", "optima", "intervals", "clusters", "changes", "code"]},
    **{
        name: {}
        for name in ["mix_ups", "label_intervals", "differences", "following", "goal", "steps"]
    },
    "leaderboard": {"metric": None},
    "points": {"by": 2, "metric": None},
    "shares": {},
}


def picture(position):
    if position % 2:
        raise OSError
    return np.zeros((4, 4))


def runs(truth, scores):
    days = {"day": pd.date_range("2024-01-01", periods=60)}
    both = {
        "validation": ConfusionMatrix(truth, y_score=scores, data=days, costs={"fn": 3}),
        "test": ConfusionMatrix(truth[1:], y_score=scores[1:], data=pd.DataFrame(days)[1:]),
    }
    w = W(both, compare_to="test", goal={"at_least": {"recall": 0.9}}, runs_metric="f1", every="M")
    # Enough for a block of each age.
    history = History(tuple(Step.of(w._view.run, step) for step in range(585)), 585, 585)
    w._change(
        lambda view: replace(view, histories={"validation": history, "test": History((), 1, 1)})
    )
    w.selected_slice, w.selected_cell, w.step = ("day", pd.Period("2024-01")), (0, 1), 3
    return w


def widgets():
    """Between them, they fill every field."""
    (truth, scores), (names, many), data = fraud(60), animals(60), customers(60)
    yield runs(truth, scores)
    yield W.from_counts([[5, 1], [2, 4]], edited_counts={(0, 1): 3})
    yield W(truth, y_score=scores, images=picture, costs={"fn": 3}, pinned_threshold=0.123)
    yield W(truth, y_score=scores, sample_weight=np.arange(60) % 4, pinned_threshold=0.2)
    yield W(truth, y_score=scores * 100, sample_weight=data.amount.to_numpy() / 7)
    with pytest.warns(InputNotice):
        strays = W(names, ["Sure!", *names[:0:-1]], labels=ANIMALS)
    strays.costs = pd.DataFrame(1, ANIMALS, ANIMALS)
    yield strays
    yield W(
        names,
        y_score={"old": many, "new": animals(60, skill=3)[1]},
        data=data,
        compare_to="new",
        groups={"ant": ("small", "insect"), "bee": ("small", "insect")},
        expanded_groups=["insect"],
        selected_slice=("region", "north"),
        focus_labels=["ant", "cat"],
        selected_cell=("ant", "cat"),
        normalize="true",
        tab="rows",
    )
    yield W(names, y_score=many, row_filter="suspects", corrections=dict.fromkeys(range(60), "ant"))
    yield W(pd.Series(names, [0] * 60), y_score=many, correct_labels=True)
    halves = {"part": ["a", "b", "c"] * 40}
    yield W([1] * 120, [0, 1, 1] * 40, data=halves, slice_search="recall")
    labels, chances = tags(60)
    yield W(labels, y_score={"old": chances**2, "new": chances}, compare_to="new")
    yield W(labels, y_score=chances, selected_class="news", thresholds={"news": 0.3})
    yield W(truth, y_score=scores, selected_class=1, prevalence=0.1)
    yield W(truth, y_score=scores, threshold=(0.1, 0.6), costs={"fn": 3, "abstained": 1})
    yield W(names, y_score=many, thresholds={"cat": 0.7})
    box = {"boxes": [[0, 0, 9, 9]], "labels": [1]}
    yield W.from_boxes([box], [box | {"scores": [0.5]}])
    yield W.from_spans([["B-A"]], [["O"]], tokens=[["a"]])
    frame = dict(zip(["truth", "score"], fraud(30_000), strict=True))
    yield W.from_frame(pytest.importorskip("polars").LazyFrame(frame), "truth", y_score="score")


@pytest.fixture(scope="module")
def samples():
    """By TypeScript type, values that have crossed the wire."""
    found = {"Traits": [], "Batch": [], "Reply": []}
    for w in widgets():
        browser = Browser(w)
        found["Traits"].append(traits_of(browser))
        for name, arguments in QUESTIONS.items():
            browser.ask(name, **arguments)
            if "answer" in (reply := browser.replies[-1]):
                found.setdefault(f'Answers["{name}"]', []).append(reply["answer"])
        browser.ask("search", metric="f1", limits={}, confident=False)
        browser.set(transpose=True)
        found["Traits"].append(traits_of(browser))
        found["Reply"] += [reply for reply in browser.replies if not reply.get("answer")]
        found["Batch"] += browser.sent
        w.close()
    stops = [[each["_scene"]["stops"], *each["_exact"]["policies"]] for each in found["Traits"]]
    return found | {"WireStops": [each for own in stops for each in own]}


def traits_of(browser):
    return {name: browser.state[name] for name in [*browser.state["_state"]["stamps"], "_state"]}


def merged(one, other):
    """A value with every field that either has filled."""
    if isinstance(one, dict) and isinstance(other, dict):
        return {key: merged(one.get(key), other.get(key)) for key in one | other}
    if (
        isinstance(one, list)
        and isinstance(other, list | None)
        and any(isinstance(each, dict) for each in [*one, *(other or [])])
    ):
        return [reduce(merged, [*one, *(other or [])])]
    return other if one is None else one


def union(names):
    return " | ".join(map(json.dumps, names)) or "never"


def same(kind, names):
    return [f"Among<{kind}, {union(names)}>", f"Among<{union(names)}, {kind}>"]


def name_checks():
    """Types that compile only if both sides have the same names."""
    yield from same("keyof Settings", [name for name, each in SETTINGS.items() if each.wire])
    yield from same("keyof Answers", {*ASKED, "stops"})
    with_arguments = []
    for name, feature in ASKED.items():
        handler = {**feature.answers, **feature.commands}[name]
        if name in feature.commands:
            yield f'Among<Answers["{name}"], null>'
        own = dict(inspect.signature(handler).parameters)
        if own := {key: each for key, each in own.items() if key not in ("view", "shown")}:
            with_arguments.append(name)
            needed = [key for key, each in own.items() if each.default is each.empty]
            yield from same(f'Needed<Arguments["{name}"]>', needed)
            yield f'Among<keyof Arguments["{name}"], {union(own)}>'
    yield from same("keyof Arguments", with_arguments)


def differences(folder, samples, wire=WIRE):
    """Literals may have no field more or less than their type, and `Full` finds any never sent."""
    values = [(kind, value) for kind, own in samples.items() for value in own]
    questions = ["stops", *(name for name, each in ASKED.items() if name in each.answers)]
    for kind in ["Traits", "WireStops", *(f'Answers["{name}"]' for name in questions)]:
        values.append((f"Full<{kind}>", reduce(merged, samples[kind], None)))
    lines = [f"const _{n}: {kind} = {json.dumps(own)};" for n, (kind, own) in enumerate(values)]
    lines += [f"type _{n} = {check};" for n, check in enumerate(name_checks())]
    (folder / "wire.ts").write_text(wire, "utf-8")
    (folder / "check.ts").write_text(HEAD + "\n".join(lines), "utf-8")
    command = [TSC, "--strict", "--noEmit", "--lib", "es2023", "check.ts"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert bool(done.returncode) == bool(done.stdout), done.stderr
    return done.stdout


def test_both_sides_agree(tmp_path, samples):
    if found := differences(tmp_path, samples):
        pytest.fail(found)


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("hasRows:", "hasRecords:", "hasRows"),
        ("  hasRows:", "  hasCats?: boolean;\n  hasRows:", "hasCats"),
        (" fixedRows: number;", "", "fixedRows"),
        ("slice: string | null", "slice?: string", "null"),
        ("transpose:", "flip:", "transpose"),
        ("reset_label", "clear_label", "reset_label"),
        ("open: boolean", "isOpen: boolean", "isOpen"),
    ],
)
def test_a_change_in_typescript_alone_is_found(tmp_path, samples, old, new, named):
    assert named in differences(tmp_path, samples, WIRE.replace(old, new))


def test_a_field_renamed_in_python_alone_is_found(tmp_path, samples):
    renamed = json.loads(json.dumps(samples).replace('"differs"', '"unusual"'))
    assert "unusual" in differences(tmp_path, renamed)


def test_an_argument_renamed_in_python_alone_is_found(tmp_path, samples, monkeypatch):
    monkeypatch.setitem(ASKED["merge"].commands, "merge", lambda view, shown, codes, title: view)
    assert "title" in differences(tmp_path, samples)
