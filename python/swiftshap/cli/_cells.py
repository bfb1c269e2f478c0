"""Turns a file's cells into the numbers and labels that a model takes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from swiftshap._schema import Schema

#: A plain decimal number, in the syntax that Python's and Arrow's expressions share.
NUMBER = r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"
_NUMERIC_TEXT = rf"(?i)^({NUMBER}|[+-]?(nan|inf|infinity))$"


class CellError(Exception):
    """A column cannot be read. The message continues a sentence that starts with its name."""

    def __init__(self, message: str, row: int | None = None) -> None:
        super().__init__(message)
        self.row = row


def is_number(text: str) -> bool:
    return re.fullmatch(NUMBER, text.strip()) is not None


def is_text(dtype: Any) -> bool:
    return bool(pa.types.is_string(dtype) or pa.types.is_large_string(dtype))


class CellReader:
    """Converts whole columns. The model decides what a column holds, never its content."""

    def __init__(self, missing: Sequence[str], decimal_comma: bool) -> None:
        self._missing_texts = ["", *missing]
        self._missing_numbers = [float(text) for text in missing if is_number(text)]
        self._decimal_comma = decimal_comma

    def read_feature(self, cells: Any, schema: Schema, feature: int) -> Any:
        """Floats, or a dictionary array for a feature that is matched by label."""
        if feature in schema.labels:
            return self._read_labels(cells, schema.labels[feature]).dictionary_encode()
        if feature in schema.categorical and schema.hash_label is not None:
            return cells.dictionary_encode()
        if feature not in schema.categorical:
            return self.read_numbers(cells)
        try:
            return self.read_numbers(cells)
        except CellError as error:
            reason = schema.damaged_labels or "The model stores no labels for it"
            raise CellError(f"{error} {reason}, so give its category codes.", error.row) from None

    def read_numbers(self, cells: Any, labels: Sequence[Any] = ()) -> Any:
        """Floats, with nulls for missing values. None of `labels` counts as missing."""
        dtype = cells.type
        if is_text(dtype):
            cells = self._parse(cells)
        elif pa.types.is_decimal(dtype):
            # Arrow's direct cast does not always give the nearest float.
            cells = cells.cast(pa.string()).cast(pa.float64())
        elif pa.types.is_integer(dtype) or pa.types.is_boolean(dtype):
            cells = cells.cast(pa.float64(), safe=False)
        elif not pa.types.is_floating(dtype):
            raise CellError(f"has the type {dtype}. Convert it as it was converted for training.")
        return _blank_out(cells, [n for n in self._missing_numbers if n not in labels])

    def _read_labels(self, cells: Any, labels: Sequence[Any]) -> Any:
        n_texts = sum(isinstance(label, str) for label in labels)
        if n_texts == len(labels):
            markers = [text for text in self._missing_texts if text not in labels]
            return _blank_out(cells.cast(pa.string()), markers)
        if n_texts:
            raise CellError("has both text and numbers as labels, which a file cannot tell apart.")
        # Whole numbers are kept whole if they all are, since a float would round a long one.
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            whole = [int(n) for n in self._missing_numbers if n % 1 == 0 and n not in labels]
            return _blank_out(cells.cast(pa.int64()), whole)
        numbers = self.read_numbers(cells, labels)
        return pc.if_else(pc.is_nan(numbers), None, numbers)

    def _parse(self, cells: Any) -> Any:
        if not self._decimal_comma:
            with suppress(pa.ArrowInvalid):  # Most columns need none of the work below.
                return cells.cast(pa.float64())
        text = _blank_out(pc.utf8_trim_whitespace(cells), self._missing_texts)
        if self._decimal_comma:
            # Beside decimal commas a point may separate thousands, so it must not parse.
            text = pc.replace_substring(pc.replace_substring(text, ".", "?"), ",", ".")
        for word, digit in (("true", "1"), ("false", "0")):
            text = pc.replace_substring_regex(text, f"(?i)^{word}$", digit)
        row = pc.index(pc.match_substring_regex(text, _NUMERIC_TEXT), False).as_py()
        if row >= 0:
            cell = cells[row].as_py()
            raise CellError(f"holds {cell!r:.60}, which is not a number. {self._advice(cell)}", row)
        return text.cast(pa.float64())

    def _advice(self, cell: str) -> str:
        if self._decimal_comma and "." in cell:
            return "With --decimal-comma, numbers cannot contain a point."
        if is_number(cell.replace(",", ".")):
            return "If the file has decimal commas, pass --decimal-comma."
        return "If it means a missing value, name it with --missing."


def _blank_out(cells: Any, markers: Sequence[object]) -> Any:
    if not markers:
        return cells
    return pc.if_else(pc.is_in(cells, pa.array(markers, cells.type)), None, cells)
