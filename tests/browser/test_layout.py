"""The card on a 1366 x 768 laptop, where JupyterLab gives an output 934 px of width."""

import pytest
from playwright.sync_api import expect

from .screen import centre
from .test_multilabel import TAGS

MOST_HEIGHT = 640


def scored(classes, rows=3000, more=""):
    return f"""
truth, scores = softmax_scores({rows}, {classes}, skill=3)
names = [f"kind {{code}}" for code in range({classes})]
w = W(truth, y_score=scores, labels=range({classes}), display_labels=names, data=customers({rows}), {more})
"""


MODELS = """
truth = fraud()[0]
models = {f"gradient boosting, run {run}": fraud(skill=1 + run / 10)[1] for run in range(30)}
w = W(truth, y_score=models, data=customers(), costs={"fp": 1, "fn": "amount"}, slice_by="region")
"""
STATES = {
    "two classes": scored(2),
    "ten classes": scored(10),
    "twenty classes": scored(20),
    "a thousand classes": scored(1000),
    "thirty models with costs": MODELS,
    "multilabel": TAGS,
}
# What shows outside the card, or outside a part of it that does not scroll.
CUT_OFF = """(root) => [...root.querySelectorAll("button, input, select, svg, canvas, .cmw-cell, .cmw-value, .cmw-note")]
  .filter((each) => each.checkVisibility() && !each.closest(".cmw-scroll, [popover]:not(.cmw-card)"))
  .filter((each) => {
    const own = each.getBoundingClientRect();
    const part = each.closest(".cmw-band, .cmw-slider, .cmw-sheet, .cmw-beside, .cmw-curves, .cmw-pane, .cmw-footer, .cmw-card");
    const box = part.getBoundingClientRect();
    return own.width && (own.left < box.left - 1 || own.right > box.right + 1 || own.bottom > box.bottom + 1);
  }).map((each) => each.outerHTML.slice(0, 120))"""


def at_width(lab, source, width=934):
    return lab.show(f"{source}\nw.layout.width = '{width}px'")


def height(screen):
    return screen.root.bounding_box()["height"]


def every_view(lab, screen):
    """Each tab with nothing selected, then with a class, then with intervals."""
    for change in ["", "w.selected_class = w.labels[1]", "w.show_intervals = True"]:
        lab.execute(change)
        for tab in screen.root.get_by_role("tab").all():
            tab.click()
            screen.settle()
            yield f"{tab.inner_text()}: {change}"


@pytest.mark.parametrize("source", STATES.values(), ids=STATES)
def test_the_card_keeps_its_height_and_cuts_nothing_off(lab, source):
    screen = at_width(lab, source)
    opening = height(screen)
    assert opening <= MOST_HEIGHT
    for view in every_view(lab, screen):
        assert (height(screen), screen.root.evaluate(CUT_OFF)) == (opening, []), view
    screen.root.locator(".cmw-cell, .cmw-plot").first.click()
    screen.drag_threshold(0.6)
    screen.settle()
    assert (height(screen), screen.root.evaluate(CUT_OFF)) == (opening, [])


@pytest.mark.parametrize("name", ["ten classes", "thirty models with costs"])
def test_at_500_pixels_the_pane_goes_below_and_nothing_is_cut_off(lab, name):
    screen = at_width(lab, STATES[name], 500)
    opening = height(screen)
    for view in every_view(lab, screen):
        assert (height(screen), screen.root.evaluate(CUT_OFF)) == (opening, []), view
    left, pane = (screen.root.locator(part).bounding_box() for part in (".cmw-left", ".cmw-pane"))
    assert pane["y"] >= left["y"] + left["height"]
    assert pane["width"] == left["width"]


def test_a_table_of_counts_is_shorter(lab):
    with_slider = height(at_width(lab, scored(3)))
    screen = at_width(lab, "w = W.from_counts([[9, 8, 3], [0, 30, 0], [4, 0, 20]])")
    assert height(screen) < with_slider - 100
    assert screen.root.evaluate(CUT_OFF) == []


@pytest.mark.parametrize("change", ["", "w.transpose = True", "w.pinned_threshold = 0.5"])
@pytest.mark.parametrize("classes", [2, 12])
def test_the_metrics_are_level_with_their_rows(lab, classes, change):
    screen = at_width(lab, scored(classes) + change)
    expect(screen.tab("Metrics")).to_have_attribute("aria-selected", "true")
    assert screen.metric("recall") == lab.value("[f'{each:.3f}' for each in w.metrics.recall]")
    for row, value in enumerate(screen.root.locator(".cmw-lined [data-metric=recall]").all()):
        assert centre(value)[1] == pytest.approx(centre(screen.cell(row, 0))[1], abs=2)


@pytest.mark.parametrize("normalize", [None, "true"])
def test_twelve_classes_show_every_count_beside_a_tab(lab, normalize):
    screen = at_width(
        lab, scored(12, 200_000, f"tab='rows', threshold=0.5, normalize={normalize!r}")
    )
    assert [len(row) for row in screen.texts()] == [13] * 12
    spills = "(all) => all.filter((each) => each.scrollWidth > each.clientWidth).length"
    assert screen.root.locator(".cmw-count, .cmw-sheet").evaluate_all(spills) == 0
    assert centre(screen.cell(0, 12))[0] < screen.root.get_by_role("tabpanel").bounding_box()["x"]


