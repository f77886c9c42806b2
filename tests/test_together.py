"""Every policy on every source, with weights, slices, groups, a class mix, runs and exports.

Each combination equals brute force, or is refused for a reason that docs/limits.md lists.
"""

import pickle
import re
from collections import Counter
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cmwidget import ABSTAINED, BACKGROUND
from cmwidget import ConfusionMatrix as CM
from cmwidget import ConfusionMatrixWidget as W
from cmwidget._export.numbers import count_text

from . import brute
from .widget.wire import Stops, saved_in

LIMITS = " ".join((Path(__file__).parents[1] / "docs/limits.md").read_text("utf-8").split())
PER_IMAGE, CLASSES = 4, [0, 1, 2]
TAGS = ["news", "sport", "tech"]
POLICIES = {"threshold": 0.455, "band": (0.3, 0.615), "per class": {0: 0.615, 1: 0.615, 2: 0.455}}
ROWS, FOUND = ["arrays", "duckdb", "polars"], ["spans", "boxes"]
SOURCES = [*ROWS, "counts", "labels", "labels on duckdb", "masks", *FOUND]
FEATURES = ["weights", "slice", "groups", "mix", "runs"]
EXPORTS = ["report", "figure", "page", "code", "pickle"]


def made_up(seed, size):
    """Rows in images of four. Many scores tie with the thresholds."""
    random, images = np.random.default_rng(seed), 40
    truth = random.integers(size, size=images * PER_IMAGE)
    scores = random.dirichlet(np.ones(size), len(truth)) + 0.6 * np.eye(size)[truth]
    scores = (scores / 1.6 * 200).round() / 200
    rows = pd.DataFrame(scores, columns=[f"p_{label}" for label in range(size)])
    of_images = {
        "weight": random.integers(1, 9, images) / 4 + 0.125,
        "zone": random.choice(["a", "b"], images),
    }
    return rows.assign(
        label=truth, **{name: each.repeat(PER_IMAGE) for name, each in of_images.items()}
    )


