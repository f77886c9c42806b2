import bz2
import gzip
import io
import json
import lzma
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

from cmwidget import ConfusionMatrix, samples
from cmwidget._command.flags import parser
from cmwidget._command.main import main

GUIDE = Path(__file__).parents[2] / "docs" / "command.md"
CLEAN = "label,p,site\nill,0.9,Zürich\nill,0.4,Bern\nwell,0.6,Zürich\nwell,0.1,Bern\nill,0.5,Bern\n"
SCORED = "--true label --score p --pos-label ill --by site"
COUNTS = ",cat,dog\ncat,1500,12\ndog,40,7\n"


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status < 2, self.err
        return json.loads(self.out, parse_constant=pytest.fail)

    def refused(self, *words):
        assert (self.status, self.out, self.err.count("\n")) == (2, "", 1)
        assert all(each in self.err for each in words), self.err


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def command(content, flags, name="in.csv"):
        if content is not None:
            Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return Ran(main([name, *shlex.split(flags)]), *capsys.readouterr())

    return command


def test_the_report_is_the_models_and_the_numbers_are_scikit_learns(run):
    rows = samples.fraud().head(2000)
    flags = (
        "--true label --score score --pos-label fraud --threshold 0.3 --weight amount --by channel"
    )
    cm = ConfusionMatrix.from_frame(
        rows, "label", y_score="score", pos_label="fraud", sample_weight="amount"
    )
    assert run(rows.to_csv(), flags) == (0, cm.at(0.3).report(by="channel") + "\n", "")
    found = run(None, f"{flags} --format json").json
    assert (found["labels"], found["pos_label"], found["threshold"]) == (
        ["fraud", "ok"],
        "fraud",
        0.3,
    )
    parts = {each["slice"]: each for each in found["slices"]}
    for own, part in [
        (rows, found),
        *((own, parts[name]) for name, own in rows.groupby("channel")),
    ]:
        truth, weights = own.label == "fraud", {"sample_weight": own.amount}
        counts = sk.confusion_matrix(~truth, own.score < 0.3, **weights)
        np.testing.assert_allclose(part["matrix"], counts)
        auc = sk.roc_auc_score(truth, own.score, **weights)
        assert part["metrics"]["fraud"]["roc_auc"] == pytest.approx(auc)


def test_a_score_copied_from_the_file_passes_as_a_threshold(run):
    scores = np.random.default_rng(0).random(40).tolist()
    run("y,p\n" + "".join(f"{place % 2},{score!r}\n" for place, score in enumerate(scores)), "")
    for score in scores:
        found = run(None, f"--true y --score p --threshold {score!r} --format json").json
        assert found["metrics"]["1"]["flagged"] == sum(each >= score for each in scores)


def zipped(data):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("in.csv", data)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("\ufeff" + CLEAN, "in.csv"),
        (CLEAN.replace("\n", "\r\n"), "in.csv"),
        (CLEAN.replace("\n", "\r"), "in.csv"),
        ("\n" + CLEAN.replace("Bern\n", "Bern\n\n,,\n  \n"), "in.csv"),
        (CLEAN.replace(",", " , "), "in.csv"),
        (CLEAN.replace("ill", '"ill"').replace("\n", ",\n").rstrip(), "in.csv"),
        (CLEAN.replace(",", "\t"), "in.tsv"),
        (gzip.compress(CLEAN.replace(",", "\t").encode(), mtime=0), "in.tsv.gz"),
        (bz2.compress(CLEAN.encode()), "in.csv.bz2"),
        (lzma.compress(CLEAN.encode()), "in.csv.xz"),
        (zipped(CLEAN), "in.zip"),
        (pd.read_csv(io.StringIO(CLEAN)).to_parquet(), "in[1].parquet"),
    ],
    ids=range(12),
)
def test_files_that_need_no_flag(run, content, name):
    clean = run(CLEAN, SCORED, "clean.csv")
    assert "5 rows" in clean.out
    assert run(content, SCORED, name) == clean


