"""Python objects: nested lists, object arrays and single rows of named values."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swiftshap._data.table import Container, Numbers, Objects, Part, Table, Unreadable

#: Types that NumPy converts to floats faithfully, None as NaN. It would also parse text and
#: count the days in a date, so other types are looked at one by one.
PLAIN_NUMBERS = frozenset(
    {float, int, bool, type(None), np.float64, np.float32, np.int64, np.int32, np.bool_}
)


def to_array(rows: Sequence[Any], name: str, may_hold_labels: bool = False) -> NDArray[Any]:
    """Stack nested lists. They stay objects if they hold text, or numbers that may be labels."""
    if rows and isinstance(rows[0], dict):
        raise TypeError(f"{name} is a list of dicts. Make a data frame of it, or pass one dict.")
    try:
        array = np.array(rows)
    except ValueError:
        raise ValueError(
            f"The rows of {name} differ in length. Give each row one value per feature."
        ) from None
    return np.array(rows, dtype=object) if may_hold_labels or array.dtype.kind in "US" else array


def open_array(array: NDArray[Any]) -> Table:
    n_rows, n_columns = array.shape
    return Table(array, (), n_rows, n_columns, _split_array, Container.ARRAY)


def open_record(names: tuple[Hashable, ...], values: list[Any]) -> Table:
    return Table(values, names, 1, len(values), _split_record, Container.RECORD)


def read_array(column: int, values: NDArray[Any]) -> Part:
    """Read a 1-D array of any type."""
    if values.dtype.kind not in "biufOUT":
        return Unreadable(column, values.dtype)
    if values.dtype.kind in "biuf" and not hasattr(values, "mask"):
        return Numbers(column, values)
    return read_list(column, values.tolist())  # Masked entries become None.


def read_list(column: int, values: Sequence[Any]) -> Part:
    if PLAIN_NUMBERS.issuperset(map(type, values)):
        return Numbers(column, np.array(values, dtype=np.float64))
    try:
        distinct = list(dict.fromkeys(values))
    except TypeError:  # Unhashable values are neither numbers nor labels, and are refused later.
        return Objects(column, np.arange(len(values)), values)
    code_of = {value: code for code, value in enumerate(distinct)}
    codes = np.fromiter(map(code_of.__getitem__, values), dtype=np.intp, count=len(values))
    return Objects(column, codes, distinct)


def _split_array(array: NDArray[Any], start: int, stop: int) -> list[Part]:
    return [read_array(column, values) for column, values in enumerate(array[start:stop].T)]


def _split_record(values: list[Any], start: int, stop: int) -> list[Part]:
    if PLAIN_NUMBERS.issuperset(map(type, values)):
        return [Numbers(slice(None), np.array(values, dtype=np.float64)[:, None])]
    return [Objects(column, np.zeros(1, np.intp), [value]) for column, value in enumerate(values)]
