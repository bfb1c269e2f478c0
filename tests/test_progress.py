"""The progress bar appears on long runs, and only where someone is watching."""

import io
import sys

import pytest

from swiftshap import TreeExplainer, _progress
from tests.engine.support import busy_case

FOREST, ROWS = busy_case(300)


class Terminal(io.StringIO):
    def isatty(self):
        return True


class Notebook(io.StringIO):
    __module__ = "ipykernel.iostream"


def shown_on(stream, monkeypatch, quiet_seconds):
    monkeypatch.setattr(_progress, "_QUIET_SECONDS", quiet_seconds)
    monkeypatch.setattr(sys, "stderr", stream)
    TreeExplainer(FOREST).shap_values(ROWS)
    return stream.getvalue()


@pytest.mark.parametrize("stream", [Terminal, Notebook])
def test_long_run_shows_its_rows(stream, monkeypatch):
    assert "/300" in shown_on(stream(), monkeypatch, quiet_seconds=0)


def test_short_run_is_silent(monkeypatch):
    assert shown_on(Terminal(), monkeypatch, quiet_seconds=1000) == ""


def test_redirected_output_is_silent(monkeypatch):
    assert shown_on(io.StringIO(), monkeypatch, quiet_seconds=0) == ""


def test_without_tqdm_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "tqdm", None)
    assert "`progress` extra" in shown_on(Terminal(), monkeypatch, quiet_seconds=0)
