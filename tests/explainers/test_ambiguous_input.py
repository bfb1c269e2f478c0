"""Input that could be read in two ways is read rightly or refused, never guessed at."""

import lightgbm as lgb
import numpy as np
import pandas as pd
import pytest
import xgboost as xgb

from swiftshap import TreeExplainer
from swiftshap.loaders import from_xgboost_dump

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(200, 3)), columns=list("abc"))
REVERSED = X[list("cba")]
UNNAMED = lgb.LGBMRegressor(n_estimators=5, verbose=-1).fit(X.to_numpy(), 5 * X.a + X.b * X.c)
SIZES = X[["a"]].assign(size=pd.Categorical(RNG.choice([1, 2, 3], 200)))
LABELLED = lgb.LGBMRegressor(n_estimators=5, verbose=-1).fit(SIZES, SIZES["size"].astype(int))


def test_feature_names_stand_in_for_the_models():
    explainer = TreeExplainer(UNNAMED, REVERSED[:20], feature_names=list("abc"))
    by_position = TreeExplainer(UNNAMED, X[:20].to_numpy()).shap_values(X.to_numpy())
    np.testing.assert_array_equal(explainer.shap_values(REVERSED), by_position[:, ::-1])
    assert explainer(X.to_numpy()).feature_names == list("abc")


def test_without_names_a_background_and_rows_must_agree_on_their_order():
    with pytest.raises(ValueError, match="'a', 'c' in other places than data"):
        TreeExplainer(UNNAMED, REVERSED)(X)


def test_a_list_of_numbers_could_hold_labels_or_codes():
    with pytest.raises(ValueError, match="could be labels or codes"):
        TreeExplainer(LABELLED)([0.5, 2])


def test_missing_must_not_hide_a_category():
    with pytest.raises(ValueError, match="missing= cannot be used"):
        TreeExplainer(LABELLED, missing=0)
    predictions = TreeExplainer(LABELLED, missing=-999).predict(SIZES)
    np.testing.assert_allclose(predictions, LABELLED.predict(SIZES))


def test_a_number_that_names_another_column_is_no_position():
    with pytest.raises(ValueError, match="also the name of another feature"):
        TreeExplainer(UNNAMED).pair_values(X.set_axis([2, 0, 1], axis=1), [(2, 0)])


def test_a_list_of_records_is_named():
    with pytest.raises(TypeError, match="list of dicts"):
        TreeExplainer(UNNAMED)(X[:5].to_dict("records"))


def test_the_advice_for_dumps_with_boolean_features_works():
    table = SIZES.assign(size=SIZES["size"].cat.rename_categories([0, 1, 2]), flag=X.b > 0)
    matrix = xgb.DMatrix(table, table.flag + (table["size"] == 1) * 2, enable_categorical=True)
    booster = xgb.train({"base_score": 0, "nthread": 1}, matrix, 3)

    def load():
        dump = booster.get_dump(dump_format="json", with_stats=True)
        return from_xgboost_dump(dump, intercept=0, feature_names=list(table))

    with pytest.raises(ValueError, match='change "i" to "q"'):
        load()
    booster.feature_types = [{"i": "q"}.get(kind, kind) for kind in booster.feature_types]
    np.testing.assert_allclose(TreeExplainer(load()).predict(table), booster.predict(matrix), 1e-6)
