"""Searching for slices and correcting labels, with a real pointer and real keys."""

from playwright.sync_api import expect

from .notebook import eventually
from .screen import Screen

PHOTOS = """
from cmwidget import samples
photos = samples.animals(600)
w = W.from_frame(photos, "label", y_score=samples.ANIMALS, tab="rows", {})
given, suspects = w.matrix, w.suspects()
def accepted(count): return suspects.suggested[:count].to_dict()
"""
PAYMENTS = """
from cmwidget import samples
w = W.from_frame(samples.fraud(), "label", y_score="score", pos_label="fraud", tab="slices")
"""


def rows(screen):
    return screen.root.locator("[data-row]")


def press(screen, *keys):
    for key in keys:
        screen.page.keyboard.press(key)


def shows_the_matrix(lab, screen):
    wanted = lab.value("w.matrix.to_numpy().tolist()")
    eventually(lambda: [row[: len(wanted)] for row in screen.counts()[: len(wanted)]], wanted)


def test_one_click_searches_and_another_filters(lab):
    screen = lab.show(PAYMENTS)
    places = [each.bounding_box() for each in (screen.cell(0, 0), screen.slider)]
    screen.button("Search all columns").click()
    first = screen.root.locator(".cmw-found").first
    expect(first).to_contain_text("channel is app, country is BR")
    expect(screen.root).to_contain_text("label (a copy of the truth)")
    first.click()
    lab.expect("w.selected_slice", {"channel": "app", "country": "BR"})
    expect(screen.button("Only channel is app", exact=False)).to_be_visible()
    expect(first).to_have_attribute("aria-pressed", "true")
    expect(first).to_be_focused()
    shows_the_matrix(lab, screen)
    assert [each.bounding_box() for each in (screen.cell(0, 0), screen.slider)] == places
    screen.type_threshold(0.2)
    screen.button("Search again").click()
    expect(screen.button("Search again")).to_have_count(0)
    screen.button("Only channel is app", exact=False).click()
    lab.expect("w.selected_slice", None)


def test_a_long_search_shows_progress_and_stops(lab):
    screen = lab.show("""
        random = np.random.default_rng(0)
        w = W(*random.integers(2, size=(2, 30_000)), data=random.random((30_000, 190)), tab="slices")
    """)
    screen.button("Search all columns").click()
    bar = screen.root.get_by_role("progressbar")
    eventually(lambda: 0 < float(bar.get_attribute("value")) < 1, True)
    screen.button("Stop").click()
    lab.expect("w.slice_search", None)
    expect(screen.button("Search all columns")).to_be_visible()


def test_a_key_for_each_row(lab):
    screen = lab.show(PHOTOS.format(""))
    screen.button("Suspects").click()
    expect(screen.root).to_contain_text("held-out")
    place, count = screen.cell(0, 0).bounding_box(), rows(screen).count()
    rows(screen).first.locator("td").first.click()
    press(screen, "a", "k", "5", "c")
    expect(screen.root.get_by_role("searchbox")).to_be_focused()
    press(screen, "w", "o", "Enter")
    labels = "[suspects.suggested.iloc[0], suspects.actual.iloc[1], 'owl', 'wolf']"
    lab.expect(f"w.corrections.to_dict() == dict(zip(suspects.index, {labels}))", True)
    shows_the_matrix(lab, screen)
    before, after = lab.value("np.trace(given).item() / 600, float(w.summary.accuracy)")
    expect(screen.root).to_contain_text(f"Accuracy {before:.3f} → {after:.3f}")
    expect(screen.root).to_contain_text("flatters")
    expect(rows(screen).nth(4)).to_be_focused()
    assert screen.cell(0, 0).bounding_box() == place
    press(screen, *"a" * (count - 4))
    expect(screen.root).to_contain_text(f"{count + 1}–{2 * count} of")
    expect(rows(screen).first).to_be_focused()
    press(screen, "Control+z")
    expect(screen.root).to_contain_text(f"1–{count} of")
    expect(rows(screen).last).to_be_focused()
    press(screen, *"u" * (count - 1))
    expect(rows(screen).first).to_be_focused()
    lab.expect("len(w.corrections), w.matrix.equals(given)", (0, True))
    assert lab.cell_count() == 2