@pytest.mark.parametrize(
    ("content", "flags"),
    [
        (CLEAN.replace(",", ";"), ['--sep ";"']),
        (CLEAN.replace(",", "\t"), ["--sep tab"]),
        (CLEAN.replace(",", ";").replace(".", ","), ['--sep ";"', '--decimal ","']),
        ("Results\n" + CLEAN, ["--skip 1"]),
        ("Results,,\n,,\n" + CLEAN, ["--skip 2"]),
        ("\nResults, May\n\n" + CLEAN.replace(",", ";"), ['--sep ";" --skip 3']),
        (CLEAN + "Total,2.5,\n", ["--skip-last 1"]),
        (CLEAN + "Made on Monday,,\n", ["--skip-last 1"]),
        (CLEAN.encode("cp1252"), ["--encoding cp1252"]),
        (CLEAN.encode("utf-16"), ["--encoding utf-16"]),
    ],
    ids=range(10),
)
def test_the_flag_that_a_refusal_names_gives_the_clean_result(run, content, flags):
    for count, flag in enumerate(flags):
        run(content, " ".join([SCORED, *flags[:count]])).refused(flag)
    assert run(content, " ".join([SCORED, *flags])) == run(CLEAN, SCORED)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "empty"),
        ("label,p,site\n", "no rows"),
        (CLEAN.replace(".", ","), "has 4 columns"),
        (CLEAN + CLEAN, "repeats the header"),
        (CLEAN.replace("0.4,Bern", '0.4,"Bern'), "never closed"),
        (CLEAN.replace("0.4", "40%"), "On line 3, 'p' holds '40%'"),
        ("\n" + CLEAN.replace("\nwell,0.6", "\n,,\nwell,#NV"), "On line 6, 'p' holds '#NV'"),
        (CLEAN.replace("ill,0.4", "Ill,0.4"), "differ only in case"),
        (CLEAN.replace("0.4", "-"), "--missing '-'"),
        (CLEAN.replace("site", "p"), "several columns"),
        (CLEAN.replace("label", "Label"), "Did you mean 'Label'"),
        (zipped(CLEAN), "workbook"),
        (bytes(range(256)), "encoding"),
    ],
    ids=range(13),
)
def test_what_no_flag_can_read_is_one_line(run, content, words):
    run(content, SCORED).refused(words)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("rows", "labels", "matrix"),
    [
        ("None,None Mild,NA NA,NA", ["Mild", "NA", "None"], [[0, 1, 0], [0, 1, 0], [0, 0, 1]]),
        ("1,1.0 0,1.0 0,0.0", [0, 1], [[1, 1], [0, 1]]),
        ("TRUE,True FALSE,true", [False, True], [[0, 1], [0, 1]]),
        ("True,1 False,0", [0, 1], [[1, 0], [0, 1]]),
        ("007,007 7,007", ["007", "7"], [[1, 0], [1, 0]]),
        ("1.1,1.1 1.10,1.1", ["1.1", "1.10"], [[1, 0], [1, 0]]),
        ("1,1.0 0,oops 0,0.0", ["0", "1", "oops"], [[1, 0, 1], [0, 1, 0], [0, 0, 0]]),
        ("é,e\u0301 a,a", ["a", "é"], [[1, 0], [0, 1]]),
    ],
)
def test_classes_are_as_they_were_written(run, rows, labels, matrix):
    found = run("y,p\n" + rows.replace(" ", "\n"), "--true y --pred p --format json").json
    assert (found["labels"], found["matrix"]) == (labels, matrix)


def test_missing_values_are_counted_and_never_guessed(run):
    content, flags = "y,p\n0,0\nNA,1\n1,NA\n1,1\n0,\n", "--true y --pred p --format json"
    run(content, flags).refused("--missing 'NA'", "--labels")
    found = run(content, f"{flags} --missing NA").json
    assert (found["matrix"], found["abstained"]) == ([[1, 0], [0, 1]], [1, 1])
    assert found["summary"]["left_out"] == 1
    assert run(content, f"{flags} --labels 0,1,NA").json["labels"] == ["0", "1", "NA"]


