"""What TreeExplainer adds to the engine: shapes, names and arguments."""

import os
import tomllib
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import swiftshap
from swiftshap import TreeExplainer
from tests.engine.support import ROOT, run_python
from tests.oracles import enumeration
from tests.oracles.forests import forest_of, random_tree

NAMES = ["a", "b", "c", "d"]
RANDOM = np.random.default_rng(0)
TREES = [random_tree(RANDOM, 4, depth=3) for _ in range(6)]
X = RANDOM.normal(size=(5, 4))
SINGLE = forest_of(*TREES, names=tuple(NAMES), intercept=0.5)
DOUBLE = forest_of(*TREES, names=tuple(NAMES), intercept=[0.5, -2], output_names=("no", "yes"))
UNNAMED = forest_of(*TREES, intercept=0.5)

each_forest = pytest.mark.parametrize("forest", [SINGLE, DOUBLE], ids=["1 output", "2 outputs"])


def assert_close(actual, expected):
    assert np.shape(actual) == np.shape(expected)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-12)


def oracle(forest, rows):
    """Values, base values and predictions, without an output axis if there is one output."""
    base = enumeration.expected_output(forest, None, known=())
    results = (
        enumeration.shapley_values(forest, rows),
        np.tile(base, (len(rows), 1)),
        enumeration.predict(forest, rows),
    )
    return [result[..., 0] if forest.n_outputs == 1 else result for result in results]


@each_forest
@pytest.mark.parametrize(
    "pick", [slice(None), slice(1), slice(0), 2], ids=["table", "one row", "no rows", "flat row"]
)
def test_shapes_follow_the_rows_and_the_outputs(forest, pick):
    values, base, predictions = oracle(forest, X)
    explainer = TreeExplainer(forest)
    explanation = explainer(X[pick])
    assert_close(explainer.expected_value, base[0])
    assert_close(explainer.shap_values(X[pick]), values[pick])
    assert_close(explainer.predict(X[pick]), predictions[pick])
    assert_close(explanation.values, values[pick])
    assert_close(explanation.base_values, base[pick])
    assert_close(explanation.data, X[pick])
    assert explanation.standard_errors is None


@each_forest
@pytest.mark.parametrize("order", [[3, 2, 1, 0], [1, 2, 3, 0]], ids=["reversed", "rotated"])
def test_results_follow_the_frames_column_order(forest, order):
    values, _, predictions = oracle(forest, X)
    frame = pd.DataFrame(X, columns=NAMES).iloc[:, order]
    explainer = TreeExplainer(forest)
    explanation = explainer(frame)
    assert list(explanation.feature_names) == list(frame.columns)
    assert_close(explanation.values, values[:, order])
    assert_close(explanation.data, X[:, order])
    assert_close(explainer.predict(frame), predictions)


def test_rows_converted_in_several_chunks_stay_in_order():
    rows = (3 * X).astype(np.int8)
    picked = np.random.default_rng(1).integers(len(rows), size=600_000)
    values, _, predictions = oracle(SINGLE, rows)
    explainer = TreeExplainer(SINGLE)
    assert_close(explainer.shap_values(rows[picked]), values[picked])
    assert_close(explainer.predict(rows[picked]), predictions[picked])


def test_explanation_bears_the_models_names():
    explanation = TreeExplainer(DOUBLE)(X)
    assert list(explanation.feature_names) == NAMES
    assert list(explanation.output_names) == ["no", "yes"]
    assert_close(explanation[:, "c", "yes"].values, oracle(DOUBLE, X)[0][:, 2, 1])


def test_frame_names_the_features_of_an_unnamed_model():
    assert list(TreeExplainer(UNNAMED)(pd.DataFrame(X, columns=NAMES)).feature_names) == NAMES


@pytest.mark.parametrize("forest", [UNNAMED, SINGLE], ids=["unnamed", "named"])
def test_feature_names_label_the_explanation(forest):
    explanation = TreeExplainer(forest, feature_names=list("wxyz"))(X)
    assert list(explanation.feature_names) == list("wxyz")


def test_feature_names_must_fit_the_model():
    with pytest.raises(ValueError, match="feature_names"):
        TreeExplainer(UNNAMED, feature_names=NAMES[:3])


@each_forest
@pytest.mark.parametrize("averaged", [False, True])
def test_tree_limit_counts_rounds_for_one_call(forest, averaged):
    forest = replace(forest, averaged=averaged)
    explainer = TreeExplainer(forest)
    for limit in 2, 1, None:
        values, _, predictions = oracle(replace(forest, rounds_used=limit), X)
        assert_close(explainer.shap_values(X, tree_limit=limit), values)
        assert_close(explainer.predict(X, tree_limit=limit), predictions)


