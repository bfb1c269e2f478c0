import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from swiftshap.games import METHODS, Game, _bayesian, shapley_values
from tests.games.support import FREQUENTIST, SAMPLED, Recorder, unanimities, waves


def relative_error(value, truth, method, budget, seeds=(0,)):
    game = Game(value, len(truth))
    errors = [shapley_values(game, method, budget=budget, seed=s).values - truth for s in seeds]
    return np.mean(np.square(errors)) / np.mean(truth**2)


@pytest.mark.parametrize("method", FREQUENTIST)
@pytest.mark.parametrize("p", [15, 16])
def test_error_falls_in_proportion_to_the_budget(method, p):
    value, truth = unanimities(p)
    few = relative_error(value, truth, method, 400, range(4))
    many = relative_error(value, truth, method, 25_600)
    # 64 times the budget; a factor of 4 is left to chance. A bias would stop the fall.
    assert many < few / 16


@pytest.mark.parametrize("make", [waves, unanimities])
def test_bayesian_converges_and_beats_regression(make):
    value, truth = make(14)
    few, many = (relative_error(value, truth, "bayesian", budget) for budget in (128, 1024))
    assert many < few / 8
    assert many < relative_error(value, truth, "kernel", 1024, range(4)) / 2


def test_bayesian_keeps_converging_beyond_the_pairs_that_it_models(monkeypatch):
    monkeypatch.setattr(_bayesian, "_MAX_MODELLED_PAIRS", 64)
    value, truth = unanimities(14)
    recorder = Recorder(value)
    estimate = shapley_values(Game(recorder, 14), "bayesian", budget=8000)

    assert len(recorder.seen) == estimate.n_evaluations == 8000
    assert np.all(np.abs(estimate.values - truth) < 4 * estimate.standard_errors)
    assert np.mean((estimate.values - truth) ** 2) / np.mean(truth**2) < (
        relative_error(value, truth, "bayesian", 130) / 64
    )


@pytest.mark.parametrize("method", METHODS)
@given(p=st.integers(1, 9), budget=st.integers(1, 160), sampled=st.booleans())
def test_budget_is_kept_and_nothing_is_evaluated_twice(method, p, budget, sampled):
    recorder = Recorder(waves(p)[0])
    try:
        estimate = shapley_values(
            Game(recorder, p), method, budget=budget, tolerance=1e-9 if sampled else None
        )
    except ValueError as error:
        refusal = str(error)
    else:
        assert len(set(recorder.seen)) == len(recorder.seen) == estimate.n_evaluations <= budget
        assert np.isfinite(estimate.interval()).all()
        return
    assert not recorder.seen
    needed = int(refusal.partition(" evaluations")[0].split()[-1])
    assert needed > budget
    shapley_values(Game(recorder, p), method, budget=needed)


@pytest.mark.parametrize("method", sorted(set(SAMPLED) - {"stratified", "multilinear"}))
def test_values_add_up_at_any_budget(method):
    value, truth = waves(21)
    values = shapley_values(Game(value, 21), method, budget=100).values
    assert values.sum() == pytest.approx(truth.sum(), abs=1e-10)


@pytest.mark.parametrize("method", ["antithetic", "ergodic", "multilinear", "kernel", "bayesian"])
def test_complements_cancel_pairwise_interactions(method):
    pairs = np.random.default_rng(0).normal(size=(16, 16))
    game = Game(lambda members: ((members @ pairs) * members).sum(axis=1), 16)
    values = shapley_values(game, method, budget=200).values
    # The Gaussian process keeps a little prior weight on everything else.
    tolerance = 1e-6 if method == "bayesian" else 1e-9
    np.testing.assert_allclose(values, (pairs + pairs.T).sum(axis=1) / 2, rtol=0, atol=tolerance)


def test_ergodic_orders_beat_independent_ones_when_position_matters():
    votes = np.arange(10, 22)
    game = Game(lambda members: members @ votes > votes.sum() / 2, 12)
    truth = shapley_values(game, "exact").values
    ergodic, independent = (
        relative_error(game, truth, method, 3500, range(5)) for method in ("ergodic", "permutation")
    )
    assert ergodic < independent / 2


def test_stratified_spends_more_on_players_whose_contributions_vary():
    value, _ = waves(8)
    game = Game(lambda members: value(members[:, :8]), 40)
    diluted = shapley_values(game, "stratified", budget=4000)
    # An even allocation would give the eight players that matter a fifth of the budget.
    even = shapley_values(Game(value, 8), "permutation", budget=7 * 4000 // (2 * 40))

    assert not diluted.values[8:].any()
    assert (diluted.standard_errors**2).sum() < (even.standard_errors**2).sum() / 1.5


@pytest.mark.parametrize("method", SAMPLED)
def test_several_outputs_each_get_values_and_errors(method):
    (first, first_truth), (second, second_truth) = waves(12), unanimities(12)
    game = Game(lambda m: np.c_[first(m), 1e6 * second(m), np.ones(len(m))], 12)
    estimate = shapley_values(game, method, budget=800)
    low, high = estimate.interval(0.9999)

    truth = np.c_[first_truth, 1e6 * second_truth, np.zeros(12)]
    assert ((low - 1e-6 <= truth) & (truth <= high + 1e-6)).all()
    assert not estimate.values[:, 2].any()


@pytest.mark.parametrize("method", SAMPLED)
def test_tolerance_stops_sampling_once_it_is_met(method):
    value, truth = waves(20)
    rough = shapley_values(Game(value, 20), method, budget=400)
    tolerance = rough.standard_errors.max() / 1.5
    fine = shapley_values(Game(value, 20), method, tolerance=tolerance)

    assert fine.standard_errors.max() <= tolerance
    assert fine.n_evaluations < 10 * 400
    assert np.abs(fine.values - truth).max() < 4 * tolerance


def test_unreachable_tolerance_ends_with_a_warning_or_with_enumeration():
    with pytest.warns(RuntimeWarning, match="above the tolerance"):
        shapley_values(Game(waves(6)[0], 6), "permutation", tolerance=1e-9)
    assert shapley_values(Game(waves(9)[0], 9), tolerance=1e-12).standard_errors is None


@pytest.mark.parametrize("method", SAMPLED)
def test_seed_alone_decides_the_result(method):
    value, _ = unanimities(14)
    first, same, other = (
        shapley_values(Game(value, 14), method, budget=120, seed=seed).values for seed in (1, 1, 2)
    )
    np.testing.assert_array_equal(first, same)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(
    ("p", "budget", "method"),
    [
        (11, None, "exact"),
        (6, 63, "bayesian"),
        (1001, 100, "bayesian"),
        (1001, 16_016, "antithetic"),
        (4001, 100, "unbiased_kernel"),
    ],
)
def test_auto_follows_players_and_budget(p, budget, method):
    game = Game(lambda members: members[:, 0] & members[:, 1], p)
    assert shapley_values(game, budget=budget).method == method
