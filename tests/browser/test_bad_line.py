"""Gestures while the kernel is slow, busy or out of reach."""

import random
from contextlib import contextmanager, nullcontext

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from .. import brute
from ..samples import ANIMALS, animals
from . import line
from .notebook import eventually
from .screen import centre
from .test_search import search

TREE = {"ant": "insect", "bee": "insect", "cat": "pet", "dog": "pet"}
FRAUD = "truth, scores = fraud(); w = W(truth, y_score=scores, costs={'fp': 1, 'fn': 1})"
TAGS = "truth, scores = tags(); w = W(truth, y_score=scores, selected_class='news')"


def open_label(screen, name):
    screen.root.locator(".cmw-panel").get_by_text(name, exact=True).click()


def test_a_labels_threshold_stays_with_it_while_the_kernel_is_busy(lab, folder):
    screen = lab.show(TAGS)
    with line.busy(lab, folder):
        screen.drag_threshold(0.8)
        dragged = screen.threshold()
        open_label(screen, "sport")
    lab.expect("w.selected_class, w.thresholds", ("sport", {"news": dragged}))
    eventually(screen.threshold, 0.5)
    eventually(screen.counts, lab.value("w.detail.matrix.to_numpy().tolist()"))


def test_a_label_that_opens_during_a_drag_keeps_its_threshold(lab, folder):
    screen = lab.show(TAGS)
    with line.busy(lab, folder):
        open_label(screen, "sport")
        screen.drag(centre(screen.slider), screen.along_track(0.8), release=False)
        dragged = screen.threshold()
    eventually(screen.threshold, 0.5)
    lab.page.mouse.up()
    screen.tab("Curves").click()
    lab.expect("w.tab, w.selected_class, w.thresholds", ("curves", "sport", {"news": dragged}))


def test_two_groups_open_in_quick_succession(lab):
    screen = lab.show(f"truth, scores = animals(); w = W(truth, y_score=scores, groups={TREE})")
    line.tap(lab)
    places = [centre(screen.root.get_by_title(f"Expand {name}")) for name in ("insect", "pet")]
    with line.slow(lab):
        for place in places:
            lab.page.mouse.click(*place)
        eventually(screen.names, ANIMALS)
    assert lab.value("w.expanded_groups") == ["insect", "pet"]


def test_the_cost_mark_follows_an_edit(lab):
    screen = lab.show(FRAUD)
    before = lab.value("w.model.best_threshold('cost')")
    screen.choose("More options", "Costs…")
    screen.root.get_by_label("False negative", exact=True).fill("30")
    lab.page.keyboard.press("Enter")
    lab.page.keyboard.press("Escape")
    lab.expect("w.costs['fn']", 30)
    screen.settle()
    screen.button("Lowest Cost", exact=False).click()
    assert screen.threshold() == lab.value("w.model.best_threshold('cost')") < before


def test_a_search_does_not_overwrite_a_later_drag(lab, folder):
    screen = lab.show(FRAUD)
    with line.busy(lab, folder):
        search(screen, "F1")
        lab.page.keyboard.press("Escape")
        screen.drag_threshold(0.9)
        dragged = screen.threshold()
    expect(screen.root.locator("[data-key=mark-goal]")).to_be_visible()
    lab.expect("w.threshold", dragged)
    assert screen.threshold() == dragged > 0.8


@pytest.mark.parametrize("lost", [["intent"], ["custom"], ["custom", "update"]], ids="+".join)
def test_rows_come_although_a_message_was_lost(lab, lost):
    screen = lab.show(FRAUD + "; w.selected_cell = 1, 0")
    line.tap(lab)
    with line.losing(lab, *lost):
        screen.tab("Rows").click()
    first = lab.value("str(w.selected_rows.index[0])")
    expect(screen.root.locator("tbody tr").first).to_contain_text(first, timeout=15_000)


def batch(seed):
    models = {"old": animals(300, seed)[1], "new": animals(300, seed, skill=3)[1]}
    return {"y_true": animals(300, seed)[0], "y_score": models}


