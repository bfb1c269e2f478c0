"""scikit-learn's tree models against their own predictions, enumeration and shap."""

import pickle

import numpy as np
import pytest
import shap
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn import ensemble, tree
from sklearn.base import clone
from sklearn.linear_model import LinearRegression

import swiftshap
from swiftshap.loaders import NotTreeSumError, load_model
from tests.loaders.support import assert_link_gives, classes, table
from tests.oracles import enumeration

GAPPY, Y = table(n_rows=120)
FULL = np.nan_to_num(GAPPY)
NEW = table(seed=1, n_rows=40)[0]
TWO, THREE = classes(Y, 2), np.array(["c", "a", "b"])[classes(Y, 3)]
SMALL = {"n_estimators": 3, "max_depth": 3}
STUMPY = tree.DecisionTreeClassifier(max_depth=2)
# All of these add a few dozen float64 terms.
CLOSE = {"rtol": 0, "atol": 1e-12}

#: The estimator, its target, and the method whose result is explained.
CASES = {
    "tree": (tree.DecisionTreeRegressor(), Y, "predict"),
    "tree-classes": (tree.DecisionTreeClassifier(class_weight="balanced"), THREE, "predict_proba"),
    "extra-tree": (tree.ExtraTreeRegressor(max_leaf_nodes=9), Y, "predict"),
    "forest-targets": (ensemble.RandomForestRegressor(**SMALL), np.c_[Y, TWO], "predict"),
    "forest-binary": (ensemble.RandomForestClassifier(**SMALL), TWO, "predict_proba"),
    "extra-trees": (ensemble.ExtraTreesClassifier(**SMALL), THREE, "predict_proba"),
    "boosting": (ensemble.GradientBoostingRegressor(loss="huber", **SMALL), Y, "predict"),
    "boosting-zero": (ensemble.GradientBoostingRegressor(init="zero", **SMALL), Y, "predict"),
    "boosting-binary": (ensemble.GradientBoostingClassifier(**SMALL), TWO, "decision_function"),
    "boosting-exponential": (
        ensemble.GradientBoostingClassifier(loss="exponential", subsample=0.5, **SMALL),
        TWO,
        "decision_function",
    ),
    "boosting-classes": (ensemble.GradientBoostingClassifier(**SMALL), THREE, "decision_function"),
    "histogram": (ensemble.HistGradientBoostingRegressor(max_iter=3), Y, "predict"),
    "histogram-classes": (
        ensemble.HistGradientBoostingClassifier(max_iter=3, early_stopping=True),
        THREE,
        "decision_function",
    ),
    "adaboost-binary": (ensemble.AdaBoostClassifier(n_estimators=5), TWO, "decision_function"),
    "adaboost-classes": (
        ensemble.AdaBoostClassifier(STUMPY, n_estimators=4),
        THREE,
        "decision_function",
    ),
    "adaboost-stops": (
        ensemble.AdaBoostClassifier(tree.DecisionTreeClassifier()),
        TWO,
        "decision_function",
    ),
}


def fit(estimator, y, X=GAPPY):
    """The fitted model and unseen rows, with gaps if the model takes them."""
    model = clone(estimator).set_params(random_state=0)
    if model.__sklearn_tags__().input_tags.allow_nan:
        return model.fit(X, y), NEW
    return model.fit(np.nan_to_num(X), y), np.nan_to_num(NEW)


def assert_adds_up(model, X, expected, data=None):
    explanation = swiftshap.TreeExplainer(model, data)(X)
    totals = explanation.base_values + explanation.values.sum(axis=1)
    np.testing.assert_allclose(totals, expected, rtol=0, atol=1e-12 * max(1, abs(expected).max()))


@pytest.mark.parametrize("name", CASES)
def test_values_add_up_to_the_prediction_and_equal_enumeration(name):
    estimator, y, method = CASES[name]
    model, X = fit(estimator, y)
    assert_adds_up(model, X, getattr(model, method)(X))
    forest = load_model(model)
    values = swiftshap.TreeExplainer(forest).shap_values(X[:2]).reshape(2, 5, -1)
    np.testing.assert_allclose(values, enumeration.shapley_values(forest, X[:2]), **CLOSE)
    if hasattr(model, "classes_"):
        assert_link_gives(forest, X, model.predict_proba(X)[:, -forest.n_outputs :])
        assert forest.n_outputs == 1 or list(forest.output_names) == list(map(str, model.classes_))


@pytest.mark.parametrize("name", ["tree", "forest-binary", "boosting", "histogram"])
def test_covers_are_those_that_shap_uses(name):
    model, X = fit(*CASES[name][:2])
    X = X.astype(np.float32)  # shap does not round the rows of every model that does.
    expected = shap.TreeExplainer(model).shap_values(X)
    np.testing.assert_allclose(swiftshap.TreeExplainer(model).shap_values(X), expected, **CLOSE)


@settings(max_examples=25)
@given(
    arrays(
        np.float64, (12, 2), elements=st.floats(-1e30, 1e30) | st.just(np.nan), fill=st.nothing()
    ),
    st.sampled_from([tree.DecisionTreeRegressor, tree.ExtraTreeRegressor]),
)
def test_any_values_go_where_the_tree_sends_them(X, kind):
    model = kind(random_state=0).fit(X, np.arange(len(X)))
    cuts = np.clip(model.tree_.threshold, -1e30, 1e30).repeat(2).reshape(-1, 2)
    rows = np.vstack([X, cuts, np.nextafter(cuts, np.inf), np.nextafter(cuts, -np.inf)])
    assert_adds_up(model, rows, model.predict(rows))
    # In an ensemble, the rounding to float32 is folded into the thresholds.
    voting = ensemble.VotingRegressor([("only", model)]).fit(X, np.arange(len(X)))
    assert_adds_up(voting, rows, model.predict(rows))


