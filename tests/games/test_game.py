import subprocess
import sys

import numpy as np
import pytest

from swiftshap.games import Game, banzhaf_values, shapley_values
from tests.games.support import Recorder, waves


def size(members):
    return members.sum(axis=1)


@pytest.mark.parametrize("p", [3, 64, 65, 200])
def test_repeats_are_answered_from_memory(p):
    value, _ = waves(p)
    recorder = Recorder(value)
    game = Game(recorder, p, batch_size=7)
    rng = np.random.default_rng(0)
    pool = rng.random((30, p)) < 0.5
    pool[1] = pool[0] ^ (np.arange(p) == p - 1)  # They differ only in the last bit of their keys.

    for _ in range(4):
        asked = pool[rng.integers(30, size=40)]
        np.testing.assert_allclose(game(asked), value(asked), rtol=0, atol=1e-12)

    assert len(recorder.seen) == len(set(recorder.seen)) == game.n_evaluations
    assert max(recorder.batch_sizes) <= 7


def test_methods_share_evaluations_without_affecting_each_other():
    value, _ = waves(8)
    game = Game(value, 8)
    first = shapley_values(game, "permutation", budget=100)
    shapley_values(game, "exact")
    banzhaf_values(game)
    again = shapley_values(game, "permutation", budget=100)

    assert game.n_evaluations == 256
    assert again.n_evaluations == first.n_evaluations
    np.testing.assert_array_equal(again.values, first.values)


def test_value_function_may_overwrite_its_input_and_reuse_its_output():
    buffer = np.empty(4)

    def value(members):
        buffer[: len(members)] = members @ np.arange(6)
        members[:] = False
        return buffer[: len(members)]

    estimate = shapley_values(Game(value, 6, batch_size=4), "multilinear", budget=60)
    np.testing.assert_allclose(estimate.values, np.arange(6))


def test_a_failed_run_keeps_its_finished_batches():
    def value(members):
        if len(recorder.batch_sizes) == 3:
            raise KeyboardInterrupt
        return size(members)

    game = Game(recorder := Recorder(value), 10, batch_size=2)
    with pytest.raises(KeyboardInterrupt):
        game(np.tri(10, dtype=bool))

    np.testing.assert_array_equal(game(np.tri(10, dtype=bool)), np.arange(1, 11))
    assert game.n_evaluations == 10


def test_table_takes_any_spelling_of_a_coalition():
    game = Game.from_table({"x": 1, ("y",): 2, frozenset("xy"): 7, (): -1}, players=["y", "x"])
    assert shapley_values(game).to_dict() == {"y": 4.5, "x": 3.5}


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"a": 1, ("a", "b"): 2}, r"lacks the coalition \('b',\)"),
        ({("a", "b"): 1, ("b", "a"): 2}, "twice"),
        ({"a": "one"}, "real numbers"),
        ({}, "not empty"),
    ],
)
def test_bad_tables_are_named(table, message):
    with pytest.raises(ValueError, match=message):
        shapley_values(Game.from_table(table))


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (lambda m: np.where(m[:, 1] & ~m[:, 0], np.nan, 1), r"nan for the coalition \('b',\)"),
        (lambda m: 1.0, r"shape \(\)"),
        (lambda m: np.zeros(len(m) + 1), "Return one number"),
        (lambda m: np.zeros((len(m), len(m))), "same outputs"),
        (lambda m: None, "real numbers"),
        (lambda m: size(m) * 1j, "real numbers"),
    ],
)
def test_bad_values_are_named(value, message):
    with pytest.raises(ValueError, match=message):
        shapley_values(Game(value, ["a", "b"]))


@pytest.mark.parametrize("players", [0, [], ["a", "a"], "ab", 2.5])
def test_bad_players_are_refused(players):
    with pytest.raises((TypeError, ValueError), match="players"):
        Game(size, players)


@pytest.mark.parametrize(
    "arguments",
    [
        {"method": "best"},
        {"budget": 0},
        {"budget": 10.5},
        {"tolerance": 0},
        {"tolerance": np.nan},
        {"seed": -1},
    ],
)
def test_bad_arguments_are_named(arguments):
    with pytest.raises((TypeError, ValueError), match=next(iter(arguments))):
        shapley_values(Game(size, 20), **arguments)


def test_games_load_on_first_use_and_need_only_numpy():
    script = (
        "import sys, swiftshap\n"
        "assert 'swiftshap.games' not in sys.modules\n"
        "game = swiftshap.games.Game(lambda m: m[:, 0] & m[:, 1], 12)\n"
        "swiftshap.games.shapley_values(game, budget=50).interval()\n"
        "assert not {'scipy', 'pandas', 'narwhals'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
