"""Two browsers and a program, with intents that are late, repeated, interleaved and lost.

Each gesture is made on the scene that its browser has, and carries its meaning in plain values.
The meanings are applied in the order of arrival to a model that knows nothing of the widget.
"""

import random
from unittest.mock import patch

import numpy as np
import pandas as pd
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from cmwidget import ConfusionMatrixWidget as W
from cmwidget._widget import synced

from .. import brute
from ..samples import ANIMALS, animals, customers, tags
from .wire import Browser, Stops

ROWS, MODELS, LABELS = 60, ["old", "new"], ["news", "sport", "tech"]
TREE = {"ant": "insect", "bee": "insect", "cat": "pet", "dog": "pet"}
WHO, PICK = st.integers(0, 1), st.integers(0, 59)
THRESHOLDS = st.integers(1, 99).map(lambda percent: percent / 100)


class Traffic(RuleBasedStateMachine):
    def __init__(self, w):
        super().__init__()
        self.w, first = w, Browser(w)
        self.browsers = [first, Browser(w, beside=first)]
        self.outboxes, self.arrived = [[], []], [0, 0]

    @initialize(seed=st.integers())
    def seed_the_line(self, seed):
        self.chance = random.Random(seed)

    def intend(self, who, meaning, **parts):
        self.outboxes[who].append((self.browsers[who].intent(**parts), meaning))

    def command(self, who, meaning, name, **arguments):
        self.intend(who, meaning, ask=name, **{"with": arguments})

    def scene(self, who):
        """As it is once no throttled change is left."""
        self.w._throttle.flush()
        return self.browsers[who].scene

    def deliver(self, who, count, is_reply_lost):
        browser = self.browsers[who]
        batch = [each for each in self.outboxes[who] if each[0]["number"] > browser.done][:count]
        browser.is_deaf = is_reply_lost
        browser.send(*(intent for intent, _ in batch))
        browser.is_deaf = False
        for intent, meaning in batch:
            if intent["number"] > self.arrived[who]:
                self.arrived[who] = intent["number"]
                meaning()

    @invariant()
    def the_traits_are_what_was_meant(self):
        """Messages move after every step: as a rule of their own, many runs would have none."""
        for who in self.chance.sample([0, 1], self.chance.randrange(3)):
            self.deliver(who, self.chance.randint(1, 4), is_reply_lost=self.chance.random() < 0.5)
        self.check_traits()

    def teardown(self):
        for who, outbox in enumerate(self.outboxes):
            self.deliver(who, len(outbox), False)
        self.check_traits()
        for browser, outbox in zip(self.browsers, self.outboxes, strict=True):
            with patch.object(synced, "_RESEND_SECONDS", -1):
                browser.send(again=True)
            assert browser.done == len(outbox)
            assert cells_on_screen(browser) == self.cells_in_table()
        self.w.close()


def cells_on_screen(browser):
    names, threshold = browser.scene["names"], browser.settings["threshold"]
    wires = (browser.scene["stops"], browser.state["_exact"]["stops"])
    every = (Stops(wire, len(names)) for wire in wires if wire)
    stops = next(each for each in every if threshold in each.thresholds)
    counts = np.array(stops.matrix(stops.thresholds.tolist().index(threshold)))
    return brute.cells_of(pd.DataFrame(counts, names, [*names, brute.ABSTAINED][: counts.shape[1]]))