def test_several_score_columns_and_thresholds_of_every_kind(run):
    rows = samples.animals().head(500)
    names = list(samples.ANIMALS)
    flags = f"--true label --score {','.join(names[::-1])} --format json"
    top = rows[names].idxmax(axis=1)
    found = run(rows.to_csv(index=False), flags).json
    assert found["matrix"] == sk.confusion_matrix(rows.label, top, labels=found["labels"]).tolist()
    found = run(None, f"{flags} --threshold cat=0.9").json
    assert sum(found["abstained"]) == ((top == "cat") & (rows.cat < 0.9)).sum() > 0
    assert found["thresholds"] == {"cat": 0.9}
    found = run(CLEAN, f"{SCORED} --threshold 0.3,0.55 --format json").json
    assert (found["threshold"], found["abstained"]) == ([0.3, 0.55], [2, 0])
    run(CLEAN, f"{SCORED} --threshold 0,5").refused("two readings")
    run(CLEAN, "--true label --score p").refused("Pass --pos-label")


def test_periods_clusters_prevalence_and_costs_reach_the_model(run):
    rows = samples.fraud().head(3000)
    flags = "--true label --score score --pos-label fraud --cluster customer --prevalence 10%"
    flags += " --costs fp=5,fn=amount --by time --every W --confidence 0.9"
    cm = ConfusionMatrix.from_frame(
        rows,
        "label",
        y_score="score",
        pos_label="fraud",
        cluster="customer",
        costs={"fp": 5, "fn": "amount"},
    ).with_prevalence(0.1)
    assert (
        run(rows.to_csv(), flags).out
        == cm.report(intervals=0.9, by=cm.by("time", every="W")) + "\n"
    )


def test_two_models(run):
    rows = samples.fraud().head(3000)
    flags = "--true label --score new_score --pos-label fraud --compare-to score --intervals"
    assert (
        "Comparison" in run(rows.to_csv(), f"{flags} --kind roc -o a.svg -o a.json -o a.html").out
    )
    stored, aucs = json.loads(Path("a.json").read_text("utf-8")), []
    for name, own in (("score", stored["compared_to"]), ("new_score", stored)):
        aucs.append(sk.roc_auc_score(rows.label == "fraud", rows[name]))
        assert own["metrics"]["fraud"]["roc_auc"] == pytest.approx(aucs[-1])
        assert f">{name} (AUC {aucs[-1]:.3f}, 95% CI" in Path("a.svg").read_text("utf-8")
    changes = {
        (each["class"], each["metric"]): each for each in stored["compared_to"]["differences"]
    }
    assert changes["fraud", "roc_auc"]["difference"] == pytest.approx(aucs[1] - aucs[0])
    found = run("y,a,b\n0,0,1\n1,1,2\n", "--true y --pred a --compare-to b --format json").json
    assert (found["summary"]["accuracy"], found["compared_to"]["summary"]["accuracy"]) == (1, 0)


def test_what_could_pass_a_check_for_a_wrong_reason_is_noted(run):
    in_percent = CLEAN.replace("0.", "7")
    assert "no probabilities" in run(in_percent, f"{SCORED} --threshold 0.2").err
    assert "leave out 1 row" in run(CLEAN.replace("0.4", ""), f"{SCORED} --require auc>0.5").err


def test_flags_that_cannot_be_meant(run):
    run(CLEAN, "--true label --pred p").refused("pass --score")
    run(CLEAN, f"{SCORED} --score site").refused("given twice", "--compare-to")
    run(CLEAN, f"{SCORED} --kind roc").refused("-o figure.png")
    run(CLEAN, f"{SCORED} --missing NA", "in.parquet").refused("Parquet")
    run(CLEAN + "ill,0.5,Bern\n" * 20, "--counts").refused("--true")
    run(";a;b\na;1,5;2,5\nb;3,5;4,5\n", "--counts").refused('--sep ";".')


