"""The heatmap."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from swiftshap.plots import _colours, _rows
from swiftshap.plots._canvas import SMALL_TYPE, Canvas
from swiftshap.plots._distribution import many_rows
from swiftshap.plots._table import Table

_RUNS = 500


def heatmap(
    explanation: Any,
    max_display: int | None = 10,
    order: Any = None,
    *,
    row_order: Any = None,
    cmap: Any = None,
    ax: Axes | None = None,
    show: bool = True,
) -> Axes:
    """Shapley values as colours, with a column for each row and its output drawn above."""
    table = many_rows(Table(explanation))
    lines = table.lines(max_display, order)
    has_base = table.explanation.base_values is not None
    totals = table.outputs if has_base else table.values.sum(axis=1)
    rows = table.row_order(row_order, totals)
    columns = np.column_stack([totals, *(line.values for line in lines)])
    edges, means = _rows.average_runs(columns[rows], _RUNS)
    cells = means[:, 1:].T
    # A few extreme cells would otherwise leave the rest white.
    limit = float(np.percentile(np.abs(cells), 99) or np.abs(cells).max() or 1)
    colors = _colours.colormap(cmap, _colours.SIGNED)

    canvas = Canvas.with_lines(ax, show, [line.name for line in lines])
    ax = canvas.ax
    borders = np.arange(len(lines) + 1) - 0.5
    ax.pcolormesh(edges, borders, cells, cmap=colors, vmin=-limit, vmax=limit, rasterized=True)
    ax.hlines(borders, 0, len(rows), "white", linewidth=1.5)
    strip_height = max(1.0, 0.22 * len(lines))
    ax.set_ylim(borders[-1], -0.7 - strip_height)
    strip = ax.inset_axes((0, -0.7 - strip_height, len(rows), strip_height), transform=ax.transData)
    strip.plot((edges[:-1] + edges[1:]) / 2, means[:, 0], color=_colours.INK, linewidth=1.2)
    strip.set(xlim=(0, len(rows)), xticks=[])
    strip.set_ylabel("Output" if has_base else "Sum", rotation=0, ha="right", va="center")
    strip.tick_params(labelsize=SMALL_TYPE)
    strip.spines[["top", "right", "bottom"]].set_visible(False)
    canvas.colour_bar(colors, -limit, limit, table.axis_label("Shapley value", with_error=True))
    ax.set_xlabel(_rows.describe_order(len(rows), len(means), row_order is None))
    return canvas.finish()
