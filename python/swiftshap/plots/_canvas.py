"""Getting Axes to draw on, their common furniture, and handing them back."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colorbar import Colorbar
from matplotlib.colors import Colormap, Normalize
from matplotlib.lines import Line2D
from matplotlib.text import Text

from swiftshap.plots._colours import FAINT, INK

SMALL_TYPE = 8.5


class Canvas:
    """The caller's Axes, or else pyplot's."""

    def __init__(self, ax: Axes | None, show: bool, size: tuple[float, float]) -> None:
        self._show = show and ax is None
        self.ax = _blank_pyplot_axes(size) if ax is None else ax
        self.ax.spines[["top", "right"]].set_visible(False)
        self.ax.set_axisbelow(True)

    @classmethod
    def with_lines(cls, ax: Axes | None, show: bool, labels: Sequence[str]) -> Canvas:
        """A canvas with a line for each label, at y = 0, 1, 2, ... from the top."""
        canvas = cls(ax, show, (8.5, 1.2 + 0.4 * max(len(labels), 3)))
        canvas.ax.set_yticks(range(len(labels)), labels)
        canvas.ax.set_ylim(len(labels) - 0.4, -0.6)
        canvas.ax.tick_params(axis="y", length=0)
        canvas.ax.spines["left"].set_visible(False)
        return canvas

    def rule_lines(self, at_x: float = 0.0) -> None:
        """Lead the eye from each label along its line, and mark where values start from."""
        self.ax.grid(axis="y", color=FAINT, linewidth=0.6)
        self.ax.axvline(at_x, color=INK, linewidth=0.7, zorder=0.9)

    def write_beside(self, text: str, x: float, y: float, leftwards: bool, **style: Any) -> None:
        self.ax.annotate(
            text,
            (x, y),
            (-4 if leftwards else 4, 0),
            textcoords="offset points",
            ha="right" if leftwards else "left",
            va="center",
            **{"fontsize": 9, "color": INK, **style},
        )

    def colour_bar(self, cmap: Colormap, low: float, high: float, label: str) -> Colorbar:
        scale = ScalarMappable(Normalize(low, high), cmap)
        bar = self.ax.figure.colorbar(scale, ax=self.ax, aspect=35, fraction=0.04, pad=0.02)
        bar.set_label(label)
        bar.ax.set_frame_on(False)
        return bar

    def low_to_high_bar(self, cmap: Colormap, label: str) -> None:
        bar = self.colour_bar(cmap, 0, 1, label)
        bar.set_ticks([0, 1], labels=["Low", "High"])
        bar.ax.tick_params(length=0)
        bar.ax.yaxis.labelpad = -14

    def key(self, entries: Sequence[tuple[str, Any]], **placement: Any) -> None:
        """A legend of (label, colour), to the right of the plot unless placed elsewhere."""
        if entries:
            dots = [Line2D([], [], marker="o", linestyle="", color=color) for _, color in entries]
            style = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False, **placement}
            legend = self.ax.legend(dots, [" "] * len(dots), handletextpad=0.1, fontsize=9, **style)
            # Set afterwards, because `legend` drops labels that start with "_".
            for text, (label, _) in zip(legend.get_texts(), entries, strict=True):
                text.set_text(label)

    def finish(self) -> Axes:
        for text in self.ax.figure.findobj(Text):
            _add_fallback_fonts(text)
        if self._show:
            show_figures()
        return self.ax


def show_figures() -> None:
    from matplotlib import pyplot

    pyplot.show()


def _blank_pyplot_axes(size: tuple[float, float]) -> Axes:
    """The current Axes if nothing is on them, so that `pyplot.subplot` works; else new ones."""
    from matplotlib import pyplot

    if not pyplot.get_fignums() or (pyplot.gcf().axes and pyplot.gca().has_data()):
        pyplot.figure(figsize=size)
    if pyplot.gcf().get_layout_engine() is None:
        # Not "constrained", which would make a later `pyplot.tight_layout()` fail.
        pyplot.gcf().set_layout_engine("tight")
    return pyplot.gca()


def _add_fallback_fonts(text: Text) -> None:
    """Let installed fonts supply the characters that the text's own font lacks."""
    if text.get_text().isascii():
        return
    own = _characters_in(font_manager.findfont(text.get_fontproperties()))
    lacking = {letter for letter in text.get_text() if letter != "\n" and ord(letter) not in own}
    if extra := {family for letter in lacking if (family := _family_with(letter))}:
        text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *sorted(extra)])))


@cache
def _family_with(letter: str) -> str | None:
    for font in sorted(font_manager.fontManager.ttflist, key=lambda font: font.name):
        # matplotlib's Last Resort font claims every character, and draws a box for it.
        is_plain = font.style == "normal" and font.weight == 400 and "Last" not in font.name
        if is_plain and ord(letter) in _characters_in(font.fname):
            return font.name
    return None


@cache
def _characters_in(font_file: str) -> frozenset[int]:
    try:
        return frozenset(font_manager.get_font(font_file).get_charmap())
    except (OSError, RuntimeError):  # matplotlib's list of fonts can outlive the files.
        return frozenset()
