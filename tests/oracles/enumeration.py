"""Shapley values from their definition: evaluate every coalition, in plain Python.

Nothing here shares code or method with the engine.
"""

import itertools
import math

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


def coalition_values(forest, row):
    """The game of one row: a dict from each frozenset of features to its output."""
    features = range(forest.schema.n_features)
    return {
        frozenset(members): expected_output(forest, row, members)
        for size in range(len(features) + 1)
        for members in itertools.combinations(features, size)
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


def shapley_values(forest, rows):
    """Path-dependent values, shape (rows, features, outputs)."""
    return np.array([shapley(coalition_values(forest, row)) for row in rows])
