"""The violin plot."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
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

_ROWS_DRAWN = 20_000
_SLICES = 150
_SMOOTHING = np.exp(-0.5 * (np.arange(-8, 9) / 2.5) ** 2)


def violin(
    explanation: Any,
    max_display: int | None = 10,
    order: Any = None,
    *,
    color: Any = None,
    alpha: float = 1.0,
    color_bar: bool = True,
    color_bar_label: str = "Feature value",
    group_remaining_features: bool = True,
    ax: Axes | None = None,
    show: bool = True,
) -> Axes:
    """The density of each feature's Shapley values, coloured by the mean feature value there."""
    table = many_rows(Table(explanation))
    lines = table.lines(max_display, order, group_remaining_features)
    cmap = _colours.colormap(color)

    canvas = Canvas.with_lines(ax, show, [line.name for line in lines])
    canvas.rule_lines()
    columns = []
    for y, line in enumerate(lines):
        rows = _rows.thin(line.values, _ROWS_DRAWN)
        values, column = line.values[rows], colouring_column(line, rows, color)
        plain = _colours.INK if line.feature is None else cmap(0.0)
        colors = plain if column is None else _slice_colours(values, column, cmap)
        slices = PolyCollection(_outline(values, y), color=colors, alpha=alpha, linewidth=0.6)
        canvas.ax.add_collection(slices)
        name_extreme_labels(canvas, column, values, y)
        columns.append(column)
    canvas.ax.autoscale_view(scaley=False)
    explain_colours(canvas, columns, cmap, color_bar_label if color_bar else None)
    canvas.ax.set_xlabel(table.axis_label("Shapley value", with_error=True))
    return canvas.finish()


def _density(values: Floats, weights: Any = None) -> Floats:
    counts = np.bincount(_rows.stretch_of(values, _SLICES), weights, _SLICES)
    return np.convolve(counts, _SMOOTHING, "same").astype(np.float64)


def _outline(values: Floats, y: int) -> Any:
    """The four corners of each slice. They span the values' own range and no more."""
    edges = np.linspace(values.min(), values.max(), _SLICES + 1)
    density = _density(values)
    reach = 0.38 * np.interp(np.arange(_SLICES + 1) - 0.5, range(_SLICES), density / density.max())
    top, bottom = np.column_stack([edges, y - reach]), np.column_stack([edges, y + reach])
    return np.stack([top[:-1], top[1:], bottom[1:], bottom[:-1]], axis=1)


def _slice_colours(values: Floats, column: Column, cmap: Colormap) -> Any:
    """The mean shade of each slice; grey where most rows lack a value."""
    present = _density(values, ~column.missing)
    if column.labels is None:
        shades = _density(values, np.nan_to_num(column.shades())) / np.maximum(present, 1e-12)
        colors = cmap(shades)
    else:
        colors = to_rgba_array([_colours.UNORDERED] * _SLICES)
    everything = _density(values)
    colors[present < everything / 2] = to_rgba_array(_colours.MISSING)
    colors[everything == 0] = to_rgba_array(_colours.FAINT)
    return colors
