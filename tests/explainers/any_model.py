"""A model with interactions of every order, and its Shapley values by definition."""

import math
from itertools import combinations

import numpy as np

import swiftshap

SAMPLED = [swiftshap.PermutationExplainer, swiftshap.KernelExplainer, swiftshap.SamplingExplainer]
ALL = [swiftshap.ExactExplainer, *SAMPLED]


def table(n_rows, n_columns, seed=0):
    return np.random.default_rng(seed).normal(size=(n_rows, n_columns))


def waves(X):
    slopes = table(X.shape[1], 6, seed=99) / np.sqrt(X.shape[1])
    return np.cos(np.einsum("np,pw->nw", X, slopes) + np.arange(6)).sum(axis=1)


def values_of_waves(X, background, weights=None):
    """Each wave is a product over the features, so its multilinear extension is one too."""
    p = X.shape[1]
    slopes = table(p, 6, seed=99) / np.sqrt(p)
    own, other = (np.exp(1j * rows[..., None] * slopes) for rows in (X[:, None], background))
    total = 0
    for node, weight in zip(*np.polynomial.legendre.leggauss(p // 2 + 1), strict=True):
        factors = other + (node + 1) / 2 * (own - other)
        total += weight / 2 * factors.prod(axis=2, keepdims=True) / factors * (own - other)
    return np.average((total @ np.exp(1j * np.arange(6))).real, axis=1, weights=weights)


def by_definition(worth, players):
    """`worth` takes a list of columns, and `players` is a list of such lists."""
    p, values = len(players), []
    for player in players:
        others = [other for other in players if other is not player]
        subsets = [subset for size in range(p) for subset in combinations(others, size)]
        values.append(0)
        for subset in subsets:
            columns = [column for member in subset for column in member]
            gain = worth(columns + player) - worth(columns)
            values[-1] += gain / (p * math.comb(p - 1, len(subset)))
    return np.array(values)


def masked_values(model, row, background, players=None, weights=None, link=lambda mean: mean):
    def worth(columns):
        mixed = background.copy()
        mixed[:, columns] = row[columns]
        return link(np.average(model(mixed), axis=0, weights=weights))

    return by_definition(worth, players or [[column] for column in range(len(row))])


def budget(explainer_type, coalitions, n_background):
    """The `max_evals` that gives each explainer the same number of mixed rows."""
    is_single = explainer_type is swiftshap.SamplingExplainer
    return coalitions * (min(n_background, 100) if is_single else 1)


class Spy:
    def __init__(self, model):
        self.model, self.tables = model, []

    def __call__(self, table):
        self.tables.append(table)
        return self.model(table)

    @property
    def sizes(self):
        return [table.shape[0] for table in self.tables]
