import re
import shutil
import subprocess
from html.parser import HTMLParser

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk

from cmwidget import OVERALL, ConfusionMatrix, ConfusionMatrixWidget, samples

AWKWARD = ["a|b", "*x* _y_", "<b>&amp;", "50% $5 #1", r"\input{x}", "[1]~^", "a--b", "`c`", "- d"]
ROWS = {"macro avg": "Macro average", "weighted avg": "Weighted average"}
ROWS |= {"micro avg": "Micro average", "samples avg": "Per-row average"}
SKLEARNS = ["precision", "recall", "f1", "support"]


def tables(text):
    """Each as {row: [cells]}."""
    blocks = [
        [re.split(r" {2,}", line) for line in block.split("\n")] for block in text.split("\n\n")
    ]
    return {rows[0][0]: {name: rest for name, *rest in rows} for rows in blocks[1:]}


def assert_equals_sklearn(own, theirs):
    rows = [line.strip().rsplit(maxsplit=4) for line in theirs.splitlines()[1:] if line]
    for name, *cells in rows:
        if name != "accuracy":
            found = [cell.replace(",", "") for cell in own[ROWS.get(name, name)]]
            # Where scikit-learn warns and prints 0, the report has a dash.
            assert [float(cell.replace("–", "0")) for cell in found] == list(map(float, cells))


@pytest.mark.filterwarnings("ignore")
@given(
    st.lists(
        st.tuples(st.sampled_from("abcd"), st.sampled_from("abcd"), st.integers(1, 9)), min_size=1
    ),
    st.booleans(),
)
def test_the_numbers_are_those_of_classification_report(rows, is_weighted):
    truth, predicted, weights = zip(*rows, strict=True)
    weights = weights if is_weighted else None
    cm = ConfusionMatrix(truth, predicted, sample_weight=weights)
    found = tables(cm.report(metrics=[*SKLEARNS, "accuracy"], digits=9))
    theirs = sk.classification_report(truth, predicted, sample_weight=weights, digits=9)
    assert_equals_sklearn(found["Class"], theirs)
    accuracy = sk.accuracy_score(truth, predicted, sample_weight=weights)
    assert found["Overall"]["Accuracy"] == [f"{accuracy:.9f}"]
    counts = sk.confusion_matrix(truth, predicted, sample_weight=weights)
    _, *printed = found["Actual \\ Predicted"].values()
    assert np.array(printed, int).tolist() == counts.tolist()


def test_abstaining_adds_the_micro_average_and_multilabel_the_average_by_row():
    cm = ConfusionMatrix(list("aabbc"), ["a", None, "b", "a", "c"])
    theirs = sk.classification_report(list("aabbc"), list("a?bac"), labels=list("abc"), digits=3)
    assert_equals_sklearn(tables(cm.report(metrics=SKLEARNS))["Class"], theirs)
    truth, predicted = np.random.default_rng(0).random((2, 300, 4)) < 0.4
    theirs = sk.classification_report(truth, predicted, digits=3, zero_division=0)
    own = tables(ConfusionMatrix(truth, predicted).report(metrics=SKLEARNS))["Label"]
    assert_equals_sklearn(own, theirs)


def test_every_class_is_listed_however_many_there_are():
    truth = np.arange(500) % 50
    found = tables(ConfusionMatrix(truth, np.where(np.arange(500) < 10, 49, truth)).report())
    assert [str(label) for label in range(50)] == list(found["Class"])[1:51]
    assert found["Actual"]["0"] == ["49", "1", "10.0%"]


def test_intervals_slices_and_what_the_numbers_are_of():
    rows = samples.fraud().head(3000)
    cm = ConfusionMatrix.from_frame(rows, "label", y_score="score", pos_label="fraud").at(0.3)
    text = cm.report(intervals=0.9, by="channel")
    found, bounds = tables(text), cm.intervals(0.9)
    assert "≥ 0.3" in text
    assert "90% confidence" in text
    assert found["Class"]["fraud"][1].endswith(
        "({:.3f}–{:.3f})".format(*bounds.loc["fraud", "recall"])
    )
    assert found["Overall"]["MCC"][0].endswith(
        "({:.3f}–{:.3f})".format(*bounds.loc[OVERALL, "mcc"])
    )
    auc = sk.roc_auc_score(rows.label == "fraud", rows.score)
    assert found["Overall"]["ROC AUC"][0].startswith(f"{auc:.3f} (")
    for channel, own in rows.groupby("channel", observed=True):
        recall = sk.recall_score(own.label == "fraud", own.score >= 0.3)
        assert found["channel"][channel][0] == f"{len(own):,}"
        assert found["channel"][channel][2].startswith(f"{recall:.3f} (")
    with pytest.raises(ValueError, match="another model or threshold"):
        cm.at(0.4).report(by=cm.by("channel"))
    assert "Only channel: web" in cm.by("channel")["web"].report("markdown")
    assert r"Reweighted to 20\% fraud" in cm.with_prevalence(0.2).report("latex")


