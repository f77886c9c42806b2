from playwright.sync_api import expect

from .notebook import eventually

TABLE = "w = W.from_counts([[8, 2], [5, 85]], ['ill', 'well'], pos_label='ill')"


def test_true_negatives_raise_accuracy_and_leave_recall(lab):
    screen = lab.show(TABLE)
    assert (screen.figure("accuracy"), screen.figure("recall")) == ("0.930", "0.800")
    cells = lab.cell_count()
    screen.cell(1, 1).click()
    lab.page.keyboard.type("1985\n")
    eventually(screen.counts, [[8, 2], [5, 1985]])
    assert (screen.figure("accuracy"), screen.figure("recall")) == ("0.997", "0.800")
    lab.expect("w.matrix.to_numpy().tolist()", [[8, 2], [5, 1985]])
    # The keys go on working in the grid, and none has reached the notebook.
    lab.page.keyboard.press("ArrowUp")
    lab.page.keyboard.type("0\n")
    eventually(screen.counts, [[8, 0], [5, 1985]])
    assert lab.cell_count() == cells
    screen.root.locator(".cmw-headline [data-metric=accuracy]").first.hover()
    expect(screen.root.get_by_role("tooltip")).to_contain_text("1,998")
    expect(screen.root.get_by_role("tooltip")).to_contain_text(
        "Always saying well would score 0.996"
    )
    expect(screen.root.locator(".cmw-footer")).to_contain_text("was 2")
    assert screen.root.locator("[data-edited]").count() == 2
    screen.button("Undo 2 edits").click()
    eventually(screen.counts, [[8, 2], [5, 85]])


def test_a_bad_entry_changes_nothing(lab):
    screen = lab.show(TABLE)
    for text, words in [
        ("-3", "whole number"),
        ("2.5", "whole number"),
        ("ten", "not a count"),
        ("", "not a count"),
    ]:
        screen.cell(0, 0).dblclick()
        screen.root.get_by_label("New count").fill(text)
        lab.page.keyboard.press("Enter")
        expect(screen.root.locator(".cmw-status")).to_contain_text(words)
    screen.cell(0, 0).press("F2")
    lab.page.keyboard.type("77")
    lab.page.keyboard.press("Escape")
    field = screen.root.get_by_label("Count", exact=True)
    field.fill("1,5")
    field.press("Enter")
    expect(field).to_have_value("8")
    assert screen.counts() == [[8, 2], [5, 85]]
    assert lab.value("w.edited_counts") == {}


def test_edits_made_while_python_is_busy_land_on_their_cells(lab):
    screen = lab.show(f"{TABLE}; w.transpose = True; w.labels = ['well', 'ill']")
    lab.run("time.sleep(1.5)", wait=False)
    screen.cell(0, 1).click()
    lab.page.keyboard.type("20\n")
    screen.cell(1, 0).click()
    field = screen.root.get_by_label("Count", exact=True)
    field.fill("1 000")
    field.press("Enter")
    eventually(screen.counts, [[85, 20], [1000, 8]])
    lab.expect("w.edited_counts", {("ill", "well"): 20, ("well", "ill"): 1000})


def test_a_half_typed_count_outlasts_the_answer_to_the_edit_before(lab):
    screen = lab.show(TABLE)
    lab.run("time.sleep(1)", wait=False)
    screen.cell(0, 0).click()
    lab.page.keyboard.type("123456789\n")
    screen.cell(1, 1).click()
    lab.page.keyboard.type("19")
    expect(screen.cell(0, 0)).to_contain_text("123,456,789")
    lab.page.keyboard.type("85")
    screen.cell(0, 1).click()
    eventually(screen.counts, [[123456789, 2], [5, 1985]])
    assert screen.cell(0, 1).get_attribute("aria-selected") == "true"


def test_counts_of_rows_cannot_be_edited(lab):
    screen = lab.show("w = W([0, 1, 1], [0, 1, 0])")
    screen.cell(0, 0).dblclick()
    screen.cell(0, 0).press("5")
    assert screen.root.locator("input").count() == 0
