"""Turns a file's cells into the numbers and labels that a model takes."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import filterfalse
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from swiftshap._data.matching import list_some
from swiftshap._schema import Schema
from swiftshap.cli._messages import tell

#: A plain decimal number, in the syntax that Python's and Arrow's expressions share.
NUMBER = r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"
_NUMERIC_TEXT = rf"(?i)^({NUMBER}|[+-]?(nan|inf|infinity))$"
_THOUSANDS = r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"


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
        numbers = (text.replace(",", ".") if decimal_comma else text for text in missing)
        self._missing_numbers = [float(text) for text in numbers if is_number(text)]
        self._decimal_comma = decimal_comma
        self._empty_is_missing = "" in missing
        self._noted: set[str] = set()

    def read_feature(
        self, cells: Any, schema: Schema, feature: int, name: str, is_csv: bool
    ) -> Any:
        """Floats, or a dictionary array for a feature that is matched by label."""
        if pa.types.is_dictionary(cells.type):
            cells = cells.dictionary_decode()
        if (labels := schema.labels.get(feature)) is not None:
            if is_csv and "" in labels and cells.null_count and not self._empty_is_missing:
                raise CellError(
                    "has empty cells, and the model knows an empty label as well as missing "
                    "values. Use Parquet, or pass --missing '' if they are missing."
                )
            cells = self._read_labels(cells, labels)
            return self._respell(
                cells, set(labels).__contains__, name, schema.unseen_label_is_missing
            )
        if feature in schema.categorical and schema.knows_label is not None:
            if not is_csv:
                return cells.dictionary_encode()
            # CatBoost has no missing labels, so an empty cell can only be the empty one.
            return self._respell(
                cells.fill_null(""), partial(schema.knows_label, feature), name, False
            )
        if feature not in schema.categorical:
            return self.read_numbers(cells)
        try:
            return self.read_numbers(cells)
        except CellError as error:
            reason = schema.damaged_labels or "The model stores no labels for it"
            raise CellError(f"{error} {reason}, so give its category codes.", error.row) from None

    def read_numbers(self, cells: Any, labels: Sequence[Any] = ()) -> Any:
        """Floats, with nulls for missing values. None of `labels` counts as missing."""
        if pa.types.is_dictionary(cells.type):
            cells = cells.dictionary_decode()
        dtype = cells.type
        if is_text(dtype):
            cells = self._parse(cells)
        elif pa.types.is_decimal(dtype):
            # Arrow's direct cast does not always give the nearest float.
            cells = cells.cast(pa.string()).cast(pa.float64())
        elif pa.types.is_integer(dtype) or pa.types.is_boolean(dtype) or pa.types.is_null(dtype):
            cells = cells.cast(pa.float64(), safe=False)
        elif not pa.types.is_floating(dtype):
            raise CellError(f"has the type {dtype}. Convert it as it was converted for training.")
        return _blank_out(cells, [n for n in self._missing_numbers if n not in labels])

    def _respell(self, cells: Any, knows: Callable[[str], bool], name: str, notes: bool) -> Any:
        """A dictionary array, whose labels are spelt as the model knows them where they can be."""
        encoded = cells.dictionary_encode()
        labels = encoded.dictionary.to_pylist()
        if is_text(cells.type):
            labels = [_known_spelling(label, knows) for label in labels]
            encoded = pa.array(labels, pa.string()).take(encoded.indices).dictionary_encode()
        if notes and name not in self._noted and (unseen := list(filterfalse(knows, labels))):
            self._noted.add(name)
            tell(f"note: {name!r} has labels that the model treats as missing: {list_some(unseen)}")
        return encoded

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
        if re.fullmatch(_THOUSANDS, cell.strip()):
            return (
                "Remove commas that separate thousands; for decimal commas, pass --decimal-comma."
            )
        if is_number(cell.replace(",", ".")):
            return "If the file has decimal commas, pass --decimal-comma."
        return "If it means a missing value, name it with --missing."


def _known_spelling(label: str, knows: Callable[[str], bool]) -> str:
    """A file may pad a label, and pandas writes the labels 1 and 3 as True and 3.0."""
    bare = label.strip()
    as_whole = {"true": "1", "false": "0"}.get(bare.lower(), re.sub(r"^(-?\d+)\.0+$", r"\1", bare))
    if label == as_whole:
        return label
    return next(filter(knows, (label, bare, as_whole)), label)


def _blank_out(cells: Any, markers: Sequence[object]) -> Any:
    if not markers:
        return cells
    return pc.if_else(pc.is_in(cells, pa.array(markers, cells.type)), None, cells)
