"""Turns the user's columns into the derived features that some models' trees read."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from swiftshap._data.rows import Chunks, Matrix, Rows, convert_in_chunks
from swiftshap._schema import Schema

#: Gives the input's rows from `start` up to `stop`, with the columns in the model's order.
Take = Callable[[int, int], Any]


class Reader(Protocol):
    def read(self, X: Any, name: str) -> Rows: ...
    def read_background(self, data: Any, name: str) -> Rows: ...


class Deriver:
    """Applies a schema's derivations, and reads what they return as any other table."""

    def __init__(self, schema: Schema, make_reader: Callable[[Schema], Reader]) -> None:
        self._blocks = [(each.transform, make_reader(each.schema)) for each in schema.derivations]
        self._n_derived = len(schema.sources)
        self._widest = max(self._n_derived, schema.n_features)

    def numbers(self, take: Take, n_rows: int, name: str) -> Matrix | Chunks:
        """The derived features of the rows, in the order in which the trees number them."""
        if n_rows == 0:  # Transformers refuse an empty table.
            return np.empty((0, self._n_derived))

        def convert(start: int, stop: int) -> Matrix:
            # Each block takes its own rows, since a transformer may write to them.
            blocks = [
                _whole(reader.read(transform(take(start, stop)), _derived(name)))
                for transform, reader in self._blocks
            ]
            return blocks[0] if len(blocks) == 1 else np.hstack(blocks)

        return convert_in_chunks(convert, n_rows, self._widest)

    def keep_categories(self, take: Take, name: str) -> None:
        """Hold later tables to the categories of a background, as `RowReader` does."""
        for transform, reader in self._blocks:
            reader.read_background(transform(take(0, 1)), _derived(name))


def _derived(name: str) -> str:
    return f"{name} as the model transforms it"


def _whole(rows: Rows) -> Matrix:
    return rows.take(0, rows.n_rows)
