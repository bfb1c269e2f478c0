"""Reading a few cells of an Explanation's data."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swiftshap._data.table import LazyData, Numbers, Part, Unreadable, values_of
from swiftshap._explanation import Explanation

#: Takes a feature and some rows, and gives what those rows have there.
CellReader = Callable[[int, NDArray[np.intp]], NDArray[Any]]


def cell_reader(explanation: Explanation, shape: tuple[int, int]) -> CellReader | None:
    """Reads `display_data` if there is any, else `data`. None if there is neither."""
    data = explanation.display_data
    if data is None:
        source = explanation._data
        # With one category column, `data` makes every cell of a frame a Python object. For a
        # million rows that takes several times as long as the plot.
        if isinstance(source, LazyData) and "array" not in vars(source):
            return partial(_from_parts, source.table.parts(0, shape[0]), shape[1])
        data = explanation.data
    if data is None:
        return None
    if hasattr(data, "tocsr"):
        table = data.reshape(shape).tocsr()
        return lambda feature, rows: table[rows][:, [feature]].toarray().ravel()
    array = np.asarray(data).reshape(shape)
    return lambda feature, rows: array[rows, feature]


def _from_parts(
    parts: list[Part], n_features: int, feature: int, rows: NDArray[np.intp]
) -> NDArray[Any]:
    for part in parts:
        if isinstance(part, Numbers):
            columns = np.atleast_1d(np.arange(n_features)[part.columns]).tolist()
            if feature in columns:
                return np.asarray(np.atleast_2d(part.values)[columns.index(feature), rows], float)
        elif part.column == feature and not isinstance(part, Unreadable):
            return values_of(replace(part, codes=part.codes[rows]))
    return np.full(len(rows), np.nan)
