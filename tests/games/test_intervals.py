import numpy as np
import pytest
from scipy import stats

from swiftshap.games import Game, sample_size, shapley_values
from swiftshap.games._student import critical_value
from tests.games.support import FREQUENTIST, unanimities, waves


def coverage(make, p, method, budget, n_runs):
    hits = []
    for seed in range(n_runs):
        value, truth = make(p, seed)
        low, high = shapley_values(Game(value, p), method, budget=budget, seed=seed).interval(0.95)
        hits.append((low - 1e-12 <= truth) & (truth <= high + 1e-12))
    return np.mean(hits)


@pytest.mark.parametrize("method", FREQUENTIST)
@pytest.mark.parametrize("make", [waves, unanimities])
def test_central_limit_intervals_cover_at_their_level(method, make):
    assert 0.92 <= coverage(make, 14, method, 1200, 80) <= 0.98


def test_kernel_intervals_allow_for_sampling_without_replacement():
    assert 0.92 <= coverage(waves, 10, "kernel", 700, 100) <= 0.98


@pytest.mark.parametrize("make", [waves, unanimities])
def test_bayesian_intervals_cover_at_least_their_level(make):
    assert coverage(make, 20, "bayesian", 200, 40) >= 0.95


@pytest.mark.parametrize(
    ("method", "kind"),
    [
        (method, kind)
        for method in ("permutation", "antithetic", "ergodic", "multilinear", "stratified")
        for kind in ("chebyshev", "hoeffding", "bernstein")
        if (method, kind) != ("stratified", "bernstein")
    ],
)
def test_inequalities_cover_a_vote_in_which_swings_are_rare(method, kind):
    votes = np.array([9, 7, 5, 3, 2, 2, 1, 1])
    game = Game(lambda members: members @ votes > 15, 8)
    truth = shapley_values(game, "exact").values
    # Every contribution is 0 or 1, which gives both bounds.
    bounds = {"variance": truth * (1 - truth), "value_range": 1}
    hits = []
    for seed in range(25):
        estimate = shapley_values(game, method, budget=400, seed=seed)
        low, high = estimate.interval(0.95, kind, **bounds)
        hits.append((low <= truth) & (truth <= high))
    assert np.mean(hits) >= 0.98


def test_interval_widths_follow_their_inequalities():
    estimate = shapley_values(Game(waves(11)[0], 11), "permutation", budget=2 + 10 * 50)
    errors = estimate.standard_errors

    def half_width(kind, **bounds):
        return estimate.interval(0.9, kind, **bounds)[1] - estimate.values

    np.testing.assert_allclose(half_width("clt"), stats.t.ppf(0.95, 49) * errors)
    np.testing.assert_allclose(4 / (50 * half_width("chebyshev", variance=4) ** 2), 0.1)
    np.testing.assert_allclose(2 * np.exp(-100 * half_width("hoeffding", value_range=1) ** 2), 0.1)
    expected = errors * np.sqrt(2 * np.log(40)) + 7 * 3 * np.log(40) / (3 * 49)
    np.testing.assert_allclose(half_width("bernstein", value_range=3), expected)


@pytest.mark.parametrize("degrees", [1, 2, 3, 4, 9, 30, 1000, 1001, np.inf])
@pytest.mark.parametrize("level", [0.5, 0.95, 0.9999])
def test_critical_values_match_scipy(level, degrees):
    assert critical_value(level, degrees) == pytest.approx(stats.t.interval(level, degrees)[1])


def test_sample_sizes_match_the_textbook():
    assert sample_size(0.03, variance=0.25) == 1068
    assert sample_size(0.03, kind="chebyshev", variance=0.25) == 5556
    assert sample_size(0.01, kind="hoeffding", value_range=1) == 18445
    # A small variance is where Bernstein's inequality wins.
    assert 1068 < sample_size(0.01, kind="bernstein", variance=0.01, value_range=1) < 18445 / 4


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("kernel", {"kind": "hoeffding", "value_range": 1}, "independent"),
        ("stratified", {"kind": "bernstein", "value_range": 1}, "independent"),
        ("permutation", {"kind": "hoeffding"}, "value_range="),
        ("permutation", {"kind": "chebyshev", "variance": -1}, "negative"),
        ("permutation", {"kind": "chebyshev", "variance": [1, 2]}, "shape"),
        ("permutation", {"kind": "normal"}, "kind must be"),
        ("permutation", {"level": 95}, "below 1"),
    ],
)
def test_impossible_intervals_are_refused(method, arguments, message):
    estimate = shapley_values(Game(waves(10)[0], 10), method, budget=100)
    with pytest.raises(ValueError, match=message):
        estimate.interval(**arguments)


@pytest.mark.parametrize("method", FREQUENTIST)
def test_central_limit_intervals_allow_for_swings_that_no_sample_shows(method):
    votes = np.arange(1, 17)
    game = Game(lambda members: members @ votes > 68, 16)
    truth, hits = shapley_values(game, "exact").values, []
    for seed in range(25):
        low, high = shapley_values(game, method, budget=700, seed=seed).interval(0.95)
        hits.append((low <= truth) & (truth <= high))
    assert np.mean(hits) >= 0.92


def test_a_sample_that_saw_nothing_does_not_meet_a_tolerance():
    game = Game(lambda members: members @ np.arange(1, 31) > 232, 30)
    estimate = shapley_values(game, "multilinear", tolerance=0.01, seed=2)
    assert estimate.values.sum() == pytest.approx(1, abs=0.25)
