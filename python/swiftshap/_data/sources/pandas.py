"""pandas data frames."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from swiftshap._data.sources import arrow, objects
from swiftshap._data.table import Categories, Numbers, Part, Table, Unreadable, list_index


def open_frame(frame: Any) -> Table:
    names = tuple(list_index(frame.columns))
    # With copy-on-write, the default from pandas 3, later edits do not reach a shallow copy.
    return Table(frame.copy(deep=False), names, len(frame.index), len(names), _split)


def _split(frame: Any, start: int, stop: int) -> list[Part]:
    # The blocks are private API, used because the public way builds a Series for each column,
    # which takes longer than explaining a row.
    parts: list[Part] = []
    for block in frame._mgr.blocks:
        values, places = block.values, block.mgr_locs
        if not isinstance(values, np.ndarray):
            parts.append(read_extension(places.as_array.item(0), values, start, stop))
        elif values.dtype.kind in "biuf":
            parts.append(Numbers(places.indexer, values[:, start:stop]))
        else:
            parts.extend(map(objects.read_array, places.as_array.tolist(), values[:, start:stop]))
    return parts


def read_extension(column: int, values: Any, start: int, stop: int) -> Part:
    """Read rows of one of pandas' own array types."""
    pd = sys.modules["pandas"]
    dtype = values.dtype
    if type(dtype) is pd.CategoricalDtype:
        return Categories(column, values.codes[start:stop], dtype.categories)
    if isinstance(values, pd.arrays.ArrowExtensionArray):
        return arrow.read_array(column, values.__arrow_array__(), start, stop)
    if dtype.kind in "mMc":
        return Unreadable(column, dtype)
    if stop - start != len(values):
        values = values[start:stop]
    if dtype.kind not in "biuf":
        return objects.read_list(column, values.tolist())
    if isinstance(dtype, pd.SparseDtype):
        return objects.read_array(column, np.asarray(values))
    return Numbers(column, values.to_numpy(dtype=np.float64, na_value=np.nan))
