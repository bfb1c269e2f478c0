"""The interaction matrix."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from swiftshap._explanation import Explanation
from swiftshap.plots import _colours, _table, _text
from swiftshap.plots._canvas import SMALL_TYPE, Canvas

_MOST_WITH_NUMBERS = 12


def interactions(
    explanation: Any,
    max_display: int | None = 10,
    *,
    feature_names: Sequence[str] | None = None,
    ax: Axes | None = None,
    show: bool = True,
) -> Axes:
    """The mean absolute interaction value of each pair, for the features that interact most.

    Takes `explainer(X, interactions=True)`, or the array from `explainer.interaction_strength(X)`
    with `feature_names`. The diagonal holds main effects, and is grey since they would otherwise
    use up the colours. Cells that are next to nothing have no number.
    """
    explanation = _read(explanation, feature_names)
    values = _table.finite_values(explanation)
    strength = _table.mean_absolute(values.reshape(-1, *values.shape[-2:]))
    between = strength - np.diag(np.diag(strength))
    ranked = np.argsort(-between.max(axis=1), kind="stable")
    shown = ranked[: _table.check_max_display(max_display)]
    cells = strength[np.ix_(shown, shown)]
    all_names = _table.feature_names(explanation, len(strength))
    names = [_text.literal(all_names[feature]) for feature in shown]
    top = float(between.max()) or 1.0

    side = 3 + 0.45 * len(shown)
    canvas = Canvas(ax, show, (side + 1.8, side - 0.7))
    ax = canvas.ax
    borders = np.arange(len(shown) + 1) - 0.5
    y, x = np.indices(cells.shape)
    style: Any = {"edgecolors": "white", "linewidth": 1, "vmin": 0, "vmax": top}
    for hidden, cmap in ((x >= y, _colours.STRENGTH), (x != y, ListedColormap([_colours.FAINT]))):
        ax.pcolormesh(borders, borders, np.ma.masked_where(hidden, cells), cmap=cmap, **style)
    if len(shown) <= _MOST_WITH_NUMBERS:
        for column, row in combinations_with_replacement(range(len(shown)), 2):
            cell = cells[row, column]
            color = "white" if row != column and cell > 0.65 * top else _colours.INK
            text = _text.number(cell, top) if cell >= top / 200 else ""
            ax.text(column, row, text, ha="center", va="center", size=SMALL_TYPE - 1, color=color)
    ax.set_xticks(range(len(shown)), names, rotation=40, ha="right", rotation_mode="anchor")
    ax.set_yticks(range(len(shown)), names)
    ax.set_ylim(borders[-1], borders[0])
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    canvas.key([("main effect", _colours.FAINT)], loc="upper right")
    label = _table.label_with_scale("Mean |interaction value|", explanation)
    canvas.colour_bar(_colours.STRENGTH, 0, top, label)
    return canvas.finish()


def _read(given: Any, names: Sequence[str] | None) -> Explanation:
    if isinstance(given, np.ndarray):
        if given.ndim != 2:
            raise ValueError(
                f"An array must be one (p, p) matrix, not {given.shape}. "
                "If there are several outputs, choose one with [..., 0]."
            )
        given = Explanation(given, feature_names=names, axes=("feature", "feature"))
    elif names is not None:
        raise ValueError("feature_names is for an array; an Explanation has its own.")
    explanation = _table.one_output(given)
    if explanation.axes.count("feature") != 2 or len(set(explanation.shape[-2:])) > 1:
        raise ValueError(
            "This plot needs square matrices of interactions. Pass explainer(X, interactions=True) "
            "or explainer.interaction_strength(X)."
        )
    if names is not None and len(names) != len(explanation):
        raise ValueError(f"There are {len(names)} feature_names for {len(explanation)} features.")
    return explanation
