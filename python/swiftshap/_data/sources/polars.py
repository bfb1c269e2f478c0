"""polars data frames."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swiftshap._data.sources import objects
from swiftshap._data.table import Categories, Numbers, Objects, Part, Table, Unreadable

#: Up to this many rows, fetching Python values is quicker than one call for each column.
_FEW_ROWS = 16
#: Up to this many, fetching labels one by one is quicker than gathering them.
_FEW_LABELS = 64
_NUMPY_TYPES = frozenset(
    {"Float32", "Float64", *(f"{sign}Int{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64))}
)
_PLAIN_TYPES = _NUMPY_TYPES | {"Boolean"}
_LABEL_TYPES = frozenset({"String", "Categorical", "Enum"})
_OBJECT_TYPES = frozenset({"Decimal", "Object"})
_CAST_TYPES = frozenset({"Boolean", "Null", "Float16", "Int128", "UInt128"})


def open_frame(frame: Any) -> Table:
    names = tuple(frame.columns)
    return Table(frame.clone(), names, frame.height, len(names), _split)


def _split(frame: Any, start: int, stop: int) -> list[Part]:
    if stop - start != frame.height:
        frame = frame.slice(start, stop - start)
    dtypes = frame.dtypes
    if 0 < stop - start <= _FEW_ROWS and (parts := _split_few_rows(frame, dtypes)):
        return parts
    return list(map(read_series, range(len(dtypes)), frame.get_columns(), dtypes))


def _split_few_rows(frame: Any, dtypes: list[Any]) -> list[Part] | None:
    """Read all the columns in one call. None if any has a type that needs more care."""
    kinds = _sort_columns(tuple(map(type, dtypes)))
    if kinds is None:
        return None
    numeric, labelled = kinds
    rows = frame.rows()
    if not labelled:
        return [Numbers(slice(0, len(dtypes), 1), np.array(rows, dtype=np.float64).T)]
    parts = [_read_few_labels(c, [row[c] for row in rows], dtypes[c]) for c in labelled]
    if numeric:
        numbers = np.array([row[c] for row in rows for c in numeric], dtype=np.float64)
        parts.append(Numbers(numeric, numbers.reshape(len(rows), -1).T))
    return parts


@lru_cache(maxsize=8)
def _sort_columns(types: tuple[type, ...]) -> tuple[list[int], list[int]] | None:
    """The columns of plain numbers and those of labels. None if there is any other."""
    numeric = [c for c, kind in enumerate(types) if kind.__name__ in _PLAIN_TYPES]
    labelled = [c for c, kind in enumerate(types) if kind.__name__ in _LABEL_TYPES]
    return (numeric, labelled) if len(numeric) + len(labelled) == len(types) else None


def _read_few_labels(column: int, values: Sequence[str | None], dtype: Any) -> Part:
    kind = type(dtype).__name__
    if kind == "String":
        return objects.read_list(column, values)
    labels = dtype.categories.to_list() if kind == "Enum" else list(values)
    codes = np.array([-1 if value is None else labels.index(value) for value in values])
    return Categories(column, codes, labels, kind == "Enum")


def read_series(column: int, series: Any, dtype: Any) -> Part:
    pl = sys.modules["polars"]
    kind = type(dtype).__name__
    if kind in _NUMPY_TYPES:
        return Numbers(column, series.to_numpy())
    if kind in _CAST_TYPES:
        return Numbers(column, series.cast(pl.Float64).to_numpy())
    if kind in _OBJECT_TYPES:
        return objects.read_list(column, series.to_list())
    if kind == "Enum":
        return Categories(column, _codes(series), dtype.categories.to_list())
    if kind == "Categorical":
        return _read_categorical(column, series)
    if kind == "String":
        distinct = series.drop_nulls().unique(maintain_order=True)
        return Objects(column, _codes(series.cast(pl.Enum(distinct))), distinct.to_list())
    return Unreadable(column, dtype)


def _read_categorical(column: int, series: Any) -> Categories:
    """Number the labels in use. polars' own codes are shared by the whole process."""
    slots = _codes(series) + 1  # Missing values take slot 0.
    example_row = np.full(slots.max(initial=0) + 1, -1)
    example_row[slots] = np.arange(len(slots))
    used = np.flatnonzero(example_row[1:] >= 0) + 1
    code_of_slot = np.full(len(example_row), -1)
    code_of_slot[used] = np.arange(len(used))
    rows = example_row[used]
    labels = [*map(series.item, rows.tolist())] if len(rows) <= _FEW_LABELS else [*series[rows]]
    return Categories(column, code_of_slot.take(slots), labels, has_fixed_codes=False)


def _codes(series: Any) -> NDArray[np.intp]:
    codes: NDArray[Any] = series.to_physical().to_numpy()  # Floats, if any is null.
    if codes.dtype.kind == "f":
        codes = np.where(np.isnan(codes), -1, codes)
    return codes.astype(np.intp)
