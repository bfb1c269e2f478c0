"""Models beyond the sizes that fit a byte, a small array or a thread's stack."""

import functools
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from swiftshap import TreeExplainer
from tests.engine.support import BATCH_SIZES, assert_every_kernel_gives
from tests.oracles import enumeration, polynomials
from tests.oracles.forests import chain, forest_of, leaf, random_tree, split

ONE_SIZE_PER_KERNEL = [size for size in BATCH_SIZES if size < 1000]


def test_the_two_oracles_agree():
    random = np.random.default_rng(0)
    forest = forest_of(random_tree(random, 5, depth=6, stop=0.2), n_features=5)
    rows = random.normal(size=(4, 5))
    expected = enumeration.shapley_values(forest, rows)
    np.testing.assert_allclose(polynomials.shapley_values(forest, rows), expected, atol=1e-14)


@functools.cache
def long_path_case():
    random = np.random.default_rng(0)
    # Most of the cover runs to the end, so the deepest leaves weigh on every feature.
    leaves = [leaf(random.normal(), cover=int(random.integers(1, 9))) for _ in range(100)]
    forest = forest_of(chain([(i, 0.5) for i in range(100)], [*leaves, leaf(5, cover=200)]))
    rows = np.array([np.ones(100), np.arange(100) != 90, random.random(100)])
    return forest, rows, polynomials.shapley_values(forest, rows)


def test_path_of_100_distinct_features(simd):
    forest, rows, expected = long_path_case()
    assert_every_kernel_gives(expected, forest, rows, sizes=ONE_SIZE_PER_KERNEL)
    explanation = TreeExplainer(forest)(rows)
    totals = explanation.base_values + explanation.values.sum(axis=1)
    np.testing.assert_allclose(totals, enumeration.predict(forest, rows)[:, 0], rtol=0, atol=1e-9)


@functools.cache
def deep_chain_case():
    leaves = [leaf(value) for value in np.random.default_rng(0).normal(size=6001)]
    forest = forest_of(chain([(level % 3, level) for level in range(6000)], leaves))
    rows = np.array([[np.inf, np.nan, 6000], [5997, 5998, 5999], [3000, 40, 5000]])
    return forest, rows, enumeration.shapley_values(forest, rows)


def test_chain_of_6000_levels_on_a_small_stack(simd):
    forest, rows, expected = deep_chain_case()
    usual_size = threading.stack_size(512 * 1024)  # what macOS gives to a new thread
    try:
        with ThreadPoolExecutor(1) as pool:
            pool.submit(
                assert_every_kernel_gives, expected, forest, rows, sizes=ONE_SIZE_PER_KERNEL
            ).result()
    finally:
        threading.stack_size(usual_size)


def assert_explains_stumps(conditions, inputs):
    """With one feature, its value is the prediction minus the mean. Stump i adds 2 on its left."""
    forest = forest_of(*(split(0, at, leaf(2), leaf(0)) for at in conditions))
    n_left = [sum(x in at if isinstance(at, set) else x <= at for at in conditions) for x in inputs]
    expected = 2.0 * np.reshape(n_left, (-1, 1, 1)) - len(conditions)
    # A sum of n terms of size 1 rounds by at most n * n * eps; one wrong turn costs 2.
    atol = len(conditions) ** 2 * np.finfo(float).eps
    assert_every_kernel_gives(expected, forest, np.array(inputs)[:, None], atol)


# Around the counts at which a feature's ranks outgrow a byte.
@pytest.mark.parametrize("count", [253, 254, 255, 256, 257, 600])
def test_feature_with_many_thresholds(simd, count):
    inputs = [*map(float, range(-1, count + 1)), 254.5, np.inf, -np.inf, np.nan]
    assert_explains_stumps(range(count), inputs)


def test_feature_with_many_category_sets(simd):
    random = np.random.default_rng(0)
    codes = [*range(600), 65_536, 1_000_000]
    sets = [set(random.choice(codes, 200).tolist()) for _ in range(300)]
    assert_explains_stumps(sets, [*map(float, codes), 600, -1, 2.0**32, np.inf, np.nan])


def test_many_categories_split_repeatedly_on_a_path(simd):
    random = np.random.default_rng(0)
    conditions = [(i % 2, set(random.choice(1000, 150).tolist())) for i in range(12)]
    forest = forest_of(chain(conditions, [leaf(value) for value in random.normal(size=13)]))
    rows = random.integers(1000, size=(40, 2)).astype(float)
    assert_every_kernel_gives(enumeration.shapley_values(forest, rows), forest, rows)
