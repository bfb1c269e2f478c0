"""Exact values from a table of every coalition's worth, as `Game.table` orders it."""

from __future__ import annotations

import math

import numpy as np

from swiftshap.games._coalitions import Floats
from swiftshap.games._estimate import Estimate
from swiftshap.games._game import Game, check_game


def banzhaf_values(game: Game) -> Estimate:
    """Each player's mean contribution over all coalitions of the others. They do not add up."""
    table = check_game(game).table()
    values = np.array([_gains(table, player).mean(axis=0) for player in range(game.n_players)])
    return Estimate(values, None, len(table), game.players, "exact")


def interaction_values(game: Game) -> Floats:
    """Exact Shapley interaction values, shape (p, p[, k]).

    Cells (i, j) and (j, i) each hold half of that pair's interaction, and row i adds up to player
    i's Shapley value.
    """
    table = check_game(game).table()
    players = range(game.n_players)
    cells = np.zeros((game.n_players, game.n_players, *table.shape[1:]))
    for player in players[1:]:
        # In the game of this player's gains, the others' values are their interactions with it.
        halves = shapley_from_table(_gains(table, player), player) / 2
        cells[player, :player] = cells[:player, player] = halves
    cells[players, players] = shapley_from_table(table) - cells.sum(axis=1)
    return cells


def shapley_from_table(table: Floats, n_wanted: int | None = None) -> Floats:
    """(2**p[, k]) becomes (p[, k]), or the first `n_wanted` of those."""
    n_players = len(table).bit_length() - 1
    weights = predecessor_probabilities(n_players)
    return np.array([weights @ _gains(table, player) for player in range(n_players)[:n_wanted]])


def predecessor_probabilities(n_players: int) -> Floats:
    """For each coalition of the others, the chance that just they precede a given player."""
    sizes = np.zeros(1, np.uint8)
    for _ in range(n_players - 1):
        sizes = np.concatenate([sizes, sizes + 1])
    by_size = [1 / (n_players * math.comb(n_players - 1, size)) for size in range(n_players)]
    return np.array(by_size)[sizes]


def _gains(table: Floats, player: int) -> Floats:
    """What the player adds to each coalition of the others: a table of half the length."""
    halves = table.reshape(-1, 2, 2**player, *table.shape[1:])
    return (halves[:, 1] - halves[:, 0]).reshape(-1, *table.shape[1:])
