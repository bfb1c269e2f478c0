"""Finds a CSV file's header by the model's features, which also settles its separator.

A guess from the rows' widths alone fails on one uneven row, and can take data for a title.
"""

from __future__ import annotations

import csv
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from swiftshap._data.matching import stored_spellings
from swiftshap._schema import Schema

#: A comma is the last resort, since it may also be a decimal mark.
_DELIMITERS = "\t;|,"
_MOST_TITLE_LINES = 50
_MOST_CHARACTERS = 2**22


@dataclass(frozen=True)
class CsvOptions:
    """What the user said about a CSV file. Whatever is None is found out."""

    delimiter: str | None
    encoding: str
    skip_lines: int | None
    has_header: bool


class Layout(NamedTuple):
    delimiter: str
    lines_above: list[str]
    #: The header, or else the first row.
    cells: list[str]


def loosened(schema: Schema, name: str) -> str:
    return stored_spellings(schema, (name.strip().casefold(),))[0]


def find_layout(path: Path, options: CsvOptions, schema: Schema) -> Layout:
    # Bytes that do not decode are reported when the rows are read.
    with path.open(encoding=options.encoding, errors="replace") as file:
        lines = file.read(_MOST_CHARACTERS).removeprefix("\ufeff").split("\n")
    # Without a header, nothing would show that a row was taken for a title.
    is_searched = options.has_header and options.skip_lines is None
    filled = [i for i in range(options.skip_lines or 0, len(lines)) if lines[i].strip()]
    candidates = [
        Layout(delimiter, lines[:start], _row_at(lines, start, delimiter))
        for start in filled[: _MOST_TITLE_LINES if is_searched else 1]
        for delimiter in options.delimiter or _DELIMITERS
    ]
    if not candidates:
        raise ValueError(f"{str(path)!r} is empty, or has no header.")
    names = {loosened(schema, name) for name in schema.names or ()}

    def merit(layout: Layout) -> tuple[int, ...]:
        n_named = len(names.intersection(loosened(schema, cell) for cell in layout.cells))
        n_filled = min(sum(bool(cell.strip()) for cell in layout.cells), schema.n_features)
        width = 0 if n_named else n_filled
        return n_named, width, -len(layout.lines_above), len(layout.cells) > 1

    return max(candidates, key=merit)


def _row_at(lines: list[str], start: int, delimiter: str) -> list[str]:
    try:
        return next(
            csv.reader((line + "\n" for line in islice(lines, start, None)), delimiter=delimiter)
        )
    except csv.Error:  # An unclosed quote, or the wrong separator, makes a cell too long.
        return [lines[start]]