class Meant:
    """Makes gestures and assignments, and keeps what they meant without asking the widget."""

    def __init__(self, screen, chance):
        self.screen, self.chance = screen, chance
        self.model, self.thresholds = "old", {"old": 0.5, "new": 0.5}
        self.order, self.opened, self.seed, self.tab = ANIMALS, set(), 0, None

    def standing_for(self, label):
        return label if TREE.get(label) in {None, *self.opened} else TREE[label]

    def names(self):
        return list(dict.fromkeys(map(self.standing_for, self.order)))

    def counts(self):
        truth, models = batch(self.seed).values()
        scores = pd.DataFrame(models[self.model], columns=map(self.standing_for, ANIMALS))
        scores = scores.T.groupby(level=0).max().T
        predicted = brute.predict(scores.to_numpy(), self.thresholds[self.model], list(scores))
        cells, names = brute.cells(map(self.standing_for, truth), predicted), self.names()
        return [[cells.get((row, to), 0) for to in (*names, brute.ABSTAINED)] for row in names]

    def assignment(self):
        kind = self.chance.choice(["threshold", "model", "update"])
        if kind == "threshold":
            self.thresholds[self.model] = self.chance.randrange(100) / 100
            return f"w.threshold = {self.thresholds[self.model]}"
        if kind == "model":
            self.model = "old" if self.model == "new" else "new"
            return f"w.model_name = {self.model!r}"
        self.seed += 1
        return f"w.update(**batch({self.seed}))"

    def gestures(self, shown, is_frozen):
        """On the table of the model `shown`. Unless that stays, what would replace it comes last."""
        keeping = [lambda: self.drag(shown), lambda: self.type(shown), self.reverse, self.open_tab]
        replacing = [self.switch, *self.toggles()]
        chosen = [*self.chance.choices(keeping, k=3), *self.chance.sample(replacing, 2)]
        if is_frozen:
            self.chance.shuffle(chosen)
        for gesture in chosen:
            gesture()

    def drag(self, model):
        self.screen.drag_threshold(self.chance.uniform(0.3, 0.9), steps=3)
        self.thresholds[model] = self.screen.threshold()

    def type(self, model):
        self.thresholds[model] = round(self.chance.uniform(0.3, 0.9), 5)
        self.screen.type_threshold(self.thresholds[model])

    def reverse(self):
        names = self.screen.names()[::-1]
        self.screen.choose("Order", "Reversed")
        members = [each for name in names for each in self.order if name in (each, TREE.get(each))]
        now = list(dict.fromkeys(map(self.standing_for, members)))
        self.order = sorted(self.order, key=lambda label: now.index(self.standing_for(label)))

    def open_tab(self):
        self.tab = "curves" if self.tab == "rows" else "rows"
        self.screen.tab(self.tab.title()).click()

    def switch(self):
        self.model = self.chance.choice(["old", "new"])
        self.screen.choose("Model", self.model)

    def toggles(self):
        def toggle(name, verb):
            self.screen.root.get_by_title(f"{verb} {name}").first.click()
            self.opened ^= {name}

        verbs = {
            name: "Collapse" if name in self.opened else "Expand" for name in ("insect", "pet")
        }
        return [lambda pair=pair: toggle(*pair) for pair in verbs.items()]

    def check(self, lab):
        screen, threshold, counts = self.screen, self.thresholds[self.model], self.counts()
        traits = "w.model_name, w.threshold, w.labels, w.tab"
        eventually(lambda: lab.value(traits), (self.model, threshold, self.names(), self.tab), 40)
        eventually(
            lambda: (screen.threshold(), screen.names(), screen.counts()),
            (threshold, self.names(), counts),
            40,
        )
        matrix = np.array(lab.value("w.matrix.to_numpy().tolist()"))
        assert matrix.tolist() == np.array(counts)[:, : matrix.shape[1]].tolist()
        screen.settle()


@contextmanager
def cut_off(lab):
    with line.losing(lab, "intent", "update", "custom"):
        yield
    line.reconnect(lab)


@contextmanager
def reconnecting(lab):
    line.reconnect(lab)
    yield
    line.reconnect(lab)


@pytest.mark.parametrize("seed", range(2))
def test_no_gesture_is_lost_whatever_the_kernel_does(lab, folder, seed):
    screen = lab.show("""
        from tests.browser.test_bad_line import TREE, batch
        w = W(**batch(0), groups=TREE, threshold=0.5)
    """)
    line.tap(lab)
    meant = Meant(screen, random.Random(seed))
    troubles = {
        "prompt": nullcontext,
        "slow": line.slow,
        "reconnecting": reconnecting,
        "intents lost": lambda lab: line.losing(lab, "intent"),
        "replies lost": lambda lab: line.losing(lab, "update", "custom"),
        "cut off": cut_off,
    }
    for name in meant.chance.sample([*troubles, "busy"], 7):
        shown, code = meant.model, meant.assignment()
        if name == "busy":
            with line.busy(lab, folder, then=code):
                meant.gestures(shown, is_frozen=True)
        elif name in ("replies lost", "cut off"):
            with troubles[name](lab):
                lab.execute(code)
                meant.gestures(shown, is_frozen=True)
        else:
            lab.execute(code)
            meant.check(lab)
            with troubles[name](lab):
                meant.gestures(meant.model, is_frozen=name == "intents lost")
        meant.check(lab)
