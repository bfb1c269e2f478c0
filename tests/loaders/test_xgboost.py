"""Freshly trained XGBoost models, against XGBoost's own margins and contribs."""

import json

import numpy as np
import pandas as pd
import pytest
import xgboost as xgb
from hypothesis import given, settings
from hypothesis import strategies as st

from swiftshap.loaders import load_model
from tests.loaders.support import (
    FRUIT,
    XGBOOST_PRECISION,
    assert_explains,
    assert_link_gives,
    assert_matches_xgboost,
    awkward_rows,
    classes,
    frame,
    table,
    train_xgboost,
)

VERSION = tuple(int(part) for part in xgb.__version__.split(".")[:2])
X, Y = table()
ROWS = awkward_rows()
BINARY, THREE, TWO_TARGETS = classes(Y, 3) // 2, classes(Y, 3), np.column_stack([Y, -np.log(Y)])
CATEGORICAL = {"feature_types": [*"qqqqc"], "enable_categorical": True}
SMALL = {"n_estimators": 4, "max_depth": 3, "n_jobs": 1}

OBJECTIVES = {
    "binary:logistic": ({}, BINARY),
    "binary:logitraw": ({}, BINARY),
    "count:poisson": ({}, Y),
    "multi:softprob": ({"num_class": 3}, THREE),
    "rank:map": ({}, BINARY),
    "rank:ndcg": ({}, THREE),
    "rank:pairwise": ({}, THREE),
    "reg:absoluteerror": ({}, Y),
    "reg:gamma": ({}, Y),
    "reg:linear": ({}, Y),
    "reg:logistic": ({}, BINARY),
    "reg:pseudohubererror": ({}, Y),
    "reg:quantileerror": ({"quantile_alpha": 0.3}, Y),
    "reg:squarederror": ({}, Y),
    "reg:squaredlogerror": ({}, Y),
    "reg:tweedie": ({}, Y),
    "survival:aft": ({}, Y),
    "survival:cox": ({}, Y),
}
CASES = {
    "hinge": ({"objective": "binary:hinge"}, BINARY),
    "softmax": ({"objective": "multi:softmax", "num_class": 3}, THREE),
    "quantiles": ({"objective": "reg:quantileerror", "quantile_alpha": [0.2, 0.8]}, Y),
    "score near 1": ({"objective": "binary:logistic", "base_score": 0.99999}, BINARY),
    "score near 0": ({"objective": "binary:logistic", "base_score": 1e-8}, BINARY),
    "two targets": ({}, TWO_TARGETS),
    "dart": ({"booster": "dart", "rate_drop": 0.5, "one_drop": 1}, Y),
    "parallel": ({"objective": "multi:softprob", "num_class": 3, "num_parallel_tree": 2}, THREE),
    "pruned": ({"tree_method": "exact", "gamma": 5, "max_depth": 6}, Y),
    "single leaves": ({"gamma": 1e9}, Y),
}


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_objective(objective):
    params, y = OBJECTIVES[objective]
    bounds = {"label_lower_bound": y, "label_upper_bound": y} if "aft" in objective else {}
    booster = train_xgboost({"objective": objective, **params}, y, **bounds)
    assert_matches_xgboost(booster, booster, ROWS)
    assert_link_gives(load_model(booster), ROWS, booster.inplace_predict(ROWS))


@pytest.mark.parametrize("case", CASES)
def test_live_and_saved_in_both_formats(case):
    booster = train_xgboost(*CASES[case])
    for model in (booster, booster.save_raw("ubj"), booster.save_raw("json")):
        assert_matches_xgboost(model, booster, ROWS)
    assert_matches_xgboost(booster, booster, ROWS, rounds=2, tree_limit=2)


@pytest.mark.skipif(VERSION < (3, 3), reason="XGBoost 3.3 added expectiles")
@pytest.mark.parametrize("start", [{}, {"base_score": 0.5}])
def test_expectiles(start):
    params = {"objective": "reg:expectileerror", "expectile_alpha": [0.2, 0.5, 0.8], **start}
    booster = train_xgboost(params)
    assert_matches_xgboost(booster, booster, ROWS)


@pytest.mark.skipif(VERSION < (3, 2), reason="XGBoost 3.2 added covers to vector leaves")
def test_vector_leaves():
    booster = train_xgboost({"multi_strategy": "multi_output_tree"}, TWO_TARGETS)
    if VERSION >= (3, 3):
        assert_matches_xgboost(booster, booster, ROWS)
    assert_explains(booster, ROWS, booster.inplace_predict(ROWS), None, XGBOOST_PRECISION)


@pytest.mark.parametrize("cut", [-np.inf, np.inf])
def test_infinite_cut_and_input(cut):
    document = json.loads(train_xgboost({}).save_raw("json"))
    document["learner"]["gradient_booster"]["model"]["trees"][0]["split_conditions"][0] = cut
    booster = xgb.Booster({"nthread": 1}, model_file=bytearray(json.dumps(document).encode()))
    rows = np.full((4, 5), [[-np.inf], [0], [np.inf], [np.nan]])
    assert_explains(booster, rows, booster.inplace_predict(rows), None, XGBOOST_PRECISION)


