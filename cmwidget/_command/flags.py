"""The command's flags, and the model's messages in their words."""

import argparse
import re
from typing import Any, NoReturn

from .._export.kinds import KINDS

PRINTED = ("text", "markdown", "latex", "json", "csv")
_EXAMPLES = """examples:
  cmwidget predictions.csv --true label --score p --pos-label fraud --threshold 0.3
  cmwidget predictions.csv --true label --pred predicted --by region -o report.html
  cmwidget predictions.csv --true label --score p --require "recall>=0.9"
  cmwidget table.csv --counts -o matrix.pdf

exit status: 0 done, 1 a requirement is not met, 2 the run failed"""


_SECOND_MODEL = "For a second model, pass its column as --compare-to."
_INSTEAD = {"score": _SECOND_MODEL, "pred": _SECOND_MODEL, "kind": "Run once for each figure."}


class Refusal(ValueError):
    """A message that is in the command's words already."""


class _Once(argparse.Action):
    """A second value would otherwise replace the first without a word."""

    def __call__(self, parser: Any, given: Any, value: Any, flag: str | None = None) -> None:
        if self.dest in parser.seen:
            raise Refusal(f"{flag} is given twice. {_INSTEAD.get(self.dest, 'Pass it once.')}")
        parser.seen.add(self.dest)
        setattr(given, self.dest, value)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.seen: set[str] = set()
        self.register("action", None, _Once)

    def error(self, message: str) -> NoReturn:
        if message.startswith("unrecognized") and "--" not in message:
            message += ". Join several values by commas, and quote a name that has a space"
        raise Refusal(f"{message[0].upper()}{message[1:]}. See cmwidget --help.")


def parser() -> argparse.ArgumentParser:
    flags = _Parser(
        prog="cmwidget",
        usage="cmwidget FILE --true COLUMN (--pred COLUMN | --score COLUMNS) [options]\n"
        "       cmwidget FILE --counts [options]",
        description="Print a classifier's confusion matrix and metrics, or save them.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    flags.add_argument(
        "file",
        nargs="?",
        metavar="FILE",
        help="CSV or TSV, also compressed, or Parquet; standard input if it is - or left out",
    )
    flags.add_argument("--version", action="store_true", help="print the version and exit")
    _add_columns(flags.add_argument_group("what is in the file"))
    _add_model(flags.add_argument_group("how it is counted"))
    _add_results(flags.add_argument_group("what comes out"))
    _add_dialect(flags.add_argument_group("how the file was saved"))
    return flags


def _add_columns(group: argparse._ArgumentGroup) -> None:
    add = group.add_argument
    add(
        "--true",
        metavar="COLUMN",
        help="the actual classes; for multilabel, several columns of 0 and 1",
    )
    add("--pred", metavar="COLUMN", help="the predicted classes")
    add("--score", metavar="COLUMNS", help="one score, or one for each class: a,b,c or 'p_*'")
    add("--compare-to", metavar="COLUMNS", help="the scores or predictions of an earlier model")
    add("--weight", metavar="COLUMN", help="a weight for each row")
    add("--cluster", metavar="COLUMN", help="such as a patient, whose rows are not independent")
    add("--counts", action="store_true", help="the file is a table of counts")
    add("--row-axis", choices=("actual", "predicted"), help="what the rows of the counts are")


def _add_model(group: argparse._ArgumentGroup) -> None:
    add = group.add_argument
    add("--pos-label", metavar="CLASS", help="the positive class")
    add("--threshold", metavar="T", help="0.3, a review band 0.2,0.8, or by class cat=0.6,dog=0.8")
    add("--labels", metavar="CLASSES", help="the classes in order; other predictions abstain")
    add("--score-labels", metavar="CLASSES", help="the class of each score column")
    add("--ignore-label", metavar="CLASS", help="a truth that marks rows to leave out")
    add("--from-logits", action="store_true", help="turn the scores into probabilities")
    add(
        "--weight-kind",
        choices=("repeats", "sampling"),
        help="what whole weights mean to intervals",
    )
    add("--prevalence", metavar="SHARE", help="reweight to this share of positives, or a=0.9,b=0.1")
    add("--costs", metavar="PRICES", help="numbers or columns, as in fp=5,fn=amount")
    add("--by", metavar="COLUMN", help="also count each value of this column apart")
    add("--every", metavar="PERIOD", help="with --by on dates: D, W, M, Q or Y")
    add("--time-zone", metavar="ZONE", help="whose days those are, such as Europe/Paris")


