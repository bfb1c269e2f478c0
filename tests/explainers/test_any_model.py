"""The values, errors and budgets of the explainers that call a model."""

import pickle
import threading

import numpy as np
import pytest

import swiftshap
from swiftshap import ExactExplainer, KernelExplainer, PermutationExplainer
from swiftshap.explainers import _rounds
from tests.explainers.any_model import (
    ALL,
    SAMPLED,
    Spy,
    budget,
    masked_values,
    table,
    values_of_waves,
    waves,
)


def assert_close(actual, expected):
    # Means of a few thousand float64 terms of size 1, so only rounding can differ.
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-10)


def two_outputs(X):
    return np.c_[waves(X), X[:, 0] * X[:, 1] * X[:, -1]]


@pytest.mark.parametrize("explainer_type", ALL)
@pytest.mark.parametrize("p", [1, 2, 5])
def test_few_features_are_enumerated(explainer_type, p):
    X, background, weights = table(3, p), table(7, p, seed=1), np.arange(7)
    result = explainer_type(waves, background, background_weights=weights)(X)

    assert result.standard_errors is None
    expected = [masked_values(waves, row, background, weights=weights) for row in X]
    assert_close(result.values, expected)
    assert_close(values_of_waves(X, background, weights), expected)
    assert_close(result.base_values, np.average(waves(background), weights=weights))


@pytest.mark.parametrize("explainer_type", ALL)
def test_groups_and_several_outputs(explainer_type):
    X, background = table(2, 6), table(5, 6, seed=1)
    explainer = explainer_type(
        two_outputs, background, list("abcdef"), groups={"g": ["b", "f"], "h": [3, 2]}
    )
    result = explainer(X)

    assert result.feature_names == ["a", "g", "h", "e"]
    assert result.data[1, 1] == (X[1, 1], X[1, 5])
    players = [[0], [1, 5], [2, 3], [4]]
    assert_close(result.values, [masked_values(two_outputs, x, background, players) for x in X])
    assert explainer(X[0]).axes == ("feature", "output")
    assert explainer(X[:0]).shape == (0, 4, 2)


@pytest.mark.parametrize("explainer_type", SAMPLED)
@pytest.mark.parametrize(
    ("m", "is_weighted"), [(1, False), (12, True), (130, False), (900, False), (900, True)]
)
def test_errors_cover_the_truth_and_values_add_up(explainer_type, m, is_weighted):
    background = table(m, 12, seed=1)
    weights = np.exp(background[:, 0]) if is_weighted else None
    X = table(2, 12, seed=2)
    truth = values_of_waves(X, background, weights)
    max_evals = budget(explainer_type, {1: 900, 12: 120}.get(m, 40), m)
    hits = []
    for seed in range(50):
        explainer = explainer_type(waves, background, background_weights=weights, seed=seed)
        result = explainer(X, max_evals=max_evals)
        assert_close(result.values.sum(axis=1), truth.sum(axis=1))
        hits.append(np.abs(result.values - truth) <= 1.96 * result.standard_errors)
    assert 0.92 <= np.mean(hits) <= 0.98


@pytest.mark.parametrize("explainer_type", SAMPLED)
@pytest.mark.parametrize("m", [1, 3, 250])
@pytest.mark.parametrize("tolerance", [None, 1e-9])
def test_budget_bounds_the_rows_given_to_the_model(explainer_type, m, tolerance):
    explainer = explainer_type(spy := Spy(waves), table(m, 11))
    with pytest.raises(ValueError, match="need at least") as refusal:
        explainer(table(1, 11, seed=1), max_evals=2)
    least = int(str(refusal.value).split()[-4])
    for max_evals in (least, least + 1, 3 * least, 777):
        spy.tables.clear()
        result = explainer(table(1, 11, seed=1), max_evals=max_evals, tolerance=tolerance)
        assert np.isfinite(result.standard_errors).all()
        assert sum(spy.sizes) <= max_evals * min(m, 100) // budget(explainer_type, 1, m)