def test_the_pointer_in_the_gallery_of_a_cell_and_the_saved_file(lab, tmp_path):
    options = "images=np.zeros((600, 4, 4)), selected_cell=('dog', 'wolf')"
    screen = lab.show(PHOTOS.format(options))
    first, second, *others = lab.value("w.selected_rows.index.tolist()")
    screen.button("Correct labels").click()
    rows(screen).first.get_by_role("button", name="wolf").click()
    expect(rows(screen)).to_have_count(len(others) + 1)
    expect(rows(screen).first).to_be_focused()
    rows(screen).first.get_by_role("button", name="Another class").click()
    screen.root.get_by_role("dialog").get_by_role("button", name="fox").click()
    lab.expect("w.corrections.to_dict()", {first: "wolf", second: "fox"})
    with lab.page.expect_download() as saving:
        screen.button("Save CSV").click()
    saving.value.save_as(tmp_path / "saved.csv")
    screen.button("Reviewed").click()
    expect(rows(screen)).to_have_count(2)
    screen.button("Undo").click()
    lab.expect("w.corrections.to_dict()", {first: "wolf"})
    lab.execute(f"w.corrections = {str(tmp_path / 'saved.csv')!r}")
    expect(screen.button("2 labels corrected")).to_be_visible()


def test_the_text_of_the_row_is_beside_its_label(lab):
    screen = lab.show("""
        texts = [f"Ticket {row}: " + "my parcel has not come, " * 6 for row in range(40)]
        w = W(["late", "refund"] * 20, ["late"] * 40, data={"text": texts}, tab="rows", correct_labels=True)
    """)
    rows(screen).first.locator("td").first.click()
    press(screen, "k")
    expect(screen.root.get_by_label("The row’s text")).to_have_text("3 " + lab.value("texts[3]"))


def test_none_is_lost_to_a_busy_kernel_and_a_reload(lab):
    screen = lab.show(PHOTOS.format("row_filter='suspects'"))
    # With the lock held, no thread of the kernel can take a message.
    lab.run("with w._lock: time.sleep(4)", wait=False)
    lab.page.wait_for_timeout(300)
    rows(screen).first.locator("td").first.click()
    press(screen, *"aaa")
    chosen = ".cmw-suggested[aria-pressed=true]"
    expect(screen.root.locator(chosen)).to_have_count(3, timeout=1000)
    lab.reload()
    lab.expect("w.corrections.to_dict() == accepted(3)", True)
    screen = Screen(lab.page.locator(".cmw-host > .cmw").first)
    expect(screen.root.locator(chosen)).to_have_count(3, timeout=20_000)
    screen.button("Undo").click()
    lab.expect("w.corrections.to_dict() == accepted(2)", True)


def test_those_that_never_reached_the_kernel_are_sent_after_a_reload(lab):
    screen = lab.show(PHOTOS.format("row_filter='suspects'"))
    lab.execute("""
        heard = set(w._done)
        def deaf_until_another_page(message):
            heard.add(message["content"]["data"].get("content", {}).get("client"))
            if len(heard - {None}) > 1:
                w._handle_msg(message)
        w.comm.on_msg(deaf_until_another_page)
    """)
    rows(screen).first.locator("td").first.click()
    press(screen, *"aaau")
    expect(screen.root).to_contain_text("Waiting for Python")
    assert lab.value("len(w.corrections)") == 0
    lab.reload()
    lab.expect("w.corrections.to_dict() == accepted(2)", True)
    kept = "Object.keys(sessionStorage).filter((key) => key.startsWith('cmwidget')).length"
    eventually(lambda: lab.page.evaluate(kept), 0)
