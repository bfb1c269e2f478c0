"""A library-neutral view of a table: all that the rest of the package sees of a data frame."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swiftshap._data.lazy import LazyArray


@dataclass(slots=True)
class Numbers:
    """One or more numeric columns, with NaN where a value is missing."""

    columns: int | slice | list[int] | NDArray[np.intp]
    #: (n_columns, n_rows), or (n_rows,) for one column.
    values: NDArray[Any]


@dataclass(slots=True)
class Categories:
    """A column of a category type."""

    column: int
    #: Positions in `labels`; -1 where a value is missing.
    codes: NDArray[np.integer[Any]]
    #: A list or an immutable pandas Index, which is slow to list and therefore left as it is.
    labels: Any
    #: The column's type fixes its codes; they are not an accident of what was loaded first.
    has_fixed_codes: bool = True

    def label_list(self) -> list[Any]:
        return self.labels if type(self.labels) is list else list_index(self.labels)


@dataclass(slots=True)
class Objects:
    """A column of text or other Python objects, with each distinct value listed once."""

    column: int
    #: Positions in `distinct`; -1 is a missing value.
    codes: NDArray[np.integer[Any]]
    distinct: Sequence[Any]


@dataclass(slots=True)
class Unreadable:
    """A column whose type no model accepts, such as dates."""

    column: int
    dtype: object


Part = Numbers | Categories | Objects | Unreadable


class Container(Enum):
    """Where a value came from, which decides whether a plain number is a label or a code."""

    ARRAY = auto()
    FRAME = auto()
    RECORD = auto()


@dataclass(slots=True)
class Table:
    """A source of rows, and the function that splits it into typed columns."""

    source: Any
    #: Empty for an array.
    names: tuple[Hashable, ...]
    n_rows: int
    n_columns: int
    #: Takes the source and a range of rows. The parts cover each column once, in any order.
    split: Callable[[Any, int, int], list[Part]]
    container: Container = Container.FRAME
    #: The source is a single numeric array, so fetching all its rows copies nothing.
    is_one_block: bool = False

    def parts(self, start: int, stop: int) -> list[Part]:
        return self.split(self.source, start, stop)


def table_of_parts(parts: list[Part], names: tuple[Hashable, ...], n_rows: int) -> Table:
    """A table whose columns have all been fetched already."""
    return Table((parts, n_rows), names, n_rows, len(names), _slice_parts)


def _slice_parts(source: tuple[list[Part], int], start: int, stop: int) -> list[Part]:
    parts, n_rows = source
    return parts if stop - start == n_rows else [_slice(part, start, stop) for part in parts]


def _slice(part: Part, start: int, stop: int) -> Part:
    if isinstance(part, Numbers):
        return Numbers(part.columns, part.values[..., start:stop])
    return part if isinstance(part, Unreadable) else replace(part, codes=part.codes[start:stop])


class LazyData(LazyArray):
    """A table's original values."""

    def __init__(self, table: Table, single: bool = False) -> None:
        self.table = table
        self._single = single

    def cell_reader(self) -> Callable[[int, NDArray[np.intp]], NDArray[Any]]:
        """Gives some rows of a column. `array` may make an object of every cell, which is slow."""
        columns: dict[int, Any] = {}
        for part in self.table.parts(0, self.table.n_rows):
            if isinstance(part, Numbers):
                places = np.atleast_1d(np.arange(self.table.n_columns)[part.columns]).tolist()
                columns.update(zip(places, np.atleast_2d(part.values), strict=True))
            else:
                columns[part.column] = part

        def read(column: int, rows: NDArray[np.intp]) -> NDArray[Any]:
            if isinstance(source := columns[column], np.ndarray):
                return source[rows].astype(np.float64)
            return values_of(replace(source, codes=source.codes[rows]))

        return read

    def _build(self) -> NDArray[Any]:
        """Floats if every column is numeric, otherwise objects; missing labels are NaN."""
        table = self.table
        parts = table.parts(0, table.n_rows)
        is_numeric = all(isinstance(part, Numbers) for part in parts)
        by_column = np.empty((table.n_columns, table.n_rows), np.float64 if is_numeric else object)
        for part in parts:
            if isinstance(part, Numbers):
                by_column[part.columns] = part.values
            elif not isinstance(part, Unreadable):
                by_column[part.column] = values_of(part)
        return by_column[:, 0] if self._single else by_column.T


def list_index(index: Any) -> list[Any]:
    """The values of a pandas Index. Its own `tolist` takes a slow detour for Arrow-backed text."""
    is_arrow_text = getattr(index.dtype, "storage", None) == "pyarrow" and index.dtype.type is str
    array = index.array.__arrow_array__().to_numpy() if is_arrow_text else index
    values: list[Any] = array.tolist()
    return values


def values_of(part: Categories | Objects) -> NDArray[Any]:
    """The column as Python objects, with NaN for a missing label."""
    values = part.label_list() if isinstance(part, Categories) else part.distinct
    taken: NDArray[Any] = np.fromiter([*values, np.nan], dtype=object).take(part.codes)
    return taken
