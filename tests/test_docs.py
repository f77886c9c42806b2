"""Each page runs in an empty namespace, as if pasted into a new notebook."""

import os
import re
import shutil
import sys

import ipywidgets
import pytest

import cmwidget
from cmwidget import samples

from .model.test_producers import library
from .pages import PAGES, ROOT, examples_in, pictures_in, run_cell, run_page, text_of

FRAMEWORKS = ROOT / "docs/frameworks.md"
NEEDED = sorted({each.detail for each in examples_in(text_of(FRAMEWORKS))})

each_page = pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name
)


@pytest.fixture
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    ipywidgets.Widget.close_all()


def prose_of(page):
    return re.sub(r"(?ms)^(`{3,}).*?^\1$", "", text_of(page))


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


@pytest.mark.filterwarnings("ignore:Predictions that are not in labels")
@pytest.mark.usefixtures("empty_folder")
@each_page
def test_examples_run_and_give_what_they_say(page):
    run_page(text_of(page))


def test_a_wrong_value_in_a_comment_is_caught():
    assert run_cell("2 / 3  # 0.667", {}) == 2 / 3
    for code in ("2 / 3  # 0.666", "['é']  # ['e']"):
        with pytest.raises(AssertionError, match="the page says"):
            run_cell(code, {})


@pytest.fixture
def local_spark(monkeypatch):
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    monkeypatch.setenv("PYSPARK_SUBMIT_ARGS", "--conf spark.ui.enabled=false pyspark-shell")


@pytest.mark.heavy
@pytest.mark.filterwarnings("ignore::cmwidget.InputNotice")
@pytest.mark.usefixtures("empty_folder", "local_spark")
@pytest.mark.parametrize("package", NEEDED)
def test_recipes_end_in_a_widget_with_scores(package):
    library(package)
    if package == "pyspark" and not (shutil.which("java") or os.environ.get("CI")):
        pytest.skip("Spark needs Java 17")
    names = {}
    for example in examples_in(text_of(FRAMEWORKS)):
        if example.detail == package:
            w = run_cell(example.code, names)
            assert w.threshold is not None
            # Its model is untrained.
            assert package == "transformers" or w.summary["balanced_accuracy"] > 0.75


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose_of(page)):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


def test_the_readme_leads_to_every_page():
    readme, *others = PAGES
    assert [page.name for page in others if f"(docs/{page.name})" not in text_of(readme)] == []


def test_every_guide_has_a_picture():
    without = {page.stem for page in PAGES if not pictures_in(text_of(page))}
    assert without == {"api", "architecture", "limits", "performance"}


def test_every_picture_is_shown_and_small():
    shown = {name for page in PAGES for name in pictures_in(text_of(page))}
    files = list(ROOT.glob("docs/images/*"))
    assert {each.stem for each in files} == shown
    assert max(each.stat().st_size for each in files) < 1_000_000


def test_every_metric_is_documented():
    page = text_of(ROOT / "docs/metrics.md")
    single = cmwidget.ConfusionMatrix([0, 1], y_score=[0.2, 0.7], costs={"fp": 1})
    several = cmwidget.ConfusionMatrix.from_frame(samples.tags(20), "tags", y_score=samples.TOPICS)
    names = [*single.metrics, *single.score_metrics, *single.summary.index, *several.summary.index]
    assert [name for name in names if f"`{name}`" not in page] == []
