"""Probabilities, responses and losses of forests, against games played with the libraries."""

from functools import partial

import catboost
import lightgbm as lgb
import numpy as np
import pandas as pd
import pytest
import xgboost as xgb
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn import ensemble
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import swiftshap
from swiftshap import PermutationExplainer, TreeExplainer
from tests.loaders.games import background_game
from tests.oracles import enumeration

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(400, 4)).astype(np.float32), columns=list("abcd"))
SCORE = (X.a * X.b + X.c + RNG.normal(size=400) / 2).to_numpy(np.float64)
YES = (SCORE > 0).astype(int)
THIRDS = np.digitize(SCORE, [-0.6, 0.6])
AMOUNTS = np.exp(SCORE / 2)
ROWS, BACKGROUND = X[:3], X[10:17]

XGB = {"n_estimators": 8, "max_depth": 3, "n_jobs": 1}
LGB = {"n_estimators": 8, "num_leaves": 6, "learning_rate": 0.4, "verbose": -1, "n_jobs": 1}
CAT = {"iterations": 8, "depth": 3, "verbose": 0, "allow_writing_files": False, "thread_count": 1}
RF = {"boosting_type": "rf", "subsample": 0.7, "subsample_freq": 1}
CLASSIFIERS = {
    "xgboost": (xgb.XGBClassifier(**XGB), YES),
    "xgboost multiclass": (xgb.XGBClassifier(**XGB), THIRDS),
    "xgboost vector": (xgb.XGBClassifier(multi_strategy="multi_output_tree", **XGB), THIRDS),
    "lightgbm labels": (lgb.LGBMClassifier(**LGB), np.array(["no", "yes"])[YES]),
    "lightgbm sigmoid=2": (lgb.LGBMClassifier(sigmoid=2, **LGB), YES),
    "lightgbm forest": (lgb.LGBMClassifier(**RF, **LGB), YES),
    "lightgbm multiclass": (lgb.LGBMClassifier(**LGB), THIRDS + 5),
    "catboost": (catboost.CatBoostClassifier(**CAT), 7 - 4 * YES),
    "catboost multiclass": (catboost.CatBoostClassifier(**CAT), np.array(list("zxy"))[THIRDS]),
    "boosting": (ensemble.GradientBoostingClassifier(loss="exponential", n_estimators=8), YES),
    "histogram": (ensemble.HistGradientBoostingClassifier(max_iter=8), THIRDS),
    "adaboost": (ensemble.AdaBoostClassifier(n_estimators=8), YES),
    "adaboost multiclass": (ensemble.AdaBoostClassifier(n_estimators=8), THIRDS),
    "forest": (ensemble.RandomForestClassifier(5, max_depth=3, random_state=0), THIRDS),
}
RESPONSES = {
    "xgboost poisson": (xgb.XGBRegressor(objective="count:poisson", **XGB), AMOUNTS),
    "xgboost gamma": (xgb.XGBRegressor(objective="reg:gamma", **XGB), AMOUNTS),
    "xgboost tweedie": (xgb.XGBRegressor(objective="reg:tweedie", **XGB), AMOUNTS),
    "xgboost logistic": (xgb.XGBRegressor(objective="reg:logistic", **XGB), expit(SCORE)),
    "lightgbm tweedie": (lgb.LGBMRegressor(objective="tweedie", **LGB), AMOUNTS),
    "lightgbm sqrt": (lgb.LGBMRegressor(reg_sqrt=True, **LGB), SCORE),
    "lightgbm lambda": (lgb.LGBMRegressor(objective="xentlambda", **LGB), expit(SCORE)),
    "catboost poisson": (catboost.CatBoostRegressor(loss_function="Poisson", **CAT), AMOUNTS),
    "histogram gamma": (ensemble.HistGradientBoostingRegressor(loss="gamma", max_iter=8), AMOUNTS),
}


def assert_plays(explanation, predict, rows=ROWS, background=BACKGROUND, players=None):
    for i in range(len(rows)):
        game = background_game(predict, rows[i : i + 1], background, players)
        expected = enumeration.shapley(game)
        np.testing.assert_allclose(explanation.values[i].reshape(expected.shape), expected, 0, 2e-6)
        np.testing.assert_allclose(explanation.base_values[i], game[frozenset()], 0, 2e-6)


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_probabilities_and_losses_are_those_of_the_librarys_game(name):
    model, y = CLASSIFIERS[name]
    model.fit(X, y)
    every_class = TreeExplainer(model, BACKGROUND, "predict_proba")(ROWS)
    assert every_class.standard_errors is None
    assert every_class.output_names == [str(label) for label in model.classes_]
    assert_plays(every_class, model.predict_proba)

    values = TreeExplainer(model, BACKGROUND, "probability").shap_values(ROWS)
    is_binary = len(model.classes_) == 2
    np.testing.assert_array_equal(values, every_class.values[..., 1 if is_binary else slice(None)])

    losses = TreeExplainer(model, BACKGROUND, "log_loss")
    for position, label in enumerate(model.classes_):
        explanation = losses(ROWS[:1], [label])
        assert explanation.base_values[0] == losses.expected_value[position]
        assert_plays(
            explanation,
            lambda rows, i=position: -np.log(model.predict_proba(rows)[:, i]),
            ROWS[:1],
        )


