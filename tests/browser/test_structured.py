import re

import pytest
from playwright.sync_api import expect

from .screen import Screen

BOXES = """
from cmwidget import samples
s = samples.boxes(40)
w = W.from_boxes(s.truth, s.predicted, images=s.pictures, data=s.data)
"""
SPANS = """
from cmwidget import samples
s = samples.sentences(200)
w = W.from_spans(s.tags, s.predicted, tokens=s.tokens, data=s[["case"]])
"""
MASKS = """
from cmwidget import samples
s = samples.masks(12)
w = W.from_masks(s.truth == 2, s.water, images=s.pictures, data=s.data)
"""


def counts(screen):
    """The background against itself is blank."""
    return [
        [int(text.replace(",", "").replace("·", "") or 0) for text in row] for row in screen.texts()
    ]


@pytest.mark.parametrize("label", [None, "ring"])
def test_a_drag_is_exact_while_the_kernel_is_busy(lab, label):
    screen = lab.show(BOXES + f"w.thresholds = {{'circle': 0.7}}; w.selected_class = {label!r}")
    lab.value("1")
    screen.settle()
    before = counts(screen)
    lab.run("time.sleep(2)", wait=False)
    screen.drag_threshold(0.55)
    shown, at = counts(screen), float(screen.slider.get_attribute("aria-valuenow"))
    assert shown != before
    assert 0.5 < at < 0.6
    lab.expect("w.thresholds.get('ring', w.threshold)", at)
    assert shown == lab.value("w.matrix.to_numpy().tolist()")


def test_iou_and_the_gallery_of_boxes(lab):
    screen = lab.show(BOXES)
    assert screen.names()[-1] == "background"
    screen.choose("IoU", "0.75")
    lab.expect("w.iou", 0.75)
    screen.settle()
    assert counts(screen) == lab.value("w.matrix.to_numpy().tolist()")
    assert screen.figure("mean_ap") == lab.value("format(w.model.metric('mAP'), '.3f')")
    screen.cell(4, 0).click()
    screen.tab("Rows").click()
    lab.expect("w.selected_cell[0] is BACKGROUND", True)
    expect(screen.root.locator(".cmw-kinds")).to_contain_text("poorly placed")
    expect(screen.root.locator(".cmw-gallery img").first).to_be_visible()


def test_a_sentence_shows_both_spans(lab):
    screen = lab.show(SPANS)
    screen.cell(0, 0).focus()
    for key in ("ArrowDown", "End", "Enter"):
        lab.page.keyboard.press(key)
    screen.tab("Rows").click()
    lab.expect("str(w.selected_cell)", "('ORG', BACKGROUND)")
    item = screen.root.locator(".cmw-passages li", has_text="wrong boundary").first
    item.wait_for()
    marked = [
        "".join(item.locator(f".cmw-{side}").all_text_contents())
        for side in ("actual", "predicted")
    ]
    assert marked == lab.value(
        "w.selected_rows.query('kind == \"wrong boundary\"').iloc[0][['actual_text', 'predicted_text']].tolist()"
    )


def test_masks_have_a_slider(lab):
    screen = lab.show(MASKS)
    screen.drag_threshold(0.3)
    at = screen.threshold()
    assert counts(screen)[1][1] == lab.value(
        f"int(((s.water >= np.float32({at})) & (s.truth == 2)).sum())"
    )
    lab.expect("format(w.model.metric('IoU')[1], '.3f')", screen.figure("jaccard"))
    screen.type_threshold(0.1234)
    lab.expect("w.threshold", 0.125)


@pytest.mark.parametrize("source", [BOXES, SPANS, MASKS], ids=["boxes", "spans", "masks"])
def test_every_tab_speaks_of_what_is_counted(lab, source):
    screen = lab.show(source + "w.slice_by = s.data.columns[0] if hasattr(s, 'data') else 'case'")
    screen.cell(0, 1).click()
    screen.button("All metrics").click()
    texts = [screen.text()]
    for name in screen.root.get_by_role("tab").all_text_contents()[1:]:
        screen.tab(name).click()
        screen.settle()
        texts.append(screen.text())
        trouble = "".join(screen.root.locator(".cmw-trouble").all_text_contents())
        assert not trouble or trouble.startswith("From bins")
    assert not re.search(r"\brows?\b|NaN|undefined\b(?! \()", " ".join(texts))
    assert ("Specificity" in texts[0]) == (source is MASKS)


def test_a_saved_page_keeps_its_slider(page, tmp_path):
    from cmwidget import ConfusionMatrix, samples

    shapes = samples.boxes(20)
    model = ConfusionMatrix.from_boxes(shapes.truth, shapes.predicted).at({"ring": 0.6})
    model.to_html(tmp_path / "boxes.html")
    page.goto((tmp_path / "boxes.html").as_uri())
    screen = Screen(page.locator(".cmw"))
    screen.settle()
    screen.drag_threshold(0.4)
    assert screen.threshold() > 0.3
    assert counts(screen) == model.at(screen.threshold()).matrix.to_numpy().tolist()
    assert "IoU ≥ 0.5" in screen.text()
