"""Freshly trained LightGBM models, against LightGBM's own raw scores and contribs."""

import json

import lightgbm as lgb
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import swiftshap
from swiftshap.loaders import load_model
from tests.loaders.support import (
    FRUIT,
    assert_link_gives,
    assert_matches_lightgbm,
    awkward_rows,
    classes,
    frame,
    table,
    train_lightgbm,
)

X, Y = table()
ROWS = awkward_rows()
BINARY, THREE = classes(Y, 3) // 2, classes(Y, 3)
SMALL = {"n_estimators": 4, "num_leaves": 8, "min_data_per_group": 5, "n_jobs": 1, "verbose": -1}

REGRESSIONS = "regression regression_l1 huber fair quantile mape poisson gamma tweedie"
CASES = {
    **{name: ({"objective": name}, Y) for name in REGRESSIONS.split()},
    "sqrt": ({"objective": "regression", "reg_sqrt": True}, Y),
    "binary": ({"objective": "binary", "sigmoid": 0.7}, BINARY),
    "cross_entropy": ({"objective": "cross_entropy"}, BINARY),
    "cross_entropy_lambda": ({"objective": "cross_entropy_lambda"}, BINARY),
    "multiclass": ({"objective": "multiclass", "num_class": 3}, THREE),
    "multiclassova": ({"objective": "multiclassova", "num_class": 3, "sigmoid": 2}, THREE),
    "lambdarank": ({"objective": "lambdarank"}, THREE),
    "rank_xendcg": ({"objective": "rank_xendcg"}, THREE),
    "custom": ({"objective": lambda raw, _: (raw - Y, np.ones(len(Y)))}, Y),
    "dart": ({"boosting": "dart", "drop_rate": 0.5, "skip_drop": 0}, Y),
    "zero is missing": ({"zero_as_missing": True}, Y),
    "nothing is missing": ({"use_missing": False}, Y),
    "single leaf": ({"min_gain_to_split": 1e9}, Y),
}


def forms_of(booster):
    return booster, booster.model_to_string(), booster.dump_model()


@pytest.mark.parametrize("case", CASES)
def test_live_text_and_dump(case):
    booster = train_lightgbm(*CASES[case], group=[100] * 3, categorical_feature=[4])
    for model in forms_of(booster):
        assert_matches_lightgbm(model, booster, ROWS)
        assert_link_gives(load_model(model), ROWS, booster.predict(ROWS, num_threads=1))


def test_random_forest_is_the_mean_of_the_rounds_that_count():
    booster = train_lightgbm({"boosting": "rf", "bagging_freq": 1, "bagging_fraction": 0.7})
    for model in forms_of(booster):
        assert_matches_lightgbm(model, booster, ROWS, divisor=4)
        assert_link_gives(load_model(model), ROWS, booster.predict(ROWS, num_threads=1))
    assert_matches_lightgbm(booster, booster, ROWS, rounds=3, divisor=3, tree_limit=3)


def test_infinite_threshold_survives_the_dump(tmp_path):
    booster = train_lightgbm({}, np.isnan(X[:, 2]))
    assert "threshold=inf" in booster.model_to_string()
    (tmp_path / "dump.json").write_text(json.dumps(booster.dump_model()))
    for model in (booster, tmp_path / "dump.json"):
        assert_matches_lightgbm(model, booster, np.full((2, 5), [[np.inf], [np.nan]]))


def test_early_stopping_keeps_later_trees_within_reach():
    booster = lgb.train(
        {"learning_rate": 0.9, "num_threads": 1, "verbose": -1, "early_stopping_round": 3},
        lgb.Dataset(X, Y),
        valid_sets=[lgb.Dataset(*table(seed=5))],
        keep_training_booster=True,
    )
    later = booster.best_iteration + 2
    assert later < booster.current_iteration()
    assert_matches_lightgbm(booster, booster, ROWS)
    assert_matches_lightgbm(booster, booster, ROWS, rounds=later, tree_limit=later)


def test_base_margin_adds_to_the_raw_score():
    booster, offsets = train_lightgbm({}), np.linspace(-1, 1, len(ROWS))
    raw = swiftshap.TreeExplainer(booster).predict(ROWS, base_margin=offsets)
    np.testing.assert_allclose(raw, booster.predict(ROWS, num_threads=1) + offsets, atol=1e-14)


def test_wrapper_names_its_classes_and_generated_feature_names_count_as_none():
    model = lgb.LGBMClassifier(**SMALL).fit(X, np.take(FRUIT, THREE))
    forest = load_model(model)
    assert forest.output_names == ("apple", "fig", "pear")
    assert forest.schema.names is None
    assert_matches_lightgbm(model, model.booster_, ROWS)


def test_frame_with_categories():
    data, y = frame()
    booster = lgb.LGBMRegressor(**SMALL).fit(data, y).booster_
    for model in forms_of(booster):
        schema = load_model(model).schema
        assert schema.names == ("x_0", "fruit", "x1", "size")
        assert schema.labels == {1: FRUIT, 3: (30, 10, 20)}
        assert_matches_lightgbm(model, booster, data)


@pytest.mark.parametrize("categorical_feature", ["auto", ["fruit", "code"]])
def test_labels_of_an_ordered_column_are_not_tied_to_another(categorical_feature):
    data, y = frame()
    data["size"], data["code"] = data["size"].cat.as_ordered(), THREE
    model = lgb.LGBMRegressor(**SMALL).fit(data, y, categorical_feature=categorical_feature)
    schema = load_model(model).schema
    assert not schema.labels
    assert schema.unplaced_labels == (FRUIT, (30, 10, 20))
    assert_matches_lightgbm(model, model.booster_, data)


def test_linear_trees_are_refused_in_every_form():
    for model in forms_of(train_lightgbm({"linear_tree": True})):
        with pytest.raises(ValueError, match="linear_tree=False"):
            load_model(model)


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(
    params=st.fixed_dictionaries(
        {
            "num_leaves": st.integers(2, 40),
            "max_bin": st.sampled_from([4, 255]),
            "max_cat_to_onehot": st.sampled_from([1, 64]),
            "zero_as_missing": st.booleans(),
            "use_missing": st.booleans(),
            "extra_trees": st.booleans(),
            "bagging_fraction": st.sampled_from([0.5, 1]),
            "bagging_freq": st.just(1),
            "seed": st.integers(0, 99),
        }
    ),
    categorical=st.sampled_from([[4], "auto"]),
)
def test_any_training_parameters(params, categorical):
    booster = train_lightgbm(params, weight=1 + BINARY, categorical_feature=categorical)
    for model in forms_of(booster):
        assert_matches_lightgbm(model, booster, ROWS)
