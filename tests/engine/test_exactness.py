"""Every kernel, on every instruction set, against the definition of the Shapley value."""

import functools

import numpy as np
import pytest
from hypothesis import given

from swiftshap import TreeExplainer
from swiftshap._forest import MISSING_GOES_LEFT
from tests.engine.support import assert_every_kernel_gives
from tests.oracles import enumeration
from tests.oracles.forests import forest_of, leaf, random_tree, split
from tests.oracles.strategies import forests_with_rows

pytestmark = pytest.mark.usefixtures("simd")


def float32_tolerance(forest):
    """No term exceeds its tree's largest leaf, and each passes through a few dozen roundings."""
    largest = np.maximum.reduceat(np.abs(forest.nodes.value).max(axis=1), forest.tree_starts[:-1])
    return 16 * np.finfo(np.float32).eps * largest.sum()


def test_values_worked_out_by_hand():
    # Only (1, 1) pays, so the coalitions {}, {0}, {1} and {0, 1} are worth 1, 4, 2 and 8.
    forest = forest_of(split(0, 0.5, leaf(0, cover=6), split(1, 0.5, leaf(0), leaf(8))))
    rows, expected = np.ones((1, 2)), np.array([[[4.5], [2.5]]])
    np.testing.assert_array_equal(enumeration.shapley_values(forest, rows), expected)
    assert_every_kernel_gives(expected, forest, rows)


@given(forests_with_rows())
def test_values_equal_enumeration(case):
    forest, rows = case
    expected = enumeration.shapley_values(forest, rows)
    assert_every_kernel_gives(expected, forest, rows)
    assert_every_kernel_gives(expected, forest, rows, float32_tolerance(forest), dtype=np.float32)


@given(forests_with_rows())
def test_expected_value_and_predictions_equal_enumeration(case):
    forest, rows = case
    explainer = TreeExplainer(forest)
    nothing_known = enumeration.expected_output(forest, rows[0], known=())
    np.testing.assert_allclose(explainer.expected_value, nothing_known, rtol=0, atol=1e-12)
    predictions = explainer.predict(rows).reshape(len(rows), -1)
    np.testing.assert_allclose(predictions, enumeration.predict(forest, rows), rtol=0, atol=1e-12)


@functools.cache
def bushy_case(n_features):
    """A path through every feature, then two again, with a small tree off each split."""
    random = np.random.default_rng(n_features)
    tree = random_tree(random, n_features, depth=3)
    for feature in [*random.integers(n_features, size=2), *random.permutation(n_features)]:
        sides = [tree, random_tree(random, n_features, depth=3, stop=0.4)]
        random.shuffle(sides)
        tree = split(feature, random.normal(), *sides, flags=random.choice([0, MISSING_GOES_LEFT]))
    forest = forest_of(tree, random_tree(random, n_features, depth=2))
    rows = random.normal(size=(3, n_features))
    rows[0, ::3] = np.nan
    return forest, rows, enumeration.shapley_values(forest, rows)


# The number of features on a path sets the order of the quadrature, and each has its own code.
@pytest.mark.parametrize("n_features", range(6, 12))
def test_bushy_trees_with_many_features_on_a_path(n_features):
    forest, rows, expected = bushy_case(n_features)
    assert_every_kernel_gives(expected, forest, rows)
    assert_every_kernel_gives(expected, forest, rows, float32_tolerance(forest), dtype=np.float32)


@pytest.mark.parametrize("cover", [0, 5e-324, 1e-300, 1e-40, 1e300])
def test_feature_split_again_below_an_extreme_cover(cover):
    inner = split(0, 1.0, leaf(4, cover), leaf(-1, cover))
    forest = forest_of(split(0, 2.0, split(1, 0.0, inner, leaf(2, cover)), leaf(7)))
    rows = np.array([[x, y] for x in (-np.inf, 1, 2, 2.5, np.inf, np.nan) for y in (0, 1)])
    expected = enumeration.shapley_values(forest, rows)
    assert_every_kernel_gives(expected, forest, rows)
    assert_every_kernel_gives(expected, forest, rows, float32_tolerance(forest), dtype=np.float32)


def test_unused_features_get_exactly_zero():
    forest = forest_of(split(1, 0.0, leaf(0.1), leaf(0.7, cover=2)), leaf(3), n_features=3)
    values = TreeExplainer(forest).shap_values(np.ones((300, 3)))
    np.testing.assert_array_equal(values[:, [0, 2]], 0)
