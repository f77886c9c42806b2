import numpy as np
import pytest
from playwright.sync_api import expect

from .notebook import eventually
from .screen import centre

TEXTBOOK = "w = W.from_counts([[50, 10], [5, 100]], ['ill', 'well'])"
ANIMALS = "truth, scores = animals(); w = W(truth, np.array(ANIMALS)[scores.argmax(1)])"
COUNTS = "w.matrix.to_numpy().tolist()"


def test_a_binary_grid_names_its_cells_and_its_positive_class_switches(lab):
    screen = lab.show(TEXTBOOK)
    expect(screen.cell(0, 1)).to_contain_text("False positive · Type I")
    expect(screen.button("Positive: well (assumed)")).to_be_visible()
    screen.choose("Positive: well", "ill")
    expect(screen.cell(0, 1)).to_contain_text("False negative · Type II")
    assert [screen.figure(name) for name in ("precision", "recall", "accuracy")] == [
        "0.909",
        "0.833",
        "0.909",
    ]
    assert screen.metric("specificity") == ["0.952", "0.833"]
    assert "baseline 0.636" in screen.text()
    assert "assumed" not in screen.text()
    assert lab.value("w.pos_label") == "ill"


def test_shares_totals_and_swapped_axes(lab):
    screen = lab.show(TEXTBOOK)
    for name, normalize, first_row in [
        ("% of actual", "true", ["83.3%", "16.7%"]),
        ("% of predicted", "pred", ["90.9%", "9.1%"]),
        ("% of all", "all", ["30.3%", "6.1%"]),
        ("Counts", None, ["50", "10"]),
    ]:
        screen.choose("Cell values", name)
        assert screen.texts()[0] == first_row
        lab.expect("w.normalize", normalize)
    screen.choose("More options", "Swap the axes")
    assert screen.counts() == [[50, 5], [10, 100]]
    assert screen.root.locator(".cmw-total").all_inner_texts() == ["55", "110", "60", "105", "165"]
    screen.cell(0, 1).click()
    lab.expect("w.transpose, w.selected_cell", (True, ("well", "ill")))


def test_pointing_at_a_metric_explains_it_and_lights_its_cells(lab):
    screen = lab.show(TEXTBOOK)
    screen.root.locator(".cmw-lined [data-metric=recall]").first.hover()
    tip = screen.root.get_by_role("tooltip")
    expect(tip).to_contain_text("recall = TP / (TP + FN) = 50 / 60 = 0.833")
    expect(tip).to_contain_text("sensitivity")
    is_dimmed = [screen.is_dimmed(row, column) for row in (0, 1) for column in (0, 1)]
    assert is_dimmed == [False, False, True, True]


def test_every_explanation_ends_in_pythons_value(lab):
    screen = lab.show(ANIMALS.removesuffix(")") + ", labels=ANIMALS)")
    screen.button("All metrics").click()
    expected = lab.value("w.summary.round(3).to_dict() | w.metrics.iloc[0].round(3).to_dict()")
    values = screen.root.locator(
        ".cmw-overall [data-metric], .cmw-long-table tbody tr:first-child [data-metric]"
    )
    assert values.count() > 35
    for value in values.all():
        value.focus()
        steps = screen.root.locator(".cmw-formula").inner_text().split(" = ")
        name = value.get_attribute("data-metric")
        assert name.endswith("_specificity") or float(steps[-1]) == pytest.approx(
            expected[name], abs=1.01e-3
        )
        if len(steps) == 4 and "mean" not in steps[2]:
            worked = (
                steps[2]
                .replace(",", "")
                .replace("×", "*")
                .replace("−", "-")
                .replace("√", "np.sqrt")
            )
            assert eval(worked, {"np": np}) == pytest.approx(float(steps[-1]), rel=0.01, abs=2e-3)


def test_undefined_is_a_dash_and_says_what_averages_do(lab):
    screen = lab.show("w = W(list('aabc'), list('aabb'))")
    assert screen.metric("precision") == ["1.000", "0.500", "–"]
    screen.root.locator(".cmw-headline [data-metric=macro_f1]").hover()
    expect(screen.root.get_by_role("tooltip")).to_contain_text("mean of 1.000, 0.667, 0.000")
    screen.button("All metrics").click()
    screen.root.locator("[data-metric=macro_precision]").hover()
    expect(screen.root.get_by_role("tooltip")).to_contain_text("1 class, and there counted as 0")


def test_selecting(lab):
    screen = lab.show(ANIMALS)
    counts = np.array(lab.value(COUNTS))
    screen.cell(2, 3).click()
    lab.expect("w.selected_cell, len(w.selected_rows)", (("cat", "dog"), counts[2, 3]))
    assert f"{counts[2, 3]} of {counts[2].sum()} cat rows" in screen.text()
    screen.cell(-1, 1).click()
    lab.expect("w.selected_class, w.selected_cell", ("bee", None))
    quarters = lab.value("w.metrics.loc['bee', ['tp', 'fn', 'fp', 'tn']].tolist()")
    assert list(map(int, screen.root.locator(".cmw-quarter b").all_inner_texts())) == quarters
    regions = [
        screen.cell(*cell).get_attribute("data-region") for cell in [(1, 1), (1, 0), (0, 1), (0, 0)]
    ]
    assert regions == ["TP", "FN", "FP", "TN"]
    lab.page.keyboard.press("Escape")
    lab.expect("w.selected_class", None)


