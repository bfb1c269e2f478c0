"""Fitted estimators, shap's ways of calling, and the choice that `Explainer` makes."""

import lightgbm
import numpy as np
import pandas as pd
import pytest
import shap
from sklearn import config_context
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import swiftshap
from tests.explainers.any_model import masked_values, table, waves

X = table(60, 4)
LABELS = np.array(["low", "mid", "top"])[np.digitize(waves(X), np.quantile(waves(X), [0.3, 0.7]))]
BACKGROUND = X[:8]


@pytest.mark.parametrize(
    ("estimator", "y", "model_output", "method", "names"),
    [
        (LinearRegression(), waves(X), "raw", "predict", None),
        (LogisticRegression(), LABELS == "top", "raw", "decision_function", None),
        (LogisticRegression(), LABELS, "probability", "predict_proba", ["low", "mid", "top"]),
        (GaussianNB(), LABELS == "top", "raw", "predict_proba", ["False", "True"]),
    ],
)
def test_model_output_picks_the_method(estimator, y, model_output, method, names):
    result = swiftshap.Explainer(estimator.fit(X, y), BACKGROUND, model_output=model_output)(X[-1])

    assert result.output_names == names
    expected = masked_values(getattr(estimator, method), X[-1], BACKGROUND)
    np.testing.assert_allclose(result.values, expected, atol=1e-12)


def test_log_loss_is_that_of_each_row_s_own_label():
    model = GaussianNB().fit(X, LABELS)
    explainer = swiftshap.ExactExplainer(model, BACKGROUND, model_output="log_loss")
    result = explainer(X[-6:], LABELS[-6:])

    for row, label, explained in zip(X[-6:], LABELS[-6:], result, strict=True):
        column = list(model.classes_).index(label)

        def loss(rows, column=column):
            return -model.predict_log_proba(rows)[:, column]

        np.testing.assert_allclose(
            explained.values, masked_values(loss, row, BACKGROUND), atol=1e-9
        )
        assert explained.base_values == pytest.approx(loss(BACKGROUND).mean())
    for y, message in [(None, "Pass y"), (["top"], "1 labels"), (["top", "none"], "'none'")]:
        with pytest.raises(ValueError, match=message):
            explainer(X[:2], y)


def test_sampled_log_loss_covers_the_exact_one():
    rows = table(200, 11)
    y = waves(rows) > 0
    arguments = {"model": GaussianNB().fit(rows, y), "data": rows[:20], "model_output": "log_loss"}
    exact = swiftshap.ExactExplainer(**arguments)(rows[-4:], y[-4:])
    sampled = swiftshap.PermutationExplainer(**arguments)(rows[-4:], y[-4:])
    assert (np.abs(sampled.values - exact.values) < 5 * sampled.standard_errors).all()


def test_probabilities_need_predict_proba():
    with pytest.raises(ValueError, match="LinearRegression lacks"):
        swiftshap.Explainer(LinearRegression().fit(X, waves(X)), X, model_output="probability")


def test_pipeline_gets_strings_in_its_own_column_order_and_settings_on_every_thread():
    frame = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "label": LABELS})
    encode = make_column_transformer(
        (OneHotEncoder(sparse_output=False), ["label"]), (StandardScaler(), ["a", "b"])
    )
    with config_context(transform_output="pandas"):
        model = make_pipeline(encode, LinearRegression()).fit(frame, waves(X))
        explainer = swiftshap.Explainer(model, frame[["b", "label", "a"]], n_jobs=2, batch_size=200)
        result = explainer(frame[:3])

    slopes = model[-1].coef_[-2:] / X[:, :2].std(axis=0)
    np.testing.assert_allclose(result.values[:, :2], slopes * (X[:3, :2] - X[:, :2].mean(axis=0)))


@pytest.mark.parametrize(
    ("shape", "options", "name"),
    [
        ((100, 10), {}, "Exact"),
        ((100, 11), {}, "Permutation"),
        ((5000, 10), {}, "Permutation"),
        ((100, 30), {"groups": {"most": range(25)}}, "Exact"),
        ((1, 30), {}, "Kernel"),
        ((100, 30), {"link": shap.links.logit}, "Kernel"),
        ((100, 3), {"algorithm": "sampling"}, "Sampling"),
    ],
)
def test_explainer_picks_by_features_and_background(shape, options, name):
    explainer = swiftshap.Explainer(lambda rows: np.cos(waves(rows)) ** 2, table(*shape), **options)
    assert type(explainer) is getattr(swiftshap, f"{name}Explainer")


def test_explainer_reads_trees_unless_told_otherwise():
    model = lightgbm.LGBMRegressor(n_estimators=5, min_child_samples=3, verbose=-1).fit(X, waves(X))
    read = swiftshap.Explainer(model, masker=BACKGROUND, seed=1, batch_size=100)
    called = swiftshap.Explainer(model.booster_, BACKGROUND, algorithm="exact")

    assert isinstance(read, swiftshap.TreeExplainer)
    assert isinstance(swiftshap.Explainer(model), swiftshap.TreeExplainer)
    np.testing.assert_allclose(called(X[:3]).values, read(X[:3]).values, atol=1e-12)
    with pytest.raises(ValueError, match="Pass data"):
        swiftshap.Explainer(waves)


@pytest.mark.filterwarnings("ignore:::shap")
def test_kernel_calls_agree_with_shap():
    model, summary = LogisticRegression().fit(X, LABELS), shap.kmeans(X, 5)
    ours, theirs = (
        library.KernelExplainer(model.predict_proba, summary, link="logit")
        for library in (swiftshap, shap)
    )

    np.testing.assert_allclose(ours.expected_value, theirs.expected_value)
    for rows in (X[0], X[:2]):
        ours_, theirs_ = (e.shap_values(rows, nsamples=100, silent=True) for e in (ours, theirs))
        np.testing.assert_allclose(ours_, theirs_, atol=1e-9)
    with pytest.raises(ValueError, match="would zero some"):
        ours.shap_values(X[0], l1_reg="num_features(2)")


def test_maskers_and_legacy_budgets_work_as_in_shap():
    frame = pd.DataFrame(table(30, 14)).add_prefix("x")
    model = LinearRegression().fit(frame, waves(frame.to_numpy()))
    masker, expected = shap.maskers.Independent(frame), model.coef_ * (frame - frame.mean())[:2]

    permutation = swiftshap.PermutationExplainer(model.predict, masker)
    np.testing.assert_allclose(permutation.shap_values(frame[:2], npermutations=2), expected)
    np.testing.assert_allclose(permutation(frame[:2], max_evals="auto").values, expected)
    sampled = swiftshap.SamplingExplainer(model.predict, masker).shap_values(frame[:2], 20_000)
    np.testing.assert_allclose(sampled, expected, atol=0.15 * np.abs(model.coef_).max())


def test_names_that_lightgbm_respells_still_match():
    frame = pd.DataFrame(X).add_prefix("x ")
    model = lightgbm.LGBMRegressor(n_estimators=2, verbose=-1).fit(frame, waves(X))
    result = swiftshap.ExactExplainer(model, frame[:5])(frame[:2])
    np.testing.assert_allclose(
        result.values.sum(axis=1) + result.base_values, model.predict(frame[:2])
    )
