"""The bar plot."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from swiftshap._explanation import Explanation
from swiftshap.plots import _colours, _text
from swiftshap.plots._canvas import SMALL_TYPE, Canvas
from swiftshap.plots._column import Floats
from swiftshap.plots._table import Line, Table


def bar(
    explanation: Any,
    max_display: int | None = 10,
    order: Any = None,
    *,
    color: Any = None,
    show_data: bool | str = "auto",
    stacked: bool = False,
    group_remaining_features: bool = True,
    ax: Axes | None = None,
    show: bool = True,
) -> Axes:
    """Each feature's mean absolute value over many rows, or its value in a row or a summary.

    A dict of Explanations, or Cohorts, gives a bar for each: side by side, or `stacked`.
    """
    series = _read_series(explanation)
    tables = list(series.values())
    first = tables[0]
    lengths = np.array([t.importance if _has_rows(t) else t.values[0] for t in tables])
    if order is None:
        order = np.argsort(-np.abs(lengths).sum(axis=0), kind="stable")
    lines = first.lines(max_display, order, group_remaining_features)
    lengths = np.array([lengths[:, line.features].sum(axis=1) for line in lines]).T
    errors = np.array([[Line(t, line.features).error for line in lines] for t in tables])

    is_row = not _has_rows(first) and first.has_data  # A summary of rows has no data.
    with_values = is_row and len(tables) == 1 and bool(show_data)
    labels = [line.name_with_value() if with_values else line.name for line in lines]
    canvas = Canvas.with_lines(ax, show, labels)
    if len(tables) > 1:
        (_draw_stacked if stacked else _draw_side_by_side)(canvas, lengths, errors)
        canvas.key([(name, _colours.of_series(i)) for i, name in enumerate(series)])
    else:
        signed = is_row or bool((lengths < 0).any())
        colors = [_colours.of_sign(length) if signed else _colours.LOWERS for length in lengths[0]]
        if lines[-1].feature is None and not signed:
            colors[-1] = _colours.MISSING
        places = np.arange(len(lines), dtype=float)
        canvas.ax.barh(places, lengths[0], 0.68, color=colors if color is None else color)
        _write_lengths(canvas, places, lengths[0], errors[0], np.abs(lengths).max(), signed)

    canvas.ax.axvline(0, color=_colours.INK, linewidth=0.7)
    # A number to the left of its bar must stop short of the names.
    room = 0.25 if (lengths < 0).any() else 0.14
    canvas.ax.margins(x=room if np.isnan(errors).all() else 2.2 * room)
    quantity = "Shapley value" if is_row else "Summary of Shapley values"
    quantity = "Mean |Shapley value|" if _has_rows(first) else quantity
    quantity += ", summed over the colours" if stacked and len(tables) > 1 else ""
    # Series may be different outputs, so the first one's name would mislead.
    units = first.explanation.units
    shared = f"{quantity} ({units})" if units else quantity
    canvas.ax.set_xlabel(first.axis_label(quantity) if len(tables) == 1 else shared)
    return canvas.finish()


def _has_rows(table: Table) -> bool:
    return "row" in table.explanation.axes


def _read_series(given: Any) -> dict[str, Table]:
    """The Explanations to compare, by the label that each has in the key."""
    if not isinstance(given, Explanation) and isinstance(getattr(given, "cohorts", None), Mapping):
        given = given.cohorts
    if not isinstance(given, Mapping):
        return {"": Table(given)}
    if not given:
        raise ValueError("There is nothing to draw: the dict of Explanations is empty.")
    tables = {_text.literal(name, 60): Table(explanation) for name, explanation in given.items()}
    (first_name, first), *others = tables.items()
    for name, table in others:
        if table.names != first.names:
            raise ValueError(f"{name!r} and {first_name!r} must have the same features in order.")
        if len({table.explanation.units, first.explanation.units} - {None}) > 1:
            raise ValueError(f"{name!r} and {first_name!r} are in different units.")
    return tables


def _draw_side_by_side(canvas: Canvas, lengths: Floats, errors: Floats) -> None:
    n_series, n_lines = lengths.shape
    thickness = 0.8 / n_series
    signed = bool((lengths < 0).any())
    for i in range(n_series):
        places = np.arange(n_lines) - 0.4 + (i + 0.5) * thickness
        canvas.ax.barh(places, lengths[i], thickness * 0.9, color=_colours.of_series(i))
        if n_series <= 3:  # More numbers than that would overlap.
            size = SMALL_TYPE - 1.5 * (n_series - 2)
            _write_lengths(canvas, places, lengths[i], errors[i], abs(lengths).max(), signed, size)


def _draw_stacked(canvas: Canvas, lengths: Floats, errors: Floats) -> None:
    if (lengths < 0).any():
        raise ValueError("Bars with negative lengths cannot be stacked.")
    places = np.arange(lengths.shape[1], dtype=float)
    ends = lengths.cumsum(axis=0)
    for i, length in enumerate(lengths):
        canvas.ax.barh(places, length, 0.68, ends[i] - length, color=_colours.of_series(i))
    canvas.ax.use_sticky_edges = False
    _write_lengths(canvas, places, ends[-1], errors.sum(axis=0), ends.max(), signed=False)
    canvas.ax.set_xlim(0, 1.2 * ends.max() or 1)


def _write_lengths(
    canvas: Canvas,
    places: Floats,
    lengths: Floats,
    errors: Floats,
    scale: float,
    signed: bool,
    size: float = 9,
) -> None:
    """Put a number at the end of each bar, past its error bar if it has one."""
    if not np.isnan(errors).all():
        canvas.ax.errorbar(lengths, places, xerr=errors, fmt="none", color=_colours.INK, lw=1)
    for y, length, error in zip(places, lengths, errors, strict=True):
        text = _text.contribution(length, error, scale)
        end = length + np.copysign(np.nan_to_num(error), length)
        text = text if signed else text.removeprefix("+")
        canvas.write_beside(text, end, y, leftwards=length < 0, fontsize=size)
