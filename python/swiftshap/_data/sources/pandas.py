"""pandas data frames."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from swiftshap._data.sources import arrow, objects
from swiftshap._data.table import (
    Categories,
    Numbers,
    Part,
    Table,
    Unreadable,
    list_index,
    table_of_parts,
)

#: Up to this many values, copying them is quicker than making a shallow copy of the frame.
_FEW_VALUES = 2**16


def open_frame(frame: Any) -> Table:
    """A table that later edits to the frame do not reach."""
    names, n_rows = tuple(list_index(frame.columns)), len(frame.index)
    if n_rows * len(names) <= _FEW_VALUES:
        return table_of_parts(_split(frame, 0, n_rows, copy=True), names, n_rows)
    blocks = frame._mgr.blocks
    is_one_block = len(blocks) == 1 and _is_numeric_array(blocks[0].values)
    # A shallow copy is enough with copy-on-write, the default from pandas 3.
    kept = frame.copy(deep=False)
    return Table(kept, names, n_rows, len(names), _split, is_one_block=is_one_block)


def _is_numeric_array(values: Any) -> bool:
    return isinstance(values, np.ndarray) and values.dtype.kind in "biuf"


def _split(frame: Any, start: int, stop: int, copy: bool = False) -> list[Part]:
    """With `copy`, the range must be all the rows."""
    # The blocks are private API, used because the public way builds a Series for each column,
    # which takes longer than explaining a row.
    parts: list[Part] = []
    for block in frame._mgr.blocks:
        values, places = block.values, block.mgr_locs
        if _is_numeric_array(values):
            columns = places.as_slice if places.is_slice_like else places.as_array
            parts.append(Numbers(columns, values.copy("K") if copy else values[:, start:stop]))
        elif isinstance(values, np.ndarray):
            parts.extend(map(objects.read_array, places.as_array.tolist(), values[:, start:stop]))
        else:
            parts.append(read_extension(places.as_array.item(0), values, start, stop))
    return parts


def read_extension(column: int, values: Any, start: int, stop: int) -> Part:
    """Read rows of one of pandas' own array types. Later edits to it do not reach the result."""
    pd = sys.modules["pandas"]
    dtype = values.dtype
    if type(dtype) is pd.CategoricalDtype:
        # The public `codes` is several times slower.
        return Categories(column, values._ndarray[start:stop].copy(), dtype.categories)
    if isinstance(values, pd.arrays.ArrowExtensionArray):
        return arrow.read_array(column, values.__arrow_array__(), start, stop)
    if dtype.kind in "mMc":
        return Unreadable(column, dtype)
    if stop - start != len(values):
        values = values[start:stop]
    if dtype.kind not in "biuf":
        return objects.read_list(column, values.tolist())
    if isinstance(dtype, pd.SparseDtype):
        return objects.read_array(column, np.array(values))
    return Numbers(column, values.to_numpy(dtype=np.float64, na_value=np.nan, copy=True))
