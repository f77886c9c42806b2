import pytest
from playwright.sync_api import expect

from cmwidget import ConfusionMatrixWidget

from .notebook import Notebook, eventually, write_notebook
from .screen import Screen, is_inside
from .servers import needs, serve, serve_jupyter

MAKE = "w = ConfusionMatrixWidget([0, 0, 1, 1], y_score=[0.1, 0.6, 0.4, 0.9], data=list('abcd'))"


def use(screen):
    """Type a threshold that only Python can count, and ask it for a cell's rows."""
    screen.drag_threshold(0.95)
    assert screen.counts() == [[2, 0], [2, 0]]
    screen.type_threshold(0.31234)
    eventually(screen.counts, [[1, 1], [0, 2]])
    screen.cell(0, 1).click()
    screen.tab("Rows").click()
    expect(screen.root.locator("tbody td").last).to_have_text("b")
    assert screen.overflow() == 0
    expect(screen.page.locator(".cmw-still:visible")).to_have_count(0)


@pytest.mark.heavy
@needs("notebook")
def test_notebook_7(tab, tmp_path):
    write_notebook(tmp_path / "seven.ipynb", "")
    with serve_jupyter(tmp_path, "notebook") as address:
        notebook = Notebook(tab, address("notebooks/seven.ipynb"))
        use(notebook.show(f"from cmwidget import *; {MAKE}"))
        notebook.expect("w.threshold, w.selected_cell", (0.31234, (0, 1)))


@pytest.mark.heavy
@needs("voila")
def test_voila(tab, tmp_path):
    report = """
        label = ipywidgets.Label()
        w.observe(lambda _: setattr(label, "value", f"Python has {w.threshold} {w.selected_cell}"))
        display(w, label)
    """
    write_notebook(
        tmp_path / "app.ipynb", f"import ipywidgets; from cmwidget import *; {MAKE}", report
    )
    with serve(
        tmp_path,
        "voila",
        "app.ipynb",
        "--no-browser",
        "--port={port}",
        "--Voila.ip=127.0.0.1",
        "--theme=dark",
    ) as address:
        tab.goto(address)
        screen = Screen(tab.locator(".cmw"))
        use(screen)
        expect(tab.get_by_text("Python has 0.31234 (0, 1)")).to_be_visible()
        expect(screen.root).to_have_attribute("data-theme", "dark")


MARIMO = f"""
import marimo
app = marimo.App()

@app.cell
def _():
    import marimo as mo
    from cmwidget import ConfusionMatrixWidget
    {MAKE}
    ui = mo.ui.anywidget(w)
    ui
    return mo, ui

@app.cell
def _(mo, ui):
    mo.md(f"Python has {{ui.threshold}} {{ui.selected_cell}} {{len(ui.selected_rows)}}")

@app.cell
def _(mo):
    import cmwidget
    looped = cmwidget.ConfusionMatrixWidget([0, 1, 1], y_score=[0.1, 0.6, 0.4])
    tags = cmwidget.ConfusionMatrixWidget([["a", "b"], ["b"], []], [["a"], ["a", "b"], ["b"]])

    def loop(_):
        for step in range(3000):
            looped.threshold = step / 4001

    mo.vstack([mo.ui.anywidget(looped), (button := mo.ui.button(label="Loop", on_click=loop)), mo.ui.anywidget(tags)])
"""


