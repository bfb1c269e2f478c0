"""Reads tables in the FlatBuffers format, whose fields are known by their position in a schema."""

from __future__ import annotations

import struct
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from swiftshap.loaders._errors import damaged


def read_number(buffer: memoryview, position: int, code: str) -> Any:
    """One little-endian number, of the type that `code` stands for in the `struct` module."""
    try:
        if position >= 0:
            return struct.unpack_from("<" + code, buffer, position)[0]
    except struct.error:
        pass
    raise damaged(f"it refers to byte {position} of {len(buffer)}")


class Table:
    """An absent field reads as its default, or as empty."""

    def __init__(self, buffer: memoryview, pointer: int = 0) -> None:
        """The table to which the offset at `pointer` leads; by default the buffer's root."""
        self._buffer = buffer
        self._start = self._follow(pointer)
        self._layout = self._start - read_number(buffer, self._start, "i")
        self._n_fields = read_number(buffer, self._layout, "H") // 2 - 2

    def number(self, field: int, code: str, default: Any = 0) -> Any:
        position = self._find(field)
        return default if position is None else read_number(self._buffer, position, code)

    def array(self, field: int, dtype: DTypeLike) -> NDArray[Any]:
        """A read-only view of a vector of numbers or structs."""
        dtype = np.dtype(dtype)
        start, length = self._vector(field, dtype.itemsize)
        return np.frombuffer(self._buffer, dtype, length, start)

    def text(self, field: int) -> str:
        start, length = self._vector(field, 1)
        return str(self._buffer[start : start + length], "utf-8")

    def table(self, field: int) -> Table:
        if (position := self._find(field)) is None:
            raise damaged("one of its tables is absent")
        return Table(self._buffer, position)

    def tables(self, field: int) -> list[Table]:
        start, length = self._vector(field, 4)
        return [Table(self._buffer, start + 4 * index) for index in range(length)]

    def _find(self, field: int) -> int | None:
        if field >= self._n_fields:
            return None
        offset: int = read_number(self._buffer, self._layout + 4 + 2 * field, "H")
        return self._start + offset if offset else None

    def _follow(self, pointer: int) -> int:
        offset: int = read_number(self._buffer, pointer, "I")
        return pointer + offset

    def _vector(self, field: int, item_size: int) -> tuple[int, int]:
        """Where a vector's items start, and their number."""
        if (position := self._find(field)) is None:
            return 0, 0
        start = self._follow(position) + 4
        length = read_number(self._buffer, start - 4, "I")
        if start + length * item_size > len(self._buffer):
            raise damaged(f"a list of {length} items runs past its end")
        return start, length
