import re

import pytest
from playwright.sync_api import expect

from .notebook import eventually

FRAUD = "truth, scores = fraud(5000, 0.2); w = W(truth, y_score=scores, tab='curves')"


def pointed_at(screen):
    chart = screen.root.locator("[data-key='chart-Net benefit']")
    chart.hover()
    label = chart.locator(".cmw-label").text_content().replace("−", "-")
    threshold = screen.root.locator("[data-reads=threshold] b").inner_text()
    return [float(each) for each in (threshold, *re.findall(r"-?\d[\d.]*", label))]


def test_the_curve_is_the_models_follows_the_prevalence_and_moves_the_threshold(lab):
    screen = lab.show(FRAUD)
    screen.button("Net benefit").click()
    expect(screen.root).to_contain_text("Treat all")
    shown = pointed_at(screen)
    in_python = f"w.decision_curve({shown[0]}).iloc[0].tolist()"
    assert shown == pytest.approx(lab.value(in_python), abs=0.00051)
    lab.execute("w.prevalence = 0.6")
    expect(screen.root).to_contain_text("60%")
    screen.settle()
    eventually(lambda: screen.root.locator("[data-key='chart-Net benefit']").count(), 1)
    lab.page.mouse.move(0, 0)
    reweighted = pointed_at(screen)
    in_python = f"w.decision_curve({reweighted[0]}).iloc[0].tolist()"
    assert reweighted == pytest.approx(lab.value(in_python), abs=0.00051)
    assert reweighted[1] > shown[1] + 0.1
    screen.root.locator("[data-key='chart-Net benefit']").click()
    assert screen.threshold() == pytest.approx(reweighted[0], abs=0.01)
    assert screen.overflow() == 0


def test_it_is_offered_only_for_probabilities(lab):
    screen = lab.show(FRAUD.replace("=scores", "=scores * 9 - 4"))
    expect(screen.root).to_contain_text("AUC")
    assert screen.button("Net benefit").count() == 0
