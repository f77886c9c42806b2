import os
import re

import pytest

from cmwidget import ConfusionMatrixWidget

from ..samples import fraud
from .screen import Screen, centre
from .test_many_classes import MANY
from .test_multilabel import TAGS

BINARY = """
truth, old = fraud()
w = W(truth, y_score={"old": old, "new": fraud(skill=2.5)[1]}, data=customers(), costs={"fp": 1, "fn": 4},
      display_labels=["ok", "fraud"], slice_by="region", selected_cell=(1, 0), show_intervals=True)
"""
ANIMALS = """
truth, scores = animals()
w = W(truth, y_score=scores, threshold=0.4, selected_class="cat", images=np.zeros((600, 8, 8)),
      groups={"ant": "insect", "bee": "insect"})
"""
SOURCES = {
    "binary": BINARY,
    "compared": BINARY + "w.compare_to = 'new'",
    "animals": ANIMALS,
    "many": MANY,
    "asking": "w = W(list('aab'), list('abb'), sample_weight=[2, 3, 4], show_intervals=True)",
    "tags": TAGS + "w.selected_class = 2",
}


@pytest.fixture(scope="module")
def axe(pytestconfig):
    script = pytestconfig.rootpath / "js" / "node_modules" / "axe-core" / "axe.min.js"
    if not script.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("axe-core needs `npm ci` in js/")
    return script.read_text()


def every_state(screen):
    """Opens each tab and each menu in turn."""
    yield "opening"
    for tab in screen.root.locator(".cmw-tab").all():
        tab.click()
        screen.settle()
        yield tab.inner_text()
        for name in ["Confusions", "Families", "Mix-ups", "All metrics", "Calibration"]:
            if screen.button(name).count():
                screen.button(name).click()
                screen.settle()
                yield name
    for menu in screen.root.locator("[aria-haspopup]").all():
        menu.click()
        yield menu.inner_text()
        panels = screen.root.get_by_role("dialog").get_by_role(
            "button", name=re.compile("^(Metrics b|Focus or|Copy as).*…")
        )
        for name in panels.all_inner_texts():
            screen.button(name).click()
            screen.settle()
            yield name
            screen.page.keyboard.press("Escape")
            menu.click()
        screen.page.keyboard.press("Escape")


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_axe_finds_nothing(lab, axe, source, theme):
    screen = lab.show(f"{source}\nw.theme = {theme!r}")
    lab.page.evaluate(axe)
    run = """async (root) => (await axe.run(root, {resultTypes: ["violations"]})).violations
      .map(({id, nodes}) => `${id}: ${nodes[0].html.slice(0, 200)} ${nodes[0].failureSummary}`)"""
    found = {
        state: violations
        for state in every_state(screen)
        if (violations := screen.root.evaluate(run))
    }
    assert found == {}


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_everything_fits_in_400_pixels(lab, source):
    lab.execute(source + "\nw.layout.width = '400px'")
    screen = lab.show("")
    assert {state: over for state in every_state(screen) if (over := screen.overflow())} == {}


def luminance(colour):
    levels = [int(level) / 255 for level in re.findall(r"\d+", colour)]
    linear = [
        each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in levels
    ]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_every_shade_has_wcag_aa_contrast(lab, theme):
    screen = lab.show(
        f"truth, scores = softmax_scores(20_000, 3); w = W(truth, y_score=scores, theme={theme!r})"
    )
    pairs = screen.root.evaluate("""(root) => {
      const pairs = new Set(), slider = root.querySelector("[role=slider]");
      for (let step = 0; step < 900; step++) {
        slider.dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowRight"}));
        for (const {style} of root.querySelectorAll(".cmw-cell")) pairs.add(`${style.color};${style.background}`);
      }
      return [...pairs];
    }""")
    assert len(pairs) > 150
    for pair in pairs:
        darker, lighter = sorted(map(luminance, pair.split(";")))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5


def test_a_dark_widget_on_a_light_page_has_a_readable_placeholder(lab):
    search = lab.show(f"{MANY}\nw.theme = 'dark'").root.get_by_placeholder("Search").first
    ink, paper = search.evaluate(
        "(box) => [getComputedStyle(box, '::placeholder').color, getComputedStyle(box).backgroundColor]"
    )
    assert (luminance(ink) + 0.05) / (luminance(paper) + 0.05) >= 4.5


def test_touch_at_200_percent_zoom(browser, tmp_path):
    truth, scores = fraud()
    ConfusionMatrixWidget(truth, y_score=scores).to_html(tmp_path / "page.html")
    page = browser.new_page(
        viewport={"width": 416, "height": 900}, device_scale_factor=2, has_touch=True
    )
    page.goto((tmp_path / "page.html").as_uri())
    screen = Screen(page.locator(".cmw"))
    screen.settle()

    screen.swipe(centre(screen.slider), screen.along_track(0.2))
    assert screen.threshold() == pytest.approx(0.2, abs=0.01)
    screen.swipe(centre(screen.cell(0, -1)), centre(screen.cell(1, -1)))
    assert screen.names() == ["1", "0"]
    assert page.evaluate("document.documentElement.scrollWidth") == 416
    page.close()
