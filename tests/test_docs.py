import re
from pathlib import Path

import ipywidgets
import pandas as pd
import pytest
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression

import cmwidget
from cmwidget._widget.features import SETTINGS

from . import samples

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"(?:<!-- (setup|not run): (.*) -->\n)?```python\n((?s:.*?))```")


def fitted():
    X, y = make_classification(2000, random_state=0)
    return LogisticRegression().fit(X[:1000], y[:1000]), X[1000:], y[1000:]


def write_parquet(folder):
    Path(folder).mkdir()
    truth, scores = samples.fraud()
    pd.DataFrame({"label": truth, "p": scores}).to_parquet(f"{folder}/0.parquet")


@pytest.mark.filterwarnings("ignore:Predictions that are not in labels")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = page.read_text(encoding="utf-8")
    names = {**vars(samples), "fitted": fitted, "write_parquet": write_parquet}
    for kind, setup, code in EXAMPLE.findall(text):
        if kind != "not run":
            exec(f"{setup}\n{code}", names)
    ipywidgets.Widget.close_all()
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub("[,']", "", each.lower()).replace(" ", "-") for each in headings
            ]


def test_every_public_name_and_metric_is_documented():
    api, metrics = (
        (ROOT / f"docs/{name}.md").read_text(encoding="utf-8") for name in ("api", "metrics")
    )
    model = cmwidget.ConfusionMatrix([0, 1], [0, 1], costs={"fp": 1})
    members = [name for name in dir(model) if not name.startswith("_")]
    assert [name for name in (*cmwidget.__all__, *members, *SETTINGS) if name not in api] == []
    assert [
        name for name in (*model.metrics, *model.summary.index) if f"`{name}`" not in metrics
    ] == []
