"""CatBoost's one-hot splits and target statistics, explained in the user's columns."""

import json

import catboost
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse

import swiftshap
from swiftshap.loaders import NotTreeSumError
from swiftshap.loaders._catboost_features import hash_label
from tests.loaders.games import background_game
from tests.loaders.support import assert_matches_catboost, classes, train_catboost
from tests.oracles import enumeration

CATEGORICAL = ["shop", "open", "size"]
CLOSE = {"rtol": 0, "atol": 1e-12}


def shops(seed, n_rows, n_shops):
    random = np.random.default_rng(seed)
    shop = random.integers(n_shops, size=n_rows)
    X = pd.DataFrame(
        {
            "price": random.normal(size=n_rows),
            "shop": [f"магазин {number}" for number in shop],
            "age": np.where(random.random(n_rows) < 0.1, np.nan, random.normal(size=n_rows)),
            "open": random.random(n_rows) < 0.5,
            "size": random.integers(-1, 4, n_rows),
        }
    )
    y = (shop + X["size"]) % 2 + (shop % 3) * X.open + X["size"] % 2 * X.age.isna() + X.price / 4
    return X, y.to_numpy()


X, Y = shops(0, 400, 6)
NEW = shops(1, 40, 8)[0]  # Two shops are unseen.


def train(y=Y, X=X, **options):
    # A short run combines columns only when it is told to.
    defaults = {"max_ctr_complexity": 4, "depth": 4, "iterations": 25, "model_size_reg": 0}
    return train_catboost(X, y, cat_features=CATEGORICAL, **{**defaults, **options})


@pytest.fixture(scope="module")
def combining():
    return train(nan_mode="Max")


@pytest.fixture(scope="module")
def many_levels():
    rows, y = shops(0, 1500, 200)
    return train(y, rows, max_ctr_complexity=1, iterations=10), shops(1, 30, 220)[0]


def test_default_splits_on_combinations(combining, tmp_path):
    assert_matches_catboost(combining, NEW, tmp_path)
    statistics = json.loads((tmp_path / "json").read_text())["features_info"]["ctrs"]
    kinds = {part["combination_element"] for each in statistics for part in each["elements"]}
    assert kinds == {"cat_feature_value", "cat_feature_exact_value", "float_feature"}


@pytest.mark.parametrize(
    ("y", "options"),
    [
        (Y, {"one_hot_max_size": 10}),
        (Y, {"grow_policy": "Lossguide"}),
        (classes(Y, 2), {"loss_function": "Logloss"}),
        (classes(Y, 3), {"loss_function": "MultiClass"}),
        (Y, {"simple_ctr": ["Borders:TargetBorderCount=3:Prior=0.3", "Counter"]}),
        (Y, {"simple_ctr": "BinarizedTargetMeanValue:TargetBorderCount=4"}),
    ],
)
def test_kinds_of_statistic(y, options, tmp_path):
    assert_matches_catboost(train(y, iterations=10, **options), NEW, tmp_path)


@pytest.mark.parametrize(
    ("y", "options"),
    [
        (np.c_[Y, X["size"] % 3], {"loss_function": "MultiRMSE"}),
        (Y, {"simple_ctr": ["Borders:TargetBorderCount=1", "Borders:TargetBorderCount=4"]}),
    ],
)
def test_json_that_has_lost_count_tables_is_refused(y, options, tmp_path):
    assert_matches_catboost(train(y, iterations=10, **options), NEW, tmp_path, files=["binary"])
    with pytest.raises(ValueError, match="default binary format"):
        swiftshap.TreeExplainer(tmp_path / "json")


def test_labels_of_every_length_are_hashed_as_catboost_does(tmp_path):
    random = np.random.default_rng(0)
    labels = ["".join(random.choice(list("abcXYZ 012"), n)) for n in range(200)] + ["é漢🙂"]
    pool = catboost.Pool([[label] for label in labels], np.arange(len(labels)), cat_features=[0])
    model = train_catboost(pool, None, iterations=1)
    model.save_model(str(tmp_path / "json"), format="json", pool=pool)
    stored = json.loads((tmp_path / "json").read_text())["features_info"]["cat_features_hash"]
    assert {label: hash_label(label) for label in labels} == {e["value"]: e["hash"] for e in stored}


def test_interactions_with_combinations(combining):
    explainer, rows = swiftshap.TreeExplainer(combining), NEW[:5]
    pool = catboost.Pool(rows, cat_features=CATEGORICAL)
    expected = combining.get_feature_importance(pool, type="ShapInteractionValues", thread_count=1)
    matrices = explainer.shap_interaction_values(rows)
    # CatBoost's diagonal does not complete a row to its value where two combinations overlap.
    apart = ~np.eye(5, dtype=bool)
    np.testing.assert_allclose(matrices[:, apart], expected[:, :-1, :-1][:, apart], **CLOSE)
    np.testing.assert_allclose(matrices.sum(axis=2), explainer.shap_values(rows), **CLOSE)
    pairs = explainer.pair_values(rows, [("shop", "size"), (-1, 0)])
    np.testing.assert_allclose(pairs, matrices[:, [1, 4], [4, 0]], **CLOSE)
    np.testing.assert_allclose(explainer.interaction_strength(rows), abs(matrices).mean(0), **CLOSE)


