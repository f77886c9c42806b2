import pytest
from playwright.sync_api import expect

from .screen import centre

FRAUD = "truth, scores = fraud(20_000, 0.05); w = W(truth, y_score=scores, tab='curves')"
READ = ["precision", "recall", "f1", "fpr"]


def readout(screen):
    threshold, *rates = screen.root.get_by_label("Readout").locator("b").all_inner_texts()
    return float(threshold), rates


def in_python(lab, threshold):
    values = f"[w.model.at({threshold}).metric(name)[1] for name in {READ}]"
    return threshold, lab.value(f"[f'{{each:.3f}}' for each in {values}]")


@pytest.mark.parametrize("chart", range(3))
def test_the_pointer_reads_a_curve_without_moving_the_threshold(lab, chart):
    screen = lab.show(FRAUD)
    assert readout(screen) == in_python(lab, 0.5)
    picture = screen.root.locator(".cmw-chart > svg").nth(chart)
    picture.hover()
    threshold, _ = pointed = readout(screen)
    assert threshold != 0.5 == screen.threshold()
    assert pointed == in_python(lab, threshold)
    expect(picture.get_by_text(f"at {threshold}")).to_be_visible()
    lab.page.mouse.move(0, 0)
    assert readout(screen) == in_python(lab, 0.5)


def test_the_keyboard_reads_along_a_curve_and_enter_goes_there(lab):
    screen = lab.show(FRAUD)
    roc = screen.root.locator(".cmw-chart > svg").first
    for _ in range(2):
        roc.press("Shift+ArrowRight")
    threshold, _ = pointed = readout(screen)
    assert threshold < 0.5 == screen.threshold()
    assert pointed == in_python(lab, threshold)
    roc.press("Enter")
    lab.expect("w.threshold", threshold)


def test_the_curve_of_a_selected_class_is_read_on_its_own_score(lab):
    screen = lab.show(
        "truth, scores = animals(); w = W(truth, y_score=scores, tab='curves', selected_class='dog')"
    )
    screen.root.locator(".cmw-chart > svg").last.wait_for()
    screen.root.locator(".cmw-chart > svg").last.hover()
    threshold, (precision, recall, *_) = readout(screen)
    passes, own = f"(scores[:, 3] >= {threshold})", "(truth == 'dog')"
    assert recall == lab.value(f"'%.3f' % {passes}[{own}].mean()")
    assert precision == lab.value(f"'%.3f' % {own}[{passes}].mean()")


def test_calibration_on_the_logit_axis_is_whole_and_has_a_scale(lab):
    # Scores that are far too timid: the shares lie well outside their range.
    screen = lab.show("""
        truth, scores = fraud(50_000, 0.3, skill=2.5)
        timid = 1 / (1 + ((1 - scores) / scores) ** 0.2)
        w = W(truth, y_score=timid, tab="curves", score_axis="logit")
    """)
    screen.button("Calibration").click()
    chart = screen.root.locator(".cmw-chart > svg").last
    assert chart.locator(".cmw-rule").count() >= 4
    line = chart.locator(".cmw-line0").get_attribute("d").split("M")[1]
    heights = [float(point.split(",")[1]) for point in line.split("L")]
    # Only shares of exactly 0 and exactly 1 lie level with another.
    between = [each for each in heights if min(heights) < each < max(heights)]
    assert len(set(between)) == len(between) >= 5


@pytest.mark.parametrize("by_menu", [False, True])
def test_the_threshold_before_a_jump_can_be_pinned(lab, by_menu):
    screen = lab.show(FRAUD + "; w.threshold = 0.8")
    x, y = centre(screen.root.locator(".cmw-chart > svg").first)
    screen.drag((x, y - 50), (x + 20, y - 50))
    if by_menu:
        screen.choose("More options", "Pin the previous one, 0.8")
    else:
        screen.button("Show the change from 0.8").click()
    lab.expect("w.pinned_threshold, w.threshold", (0.8, screen.threshold()))
    screen.settle()
    assert screen.counts() == lab.value("(w.matrix - w.model.at(0.8).matrix).to_numpy().tolist()")