def test_multilabel_columns(run):
    content = "a,b,p_a,p_b\n1,0,0.9,0.7\n1,1,0.2,0.8\n0,0,0.1,0.1\n"
    found = run(content, "--true a,b --score 'p_*' --format json").json
    assert [found["metrics"][label]["recall"] for label in "ab"] == [0.5, 1]


@pytest.mark.parametrize(
    ("content", "flags", "labels"),
    [
        (COUNTS, "", ["cat", "dog"]),
        ("\ufeffactual" + COUNTS + "\n,,\n", "", ["cat", "dog"]),
        ("cat,dog\n1500,12\n40,7\n", "", ["cat", "dog"]),
        ("1500,12\n40,7\n", "--labels a,b", ["a", "b"]),
        (",0,1\n0,1500,12\n1,40,7\n", "", [0, 1]),
        (",Disease +,Disease -\nTest +,1500,40\nTest -,12,7\n", "", ["+", "-"]),
        (",None,NA\nNone,1500,12\nNA,40,7\n", "", ["None", "NA"]),
        (",cat,dog,Total\ncat,1500,12,1512\ndog,40,7,47\nTotal,1540,19,1559\n", "", ["cat", "dog"]),
        (",cat,dog\ncat,1500,40\ndog,12,7\n", "--row-axis predicted", ["cat", "dog"]),
        (
            COUNTS.replace(",", ";").replace("1500", "1.500"),
            "--sep ';' --decimal , --thousands .",
            ["cat", "dog"],
        ),
    ],
)
def test_count_tables(run, content, flags, labels):
    found = run(content, f"--counts {flags} --format json").json
    assert sorted(found["labels"]) == sorted(labels)
    matrix = pd.DataFrame(found["matrix"], found["labels"], found["labels"]).loc[labels, labels]
    assert matrix.to_numpy().tolist() == [[1500, 12], [40, 7]]


def test_count_tables_that_need_a_flag(run):
    run(COUNTS.replace("1500", '"1,500"'), "--counts").refused("--decimal", "--thousands")
    run(COUNTS.replace(",", ";"), "--counts").refused('--sep ";"')
    run("Table 1,,\n" + COUNTS, "--counts").refused("--skip 1")
    run("actual,predicted,n\na,a,5\na,b,2\n", "--counts").refused("--true 'actual'", "--weight 'n'")
    run(COUNTS, "--counts --threshold 0.5").refused("--threshold is for rows")


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        ("--require 'recall>=0.6' --require 'accuracy == 60%'", 0),
        ("--require 'recall>=0.6' --require 'fp<1'", 1),
        ("--require 'recall>=0.6667'", 1),
        ("--require 'sensitivity[well]>=0.6'", 1),
        ("--require 'recall[*]>=0.5' --require 'roc_auc>0.6'", 0),
        ("--require 'recall>=0.6' --each-slice", 1),
        ("--require 'precision<=1' --threshold 0.95", 1),
        ("--require 'recall_low>=0.2' --require 'accuracy_high>0.8'", 0),
        ("--require 'recall_low>=0.21'", 1),
        ("--require 'fnr<=10'", 2),
        ("--require 'roc_auc<=90'", 2),
        ("--require recall", 2),
        ("--require 'recal>0.5'", 2),
        ("--require 'recall[sick]>0.5'", 2),
        ("--require 'accuracy[ill]>0.5'", 2),
    ],
)
def test_requirements_set_the_status(run, flags, status):
    ran = run(CLEAN, f"{SCORED} {flags} -o out.json")
    assert ran.status == status
    assert ("not met" in ran.err) == ("NOT MET" in ran.out) == (status == 1)
    assert Path("out.json").exists() == (status < 2)


def test_no_guess_feeds_a_requirement(run):
    run(COUNTS, "--counts --require 'recall>0.9'").refused("--pos-label")
    assert run(COUNTS, "--counts --require 'recall>0.9' --pos-label cat").status == 0


