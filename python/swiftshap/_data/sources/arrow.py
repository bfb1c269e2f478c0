"""PyArrow tables and record batches."""

from __future__ import annotations

import sys
from collections import defaultdict, deque
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from swiftshap._data.sources import objects
from swiftshap._data.table import Categories, Numbers, Objects, Part, Table, Unreadable

#: Up to this many rows, making Python strings is quicker than calling Arrow to number them.
_FEW_ROWS = 32
#: Up to this many rows, Arrow joins columns in less time than it takes to fetch them one by one.
_MOST_ROWS_JOINED = 256
_FEWEST_COLUMNS_JOINED = 4


class _Layout(NamedTuple):
    """What a schema says about reading its tables. Asking it takes longer than explaining a row."""

    schema: Any
    names: tuple[str, ...]
    #: Sets of columns with one numeric type, and whether that type is a float.
    groups: list[tuple[list[int], bool]]
    others: list[int]


_recent_layouts: deque[_Layout] = deque(maxlen=8)


def open_table(table: Any) -> Table:
    names = _layout_of(table.schema).names
    return Table(table, names, table.num_rows, len(names), _split)


def _layout_of(schema: Any) -> _Layout:
    for layout in _recent_layouts.copy():  # Another thread may add to it.
        if layout.schema.equals(schema):
            return layout
    types = sys.modules["pyarrow"].types
    columns_of_type = defaultdict(list)
    for column, dtype in enumerate(schema.types):
        is_numeric = types.is_integer(dtype) or types.is_float32(dtype) or types.is_float64(dtype)
        columns_of_type[dtype if is_numeric else None].append(column)
    layout = _Layout(schema, tuple(schema.names), [], [])
    for dtype, columns in columns_of_type.items():
        if dtype is None or len(columns) < _FEWEST_COLUMNS_JOINED:
            layout.others.extend(columns)
        else:
            layout.groups.append((columns, types.is_floating(dtype)))
    layout.others.sort()
    _recent_layouts.appendleft(layout)
    return layout


def _split(table: Any, start: int, stop: int) -> list[Part]:
    if not (0 < stop - start <= _MOST_ROWS_JOINED and hasattr(table, "to_tensor")):
        return [read_array(c, array, start, stop) for c, array in enumerate(table.columns)]
    layout = _layout_of(table.schema)
    rows = _rows_of(table, start, stop)
    parts: list[Part] = []
    apart = list(layout.others)
    for columns, is_float in layout.groups:
        group = rows if len(columns) == len(layout.names) else rows.select(columns)
        try:
            tensor = group.to_tensor(null_to_nan=is_float, row_major=False)
        except TypeError:  # Some integer is null. The other columns must stay integers.
            apart += columns
        else:
            parts.append(Numbers(columns, tensor.to_numpy().T))
    return parts + [read_array(column, table.column(column), start, stop) for column in apart]


def read_array(column: int, whole: Any, start: int, stop: int) -> Part:
    """Read rows of an Array or a ChunkedArray."""
    types = sys.modules["pyarrow"].types
    dtype = whole.type
    if types.is_dictionary(dtype):
        return _read_dictionary(column, whole, start, stop)
    array = _rows_of(whole, start, stop)
    if types.is_floating(dtype) or types.is_integer(dtype):
        return Numbers(column, array.to_numpy(zero_copy_only=False))
    if types.is_boolean(dtype) or types.is_null(dtype):
        return Numbers(column, array.cast("float64").to_numpy(zero_copy_only=False))
    is_text = types.is_string(dtype) or types.is_large_string(dtype)
    if is_text and len(array) > _FEW_ROWS:
        encoded = _combine(array).dictionary_encode()
        return Objects(column, _codes(encoded), encoded.dictionary.to_pylist())
    # Arrow's own cast of a decimal is not always the nearest float, as Python's is.
    if is_text or types.is_decimal(dtype) or str(dtype) == "string_view":
        return objects.read_list(column, array.to_pylist())
    return Unreadable(column, dtype)


def _read_dictionary(column: int, whole: Any, start: int, stop: int) -> Categories:
    chunks = whole.chunks if hasattr(whole, "num_chunks") else [whole]
    if len(chunks) == 1:
        first = chunks[0]
        return Categories(
            column, _codes(_rows_of(first, start, stop)), first.dictionary.to_pylist()
        )
    merged = _combine(whole.slice(start, stop - start))
    if chunks and all(chunk.dictionary.equals(chunks[0].dictionary) for chunk in chunks[1:]):
        return Categories(column, _codes(merged), chunks[0].dictionary.to_pylist())
    labels = merged.dictionary.to_pylist()
    return Categories(column, _codes(merged), labels, has_fixed_codes=False)


def _rows_of(whole: Any, start: int, stop: int) -> Any:
    return whole if stop - start == len(whole) else whole.slice(start, stop - start)


def _combine(array: Any) -> Any:
    if not hasattr(array, "num_chunks"):
        return array
    return array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()


def _codes(encoded: Any) -> NDArray[np.intp]:
    indices = encoded.indices.to_numpy(zero_copy_only=False)  # Floats, if any is null.
    if indices.dtype.kind == "f":
        indices = np.where(np.isnan(indices), -1, indices)
    codes: NDArray[np.intp] = indices.astype(np.intp)
    return codes
