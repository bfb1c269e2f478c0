"""Reads tables in the FlatBuffers format, whose fields are known by their position in a schema."""

from __future__ import annotations

import struct
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from swiftshap.loaders._errors import damaged

_MOST_FIELDS = 32
_ABSENT = (0,) * _MOST_FIELDS


def unpack(layout: str, buffer: memoryview, position: int) -> tuple[Any, ...]:
    """`struct.unpack_from`, which reports a position outside the buffer as damage."""
    try:
        if position >= 0:
            return struct.unpack_from(layout, buffer, position)
    except struct.error:
        pass
    raise damaged(f"it refers to byte {position} of {len(buffer)}")


class Table:
    """An absent field reads as its default, or as empty."""

    __slots__ = ("_buffer", "_offsets", "_start")

    def __init__(self, buffer: memoryview, pointer: int = 0) -> None:
        """The table to which the offset at `pointer` leads; by default the buffer's root."""
        self._buffer = buffer
        self._start: int = pointer + unpack("<I", buffer, pointer)[0]
        index = self._start - unpack("<i", buffer, self._start)[0]
        n_fields = min(max(unpack("<H", buffer, index)[0] // 2 - 2, 0), _MOST_FIELDS)
        self._offsets: tuple[int, ...] = unpack(f"<{n_fields}H", buffer, index + 4) + _ABSENT

    def number(self, field: int, code: str, default: Any = 0) -> Any:
        """A number of the type that `code` stands for in the `struct` module."""
        offset = self._offsets[field]
        return unpack("<" + code, self._buffer, self._start + offset)[0] if offset else default

    def array(self, field: int, dtype: DTypeLike) -> NDArray[Any]:
        """A read-only view of a long vector of numbers or structs."""
        dtype = np.dtype(dtype)
        return np.frombuffer(self._vector(field, dtype.itemsize), dtype)

    def records(self, field: int, codes: str) -> tuple[tuple[Any, ...], ...]:
        """A short vector of structs, whose members have the types `codes`."""
        layout = "<" + codes
        return tuple(struct.iter_unpack(layout, self._vector(field, struct.calcsize(layout))))

    def text(self, field: int) -> str:
        return str(self._vector(field, 1), "utf-8")

    def table(self, field: int) -> Table:
        if not (offset := self._offsets[field]):
            raise damaged("one of its tables is absent")
        return Table(self._buffer, self._start + offset)

    def tables(self, field: int) -> list[Table]:
        return [Table(self._buffer, pointer) for pointer in self._span(field, 4)[::4]]

    def _vector(self, field: int, item_size: int) -> memoryview:
        span = self._span(field, item_size)
        return self._buffer[span.start : span.stop]

    def _span(self, field: int, item_size: int) -> range:
        """The bytes that hold a vector's items."""
        if not (offset := self._offsets[field]):
            return range(0)
        start = self._start + offset + unpack("<I", self._buffer, self._start + offset)[0] + 4
        (length,) = unpack("<I", self._buffer, start - 4)
        if (stop := start + length * item_size) > len(self._buffer):
            raise damaged(f"a list of {length} items runs past its end")
        return range(start, stop)