def test_the_change_from_another_model_and_the_auc_of_slices():
    rows = samples.fraud().head(3000)
    truth, scores = rows.label == "fraud", {"Old": "score", "New": "new_score"}
    w = ConfusionMatrixWidget.from_frame(
        rows, "label", y_score=scores, pos_label="fraud", cluster="customer", model_name="New"
    )
    text = w.report(compare_to="Old", intervals=True, by="channel", metrics=["sensitivity", "auc"])
    assert f"allowing for {rows.customer.nunique():,} clusters" in text
    found = tables(text)
    w.compare_to = "Old"
    tests = w.comparison.intervals()
    for title, name, measure in [
        ("Sensitivity (fraud)", "recall", lambda own: sk.recall_score(truth, own >= 0.5)),
        ("ROC AUC", "roc_auc", lambda own: sk.roc_auc_score(truth, own)),
    ]:
        old, new = (measure(rows[column]) for column in scores.values())
        before, after, change, _ = found["Comparison"][title]
        assert (before, after) == (f"{old:.3f}", f"{new:.3f}")
        assert change.startswith(f"{new - old:+.3f} ({tests.low['fraud', name]:.3f}")
    web = rows.channel == "web"
    assert found["channel"]["web"][2].startswith(
        f"{sk.roc_auc_score(truth[web], rows.new_score[web]):.3f} ("
    )
    assert tables(w.report())["Comparison"]["Comparison"] == ["Old", "New", "Difference"]
    w.close()


def test_an_auc_says_which_rows_it_leaves_out():
    cm = ConfusionMatrix([0, 1, 1, 1], y_score=[0.2, 0.7, np.nan, 0.4])
    assert "leave out 1 row with no score" in cm.report()
    assert "without 1 unscored" in cm.to_figure(kind="roc").axes[0].lines[0].get_label()


class Cells(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data)


def test_labels_stay_text_in_markdown():
    mistune = pytest.importorskip("mistune")
    cm = ConfusionMatrix(AWKWARD, AWKWARD, pos_label="<b>&amp;")
    found = Cells(mistune.html(cm.report("markdown", intervals=True)))
    assert found.tags == {"p", "table", "thead", "tbody", "tr", "th", "td"}
    assert all(found.texts.count(label) == 3 for label in AWKWARD)


def test_labels_stay_text_in_a_terminal():
    text = ConfusionMatrix(["\x1b[2Ja", "b\nc", "猫"], ["\x1b[2Ja", "b\nc", "猫"]).report()
    assert "\x1b" not in text
    assert {"\\x1b[2Ja", "b c", "猫"} < set(tables(text)["Class"])
    # That character is two columns wide.
    lines = {line[0]: line for line in text.split("\n\n")[2].splitlines()}
    assert len(lines["猫"]) == len(lines["b"]) - 1


def test_labels_are_escaped_in_latex():
    text = ConfusionMatrix(AWKWARD, AWKWARD).report("latex")
    for escaped in (r"50\% \$5 \#1", r"\textbackslash{}input\{x\}", r"{[}1{]}", "a-{}-b"):
        assert escaped in text


@pytest.mark.heavy
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex and pdftotext")
def test_latex_compiles_and_prints_the_labels(tmp_path):
    scored = ConfusionMatrix([0, 1, 1], y_score=[0.2, 0.7, 0.4], costs={"fn": 2}).at((0.3, 0.6))
    models = [ConfusionMatrix(AWKWARD, AWKWARD), scored, scored.with_prevalence(0.1)]
    wide = ConfusionMatrix.from_frame(samples.fraud(), "label", y_score="score", pos_label="fraud")
    body = "\\clearpage".join(cm.report("latex", intervals=True) for cm in models)
    body += wide.report("latex", intervals=True, by="channel", compare_to=wide.at(0.2))
    head = r"\documentclass{article}\usepackage{booktabs}"
    (tmp_path / "a.tex").write_text(rf"{head}\begin{{document}}{body}\end{{document}}", "utf-8")
    subprocess.run(["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, check=True)
    assert not re.search("Overfull|Float too large", (tmp_path / "a.log").read_text("latin-1"))
    printed = subprocess.check_output(["pdftotext", "a.pdf", "-"], cwd=tmp_path, text=True)
    assert all(label in printed for label in ("a|b", "<b>&amp;", "50% $5 #1", r"\input{x}", "a--b"))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"format": "markdwn"}, "Did you mean 'markdown'"),
        ({"digits": -1}, "digits"),
        ({"intervals": 95}, "confidence"),
        ({"metrics": ["recal"]}, "Did you mean"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(ValueError, match=words):
        ConfusionMatrix([0, 1], [0, 1]).report(**options)
