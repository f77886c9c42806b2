"""VS Code's notebook view, in code-server.

Its Jupyter extension cannot be installed with it, so there is no kernel. The output is the
exported widget, inside the frame that the extension puts around a live one.
"""

import json
import re
import secrets
from contextlib import suppress

import nbclient
import nbformat
import pytest
from playwright.sync_api import TimeoutError as Timeout
from playwright.sync_api import expect

from ..notebook import write_notebook
from ..screen import Screen, centre, is_inside
from ..servers import program, serve_program

MAKE = """
from cmwidget import ConfusionMatrixWidget
w = ConfusionMatrixWidget([0, 0, 1, 1] * 3, y_score=[0.1, 0.6, 0.4, 0.9] * 3, selected_cell=(0, 1))
w.to_html("page.html", examples_per_cell=3)
w
"""
FRAME = """<style>.cell-output-ipywidget-background {{ background: white !important; padding: 0 8px }}</style>
<div class="cell-output-ipywidget-background"><div id="cmwidget" class="{classes}"></div></div>"""
SETTINGS = {
    "workbench.colorTheme": "Dark Modern",
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
}
TRANSPARENT = "rgba(0, 0, 0, 0)"


def write_executed_notebook(path):
    write_notebook(path, MAKE, "print('the next cell')\n" * 10)
    notebook = nbclient.execute(nbformat.read(path, 4), cwd=path.parent)
    live = notebook.cells[0].outputs[0]
    model = live.data["application/vnd.jupyter.widget-view+json"]["model_id"]
    states = notebook.metadata.pop("widgets")["application/vnd.jupyter.widget-state+json"]["state"]
    page = (path.parent / "page.html").read_text(encoding="utf-8")
    scripts = page[page.index("<script") : page.rindex("</body>")]
    classes = " ".join(states[model]["state"]["_dom_classes"])
    live.data = {"text/html": FRAME.format(classes=classes) + scripts}
    nbformat.write(notebook, path)


def open_as_notebook(page, name):
    """Until its extensions have loaded, VS Code opens a notebook as JSON."""
    tab = page.get_by_role("tab", name=name)
    for _ in range(15):
        page.get_by_role("treeitem", name=name).dblclick()
        with suppress(Timeout):
            page.locator(".notebookOverlay .code-cell-row").first.wait_for(timeout=8000)
            return
        if tab.count():
            tab.click(button="middle")
    pytest.fail("VS Code did not open the notebook.")


@pytest.fixture(scope="module")
def screen(browser, tmp_path_factory):
    folder, password = tmp_path_factory.mktemp("vscode"), secrets.token_hex(16)
    write_executed_notebook(folder / "matrix.ipynb")
    (folder / ".data/User").mkdir(parents=True)
    (folder / ".data/User/settings.json").write_text(json.dumps(SETTINGS))
    command = [
        program("code-server"),
        "--bind-addr=127.0.0.1:{port}",
        f"--user-data-dir={folder}/.data",
    ]
    command += [
        "--disable-telemetry",
        "--disable-update-check",
        "--disable-workspace-trust",
        str(folder),
    ]
    with serve_program(folder, command, PASSWORD=password, EXTENSIONS_GALLERY="{}") as address:
        page = browser.new_page(viewport={"width": 1366, "height": 1300})
        page.set_default_timeout(90_000)
        page.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
        page.request.post(f"{address}/login", form={"password": password})
        page.goto(address)
        open_as_notebook(page, "matrix.ipynb")
        outputs = page.frame_locator("iframe.webview").frame_locator("#active-frame")
        screen = Screen(outputs.get_by_role("group", name="Confusion matrix"))
        screen.slider.wait_for()
        page.set_default_timeout(20_000)
        yield screen
        page.close()


def test_only_the_widget_shows_and_it_can_be_dragged(screen):
    still = screen.root.locator("xpath=ancestor::body").locator(".cmw-still")
    expect(still).to_be_attached()
    expect(still).to_be_hidden()
    before, (x, y) = screen.threshold(), centre(screen.slider)
    screen.drag((x, y), (x + 100, y))
    assert screen.threshold() > before
    screen.type_threshold(before)


def test_menus_and_tips_stay_inside_the_card(screen):
    openers = screen.root.locator("[aria-haspopup=dialog]:visible").all()
    assert len(openers) >= 2
    for opener in openers:
        opener.click()
        menu = screen.root.get_by_role("dialog")
        expect(menu.locator(":focus")).to_be_attached()
        assert is_inside(menu, screen.root)
        opener.click()
    tip = screen.root.get_by_role("tooltip")
    metrics = screen.root.locator("[data-metric]:visible")
    for subject in (metrics.first, metrics.last):
        subject.hover()
        expect(tip).to_be_visible()
        assert is_inside(tip, screen.root)


@pytest.mark.parametrize("key", ["F1", "Control+Shift+P"])
def test_command_keys_reach_the_host(screen, key):
    palette = screen.page.locator(".quick-input-widget")
    for control in (screen.slider, screen.field, screen.root.get_by_role("rowheader").first):
        control.focus()
        # VS Code follows the focus into an output a moment later, which would close the palette.
        screen.page.wait_for_timeout(1500)
        control.press(key)
        expect(palette.locator("input")).to_be_focused(timeout=20_000)
        screen.page.keyboard.press("Escape")
        expect(palette).to_be_hidden()


def test_a_dark_theme_has_no_white_frame_and_no_stripes(screen):
    expect(screen.root).to_have_attribute("data-theme", "dark")
    expect(screen.root.locator("xpath=../..")).to_have_css("background-color", TRANSPARENT)
    screen.tab("Rows").click()
    expect(screen.root.locator("tbody tr").nth(1)).to_be_visible()
    colours = "(all) => all.map((each) => getComputedStyle(each).backgroundColor)"
    assert set(screen.root.locator("thead, tr").evaluate_all(colours)) == {TRANSPARENT}
