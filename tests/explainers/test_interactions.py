"""Interaction values through the public calls."""

import numpy as np
import pandas as pd
import pytest
import xgboost as xgb

from swiftshap import TreeExplainer
from tests.loaders.support import XGBOOST_PRECISION, frame, table, train_xgboost
from tests.oracles.forests import forest_of, leaf, random_tree, split

RANDOM = np.random.default_rng(0)
FOREST = forest_of(*(random_tree(RANDOM, 4, depth=3) for _ in range(6)), names=tuple("abcd"))
FRAME = pd.DataFrame(RANDOM.normal(size=(5, 4)), columns=list("abcd"))


def assert_matches_xgboost(booster, X):
    theirs = booster.predict(xgb.DMatrix(X, enable_categorical=True), pred_interactions=True)
    expected = theirs[..., :-1, :-1]
    expected = np.moveaxis(expected, 1, -1) if expected.ndim == 4 else expected
    actual = TreeExplainer(booster).shap_interaction_values(X)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=XGBOOST_PRECISION)


@pytest.mark.parametrize(
    ("params", "y"),
    [
        ({"max_depth": 7}, None),
        ({"booster": "dart", "rate_drop": 0.5}, None),
        ({"objective": "multi:softprob", "num_class": 3}, np.arange(300) % 3),
    ],
)
@pytest.mark.filterwarnings("ignore:.*booster=dart.*")
def test_interactions_equal_xgboosts(params, y):
    assert_matches_xgboost(train_xgboost(params, y), table(seed=1, n_rows=40)[0])


def test_interactions_with_categories_equal_xgboosts():
    X, y = frame()
    model = xgb.XGBRegressor(n_estimators=4, enable_categorical=True, n_jobs=1).fit(X, y)
    assert_matches_xgboost(model.get_booster(), X)


def test_all_calls_follow_the_frames_column_order():
    explainer, order = TreeExplainer(FOREST), [2, 0, 3, 1]
    expected = explainer.shap_interaction_values(FRAME)[:, order][:, :, order]
    shuffled = FRAME.iloc[:, order]
    explanation = explainer(shuffled, interactions=True)
    np.testing.assert_array_equal(explanation.values, expected)
    np.testing.assert_array_equal(explanation[:, "c", "b"].values, expected[:, 0, 3])
    pairs = explainer.pair_values(shuffled, [("c", "b"), (1, "d"), ("a", "a"), (-1, 0)])
    np.testing.assert_allclose(pairs, expected[:, [0, 1, 1, 3], [3, 2, 1, 0]], atol=1e-14)
    strength = explainer.interaction_strength(shuffled)
    np.testing.assert_allclose(strength, np.abs(expected).mean(axis=0), atol=1e-14)


@pytest.mark.parametrize("has_background", [False, True])
def test_summaries_work_where_the_whole_matrix_is_refused(has_background):
    # The output is 8 when both features are positive, and each is as likely to be as not.
    tree = split(7, 0.0, leaf(0, cover=2), split(1999, 0.0, leaf(0), leaf(8)))
    background = np.zeros((4, 2000))
    background[:2, 7] = background[::2, 1999] = 1
    explainer = TreeExplainer(forest_of(tree), background if has_background else None)
    rows = np.broadcast_to(1.0, (1_000_000, 2000))

    with pytest.raises(MemoryError, match=r"32,000\.0 GB.*pair_values.*interaction_strength"):
        explainer.shap_interaction_values(rows)
    pairs = explainer.pair_values(rows, [(7, 1999), (7, 8)])
    assert np.abs(pairs - [1, 0]).max() < 1e-14
    expected = np.zeros((2000, 2000))
    expected[np.ix_([7, 1999], [7, 1999])] = [[2, 1], [1, 2]]
    assert np.abs(explainer.interaction_strength(rows) - expected).max() < 1e-12


@pytest.mark.parametrize(
    ("pairs", "error", "cause"),
    [
        ([("a", "z")], ValueError, "unknown feature 'z'"),
        ([(0, 4)], ValueError, "position 4"),
        (("a", "b"), ValueError, "list of pairs"),
        ([(0, 1, 2)], ValueError, "list of pairs"),
        ([(0, 1.5)], TypeError, "names or positions"),
    ],
)
def test_bad_pair_is_named(pairs, error, cause):
    with pytest.raises(error, match=cause):
        TreeExplainer(FOREST).pair_values(FRAME, pairs)


def test_strength_of_no_rows_is_refused():
    with pytest.raises(ValueError, match="no rows"):
        TreeExplainer(FOREST).interaction_strength(FRAME[:0])
