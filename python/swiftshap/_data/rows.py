"""The result of reading an input: its shape, its names and its numbers."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.floating[Any]]
#: Converts the rows from `start` up to `stop`.
Convert = Callable[[int, int], Matrix]

#: Input is converted this many values at a time: 16 MB of float64.
CHUNK_VALUES = 2 * 1024 * 1024


class Rows:
    """Rows ready for the engine, in the input's own column order.

    Attributes:
        n_rows: The number of rows.
        single: The input was one row without a row axis, so results should have none.
        names: The input's column names, if it has any.
        order: For each of the model's columns, its place in the input. None if they are in order.
        columns: For each feature of the trees, its column in `chunks`. None if they are in order,
            as derived features always are.
        data: The original values, or a `LazyData` that makes them; for `Explanation`.
        offsets: Those that came inside the input, as they can in a DMatrix.
        silent: Work on these rows shows no progress bar.
    """

    __slots__ = (
        "_numbers",
        "columns",
        "data",
        "n_rows",
        "names",
        "offsets",
        "order",
        "silent",
        "single",
    )

    def __init__(
        self,
        numbers: Matrix | Chunks,
        data: Any,
        single: bool = False,
        names: tuple[str, ...] | None = None,
        columns: NDArray[np.int32] | None = None,
    ) -> None:
        self._numbers = numbers
        self.n_rows = len(numbers)
        self.data = data
        self.single = single
        self.names = names
        self.order = self.columns = columns
        self.silent = False
        self.offsets: NDArray[Any] | None = None

    def __getstate__(self) -> tuple[None, dict[str, Any]]:
        """Only the numbers travel: the input, and the functions that convert it, stay behind."""
        state = {name: getattr(self, name) for name in self.__slots__}
        return None, state | {"_numbers": self.take(0, self.n_rows), "data": None}

    def with_numbers(self, numbers: Matrix | Chunks, derived: bool = False) -> Rows:
        """These or some of these rows, as other numbers."""
        rows = Rows(numbers, self.data, self.single, self.names, self.order)
        rows.columns = None if derived else self.columns
        rows.silent = self.silent
        return rows

    def take(self, start: int, stop: int) -> Matrix:
        """Some of the rows as one matrix, of the kind that `chunks` gives."""
        numbers = self._numbers
        return numbers.take(start, stop) if isinstance(numbers, Chunks) else numbers[start:stop]

    def chunks(self) -> Iterable[Matrix]:
        """Consecutive float32 or float64 matrices: aligned, in native byte order, any strides.

        Missing values are NaN and categories are the model's codes. There is always at least
        one matrix, which may share memory with the input. A bad value deep in
        a long table raises here, not when the table is read.
        """
        numbers = self._numbers
        return numbers.convert() if isinstance(numbers, Chunks) else (numbers,)

    def detach(self) -> None:
        """Copy the numbers of a short input, so that later changes to it are not seen."""
        if isinstance(self._numbers, np.ndarray) and self._numbers.size <= CHUNK_VALUES:
            self._numbers = self._numbers.copy(order="K")


class Chunks:
    """An input that is too long to convert at once."""

    def __init__(self, convert: Convert, n_rows: int, step: int) -> None:
        self.take = convert
        self._n_rows = n_rows
        self._step = step

    def __len__(self) -> int:
        return self._n_rows

    def convert(self) -> Iterable[Matrix]:
        for start in range(0, self._n_rows, self._step):
            yield self.take(start, min(start + self._step, self._n_rows))


def convert_in_chunks(convert: Convert, n_rows: int, n_columns: int) -> Matrix | Chunks:
    """Convert a short input now, and a long one piece by piece as it is used."""
    step = CHUNK_VALUES // (n_columns or 1) or 1
    if n_rows <= step:
        return convert(0, n_rows)
    convert(0, 1)  # Reports columns of the wrong type before any work is done.
    return Chunks(convert, n_rows, step)
