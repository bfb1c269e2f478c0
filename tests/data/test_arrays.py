"""NumPy arrays, nested lists and sparse matrices."""

import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from swiftshap._data import RowReader
from swiftshap._schema import Schema
from tests.data.support import LABELLED, NAN, NUMERIC, assert_encodes, encode

GRID = np.array([[1.0, 0.0], [0.0, 1.0], [1.0, 1.0]])


@pytest.mark.parametrize("X", [GRID, GRID.astype("f4"), np.asfortranarray(GRID), GRID[::-2]])
def test_float_array_is_not_copied(X):
    (chunk,) = RowReader(NUMERIC).read(X).chunks()
    assert chunk is X


@pytest.mark.parametrize("dtype", ["?", "i1", "u8", ">i4", "f2", ">f4", ">f8", "g", "O"])
def test_any_numeric_type(dtype):
    assert_encodes(NUMERIC, GRID.astype(dtype), GRID)


def test_unaligned_array():
    X = np.frombuffer(b"\0" + GRID.tobytes(), offset=1).reshape(3, 2)
    assert_encodes(NUMERIC, X, GRID)


def test_matrix():
    assert_encodes(NUMERIC, GRID.view(np.matrix), GRID)


@pytest.mark.parametrize("dtype", [float, int, object])
def test_masked_entries_are_missing(dtype):
    X = np.ma.array([[1, 2]], mask=[[False, True]], dtype=dtype)
    assert_encodes(NUMERIC, X, [[1, NAN]])
    assert X.data[0, 1] == 2


def test_integers_round_as_the_library_rounds_them():
    X = np.array([[2**24 + 1, 0]])
    assert_encodes(NUMERIC, X, X)
    assert_encodes(replace(NUMERIC, integer_arrays_are_float32=True), X, [[2**24, 0]])


def test_lists_hold_labels_codes_and_missing_values():
    X = [[1.5, "blue"], [None, 1], [pd.NA, None]]
    assert_encodes(LABELLED, X, [[1.5, 2], [NAN, 1], [NAN, NAN]])


@pytest.mark.parametrize("X", [[1, 2], (1.0, 2), np.array([1.0, 2.0])])
def test_flat_input_is_a_single_row(X):
    rows = RowReader(NUMERIC).read(X)
    assert rows.single
    assert rows.data.shape == (2,)
    assert_encodes(NUMERIC, X, [[1, 2]])


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (np.zeros((2, 3)), "3 columns, but the model has 2"),
        (np.zeros((2, 2, 2)), r"shape \(2, 2, 2\)"),
        (np.zeros((1, 2), complex), "complex128"),
        (np.zeros((1, 2), "M8[ns]"), "datetime64"),
        ([[1, 2], [3]], "differ in length"),
        ([[1, "2"]], "Column 1 of X holds the text '2'"),
        (np.array([[1, np.timedelta64(1, "ns")]], object), "Column 1 of X .* not a real number"),
        (sparse.csr_matrix((1, 3)), "3 columns"),
    ],
)
def test_refused_arrays(X, message):
    with pytest.raises(ValueError, match=message):
        encode(NUMERIC, X)


def test_what_is_not_a_table_is_refused():
    with pytest.raises(TypeError, match="data is a str"):
        RowReader(NUMERIC).read("rows.csv", "data")


@pytest.mark.parametrize("kind", [sparse.coo_matrix, sparse.coo_array])
@pytest.mark.parametrize("layout", ["coo", "csr", "csc", "lil"])
@pytest.mark.parametrize("absent", [0, NAN])
def test_sparse_keeps_stored_zeros_and_adds_repeats(kind, layout, absent):
    X = kind(([0, 2, 3], ([0, 1, 1], [0, 1, 1])), shape=(3, 2)).asformat(layout)
    schema = replace(NUMERIC, absent_is_missing=absent != 0)
    assert_encodes(schema, X, [[0, absent], [absent, 5], [absent, absent]])


@pytest.mark.parametrize("layout", ["dok", "dia", "bsr"])
def test_other_sparse_formats(layout):
    assert_encodes(NUMERIC, sparse.coo_array(GRID).asformat(layout), GRID)


def test_sparse_input_is_left_unchanged():
    X = sparse.csr_matrix(([1.0, 2.0, 3.0], [1, 0, 1], [0, 3]), shape=(1, 2))
    assert_encodes(replace(NUMERIC, absent_is_missing=True), X, [[2, 4]])
    assert X.indices.tolist() == [1, 0, 1]


@pytest.mark.parametrize(
    "X", [np.broadcast_to(np.int8(1), (200_000, 100)), sparse.csr_matrix((200_000, 100))]
)
def test_working_memory_does_not_grow_with_the_rows(X):
    tracemalloc.start()
    try:
        n_rows = sum(len(chunk) for chunk in RowReader(Schema(100)).read(X).chunks())
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert n_rows == 200_000
    assert peak < 40e6  # Two chunks are alive at a time; the whole would take 160 MB.


def test_arrays_and_dicts_import_no_frame_library():
    script = """
import sys
from swiftshap._data import RowReader
from swiftshap._schema import Schema
for X in [[1, None]], {"a": 1, "b": 2}, {"a": [1], "b": [2]}:
    RowReader(Schema(2)).read(X)
assert not {"narwhals", "pandas", "polars", "pyarrow", "scipy"} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
