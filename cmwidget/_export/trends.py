"""A metric along steps, periods, folds or models, as a figure."""

from collections.abc import Mapping, Sequence
from textwrap import wrap
from typing import TYPE_CHECKING, Any

import numpy as np

from .._core.chunks import Array
from .chart import COLOURS, DASHES, GUIDE, plain_frame
from .paper import PLAIN, new_figure
from .report import shortened

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_TICKS, _MOST_DOTS, _LONGEST_NAME = 12, 60, 70


def _axes(ax: "Axes | None", width: float, height: float) -> "Axes":
    if ax is None:
        plain_frame(ax := new_figure(width, height).add_subplot())
    return ax


def _titled(ax: "Axes", caption: str, x_title: str, y_title: str) -> Any:
    ax.set_title("\n".join(wrap(caption, 56)), size=8, loc="left", **PLAIN)
    ax.set_xlabel(x_title, **PLAIN)
    ax.set_ylabel(y_title, **PLAIN)
    return ax.figure.figure


def _legend(ax: "Axes", keys: Mapping[str, Any], **place: Any) -> None:
    # Named afterwards, since Matplotlib leaves out a label that starts with an underscore.
    legend = ax.legend(list(keys.values()), ["."] * len(keys), fontsize=8, frameon=False, **place)
    for text, name in zip(legend.get_texts(), keys, strict=True):
        text.set(text=shortened(name, 60), **PLAIN)


def steps_figure(
    ax: "Axes | None", lines: Mapping[Any, tuple[Array, Array]], title: str, caption: str
) -> Any:
    """A line for each run, by name."""
    from matplotlib.ticker import MaxNLocator

    ax, keys = _axes(ax, 5.2, 3.4), {}
    for place, (name, (steps, values)) in enumerate(lines.items()):
        style: dict[str, Any] = {"marker": "." if len(steps) <= _MOST_DOTS else None}
        style |= {"color": COLOURS[place % len(COLOURS)], "linestyle": DASHES[place % len(DASHES)]}
        (keys[name],) = ax.plot(steps, values, linewidth=1.5, **style)
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    if None not in keys:
        _legend(ax, keys)
    return _titled(ax, caption, "Step", title)


def periods_figure(
    ax: "Axes | None",
    starts: Array,
    found: Array,
    whole: float | None,
    length: str,
    title: str,
    caption: str,
) -> Any:
    """`found` has the values, and their low and high bounds. An empty period is a gap."""
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

    ax, (values, low, high) = _axes(ax, 6, 3.4), found
    marker = "." if len(starts) <= _MOST_DOTS or np.isnan(values).any() else None
    ax.plot(starts, values, color=COLOURS[0], linewidth=1.5, marker=marker)
    keys: dict[str, Any] = {}
    if (low < high).any():
        keys["95% interval"] = ax.fill_between(starts, low, high, color=COLOURS[0], alpha=0.18)
    if whole is not None:
        keys["All rows"] = ax.axhline(whole, color=GUIDE, linewidth=0.9, dashes=(4, 3))
    ax.xaxis.set_major_locator(locator := AutoDateLocator())
    ax.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    if keys:
        _legend(ax, keys)
    return _titled(ax, caption, f"Start of the {length}", title)


def folds_figure(
    ax: "Axes | None", names: Sequence[str], found: Array, column: str, title: str, caption: str
) -> Any:
    ax, (values, low, high), places = _axes(ax, 5.2, 3.4), found, np.arange(len(names))
    known = values[np.isfinite(values)]
    keys = {"95% interval": ax.vlines(places, low, high, color=COLOURS[0], linewidth=1.2)}
    ax.plot(places, values, "o", color=COLOURS[0], markersize=5)
    if len(known) > 1:
        mean, deviation = known.mean(), known.std(ddof=1)
        stripe: Any = ax.axhspan(mean - deviation, mean + deviation, color=GUIDE, alpha=0.18, lw=0)
        keys[f"Mean ± SD: {mean:,.3f} ± {deviation:,.3f}"] = stripe
        ax.axhline(mean, color=GUIDE, linewidth=0.9, dashes=(4, 3))
    every = -(-len(names) // _MOST_TICKS)
    ax.set_xticks(places[::every], [shortened(name, 16) for name in names[::every]], **PLAIN)
    if max(map(len, names)) > 3:
        ax.tick_params("x", labelrotation=45)
    _legend(ax, keys, loc="lower right", bbox_to_anchor=(1, -0.02))
    ax.margins(y=0.25)
    return _titled(ax, caption, column, title)


def _both_ends(name: str) -> str:
    """Long names of models tend to differ at their ends."""
    half = _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[-half:]}"


def ranks_figure(
    ax: "Axes | None",
    names: Sequence[str],
    found: Array,
    marked: tuple[str, Array],
    title: str,
    caption: str,
    has_zero: bool = False,
) -> Any:
    """A dot and an interval for each name, from the top down. `marked` names the filled ones."""
    names = [_both_ends(name) for name in names]
    width = 4.4 + 0.075 * max(map(len, names))
    ax, (values, low, high) = _axes(ax, width, 1.7 + 0.19 * len(names)), found
    places, (meaning, is_marked) = np.arange(len(names)), marked
    ax.hlines(places, low, high, color=np.where(is_marked, COLOURS[0], GUIDE), linewidth=1.2)
    hollow = {"color": GUIDE, "markerfacecolor": "white"}
    ax.plot(values[~is_marked], places[~is_marked], "o", markersize=5, **hollow)  # type: ignore[arg-type]
    ax.plot(values[is_marked], places[is_marked], "o", markersize=5, color=COLOURS[0])
    if has_zero:
        ax.axvline(0, color=GUIDE, linewidth=0.9, dashes=(4, 3))
    ax.set_yticks(places, names, **PLAIN)
    ax.set_ylim(len(names) - 0.4, -0.6)
    notes = [
        "Lines are 95% intervals." * bool((low < high).any()),
        f"Filled: {meaning}." * bool(meaning and is_marked.any()),
    ]
    return _titled(ax, " ".join([f"{caption}." * bool(caption), *notes]).strip(), title, "")
