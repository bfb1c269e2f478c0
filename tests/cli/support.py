"""Tables, models and readers that the command's tests share."""

import io

import lightgbm
import numpy as np
import pandas as pd

FEATURES = ["age", "net income", "region"]


def make_table(n_rows=200, labels=("007", "NA", "7", "north")):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "age": rng.integers(18, 80, n_rows),
            "net income": rng.normal(50, 15, n_rows).round(2),
            "region": pd.Categorical(rng.choice(labels, n_rows)),
        }
    )
    y = X["age"] / 9 + X["net income"] / 20 * X["region"].cat.codes
    X.loc[3, "net income"] = np.nan
    return X, y


def train_lightgbm(X, y, **settings):
    settings = {"num_threads": 1, "verbose": -1, "min_data_in_leaf": 5, "num_leaves": 8, **settings}
    booster = lightgbm.train(settings, lightgbm.Dataset(X, y), 5)
    booster.save_model("model")
    return booster


def contributions(booster, X):
    return booster.predict(X, pred_contrib=True, num_threads=1)


def read_csv(text, **options):
    return pd.read_csv(io.StringIO(text), keep_default_na=False, na_values=[""], **options)


def assert_close(actual, expected, tolerance=1e-10):
    """By default, for two float64 sums of a few dozen terms."""
    np.testing.assert_allclose(np.asarray(actual, float), expected, rtol=0, atol=tolerance)
