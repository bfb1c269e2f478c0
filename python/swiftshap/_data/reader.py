"""The entry point: recognises an input and reads it for one model."""

from __future__ import annotations

import sys
from collections.abc import Hashable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swiftshap._data import containers, sources
from swiftshap._data.arrays import dense_numbers, is_engine_ready, sparse_numbers
from swiftshap._data.derived import Deriver, Take
from swiftshap._data.encoding import Encoder
from swiftshap._data.features import could_pass_for_codes
from swiftshap._data.matching import Match, check_width, match_columns, match_unnamed
from swiftshap._data.rows import Chunks, Matrix, Rows, convert_in_chunks
from swiftshap._data.sources import objects
from swiftshap._data.table import Container, LazyData, Table
from swiftshap._data.values import take_from_array, take_from_table
from swiftshap._refusal import NotTreeSumError
from swiftshap._schema import Schema

_MATCHES_KEPT = 64


class RowReader:
    """Reads arrays, frames and single rows as one model's library would. Safe across threads.

    Args:
        names: The user's names for the features, which stand in if the model has none.
    """

    def __init__(self, schema: Schema, names: tuple[str, ...] | None = None) -> None:
        self._schema, self._names = schema, names
        self._background_names: tuple[str, ...] | None = None
        self._encoder = Encoder(schema)
        self._by_position = Match(None, range(schema.n_features))
        self._matches: dict[tuple[Hashable, ...], Match] = {}
        self._deriver = Deriver(schema, RowReader) if schema.derivations else None
        self._takes_values = any(not each.takes_numbers for each in schema.derivations)
        self._complete = np.array(sorted(schema.complete), np.intp)
        self._has_number_labels = any(map(could_pass_for_codes, schema.labels.values()))
        self._is_plain = not (schema.derivations or schema.complete or schema.numbers_are_labels)

    def read(self, X: Any, name: str = "X") -> Rows:
        """Read `X`, which errors call `name`.

        Raises:
            ValueError: Its columns or values do not fit the model.
            TypeError: It is not a kind of table.
        """
        if isinstance(X, np.ndarray) and self._is_plain:
            if X.ndim == 2 and X.shape[1] == self._schema.n_features and is_engine_ready(X):
                return Rows(X, X)
            return self._read_array(X, name)
        if type(X).__name__ in containers.CLASS_NAMES:
            table, offsets = containers.unpack(X, self._schema, name)
            rows = self.read(table, name)
            rows.offsets = offsets
            return rows
        rows = self._read_columns(X, name)
        return rows if self._is_plain else self._derive(self._refuse_gaps(rows, name), name)

    def read_background(self, data: Any, name: str = "data") -> Rows:
        """Read a background table. Call this at most once, before any `read`.

        Where the model ties no labels to a column, later frames must have its categories.

        Raises:
            NotTreeSumError: The model has splits on several columns, which a background's rows
                would have to be mixed to evaluate.
        """
        if self._schema.mixes_columns:
            raise NotTreeSumError(
                "Against a background, this model's splits on combinations of columns (which "
                "CatBoost makes unless max_ctr_complexity=1) depend on two rows at once"
            )
        rows = self.read(data, name)
        rows.detach()
        if self._schema.names is None and rows.order is None:
            self._background_names = rows.names
        if self._deriver and self._takes_values and rows.n_rows:
            self._deriver.keep_categories(self._read_columns(data, name).take, name)
        elif isinstance(rows.data, LazyData):
            table = rows.data.table
            self._encoder.keep_categories(table, self._match(table, name), name)
        return rows

    def _read_columns(self, X: Any, name: str) -> Rows:
        """The user's columns: encoded, or for a model that takes their values, as they are."""
        if isinstance(X, np.ndarray):
            return self._read_array(X, name)
        if isinstance(X, list | tuple):
            return self._read_array(objects.to_array(X, name, self._has_number_labels), name)
        # Before tables, because a DOK matrix is also a dict.
        if (sparse := sys.modules.get("scipy.sparse")) and sparse.issparse(X):
            return self._read_sparse(X, name)
        if (table := sources.open_table(X, name)) is not None:
            return self._read_table(X, table, name)
        if (table := sources.open_other_frame(X, name)) is not None:
            return self._read_table(X, table, name)
        if hasattr(X, "__array__"):
            return self._read_array(np.asarray(X), name)
        raise TypeError(
            f"{name} is a {type(X).__name__}, which is not a table. Pass an array, a data frame, "
            "a sparse matrix, or one row as a dict."
        )

    def _read_array(self, array: NDArray[Any], name: str) -> Rows:
        if isinstance(array, np.matrix):
            array = np.asarray(array)
        single = array.ndim == 1
        matrix = array[None] if single else array
        self._check_matrix(matrix, "biufOUT", name)
        if self._takes_values:
            return Rows(
                _deferred(take_from_array(matrix, self._schema), len(matrix)), array, single
            )
        if matrix.dtype.kind in "biuf" and not self._schema.numbers_are_labels:
            return Rows(dense_numbers(matrix, self._schema), array, single)
        table = objects.open_array(matrix)
        encode = partial(self._encoder.encode, table, self._by_position, name)
        return Rows(convert_in_chunks(encode, *matrix.shape), array, single)

    def _read_sparse(self, sparse: Any, name: str) -> Rows:
        single = sparse.ndim == 1
        matrix = sparse.reshape((1, -1)) if single else sparse
        self._check_matrix(matrix, "biuf", name)
        if self._takes_values:
            take = take_from_array(matrix.tocsr(), self._schema)
            return Rows(_deferred(take, matrix.shape[0]), sparse, single)
        rows = Rows(sparse_numbers(matrix, self._schema), sparse, single)
        if not self._schema.numbers_are_labels:
            return rows

        def encode(start: int, stop: int) -> Matrix:
            return self._read_array(rows.take(start, stop), name).take(0, stop - start)

        return rows.with_numbers(convert_in_chunks(encode, *matrix.shape))

    def _read_table(self, X: Any, table: Table, name: str) -> Rows:
        match = self._match(table, name)
        single = table.container is Container.RECORD
        numbers: Matrix | Chunks | None
        if self._takes_values:
            numbers = _deferred(take_from_table(X, table, match, self._schema, name), table.n_rows)
        elif single:
            numbers = self._encoder.encode_record(table.source, match, name)
        elif not table.is_one_block or (numbers := self._encoder.view(table)) is None:
            encode = partial(self._encoder.encode, table, match, name)
            numbers = convert_in_chunks(encode, table.n_rows, table.n_columns)
        return Rows(numbers, LazyData(table, single), single, match.names, match.columns)

    def _refuse_gaps(self, rows: Rows, name: str) -> Rows:
        """The same rows, which raise an error at a missing value that the library would refuse."""
        if not self._schema.complete:
            return rows
        columns = self._complete if rows.order is None else rows.order[self._complete]

        def check(start: int, stop: int) -> Matrix:
            matrix = rows.take(start, stop)
            if (gappy := columns[np.isnan(matrix[:, columns]).any(axis=0)]).size:
                raise ValueError(
                    f"{Match(rows.names, ()).describe(int(gappy[0]))} of {name} has missing "
                    "values, which this model does not accept there. Fill them as for training."
                )
            return matrix

        return rows.with_numbers(convert_in_chunks(check, rows.n_rows, self._schema.n_features))

    def _derive(self, rows: Rows, name: str) -> Rows:
        if self._deriver is None:
            return rows

        def take(start: int, stop: int) -> Any:
            piece = rows.take(start, stop)
            return piece if rows.order is None or self._takes_values else piece[:, rows.order]

        return rows.with_numbers(self._deriver.numbers(take, rows.n_rows, name), derived=True)

    def _match(self, table: Table, name: str) -> Match:
        match = self._matches.get(table.names)
        if match is None:
            match = match_columns(self._schema, table.names, name)
            if self._schema.names is None and match.names is not None:
                match = match_unnamed(
                    self._schema, match, self._names, self._background_names, name
                )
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


def _deferred(take: Take, n_rows: int) -> Chunks:
    """Rows that are only ever taken, by a `Deriver`, and so need not be numbers."""
    return Chunks(take, n_rows, step=1)
