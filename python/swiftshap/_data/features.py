"""What a value means for each kind of feature: a number, a category's code, or an error."""

from __future__ import annotations

import math
import reprlib
from collections.abc import Callable, Sequence
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from swiftshap._data.matching import list_some
from swiftshap._data.table import Categories, Container
from swiftshap._schema import Schema

Column = NDArray[np.float64]

#: Recognised by name, so that pandas need not be imported.
_MISSING_TYPES = frozenset({"NoneType", "NAType", "NaTType", "MaskedConstant"})
#: Stands in a lookup table for a label that is an error if a row uses it.
_REFUSED = -1.0
#: From here on, a float does not tell which integer it was.
_INEXACT_INTEGERS = 2.0**53
_PASS_CODES = "pass a numeric NumPy array that holds the training codes"


class ColumnError(Exception):
    """A column cannot be read. The message continues a sentence that starts with its name."""


class _Lookup(NamedTuple):
    """The model's code for each label of a category column, then NaN for a missing value."""

    #: The column's own object for its labels: meeting it again saves listing them.
    source: object
    labels: list[Any]
    codes: Column
    has_refused: bool


class NumericFeature:
    """A feature that takes numbers as they are. The other kinds refine it."""

    #: Plain numbers need no check, so whole blocks of them can be copied.
    takes_any_number = True

    def encode_value(self, value: object, container: Container) -> float:
        """Encode one value from a column that is not of a category type."""
        if isinstance(value, str):
            return self._encode_text(value)
        if type(value).__name__ in _MISSING_TYPES:
            return math.nan
        if not _is_number(value):
            raise ColumnError(
                f"holds {reprlib.repr(value)}, which is not a real number. Convert it to one."
            )
        return math.nan if value != value else self._encode_number(value, container)

    def encode_categories(self, column: Categories) -> Column:
        raise ColumnError(
            "is a category column, but the model was trained on numbers there. "
            "Convert it to the numbers used in training."
        )

    def _encode_text(self, text: str) -> float:
        raise ColumnError(
            f"holds the text {text!r}, but the model was trained on numbers there. "
            "Convert it to the numbers used in training."
        )

    def _encode_number(self, number: Any, container: Container) -> float:
        return float(number)


class UnlabelledFeature(NumericFeature):
    """A categorical feature whose labels the model did not store."""

    def __init__(self, was_trained_on_numbers: bool) -> None:
        self._was_trained_on_numbers = was_trained_on_numbers

    def encode_categories(self, column: Categories) -> Column:
        if self._was_trained_on_numbers:
            labels = column.label_list()
            if could_pass_for_codes(labels):
                raise ColumnError(
                    f"has the categories {list_some(labels)}, but the model was trained on plain "
                    "numbers there, which could be these labels or their codes. Convert it to "
                    "the numbers used in training."
                )
        if not column.has_fixed_codes:
            raise ColumnError(
                "has category codes that depend on the order in which values were loaded, and "
                "the model stores no labels to match instead. Use a polars Enum or a pandas "
                f"category with the training categories in their order, or {_PASS_CODES}."
            )
        return np.where(column.codes < 0, np.nan, column.codes)

    def _encode_text(self, text: str) -> float:
        raise ColumnError(
            f"holds the text {text!r}, but the model stores no labels for it. Use a category "
            f"column with the training categories in their order, or {_PASS_CODES}."
        )


class DamagedFeature(NumericFeature):
    """A categorical feature whose stored labels cannot be trusted, so only codes will do."""

    def __init__(self, reason: str) -> None:
        self._message = (
            f"holds labels, but the model's own cannot be trusted: {reason.rstrip('.')}. "
            f"For every categorical feature, {_PASS_CODES}."
        )

    def encode_categories(self, column: Categories) -> Column:
        raise ColumnError(self._message)

    def _encode_text(self, text: str) -> float:
        raise ColumnError(self._message)


class LabelledFeature(NumericFeature):
    """A feature whose values are matched to the model's labels."""

    takes_any_number = False

    def __init__(self, labels: Sequence[Any], unseen_is_missing: bool) -> None:
        self._labels = list(labels)
        self._codes = {label: float(code) for code, label in enumerate(labels)}
        self._unseen_is_missing = unseen_is_missing
        self._has_text = any(isinstance(label, str) for label in labels)
        self._has_numbers = any(map(_is_number, labels))
        self._labels_are_codes = _are_codes(labels)
        self._last = self._make_lookup([], [])

    def encode_categories(self, column: Categories) -> Column:
        # A lookup never changes and is replaced in one assignment, so threads need no lock.
        lookup = self._last
        if lookup.source is not column.labels:
            labels = column.label_list()
            if labels == lookup.labels:
                lookup = _Lookup(column.labels, labels, lookup.codes, lookup.has_refused)
            else:
                lookup = self._make_lookup(column.labels, labels)
            self._last = lookup
        encoded: Column = lookup.codes.take(column.codes)
        if lookup.has_refused and (refused := column.codes[encoded == _REFUSED]).size:
            raise self._unseen(lookup.labels[refused[0]])
        return encoded

    def _make_lookup(self, source: object, labels: list[Any]) -> _Lookup:
        codes = [*map(self._look_up, labels), math.nan]
        return _Lookup(source, labels, np.array(codes), _REFUSED in codes)

    def _encode_text(self, text: str) -> float:
        return self._encode_label(text)

    def _encode_number(self, number: Any, container: Container) -> float:
        if container is Container.RECORD or self._labels_are_codes:
            return self._encode_label(number)
        if container is Container.ARRAY and not self._has_numbers:
            return float(number)
        # XGBoost and LightGBM refuse such a frame too.
        raise ColumnError(
            f"holds plain numbers such as {number}, which could be labels or codes: the model "
            f"was trained on the categories {list_some(self._labels)}. For labels, use a "
            f"category column of a data frame; for codes, {_PASS_CODES}."
        )

    def _encode_label(self, label: object) -> float:
        code = self._look_up(label)
        if code == _REFUSED:
            raise self._unseen(label)
        return code

    def _look_up(self, label: object) -> float:
        code = self._codes.get(label)
        if code is not None:
            return code
        if label is None or (self._unseen_is_missing and self._could_be_label(label)):
            return math.nan
        return _REFUSED

    def _could_be_label(self, value: object) -> bool:
        """False for 7 among "7" and "8": a column of the wrong type must not pass as missing."""
        if not self._labels:
            return True
        return self._has_text if isinstance(value, str) else self._has_numbers and _is_number(value)

    def _unseen(self, label: object) -> ColumnError:
        advice = (
            "Replace it with one of them or with a missing value."
            if self._could_be_label(label)
            else "Convert the column to labels of that type."
        )
        return ColumnError(
            f"holds {label!r}, which is not among the categories the model was trained on "
            f"({list_some(self._labels)}). {advice}"
        )


