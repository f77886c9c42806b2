"""A notebook keeps its result for a reader with a new kernel."""

import json

import pytest
from playwright.sync_api import expect

from .notebook import Notebook, write_notebook
from .screen import Screen
from .servers import needs, serve_jupyter

MAKE = """
from cmwidget import ConfusionMatrixWidget
scores = {"old": [0.5] * 6, "new": [0.1, 0.6, 0.4, 0.9, 0.2, 0.7]}
data = {"site": list("nnnnss"), "note": [f"private {row}" for row in range(6)]}
w = ConfusionMatrixWidget([0, 0, 1, 1, 0, 1], y_score=scores, data=data)
w
"""


def shown_counts(page):
    rows = page.get_by_role("table").first.get_by_role("row").all()[1:]
    return [row.get_by_role("cell").all_inner_texts() for row in rows]


@pytest.mark.parametrize(
    ("module", "path"),
    [("jupyterlab", "lab/tree"), pytest.param("notebook", "notebooks", marks=needs("notebook"))],
)
@pytest.mark.heavy
def test_saved_and_reopened_with_a_new_kernel(tab, tmp_path, module, path):
    write_notebook(tmp_path / "saved.ipynb", "")
    with serve_jupyter(tmp_path, module) as address:
        notebook = Notebook(tab, address(f"{path}/saved.ipynb"))
        notebook.run(MAKE)
        notebook.execute("w.model_name, w.selected_slice = 'new', ('site', 'n')")
        screen = Screen(tab.locator(".cmw"))
        screen.type_threshold(0.31234)
        expect(tab.locator(".cmw-still")).to_contain_text("≥ 0.31234")
        expect(tab.locator(".cmw-still")).to_be_hidden()
        # The table was replaced and the widget was not.
        expect(screen.field).to_be_focused()
        notebook.restart()
        notebook.command("docmanager:save")
        saved = (tmp_path / "saved.ipynb").read_text()
        assert "private" not in str(json.loads(saved)["cells"][-1]["outputs"])
        # Other text has another signature, and so is not trusted.
        (tmp_path / "untrusted.ipynb").write_text(saved.replace("w = ", "w  = "))

        for name in ("saved", "untrusted"):
            Notebook(tab, address(f"{path}/{name}.ipynb?reset"))
            if name == "saved":
                expect(tab.get_by_text("model not found")).to_be_attached(timeout=30_000)
            expect(tab.get_by_role("table")).to_have_count(2)
            assert shown_counts(tab) == [["1", "1"], ["0", "2"]]
            shown = tab.locator("body").inner_text()
            assert all(words in shown for words in ("≥ 0.31234", "site: n", "Model new", "Recall"))
            assert "Error displaying" not in shown


def test_the_table_follows_a_cell_that_is_still_running(lab, tmp_path):
    lab.run(MAKE)
    training = f"""
        import os
        while not os.path.exists({str(tmp_path / "stop")!r}):
            w.threshold = 0.125
            time.sleep(0.1)
    """
    lab.run(training, wait=False)
    try:
        expect(lab.page.locator(".cmw-still")).to_contain_text("≥ 0.125", timeout=30_000)
    finally:
        (tmp_path / "stop").touch()


def test_a_widget_in_an_output_widget_shows_alone(lab):
    lab.execute(MAKE)
    lab.run("out = ipywidgets.Output()\nwith out: display(w)\nout")
    expect(lab.page.get_by_role("grid")).to_be_visible()
    expect(lab.page.locator(".cmw-still")).to_be_attached()
    expect(lab.page.locator(".cmw-still")).to_be_hidden()
