"""Interactions, Banzhaf values, backgrounds and groups, in every combination, by enumeration."""

import functools
import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from swiftshap import TreeExplainer
from tests.oracles import enumeration
from tests.oracles.forests import chain, forest_of, leaf, random_tree, split
from tests.oracles.strategies import forests_with_rows, rows_for

pytestmark = pytest.mark.usefixtures("simd")

ORACLES = {
    "shap_values": enumeration.shapley,
    "banzhaf_values": enumeration.banzhaf,
    "shap_interaction_values": enumeration.interactions,
}


def games_of(forest, rows, players=None, background=None, weights=None):
    output = enumeration.expected_output
    if background is not None:
        output = functools.partial(
            enumeration.background_output, background=background, weights=weights
        )
    return [enumeration.coalition_values(forest, row, players, output) for row in rows]


def results_of(games):
    results = {name: np.array([solve(game) for game in games]) for name, solve in ORACLES.items()}
    return results | {"expected_value": games[0][frozenset()]}


def assert_gives(results, explainer, rows, sizes=(1, 10, 300), atol=1e-12):
    check = functools.partial(np.testing.assert_allclose, rtol=0, atol=atol, equal_nan=False)
    check(explainer.expected_value, results["expected_value"])
    for method, size in itertools.product(ORACLES, sizes):
        picked = np.arange(size) % len(rows)
        expected = results[method][picked]
        actual = getattr(explainer, method)(rows[picked])
        check(actual.reshape(expected.shape), expected, err_msg=f"{method} of {size} rows")


def draw_players(data, forest, grouped):
    p = forest.schema.n_features
    if not grouped:
        return None, None
    labels = data.draw(st.lists(st.integers(0, p - 1), min_size=p, max_size=p))
    players = [[f for f in range(p) if labels[f] == label] for label in dict.fromkeys(labels)]
    return players, {f"group {i}": columns for i, columns in enumerate(players) if columns[1:]}


def draw_background(data, forest):
    background = data.draw(rows_for(forest, max_rows=4))
    weights = st.lists(
        st.sampled_from([1, 0, 0.3, 5]), min_size=len(background), max_size=len(background)
    )
    return background, data.draw(st.none() | weights.filter(any))


@pytest.mark.parametrize("grouped", [False, True])
@given(forests_with_rows(), st.data())
def test_paths(grouped, case, data):
    forest, rows = case
    players, groups = draw_players(data, forest, grouped)
    results = results_of(games_of(forest, rows, players))
    assert_gives(results, TreeExplainer(forest, groups=groups), rows)


@pytest.mark.parametrize("grouped", [False, True])
@given(forests_with_rows(), st.data())
def test_backgrounds(grouped, case, data):
    forest, rows = case
    players, groups = draw_players(data, forest, grouped)
    background, weights = draw_background(data, forest)
    results = results_of(games_of(forest, rows, players, background, weights))
    # Repeating the background changes nothing but the way it is counted.
    for times in (1, 300):
        explainer = TreeExplainer(
            forest,
            np.tile(background, (times, 1)),
            groups=groups,
            background_weights=weights and weights * times,
        )
        assert_gives(results, explainer, rows)


@given(forests_with_rows(), st.data())
def test_covers_recounted_from_a_background(case, data):
    forest, rows = case
    background, weights = draw_background(data, forest)
    results = results_of(games_of(enumeration.with_covers_of(forest, background, weights), rows))
    explainer = TreeExplainer(
        forest, background, feature_perturbation="tree_path_dependent", background_weights=weights
    )
    assert_gives(results, explainer, rows)


@given(forests_with_rows(), st.data())
def test_pair_values_and_strength_come_from_the_interaction_matrix(case, data):
    forest, rows = case
    position = st.integers(0, forest.schema.n_features - 1)
    pairs = data.draw(st.lists(st.tuples(position, position), min_size=1, max_size=4))
    background = data.draw(st.none() | rows_for(forest, max_rows=3))
    matrix = np.array(list(map(enumeration.interactions, games_of(forest, rows, None, background))))
    explainer = TreeExplainer(forest, background)
    chosen = matrix[:, *np.transpose(pairs)]
    actual = explainer.pair_values(rows, pairs).reshape(chosen.shape)
    np.testing.assert_allclose(actual, chosen, rtol=0, atol=1e-12)
    strength = explainer.interaction_strength(np.tile(rows, (100, 1))).reshape(matrix.shape[1:])
    np.testing.assert_allclose(strength, np.abs(matrix).mean(axis=0), rtol=0, atol=1e-12)