@pytest.mark.parametrize("name", RESPONSES)
def test_responses_are_those_of_the_librarys_game(name):
    model, y = RESPONSES[name]
    explainer = TreeExplainer(model.fit(X, y), BACKGROUND, "response")
    assert_plays(explainer(ROWS), model.predict)
    np.testing.assert_allclose(explainer.predict(X), model.predict(X), 2e-6)


def test_one_against_all_has_a_probability_for_each_class():
    model = lgb.LGBMClassifier(objective="multiclassova", sigmoid=1.5, **LGB).fit(X, THIRDS)
    assert_plays(TreeExplainer(model, BACKGROUND, "probability")(ROWS), model.predict_proba)


@pytest.mark.parametrize("library", ["xgboost", "lightgbm"])
def test_background_takes_the_explained_rows_exposure(library):
    offsets = np.log(np.linspace(0.1, 3, len(X)))
    counts = np.random.default_rng(1).poisson(AMOUNTS * np.exp(offsets))
    if library == "xgboost":
        model = xgb.XGBRegressor(objective="count:poisson", **XGB)
        model.fit(X, counts, base_margin=offsets)
    else:
        model = lgb.LGBMRegressor(objective="poisson", **LGB).fit(X, counts, init_score=offsets)

    def predict(rows, offset):
        if library == "xgboost":
            return model.predict(rows, base_margin=np.full(len(rows), offset))
        return model.predict(rows) * np.exp(offset)

    own = offsets[[0, 150, 399]]
    explanation = TreeExplainer(model, BACKGROUND, "response")(ROWS, base_margin=own)
    for i, offset in enumerate(own):
        one = slice(i, i + 1)
        assert_plays(explanation[one], lambda rows, o=offset: predict(rows, o), ROWS[one])


def test_groups_reversed_columns_and_a_pipeline():
    table = X.assign(d=np.array(list("pqr"))[THIRDS])
    encode = make_column_transformer((OneHotEncoder(), ["d"]), remainder="passthrough")
    model = make_pipeline(encode, xgb.XGBClassifier(**XGB)).fit(table, YES)
    rows, background = table[:3], table[10:17]
    explainer = TreeExplainer(model, background, "predict_proba", groups={"ab": ["a", "b"]})
    explanation = explainer(rows[list("dcba")])
    assert explanation.feature_names == ["d", "c", "ab"]
    assert_plays(explanation, model.predict_proba, rows, background, [["d"], ["c"], ["a", "b"]])


def train(n_features, rounds=20, **options):
    rng = np.random.default_rng(n_features)
    table = rng.normal(size=(1500, n_features))
    score = table[:, 0] * table[:, 1] + table.sum(axis=1) / np.sqrt(n_features) * 2
    settings = {"objective": "binary", "learning_rate": 0.3, "verbose": -1, "num_threads": 1}
    return lgb.train(settings | options, lgb.Dataset(table, score > 0), rounds), table


MODEL, TABLE = train(12)


def sampled(background, **options):
    return TreeExplainer(MODEL, background, "probability", **options)


COUNTS = lgb.train(
    {"objective": "poisson", "learning_rate": 0.4, "verbose": -1, "num_threads": 1},
    lgb.Dataset(TABLE, np.exp(TABLE.sum(axis=1) / 3)),
    20,
)


@pytest.mark.parametrize(
    ("model", "n_background", "weights"),
    [
        (MODEL, 1, None),
        (MODEL, 20, np.linspace(0.5, 2, 20)),
        (MODEL, 100, None),
        (MODEL, 100, np.append(900, np.ones(99))),
        (MODEL, 400, np.linspace(0.5, 2, 400)),
        (COUNTS, 100, None),
        (COUNTS, 400, None),
    ],
)
def test_intervals_cover_the_truth(model, n_background, weights):
    rows, background = TABLE[:6], TABLE[-n_background:]
    forest, covered = swiftshap.loaders.load_model(model), []
    build = partial(TreeExplainer, forest, background, "response", background_weights=weights)
    truth = build(max_evals=10**6)(rows)
    assert truth.standard_errors is None
    for seed in range(30):
        found = build(seed=seed)(rows)
        np.testing.assert_allclose(found.values.sum(axis=1), truth.values.sum(axis=1), 0, 1e-12)
        is_idle = np.abs(truth.values) < 1e-14  # Its value and error are 0, but for rounding.
        assert np.abs(found.values[is_idle]).max(initial=0) < 1e-14
        covered.append(
            (np.abs(found.values - truth.values) <= 1.96 * found.standard_errors)[~is_idle]
        )
    assert 0.92 <= np.mean(covered) <= 0.98


