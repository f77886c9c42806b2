import random

import pytest
from playwright.sync_api import expect

from .notebook import eventually
from .screen import Screen

ANIMALS = "truth, scores = animals(); w = W(truth, y_score=scores, threshold=0.5)"
COUNTS = "w.matrix.to_numpy().tolist()"


def test_state_survives_a_reload(lab):
    screen = lab.show(ANIMALS)
    screen.choose("Order", "Reversed")
    screen.cell(0, 1).click()
    screen.type_threshold(0.54321)
    lab.expect("w.threshold", 0.54321)
    lab.reload()
    eventually(screen.counts, lab.value(COUNTS))
    assert (screen.threshold(), screen.names()[0]) == (0.54321, "eel")
    expect(screen.cell(0, 1)).to_have_attribute("aria-selected", "true")
    screen.drag_threshold(0.8)
    lab.expect("w.threshold", screen.threshold())


def test_two_views_agree_and_two_widgets_do_not(lab):
    first, again = lab.show(ANIMALS), lab.show("kept = w")
    other = lab.show(ANIMALS)
    untouched = other.counts()
    again.drag_threshold(0.7)
    again.cell(1, 2).click()
    eventually(first.counts, again.counts())
    expect(first.cell(1, 2)).to_have_attribute("aria-selected", "true")
    lab.expect("kept.selected_cell, w.selected_cell", (("bee", "cat"), None))
    assert other.counts() == untouched != first.counts()


def test_a_linked_slider(lab):
    screen = lab.show(
        ANIMALS + "; s = ipywidgets.FloatSlider(); ipywidgets.link((w, 'threshold'), (s, 'value'))"
    )
    screen.drag_threshold(0.8, steps=30)
    lab.expect("s.value", screen.threshold())
    lab.execute("s.value = 0.25")
    eventually(screen.threshold, 0.25)


@pytest.mark.heavy
def test_fast_loops_end_on_their_last_state(lab):
    screen = lab.show("truth, scores = fraud(300); w = W(truth, y_score=scores)")
    lab.run("for step in range(10_000): w.threshold = step / 13_001")
    eventually(screen.threshold, 9999 / 13_001)
    lab.run("for step in range(10_000): w.update(truth, y_score=np.roll(scores, step))")
    eventually(screen.counts, lab.value(COUNTS))
    assert screen.threshold() == 9999 / 13_001


@pytest.mark.heavy
def test_closing_frees_the_page(lab):
    devtools = lab.page.context.new_cdp_session(lab.page)
    lab.run(
        "made = [W([0, 1, 1], y_score=[0.1, 0.4, 0.8]) for _ in range(50)]; ipywidgets.VBox(made)"
    )
    eventually(lab.page.locator(".cmw-cell").count, 200, seconds=60)
    lab.page.evaluate(
        "window.made = [...document.querySelectorAll('.cmw')].map((each) => new WeakRef(each)); 0"
    )

    def still_in_memory():
        devtools.send("HeapProfiler.collectGarbage")
        return lab.page.evaluate("window.made.filter((each) => each.deref()).length")

    assert still_in_memory() == 50
    lab.execute("for each in made: each.close()")
    eventually(still_in_memory, 0, seconds=30)


