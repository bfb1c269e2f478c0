"""A reader for Universal Binary JSON as XGBoost writes it: every length is a 64-bit integer."""

from __future__ import annotations

import struct
from typing import Any

import numpy as np

from swiftshap.loaders._errors import damaged

_MAX_DEPTH = 32  # A model has 8 levels.
_NUMBER_FORMATS = dict(zip(b"iUIlLdD", (">b", ">B", ">h", ">i", ">q", ">f", ">d"), strict=True))
_NUMBERS = {marker: struct.Struct(code) for marker, code in _NUMBER_FORMATS.items()}
#: By the bytes between a typed array's start and its length.
_ARRAY_DTYPES = {b"[$%c#L" % marker: np.dtype(code) for marker, code in _NUMBER_FORMATS.items()}
#: Its type widens no other when arrays are joined.
_EMPTY = np.empty(0, np.int8)
_CONSTANTS = {ord("T"): True, ord("F"): False, ord("Z"): None}
_OBJECT, _OBJECT_END, _ARRAY, _STRING, _LENGTH = b"{}[SL"

_unpack_length = struct.Struct(">BQ").unpack_from


def parse_ubjson(data: bytes) -> Any:
    """Like `json.loads`, except that typed arrays become big-endian NumPy views of `data`."""
    try:
        document, end = _read_value(data, 0, 0)
    except (IndexError, OverflowError, ValueError, struct.error) as error:
        raise damaged(f"invalid UBJSON: {error}") from error
    if data[end:].strip():
        raise damaged(f"invalid UBJSON: more data follows the model at byte {end}")
    return document


def _read_value(data: bytes, at: int, depth: int) -> tuple[Any, int]:
    """The value that starts at `at`, and where it ends; the readers below do likewise."""
    marker = data[at]
    if marker == _STRING:
        return _read_string(data, at + 1)
    if number := _NUMBERS.get(marker):
        return number.unpack_from(data, at + 1)[0], at + 1 + number.size
    if depth > _MAX_DEPTH:
        raise ValueError("it is nested too deeply")
    if marker == _OBJECT:
        return _read_object(data, at + 1, depth + 1)
    if marker == _ARRAY:
        return _read_list(data, at + 1, depth + 1)
    if marker in _CONSTANTS:
        return _CONSTANTS[marker], at + 1
    raise ValueError(f"unknown type at byte {at}")


def _read_string(data: bytes, at: int) -> tuple[str, int]:
    marker, size = _unpack_length(data, at)
    end = at + 9 + size
    if marker != _LENGTH or end > len(data):
        raise ValueError(f"no complete string at byte {at}")
    return data[at + 9 : end].decode(), end


def _read_object(data: bytes, at: int, depth: int) -> tuple[dict[str, Any], int]:
    members: dict[str, Any] = {}
    while data[at] != _OBJECT_END:
        # This loop is most of a model's loading time, so it reads keys without `_read_string`.
        # A key that runs past the end of the data fails when its value is read.
        marker, size = _unpack_length(data, at)
        if marker != _LENGTH:
            raise ValueError(f"no key at byte {at}")
        key_end = at + 9 + size
        key = data[at + 9 : key_end].decode()
        # XGBoost writes typed arrays only as members of objects.
        dtype = _ARRAY_DTYPES.get(data[key_end : key_end + 5])
        if dtype is None:
            members[key], at = _read_value(data, key_end, depth)
        else:
            size = _unpack_length(data, key_end + 4)[1]
            members[key] = np.frombuffer(data, dtype, size, key_end + 13) if size else _EMPTY
            at = key_end + 13 + size * dtype.itemsize
    return members, at + 1


def _read_list(data: bytes, at: int, depth: int) -> tuple[list[Any], int]:
    if data[at : at + 2] != b"#L":
        raise ValueError(f"no list length at byte {at}")
    size = _unpack_length(data, at + 1)[1]
    at += 10
    items = []
    for _ in range(size):  # Every item takes a byte at least, so a false size soon fails.
        item, at = _read_value(data, at, depth)
        items.append(item)
    return items, at
