"""The entry point: recognises an input and reads it for one model."""

from __future__ import annotations

import sys
from collections.abc import Hashable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swiftshap._data import sources
from swiftshap._data.arrays import dense_numbers, is_engine_ready, sparse_numbers
from swiftshap._data.encoding import Encoder
from swiftshap._data.matching import Match, check_width, match_columns
from swiftshap._data.rows import Chunks, Matrix, Rows, convert_in_chunks
from swiftshap._data.sources import objects
from swiftshap._data.table import Container, LazyData, Table
from swiftshap._schema import Schema

_MATCHES_KEPT = 64


class RowReader:
    """Reads arrays, frames and single rows as one model's library would. Safe across threads."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._encoder = Encoder(schema)
        self._by_position = Match(None, range(schema.n_features))
        self._matches: dict[tuple[Hashable, ...], Match] = {}

    def read(self, X: Any, name: str = "X") -> Rows:
        """Read `X`, which errors call `name`.

        Raises:
            ValueError: Its columns or values do not fit the model.
            TypeError: It is not a kind of table.
        """
        if isinstance(X, np.ndarray):
            if X.ndim == 2 and X.shape[1] == self._schema.n_features and is_engine_ready(X):
                return Rows(X, X)
            return self._read_array(X, name)
        if isinstance(X, list | tuple):
            return self._read_array(objects.to_array(X, name), name)
        # Before tables, because a DOK matrix is also a dict.
        if (sparse := sys.modules.get("scipy.sparse")) and sparse.issparse(X):
            return self._read_sparse(X, name)
        if (table := sources.open_table(X, name)) is not None:
            return self._read_table(table, name)
        if (table := sources.open_other_frame(X, name)) is not None:
            return self._read_table(table, name)
        if hasattr(X, "__array__"):
            return self._read_array(np.asarray(X), name)
        raise TypeError(
            f"{name} is a {type(X).__name__}, which is not a table. Pass an array, a data frame, "
            "a sparse matrix, or one row as a dict."
        )

    def read_background(self, data: Any) -> Rows:
        """Read a background table. Call this at most once, before any `read`.

        Where the model ties no labels to a column, later frames must have its categories.
        """
        rows = self.read(data, "data")
        rows.detach()
        if isinstance(rows.data, LazyData):
            table = rows.data.table
            self._encoder.keep_categories(table, self._match(table, "data"), "data")
        return rows

    def _read_array(self, array: NDArray[Any], name: str) -> Rows:
        if isinstance(array, np.matrix):
            array = np.asarray(array)
        single = array.ndim == 1
        matrix = array[None] if single else array
        self._check_matrix(matrix, "biufOUT", name)
        if matrix.dtype.kind in "biuf":
            return Rows(dense_numbers(matrix, self._schema), array, single)
        table = objects.open_array(matrix)
        encode = partial(self._encoder.encode, table, self._by_position, name)
        return Rows(convert_in_chunks(encode, *matrix.shape), array, single)

    def _read_sparse(self, sparse: Any, name: str) -> Rows:
        single = sparse.ndim == 1
        matrix = sparse.reshape((1, -1)) if single else sparse
        self._check_matrix(matrix, "biuf", name)
        return Rows(sparse_numbers(matrix, self._schema), sparse, single)

    def _read_table(self, table: Table, name: str) -> Rows:
        match = self._match(table, name)
        if table.container is Container.RECORD:
            row = self._encoder.encode_record(table.source, match, name)
            return Rows(row, LazyData(table, True), True, match.names, match.columns)
        numbers: Matrix | Chunks | None = self._encoder.view(table) if table.is_one_block else None
        if numbers is None:
            encode = partial(self._encoder.encode, table, match, name)
            numbers = convert_in_chunks(encode, table.n_rows, table.n_columns)
        return Rows(numbers, LazyData(table), False, match.names, match.columns)

    def _match(self, table: Table, name: str) -> Match:
        match = self._matches.get(table.names)
        if match is None:
            match = match_columns(self._schema, table.names, name)
            if len(self._matches) >= _MATCHES_KEPT:
                self._matches.clear()
            self._matches[table.names] = match
        return match

    def _check_matrix(self, matrix: Any, kinds: str, name: str) -> None:
        if matrix.dtype.kind not in kinds:
            raise ValueError(
                f"{name} has the type {matrix.dtype}, which is neither real numbers nor labels. "
                "Convert it as it was converted for training."
            )
        if matrix.ndim != 2:
            raise ValueError(
                f"{name} has the shape {matrix.shape}. Pass a table with 2 dimensions, "
                "or one row with 1."
            )
        check_width(self._schema, matrix.shape[1], name)
