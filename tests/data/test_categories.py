"""What labels, codes and plain numbers mean for a categorical feature."""

from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from swiftshap._data import RowReader
from swiftshap._schema import Schema
from tests.data.support import LABELLED, NAN, NUMERIC, assert_encodes, encode

LENIENT = replace(LABELLED, unseen_label_is_missing=True)
INTEGERS = replace(LABELLED, labels={1: (2, 1, 30)})
UNLABELLED = replace(LABELLED, labels={})
DAMAGED = replace(UNLABELLED, damaged_labels="they were cut short")
UNPLACED = Schema(3, ("a", "b", "c"), unplaced_labels=(("x", "y"), ("y", "x")))


def frame(b):
    return pd.DataFrame({"a": 0.0, "b": b})


def category(values, categories=None):
    return frame(pd.Categorical(values, categories))


def dictionary_chunks(*chunks):
    b = pa.chunked_array([pa.array(chunk).dictionary_encode() for chunk in chunks])
    return pa.table({"a": np.zeros(len(b)), "b": b})


@pytest.mark.parametrize(
    ("schema", "X", "codes"),
    [
        (LABELLED, category(["red", None, "blue"], ["blue", "unused", "red"]), [0, NAN, 2]),
        (LABELLED, dictionary_chunks(["blue", "red"], ["green", None, "blue"]), [2, 0, 1, NAN, 2]),
        (LABELLED, frame([NAN]), [NAN]),
        (LABELLED, np.array([[0, 2]]), [2]),
        (LENIENT, category(["pink", "red"]), [NAN, 0]),
        (LENIENT, {"a": 0, "b": "pink"}, [NAN]),
        (INTEGERS, category([30, 2]), [2, 0]),
        (INTEGERS, category([30.0, NAN, 2.0]), [2, NAN, 0]),
        (INTEGERS, category([30, 2]).iloc[1], [0]),
        (INTEGERS, {"a": 0, "b": 2}, [0]),
        (INTEGERS, np.array([[0, 2]]), [2]),
        (replace(LABELLED, labels={1: (0, 1)}), frame([1, NAN, 0]), [1, NAN, 0]),
        (replace(LABELLED, labels={1: (False, True)}), frame([True, False]), [1, 0]),
        (UNLABELLED, category(["x", None], ["y", "x"]), [1, NAN]),
        (UNLABELLED, category([30, 2]), [1, 0]),
        (UNLABELLED, pl.DataFrame({"a": 0, "b": pl.Series(["x"], dtype=pl.Enum(["y", "x"]))}), [1]),
        (UNLABELLED, dictionary_chunks(["x", "y"], ["x", "y"]), [0, 1, 0, 1]),
        (UNLABELLED, frame([7]), [7]),
        (DAMAGED, frame([1]), [1]),
    ],
)
def test_codes(schema, X, codes):
    assert_encodes(schema, X, [[0, code] for code in codes])


@pytest.mark.parametrize(
    ("schema", "X", "message"),
    [
        (LABELLED, category(["red", "pink"]), "holds 'pink', which is not among"),
        (LABELLED, frame(["pink"]), "holds 'pink', which is not among"),
        (LABELLED, frame([1]), "could be labels or codes"),
        (LENIENT, category([1]), "labels of that type"),
        (LENIENT, {"a": 0, "b": 1}, "labels of that type"),
        (replace(INTEGERS, unseen_label_is_missing=True), frame(["30"]), "labels of that type"),
        (INTEGERS, frame([2, 1]), "could be labels or codes"),
        (INTEGERS, frame(pd.Series([2, None], dtype=object)), "could be labels or codes"),
        (NUMERIC, category([1, 2]), "is a category column"),
        (UNLABELLED, frame(["x"]), "stores no labels"),
        (UNLABELLED, pl.DataFrame({"a": 0, "b": pl.Series(["x"], dtype=pl.Categorical)}), "order"),
        (UNLABELLED, dictionary_chunks(["x"], ["y"]), "order in which values were loaded"),
        (replace(UNLABELLED, unseen_label_is_missing=True), category([30, 2]), "plain numbers"),
        (DAMAGED, category(["red"]), "they were cut short"),
        (DAMAGED, {"a": 0, "b": "red"}, "they were cut short"),
    ],
)
def test_refusals_name_the_column(schema, X, message):
    with pytest.raises(ValueError, match=f"Column 'b' of X .*{message}"):
        encode(schema, X)


def test_integers_in_an_object_array_are_ambiguous():
    with pytest.raises(ValueError, match="could be labels or codes"):
        encode(INTEGERS, np.array([[0, 2]], dtype=object))


def test_unplaced_labels_follow_the_models_column_order():
    X = pd.DataFrame({"c": pd.Categorical(["x"]), "b": [5], "a": pd.Categorical(["x"])})
    assert_encodes(UNPLACED, X, [[0, 5, 1]])


@pytest.mark.parametrize(
    "X", [category(["x"]).assign(c="x"), frame([1]).assign(c=1), {"a": 1, "b": 1, "c": 1}]
)
def test_unplaced_labels_need_the_training_category_columns(X):
    with pytest.raises(ValueError, match="category columns, but the model was trained on 2"):
        encode(UNPLACED, X)


def test_unplaced_labels_stay_where_the_background_put_them():
    reader = RowReader(UNPLACED)
    x = pd.Categorical(["x"], ["x", "y"])
    background = pd.DataFrame({"a": x, "b": 5, "c": x})
    reader.read_background(background)
    assert_encodes(reader, background[["c", "b", "a"]], [[0, 5, 1]])
    with pytest.raises(ValueError, match="Column 'b' of X is a category column"):
        reader.read(pd.DataFrame({"a": x, "b": x, "c": 5}))


@pytest.mark.parametrize("X", [category(["x"], ["y", "x"]), category(["x"]), frame([0])])
def test_without_labels_frames_must_have_the_backgrounds_categories(X):
    reader = RowReader(UNLABELLED)
    reader.read_background(category(["x", "y"]))
    assert_encodes(reader, category(["y"], ["x", "y"]), [[0, 1]])
    assert_encodes(reader, np.array([[0, 1]]), [[0, 1]])
    with pytest.raises(ValueError, match="in the background it has the categories 'x', 'y'"):
        reader.read(X)


def test_without_labels_a_plain_background_admits_no_category_column():
    reader = RowReader(UNLABELLED)
    reader.read_background(frame([30, 2]))
    with pytest.raises(ValueError, match="in the background it holds plain numbers"):
        reader.read(category([30, 2]))


def test_with_labels_the_backgrounds_categories_do_not_matter():
    reader = RowReader(LABELLED)
    reader.read_background(category(["red"]))
    assert_encodes(reader, category(["blue"]), [[0, 2]])
