"""One run of the command, and its exit status."""

import os
import sys
import warnings
from argparse import Namespace
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from .._core.messages import InputNotice, quoted, warn
from .._export.markup import as_plain, visible
from .._export.report_choices import Style
from .flags import Refusal, in_flags, parser
from .opening import open_models
from .outputs import as_text, check_outputs, write_outputs
from .predictions import is_parquet
from .requirements import Requirement
from .results import Results

DONE, NOT_MET, FAILED, INTERRUPTED = 0, 1, 2, 130
# Flags that mean nothing without another.
_NEEDS = {"every": "by", "time_zone": "every", "each_slice": "by", "weight_kind": "weight"}
_OF_TEXT = {"sep", "decimal", "thousands", "skip", "skip_last", "encoding", "missing"}


def main(arguments: list[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        # A pipe on Windows would have an encoding that lacks most classes' names.
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("once", InputNotice)
            warnings.showwarning = lambda message, *_: _say(f"note: {in_flags(str(message))}")
            return _run(parser().parse_args(arguments))
    except KeyboardInterrupt:
        return INTERRUPTED
    # Status 1, which a traceback would have, must mean that a requirement is not met.
    except Exception as error:
        _say(f"error: {_explained(error)}")
        return FAILED


def _run(given: Namespace) -> int:
    if given.version:
        _print(f"cmwidget {version('cmwidget')}\n")
        return DONE
    _check(given)
    style = Style.read(
        given.digits, given.intervals if given.confidence is None else given.confidence
    )
    requirements = list(map(Requirement.read, given.require))
    results = Results(given, style, requirements, *open_models(given))
    warn(results.doubts)
    # In a terminal the notices have been printed already.
    printed = as_plain(replace(results.checked, notes=[])) + "\n"
    printed = printed if given.format == "text" else as_text(results, given.format)
    write_outputs(results)
    _print(printed)
    unmet = [each for each in results.outcomes if not each.is_met]
    for each in unmet:
        value = each.shown if each.value == each.value else "undefined"
        _say(f"not met: {each.subject}: it is {value}")
    return NOT_MET if unmet else DONE


def _check(given: Namespace) -> None:
    if given.file is None and sys.stdin.isatty():
        raise Refusal(
            "Name a file, as in: cmwidget predictions.csv --true label --score p. See --help."
        )
    for flag, other in _NEEDS.items():
        if getattr(given, flag) and not getattr(given, other):
            raise Refusal(f"--{flag.replace('_', '-')} needs --{other}.")
    _check_none_is_idle(given)
    if min(given.skip, given.skip_last) < 0:
        raise Refusal("--skip and --skip-last are numbers of lines, from 0.")
    if given.thousands == given.decimal:
        raise Refusal(f'With --thousands "{given.decimal}", pass the other mark as --decimal.')
    if given.file not in (None, "-") and not Path(given.file).exists():
        raise Refusal(f"There is no file {quoted(given.file)}.")
    check_outputs(given.output, given.file)


def _check_none_is_idle(given: Namespace) -> None:
    """A flag that would change nothing is a sign that the user expects something else."""
    flags = parser()
    changed = {name for name, value in vars(given).items() if value != flags.get_default(name)}
    forms = {given.format, *(Path(name).suffix.lower()[1:] for name in given.output)}
    uses = [
        ({"kind", "normalize"}, forms & {"png", "svg", "pdf"}, "a figure, as in -o figure.png"),
        ({"normalize"}, given.kind == "matrix", "the matrix"),
        ({"table"}, "csv" in forms, "a CSV, as in -o table.csv"),
        (_OF_TEXT, not is_parquet(given.file), "text, and the file is Parquet"),
    ]
    for names, has_use, what in uses:
        if not has_use and changed & names:
            raise Refusal(f"--{min(changed & names).replace('_', '-')} is for {what}.")


def _print(text: str) -> None:
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would flush again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _say(message: str) -> None:
    print(f"cmwidget: {visible(message)}", file=sys.stderr)


def _explained(error: Exception) -> str:
    if isinstance(error, Refusal):
        return str(error)
    if isinstance(error, ValueError | TypeError | ImportError):
        return in_flags(str(error))
    return f"{type(error).__name__}: {error}"
