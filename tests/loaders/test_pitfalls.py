"""Boosters whose trees are easy to read wrongly, in games played with their own predictions."""

import lightgbm as lgb
import numpy as np
import pandas as pd
import pytest
import xgboost as xgb

import swiftshap
from tests.loaders.games import background_game
from tests.loaders.support import (
    LIGHTGBM_PRECISION,
    XGBOOST_PRECISION,
    assert_link_gives,
    classes,
    frame,
    table,
    train_lightgbm,
    train_xgboost,
)
from tests.oracles import enumeration

X, Y = table()
ROWS = pd.DataFrame(table(seed=1, n_rows=10)[0])
LOG_EXPOSURE = np.log(np.random.default_rng(0).uniform(0.5, 2, len(X)))


def assert_same_values_against_background(model, predict, rows, precision, order=slice(None)):
    expected = enumeration.shapley(background_game(predict, rows[:1], rows[1:]))[:, 0]
    explainer = swiftshap.TreeExplainer(model, rows.iloc[1:, order])
    np.testing.assert_allclose(explainer.shap_values(rows)[0], expected, rtol=0, atol=precision)
    np.testing.assert_allclose(explainer.expected_value, predict(rows[1:]).mean(), rtol=precision)


@pytest.mark.parametrize(
    "params",
    [
        {"boosting": "rf", "bagging_fraction": 0.6, "bagging_freq": 1},
        {"boosting": "dart", "drop_rate": 0.5, "skip_drop": 0},
    ],
    ids=["random forest", "dart"],
)
def test_lightgbm_mode_against_a_background(params):
    booster = train_lightgbm(params)
    assert_same_values_against_background(booster, booster.predict, ROWS, LIGHTGBM_PRECISION)


def test_xgboost_dart_against_a_background():
    booster = train_xgboost({"booster": "dart", "rate_drop": 0.5, "one_drop": 1})

    def predict(rows):
        return booster.predict(xgb.DMatrix(rows.to_numpy(), nthread=1))

    assert_same_values_against_background(booster, predict, ROWS, XGBOOST_PRECISION)


@pytest.mark.parametrize(
    ("model", "precision"),
    [
        (lgb.LGBMRegressor(n_estimators=4, n_jobs=1, verbose=-1), LIGHTGBM_PRECISION),
        (xgb.XGBRegressor(n_estimators=4, n_jobs=1, enable_categorical=True), XGBOOST_PRECISION),
    ],
    ids=["lightgbm", "xgboost"],
)
def test_reversed_background_with_categories_in_another_order(model, precision):
    training, y = frame()
    model.fit(training, y)
    backwards = training.fruit.cat.categories[::-1]
    rows = training[:10].assign(fruit=training.fruit[:10].cat.reorder_categories(backwards))
    assert_same_values_against_background(
        model, model.predict, rows, precision, order=slice(None, None, -1)
    )


def test_poisson_models_with_log_exposure_as_their_offset():
    def rates(booster):
        explanation = swiftshap.TreeExplainer(booster, X[:20])(X, base_margin=LOG_EXPOSURE)
        return np.exp(explanation.base_values + explanation.values.sum(axis=1))

    booster = train_xgboost({"objective": "count:poisson"}, base_margin=LOG_EXPOSURE)
    expected = booster.predict(xgb.DMatrix(X, base_margin=LOG_EXPOSURE, nthread=1))
    np.testing.assert_allclose(rates(booster), expected, rtol=XGBOOST_PRECISION)
    booster = train_lightgbm({"objective": "poisson"}, init_score=LOG_EXPOSURE)
    expected = booster.predict(X) * np.exp(LOG_EXPOSURE)
    np.testing.assert_allclose(rates(booster), expected, rtol=LIGHTGBM_PRECISION)


def test_lightgbm_with_a_steeper_sigmoid_as_a_probability():
    booster = train_lightgbm({"objective": "binary", "sigmoid": 2}, classes(Y, 2))
    assert_link_gives(swiftshap.loaders.load_model(booster), X, booster.predict(X))