def test_a_larger_grid_takes_the_panes_room_until_a_tab_is_opened(lab):
    screen = at_width(lab, scored(20, 40_000))
    assert centre(screen.cell(0, 19))[0] > screen.root.get_by_role("tabpanel").bounding_box()["x"]
    screen.cell(3, -1).click()
    expect(screen.root.locator(".cmw-quarter")).to_have_count(4)
    screen.tab("Metrics").click()
    expect(screen.root.get_by_role("group", name="Metrics by class")).to_be_visible()
    expect(screen.root.locator(".cmw-plot")).to_be_visible()
    screen.tab("Metrics").click()
    lab.expect("w.tab", None)
    expect(screen.cell(0, 19)).to_be_visible()


def test_a_wider_output_is_put_to_use(lab):
    screen = at_width(lab, scored(10))
    usual = [
        each.bounding_box()["width"]
        for each in (screen.cell(0, 0), screen.root.get_by_role("tabpanel"))
    ]
    lab.page.set_viewport_size({"width": 1800, "height": 900})
    lab.execute("w.layout.width = '1500px'")
    expect(screen.root).to_have_css("width", "1500px")
    screen.settle()
    assert screen.cell(0, 0).bounding_box()["width"] > 1.5 * usual[0]
    assert screen.root.get_by_role("tabpanel").bounding_box()["width"] > 1.5 * usual[1]
    assert height(screen) <= MOST_HEIGHT


def test_the_card_drags_taller_and_fills_the_window(lab):
    screen = at_width(lab, scored(10))
    opening, cell = height(screen), screen.cell(0, 0).bounding_box()["height"]
    grip = screen.root.get_by_role("separator")
    x, y = centre(grip)
    screen.drag((x, y), (x, y + 100))
    screen.settle()
    assert height(screen) == opening + 100
    assert screen.cell(0, 0).bounding_box()["height"] >= cell + 8
    grip.press("Home")
    assert height(screen) == opening

    card = screen.root.locator(".cmw-card")
    screen.choose("More options", "Fill the window")
    screen.settle()
    assert card.bounding_box() == {"x": 0, "y": 0, **lab.page.viewport_size}
    screen.choose("Order", "Reversed")
    screen.cell(0, 1).click()
    lab.expect("w.selected_cell", (9, 8))
    lab.page.keyboard.press("Escape")
    assert card.bounding_box()["x"] == 0
    lab.page.keyboard.press("Escape")
    assert (card.bounding_box()["width"], card.bounding_box()["height"]) == (934, opening)


def test_any_of_thirty_models_can_be_found_and_shown(lab):
    screen = at_width(lab, MODELS)
    screen.choose("Model")
    screen.root.get_by_role("dialog").get_by_label("Search by name").fill("run 29")
    screen.button("gradient boosting, run 29").click()
    lab.expect("w.model_name", "gradient boosting, run 29")


def test_the_tabs_take_one_stop_and_the_arrow_keys(lab):
    screen = lab.show(scored(3))
    screen.tab("Metrics").focus()
    for key in ["ArrowLeft", "ArrowLeft", "Enter"]:
        lab.page.keyboard.press(key)
    lab.expect("w.tab", "curves")
    expect(screen.root.get_by_role("tabpanel", name="Curves")).to_be_visible()
    assert screen.root.locator("[role=tab][tabindex='0']").all_inner_texts() == ["Curves"]


def test_the_arrow_keys_reach_each_metrics_explanation(lab):
    screen = lab.show("w = W.from_counts([[50, 10], [5, 100]])")
    screen.tab("Metrics").focus()
    for key in ["Tab", "ArrowRight", "ArrowDown"]:
        lab.page.keyboard.press(key)
    expect(screen.root.get_by_role("tooltip")).to_contain_text("50 / 60 = 0.833")


@pytest.mark.parametrize(
    ("counts", "shown"),
    [
        ([[50, 10], [5, 100]], []),
        ([[9, 0, 0], [0, 9, 0], [0, 0, 9]], []),
        ([[8, 1, 0], [0, 8, 1], [1, 0, 8]], ["0→11", "1→21", "2→01"]),
    ],
    ids=["two classes", "no errors", "equal recalls"],
)
def test_only_findings_that_say_something_show(lab, counts, shown):
    screen = lab.show(f"w = W.from_counts({counts})")
    assert list(filter(None, screen.root.locator(".cmw-shortcut").all_text_contents())) == shown
    assert not any(word in screen.text() for word in ("Weakest", "Strongest", "Both ways"))


def test_a_refusal_gives_way_to_the_sentence_on_a_selection(lab):
    screen = lab.show(scored(3))
    screen.type_threshold("high")
    assert "is not a threshold" in screen.text()
    screen.cell(0, 1).click()
    assert "rows" in screen.root.locator(".cmw-footer").inner_text()
    assert "is not a threshold" not in screen.text()


def test_opening_a_group_keeps_every_name_and_the_place_in_the_grid(lab):
    groups = "groups={code: f'group {code // 5}' for code in range(100)}, expanded_groups=['group 0', 'group 1']"
    screen = at_width(lab, scored(100, more=groups))
    screen.root.get_by_title("Expand group 19").click()
    expect(screen.root.get_by_title("Collapse group 19")).to_be_in_viewport()
    assert len(screen.names()) == 32


@pytest.mark.parametrize("classes", [12, 18])
def test_each_class_shows_its_interval_however_low_the_rows(lab, classes):
    screen = at_width(lab, scored(classes, more="show_intervals=True, tab='metrics'"))
    first = screen.root.get_by_role("tabpanel").locator("[data-metric=recall]").first
    expect(first).to_contain_text(
        lab.value("'%.3f–%.3f' % tuple(w.model.intervals().loc[(0, 'recall')])")
    )
