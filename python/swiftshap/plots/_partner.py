"""Guessing, from Shapley values alone, which feature another interacts with most."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from swiftshap.plots import _rows
from swiftshap.plots._column import Column, Floats
from swiftshap.plots._table import Table

_ROWS_USED = 4000
_CANDIDATES = 60


def strongest_partner(own: Table, feature: int, others: Table) -> int | None:
    """The feature of `others` that best accounts for the vertical spread of a scatter plot.

    Rows with the same value of a feature get different Shapley values only by interaction. So
    the feature's own trend is removed, and each candidate is scored by the variance left once
    rows are also grouped by it.
    """
    rows = _rows.sample(own.n_rows, _ROWS_USED)
    column = Column.of(own.cells(feature, rows))
    groups = column.groups(int(np.clip(len(rows) // 40, 2, 25)))
    spread = _less_means(own.values[rows, feature], groups)
    # Within a group the feature still varies, and anything correlated with it would score.
    drift = _less_means(np.nan_to_num(column.numbers, posinf=0, neginf=0), groups)
    slopes = np.bincount(groups, drift * spread) / np.maximum(np.bincount(groups, drift**2), 1e-300)
    spread = spread - slopes[groups] * drift

    def variance_left(candidate: int) -> float:
        split = Column.of(others.cells(candidate, rows)).groups(4)
        kinds, cells = np.unique(groups * (split.max() + 1) + split, return_inverse=True)
        # Dividing by the degrees of freedom stops a feature with many labels from winning.
        freedom = len(rows) - len(kinds)
        return float((_less_means(spread, cells) ** 2).sum() / freedom) if freedom else np.inf

    candidates = [other for other in others.ranking() if others.names[other] != own.names[feature]]
    return min(candidates[:_CANDIDATES], key=variance_left, default=None)


def _less_means(values: Floats, groups: NDArray[Any]) -> Floats:
    means = np.bincount(groups, values) / np.maximum(np.bincount(groups), 1)
    centred: Floats = values - means[groups]
    return centred
