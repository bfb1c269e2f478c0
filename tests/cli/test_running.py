"""Failures, the demo, the manual's commands, and what the command does without its extras."""

import re
import subprocess
import sys
from pathlib import Path

import lightgbm
import pandas as pd
import pytest

from swiftshap.cli import _inputs, demo, main
from swiftshap.cli.report import _page
from tests.cli.support import contributions

MANUAL = Path(__file__).parents[2] / "docs" / "command.md"
BOOSTERS = ("pandas", "lightgbm", "xgboost", "catboost", "sklearn", "scipy")
WITHOUT = """
import sys
class Hide:
    def find_spec(self, name, path=None, target=None):
        if name in {0!r}:
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Hide())
from swiftshap.cli import main
sys.exit(main())
"""


def command_without(packages, line):
    return [sys.executable, "-c", WITHOUT.format(packages), *line.split()]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("explain absent data.csv", "No such file or directory: 'absent'"),
        ("explain model absent.csv", "No such file or directory: 'absent.csv'"),
        ("explain data.csv model", "'data.csv'"),
        ("explain model .", "folder"),
        ("explain model empty.csv", "empty"),
        ("explain model cut.parquet", "Cannot read 'cut.parquet'"),
        ("explain model narrow.csv", "lacks 1 of the model's 3 features ('region')"),
        ("explain model dates.parquet", "column 'age' has the type"),
        ("explain model data.csv --keep id", "no column 'id', which --keep names"),
        ("explain model data.csv --offset 'net income'", "data row 4"),
        ("explain model data.csv --direction negative", "needs --top"),
        ("explain model data.csv -o data.csv", "one of the inputs"),
        ("explain model data.csv -o link.csv", "one of the inputs"),
        ("explain model data.csv --background narrow.csv -o narrow.csv", "one of the inputs"),
        ("explain model data.csv -o absent/out.csv", "folder does not exist"),
        ("explain model data.csv -o out.xlsx", "must end in .csv"),
        ("report model data.csv -o out.html --class 1", "one output"),
        ("report model data.csv -o out.html --rows 9999", "at most"),
    ],
)
def test_bad_input_gives_one_line(fail, loans, line, cause):
    Path("empty.csv").touch()
    Path("link.csv").symlink_to("data.csv")
    Path("cut.parquet").write_bytes(loans.X.to_parquet()[:500])
    loans.X.drop(columns="region").to_csv("narrow.csv")
    loans.X.assign(age=pd.Timestamp(0)).to_parquet("dates.parquet")
    assert cause in fail(line)


@pytest.mark.parametrize("line", ["", "explain model", "explain a b --top 0", "report a b"])
def test_wrong_options_give_one_line(fail, line):
    assert "--help" in fail(line, code=2)


@pytest.mark.parametrize("command", ["", "explain", "report", "demo"])
def test_help(run, command):
    assert run(f"{command} --help").startswith("usage: swiftshap")


@pytest.mark.usefixtures("small_batches")
@pytest.mark.parametrize("out", ["out.csv", "out.parquet"])
def test_interrupt_leaves_the_earlier_output(fail, loans, monkeypatch, out):
    explain = _inputs.Inputs.explain

    def interrupt_later(self, batch):
        if batch.numbers[0] > 1:
            raise KeyboardInterrupt
        return explain(self, batch)

    monkeypatch.setattr(_inputs.Inputs, "explain", interrupt_later)
    Path(out).write_text("earlier")
    assert "interrupted" in fail(f"explain model data.csv -o {out}", code=130)


def test_runs_without_boosters_or_pandas_and_ends_quietly_on_a_closed_pipe(loans):
    pd.concat([loans.X] * 50).to_csv("data.csv", index=False)
    command = command_without(BOOSTERS, "explain model data.csv")
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert b"base_value" in process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


def test_progress_shows_only_on_a_terminal(loans, monkeypatch, capsys):
    monkeypatch.setattr(_inputs, "_QUIET_SECONDS", 0)
    for is_terminal in (False, True):
        monkeypatch.setattr(sys.stderr, "isatty", lambda answer=is_terminal: answer)
        assert main(["explain", "model", "data.csv"]) == 0
        assert ("Explaining" in capsys.readouterr().err) == is_terminal


def test_missing_extra_is_named(fail, monkeypatch):
    monkeypatch.setitem(sys.modules, "duckdb", None)
    assert "swiftshap[cli]" in fail("explain model data.csv")


def test_demo_needs_no_extra_and_agrees_with_lightgbm():
    command = command_without((*BOOSTERS, "duckdb", "pyarrow", "matplotlib", "tqdm"), "demo")
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout

    X = pd.read_csv(demo.DATA).drop(columns=[demo.KEY, demo.TARGET])
    first = contributions(lightgbm.Booster(model_file=demo.MODEL), X)[0]
    assert re.search(rf"texture = 10.38 +{re.escape(f'{first[1]:+.2f}')}", printed)
    assert f"{first.sum():+.2f}  (a probability" in printed
    assert "CC BY 4.0" in printed


def test_demo_replaces_no_file_of_the_users(fail):
    Path("model.txt").write_text("mine")
    assert "already exists" in fail("demo --save .")


def test_commands_of_the_manual_run(run, monkeypatch):
    monkeypatch.setattr(_page, "_DEPENDENCE_PLOTS", 1)  # Each takes a third of a second.
    lines = re.findall(r"^swiftshap (.*)$", MANUAL.read_text(encoding="utf-8"), re.MULTILINE)
    for line in lines:
        run(line)
    assert {"values.parquet", "report.html"} <= {path.name for path in Path().iterdir()}
