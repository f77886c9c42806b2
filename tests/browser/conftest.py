import os

import pytest
from playwright.sync_api import Error, sync_playwright

from .notebook import Notebook, write_notebook
from .servers import launch_chromium, serve_jupyter

WINDOW = {"width": 1150, "height": 1500}
PRELUDE = """
import time
import ipywidgets, numpy as np, pandas as pd
from cmwidget import *
from tests.samples import *
W = ConfusionMatrixWidget
"""


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        try:
            chromium = launch_chromium(playwright)
        except Error:
            advice = "No Chromium: put one on PATH, or run `python -m playwright install chromium`"
            (pytest.fail if os.environ.get("CI") else pytest.skip)(advice)
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("notebooks")


@pytest.fixture(scope="session")
def prelude(pytestconfig):
    return f"import sys; sys.path.append({str(pytestconfig.rootpath)!r}){PRELUDE}"


@pytest.fixture(scope="session")
def jupyterlab(folder):
    with serve_jupyter(folder, "jupyterlab") as address:
        yield address


@pytest.fixture(scope="session")
def open_notebook(browser, jupyterlab, folder, prelude):
    write_notebook(folder / "test.ipynb", "")
    context = browser.new_context(
        viewport=WINDOW, permissions=["clipboard-read", "clipboard-write"]
    )
    context.set_default_timeout(8000)
    notebook = Notebook(context.new_page(), jupyterlab("lab/tree/test.ipynb"))
    notebook.command("application:toggle-left-area")
    notebook.execute(prelude)
    yield notebook
    context.close()


@pytest.fixture
def lab(open_notebook):
    """An empty notebook in JupyterLab. Any error that our script throws fails the test."""
    yield open_notebook
    open_notebook.page.mouse.up()
    open_notebook.page.set_viewport_size(WINDOW)
    open_notebook.clear()
    errors = [error for error in open_notebook.errors if "blob:" in error]
    open_notebook.errors.clear()
    assert not errors


@pytest.fixture
def page(browser):
    """A page of its own, with no network."""
    context = browser.new_context(viewport=WINDOW, offline=True, has_touch=True)
    context.set_default_timeout(8000)
    page, errors = context.new_page(), []
    page.on("pageerror", lambda error: errors.append(error.stack))
    yield page
    context.close()
    assert not errors


@pytest.fixture
def tab(browser):
    """A page for a host that a test starts, and that may be slow to open."""
    page = browser.new_page(viewport={"width": 1150, "height": 1200})
    page.set_default_timeout(60_000)
    yield page
    page.close()
