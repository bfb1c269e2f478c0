"""Untidy files give the clean file's result, or an error that names the cause."""

import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from catboost import CatBoostRegressor

from tests.cli.support import (
    FEATURES,
    assert_close,
    contributions,
    make_table,
    read_csv,
    train_lightgbm,
)

VARIANTS = {
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "blank rows": lambda text: text.replace("\n", "\n,,\n"),
    "title": lambda text: "Loans, by region\n" + text,
    "padded title": lambda text: "Loans,,\n,,\n" + text,
    "wide title": lambda text: "Loans, March 3, 2024\nExported:,2024,\n" + text,
    "lines of spaces": lambda text: text.replace("\n", "\n \n , , \n"),
    "spaces after commas": lambda text: text.replace(",", ", "),
    "case and spaces": lambda text: text.replace("age,net income", " AGE ,Net Income "),
    "spaces around numbers": lambda text: text.replace("\n", "\n ").strip(),
    "several": lambda text: ("\ufeffLoans\n\n" + text.replace(",", ";")).replace("\n", "\r\n"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_variant_gives_the_clean_result(run, loans, variant):
    Path("data.csv").write_bytes(VARIANTS[variant](Path("data.csv").read_text()).encode())
    assert_close(read_csv(run("explain model data.csv")), loans.expected)


@pytest.mark.parametrize("separator", [";", "\t", ","])
def test_decimal_commas_are_named_and_then_read(run, fail, loans, separator):
    loans.X.astype({"age": float}).to_csv("data.csv", index=False, sep=separator, decimal=",")
    assert "decimal commas, pass --decimal-comma" in fail("explain model data.csv")
    assert_close(read_csv(run("explain model data.csv --decimal-comma")), loans.expected)


def test_point_beside_decimal_commas_is_refused(fail, loans):
    Path("data.csv").write_text("age;net income;region\n30;1.500;north\n")
    assert "'1.500'" in fail("explain model data.csv --decimal-comma")


def test_other_encoding_is_named_and_then_read(run, fail, loans):
    loans.X.assign(name="Zoë").to_csv("data.csv", index=False, encoding="latin-1")
    assert "--encoding" in fail("explain model data.csv")
    assert "Zoë" in run("explain model data.csv --encoding latin-1 --keep name")


def test_lines_that_look_like_a_header_can_be_skipped(run, loans):
    Path("data.csv").write_text("Loans,2020,draft\n" + Path("data.csv").read_text())
    assert_close(read_csv(run("explain model data.csv --skip-lines 1")), loans.expected)


def test_late_cells_are_read_like_early_ones(run, fail, loans):
    text = "id,age,net income,region\n" + "a,30,40,7\n" * 25_000  # Longer than DuckDB's sample.
    Path("data.csv").write_text(text + '#b,30,40,7\n"c,d",77.5,40.5,007\n')
    run("explain model data.csv --keep id -o out.parquet")
    table = pd.read_parquet("out.parquet")
    last = pd.DataFrame([[77.5, 40.5, "007"]], columns=FEATURES).astype({"region": "category"})
    assert table["id"][25_000:].tolist() == ["#b", "c,d"]
    assert_close(table.iloc[-1:, 1:], contributions(loans.booster, last))

    Path("data.csv").write_text(text + "b,NA,40,7\n")
    assert "data row 25,001, column 'age' holds 'NA'" in fail("explain model data.csv -o out.csv")
    Path("data.csv").write_text(text + "b,30\n")
    assert "data row 25,001 has fewer cells" in fail("explain model data.csv -o out.csv")


@pytest.mark.parametrize(
    "row", ["30,40", "30,40,7,8", "Total", "age,net income,region,new\n1,2,7,3\n1,2,7,3"]
)
def test_uneven_row_is_never_skipped(fail, loans, row):
    Path("data.csv").write_text(Path("data.csv").read_text() + row + "\n")
    assert "cells" in fail("explain model data.csv")


@pytest.mark.parametrize("name", ['it\'s "a" [1].csv', "d*.csv", "d?ta.csv", "age=1/x.csv", "~"])
def test_path_means_just_that_file(run, loans, name):
    Path(name).parent.mkdir(exist_ok=True)
    loans.X[:7].to_csv(Path(name).absolute(), index=False)
    assert_close(read_csv(run(f"explain model {shlex.quote(name)}")), loans.expected[:7])


@pytest.mark.parametrize("names", [["AGE", "Age"], ["age", "age"]])
def test_ambiguous_header_is_refused(fail, loans, names):
    table = loans.X[["age", *FEATURES]].set_axis([*names, *FEATURES[1:]], axis=1)
    table.to_csv("data.csv", index=False)
    assert "several columns that could be 'age'" in fail("explain model data.csv")


def test_catboost_labels_as_pandas_writes_them(run):
    X = make_table()[0].assign(flag=np.arange(200) % 3 == 0, count=np.arange(200) % 4)
    X["region"] = X["region"].astype(str).replace({"north": "", "7": "2.0"})
    y = X["flag"] * 3 + X["count"] + (X["region"] == "") + 2 * (X["region"] == "2.0")
    options = {"iterations": 20, "verbose": 0, "allow_writing_files": False, "thread_count": 1}
    model = CatBoostRegressor(cat_features=["region", "flag", "count"], **options).fit(X, y)
    model.save_model("model")
    X.astype({"count": float}).to_csv("data.csv", index=False)
    assert_close(read_csv(run("explain model data.csv")).sum(axis=1), model.predict(X))


def test_an_empty_label_is_not_told_from_a_gap_by_guessing(fail):
    X, y = make_table(labels=("", "north"))
    train_lightgbm(X, y)
    X.to_csv("data.csv", index=False)
    assert "empty label" in fail("explain model data.csv")


def test_a_missing_marker_may_have_a_decimal_comma(run, loans):
    Path("data.csv").write_text("age;net income;region\n30;-9,50;north\n30;;north\n")
    marked, empty = run("explain model data.csv --decimal-comma --missing=-9,5").splitlines()[1:]
    assert marked == empty


def test_kept_parquet_columns_keep_their_types(run, loans):
    when = pd.date_range("2026-01-01", periods=200, tz="Asia/Tokyo")
    kept = {"when": when, "wait": when - when[0], "note": pd.Categorical(["=1"] * 200)}
    loans.X.assign(**kept, age=None).to_parquet("data.parquet")
    run("explain model data.parquet --keep when,wait,note -o out.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet("out.parquet")[list(kept)], pd.DataFrame(kept))
    assert set(read_csv(run("explain model data.parquet --keep note"))["note"]) == {"'=1"}
