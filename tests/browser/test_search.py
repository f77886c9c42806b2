import pytest
from playwright.sync_api import expect

from .notebook import eventually

FRAUD = "truth, scores = fraud(20_000, 0.05); w = W(truth, y_score=scores)"


def search(screen, goal, *limits, confident=False):
    screen.choose("Find threshold")
    screen.root.get_by_label("Goal").select_option(goal)
    for place, (metric, side, text) in enumerate(limits, 1):
        screen.root.get_by_label(f"Limit {place} metric").select_option(metric)
        screen.root.get_by_label(f"Limit {place} side").select_option(side)
        screen.root.get_by_label(f"Limit {place}", exact=True).fill(text)
    screen.root.get_by_label("95% confidence").set_checked(confident)
    screen.button("Find").click()


@pytest.mark.parametrize(("title", "name"), [("Flagged", "flagged"), ("FP", "fp")])
def test_a_percentage_of_rows_is_a_share_of_all_of_them(lab, title, name):
    screen = lab.show(FRAUD)
    search(screen, "Recall", (title, "≤", "2%"))
    wanted = lab.value(f"w.model.best_threshold('recall', at_most={{{name!r}: 400}})")
    eventually(screen.threshold, wanted)


@pytest.mark.parametrize("texts", [("0.9", "0.5"), ("0.5", "0.9")])
def test_two_limits_on_one_side_both_hold(lab, texts):
    screen = lab.show(FRAUD)
    search(screen, "Precision", *[("Recall", "≥", text) for text in texts])
    wanted = lab.value("w.model.best_threshold('precision', at_least={'recall': 0.9})")
    eventually(screen.threshold, wanted)


@pytest.mark.parametrize(
    ("limits", "confident", "words"),
    [
        ([], True, "Confidence is for limits on a share"),
        ([("F1", "≥", "0.5")], True, "Confidence is for limits on a share"),
        ([("Flagged", "≤", "0.02")], False, "For a share of all rows, write 2%"),
        ([("Recall", "≥", "90")], False, "Did you mean 90%?"),
        ([("Youden’s J", "≥", "0.99")], False, "highest Youden’s J is"),
    ],
)
def test_a_refusal_speaks_of_the_form(lab, limits, confident, words):
    screen = lab.show(FRAUD)
    search(screen, "Precision", *limits, confident=confident)
    refusal = screen.root.get_by_role("dialog").get_by_role("status")
    expect(refusal).to_contain_text(words)
    assert not set("_={") & set(refusal.inner_text())
    assert screen.threshold() == 0.5
