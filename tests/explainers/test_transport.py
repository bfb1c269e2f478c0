"""Explainers survive pickling, and read the libraries' own containers."""

import pickle

import catboost
import numpy as np
import pandas as pd
import polars as pl
import pytest
import shap
import xgboost as xgb
from sklearn import ensemble
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import swiftshap
from swiftshap import TreeExplainer
from tests.engine.support import run_python
from tests.explanation.support import MODEL, SCORE, THREE, X

NUMBERS = X[["age", "debt"]].fillna(0)
CAT = {"iterations": 9, "verbose": 0, "allow_writing_files": False, "thread_count": 1}


def encoded(final):
    encode = make_column_transformer((OneHotEncoder(), ["home"]), ("passthrough", ["age"]))
    return make_pipeline(encode, final).fit(X, SCORE.gt(3))


BUILDERS = {
    "paths": lambda: TreeExplainer(THREE, groups={"both": ["age", "debt"]}),
    "background": lambda: TreeExplainer(MODEL, X[X.columns[::-1]], background_weights=X.age),
    "polars background": lambda: TreeExplainer(MODEL, pl.from_pandas(X), dtype=np.float32),
    "sampled": lambda: swiftshap.PermutationExplainer(MODEL.predict_proba, X, max_evals=5),
    "pipeline": lambda: TreeExplainer(encoded(ensemble.RandomForestClassifier(3)), X[:20]),
    "voting": lambda: TreeExplainer(
        ensemble.VotingRegressor([("a", ensemble.HistGradientBoostingRegressor(max_iter=3))]).fit(
            X, SCORE
        )
    ),
    "catboost": lambda: TreeExplainer(
        catboost.CatBoostRegressor(cat_features=["home"], **CAT).fit(X, SCORE)
    ),
    "called": lambda: swiftshap.Explainer(encoded(LogisticRegression()), X[:5]),
    "called forest": lambda: swiftshap.KernelExplainer(MODEL, X[:5], model_output="probability"),
}


@pytest.mark.parametrize("name", BUILDERS)
def test_a_pickled_explainer_gives_the_same_bits(name):
    explainer = BUILDERS[name]()
    expected = explainer(X[:9]).values
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(explainer))(X[:9]).values, expected)


def test_another_process_needs_no_boosting_library(tmp_path):
    explainer, row = TreeExplainer(MODEL, X), {"age": 30, "debt": None, "home": "rent"}
    (tmp_path / "explainer").write_bytes(pickle.dumps(explainer))
    script = f"""if True:
        import pickle, sys
        sys.modules["lightgbm"] = None
        print(pickle.load(open(sys.argv[1], "rb")).shap_values({row}).tolist())
    """
    assert run_python(script, tmp_path / "explainer") == str(explainer.shap_values(row).tolist())


@pytest.mark.parametrize("table", [X, X[["age", "debt"]], X[["age", "debt"]].to_numpy()])
def test_a_dmatrix_brings_its_categories_and_offsets(table):
    booster = xgb.train({"nthread": 1}, xgb.DMatrix(table, SCORE, enable_categorical=True), 4)
    if table is X:
        table = X.assign(home=X.home.cat.reorder_categories(["rent", "007", "own"]))
    matrix = xgb.DMatrix(table, base_margin=np.linspace(0, 1, 300), enable_categorical=True)
    e = TreeExplainer(booster)(matrix)
    theirs = booster.predict(matrix, pred_contribs=True)
    np.testing.assert_allclose(np.column_stack((e.values, e.base_values)), theirs, 0, 1e-5)


@pytest.mark.parametrize("table", [NUMBERS, NUMBERS.to_numpy()])
def test_a_pool_brings_its_baseline(table):
    model = catboost.CatBoostRegressor(**CAT).fit(table, SCORE)
    pool = catboost.Pool(table, baseline=np.linspace(0, 1, 300))
    e = TreeExplainer(model)(pool)
    np.testing.assert_allclose(e.base_values + e.values.sum(axis=1), model.predict(pool))
    with pytest.raises(TypeError, match="Pass the table that it was made from"):
        TreeExplainer(model)(catboost.Pool(X, cat_features=["home"]))


def test_sample_picks_shaps_rows_and_a_masker_keeps_all():
    pd.testing.assert_frame_equal(swiftshap.sample(X, 7), shap.sample(X, 7))
    assert swiftshap.utils.sample(pl.from_pandas(X), 7)["age"].to_list() == list(
        shap.sample(X, 7).age
    )
    explainer = swiftshap.explainers.Tree(MODEL, swiftshap.maskers.Independent(X))
    assert explainer.expected_value == pytest.approx(MODEL.predict(X, raw_score=True).mean())


def test_kmeans_summarises_as_shap_does():
    ours, theirs = swiftshap.kmeans(NUMBERS, 4), shap.kmeans(NUMBERS, 4)
    np.testing.assert_allclose(ours.data, theirs.data)
    np.testing.assert_allclose(ours.weights, theirs.weights)
    explainer = swiftshap.KernelExplainer(lambda rows: rows["age"], ours)
    assert explainer.expected_value == pytest.approx(ours.weights @ ours.data["age"])
    with pytest.raises(ValueError, match="column 'home'"):
        swiftshap.kmeans(X, 4)
