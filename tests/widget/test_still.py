"""What a notebook that was run without a browser holds of a widget."""

import nbformat
import pytest

from ..model.test_static_views import Bare
from ..samples import customers, fraud

nbclient, nbconvert = map(pytest.importorskip, ("nbclient", "nbconvert"))

CELLS = [
    """
import sys; sys.path.append({root!r})
from cmwidget import ConfusionMatrixWidget
from tests.samples import customers, fraud
truth, old = fraud(skill=1.0)
w = ConfusionMatrixWidget(truth, y_score={{"old": old, "new": fraud()[1]}}, data=customers())
w""",
    "closed = ConfusionMatrixWidget(['gone', 'too'], ['gone', 'gone']); closed",
    "closed.close(); closed",
    """
w.model_name, w.selected_slice, w.selected_cell = "new", ("region", "south"), (1, 0)
for step in range(500):
    w.threshold = (step + 1) / 2000""",
]


@pytest.fixture(scope="module")
def executed(pytestconfig):
    sources = (source.format(root=str(pytestconfig.rootpath)) for source in CELLS)
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    return nbclient.execute(notebook)


def south_at_a_quarter():
    truth, scores = (each[customers().region == "south"] for each in fraud())
    return [
        [
            str(label),
            *(str(((truth == label) & side).sum()) for side in (scores < 0.25, scores >= 0.25)),
        ]
        for label in (0, 1)
    ]


def test_the_table_is_that_of_the_last_change_and_names_it(executed):
    live, still = (output.data for output in executed.cells[0].outputs)
    assert live.keys() == {"application/vnd.jupyter.widget-view+json", "text/plain"}
    assert all(row in Bare(still["text/html"]).rows for row in south_at_a_quarter())
    for shown in still.values():
        assert all(words in shown for words in ("≥ 0.25", "region: south", "Model new", "Recall"))
        assert "private note" not in shown
    assert not executed.cells[-1].outputs


def test_a_closed_widget_leaves_no_table(executed):
    assert "gone" not in str(executed.cells[1].outputs)
    assert [output.data for output in executed.cells[2].outputs] == [
        {"text/plain": "<closed ConfusionMatrixWidget>"}
    ]


@pytest.mark.parametrize("exporter", ["html", "markdown"])
def test_nbconvert_shows_the_table_once(executed, exporter):
    page, _ = nbconvert.export(nbconvert.get_exporter(exporter), executed)
    rows = Bare(page).rows
    assert [rows.count(row) for row in south_at_a_quarter()] == [1, 1]
