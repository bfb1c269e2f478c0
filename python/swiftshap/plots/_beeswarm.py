"""The beeswarm plot."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, to_rgba_array

from swiftshap.plots import _colours, _rows
from swiftshap.plots._canvas import Canvas
from swiftshap.plots._column import Column, Floats
from swiftshap.plots._distribution import (
    colouring_column,
    explain_colours,
    many_rows,
    name_extreme_labels,
)
from swiftshap.plots._table import Table

DOTS_PER_LINE = 3000
_PILES = 120


def beeswarm(
    explanation: Any,
    max_display: int | None = 10,
    order: Any = None,
    *,
    color: Any = None,
    alpha: float = 1.0,
    s: float | None = None,
    color_bar: bool = True,
    color_bar_label: str = "Feature value",
    group_remaining_features: bool = True,
    ax: Axes | None = None,
    show: bool = True,
) -> Axes:
    """A dot for each row and feature, at its Shapley value and coloured by the feature's value.

    Of many rows, a sample and the outliers are drawn. `s` is a dot's area in square points.
    """
    table = many_rows(Table(explanation))
    lines = table.lines(max_display, order, group_remaining_features)
    cmap = _colours.colormap(color)
    drawn = [_rows.thin(line.values, DOTS_PER_LINE) for line in lines]
    span = float(np.ptp([(line.values.min(), line.values.max()) for line in lines]))
    area = float(np.interp(table.n_rows, (200, DOTS_PER_LINE), (16, 7))) if s is None else s

    canvas = Canvas.with_lines(ax, show, [line.name for line in lines])
    canvas.rule_lines()
    columns = []
    for y, (line, rows) in enumerate(zip(lines, drawn, strict=True)):
        # Shuffled, so that sorted data does not put one colour on top.
        rows = np.random.default_rng(y).permutation(rows)
        values, column = line.values[rows], colouring_column(line, rows, color)
        plain = _colours.INK if line.feature is None else cmap(0.0)
        canvas.ax.scatter(
            values,
            y + _pile_up(values, span),
            s=area,
            color=plain if column is None else _dot_colours(column, cmap),
            alpha=alpha,
            linewidths=0,
            rasterized=len(rows) > 500,
        )
        name_extreme_labels(canvas, column, values, y)
        columns.append(column)
    explain_colours(canvas, columns, cmap, color_bar_label if color_bar else None)
    canvas.ax.set_xlabel(table.axis_label("Shapley value", with_error=True))
    return canvas.finish()


def _pile_up(values: Floats, span: float) -> Floats:
    """Vertical offsets that spread dots of about the same value to either side of their line."""
    piles = np.round(values / (span or 1) * _PILES)
    order = np.argsort(piles, kind="stable")
    depth = np.empty(len(values))
    depth[order] = np.arange(len(values)) - np.searchsorted(piles[order], piles[order])
    offsets: Floats = np.ceil(depth / 2) * np.where(depth % 2, 1, -1)
    return offsets * min(0.05, 0.38 / max(float(offsets.max()), 1))


def _dot_colours(column: Column, cmap: Colormap) -> Any:
    if column.labels is None:
        return cmap(column.shades())
    return to_rgba_array([_colours.UNORDERED, _colours.MISSING])[column.missing.astype(int)]
