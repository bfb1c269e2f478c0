"""Backgrounds as users pass them, compared with shap and with the libraries' own predictions."""

import itertools

import lightgbm as lgb
import numpy as np
import pandas as pd
import pytest
import shap
import xgboost as xgb

from swiftshap import TreeExplainer
from tests.loaders.support import frame, table, train_lightgbm, train_xgboost
from tests.oracles import enumeration

# shap rounds rows to float32.
X = table(seed=1, n_rows=170)[0].astype(np.float32).astype(np.float64)
ROWS, BACKGROUND = X[:20], X[20:]
MODEL = train_lightgbm({})


def whole(data):
    return shap.maskers.Independent(data, max_samples=len(data))


def assert_same(explainer, other, rows=ROWS):
    np.testing.assert_allclose(explainer.shap_values(rows), other.shap_values(rows), atol=1e-13)
    np.testing.assert_allclose(explainer.expected_value, other.expected_value, atol=1e-13)


def game_of(predict, row, background):
    """One row's game, from a function of frames."""
    game = {}
    for known in itertools.product([False, True], repeat=row.shape[1]):
        mixed = background.copy()
        for column in row.columns[list(known)]:
            mixed[column] = row[column].array.repeat(len(mixed))
        game[frozenset(np.flatnonzero(known).tolist())] = predict(mixed).mean(keepdims=True)
    return game


@pytest.mark.parametrize(
    "model",
    [
        train_xgboost({}),
        train_xgboost({"objective": "multi:softprob", "num_class": 3}, np.arange(300) % 3),
        MODEL,
        train_lightgbm({"boosting": "dart", "drop_rate": 0.5}, rounds=8),
    ],
    ids=["xgboost", "multiclass", "lightgbm", "lightgbm dart"],
)
def test_values_equal_shaps(model):
    theirs = shap.TreeExplainer(model, whole(BACKGROUND))
    ours = TreeExplainer(model, BACKGROUND)
    # shap keeps leaves in float32 here.
    np.testing.assert_allclose(ours.shap_values(ROWS), theirs.shap_values(ROWS), atol=2e-6)
    np.testing.assert_allclose(ours.expected_value, theirs.expected_value, atol=2e-6)


@pytest.mark.parametrize("library", ["xgboost", "lightgbm"])
@pytest.mark.filterwarnings("ignore:.*booster=dart.*")
def test_dart_with_categories_and_gaps_equals_enumerating_the_librarys_predictions(library):
    data, y = frame()
    data.loc[::7, "fruit"] = np.nan
    if library == "xgboost":
        options = {"booster": "dart", "rate_drop": 0.5, "enable_categorical": True}
        model, tolerance = xgb.XGBRegressor(n_estimators=6, n_jobs=1, **options), 3e-6
    else:
        options = {"boosting_type": "dart", "min_data_per_group": 5, "verbose": -1}
        model, tolerance = lgb.LGBMRegressor(n_estimators=6, n_jobs=1, **options), 1e-12
    model.fit(data, y)
    background = data[100:140]
    # Neither the order of the columns nor that of the categories may matter.
    shuffled = background.iloc[:, ::-1].assign(
        fruit=background["fruit"].cat.reorder_categories(sorted(data["fruit"].cat.categories))
    )
    explainer = TreeExplainer(model, shuffled)
    for row in data[:1], data[1:2]:
        game = game_of(lambda mixed: model.predict(mixed).astype(float), row, background)
        values, matrix = explainer.shap_values(row).T, explainer.shap_interaction_values(row)[0]
        np.testing.assert_allclose(values, enumeration.shapley(game), atol=tolerance)
        np.testing.assert_allclose(matrix, enumeration.interactions(game)[..., 0], atol=tolerance)


def test_every_row_counts():
    background = np.tile(BACKGROUND, (40, 1))
    background[-1] = 100
    mean = MODEL.predict(background, num_threads=1).mean()
    assert TreeExplainer(MODEL, background).expected_value == pytest.approx(mean, abs=1e-13)


def test_weights_act_as_repeated_rows():
    counts = np.arange(len(BACKGROUND)) % 4
    weighted = TreeExplainer(MODEL, BACKGROUND, background_weights=counts * 1e300)
    assert_same(weighted, TreeExplainer(MODEL, BACKGROUND.repeat(counts, axis=0)))


def test_independent_masker_stands_for_its_rows():
    assert_same(TreeExplainer(MODEL, whole(BACKGROUND)), TreeExplainer(MODEL, BACKGROUND))


def test_independent_masker_keeps_its_column_names():
    data, y = frame()
    data = data[["x 0", "x1"]]
    model = lgb.LGBMRegressor(n_estimators=4, n_jobs=1, verbose=-1).fit(data, y)
    assert_same(TreeExplainer(model, whole(data.iloc[:, ::-1])), TreeExplainer(model, data), data)


def test_kmeans_summary_brings_its_weights():
    summary = shap.kmeans(np.nan_to_num(BACKGROUND), 4)
    assert np.ptp(summary.weights) > 0
    by_hand = TreeExplainer(MODEL, summary.data, background_weights=summary.weights)
    assert_same(TreeExplainer(MODEL, summary), by_hand)


def test_recounted_covers_equal_shaps():
    model = train_xgboost({"max_depth": 2, "min_child_weight": 20})
    data = table()[0].astype(np.float32)[:200]
    theirs = shap.TreeExplainer(model, whole(data), feature_perturbation="tree_path_dependent")
    theirs.model.model_type = "internal"  # or it asks XGBoost, which knows only its own covers
    ours = TreeExplainer(model, data, feature_perturbation="tree_path_dependent")
    np.testing.assert_allclose(ours.shap_values(ROWS), theirs.shap_values(ROWS), atol=2e-6)


def test_editing_the_background_afterwards_changes_nothing():
    background = BACKGROUND.copy()
    explainer = TreeExplainer(MODEL, background)
    background[:] = 0
    unedited = TreeExplainer(MODEL, BACKGROUND)
    for limit in None, 2:
        np.testing.assert_array_equal(
            explainer.shap_values(ROWS, tree_limit=limit),
            unedited.shap_values(ROWS, tree_limit=limit),
        )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"data": BACKGROUND[:0]}, "data has no rows"),
        ({"data": BACKGROUND[:, :3]}, "data has 3 columns"),
        ({"data": pd.DataFrame(BACKGROUND[:, :3])}, "data has 3 columns"),
        ({"feature_perturbation": "interventional"}, "needs background rows"),
        ({"background_weights": [1]}, "Pass data"),
        ({"data": BACKGROUND, "background_weights": [1, 2]}, "has 150 rows"),
        ({"data": BACKGROUND[:2], "background_weights": [1, -1]}, "negative"),
        ({"data": BACKGROUND[:2], "background_weights": [0, 0]}, "all be zero"),
        ({"data": BACKGROUND[:2], "background_weights": [1, np.nan]}, "finite"),
    ],
)
def test_bad_background_is_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        TreeExplainer(MODEL, **arguments)


def test_masker_with_another_meaning_is_refused():
    with pytest.raises(TypeError, match="Partition"):
        TreeExplainer(MODEL, shap.maskers.Partition(np.nan_to_num(BACKGROUND)))
