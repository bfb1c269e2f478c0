"""The result of explaining rows."""

from __future__ import annotations

import contextlib
import operator
import os
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swiftshap._data import LazyArray
from swiftshap._explanation import arithmetic, display, layout, tables
from swiftshap._explanation.cohorts import Cohorts, make_cohorts
from swiftshap._explanation.indexing import (
    Axis,
    Pick,
    is_sparse,
    one_key_per_axis,
    resolve,
    take,
    take_names,
)
from swiftshap._explanation.origin import Origin, origin_of


class Features(NamedTuple):
    """What belongs to one feature axis."""

    names: Any
    data: Any = None
    display_data: Any = None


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
        display_data: None, or values like `data` for plots and reasons to show in its place.
        units: The scale of the values, such as "log-odds"; None if it is the prediction's own.
        axes: What each axis of `values` runs over: "row", "feature" or "output". If it is not
            given, it is inferred from the shapes, and the arguments are converted and checked.
    """

    #: Makes NumPy leave `array * explanation` to this class.
    __array_priority__ = 1000

    def __init__(
        self,
        values: ArrayLike,
        base_values: ArrayLike | None = None,
        data: Any = None,
        feature_names: Sequence[str] | None = None,
        output_names: Sequence[str] | None = None,
        standard_errors: ArrayLike | None = None,
        *,
        display_data: Any = None,
        units: str | None = None,
        axes: tuple[Axis, ...] | None = None,
        origin: Origin | None = None,
    ) -> None:
        if isinstance(values, Explanation):
            vars(self).update(vars(values))
            return
        self.values: Any = values
        self.base_values: Any = base_values
        self._data, self._display_data = data, display_data
        self.feature_names = _as_names(feature_names)
        self.output_names = _as_names(output_names)
        self.standard_errors: Any = standard_errors
        self.units = units
        self.origin = origin or origin_of(data)
        # `feature_names` and `data` follow the first feature axis of interactions. Slicing can
        # leave other features on the second, so it then keeps its own.
        self.partners: Features | None = None
        self._axes = axes or ()
        if axes is None:
            self._normalise()

    @property
    def axes(self) -> tuple[Axis, ...]:
        # shap's users assign `values` and `base_values` one after the other, so the two may
        # disagree for a while. They are looked at again when they are next used.
        n_base_axes = len(self._axes) - self._axes.count("feature")
        if len(self._axes) != np.ndim(self.values):
            self.output_names = self.standard_errors = None
            self._normalise()
        elif self.base_values is not None and np.ndim(self.base_values) != n_base_axes:
            self._normalise()
        return self._axes

    @property
    def data(self) -> Any:
        return self._data.array if isinstance(self._data, LazyArray) else self._data

    @data.setter
    def data(self, data: Any) -> None:
        self._data = _as_array(self._in_own_order(data))

    @property
    def display_data(self) -> Any:
        return self._display_data

    @display_data.setter
    def display_data(self, data: Any) -> None:
        self._display_data = _as_array(self._in_own_order(data))

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(np.shape(self.values))

    def __len__(self) -> int:
        if not self.axes:
            raise TypeError("This Explanation holds a single value, so it has no length.")
        return len(self.values)

    def __iter__(self) -> Iterator[Explanation]:
        return map(self.__getitem__, range(len(self)))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype) if copy else np.asarray(self.values, dtype)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_data": self.data}

    def __repr__(self) -> str:
        return display.as_text(self)

    def _repr_html_(self) -> str | None:
        return display.as_html(self)

    # Selecting

    def __getitem__(self, key: Any) -> Explanation:
        """Select along each axis independently, by position, name, slice, mask or list."""
        keys = one_key_per_axis(key, len(self.axes))
        if self.axes[:1] == ("row",):
            keys[0] = self.origin.aligned(keys[0])
        picks = list(map(resolve, keys, self.axes, self.shape, self._names_by_axis()))
        on: dict[Axis, list[Pick]] = {"row": [], "feature": [], "output": []}
        for axis, pick in zip(self.axes, picks, strict=True):
            on[axis].append(pick)
        features, *partners = self._take_features(on["row"], on["feature"])
        kept_rows = [np.array([row]) if isinstance(row, int) else row for row in on["row"]]
        index = self.origin.index
        return self.replaced(
            values=take(self.values, picks),
            base_values=take(self.base_values, on["row"] + on["output"]),
            feature_names=features.names,
            _data=features.data,
            _display_data=features.display_data,
            output_names=take_names(self.output_names, *on["output"]),
            standard_errors=take(self.standard_errors, picks),
            axes=tuple(a for a, p in zip(self.axes, picks, strict=True) if not isinstance(p, int)),
            origin=self.origin._replace(
                index=index[kept_rows[0]] if kept_rows and index is not None else index
            ),
            partners=partners[0] if partners else None,
        )

    def sample(self, max_samples: int, replace: bool = False, random_state: int = 0) -> Explanation:
        """At most this many rows, chosen at random."""
        n_rows = self.shape[arithmetic.position_of(self, "row")]
        size = min(max_samples, n_rows)
        return self[np.random.default_rng(random_state).choice(n_rows, size, replace)]

    def cohorts(self, cohorts: int | ArrayLike) -> Cohorts:
        """The rows divided by their labels, or into this many groups whose values differ most."""
        return make_cohorts(self, self.origin.aligned(cohorts))

    @property
    def flip(self) -> Explanation:
        return self[(slice(None, None, -1),) * len(self.axes)]

    def replaced(self, axes: tuple[Axis, ...] | None = None, **attributes: Any) -> Explanation:
        """A shallow copy with these attributes, which are not checked."""
        result, axes = object.__new__(type(self)), self.axes if axes is None else axes
        vars(result).update(vars(self), _axes=axes, **attributes)
        return result

    # Summarising

    def importance(self) -> dict[str, float]:
        """Each feature's mean absolute value, added up over the outputs; the largest first."""
        return tables.importance(self)

    def reasons(self, k: int = 3, direction: tables.Direction = None) -> Any:
        """A table of each row's k strongest contributions, without those that are zero.

        Args:
            direction: "positive" or "negative" keeps only those that raise or lower the output.
        """
        return tables.reasons(self, k, direction)

    def to_frame(self) -> Any:
        """A column per feature and one of base values, in the frame library of the input."""
        return tables.to_frame(self)

    @property
    def abs(self) -> Explanation:
        return self.replaced(values=np.abs(self.values))

    @property
    def argsort(self) -> Explanation:
        """The positions that would sort the last axis, from the smallest value up."""
        return Explanation(np.argsort(self.values), axes=self.axes)

    def mean(self, axis: int | Axis | None = None) -> Explanation:
        return arithmetic.reduce(self, np.mean, axis, errors_by=np.mean)

    def sum(self, axis: int | Axis | None = None) -> Explanation:
        return arithmetic.reduce(self, np.sum, axis, errors_by=np.sum)

    def max(self, axis: int | Axis | None = None) -> Explanation:
        return arithmetic.reduce(self, np.max, axis)

    def min(self, axis: int | Axis | None = None) -> Explanation:
        return arithmetic.reduce(self, np.min, axis)

    def percentile(self, q: float, axis: int | Axis | None = None) -> Explanation:
        """Of one numeric feature, it also takes the data's, which `scatter` uses as a limit."""
        result = arithmetic.reduce(
            self, lambda array, axis: np.percentile(array, float(q), axis), axis
        )
        if self.axes == ("row",) and self.data is not None:
            with contextlib.suppress(TypeError, ValueError):  # It holds labels.
                result.data = np.nanpercentile(self.data.astype(np.float64), q)
        return result

    # Arithmetic, on values and base values

    def __abs__(self) -> Explanation:
        return self.abs

    def __neg__(self) -> Explanation:
        return self * -1

    def __add__(self, other: Any) -> Explanation:
        return arithmetic.add(self, other, operator.add)

    def __sub__(self, other: Any) -> Explanation:
        return arithmetic.add(self, other, operator.sub)

    def __rsub__(self, other: Any) -> Explanation:
        return arithmetic.add(-self, other, operator.add)

    def __mul__(self, other: Any) -> Explanation:
        return arithmetic.scale(self, other, operator.mul)

    def __truediv__(self, other: Any) -> Explanation:
        return arithmetic.scale(self, other, operator.truediv)

    __radd__, __rmul__ = __add__, __mul__

    # Keeping

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file that `load` reads. It holds no pickle, and appears only when complete."""
        from swiftshap._explanation import storage

        storage.save(self, path)

    @staticmethod
    def load(path: str | os.PathLike[str]) -> Explanation:
        from swiftshap._explanation import storage

        return storage.load(path)

    def to_shap(self) -> Any:
        """The same arrays and names in a `shap.Explanation`."""
        import shap

        return shap.Explanation(
            self.values,
            self.base_values,
            self.data,
            display_data=self.display_data,
            feature_names=self.feature_names,
            output_names=self.output_names,
            error_std=self.standard_errors,
        )

    def _in_own_order(self, data: Any) -> Any:
        """A frame or a row that has just these features is matched to them by name."""
        theirs, ours = _names_in(data), self.feature_names
        if (
            theirs is None
            or ours is None
            or isinstance(ours, str)
            or sorted(theirs) != sorted(map(str, ours))
        ):
            return data
        order = [theirs.index(str(name)) for name in ours]
        return data if len(set(order)) < len(order) else np.asarray(data)[..., order]

    def _names_by_axis(self) -> list[Any]:
        partner_names = self.partners.names if self.partners else self.feature_names
        names: dict[Axis, list[Any]] = {
            "row": [None],
            "feature": [self.feature_names, partner_names],
            "output": [self.output_names],
        }
        return [names[axis].pop(0) for axis in self.axes]

    def _take_features(self, rows: list[Pick], picks: list[Pick]) -> list[Features]:
        """The names and data of each feature axis that is left, or else of the feature chosen."""

        def taken(side: Features, *pick: Pick) -> Features:
            tables = (take(table, [*rows, *pick]) for table in side[1:])
            return Features(take_names(side.names, *pick), *tables)

        own = Features(self.feature_names, self.data, self.display_data)
        if not picks:
            return [taken(own)]
        sides = list(zip((own, self.partners or own), picks, strict=False))
        left = [(side, pick) for side, pick in sides if not isinstance(pick, int)]
        return [taken(side, pick) for side, pick in left or sides[:1]]

    def _normalise(self) -> None:
        """Convert a user's arguments to arrays, and find the axes that they agree on."""
        self.values = np.asarray(self.values)
        if self.standard_errors is not None:
            self.standard_errors = np.asarray(self.standard_errors)
        if self.feature_names is None:
            self.feature_names = _names_in(self._data)
        self.data, self.display_data = self.data, self.display_data
        if np.shape(self.base_values)[-1:] == (1,) and self.shape[-1:] != (1,):
            self.base_values = np.squeeze(self.base_values, -1)  # The axis of a single output.
        self._axes = layout.infer_axes(self)
        if self.base_values is not None:
            shape = layout.base_shape(self, self._axes)
            self.base_values = np.broadcast_to(self.base_values, shape).copy()[()]


def _as_names(names: Sequence[str] | None) -> Any:
    return names if names is None or isinstance(names, str) else list(names)


def _names_in(data: Any) -> list[str] | None:
    """A frame's column names, or the index of a pandas row, if that is text."""
    if hasattr(data, "columns"):
        return [str(name) for name in getattr(data, "column_names", data.columns)]
    is_row = hasattr(data, "iloc") and all(isinstance(name, str) for name in data.index)
    return list(data.index) if is_row else None


def _as_array(data: Any) -> Any:
    if data is None or is_sparse(data):
        return data
    array = np.asarray(data)
    has_text = isinstance(data, list | tuple) and array.dtype.kind == "U"
    return np.array(data, dtype=object) if has_text else array