def _add_results(group: argparse._ArgumentGroup) -> None:
    add = group.add_argument
    add(
        "-o",
        "--output",
        action="append",
        default=[],
        metavar="PATH",
        help="also write .html .png .svg .pdf .csv .json .md .tex or .txt; may be repeated",
    )
    add(
        "--require",
        action="append",
        default=[],
        metavar="LIMIT",
        help='such as "recall>=0.9", "f1[cat]>0.8" or "recall[*]>=0.5"; may be repeated',
    )
    add("--each-slice", action="store_true", help="every slice of --by must meet them too")
    add("--format", choices=PRINTED, default="text", help="of what is printed")
    add("--metrics", metavar="NAMES", help="those to report, as in recall,f2,mcc")
    add("--intervals", action="store_true", help="add confidence intervals")
    add("--confidence", type=float, metavar="LEVEL", help="of the intervals; 0.95 unless given")
    add("--digits", type=int, default=3, metavar="N", help="decimals in the report")
    add(
        "--kind",
        choices=KINDS,
        default="matrix",
        metavar="KIND",
        help=f"of figure: {', '.join(KINDS)}",
    )
    add("--normalize", choices=("true", "pred", "all"), help="shares in the matrix figure")
    add("--table", choices=("metrics", "matrix"), default="metrics", help="which one a CSV holds")
    add("--title", metavar="TEXT", help="of the report, the page or the figure")


def _add_dialect(group: argparse._ArgumentGroup) -> None:
    add = group.add_argument
    add("--sep", metavar="CHAR", help="between the columns, such as ';' or tab")
    add("--decimal", choices=(".", ","), default=".", metavar="CHAR", help="the decimal mark")
    add("--thousands", metavar="CHAR", help="the mark between thousands")
    add("--skip", type=int, default=0, metavar="N", help="lines above the header")
    add("--skip-last", type=int, default=0, metavar="N", help="lines below the table")
    add("--encoding", default="utf-8", help="such as cp1252 or utf-16")
    add(
        "--missing",
        action="append",
        default=[],
        metavar="TEXT",
        help="stands for no value, as NA may",
    )


_FLAGS = {"y_true": "--true", "y_pred": "--pred", "y_score": "--score", "sample_weight": "--weight"}
_SAME = "pos_label score_labels ignore_label weight_kind row_axis from_logits labels threshold"
_SAME += " every time_zone cluster prevalence"
_FLAGS |= {name: f"--{name.replace('_', '-')}" for name in _SAME.split()}
# Advice that is Python code, and what takes its place.
_PHRASES = {
    r", or use with_pos_label\(\)": "",
    "from_logits=True": "--from-logits",
    "(?<=a missing value, )pass None": "pass it as --missing",
    "read the file with thousands=": "pass --thousands ",
    "Build it from y_score": "Pass --score",
    "Pass label(?= for)": "Pass --pos-label",
    r" For a pipeline’s records, .*": "",
    r"(?<= such as )(.*)\. Convert it first.*": r"\1. Remove it, or any line above the header.",
    r"An empty cell is 0, .*": "Write 0 in an empty cell.",
    r"it to from_frame\(.*?, (y_true=.*), (y_pred=.*), (.*)\)": r"\1 \2 \3 in place of --counts",
    r"If the file has a title above its header, .*": "For a title above it, pass --skip 1.",
    r"[;,]? merge_classes\(.*\) joins them": ". Spell them alike to join them",
    r"(?<=Pass a column for each class), or make.*": ", or leave one out with --ignore-label.",
    r"Recode y_pred, as with .*\), and mind": "Recode y_pred, and mind",
    r"(?<=If that stands for no score), pass NaN there,": ", pass it as --missing,",
    r", such as clf\.classes_\.": f". {_SECOND_MODEL}",
    r" Read a file of numbers alone with header=None\.": "",
    r"use at\(\(low, high\)\)": "pass --threshold LOW,HIGH",
    r"^labels (\[.*\]\.) labels orders.*": r"--labels \1",
    "or pass bins for numbers": "or pass --every for dates",
    r"Convert it with pandas\.to_datetime": "Save the dates in that form",
    r", or pass predict_proba's output as y_score": "",
    r"\b(score_labels|labels)=\[(.*?)\]": r'\1="\2"',
}
# What is in quotes is the user's own text. A plain word is an argument only in some places.
_ARGUMENT = re.compile(
    r"(?<!\w)'[^']*'|\b(?P<name>y_true|y_pred|y_score|\w+_(?:labels?|weight|kind|axis|logits|zone)"
    r"|(?:labels|threshold|every|cluster)(?==)"
    r"|(?:(?<=[Pp]ass )|(?<= in )|(?<= to ))labels)\b(?P<sign>=?)"
)


def in_flags(message: str) -> str:
    """A message of the model's, with each argument named as its flag."""
    for phrase, own in _PHRASES.items():
        message = re.sub(phrase, own, message)

    def flag(found: re.Match[str]) -> str:
        return (
            _FLAGS[found["name"]] + " " * len(found["sign"])
            if found["name"] in _FLAGS
            else found[0]
        )

    return _ARGUMENT.sub(flag, message)
