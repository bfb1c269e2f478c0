"""Pipelines, wrappers and ensembles, against games played with their own predictions."""

import lightgbm as lgb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
import sklearn
import xgboost as xgb
from catboost import CatBoostRegressor
from sklearn import ensemble, preprocessing
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.frozen import FrozenEstimator
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV
from sklearn.multioutput import MultiOutputRegressor
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import swiftshap
from swiftshap.loaders import NotTreeSumError
from tests.loaders.games import background_game
from tests.loaders.support import classes
from tests.oracles import enumeration


def houses(seed, n_rows, towns):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "area": random.uniform(1, 9, n_rows),
            "town": random.choice(towns, n_rows),
            "age": np.where(random.random(n_rows) < 0.2, np.nan, random.normal(size=n_rows)),
            "rooms": random.choice([10, 20, 50], n_rows),
        }
    )
    y = X.area / 3 * X.town.isin(["b", "d"]) + (X.rooms == 20) * X.age.fillna(2) + (X.town == "c")
    return X, y.to_numpy()


X, Y = houses(0, 200, list("abcd"))
NEW = houses(1, 12, list("abcde"))[0]  # One town is unseen.
NUMBERS = X.drop(columns="town").fillna(0)
# Sums of a few dozen terms, which XGBoost adds in float32.
CLOSE = {"rtol": 0, "atol": 1e-12}
CLOSE_IN_FLOAT32 = {"rtol": 0, "atol": 1e-5}


def forest():
    return ensemble.RandomForestRegressor(3, max_depth=5, random_state=0)


def lightgbm():
    return lgb.LGBMRegressor(n_estimators=4, min_child_samples=5, n_jobs=1, verbose=-1)


def xgboost(**options):
    return xgb.XGBRegressor(n_estimators=4, n_jobs=1, **options)


def catboost(**options):
    quiet = {"verbose": 0, "thread_count": 1, "allow_writing_files": False}
    return CatBoostRegressor(iterations=5, depth=3, **quiet, **options)


def encoded(model, encoder=None, **options):
    numeric = make_pipeline(SimpleImputer(add_indicator=True), StandardScaler())
    encoder = encoder or make_pipeline(
        SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown="ignore")
    )
    steps = (numeric, ["age", "area"]), (encoder, ["town", "rooms"])
    return make_pipeline(make_column_transformer(*steps, **options), model)


def on_columns(*steps, **options):
    return make_column_transformer(*steps, **options, verbose_feature_names_out=False)


def assert_plays_the_models_game(model, rows, predict=None, close=CLOSE):
    predict = predict or model.predict
    explanation = swiftshap.TreeExplainer(model)(rows)
    assert explanation.feature_names == list(rows)
    totals = explanation.base_values + explanation.values.sum(axis=1)
    np.testing.assert_allclose(totals, predict(rows), **close)
    game = background_game(predict, rows[:1], rows[1:])
    values = swiftshap.TreeExplainer(model, rows[1:]).shap_values(rows[:1])
    np.testing.assert_allclose(
        values.reshape(rows.shape[1], -1), enumeration.shapley(game), **close
    )


@pytest.fixture(scope="module")
def pipeline():
    return encoded(forest()).fit(X, Y)