def test_classifier_with_several_targets_has_their_classes_side_by_side():
    model, X = fit(ensemble.RandomForestClassifier(**SMALL), np.c_[TWO, classes(Y, 3)])
    assert_adds_up(model, X, np.hstack(model.predict_proba(X)))
    assert load_model(model).output_names == ("0:0", "0:1", "1:0", "1:1", "1:2")


def test_poisson_boosting_is_explained_before_its_link():
    model, X = fit(ensemble.HistGradientBoostingRegressor(loss="poisson", max_iter=3), Y)
    assert_adds_up(model, X, np.log(model.predict(X)))
    assert_link_gives(load_model(model), X, model.predict(X))


@pytest.mark.parametrize("max_features", [1.0, 2])
def test_isolation_forest_explains_the_mean_path_length(max_features):
    model, X = fit(ensemble.IsolationForest(n_estimators=4, max_features=max_features), None)
    typical = 2 * (np.log(119) + np.euler_gamma - 119 / 120)
    assert_adds_up(model, X, -np.log2(-model.score_samples(X)) * typical)
    forest = load_model(model)
    values = swiftshap.TreeExplainer(forest).shap_values(X[:1])[..., None]
    np.testing.assert_allclose(values, enumeration.shapley_values(forest, X[:1]), **CLOSE)


@pytest.mark.parametrize("with_background", [False, True])
def test_unpruned_tree_on_an_identity_matrix(with_background):
    X = np.vstack([np.eye(100), np.zeros((50, 100))])
    y = np.r_[np.random.default_rng(0).uniform(1, 2, 100), np.zeros(50)]
    model = tree.DecisionTreeRegressor(random_state=0).fit(X, y)
    assert model.get_depth() == 100
    assert_adds_up(model, X, model.predict(X), X if with_background else None)


def test_targets_that_are_mostly_zero_and_otherwise_huge():
    random = np.random.default_rng(0)
    y = np.where(random.random(len(Y)) < 0.1, 1e8 + random.normal(size=len(Y)), 0)
    model, X = fit(ensemble.RandomForestRegressor(n_estimators=5), y)
    assert_adds_up(model, X, model.predict(X))


def test_forest_fitted_on_60_columns_refuses_50():
    X = np.random.default_rng(0).normal(size=(40, 60))
    model = ensemble.RandomForestRegressor(**SMALL).fit(X, X[:, 0])
    with pytest.raises(ValueError, match="X has 50 columns, but the model has 60"):
        swiftshap.TreeExplainer(model)(X[:, :50])
    with pytest.raises(ValueError, match="data has 50 columns, but the model has 60"):
        swiftshap.TreeExplainer(model, X[:, :50])


def test_tree_limit_follows_the_stages():
    model, X = fit(*CASES["boosting-classes"][:2])
    expected = list(model.staged_decision_function(X))[1]
    np.testing.assert_allclose(swiftshap.TreeExplainer(model).predict(X, 2), expected, **CLOSE)


def test_model_is_left_unchanged_and_prints_nothing(capfd):
    model, _ = fit(ensemble.RandomForestRegressor(**SMALL), Y)
    before = pickle.dumps(model.set_params(n_jobs=2, verbose=2))
    load_model(model)
    assert pickle.dumps(model) == before
    assert capfd.readouterr() == ("", "")


def test_subclass_that_predicts_otherwise_is_refused():
    class Shifted(tree.DecisionTreeRegressor):
        def predict(self, X):
            return super().predict(X) + 0.01

    with pytest.raises(ValueError, match="on a probe row it predicts"):
        load_model(Shifted().fit(FULL, Y))


@pytest.mark.parametrize("name", ["tree", "forest-binary", "boosting", "histogram"])
def test_unfitted_model(name):
    with pytest.raises(ValueError, match="not been fitted"):
        load_model(CASES[name][0])


@pytest.mark.parametrize(
    ("estimator", "cause"),
    [
        (LinearRegression(), "LinearRegression is not a supported tree model"),
        (ensemble.AdaBoostRegressor(n_estimators=2), "weighted median"),
        (ensemble.GradientBoostingRegressor(init=LinearRegression(), **SMALL), "varies by row"),
        (
            ensemble.AdaBoostClassifier(ensemble.ExtraTreesClassifier(**SMALL), n_estimators=2),
            "not single trees",
        ),
    ],
)
def test_what_is_not_a_sum_of_trees_is_sent_to_the_sampler(estimator, cause):
    with pytest.raises(NotTreeSumError, match=rf"{cause}.*swiftshap\.Explainer"):
        swiftshap.TreeExplainer(estimator.fit(FULL, TWO))


def test_missing_values_are_refused_where_the_model_refuses_them():
    model, _ = fit(*CASES["boosting"][:2])
    with pytest.raises(ValueError, match="Column 2 of X has missing values"):
        swiftshap.TreeExplainer(model)(GAPPY)
