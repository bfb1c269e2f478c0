"""A broken Forest is refused by name, before the engine can read out of bounds."""

import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swiftshap import TreeExplainer
from swiftshap._schema import Schema
from tests.oracles.forests import forest_of, leaf, split
from tests.oracles.strategies import forests_with_rows

# Nodes 0 and 1 are splits and 2 to 4 are leaves; 5 to 7 are the second tree.
FOREST = forest_of(
    split(0, 0.5, split(1, {1, 2}, leaf(1), leaf(2)), leaf(3)), split(1, 0.5, leaf(4), leaf(5))
)
NODE_ARRAYS = tuple(vars(FOREST.nodes))
ARRAYS = (*NODE_ARRAYS, "tree_starts", "tree_output", "intercept")


def array_of(forest, name):
    return getattr(forest.nodes if name in NODE_ARRAYS else forest, name)


def with_array(forest, name, array):
    if name in NODE_ARRAYS:
        return replace(forest, nodes=replace(forest.nodes, **{name: array}))
    return replace(forest, **{name: array})


def with_entry(forest, name, index, value):
    array = array_of(forest, name).copy()
    array.flat[index] = value
    return with_array(forest, name, array)


@pytest.mark.parametrize(
    ("name", "index", "value", "cause"),
    [
        ("left", 0, 5, "node 0 of tree 0 has child 5"),
        ("right", 5, 3, "node 0 of tree 1 has child 3"),
        ("right", 0, -1, "has child -1"),
        ("left", 0, 0, "cycle"),
        ("right", 1, 0, "cycle"),
        ("right", 1, 2, "node 2 of tree 0 .*shared child"),
        ("feature", 0, 2, "feature 2, but the model has 2"),
        ("feature", 1, -1, "feature -1"),
        ("threshold", 5, np.nan, "node 0 of tree 1 has the threshold NaN"),
        ("cover", 2, -1, "node 2 of tree 0 has cover -1"),
        ("cover", 1, np.nan, "cover nan"),
        ("cover", 7, np.inf, "cover inf"),
        ("value", 2, np.nan, "leaf value nan"),
        ("value", 7, -np.inf, "node 2 of tree 1 has the leaf value -inf"),
        ("categories", 0, -3, "negative category -3"),
        ("category_starts", 0, -1, "category_starts must ascend"),
        ("category_starts", 3, 0, "category_starts must ascend"),
        ("category_starts", 8, 3, "category_starts must ascend and stay within 0 to 2"),
        ("tree_starts", 0, -1, "tree_starts must ascend"),
        ("tree_starts", 2, 4, "tree_starts must ascend"),
        ("tree_starts", 2, 9, "tree_starts must ascend and stay within 0 to 8"),
        ("tree_starts", 2, 5, "tree 1 has no nodes"),
        ("tree_output", 1, 1, "tree 1 feeds output 1"),
        ("tree_output", 0, -1, "tree 0 feeds output -1"),
        ("intercept", 0, np.nan, "intercept is nan"),
    ],
)
def test_broken_entry_is_named(name, index, value, cause):
    with pytest.raises(ValueError, match=cause):
        TreeExplainer(with_entry(FOREST, name, index, value))


@pytest.mark.parametrize(
    "name",
    ["right", "feature", "threshold", "flags", "cover", "value", "category_starts", "tree_starts"],
)
def test_short_array_is_named(name):
    short = array_of(FOREST, name)[:-1]
    with pytest.raises(ValueError, match=f"{name} has {len(short)} entries"):
        TreeExplainer(with_array(FOREST, name, short))


@pytest.mark.parametrize(
    ("name", "array", "cause"),
    [
        ("value", np.zeros(8), "value must have two dimensions"),
        ("value", np.zeros((8, 2)), "leaves hold 2 values, but it has 1 outputs"),
        ("value", np.zeros((8, 0)), "leaves hold 0 values"),
        ("intercept", np.zeros(0), "no outputs"),
        ("category_starts", np.zeros(0, np.int64), "no category sets"),
        ("schema", Schema(0), "no features"),
    ],
)
def test_wrong_shape_is_named(name, array, cause):
    with pytest.raises(ValueError, match=cause):
        TreeExplainer(with_array(FOREST, name, array))


@pytest.mark.parametrize("starts", [[0, 1, 9], [0, 2, 1], [0, 1, -1], []])
def test_bad_round_offsets_are_named(starts):
    with pytest.raises(ValueError, match="round_starts"):
        TreeExplainer(replace(FOREST, round_starts=np.array(starts, np.int64)))


def test_nodes_that_the_root_does_not_reach_are_ignored():
    pruned = with_entry(with_entry(FOREST, "left", 1, -1), "value", 3, np.nan)
    pruned = with_entry(with_entry(pruned, "left", 4, 99), "cover", 4, -1)
    same = forest_of(split(0, 0.5, leaf(0, cover=2), leaf(3)), split(1, 0.5, leaf(4), leaf(5)))
    np.testing.assert_array_equal(
        TreeExplainer(pruned).shap_values(np.eye(2)), TreeExplainer(same).shap_values(np.eye(2))
    )


def damage_for(dtype):
    if dtype.kind == "f":
        return st.sampled_from([np.nan, np.inf, -np.inf, -1.0, 0.0, 5e-324, 1e300])
    limits = np.iinfo(dtype)
    return st.integers(max(limits.min, -2), 30) | st.sampled_from([limits.min, limits.max])


@settings(max_examples=3 * settings.default.max_examples)
@given(forests_with_rows(), st.data())
def test_any_damaged_entry_is_refused_or_harmless(case, data):
    forest, rows = case
    name = data.draw(st.sampled_from([name for name in ARRAYS if array_of(forest, name).size]))
    array = array_of(forest, name)
    index = data.draw(st.integers(0, array.size - 1))
    damaged = with_entry(forest, name, index, data.draw(damage_for(array.dtype)))
    try:
        explainer, refusal = TreeExplainer(damaged, n_jobs=1), ""
    except ValueError as error:
        explainer, refusal = None, str(error)
    if explainer is None:
        assert re.search(r"tree \d+|_starts must|intercept", refusal)
        return
    for size in 1, 30, 300:
        explanation = explainer(rows[np.arange(size) % len(rows)])
        assert np.isfinite(explanation.values).all()
        assert np.isfinite(explanation.base_values).all()
