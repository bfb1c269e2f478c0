"""Frames and sparse matrices give the predictions of XGBoost and LightGBM themselves."""

import lightgbm
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xgboost
from scipy import sparse

import swiftshap


@pytest.fixture(params=["xgboost", "lightgbm"])
def model(request):
    if request.param == "xgboost":
        return xgboost.XGBRegressor(n_estimators=10, max_depth=4, enable_categorical=True, n_jobs=1)
    return lightgbm.LGBMRegressor(n_estimators=10, min_data_per_group=5, n_jobs=1, verbose=-1)


def training_table():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "home town": pd.Categorical.from_codes(rng.integers(-1, 3, 400), ["z", "x", "y"]),
            "size": rng.normal(size=400),
            "zone": pd.Categorical.from_codes(rng.integers(0, 4, 400), [2, 30, 0, 1]),
            "grade": pd.Categorical.from_codes(rng.integers(0, 3, 400), ["lo", "mid", "hi"]),
        }
    )
    codes = [X[name].cat.codes for name in ("home town", "zone", "grade")]
    return X, X["size"] + sum(code % 2 + code / 3 for code in codes)


def assert_predicts(explainer, X, expected):
    # XGBoost adds ten leaves in float32; a wrong branch would move a prediction by 0.01 or more.
    np.testing.assert_allclose(explainer.predict(X), expected, rtol=0, atol=1e-5)


def test_categories_in_any_order_and_container(model):
    X, y = training_table()
    expected = model.fit(X, y).predict(X)
    explainer = swiftshap.TreeExplainer(model)

    shuffled = X[X.columns[::-1]].copy()
    for name in ("home town", "zone", "grade"):
        shuffled[name] = X[name].cat.reorder_categories(X[name].cat.categories[::-1])
    assert_predicts(explainer, shuffled, expected)
    assert_predicts(explainer, pa.Table.from_pandas(shuffled), expected)
    assert_predicts(explainer, shuffled.astype({"grade": object}), expected)
    assert_predicts(explainer, shuffled.iloc[3], expected[3])
    assert_predicts(explainer, shuffled.iloc[3].to_dict(), expected[3])
    with pytest.raises(ValueError, match="'zone' of X holds plain numbers"):
        explainer.predict(X.astype({"zone": int}))


def test_polars_frame(model):
    X, y = training_table()
    X = X.drop(columns="zone")
    expected = model.fit(X, y).predict(X)
    assert_predicts(swiftshap.TreeExplainer(model), pl.from_pandas(X), expected)


def test_lightgbm_ordered_categories_and_unseen_labels():
    X, y = training_table()
    X["grade"] = X["grade"].cat.as_ordered()
    model = lightgbm.LGBMRegressor(n_estimators=10, n_jobs=1, verbose=-1).fit(X, y)
    X["home town"] = X["home town"].cat.rename_categories({"x": "new"})
    X["grade"] = X["grade"].cat.reorder_categories(["hi", "lo", "mid"])
    assert_predicts(swiftshap.TreeExplainer(model), X[X.columns[::-1]], model.predict(X))


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_sparse_matrix_with_stored_zeros(model):
    rng = np.random.default_rng(0)
    X = sparse.csr_matrix(rng.normal(size=(400, 4)) * (rng.random((400, 4)) < 0.6))
    X.data[::5] = 0
    y = X.sum(axis=1).A1 + X.getnnz(axis=1)
    expected = model.fit(X, y).predict(X)
    assert_predicts(swiftshap.TreeExplainer(model), X.tocsc(), expected)