def test_every_kind_of_output(run):
    starts = {
        "html": b"<!doctype",
        "png": b"\x89PNG",
        "svg": b"<?xml",
        "pdf": b"%PDF",
        "json": b"{",
    }
    starts |= {"csv": b"slice,class,", "md": b"5 rows", "tex": b"\\begin{table}", "txt": b"5 rows"}
    assert (
        run(CLEAN, f"{SCORED} --intervals " + " ".join(f"-o out.{each}" for each in starts)).status
        == 0
    )
    assert all(
        Path(f"out.{suffix}").read_bytes().startswith(start) for suffix, start in starts.items()
    )
    assert all("Zürich" in Path(f"out.{suffix}").read_text("utf-8") for suffix in ("html", "svg"))
    table = pd.read_csv("out.csv", index_col=["slice", "class"])
    stored = json.loads(Path("out.json").read_text("utf-8"))
    assert (
        table.loc["(all)", "ill"].recall
        == stored["metrics"]["ill"]["recall"]
        == pytest.approx(2 / 3)
    )
    assert table.loc["Bern", "(overall)"].accuracy == pytest.approx(2 / 3)
    ends = table.loc[("(all)", "ill"), ["recall_low", "recall_high"]].tolist()
    assert ends == pytest.approx(stored["intervals"]["metrics"]["ill"]["recall"])
    assert run(CLEAN, f"{SCORED} --kind roc -o roc.svg").status == 0
    assert "site: Bern (AUC 1.000)" in Path("roc.svg").read_text("utf-8")


def test_the_saved_matrix_reads_back(run):
    first = run(
        "y,p\n=a,=a\n=a,b\nb,\nb,b\n", "--true y --pred p --format json --table matrix -o m.csv"
    )
    assert "\n'=a," in Path("m.csv").read_text("utf-8")
    again = run(None, "--counts --format json", "m.csv")
    assert all(again.json[key] == first.json[key] for key in ("labels", "matrix", "abstained"))


def test_a_failed_run_leaves_the_folder_as_it_was(run, monkeypatch):
    Path("old.json").write_text("old")
    run(COUNTS, "--counts -o old.json -o new.png --kind roc").refused("no scores")
    run(COUNTS, "--counts -o in.csv").refused("would replace")
    run(COUNTS, "--counts -o out.docx").refused(".html")
    run(COUNTS, "--counts -o nowhere/out.csv").refused("folder")

    def fill_the_disk(path, data):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    run(None, "--counts -o old.json").refused("No space left")
    assert {path.name: path.read_text() for path in Path().iterdir()} == {
        "in.csv": COUNTS,
        "old.json": "old",
    }


def test_as_a_process_on_standard_input():
    command = [sys.executable, "-m", "cmwidget", *SCORED.split(), "--require", "recall>0.9"]
    ran = subprocess.run(command, input=CLEAN.encode(), capture_output=True)
    assert ran.returncode == 1
    assert "≥ 0.5" in ran.stdout.decode()
    assert ran.stderr.decode().strip() == "cmwidget: not met: recall>0.9 of ill: it is 0.667"


def test_the_guide_runs_and_names_every_flag_and_key(run):
    guide = GUIDE.read_text("utf-8")
    samples.fraud().to_csv("predictions.csv", index=False)
    samples.animals().to_csv("animals.csv", index=False)
    Path("table.csv").write_text(COUNTS)
    commands = [line.split(" ", 2) for line in guide.splitlines() if line.startswith("cmwidget ")]
    assert len(commands) > 5
    for _, name, flags in commands:
        ran = run(None, flags, name)
        assert ran.status == ("recall>=0.9" in flags), ran.err
    flags = [each for action in parser()._actions for each in action.option_strings[-1:]]
    assert [flag for flag in flags if flag not in guide] == []
    assert [
        key for key in run(CLEAN, f"{SCORED} --format json").json if f"`{key}`" not in guide
    ] == []
