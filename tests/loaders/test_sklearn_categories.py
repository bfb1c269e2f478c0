"""scikit-learn's native categorical features."""

import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble, tree

import swiftshap
from tests.loaders.games import background_game
from tests.oracles import enumeration

CLOSE = {"rtol": 0, "atol": 1e-12}
NEEDS_1_10 = pytest.mark.skipif(
    "categorical_features" not in tree.DecisionTreeRegressor().get_params(),
    reason="scikit-learn 1.10 gave plain trees categorical features",
)
PLAIN_TREES = [
    (tree.DecisionTreeRegressor, {"max_depth": 4}),
    (ensemble.RandomForestRegressor, {"n_estimators": 2, "max_depth": 4}),
    (ensemble.ExtraTreesRegressor, {"n_estimators": 2, "max_depth": 6}),
]
MODELS = pytest.mark.parametrize(
    ("kind", "options"),
    [
        (ensemble.HistGradientBoostingRegressor, {"max_iter": 3, "min_samples_leaf": 5}),
        *(pytest.param(*each, marks=NEEDS_1_10) for each in PLAIN_TREES),
    ],
)


def fit(model, X, y):
    with warnings.catch_warnings():
        # A forest with categorical features warns about its own encoded copy of the table.
        warnings.filterwarnings("ignore", "X does not have valid feature names")
        return model.fit(X, y)


def u_shaped(labels, n_rows=800, seed=0):
    """The categorical column is not the first, and no threshold on its codes fits the target."""
    random = np.random.default_rng(seed)
    level = random.integers(len(labels), size=n_rows)
    first, last = random.normal(size=(2, n_rows))
    X = pd.DataFrame({"first": first, "level": np.array(labels)[level], "last": last})
    return X, (level % 5 - 2) ** 2 + first / 2 + (level == 1) * last


@MODELS
@pytest.mark.parametrize("labels", [[0, 1, 2, 3, 4], [-1, 0.5, 3, 20, np.nan], range(40, 80)])
def test_numbers_in_an_array_are_labels(kind, options, labels):
    X, y = u_shaped(labels)
    model = kind(categorical_features=[1], random_state=0, **options).fit(X.to_numpy(), y)
    rows = u_shaped([*labels, 1.5, 7, -3, np.nan], seed=1)[0].to_numpy()
    explanation = swiftshap.TreeExplainer(model)(rows)
    totals = explanation.base_values + explanation.values.sum(axis=1)
    np.testing.assert_allclose(totals, model.predict(rows), **CLOSE)
    assert np.abs(explanation.values).mean(axis=0).argmax() == 1


@MODELS
def test_reversed_columns_and_other_categories(kind, options):
    X, y = u_shaped(list("cdaeb"))
    model = kind(categorical_features="from_dtype", random_state=0, **options)
    fit(model, X.astype({"level": "category"}), y)
    rows = u_shaped(["new", *"abcde"], n_rows=20, seed=1)[0]
    shuffled = rows.astype({"level": pd.CategoricalDtype(["unused", *"edcb", "new", "a"])})
    explainer = swiftshap.TreeExplainer(model, shuffled.iloc[:, ::-1])
    expected = enumeration.shapley(background_game(model.predict, rows[:1], rows))[:, 0]
    np.testing.assert_allclose(explainer.shap_values(rows)[0], expected, **CLOSE)
    predictions = explainer.predict(shuffled.iloc[:, ::-1])
    np.testing.assert_allclose(predictions, model.predict(rows), **CLOSE)


@MODELS
def test_none_is_a_label_apart_from_nan(kind, options):
    X, y = u_shaped(range(5))
    labels = np.array([None, "a", np.nan, "b", "c"], object)
    X["level"] = pd.Series(labels[X.level], dtype=object)
    model = fit(kind(categorical_features=["level"], random_state=0, **options), X, y)
    predictions = swiftshap.TreeExplainer(model).predict(X.iloc[:, ::-1])
    np.testing.assert_allclose(predictions, model.predict(X), **CLOSE)


def test_codes_are_refused_for_text_labels():
    X, y = u_shaped(list("cdaeb"))
    model = ensemble.HistGradientBoostingRegressor(max_iter=2, categorical_features=["level"]).fit(
        X, y
    )
    with pytest.raises(ValueError, match="not among the categories"):
        swiftshap.TreeExplainer(model)(np.zeros((2, 3)))
