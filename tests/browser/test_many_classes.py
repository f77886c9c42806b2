from itertools import combinations

import pytest
from playwright.sync_api import expect

from .notebook import eventually
from .screen import centre

MANY = """
truth, guess, members = families(1000, 100_000)
truth, guess = np.append(truth, [7] * 90), np.append(guess, [900] * 90)
w = W(truth, guess, labels=range(1000), display_labels=[f"kind {code}" for code in range(1000)])
"""
PIXEL = """(canvas, [down, across]) => [...canvas.getContext("2d")
  .getImageData(across * canvas.width, down * canvas.height, 1, 1).data]"""


def assert_names_do_not_overlap(screen):
    boxes = screen.root.locator(".cmw-name").evaluate_all(
        "(all) => all.map((each) => each.getBoundingClientRect().toJSON())"
    )
    assert len(boxes) > 20
    for one, other in combinations(boxes, 2):
        across = min(one["right"], other["right"]) - max(one["left"], other["left"])
        down = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
        assert min(across, down) <= 0.5


def test_one_large_error_shows_and_can_be_clicked_when_zoomed_out(lab):
    screen = lab.show(MANY)
    canvas = screen.root.locator(".cmw-plot canvas")
    red, _, blue, _ = canvas.evaluate(PIXEL, [0.0075, 0.9005])
    assert red - blue > 150
    assert_names_do_not_overlap(screen)
    box = canvas.bounding_box()
    lab.page.mouse.move(box["x"] + box["width"] * 0.9005 + 2, box["y"] + box["height"] * 0.0075 + 1)
    expect(screen.root.get_by_role("tooltip")).to_contain_text("were predicted kind 900")
    lab.page.mouse.down()
    lab.page.mouse.up()
    lab.expect("w.selected_cell", (7, 900))


def test_zoom_pan_keys_and_reordering(lab):
    screen = lab.show(MANY)
    plot = screen.root.locator(".cmw-plot")
    lab.page.mouse.move(*centre(plot))
    lab.page.keyboard.down("Control")
    for _ in range(10):
        lab.page.mouse.wheel(0, -100)
    lab.page.keyboard.up("Control")
    eventually(lambda: "kind 500" in screen.names() and len(screen.names()) < 25, True)
    assert_names_do_not_overlap(screen)
    x, y = centre(plot)
    screen.drag((x, y), (x - 200, y - 200))
    assert "kind 510" in screen.names()
    screen.root.locator(".cmw-overview").click(position={"x": 0, "y": 0})
    assert screen.names()[0] == "kind 0"
    screen.choose("More options", "Fill the window")
    lab.page.set_viewport_size({"width": 1800, "height": 800})
    screen.settle()
    assert screen.metric("recall")[:3] == lab.value(
        "[f'{each:.3f}' for each in w.metrics.recall[:3]]"
    )
    names = screen.root.locator(".cmw-name[role=rowheader]")
    screen.drag(centre(names.nth(0)), centre(names.nth(2)))
    lab.expect("w.labels[:4]", [1, 2, 0, 3])
    screen.root.locator(".cmw-cursor").focus()
    for key in ["PageDown"] * 5 + ["ArrowRight", "Enter"]:
        lab.page.keyboard.press(key)
    lab.expect("w.selected_cell", (50, 2))
    assert "kind 50" in screen.names()


def test_the_wheel_scrolls_the_notebook(lab):
    screen = lab.show(MANY)
    lab.run("print('\\n' * 90)")
    plot = screen.root.locator(".cmw-plot")
    plot.hover()
    before, names = centre(plot)[1], screen.names()
    lab.page.mouse.wheel(0, 120)
    eventually(lambda: centre(plot)[1] < before, True)
    assert screen.names() == names


def test_finding_confusions_classes_and_families(lab):
    screen = lab.show(MANY)
    screen.button("Confusions").click()
    entries = screen.root.get_by_role("group", name="Worst confusions").get_by_role("button")
    worst = lab.value("w.model.confusions().head(5).iloc[:, :3].to_numpy().tolist()")
    assert entries.all_text_contents()[:5] == [
        f"kind {one}→kind {other}{count}" for one, other, count in worst
    ]
    screen.root.get_by_label("Search by name").fill("KIND 731")
    screen.button("Classes").click()
    screen.root.locator(".cmw-entry").first.click()
    lab.expect("w.selected_class", 731)
    assert "kind 731" in screen.names()
    screen.button("Families").click()
    screen.root.get_by_title("Focus on these classes").click()
    lab.expect(
        "sorted(w.focus_labels or [])",
        lab.value("sorted(members[(members == 731).any(1)][0].tolist())"),
    )
    assert screen.counts() == lab.value("w.matrix.to_numpy().tolist()")
    assert screen.names()[-1] == "other"


def test_the_class_table_sorts_and_focus_takes_the_worst(lab):
    screen = lab.show(MANY + "w.tab = 'metrics'")
    screen.root.get_by_role("group", name="Metrics by class").get_by_role(
        "button", name="Recall"
    ).click()
    weakest = lab.value("int(w.metrics.recall.round(3).idxmin())")
    screen.root.locator(".cmw-entry").first.click()
    lab.expect("w.selected_class", weakest)
    screen.button("Focus on its neighbours").click()
    lab.expect("(w.focus_labels or [0])[0]", weakest)
    screen.choose("More options", "Focus or merge classes…", "Focus on the worst 5")
    lab.expect("w.focus_labels", lab.value("w.metrics.f1.round(3).nsmallest(5).index.tolist()"))


