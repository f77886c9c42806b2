"""The main states, compared with stored pictures. `CMWIDGET_RETAKE=1` stores them anew."""

import io
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from .test_multilabel import TAGS

STORED = Path(__file__).parent / "pictures"
FRAUD = """
truth, scores = fraud(20_000, 0.03, skill=2.4)
options = dict(display_labels=["ok", "fraud"], pos_label=1, data=customers(20_000))
"""
STATES = {
    "classes": "truth, scores = softmax_scores(5000, 10, skill=3); w = W(truth, y_score=scores, threshold=0.4)",
    "rows": FRAUD + "w = W(truth, y_score=scores, tab='rows', selected_cell=(1, 0), **options)",
    "curves": FRAUD
    + "w = W(truth, y_score=scores, tab='curves', costs=dict(fp=1, fn=9), **options)",
    "slices": FRAUD + "w = W(truth, y_score=scores, tab='slices', slice_by='region', **options)",
    "compare": FRAUD
    + "models = dict(old=fraud(20_000, 0.03)[1], new=scores)\n"
    + "w = W(truth, y_score=models, model_name='new', compare_to='old', tab='compare', **options)",
    "labels": TAGS + "w.selected_class = 3",
    "many": "w = W(*families()[:2], selected_class=7)",
}
# Pictures are compared by the mean colour of small blocks, which the smoothing of text hardly moves.
BLOCK, MOST_LEVELS, MOST_BLOCKS = 8, 16, 4

HAS_INTER = """() => {
  const ruler = document.createElement("canvas").getContext("2d");
  const width = (font) => Object.assign(ruler, {font}).measureText("matrix").width;
  return width("20px Inter, monospace") !== width("20px monospace");
}"""


@pytest.fixture
def lab_with_inter(lab):
    if not lab.page.evaluate(HAS_INTER):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Install the Inter font.")
    lab.page.mouse.move(0, 0)
    return lab


def taken(screen):
    """At half size, which keeps the stored files small."""
    screen.settle()
    return Image.open(io.BytesIO(screen.root.screenshot())).convert("RGB").reduce(2)


def differing_blocks(one, other):
    assert one.size == other.size
    ours, theirs = (
        np.asarray(each.convert("RGB").reduce(BLOCK // 2), int) for each in (one, other)
    )
    return int((abs(ours - theirs).max(axis=2) > MOST_LEVELS).sum())


@pytest.mark.parametrize("state", STATES)
def test_each_state_looks_as_it_is_stored(lab_with_inter, state, tmp_path):
    screen = lab_with_inter.show(STATES[state])
    for form, width in {"wide": 934, "narrow": 500}.items():
        for theme in ["light", "dark"]:
            lab_with_inter.execute(f"w.theme, w.layout.width = {theme!r}, '{width}px'")
            expect(screen.root).to_have_attribute("data-theme", theme)
            expect(screen.root).to_have_css("width", f"{width}px")
            name = f"{state}-{form}-{theme}.png"
            screen.settle()
            picture = taken(screen)
            if os.environ.get("CMWIDGET_RETAKE"):
                picture.quantize(96, Image.Quantize.FASTOCTREE).save(STORED / name, optimize=True)
            picture.save(tmp_path / name)
            blocks = differing_blocks(picture, Image.open(STORED / name))
            assert blocks <= MOST_BLOCKS, f"See {tmp_path / name}"


@pytest.mark.parametrize(
    "fault",
    [".cmw-thumb { opacity: 0 }", ".cmw-toolbar { translate: 4px }", ".cmw-bar { opacity: 0 }"],
)
def test_a_small_fault_exceeds_the_tolerance(lab_with_inter, fault):
    screen = lab_with_inter.show(STATES["classes"])
    sound = taken(screen)
    screen.root.locator("style").first.evaluate("(style, rule) => style.append(rule)", fault)
    assert differing_blocks(taken(screen), sound) > MOST_BLOCKS
