"""What `-o` writes for each suffix. Files appear whole, and only once all have been made."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._core.messages import quoted
from .._export.html_table import on_paper, table
from .._export.kinds import curves_figure
from .._export.markup import WRITERS
from .._export.paper import PLAIN, new_figure, picture
from .flags import Refusal
from .records import as_csv, as_json
from .results import Results

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_PANELS, _ACROSS = 12, 3
# Text stays text, in fonts that journals accept, and the same run gives the same file.
_STYLE: Any = {"svg.fonttype": "none", "pdf.fonttype": 42, "svg.hashsalt": "cmwidget"}
_UNDATED = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


def as_text(results: Results, form: str) -> str:
    if form in WRITERS:
        return WRITERS[form](results.document if form == "latex" else results.checked) + "\n"
    return as_json(results) if form == "json" else as_csv(results)


def _page(results: Results) -> str:
    from .._widget.page import page_of, view_of

    below = on_paper(list(map(table, results.appendices))) if results.appendices else ""
    title = results.given.title or "Confusion matrix"
    return page_of(view_of(results.model._run), 0, title, None, below=below)


def _figure(results: Results) -> "Figure":
    filled = [part for _, part in results.parts if part._evaluation.counts.n[0]]
    given, models = results.given, filled or [results.model]
    if results.rival and results.parts:
        raise Refusal("A figure shows the slices of --by or the models of --compare-to, not both.")
    models += [results.rival] if results.rival else []
    if given.kind != "matrix":
        runs = [model._run for model in models]
        return curves_figure(runs, None, given.kind, confidence=results.style.confidence)
    if len(models) == 1 and not results.parts:
        return results.model.to_figure(normalize=given.normalize)
    if len(models) > _MOST_PANELS:
        raise Refusal(
            f"A figure holds {_MOST_PANELS} matrices, and --by has {len(models):,} values."
        )
    across = min(len(models), _ACROSS)
    down, side = -(-len(models) // across), min(2.6 + 0.3 * len(results.model.labels), 9)
    figure = new_figure(across * side, down * side)
    for place, model in enumerate(models, 1):
        model.to_figure(figure.add_subplot(down, across, place), normalize=given.normalize)
    return figure


def _picture(form: str, results: Results) -> bytes:
    import matplotlib

    with matplotlib.rc_context(_STYLE):
        figure = _figure(results)
        if results.given.title:
            figure.suptitle(results.given.title, y=1, va="bottom", **PLAIN)
        return picture(figure, form, dpi=200, bbox_inches="tight", metadata=_UNDATED[form])


_TEXTS = {".txt": "text", ".md": "markdown", ".tex": "latex", ".json": "json", ".csv": "csv"}
_MAKERS: dict[str, Callable[[Results], str | bytes]] = {
    ".html": _page,
    **{f".{form}": partial(_picture, form) for form in _UNDATED},
    **{suffix: partial(as_text, form=form) for suffix, form in _TEXTS.items()},
}


def check_outputs(names: list[str], source: str | None) -> None:
    """Before the file is read, which may take long."""
    for path in map(Path, names):
        if path.suffix.lower() not in _MAKERS:
            raise Refusal(f"-o {quoted(str(path))} must end in one of {' '.join(_MAKERS)}.")
        if not path.resolve().parent.is_dir():
            raise Refusal(f"-o {quoted(str(path))} is in a folder that does not exist.")
        if path.exists() and not path.is_file():
            raise Refusal(f"-o {quoted(str(path))} is not a file.")
        if path.exists() and source and Path(source).exists() and path.samefile(source):
            raise Refusal(f"-o {quoted(str(path))} would replace the file that is read.")


def write_outputs(results: Results) -> None:
    made = {
        Path(name).resolve(): _MAKERS[Path(name).suffix.lower()](results)
        for name in results.given.output
    }
    drafts = {path: path.with_name(f".cmwidget-{os.getpid()}-{at}") for at, path in enumerate(made)}
    try:
        for path, content in made.items():
            try:
                drafts[path].write_bytes(content.encode() if isinstance(content, str) else content)
            except OSError as error:
                raise Refusal(f"Cannot write {quoted(str(path))}: {error.strerror}.") from None
        for path, draft in drafts.items():
            if path.exists():
                draft.chmod(path.stat().st_mode)
            draft.replace(path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
