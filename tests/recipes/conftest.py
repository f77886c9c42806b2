from importlib.resources import files
from urllib.parse import urlsplit

import pytest

from ..browser.conftest import browser  # noqa: F401


@pytest.fixture(autouse=True)
def nothing_calls_home(monkeypatch):
    monkeypatch.setenv("DO_NOT_TRACK", "true")
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.setenv("MLFLOW_MODEL_CATALOG_URI", "")
    monkeypatch.setenv("STREAMLIT_BROWSER_GATHER_USAGE_STATS", "false")
    monkeypatch.setenv("DENO_NO_UPDATE_CHECK", "1")


@pytest.fixture
def page(browser):  # noqa: F811
    """No request leaves the machine. `page.outside` lists those that would have."""
    page = browser.new_page(viewport={"width": 1366, "height": 1000})
    page.set_default_timeout(40_000)
    page.outside = []

    def stand_in(route):
        page.outside.append(route.request.url)
        if "/anywidget" in route.request.url:
            route.fulfill(path=files("anywidget") / "nbextension" / "index.js")
        else:
            route.abort()

    page.route(lambda url: urlsplit(url).hostname not in ("127.0.0.1", None), stand_in)
    yield page
    page.close()
