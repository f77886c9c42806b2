import re
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect
from sklearn.metrics import accuracy_score, confusion_matrix, recall_score

from cmwidget import samples

from ..browser.notebook import eventually
from ..browser.screen import Screen
from ..browser.servers import program, serve

GUIDE = (Path(__file__).parents[2] / "docs" / "apps.md").read_text(encoding="utf-8")
FRAUD = samples.fraud()
IS_FRAUD = FRAUD.label == "fraud"


def save_recipe(heading, path):
    section = GUIDE.split(f"\n## {heading}\n")[1]
    code = re.search(r"^(`{3,})\w+\n(.*?)^\1$", section, re.MULTILINE | re.DOTALL)[2]
    path.write_text(code, encoding="utf-8")


def counts_at(threshold):
    return confusion_matrix(IS_FRAUD, FRAUD.score >= threshold, labels=[True, False]).tolist()


def sentence_at(threshold):
    return f"At {threshold}, {counts_at(threshold)[0][1]} frauds are missed."


def drag(screen, opens_at=0.5):
    eventually(screen.counts, counts_at(opens_at), seconds=40)
    expect(screen.button("Best F1", exact=False)).to_be_visible()
    screen.drag_threshold(0.4)
    assert screen.threshold() != opens_at
    assert screen.counts() == counts_at(screen.threshold())
    assert screen.overflow() == 0


def use_live(page):
    screen = Screen(page.locator(".cmw"))
    drag(screen)
    assert screen.root.bounding_box()["width"] > 1000
    # A host that gives it too little height scrolls it to reach the slider.
    expect(screen.root.locator(".cmw-headline")).to_be_in_viewport(ratio=1)
    expect(page.get_by_text(sentence_at(screen.threshold()))).to_be_visible()
    # Only Python can count at a typed threshold, or list rows.
    screen.type_threshold(0.31234)
    expect(page.get_by_text(sentence_at(0.31234))).to_be_visible()
    eventually(screen.counts, counts_at(0.31234))
    screen.cell(0, 1).click()
    screen.tab("Rows").click()
    expect(screen.root.get_by_text(f"of {counts_at(0.31234)[0][1]}").last).to_be_visible()
    expect(screen.root.locator("tbody tr").first).to_be_visible()
    card, below = screen.root.bounding_box(), page.get_by_text("frauds are missed").bounding_box()
    assert below["y"] >= card["y"] + card["height"]
    page.get_by_role("button", name="Reset the threshold").click()
    eventually(screen.counts, counts_at(0.5))
    expect(page.get_by_text(sentence_at(0.5))).to_be_visible()


def use_page(frame, opens_at=0.5):
    screen = Screen(frame.locator(".cmw"))
    drag(screen, opens_at)
    screen.tab("Curves").click()
    expect(screen.root).to_contain_text("AUC 0.9")


def test_shiny(page, tmp_path):
    save_recipe("Shiny", tmp_path / "app.py")
    with serve(tmp_path, "shiny", "run", "app.py", "--host=127.0.0.1", "--port={port}") as address:
        page.goto(address)
        use_live(page)
        page.evaluate("document.documentElement.dataset.bsTheme = 'dark'")
        expect(page.locator(".cmw")).to_have_attribute("data-theme", "dark")
    assert page.outside == []


def test_panel(page, tmp_path):
    save_recipe("Panel", tmp_path / "app.py")
    options = ["--address=127.0.0.1", "--port={port}", "--allow-websocket-origin=127.0.0.1:{port}"]
    with serve(tmp_path, "panel", "serve", "app.py", *options) as address:
        page.goto(f"{address}/app")
        use_live(page)
    assert any("/anywidget" in url for url in page.outside)


def test_streamlit(page, tmp_path):
    save_recipe("Streamlit", tmp_path / "app.py")
    options = ["--server.address=127.0.0.1", "--server.port={port}", "--server.headless=true"]
    with serve(tmp_path, "streamlit", "run", "app.py", *options) as address:
        page.goto(address)
        use_page(page.frame_locator("iframe"))
        # The drag stayed in the browser, and Streamlit's own control makes a new page.
        expect(page.get_by_text(sentence_at(0.5))).to_be_visible()
        page.get_by_label("Threshold in use").fill("0.25")
        page.get_by_label("Threshold in use").press("Enter")
        expect(page.get_by_text(sentence_at(0.25))).to_be_visible()
        use_page(page.frame_locator("iframe"), 0.25)


def test_quarto(page, tmp_path, monkeypatch):
    save_recipe("Quarto", tmp_path / "report.qmd")
    monkeypatch.setenv("QUARTO_PYTHON", sys.executable)
    command = [program("quarto"), "render", "report.qmd", "--no-execute-daemon"]
    subprocess.run(command, cwd=tmp_path, check=True)
    (tmp_path / "matrix.html").unlink()
    page.goto((tmp_path / "report.html").as_uri())
    use_page(page.frame_locator("iframe"))
    recall = recall_score(IS_FRAUD, FRAUD.score >= 0.5)
    expect(page.get_by_role("table").nth(1)).to_contain_text(f"{recall:.3f} (")
    assert page.locator("figure img").evaluate("(image) => image.naturalWidth") > 300
    assert page.outside == []


def test_mlflow(page, tmp_path, monkeypatch):
    save_recipe("MLflow", tmp_path / "train.py")
    store = f"sqlite:///{tmp_path / 'mlflow.db'}"
    monkeypatch.setenv("MLFLOW_TRACKING_URI", store)
    subprocess.run([sys.executable, "train.py"], cwd=tmp_path, check=True)
    from mlflow import MlflowClient

    client = MlflowClient(store)
    (run,) = client.search_runs(["0"])
    metrics, flagged = run.data.metrics, FRAUD.score >= 0.5
    assert metrics["accuracy"] == pytest.approx(accuracy_score(IS_FRAUD, flagged))
    assert metrics["fraud_recall"] == pytest.approx(recall_score(IS_FRAUD, flagged))
    saved = {each.path for each in client.list_artifacts(run.info.run_id)}
    assert saved == {"confusion_matrix.html", "report.md", "precision_recall.png"}
    options = ["--backend-store-uri", store, "--host=127.0.0.1", "--port={port}", "--workers=1"]
    monkeypatch.setenv("MLFLOW_SERVER_ENABLE_JOB_EXECUTION", "false")
    with serve(tmp_path, "mlflow", "server", *options) as address:
        artifacts = f"#/experiments/0/runs/{run.info.run_id}/artifacts"
        page.goto(f"{address}/{artifacts}/confusion_matrix.html")
        use_page(page.frame_locator("iframe"))
