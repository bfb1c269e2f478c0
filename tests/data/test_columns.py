"""Matching an input's columns to the model's features."""

from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from swiftshap._data import RowReader
from swiftshap._schema import Schema
from tests.data.support import LABELLED, NUMERIC, assert_encodes, encode

UNDERSCORED = Schema(2, ("a_b", "c"), spaces_become_underscores=True)


def frame(*names):
    return pd.DataFrame([range(len(names))], columns=list(names))


def test_columns_are_matched_by_name_and_keep_their_order():
    rows = RowReader(Schema(3, ("a", "b", "c"))).read(frame("c", "a", "b"))
    assert rows.names == ("c", "a", "b")
    assert rows.columns.tolist() == [1, 2, 0]


@pytest.mark.parametrize(
    ("schema", "X", "names", "expected"),
    [
        (Schema(2), frame("y", "x"), ("y", "x"), [0, 1]),
        (NUMERIC, frame(0, 1), None, [0, 1]),
        (Schema(2, ("1", "0")), frame(0, 1), ("0", "1"), [1, 0]),
        (Schema(2, ("5", "7")), frame(7, 5), ("7", "5"), [1, 0]),
        (Schema(2, ("x 1", "x 2")), frame(("x", 2), ("x", 1)), ("x 2", "x 1"), [1, 0]),
        (UNDERSCORED, frame("c", "a b"), ("c", "a b"), [1, 0]),
    ],
)
def test_names_are_read_as_the_libraries_store_them(schema, X, names, expected):
    assert RowReader(schema).read(X).names == names
    assert_encodes(schema, X, [expected])


@pytest.mark.parametrize(
    ("schema", "X", "message"),
    [
        (NUMERIC, frame("a"), r"lacks 1 .*\('b'\)"),
        (NUMERIC, frame("a", "b", "y"), r"does not use \('y'\)"),
        (NUMERIC, {"a": 1, "B": 2}, r"\('b'\) and .*\('B'\)"),
        (NUMERIC, frame("a", "a", "b"), "cannot tell apart: 'a', 'a'"),
        (NUMERIC, frame(0, 1, 2), "3 columns"),
        (Schema(2), frame("a"), "1 columns"),
        (Schema(2, ("1", "2")), frame(0, 1), r"lacks 1 .*\('2'\)"),
        (UNDERSCORED, frame("a b", "a_b"), "cannot tell apart: 'a b', 'a_b'"),
        (NUMERIC, {"a": [1, 2], "b": [1]}, "'b' of X has 1 values"),
        (NUMERIC, {"a": [1], "b": 1}, "'b' of X is not a flat sequence"),
        (NUMERIC, {"a": 1, "b": [1]}, "'b' of X holds"),
        (NUMERIC, {"a": pd.Series([1, 2]), "b": pd.Series([1, 2], [1, 0])}, "different indexes"),
    ],
)
def test_misfits_are_named(schema, X, message):
    with pytest.raises(ValueError, match=message):
        encode(schema, X)


def test_a_frame_changed_in_place_is_read_afresh():
    reader = RowReader(LABELLED)
    X = pd.DataFrame({"a": [5], "b": pd.Categorical(["red"])})
    assert_encodes(reader, X, [[5, 0]])
    X["b"] = X["b"].cat.rename_categories(["blue"])
    X["a"] = X.pop("a")
    assert_encodes(reader, X, [[5, 2]])


def test_one_reader_serves_many_threads():
    reader = RowReader(LABELLED)
    frames = [pd.DataFrame({"a": [0], "b": pd.Categorical([c])}) for c in LABELLED.labels[1]]
    with ThreadPoolExecutor(3) as pool:
        seen = pool.map(lambda X: {encode(reader, X)[0, 1] for _ in range(300)}, frames)
    assert list(seen) == [{0}, {1}, {2}]