@pytest.mark.parametrize("limit", [-1, 0, 3, 99])
def test_tree_limit_reaches_rounds_past_an_early_stop(limit):
    values, _, predictions = oracle(DOUBLE, X)
    explainer = TreeExplainer(replace(DOUBLE, rounds_used=1))
    assert_close(explainer.shap_values(X, tree_limit=limit), values)
    assert_close(explainer.predict(X, tree_limit=limit), predictions)


@pytest.mark.parametrize(("limit", "error"), [(-2, ValueError), (1.5, TypeError)])
def test_bad_tree_limit_is_named(limit, error):
    with pytest.raises(error, match="tree_limit"):
        TreeExplainer(SINGLE).shap_values(X, tree_limit=limit)


@each_forest
@pytest.mark.parametrize("replaces", [False, True])
@pytest.mark.parametrize("pick", [slice(None), 2], ids=["table", "flat row"])
def test_base_margin_moves_the_base_values_only(forest, replaces, pick):
    values, base, predictions = (result[pick] for result in oracle(forest, X))
    margin = np.random.default_rng(1).normal(size=base.shape)
    shift = margin - replaces * forest.intercept.squeeze()
    explainer = TreeExplainer(replace(forest, offset_replaces_intercept=replaces))
    explanation = explainer(X[pick], base_margin=margin)
    assert_close(explanation.values, values)
    assert_close(explanation.base_values, base + shift)
    assert_close(explainer.predict(X[pick], base_margin=margin), predictions + shift)
    assert_close(explainer(X[pick]).base_values, base)


@pytest.mark.parametrize("method", ["__call__", "shap_values", "predict"])
@pytest.mark.parametrize("margin", [np.zeros(4), np.zeros((5, 2)), [0, 0, np.nan, 0, 0], "high"])
def test_bad_base_margin_is_named(method, margin):
    with pytest.raises(ValueError, match="base_margin"):
        getattr(TreeExplainer(SINGLE), method)(X, base_margin=margin)


def test_missing_names_a_value_that_counts_as_nan():
    values, _, predictions = oracle(SINGLE, np.where(X < 0, np.nan, X))
    coded = np.where(X < 0, -999, X)
    explainer = TreeExplainer(SINGLE, missing=-999)
    assert_close(explainer.shap_values(coded), values)
    assert_close(explainer.predict(coded), predictions)
    assert not np.allclose(TreeExplainer(SINGLE).shap_values(coded), values)


@pytest.mark.parametrize("dtype", [np.float32, "float32", np.float64, float])
def test_values_have_the_requested_dtype(dtype):
    explainer = TreeExplainer(SINGLE, dtype=dtype)
    assert explainer.shap_values(X).dtype == explainer(X).values.dtype == dtype


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("dtype", np.float16, ValueError),
        ("dtype", np.int64, ValueError),
        ("n_jobs", 0, ValueError),
        ("n_jobs", 1.5, TypeError),
        ("n_jobs", "2", TypeError),
    ],
)
def test_bad_setting_is_named(name, value, error):
    with pytest.raises(error, match=name):
        TreeExplainer(SINGLE, **{name: value})


@pytest.mark.parametrize("n_jobs", [-1, -2, -1000, np.int64(2), 10**12])
def test_any_other_whole_n_jobs_works(n_jobs):
    assert_close(TreeExplainer(SINGLE, n_jobs=n_jobs).shap_values(X), oracle(SINGLE, X)[0])


@pytest.mark.parametrize("option", [{"approximate": True}, {"check_additivity": False}])
def test_shaps_switches_leave_the_values_exact(option):
    values = oracle(SINGLE, X)[0]
    explainer = TreeExplainer(SINGLE)
    assert_close(explainer.shap_values(X, **option), values)
    assert_close(explainer(X, **option).values, values)


def test_editing_results_does_not_change_later_ones():
    values, base, _ = oracle(DOUBLE, X)
    explainer = TreeExplainer(DOUBLE)
    for rows in X, X[0]:
        earlier = explainer(rows)
        earlier.values += 1
        earlier.base_values += 1
    assert_close(explainer(X).values, values)
    assert_close(explainer(X).base_values, base)


def test_build_info():
    info = swiftshap.build_info()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert info["version"] == swiftshap.__version__ == project["version"]
    assert info["simd"] in {"baseline", "avx2", "avx512"}
    assert 1 <= info["threads"] <= os.cpu_count()


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_thread_count_respects_cpu_affinity():
    script = """
import os
import tomllib
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
import swiftshap
print(swiftshap.build_info()["threads"])
"""
    assert run_python(script) == "1"


def test_import_loads_no_other_library():
    loaded = run_python("import sys, swiftshap; print(*sys.modules)").split()
    assert "swiftshap" in loaded
    assert not {"pandas", "narwhals", "scipy", "xgboost", "lightgbm"} & set(loaded)
