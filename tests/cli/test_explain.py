"""The command's values are the boosting libraries' own, in the documented tables."""

from pathlib import Path

import catboost
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xgboost

from swiftshap.loaders import load_model
from tests.cli.support import (
    FEATURES,
    assert_close,
    contributions,
    make_table,
    read_csv,
    train_lightgbm,
)

pytestmark = pytest.mark.usefixtures("small_batches")
#: XGBoost sums in float32.
FLOAT32 = 1e-4


def lightgbm_values(X, y):
    return contributions(train_lightgbm(X, y), X)


def xgboost_values(X, y):
    matrix = xgboost.DMatrix(X, y, enable_categorical=True, nthread=1)
    booster = xgboost.train({"nthread": 1, "max_depth": 3}, matrix, 5)
    Path("model").write_bytes(booster.save_raw())
    return booster.predict(matrix, pred_contribs=True)


def catboost_values(X, y):
    pool = catboost.Pool(X, y, cat_features=["region"], thread_count=1)
    model = catboost.CatBoostRegressor(5, depth=3, thread_count=1, allow_writing_files=False)
    model.fit(pool, verbose=False).save_model("model")
    return model.get_feature_importance(pool, type="ShapValues", thread_count=1)


@pytest.mark.parametrize("labels", [("007", "NA", "7", "x"), (30, 2, 2**60 + 1)], ids=str)
@pytest.mark.parametrize("library", [lightgbm_values, xgboost_values, catboost_values])
def test_values_are_the_librarys_own(run, library, labels):
    X, y = make_table(labels=labels)
    expected = library(X, y)
    X.to_csv("data.csv", index=False)
    X.to_parquet("data.parquet")

    printed = read_csv(run("explain model data.csv"))
    run("explain model data.parquet -o out.parquet")

    for table in (printed, pd.read_parquet("out.parquet")):
        assert list(table) == [*FEATURES, "base_value"]
        assert_close(table, expected, FLOAT32)


@pytest.mark.parametrize("labels", [(0.5, 2.0, 7.25), (False, True)], ids=str)
def test_fractions_and_booleans_can_be_labels(run, labels):
    X, y = make_table(labels=labels)
    expected = lightgbm_values(X, y)
    X.to_csv("data.csv", index=False)
    assert_close(read_csv(run("explain model data.csv")), expected)


def test_labels_that_lightgbm_left_unplaced_are_found_or_asked_for(run, fail):
    for labels, option in [(("a", "b", "c"), ""), ((10, 20, 30), "--categories region")]:
        X, y = make_table(labels=labels)
        X["children"] = np.arange(len(X)) % 3
        expected = lightgbm_values(X, y)
        assert load_model("model").schema.unplaced_labels
        X.to_csv("data.csv", index=False)
        assert_close(read_csv(run(f"explain model data.csv {option}")), expected)
    assert "--categories" in fail("explain model data.csv")


def test_model_without_names_is_matched_by_position(run, fail):
    X = np.random.default_rng(0).normal(size=(100, 2))
    expected = lightgbm_values(X, X[:, 0] * X[:, 1])
    np.savetxt("bare.csv", X, delimiter=",")
    pd.DataFrame(X, columns=["u", "v"]).to_csv("keyed.csv", index_label="id")

    assert_close(read_csv(run("explain model bare.csv --no-header")), expected)
    assert_close(read_csv(run("explain model keyed.csv --keep id"), index_col="id"), expected)
    assert "--no-header" in fail("explain model bare.csv")
    assert "3 columns for the model's 2" in fail("explain model keyed.csv")


def test_several_outputs_give_a_row_each(run):
    X, y = make_table()
    booster = train_lightgbm(X, y.astype(int) % 3, objective="multiclass", num_class=3)
    expected = contributions(booster, X).reshape(-1, 4)
    X.to_csv("data.csv", index_label="id")

    table = read_csv(run("explain model data.csv --keep id"))
    top = read_csv(run("explain model data.csv --keep id --top 1"))

    for each in (table, top):
        assert each["id"].tolist() == X.index.repeat(3).tolist()
        assert each["output"].tolist() == [0, 1, 2] * len(X)
    assert_close(table[[*FEATURES, "base_value"]], expected)
    assert_close(top["contribution_1"].abs(), np.abs(expected[:, :3]).max(axis=1))


