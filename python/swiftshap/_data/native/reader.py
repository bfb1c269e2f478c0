"""Recognises an input, and lines its columns up with the background's."""

from __future__ import annotations

import sys
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from swiftshap._data import sources
from swiftshap._data.matching import Match, check_width, match_columns
from swiftshap._data.native.arrays import DenseTable, SparseTable
from swiftshap._data.native.arrow import ArrowTable
from swiftshap._data.native.base import NativeTable
from swiftshap._data.native.pandas import PandasTable
from swiftshap._data.native.polars import PolarsTable
from swiftshap._data.rows import Rows
from swiftshap._data.sources import objects
from swiftshap._data.table import Container, LazyData, Table, Unreadable
from swiftshap._schema import Schema


@dataclass(frozen=True)
class _Input:
    table: NativeTable
    #: For `Explanation`.
    data: Any
    headers: tuple[Hashable, ...] | None = None
    single: bool = False


class NativeReader:
    """Holds a background, and brings other rows into its container, column order and types.

    Args:
        model_names: The columns that the model expects, if it says so.

    Attributes:
        schema: The number of columns, and their names if the model or the background has any.
    """

    def __init__(self, data: Any, model_names: tuple[str, ...] | None) -> None:
        if isinstance(data, Mapping) and not hasattr(data, "tocsr"):
            raise TypeError("data is a dict. Pass an array or a data frame, as the model takes it.")
        if (pd := sys.modules.get("pandas")) and isinstance(data, pd.Series):
            data = data.to_frame().T.infer_objects()
        opened = _open(data, "data")
        if not (opened.table.n_rows and opened.table.n_columns):
            raise ValueError(
                f"data has {opened.table.n_rows} rows and {opened.table.n_columns} columns. "
                "Pass at least one background row."
            )
        # LightGBM's estimators report their names with underscores in place of spaces.
        may_be_respelt = model_names is not None and not any(" " in name for name in model_names)
        self.schema = Schema(
            len(model_names or ()) or opened.table.n_columns,
            model_names,
            spaces_become_underscores=may_be_respelt,
        )
        match, self.background = self._line_up(opened, "data")
        self.schema = replace(self.schema, names=model_names or match.names)

    def read(self, X: Any) -> tuple[Rows, NativeTable]:
        """What a result needs to know of X, and a table of the background's rows and then X's."""
        opened = _open(X, "X")
        match, table = self._line_up(opened, "X")
        rows = Rows(
            np.empty((table.n_rows, 0)), opened.data, opened.single, match.names, match.columns
        )
        try:
            return rows, self.background.followed_by(table) if table.n_rows else self.background
        except (TypeError, ValueError, NotImplementedError) as error:
            raise ValueError(f"X does not fit the types of the background: {error}") from error

    def _line_up(self, opened: _Input, name: str) -> tuple[Match, NativeTable]:
        if opened.headers is None:
            check_width(self.schema, opened.table.n_columns, name)
            match = Match(None, range(self.schema.n_features))
        else:
            match = match_columns(self.schema, opened.headers, name)
        order = list(match.features) if match.columns is None else match.columns.tolist()
        return match, opened.table.select(order)


def _open(X: Any, name: str) -> _Input:
    if isinstance(X, list | tuple):
        X = objects.to_array(X, name)
    # Before tables, because a DOK matrix is also a dict.
    if (sparse := sys.modules.get("scipy.sparse")) and sparse.issparse(X):
        return _Input(SparseTable(_as_matrix(X, name).tocsr()), X, single=X.ndim == 1)
    if not isinstance(X, np.ndarray):
        if table := sources.open_table(X, name) or sources.open_other_frame(X, name):
            return _open_table(X, table)
        if not hasattr(X, "__array__"):
            raise TypeError(
                f"{name} is a {type(X).__name__}, which is not a table. Pass an array, a data "
                "frame or a sparse matrix."
            )
    array = np.where(X.mask, np.nan, X.data) if hasattr(X, "filled") else np.asarray(X)
    return _Input(DenseTable(_as_matrix(array, name)), array, single=array.ndim == 1)


def _as_matrix(array: Any, name: str) -> Any:
    if array.ndim not in (1, 2):
        raise ValueError(
            f"{name} has the shape {array.shape}. Pass a table with 2 dimensions, or one row with "
            "1; the model can reshape the rows that it receives."
        )
    return array.reshape((1, -1)) if array.ndim == 1 else array


def _open_table(X: Any, table: Table) -> _Input:
    single = table.container is Container.RECORD
    data = LazyData(table, single)
    native = _as_native(X, table)
    # A `Table` leaves out what no tree reads, such as dates, but these models may use it.
    for part in table.parts(0, min(table.n_rows, 1)):
        if isinstance(part, Unreadable):
            data.array[:, part.column] = native.column(part.column)
    return _Input(native, data, table.names, single)


def _as_native(X: Any, table: Table) -> NativeTable:
    if table.container is Container.RECORD:
        return _of_columns([[value] for value in table.source])
    if isinstance(X, Mapping):
        return _of_columns([c.to_pylist() if hasattr(c, "to_pylist") else c for c in X.values()])
    if (pd := sys.modules.get("pandas")) and isinstance(X, pd.DataFrame):
        return PandasTable(X)
    if (pl := sys.modules.get("polars")) and isinstance(X, pl.DataFrame):
        return PolarsTable(X)
    pa = sys.modules["pyarrow"]
    if not isinstance(X, pa.Table | pa.RecordBatch):
        X = sys.modules["narwhals"].from_native(X).to_arrow()
    return ArrowTable(pa.table(X))


def _of_columns(columns: list[Any]) -> DenseTable:
    """Numbers if all the values are, and otherwise the objects themselves."""
    cells = np.array([np.fromiter(column, object) for column in columns], ndmin=2).T
    is_numeric = (objects.PLAIN_NUMBERS - {type(None)}).issuperset(map(type, cells.flat))
    return DenseTable(np.array(cells.tolist()).reshape(cells.shape) if is_numeric else cells)
