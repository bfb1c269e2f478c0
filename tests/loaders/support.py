"""Training data, and the comparison with each library's own results."""

from pathlib import Path

import catboost
import lightgbm as lgb
import numpy as np
import pandas as pd
import xgboost as xgb

import swiftshap

MODELS = Path(__file__).parents[1] / "models"
FRUIT = ("pear", "apple", "fig", "kiwi", "plum")


def table(seed=0, n_rows=300):
    """Five columns with NaN and zeros, the last holding codes up to 39, and a positive target."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(n_rows, 5))
    X[:, 4] = random.choice([0, 1, 2, 3, 33, 39], n_rows)
    y = np.exp(0.4 * (X[:, 0] - X[:, 1] * X[:, 2]) + X[:, 4] % 3 / 2)
    X[:, 1:4][random.random((n_rows, 3)) < 0.15] = 0
    X[:, 2:][random.random((n_rows, 3)) < 0.1] = np.nan
    return X, y


def classes(y, n_classes):
    return np.argsort(np.argsort(y)) * n_classes // len(y)


def frame():
    """A frame with string and integer categories, neither in sorted order, and a target."""
    X, y = table()
    codes = classes(y, 15)
    columns = {
        "x 0": X[:, 0],
        "fruit": pd.Categorical.from_codes(codes // 3, FRUIT),
        "x1": X[:, 1],
        "size": pd.Categorical.from_codes(codes % 3, [30, 10, 20]),
    }
    return pd.DataFrame(columns), y + codes % 3


def awkward_rows():
    """Unseen rows, sprinkled with invalid codes and values that LightGBM reads as zero."""
    X, _ = table(seed=1, n_rows=60)
    band = float(np.float32(1e-35))
    random = np.random.default_rng(2)
    chosen = random.random(X.shape) < 0.25
    X[chosen] = random.choice([np.nan, -0.5, -1, 2.7, 64, band, -band, -2 * band], chosen.sum())
    return X


def train_xgboost(params, y=None, rounds=4, **matrix_options):
    X, target = table()
    data = xgb.DMatrix(X, target if y is None else y, nthread=1, **matrix_options)
    return xgb.train({"max_depth": 3, "nthread": 1, "verbosity": 0, **params}, data, rounds)


def train_lightgbm(params, y=None, rounds=4, **dataset_options):
    X, target = table()
    data = lgb.Dataset(X, target if y is None else y, **dataset_options)
    defaults = {"num_leaves": 8, "min_data_in_leaf": 5, "min_data_per_group": 5}
    return lgb.train({**defaults, "num_threads": 1, "verbose": -1, **params}, data, rounds)


def assert_explains(model, X, margin, contribs, precision, **options):
    """Compare with a library's margins and its contribs, which are (rows, [outputs,] p + 1)."""
    explainer = swiftshap.TreeExplainer(model, n_jobs=1)
    tolerance = {"rtol": 0, "atol": precision * max(1, np.abs(margin).max())}
    np.testing.assert_allclose(explainer.predict(X, **options), margin, **tolerance)
    if contribs is not None:
        expected = np.moveaxis(contribs[..., :-1], -1, 1)
        np.testing.assert_allclose(explainer.shap_values(X, **options), expected, **tolerance)
        if not options:
            np.testing.assert_allclose(explainer.expected_value, contribs[0, ..., -1], **tolerance)


# XGBoost computes in float32, a few dozen operations per value here; LightGBM in float64.
XGBOOST_PRECISION = 3e-6
LIGHTGBM_PRECISION = 1e-13


def assert_matches_xgboost(model, booster, X, rounds=0, missing=np.nan, **options):
    data = xgb.DMatrix(
        X,
        missing=missing,
        base_margin=options.get("base_margin"),
        enable_categorical=True,
        nthread=1,
    )
    settings = {"iteration_range": (0, rounds), "validate_features": False}
    margin = booster.predict(data, output_margin=True, **settings)
    contribs = booster.predict(data, pred_contribs=True, **settings)
    assert_explains(model, X, margin, contribs, XGBOOST_PRECISION, **options)


def assert_matches_lightgbm(model, booster, X, rounds=None, divisor=1, **options):
    settings = {"num_iteration": rounds, "num_threads": 1}
    margin = booster.predict(X, raw_score=True, **settings) / divisor
    contribs = booster.predict(X, pred_contrib=True, **settings).reshape(*margin.shape, -1)
    assert_explains(model, X, margin, contribs / divisor, LIGHTGBM_PRECISION, **options)


def assert_link_gives(forest, X, prediction):
    """The forest's link turns its raw output into the library's prediction."""
    links = {
        "identity": lambda m: m,
        "logistic": lambda m: 1 / (1 + np.exp(-m)),
        "softmax": lambda m: np.exp(m) / np.exp(m).sum(axis=1, keepdims=True),
        "exp": np.exp,
        "softplus": lambda m: np.logaddexp(0, m),
        "signed_square": lambda m: m * np.abs(m),
    }
    ours = links[forest.link.name](forest.link.scale * forest.predict(X))
    np.testing.assert_allclose(ours, prediction.reshape(ours.shape), rtol=1e-5, atol=1e-6)


def train_catboost(X, y, **options):
    quiet = {"verbose": 0, "thread_count": 1, "allow_writing_files": False}
    defaults = {"iterations": 6, "depth": 3, "learning_rate": 0.3, "border_count": 16}
    return catboost.CatBoost({**defaults, **quiet, **options}).fit(X, y)


def assert_matches_catboost(model, X, folder, files=("binary", "json")):
    """Compare the live model and both of its saved forms with CatBoost, which adds in float64."""
    pool = catboost.Pool(X, cat_features=model.get_cat_feature_indices(), thread_count=1)
    margin = model.predict(pool, "RawFormulaVal", thread_count=1)
    model.save_model(str(folder / "json"), format="json")
    # CatBoost's values do not add up if a node has a leaf on just one side, until it has
    # reloaded the model from JSON.
    reference = model
    if "grow_policy" in model.get_params():
        reference = catboost.CatBoost().load_model(str(folder / "json"), format="json")
    contribs = reference.get_feature_importance(pool, type="ShapValues", thread_count=1)
    model.save_model(str(folder / "binary"))
    for form in model, *(folder / name for name in files):
        assert_explains(form, X, margin, contribs, 1e-13)
