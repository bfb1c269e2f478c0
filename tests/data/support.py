"""Shared by the tests of the input layer."""

import numpy as np

from swiftshap._data import RowReader
from swiftshap._schema import Schema

NAN = np.nan
NUMERIC = Schema(2, ("a", "b"))
COLOURS = ("red", "green", "blue")
LABELLED = Schema(2, ("a", "b"), categorical=frozenset({1}), labels={1: COLOURS})


def encode(reader, X):
    """What the engine would see of X, in the model's feature order."""
    rows = (RowReader(reader) if isinstance(reader, Schema) else reader).read(X)
    chunks = list(rows.chunks())
    for chunk in chunks:
        assert type(chunk) is np.ndarray
        assert chunk.dtype in (np.float32, np.float64)
        assert chunk.flags.aligned
    matrix = np.concatenate(chunks)
    assert len(matrix) == rows.n_rows
    return matrix if rows.columns is None else matrix[:, rows.columns]


def assert_encodes(reader, X, expected):
    actual = encode(reader, X).astype(np.float64)
    np.testing.assert_array_equal(actual, np.array(expected, dtype=np.float64), strict=True)
