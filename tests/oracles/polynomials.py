"""Shapley values of paths too long to enumerate, from each leaf's polynomial in whole numbers.

A leaf's game is a product of one factor per feature on its path: `z`, the share of cover that
follows the path, while the feature is absent, and `o`, whether the row does, once it is present.
The coefficient of ``y**s`` in the product of ``z + o y`` sums that over all coalitions of size s.
"""

import math
from fractions import Fraction

import numpy as np

from tests.oracles.enumeration import goes_left


def shapley_values(forest, rows):
    """Shape (rows, features, 1), for one tree with one output and positive covers."""
    return np.array([_row_values(forest, row) for row in rows])[..., None]


def _row_values(forest, row):
    nodes = forest.nodes
    terms = [[] for _ in row]
    pending = [(0, {})]
    while pending:
        node, path = pending.pop()
        if nodes.left[node] < 0:
            for feature, share in zip(path, _shares(path.values()), strict=True):
                terms[feature].append(share * nodes.value[node, 0])
            continue
        feature, left, right = nodes.feature[node], nodes.left[node], nodes.right[node]
        z, o = path.get(feature, (1, True))
        both = Fraction(nodes.cover[left]) + Fraction(nodes.cover[right])
        taken = left if goes_left(forest, node, row[feature]) else right
        for child in left, right:
            factor = z * Fraction(nodes.cover[child]) / both, o and bool(child == taken)
            pending.append((child, {**path, feature: factor}))
    return [math.fsum(values) for values in terms]


def _shares(factors):
    """Each factor's Shapley value in their product, exact until the last division."""
    whole = [(z.numerator, o * z.denominator) for z, o in factors]
    k = len(whole)
    scale = math.factorial(k) * math.prod(z.denominator for z, _ in factors)
    weights = [math.factorial(s) * math.factorial(k - 1 - s) for s in range(k)]
    product = [1]
    for z, o in whole:
        product = [z * a + o * b for a, b in zip([*product, 0], [0, *product], strict=True)]
    for z, o in whole:
        total = others = 0
        for weight, coefficient in zip(weights, product[:-1], strict=True):
            others = (coefficient - o * others) // z  # long division by this factor
            total += weight * others
        yield (o - z) * total / scale
