"""The force plot, of one row or of many."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from swiftshap.plots import _colours, _link, _rows, _text
from swiftshap.plots._canvas import SMALL_TYPE, Canvas
from swiftshap.plots._table import Line, Table

_RUNS = 200
_LABEL_LENGTH = 24


def force(
    explanation: Any,
    max_display: int | None = 7,
    *,
    link: str = "identity",
    contribution_threshold: float = 0.005,
    row_order: Any = None,
    ax: Axes | None = None,
    show: bool = True,
) -> Axes:
    """The features that push the output up, against those that push it down.

    For one row, the `max_display` largest are named, if they have `contribution_threshold` of
    the row's total absolute value. Many rows stand side by side, by output or in `row_order`.
    With `link="logit"`, log-odds are marked as probabilities.
    """
    table = Table(explanation)
    as_probability = _link.wants_probability(link, table)
    outputs = table.outputs
    if table.n_rows == 1:
        least = contribution_threshold * table.importance.sum()
        lines = table.lines(max_display, fold=False)
        named = [line for line in lines if line.values[0] and abs(line.values[0]) >= least]
        canvas = Canvas(ax, show, (12, 2.7))
        _draw_row(canvas, table, named, as_probability)
        axis: Any = canvas.ax.xaxis
    else:
        lines = table.lines(max_display)
        rows = table.row_order(row_order, outputs)
        canvas = Canvas(ax, show, (10, 4.5))
        n_runs = _draw_rows(canvas, table, lines, rows)
        canvas.ax.set_xlabel(_rows.describe_order(len(rows), n_runs, row_order is None))
        axis = canvas.ax.yaxis
    units = "probability, spaced as log-odds" if as_probability else None
    axis.set_label_text(table.axis_label("Model output", table.n_rows > 1, units))
    if as_probability:
        _link.tick_as_probability(axis)
    return canvas.finish()


def _draw_row(canvas: Canvas, table: Table, named: list[Line], as_probability: bool) -> None:
    ax = canvas.ax
    values, base, output = table.values[0], table.base_values[0], table.outputs[0]
    scale = np.abs(values).max() or abs(base)
    # Each side pushes towards the output, with its largest value nearest.
    starts = np.full(len(values), output)
    for side in (values > 0, values < 0):
        features = [feature for feature in table.ranking() if side[feature]]
        starts[features] = output - values[features].cumsum()
    colors = [_colours.of_sign(value) for value in values]
    is_named = np.isin(range(len(values)), [line.features[0] for line in named])
    bars = ax.barh(0, values, 0.5, starts, color=colors, edgecolor="white", linewidth=0.6)
    for patch, stands_out in zip(bars, is_named, strict=True):
        patch.set_alpha(1 if stands_out else 0.45)

    for name, value, height in (("Output", output, 0.95), ("Base value", base, 0.5)):
        shown = (_link.probability(value), 0.1) if as_probability else (value, scale)
        ax.plot([value, value], [-0.25, height], color=_colours.INK, linewidth=0.9)
        # Each label faces away from the other's line.
        leftwards = value < max(base, output)
        text = f"{name} {_text.number(*shown)}"
        canvas.write_beside(text, value, height, leftwards, weight="bold")
    centres = starts + values / 2
    named = sorted(named, key=lambda line: centres[line.features[0]])
    for slot, line in enumerate(named):
        _label_segment(ax, line, centres[line.features[0]], (slot + 0.5) / len(named), scale)

    ax.use_sticky_edges = False
    ax.margins(x=0.08)
    ax.set(ylim=(-1.9, 1.25), yticks=[])
    ax.spines[["left", "bottom"]].set_visible(False)
    ax.spines["top"].set_visible(True)
    ax.xaxis.set_ticks_position("top")
    ax.xaxis.set_label_position("top")


def _label_segment(ax: Axes, line: Line, centre: float, across: float, scale: float) -> None:
    """Labels are evenly spaced, so that those of thin segments cannot overlap."""
    value = line.values[0]
    name = _text.literal(line.table.names[line.features[0]], _LABEL_LENGTH)
    setting = line.name_with_value("\n= ").removeprefix(line.name)
    color = _colours.of_sign(value)
    ax.annotate(
        f"{_text.contribution(value, line.error, scale)}\n{name}{setting}",
        (centre, -0.25),
        (across, -0.9),
        textcoords=("axes fraction", "data"),
        ha="center",
        va="top",
        fontsize=SMALL_TYPE,
        color=_colours.INK,
        arrowprops={"arrowstyle": "-", "color": color, "relpos": (0.5, 1), "patchA": None},
    )


def _draw_rows(canvas: Canvas, table: Table, lines: list[Line], rows: Any) -> int:
    """Stack what raises each row above its base value, and what lowers it below."""
    columns = [table.base_values, table.outputs, *(line.values for line in lines)]
    edges, means = _rows.average_runs(np.column_stack(columns)[rows], _RUNS)
    base, outputs, *layers = means.T
    colors = [
        _colours.FAINT if line.feature is None else _colours.of_series(i)
        for i, line in enumerate(lines)
    ]
    for keep in (np.maximum, np.minimum):
        level = base
        for layer, color in zip(layers, colors, strict=True):
            reached = level + keep(layer, 0)
            canvas.ax.stairs(reached, edges, baseline=level, fill=True, color=color, linewidth=0)
            level = reached
    canvas.ax.stairs(base, edges, baseline=None, color="white", linewidth=0.8)
    canvas.ax.stairs(outputs, edges, baseline=None, color=_colours.INK, linewidth=1.8)
    canvas.ax.use_sticky_edges = False
    canvas.ax.set_xlim(0, len(rows))
    names = [line.name for line in lines]
    canvas.key([("Output", _colours.INK), *zip(names, colors, strict=True)])
    return len(means)
