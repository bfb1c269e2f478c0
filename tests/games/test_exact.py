from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from swiftshap.games import Game, banzhaf_values, interaction_values, shapley_values
from tests.games.support import mean_over_orders, table_game, unanimities, waves

ABC = {"A": 10, "B": 30, "C": 5, "AB": 50, "AC": 40, "BC": 35, "ABC": 100}
WORTH = st.floats(-100, 100)
TABLES = st.integers(1, 5).flatmap(lambda p: arrays(float, 2**p, elements=WORTH, fill=st.nothing()))


def exact(table):
    return shapley_values(table_game(table), "exact").values


def assert_close(actual, expected):
    # Sums of at most a few hundred terms of size 100, so only rounding can differ.
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-10)


@pytest.mark.parametrize("method", ["exact", "auto"])
def test_three_player_example(method):
    game = Game.from_table({tuple(members): worth for members, worth in ABC.items()})
    estimate = shapley_values(game, method)

    assert estimate.to_dict() == pytest.approx({"A": 34.1667, "B": 41.6667, "C": 24.1667}, abs=5e-5)
    assert (estimate.method, estimate.n_evaluations, estimate.standard_errors) == ("exact", 8, None)
    assert_close(estimate.interval(), [estimate.values] * 2)


@given(TABLES)
def test_values_are_the_mean_contribution_over_all_orders(table):
    assert_close(exact(table), mean_over_orders(table_game(table)))


@given(TABLES)
def test_efficiency(table):
    assert_close(exact(table).sum(), table[-1] - table[0])


@given(TABLES.filter(lambda table: len(table) > 2))
def test_symmetry(table):
    table[1::4] = table[2::4]  # Now players 0 and 1 add the same to every coalition.
    assert_close(*exact(table)[:2])


@given(TABLES, st.data())
def test_null_player_gets_exactly_nothing(table, data):
    null = data.draw(st.integers(0, len(table).bit_length() - 1))
    values = exact(table.reshape(-1, 1, 2**null).repeat(2, axis=1).ravel())
    assert values[null] == 0
    assert_close(np.delete(values, null), exact(table))


@given(TABLES, st.floats(-3, 3), st.data())
def test_linearity(table, factor, data):
    other = data.draw(arrays(float, len(table), elements=WORTH))
    assert_close(exact(table + factor * other), exact(table) + factor * exact(other))


@pytest.mark.parametrize("make", [waves, unanimities])
def test_values_match_closed_forms_across_several_batches(make):
    value, truth = make(13)
    assert_close(shapley_values(Game(value, 13), "exact").values, truth)


def test_banzhaf_values_count_swings():
    votes = np.array([4, 3, 2, 1])
    game = Game(lambda members: members @ votes >= 6, 4)
    assert_close(banzhaf_values(game).values, np.array([5, 3, 3, 1]) / 8)


@given(TABLES)
def test_interactions_follow_their_definition(table):
    game = table_game(table)
    p = game.n_players
    cells = interaction_values(game)

    assert_close(cells.sum(axis=1), exact(table))
    for i, j in permutations(range(p), 2):
        # The pair arrives as one player, in every order of it and the others.
        orders = permutations([player for player in range(p) if player != j])
        before = np.array([sum(2**k for k in order[: order.index(i)]) for order in orders])
        joint = table[before + 2**i + 2**j] - table[before + 2**i] - table[before + 2**j]
        assert_close(cells[i, j], (joint + table[before]).mean() / 2)


def test_each_output_is_a_game_of_its_own():
    table = np.random.default_rng(0).normal(size=(16, 3))
    for solve in (interaction_values, lambda game: banzhaf_values(game).values):
        assert_close(solve(table_game(table))[..., 1], solve(table_game(table[:, 1])))
    assert_close(exact(table), mean_over_orders(table_game(table)))


@pytest.mark.parametrize(
    "solve", [banzhaf_values, interaction_values, lambda game: shapley_values(game, "exact")]
)
def test_too_many_players_are_refused_before_any_evaluation(solve):
    game = Game(lambda members: members.sum(axis=1), 40)
    with pytest.raises(ValueError, match="limit is 25 players"):
        solve(game)
    assert game.n_evaluations == 0