def test_any_form_and_order_of_the_table_gives_the_same_values(combining, monkeypatch):
    explainer = swiftshap.TreeExplainer(combining)
    expected = explainer.shap_values(NEW)
    unused = pd.CategoricalDtype(["closed", *sorted(set(NEW.shop), reverse=True)])
    for rows in NEW.astype({"shop": unused, "size": "category"}), pl.from_pandas(NEW), NEW.values:
        np.testing.assert_allclose(explainer.shap_values(rows), expected, **CLOSE)
    np.testing.assert_allclose(explainer.shap_values(NEW.iloc[3].to_dict()), expected[3], **CLOSE)
    assert explainer.shap_values(NEW[:0]).shape == (0, 5)
    monkeypatch.setattr("swiftshap._data.rows.CHUNK_VALUES", 60)
    monkeypatch.setattr("swiftshap.explainers._shared.CHUNK_VALUES", 600)
    order = [2, 4, 1, 0, 3]
    np.testing.assert_allclose(explainer(NEW.iloc[:, order]).values, expected[:, order], **CLOSE)


def test_group_takes_the_combinations_within_it(combining):
    explanation = swiftshap.TreeExplainer(combining, groups={"where": ["shop", "size"]})(NEW)
    assert explanation.feature_names == ["price", "where", "age", "open"]
    totals = explanation.base_values + explanation.values.sum(axis=1)
    np.testing.assert_allclose(totals, combining.predict(NEW), **CLOSE)


def test_combinations_with_a_background_are_sent_to_the_sampler(combining):
    with pytest.raises(NotTreeSumError, match=r"combinations of columns.*swiftshap\.Explainer"):
        swiftshap.TreeExplainer(combining, X)
    game = background_game(combining.predict, NEW[:1], NEW[1:9])
    values = swiftshap.Explainer(combining, NEW[1:9])(NEW[:1]).values
    np.testing.assert_allclose(values[0], enumeration.shapley(game)[:, 0], **CLOSE)


def test_200_levels_with_a_background_and_interactions(many_levels, tmp_path):
    model, rows = many_levels
    assert_matches_catboost(model, rows, tmp_path)
    background = rows[10:]
    explainer = swiftshap.TreeExplainer(model, background.iloc[:, ::-1])
    for i in range(2):
        game = background_game(model.predict, rows[i : i + 1], background)
        values, matrix = explainer(rows)[i], explainer.shap_interaction_values(rows)[i]
        np.testing.assert_allclose(values.values, enumeration.shapley(game)[:, 0], **CLOSE)
        np.testing.assert_allclose(matrix, enumeration.interactions(game)[..., 0], **CLOSE)


def test_whole_numbers_in_arrays_are_labels():
    rows = np.c_[X["size"] * 10, X.open, X["size"] % 2].astype(int)
    model = train_catboost(rows, Y, cat_features=[0, 1])
    explainer = swiftshap.TreeExplainer(model)
    for form in rows, rows.astype(np.float32), scipy.sparse.csr_array(rows):
        np.testing.assert_allclose(explainer.predict(form), model.predict(rows), **CLOSE)


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("shop", None, "'shop' of X has missing values"),
        ("size", np.nan, "'size' of X has missing values"),
        ("size", 1.5, "'size' of X holds 1.5.*whole numbers"),
        ("size", 2**60 + 1, "'size' of X.*too large"),
        ("price", "cheap", "'price' of X holds the text"),
    ],
)
def test_values_that_are_not_labels(combining, column, value, message):
    with pytest.raises(ValueError, match=message):
        swiftshap.TreeExplainer(combining)(NEW.assign(**{column: value}).iloc[:, ::-1])


def test_text_features_are_sent_to_the_sampler(tmp_path):
    words = pd.DataFrame({"text": X.shop + " " + X["size"].astype(str), "price": X.price})
    model = train_catboost(words, classes(Y, 2), text_features=["text"], loss_function="Logloss")
    model.save_model(str(tmp_path / "binary"))
    for form in model, tmp_path / "binary":
        with pytest.raises(NotTreeSumError, match="text or embedding"):
            swiftshap.TreeExplainer(form)


@pytest.mark.parametrize("form", ["cbm", "json"])
@pytest.mark.parametrize("policy", ["SymmetricTree", "Depthwise"])
def test_damaged_files_are_refused_or_still_load(form, policy, tmp_path):
    model = train(iterations=3, grow_policy=policy)
    model.get_metadata()["params"] = model.get_metadata()["training"] = "{}"
    model.save_model(str(tmp_path / "model"), format=form)
    content, random = (tmp_path / "model").read_bytes(), np.random.default_rng(0)
    for end in random.integers(5, len(content) - 5, 10):
        with pytest.raises(ValueError, match="damaged or cut short"):
            swiftshap.TreeExplainer(content[:end])
    refusals = []
    for position in random.integers(len(content), size=100):
        spoilt = bytearray(content)
        spoilt[position] = random.integers(256) if form == "cbm" else ord("9")
        try:
            swiftshap.loaders.load_model(spoilt)
        except (ValueError, NotTreeSumError) as error:
            refusals.append(error)
    assert refusals


def test_sampled_combinations_keep_the_raw_scale_live_and_saved(tmp_path):
    model = train(classes(Y, 2), loss_function="Logloss")
    assert swiftshap.loaders.load_model(model).schema.mixes_columns
    model.save_model(tmp_path / "model.cbm")
    for source in (model, tmp_path / "model.cbm"):
        for output, kind in (("raw", "RawFormulaVal"), ("response", "Probability")):
            explanation = swiftshap.Explainer(source, NEW[3:9], model_output=output)(NEW[:3])
            expected = model.predict(NEW[:3], kind).reshape(3, -1)[:, -1]
            np.testing.assert_allclose(
                explanation.base_values + explanation.values.sum(1), expected
            )
