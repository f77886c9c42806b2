import pytest
from playwright.sync_api import expect

from .notebook import eventually
from .screen import centre, number

FRAUD = "truth, scores = fraud(20_000, 0.05); w = W(truth, y_score=scores)"
COUNTS = "w.matrix.to_numpy().tolist()"

# Steps through every stop with the key that a person would hold down.
EVERY_STOP = """(root) => {
  const slider = root.querySelector("[role=slider]");
  const press = (key) => slider.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
  const texts = (selector) => [...root.querySelectorAll(selector)].map((each) => each.textContent);
  const seen = [];
  for (press("Home"); seen.at(-1)?.[0] !== root.querySelector(".cmw-threshold").value; press("ArrowRight")) {
    seen.push([root.querySelector(".cmw-threshold").value, texts(".cmw-count"),
      texts(".cmw-lined [data-metric=f1] .cmw-value"), texts(".cmw-headline [data-metric=accuracy] .cmw-value")]);
  }
  return seen;
}"""
IN_PYTHON = """
def at(threshold, width):
    cm = w.model.at(threshold)
    counts = np.pad(cm.matrix, [(0, 0), (0, width - cm.matrix.shape[1])])
    return counts.ravel().tolist(), cm.metrics.f1.fillna(-1).tolist(), [float(cm.summary["accuracy"])]
"""


@pytest.mark.parametrize(
    "source",
    [
        FRAUD,
        "truth, scores = fraud(); w = W(truth, y_score=scores.round(2).astype('f4'), sample_weight=truth * 2.5 + 1)",
        "truth, scores = animals(3000); w = W(truth, y_score=scores)",
        "truth, scores = animals(3000); w = W(truth, y_score=np.log(scores), pos_label='cat')",
    ],
)
def test_the_browser_equals_python_at_every_stop(lab, source):
    screen = lab.show(source)
    width, seen = len(screen.counts()[0]), screen.root.evaluate(EVERY_STOP)
    assert len(seen) > 100
    expected = lab.execute(
        IN_PYTHON, f"[at(float(each), {width}) for each in {[row[0] for row in seen]}]"
    )

    def shown(rate):
        text = f"{rate:.3f}"
        near = {"0.000": "<0.001" if rate else text, "1.000": ">0.999" if rate < 1 else text}
        return "–" if rate < 0 else near.get(text, text)

    for (_, counts, *rates), (own_counts, *own_rates) in zip(seen, expected, strict=True):
        assert list(map(number, counts)) == own_counts
        assert rates == [list(map(shown, each)) for each in own_rates]


def test_dragging_typing_and_keys_reach_python(lab):
    screen = lab.show(FRAUD)
    lab.execute("seen = []; w.observe(lambda change: seen.append(change.new), 'threshold')")

    def check():
        lab.expect("w.threshold, seen[-1]", (screen.threshold(),) * 2)
        screen.settle()
        assert screen.counts() == lab.value(COUNTS)
        flagged = lab.value(f"int((scores >= {screen.threshold()}).sum())")
        assert f"{flagged:,} flagged" in screen.text()

    screen.drag_threshold(0.3)
    assert screen.threshold() < 0.4
    check()
    dragged = screen.threshold()
    lab.page.keyboard.press("ArrowRight")
    assert screen.threshold() > dragged
    check()
    screen.type_threshold(0.123456789)
    check()
    assert screen.threshold() == 0.123456789
    screen.type_threshold("0,5")
    assert "is not a threshold" in screen.text()
    assert screen.threshold() == 0.123456789
    lab.execute("w.threshold = 0.7654321")
    eventually(screen.threshold, 0.7654321)
    check()
    screen.drag_threshold(1.05)
    assert [row[1] for row in screen.counts()] == [0, 0]
    screen.drag_threshold(-0.05)
    assert [row[0] for row in screen.counts()] == [0, 0]


def test_ties_and_the_axis(lab):
    screen = lab.show("truth, scores = fraud(50_000, 0.005); w = W(truth, y_score=scores.round(5))")
    screen.type_threshold(0.00002)
    ties = lab.value("int((scores.round(5) == 0.00002).sum())")
    expect(screen.root).to_contain_text(f"{ties:,} rows tie")
    on_logit = centre(screen.slider)
    screen.choose("More options", "Logit score axis")
    lab.expect("w.score_axis", "linear")
    assert centre(screen.slider)[0] < on_logit[0]


