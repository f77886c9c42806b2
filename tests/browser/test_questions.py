"""What the data cannot tell is asked in place, with no error, and then the result shows."""

import pytest
from playwright.sync_api import expect

from .notebook import eventually

NAMED = "truth, scores = fraud(); w = W(np.array(['fraud', 'ok'])[1 - truth], y_score=np.c_[scores, 1 - scores])"
WEIGHTED = """
truth, old = fraud()
models = {"old": old, "new": fraud(skill=2.5)[1]}
w = W(truth, y_score=models, sample_weight=np.full(2000, 1000), data=customers(), slice_by="region")
"""


def answer(screen, question, option):
    choice = screen.root.get_by_role("group", name=question)
    expect(choice).to_be_visible()
    assert not "".join(screen.root.get_by_role("status").all_text_contents())
    choice.get_by_role("button", name=option, exact=True).click()
    expect(choice).to_have_count(0)


@pytest.mark.parametrize("label", ["fraud", "ok"])
def test_a_search_asks_which_class_is_to_be_found(lab, label):
    screen = lab.show(NAMED)
    screen.choose("Find threshold")
    answer(screen, "Which class is to be found?", label)
    screen.button("Find").click()
    lab.expect("w.pos_label", label)
    eventually(screen.threshold, lab.value("w.model.best_threshold('f1')"))
    assert "assumed" not in screen.text()


def test_costs_ask_which_class_is_to_be_found(lab):
    screen = lab.show(NAMED)
    screen.choose("More options", "Costs…")
    answer(screen, "Which class is to be found?", "fraud")
    price = screen.root.get_by_label("False negative", exact=True)
    price.fill("3")
    price.press("Enter")
    lab.expect("w.costs and bool(w.summary['cost'] == 3 * w.matrix.loc['fraud', 'ok'])", True)


@pytest.mark.parametrize(
    ("option", "kind"), [("Repeated rows", "repeats"), ("Sampling weights", "sampling")]
)
def test_intervals_ask_what_the_weights_are(lab, option, kind):
    screen = lab.show(WEIGHTED + "w.tab = 'curves'")
    screen.choose("More options", "Show 95% intervals")
    screen.settle()
    answer(screen, "What do the weights stand for?", option)
    lab.expect("w.weight_kind", kind)
    bounds = lab.value("'%.3f–%.3f' % tuple(w.model.intervals().loc[(1, 'recall')])")
    expect(screen.root.locator(".cmw-headline [data-metric=recall]")).to_contain_text(bounds)


@pytest.mark.parametrize(("tab", "result"), [("Slices", "north"), ("Compare", "McNemar")])
def test_a_tab_asks_what_the_weights_are(lab, tab, result):
    screen = lab.show(WEIGHTED)
    screen.tab(tab).click()
    answer(screen, "What do the weights stand for?", "Repeated rows")
    expect(screen.root.get_by_role("tabpanel")).to_contain_text(result)


def test_a_confident_search_asks_what_the_weights_are(lab):
    screen = lab.show(WEIGHTED)
    screen.choose("Find threshold")
    screen.root.get_by_label("Limit 1", exact=True).fill("0.9")
    screen.root.get_by_label("95% confidence").check()
    answer(screen, "What do the weights stand for?", "Sampling weights")
    screen.button("Find").click()
    wanted = "w.model.best_threshold('f1', at_least={'recall': 0.9}, confidence=0.95)"
    eventually(screen.threshold, lab.value(wanted))


def test_a_starting_point_is_called_one_until_the_threshold_moves(lab):
    screen = lab.show("truth, scores = fraud(); w = W(truth, y_score=100 * scores)")
    expect(screen.root).to_contain_text("starting point")
    screen.drag_threshold(0.8)
    expect(screen.root).not_to_contain_text("starting point")


def test_a_label_with_its_confidence_abstains(lab):
    screen = lab.show("""
        truth, scores = fraud()
        w = W(truth, (scores > 0.5) * 1, y_score=np.maximum(scores, 1 - scores), tab="curves")
    """)
    screen.drag_threshold(0.8)
    lab.expect("w.threshold", screen.threshold())
    assert screen.counts() == lab.value("w.matrix.to_numpy().tolist()")
    assert "Abstain below" in screen.text()
    screen.cell(1, -1).click()
    expect(screen.root.locator("figcaption b")).to_have_text(["Accuracy against coverage"])
