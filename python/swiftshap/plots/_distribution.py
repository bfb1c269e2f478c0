"""What the beeswarm and the violin plot share: a line per feature, coloured by its value."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from matplotlib.colors import Colormap, is_color_like

from swiftshap.plots import _colours
from swiftshap.plots._canvas import SMALL_TYPE, Canvas
from swiftshap.plots._column import Column, Floats
from swiftshap.plots._table import Line, Table


def many_rows(table: Table) -> Table:
    if "row" not in table.explanation.axes:
        raise ValueError(
            "This plot needs many rows, but the Explanation is of one row or is a summary. "
            "Draw that with plots.waterfall or plots.bar."
        )
    return table


def colouring_column(line: Line, rows: Any, color: Any) -> Column | None:
    """The feature values that colour a line. There are none if `color` is a single colour."""
    if line.feature is None or not line.table.has_data or is_color_like(color):
        return None
    return Column.of(line.table.cells(line.feature, rows))


def name_extreme_labels(canvas: Canvas, column: Column | None, values: Floats, y: int) -> None:
    """Write the categories that lower and raise the output most, each at its mean value."""
    if column is None or column.labels is None:
        return
    means = column.mean_by_label(values)
    for code in {int(means.argmin()), int(means.argmax())}:
        canvas.write_beside(
            column.labels[code],
            means[code],
            y - 0.27,
            leftwards=code != means.argmax(),
            fontsize=SMALL_TYPE - 1,
            bbox={"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.3},
        )


def explain_colours(
    canvas: Canvas, columns: Sequence[Column | None], cmap: Colormap, bar_label: str | None
) -> None:
    """A key to the kinds of value that were drawn, and a colour bar if it has a label."""
    known = [column for column in columns if column is not None]
    if bar_label is not None and any(column.labels is None for column in known):
        canvas.low_to_high_bar(cmap, bar_label)
    entries = []
    if any(column.labels is not None for column in known):
        entries.append(("category", _colours.UNORDERED))
    if any(column.missing.any() for column in known):
        entries.append(("missing", _colours.MISSING))
    canvas.key(entries, loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