@functools.cache
def long_path_case(n_features, has_background):
    """A path through every feature, on which rows differ in few enough of them to enumerate."""
    random = np.random.default_rng(n_features)
    tree = random_tree(random, n_features, depth=3)
    for feature in [*random.integers(n_features, size=2), *random.permutation(n_features)]:
        tree = split(feature, 0.0, random_tree(random, n_features, depth=2, stop=0.4), tree)
    forest = forest_of(tree)
    varying = np.linspace(0, n_features - 1, 7 if has_background else n_features).astype(int)
    table = np.ones((7, n_features))
    table[:, varying] = random.normal(0.5, size=(7, len(varying)))
    rows, background = table[:3], table[3:] if has_background else None

    players = [[feature] for feature in varying]
    games = games_of(forest, rows, players, background)
    results = results_of(games)
    # Features that every row shares are null players.
    for method, axes in zip(ORACLES, (1, 1, 2), strict=True):
        full = np.zeros((len(rows), *[n_features] * axes, 1))
        full[np.ix_(range(len(rows)), *[varying] * axes)] = results[method]
        results[method] = full
    return forest, rows, background, results


# These lengths reach each width of key and of line, and the paths too long for either.
@pytest.mark.parametrize("n_features", [9, 12, 17, 20, 33, 63, 64, 80])
def test_long_paths_against_a_background(n_features):
    forest, rows, background, results = long_path_case(n_features, True)
    assert_gives(results, TreeExplainer(forest, background), rows, sizes=(1, 3, 70))
    in_float32 = TreeExplainer(forest, background, dtype=np.float32)
    assert_gives(results, in_float32, rows, sizes=(3, 70), atol=1e-5)


def test_long_paths_without_a_background():
    forest, rows, _, results = long_path_case(10, False)
    assert_gives(results, TreeExplainer(forest), rows)


@functools.cache
def many_patterns_case():
    """Enough different rows that leaves are solved for all patterns at once."""
    random = np.random.default_rng(0)
    conditions = [(feature % 11, random.normal(-0.5, 0.3)) for feature in range(13)]
    forest = forest_of(chain(conditions, [leaf(value) for value in random.normal(size=14)]))
    return forest, random.normal(size=(20_000, 11)), random.normal(size=(5000, 11))


@pytest.mark.parametrize("weighted", [False, True])
def test_a_large_background_is_the_mean_of_its_rows(weighted):
    forest, rows, background = many_patterns_case()
    weights = np.linspace(0, 1, len(background)) if weighted else None
    # The engine's own predictions are checked against the oracle elsewhere, and are fast enough.
    game = {}
    for known in itertools.product([False, True], repeat=11):
        outputs = forest.predict(np.where(known, rows[0], background))
        game[frozenset(np.flatnonzero(known).tolist())] = np.average(outputs, 0, weights)
    explainer = TreeExplainer(forest, background, background_weights=weights)
    for method, solve in ORACLES.items():
        expected = solve(game)[..., 0]
        for size in (1, 1000, 20_000):
            actual = getattr(explainer, method)(rows[:size])[0]
            np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-12)


def test_more_background_rows_than_a_short_key_can_number():
    forest, rows, background, results = long_path_case(20, True)
    assert_gives(results, TreeExplainer(forest, np.tile(background, (17_000, 1))), rows, sizes=[3])


@pytest.mark.parametrize("has_background", [False, True])
def test_a_forest_too_large_to_tabulate_for_few_rows(has_background):
    random = np.random.default_rng(0)
    tree, table = random_tree(random, 5, depth=7), random.normal(size=(6, 5))
    rows, background = table[:3], table[3:] if has_background else None
    results = results_of(games_of(forest_of(tree), rows, background=background))
    explainer = TreeExplainer(forest_of(*[tree] * 130, averaged=True), background)
    assert_gives(results, explainer, rows, sizes=(1, 3, 10, 23, 100))


def test_one_row_against_thousands_of_weighted_rows_in_a_large_forest():
    random = np.random.default_rng(0)
    tree, table = random_tree(random, 6, depth=11), random.normal(size=(5, 6))
    rows, background, weights = table[:2], table[2:], [1, 0.2, 3]
    results = results_of(games_of(forest_of(tree), rows, None, background, weights))
    forest = forest_of(*[tree] * 9, averaged=True)
    explainer = TreeExplainer(
        forest, np.tile(background, (900, 1)), background_weights=weights * 900
    )
    assert_gives(results, explainer, rows, sizes=[1])
