from playwright.sync_api import expect

from .notebook import eventually

PAYMENTS = """
from cmwidget import samples
w = W.from_frame(samples.fraud(3000), "label", y_score="score", pos_label="fraud")
"""


def test_a_share_is_typed_refused_and_cleared(lab):
    screen = lab.show(PAYMENTS)
    observed, height = screen.counts(), screen.root.bounding_box()["height"]
    screen.choose("More options", "Prevalence…")
    field = screen.root.get_by_role("dialog").get_by_role("textbox")
    expect(field).not_to_have_value("")
    screen.page.keyboard.type("0.5")
    field.press("Enter")
    lab.expect("w.prevalence", 0.005)
    expect(screen.root).to_contain_text("Reweighted to 0.5% fraud")
    assert screen.figure("precision") == lab.value("'%.3f' % w.metrics.precision['fraud']")
    assert screen.root.bounding_box()["height"] == height

    field.fill("150")
    field.press("Enter")
    expect(screen.root.get_by_role("dialog")).to_contain_text("not between 0 and 100%")
    expect(field).to_have_value("0.5")
    screen.page.keyboard.press("Escape")
    screen.root.get_by_title("Back to the classes as observed").click()
    lab.expect("w.prevalence", None)
    eventually(screen.counts, observed)


def test_a_reweighted_slider_drags_while_the_kernel_is_busy(lab):
    screen = lab.show(PAYMENTS + "w.prevalence = 0.2")
    lab.run("import time; time.sleep(2)", wait=False)
    screen.drag_threshold(0.3)
    threshold, precision = screen.threshold(), screen.figure("precision")
    lab.expect("w.threshold", threshold)
    assert precision == lab.value("'%.3f' % w.metrics.precision['fraud']")
