from itertools import permutations

import numpy as np
import pytest

from swiftshap.games import Game, owen_values, shapley_values
from tests.games.support import Recorder, mean_over_orders, table_game, waves

GROUPS = {"left": [0, {"inner": [2, 5]}, 3], "right": [1, 6]}
TABLE = np.random.default_rng(0).normal(size=(2**7, 2))


def orders_that_keep_together(*groups):
    def is_together(order, group):
        positions = [order.index(player) for player in group]
        return max(positions) - min(positions) == len(group) - 1

    return [o for o in permutations(range(7)) if all(is_together(o, group) for group in groups)]


def test_values_are_the_mean_over_orders_that_keep_groups_together():
    game = table_game(TABLE)
    estimate = owen_values(game, GROUPS)

    assert estimate.standard_errors is None
    assert estimate.n_evaluations == game.n_evaluations < 2**7
    expected = mean_over_orders(game, orders_that_keep_together([0, 2, 5, 3], [2, 5], [1, 6]))
    np.testing.assert_allclose(estimate.values, expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    ("opened", "parts"),
    [
        ([], {"left": [0, 2, 3, 5], "right": [1, 6], 4: [4]}),
        (["left"], {0: [0], "right": [1, 6], "inner": [2, 5], 3: [3], 4: [4]}),
        ("inner", {0: [0], "right": [1, 6], 2: [2], 3: [3], 4: [4], 5: [5]}),
    ],
)
def test_a_closed_group_gets_what_its_members_would(opened, parts):
    every = owen_values(table_game(TABLE), GROUPS).values
    estimate = owen_values(table_game(TABLE), GROUPS, opened=opened)

    assert estimate.players == tuple(parts)
    expected = [every[members].sum(axis=0) for members in parts.values()]
    np.testing.assert_allclose(estimate.values, expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize("groups", [{}, {"all": range(7)}, {"one": 3}])
def test_trivial_groups_give_shapley_values(groups):
    game = table_game(TABLE)
    np.testing.assert_allclose(owen_values(game, groups).values, shapley_values(game).values)


def test_sampled_values_cover_the_exact_ones_within_the_budget():
    value, _ = waves(24)
    groups = {f"g{n}": [{f"h{n}": range(n, 12, 4)}, *range(12 + n, 24, 4)] for n in range(4)}
    truth = owen_values(Game(value, 24), groups, budget=10_000)
    assert truth.standard_errors is None
    hits = []
    for seed in range(40):
        recorder = Recorder(value)
        estimate = owen_values(Game(recorder, 24), groups, budget=1500, seed=seed)
        low, high = estimate.interval()
        hits.append((low <= truth.values) & (truth.values <= high))
        assert len(recorder.seen) <= 1500
    assert 0.92 <= np.mean(hits) <= 0.98


@pytest.mark.parametrize(
    ("groups", "opened", "message"),
    [
        ({"a": [0, 9]}, None, "9 but it is not a player"),
        ({"a": [0], "b": [0]}, None, "0 more than once"),
        ({"a": []}, None, "no members"),
        ({1: [0]}, None, "more than one group or player"),
        ({"a": [0]}, ["b"], "not a group"),
    ],
)
def test_bad_groups_are_named(groups, opened, message):
    with pytest.raises(ValueError, match=message):
        owen_values(table_game(TABLE), groups, opened=opened)
