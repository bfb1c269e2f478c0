"""PyArrow tables and record batches."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swiftshap._data.sources import objects
from swiftshap._data.table import Categories, Numbers, Objects, Part, Table, Unreadable

#: Up to this many rows, making Python strings is quicker than calling Arrow to number them.
_FEW_ROWS = 32


def open_table(table: Any) -> Table:
    return Table(table, tuple(table.schema.names), table.num_rows, table.num_columns, _split)


def _split(table: Any, start: int, stop: int) -> list[Part]:
    return [read_array(column, array, start, stop) for column, array in enumerate(table.columns)]


def read_array(column: int, whole: Any, start: int, stop: int) -> Part:
    """Read rows of an Array or a ChunkedArray."""
    types = sys.modules["pyarrow"].types
    dtype = whole.type
    if types.is_dictionary(dtype):
        return _read_dictionary(column, whole, start, stop)
    array = whole if stop - start == len(whole) else whole.slice(start, stop - start)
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
    chunks = getattr(whole, "chunks", [whole])
    if chunks and all(chunk.dictionary.equals(chunks[0].dictionary) for chunk in chunks[1:]):
        codes = _codes(_combine(whole.slice(start, stop - start)))
        return Categories(column, codes, chunks[0].dictionary.to_pylist())
    merged = _combine(whole.slice(start, stop - start))
    labels = merged.dictionary.to_pylist()
    return Categories(column, _codes(merged), labels, has_fixed_codes=False)


def _combine(array: Any) -> Any:
    if not hasattr(array, "chunks"):
        return array
    return array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()


def _codes(encoded: Any) -> NDArray[np.intp]:
    indices = encoded.indices.to_numpy(zero_copy_only=False)  # Floats, if any is null.
    if indices.dtype.kind == "f":
        indices = np.where(np.isnan(indices), -1, indices)
    codes: NDArray[np.intp] = indices.astype(np.intp)
    return codes
