"""Numeric NumPy arrays and SciPy sparse matrices. Their categories are already codes."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from swiftshap._data.rows import Chunks, Matrix, convert_in_chunks
from swiftshap._schema import Schema

_ENGINE_TYPES = frozenset({np.dtype(np.float32), np.dtype(np.float64)})


def is_engine_ready(array: NDArray[Any]) -> bool:
    """Whether the engine can read this array where it lies."""
    return type(array) is np.ndarray and array.dtype in _ENGINE_TYPES and array.flags.aligned


def dense_numbers(array: NDArray[Any], schema: Schema) -> Matrix | Chunks:
    """The numbers of a 2-D array of floats, integers or booleans, which may be masked."""
    if is_engine_ready(array):
        return array
    rounds = schema.integer_arrays_are_float32 and array.dtype.kind in "iu"
    dtype = np.float32 if rounds else np.float64

    def convert(start: int, stop: int) -> Matrix:
        piece = array[start:stop]
        matrix: Matrix = np.array(piece, dtype=dtype)
        if hasattr(piece, "mask"):
            matrix[np.ma.getmaskarray(piece)] = np.nan
        return matrix

    return convert_in_chunks(convert, *array.shape)


def sparse_numbers(sparse: Any, schema: Schema) -> Matrix | Chunks:
    """The numbers of a 2-D sparse matrix. Repeated entries add up, as they do in SciPy."""
    by_row = sparse.tocsr()
    dtype = np.float32 if by_row.dtype == np.float32 else np.float64

    def convert(start: int, stop: int) -> Matrix:
        piece = by_row[start:stop]
        matrix: Matrix = piece.toarray().astype(dtype, copy=False)
        if schema.absent_is_missing:
            stored = np.repeat(np.arange(stop - start), np.diff(piece.indptr)), piece.indices
            values = matrix[stored]
            matrix.fill(np.nan)
            matrix[stored] = values
        return matrix

    return convert_in_chunks(convert, *by_row.shape)
