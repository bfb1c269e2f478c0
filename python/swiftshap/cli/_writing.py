"""Writes tables as CSV or Parquet, and guards the output's path."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from swiftshap._files import replacing
from swiftshap.cli._cells import NUMBER, is_text

TABLE_SUFFIXES = (".csv", ".parquet", ".pq")
_FORMULA_START = r"^(\s*[=+\-@]|[\t\r])"


def check_destination(arguments: Namespace, suffixes: Sequence[str]) -> None:
    """Refuse, before any work, an output that would replace an input or cannot be written."""
    out: Path = arguments.out
    name = repr(str(out))
    if out.exists():
        inputs = filter(None, (arguments.model, arguments.data, arguments.background))
        if any(map(out.samefile, inputs)):
            raise ValueError(f"{name} is one of the inputs. Choose another name for the output.")
        if not out.is_file():
            raise ValueError(f"{name} is not a regular file. Give -o the name of a file.")
    if not out.parent.is_dir():
        raise ValueError(f"Cannot write {name}, because its folder does not exist.")
    if out.suffix.lower() not in suffixes:
        raise ValueError(f"The name {name} must end in {' or '.join(suffixes)}.")


def write_tables(tables: Iterator[Any], out: Path | None) -> None:
    """Write one or more tables of one schema, to a file that appears only when complete."""
    if out is None:
        _write(map(_for_spreadsheets, tables), pyarrow.csv.CSVWriter, sys.stdout.buffer)
        return
    with replacing(out) as temporary, temporary.open("wb") as file:
        if out.suffix.lower() == ".csv":
            _write(map(_for_spreadsheets, tables), pyarrow.csv.CSVWriter, file)
        else:
            _write(tables, _open_parquet, file)


def _write(tables: Iterator[Any], open_writer: Any, file: Any) -> None:
    first = next(tables)
    with open_writer(file, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def _open_parquet(file: Any, schema: Any) -> Any:
    # Shapley values seldom repeat, so a dictionary of them only costs time.
    texts = [field.name for field in schema if is_text(field.type)]
    return pq.ParquetWriter(file, schema, use_dictionary=texts)


def _for_spreadsheets(table: Any) -> Any:
    plain = (
        each.value_type if pa.types.is_dictionary(each) else each for each in table.schema.types
    )
    table = table.cast(pa.schema(zip(table.column_names, plain, strict=True)))
    for field in table.schema:
        if pa.types.is_nested(field.type) or pa.types.is_binary(field.type):
            raise ValueError(
                f"Column {field.name!r} has the type {field.type}, which CSV cannot hold. "
                "Write a .parquet file."
            )
    columns = [_defuse(column) if is_text(column.type) else column for column in table.columns]
    return pa.table(columns, _defuse(pa.array(table.column_names)).to_pylist())


def _defuse(texts: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    is_risky = pc.match_substring_regex(texts, _FORMULA_START)
    if not pc.any(is_risky).as_py():
        return texts
    is_number = pc.match_substring_regex(pc.replace_substring(texts, ",", "."), f"^{NUMBER}$")
    return pc.if_else(
        pc.and_not(is_risky, is_number), pc.utf8_replace_slice(texts, 0, 0, "'"), texts
    )
