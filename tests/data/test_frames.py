"""Every container gives the same numbers, and keeps its original values."""

import datetime
import pickle
from decimal import Decimal
from itertools import product
from unittest import mock

import narwhals
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from swiftshap._data import RowReader, rows
from swiftshap._schema import Schema
from tests.data.support import COLOURS, LABELLED, NAN, NUMERIC, assert_encodes, encode

MIXED = Schema(4, ("real", "count", "flag", "colour"), labels={3: COLOURS})
ROW = st.tuples(
    st.none() | st.floats(),
    st.none() | st.integers(-(2**40), 2**40),
    st.none() | st.booleans(),
    st.none() | st.sampled_from(COLOURS),
)


def containers(columns, categories):
    """One table in each form that has column names."""
    arrow_types = dict(zip(MIXED.names, ("float64", "int64", "bool", "string"), strict=True))
    arrow = pa.table({name: pa.array(v, arrow_types[name]) for name, v in columns.items()})
    position = arrow.schema.get_field_index("colour")
    pieces = [arrow["colour"].slice(0, 1), arrow["colour"].slice(1)]
    chunks = [piece.combine_chunks().dictionary_encode() for piece in pieces]
    plain = pd.DataFrame(columns, dtype=object)
    nullable = plain.astype(
        {"real": float, "count": "Int64", "flag": "boolean", "colour": "string[python]"}
    )
    categorical = nullable.assign(colour=pd.Categorical(columns["colour"], categories))
    polars = pl.from_arrow(arrow)
    enum = polars.cast({"colour": pl.Enum(categories)})
    yield from (columns, plain, nullable, categorical, arrow, polars, enum)
    yield arrow.to_pandas()
    yield arrow.to_pandas(types_mapper=pd.ArrowDtype)
    yield arrow.set_column(position, "colour", pa.chunked_array(chunks))
    yield from arrow.to_batches()
    yield polars.cast({"colour": pl.Categorical})
    yield narwhals.from_native(enum)
    for table in (categorical, enum, arrow):
        yield {name: table[name] for name in columns}


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(
    records=st.lists(ROW, max_size=5),
    repeats=st.sampled_from([1, 20]),
    order=st.permutations(range(4)),
    categories=st.permutations([*COLOURS, "unused"]),
    chunk_values=st.sampled_from([8, 160, rows.CHUNK_VALUES]),
)
@example([], 1, [0, 1, 2, 3], list(COLOURS), 8)
@example([(None,) * 4], 40, [0, 1, 2, 3], list(COLOURS), 160)
def test_all_containers_encode_alike(records, repeats, order, categories, chunk_values):
    records = records * (repeats if chunk_values > 8 else 1)
    code = {None: None, "red": 0, "green": 1, "blue": 2}
    expected = np.array([(*r[:3], code[r[3]]) for r in records], dtype=float).reshape(-1, 4)
    columns = {MIXED.names[j]: [record[j] for record in records] for j in order}
    reader = RowReader(MIXED)
    with mock.patch.object(rows, "CHUNK_VALUES", chunk_values):
        for X in containers(columns, categories):
            assert_encodes(reader, X, expected)
        assert_encodes(reader, np.array(records, dtype=object).reshape(-1, 4), expected)
    if records:
        first = {name: values[0] for name, values in columns.items()}
        for X in (first, pd.Series(first, dtype=object), list(records[0])):
            assert reader.read(X).single
            assert_encodes(reader, X, expected[:1])


@pytest.mark.parametrize(
    "X",
    [
        pd.DataFrame({"a": [0.1, NAN], "b": pd.arrays.SparseArray([0, 3], fill_value=0)}),
        pd.DataFrame({"a": pd.arrays.SparseArray([0.1, NAN]), "b": np.array([0, 3], "u1")}),
        pd.DataFrame({"a": [Decimal("0.1"), pd.NA], "b": pd.array([0, 3], "Float32")}),
        pd.DataFrame({"b": [0.0, 3.0], "a": [0.1, NAN]})[["a", "b"]],
        pd.DataFrame(np.array([[0.0, 0.1], [3.0, NAN]]), columns=["b", "a"]).iloc[:, ::-1],
        pl.DataFrame({"a": [Decimal("0.1"), None], "b": [0, 3]}),
        pa.table({"a": [Decimal("0.1"), None], "b": [0, 3]}),
    ],
)
def test_other_numeric_columns(X):
    assert_encodes(NUMERIC, X, [[0.1, 0], [NAN, 3]])


def test_many_labels_in_a_polars_categorical():
    labels = tuple(f"label {i}" for i in range(50))
    X = pl.DataFrame({"a": pl.Series(labels[::-1], dtype=pl.Categorical)})
    assert_encodes(Schema(1, labels={0: labels}), X, np.arange(50)[::-1, None])


