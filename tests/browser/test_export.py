import csv
import io
import subprocess
import sys
from xml.etree import ElementTree

import nbformat
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from scipy.stats import binomtest

from cmwidget import ConfusionMatrixWidget as W

from ..brute import table
from ..samples import animals, customers, families, fraud
from .notebook import Notebook, write_notebook
from .screen import Screen, centre

HOSTILE = ["</script><script>window.hacked=1</script>", "<!--", "=1+1", "@SUM(A1)", '$x$,"y"']


@pytest.fixture
def exported(page, tmp_path):
    def open_page(w, **options):
        path = tmp_path / "page.html"
        w.to_html(path, **options)
        page.goto(path.as_uri())
        screen = Screen(page.locator(".cmw").first)
        screen.settle()
        return screen, path.read_text()

    return open_page


def test_the_page_opens_as_the_widget_is_and_works_alone(exported, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    truth, scores = fraud(300_000, 0.05)
    w = W(
        truth,
        y_score=scores,
        data=customers(300_000),
        threshold=0.123456,
        labels=[1, 0],
        costs={"fn": 3},
    )
    screen, source = exported(w)
    assert len(source.encode()) < 300_000
    assert "private note" not in source
    assert (screen.threshold(), screen.counts()) == (0.123456, table(w))
    screen.drag_threshold(0.7)
    assert screen.counts() == table(w.model.at(screen.threshold()))
    screen.type_threshold(0.31415926)
    assert "needs Python" in screen.text()
    assert screen.counts() == table(w.model.at(screen.threshold()))
    screen.button("As the page was saved", exact=False).click()
    assert screen.threshold() == 0.123456
    screen.button("Best F1", exact=False).click()
    screen.choose("Order", "Reversed")
    assert screen.counts() == table(w.model.at(w.model.best_threshold()).reordered([0]))
    screen.tab("Curves").click()
    expect(screen.root).to_contain_text(f"AUC {w.model.score_metrics.roc_auc[1]:.3f}")
    interval = "({:.3f}–{:.3f})".format(*w.model.intervals().loc[1, "roc_auc"])
    assert interval not in screen.text()
    screen.choose("More options", "Show 95% intervals")
    expect(screen.root).to_contain_text(interval)
    assert screen.root.get_by_role("tab").all_inner_texts() == ["Metrics", "Curves"]
    assert screen.button("Find threshold").count() == 0
    assert len([url for url in requests if not url.startswith("blob:")]) == 1


def test_examples_on_request(exported):
    truth, scores = fraud()
    w = W(truth, y_score=scores, data=customers())
    screen, source = exported(w, examples_per_cell=3)
    assert source.count("private note") == 12
    screen.cell(1, 0).click()
    screen.tab("Rows").click()
    expect(screen.root.locator("tbody tr")).to_have_count(3)
    expect(screen.root.locator("tbody")).to_contain_text(
        w.model.rows(1, 0).nsmallest(1, "score").note.item()
    )
    screen.drag_threshold(0.2)
    expect(screen.root).to_contain_text("threshold that the page was saved with")
    expect(screen.root.locator("tbody tr")).to_have_count(0)


def test_many_classes_and_many_labels_work_alone(exported):
    screen, _ = exported(W(*families()[:2]))
    screen.root.get_by_role("group", name="Most confused").get_by_role("button").first.click()
    expect(screen.root.locator(".cmw-overview")).to_be_visible()
    screen.button("Families").click()
    screen.root.get_by_title("Focus on these classes").first.click()
    assert len(screen.counts()) == 6
    w = W([["a", "b"], ["b"], []], [["a"], ["a", "b"], ["b"]], selected_class="b")
    screen, _ = exported(w)
    assert screen.counts() == table(w.detail)


def download(screen, item):
    with screen.page.expect_download() as started:
        screen.choose("More options", item)
    return started.value.path().read_bytes()


def test_hostile_labels_stay_text_in_every_file(exported, page):
    w = W(HOSTILE, [*HOSTILE[:-1], "=1+1"], labels=HOSTILE)
    screen, _ = exported(w, title=HOSTILE[0], note=HOSTILE[0], examples_per_cell=1)
    assert screen.names() == HOSTILE
    assert page.evaluate("window.hacked") is None
    header, *rows = csv.reader(io.StringIO(download(screen, "Matrix CSV").decode("utf-8-sig")))
    assert (
        header[1:] == [row[0] for row in rows] == [*HOSTILE[:2], "'=1+1", "'@SUM(A1)", HOSTILE[4]]
    )
    assert [list(map(int, row[1:])) for row in rows] == table(w)
    metrics = list(csv.DictReader(io.StringIO(download(screen, "Metrics CSV").decode("utf-8-sig"))))
    assert (metrics[2]["class"], metrics[2]["precision"], metrics[-1]["accuracy"]) == (
        "'=1+1",
        "0.5",
        "0.8",
    )
    picture = ElementTree.fromstring(download(screen, "SVG"))
    assert "<!--" in picture.itertext()
    assert {each.tag.split("}")[1] for each in picture.iter()} == {"svg", "rect", "text"}
    assert len(Image.open(io.BytesIO(download(screen, "PNG"))).getcolors(10**6)) > 50


@pytest.mark.parametrize("normalize", [None, "pred"])
@pytest.mark.parametrize("source", [fraud, animals])
def test_static_views_have_the_widgets_colours_and_texts(exported, page, source, normalize):
    truth, scores = source()
    w = W(truth, y_score=scores, threshold=0.5, normalize=normalize, theme="light")
    looks = "(all) => all.map((each) => [each.style.background, each.style.color, (each.querySelector('.cmw-count') ?? each).textContent])"
    live = exported(w)[0].root.locator(".cmw-cell").evaluate_all(looks)
    page.set_content(w._repr_mimebundle_()[0]["text/html"])
    static = page.locator("table").first.locator("td").evaluate_all(looks)
    assert static == [[*look[:2], look[2].replace("·", "0")] for look in live]


CELL = f"from cmwidget import *\nConfusionMatrixWidget({HOSTILE!r} * 7, {HOSTILE[::-1]!r} * 7)"


def convert(path, *options):
    command = [sys.executable, "-m", "nbconvert", "--execute", *options, str(path)]
    subprocess.run(command, check=True, capture_output=True)


@pytest.mark.heavy
def test_nbconvert_shows_the_table(page, tmp_path):
    write_notebook(tmp_path / "shared.ipynb", CELL)
    convert(tmp_path / "shared.ipynb", "--to=html")
    page.goto((tmp_path / "shared.html").as_uri(), wait_until="domcontentloaded")
    expect(page.get_by_role("table").first).to_contain_text("=1+1")
    assert page.evaluate("window.hacked") is None


@pytest.fixture
def second_page(browser):
    page = browser.new_page(viewport={"width": 1150, "height": 1400})
    yield page
    page.close()


@pytest.mark.heavy
def test_an_untrusted_notebook_shows_the_table(second_page, jupyterlab, folder):
    write_notebook(folder / "untrusted.ipynb", CELL)
    convert(folder / "untrusted.ipynb", "--to=notebook", "--inplace")
    Notebook(second_page, jupyterlab("lab/workspaces/untrusted/tree/untrusted.ipynb"))
    static = second_page.locator(".jp-OutputArea table").first
    expect(static).to_contain_text('$x$,"y"')
    assert "rgb(33, 92, 186)" in static.locator("td").evaluate_all(
        "(all) => all.map((each) => getComputedStyle(each).backgroundColor)"
    )


@pytest.mark.heavy
def test_saved_state_without_python_never_passes_old_numbers_off(
    second_page, jupyterlab, folder, prelude
):
    path = folder / "saved.ipynb"
    write_notebook(path, prelude, "truth, scores = fraud(20_000)\nW(truth, y_score=scores)")
    convert(path, "--to=notebook", "--inplace")
    assert "widgets" in nbformat.read(path, 4).metadata
    notebook = Notebook(second_page, jupyterlab("lab/workspaces/saved/tree/saved.ipynb"))
    second_page.evaluate("void window.jupyterapp.commands.execute('notebook:trust')")
    second_page.get_by_role("button", name="Confirm Trusting this notebook").click()
    second_page.wait_for_timeout(1000)
    notebook.reload()
    screen = Screen(second_page.locator(".cmw"))
    truth, scores = fraud(20_000)
    screen.drag_threshold(0.3)
    dragged = screen.threshold()
    assert screen.counts()[1][1] == np.sum(truth & (scores >= dragged))
    screen.type_threshold(0.7654321)
    expect(screen.root).to_contain_text(
        f"not connected. These numbers are from before your change, at threshold {dragged}"
    )


@pytest.mark.parametrize("surface", [".cmw-track", ".cmw-chart > svg"])
def test_a_finger_that_scrolls_the_page_leaves_the_threshold(exported, page, surface):
    truth, scores = fraud()
    page.set_viewport_size({"width": 500, "height": 700})
    screen, _ = exported(W(truth, y_score=scores, tab="curves"))
    page.add_style_tag(content="body { padding-bottom: 500px }")
    target = screen.root.locator(surface).first
    target.scroll_into_view_if_needed()
    (x, y), before = centre(target), page.evaluate("scrollY")
    screen.swipe((x + 80, y), (x + 80, y - 150))
    assert page.evaluate("scrollY") > before
    assert screen.threshold() == 0.5


def test_the_saved_threshold_can_be_typed_again(exported):
    truth, scores = fraud(20_000)
    screen, _ = exported(W(truth, y_score=scores, threshold=0.123456))
    screen.drag_threshold(0.7)
    screen.type_threshold(0.123456)
    assert screen.threshold() == 0.123456
    assert "needs Python" not in screen.text()


def test_a_picture_takes_control_characters_in_its_caption(exported):
    truth, scores = fraud()
    screen, _ = exported(W(truth, y_score=scores, display_labels=["ok", "\x1b[1mfraud"]))
    picture = ElementTree.fromstring(download(screen, "SVG"))
    assert any(text.startswith("Score of  [1mfraud") for text in picture.itertext())
    assert Image.open(io.BytesIO(download(screen, "PNG"))).width > 500


def test_a_picture_of_many_classes_is_whole_while_one_is_selected(exported):
    w = W(*families()[:2])
    whole = download(exported(w)[0], "SVG")
    w.selected_class = 3
    is_same = download(exported(w)[0], "SVG") == whole
    assert is_same


def test_a_page_without_scores_has_examples_intervals_and_changes(exported):
    truth, old = animals(300)
    models = {"old": old, "new": animals(300, skill=3)[1]}
    models = {name: np.unique(truth)[scores.argmax(axis=1)] for name, scores in models.items()}
    w = W(truth, models, data=customers(300), model_name="new", compare_to="old", tab="compare")
    screen, _ = exported(w, examples_per_cell=2)
    was_right, is_right = (predicted == truth for predicted in models.values())
    for name, rows in {"Fixed": is_right & ~was_right, "Broke": was_right & ~is_right}.items():
        expect(screen.button(name, exact=False)).to_have_text(f"{name}{rows.sum()} rows")
    w.compare_to, w.tab = None, None
    screen, _ = exported(w, examples_per_cell=2)
    screen.choose("More options", "Show 95% intervals")
    interval = binomtest(int(is_right.sum()), 300).proportion_ci(method="wilson")
    expect(screen.root).to_contain_text("{:.3f}–{:.3f}".format(*interval))
    screen.cell(0, 0).click()
    screen.tab("Rows").click()
    expect(screen.root.locator("tbody tr")).to_have_count(2)
    row = np.flatnonzero(is_right & (truth == "ant"))[0]
    expect(screen.root.locator("tbody")).to_contain_text(f"private note {row}")
