"""Turns what users write in brackets into positions, and applies those."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Axis = Literal["row", "feature", "output"]
#: What is kept of one axis. An integer drops the axis.
Pick = int | slice | NDArray[np.intp]

_ALL = slice(None)
_NAMES_SHOWN = 8


def abridge(names: Any) -> str:
    if isinstance(names, str) or len(names) <= _NAMES_SHOWN:
        return repr(names)
    return f"{repr(list(names[:_NAMES_SHOWN]))[:-1]}, ...]"


def is_sparse(data: Any) -> bool:
    return hasattr(data, "tocsr")


def one_key_per_axis(key: Any, n_axes: int) -> list[Any]:
    keys = list(key) if isinstance(key, tuple) else [key]
    gaps = [position for position, item in enumerate(keys) if item is Ellipsis]
    n_given = len(keys) - len(gaps)
    if len(gaps) > 1:
        raise IndexError("An index can hold only one '...'.")
    if n_given > n_axes:
        raise IndexError(f"This Explanation has {n_axes} axes, but {n_given} were indexed.")
    gap = gaps[0] if gaps else len(keys)
    return keys[:gap] + [_ALL] * (n_axes - n_given) + keys[gap + 1 :]


def resolve(key: Any, axis: Axis, size: int, names: Any) -> Pick:
    """Turn what the user wrote for one axis into positions."""
    if isinstance(key, slice):
        return key
    if isinstance(key, str):
        return _position(key, axis, names)
    if isinstance(key, list | tuple) and any(isinstance(item, str) for item in key):
        key = [_position(item, axis, names) if isinstance(item, str) else item for item in key]
    array = np.asarray(key)
    if array.ndim == 1 and (array.dtype.kind in "OUT" or not array.size):
        items = array.tolist()
        items = [_position(item, axis, names) if isinstance(item, str) else item for item in items]
        array = np.array(items, dtype=None if items else np.intp)
    if array.ndim == 1 and array.dtype == bool:
        if len(array) != size:
            raise IndexError(f"The mask has {len(array)} entries, but there are {size} {axis}s.")
        return np.flatnonzero(array)
    if array.ndim > 1 or array.dtype.kind not in "iu":
        raise IndexError(
            f"Cannot select {axis}s with {key!r}. Use a position, a name, a slice, "
            "or a flat list of positions, names or booleans."
        )
    if (outside := array[(array < -size) | (array >= size)]).size:
        raise IndexError(f"There is no {axis} {outside[0]}: there are {size} {axis}s.")
    return array.astype(np.intp) if array.ndim else int(array)


def _position(name: str, axis: Axis, names: Any) -> int:
    if names is None:
        advice = 'To select a feature, write e[:, "name"].' if axis == "row" else "Use a position."
        raise KeyError(f"Cannot find {name!r}: the {axis}s have no names. {advice}")
    if name not in names:
        raise KeyError(f"There is no {axis} named {name!r} among {abridge(names)}.")
    return list(names).index(name)


def take(array: Any, picks: list[Pick]) -> Any:
    """Apply one pick to each axis, without the pairing that NumPy gives two index arrays."""
    if array is None or not picks:
        return array
    if is_sparse(array):
        return _take_sparse(array, picks)
    # Slices and integers first: they copy nothing, and leave less for the arrays to copy.
    array = array[tuple(_ALL if isinstance(pick, np.ndarray) else pick for pick in picks)]
    for axis, pick in enumerate(pick for pick in picks if not isinstance(pick, int)):
        if isinstance(pick, np.ndarray):
            array = array[(_ALL,) * axis + (pick,)]
    return array


def _take_sparse(sparse: Any, picks: list[Pick]) -> Any:
    """A table stays sparse. One row or one column of it becomes a dense array."""
    if sparse.ndim == 1:
        return take(sparse.toarray(), picks)
    rows, columns = ([pick] if isinstance(pick, int) else pick for pick in picks)
    table = sparse.tocsr()[rows, :][:, columns]
    dropped = tuple(0 if isinstance(pick, int) else _ALL for pick in picks)
    return table.toarray()[dropped] if 0 in dropped else table


def take_names(names: Any, pick: Pick | None = None) -> Any:
    if names is None or pick is None:
        return names
    return [names[position] for position in pick] if isinstance(pick, np.ndarray) else names[pick]