@pytest.mark.parametrize("make", [dict, pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize(
    "value",
    [
        "1.5",
        b"1",
        [1],
        datetime.date(2020, 1, 1),
        datetime.datetime(2020, 1, 1),
        datetime.datetime(2020, 1, 1, tzinfo=datetime.UTC),
        datetime.timedelta(1),
    ],
)
def test_what_is_not_a_number_is_refused_by_name(make, value):
    with pytest.raises(ValueError, match="Column 'b' of X"):
        encode(NUMERIC, make({"a": [1.0], "b": [value]}))


@pytest.mark.parametrize("X", [pd.DataFrame({"a": [1], "b": [1j]}), {"a": 1, "b": np.cdouble(1)}])
def test_complex_numbers_are_refused(X):
    with pytest.raises(ValueError, match="Column 'b' of X"):
        encode(NUMERIC, X)


def test_lazy_frame_is_refused():
    with pytest.raises(TypeError, match="lazy LazyFrame"):
        encode(NUMERIC, pl.LazyFrame({"a": [1], "b": [1]}))


@pytest.mark.parametrize("make", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_data_holds_the_original_labels_in_the_inputs_order(make):
    data = RowReader(LABELLED).read(make({"b": ["blue", "red"], "a": [1.5, 2.5]})).data
    assert pickle.loads(pickle.dumps(data)).array.tolist() == [["blue", 1.5], ["red", 2.5]]


def test_data_of_a_single_row_is_flat():
    assert RowReader(LABELLED).read({"a": 1, "b": "red"}).data.array.tolist() == [1, "red"]
    assert RowReader(NUMERIC).read({"a": 1, "b": 2}).data.array.dtype == np.float64


@pytest.mark.skipif(pd.__version__ < "3", reason="needs copy-on-write")
@pytest.mark.parametrize("repeats", [1, 20_000])
@pytest.mark.parametrize("dtype", ["float64", "Float64", "float64[pyarrow]", object])
def test_data_ignores_later_edits_to_a_pandas_frame(dtype, repeats):
    a, b = pd.Series([1.0, 2.0] * repeats, dtype=dtype), pd.Categorical(["red", "blue"] * repeats)
    X = pd.DataFrame({"a": a, "b": b})
    data = RowReader(LABELLED).read(X).data
    X.loc[0, "a"], X.loc[0, "b"] = 9.0, "blue"
    assert data.array[:2].tolist() == [[1.0, "red"], [2.0, "blue"]]


def test_long_frame_of_floats_is_read_whole_where_it_lies():
    X = pd.DataFrame(np.zeros((rows.CHUNK_VALUES, 2), np.float32), columns=["a", "b"])
    (matrix,) = RowReader(NUMERIC).read(X).chunks()
    assert np.shares_memory(matrix, X.to_numpy())


@pytest.mark.parametrize("chunk_values", [20, rows.CHUNK_VALUES])
def test_one_reader_follows_changes_of_types_and_column_order(chunk_values):
    names = tuple("abcdefghij")
    reader = RowReader(Schema(len(names), names))
    whole = np.arange(50.0).reshape(5, 10)
    with_gap = np.where(whole == 12, NAN, whole)
    kinds = ["int8", "uint64", "float32", "float64"]
    with mock.patch.object(rows, "CHUNK_VALUES", chunk_values):
        for first, second, step, values in product(kinds, kinds, [1, -1], [whole, with_gap]):
            types = [first] * 5 + [second] * 5
            arrays = [pa.array(values[:, j], from_pandas=True).cast(types[j]) for j in range(10)]
            table = pa.table(arrays[::step], names[::step])
            in_pieces = pa.concat_tables([table.slice(0, 2), table.slice(2)])
            batch = table.to_batches()[0]
            for X in (table, in_pieces, batch, table.to_pandas(), pl.from_arrow(table)):
                assert_encodes(reader, X, values)
                assert_encodes(reader, X[1:], values[1:])


def test_data_keeps_arrow_integers_beside_labels():
    X = pa.table({**{name: [2**60 + 1] for name in "abcd"}, "e": ["red"]})
    data = RowReader(Schema(5, labels={4: COLOURS})).read(X).data
    assert data.array.tolist() == [[2**60 + 1] * 4 + ["red"]]


def test_data_ignores_later_edits_to_a_polars_frame():
    X = pl.DataFrame({"a": [1.0], "b": [2.0]})
    data = RowReader(NUMERIC).read(X).data
    X[0, "a"] = 9.0
    assert data.array.tolist() == [[1.0, 2.0]]
