"""The focus stays in the widget, where the next key is not taken for a notebook's shortcut."""

import pytest
from playwright.sync_api import expect

FRAUD = """
truth, old = fraud()
w = W(truth, y_score={"old": old, "new": fraud(skill=2.5)[1]}, data=customers(), costs={"fp": 1, "fn": 4})
"""
ANIMALS = "truth, scores = animals(); w = W(truth, y_score=scores, threshold=0.5)"


def has_focus(screen):
    return screen.root.evaluate("(root) => root.contains(document.activeElement)")


@pytest.mark.parametrize(
    ("source", "control"),
    [
        (FRAUD + "w.pinned_threshold = 0.3", "Change from threshold"),
        (FRAUD + "w.selected_slice = ('region', 'north')", "Only region"),
        (FRAUD + "w.selected_cell = (1, 0)", "Show them"),
        (FRAUD + "w.model_name, w.compare_to, w.tab = 'new', 'old', 'compare'", "Broke"),
        (FRAUD + "w.tab = 'rows'", "Last page"),
        (FRAUD, "All metrics"),
        (ANIMALS + "; w.focus_labels = ['ant', 'bee']", "2 of 5 classes"),
        (ANIMALS, "Recall"),
        ("w = W(*families()[:2], selected_class=3)", "Focus on its neighbours"),
    ],
    ids=lambda value: value if len(value) < 25 else "",
)
def test_a_control_that_goes_or_is_drawn_anew_hands_on_the_focus(lab, source, control):
    screen = lab.show(source)
    screen.button(control, exact=False).first.press("Enter")
    screen.settle()
    assert has_focus(screen)


@pytest.mark.parametrize(
    ("focused", "change"),
    [
        ("[role=slider]", "w.update(truth, truth)"),
        (".cmw-shortcut", "w.threshold = 2"),
        (".cmw-shortcut", "w.selected_class = 'cat'"),
        (".cmw-cell", "w.update(*families()[:2])"),
        (".cmw-figure", "w.show_intervals = True"),
    ],
)
def test_the_focus_outlives_a_change_from_python(lab, focused, change):
    screen = lab.show(ANIMALS)
    screen.root.locator(focused).first.focus()
    before = screen.text()
    lab.execute(change)
    expect(screen.root).not_to_have_text(before, use_inner_text=True)
    screen.settle()
    assert has_focus(screen)


def test_escape_takes_an_edit_back(lab):
    screen = lab.show(FRAUD + "w.selected_cell = (1, 0)")
    screen.field.fill("")
    screen.field.press_sequentially("0.9")
    screen.field.press("Escape")
    screen.choose("More options", "Costs…")
    price = screen.root.get_by_label("False positive", exact=True)
    price.press_sequentially("7")
    price.press("Escape")
    expect(screen.button("More options")).to_be_focused()
    screen.choose("Cell values", "% of all")
    lab.expect("w.normalize", "all")
    assert lab.value("w.threshold, w.costs['fp'], w.selected_cell") == (0.5, 1, (1, 0))