@pytest.mark.parametrize("explainer_type", SAMPLED)
def test_each_row_is_sampled_until_it_meets_the_tolerance(explainer_type):
    X, background = table(3, 20) * [[0.1], [1], [3]], table(6, 20, seed=1) * 0.1
    explainer = explainer_type(waves, background)
    tolerance = explainer(X).standard_errors.max() / 2
    result = explainer(X, tolerance=tolerance)

    assert result.standard_errors.max() <= tolerance
    assert np.abs(result.values - values_of_waves(X, background)).max() < 4 * tolerance
    assert_close(result.values, [explainer(row, tolerance=tolerance).values for row in X])


def test_unreachable_tolerance_ends_with_a_warning_or_with_enumeration():
    with pytest.warns(RuntimeWarning, match="1 rows above the tolerance"):
        PermutationExplainer(waves, table(1, 20))(table(1, 20, seed=1), tolerance=1e-9)
    result = PermutationExplainer(waves, table(1, 12))(table(1, 12, seed=1), tolerance=1e-9)
    assert result.standard_errors is None


def test_a_budget_too_large_for_memory_is_spent_in_rounds(monkeypatch):
    X, background = table(1, 16), table(2, 16, seed=1)
    whole = PermutationExplainer(waves, background)(X, max_evals=20_000)
    monkeypatch.setattr(_rounds, "_ROUND_NUMBERS", 3000)
    split = PermutationExplainer(waves, background)(X, max_evals=20_000)

    np.testing.assert_allclose(split.standard_errors, whole.standard_errors, rtol=0.25)
    assert (np.abs(split.values - values_of_waves(X, background)) < 4 * split.standard_errors).all()


def test_remainder_goes_to_varying_features_when_no_sampled_row_shows_it():
    background = table(5000, 14)
    background[0, 0] = 50

    def model(X):
        return 1e4 * (X[:, 0] > 40) + 1e-9 * X[:, 1]

    result = PermutationExplainer(model, background)(np.zeros(14), max_evals=10)
    assert result.values.sum() == pytest.approx(-2)
    assert not result.values[2:].any()
    assert result.standard_errors.max() > 1


@pytest.mark.parametrize("explainer_type", ALL)
def test_results_do_not_depend_on_threads_batches_or_pickling(explainer_type):
    X, background = table(3, 10), table(3, 10, seed=1)
    options = {} if explainer_type is ExactExplainer else {"max_evals": 200}
    threads = set()

    def model(rows):
        threads.add(threading.get_ident())
        return two_outputs(rows)

    one, three = (
        explainer_type(model, background, batch_size=64, n_jobs=n)(X, **options) for n in (1, 3)
    )
    assert len(threads) > 1
    np.testing.assert_array_equal(one.values, three.values)
    np.testing.assert_array_equal(one.standard_errors, three.standard_errors)
    copy = pickle.loads(pickle.dumps(explainer_type(two_outputs, background)))
    assert_close(copy(X[1], **options).values, one.values[1])


@pytest.mark.parametrize("explainer_type", ALL)
def test_calls_are_shared_between_rows_and_bounded(explainer_type):
    explainer = explainer_type(spy := Spy(waves), table(2, 8))
    explainer(table(20, 8), max_evals=256 if explainer_type is ExactExplainer else 120)
    assert len(spy.tables) <= 4

    X, background = table(2, 3), table(23, 3, seed=1)
    result = explainer_type(spy := Spy(waves), background, batch_size=10)(X)
    assert max(spy.sizes) == 10
    assert_close(result.values, values_of_waves(X, background))


