"""The decision plot."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array

from swiftshap.plots import _colours, _link, _rows, _text
from swiftshap.plots._canvas import Canvas
from swiftshap.plots._column import Column
from swiftshap.plots._table import Table

_PATHS = 1000


def decision(
    explanation: Any,
    max_display: int | None = 15,
    order: Any = None,
    *,
    link: str = "identity",
    highlight: Any = None,
    legend_labels: Sequence[str] | None = None,
    color: Any = None,
    alpha: float | None = None,
    ax: Axes | None = None,
    show: bool = True,
) -> Axes:
    """A path for each row, from its base value at the bottom to its output at the top.

    `highlight` selects rows to draw dashed, as an index would. `legend_labels` names each row.
    With `link="logit"`, log-odds become probabilities.
    """
    table = Table(explanation)
    as_probability = _link.wants_probability(link, table)
    if legend_labels is not None and len(legend_labels) != table.n_rows:
        raise ValueError(f"There are {len(legend_labels)} legend_labels for {table.n_rows} rows.")
    lines = table.lines(max_display, order)
    marked = np.arange(table.n_rows)[[] if highlight is None else highlight]
    rows = np.union1d(_rows.thin(table.outputs, _PATHS), marked)
    steps = [table.base_values[rows], *(line.values[rows] for line in reversed(lines))]
    paths = np.cumsum(steps, axis=0).T
    paths = _link.probability(paths) if as_probability else paths

    labels = [line.name_with_value() if table.n_rows == 1 else line.name for line in lines]
    canvas = Canvas.with_lines(ax, show, labels)
    ax = canvas.ax
    # A feature's step crosses the band that its label is in.
    heights = np.arange(len(lines), -1, -1) - 0.5
    ax.set_yticks(heights, minor=True)
    ax.tick_params(axis="y", which="minor", length=0)
    ax.grid(axis="y", which="minor", color=_colours.FAINT, linewidth=0.6)
    ax.axvline(paths[:, 0].mean(), color=_colours.INK, linewidth=0.7, zorder=0.9)
    if legend_labels is None:
        colors = _colours.colormap(color)(Column(paths[:, -1]).shades())
    else:
        key = [(_text.literal(legend_labels[i]), _colours.of_series(i)) for i in rows.tolist()]
        colors = to_rgba_array([shade for _, shade in key])
        canvas.key(key)
    vertices = np.stack(np.broadcast_arrays(paths, heights), axis=-1)
    is_marked = np.isin(rows, marked)
    opacity = float(np.interp(len(rows), (20, 400), (1, 0.3))) if alpha is None else alpha
    plain = {"linewidths": 1.8 if len(rows) <= 10 else 0.9, "alpha": opacity}
    dashed = {"linewidths": 2.4, "linestyles": "--"}
    style: Any
    for chosen, style in ((~is_marked, plain), (is_marked, dashed)):
        if chosen.any():
            ax.add_collection(
                LineCollection(list(vertices[chosen]), colors=colors[chosen], **style)
            )
    ax.autoscale_view(scaley=False)
    ax.set_ylim(heights[0], heights[-1])
    ax.tick_params(axis="x", top=True, labeltop=True)
    ax.spines["top"].set_visible(True)
    units = "probability" if as_probability else None
    ax.set_xlabel(table.axis_label("Model output", with_error=True, units=units))
    return canvas.finish()
