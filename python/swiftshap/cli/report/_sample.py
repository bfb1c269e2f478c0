"""A uniform sample of a stream of rows whose length is not known in advance."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyarrow as pa

from swiftshap.cli._inputs import Batch

SEED = 0


class Sample:
    """Every row draws a random key, and the rows with the smallest keys are kept.

    Attributes:
        rows: In the order of their keys, so that the first few are a uniform sample too.
    """

    def __init__(self, size: int, first: Batch) -> None:
        self._size = size
        self._random = np.random.default_rng(SEED)
        self._keys = np.empty(0)
        self.rows = take(first, np.arange(0))

    def add(self, batch: Batch) -> None:
        keys = self._random.random(len(batch.numbers))
        candidates = np.argsort(keys)[: self._size]
        keys = np.concatenate([self._keys, keys[candidates]])
        kept = np.argsort(keys)[: self._size]
        self._keys = keys[kept]
        self.rows = take(Batch(*map(_join, self.rows, take(batch, candidates))), kept)


def take(batch: Batch, rows: Any) -> Batch:
    return Batch(
        batch.numbers[rows],
        _without_unused_labels(batch.features.take(rows)),
        batch.kept.take(rows) if batch.kept.num_columns else batch.kept,
        None if batch.offsets is None else batch.offsets[rows],
    )


def _join(first: Any, second: Any) -> Any:
    if isinstance(first, pa.Table):
        return pa.concat_tables([first, second], promote_options="permissive")
    return None if first is None else np.concatenate([first, second])


def _without_unused_labels(table: Any) -> Any:
    """Otherwise the sample would gather every label in the file."""
    columns = [
        column.cast(column.type.value_type).combine_chunks().dictionary_encode()
        if pa.types.is_dictionary(column.type)
        else column
        for column in table.columns
    ]
    return pa.table(columns, table.column_names)