class LabelsOnlyFeature(LabelledFeature):
    """A feature whose library encodes labels itself, so that a number is never a code."""

    def _encode_number(self, number: Any, container: Container) -> float:
        if isinstance(number, float) and _INEXACT_INTEGERS <= abs(number) < math.inf:
            raise ColumnError(
                f"holds numbers such as {number}, too large to be told apart as labels. "
                "Pass it as a category column."
            )
        return self._encode_label(number)


class HashedFeature(LabelsOnlyFeature):
    """A feature whose labels are text or whole numbers, known to the model only by a hash."""

    def __init__(self, hash_label: Callable[[str], int]) -> None:
        self._hash_label = hash_label
        super().__init__((), unseen_is_missing=False)

    def _look_up(self, label: Any) -> float:
        if isinstance(label, str):
            return self._hash_label(label)
        if label is None or label != label:
            return math.nan
        is_whole = _is_number(label) and abs(label) < math.inf and label == int(label)
        return self._hash_label(str(int(label))) if is_whole else _REFUSED

    def _unseen(self, label: object) -> ColumnError:
        return ColumnError(
            f"holds {label!r}, but the model takes only text and whole numbers as labels. "
            "Convert it as it was converted for training."
        )


class BackgroundFeature(NumericFeature):
    """A feature with no labels tied to it, which must keep the background's categories."""

    takes_any_number = False

    def __init__(self, feature: NumericFeature, background: Categories) -> None:
        self._feature = feature
        self._labels = background.label_list()
        self._has_fixed_codes = background.has_fixed_codes
        self._has_numbers = any(map(_is_number, self._labels))

    def encode_categories(self, column: Categories) -> Column:
        is_comparable = self._has_fixed_codes and column.has_fixed_codes
        if is_comparable and (labels := column.label_list()) != self._labels:
            raise self._differs(f"has the categories {list_some(labels)} ({len(labels)} in all)")
        return self._feature.encode_categories(column)

    def _encode_text(self, text: str) -> float:
        raise self._differs(f"holds the plain text {text!r}")

    def _encode_number(self, number: Any, container: Container) -> float:
        if container is Container.ARRAY and not self._has_numbers:
            return float(number)
        raise self._differs(f"holds plain numbers such as {number}")

    def _differs(self, fault: str) -> ColumnError:
        return ColumnError(
            f"{fault}, but in the background it has the categories {list_some(self._labels)} "
            f"({len(self._labels)} in all). The model ties no labels to this column, so give "
            "both tables the training categories, in their order."
        )


class PlainBackgroundFeature(UnlabelledFeature):
    """A feature with no stored labels, for which the background frame held plain numbers."""

    def encode_categories(self, column: Categories) -> Column:
        raise ColumnError(
            "is a category column, but in the background it holds plain numbers. The model ties "
            "no labels to this column, so give it the same type in both tables."
        )


def make_feature(schema: Schema, index: int) -> NumericFeature:
    if index not in schema.labels and index not in schema.categorical:
        return NumericFeature()
    if schema.damaged_labels is not None:
        return DamagedFeature(schema.damaged_labels)
    if schema.hash_label is not None:
        return HashedFeature(schema.hash_label)
    if schema.numbers_are_labels:
        return LabelsOnlyFeature(schema.labels[index], schema.unseen_label_is_missing)
    if index in schema.labels:
        return LabelledFeature(schema.labels[index], schema.unseen_label_is_missing)
    # A library that lets unseen labels pass does store labels, whenever training had any.
    return UnlabelledFeature(was_trained_on_numbers=schema.unseen_label_is_missing)


def could_pass_for_codes(labels: Sequence[Any]) -> bool:
    """Whether some labels are numbers, and not their own codes."""
    return any(map(_is_number, labels)) and not _are_codes(labels)


def _are_codes(labels: Sequence[Any]) -> bool:
    return all(label == code for code, label in enumerate(labels))


def _is_number(value: object) -> bool:
    if isinstance(value, str):  # The commonest label; the abstract types below are slow to test.
        return False
    # NumPy registers its durations as integers, and does not register its booleans.
    return isinstance(value, float | int | Real | Decimal | np.bool_) and not isinstance(
        value, np.timedelta64
    )
