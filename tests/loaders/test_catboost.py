"""CatBoost models with numeric features, against CatBoost's own predictions and values."""

import catboost
import numpy as np
import pandas as pd
import pytest

import swiftshap
from swiftshap.loaders import load_model
from tests.loaders.support import (
    assert_link_gives,
    assert_matches_catboost,
    classes,
    table,
    train_catboost,
)
from tests.oracles import enumeration

X, Y = table()
NEW = table(seed=1, n_rows=40)[0]
THREE = np.array(["c", "a", "b"])[classes(Y, 3)]
CASES = {
    "plain": ({}, Y),
    "nan-high": ({"nan_mode": "Max"}, Y),
    "binary": ({"loss_function": "Logloss"}, classes(Y, 2)),
    "classes": ({"loss_function": "MultiClass"}, THREE),
    "targets": ({"loss_function": "MultiRMSE"}, np.c_[Y, classes(Y, 4)]),
    "single-leaves": ({"depth": 0}, Y),
    "depthwise": ({"grow_policy": "Depthwise", "min_data_in_leaf": 40}, Y),
    "lossguide": ({"grow_policy": "Lossguide", "loss_function": "MultiClass", "depth": 6}, THREE),
}


@pytest.mark.parametrize("name", CASES)
def test_live_and_saved_models(name, tmp_path):
    options, y = CASES[name]
    model = train_catboost(X, y, **options)
    assert_matches_catboost(model, NEW, tmp_path)
    forest = load_model(model)
    values = swiftshap.TreeExplainer(forest).shap_values(NEW[:1]).reshape(1, 5, -1)
    expected = enumeration.shapley_values(forest, NEW[:1])
    np.testing.assert_allclose(values, expected, rtol=0, atol=1e-12)


def test_depth_8_on_60_rows_has_empty_leaves(tmp_path):
    model = train_catboost(X[:60], Y[:60], depth=8)
    assert (model.get_leaf_weights() == 0).mean() > 0.5
    assert_matches_catboost(model, NEW, tmp_path)
    explanation = swiftshap.TreeExplainer(model, X[60:])(NEW)
    totals = explanation.base_values + explanation.values.sum(axis=1)
    np.testing.assert_allclose(totals, model.predict(NEW), rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    ("loss", "y", "kind"),
    [
        ("Logloss", classes(Y, 2), "Probability"),
        ("MultiClass", THREE, "Probability"),
        ("MultiClassOneVsAll", THREE, "Probability"),
        ("MultiLogloss", np.c_[classes(Y, 2), X[:, 0] > 0], "Probability"),
        ("Poisson", Y, "Exponent"),
    ],
)
def test_links_and_class_names(loss, y, kind):
    model = train_catboost(X, y, loss_function=loss)
    forest = load_model(model)
    expected = model.predict(NEW, prediction_type=kind).reshape(len(NEW), -1)
    assert_link_gives(forest, NEW, expected[:, -forest.n_outputs :])
    if y is THREE:
        assert forest.output_names == tuple(model.classes_)


def test_classes_that_training_did_not_see_have_no_output():
    model = train_catboost(X, 2 * classes(Y, 3), loss_function="MultiClass", classes_count=5)
    forest = load_model(model)
    assert forest.output_names == ("0", "2", "4")
    assert_link_gives(forest, NEW, model.predict(NEW, "Probability")[:, ::2])


def test_ranker():
    model = catboost.CatBoostRanker(
        iterations=3, verbose=0, allow_writing_files=False, thread_count=1
    )
    model.fit(X, Y / Y.max(), group_id=np.arange(len(X)) // 10)
    np.testing.assert_allclose(swiftshap.TreeExplainer(model).predict(NEW), model.predict(NEW))


def test_scale_bias_and_tree_limit():
    model = train_catboost(X, Y)
    explainer = swiftshap.TreeExplainer(model)
    np.testing.assert_allclose(explainer.predict(NEW, 3), model.predict(NEW, ntree_end=3))
    model.set_scale_and_bias(0.3, [2.0])
    np.testing.assert_allclose(swiftshap.TreeExplainer(model).predict(NEW), model.predict(NEW))


def test_poisson_model_with_log_exposure_as_its_offset():
    offset = np.log(np.random.default_rng(0).uniform(0.5, 2, len(X)))
    pool = catboost.Pool(X, Y, baseline=offset)
    model = train_catboost(pool, None, loss_function="Poisson")
    explanation = swiftshap.TreeExplainer(model)(X, base_margin=offset)
    totals = explanation.base_values + explanation.values.sum(axis=1)
    # A pool holds its baseline in float32.
    np.testing.assert_allclose(totals, model.predict(pool, "RawFormulaVal"), rtol=0, atol=1e-7)


def test_columns_are_matched_by_name():
    frame = pd.DataFrame(X, columns=list("abcde"))
    model = train_catboost(frame, Y)
    predictions = swiftshap.TreeExplainer(model).predict(frame.iloc[:, ::-1])
    np.testing.assert_allclose(predictions, model.predict(frame))
    assert load_model(train_catboost(X, Y)).schema.names is None


def test_unfitted_model_and_other_objects():
    with pytest.raises(ValueError, match="not been fitted"):
        load_model(catboost.CatBoostClassifier())
    with pytest.raises(TypeError, match="Pool"):
        load_model(catboost.Pool(X))
