"""Untidy files give the clean file's result, or an error that names the cause."""

import shlex
from pathlib import Path

import pandas as pd
import pytest

from tests.cli.support import FEATURES, assert_close, contributions, read_csv

VARIANTS = {
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "blank rows": lambda text: text.replace("\n", "\n,,\n"),
    "title": lambda text: "Loans, by region\n" + text,
    "padded title": lambda text: "Loans,,\n,,\n" + text,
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
    assert "25002" in fail("explain model data.csv -o out.csv")


@pytest.mark.parametrize("row", ["30,40", "30,40,7,8"])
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