def test_top_reasons_stand_side_by_side(run, loans):
    table = read_csv(run("explain model data.csv --top 9 --direction negative"), dtype=str)

    assert table.shape == (200, 10)
    values = loans.expected[:, :3]
    for rank, order in enumerate(np.argsort(values, axis=1).T, start=1):
        sizes = values[np.arange(200), order]
        assert_close(table[f"contribution_{rank}"], np.where(sizes < 0, sizes, np.nan))
        names = np.where(sizes < 0, np.array(FEATURES)[order], "")
        assert table[f"feature_{rank}"].fillna("").tolist() == names.tolist()
    by_region = table["feature_1"] == "region"
    assert table["value_1"][by_region].tolist() == loans.X["region"][by_region].tolist()


def test_kept_columns_come_through_unchanged(run, loans):
    keys = ["007", "NA", "1.10", "-3", "true", 'a"b,\nc', "2020-1-1", str(2**70)] * 25
    loans.X.assign(**{'k"; --': keys}).to_csv("data.csv", index=False)
    table = read_csv(run("""explain model data.csv --keep 'k"; --,AGE' """), dtype=str)
    assert list(table)[:3] == ['k"; --', "age_value", "age"]
    assert table.iloc[:, 0].tolist() == keys

    stamps = pa.array(range(200), pa.timestamp("ns"))
    pq.write_table(pa.table(loans.X).append_column("Age", stamps), "data.parquet")
    run("explain model data.parquet --keep Age -o out.parquet")
    assert pq.read_table("out.parquet")["Age"].combine_chunks() == stamps


def test_csv_output_holds_no_formula(run, loans):
    texts = ["=1+1", "+a", "-2+3", "@x", " =1", "\tx", "-1.5", "a=b"] * 25
    loans.X.assign(**{"=key": texts}).to_csv("data.csv", index=False)

    table = read_csv(run("explain model data.csv --keep =key"))
    run("explain model data.csv --keep =key -o out.parquet")

    assert table["'=key"][:8].tolist() == [f"'{text}" for text in texts[:6]] + texts[6:8]
    assert pd.read_parquet("out.parquet")["=key"].tolist() == texts


def test_offset_moves_the_base_value(run, loans):
    offsets = np.linspace(-1, 1, 200)
    loans.X.assign(exposure=offsets).to_csv("data.csv", index=False)
    table = read_csv(run("explain model data.csv --offset exposure"))
    assert_close(table["base_value"], loans.expected[:, -1] + offsets)


def test_background_sets_the_base_value(run, loans):
    loans.X[:100][FEATURES[::-1]].to_parquet("background.parquet")
    table = read_csv(run("explain model data.csv --background background.parquet"))
    predictions = loans.booster.predict(loans.X, num_threads=1)
    assert_close(table["base_value"], predictions[:100].mean())
    assert_close(table.sum(axis=1), predictions)


def test_missing_markers_leave_known_labels_alone(run, loans):
    X = loans.X.astype({"age": object})
    X.loc[[0, 150], "age"] = ["NA", "-999.0"]
    X.to_csv("data.csv", index=False)
    table = read_csv(run("explain model data.csv --missing NA --missing -999"))
    blanked = loans.X.assign(age=loans.X["age"].mask(X.index.isin([0, 150])))
    assert_close(table, contributions(loans.booster, blanked))


@pytest.mark.parametrize(("option", "width"), [("", 4), ("--top 2 --keep age", 8)])
def test_no_rows_give_a_header(run, loans, option, width):
    loans.X[:0].to_csv("data.csv", index=False)
    assert read_csv(run(f"explain model data.csv {option}")).shape == (0, width)


def test_unseen_label_follows_the_library(run, fail):
    X, y = make_table()
    unseen = X.assign(region=X["region"].cat.rename_categories({"north": "south"}))
    unseen.to_csv("data.csv", index=False)

    expected = contributions(train_lightgbm(X, y), unseen)
    assert_close(read_csv(run("explain model data.csv")), expected)
    xgboost_values(X, y)
    assert "Column 'region' of 'data.csv' holds 'south'" in fail("explain model data.csv")
