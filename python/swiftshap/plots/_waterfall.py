"""The waterfall plot."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from swiftshap.plots import _colours, _text
from swiftshap.plots._canvas import Canvas
from swiftshap.plots._table import Table


def waterfall(
    explanation: Any, max_display: int | None = 10, *, ax: Axes | None = None, show: bool = True
) -> Axes:
    """One row's steps from the base value, at the bottom, to its output, at the top."""
    table = Table(explanation)
    if table.n_rows > 1:
        raise ValueError(
            f"A waterfall shows one row, but this Explanation has {table.n_rows:,}. "
            "Choose one with, for example, e[0]."
        )
    lines = table.lines(max_display)
    base, output = table.base_values[0], table.outputs[0]
    steps = np.array([line.values[0] for line in lines], dtype=float)
    errors = np.array([line.error for line in lines])
    ends = base + steps[::-1].cumsum()[::-1]
    starts = ends - steps
    places = range(1, len(lines) + 1)
    scale = np.abs(steps).max() or abs(base)

    labels = ["Output", *(line.name_with_value() for line in lines), "Base value"]
    canvas = Canvas.with_lines(ax, show, labels)
    ax = canvas.ax
    canvas.rule_lines(at_x=base)
    colors = [_colours.of_sign(step) for step in steps]
    # The outline keeps the smallest steps visible.
    ax.barh(places, steps, 0.62, starts, color=colors, edgecolor=colors, linewidth=1, zorder=2.1)
    ax.vlines([*ends, base], range(len(lines) + 1), range(1, len(lines) + 2), _colours.INK, lw=0.7)
    if table.errors is not None:
        ax.errorbar(ends, places, xerr=errors, fmt="none", color=_colours.INK, lw=1, zorder=3)
    backing = {"facecolor": "white", "linewidth": 0, "pad": 1}
    for y, step, end, error in zip(places, steps, ends, errors, strict=True):
        text = _text.contribution(step, error, scale)
        past_error = end + np.copysign(np.nan_to_num(error), step)
        canvas.write_beside(text, past_error, y, step < 0, bbox=backing)
    for y, value in ((0, output), (len(lines) + 1, base)):
        ax.plot(value, y, "o", color=_colours.INK, markersize=6)
        canvas.write_beside(f" {_text.number(value, scale)}", value, y, False, weight="bold")
        ax.get_yticklabels()[y].set_fontweight("bold")
    ax.use_sticky_edges = False
    ax.margins(x=0.18 if table.errors is None else 0.45)
    ax.ticklabel_format(axis="x", useOffset=False)
    ax.set_xlabel(table.axis_label("Model output"))
    return canvas.finish()