@dataclass
class Case:
    source: str
    policy: str
    features: set
    export: str

    def __str__(self):
        return "-".join([self.source, self.policy, *sorted(self.features), self.export])

    @property
    def size(self):
        is_of_two = self.source == "masks" or (self.source in ROWS and self.policy != "per class")
        return 2 if is_of_two else 3

    @property
    def is_multilabel(self):
        return self.source.startswith("labels")

    @property
    def mix(self):
        return {0: 0.9, 1: 0.1} if self.size == 2 else {0: 0.7, 1: 0.2, 2: 0.1}

    @property
    def groups(self):
        return {0: 7, 1: 8} if self.size == 2 else {0: 7, 1: 7}

    def model(self, rows):
        names = ["p_1"] if self.size == 2 else [f"p_{label}" for label in CLASSES]
        weight = "weight" if "weights" in self.features else None
        if self.source == "counts":
            return CM.from_counts(
                pd.crosstab(rows.label, rows[names].to_numpy().argmax(axis=1)).to_numpy()
            )
        if self.source in ("masks", *FOUND):
            images = rows[::PER_IMAGE].reset_index(drop=True)
            options = {
                "data": images[["zone"]],
                "sample_weight": weight and images.weight.to_numpy(),
            }
            return getattr(CM, f"from_{self.source}")(*self.structured(rows, names), **options)
        truth = "label"
        if self.is_multilabel:
            truth = TAGS
            rows = rows.assign(**dict(zip(truth, self.has(rows).T, strict=True)))
        if "duckdb" in self.source:
            rows = pytest.importorskip("duckdb").from_df(rows)
        elif self.source == "polars":
            rows = pytest.importorskip("polars").from_pandas(rows).lazy()
        options = {"score_labels": TAGS} if self.is_multilabel else {}
        return CM.from_frame(rows, truth, y_score=names, sample_weight=weight, **options)

    def has(self, rows):
        return np.eye(3, dtype=bool)[rows.label] | (np.arange(len(rows))[:, None] % 7 == CLASSES)

    def structured(self, rows, names):
        """Each row is a pixel, or a truth with one prediction in just its place."""
        truth, scores = rows.label.to_numpy(), rows[names].to_numpy()
        if self.source == "masks":
            return truth.reshape(-1, 2, 2), scores.reshape(-1, 2, 2)
        image, start = np.divmod(np.arange(len(rows)), PER_IMAGE)
        sides = {"label": truth}, {"label": scores.argmax(axis=1), "score": scores.max(axis=1)}
        if self.source == "boxes":
            corners = {"image": image, "x1": 20 * start, "y1": 0, "x2": 20 * start + 9, "y2": 9}
            return [pd.DataFrame(corners | side) for side in sides]
        spans = (pd.DataFrame({"start": start, "end": start + 1} | side) for side in sides)
        return [
            [list(own.itertuples(index=False, name=None)) for _, own in each.groupby(image)]
            for each in spans
        ]

    def predicted(self, rows):
        policy, columns = POLICIES[self.policy], [1] if self.size == 2 else CLASSES
        scores = rows[[f"p_{label}" for label in columns]].to_numpy()
        if self.is_multilabel:
            return scores >= (list(policy.values()) if isinstance(policy, dict) else policy)
        predicted = brute.predict(scores, policy, columns, 1 if self.size == 2 else None, 0)
        return [
            BACKGROUND if each is ABSTAINED and self.source in FOUND else each for each in predicted
        ]

    def cells(self, rows):
        weights = rows.weight if "weights" in self.features else pd.Series(1.0, rows.index)
        if "mix" in self.features:
            weights = (
                weights
                * rows.label.map(self.mix)
                / (weights.groupby(rows.label).transform("sum") / weights.sum())
            )
        weights = (weights * ((rows.zone == "a") | ("slice" not in self.features))).to_numpy()
        if self.is_multilabel:
            outcomes = np.array(["tn", "fp", "fn", "tp"])[2 * self.has(rows) + self.predicted(rows)]
            each = (
                Counter(brute.cells([TAGS[label]] * len(rows), outcomes[:, label], weights))
                for label in CLASSES
            )
            return dict(sum(each, Counter()))
        merged = self.groups if "groups" in self.features else {}
        truth, predicted = (
            [merged.get(each, each) for each in own] for own in (rows.label, self.predicted(rows))
        )
        return brute.cells(truth, predicted, weights)

    def refusal(self):
        """What the message holds, and what the limits say."""
        is_structured = self.source in ("masks", *FOUND)
        for applies, message, limit in [
            (self.source == "counts", "no scores", "A count table has no scores"),
            (self.policy == "band" and self.size > 2, "band|by label", "A band is for two classes"),
            (
                self.policy == "per class" and self.size == 2,
                "share one",
                "thresholds per class are for the top score",
            ),
            (
                "mix" in self.features and self.is_multilabel,
                "prevalence|mix",
                "Multilabel models have no",
            ),
            (
                "groups" in self.features and self.is_multilabel,
                "groups",
                "Multilabel models have no",
            ),
            (
                "mix" in self.features and is_structured,
                "prevalence|mix|reweight",
                "`with_prevalence`",
            ),
        ]:
            if applies:
                return message, limit
        return None


def cases():
    """Each pair of features, on and off, meets each source and policy."""
    random = np.random.default_rng(0)
    switches = [(a, b, c, a ^ b, a ^ c) for a, b, c in product((0, 1), repeat=3)]
    for source, policy in product(SOURCES, POLICIES):
        is_refused = Case(source, policy, set(), "").refusal()
        names, exports = (
            random.permutation(FEATURES).tolist(),
            random.permutation(EXPORTS * 2).tolist(),
        )
        for own, export in zip(switches[: 1 if is_refused else None], exports, strict=False):
            yield Case(
                source,
                policy,
                {name for name, is_on in zip(names, own, strict=True) if is_on},
                export,
            )


