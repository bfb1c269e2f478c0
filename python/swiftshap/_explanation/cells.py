"""Reading a few cells of an Explanation's data."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from swiftshap._data import LazyData
from swiftshap._explanation.indexing import is_sparse

if TYPE_CHECKING:
    from swiftshap._explanation.explanation import Explanation

#: Takes a feature and some rows, and gives what those rows have there.
CellReader = Callable[[int, NDArray[np.intp]], NDArray[Any]]


def cell_reader(explanation: Explanation, shape: tuple[int, int]) -> CellReader | None:
    """Reads `display_data` if there is any, else `data`. None if there is neither."""
    data = explanation.display_data
    if data is None:
        source = explanation._data
        if isinstance(source, LazyData) and not source.is_built:
            return source.cell_reader()
        data = explanation.data
    if data is None:
        return None
    if is_sparse(data):
        table = data.reshape(shape).tocsr()
        return lambda feature, rows: table[rows][:, [feature]].toarray().ravel()
    array = np.asarray(
        np.ma.filled(data.astype(float), np.nan) if hasattr(data, "mask") else data
    ).reshape(shape)
    return lambda feature, rows: array[rows, feature]
