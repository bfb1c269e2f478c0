"""Dicts: one row of values, or a table of columns that may come from any library."""

from __future__ import annotations

import sys
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from swiftshap._data.sources import arrow, objects, pandas, polars
from swiftshap._data.table import Part, Table


def open_dict(mapping: Mapping[Hashable, Any], name: str) -> Table:
    names, values = tuple(mapping), list(mapping.values())
    if not values or not _is_column(values[0]):
        return objects.open_record(names, values)
    for key, column in mapping.items():
        if not _is_column(column) or getattr(column, "ndim", 1) != 1:
            raise ValueError(
                f"Column {key!r} of {name} is not a flat sequence. "
                "Give every key one value, or every key one column."
            )
        if len(column) != len(values[0]):
            raise ValueError(
                f"Column {key!r} of {name} has {len(column)} values, but {names[0]!r} has "
                f"{len(values[0])}. Give every column one value per row."
            )
    _check_same_index(mapping, name)
    return Table(values, names, len(values[0]), len(values), _split)


def _is_column(value: object) -> bool:
    is_sized = hasattr(value, "__len__") and not isinstance(value, str | bytes | Mapping)
    return is_sized and getattr(value, "ndim", 1) != 0


def _check_same_index(mapping: Mapping[Hashable, Any], name: str) -> None:
    """pandas would line Series up by their index, and we go by position."""
    if pd := sys.modules.get("pandas"):
        indexes = [(key, c.index) for key, c in mapping.items() if isinstance(c, pd.Series)]
        for key, index in indexes[1:]:
            if not index.equals(indexes[0][1]):
                raise ValueError(
                    f"Columns {indexes[0][0]!r} and {key!r} of {name} have different indexes. "
                    "Combine them into a data frame first."
                )


def _split(columns: list[Any], start: int, stop: int) -> list[Part]:
    return [_read(column, values, start, stop) for column, values in enumerate(columns)]


def _read(column: int, values: Any, start: int, stop: int) -> Part:
    if isinstance(values, np.ndarray):
        return objects.read_array(column, values[start:stop])
    if pd := sys.modules.get("pandas"):
        values = values.array if isinstance(values, pd.Series | pd.Index) else values
        if isinstance(values, pd.api.extensions.ExtensionArray):
            return pandas.read_extension(column, values, start, stop)
    if (pl := sys.modules.get("polars")) and isinstance(values, pl.Series):
        return polars.read_series(column, values[start:stop], values.dtype)
    if (pa := sys.modules.get("pyarrow")) and isinstance(values, pa.Array | pa.ChunkedArray):
        return arrow.read_array(column, values, start, stop)
    return objects.read_list(column, values[start:stop])
