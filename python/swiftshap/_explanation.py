"""The result of explaining rows, and how it is sliced."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swiftshap._data import LazyArray

Axis = Literal["row", "feature", "output"]
#: What is kept of one axis. An integer drops the axis.
Pick = int | slice | NDArray[np.intp]

_ALL = slice(None)
_NAMES_SHOWN = 8
#: The ways to read an array of values, likeliest first.
_LAYOUTS: tuple[tuple[Axis, ...], ...] = (
    (),
    ("feature",),
    ("row",),
    ("row", "feature"),
    ("feature", "output"),
    ("feature", "feature"),
    ("row", "output"),
    ("row", "feature", "output"),
    ("row", "feature", "feature"),
    ("feature", "feature", "output"),
    ("row", "feature", "feature", "output"),
)


class _Features(NamedTuple):
    """What belongs to one feature axis."""

    names: Any
    data: Any


class Explanation:
    """Attributions, with the rows and names that they belong to.

    With n rows, p features and k outputs, the shapes are as below. A model with one output has
    no k axis, and the explanation of a single row has no n axis.

    Attributes:
        values: (n, p, k), or (n, p, p, k) for interactions.
        base_values: (n, k). A row's values add up to its prediction minus its base value.
        data: (n, p): the explained rows, with their original labels.
        feature_names: p names, or one string once a single feature is selected.
        output_names: k names, or one string once a single output is selected.
        standard_errors: Shaped like `values`; None when they are exact.
        axes: What each axis of `values` runs over: "row", "feature" or "output". If it is not
            given, it is inferred from the shapes, and the arguments are converted and checked.
    """

    __slots__ = (
        "_data",
        "_partners",
        "axes",
        "base_values",
        "feature_names",
        "output_names",
        "standard_errors",
        "values",
    )

    def __init__(
        self,
        values: ArrayLike,
        base_values: ArrayLike | None = None,
        data: Any = None,
        feature_names: Sequence[str] | None = None,
        output_names: Sequence[str] | None = None,
        standard_errors: ArrayLike | None = None,
        *,
        axes: tuple[Axis, ...] | None = None,
    ) -> None:
        self.values: Any = values
        self.base_values: Any = base_values
        self._data = data
        self.feature_names = _as_names(feature_names)
        self.output_names = _as_names(output_names)
        self.standard_errors: Any = standard_errors
        # `feature_names` and `data` follow the first feature axis of interactions. Slicing can
        # leave other features on the second, so it then keeps its own.
        self._partners: _Features | None = None
        self.axes: tuple[Axis, ...] = self._normalise() if axes is None else axes

    @property
    def data(self) -> Any:
        return self._data.array if isinstance(self._data, LazyArray) else self._data

    @data.setter
    def data(self, data: Any) -> None:
        self._data = data

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(np.shape(self.values))

    def __len__(self) -> int:
        if not self.axes:
            raise TypeError("This Explanation holds a single value, so it has no length.")
        return len(self.values)

    def __iter__(self) -> Iterator[Explanation]:
        return map(self.__getitem__, range(len(self)))

    def __repr__(self) -> str:
        sizes = (
            f"{n} {axis}{'s' * (n != 1)}" for n, axis in zip(self.shape, self.axes, strict=True)
        )
        lines = [f"Explanation of {' x '.join(sizes) or 'one value'}"]
        for field in ("feature_names", "output_names"):
            if (names := getattr(self, field)) is not None:
                lines.append(f".{field} = {_abridge(names)}")
        for field in ("values", "standard_errors", "base_values"):
            if (array := getattr(self, field)) is not None:
                text = np.array2string(np.asarray(array), precision=4, threshold=60)
                lines.append(f".{field} =\n{text}")
        return "\n".join(lines)

    def __getitem__(self, key: Any) -> Explanation:
        """Select along each axis independently, by position, name, slice, mask or list."""
        keys = _one_key_per_axis(key, len(self.axes))
        picks = list(map(_resolve, keys, self.axes, self.shape, self._names_by_axis()))
        on: dict[Axis, list[Pick]] = {"row": [], "feature": [], "output": []}
        for axis, pick in zip(self.axes, picks, strict=True):
            on[axis].append(pick)
        features, *partners = self._take_features(on["row"], on["feature"])
        result = Explanation(
            _take(self.values, picks),
            _take(self.base_values, on["row"] + on["output"]),
            features.data,
            features.names,
            _take_names(self.output_names, *on["output"]),
            _take(self.standard_errors, picks),
            axes=tuple(a for a, p in zip(self.axes, picks, strict=True) if not isinstance(p, int)),
        )
        result._partners = partners[0] if partners else None
        return result

    def _names_by_axis(self) -> list[Any]:
        partner_names = self._partners.names if self._partners else self.feature_names
        names: dict[Axis, list[Any]] = {
            "row": [None],
            "feature": [self.feature_names, partner_names],
            "output": [self.output_names],
        }
        return [names[axis].pop(0) for axis in self.axes]

    def _take_features(self, rows: list[Pick], picks: list[Pick]) -> list[_Features]:
        """The names and data of each feature axis that is left, or else of the feature chosen."""
        own = _Features(self.feature_names, self.data)
        if not picks:
            return [_Features(own.names, _take(own.data, rows))]
        sides = list(zip((own, self._partners or own), picks, strict=False))
        left = [(side, pick) for side, pick in sides if not isinstance(pick, int)]
        return [
            _Features(_take_names(side.names, pick), _take(side.data, [*rows, pick]))
            for side, pick in left or sides[:1]
        ]

    def _normalise(self) -> tuple[Axis, ...]:
        """Convert a user's arguments to arrays, and find the axes that they agree on."""
        self.values = np.asarray(self.values)
        if self.standard_errors is not None:
            self.standard_errors = np.asarray(self.standard_errors)
        if self.feature_names is None and hasattr(self._data, "columns"):
            names = getattr(self._data, "column_names", self._data.columns)
            self.feature_names = [str(name) for name in names]
        if self._data is not None and not _is_sparse(self.data):
            is_list = isinstance(self._data, list | tuple)
            array = np.asarray(self.data)
            has_text = is_list and array.dtype.kind == "U"
            self._data = np.array(self._data, dtype=object) if has_text else array
        layouts = [axes for axes in _LAYOUTS if self._fits(axes)]
        if self.base_values is not None:
            base_shape = np.shape(self.base_values)
            # Prefer a reading that has a base value for each row and output, except that one
            # base value for a whole table is far commoner than one row's interactions.
            layouts.sort(
                key=lambda axes: axes != ("row", "feature") and self._base_shape(axes) != base_shape
            )
        if not layouts:
            raise ValueError(self._describe_shapes())
        if self.base_values is not None:
            shape = self._base_shape(layouts[0])
            self.base_values = np.broadcast_to(self.base_values, shape).copy()[()]
        return layouts[0]

    def _fits(self, axes: tuple[Axis, ...]) -> bool:
        sizes = dict(zip(axes, self.shape, strict=False))
        if len(axes) != len(self.shape) or tuple(map(sizes.get, axes)) != self.shape:
            return False
        base_shape = self._base_shape(axes)
        data_shape = tuple(size for axis, size in sizes.items() if axis != "output")
        shared_base_shape = base_shape[1:] if "row" in axes else base_shape
        return (
            np.shape(self.base_values) in (base_shape, shared_base_shape, ())
            and (self._data is None or self._data.shape == data_shape)
            and (self.standard_errors is None or self.standard_errors.shape == self.shape)
            and _names_fit(self.feature_names, sizes.get("feature"))
            and _names_fit(self.output_names, sizes.get("output"))
        )

    def _base_shape(self, axes: tuple[Axis, ...]) -> tuple[int, ...]:
        return tuple(n for n, axis in zip(self.shape, axes, strict=True) if axis != "feature")

    def _describe_shapes(self) -> str:
        fields = ("base_values", "data", "feature_names", "output_names", "standard_errors")
        given = {field: getattr(self, field) for field in ("values", *fields)}
        shapes = ", ".join(f"{k} {np.shape(v)}" for k, v in given.items() if v is not None)
        return (
            f"These shapes do not fit together: {shapes}. For n rows, p features and k outputs, "
            "pass values (n, p[, k]), base_values (n[, k]) and data (n, p)."
        )


