"""The scatter plot: how a feature's Shapley value depends on its value."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, is_color_like, to_rgba_array
from matplotlib.ticker import MaxNLocator

from swiftshap._explanation import Explanation
from swiftshap.plots import _colours, _rows, _text
from swiftshap.plots._canvas import SMALL_TYPE, Canvas
from swiftshap.plots._column import Column, Floats
from swiftshap.plots._distribution import many_rows
from swiftshap.plots._partner import strongest_partner
from swiftshap.plots._table import Table

_DOTS = 10_000
_LABELS_ON_AXIS = 32
_LABELS_IN_KEY = 7
#: With no more places than this on the axis, each gets jitter and a bar of its own.
_FEW_VALUES = _LABELS_ON_AXIS + 1
_HISTOGRAM_HEIGHT = 0.12
_MOST_OWN_TICKS = 8


def scatter(
    explanation: Any,
    feature: str | int | None = None,
    *,
    color: Any = None,
    hist: bool = True,
    cmap: Any = None,
    dot_size: float | None = None,
    x_jitter: float | str = "auto",
    alpha: float = 1.0,
    ylabel: str | None = None,
    ax: Axes | None = None,
    show: bool = True,
) -> Axes:
    """One feature's Shapley values against its values: `scatter(e, "age")`.

    Dots are coloured by the feature that seems to interact with it most. `color` may instead
    be a feature's name, a colour, an array with a value for each row, or an Explanation of the
    features to choose from. `x_jitter` spreads dots over that share of the gap between values.
    """
    table = many_rows(Table(explanation))
    if feature is None and table.n_features > 1:
        raise ValueError(
            f"Which of the {table.n_features} features should be drawn? "
            f"Write, for example, scatter(e, {table.names[0]!r})."
        )
    position = table.position(0 if feature is None else feature)
    rows = np.random.default_rng(0).permutation(_rows.thin(table.values[:, position], _DOTS))
    values, column = table.values[rows, position], Column.of(table.cells(position, rows))
    partner = _choose_partner(color, table, position)

    canvas = Canvas(ax, show, (7.5, 4.8))
    ax = canvas.ax
    places = _lay_out_axis(ax, column, values)
    if hist:
        _draw_histogram(ax, places[~column.missing])
    places = places + _jitter(places, column, x_jitter)
    if partner is None:
        colors = color if is_color_like(color) else _colours.LOWERS
    else:
        colors = _colour_by(canvas, *partner, rows, values, _colours.colormap(cmap))
    if table.errors is not None:
        errors = table.errors[rows, position]
        ax.vlines(places, values - errors, values + errors, _colours.MISSING, lw=0.6, zorder=0.9)
    area = np.interp(len(rows), (200, 3000), (20, 8)) if dot_size is None else dot_size
    many = len(rows) > 500
    ax.scatter(places, values, area, color=colors, alpha=alpha, linewidths=0, rasterized=many)
    ax.axhline(0, color=_colours.INK, linewidth=0.7, zorder=0.9)
    if hist:
        bottom, top = ax.get_ylim()
        ax.set_ylim(bottom - _HISTOGRAM_HEIGHT * (top - bottom), top)
    ax.set_xlabel(_text.literal(table.names[position], 70))
    ax.set_ylabel(table.axis_label("Shapley value") if ylabel is None else ylabel)
    return canvas.finish()


def _choose_partner(color: Any, table: Table, feature: int) -> tuple[Table, int] | None:
    """The table and the position in it of the feature to colour by."""
    if isinstance(color, str) and (color in table.names or not is_color_like(color)):
        return table, table.position(color)
    if isinstance(color, str | tuple):
        return None
    if color is None:
        others = table
    elif hasattr(color, "base_values"):
        others = Table(color)
    else:
        cells = np.asarray(color).reshape(-1, 1)
        name = str(getattr(color, "name", ""))
        others = Table(Explanation(np.zeros(cells.shape), data=cells, feature_names=[name]))
    if others.n_rows != table.n_rows:
        raise ValueError(f"color has {others.n_rows} rows, but the values have {table.n_rows}.")
    if color is not None and others.n_features == 1:
        return others, 0
    partner = strongest_partner(table, feature, others)
    return None if partner is None else (others, partner)


def _lay_out_axis(ax: Axes, column: Column, values: Floats) -> Floats:
    """Tick the x axis and place each row on it. What is off the scale gets a place of its own."""
    if column.labels is None:
        places = column.numbers.copy()
        ticks, labels, step = _numeric_ticks(places[np.isfinite(places)])
    else:
        places, labels = _category_places(column, column.labels, values)
        ticks, step = list(range(len(labels))), 1.0
    finite = places[np.isfinite(places)]
    low, high = (finite.min(), finite.max()) if finite.size else (0.0, 0.0)
    outside = [
        ("-inf", np.isneginf(places), -1),
        ("inf", np.isposinf(places), 1),
        ("missing", column.missing, -1),
    ]
    for label, chosen, side in outside:
        if chosen.any():
            low, high = (low - step, high) if side < 0 else (low, high + step)
            places[chosen] = place = low if side < 0 else high
            ticks, labels = [*ticks, place], [*labels, label]
            ax.axvline(place - side * step / 2, color=_colours.FAINT, linewidth=1, zorder=0)
    if column.labels is not None and sum(map(len, labels)) > 45:
        ax.set_xticks(
            ticks, labels, rotation=45, size=SMALL_TYPE, ha="right", rotation_mode="anchor"
        )
    elif column.labels is not None or not np.isfinite(column.numbers).all() or _are_few(finite):
        ax.set_xticks(ticks, labels)
    elif np.array_equal(finite, np.round(finite)):
        ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    return places


def _are_few(numbers: Floats) -> bool:
    """Whether each value has room for its own tick, so that jitter is not read as data."""
    distinct = np.unique(numbers)
    is_short = all(len(f"{number:.10g}") <= 7 for number in distinct[:_MOST_OWN_TICKS])
    is_spaced = (np.diff(distinct) >= np.ptp(distinct) / _MOST_OWN_TICKS).all()
    return bool(is_short and is_spaced)


def _numeric_ticks(numbers: Floats) -> tuple[list[float], list[str], float]:
    """Ticks within the numbers' range, their labels, and a distance that sets a place apart."""
    if not numbers.size:
        return [], [], 1.0
    low, high = numbers.min(), numbers.max()
    locator = MaxNLocator(6, integer=np.array_equal(numbers, np.round(numbers)))
    ticks = [tick for tick in locator.tick_values(low, high) if low <= tick <= high]
    ticks = list(np.unique(numbers)) if _are_few(numbers) else ticks
    gap = (high - low) / min(7, max(len(np.unique(numbers)) - 1, 1))
    return ticks, [f"{tick:.10g}" for tick in ticks], gap or 1.0