@pytest.mark.parametrize("explainer_type", ALL)
def test_features_that_equal_the_whole_background_cost_and_get_nothing(explainer_type):
    X = np.zeros((5, 60))
    X[0, [3, 8, 50]], X[1, [0, 8, 59]], X[2, 7], X[4, 10:15] = 1, 2, 3, 4
    background = np.zeros((1, 60))
    result = explainer_type(waves, background)(X)

    assert result.standard_errors is None
    assert not result.values[X == 0].any()
    assert_close(result.values, values_of_waves(X, background))


def probability(X):
    return 1 / (1 + np.exp(-waves(X)))


def logit(mean):
    return np.log(mean / (1 - mean))


@pytest.mark.parametrize("explainer_type", [ExactExplainer, KernelExplainer, swiftshap.Explainer])
def test_link_acts_on_the_mean_over_the_whole_background(explainer_type):
    row, background = table(1, 4)[0], table(150, 4, seed=1)
    explainer = explainer_type(probability, background, link="logit")

    assert_close(
        explainer.shap_values(row), masked_values(probability, row, background, link=logit)
    )
    assert explainer.expected_value == pytest.approx(logit(probability(background).mean()))


def test_model_may_overwrite_its_input_and_data_may_change_later():
    def model(X):
        outputs = waves(X)
        X[:] = 0
        return outputs

    X, background = table(2, 4), table(3, 4, seed=1)
    expected = values_of_waves(X, background)
    explainer = ExactExplainer(model, background)
    background[:] = 7
    assert_close(explainer(X).values, expected)


def fails_on_mixes(X):
    if (X[:, 0] != X[:, 1]).any():
        raise KeyError("no such combination")
    return X[:, 0]


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize(
    ("model", "error", "message"),
    [
        (fails_on_mixes, RuntimeError, "raised KeyError.*no such combination"),
        (
            lambda X: np.where((X[:, 0] == 5) & (X[:, 1] == 1), np.nan, 0),
            ValueError,
            "nan for a mix of row 1 of X and row 1 of data",
        ),
        (lambda X: np.where(X[:, 0] == 1, np.inf, 0), ValueError, "inf for row 1 of data"),
        (lambda X: X.sum(), ValueError, r"shape \(\) for 2 rows"),
        (lambda X: X[:1], ValueError, "shape"),
        (lambda X: X @ X.T, ValueError, "in an earlier call"),
        (lambda X: np.full(len(X), "yes"), ValueError, "real numbers"),
        (lambda X: None, ValueError, "real numbers"),
        (object(), TypeError, "cannot be called"),
    ],
)
def test_faults_of_the_model_are_named(model, error, message, n_jobs):
    with pytest.raises(error, match=message):
        KernelExplainer(model, [[0, 0], [1, 1]], n_jobs=n_jobs)([[4, 4], [5, 5]])


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: KernelExplainer(waves), "Pass data"),
        (lambda: KernelExplainer(waves, table(0, 3)), "at least one"),
        (lambda: KernelExplainer(waves, np.zeros((2, 2, 2))), "2 dimensions"),
        (lambda: KernelExplainer(waves, table(2, 3), link="probit"), "link must be"),
        (lambda: KernelExplainer(lambda X: X[:, 0] + 9, table(2, 3), link="logit"), "probabilit"),
        (lambda: PermutationExplainer(waves, table(2, 3), link="logit"), "takes no link"),
        (lambda: KernelExplainer(waves, table(2, 3), model_output="odds"), "model_output"),
        (lambda: KernelExplainer(waves, table(2, 3), output_names=["a", "b"]), "1 outputs"),
        (lambda: KernelExplainer(waves, table(2, 3))(table(1, 4)), "4 columns"),
        (lambda: KernelExplainer(waves, table(2, 3))(table(1, 3), tolerance=-1), "tolerance"),
        (lambda: ExactExplainer(waves, table(2, 20))(table(1, 20)), "Raise max_evals"),
        (lambda: ExactExplainer(waves, table(2, 70))(table(1, 70), max_evals=2**70), "Group"),
    ],
)
def test_bad_arguments_are_named(build, message):
    with pytest.raises(ValueError, match=message):
        build()
