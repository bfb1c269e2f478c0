"""The command's options and help."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import NoReturn

from swiftshap import __version__
from swiftshap.cli._messages import tell

_BAD_USAGE = 2


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        tell(f"error: {message}. See `{self.prog} --help`.")
        raise SystemExit(_BAD_USAGE)


def make_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="swiftshap",
        description="Explain a saved XGBoost, LightGBM or CatBoost model with Shapley values.",
    )
    parser.add_argument("--version", action="version", version=f"swiftshap {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    def add_command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary)

    _add_explain_options(add_command("explain", "Write each row's values to CSV or Parquet."))
    _add_report_options(add_command("report", "Write a self-contained HTML report."))
    add_command("demo", "Explain a bundled model on real data.").add_argument(
        "--save", type=Path, metavar="FOLDER", help="also copy the model and data to this folder"
    )
    return parser


def _add_explain_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--out", type=Path, help="a .csv or .parquet file (default: print CSV)")
    add("--top", type=_positive, metavar="K", help="write only each row's K strongest reasons")
    add(
        "--direction",
        choices=("positive", "negative"),
        help="with --top, only reasons that raise or only those that lower the output",
    )
    _add_input_options(parser, keep_help="columns to copy to the output, such as a key")


def _add_report_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--out", type=Path, required=True, help="the HTML file to write")
    add(
        "--class",
        dest="output_name",
        metavar="NAME",
        help="which of several outputs to report on (default: the first)",
    )
    add(
        "--rows",
        type=_count,
        default=500,
        metavar="N",
        help="data rows to embed for the row picker (default: %(default)s)",
    )
    _add_input_options(parser, keep_help="columns that identify a row in the row picker")


def _add_input_options(parser: argparse.ArgumentParser, keep_help: str) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="a file from the library's save_model")
    add("data", type=Path, metavar="DATA", help="a CSV or Parquet file")
    add(
        "--keep",
        action="append",
        default=[],
        metavar="COLUMNS",
        help=f"{keep_help}; separate them with commas",
    )
    add("--background", type=Path, metavar="FILE", help="rows that stand in for absent features")
    add("--offset", metavar="COLUMN", help="the column with each row's offset (base margin)")
    add(
        "--missing",
        action="append",
        default=[],
        metavar="VALUE",
        help="a number or text that means missing, such as -999 or NA; may be repeated",
    )
    add(
        "--categories",
        action="append",
        default=[],
        metavar="COLUMNS",
        help="the category-typed training columns, for a LightGBM model that does not say",
    )
    add("--threads", type=_positive, metavar="N", help="most threads to use (default: all CPUs)")

    add = parser.add_argument_group("CSV files").add_argument
    add("--decimal-comma", action="store_true", help="read 1,5 as 1.5")
    add("--delimiter", type=_delimiter, help="a character, or 'tab' (default: detected)")
    add("--encoding", choices=("utf-8", "utf-16", "latin-1"), default="utf-8")
    add("--skip-lines", type=_count, metavar="N", help="lines above the header (default: detected)")
    add("--no-header", action="store_true", help="the columns are the model's features, in order")


def _count(text: str, least: int = 0) -> int:
    if not text.isdecimal() or int(text) < least:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of {least} or more")
    return int(text)


def _positive(text: str) -> int:
    return _count(text, least=1)


def _delimiter(text: str) -> str:
    if len(character := "\t" if text in ("tab", r"\t") else text) != 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not one character")
    return character
