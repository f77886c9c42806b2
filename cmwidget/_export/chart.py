"""Curves on one pair of axes, with a legend and a caption that stay true as more are added."""

from dataclasses import dataclass
from textwrap import wrap
from typing import TYPE_CHECKING, Any

import numpy as np

from .._core.chunks import Array
from .paper import PLAIN, new_figure
from .report import shortened
from .traces import Phrase, Trace

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

# They differ for colour-blind readers, and the dashes tell them apart in a grey print.
COLOURS = ["#215cba", "#d96c12", "#00876c", "#b0478e", "#56a9dc", "#7a5c12", "#d1ab00", "#1c2330"]
DASHES: list[Any] = ["-", (0, (5, 1.5)), (0, (1.2, 1.2)), (0, (5, 1.2, 1.2, 1.2)), (0, (3, 3))]
_GUIDE, _RULE = "#7b8596", "#e8eaee"
_MOST_INSIDE = 6


@dataclass
class _Curve:
    line: "Line2D"
    phrases: list[Phrase]
    # Which of a model's several lines this is, its summary figure, and what its mark stands for.
    series: str
    figure: str
    mark: str = ""


class Chart:
    """The axes remember what is on them, so that a later call can add another model."""

    def __init__(self, ax: "Axes | None", count: int, width: float = 4.0) -> None:
        self._is_own = ax is None
        self.ax = ax or new_figure(width, 3.9).add_subplot()
        curves, guides = getattr(self.ax, "_cmwidget_lines", ([], []))
        self._curves: list[_Curve] = [each for each in curves if each.line in self.ax.lines]
        self._guides: list[tuple[Line2D, Any]] = [
            each for each in guides if each[0] in self.ax.lines
        ]
        self.ax._cmwidget_lines = self._curves, self._guides  # type: ignore[attr-defined]
        self.is_fresh = not self._curves
        self._is_alone = count == 1 and self.is_fresh
        self._mark_style: dict[str, Any] = {}

    def curve(self, trace: Trace, x: Any, y: Any, figure: str = "", **style: Any) -> None:
        place = len(self._curves)
        colour, dashes = COLOURS[place % len(COLOURS)], DASHES[place % len(DASHES)]
        self._add(trace, x, y, "", figure, {"color": colour, "linestyle": dashes} | style)

    def curves(self, trace: Trace, x: Array, series: dict[str, Array]) -> None:
        """Several lines of one model. Beside other models they share its colour."""
        used = {each.line.get_color() for each in self._curves}
        for place, (name, y) in enumerate(series.items()):
            colour = COLOURS[(place if self._is_alone else len(used)) % len(COLOURS)]
            self._add(trace, x, y, name, "", {"color": colour, "linestyle": DASHES[place]})

    def _add(self, trace: Trace, x: Any, y: Any, series: str, figure: str, style: Any) -> None:
        (line,) = self.ax.plot(x, y, linewidth=1.5, zorder=3, **style)
        self._curves.append(_Curve(line, trace.phrases, series, figure))

    @property
    def _colour(self) -> Any:
        return self._curves[-1].line.get_color()

    def _note_mark(self, trace: Trace, style: dict[str, Any]) -> None:
        self._curves[-1].mark, self._mark_style = trace.mark_text, style

    def points(self, trace: Trace, x: Array, y: Array) -> None:
        """Filled for thresholds on the curve, and hollow for predictions made in another way."""
        style: dict[str, Any] = {"marker": "o", "markersize": 6, "linestyle": "none"}
        style |= {} if trace.marks else {"markerfacecolor": "white"}
        self.ax.plot(x, y, color=self._colour, zorder=4, clip_on=False, **style)
        self._note_mark(trace, style)

    def uprights(self, trace: Trace) -> None:
        style: dict[str, Any] = {"linewidth": 0.9, "linestyle": (0, (2, 2))}
        for mark in trace.marks:
            self.ax.axvline(mark, color=COLOURS[-1] if self._is_alone else self._colour, **style)
            self._note_mark(trace, style)

    def guide(self, name: str, x: Any, y: Any, dashes: Any = (0, (4, 3))) -> None:
        """A line to judge the last curve by. Curves that share one have it drawn once."""
        for line, _ in self._guides:
            if line.get_label() == name and np.array_equal(
                np.round(line.get_ydata(), 9), np.round(y, 9), equal_nan=True
            ):
                return
        style = {"color": _GUIDE, "linewidth": 0.9, "linestyle": dashes, "label": name}
        self._guides.append((self.ax.plot(x, y, **style)[0], self._colour))  # type: ignore[arg-type]

    def finish(self, x_title: str, y_title: str, corner: str) -> None:
        ax = self.ax
        ax.set(xlabel=x_title, ylabel=y_title)
        if self._is_own:
            ax.spines[["top", "right"]].set_visible(False)
            ax.tick_params(labelsize=9)
            ax.grid(color=_RULE, linewidth=0.6)
            ax.set_axisbelow(True)
        first, *others = (each.phrases for each in self._curves)
        common = [phrase for phrase in first if all(phrase in own for own in others)]
        caption = " · ".join(shortened(phrase.full, 150) for phrase in common)
        ax.set_title("\n".join(wrap(caption, 62)), size=8, loc="left", **PLAIN)
        self._legend(self._keys(common), corner)

    def _keys(self, common: list[Phrase]) -> list[tuple[Any, str]]:
        from matplotlib.lines import Line2D

        marks = {each.mark for each in self._curves} - {""}
        for each in self._curves:
            own = [shortened(phrase.short, 40) for phrase in each.phrases if phrase not in common]
            name = ", ".join(filter(None, [*own, each.series]))
            mark = each.mark.lower() if len(marks) > 1 else ""
            more = ", ".join(filter(None, [each.figure, mark]))
            each.line.set_label(f"{name} ({more})" if name and more else name or more or "Model")
        keys = [(each.line, str(each.line.get_label())) for each in self._curves]
        if len(marks) == 1 and self._mark_style:
            colour = self._colour if self._is_alone and "marker" in self._mark_style else COLOURS[-1]
            keys.append((Line2D([], [], color=colour, **self._mark_style), *marks))
        names = [line.get_label() for line, _ in self._guides]
        for place, (line, colour) in enumerate(self._guides):
            if names.count(names[place]) > 1:
                line.set(color=colour, alpha=0.6)
            if names.index(names[place]) == place:
                key = Line2D([], [], color=_GUIDE, linewidth=0.9, linestyle=line.get_linestyle())
                keys.append((key, str(names[place])))
        ours = [line for line, _ in [*keys, *self._guides]]
        theirs = zip(*self.ax.get_legend_handles_labels(), strict=True)
        return keys + [(handle, name) for handle, name in theirs if handle not in ours]

    def _legend(self, keys: list[tuple[Any, str]], corner: str) -> None:
        place: dict[str, Any] = {"loc": corner, "framealpha": 0.85, "edgecolor": "none"}
        if self._is_own and len(keys) > _MOST_INSIDE:
            place = {"loc": "upper left", "bbox_to_anchor": (1.02, 1), "frameon": False}
        # Named afterwards, since Matplotlib leaves out a label that starts with an underscore.
        legend = self.ax.legend([key for key, _ in keys], ["."] * len(keys), fontsize=8, **place)
        for text, (_, name) in zip(legend.get_texts(), keys, strict=True):
            text.set(text=name, **PLAIN)
        if "bbox_to_anchor" in place:
            figure = self.ax.figure.figure
            figure.set_figwidth(figure.get_figwidth() + legend.get_window_extent().width / figure.dpi)