def test_findings(lab):
    screen = lab.show("w = W.from_counts([[9, 8, 3], [0, 30, 0], [4, 5, 20]], list('abc'))")
    for caption, text, selection in [
        ("Most confused", "a→b8", (("a", "b"), None)),
        ("In both directions", "c⇄a7", (("c", "a"), None)),
        ("Weakest recall", "a0.450", (None, "a")),
        ("Strongest recall", "b1.000", (None, "b")),
    ]:
        finding = screen.root.get_by_role("group", name=caption).get_by_role("button").first
        assert finding.text_content() == text
        finding.click()
        lab.expect("w.selected_cell, w.selected_class", selection)


def test_ordering_by_pointer_keys_and_menu(lab):
    screen = lab.show(ANIMALS)

    def check(names):
        assert screen.names() == names
        lab.expect("w.labels", names)
        assert screen.counts() == lab.value(COUNTS)

    screen.drag(centre(screen.cell(0, -1)), centre(screen.cell(3, -1)))
    check(["bee", "cat", "dog", "ant", "eel"])
    screen.drag(centre(screen.cell(-1, 4)), centre(screen.cell(-1, 0)))
    check(["eel", "bee", "cat", "dog", "ant"])
    screen.cell(1, -1).focus()
    for _ in range(2):
        lab.page.keyboard.press("Shift+ArrowDown")
    check(["eel", "cat", "dog", "bee", "ant"])
    for item, key in [
        ("Recall", "m.recall"),
        ("Support", "-m.support"),
        ("Errors", "-m.fp - m.fn"),
    ]:
        screen.choose("Order", "Name")
        check(["ant", "bee", "cat", "dog", "eel"])
        expected = lab.execute(
            "m = w.metrics", f"({key}).sort_values(kind='stable').index.tolist()"
        )
        screen.choose("Order", item)
        check(expected)
    assert lab.value("w.selected_class") is None


def test_the_keyboard_alone_works_and_triggers_no_shortcut(lab):
    screen = lab.show(ANIMALS)
    cells = lab.cell_count()
    screen.button("More options").focus()
    for key in ["Tab", "ArrowDown", "ArrowDown", "ArrowRight", "a", "b", "d", "d", "Enter"]:
        lab.page.keyboard.press(key)
    lab.expect("w.selected_cell", ("cat", "bee"))
    for key in ["Home", " "]:
        lab.page.keyboard.press(key)
    lab.expect("w.selected_class", "cat")
    for key in ["Shift+Tab", "Enter"]:
        lab.page.keyboard.press(key)
    expect(screen.button("Swap the axes")).to_be_focused()
    for key in ["ArrowDown", "Enter"]:
        lab.page.keyboard.press(key)
    lab.expect("w.show_intervals", True)
    expect(screen.button("More options")).to_be_focused()
    assert lab.cell_count() == cells


def test_keys_that_run_a_cell_reach_the_notebook(lab):
    screen = lab.show(ANIMALS)
    cells = lab.cell_count()
    screen.button("More options").focus()
    for key in ["Tab", "Alt+Enter"]:
        lab.page.keyboard.press(key)
    eventually(lab.cell_count, cells + 1)
    assert lab.value("w.selected_cell, w.selected_class") == (None, None)


def test_labels_stay_text_and_notices_show(lab):
    labels = ["<img src=x onerror='window.hacked=1'>", "$x$", "שלום 🙂", "x" * 500, "Spam", "spam "]
    screen = lab.show(
        f"labels = {labels!r}; w = W([*labels, None], [*labels[::-1], 'Spam'], labels=labels)"
    )
    screen.cell(0, 5).click()
    screen.tab("Rows").click()
    screen.settle()
    assert screen.names() == labels
    assert screen.root.locator("img, mjx-container").count() == 0
    assert "1 row has no truth" in screen.text()
    assert "differ only in case" in screen.text()
    assert screen.overflow() == 0


def test_a_tip_leaves_the_cells_in_sight(lab):
    screen = lab.show(TEXTBOOK)
    screen.root.locator(".cmw-headline [data-metric=recall]").hover()
    tip, cell = screen.root.get_by_role("tooltip").bounding_box(), screen.cell(1, 1).bounding_box()
    assert tip["x"] >= cell["x"] + cell["width"]


def test_arrow_keys_pass_over_a_menus_disabled_buttons(lab):
    screen = lab.show(ANIMALS)
    screen.choose("More options", "Focus or merge classes…")
    menu = screen.root.get_by_role("dialog")
    expect(menu.get_by_role("button", name="ant")).to_be_focused()
    menu.get_by_role("button", name="eel").press("ArrowDown")
    expect(menu.get_by_label("Name of the group")).to_be_focused()


def test_a_positive_class_out_of_focus_is_not_called_negative(lab):
    screen = lab.show(TEXTBOOK + "; w.focus_labels = ['ill']")
    assert screen.counts() == [[50, 10], [5, 100]]
    expect(screen.cell(0, 0)).to_contain_text("True negative")
    expect(screen.cell(1, 0)).not_to_contain_text("True negative")


def test_the_original_order_is_the_one_that_was_given(lab):
    screen = lab.show("w = W(list('abc'), list('abb'), labels=list('cab'))")
    screen.choose("Order", "Name")
    screen.choose("Order", "Original")
    assert screen.names() == list("cab")


def test_a_table_of_shares_shows_nothing_that_needs_the_classes_sizes(lab):
    screen = lab.show("w = W.from_counts([[0.8, 0.2], [0.1, 0.9]], ['a', 'b'])")
    assert screen.root.locator(".cmw-total").all_inner_texts() == ["–", "–"]
    assert screen.root.locator(".cmw-headline .cmw-value").all_inner_texts() == ["0.900", "0.850"]
    screen.cell(0, 1).click()
    assert "The share of a rows predicted b is 0.2." in screen.text()
    screen.choose("Cell values")
    offered = screen.root.get_by_role("dialog").get_by_role("button")
    expect(offered).to_have_text(["As given", "% of actual"])