def test_model_without_trees_is_its_intercept():
    booster = train_xgboost({"base_score": 3.0}, rounds=0)
    np.testing.assert_array_equal(load_model(booster).predict(ROWS), 3.0)


def test_base_margin_replaces_the_intercept():
    booster = train_xgboost({})
    assert_matches_xgboost(booster, booster, ROWS, base_margin=np.linspace(-1, 1, len(ROWS)))


@pytest.mark.parametrize("missing", [0.0, -1.0, 2.7])
def test_wrappers_missing_value(missing):
    model = xgb.XGBRegressor(missing=missing, **SMALL).fit(X, Y)
    assert_matches_xgboost(model, model.get_booster(), ROWS, missing=missing)


def test_only_the_wrapper_and_its_file_stop_at_the_best_iteration(tmp_path):
    model = xgb.XGBRegressor(n_estimators=50, early_stopping_rounds=3, learning_rate=0.9, n_jobs=1)
    model.fit(X, Y, eval_set=[table(seed=5)], verbose=False)
    booster, best = model.get_booster(), model.best_iteration + 1
    model.save_model(tmp_path / "wrapper.json")
    booster.save_model(tmp_path / "booster.json")
    assert best < booster.num_boosted_rounds()
    for stopped in (model, tmp_path / "wrapper.json"):
        assert_matches_xgboost(stopped, booster, ROWS, rounds=best)
    for whole in (booster, tmp_path / "booster.json"):
        assert_matches_xgboost(whole, booster, ROWS)
    assert_matches_xgboost(model, booster, ROWS, rounds=best + 1, tree_limit=best + 1)


@pytest.mark.filterwarnings("ignore:.*XGBRFClassifier.*deprecated:FutureWarning")
def test_random_forest_wrapper():
    model = xgb.XGBRFClassifier(**SMALL).fit(X, THREE)
    assert_matches_xgboost(model, model.get_booster(), ROWS)


def test_outputs_are_named_after_classes_but_not_after_binary_targets():
    assert load_model(xgb.XGBClassifier(**SMALL).fit(X, THREE)).output_names == ("0", "1", "2")
    targets = np.column_stack([BINARY, 1 - BINARY])
    assert load_model(xgb.XGBClassifier(**SMALL).fit(X, targets)).output_names is None


def test_frame_with_categories():
    data, y = frame()
    model = xgb.XGBRegressor(enable_categorical=True, **SMALL).fit(data, y)
    schema = load_model(model).schema
    assert schema.names == tuple(data.columns)
    assert schema.labels == {1: FRUIT, 3: (30, 10, 20)}
    assert_matches_xgboost(model, model.get_booster(), data)


@pytest.mark.parametrize("raw_format", ["ubj", "json"])
@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16", "uint16", "uint32", "int64", "uint64"])
def test_integer_labels_keep_their_value(dtype, raw_format):
    if VERSION < (3, 4) and dtype in ("uint16", "uint32", "uint64"):
        pytest.skip("this XGBoost fails to train on wide unsigned labels")
    limits = np.iinfo(dtype)
    labels = np.array([limits.min, 5, min(limits.max, 2**63 - 1)], dtype)
    data = pd.DataFrame({"c": pd.Categorical.from_codes(THREE, labels)})
    booster = xgb.XGBRegressor(enable_categorical=True, **SMALL).fit(data, Y).get_booster()
    assert load_model(booster.save_raw(raw_format)).schema.labels == {0: tuple(labels.tolist())}


def test_non_ascii_labels_are_whole_or_unused():
    labels = ("äpfel", "梨", "fig")
    data = pd.DataFrame({"c": pd.Categorical.from_codes(THREE, labels)})
    schema = load_model(xgb.XGBRegressor(enable_categorical=True, **SMALL).fit(data, Y)).schema
    assert schema.labels == ({} if schema.damaged_labels else {0: labels})
    assert bool(schema.damaged_labels) == (VERSION < (3, 4))


def test_linear_booster_is_refused():
    with pytest.raises(ValueError, match=r"gblinear.*no trees"):
        load_model(train_xgboost({"booster": "gblinear"}))


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(
    params=st.fixed_dictionaries(
        {
            "tree_method": st.sampled_from(["hist", "approx"]),
            "grow_policy": st.sampled_from(["depthwise", "lossguide"]),
            "max_depth": st.integers(1, 7),
            "max_cat_to_onehot": st.sampled_from([1, 64]),
            "num_parallel_tree": st.integers(1, 2),
            "gamma": st.sampled_from([0, 3]),
            "subsample": st.sampled_from([0.5, 1]),
            "seed": st.integers(0, 99),
        }
    ),
    y=st.sampled_from([Y, TWO_TARGETS]),
    columns=st.sampled_from([CATEGORICAL, {}]),
)
def test_any_training_parameters(params, y, columns):
    booster = train_xgboost(params, y, rounds=3, weight=1 + BINARY, **columns)
    assert_matches_xgboost(booster, booster, ROWS)