def _category_places(column: Column, labels: list[str], values: Floats) -> tuple[Floats, list[str]]:
    """Categories by rising mean value. The rarest of many share the last place."""
    codes = column.numbers[~column.missing].astype(int)
    common = np.argsort(-np.bincount(codes), kind="stable")[:_LABELS_ON_AXIS]
    common = common[np.argsort(column.mean_by_label(values)[common], kind="stable")]
    place_of = np.full(len(labels), len(common))
    place_of[common] = np.arange(len(common))
    places = column.numbers.copy()
    places[~column.missing] = place_of[codes]
    n_rare = len(labels) - len(common)
    return places, [labels[code] for code in common] + [_text.count(n_rare, "other")] * (n_rare > 0)


def _jitter(places: Floats, column: Column, share: float | str) -> Floats:
    distinct = np.unique(places)
    gap = np.diff(distinct).min() if len(distinct) > 1 else 1.0
    if share == "auto":
        share = 0.5 if len(distinct) <= min(_FEW_VALUES, len(places) / 4) or column.labels else 0
    widths = np.where(column.missing, np.ptp(distinct) / 20, float(share) * gap)
    return np.random.default_rng(0).uniform(-widths / 2, widths / 2, len(places))


def _draw_histogram(ax: Axes, places: Floats) -> None:
    """Along the bottom, on a scale of its own."""
    centres, counts = np.unique(places, return_counts=True)
    if len(centres) < 2:
        return
    width = 0.7 * np.diff(centres).min()
    if len(centres) > _FEW_VALUES or width < np.ptp(centres) / 200:
        counts, edges = np.histogram(places, 40)
        centres, width = (edges[:-1] + edges[1:]) / 2, edges[1] - edges[0]
    heights = _HISTOGRAM_HEIGHT * counts / counts.max()
    along_bottom = ax.get_xaxis_transform()
    ax.bar(centres, heights, width, color=_colours.FAINT, transform=along_bottom, zorder=0)
    ax.use_sticky_edges = False


def _colour_by(
    canvas: Canvas, table: Table, feature: int, rows: Any, values: Floats, cmap: Colormap
) -> Any:
    """Each dot's colour, with a colour bar or a key to read it by."""
    column = Column.of(table.cells(feature, rows))
    name = _text.literal(table.names[feature])
    missing = [("missing", _colours.MISSING)] * bool(column.missing.any())
    if column.labels is None:
        canvas.colour_bar(cmap, *column.usual_range(), name)
        canvas.key(missing, loc="lower right", borderaxespad=0)
        return cmap(column.shades())
    codes = np.nan_to_num(column.numbers, nan=-1).astype(int)
    # Of many categories, the key has those whose dots stand out most.
    prominence = np.bincount(codes[codes >= 0], (values - np.median(values))[codes >= 0] ** 2)
    common = np.sort(np.argsort(-prominence, kind="stable")[:_LABELS_IN_KEY])
    entries = [(column.labels[code], _colours.of_series(i)) for i, code in enumerate(common)]
    palette = to_rgba_array([_colours.UNLISTED] * len(column.labels) + [_colours.MISSING])
    palette[common] = to_rgba_array([color for _, color in entries])
    others = [("other", _colours.UNLISTED)] * (len(column.labels) > len(common))
    canvas.key(entries + others + missing, title=name, alignment="left")
    return palette[codes]
