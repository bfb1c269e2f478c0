"""What a container must do for its rows to be mixed."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Positions = NDArray[np.intp]
Mask = NDArray[np.bool_]


class NativeTable(ABC):
    #: About how much memory one cell of a mixed batch takes.
    cell_bytes = 8

    def __init__(self, source: Any) -> None:
        self.source = source
        self.n_rows: int = source.shape[0]
        self.n_columns: int = source.shape[1]

    @abstractmethod
    def column(self, position: int) -> NDArray[Any]:
        """One column's values. In an array of objects, a missing one is None or NaN."""

    @abstractmethod
    def select(self, columns: list[int]) -> Self:
        """These columns, unaffected by later edits to the source."""

    @abstractmethod
    def followed_by(self, rows: NativeTable) -> Self:
        """This table's rows and then those. Types are kept unless that would change a value."""

    @abstractmethod
    def mix(self, own: Positions, others: Positions, is_own: Mask) -> Any:
        """A new container of n * r rows.

        Args:
            own: (n,). Each of these rows is mixed with r others.
            others: (n, r), or (1, r) to use the same for all.
            is_own: (n, n_columns). The columns that come from the own row.
        """

    def columns(self) -> Iterator[NDArray[Any]]:
        return map(self.column, range(self.n_columns))

    def to_array(self) -> NDArray[Any]:
        columns = list(self.columns())
        is_numeric = all(column.dtype.kind in "biuf" for column in columns)
        return np.stack(columns if is_numeric else [c.astype(object) for c in columns], axis=1)

    def equals_first_row(self, rows: slice, columns: Positions) -> Mask:
        """(rows, columns): which cells are certain to be the same as in the first row."""
        same = np.empty((len(range(self.n_rows)[rows]), len(columns)), np.bool_)
        for place, values in enumerate(map(self.column, columns.tolist())):
            same[:, place] = same_values(values[rows], values[:1])
        return same

    def constant_columns(self) -> Positions:
        everything = np.arange(self.n_columns)
        return everything[self.equals_first_row(slice(None), everything).all(axis=0)]


def same_values(values: NDArray[Any], reference: NDArray[Any]) -> Mask:
    try:
        return np.asarray((values == reference) | ((values != values) & (reference != reference)))
    except (TypeError, ValueError):  # Objects such as arrays and pandas' NA have no plain answer.
        return np.zeros(values.shape, np.bool_)


def source_rows(own: Positions, others: Positions, is_own: Mask) -> Iterator[Positions]:
    """For each column of a mix, the rows that its cells come from."""
    return (np.where(flags[:, None], own[:, None], others).ravel() for flags in is_own.T)
