"""The quickstart in whichever notebook is installed: under Colab's packages, the classic one."""

import secrets
from importlib.metadata import version

import nbformat
import pytest
from playwright.sync_api import expect

from ..notebook import Notebook, eventually
from ..screen import Screen, centre
from ..servers import serve, serve_jupyter
from .reporting import reported, reporter


@pytest.fixture
def quickstart(tab, tmp_path, pytestconfig):
    """Runs every cell, and yields the file that `w` reports to."""
    notebook = nbformat.read(pytestconfig.rootpath / "notebooks/quickstart.ipynb", 4)
    notebook.cells.append(nbformat.v4.new_code_cell(reporter(tmp_path / "heard")))
    nbformat.write(notebook, tmp_path / "quickstart.ipynb")
    tab.set_viewport_size({"width": 1366, "height": 4000})
    run_all = in_classic_notebook if version("ipywidgets").startswith("7.") else in_jupyterlab
    for _ in run_all(tab, tmp_path):
        eventually(lambda: bool(reported(tmp_path / "heard")["labels"]), True, seconds=120)
        yield tmp_path / "heard"


def in_jupyterlab(tab, folder):
    with serve_jupyter(folder, "jupyterlab") as address:
        Notebook(tab, address("lab/tree/quickstart.ipynb")).command("notebook:run-all-cells")
        yield


def in_classic_notebook(tab, folder):
    """Its widget manager is that of ipywidgets 7, as Colab's is."""
    token = secrets.token_hex(16)
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port={port}"]
    with serve(folder, "notebook", *options, f"--NotebookApp.token={token}") as address:
        tab.goto(f"{address}/notebooks/quickstart.ipynb?token={token}")
        kernel = "window.Jupyter?.notebook?.kernel"
        tab.wait_for_function(f"{kernel}?.widget_manager && {kernel}.info_reply.status === 'ok'")
        tab.evaluate("Jupyter.notebook.execute_all_cells()")
        yield


def test_a_drag_an_order_and_a_selection_reach_python(tab, quickstart):
    cards = tab.get_by_role("group", name="Confusion matrix")
    screen = Screen(cards.filter(has=tab.get_by_role("rowheader", name="malignant")).first)
    before = reported(quickstart)
    drawn, card = (
        screen.root.locator("svg:visible").first.bounding_box(),
        screen.root.bounding_box(),
    )
    assert drawn["y"] + drawn["height"] < card["y"] + card["height"]

    x, y = centre(screen.slider)
    screen.drag((x, y), (x + 80, y))
    assert screen.threshold() > before["threshold"]
    eventually(lambda: reported(quickstart)["threshold"], screen.threshold())

    grid = screen.root.get_by_role("grid").first
    names = grid.get_by_role("rowheader")
    screen.drag(centre(names.nth(0)), centre(names.nth(1)))
    first, second = before["labels"]
    eventually(lambda: reported(quickstart)["labels"], [second, first])

    grid.get_by_role("row").filter(
        has=names.page.get_by_role("rowheader", name=second)
    ).get_by_role("gridcell").first.click()
    eventually(lambda: reported(quickstart)["selected_cell"], (second, second))

    # Python answers as well, in the widget and in the table that the notebook keeps.
    screen.type_threshold(0.31234)
    screen.settle()
    kept = tab.locator(".cmw-still", has_text="≥ 0.31234")
    expect(kept).to_be_attached(timeout=30_000)
    expect(tab.locator(".cmw-still:visible")).to_have_count(0)
    assert "Traceback" not in tab.locator("body").inner_text()