SCENARIO = """
from tests import brute
TREE = {"ant": "insect", "bee": "insect", "cat": "pet", "dog": "pet"}

def batch(seed):
    global truth, models, data
    truth, data = animals(400, seed)[0], customers(400, seed)
    models = {"old": animals(400, seed)[1], "new": animals(400, seed, skill=3)[1]}
    return dict(y_true=truth, y_score=models, data=data)

def by_brute_force(threshold):
    open_groups = w.expanded_groups
    merged = {label: group for label, group in (w.groups or {}).items() if group not in open_groups}
    own = np.ones(400, bool) if w.selected_slice is None else data.region == w.selected_slice[1]
    scores = pd.DataFrame(models[w.model_name][own], columns=[merged.get(each, each) for each in ANIMALS])
    scores = scores.T.groupby(level=0).max().T
    predicted = brute.predict(scores.to_numpy(), threshold, list(scores), w.pos_label)
    shown = [label for label in w.labels if label in (w.focus_labels or w.labels)]
    fold = lambda label: label if label in (*shown, ABSTAINED) else OTHER
    cells = brute.cells([fold(merged.get(each, each)) for each in truth[own]], map(fold, predicted))
    rows = shown + [OTHER] * (len(shown) < len(w.labels))
    columns = rows + [ABSTAINED] * (w.pos_label is None)
    return cells, np.array([[cells.get((row, column), 0) for column in columns] for row in rows])

def expected():
    cells, counts = by_brute_force(w.threshold)
    assert brute.cells_of(w.matrix) == cells
    pinned = 0 if w.pinned_threshold is None else by_brute_force(w.pinned_threshold)[1]
    return w.threshold, (counts - pinned).tolist()

w = W(**batch(0))
"""


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.heavy
def test_random_actions_keep_screen_model_and_brute_force_equal(lab, seed):
    screen, chance = lab.show(SCENARIO), random.Random(seed)

    def some_label():
        return f"w.labels[{chance.randrange(60)} % len(w.labels)]"

    def click_if_there(locator):
        if locator.count():
            locator.first.click()

    actions = [
        lambda: screen.drag_threshold(chance.random()),
        lambda: screen.type_threshold(round(chance.random(), 5)),
        lambda: screen.choose("Order", chance.choice(["Reversed", "Errors", "Clustered"])),
        lambda: screen.choose("More options", "Pin this threshold"),
        lambda: screen.choose("Model", chance.choice(["old", "new"])),
        lambda: screen.cell(0, chance.choice([-1, 0, 1])).click(),
        lambda: click_if_there(screen.root.locator(".cmw-filter")),
        lambda: click_if_there(screen.root.locator(".cmw-group")),
        lambda: lab.execute(f"w.threshold = {chance.random()}"),
        lambda: lab.execute(f"w.pos_label = {chance.choice(['None', some_label()])}"),
        lambda: lab.execute(f"w.labels = [{some_label()}]"),
        lambda: lab.execute(f"w.focus_labels = list({{{some_label()}, {some_label()}}})"),
        lambda: lab.execute(f"w.groups = {chance.choice(['TREE', 'TREE', 'None'])}"),
        lambda: lab.execute(f"w.selected_slice = ('region', {chance.choice(['north', 'east'])!r})"),
        lambda: lab.execute(f"w.update(**batch({chance.randrange(99)}))"),
    ]
    steps = chance.choices(actions, k=40)
    steps.insert(chance.randrange(20, 40), lab.reload)
    for action in steps:
        action()
        screen = Screen(lab.page.locator(".cmw").first)
        screen.settle()
        eventually(
            lambda shown=screen: (shown.threshold(), shown.counts()) == lab.value("expected()"),
            True,
        )


SHAPES = """
truth, scores = fraud(300)
names, many = animals(300)
wide = softmax_scores(2000, 60)
shapes = [
    ConfusionMatrix(truth, y_score=scores, data=customers(300), costs={"fn": 3}),
    ConfusionMatrix(names, names[::-1]),
    ConfusionMatrix(wide[0], y_score=wide[1]),
    ConfusionMatrix.from_counts([[5]]),
    {"old": ConfusionMatrix(names, y_score=many), "new": ConfusionMatrix(names, y_score=many**2)},
    ConfusionMatrix(truth, truth, data=customers(300)),
    ConfusionMatrix(names, y_score=many, pos_label="cat"),
]
w = W(shapes[0])
"""


@pytest.mark.parametrize("tab", ["rows", "metrics", "curves", "slices"])
def test_an_open_tab_survives_data_of_any_shape(lab, tab):
    screen = lab.show(SHAPES)
    for shape in [1, 2, 3, 4, 5, 6, 2, 0, 3, 0, 4, 0, 5, 0, 2, 1]:
        lab.execute(f"w.tab, w.selected_class, w.show_intervals = {tab!r}, w.labels[-1], True")
        screen.settle()
        screen.root.locator(".cmw-figure").last.focus()
        lab.execute(f"w.update(shapes[{shape}])")
        eventually(lambda: screen.figure("accuracy"), lab.value("f'{w.summary.accuracy:.3f}'"))
        assert not lab.errors