def test_merging_expanding_and_collapsing(lab):
    screen = lab.show("truth, scores = animals(); w = W(truth, y_score=scores, threshold=0.5)")
    screen.choose("More options", "Focus or merge classes…", "ant", "bee")
    screen.root.get_by_label("Name of the group").fill("insect")
    screen.button("Merge as").click()
    lab.expect("w.groups", {"ant": "insect", "bee": "insect"})
    eventually(screen.names, ["insect", "cat", "dog", "eel"])
    assert screen.counts() == lab.value("w.matrix.to_numpy().tolist()")
    screen.root.get_by_title("Expand insect").click()
    eventually(screen.names, ["ant", "bee", "cat", "dog", "eel"])
    screen.cell(1, -1).focus()
    lab.page.keyboard.press("-")
    eventually(screen.names, ["insect", "cat", "dog", "eel"])


@pytest.mark.parametrize("classes", [28, 60])
def test_the_slider_drives_a_larger_grid(lab, classes):
    screen = lab.show(
        f"truth, scores = softmax_scores(5000, {classes}, skill=4); w = W(truth, y_score=scores)"
    )
    screen.drag_threshold(0.4)
    lab.expect("w.threshold", screen.threshold())
    assert screen.figure("macro_f1") == lab.value("f\"{w.summary['macro_f1']:.3f}\"")
    recalls = lab.value("{str(label): f'{each:.3f}' for label, each in w.metrics.recall.items()}")
    assert screen.metric("recall") == [recalls[name] for name in screen.names()]


def test_families_follow_the_threshold(lab):
    screen = lab.show(
        "truth, scores = softmax_scores(5000, 40, skill=3); w = W(truth, y_score=scores)"
    )
    families = screen.root.get_by_title("Focus on these classes")
    screen.button("Families").click()
    expect(families.first).to_be_visible()
    screen.slider.press("End")
    expect(families).to_have_count(0)


def test_a_tip_leaves_with_the_canvas(lab):
    screen = lab.show(MANY)
    screen.root.locator(".cmw-plot").hover()
    tip = screen.root.get_by_role("tooltip")
    expect(tip).to_be_visible()
    lab.execute("w.update([0, 1, 2], [0, 1, 1], labels=None, display_labels=None)")
    expect(screen.root.locator(".cmw-cell")).to_have_count(9)
    expect(tip.filter(has_text="predicted")).to_be_hidden()


@pytest.mark.parametrize("classes", [100, 200, 1000])
def test_the_diagonal_stays_blue_among_large_errors(lab, classes):
    screen = lab.show(f"w = W(*families({classes}, 50_000)[:2])")
    canvas = screen.root.locator(".cmw-plot canvas")
    for share in [(line + 0.5) / classes for line in range(0, classes, classes // 25)]:
        red, _, blue, _ = canvas.evaluate(PIXEL, [share, share])
        assert blue - red > 50


@pytest.mark.parametrize(("normalize", "printed"), [("true", "97%"), (None, "123K")])
def test_a_zoomed_cell_prints_even_a_long_number(lab, normalize, printed):
    screen = lab.show(
        f"w = W.from_counts(np.eye(40, dtype=int) * 123_356 + 100, normalize={normalize!r})"
    )
    screen.root.locator(".cmw-plot canvas").evaluate("""(canvas) => {
      window.printed = new Set();
      canvas.getContext("2d").fillText = (text) => window.printed.add(text);
    }""")
    lab.execute("w.selected_cell = (3, 3)")
    eventually(lambda: printed in lab.page.evaluate("[...window.printed]"), True)


def test_the_cursor_shows_what_a_drag_does(lab):
    screen = lab.show(MANY)
    plot = screen.root.locator(".cmw-plot")
    expect(plot).to_have_css("cursor", "pointer")
    screen.button("Zoom in").click()
    expect(plot).to_have_css("cursor", "grab")
    x, y = centre(plot)
    screen.drag((x, y), (x + 30, y), release=False)
    expect(plot).to_have_css("cursor", "grabbing")


def test_a_search_leads_to_the_best_match_and_reaches_every_one(lab):
    best = ["ant", "fire ant", "antelope", "Giant Schnauzer"]
    names = [*best[::-1], *(f"plant {code}" for code in range(96))]
    screen = lab.show(f"w = W(range(100), range(100), display_labels={names})")
    entries, field = screen.root.locator(".cmw-entry"), screen.root.get_by_label("Search by name")
    field.fill("ant")
    assert entries.all_inner_texts()[:4] == best
    field.press("Enter")
    lab.expect("w.selected_class", 3)
    screen.root.get_by_role("group", name="Metrics by class").press("End")
    screen.button("plant 95").click()
    lab.expect("w.selected_class", 99)


def test_every_open_group_has_a_triangle_that_closes_it(lab):
    screen = lab.show("""
        truth, scores = animals()
        groups = {"ant": ("animal", "insect"), "bee": ("animal", "insect"), "cat": ("animal", "pet"), "dog": ("animal", "pet")}
        w = W(truth, y_score=scores, groups=groups, expanded_groups=["insect", "pet"])
    """)
    for order in ["Reversed", "Errors"]:
        screen.choose("Order", order)
        for group in ["animal", "insect", "pet"]:
            expect(screen.root.get_by_title(f"Collapse {group}").first).to_be_visible()
    screen.root.get_by_title("Collapse animal").first.click()
    eventually(lambda: sorted(screen.names()), ["animal", "eel"])
