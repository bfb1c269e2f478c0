"""Shapley values from their definition: evaluate every coalition, in plain Python.

Nothing here shares code or method with the engine.
"""

import itertools
import math
from dataclasses import replace

import numpy as np

from swiftshap._forest import CATEGORICAL, MISSING_GOES_LEFT, ZERO_IS_MISSING


def goes_left(forest, node, x):
    nodes, missing_value = forest.nodes, forest.missing_value
    flags = nodes.flags[node]
    if forest.float32_input:
        with np.errstate(over="ignore"):
            x, missing_value = float(np.float32(x)), float(np.float32(missing_value))
    is_zero = flags & ZERO_IS_MISSING and abs(x) <= forest.zero_band
    if math.isnan(x) or x == missing_value or is_zero:
        return bool(flags & MISSING_GOES_LEFT)
    if not flags & CATEGORICAL:
        return x <= nodes.threshold[node]
    if math.isinf(x) or (x < 0 and not forest.negative_fraction_is_category_zero):
        return False
    listed = nodes.categories[nodes.category_starts[node] : nodes.category_starts[node + 1]]
    return int(x) in listed.tolist()


def expected_output(forest, row, known):
    """The raw output when only the features in `known` are read and covers decide the rest."""
    nodes = forest.nodes
    total = np.zeros(forest.n_outputs)
    for tree in range(forest.round_starts[forest.n_rounds]):
        root, first = forest.tree_starts[tree], forest.tree_output[tree]
        pending = [(root, 1.0)]
        while pending:
            node, weight = pending.pop()
            if nodes.left[node] < 0:
                total[first : first + nodes.value.shape[1]] += weight * nodes.value[node]
                continue
            left, right = root + nodes.left[node], root + nodes.right[node]
            if nodes.feature[node] in known:
                is_left = goes_left(forest, node, float(row[nodes.feature[node]]))
                pending.append((left if is_left else right, weight))
            else:
                both = nodes.cover[left] + nodes.cover[right]
                share = nodes.cover[left] / both if both else 0.5
                pending += [(left, weight * share), (right, weight * (1 - share))]
    return forest.intercept + total / (forest.n_rounds if forest.averaged else 1)


def predict(forest, rows):
    """Raw output, shape (rows, outputs)."""
    everything = range(forest.schema.n_features)
    outputs = [expected_output(forest, row, everything) for row in rows]
    return np.reshape(outputs, (len(rows), forest.n_outputs))


def background_output(forest, row, known, background, weights=None):
    """The mean raw output when the features outside `known` come from each background row."""
    mixed = np.array(background, np.float64)
    mixed[:, list(known)] = row[list(known)]
    return np.average(predict(forest, mixed), axis=0, weights=weights)


def with_covers_of(forest, background, weights=None):
    """The forest, with each node's cover replaced by the weight of the rows that reach it."""
    nodes, cover = forest.nodes, np.zeros(len(forest.nodes.cover))
    for i, row in enumerate(background):
        for root in forest.tree_starts[:-1]:
            node = root
            while nodes.left[node] >= 0:
                is_left = goes_left(forest, node, float(row[nodes.feature[node]]))
                node = root + (nodes.left if is_left else nodes.right)[node]
                cover[node] += 1 if weights is None else weights[i]
    return replace(forest, nodes=replace(nodes, cover=cover))


def coalition_values(forest, row, players=None, output=expected_output):
    """The game of one row: a dict from each frozenset of players to its output.

    `players` lists each player's features; by default each feature is a player.
    """
    players = players or [[feature] for feature in range(forest.schema.n_features)]
    return {
        frozenset(members): output(forest, row, [f for member in members for f in players[member]])
        for size in range(len(players) + 1)
        for members in itertools.combinations(range(len(players)), size)
    }


def shapley(game):
    """Shape (players, outputs)."""
    p = max(map(len, game))
    return np.array(
        [
            sum(
                (game[others | {i}] - game[others]) / (p * math.comb(p - 1, len(others)))
                for others in game
                if i not in others
            )
            for i in range(p)
        ]
    )


def banzhaf(game):
    """Shape (players, outputs)."""
    p = max(map(len, game))
    gains = [[game[s | {i}] - game[s] for s in game if i not in s] for i in range(p)]
    return np.mean(gains, axis=1)


def interactions(game):
    """Shape (players, players, outputs), with each pair's index shared between its two cells."""
    values = shapley(game)
    p = len(values)
    matrix = np.zeros((p, *values.shape))
    for i, j in itertools.combinations(range(p), 2):
        matrix[i, j] = matrix[j, i] = sum(
            (game[s | {i, j}] - game[s | {i}] - game[s | {j}] + game[s])
            / (2 * (p - 1) * math.comb(p - 2, len(s)))
            for s in game
            if not s & {i, j}
        )
    matrix[range(p), range(p)] = values - matrix.sum(axis=1)
    return matrix


def shapley_values(forest, rows):
    """Path-dependent values, shape (rows, features, outputs)."""
    return np.array([shapley(coalition_values(forest, row)) for row in rows])
