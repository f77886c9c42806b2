"""The Runs tab in JupyterLab, and in an exported page."""

import numpy as np
from playwright.sync_api import expect
from sklearn.metrics import confusion_matrix, recall_score

from cmwidget import ConfusionMatrixWidget

from ..samples import fraud
from ..widget.test_steps import TRUTH, guess, trained
from .notebook import eventually
from .screen import Screen


def along(chart, share):
    box = chart.bounding_box()
    return box["x"] + share * box["width"], box["y"] + box["height"] / 2


def busy_until(path):
    """Code that keeps the kernel busy until the test makes this file, or has failed."""
    there = f"__import__('os').path.exists({str(path)!r})"
    return f"for _ in range(1800):\n    if not {there}: time.sleep(0.05)"


def check_shows_its_step(screen, chart):
    step = int(chart.get_attribute("aria-valuenow"))
    assert screen.counts() == confusion_matrix(TRUTH, guess(step)).tolist()
    return step


def test_steps_arrive_and_are_scrubbed_while_the_kernel_trains(lab, tmp_path):
    screen = lab.show("from tests.widget.test_steps import *; w = trained(2, selected_cell=(0, 1))")
    height = screen.root.bounding_box()["height"]
    steps = "for at in range(2, 70): w.update(TRUTH, guess(at), step=at)"
    lab.run(f"{steps}\n{busy_until(tmp_path / 'done')}", wait=False)
    expect(screen.button("Step 69")).to_be_visible(timeout=60_000)
    chart = screen.root.get_by_role("slider", name="Accuracy")
    screen.drag(along(chart, 0.9), along(chart, 0.4))
    step = check_shows_its_step(screen, chart)
    assert 10 < step < 40
    lab.page.keyboard.press("ArrowLeft")
    assert check_shows_its_step(screen, chart) == step - 1
    count = confusion_matrix(TRUTH, guess(step - 1))[0, 1]
    expect(screen.root.locator(".cmw-sentence")).to_contain_text(f"{count} at step {step - 1}.")
    screen.tab("Rows").click()
    assert "keeps its counts, but no rows" in screen.text()
    assert screen.root.bounding_box()["height"] == height
    (tmp_path / "done").touch()
    lab.expect("w.step", step - 1)
    screen.button("Back to the latest").click()
    lab.expect("w.step", 69)


def test_weighted_steps_are_fetched(lab):
    screen = lab.show(
        "from tests.widget.test_steps import *; w = trained(3, sample_weight=np.full(120, 0.5))"
    )
    screen.choose("Step 2", "Step 0")
    eventually(screen.counts, (confusion_matrix(TRUTH, guess(0)) / 2).tolist())


def test_a_drag_on_validation_is_read_on_test_with_no_kernel(lab, tmp_path):
    truth, scores = (each[900:] for each in fraud(1500, 0.3))
    screen = lab.show(
        """
        from tests.widget.test_runs import both
        w = W(both(), tab="runs", threshold=0.9, goal={"at_least": {"recall": 0.8}})
        """
    )
    expect(screen.root.locator(".cmw-goal")).to_contain_text("Missed on test")
    lab.run(busy_until(tmp_path / "done"), wait=False)
    screen.drag_threshold(0.15)
    recall = recall_score(truth, scores >= screen.threshold())
    row = screen.root.get_by_role("row").filter(has_text="test")
    assert row.locator("[data-metric=recall]").inner_text().strip() == f"{recall:.3f}"
    (tmp_path / "done").touch()
    expect(screen.root.locator(".cmw-goal")).to_contain_text(f"Holds on test: Recall {recall:.3f}")
    screen.tab("Compare").click()
    expect(screen.root).to_contain_text("nothing is fixed or broken")
    assert all(text.endswith(("%", "0")) for line in screen.texts() for text in line)
    assert "The goal holds on validation" in screen.text()
    screen.tab("Runs").click()
    screen.root.get_by_label("Same threshold").uncheck()
    lab.expect("w.same_threshold", [])


def test_a_click_opens_a_period(lab):
    screen = lab.show(
        "from tests.widget.test_runs import *; w = W(TRUTH, y_score=SCORES, data=DATA, tab='runs')"
    )
    screen.root.get_by_label("Period").select_option("Months")
    chart = screen.root.get_by_role("slider", name="F1")
    expect(chart).to_have_attribute("aria-valuemax", "3")
    lab.page.mouse.click(*along(chart, 0.4))
    lab.expect("str(w.selected_slice[1]) if w.selected_slice else None", "2024-02")
    eventually(screen.counts, lab.value("w.matrix.to_numpy().tolist()"))
    for key in ("ArrowRight", "Enter"):
        lab.page.keyboard.press(key)
    expect(screen.root).to_contain_text("Only day: 2024-03")


def test_fifty_models_are_sorted_and_opened(lab):
    screen = lab.show(
        """
        truth, random = np.arange(400) % 2, np.random.default_rng(0)
        scores = {f"model {at}": truth * at / 12 + random.normal(size=400) for at in range(50)}
        w = W(truth, y_score=scores, tab="runs")
        expected = leaderboard({name: ConfusionMatrix(truth, y_score=own) for name, own in scores.items()}, "roc_auc")
        """
    )
    names = screen.root.locator(".cmw-board .cmw-entry")
    screen.root.get_by_label("Metric", exact=True).select_option("ROC AUC")
    eventually(lambda: names.all_inner_texts()[:15], lab.value("list(expected.index[:15])"))
    marks = "(rows) => rows.slice(0, 20).map((row) => !!row.querySelector('.cmw-like-best'))"
    rows = screen.root.locator(".cmw-board tbody tr")
    assert rows.evaluate_all(marks) == lab.value("expected.like_best[:20].tolist()")
    screen.root.get_by_role("button", name="AUC").click()
    expect(names.first).to_have_text(lab.value("expected.index[-1]"))
    screen.button("Model").click()
    names.nth(10).click()
    lab.expect("w.model_name", "model 10")
    assert screen.overflow() == 0


def test_a_page_scrubs_steps_and_sorts_models(page, tmp_path):
    w = trained(12)
    w.to_html(path := tmp_path / "steps.html")
    page.goto(path.as_uri())
    screen = Screen(page.locator(".cmw"))
    screen.settle()
    chart = screen.root.get_by_role("slider", name="Accuracy")
    screen.drag(along(chart, 0.9), along(chart, 0.3))
    assert check_shows_its_step(screen, chart) < 5
    truth = np.arange(40) % 2
    guesses = {"careful": truth * (np.arange(40) < 30), "eager": truth | (np.arange(40) < 4)}
    ConfusionMatrixWidget(truth, guesses, tab="runs").to_html(path)
    page.reload()
    names = screen.root.locator(".cmw-board .cmw-entry bdi")
    expect(names).to_have_text(["eager", "careful"])
    screen.button("Precision").click()
    expect(names).to_have_text(["careful", "eager"])