PIPELINES = {
    "one-hot": lambda: encoded(forest()),
    "infrequent": lambda: encoded(
        forest(), OneHotEncoder(max_categories=3, handle_unknown="infrequent_if_exist")
    ),
    "ordinal": lambda: encoded(
        catboost(),
        preprocessing.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=9),
    ),
    "target": lambda: encoded(forest(), preprocessing.TargetEncoder()),
    "selected": lambda: make_pipeline(
        encoded(forest())[:-1], "passthrough", SelectKBest(f_regression, k=6), forest()
    ),
    "bins-and-splines": lambda: make_pipeline(
        on_columns((preprocessing.MinMaxScaler(), ["rooms", "area"])),
        make_union(
            preprocessing.KBinsDiscretizer(3, strategy="uniform"),
            preprocessing.SplineTransformer(),
            FunctionTransformer(np.square),
        ),
        forest(),
    ),
    "indicators": lambda: make_pipeline(
        on_columns(
            (MissingIndicator(), ["area", "age"]),
            (
                FrozenEstimator(preprocessing.RobustScaler().fit(X[["rooms", "area"]])),
                ["rooms", "area"],
            ),
        ),
        forest(),
    ),
    "anything-on-one-column": lambda: make_pipeline(
        on_columns(
            (CountVectorizer(token_pattern=r"\w"), "town"),
            (FunctionTransformer(lambda area: np.c_[area % 2, area // 2]), ["area"]),
            ("drop", ["rooms"]),
            remainder="passthrough",
        ),
        forest(),
    ),
    "catboost-statistics": lambda: make_pipeline(
        on_columns((StandardScaler(), ["age"]), remainder="passthrough").set_output(
            transform="pandas"
        ),
        catboost(cat_features=["town", "rooms"], max_ctr_complexity=1),
    ),
    "nested": lambda: make_pipeline(
        on_columns(("passthrough", ["rooms", "town", "area", "age"])).set_output(
            transform="pandas"
        ),
        encoded(forest()),
    ),
    "voting-pipelines": lambda: ensemble.VotingRegressor(
        [("a", encoded(forest())), ("b", encoded(catboost(), preprocessing.TargetEncoder()))]
    ),
    "search": lambda: GridSearchCV(encoded(forest()), {"randomforestregressor__max_depth": [4]}),
}


@pytest.mark.parametrize("name", PIPELINES)
def test_pipeline_is_explained_in_its_input_columns(name):
    assert_plays_the_models_game(PIPELINES[name]().fit(X, Y), NEW)


def test_sparse_output_keeps_its_meaning_for_xgboost():
    model = encoded(xgboost(), sparse_threshold=1).fit(X, Y)
    assert scipy.sparse.issparse(model[0].transform(NEW))
    assert_plays_the_models_game(model, NEW, close=CLOSE_IN_FLOAT32)


def test_categories_that_pass_through_to_lightgbm_under_a_global_setting():
    types = {"town": "category", "rooms": "category"}
    with sklearn.config_context(transform_output="pandas"):
        steps = on_columns((StandardScaler(), ["age"]), remainder="passthrough")
        model = make_pipeline(steps, lightgbm()).fit(X.astype(types), Y)
        assert_plays_the_models_game(model, NEW.astype(types))
        explainer, expected = swiftshap.TreeExplainer(model), model.predict(NEW.astype(types))
    np.testing.assert_allclose(explainer.predict(NEW.astype(types)), expected, **CLOSE)


def test_none_stays_a_label_of_its_own():
    rows = X.assign(
        town=pd.Series([None if town == "b" else town for town in X.town], dtype=object)
    )
    steps = on_columns((OneHotEncoder(), ["town"]), remainder="passthrough")
    model = make_pipeline(steps, forest()).fit(rows, Y)
    for form in rows, rows.to_dict("list"), rows.to_numpy():
        predictions = swiftshap.TreeExplainer(model).predict(form)
        np.testing.assert_allclose(predictions, model.predict(rows), **CLOSE)


def test_pipeline_fitted_on_polars():
    model = encoded(forest(), OneHotEncoder(sparse_output=False)).set_output(transform="polars")
    rows = pl.from_pandas(X)
    model.fit(rows, Y)
    np.testing.assert_allclose(
        swiftshap.TreeExplainer(model).predict(rows), model.predict(rows), **CLOSE
    )


def test_members_of_three_libraries_each_read_categories_in_their_own_way():
    types = {"town": "category", "rooms": "category"}
    histogram = ensemble.HistGradientBoostingRegressor(max_iter=3)
    members = [("a", lightgbm()), ("b", histogram), ("c", catboost(cat_features=("town", "rooms")))]
    model = ensemble.VotingRegressor(members).fit(X.astype(types), Y)
    assert_plays_the_models_game(model, NEW.astype(types))


def test_target_encoder_with_a_column_per_class():
    classifier = DecisionTreeClassifier(max_depth=5, random_state=0)
    model = encoded(classifier, preprocessing.TargetEncoder()).fit(X, classes(Y, 3))
    assert_plays_the_models_game(model, NEW, model.predict_proba)


def test_arrays_with_an_empty_column_are_left_unchanged():
    rows = np.c_[np.full(len(X), np.nan), X.age, X.area]
    model = make_pipeline(StandardScaler(copy=False), forest()).fit(rows[:, 1:].copy(), Y)
    before = rows.copy()
    swiftshap.TreeExplainer(model)(rows[:, 1:])
    np.testing.assert_array_equal(rows, before)
    with pytest.warns(UserWarning, match="Skipping features"):  # noqa: PT031
        model = make_pipeline(SimpleImputer(), forest()).fit(rows, Y)
        explanation = swiftshap.TreeExplainer(model)(rows)
    assert explanation.values.any(axis=0).tolist() == [False, True, True]


def test_without_a_background_a_column_is_the_group_of_its_outputs(pipeline):
    trees, derived = swiftshap.loaders.load_model(pipeline[-1]), pipeline[0].transform(NEW)
    outputs = pipeline[0].get_feature_names_out()
    players = [[i for i, output in enumerate(outputs) if name in output] for name in X]
    game = enumeration.coalition_values(trees, derived[0], players)
    values = swiftshap.TreeExplainer(pipeline).shap_values(NEW)
    np.testing.assert_allclose(values[0], enumeration.shapley(game)[:, 0], **CLOSE)


def test_groups_interactions_and_banzhaf_with_reversed_columns(pipeline):
    rows = NEW.iloc[:, ::-1]
    explainer = swiftshap.TreeExplainer(pipeline, rows[1:], groups={"size": ["area", "rooms"]})
    explanation = explainer(rows, interactions=True)
    assert explanation.feature_names == ["size", "age", "town"]
    assert explanation.data[0, 0] == (NEW.rooms[0], NEW.area[0])
    players = [["area", "rooms"], ["age"], ["town"]]
    game = background_game(pipeline.predict, NEW[:1], NEW[1:], players)
    np.testing.assert_allclose(
        explanation.values[0], enumeration.interactions(game)[..., 0], **CLOSE
    )
    banzhaf = explainer.banzhaf_values(rows)[0]
    np.testing.assert_allclose(banzhaf, enumeration.banzhaf(game)[:, 0], **CLOSE)


def test_any_form_of_the_table_gives_the_same_values(pipeline, monkeypatch):
    explainer = swiftshap.TreeExplainer(pipeline)
    expected = explainer.shap_values(NEW)
    monkeypatch.setattr("swiftshap._data.rows.CHUNK_VALUES", 50)  # Five rows at a time.
    categories = NEW.astype({"town": pd.CategoricalDtype(list("zedcba"))})
    for rows in categories, NEW.to_numpy(), pd.DataFrame(NEW.to_numpy()):
        np.testing.assert_allclose(explainer.shap_values(rows), expected, **CLOSE)
    order = [2, 0, 3, 1]
    moved = NEW.iloc[:, order]
    for rows in moved, pl.from_pandas(moved), pa.table(moved), moved.to_dict("list"):
        np.testing.assert_allclose(explainer.shap_values(rows), expected[:, order], **CLOSE)
    record = explainer(moved.iloc[4].to_dict())
    np.testing.assert_allclose(record.values, expected[4, order], **CLOSE)
    assert record.data[3] == NEW.town[4]
    assert explainer.shap_values(NEW[:0]).shape == (0, 4)


def test_bad_input_is_named_in_the_users_terms(pipeline):
    with pytest.raises(ValueError, match=r"lacks 1 of the model's features \('town'\)"):
        swiftshap.TreeExplainer(pipeline)(NEW.drop(columns="town"))
    with pytest.raises(ValueError, match="missing= cannot be used"):
        swiftshap.TreeExplainer(pipeline, missing=0)
    with pytest.raises(ValueError, match="not been fitted"):
        swiftshap.TreeExplainer(encoded(forest()))
    with pytest.raises(ValueError, match="refit=True"):
        swiftshap.TreeExplainer(GridSearchCV(forest(), {}, cv=2, refit=False).fit(NUMBERS, Y))


def test_fitting_the_pipeline_again_does_not_reach_the_explainer():
    model = make_pipeline(StandardScaler(), forest()).fit(NUMBERS, Y)
    explainer, expected = swiftshap.TreeExplainer(model), model.predict(NUMBERS)
    model.fit(NUMBERS * 3 + 1, Y)
    np.testing.assert_allclose(explainer.predict(NUMBERS), expected, **CLOSE)


ENSEMBLES = {
    "bagging": lambda: ensemble.BaggingRegressor(
        n_estimators=3, max_features=2, bootstrap_features=True, random_state=0
    ),
    "bagged-boosters": lambda: ensemble.BaggingRegressor(
        ensemble.HistGradientBoostingRegressor(max_iter=2), 2, max_features=2, random_state=0
    ),
    "voting": lambda: ensemble.VotingRegressor(
        [("a", lightgbm()), ("b", "drop"), ("c", forest()), ("d", catboost())], weights=[3, 9, 1, 2]
    ),
    "frozen": lambda: FrozenEstimator(forest().fit(NUMBERS, Y)),
}


@pytest.mark.parametrize("name", ENSEMBLES)
def test_ensemble_of_regressors(name):
    assert_plays_the_models_game(ENSEMBLES[name]().fit(NUMBERS, Y), NUMBERS[:12])


@pytest.mark.parametrize(
    "model",
    [
        ensemble.BaggingClassifier(n_estimators=3, max_features=2, random_state=0),
        ensemble.VotingClassifier(
            [("a", DecisionTreeClassifier()), ("b", ensemble.ExtraTreesClassifier(2))],
            voting="soft",
        ),
    ],
)
def test_ensemble_of_classifiers(model):
    model.fit(NUMBERS, np.array(["z", "x", "y"])[classes(Y, 3)])
    assert_plays_the_models_game(model, NUMBERS[:12], model.predict_proba)
    assert swiftshap.TreeExplainer(model)(NUMBERS[:1]).output_names == ["x", "y", "z"]


def test_threshold_classifier_is_unwrapped():
    model = TunedThresholdClassifierCV(DecisionTreeClassifier(max_depth=3), cv=2).fit(
        NUMBERS, Y > 1
    )
    assert_plays_the_models_game(model, NUMBERS[:12], model.predict_proba)


def test_one_model_per_target():
    model = MultiOutputRegressor(xgboost()).fit(NUMBERS, np.c_[Y, X.area])
    assert_plays_the_models_game(model, NUMBERS[:12], close=CLOSE_IN_FLOAT32)


def test_members_round_values_beside_a_threshold_in_their_own_ways():
    rows = np.arange(1.0, 41)[:, None] * 1.1
    members = [("single", DecisionTreeRegressor()), ("double", lightgbm())]
    model = ensemble.VotingRegressor(members).fit(rows, Y[:40])
    cuts = model.estimators_[0].tree_.threshold.astype(np.float32)
    halfway = np.r_[
        cuts + np.spacing(cuts) / np.float64(2), cuts - np.spacing(cuts) / np.float64(2)
    ]
    close_calls = np.r_[halfway, np.nextafter(halfway, 0), np.nextafter(halfway, 99)][:, None]
    predictions = swiftshap.TreeExplainer(model).predict(close_calls)
    np.testing.assert_allclose(predictions, model.predict(close_calls), **CLOSE)


class Swapping(StandardScaler):
    def transform(self, X):
        return super().transform(X)[:, ::-1]


REFUSED = {
    "PCA step": lambda: make_pipeline(PCA(2), forest()),
    "Normalizer step": lambda: make_pipeline(
        on_columns((preprocessing.Normalizer(), ["area", "age"])), forest()
    ),
    "PolynomialFeatures step": lambda: make_pipeline(preprocessing.PolynomialFeatures(), forest()),
    "FunctionTransformer step": lambda: make_pipeline(FunctionTransformer(np.fliplr), forest()),
    "Swapping step": lambda: make_pipeline(Swapping(), forest()),
    "according to its batch": lambda: make_pipeline(
        on_columns((FunctionTransformer(lambda area: area - area.mean()), ["area"])), forest()
    ),
    "Ridge is not": lambda: make_pipeline(StandardScaler(), Ridge()),
    "calibration": lambda: CalibratedClassifierCV(DecisionTreeClassifier(), cv=2),
    "another model": lambda: ensemble.StackingRegressor([("a", forest())], cv=2),
    "hard voting": lambda: ensemble.VotingClassifier([("a", DecisionTreeClassifier())]),
    "not linear in its trees": lambda: ensemble.VotingClassifier(
        [("a", ensemble.GradientBoostingClassifier(n_estimators=2))], voting="soft"
    ),
    "own marker": lambda: ensemble.VotingRegressor([("a", xgboost(missing=0))]),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_is_not_a_sum_of_trees_is_sent_to_the_sampler(cause):
    model = REFUSED[cause]().fit(NUMBERS, classes(Y, 2))
    with pytest.raises(NotTreeSumError, match=rf"{cause}.*swiftshap\.Explainer"):
        swiftshap.TreeExplainer(model)
    assert not isinstance(swiftshap.Explainer(model, NUMBERS[:5]), swiftshap.TreeExplainer)


@pytest.mark.parametrize(
    ("cause", "method"), [("PCA step", "predict"), ("calibration", "predict_proba")]
)
def test_explainer_plays_the_game_of_a_refused_model(cause, method):
    model = REFUSED[cause]().fit(NUMBERS, classes(Y, 2))
    game = background_game(getattr(model, method), NUMBERS[:1], NUMBERS[1:9])
    values = swiftshap.Explainer(model, NUMBERS[1:9])(NUMBERS[:1]).values
    np.testing.assert_allclose(values.reshape(3, -1), enumeration.shapley(game), **CLOSE)


def test_explainer_uses_the_trees_of_any_other_pipeline(pipeline):
    assert isinstance(swiftshap.Explainer(pipeline, NEW), swiftshap.TreeExplainer)


def test_step_that_mixes_columns_despite_its_type_is_caught(monkeypatch):
    model = make_pipeline(StandardScaler(), forest()).fit(NUMBERS, Y)
    monkeypatch.setattr(StandardScaler, "transform", lambda _, rows: rows.to_numpy()[:, [0, 2, 1]])
    with pytest.raises(NotTreeSumError, match="mixes columns"):
        swiftshap.TreeExplainer(model)


def test_column_that_is_both_scaled_and_encoded_among_booleans():
    table = pd.DataFrame({"floor": np.arange(90) % 7 + 3, "town": list("abc") * 30})
    table["lift"] = np.arange(90) % 2 == 0
    y = table.floor * table.lift + (table.town == "b")
    steps = make_column_transformer(
        (preprocessing.OrdinalEncoder(), ["town"]),
        (StandardScaler(), ["floor"]),
        (OneHotEncoder(sparse_output=False), ["floor"]),
        ("passthrough", ["lift", "floor"]),
    )
    final = ensemble.HistGradientBoostingRegressor(max_iter=5, categorical_features=[0])
    model = make_pipeline(steps, final).fit(table, y)
    explanation = swiftshap.TreeExplainer(model)(table)
    totals = explanation.base_values + explanation.values.sum(axis=1)
    np.testing.assert_allclose(totals, model.predict(table), **CLOSE)