def test_enumeration_of_twelve_features_equals_calling_the_model():
    rows, background = TABLE[:2], TABLE[-3:]
    called = swiftshap.ExactExplainer(MODEL.predict, background)(rows)
    np.testing.assert_allclose(sampled(background, max_evals=5000).shap_values(rows), called.values)


def test_results_depend_on_the_seed_but_not_on_threads_or_batch(simd):
    rows, background = TABLE[:200], TABLE[-50:]
    one, three = (sampled(background, n_jobs=n)(rows) for n in (1, 3))
    np.testing.assert_array_equal(one.values, three.values)
    np.testing.assert_array_equal(one.standard_errors, three.standard_errors)
    np.testing.assert_allclose(sampled(background)(rows[7]).values, one.values[7], 0, 1e-13)
    assert (sampled(background, seed=1)(rows[7]).values != one.values[7]).all()


def test_sampling_goes_on_until_the_tolerance_is_met():
    model, table = train(30)
    explainer = TreeExplainer(model, table[-40:], "probability")
    loose = explainer(table[:5]).standard_errors.max()
    tight = explainer(table[:5], tolerance=loose / 4).standard_errors.max()
    assert loose / 10 < tight <= loose / 4
    assert explainer(table[:5], tolerance=1e-9, max_evals=2000).standard_errors.max() > 1e-9
    with pytest.warns(RuntimeWarning, match="1 rows above the tolerance"):
        explainer(table[0], tolerance=1e-9)


def test_more_players_than_a_byte_can_rank(simd):
    model, table = train(300, rounds=60, learning_rate=0.002, feature_fraction=0.1)
    assert np.count_nonzero(model.feature_importance()) > 255
    found = TreeExplainer(model, table[-8:], "probability")(table[:3])
    np.testing.assert_allclose(found.base_values + found.values.sum(1), model.predict(table[:3]))
    # The raw output is so close to 0 that the link is almost a line of slope 1/4.
    raw = TreeExplainer(model, table[-8:]).shap_values(table[:3])
    np.testing.assert_allclose(found.values, raw / 4, 0, 1e-3 * np.abs(raw).max())


@given(st.integers(1, 600), st.integers(1, 3000), st.integers(0, 100))
def test_values_add_up_at_any_budget(n_background, max_evals, seed):
    rows, background = TABLE[seed : seed + 2], TABLE[-n_background:]
    found = sampled(background, max_evals=max_evals, seed=seed)(rows)
    np.testing.assert_allclose(found.base_values, MODEL.predict(background).mean(), 0, 1e-13)
    totals = found.base_values + found.values.sum(axis=1)
    np.testing.assert_allclose(totals, MODEL.predict(rows), 0, 1e-12)


def test_shapes_of_no_rows_float32_and_a_model_without_splits():
    assert sampled(TABLE[:9])(TABLE[:0]).shape == (0, 12)
    assert sampled(TABLE[:9], dtype=np.float32)(TABLE[:2]).standard_errors.dtype == np.float32
    stump = xgb.XGBClassifier(gamma=1e9, **XGB).fit(X, YES)
    flat = TreeExplainer(stump, BACKGROUND, "probability")(ROWS)
    assert not flat.values.any()
    np.testing.assert_allclose(flat.base_values, stump.predict_proba(ROWS)[:, 1], 1e-6)


def test_tree_limit_is_honoured():
    found = sampled(TABLE[:9])(TABLE[:4], tree_limit=3)
    totals = found.base_values + found.values.sum(axis=1)
    np.testing.assert_allclose(totals, MODEL.predict(TABLE[:4], num_iteration=3))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: TreeExplainer(MODEL, model_output="probability"), "need background rows"),
        (lambda: TreeExplainer(MODEL, TABLE, "odds"), "must be one of"),
        (lambda: sampled(TABLE, feature_perturbation="tree_path_dependent"), "interventional"),
        (lambda: sampled(TABLE, max_evals=0), "max_evals must be at least 1"),
        (lambda: sampled(TABLE).shap_interaction_values(TABLE), "only for the sum"),
        (lambda: sampled(TABLE).banzhaf_values(TABLE), "only for the sum"),
        (lambda: TreeExplainer(MODEL, TABLE, "log_loss")(TABLE), "Pass y"),
        (lambda: TreeExplainer(MODEL, TABLE, "log_loss")(TABLE[:2], [0, 2]), "y holds 2"),
        (lambda: TreeExplainer(MODEL, TABLE, "log_loss")(TABLE[:2], [0]), "y has 1 labels"),
        (
            lambda: TreeExplainer(xgb.XGBRegressor(**XGB).fit(X, SCORE), X, "probability"),
            "response",
        ),
    ],
)
def test_refusals_name_their_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_overflow_is_an_error():
    model = lgb.LGBMRegressor(objective="poisson", **LGB).fit(X, AMOUNTS)
    with pytest.raises(OverflowError, match="base_margin"):
        TreeExplainer(model, BACKGROUND, "response")(ROWS, base_margin=1000)


