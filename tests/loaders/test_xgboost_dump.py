"""XGBoost's JSON dump, completed by what its caller states."""

import pytest

from swiftshap.loaders import from_xgboost_dump, load_model
from tests.loaders.support import (
    assert_matches_xgboost,
    awkward_rows,
    classes,
    table,
    train_xgboost,
)

NAMES = ["a", "b", "f0", "d", "e"]


def dump_of(booster):
    return booster.get_dump(dump_format="json", with_stats=True)


def test_multiclass_dump_with_categorical_splits():
    params = {"objective": "multi:softprob", "num_class": 3, "base_score": 0.5}
    booster = train_xgboost(
        params, classes(table()[1], 3), feature_types=[*"qqqqc"], enable_categorical=True
    )
    forest = from_xgboost_dump(dump_of(booster), intercept=0.5, n_outputs=3)
    assert forest.schema.categorical == {4}
    assert_matches_xgboost(forest, booster, awkward_rows())


@pytest.mark.parametrize("trained_names", [NAMES, None])
def test_dump_file_with_names(trained_names, tmp_path):
    booster = train_xgboost({"base_score": 2.0}, feature_names=trained_names)
    booster.dump_model(tmp_path / "dump", dump_format="json", with_stats=True)
    forest = from_xgboost_dump(tmp_path / "dump", intercept=2.0, feature_names=NAMES)
    assert_matches_xgboost(forest, booster, awkward_rows())


@pytest.mark.parametrize("dump_format", ["json", "text"])
def test_dump_given_as_a_model_points_to_the_right_calls(dump_format, tmp_path):
    booster = train_xgboost({})
    booster.dump_model(tmp_path / "dump", dump_format=dump_format)
    for dump in (booster.get_dump(dump_format=dump_format), tmp_path / "dump"):
        with pytest.raises(ValueError, match=r"save_model.*from_xgboost_dump"):
            load_model(dump)


@pytest.mark.parametrize("options", [{"dump_format": "json"}, {"with_stats": True}])
def test_dump_must_be_json_with_statistics(options):
    with pytest.raises(ValueError, match="dump_format='json', with_stats=True"):
        from_xgboost_dump(train_xgboost({}).get_dump(**options), intercept=0)


@pytest.mark.parametrize(
    ("columns", "arguments", "message"),
    [
        ({"feature_names": NAMES}, {}, "feature_names"),
        ({"feature_types": [*"qqqqi"]}, {}, "boolean feature"),
        ({}, {"n_outputs": 3}, "4 trees.*3 outputs"),
        ({}, {"intercept": [1, 2]}, "intercept has 2 entries"),
    ],
)
def test_facts_that_do_not_fit_the_dump_are_refused(columns, arguments, message):
    with pytest.raises(ValueError, match=message):
        from_xgboost_dump(dump_of(train_xgboost({}, **columns)), **{"intercept": 0, **arguments})