class Models(Traffic):
    def __init__(self):
        self.model, self.thresholds = "old", dict.fromkeys(MODELS, 0.5)
        self.opened, self.region, self.batch, self.first = set(), None, 0, None
        super().__init__(W(**self.new_rows(), groups=TREE, threshold=0.5))

    def new_rows(self):
        self.truth, self.data = animals(ROWS, self.batch)[0], customers(ROWS, self.batch)
        self.scores = {
            name: animals(ROWS, self.batch, 2 + place)[1] for place, name in enumerate(MODELS)
        }
        return {"y_true": self.truth, "y_score": self.scores, "data": self.data}

    def standing_for(self, label):
        return label if TREE.get(label) in {None, *self.opened} else TREE[label]

    def cells_in_table(self):
        own = self.data.region == self.region if self.region else np.ones(ROWS, bool)
        scores = pd.DataFrame(self.scores[self.model][own], columns=map(self.standing_for, ANIMALS))
        scores = scores.T.groupby(level=0).max().T
        predicted = brute.predict(scores.to_numpy(), self.thresholds[self.model], list(scores))
        return brute.cells(map(self.standing_for, self.truth[own]), predicted)

    def check_traits(self):
        w = self.w
        assert (w.model_name, w.threshold) == (self.model, self.thresholds[self.model])
        assert set(w.expanded_groups) == self.opened
        assert w.selected_slice == (self.region and ("region", self.region))
        assert not self.first or w.labels[0] in map(self.standing_for, self.first)
        assert brute.cells_of(w.matrix) == self.cells_in_table()

    @rule(who=WHO, to=THRESHOLDS)
    def drag(self, who, to):
        model = MODELS[self.scene(who)["basis"]["model_name"]]
        self.intend(who, lambda: self.thresholds.update({model: to}), settings={"threshold": to})

    @rule(who=WHO, place=WHO)
    def switch(self, who, place):
        self.intend(
            who, lambda: setattr(self, "model", MODELS[place]), settings={"model_name": place}
        )

    @rule(who=WHO, place=WHO)
    def toggle_group(self, who, place):
        scene = self.scene(who)
        name, is_open = scene["groups"][place]["name"], place in scene["basis"]["expanded_groups"]
        change = self.opened.discard if is_open else self.opened.add
        self.command(who, lambda: change(name), "open_group", group=place, open=not is_open)

    @rule(who=WHO, pick=PICK)
    def put_first(self, who, pick):
        names = self.scene(who)["names"]
        codes = np.roll(range(len(names)), pick).tolist()
        members = [label for label in ANIMALS if names[codes[0]] in (label, TREE.get(label))]

        # Of a group that has closed since, only the group itself can be put first.
        def meaning():
            self.first = [
                each
                for each in ANIMALS
                if self.standing_for(each) in map(self.standing_for, members)
            ]

        self.intend(who, meaning, settings={"labels": codes})

    @rule(who=WHO, pick=PICK)
    def choose_slice(self, who, pick):
        scene = self.scene(who)
        if scene["batch"] != self.batch:
            return
        regions = sorted(self.data.region.dropna().unique())
        place = pick % len(regions)

        def meaning():
            if scene["batch"] == self.batch:
                self.region = regions[place]

        self.intend(who, meaning, settings={"selected_slice": [0, place]})

    @rule(to=THRESHOLDS)
    def assign_threshold(self, to):
        self.w.threshold = self.thresholds[self.model] = to

    @rule(name=st.sampled_from(MODELS))
    def assign_model(self, name):
        self.w.model_name = self.model = name

    @rule()
    def update(self):
        self.batch += 1
        self.w.update(**self.new_rows())


class Labels(Traffic):
    def __init__(self):
        self.truth, self.scores = tags(ROWS)
        self.opened, self.shared, self.own = None, 0.5, {}
        super().__init__(W(self.truth, y_score=self.scores, threshold=0.5))

    def cells_in_table(self):
        labels = [self.opened] if self.opened else LABELS
        flagged = [self.scores[label] >= self.own.get(label, self.shared) for label in labels]
        name = self.opened or "present"
        names = np.array([f"not {name}", name])
        return brute.cells(
            names[self.truth[labels].T.to_numpy().ravel()], names[np.ravel(flagged) * 1]
        )

    def check_traits(self):
        w = self.w
        assert (w.selected_class, w.threshold, w.thresholds) == (self.opened, self.shared, self.own)
        for label in LABELS:
            flagged = self.scores[label] >= self.own.get(label, self.shared)
            assert brute.cells_of(w.model.binary(label).matrix) == brute.cells(
                self.truth[label], flagged
            )

    @rule(who=WHO, to=THRESHOLDS)
    def drag(self, who, to):
        code = self.scene(who)["multilabel"]["opened"]

        def meaning():
            if code is None:
                self.shared = to
            elif to != self.own.get(LABELS[code], self.shared):
                self.own[LABELS[code]] = to

        self.intend(who, meaning, settings={"threshold": to})

    @rule(who=WHO, code=st.sampled_from([None, 0, 1, 2]))
    def open_label(self, who, code):
        label = None if code is None else LABELS[code]
        self.command(who, lambda: setattr(self, "opened", label), "open_label", code=code)

    @rule(who=WHO, code=st.integers(0, 2))
    def reset_label(self, who, code):
        self.command(who, lambda: self.own.pop(LABELS[code], None), "reset_label", code=code)

    @rule(label=st.sampled_from([None, *LABELS]))
    def assign_label(self, label):
        self.w.selected_class = self.opened = label

    @rule(to=THRESHOLDS)
    def assign_threshold(self, to):
        self.w.threshold = self.shared = to

    @rule(seed=PICK)
    def update(self, seed):
        self.truth, self.scores = tags(ROWS, seed)
        self.w.update(self.truth, y_score=self.scores)


TestModels, TestLabels = Models.TestCase, Labels.TestCase
TestModels.settings = TestLabels.settings = settings(max_examples=15, stateful_step_count=25)
