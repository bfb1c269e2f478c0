"""NumPy arrays and SciPy sparse matrices."""

from __future__ import annotations

import sys
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from swiftshap._data.native.base import Mask, NativeTable, Positions, same_values
from swiftshap._data.sources.objects import PLAIN_NUMBERS

#: Rows are mixed this many cells at a time, so that the temporaries stay in the cache.
_PIECE_CELLS = 2**15


class DenseTable(NativeTable):
    def column(self, position: int) -> NDArray[Any]:
        return np.asarray(self.source[:, position])

    def select(self, columns: list[int]) -> Self:
        return type(self)(self.source.take(columns, axis=1))

    def to_array(self) -> NDArray[Any]:
        return np.asarray(self.source)

    def equals_first_row(self, rows: slice, columns: Positions) -> Mask:
        return same_values(self.source[rows, columns], self.source[:1, columns])

    def followed_by(self, rows: NativeTable) -> Self:
        added = rows.to_array()
        is_numeric = self.source.dtype.kind in "biuf"
        if is_numeric and added.dtype == object and PLAIN_NUMBERS.issuperset(map(type, added.flat)):
            added = added.astype(np.float64)
        dtype = None
        if is_numeric != (added.dtype.kind in "biuf"):
            dtype = object  # NumPy would turn numbers into text.
        elif is_numeric:
            with np.errstate(all="ignore"):
                cast = added.astype(self.source.dtype, copy=False)
            added = cast if same_values(cast, added).all() else added
        return type(self)(np.concatenate([self.source, added], dtype=dtype))

    def mix(self, own: Positions, others: Positions, is_own: Mask) -> Any:
        source = self.source
        if source.dtype.kind not in "biuf" or source.itemsize > 8:
            mixed = np.where(is_own[:, None], source[own, None], source[others])
            return mixed.reshape(-1, self.n_columns)
        # Choosing by bit arithmetic avoids a branch per cell, which random masks mispredict.
        bits = source.view(f"i{source.itemsize}")
        mixed = np.empty((len(own), others.shape[1], self.n_columns), bits.dtype)
        step = max(_PIECE_CELLS // mixed[0].size, 1)
        for start in range(0, len(own), step):
            piece = slice(start, start + step)
            stand_ins = bits.take(others[piece] if len(others) > 1 else others, axis=0)
            cells = np.bitwise_xor(bits.take(own[piece], axis=0)[:, None], stand_ins, mixed[piece])
            cells *= is_own[piece, None]
            cells ^= stand_ins
        return mixed.view(source.dtype).reshape(-1, self.n_columns)


class SparseTable(NativeTable):
    """Holds CSR. An absent entry stays absent, since some models read it as missing."""

    cell_bytes = 1

    def column(self, position: int) -> NDArray[Any]:
        return np.asarray(self.source[:, [position]].toarray()[:, 0])

    def select(self, columns: list[int]) -> Self:
        return type(self)(self.source[:, columns])

    def to_array(self) -> NDArray[Any]:
        return np.asarray(self.source.toarray())

    def equals_first_row(self, rows: slice, columns: Positions) -> Mask:
        """Only absent entries count, and `columns` must be absent from the first row."""
        entries = self.source[rows][:, columns].tocoo()
        same = np.ones(entries.shape, np.bool_)
        same[entries.row, entries.col] = False
        return same

    def constant_columns(self) -> Positions:
        return np.flatnonzero(np.bincount(self.source.indices, minlength=self.n_columns) == 0)

    def followed_by(self, rows: NativeTable) -> Self:
        container = type(self.source)
        added = container(rows.source if isinstance(rows, SparseTable) else rows.to_array())
        return type(self)(container(sys.modules["scipy.sparse"].vstack([self.source, added])))

    def mix(self, own: Positions, others: Positions, is_own: Mask) -> Any:
        n, r = len(own), others.shape[1]
        wanted = np.concatenate([own.repeat(r), np.broadcast_to(others, (n, r)).ravel()])
        entries = self.source[wanted].tocoo()
        side, row = np.divmod(entries.row, n * r)
        kept = is_own[row // r, entries.col] == (side == 0)
        cells = entries.data[kept], (row[kept], entries.col[kept])
        return type(self.source)(cells, shape=(n * r, self.n_columns))
