"""Curves on one pair of axes, with a legend and a caption that stay true as more are added."""

from dataclasses import dataclass, field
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
_INK, GUIDE, _RULE = "#1c2330", "#7b8596", "#e8eaee"
_MOST_INSIDE, _LONGEST_INSIDE = 6, 38


@dataclass
class _Curve:
    line: "Line2D"
    phrases: list[Phrase]
    # Which of a model's several lines this is, and its summary figure.
    series: str
    figure: str
    marks: list["Line2D"] = field(default_factory=list)
    mark_text: str = ""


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

    def points(self, trace: Trace, x: Array, y: Array) -> None:
        """Filled for thresholds on the curve, and hollow for predictions made in another way."""
        style: dict[str, Any] = {"marker": "o", "markersize": 6, "linestyle": "none"}
        style |= {} if trace.is_on_curve else {"markerfacecolor": "white"}
        last = self._curves[-1]
        last.marks = self.ax.plot(x, y, color=self._colour, zorder=4, clip_on=False, **style)
        last.mark_text = trace.mark_text

    def uprights(self, trace: Trace) -> None:
        last = self._curves[-1]
        last.marks = [self.ax.axvline(at, linewidth=0.7) for at in trace.marks]
        last.mark_text = trace.mark_text if trace.marks else ""

    def guide(self, name: str, x: Any, y: Any, dashes: Any = (0, (4, 3))) -> None:
        """A line to judge the last curve by. Curves that share one have it drawn once."""
        same = (np.array(line.get_ydata()) for line, _ in self._guides if line.get_label() == name)
        if not any(len(drawn) == len(y) and np.allclose(drawn, y, atol=1e-9) for drawn in same):
            (line,) = self.ax.plot(x, y, color=GUIDE, linewidth=0.9, linestyle=dashes, label=name)
            self._guides.append((line, self._colour))

    def finish(self, x_title: str, y_title: str, corner: str) -> None:
        ax = self.ax
        ax.set(xlabel=x_title, ylabel=y_title)
        if self._is_own:
            plain_frame(ax)
        first, *others = (each.phrases for each in self._curves)
        common = [phrase for phrase in first if all(phrase in own for own in others)]
        caption = " · ".join(shortened(phrase.full, 150) for phrase in common)
        ax.set_title("\n".join(wrap(caption, 62)), size=8, loc="left", **PLAIN)
        keys = [*self._curve_keys(common), *self._guide_keys()]
        ours = [line for line, _ in [*keys, *self._guides]]
        labelled = zip(*ax.get_legend_handles_labels(), strict=True)
        self._legend(keys + [each for each in labelled if each[0] not in ours], corner)

    def _curve_keys(self, common: list[Phrase]) -> list[tuple[Any, str]]:
        """A threshold that all share has one key. Otherwise each model names its own."""
        marked = [each for each in self._curves if each.marks]
        is_shared = len({each.mark_text for each in marked}) == 1
        keys: list[tuple[Any, str]] = []
        for each in self._curves:
            own = [shortened(phrase.short, 40) for phrase in each.phrases if phrase not in common]
            name = ", ".join(filter(None, own))
            mark = "" if is_shared else each.mark_text.lower()
            if each.series:
                each.line.set_label(f"{name}: {each.series}" if name else each.series)
            else:
                more = ", ".join(filter(None, [each.figure, mark]))
                each.line.set_label(
                    f"{name} ({more})" if name and more else name or more or "Model"
                )
            keys.append((each.line, str(each.line.get_label())))
            if each.series and mark:
                keys.append((each.marks[0], f"{name}: {mark}" if name else each.mark_text))
            for line in each.marks:
                is_upright = line.get_marker() != "o"
                line.set_color(_INK if is_shared and is_upright else each.line.get_color())
        if is_shared:
            mark_line = marked[0].marks[0]
            key = mark_line if len(marked) == 1 else _key_like(mark_line, _INK)
            keys.append((key, marked[0].mark_text))
        return keys

    def _guide_keys(self) -> list[tuple[Any, str]]:
        """Guides of one name that differ take the colours of their curves."""
        names = [str(line.get_label()) for line, _ in self._guides]
        keys = {}
        for name, (line, colour) in zip(names, self._guides, strict=True):
            if names.count(name) > 1:
                line.set(color=colour, alpha=0.6)
            keys[name] = _key_like(line, GUIDE)
        return [(key, name) for name, key in keys.items()]

    def _legend(self, keys: list[tuple[Any, str]], corner: str) -> None:
        place: dict[str, Any] = {"loc": corner, "framealpha": 0.85, "edgecolor": "none"}
        longest = max(len(name) for _, name in keys)
        if self._is_own and (len(keys) > _MOST_INSIDE or longest > _LONGEST_INSIDE):
            place = {"loc": "upper left", "bbox_to_anchor": (1.02, 1), "frameon": False}
        # Named afterwards, since Matplotlib leaves out a label that starts with an underscore.
        legend = self.ax.legend([key for key, _ in keys], ["."] * len(keys), fontsize=8, **place)
        for text, (_, name) in zip(legend.get_texts(), keys, strict=True):
            text.set(text=name, **PLAIN)
        if "bbox_to_anchor" in place:
            figure = self.ax.figure.figure
            inches = legend.get_window_extent().width / figure.dpi
            figure.set_figwidth(figure.get_figwidth() + inches + 0.2)


def plain_frame(ax: "Axes") -> None:
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(labelsize=9)
    ax.grid(color=_RULE, linewidth=0.6)
    ax.set_axisbelow(True)


def _key_like(line: "Line2D", colour: str) -> "Line2D":
    key = type(line)([], [])
    key.update_from(line)
    key.set(color=colour, alpha=1)
    return key