@pytest.mark.parametrize("explainer", [PermutationExplainer, swiftshap.Explainer])
@pytest.mark.parametrize("method", [None, "predict_proba"])
def test_a_forest_is_never_called_to_explain_it(explainer, method, monkeypatch):
    model = lgb.LGBMClassifier(**LGB).fit(X, YES)
    if method:
        built = explainer(getattr(model, method), BACKGROUND)
    else:
        built = explainer(model, masker=BACKGROUND, model_output="predict_proba")
    with monkeypatch.context() as patch:
        patch.delattr(lgb.Booster, "predict")
        explanation = built(ROWS, max_evals=100)
    assert_plays(explanation, model.predict_proba)


def test_permutation_explainer_is_exact_where_the_output_is_the_trees_sum():
    explainer = PermutationExplainer(MODEL, TABLE[-50:])
    assert isinstance(explainer, PermutationExplainer)
    assert explainer(TABLE[:3], silent=True).standard_errors is None
    exact = TreeExplainer(MODEL, TABLE[-50:]).shap_values(TABLE[:3])
    np.testing.assert_array_equal(explainer.shap_values(TABLE[:3], npermutations=2), exact)


class Capped(lgb.LGBMRegressor):
    def predict(self, X):
        return np.minimum(super().predict(X), self.cap)


def test_methods_that_the_trees_do_not_give_are_called():
    votes = lgb.LGBMClassifier(**LGB).fit(X, YES)
    capped = Capped(**LGB).fit(X, SCORE)
    capped.cap = capped.booster_.predict(BACKGROUND).max()
    outliers = ensemble.IsolationForest(n_estimators=5, random_state=0).fit(X)
    rows = X.iloc[[np.argmax(SCORE)]]
    for method in (votes.predict, capped.predict, outliers.decision_function):
        assert_plays(swiftshap.Explainer(method, BACKGROUND)(rows), method, rows)


def test_an_estimator_with_linear_leaves_is_called():
    model = lgb.LGBMRegressor(linear_tree=True, **LGB).fit(X, SCORE)
    assert_plays(swiftshap.Explainer(model, BACKGROUND)(ROWS), model.predict)


def test_a_subclass_with_its_own_predict_is_called_for_its_response():
    model = Capped(**LGB).fit(X, SCORE)
    model.cap = 0.2
    assert_plays(
        swiftshap.Explainer(model, BACKGROUND, model_output="response")(ROWS), model.predict
    )
    with pytest.raises(ValueError, match="predict function"):
        TreeExplainer(model, BACKGROUND, "response")


@pytest.mark.parametrize("output", ["raw", "probability", "predict_proba", "response", "log_loss"])
def test_an_output_means_the_same_whether_a_forest_is_read_or_called(output):
    model, y = CLASSIFIERS["lightgbm labels"]
    read, called = (
        explainer(model.fit(X, y), BACKGROUND, model_output=output)(ROWS, y[:3], silent=True)
        for explainer in (TreeExplainer, swiftshap.ExactExplainer)
    )
    np.testing.assert_allclose(called.values, read.values, 0, 1e-13)
    np.testing.assert_allclose(called.base_values, read.base_values, 0, 1e-13)


@pytest.mark.parametrize("model", [MODEL, lambda rows: MODEL.predict(rows)], ids=["read", "called"])
def test_a_tolerance_does_not_squander_a_budget_that_allows_exact_values(model):
    explainer = PermutationExplainer(model, TABLE[-5:], model_output="probability")
    assert explainer(TABLE[0], max_evals=2**12, tolerance=1e-9).standard_errors is None


def test_a_classifier_with_several_targets_is_called_for_all_their_classes():
    model = make_pipeline(PCA(), ensemble.RandomForestClassifier(3, random_state=0))
    model.fit(X, np.column_stack((YES, THIRDS)))
    explanation = swiftshap.Explainer(model, BACKGROUND)(ROWS)
    assert_plays(explanation, lambda rows: np.hstack(model.predict_proba(rows)))