@pytest.mark.parametrize(
    "source",
    [FRAUD + "; w.costs = {'fn': 25}", "truth, scores = animals(); w = W(truth, y_score=scores)"],
)
def test_nothing_moves_during_a_drag(lab, source):
    screen = lab.show(source)
    boxes = """(root) => [root, ...root.querySelectorAll("[role=gridcell], button, input, .cmw-figure, .cmw-track")]
      .filter((each) => !each.matches(".cmw-optimum")).map((each) => JSON.stringify(each.getBoundingClientRect()))"""
    screen.drag_threshold(0.5, release=False)
    before = screen.root.evaluate(boxes)
    for share in (-0.1, 0.2, 0.9, 1.1):
        lab.page.mouse.move(*screen.along_track(share))
        assert screen.root.evaluate(boxes) == before


def test_a_busy_kernel_stops_no_drag_and_is_named(lab, folder):
    screen = lab.show(FRAUD)
    release = folder / "release"
    lab.run(f"import os\nwhile not os.path.exists({str(release)!r}): time.sleep(0.02)", wait=False)
    try:
        screen.drag_threshold(0.4)
        dragged, counts = screen.threshold(), screen.counts()
        screen.type_threshold(0.3141592)
        screen.tab("Rows").click()
        expect(screen.root).to_contain_text(f"before your change, at threshold {dragged}")
        expect(screen.root.locator(".cmw-panel")).to_contain_text("busy or not connected")
    finally:
        release.touch()
    assert counts == lab.value(f"w.model.at({dragged}).matrix.to_numpy().tolist()")
    lab.expect("w.threshold", 0.3141592)
    eventually(screen.counts, lab.value(COUNTS))
    expect(screen.root).not_to_contain_text("busy")


def test_the_threshold_moves_to_one_class_and_back(lab):
    screen = lab.show("truth, scores = animals(); w = W(truth, y_score=scores, threshold=0.6)")
    screen.choose("Rule", "dog")
    lab.expect("w.pos_label, w.threshold", ("dog", 0.5))
    eventually(screen.counts, lab.value(COUNTS))
    screen.choose("Rule", "Top score")
    expect(screen.root).to_contain_text("coverage 100%")


def test_finding_a_threshold(lab):
    screen = lab.show(FRAUD)
    screen.button("Best F1", exact=False).click()
    assert screen.threshold() == lab.value("w.model.best_threshold('f1')")
    screen.choose("Find threshold")
    screen.root.get_by_label("Goal").select_option("Precision")
    screen.root.get_by_label("Limit 1", exact=True).fill("90%")
    screen.root.get_by_label("Limit 2", exact=True).fill("10")
    screen.button("Find").click()
    expect(screen.root.get_by_role("dialog")).to_contain_text(
        "With Flagged ≤ 10, the highest Recall is"
    )
    screen.root.get_by_label("Limit 2", exact=True).fill("")
    screen.root.get_by_label("95% confidence").check()
    screen.button("Find").click()
    wanted = lab.value(
        "w.model.best_threshold('precision', at_least={'recall': 0.9}, confidence=0.95)"
    )
    eventually(screen.threshold, wanted)
    lab.expect("w.threshold", wanted)
    goal = "Best Precision with Recall ≥ 0.9 (95% confidence)"
    expect(screen.root.locator(".cmw-sentence")).to_contain_text(goal)
    screen.drag_threshold(0.9)
    screen.button(goal, exact=False).click()
    assert screen.threshold() == wanted


def test_costs_follow_the_drag_and_can_be_edited(lab):
    screen = lab.show(FRAUD + "; w.costs = {'fp': 2, 'fn': np.full(20_000, 30)}")
    screen.choose("More options", "Costs…")
    expect(screen.root.get_by_label("False negative", exact=True)).to_be_disabled()
    screen.root.get_by_label("False positive", exact=True).fill("5")
    lab.page.keyboard.press("Enter")
    lab.expect("w.costs['fp']", 5)
    lab.page.keyboard.press("Escape")
    screen.drag_threshold(0.6)
    (_, false_alarms), (misses, _) = screen.counts()
    assert number(screen.figure("cost")) == 5 * false_alarms + 30 * misses
    expect(screen.cell(1, 0)).to_contain_text(f"cost {30 * misses:,.0f}")
    screen.button("Lowest Cost", exact=False).click()
    assert screen.threshold() == lab.value("w.model.best_threshold('cost')")