def _as_names(names: Sequence[str] | None) -> Any:
    return names if names is None or isinstance(names, str) else list(names)


def _names_fit(names: Any, size: int | None) -> bool:
    if names is None:
        return True
    if isinstance(names, str):
        return size is None
    return len(names) == (1 if size is None else size)


def _abridge(names: Any) -> str:
    if isinstance(names, str) or len(names) <= _NAMES_SHOWN:
        return repr(names)
    return f"{repr(names[:_NAMES_SHOWN])[:-1]}, ...]"


def _is_sparse(data: Any) -> bool:
    return hasattr(data, "tocsr")


def _one_key_per_axis(key: Any, n_axes: int) -> list[Any]:
    keys = list(key) if isinstance(key, tuple) else [key]
    gaps = [position for position, item in enumerate(keys) if item is Ellipsis]
    n_given = len(keys) - len(gaps)
    if len(gaps) > 1:
        raise IndexError("An index can hold only one '...'.")
    if n_given > n_axes:
        raise IndexError(f"This Explanation has {n_axes} axes, but {n_given} were indexed.")
    gap = gaps[0] if gaps else len(keys)
    return keys[:gap] + [_ALL] * (n_axes - n_given) + keys[gap + 1 :]


def _resolve(key: Any, axis: Axis, size: int, names: Any) -> Pick:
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
        raise KeyError(f"There is no {axis} named {name!r} among {_abridge(names)}.")
    return int(names.index(name))


def _take(array: Any, picks: list[Pick]) -> Any:
    """Apply one pick to each axis, without the pairing that NumPy gives two index arrays."""
    if array is None or not picks:
        return array
    if _is_sparse(array):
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
        return _take(sparse.toarray(), picks)
    rows, columns = ([pick] if isinstance(pick, int) else pick for pick in picks)
    table = sparse.tocsr()[rows, :][:, columns]
    dropped = tuple(0 if isinstance(pick, int) else _ALL for pick in picks)
    return table.toarray()[dropped] if 0 in dropped else table


def _take_names(names: Any, pick: Pick | None = None) -> Any:
    if names is None or pick is None:
        return names
    return [names[position] for position in pick] if isinstance(pick, np.ndarray) else names[pick]
