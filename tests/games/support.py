"""Games for the tests, and oracles that follow the definitions."""

from itertools import permutations

import numpy as np

from swiftshap.games import METHODS, Game

SAMPLED = [method for method in METHODS if method not in ("auto", "exact")]
FREQUENTIST = [method for method in SAMPLED if method != "bayesian"]


def table_game(table):
    """Bit i of a position in `table` stands for player i."""
    p = len(table).bit_length() - 1
    return Game(lambda members: np.asarray(table)[members @ 2 ** np.arange(p)], p)


def mean_over_orders(game, orders=None):
    orders = list(permutations(range(game.n_players)) if orders is None else orders)
    total = 0
    for order in orders:
        ranks = np.argsort(order)
        total += np.diff(game(ranks < np.arange(len(order) + 1)[:, None]), axis=0)[ranks]
    return total / len(orders)


def waves(p, seed=0, n_waves=12):
    """A sum of cosines of weighted sums, and its values by the multilinear extension."""
    rng = np.random.default_rng(seed)
    slopes = rng.normal(size=(p, n_waves)) * 1.5 / np.sqrt(p)
    phases = rng.uniform(0, 2 * np.pi, n_waves)
    nodes, weights = np.polynomial.legendre.leggauss(p)
    jumps = np.exp(1j * slopes) - 1
    factors = 1 + (nodes[:, None, None] + 1) / 2 * jumps
    others = factors.prod(axis=1, keepdims=True) / factors
    truth = (np.tensordot(weights / 2, others, 1) * jumps * np.exp(1j * phases)).real.sum(axis=1)
    return (lambda members: np.cos(members @ slopes + phases).sum(axis=1)), truth


def unanimities(p, seed=0, n_terms=40):
    """Prizes that each need a few players, as a tree's leaves do. Those players share evenly."""
    rng = np.random.default_rng(seed)
    needed = np.array([rng.permutation(p) < rng.integers(1, 6) for _ in range(n_terms)])
    prizes, sizes = rng.normal(size=n_terms), needed.sum(axis=1)
    return (lambda members: (members @ needed.T.astype(float) == sizes) @ prizes), (
        prizes / sizes
    ) @ needed


class Recorder:
    """A value function that keeps every coalition that it is asked for."""

    def __init__(self, value):
        self.value, self.seen, self.batch_sizes = value, [], []

    def __call__(self, members):
        self.seen += map(bytes, members)
        self.batch_sizes.append(len(members))
        return self.value(members)