def shown(case, rows):
    """A widget whose choices were made on other rows, where it has runs."""
    models = {"here": case.model(rows)}
    if "runs" in case.features:
        models = {"there": case.model(made_up(1, case.size))} | models
    w = W(models)
    policy = POLICIES[case.policy]
    if isinstance(policy, dict):
        w.thresholds = (
            dict(zip(TAGS, policy.values(), strict=True)) if case.is_multilabel else policy
        )
    else:
        w.threshold = policy
    w.model_name = "here"
    if "mix" in case.features:
        w.prevalence = case.mix
    if "slice" in case.features:
        w.selected_slice = ("zone", "a")
    if "groups" in case.features and case.policy != "per class":
        w.groups = case.groups
    return w


def final_model(case, rows):
    w = shown(case, rows)
    model = w.model
    if "groups" in case.features and case.policy == "per class":
        model = model.merge_classes(case.groups)
        w = W(model)
    return w, model


@pytest.mark.parametrize("case", list(cases()), ids=str)
def test_features_together(case):
    rows = made_up(0, case.size)
    if refusal := case.refusal():
        with pytest.raises((ValueError, TypeError), match=refusal[0]):
            final_model(case, rows)
        assert refusal[1] in LIMITS
        return
    w, model = final_model(case, rows)
    wanted = case.cells(rows)
    assert brute.cells_of(model.matrix) == pytest.approx(wanted)
    globals()[f"check_{case.export}"](case, rows, w, wanted)
    w.close()


def numbers_in(text):
    return Counter(re.findall(r"[\d,.]*\d", text))


def check_report(case, rows, w, wanted):
    report = w.report("markdown")
    assert not Counter(map(count_text, wanted.values())) - numbers_in(report)
    assert ("zone" in report) == ("slice" in case.features)


def check_figure(case, rows, w, wanted):
    figure = w.model.to_figure()
    drawn = " ".join(text.get_text() for ax in figure.axes for text in ax.texts)
    assert not Counter(map(count_text, wanted.values())) - numbers_in(drawn)


def check_page(case, rows, w, wanted):
    state = saved_in(w.to_html())["state"]
    size, threshold = len(state["_scene"]["names"]), np.max(w.threshold)
    sent = [*state["_exact"]["policies"], state["_exact"]["stops"], state["_scene"]["stops"]]
    stops = next(
        own for own in (Stops(each, size) for each in sent if each) if threshold in own.thresholds
    )
    counts = stops.counts[:, stops.thresholds.tolist().index(threshold)]
    if case.is_multilabel:
        wanted = Counter()
        for (_, outcome), count in case.cells(rows).items():
            wanted[outcome] += count
    assert sorted(counts[counts > 1e-9]) == pytest.approx(sorted(wanted.values()))


def check_code(case, rows, w, wanted):
    scores = rows[["p_1"] if case.size == 2 else [f"p_{label}" for label in CLASSES]].to_numpy()
    names = {"y_score": scores[:, 0] if case.size == 2 else scores}
    if case.source in FOUND:
        names = {"y_score": scores.max(axis=1), "y_pred": scores.argmax(axis=1)}
    predicted = w.model.predict(*names.values())
    exec(w.model.to_code(), names)
    merged = {ABSTAINED: None, BACKGROUND: None} | (
        case.groups if "groups" in case.features else {}
    )
    own = case.predicted(rows)
    own = own.tolist() if case.is_multilabel else [merged.get(each, each) for each in own]
    assert predicted.tolist() == names["y_pred"].tolist() == own


def check_pickle(case, rows, w, wanted):
    if "duckdb" in case.source or case.source == "polars":
        with pytest.raises(TypeError, match="cannot be pickled"):
            pickle.dumps(w.model)
        assert "query engine cannot be pickled" in LIMITS
    else:
        assert brute.cells_of(pickle.loads(pickle.dumps(w.model)).matrix) == pytest.approx(wanted)