@pytest.mark.heavy
@needs("marimo")
def test_marimo(tab, tmp_path):
    (tmp_path / "app.py").write_text(MARIMO)
    (tmp_path / "pyproject.toml").write_text('[tool.marimo.display]\ntheme = "system"\n')
    with serve(
        tmp_path, "marimo", "run", "app.py", "--headless", "--host=127.0.0.1", "--port={port}"
    ) as address:
        tab.goto(address)
        screen, looped, tags = (
            Screen(tab.locator(".cmw-host > .cmw").nth(place)) for place in range(3)
        )
        use(screen)
        expect(tab.get_by_text("Python has 0.31234 (0, 1) 1")).to_be_visible()
        screen.choose("Order", "Reversed")
        assert screen.names() == ["1", "0"]
        tab.get_by_role("button", name="Loop").click()
        eventually(looped.threshold, 2999 / 4001)
        tags.button("b").click()
        eventually(tags.counts, [[0, 1], [1, 1]])
        expect(screen.root).to_have_attribute("data-theme", "light")
        tab.emulate_media(color_scheme="dark")
        expect(screen.root).to_have_attribute("data-theme", "dark")


def test_inside_ipywidgets_layouts(lab):
    lab.run(
        f"{MAKE}; ipywidgets.Tab([ipywidgets.Label('first'), ipywidgets.HBox([w, W([0, 1], [1, 1])])], titles=['One', 'Two'])"
    )
    lab.page.get_by_text("Two", exact=True).last.click()
    left, right = (Screen(lab.page.locator(".cmw").nth(place)) for place in range(2))
    use(left)
    boxes = [each.root.bounding_box() for each in (left, right)]
    assert boxes[0]["width"] == pytest.approx(boxes[1]["width"], abs=2)
    assert boxes[0]["width"] > 400


@pytest.mark.parametrize("width", [1150, 520])
def test_a_menu_stays_inside_a_short_card(lab, width):
    lab.page.set_viewport_size({"width": width, "height": 900})
    screen = lab.show("w = W.from_counts([[50, 10], [5, 100]], ['ill', 'well'])")
    screen.choose("More options")
    menu = screen.root.get_by_role("dialog")
    expect(menu.locator(":focus")).to_be_attached()
    assert is_inside(menu, screen.root)
    last = menu.get_by_role("button").last
    last.scroll_into_view_if_needed()
    assert is_inside(last, screen.root)


def test_command_keys_are_the_hosts_and_editing_keys_the_widgets(lab):
    screen = lab.show(MAKE)
    screen.field.press("Control+a")
    lab.page.keyboard.type("0.25\n")
    lab.expect("w.threshold", 0.25)
    screen.slider.press("Control+Shift+C")
    expect(lab.page.get_by_placeholder("SEARCH", exact=True)).to_be_focused()
    lab.page.keyboard.press("Escape")


def test_jupyterlabs_theme_is_followed_live(lab):
    screen = lab.show(MAKE)
    lab.set_theme("Dark")
    expect(screen.root).to_have_attribute("data-theme", "dark")
    lab.execute("w.theme = 'light'")
    expect(screen.root).to_have_attribute("data-theme", "light")
    lab.execute("w.theme = 'auto'")
    lab.set_theme("Light")
    expect(screen.root).to_have_attribute("data-theme", "light")


@pytest.mark.parametrize(
    ("element", "attribute", "themes"),
    [
        ("documentElement", "theme", {"dark": "dark", "light": "light"}),
        (
            "body",
            "data-vscode-theme-kind",
            {
                "vscode-dark": "dark",
                "vscode-high-contrast-light": "light",
                "vscode-high-contrast": "dark",
                "vscode-light": "light",
            },
        ),
    ],
    ids=["Colab", "VS Code"],
)
def test_the_theme_markup_of_hosts_that_cannot_run_here(page, tmp_path, element, attribute, themes):
    ConfusionMatrixWidget([0, 1], [1, 1]).to_html(tmp_path / "page.html")
    page.goto((tmp_path / "page.html").as_uri())
    page.add_style_tag(content="main { background: white !important }")
    for markup, theme in themes.items():
        page.evaluate(f"document.{element}.setAttribute({attribute!r}, {markup!r})")
        paper = {"dark": "rgb(23, 26, 32)", "light": "rgb(255, 255, 255)"}[theme]
        expect(page.locator(".cmw-card")).to_have_css("background-color", paper)
