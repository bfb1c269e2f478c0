"""Building and slicing an Explanation."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from swiftshap._data import RowReader
from swiftshap._explanation import Explanation
from swiftshap._schema import Schema

# All axes have the same length, so that mixing two up cannot fail by shape alone.
VALUES = np.arange(27.0).reshape(3, 3, 3)
BASE = np.arange(9.0).reshape(3, 3) + 100
DATA = np.arange(9.0).reshape(3, 3) + 200
FEATURES, OUTPUTS = ["a", "b", "c"], ["x", "y", "z"]


@pytest.fixture
def e():
    return Explanation(VALUES, BASE, DATA, FEATURES, OUTPUTS, -VALUES)


@pytest.mark.parametrize(
    ("key", "rows", "features", "outputs"),
    [
        (0, 0, [0, 1, 2], [0, 1, 2]),
        (np.s_[:2], [0, 1], [0, 1, 2], [0, 1, 2]),
        (np.s_[[2, 0], "b"], [2, 0], 1, [0, 1, 2]),
        (np.s_[:, ["c", "a"]], [0, 1, 2], [2, 0], [0, 1, 2]),
        (np.s_[..., 1], [0, 1, 2], [0, 1, 2], 1),
        (np.s_[:, :, "z"], [0, 1, 2], [0, 1, 2], 2),
        (np.s_[np.int64(-1), :, [1, 0]], 2, [0, 1, 2], [1, 0]),
        (np.s_[[0, 2], [1, 2], ["y", 0]], [0, 2], [1, 2], [1, 0]),
        (np.s_[pd.Series([True, False, True]), pd.Index(["b"])], [0, 2], [1], [0, 1, 2]),
        (np.s_[[], ::-1], [], [2, 1, 0], [0, 1, 2]),
        (np.s_[1, "c", "x"], 1, 2, 0),
    ],
)
def test_each_axis_is_selected_independently(e, key, rows, features, outputs):
    part = e[key]

    values = VALUES[..., outputs][:, features][rows]
    assert part.shape == values.shape
    assert_array_equal(part.values, values)
    assert_array_equal(part.standard_errors, -values)
    assert_array_equal(part.base_values, BASE[:, outputs][rows])
    assert_array_equal(part.data, DATA[:, features][rows])
    assert part.feature_names == np.array(FEATURES)[features].tolist()
    assert part.output_names == np.array(OUTPUTS)[outputs].tolist()


def test_repeated_slicing(e):
    part = e[:, "b"][1:][:, "z"][0]
    assert (part.values, part.base_values, part.data) == (VALUES[1, 1, 2], BASE[1, 2], DATA[1, 1])
    assert (part.feature_names, part.output_names, part.axes) == ("b", "z", ())


def test_interactions_keep_names_and_data_for_each_feature_axis():
    e = Explanation(VALUES, BASE[:, 0], DATA, FEATURES, axes=("row", "feature", "feature"))

    block = e[:, ["a", "b"], ["c", "a"]]
    assert block.feature_names == ["a", "b"]
    assert_array_equal(block[:, "b", "c"].values, VALUES[:, 1, 2])
    partners = block[1:][:, "b"]
    assert partners.feature_names == ["c", "a"]
    assert_array_equal(partners.values, VALUES[1:, 1, [2, 0]])
    assert_array_equal(partners.data, DATA[1:, [2, 0]])


@pytest.mark.parametrize(
    ("shape", "arguments", "axes"),
    [
        ((3,), {}, "feature"),
        ((3,), {"base_values": np.zeros(3)}, "row"),
        ((3, 3), {"base_values": 0.5}, "row feature"),
        ((3, 3), {"base_values": np.zeros(3), "data": np.zeros(3)}, "feature output"),
        ((3, 3), {"base_values": 0.5, "data": np.zeros(3)}, "feature feature"),
        ((3, 3, 3), {"base_values": np.zeros((3, 3))}, "row feature output"),
        ((3, 3, 3), {"base_values": np.zeros(3)}, "row feature feature"),
        ((5, 3, 2), {"base_values": np.zeros(2)}, "row feature output"),
        ((5, 3, 3, 2), {}, "row feature feature output"),
    ],
)
def test_axes_are_inferred(shape, arguments, axes):
    assert Explanation(np.zeros(shape), **arguments).axes == tuple(axes.split())


def test_constructor_takes_lists_a_frame_and_one_base_value():
    e = Explanation([[1, 2], [3, 4]], 0.5, pd.DataFrame({"a": [1, 2], "b": ["u", "v"]}))
    assert e[1].base_values == 0.5
    assert e[1, "b"].data == "v"


def test_shapes_that_disagree_are_refused():
    with pytest.raises(ValueError, match=r"values \(3, 2\), data \(3, 3\)"):
        Explanation(np.zeros((3, 2)), data=DATA)


@pytest.mark.parametrize(
    ("key", "error", "message"),
    [
        (3, IndexError, "no row 3: there are 3"),
        ([True, False], IndexError, "mask has 2 entries"),
        (np.s_[0, 0, 0, 0], IndexError, "3 axes, but 4"),
        (0.5, IndexError, "Cannot select rows"),
        (None, IndexError, "Cannot select rows"),
        (np.s_[:, "d"], KeyError, "no feature named 'd'"),
        ("a", KeyError, r'e\[:, "name"\]'),
    ],
)
def test_bad_keys(e, key, error, message):
    with pytest.raises(error, match=message):
        e[key]


def test_length_iteration_and_repr(e):
    assert len(e) == 3
    assert_array_equal([row.values for row in e], VALUES)
    assert repr(e[:1]).startswith("Explanation of 1 row x 3 features x 3 outputs")
    assert "one value" in repr(e[0, 0, 0])


def test_sparse_data_stays_sparse_until_an_axis_is_dropped():
    e = Explanation(VALUES[..., 0], data=sparse.coo_matrix(DATA))
    assert_array_equal(e[[2, 0], [0, 1]].data.toarray(), DATA[[2, 0], :2])
    assert_array_equal(e[-1].data, DATA[-1])
    assert_array_equal(e[:, 1].data, DATA[:, 1])
    assert e[1, 2].data == DATA[1, 2]


def test_lazy_data_is_sliced_and_pickled():
    rows = RowReader(Schema(3)).read(pd.DataFrame(DATA))
    e = Explanation(VALUES[..., 0], data=rows.data, axes=("row", "feature"))
    assert_array_equal(pickle.loads(pickle.dumps(e))[1].data, DATA[1])
