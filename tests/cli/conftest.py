import shlex
from types import SimpleNamespace

import pytest

from swiftshap.cli import _inputs, main
from tests.cli.support import contributions, make_table, train_lightgbm


@pytest.fixture(autouse=True)
def empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(_inputs, "_MOST_BATCH_ROWS", 64)


@pytest.fixture
def loans():
    """Writes `model` and `data.csv`."""
    X, y = make_table()
    booster = train_lightgbm(X, y)
    X.to_csv("data.csv", index=False)
    return SimpleNamespace(X=X, y=y, booster=booster, expected=contributions(booster, X))


@pytest.fixture
def run(capsys):
    """Runs a command line that must succeed, and returns what it printed."""

    def run(line):
        capsys.readouterr()
        code = main(shlex.split(line))
        out, err = capsys.readouterr()
        assert code == 0, err
        return out

    return run


@pytest.fixture
def fail(capsys, tmp_path):
    """Runs a command line that must fail in one line and change no file, and returns that line."""

    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    def fail(line, code=1):
        before = files()
        capsys.readouterr()
        assert main(shlex.split(line)) == code
        (message,) = capsys.readouterr().err.splitlines()
        assert files() == before
        return message

    return fail