def test_the_cost_of_a_cell_among_several_classes(lab):
    screen = lab.show("w = W.from_counts([[9, 8, 3], [0, 30, 0], [4, 0, 20]], list('abc'))")
    screen.cell(0, 2).click()
    screen.choose("More options", "Costs…")
    field = screen.root.get_by_label("a → c")
    field.fill("$7")
    field.press("Enter")
    expect(screen.root.get_by_role("dialog")).to_contain_text("is not a number")
    assert (field.input_value(), lab.value("w.costs")) == ("0", None)
    field.fill("7")
    field.press("Enter")
    lab.expect("float(w.summary['cost'])", 21)
    eventually(lambda: screen.figure("cost"), "21")
    lab.page.keyboard.press("Escape")
    screen.cell(2, 0).click()
    screen.root.get_by_label("Cost per row").fill("1,000")
    lab.page.keyboard.press("Enter")
    eventually(lambda: screen.figure("cost"), "4,021")
    screen.choose("More options", "Costs…", "Remove all costs")
    lab.expect("w.costs is None", True)


def test_a_pin_shows_changes(lab):
    screen = lab.show(FRAUD)
    screen.choose("More options", "Pin this threshold")
    screen.drag_threshold(0.5)
    lab.expect("w.pinned_threshold, w.threshold", (0.5, screen.threshold()))
    assert screen.counts() == lab.value("(w.matrix - w.model.at(0.5).matrix).to_numpy().tolist()")
    change = lab.value("float((w.metrics - w.model.at(0.5).metrics).recall[1])")
    shown = screen.root.locator(".cmw-headline [data-metric=recall] .cmw-aside").inner_text()
    assert number(shown) == pytest.approx(change, abs=0.0011)
    screen.tab("Rows").click()
    screen.button("Flipped since the pin").click()
    flipped = lab.value("int(((scores >= w.threshold) != (scores >= 0.5)).sum())")
    expect(screen.root.locator(".cmw-panel")).to_contain_text(f"{flipped:,} rows")


def test_intervals_and_a_users_metric(lab):
    lab.execute("register_metric(lambda tp, fp, fn, tn: 1000 * tp / (fp + 1), name='payoff')")
    screen = lab.show(FRAUD)
    screen.choose("More options", "Metrics beside the grid…", "Specificity", "Payoff")
    lab.page.keyboard.press("Escape")
    screen.choose("More options", "Show 95% intervals")
    screen.drag_threshold(0.6)
    lab.expect("w.threshold, w.shown_metrics[-1]", (screen.threshold(), "payoff"))
    assert screen.metric("payoff") == lab.value("[f'{each:,.3f}' for each in w.metrics.payoff]")
    for name in ("recall", "f1"):
        bounds = lab.value(f"'%.3f–%.3f' % tuple(w.model.intervals().loc[(1, '{name}')])")
        expect(screen.root.locator(f".cmw-headline [data-metric={name}]")).to_contain_text(bounds)
    lab.execute("unregister_metric('payoff')")


def test_the_goal_that_is_searched_for_is_the_one_on_show(lab):
    screen = lab.show(FRAUD + "; w.costs = {'fp': 1, 'fn': 9}")
    goal = screen.root.get_by_label("Goal")
    screen.choose("Find threshold")
    goal.select_option("Cost")
    lab.page.keyboard.press("Escape")
    lab.execute("w.costs = None")
    expect(screen.root.locator("[data-metric=cost]")).to_have_count(0)
    screen.choose("Find threshold")
    shown = goal.locator(":checked").text_content()
    screen.button("Find").click()
    expect(screen.root.locator(".cmw-sentence")).to_contain_text(f"Best {shown}")


def test_the_scores_can_go_during_a_drag(lab):
    screen = lab.show(FRAUD)
    further = screen.along_track(0.6)
    screen.drag_threshold(0.3, release=False)
    lab.expect("w.threshold", screen.threshold())
    lab.execute("w.update(truth, truth)")
    expect(screen.slider).to_have_count(0)
    lab.page.mouse.move(*further)
    lab.page.mouse.up()
    screen.settle()
    assert lab.value("w.threshold") is None
    assert not screen.root.get_by_role("status").first.text_content()
