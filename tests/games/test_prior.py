"""The Gaussian process's closed forms, against enumeration and finite differences."""

import numpy as np
import pytest

from swiftshap.games import shapley_values
from swiftshap.games._pairs import PairDesign
from swiftshap.games._posterior import Posterior
from swiftshap.games._prior import N_KNOTS, Geometry, Points, Prior
from tests.games.support import table_game


def random_prior(p):
    rng = np.random.default_rng(p)
    prior = Prior(Geometry(p), rng.normal(-1, 0.5, p + 3 + 2 * N_KNOTS))
    return prior, PairDesign(p, rng).grow_to(2**p)


def values_of_odd_game(members, odd_parts):
    codes = members @ 2 ** np.arange(members.shape[1])
    table = np.zeros((2 ** members.shape[1], odd_parts.shape[1]))
    table[codes], table[::-1][codes] = odd_parts, -odd_parts
    return shapley_values(table_game(table), "exact").values


@pytest.mark.parametrize("p", [4, 5, 8])
def test_covariances_with_values_are_the_values_of_covariances(p):
    prior, members = random_prior(p)
    points = Points.of(members)
    # The process also covers the pair of the empty and full coalitions, whose part is the same for
    # all players. Centring removes it.
    crossed = values_of_odd_game(members, prior.covariance(points)).T

    assert len(members) == 2 ** (p - 1) - 1
    np.testing.assert_allclose(prior.value_covariance(points), crossed, rtol=0, atol=1e-9)
    among_values = values_of_odd_game(members, crossed)
    np.testing.assert_allclose(prior.value_variances(), among_values.diagonal(), rtol=1e-8)


def test_gradient_matches_finite_differences():
    prior, members = random_prior(7)
    points = Points.of(members)
    weights = np.cov(np.random.default_rng(0).normal(size=(len(members), 9)))

    def objective(shift):
        return np.vdot(weights, Prior(prior.geometry, prior.parameters + shift).covariance(points))

    steps = 1e-5 * np.eye(len(prior.parameters))
    slopes = [(objective(step) - objective(-step)) / 2e-5 for step in steps]
    np.testing.assert_allclose(prior.gradient(points, lambda _: weights), slopes, atol=1e-6)


def test_each_pick_is_the_one_that_leaves_the_least_variance():
    prior, members = random_prior(7)
    seen, candidates = members[:10], members[10:40]

    def variance_after(*picks):
        points = Points.of(np.concatenate([seen, candidates[list(picks)]]))
        crossed = prior.value_covariance(points)
        return -np.vdot(crossed, np.linalg.solve(prior.covariance(points), crossed))

    picks = Posterior(prior, seen, np.ones((10, 1))).most_informative(candidates, 20)
    for step, pick in enumerate(picks):
        left = set(range(30)) - set(picks[:step])
        assert pick == min(left, key=lambda other: variance_after(*picks[:step], other))
